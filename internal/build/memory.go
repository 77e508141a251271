package build

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

func accessOf(in *ir.Inst) dag.Access {
	if in.Flags&ir.Volatile != 0 {
		return dag.Access(in.Align) | dag.Volatile
	}
	return dag.Access(in.Align)
}

// accessAt returns what is left of an access's alignment at an offset.
func accessAt(access dag.Access, offset int64) dag.Access {
	return access&^dag.AlignMask | min(access&dag.AlignMask, int64(bits.TrailingZeros64(uint64(offset))))
}

// effect adds a side effect to the block.
func (b *Builder) effect(n dag.SDNode) dag.SDValue {
	n.Type, n.Chain = dag.State, b.g.State
	b.g.State = b.g.Make(&n)
	return b.g.State
}

// load reads a scalar. A byte or a half is read as a word that is extended, by its sign if signed.
func (b *Builder) load(t dag.Type, base dag.SDValue, offset int64, access dag.Access, signed bool) dag.SDValue {
	n := dag.SDNode{Op: dag.Load, Type: t, Args: [3]dag.SDValue{b.offset(base, offset)}, Chain: b.g.State, Imm: accessAt(access, offset)}
	if t == dag.I8 || t == dag.I16 {
		if n.Op, n.Type = dag.ZLoad8+dag.Op(t/16), dag.I32; signed {
			n.Op += dag.SLoad8 - dag.ZLoad8
		}
	}
	v := b.g.Make(&n)
	if access&dag.Volatile != 0 {
		b.effect(dag.SDNode{Op: dag.After, Args: [3]dag.SDValue{v}})
	}
	if n.Type != t {
		return b.g.Unary(dag.Trunc, t, v)
	}
	return v
}

func (b *Builder) store(v, base dag.SDValue, offset int64, access dag.Access) {
	op := dag.Store
	if b.g.At(v).Op == dag.Undef && access&dag.Volatile == 0 {
		return
	}
	if t := b.g.TypeOf(v); t == dag.I8 || t == dag.I16 {
		op, v = dag.Store8+dag.Op(t/16), b.g.Unary(dag.AnyExt, dag.I32, v)
	}
	b.effect(dag.SDNode{Op: op, Args: [3]dag.SDValue{v, b.offset(base, offset)}, Imm: accessAt(access, offset)})
}

// isPacked reports whether t is a vector whose lanes do not each start at a byte.
func isPacked(t ir.Type) bool { return t.Lanes() != 0 && t.Kind() == ir.KindInt && t.IntBits()%8 != 0 }

func (b *Builder) loadValue(t ir.Type, address dag.SDValue, access dag.Access, signed bool) []dag.SDValue {
	if !t.IsAggregate() && t.Lanes() == 0 {
		return b.one(b.load(b.scalarType(t), address, 0, access, signed))
	}
	start := len(b.pieces)
	for _, leaf := range b.leavesOf(t) {
		lane := b.scalarType(leaf.Type)
		if isPacked(leaf.Type) {
			b.unpack(b.load(b.packedType(lane, leaf.Type.Lanes()), address, leaf.Offset, access, false), leaf.Type)
			continue
		} else if b.laneOf(leaf.Type) != 0 {
			b.loadLanes(lane, leaf.Type.Lanes(), address, leaf.Offset, access)
			continue
		}
		for i := range max(leaf.Type.Lanes(), 1) {
			b.one(b.load(lane, address, leaf.Offset+int64(i*lane.Bits()/8), access, signed))
		}
	}
	return b.pieces[start:]
}

func (b *Builder) storeValue(t ir.Type, pieces []dag.SDValue, address dag.SDValue, access dag.Access) {
	if !t.IsAggregate() && t.Lanes() == 0 {
		b.store(b.solid(pieces[0], b.scalarType(t)), address, 0, access)
		return
	}
	for _, leaf := range b.leavesOf(t) {
		lanes := pieces[:max(leaf.Type.Lanes(), 1)]
		switch pieces = pieces[len(lanes):]; {
		case isPacked(leaf.Type):
			b.store(b.packLeaf(leaf.Type, lanes), address, leaf.Offset, access)
		case b.laneOf(leaf.Type) != 0:
			b.storeLanes(lanes, b.laneOf(leaf.Type), address, leaf.Offset, access)
		default:
			for i, v := range lanes {
				lane := b.scalarType(leaf.Type)
				b.store(b.solid(v, lane), address, leaf.Offset+int64(i*lane.Bits()/8), access)
			}
		}
	}
}

func naturalAccess(t dag.Type) dag.Access { return log2(int64(t.Bits()+7) / 8) }

func log2(n int64) int64 { return int64(bits.Len64(uint64(n)) - 1) }
