package obj

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// Limits on an object. They hold for assembly too, as far as its sizes are known.
const (
	maxStored = 1<<31 - 1 // bytes of code and initialised data, padding included
	maxAlign  = 31        // log2
)

// layout is what both writers share: the section and offset of everything.
// Assembly comes without the functions' bytes, so there offsets in code mean nothing.
type layout struct {
	module  *ir.Module
	names   *Names
	machine *Machine
	options Options
	code    []Code
	asText  bool

	sections []*section
	byKey    map[sectionKey]*section
	named    map[[2]string]bool // the names and groups of the sections, if anything is assembled
	latest   *section           // that was asked for

	globals   []place // by GlobalID; an alias is in its aliasee's section
	thumb     []bool  // by GlobalID: the address is 1 past the place
	functions []place // by index in code
	tables    []place // likewise
	commons   []ir.GlobalID
	structors []ir.Reloc
	literals  []pooledLiteral
	pool      map[Literal]int32 // index in literals
	routines  map[string]int32  // index in code of each support routine

	debug     []place // by index in Debug.Sections
	fragments []*fragment
	pointers  map[ir.GlobalID]place // see pointerTo
	indexed   map[*section]bool     // the sections that have an index of ARM's

	retained map[ir.GlobalID]bool
	aliases  map[ir.GlobalID][]alias // of each function and variable

	stored int64
	err    *ir.Error // the first
}

type section struct {
	sectionKey
	index     int    // in layout.sections
	pos       ir.Pos // of the first thing in it
	unique    bool   // its name does not tell it from others, for an assembler
	shrinking bool   // the linker may delete code in it
	align     uint8  // log2
	size      int64
	items     []item
}

// place is where something lies. The section is nil if it is not in this object.
type place struct {
	section *section
	offset  int64
}

type item struct {
	offset  int64
	index   int32
	padding uint32 // bytes before offset
	kind    itemKind
	align   uint8 // log2

	realigned bool // the linker trims the padding, as the code before it may shrink
}

type itemKind uint8

const (
	functionItem itemKind = iota // index is into layout.code
	tablesItem                   // likewise
	variableItem                 // index is a GlobalID
	literalItem                  // index is into layout.literals
	structorItem                 // index is into layout.structors
	fragmentItem                 // index is into layout.fragments
	debugItem                    // index is into Debug.Sections
)

type pooledLiteral struct {
	Literal
	place
}

func newLayout(m *ir.Module, names *Names, machine *Machine, o Options, code []Code, asText bool) (*layout, error) {
	sections := 8 // as an estimate
	for i := range m.Globals {
		if m.Globals[i].Comdat != "" {
			sections++
		}
	}
	l := &layout{
		module: m, names: names, machine: machine, options: o, code: code, asText: asText,
		pointers:  map[ir.GlobalID]place{},
		byKey:     make(map[sectionKey]*section, sections),
		globals:   make([]place, len(m.Globals)),
		thumb:     make([]bool, len(m.Globals)),
		functions: make([]place, len(code)),
		tables:    make([]place, len(code)),
		pool:      map[Literal]int32{},
		routines:  map[string]int32{},
		retained:  map[ir.GlobalID]bool{},
		aliases:   map[ir.GlobalID][]alias{},
	}
	if asText || slices.ContainsFunc(code, func(c Code) bool { return c.Section != nil || len(c.Parts) > 0 }) {
		l.named = make(map[[2]string]bool, sections)
	}
	l.findAliasesAndUsed()
	for i := range code {
		l.placeFunction(int32(i))
	}
	for id := range m.Globals {
		l.placeGlobal(ir.GlobalID(id))
	}
	l.placeUnwindTables()
	if o.StackSizes {
		l.placeStackSizes()
	}
	if l.placeProperty(); o.Debug != nil {
		l.placeDebug()
	}
	l.placeAssembly()
	for base, aliases := range l.aliases {
		for _, a := range aliases {
			l.globals[a.id] = place{l.globals[base].section, l.globals[base].offset + a.offset}
			l.thumb[a.id] = l.thumb[base]
		}
	}
	return l, l.failure()
}

// refuse records a fault at g. The work goes on, and its result is dropped.
func (l *layout) refuse(g *ir.Global, format string, args ...any) {
	l.refuseAt(g.Pos, format, args...)
}

func (l *layout) refuseAt(pos ir.Pos, format string, args ...any) {
	if l.err == nil {
		l.err = &ir.Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
	}
}

func (l *layout) failure() error {
	if l.err == nil {
		return nil
	}
	return l.err
}

func (l *layout) placeFunction(index int32) {
	c := &l.code[index]
	if c.Section != nil {
		return
	}
	key, align, pos := textSection, c.Align, ir.Pos(0)
	if c.Global != ir.NoGlobal {
		g := &l.module.Globals[c.Global]
		if !isEmitted(g) {
			return
		}
		key, align, pos = l.sectionOf(c.Global), max(align, g.Align), g.Pos
	} else {
		if _, seen := l.routines[c.Name]; seen {
			return
		}
		if id := l.names.lookUp(c.Name); id != ir.NoGlobal {
			l.refuse(&l.module.Globals[id], "the name %q is reserved for a support routine", c.Name)
		}
		if l.options.FunctionSections {
			key.name += "." + c.Name
		}
		l.routines[c.Name] = index
	}
	at := l.add(key, item{kind: functionItem, index: index, align: align}, int64(len(c.Bytes)), pos)
	at.section.shrinking = at.section.shrinking || l.machine.mayShrink(c)
	l.functions[index] = at
	if c.Global != ir.NoGlobal {
		l.globals[c.Global], l.thumb[c.Global] = at, c.Thumb
	}
	if len(c.Tables) > 0 || len(c.TablesText) > 0 {
		tables := item{kind: tablesItem, index: index, align: log2(l.machine.PointerSize)}
		l.tables[index] = l.add(l.tablesSection(c), tables, int64(len(c.Tables)), pos)
	}
	for _, literal := range c.Literals {
		if _, seen := l.pool[literal]; !seen {
			it := item{kind: literalItem, index: int32(len(l.literals)), align: log2(int(literal.Size))}
			l.pool[literal] = it.index
			l.literals = append(l.literals, pooledLiteral{literal, l.add(constantSection(literal.Size), it, int64(literal.Size), pos)})
		}
	}
}

func (l *layout) placeGlobal(id ir.GlobalID) {
	g := &l.module.Globals[id]
	switch {
	case !isEmitted(g):
	case l.names.owner(id) != id:
		l.refuse(&l.module.Globals[l.names.owner(id)], "the symbol %q is defined twice", l.names.symbol(id))
	case g.Kind == ir.Function && l.globals[id].section == nil:
		l.refuse(g, "internal error: function %q was not compiled", g.Name)
	case g.Kind != ir.Variable, g.Section == metadataSection:
	case g.Linkage == ir.Appending:
		l.placeList(g)
	case g.Linkage == ir.Common:
		if l.fits(0, g.Size, g.Align, g.Pos) {
			l.commons = append(l.commons, id)
		}
	default:
		it := item{kind: variableItem, index: int32(id), align: g.Align}
		l.globals[id] = l.add(l.sectionOf(id), it, g.Size, g.Pos)
	}
}

// add puts an item of that size at the end of a section. pos is for errors.
func (l *layout) add(key sectionKey, it item, size int64, pos ir.Pos) place {
	s := l.section(key, pos)
	if !l.fits(s.size, size, it.align, pos) {
		return place{section: s}
	}
	it.padding = uint32(-s.size & (1<<it.align - 1))
	if s.shrinking {
		it.padding = l.machine.worstPadding(it.align)
		it.realigned = it.padding > 0
	}
	it.offset = s.size + int64(it.padding)
	s.items = append(s.items, it)
	s.size = it.offset + size
	s.align = max(s.align, it.align)
	if s.kind != elf.SHT_NOBITS {
		if l.stored += int64(it.padding) + size; l.stored > maxStored {
			l.refuseAt(pos, "the code and initialised data pass the limit of 2 GiB")
		}
	}
	return place{s, it.offset}
}

// fits checks that the target can address an item that follows used bytes.
func (l *layout) fits(used, size int64, align uint8, pos ir.Pos) bool {
	addressBits := min(8*l.machine.PointerSize, 56)
	switch {
	case align > maxAlign:
		l.refuseAt(pos, "an alignment of 2^%d bytes passes the limit of 2^%d", align, maxAlign)
	case size >= 1<<addressBits-used-(-used&(1<<align-1)):
		l.refuseAt(pos, "the variables pass the limit of 2^%d bytes", addressBits)
	default:
		return true
	}
	return false
}

func (l *layout) section(key sectionKey, pos ir.Pos) *section {
	if l.latest == nil || l.latest.sectionKey != key {
		if l.latest = l.byKey[key]; l.latest == nil {
			l.latest = l.newSection(key, pos)
		}
	}
	return l.latest
}

func (l *layout) newSection(key sectionKey, pos ir.Pos) *section {
	s := &section{sectionKey: key, index: len(l.sections), pos: pos}
	if l.sections, l.byKey[key] = append(l.sections, s), s; l.named != nil {
		// Assemblers start with the special sections already made, and refuse to change their flags.
		special, _ := specialSection(key.name)
		name := [2]string{key.name, key.group}
		s.unique = l.named[name] || special.name == key.name && special.flags != key.flags
		l.named[name] = true
	}
	return s
}

func log2(n int) uint8 { return uint8(bits.TrailingZeros(uint(n))) }

// binding returns the ELF binding of a global's symbol.
func binding(g *ir.Global) elf.SymBind {
	switch g.Linkage {
	case ir.Private, ir.Internal:
		return elf.STB_LOCAL
	case ir.LinkOnce, ir.Weak, ir.ExternWeak:
		return elf.STB_WEAK
	}
	return elf.STB_GLOBAL
}

var visibilities = [...]elf.SymVis{ir.Default: elf.STV_DEFAULT, ir.Hidden: elf.STV_HIDDEN, ir.Protected: elf.STV_PROTECTED}

// commonSize returns the size of a common symbol, which assemblers want above zero.
func commonSize(g *ir.Global) int64 { return max(g.Size, 1) }
