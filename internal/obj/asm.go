package obj

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// Section is one that inline or module assembly names.
type Section struct {
	Name, Group string
	Type        elf.SectionType
	Flags       elf.SectionFlag
	EntrySize   uint8
	Pos         ir.Pos

	HasFlags   bool // if not, it is any other section of that name
	JoinsGroup bool // it is in the group of its function
	IsLater    bool // it is a subsection, which lies after the rest
}

// WithDefaults adds the type and the flags that follow from the name.
func (s Section) WithDefaults() Section {
	special, _ := specialSection(s.Name)
	if s.Type = cmp.Or(s.Type, special.kind, elf.SHT_PROGBITS); special.kind != elf.SHT_NOTE {
		s.Flags |= special.flags
	}
	return s
}

// SectionFlag returns the flag for a letter of a .section directive, or 0.
func SectionFlag(letter string) elf.SectionFlag {
	for _, f := range sectionFlagLetters {
		if f.letter == letter {
			return f.flag
		}
	}
	return 0
}

// SectionType returns the type for a name such as "progbits", or 0.
func SectionType(name string) elf.SectionType {
	for kind, text := range sectionTypeNames {
		if text == name {
			return kind
		}
	}
	return 0
}

// SymbolKind tells how assembly defines a symbol.
type SymbolKind uint8

// The kinds.
const (
	Declared SymbolKind = iota // it only describes one
	Label                      // Value is an offset in the code that lists it
	Absolute
	Common  // Value is its alignment
	Alias   // it is Target plus Value
	Version // it is a name with a version for Target
)

// Symbol is what one piece of assembly says about a symbol.
type Symbol struct {
	Name, Target string
	Kind         SymbolKind
	Value, Size  int64
	Type         elf.SymType
	Bind         elf.SymBind
	IsLocal      bool // a directive has said so
	Visibility   elf.SymVis
	Pos          ir.Pos
}

// Pin keeps the linker from shortening c, so that its distances and alignments stay as they are.
func (c *Code) Pin(m *Machine) {
	if m.Relaxes() {
		c.Relocs = slices.DeleteFunc(c.Relocs, func(r Reloc) bool { return r.Type == uint32(elf.R_RISCV_RELAX) })
	}
}

// Difference returns the pair of relocations for the distance between any two symbols, or zeros if the machine has none.
func (m *Machine) Difference(size int) (add, subtract uint32) {
	if !m.Relaxes() {
		return 0, 0
	}
	pair := differenceRelocs[uint8(size)]
	return uint32(pair[0]), uint32(pair[1])
}

// placeAssembly places the module's assembly, and what any assembly puts in other sections.
func (l *layout) placeAssembly() {
	for i := range l.code {
		if l.code[i].Section != nil && !l.asText {
			l.placePart(int32(i), &section{sectionKey: textSection})
		}
		for _, part := range l.code[i].Parts {
			if home := l.functions[i].section; home != nil && part.Section.Name != stackNote {
				l.code, l.functions, l.tables = append(l.code, part), append(l.functions, place{}), append(l.tables, place{})
				l.placePart(int32(len(l.code)-1), home)
			}
		}
	}
}

func (l *layout) placePart(index int32, home *section) {
	c := &l.code[index]
	s := c.Section
	key := sectionKey{name: s.Name, group: s.Group, kind: s.Type, flags: s.Flags, entrySize: s.EntrySize}
	if s.JoinsGroup {
		key.group = home.group
	}
	if s.IsLater && s.Name == textSection.name {
		key = home.sectionKey
	} else if !s.HasFlags && l.byKey[key] == nil && l.named[[2]string{key.name, key.group}] {
		key = l.sections[slices.IndexFunc(l.sections, func(other *section) bool { return other.name == key.name && other.group == key.group })].sectionKey
	}
	if key.kind == elf.SHT_NOBITS && (len(c.Relocs) > 0 || len(bytes.TrimLeft(c.Bytes, "\x00")) > 0) {
		l.refuseAt(s.Pos, "in assembly: section %q can hold only zeros", s.Name)
	}
	l.functions[index] = l.add(key, item{kind: functionItem, index: index, align: c.Align}, int64(len(c.Bytes)), s.Pos)
}

// moduleAssembly writes it first, since it may define macros and constants for the rest.
func (w *assemblyWriter) moduleAssembly() {
	for i := range w.code {
		if c := &w.code[i]; c.Section != nil {
			w.put("\t.text\n")
			w.lines(c.Directives)
			w.out = append(w.out, c.Text...)
		}
	}
}

// assembled is all that assembly says about a symbol.
type assembled struct {
	Symbol
	at        place
	ref       symbolRef
	resolving bool
}

// gatherAssembled merges what the pieces of assembly say about symbols, and returns those in order.
func (t *symbolTable) gatherAssembled() (list []*assembled) {
	for i := range t.code {
		for _, s := range t.code[i].Symbols {
			if t.assembled == nil {
				t.assembled = map[string]*assembled{}
			}
			a := t.assembled[s.Name]
			if a == nil {
				a = &assembled{Symbol: Symbol{Name: s.Name, Pos: s.Pos}}
				t.assembled[s.Name], list = a, append(list, a)
			}
			if id := t.names.lookUp(s.Name); s.Kind != Declared && (a.Kind != Declared && s.Kind != Absolute || id != ir.NoGlobal && isEmitted(&t.module.Globals[id])) {
				t.refuseAt(s.Pos, "in assembly: the symbol %q is defined twice", s.Name)
			} else if s.Kind != Declared {
				a.Kind, a.Value, a.Target, a.Pos, a.at = s.Kind, s.Value, s.Target, s.Pos, t.functions[i]
			}
			a.Size, a.Type, a.Bind, a.Visibility = max(a.Size, s.Size), max(a.Type, s.Type), max(a.Bind, s.Bind), max(a.Visibility, s.Visibility)
		}
	}
	for _, a := range list {
		if a.Kind == Version {
			t.settleVersion(a)
		}
	}
	return list
}

// settleVersion makes a name with a version an alias of its target or, if nothing defines that, the other way round.
func (t *symbolTable) settleVersion(a *assembled) {
	id, target := t.names.lookUp(a.Target), t.assembled[a.Target]
	if id != ir.NoGlobal && isEmitted(&t.module.Globals[id]) || target != nil && target.Kind != Declared {
		a.Kind, a.Name, a.Bind = Alias, strings.Replace(a.Name, "@@@", "@@", 1), elf.STB_GLOBAL
		return
	}
	t.assembled[a.Target] = &assembled{Symbol: Symbol{Name: a.Target, Kind: Alias, Target: a.Name}}
	a.Kind, a.Name = Declared, strings.Replace(a.Name, "@@@", "@", 1)
}

// addAssembled makes the symbols that assembly defines, but for temporary ones.
func (t *symbolTable) addAssembled(list []*assembled) {
	for _, a := range list {
		if a.Kind != Declared && !strings.HasPrefix(a.Name, ".L") {
			t.assembledSymbol(a)
		}
	}
}

func (t *symbolTable) symbolAt(ref symbolRef) *symbol {
	if ref&nonLocal != 0 {
		return &t.others[ref&^nonLocal]
	}
	return &t.locals[ref]
}

// takeLast removes the symbol that was just added, and returns it.
func (t *symbolTable) takeLast(ref symbolRef) symbol {
	s := *t.symbolAt(ref)
	if ref&nonLocal != 0 {
		t.others = t.others[:len(t.others)-1]
	} else {
		t.locals = t.locals[:len(t.locals)-1]
	}
	return s
}

func (t *symbolTable) assembledSymbol(a *assembled) symbolRef {
	if a.resolving {
		t.refuseAt(a.Pos, "in assembly: the symbol %q is defined by itself", a.Name)
	}
	if a.ref != 0 || a.resolving {
		return a.ref
	}
	s, id := symbol{section: undefinedSection, info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE)}, t.globalNamed(a.Name)
	if id != ir.NoGlobal {
		s = t.takeLast(t.addGlobal(id))
	} else {
		s.name = t.addString(a.Name)
	}
	bind, kind := elf.ST_BIND(s.info), elf.ST_TYPE(s.info)
	switch a.Kind {
	case Declared:
		if id == ir.NoGlobal && strings.HasPrefix(a.Name, ".L") {
			t.refuseAt(a.Pos, "in assembly: the label %q is not defined", a.Name)
		}
	case Label:
		if s.section, s.value = int32(a.at.section.index), a.at.offset+a.Value; a.at.section.flags&elf.SHF_TLS != 0 {
			kind, a.Type = elf.STT_TLS, elf.STT_TLS
		}
	case Absolute:
		s.section, s.value = absoluteSection, a.Value
	case Common:
		s.section, s.value = commonSection, a.Value
	default:
		a.resolving = true
		ref := t.extern(a.Target)
		target := *t.symbolAt(ref)
		if a.resolving = false; target.section == undefinedSection {
			if a.ref = ref; a.Value != 0 {
				t.refuseAt(a.Pos, "in assembly: %q is at an offset from a symbol that the module does not define", a.Name)
			}
			return ref
		}
		s.section, s.value, s.size, kind = target.section, target.value+a.Value, target.size, elf.ST_TYPE(target.info)
	}
	if a.Kind != Declared && bind == elf.STB_GLOBAL {
		bind = elf.STB_LOCAL
	}
	s.size, s.other = cmp.Or(a.Size, s.size), cmp.Or(uint8(a.Visibility), s.other)
	a.ref = t.add(s, max(bind, a.Bind), cmp.Or(a.Type, kind))
	return a.ref
}

// globalNamed is lookUp, but also knows the names by which assembly calls private globals.
func (t *symbolTable) globalNamed(name string) ir.GlobalID {
	if id := t.names.lookUp(name); id != ir.NoGlobal || !strings.HasPrefix(name, t.names.stem) {
		return id
	}
	if t.temporaries == nil {
		t.temporaries = map[string]ir.GlobalID{}
		for id, g := range t.names.globals {
			if g.temporary || g.standIn {
				t.temporaries[string(t.names.AppendGlobal(nil, ir.GlobalID(id)))] = ir.GlobalID(id)
			}
		}
	}
	if id, ok := t.temporaries[name]; ok {
		return id
	}
	return ir.NoGlobal
}
