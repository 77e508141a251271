package combine

import (
	"math"

	"github.com/llc-go/llc-go/dag"
)

// outcome is what a node computes. A store or a branch has no bits, but an effect.
type outcome struct {
	bits   int64
	poison bool
	effect [3]int64 // for a store its size, address and value
}

// world gives values to the leaves of a graph, and evaluates the rest, with poison.
type world struct {
	graph  *dag.Graph
	regs   map[int64]outcome
	memory uint64 // the seed of its contents
	spare  int64  // what the unspecified bits of an AnyExt hold
	thawed int64  // what freezing poison gives
}

func (w *world) byteAt(address uint64) uint64 {
	h := (address ^ w.memory) * 0x9e3779b97f4a7c15
	return (h ^ h>>31) * 0xff51afd7ed558ccd >> 56
}

func (w *world) eval(v dag.SDValue) outcome {
	n := w.graph.At(v)
	switch n.Op {
	case dag.NoOp:
		return outcome{}
	case dag.Const:
		return outcome{bits: n.Imm}
	case dag.Undef:
		return outcome{poison: true}
	case dag.Reg:
		return w.regs[n.Imm]
	}
	x, y, z := w.eval(n.Args[0]), w.eval(n.Args[1]), w.eval(n.Args[2])
	from := w.graph.TypeOf(n.Args[0])
	switch {
	case n.Op == dag.Freeze && x.poison:
		return outcome{bits: n.Type.Wrap(w.thawed)}
	case n.Op == dag.Select && !x.poison && x.bits != 0:
		return y
	case n.Op == dag.Select && !x.poison:
		return z
	case x.poison || y.poison || z.poison:
		return outcome{poison: true}
	case n.Op == dag.AnyExt:
		return outcome{bits: n.Type.Wrap(x.bits&int64(from.Mask()) | w.spare&^int64(from.Mask()))}
	case n.Op == dag.BrCond:
		return outcome{bits: min(x.bits&int64(from.Mask()), 1)}
	case n.Op.IsStore():
		size := n.Op.MemoryBits(from)
		return outcome{effect: [3]int64{int64(size), y.bits, x.bits & int64(dag.LowMask(size))}, poison: misaligned(n, y.bits)}
	case n.Op.IsLoad():
		return outcome{bits: w.load(n, from, x.bits), poison: misaligned(n, x.bits)}
	}
	bits, defined := dag.Eval(n.Op, n.Type, from, x.bits, y.bits, z.bits)
	return outcome{bits: bits, poison: !defined || breaksPromise(n, from, x.bits, y.bits, z.bits)}
}

func misaligned(n *dag.SDNode, address int64) bool { return address&(1<<(n.Imm&dag.AlignMask)-1) != 0 }

func (w *world) load(n *dag.SDNode, addressType dag.Type, address int64) int64 {
	size := n.Op.MemoryBits(n.Type)
	var bits uint64
	for i := 0; i < size; i += 8 {
		bits |= w.byteAt(uint64(address+int64(i/8))&addressType.Mask()) << i
	}
	if n.Op >= dag.SLoad8 {
		return dag.Type(size).Wrap(int64(bits))
	}
	return n.Type.Wrap(int64(bits))
}

func breaksPromise(n *dag.SDNode, from dag.Type, x, y, z int64) bool {
	is := func(op dag.Op, x, y int64) int64 {
		t := n.Type
		if op.Info().Signature[0] == 'b' {
			t = dag.Bool
		}
		bits, _ := dag.Eval(op, t, n.Type, x, y, 0)
		return bits
	}
	has := func(p dag.Promise) bool { return n.Promises&p != 0 }
	switch n.Op {
	case dag.Add:
		return has(dag.NUW) && is(dag.Carry, x, y) != 0 || has(dag.NSW) && is(dag.SAddO, x, y) != 0
	case dag.Or:
		return has(dag.Disjoint) && x&y != 0
	case dag.Srl, dag.Sra:
		return has(dag.Exact) && x&int64(dag.LowMask(int(y))) != 0
	case dag.UDiv, dag.SDiv:
		return has(dag.Exact) && is(n.Op+dag.URem-dag.UDiv, x, y) != 0
	case dag.AddC, dag.SubB, dag.Carry, dag.Borrow, dag.SBorrow:
		return uint64(z) > 1
	case dag.ZExt, dag.SExt, dag.UToF:
		return has(dag.NonNeg) && x < 0
	case dag.FSub:
		// Either zero will do, so the test cannot compare them.
		return has(dag.NoSignedZeros) && dag.FloatOf(from, x) == dag.FloatOf(from, y)
	}
	if n.Promises != 0 {
		panic("the test does not know what " + n.Op.String() + " promises")
	}
	return false
}

// refines reports whether the value after may stand for the value before. What is unspecified
// before is tried as it is after, and then as zeros and as ones, which are the usual choices.
func (w *world) refines(before, after dag.SDValue) bool {
	got, t := w.eval(after), w.graph.TypeOf(before)
	isNaN := func(o outcome) bool { return t.IsFloat() && !o.poison && math.IsNaN(dag.FloatOf(t, o.bits)) }
	other := *w
	for _, other.spare = range []int64{w.spare, 0, -1} {
		if want := other.eval(before); want.poison || want == got || isNaN(want) && isNaN(got) {
			return true
		}
	}
	// A freeze of poison may be any value, but not poison.
	frozen := w.graph.At(before)
	return frozen.Op == dag.Freeze && w.eval(frozen.Args[0]).poison && !got.poison
}
