package build

import (
	"strconv"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// A target with segments has the rules "segment.loadN" and "segment.storeN", for integers of each size.

// maxSegmentCopy bounds a copy, which no library routine can do.
const maxSegmentCopy = 4096

func (b *Builder) segmentAccess(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	args := b.f.Args(in)
	space := b.f.Def(args[len(args)-1]).Imm
	if id == ir.SegmentCopy {
		length := b.f.Def(args[2])
		if length.Op != ir.ConstInt {
			b.refuse("a copy to or from a segment is not supported unless its length is a constant")
		}
		b.copySegment(b.scalar(args[0]), b.scalar(args[1]), length.Imm, b.f.Def(args[3]).Imm, space)
		return nil
	}
	t, address := in.Type, b.scalar(args[len(args)-2])
	if id == ir.SegmentStore {
		t = b.f.Def(args[0]).Type
	}
	size := b.f.Types.StoreSize(t)
	if (t == ir.Ptr || t.IsScalarInt()) && size&(size-1) == 0 && size <= int64(b.Word)/8 {
		if id == ir.SegmentLoad {
			return b.one(b.g.Unary(dag.Trunc, b.scalarType(t), b.loadSegment(dag.Type(8*size), address, space)))
		}
		b.storeSegment(b.g.Unary(dag.ZExt, dag.Type(8*size), b.scalar(args[0])), address, space)
		return nil
	}
	// Any other type passes through the frame.
	room := b.alignedRoom(min(size, maxSegmentCopy), b.StackAlign)
	if id == ir.SegmentLoad {
		b.copySegment(room, address, size, 0, space)
		return b.loadValue(t, room, int64(b.StackAlign), false)
	}
	b.storeValue(t, b.lanes(args[0]), room, int64(b.StackAlign))
	b.copySegment(address, room, size, space, 0)
	return nil
}

func (b *Builder) copySegment(to, from dag.SDValue, size, toSpace, fromSpace int64) {
	if size < 0 || size > maxSegmentCopy {
		b.refuse("an access to a segment is past the limit of %d bytes", maxSegmentCopy)
	}
	for c, offset := (chunks{size: size, width: int64(b.Word) / 8}), int64(0); offset < size; {
		_, t := c.next(offset)
		b.storeSegment(b.loadSegment(t, b.offset(from, offset), fromSpace), b.offset(to, offset), toSpace)
		offset += int64(t) / 8
	}
}

func (b *Builder) loadSegment(t dag.Type, address dag.SDValue, space int64) dag.SDValue {
	if space == 0 {
		return b.load(t, address, 0, 0, false)
	}
	word := b.byRule("segment.load"+strconv.Itoa(int(t)), max(t, dag.I32), address, b.g.Const(dag.I32, space))
	return b.g.Unary(dag.Trunc, t, b.mustFit(word))
}

func (b *Builder) storeSegment(v, address dag.SDValue, space int64) {
	if space == 0 {
		b.store(v, address, 0, 0)
		return
	}
	t := b.g.TypeOf(v)
	word := b.g.Unary(dag.AnyExt, max(t, dag.I32), v)
	b.mustFit(b.byRule("segment.store"+strconv.Itoa(int(t)), dag.State, address, word, b.g.Const(dag.I32, space)))
}
