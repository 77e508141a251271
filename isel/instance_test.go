package isel_test

import (
	"math/bits"
	"math/rand/v2"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// choices are all that a pattern leaves open. The arrays are indexed by slot.
type choices struct {
	types     [table.MaxSlots]dag.Type
	constants [table.MaxSlots]int64
	known     [table.MaxSlots]dag.Known
	isConst   [table.MaxSlots]bool // for an operand that may be anything
	isShared  [table.MaxSlots]bool
	alignment int64
	setting   table.Setting
}

// instance makes graphs that have the pattern of a variant, and searches for choices that meet its guard.
type instance struct {
	*rand.Rand
	patterns.Matcher
	choices

	word    dag.Type
	base    table.Features // of the processor
	open    table.Features // those that another of its kind may have or lack
	variant *table.Variant
	steps   []table.Step
	hints   []int64 // the values of the guard's parts, the last time that it was looked at
}

// someNatives has no operation, all, and random halves of them.
var someNatives = func() (tables [16]table.Natives) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := 1; i < len(tables); i++ {
		for op := range tables[i] {
			for column := range tables[i][op] {
				if i == 1 || r.IntN(2) == 0 {
					tables[i][op][column] = ^dag.TypeSet(0)
				}
			}
		}
	}
	return tables
}()

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// number returns a value of type t, most often one at which something changes.
func (in *instance) number(t dag.Type) int64 {
	width := min(t.Lane().Bits(), 64)
	bit, other := int64(1)<<in.IntN(width), int64(1)<<in.IntN(width)
	var k int64
	switch choice := in.IntN(12); {
	case choice < 4 && len(in.hints) > 0:
		k = pick(in.Rand, in.hints...)
		k = pick(in.Rand, k, k, k, k+1, k-1, -k, ^k, 1<<uint(k&63), 1<<uint(k&63)-1, k*bit, int64(width)-k)
	case choice < 6:
		k = int64(in.IntN(width+5) - 4)
	case choice < 9:
		k = pick(in.Rand, bit, bit-1, -bit, bit+1, ^bit, 1-bit, bit+other, bit-other, ^(bit - other), int64(1+in.IntN(255))*bit)
	case choice < 10:
		k = pick[int64](in.Rand, 0, 1, -1, 8, 16, 24, 32, 0xff, 0xffff, 0xffffffff, int64(width-1))
	default:
		k = int64(in.Uint64()) >> in.IntN(64)
	}
	if t.Lane().IsFloat() && in.IntN(2) == 0 {
		return dag.FloatBits(t.Lane(), float64(k)/pick(in.Rand, 1.0, 4))
	}
	return t.Wrap(k)
}

func (in *instance) knownOf(t dag.Type) dag.Known {
	k := dag.Unknown
	if t = t.Lane(); !t.IsInt() || t.IsWide() {
		return k
	}
	switch n := pick(in.Rand, 1, 1+in.IntN(t.Bits()), min(8<<in.IntN(3), t.Bits())); in.IntN(8) {
	case 0, 1:
		k.Zeros, k.Signs = t.Mask()&^dag.LowMask(n), uint8(max(t.Bits()-n, 1))
	case 2:
		k.Signs = uint8(t.Bits() - n + 1)
	case 3:
		k.Zeros = dag.LowMask(n - 1)
	case 4:
		k.Zeros = uint64(in.number(t)) & t.Mask()
	case 5:
		k.Ones = uint64(in.number(t)) & t.Mask()
	}
	return k
}

func (in *instance) typeIn(set dag.TypeSet) dag.Type {
	if set&in.word.Set() != 0 && in.IntN(3) == 0 {
		return in.word
	}
	for range in.IntN(bits.OnesCount32(uint32(set))) {
		set &= set - 1
	}
	switch set &= -set; set {
	case dag.SetOdd:
		return pick[dag.Type](in.Rand, 1, 1, 3, 24, 48)
	case dag.SetWide:
		return 128
	}
	return dag.OnlyType(set)
}

// chooseValue picks anew what a step leaves open, but for its type.
func (in *instance) chooseValue(step *table.Step) {
	slot, t := step.Slot, in.types[step.Slot]
	if in.constants[slot] = in.number(t); t == dag.Cond {
		in.constants[slot] = int64(cond.EQ) + int64(in.IntN(int(cond.ULE-cond.EQ+1)))
		for _, user := range in.steps {
			if user.Slot == step.From && user.Op != dag.SetCC && user.Op != dag.Compare {
				in.constants[slot] = int64(in.IntN(int(cond.NumFloats)))
			}
		}
	}
	in.known[slot], in.isConst[slot], in.isShared[slot] = in.knownOf(t), in.IntN(12) == 0, in.IntN(8) == 0
}

func (in *instance) chooseSetting() {
	some := pick(in.Rand, 0, in.open, table.Features(in.Uint64())&in.open)
	in.alignment, in.setting = int64(in.IntN(6)), table.Setting{
		Features: (in.base&^in.open | some | in.variant.Needs.With) &^ in.variant.Needs.Without,
		Natives:  &someNatives[pick(in.Rand, 0, 1, in.IntN(len(someNatives)))], Late: in.IntN(2) == 0, OptSize: in.IntN(4) == 0,
	}
}

func (in *instance) chooseAll() {
	in.chooseSetting()
	for i := range in.steps {
		if step := &in.steps[i]; step.Test != table.Same {
			if in.types[step.Slot] = in.types[step.Like]; step.Like == step.Slot {
				in.types[step.Slot] = in.typeIn(step.Types)
			}
			in.chooseValue(step)
		}
	}
}

func (in *instance) changeOne() {
	for {
		if i := in.IntN(len(in.steps) + 1); i == len(in.steps) {
			in.chooseSetting()
			return
		} else if step := &in.steps[i]; step.Test != table.Same && (step.Test == table.IsConst || in.IntN(3) == 0) {
			in.chooseValue(step)
			return
		}
	}
}

// build makes the graph of the choices, and counts it. It returns 0 if their types make no sense.
func (in *instance) build() dag.SDValue {
	g, steps := in.Graph, in.steps
	g.Reset()
	var node func() dag.SDValue
	node = func() dag.SDValue {
		step := &steps[0]
		steps = steps[1:]
		if step.Test == table.Same {
			return in.Nodes[step.Value]
		}
		var args []dag.SDValue
		for len(steps) > 0 && steps[0].From == step.Slot {
			if args = append(args, node()); args[len(args)-1] == 0 {
				return 0
			}
		}
		v := in.value(step, args)
		if in.Nodes[step.Slot] = v; v != 0 && in.isShared[step.Slot] && g.TypeOf(v) != dag.State && g.TypeOf(v) != dag.Cond {
			g.Roots = append(g.Roots, v)
		}
		return v
	}
	root := node()
	if root == 0 {
		return 0
	}
	if g.TypeOf(root) == dag.State {
		g.State = root
	} else {
		g.Roots = append(g.Roots, root)
	}
	g.Count()
	return root
}

func (in *instance) value(step *table.Step, args []dag.SDValue) dag.SDValue {
	g, t, k := in.Graph, in.types[step.Slot], in.constants[step.Slot]
	register := func(t dag.Type, known dag.Known) dag.SDValue {
		return g.Reg(t, mir.FirstVirtual+mir.Reg(len(g.Nodes)), known)
	}
	switch {
	case step.Test == table.Equals:
		return g.Const(t, step.Value)
	case step.Test == table.Any && t == dag.Flags:
		return g.Node(dag.SubFlags, t, register(dag.I32, dag.Unknown), register(dag.I32, dag.Unknown), 0)
	case step.Test == table.IsConst, step.Test == table.Any && in.isConst[step.Slot]:
		return g.Const(t, k)
	case step.Test == table.Any:
		return register(t, in.known[step.Slot])
	case step.Op == dag.VectorConst:
		return g.VectorConst(t, dag.Bytes{1, 2, 3, 4, 5, 6, 7, 8, 9})
	case step.Op == dag.Shuffle && g.TypeOf(args[0]).Bits() == t.Bits() && g.TypeOf(args[1]).Bits() == t.Bits():
		mask := dag.NewMask(t.Bits() / 8)
		for i := range mask.Size {
			mask.From[i] = int8(in.IntN(2 * mask.Size))
		}
		return g.Shuffle(t, args[0], args[1], mask)
	case step.Op == dag.Shuffle:
		return 0
	case step.Op == dag.Undef:
		return g.Undef(t)
	}
	n := dag.SDNode{Op: step.Op, Type: t, Promises: step.Promises}
	switch copy(n.Args[:], args); {
	case n.Op == dag.Symbol, n.Op == dag.GotSymbol:
		n.Ref, n.Imm = mir.MakeRef(mir.RefGlobal, 0), in.alignment
	case n.Op == dag.Slot:
		n.Ref, n.Imm = mir.MakeRef(mir.RefSlot, 0), in.alignment
	case n.Op == dag.Part:
		n.Imm = k & 1
	case len(args) > 0 || len(n.Op.Info().Signature) == 1:
	case n.Op.IsLoad(): // the operands from here on are those of an operation that an operand absorbs
		n.Args[0] = register(in.word, dag.Unknown)
	default:
		n.Args[0], n.Args[1] = register(t, dag.Unknown), g.Const(t, k)
	}
	if n.Op.HasChain() {
		n.Chain = dag.EntryState
	}
	if n.Op.IsLoad() || n.Op.IsStore() {
		n.Imm = in.alignment
	}
	if !wellTyped(g, &n) {
		return 0
	}
	return g.Make(&n)
}

// wellTyped holds what the signature of an operation cannot say.
func wellTyped(g *dag.Graph, n *dag.SDNode) bool {
	t, from := n.Type, g.TypeOf(n.Args[0])
	isLane := func(scalar, vector dag.Type) bool {
		return scalar == vector.Lane() || scalar == dag.I32 && vector.Lane().IsInt()
	}
	isIndex := func(v dag.SDValue, vector dag.Type) bool {
		return g.At(v).Op == dag.Const && uint64(g.At(v).Imm) < uint64(vector.Lanes())
	}
	switch op := n.Op; {
	case op.IsLoad() || op.IsStore():
		return g.TypeOf(n.Address()) == dag.I32 || g.TypeOf(n.Address()) == dag.I64
	case op == dag.Bitcast:
		return from.Bits() == t.Bits()
	case op == dag.Part:
		return from.Bits() > t.Bits()
	case op == dag.Pair:
		return from.Bits() < t.Bits()
	case op == dag.Splat, op == dag.ToVector:
		return isLane(from, t)
	case op == dag.Insert:
		return isLane(g.TypeOf(n.Args[1]), t) && isIndex(n.Args[2], t)
	case op == dag.Extract:
		return isLane(t, from) && isIndex(n.Args[1], from)
	case op == dag.BSwap:
		return t.Lane().Bits()%16 == 0
	case op >= dag.ZExt && op <= dag.UToF:
		return t.IsVector() == from.IsVector()
	}
	return true
}

// score returns how much of the variant the root meets: 0 without its pattern, and then 1 more for each part of its guard.
func (in *instance) score(root dag.SDValue) (points int, matches bool) {
	unguarded := *in.variant
	if unguarded.Guard, *in.Setting = 0, in.setting; root == 0 || !in.Match(&unguarded, root) {
		return 0, false
	}
	in.hints = in.hints[:0]
	var note func(id table.TermID)
	note = func(id table.TermID) {
		t := &in.Terms[id]
		in.hints = append(in.hints, in.Eval(id))
		for i := int32(0); i < t.Args.Len && (table.Func(t.Code) <= table.AndAlso || table.Func(t.Code) >= table.Equal); i++ {
			note(table.TermID(t.Args.Start + i))
		}
	}
	var parts func(id table.TermID) int
	parts = func(id table.TermID) int {
		if t := &in.Terms[id]; t.Kind == table.Call && table.Func(t.Code) == table.AndAlso {
			return parts(table.TermID(t.Args.Start)) + parts(table.TermID(t.Args.Start+1))
		} else if in.Holds(id) {
			return 1
		}
		note(id)
		return 0
	}
	return 1 + parts(in.variant.Guard), in.Holds(in.variant.Guard)
}

// climb starts from new choices, and changes one at a time while that loses no part of the guard.
// It reports whether fires accepts a root on the way.
func (in *instance) climb(v *table.Variant, changes int, fires func(root dag.SDValue) bool) bool {
	in.variant, in.steps, in.hints = v, table.In(in.Table.Steps, v.Steps), in.hints[:0]
	in.chooseAll()
	best, kept := 0, in.choices
	for i := range changes {
		root := in.build()
		points, matches := in.score(root)
		switch {
		case matches && fires(root):
			return true
		case points >= best || in.IntN(16) == 0 && points > 0:
			best, kept = points, in.choices
		default:
			in.choices = kept
		}
		if best == 0 && i%4 == 0 {
			in.chooseAll()
		}
		in.changeOne()
	}
	return false
}
