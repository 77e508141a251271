package obj

import (
	"debug/elf"

	"github.com/llc-go/llc-go/internal/ir"
)

// relocation is an entry of a relocation section.
type relocation struct {
	addend int64
	offset uint32
	kind   uint32
	symbol symbolRef
}

// relocator gathers the relocations of each section, and makes the symbols that they need.
type relocator struct {
	*symbolTable
	all []relocation

	stepLabels [][]symbolRef // by function and step, where the linker relaxes

	// For the function at hand:
	externs []symbolRef         // by index in Code.Externs
	labels  map[place]symbolRef // the labels in its code and tables
}

// gatherRelocations returns the relocations of each of the layout's sections, and
// adds the mapping symbols.
func gatherRelocations(t *symbolTable) [][]relocation {
	count := len(t.structors)
	for i := range t.code {
		count += len(t.code[i].Relocs) + len(t.code[i].TableRelocs)
	}
	for i := range t.module.Globals {
		count += len(t.module.Globals[i].Init.Relocs)
	}
	for _, f := range t.fragments {
		count += len(f.relocs)
	}
	if d := t.options.Debug; d != nil {
		for _, s := range d.Sections {
			count += len(s.Fields)
		}
	}
	r := relocator{symbolTable: t, all: make([]relocation, 0, count), labels: map[place]symbolRef{}}
	bySection := make([][]relocation, len(t.sections))
	for i, s := range t.sections {
		start := len(r.all)
		r.gather(s)
		bySection[i] = r.all[start:]
	}
	return bySection
}

func (r *relocator) gather(s *section) {
	mapping := ""
	mark := func(name string, offset int64) {
		if name != mapping {
			mapping = name
			r.label(name, s, offset)
		}
	}
	for _, it := range s.items {
		at := place{s, it.offset}
		if it.realigned {
			r.all = append(r.all, relocation{offset: uint32(it.offset) - it.padding, kind: alignReloc, addend: int64(it.padding)})
		}
		switch it.kind {
		case functionItem:
			r.addCode(it.index, r.code[it.index].Relocs, at)
			for _, m := range r.code[it.index].Marks {
				mark(m.Name, it.offset+int64(m.Offset))
			}
		case fragmentItem:
			r.addFragment(r.fragments[it.index], at)
		case debugItem:
			r.addDebug(&r.options.Debug.Sections[it.index], at)
		case tablesItem:
			r.addCode(it.index, r.code[it.index].TableRelocs, at)
		case variableItem:
			g := &r.module.Globals[it.index]
			r.addData(g.Init.Relocs, at, g.Pos)
			if r.machine.ELF == elf.EM_ARM && s.flags&elf.SHF_EXECINSTR != 0 {
				mark("$d", it.offset)
			}
		case structorItem:
			r.addData(r.structors[it.index:it.index+1], at, s.pos)
		}
	}
}

func (r *relocator) addData(relocs []ir.Reloc, at place, pos ir.Pos) {
	for i := range relocs {
		f, offset := r.field(&relocs[i], at, pos), uint32(at.offset+relocs[i].Offset)
		if f.reloc != 0 {
			r.all = append(r.all, relocation{offset: offset, kind: f.reloc, symbol: r.global(relocs[i].Target), addend: f.value})
		}
		if f.subtract != 0 {
			r.all = append(r.all, relocation{offset: offset, kind: f.subtract, symbol: r.global(relocs[i].Minus)})
		}
	}
}

// addCode adds the relocations of a function's code or tables, which lie at at.
func (r *relocator) addCode(function int32, relocs []Reloc, at place) {
	c := &r.code[function]
	r.externs = r.externs[:0]
	for range c.Externs {
		r.externs = append(r.externs, 0)
	}
	if len(r.labels) > 0 {
		r.labels = map[place]symbolRef{}
	}
	for _, in := range relocs {
		out := relocation{offset: uint32(at.offset) + in.Offset, kind: in.Type, addend: in.Addend}
		switch in.To {
		case ToGlobal:
			out.symbol = r.global(ir.GlobalID(in.Index))
		case ToExtern:
			if r.externs[in.Index] == 0 {
				r.externs[in.Index] = r.extern(c.Externs[in.Index])
			}
			out.symbol = r.externs[in.Index]
		case ToLiteral:
			out.symbol = r.literal(c.Literals[in.Index])
		case ToTables:
			out.symbol, out.addend = r.pointAt(r.tables[function], in.Addend)
		case ToCode:
			out.symbol, out.addend = r.pointAt(r.functions[function], in.Addend)
		}
		r.all = append(r.all, out)
	}
}

// pointAt returns a symbol and an addend for a point in a function's code or tables.
func (r *relocator) pointAt(start place, addend int64) (symbolRef, int64) {
	if r.machine.Rela && !r.machine.Relaxes() {
		return r.sectionStart(start.section), start.offset + addend
	}
	start.offset += addend
	ref := r.labels[start]
	if ref == 0 {
		ref = r.label(labelName, start.section, start.offset)
		r.labels[start] = ref
	}
	return ref, 0
}
