package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// state reads a part of the processor that meanings may name. Declaring it again changes nothing.
func (b *builder) state(r *reader) {
	s := table.State{Name: r.name(), Bits: int(r.numberUpTo(64))}
	if i := b.stateNamed(s.Name); i < 0 {
		b.Meanings.States = append(b.Meanings.States, s)
	} else if old := b.Meanings.States[i]; old != s {
		r.at.fail("%s already has %d bits", s.Name, old.Bits)
	}
}

func (b *builder) stateNamed(name string) int {
	return slices.IndexFunc(b.Meanings.States, func(s table.State) bool { return s.Name == name })
}

// function reads a definition for meanings.
func (b *builder) function(r *reader) {
	r.inMeaning = true
	name, d, _ := b.definition(r)
	if meaningForms[name] != 0 {
		d.body.at.fail("the name %s is taken", name)
	}
	names := locals{}
	for _, param := range d.params {
		names[param] = table.Term{Kind: table.Read}
	}
	before := len(b.Terms)
	(&meaningScope{builder: b, meaning: &table.Meaning{}}).number(d.body, names, table.LaneSlot)
	b.Terms, b.definitions[name], d.isFunction = b.Terms[:before], d, true
}

// meaning reads what an earlier record does. It makes no pattern, and changes nothing that the compiler reads.
func (b *builder) meaning(r *reader) {
	r.inMeaning = true
	at, name := r.at, r.name()
	rec := b.insts[name]
	if rec == nil {
		at.fail("no instruction is called %s", name)
	}
	if b.Meanings.Of == nil {
		b.Meanings.Of = map[mir.Opcode]*table.Meaning{}
	}
	if b.Meanings.Of[rec.opcode] == nil {
		b.Meanings.Of[rec.opcode] = &table.Meaning{}
	}
	s := &meaningScope{builder: b, record: rec, meaning: b.Meanings.Of[rec.opcode], inputs: locals{}}
	for i, o := range rec.operands {
		if i >= int(rec.NumOutputs) && !isLabel(o) {
			s.inputs[s.Text(o.Name)] = table.Term{Kind: table.Read, Slot: uint8(i)}
			if b.Kinds[o.Kind].Sort != table.Imm && o.Type.IsVector() {
				s.inputs[s.Text(o.Name)] = table.Term{Kind: table.Variable, Slot: uint8(i), Type: o.Type}
			}
		}
	}
	if r.accept("nothing") {
		return
	}
	for s.clause(r); !r.done(); {
		s.clause(r)
	}
}

// meaningScope compiles the expressions of a meaning, or checks those of a function.
type meaningScope struct {
	*builder
	record  *record // nil for a function
	meaning *table.Meaning
	inputs  locals
}

func (s *meaningScope) whole(x *expr, names locals) table.TermID {
	return table.TermID(s.addTerms(s.number(x, names, table.LaneSlot+1)).Start)
}

func (s *meaningScope) clause(r *reader) {
	switch m := s.meaning; {
	case r.accept("do"):
		m.Effects = append(m.Effects, s.whole(r.expr(), s.inputs))
	case r.accept("assuming"):
		m.Assumptions = append(m.Assumptions, s.whole(r.expr(), s.inputs))
	default:
		s.assignment(r)
	}
}

func (s *meaningScope) assignment(r *reader) {
	name, at, rec := r.name(), r.at, s.record
	a, all, names := table.Assignment{}, &s.meaning.Outputs, s.inputs
	if a.To = slices.IndexFunc(rec.outputs(), func(o table.Operand) bool { return s.Text(o.Name) == name }); a.To < 0 {
		if a.To, all = s.stateNamed(name), &s.meaning.States; a.To < 0 {
			at.fail("%s is neither an output nor a state", name)
		}
		s.need(at, mir.SideEffects, "side_effects")
	}
	isOutput := all == &s.meaning.Outputs
	if isOutput && rec.meanings[a.To] != nil || slices.ContainsFunc(*all, func(old table.Assignment) bool { return old.To == a.To }) {
		at.fail("%s already has a meaning", name)
	}
	if r.attached("[") {
		names = names.with(r.name(), table.Term{Kind: table.Read, Slot: table.LaneSlot})
		r.expect(":")
		width := r.expr()
		if width.name == "" && !isLaneWidth(width.value) {
			width.at.fail("a lane has 1, 2, 4, 8, 16, 32 or 64 bits")
		}
		a.Width = s.whole(width, s.inputs)
		r.expect("]")
	} else if isOutput && rec.operands[a.To].Type.IsVector() {
		at.fail("%s is a vector: give its lanes, as in %s[i:32]", name, name)
	}
	r.expect("=")
	a.Value = s.whole(r.expr(), names)
	*all = append(*all, a)
}

func isLaneWidth(n int64) bool { return n > 0 && 64%n == 0 }

// need makes sure that the record tells the compiler what its meaning does.
func (s *meaningScope) need(at position, oneOf mir.Props, property string) {
	if s.record != nil && s.record.Props&oneOf == 0 {
		at.fail("for this, %s must have the property %s", s.record.Name, property)
	}
}

// operationTypes returns the types of an operation's operands and of its result.
func operationTypes(x *expr, op dag.Op) (from, to dag.Type) {
	signature, count := op.Info().Signature, 1
	letters := []byte{'t'}
	if op >= dag.FAdd && op <= dag.UToF {
		if letters = []byte{signature[1], signature[0]}; letters[0] != letters[1] && op != dag.FSetCC {
			count = 2
		}
	}
	if len(x.types) != count {
		x.at.fail("%s takes %s", x.name, []string{1: "one type", 2: "two types: its operand's and its result's"}[count])
	}
	var types [2]dag.Type
	for i, name := range x.types {
		if types[i] = dag.OnlyType(typeNames[name] & letterTypes[letters[i]] &^ dag.SetVector); types[i] == 0 || types[i].String() != name {
			x.at.fail("%s cannot have the type %s", x.name, name)
		}
	}
	if op == dag.FSetCC {
		return types[0], dag.Bool
	}
	return types[0], types[count-1]
}
