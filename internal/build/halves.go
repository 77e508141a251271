package build

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// A vector of half can be loaded, made by a bitcast and shuffled, to be extended in the same block: that is how
// clang writes F16C's conversion. Its lanes are then always lazy, so anything else asks for their type and is refused.

// halfExtension names the target's rule that converts the low lanes of a vector to f32.
const halfExtension = "half.extend"

func (b *Builder) holdsHalves(t ir.Type) bool {
	return t.Lanes() > 1 && t.Scalar().Kind() == ir.KindHalf && b.MaxVector != 0 && b.selector.HasIntrinsic(halfExtension)
}

// bitsAsHalves returns the lanes of a bitcast to a vector of half, or nil.
func (b *Builder) bitsAsHalves(v ir.Value) (halves []dag.SDValue) {
	lanes, lane := b.lanes(v), b.laneOf(b.f.Def(v).Type)
	if lane == 0 || b.f.Def(v).Type.Scalar() == ir.I1 {
		return nil
	}
	for len(lanes) > 0 {
		t, n := b.registerFor(lane, len(lanes))
		halves, lanes = b.appendLanes(halves, b.gather(lanes[:n], t), dag.I16, n*lane.Bits()/16), lanes[n:]
	}
	return b.all(halves)
}

func (b *Builder) loadHalves(n int, address dag.SDValue, access dag.Access) []dag.SDValue {
	start := len(b.pieces)
	b.loadLanes(dag.I16, n, address, 0, access)
	return b.all(b.settle(b.pieces[start:], dag.I16))
}

// shuffleOfHalves gives the first lane in place of one that is poison.
func (b *Builder) shuffleOfHalves(in *ir.Inst) (shuffled []dag.SDValue) {
	args := b.f.Args(in)
	lanes := b.lanes(args[0])
	if op := b.f.Def(args[1]).Op; op != ir.Poison && op != ir.Undef {
		lanes = slices.Concat(lanes, b.lanes(args[1]))
	}
	for _, from := range b.maskOf(in) {
		shuffled = append(shuffled, lanes[int(max(from, 0))%len(lanes)])
	}
	return b.all(shuffled)
}

func (b *Builder) extendHalves(v ir.Value, to ir.Type) (lanes []dag.SDValue) {
	for group := range slices.Chunk(b.lanes(v), b.MaxVector/32) {
		t, n := b.registerFor(dag.F32, len(group))
		singles := b.selector.Intrinsic(halfExtension, t, []dag.SDValue{b.gatherAll(group, dag.I16)})
		if singles == 0 {
			b.refuse("values of type half are not supported")
		}
		lanes = b.appendLanes(lanes, singles, dag.F32, n)
	}
	if lane := b.scalarType(to); lane != dag.F32 {
		return b.apply(dag.FExt, 0, lane, operand{lanes, dag.F32})
	}
	return lanes
}
