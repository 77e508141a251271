package emit

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// placedTable is a jump table that stands apart from the code.
type placedTable struct {
	succs  []mir.Edge // of the block that jumps through it; nil if none does
	offset int64
	label  int32

	relayLabels int32 // with InlineOffsets, the first of a label for each successor
}

// tableOf returns the jump table of a terminator, or 0.
func tableOf(f *mir.Func, terminator mir.InstID) mir.Ref {
	in := &f.Insts[terminator]
	if ops := f.Ops(in); len(ops) > 0 && ops[len(ops)-1].Ref.Kind() == mir.RefTable {
		return ops[len(ops)-1].Ref
	}
	return 0
}

func (e *Emitter) casesOf(index int) []int32 {
	s := e.Func.Tables[index]
	return e.Func.Cases[s.Start : s.Start+s.Len]
}

func (e *Emitter) entrySize() int64 {
	if e.target.Tables == Absolute {
		return int64(e.target.Object.PointerSize)
	}
	return 4
}

// survey places the jump tables, and finds the blocks whose labels the text needs.
func (e *Emitter) survey() {
	f := e.Func
	e.tables = append(e.tables[:0], make([]placedTable, len(f.Tables))...)
	if !e.withText && len(f.Tables) == 0 {
		return
	}
	e.labelled = append(e.labelled[:0], make([]bool, len(f.Blocks))...)
	for i, b := range f.Order {
		ref := tableOf(f, f.Terminator(b))
		if ref != 0 && !e.target.Tables.isInline() {
			e.tables[ref.Index()].succs = f.Succs(b)
		}
		for _, edge := range f.Succs(b) {
			e.labelled[edge.To] = e.labelled[edge.To] || ref != 0 || f.Insts[f.Terminator(b)].Is(mir.SideEffects) || edge.To != e.after(i) || f.IsKeptJump(b)
		}
	}
	offset := int64(0)
	for i := range e.tables {
		if e.tables[i].offset, e.tables[i].label = offset, e.newLabel(); e.tables[i].succs != nil {
			offset += int64(f.Tables[i].Len) * e.entrySize()
		}
	}
}

func (e *Emitter) tableJump(id mir.InstID, ref mir.Ref, succs []mir.Edge) {
	switch e.target.Tables {
	case InlineJumps:
		cases := e.casesOf(ref.Index())
		e.makeRoom(int32(len(cases)) * e.sizeOf(&e.formsOf(e.target.Jump)[0]))
		e.step(id)
		e.fixed(id)
		for _, c := range cases {
			e.jump(int32(succs[c].To))
		}
	case InlineOffsets:
		e.addOffsetTable(id, ref.Index(), succs)
	default:
		e.instruction(id)
	}
}

func (e *Emitter) writeTables(code *obj.Code) {
	machine, size := e.target.Object, e.entrySize()
	e.Code, e.Text = e.Code[:0], e.Text[:0]
	for i, t := range e.tables {
		if e.withText && !e.target.Tables.isInline() {
			e.appendLabel(t.label)
			e.AppendText(":\n")
		}
		if t.succs == nil {
			continue
		}
		for _, c := range e.casesOf(i) {
			to := int32(t.succs[c].To)
			if e.withText {
				e.printEntry(to, t.label)
				continue
			}
			r := obj.Reloc{Offset: uint32(len(e.Code)), Type: machine.Abs32, To: obj.ToCode, Addend: e.addressOf(to)}
			if add, subtract := machine.Difference32(); e.target.Tables == Relative && add != 0 {
				r.Type = add
				code.TableRelocs = append(code.TableRelocs, r)
				r.Type, r.To, r.Addend = subtract, obj.ToTables, t.offset
			} else if e.target.Tables == Relative {
				r.Type, r.Addend = machine.Rel32, r.Addend+int64(r.Offset)-t.offset
			} else if size == 8 {
				r.Type = machine.Abs64
			}
			e.AppendCode(0, int(size))
			code.TableRelocs = append(code.TableRelocs, r)
		}
	}
	code.Tables, code.TablesText = slices.Clone(e.Code), slices.Clone(e.Text)
}

func (e *Emitter) printEntry(to, table int32) {
	if e.entrySize() == 8 {
		e.AppendText("\t.quad\t")
	} else {
		e.AppendText("\t.long\t")
	}
	if e.appendLabel(to); e.target.Tables == Relative {
		e.AppendText("-")
		e.appendLabel(table)
	}
	e.AppendText("\n")
}
