package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// rearrange builds the instructions that only move pieces about.
func (b *Builder) rearrange(in *ir.Inst) []dag.SDValue {
	var values [3][]dag.SDValue
	args := b.f.Args(in)
	for i, arg := range args {
		values[i] = b.value(arg)
	}
	g, x, y, start := b.g, values[0], values[1], len(b.pieces)
	switch in.Op {
	case ir.BitCast:
		if in.Type.Lanes() != b.f.Def(args[0]).Type.Lanes() {
			return b.unpack(b.pack(x), in.Type)
		}
		for _, v := range x {
			b.one(g.Unary(dag.Bitcast, b.scalarType(in.Type), v))
		}
	case ir.ExtractValue:
		first := b.firstPiece(b.f.Def(args[0]).Type, in.Imm)
		b.pieces = append(b.pieces, x[first:first+len(b.piecesOf(in.Type))]...)
	case ir.InsertValue:
		b.pieces = append(b.pieces, x...)
		copy(b.pieces[start+b.firstPiece(in.Type, in.Imm):], y)
	case ir.ExtractElement:
		result := x[0]
		for lane := 1; lane < len(x); lane++ {
			result = g.Select(b.isLane(y[0], lane), x[lane], result)
		}
		b.one(result)
	case ir.InsertElement:
		for lane, old := range x {
			b.one(g.Select(b.isLane(values[2][0], lane), y[0], old))
		}
	default:
		for _, lane := range b.f.Masks[in.Imm : in.Imm+int64(in.Type.Lanes())] {
			if lane < 0 {
				b.one(g.Undef(b.scalarType(in.Type)))
			} else {
				b.one(values[int(lane)/len(x)][int(lane)%len(x)])
			}
		}
	}
	return b.pieces[start:]
}

// isLane returns whether an index names a lane. One out of range gives poison, so its high bits do not matter.
func (b *Builder) isLane(index dag.SDValue, lane int) dag.SDValue {
	return b.g.SetCC(b.g.Unary(dag.ZExt, dag.I32, index), b.g.Const(dag.I32, int64(lane)), cond.EQ)
}

// firstPiece returns how many pieces of an aggregate come before one of its leaves.
func (b *Builder) firstPiece(t ir.Type, leaf int64) int {
	n := 0
	for _, l := range b.leavesOf(t)[:leaf] {
		n += max(l.Type.Lanes(), 1)
	}
	return n
}

func (b *Builder) packedType(lane dag.Type, lanes int) dag.Type {
	if lane.Bits()*lanes > ir.MaxIntBits {
		b.refuse("a vector of more than %d bits cannot be treated as one integer", ir.MaxIntBits)
	}
	return dag.Type(lane.Bits() * lanes)
}

// pack returns the integer that has the bits of some lanes, the first lowest.
// The lanes are frozen, so that one that is poison does not spoil the others.
func (b *Builder) pack(lanes []dag.SDValue) dag.SDValue {
	g, lane := b.g, b.g.TypeOf(lanes[0])
	if len(lanes) == 1 {
		return b.asInt(lanes[0])
	}
	t := b.packedType(lane, len(lanes))
	packed := g.Const(t, 0)
	for i, v := range lanes {
		if g.At(v).Op != dag.Undef {
			v = g.Unary(dag.ZExt, t, b.asInt(g.Unary(dag.Freeze, lane, v)))
			packed = g.Binary(dag.Or, packed, g.WithConst(dag.Shl, v, int64(i*lane.Bits())))
		}
	}
	return packed
}

// unpack is the reverse of pack.
func (b *Builder) unpack(packed dag.SDValue, t ir.Type) []dag.SDValue {
	g, lane, start := b.g, b.scalarType(t), len(b.pieces)
	for i := range max(t.Lanes(), 1) {
		v := g.Unary(dag.Trunc, dag.Type(lane.Bits()), g.WithConst(dag.Srl, packed, int64(i*lane.Bits())))
		b.one(g.Unary(dag.Bitcast, lane, v))
	}
	return b.pieces[start:]
}
