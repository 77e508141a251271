package prove

import (
	"fmt"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// claim says that a rule is right at one typing.
type claim struct {
	formula
	table      *table.Table
	stage      table.Stage
	steps      []table.Step
	types      typing
	hasVectors bool // then no variable is poison

	pattern, result side
	side            *side // the one that is being stated
	matched         scope
	parts           []value // of the pattern, by step
	assumptions     []term
	faults          []fault

	choices       []choice
	constants     []term  // the variables that stand for the pattern's constants
	operands      []value // its other operands, and their lanes
	laneVariables map[term]bool
	frozen        map[[2]term]value
	floats        map[term]term // by their bits

	// What was stated, for the evaluator to confirm.
	operations []operation
	calls      []call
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
}

// inexpressible is the panic with which stating a claim gives up.
type inexpressible string

func giveUp(format string, args ...any) { panic(inexpressible(fmt.Sprintf(format, args...))) }

func newClaim(t *table.Table) *claim {
	c := &claim{formula: newFormula(), table: t, laneVariables: map[term]bool{}, frozen: map[[2]term]value{}, floats: map[term]term{}}
	c.side = &c.pattern
	return c
}

func (c *claim) assume(terms ...term) { c.assumptions = append(c.assumptions, terms...) }

func (c *claim) fault(when term, message string) {
	if when != no {
		c.faults = append(c.faults, fault{when, message})
	}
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
	c.stage, c.steps, c.types = t.Rules[v.Rule].Stage, table.In(t.Steps, v.Steps), types
	c.parts, c.hasVectors = make([]value, len(c.steps)), slices.ContainsFunc(types[:], dag.Type.IsVector)
	c.constrain()
	if c.stage == table.Intrinsic {
		c.pattern.value = c.intrinsic(t.Named(v.Rule))
	} else {
		c.pattern.value, _ = c.match(0)
	}
	for i := range t.Features {
		if v.Needs.With>>i&1 != 0 {
			c.assume(c.feature(int64(i)))
		} else if v.Needs.Without>>i&1 != 0 {
			c.assume(c.not(c.feature(int64(i))))
		}
	}
	c.assume(c.meets(&c.matched, v.Guard))
	c.side = &c.result
	c.result.value = c.as(c.pattern.value.typ, c.build(&c.matched, v.Result, c.stage != table.Select))
	c.compare()
	return c, ""
}

// match returns the value of the part of the pattern that starts at step i, and the step after that part.
func (c *claim) match(i int) (v value, next int) {
	step := &c.steps[i]
	t, next := c.types[step.Slot], i+1
	switch {
	case step.Test == table.Same:
		c.parts[i] = c.matched.values[step.Value]
		return c.parts[i], next
	case step.Test == table.Equals, step.Test == table.IsConst:
		v = c.constant(step, t)
	case step.Test == table.HasOp && step.Op > dag.Slot:
		var args []value
		for next < len(c.steps) && c.steps[next].From == step.Slot {
			var arg value
			arg, next = c.match(next)
			args = append(args, arg)
		}
		if len(args) != len(step.Op.Info().Signature)-1 {
			giveUp("it leaves out the operands of %s", step.Op)
		} else if step.Op >= dag.Shl && step.Op <= dag.Sra && args[1].isConst { // Graph.Make folds the others
			c.assume(c.below(c.resize(unsigned, args[1].asLanes()[0].bits, 64), c.widthOf(t.Lane())))
		}
		chosen := len(c.choices)
		if v = c.node(step.Op, step.Promises, t, args); step.Op == dag.Freeze && i > 0 && step.Checks&table.CheckOnce == 0 {
			c.choices = c.choices[:chosen] // its other users must see the same value
		}
	case step.Op == dag.Undef && t.IsVector():
		v = c.vectorOf(t, func(int) value { return c.anyLane(t) })
	case step.Op == dag.Undef:
		v = c.anyLane(t)
	default:
		v = c.leaf(t, step.Test == table.Any)
	}
	c.matched.values[step.Slot], c.parts[i] = v, v
	return v, next
}

func (c *claim) constant(step *table.Step, t dag.Type) value {
	number := word(step.Value)
	if step.Test == table.IsConst {
		k := defined(t.Lane(), c.fresh(sizeOf(t.Lane())))
		c.assume(c.equal(k.bits, c.exact(signed, k)))
		c.constants, number = append(c.constants, k.bits), c.resize(signed, k.bits, 64)
	}
	v := c.splat(t, number)
	// A literal is as it was written, which an open type may be too narrow for.
	v.isConst = step.Test == table.IsConst || !isOpen(t)
	c.matched.numbers[step.Slot] = c.asWord(signed, v.asLanes()[0])
	return v
}

func (c *claim) leaf(t dag.Type, mayBePoison bool) value {
	if t.IsVector() {
		return c.vectorOf(t, func(int) value {
			lane := c.leaf(t.Lane(), false)
			c.laneVariables[lane.bits] = true
			return lane
		})
	}
	v := defined(t, c.fresh(sizeOf(t)))
	if mayBePoison && !c.hasVectors {
		v.poison = c.fresh(0)
	}
	c.operands = append(c.operands, v)
	return v
}

// build returns the value of a result or of a meaning. asNode says that an instruction there becomes a node.
func (c *claim) build(s *scope, id table.TermID, asNode bool) value {
	t := &c.table.Terms[id]
	first, typ := table.TermID(t.Args.Start), t.Type
	if typ == 0 {
		typ = s.values[t.Like].typ
	}
	switch t.Kind {
	case table.Variable:
		return c.as(typ, s.values[t.Slot])
	case table.Constant:
		v := c.splat(typ, c.evaluate(s, first))
		v.isConst = slices.ContainsFunc(c.parts, func(k value) bool { return k.isConst && k.typ == typ && k.bits == v.bits && isOpen(typ) })
		return v
	case table.Lanes:
		return c.vectorOf(typ, func(i int) value {
			s.numbers[table.ScratchSlot] = word(i)
			return c.splat(typ.Lane(), c.evaluate(s, first))
		})
	case table.Machine:
		s.values[t.Slot] = c.as(typ, c.instruction(s, t, asNode))
		return s.values[t.Slot]
	}
	args := make([]value, t.Args.Len)
	for i := range args {
		before := len(c.side.undefined)
		args[i] = c.build(s, first+table.TermID(i), true)
		if s != &c.matched && dag.Op(t.Code) == dag.Select && i > 0 {
			// A DAG computes both arms, but a meaning only tells cases apart.
			isTaken := c.equal(c.isTrue(args[0].bits), truth(i == 1))
			c.side.undefined = append(c.side.undefined[:before], c.and(isTaken, c.or(c.side.undefined[before:]...)))
		}
	}
	s.values[t.Slot] = c.node(dag.Op(t.Code), t.Promises, typ, args)
	return s.values[t.Slot]
}

// instruction returns what its record means.
func (c *claim) instruction(s *scope, t *table.Term, asNode bool) value {
	record, arg := c.table.Inst(mir.Opcode(t.Code)), table.TermID(t.Args.Start)
	operands, inner, fits := table.In(c.table.Operands, record.Operands), &scope{}, yes
	for i, o := range operands {
		kind := &c.table.Kinds[o.Kind]
		if i < int(record.NumOutputs) || o.Term != 0 || kind.Sort == table.Label {
			continue
		}
		// A register holds one value, even where the DAG has poison.
		v := c.freeze(c.build(s, arg, asNode))
		inner.values[i], inner.numbers[i] = v, c.asWord(signed, v.asLanes()[0])
		if only := c.table.Terms[arg].Only; only != 0 {
			kind = &c.table.Kinds[only]
		}
		if arg++; kind.Sort == table.Imm {
			fits = c.and(fits, c.meets(&scope{numbers: [table.MaxSlots]term{inner.numbers[i]}}, kind.Guard))
		}
	}
	// A selection rule declines unless each operand fits. Once a node is made, it is too late for that.
	if fits = c.and(fits, c.meets(inner, record.Where)); asNode {
		c.fault(c.not(fits), "an operand is outside the limits of "+record.Name)
	} else {
		c.assume(fits)
	}
	for i, o := range operands {
		if i >= int(record.NumOutputs) && o.Term != 0 {
			inner.values[i] = c.freeze(c.build(inner, o.Term, false))
		}
	}
	// Every output counts, since any may load or trap.
	var result value
	for i, o := range operands[:record.NumOutputs] {
		if o.Term == 0 {
			continue
		}
		if v := c.build(inner, o.Term, false); i == int(t.Value) {
			result = v
		}
	}
	if record.Effect != 0 {
		return c.build(inner, record.Effect, false)
	} else if m := c.table.Meanings.Of[table.OpcodeOf(t)]; m != nil && result.typ == 0 && record.NumOutputs > 0 {
		result = c.described(record.Name, m, inner, int(t.Value), operands[t.Value].Type)
	}
	if result.typ == 0 {
		giveUp("%s has no meaning", record.Name)
	}
	return result
}

// compare lists the ways in which the result may fail to refine the pattern.
func (c *claim) compare() {
	before, after := c.pattern.value, c.result.value
	for _, undefined := range c.pattern.undefined {
		c.assume(c.not(undefined))
	}
	for _, undefined := range c.result.undefined {
		c.fault(undefined, "the result is undefined")
	}
	c.compareAccesses()
	if before.effect != after.effect || sizeOf(before.typ) != sizeOf(after.typ) || len(before.lanes) != len(after.lanes) {
		c.fault(yes, "the result has another side effect, or another width")
		return
	} else if before.effect == dag.Store {
		c.fault(c.not(c.equal(before.address, after.address)), "the result stores to another address")
	}
	for i, want := range before.asLanes() {
		got := after.asLanes()[i]
		c.fault(c.and(c.not(want.poison), got.poison), "the result is poison")
		c.fault(c.and(c.not(want.poison), c.differs(want, got)), "the values differ")
		if i := slices.IndexFunc(c.choices, func(ch choice) bool { return ch.variable == want.choice }); i >= 0 && !c.hasChoice(got.bits) {
			c.choices[i].guess = c.resize(unsigned, got.bits, want.choice.size())
		}
	}
}

func (c *claim) hasChoice(t term) bool {
	cone := c.cone(t)
	return slices.ContainsFunc(c.choices, func(ch choice) bool { return slices.Contains(cone, ch.variable) })
}

// differs returns whether got has bits that want may not have.
func (c *claim) differs(want, got value) term {
	if want.anyNaN && want.typ.IsFloat() {
		return c.not(c.equal(c.asFloat(want), c.asFloat(got)))
	}
	return c.apply(opDiffers, want.bits, got.bits, c.maskOf(want.typ))
}
