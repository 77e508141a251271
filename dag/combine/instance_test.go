package combine

import (
	"math/rand/v2"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// instance makes random graphs that have the pattern of a variant.
type instance struct {
	*rand.Rand
	patterns.Matcher
	graph   dag.Graph
	setting table.Setting

	variant   *table.Variant
	steps     []table.Step
	types     [table.MaxSlots]dag.Type
	constants [table.MaxSlots]int64
	known     [table.MaxSlots]dag.Known
	alignment dag.Access
}

var (
	typeChoices = []dag.Type{1, 3, 7, 8, 8, 16, 16, 24, 32, 32, 32, 33, 48, 64, 64, 64, dag.F32, dag.F64, dag.Cond, dag.State}
	noNatives   table.Natives
	allNatives  = func() (n table.Natives) {
		for op := range n {
			n[op] = [32]dag.TypeSet{dag.SetInt, dag.SetInt, dag.SetFloat, dag.SetFloat}
		}
		return n
	}()
)

func newInstance(t *table.Table, seed uint64) *instance {
	in := &instance{Rand: rand.New(rand.NewPCG(seed, 1))}
	in.Use(t, &in.graph, &in.setting)
	return in
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// number returns a value of type t, most often one at which something changes.
func (in *instance) number(t dag.Type) int64 {
	width := t.Bits()
	bit := int64(1) << in.IntN(width)
	var k int64
	switch in.IntN(12) {
	case 0, 1:
		k = int64(in.IntN(width + 1))
	case 2:
		k = int64(in.IntN(9) - 4)
	case 3:
		k = pick[int64](in.Rand, 8, 16, 24, 32, 48, 56, int64(width-1), 0xff, 0xffff, 0xffffffff)
	case 4, 5:
		k = pick(in.Rand, bit, bit-1, bit-1, -bit, bit+1, ^bit)
	case 6:
		k = -1<<(width-1) + int64(in.IntN(3)-1)
	case 7:
		k = int64(in.IntN(2000) - 500)
	case 8:
		k = in.Int64() >> in.IntN(64)
	default:
		k = int64(in.Uint64())
	}
	if t.IsFloat() && in.IntN(2) == 0 {
		return dag.FloatBits(t, float64(k)/4)
	}
	return t.Wrap(k)
}

// knownOf returns something that may be known of a value of type t.
func (in *instance) knownOf(t dag.Type) dag.Known {
	k := dag.Unknown
	if !t.IsInt() {
		return k
	}
	switch in.IntN(8) {
	case 0:
		k.Zeros = t.Mask() &^ 1
	case 1, 2:
		k.Zeros = t.Mask() &^ dag.LowMask(1+in.IntN(t.Bits()))
	case 3:
		k.Signs = uint8(1 + in.IntN(t.Bits()))
	case 4:
		k.Zeros = in.Uint64() & in.Uint64() & t.Mask() &^ 1
		k.Ones = in.Uint64() & in.Uint64() & t.Mask() &^ 1 &^ k.Zeros
	}
	return k
}

// choose picks types, constants and known bits for each step.
func (in *instance) choose() {
	in.setting = table.Setting{Natives: pick(in.Rand, &noNatives, &allNatives), OptSize: in.IntN(8) == 0}
	if in.IntN(4) == 0 {
		some := allNatives
		some[dag.Select], some[dag.Ctlz], some[dag.Cttz] = noNatives[0], noNatives[0], noNatives[0]
		in.setting.Natives = &some
	}
	in.alignment = int64(in.IntN(4))
	for i, step := range in.steps {
		if step.Test == table.Same {
			continue
		}
		t := in.types[step.Like]
		for fresh := step.Like == step.Slot; fresh; fresh = t.Set()&step.Types == 0 {
			t = pick(in.Rand, typeChoices...)
		}
		in.types[step.Slot], in.known[step.Slot] = t, in.knownOf(t)
		switch k := &in.constants[step.Slot]; {
		case step.Test == table.Equals:
			*k = step.Value
		case t == dag.Cond && in.parent(i) == dag.FSetCC:
			*k = int64(in.IntN(int(cond.NumFloats)))
		case t == dag.Cond:
			*k = int64(cond.EQ) + int64(in.IntN(int(cond.ULE-cond.EQ+1)))
		case in.parent(i) >= dag.Shl && in.parent(i) <= dag.Sra && in.IntN(2) == 0:
			*k = int64(in.IntN(t.Bits()))
		case i > 0 && in.IntN(8) == 0:
			*k = in.constants[in.steps[in.IntN(i)].Slot] + pick[int64](in.Rand, 0, 1, -1, 4, -8)
		default:
			*k = in.number(t)
		}
	}
}

func (in *instance) parent(step int) dag.Op {
	for _, s := range in.steps[:step] {
		if s.Slot == in.steps[step].From {
			return s.Op
		}
	}
	return dag.NoOp
}

// build makes the graph for what was chosen. It returns 0 if the types make no sense.
func (in *instance) build() dag.SDValue {
	in.graph.Reset()
	next, sensible := 0, true
	var node func() dag.SDValue
	node = func() dag.SDValue {
		step := in.steps[next]
		next++
		t := in.types[step.Slot]
		var v dag.SDValue
		switch step.Test {
		case table.Same:
			return in.Nodes[step.Value]
		case table.Any:
			v = in.graph.Reg(t, mir.Reg(step.Slot), in.known[step.Slot])
		case table.HasOp:
			n := dag.SDNode{Op: step.Op, Type: t, Promises: step.Promises}
			for i := range len(step.Op.Info().Signature) - 1 {
				n.Args[i] = node()
			}
			if sensible = sensible && wellTyped(&in.graph, &n); !sensible {
				return dag.EntryState
			}
			if n.Op.HasChain() {
				n.Chain = dag.EntryState
			}
			if int8(step.Slot) == in.variant.Memory && n.Op != dag.BrCond {
				n.Imm = in.alignment
			}
			v = in.graph.Make(&n)
		default:
			v = in.graph.Const(t, in.constants[step.Slot])
			in.Values[step.Slot] = t.Wrap(in.constants[step.Slot])
		}
		in.Nodes[step.Slot] = v
		return v
	}
	if root := node(); sensible {
		return root
	}
	return 0
}

// wellTyped holds what the signature of an operation cannot say.
func wellTyped(g *dag.Graph, n *dag.SDNode) bool {
	from := g.TypeOf(n.Args[0])
	isAddress := func() bool { return g.TypeOf(n.Address()) == dag.I32 || g.TypeOf(n.Address()) == dag.I64 }
	switch {
	case n.Op == dag.Load:
		return isAddress()
	case n.Op.IsLoad():
		return isAddress() && n.Type.Bits() > n.Op.MemoryBits(n.Type)
	case n.Op.IsStore():
		return isAddress() && from.Bits() >= n.Op.MemoryBits(from)
	case n.Op == dag.Bitcast:
		return from.Bits() == n.Type.Bits()
	case n.Op == dag.BSwap:
		return n.Type%16 == 0
	}
	return true
}

// solve changes the constants that a guard compares with a number, which chance would seldom do.
func (in *instance) solve(guard table.TermID) (changed bool) {
	t := &in.Terms[guard]
	if t.Kind != table.Call {
		return false
	}
	first := table.TermID(t.Args.Start)
	switch left := &in.Terms[first]; table.Func(t.Code) {
	case table.AndAlso:
		changed = in.solve(first)
		return in.solve(first+1) || changed
	case table.Equal:
		if k := in.Eval(first + 1); left.Kind == table.Read && in.Values[left.Slot] != k {
			in.constants[left.Slot], in.Values[left.Slot] = k, k
			return true
		}
	}
	return false
}

// match returns a node that the variant matches, or 0 if this attempt failed.
func (in *instance) match(v *table.Variant) dag.SDValue {
	in.variant, in.steps = v, table.In(in.Table.Steps, v.Steps)
	in.choose()
	root := in.build()
	// Now and then the guard has to turn down a near miss by itself.
	if root != 0 && in.IntN(4) != 0 && in.solve(v.Guard) {
		root = in.build()
	}
	if root == 0 || !in.Match(v, root) {
		return 0
	}
	return root
}

// randomWorld gives each register a value of which its known bits are true.
func (in *instance) randomWorld(w *world) {
	*w = world{graph: &in.graph, regs: w.regs, memory: in.Uint64(), spare: int64(in.Uint64()), thawed: in.number(dag.I64)}
	var last int64
	for i := range in.graph.Nodes {
		n := &in.graph.Nodes[i]
		if n.Op != dag.Reg {
			continue
		}
		k, constant := in.number(n.Type), in.constants[in.steps[in.IntN(len(in.steps))].Slot]
		switch in.IntN(6) {
		case 0:
			k = pick(in.Rand, last, constant, k&^7) + int64(in.IntN(3)-1)
		case 1:
			if constant != 0 { // the edges of a quotient
				k = k/constant*constant + int64(in.IntN(3)-1)
			}
		case 2:
			k &^= 7
		}
		k = dag.Type(n.Type.Bits() - int(n.Signs) + 1).Wrap(k)
		last = n.Type.Wrap(k&^int64(n.Zeros) | int64(n.Ones))
		w.regs[n.Imm] = outcome{bits: last, poison: in.IntN(32) == 0}
	}
}
