package obj

import (
	"bytes"
	"debug/elf"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// sectionKey tells sections apart. Things with equal keys share a section.
type sectionKey struct {
	name      string
	group     string // the signature of its comdat group, or ""
	kind      elf.SectionType
	flags     elf.SectionFlag
	link      *section // that it describes, with SHF_LINK_ORDER
	entrySize uint8    // of a mergeable section
}

const (
	flagsReadOnly = elf.SHF_ALLOC
	flagsWritable = elf.SHF_ALLOC | elf.SHF_WRITE
	flagsCode     = elf.SHF_ALLOC | elf.SHF_EXECINSTR

	flagRetain elf.SectionFlag = 0x200000 // SHF_GNU_RETAIN: --gc-sections keeps the section
)

var (
	textSection      = sectionKey{name: ".text", kind: elf.SHT_PROGBITS, flags: flagsCode}
	dataSection      = sectionKey{name: ".data", kind: elf.SHT_PROGBITS, flags: flagsWritable}
	relroSection     = sectionKey{name: ".data.rel.ro", kind: elf.SHT_PROGBITS, flags: flagsWritable}
	rodataSection    = sectionKey{name: ".rodata", kind: elf.SHT_PROGBITS, flags: flagsReadOnly}
	bssSection       = sectionKey{name: ".bss", kind: elf.SHT_NOBITS, flags: flagsWritable}
	tdataSection     = sectionKey{name: ".tdata", kind: elf.SHT_PROGBITS, flags: flagsWritable | elf.SHF_TLS}
	tbssSection      = sectionKey{name: ".tbss", kind: elf.SHT_NOBITS, flags: flagsWritable | elf.SHF_TLS}
	initArraySection = sectionKey{name: ".init_array", kind: elf.SHT_INIT_ARRAY, flags: flagsWritable}
	finiArraySection = sectionKey{name: ".fini_array", kind: elf.SHT_FINI_ARRAY, flags: flagsWritable}
)

// specialSections are the names to which assemblers and linkers give a type and
// flags, whether alone or before a dot and a suffix.
var specialSections = []sectionKey{
	textSection, dataSection, rodataSection, bssSection, tdataSection, tbssSection, initArraySection, finiArraySection,
	{name: ".preinit_array", kind: elf.SHT_PREINIT_ARRAY, flags: flagsWritable},
	{name: ".init", kind: elf.SHT_PROGBITS, flags: flagsCode},
	{name: ".fini", kind: elf.SHT_PROGBITS, flags: flagsCode},
	{name: ".sdata", kind: elf.SHT_PROGBITS, flags: flagsWritable},
	{name: ".sbss", kind: elf.SHT_NOBITS, flags: flagsWritable},
	{name: ".note", kind: elf.SHT_NOTE, flags: flagsReadOnly},
}

// specialSection returns the entry of specialSections that a name falls under.
func specialSection(name string) (sectionKey, bool) {
	for _, special := range specialSections {
		if rest, ok := strings.CutPrefix(name, special.name); ok && (rest == "" || rest[0] == '.') {
			return special, true
		}
	}
	return sectionKey{}, false
}

// sectionOf chooses the section of a function or variable.
func (l *layout) sectionOf(id ir.GlobalID) sectionKey {
	g := &l.module.Globals[id]
	key, apart := textSection, l.options.FunctionSections
	if g.Kind == ir.Variable {
		if merged, ok := l.mergedSectionOf(id); ok {
			return merged
		}
		key, apart = l.variableSection(g), l.options.DataSections
	}
	switch {
	case g.Section != "":
		key = l.namedSection(g, key.flags)
	case apart || g.Comdat != "" || l.retained[id]:
		key.name += "." + l.sectionSuffix(id)
	}
	key.group = groupOf(g)
	if l.retained[id] {
		key.flags |= flagRetain
	}
	return key
}

// tablesSection chooses the section of a function's jump tables, which the linker
// must be able to drop along with the function.
func (l *layout) tablesSection(c *Code) sectionKey {
	key := rodataSection
	if c.Global == ir.NoGlobal {
		return key
	}
	key.group = groupOf(&l.module.Globals[c.Global])
	if key.group != "" || l.options.FunctionSections {
		key.name += "." + l.sectionSuffix(c.Global)
	}
	return key
}

func groupOf(g *ir.Global) string { return strings.TrimPrefix(g.Comdat, "\x01") }

// isComdat reports whether the linker keeps just one of the groups with that signature.
func (l *layout) isComdat(group string) bool {
	return len(l.module.Undeduplicated) == 0 || !l.module.Undeduplicated[group] && !l.module.Undeduplicated["\x01"+group]
}

// sectionSuffix returns what ends the name of a global's own section: its symbol,
// unless assembly cannot spell that or it would turn .data into .data.rel.ro.
func (l *layout) sectionSuffix(id ir.GlobalID) string {
	symbol := l.names.symbol(id)
	if !canSpellSection(symbol) || strings.HasPrefix(symbol, "rel.ro") {
		return globalTag + strconv.Itoa(int(id))
	}
	return symbol
}

// canSpellSection reports whether assemblers agree on a name in a .section
// directive, where GNU as reads escapes and llvm-mc does not.
func canSpellSection(name string) bool {
	return !strings.Contains(name, `"`) && !strings.Contains(name, `\`)
}

func (l *layout) variableSection(g *ir.Global) sectionKey {
	switch {
	case g.TLS != ir.NotThreadLocal && isZero(&g.Init):
		return tbssSection
	case g.TLS != ir.NotThreadLocal:
		return tdataSection
	case g.Constant && l.options.PIC && l.needsLoader(g):
		return relroSection
	case g.Constant:
		return rodataSection
	case isZero(&g.Init):
		return bssSection
	}
	return dataSection
}

// needsLoader reports whether the dynamic loader may have to write to g in
// position-independent code.
func (l *layout) needsLoader(g *ir.Global) bool {
	for _, r := range g.Init.Relocs {
		if r.Minus == ir.NoGlobal || r.Target != ir.NoGlobal && !l.module.Globals[r.Target].DSOLocal {
			return true
		}
	}
	return false
}

func isZero(data *ir.Data) bool {
	for _, chunk := range data.Chunks {
		if len(bytes.TrimLeft(chunk.Bytes, "\x00")) > 0 {
			return false
		}
	}
	return len(data.Relocs) == 0
}

// namedSection returns the section that g asks for, with the flags that g needs.
func (l *layout) namedSection(g *ir.Global, needs elf.SectionFlag) sectionKey {
	key := sectionKey{name: g.Section, kind: elf.SHT_PROGBITS, flags: needs}
	if special, ok := specialSection(g.Section); ok {
		key.kind, key.flags = special.kind, special.flags|needs
	}
	if strings.IndexByte(g.Section, 0) >= 0 {
		l.refuse(g, "the section name %q holds a zero byte", g.Section)
	}
	if key.kind == elf.SHT_NOBITS && (g.Kind == ir.Function || !isZero(&g.Init)) {
		l.refuse(g, "section %q can hold only zeros", g.Section)
	}
	return key
}

// mergedSectionOf returns the section in which the linker may merge a variable
// with its equals, if nothing depends on its address or its place.
func (l *layout) mergedSectionOf(id ir.GlobalID) (sectionKey, bool) {
	g := &l.module.Globals[id]
	if !g.Constant || g.TLS != ir.NotThreadLocal || !g.UnnamedAddr || !g.Linkage.IsLocal() || g.Section != "" || g.Comdat != "" ||
		len(g.Init.Relocs) > 0 || l.retained[id] || len(l.aliases[id]) > 0 {
		return sectionKey{}, false
	}
	switch {
	case g.Type.Kind() == ir.KindArray && g.Align < uint8(len(stringSections)) && isCString(g):
		return sectionKey{name: stringSections[g.Align], kind: elf.SHT_PROGBITS, flags: flagsStrings, entrySize: 1}, true
	case (g.Size == 4 || g.Size == 8 || g.Size == 16 || g.Size == 32) && 1<<g.Align <= g.Size:
		return constantSection(uint8(g.Size)), true
	}
	return sectionKey{}, false
}

const flagsStrings = flagsReadOnly | elf.SHF_MERGE | elf.SHF_STRINGS

// stringSections are indexed by the log2 of the strings' alignment.
var stringSections = [...]string{".rodata.str1.1", ".rodata.str1.2", ".rodata.str1.4", ".rodata.str1.8", ".rodata.str1.16"}

func constantSection(size uint8) sectionKey {
	name := ".rodata.cst" + strconv.Itoa(int(size))
	return sectionKey{name: name, kind: elf.SHT_PROGBITS, flags: flagsReadOnly | elf.SHF_MERGE, entrySize: size}
}

// isCString reports whether the last byte of g is its only zero.
func isCString(g *ir.Global) bool {
	var length int64
	for _, chunk := range g.Init.Chunks {
		text := bytes.TrimRight(chunk.Bytes, "\x00")
		if len(text) > 0 && chunk.Offset != length || bytes.IndexByte(text, 0) >= 0 {
			return false
		}
		length += int64(len(text))
	}
	return length == g.Size-1
}
