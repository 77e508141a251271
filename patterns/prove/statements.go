package prove

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// statement states the terms of a table.Meaning. It is the SMT form of meanings.Evaluator, without memory and state.
type statement struct {
	*claim
	record  string
	inputs  *scope
	numbers [table.NumMeaningSlots]term
	steps   int
}

// maxSteps bounds a meaning with its loops written out.
const maxSteps = 1 << 20

// described returns the value that `meaning` statements give to an output of type t, or else one with no type.
func (c *claim) described(record string, m *table.Meaning, inputs *scope, output int, t dag.Type) value {
	i := slices.IndexFunc(m.Outputs, func(a table.Assignment) bool { return a.To == output })
	if i < 0 {
		return value{}
	}
	s, a := &statement{claim: c, record: record, inputs: inputs}, m.Outputs[i]
	copy(s.numbers[:], inputs.numbers[:table.MaxOperands])
	if len(m.Effects)+len(m.States) > 0 {
		giveUp("the side effects of %s have no SMT form", record)
	}
	for _, id := range m.Assumptions {
		c.undefinedIf(c.isZero(s.term(id)))
	}
	width := sizeOf(t)
	if a.Width != 0 {
		width = s.count(s.term(a.Width), "the width of a lane")
	}
	if width == 0 || width > 64 || sizeOf(t)%width != 0 {
		giveUp("the lanes of %s do not fill its result", record)
	}
	lanes := make([]term, sizeOf(t)/width)
	for i := range lanes {
		s.numbers[table.LaneSlot] = word(i)
		lanes[i] = c.field(s.term(a.Value), 0, width)
	}
	return c.cut(t, c.join(lanes...))
}

func (s *statement) count(t term, what string) int {
	if !t.isLiteral() {
		giveUp("in the meaning of %s, %s is no constant", s.record, what)
	}
	return int(min(max(t.signed(), 0), maxSteps))
}

func (s *statement) term(id table.TermID) term {
	t := &s.table.Terms[id]
	first := table.TermID(t.Args.Start)
	if s.steps++; s.steps > maxSteps {
		giveUp("the meaning of %s takes more than %d steps", s.record, maxSteps)
	}
	switch t.Kind {
	case table.Number:
		return word(t.Value)
	case table.Read:
		return s.numbers[t.Slot]
	case table.ReadState:
		giveUp("the meaning of %s reads %s", s.record, s.table.Meanings.States[t.Value].Name)
	case table.Estimate:
		giveUp("%s gives only an estimate", s.record)
	case table.Let:
		s.numbers[t.Slot] = s.term(first)
		return s.term(first + 1)
	case table.When:
		if holds := s.isTrue(s.term(first)); !holds.isLiteral() {
			return s.ite(holds, s.term(first+1), s.term(first+2))
		} else if holds == yes {
			return s.term(first + 1)
		}
		return s.term(first + 2)
	case table.Fold:
		count, value := s.count(s.term(first), "the count of a loop"), s.term(first+1)
		for turn := range count {
			s.numbers[t.Slot], s.numbers[t.Slot+1] = word(turn), value
			value = s.term(first + 2)
		}
		return value
	case table.Element:
		return s.element(t)
	}
	args := [3]term{word(0), word(0)}
	for i := range table.TermID(t.Args.Len) {
		args[i] = s.term(first + i)
	}
	if t.Kind == table.Operation {
		return s.operation(dag.Op(t.Code), t.Type, dag.Type(t.Value), args[:t.Args.Len])
	}
	return s.confirmedCall(table.Func(t.Code), args[0], args[1])
}

func (s *statement) element(t *table.Term) term {
	first := table.TermID(t.Args.Start)
	width := s.term(first + 1)
	at := s.apply("bvmul", width, s.term(first+2))
	var bits term
	if of := &s.table.Terms[first]; of.Kind == table.Variable {
		bits = s.allBits(s.inputs.values[of.Slot])
	} else {
		bits = s.term(first)
	}
	// A field of its own keeps a lane apart from the others, so that lanes which are alike make the same query.
	if size := uint64(bits.size()); at.isLiteral() && width.isLiteral() && at.k < size && width.k-1 < min(64, size-at.k) {
		return s.resize([]extension{unsigned, signed}[t.Value], s.field(bits, int(at.k), int(width.k)), 64)
	}
	low := s.field(s.apply("bvlshr", bits, s.resize(unsigned, at, bits.size())), 0, 64)
	if t.Value != 0 {
		return s.call(table.SignExtend, low, width)
	}
	return s.bitAnd(low, s.lowMask(width))
}

func (s *statement) operation(op dag.Op, t, from dag.Type, numbers []term) term {
	if op == dag.Undef {
		return s.asWord(signed, s.anyLane(t))
	} else if op.HasChain() {
		giveUp("the accesses of %s have no SMT form", s.record)
	}
	args := make([]value, len(numbers))
	for i, number := range numbers {
		if args[i] = s.splat(from, number); op == dag.FSetCC && i == 2 {
			args[i] = s.splat(dag.Cond, number)
		}
	}
	return s.asWord(signed, s.freeze(s.node(op, 0, t, args)))
}
