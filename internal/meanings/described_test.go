package meanings

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// place tells where the runner keeps a state of the meanings: in the control word from a bit up, or nowhere, as it is always the same.
type place struct {
	shift   int
	isFixed bool
	value   int64
}

func always(value int64) place { return place{isFixed: true, value: value} }

// stateAt returns the place of a state, and its bits in the control word.
func (t *target) stateAt(index int) (place, uint64) {
	s := t.described.Meanings.States[index]
	p, known := t.states[s.Name]
	if !known {
		panic("the runner has no place for the state " + s.Name)
	} else if p.isFixed {
		return p, 0
	}
	return p, dag.LowMask(s.Bits) << p.shift
}

// statements evaluates the `meaning` statements of a record, once its inputs are in the slots.
func (r *reading) statements(rec *record) {
	e := &r.evaluator
	*e = Evaluator{
		Terms: r.described.Terms, Garbage: r.garbage,
		Load: func(t dag.Type, address uint64) int64 { return r.load(dag.Load, t, address&r.Build.Word.Mask()).bits },
		Store: func(t dag.Type, address uint64, bits int64) {
			r.accesses = append(r.accesses, access{address & r.Build.Word.Mask(), t.Bits() / 8, &value{typ: t, bits: bits}})
		},
		State: func(index int) int64 {
			p, mask := r.stateAt(index)
			return p.value | int64(r.before.Control&mask>>p.shift)
		},
	}
	for i := int(rec.NumOutputs); i < len(rec.operands); i++ {
		e.Numbers[i], e.Vectors[i] = r.slots[i].bits, r.slots[i].lanes
	}
	for _, a := range rec.meaning.Outputs {
		t := rec.operands[a.To].Type
		content := e.Assign(a, t.Bits())
		r.slots[a.To] = valueOf(t, content[:t.Bits()/8])
	}
	for _, a := range rec.meaning.States {
		p, mask := r.stateAt(a.To)
		content := e.Assign(a, r.described.Meanings.States[a.To].Bits)
		r.control, r.assigned = r.control&^mask|uint64(get(content[:8]))<<p.shift&mask, r.assigned|mask
	}
	for _, id := range rec.meaning.Effects {
		e.Eval(id)
	}
	for _, id := range rec.meaning.Assumptions {
		r.badInput = e.Eval(id) == 0 || r.badInput
	}
}

// hasMeaning reports whether a record or a statement says anything of an instruction.
func (r *record) hasMeaning() bool {
	return r.meaning != nil || r.Effect != 0 || len(r.openOutputs()) < int(r.NumOutputs)
}

// openOutputs returns the names of the outputs that have no meaning.
func (r *record) openOutputs() (names []string) {
	for i, o := range r.outputs() {
		isSaid := r.meaning != nil && slices.ContainsFunc(r.meaning.Outputs, func(a table.Assignment) bool { return a.To == i })
		if o.Term == 0 && !isSaid {
			names = append(names, r.table.Text(o.Name))
		}
	}
	return names
}
