package prove

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/table"
)

// operation is a node of either side, or of a meaning.
type operation struct {
	op        dag.Op
	promises  dag.Promise
	args      []value
	result    value
	undefined term
}

// call is a function of a guard or of a computed operand.
type call struct {
	function     table.Func
	x, y, result term
}

// model has the solver's value for each term that is shown, with 1 for true.
type model map[term]uint64

// shown returns the terms whose values a counterexample needs.
func (c *claim) shown() []term {
	var all []term
	seen := map[term]bool{}
	add := func(terms ...term) {
		for _, t := range terms {
			if !seen[t] && !t.isLiteral() {
				all, seen[t] = append(all, t), true
			}
		}
	}
	values := append([]value{c.pattern.value, c.result.value}, c.parts...)
	for _, o := range c.operations {
		values = append(append(values, o.result), o.args...)
		add(o.undefined)
	}
	for _, v := range values {
		for _, lane := range v.asLanes() {
			add(lane.bits, lane.poison)
		}
	}
	for _, f := range c.calls {
		add(f.x, f.y, f.result)
	}
	for _, f := range c.faults {
		add(f.when)
	}
	return all
}

// modelOf takes apart the value of some terms that stand side by side.
func modelOf(shown []term, bits *big.Int) model {
	m := model{}
	for _, t := range shown {
		width := max(t.size(), 1)
		m[t] = new(big.Int).And(bits, new(big.Int).SetUint64(dag.LowMask(width))).Uint64()
		bits = new(big.Int).Rsh(bits, uint(width))
	}
	return m
}

func (m model) of(t term) uint64 {
	if t.isLiteral() {
		return t.k
	}
	return m[t]
}

// confirm has the DAG's evaluator compute each step of both sides again. An error is a fault of the prover.
func (c *claim) confirm(m model) error {
	for _, o := range c.operations {
		if !m.agrees(&o) {
			args := make([]string, len(o.args))
			for i, arg := range o.args {
				args[i] = m.show(arg) + "." + arg.typ.String()
			}
			return fmt.Errorf("the evaluator denies that (%s.%s %s) is %s", o.op, o.result.typ, strings.Join(args, " "), m.show(o.result))
		}
	}
	for _, f := range c.calls {
		x, y := int64(m.of(f.x)), int64(m.of(f.y))
		isOfTest := f.function >= table.Invert && f.function <= table.FloatSwap
		if f.function >= table.Equal && (!isOfTest || m.of(f.x) < uint64(cond.NumCodes)) && table.Apply(f.function, x, y, 0) != int64(m.of(f.result)) {
			return fmt.Errorf("the evaluator denies that %s of %#x and %#x is %#x", table.FuncInfo[f.function].Name, x, y, m.of(f.result))
		}
	}
	return nil
}

func (m model) agrees(o *operation) bool {
	switch {
	case o.op.HasChain(), o.op == dag.Part, m.of(o.undefined) != 0 && (o.op < dag.UDiv || o.op > dag.SRem):
		return true
	case o.result.typ.IsVector() || o.args[0].typ.IsVector():
		return m.agreesOnVectors(o)
	}
	args := [3]dagtest.Value{new(big.Int), new(big.Int), new(big.Int)}
	for i, arg := range o.args {
		if args[i].SetUint64(m.of(arg.bits)); m.of(arg.poison) != 0 {
			args[i] = nil
		}
	}
	want := dagtest.Compute(&dag.SDNode{Op: o.op, Type: o.result.typ, Promises: o.promises}, o.args[0].typ, args[0], args[1], args[2])
	isPoison := m.of(o.result.poison)|m.of(o.undefined) != 0
	if o.op == dag.Pair && want != nil {
		want.SetUint64(want.Uint64() | uint64(o.args[1].typ.Wrap(int64(m.of(o.args[1].bits))))<<o.args[0].typ)
	}
	if want == nil || isPoison {
		return o.op == dag.Freeze || isPoison == (want == nil)
	}
	return m.allows(o, o.result, want.Uint64())
}

// allows reports whether a scalar has the evaluator's bits, but for those that are unspecified.
func (m model) allows(o *operation, v value, want uint64) bool {
	got := m.of(v.bits)
	if x, y := dag.FloatOf(v.typ, int64(got)), dag.FloatOf(v.typ, int64(want)); v.typ.IsFloat() &&
		(v.anyNaN && math.IsNaN(x) && math.IsNaN(y) || o.promises&dag.NoSignedZeros != 0 && x == y || o.promises&dag.Contract != 0) {
		return true
	}
	return (got^want)&dag.LowMask(sizeOf(v.typ))&^v.loose == 0
}

// agreesOnVectors lets the graph fold the operation. Where the formula has a value in place of poison, that is not compared.
func (m model) agreesOnVectors(o *operation) bool {
	var g dag.Graph
	g.Reset()
	n := dag.SDNode{Op: o.op, Type: o.result.typ}
	for i, arg := range o.args {
		var content dag.Bytes
		for j, lane := range arg.lanes {
			content.SetLane(arg.typ, j, int64(m.of(lane.bits)))
		}
		if arg.lanes != nil {
			n.Args[i] = g.VectorConst(arg.typ, content)
		} else {
			n.Args[i] = g.Const(arg.typ, int64(m.of(arg.bits)))
		}
	}
	if o.op == dag.Narrow {
		mask, size := dag.NewMask(n.Type.Bits()/8), n.Type.Lane().Bits()/8
		for i := range n.Type.Lanes() {
			mask.SetLane(size, i, 2*i)
		}
		n = *g.At(g.Shuffle(n.Type, n.Args[0], n.Args[1], mask))
	} else if o.op == dag.Shuffle && slices.ContainsFunc(o.args[2].lanes, func(v value) bool { return int(m.of(v.bits)) >= n.Type.Bits()/4 }) {
		return true // some bytes are unspecified
	} else {
		n = *g.At(g.Make(&n))
	}
	if n.Op == dag.Undef {
		return true
	}
	content, _ := g.BytesOf(g.Find(n))
	for i, lane := range o.result.asLanes() {
		want := n.Imm
		if n.Op == dag.VectorConst {
			want = content.Lane(n.Type, i)
		}
		if (lane.choice == no || lane.loose != 0 || !m.mayBePoison(o, i)) && !m.allows(o, lane, uint64(want)) {
			return false
		}
	}
	return true
}

// mayBePoison reports whether the evaluator makes a lane of a vector poison.
func (m model) mayBePoison(o *operation, i int) bool {
	args := [3]dagtest.Value{new(big.Int), new(big.Int), new(big.Int)}
	for j, arg := range o.args {
		args[j].SetUint64(m.of(arg.asLanes()[min(i, len(arg.asLanes())-1)].bits))
	}
	n := dag.SDNode{Op: o.op, Type: o.result.typ.Lane(), Promises: o.promises}
	return o.op <= dag.UToF && dagtest.Compute(&n, o.args[0].typ.Lane(), args[0], args[1], args[2]) == nil
}

func (m model) show(v value) string {
	if v.lanes == nil && m.of(v.poison) != 0 {
		return "poison"
	} else if v.lanes == nil {
		return fmt.Sprintf("%#x", m.of(v.bits))
	}
	lanes := make([]string, len(v.lanes))
	for i, lane := range v.lanes {
		lanes[i] = m.show(lane)
	}
	return "[" + strings.Join(lanes, " ") + "]"
}

// counterexample writes the pattern with the values of its parts, and what goes wrong.
func (c *claim) counterexample(m model) string {
	var b strings.Builder
	var open []*table.Step
	for i := range c.steps {
		step, v := &c.steps[i], c.parts[i]
		for ; i > 0 && open[len(open)-1].Slot != step.From; open = open[:len(open)-1] {
			b.WriteString(")")
		}
		switch b.WriteString(" "); {
		case step.Test == table.HasOp && (step.Op.IsLoad() || step.Op <= dag.Slot):
			b.WriteString(m.show(v) + "=")
			fallthrough
		case step.Test == table.HasOp:
			fmt.Fprintf(&b, "(%s.%s", step.Op, c.types[step.Slot])
			open = append(open, step)
		case v.typ == dag.Cond && (open[len(open)-1].Op == dag.FSetCC || open[len(open)-1].Op == dag.FCompare):
			b.WriteString("f_" + cond.Float(m.of(v.bits)).String())
		case v.typ == dag.Cond:
			b.WriteString(cond.Code(m.of(v.bits)).String())
		default:
			b.WriteString(m.show(v) + "." + v.typ.String())
		}
	}
	first := slices.IndexFunc(c.faults, func(f fault) bool { return m.of(f.when) != 0 })
	return fmt.Sprintf("%s:%s%s gives %s, and the result %s",
		c.faults[max(first, 0)].message, &b, strings.Repeat(")", len(open)), m.show(c.pattern.value), m.show(c.result.value))
}
