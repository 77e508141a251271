package obj

import (
	"debug/elf"
	"path"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// symbolRef names a symbol before its index is known, for ELF wants all local
// symbols first. It is an index into symbolTable.locals, or, with nonLocal set,
// into symbolTable.others. The zero value is the null symbol.
type symbolRef uint32

const nonLocal symbolRef = 1 << 31

// Values of symbol.section that are no section.
const (
	undefinedSection = -1 - iota
	absoluteSection
	commonSection
)

type symbol struct {
	value, size int64
	name        uint32 // in the string table
	section     int32  // index in layout.sections, or one of the constants above
	info, other uint8
}

// symbolTable holds an object's symbols. Those for private globals, declarations
// and labels are made when a relocation first needs them.
type symbolTable struct {
	*layout
	strings        []byte // for section names too
	locals, others []symbol
	hasIFuncs      bool

	ofGlobal    []symbolRef // by GlobalID
	ofLiteral   []symbolRef // by index in layout.literals
	ofSection   []symbolRef
	ofExtern    map[string]symbolRef
	codeOf      []int32 // by GlobalID, a function's index in layout.code
	baseOf      map[ir.GlobalID]alias
	assembled   map[string]*assembled
	temporaries map[string]ir.GlobalID // by name, once assembly asks for one
	interned    map[string]uint32      // the names that many symbols share
}

func newSymbolTable(l *layout) *symbolTable {
	globals := l.module.Globals
	nameBytes := 256
	for i := range globals {
		nameBytes += len(globals[i].Name) + 3
	}
	for _, s := range l.sections {
		nameBytes += len(".rela") + len(s.name) + 1
	}
	t := &symbolTable{
		layout:    l,
		strings:   make([]byte, 1, nameBytes),
		locals:    append(make([]symbol, 0, len(globals)+2), symbol{section: undefinedSection}),
		others:    make([]symbol, 0, len(globals)),
		ofGlobal:  make([]symbolRef, len(globals)),
		ofLiteral: make([]symbolRef, len(l.literals)),
		ofSection: make([]symbolRef, len(l.sections)),
		ofExtern:  map[string]symbolRef{},
		codeOf:    make([]int32, len(globals)),
		baseOf:    map[ir.GlobalID]alias{},
		interned:  map[string]uint32{},
	}
	if file := sourceName(l.module); file != "" {
		t.add(symbol{name: t.addString(file), section: absoluteSection}, elf.STB_LOCAL, elf.STT_FILE)
	}
	for _, aliases := range l.aliases {
		for _, a := range aliases {
			t.baseOf[a.id] = a
		}
	}
	for i := range l.code {
		c, at := &l.code[i], l.functions[i]
		if c.Global != ir.NoGlobal {
			t.codeOf[c.Global] = int32(i)
		} else if at.section != nil && c.Section == nil {
			s := symbol{name: t.addString(c.Name), section: int32(at.section.index), value: at.offset | thumbBit(c), size: int64(len(c.Bytes))}
			t.ofExtern[c.Name] = t.add(s, elf.STB_LOCAL, elf.STT_FUNC)
		}
	}
	t.addAssembled(t.gatherAssembled())
	for id, at := range l.globals {
		if at.section != nil && !l.names.globals[id].temporary {
			t.global(ir.GlobalID(id))
		}
	}
	for _, id := range l.commons {
		t.global(id)
	}
	return t
}

// sourceName returns the name of the source file without its folder, so that the
// output does not depend on where the build ran.
func sourceName(m *ir.Module) string {
	name, _, _ := strings.Cut(m.SourceFile, "\x00")
	_, name = path.Split(name)
	return name
}

func thumbBit(c *Code) int64 {
	if c.Thumb {
		return 1
	}
	return 0
}

func (t *symbolTable) addString(s string) uint32 {
	start := len(t.strings)
	t.strings = append(append(t.strings, s...), 0)
	return uint32(start)
}

func (t *symbolTable) add(s symbol, bind elf.SymBind, kind elf.SymType) symbolRef {
	s.info = elf.ST_INFO(bind, kind)
	if bind == elf.STB_LOCAL {
		t.locals = append(t.locals, s)
		return symbolRef(len(t.locals) - 1)
	}
	t.others = append(t.others, s)
	return symbolRef(len(t.others)-1) | nonLocal
}

// index returns a symbol's index in the file, once all symbols are made.
func (t *symbolTable) index(ref symbolRef) uint32 {
	if ref&nonLocal != 0 {
		return uint32(ref&^nonLocal) + uint32(len(t.locals))
	}
	return uint32(ref)
}

func (t *symbolTable) global(id ir.GlobalID) symbolRef {
	id = t.names.owner(id)
	if t.ofGlobal[id] != 0 {
		return t.ofGlobal[id]
	}
	if a := t.assembled[t.names.symbol(id)]; a != nil {
		t.ofGlobal[id] = t.assembledSymbol(a)
	} else {
		t.ofGlobal[id] = t.addGlobal(id)
	}
	return t.ofGlobal[id]
}

func (t *symbolTable) addGlobal(id ir.GlobalID) symbolRef {
	g, at := &t.module.Globals[id], t.globals[id]
	s := symbol{name: t.addString(t.names.symbol(id)), other: uint8(visibilities[g.Visibility])}
	switch {
	case g.Linkage == ir.Common:
		s.section, s.value, s.size = commonSection, 1<<g.Align, commonSize(g)
		return t.add(s, elf.STB_GLOBAL, elf.STT_OBJECT)
	case at.section == nil && g.TLS != ir.NotThreadLocal:
		s.section = undefinedSection
		return t.add(s, binding(g), elf.STT_TLS)
	case at.section == nil:
		s.section = undefinedSection
		return t.add(s, binding(g), elf.STT_NOTYPE)
	}
	s.section, s.value, s.size = int32(at.section.index), at.offset, g.Size
	a := alias{base: id}
	if g.Kind == ir.Alias {
		a = t.baseOf[id]
		s.size = t.aliasSize(a)
	}
	if at.section.flags&elf.SHF_TLS != 0 {
		return t.add(s, binding(g), elf.STT_TLS)
	}
	if t.module.Globals[a.base].Kind == ir.Variable {
		return t.add(s, binding(g), elf.STT_OBJECT)
	}
	c := &t.code[t.codeOf[a.base]]
	s.value, s.size = s.value|thumbBit(c), 0
	if a.offset == 0 {
		s.size = int64(len(c.Bytes))
	}
	if g.IFunc {
		t.hasIFuncs = true
		return t.add(s, binding(g), elf.STT_GNU_IFUNC)
	}
	return t.add(s, binding(g), elf.STT_FUNC)
}

func (t *symbolTable) extern(name string) symbolRef {
	ref := t.ofExtern[name]
	if ref == 0 {
		if id := t.globalNamed(name); id != ir.NoGlobal {
			ref = t.global(id)
		} else if a := t.assembled[name]; a != nil {
			ref = t.assembledSymbol(a)
		} else {
			ref = t.add(symbol{name: t.addString(name), section: undefinedSection}, elf.STB_GLOBAL, elf.STT_NOTYPE)
		}
		t.ofExtern[name] = ref
	}
	return ref
}

// labelName is the name of every label. Linkers drop local symbols that start with ".L".
const labelName = ".L0"

// label adds a local symbol without type or size.
func (t *symbolTable) label(name string, s *section, offset int64) symbolRef {
	start := t.interned[name]
	if start == 0 {
		start = t.addString(name)
		t.interned[name] = start
	}
	return t.add(symbol{name: start, section: int32(s.index), value: offset}, elf.STB_LOCAL, elf.STT_NOTYPE)
}

// literal returns a symbol at a literal. In a mergeable section the section's
// symbol will not do: the linker would find the literal by the addend.
func (t *symbolTable) literal(value Literal) symbolRef {
	i := t.pool[value]
	if t.ofLiteral[i] == 0 {
		t.ofLiteral[i] = t.label(labelName, t.literals[i].section, t.literals[i].offset)
	}
	return t.ofLiteral[i]
}

func (t *symbolTable) sectionStart(s *section) symbolRef {
	if t.ofSection[s.index] == 0 {
		t.ofSection[s.index] = t.add(symbol{section: int32(s.index)}, elf.STB_LOCAL, elf.STT_SECTION)
	}
	return t.ofSection[s.index]
}

// signature returns the symbol whose name identifies the comdat group that s is in.
func (t *symbolTable) signature(s *section) symbolRef {
	if id := t.names.lookUp(s.group); id != ir.NoGlobal && t.globals[id].section != nil {
		return t.global(id)
	}
	return t.label(s.group, s, 0)
}
