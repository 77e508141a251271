package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// claim says that a rule is right at one typing.
type claim struct {
	formula
	table *table.Table
	steps []table.Step
	types typing

	pattern, result side
	side            *side // the one that is being stated
	matched         scope
	parts           []value    // of the pattern, by step
	choices         []variable // what the pattern leaves unspecified
	frozen          map[[2]term]value

	faults       []fault
	isBroken     term // the pattern is defined, and one of the faults holds
	isMeaningful term // the pattern is defined, and not poison
}

// side is what the pattern or the result does.
type side struct {
	value     value
	undefined []term // each is a way in which it is
	accesses  []access
}

// fault is a way in which a result may not refine its pattern.
type fault struct {
	when    term
	message string
}

// scope is what the slots of a rule or of a record hold.
type scope struct {
	values  [table.MaxSlots]value
	numbers [table.MaxSlots]term // of the constants, in 64 bits
	owner   string               // tells the variables of one scope from those of another
}

// inexpressible is the panic with which stating a claim gives up.
type inexpressible string

func giveUp(format string, args ...any) { panic(inexpressible(fmt.Sprintf(format, args...))) }

func newClaim(t *table.Table) *claim {
	c := &claim{formula: newFormula(), table: t, frozen: map[[2]term]value{}}
	c.side = &c.pattern
	return c
}

// state returns the claim of a variant, or else why it has none.
func state(t *table.Table, v *table.Variant, types typing) (c *claim, reason string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case inexpressible:
			c, reason = nil, string(r)
		default:
			panic(r)
		}
	}()
	c = newClaim(t)
	c.steps, c.types = table.In(t.Steps, v.Steps), types
	c.parts = make([]value, len(c.steps))
	c.pattern.value, _ = c.match(0)
	for i := range t.Features {
		if v.Needs.With>>i&1 != 0 {
			c.assume(c.feature(int64(i)))
		} else if v.Needs.Without>>i&1 != 0 {
			c.assume(c.not(c.feature(int64(i))))
		}
	}
	c.assumeGuard(&c.matched, v.Guard)
	c.side = &c.result
	c.result.value = c.build(&c.matched, v.Result)
	c.compare()
	return c, ""
}

// match returns the value of the part of the pattern that starts at step i, and the step after that part.
func (c *claim) match(i int) (v value, next int) {
	step := &c.steps[i]
	t, next := c.types[step.Slot], i+1
	switch step.Test {
	case table.Same:
		c.parts[i] = c.matched.values[step.Value]
		return c.parts[i], next
	case table.Equals:
		v = defined(t, literal(widthOf(t), step.Value))
	case table.HasOp:
		var args []value
		for next < len(c.steps) && c.steps[next].From == step.Slot {
			var arg value
			arg, next = c.match(next)
			args = append(args, arg)
		}
		if step.Op >= dag.Shl && step.Op <= dag.Sra && args[1].isConst {
			c.assume(c.apply("bvult", args[1].bits, literal(t.Bits(), t.Bits()))) // Graph.Make folds the others
		}
		if step.Op > dag.Slot {
			chosen := len(c.choices)
			if v = c.node(step.Op, step.Promises, t, args); step.Op == dag.Freeze && i > 0 && step.Checks&table.CheckOnce == 0 {
				c.choices = c.choices[:chosen] // its other users must see the same value
			}
			break
		}
		fallthrough
	default:
		v = defined(t, c.free(widthOf(t), "value", step.Slot))
		if step.Test == table.Any {
			v.poison = c.freeTruth("poison", step.Slot)
		}
	}
	if step.Test == table.IsConst || step.Test == table.Equals {
		c.matched.numbers[step.Slot], v.isConst = c.resize(signed, v.bits, widthOf(t), 64), true
	}
	c.matched.values[step.Slot], c.parts[i] = v, v
	return v, next
}

// build returns the value of a result or of a meaning.
func (c *claim) build(s *scope, id table.TermID) value {
	t := &c.table.Terms[id]
	first, typ := table.TermID(t.Args.Start), t.Type
	if typ == 0 {
		typ = s.values[t.Like].typ
	}
	switch t.Kind {
	case table.Variable:
		return s.values[t.Slot]
	case table.Constant:
		return defined(typ, c.resize(signed, c.evaluate(s, first), 64, widthOf(typ)))
	case table.Machine:
		return c.instruction(s, id)
	}
	args := make([]value, t.Args.Len)
	for i := range args {
		before := len(c.side.undefined)
		args[i] = c.build(s, first+table.TermID(i))
		if s != &c.matched && dag.Op(t.Code) == dag.Select && i > 0 {
			// A DAG computes both arms, but a meaning only tells cases apart.
			taken := c.apply([]string{1: "distinct", 2: "="}[i], args[0].bits, literal(32, 0))
			c.side.undefined = append(c.side.undefined[:before], c.and(taken, c.or(c.side.undefined[before:]...)))
		}
	}
	s.values[t.Slot] = c.node(dag.Op(t.Code), t.Promises, typ, args)
	return s.values[t.Slot]
}

// instruction returns what its record means. A rule declines unless each operand fits, so that is assumed.
func (c *claim) instruction(s *scope, id table.TermID) value {
	t := &c.table.Terms[id]
	record, arg := c.table.Inst(mir.Opcode(t.Code)), table.TermID(t.Args.Start)
	operands, inner := table.In(c.table.Operands, record.Operands), &scope{owner: fmt.Sprint("_in", id)}
	for i, o := range operands {
		kind := &c.table.Kinds[o.Kind]
		if i < int(record.NumOutputs) || o.Term != 0 || kind.Sort == table.Label {
			continue
		}
		// A register holds one value, even where the DAG has poison.
		v := c.freeze(c.build(s, arg))
		inner.values[i], inner.numbers[i] = v, c.resize(signed, v.bits, widthOf(v.typ), 64)
		if only := c.table.Terms[arg].Only; only != 0 {
			kind = &c.table.Kinds[only]
		}
		if arg++; kind.Sort == table.Imm {
			c.assumeGuard(&scope{numbers: [table.MaxSlots]term{inner.numbers[i]}}, kind.Guard)
		}
	}
	c.assumeGuard(inner, record.Where)
	for i, o := range operands {
		if i >= int(record.NumOutputs) && o.Term != 0 {
			inner.values[i] = c.freeze(c.build(inner, o.Term))
		}
	}
	// Every output counts, since any may load or trap.
	var result value
	for i, o := range operands[:record.NumOutputs] {
		if o.Term == 0 {
			continue
		}
		if v := c.build(inner, o.Term); i == int(t.Value) {
			result = v
		}
	}
	if record.Effect != 0 {
		return c.build(inner, record.Effect)
	}
	return result
}

// compare lists the ways in which the result may fail to refine the pattern.
func (c *claim) compare() {
	before, after := c.pattern.value, c.result.value
	c.faults = []fault{{c.or(c.result.undefined...), "the result is undefined"}}
	c.compareAccesses()
	if before.effect != after.effect || widthOf(before.typ) != widthOf(after.typ) {
		c.faults = append(c.faults, fault{yes, "the result has another side effect, or another width"})
	} else {
		if before.effect == dag.Store {
			c.faults = append(c.faults, fault{c.not(c.equal(before.address, after.address)), "the result stores to another address"})
		}
		c.faults = append(c.faults,
			fault{c.and(c.not(before.poison), after.poison), "the result is poison"},
			fault{c.and(c.not(before.poison), c.not(c.allows(before, after))), "the values differ"})
	}
	var anyFault []term
	for _, f := range c.faults {
		anyFault = append(anyFault, f.when)
	}
	isDefined := c.not(c.or(c.pattern.undefined...))
	c.isBroken, c.isMeaningful = c.and(isDefined, c.or(anyFault...)), c.and(isDefined, c.not(before.poison))
}

// allows returns whether after has bits that before may have.
func (c *claim) allows(before, after value) term {
	if before.anyNaN {
		return c.equal(c.asFloat(before), c.asFloat(after))
	}
	mask := literal(widthOf(before.typ), ^before.loose)
	return c.equal(c.apply("bvand", before.bits, mask), c.apply("bvand", after.bits, mask))
}

// shown returns the terms whose values a counterexample needs.
func (c *claim) shown() []term {
	all := []term{c.result.value.bits, c.result.value.poison}
	for _, v := range c.parts {
		all = append(all, v.bits, v.poison)
	}
	for _, f := range c.faults {
		all = append(all, f.when)
	}
	return all
}

// counterexample writes the pattern with the values of its parts, and what goes wrong.
func (c *claim) counterexample(model map[term]uint64) string {
	show := func(v value) string {
		if model[v.poison] != 0 {
			return "poison"
		}
		return fmt.Sprintf("%#x", model[v.bits])
	}
	var b strings.Builder
	var open []*table.Step
	for i := range c.steps {
		step, v := &c.steps[i], c.parts[i]
		for ; i > 0 && open[len(open)-1].Slot != step.From; open = open[:len(open)-1] {
			b.WriteString(")")
		}
		switch b.WriteString(" "); {
		case step.Test == table.HasOp && step.Op.IsLoad():
			b.WriteString(show(v) + "=")
			fallthrough
		case step.Test == table.HasOp:
			fmt.Fprintf(&b, "(%s.%s", step.Op, c.types[step.Slot])
			open = append(open, step)
		case v.typ == dag.Cond && open[len(open)-1].Op == dag.FSetCC:
			b.WriteString("f_" + cond.Float(model[v.bits]).String())
		case v.typ == dag.Cond:
			b.WriteString(cond.Code(model[v.bits]).String())
		default:
			b.WriteString(show(v) + "." + v.typ.String())
		}
	}
	first := slices.IndexFunc(c.faults, func(f fault) bool { return model[f.when] != 0 })
	return fmt.Sprintf("%s:%s%s gives %s, and the result %s",
		c.faults[max(first, 0)].message, &b, strings.Repeat(")", len(open)), show(c.pattern.value), show(c.result.value))
}
