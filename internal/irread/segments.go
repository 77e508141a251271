package irread

import (
	"github.com/llc-go/llc-go/internal/ir"
)

// All pointers have one type, since every address space is the one flat memory. x86's segments are the exception.

// IsSegment reports whether an address space is one.
func (b *Builder) IsSegment(space int64, pos int) bool {
	const firstSized, lastSized = 270, 272
	if b.Types.Layout.Segments && space >= firstSized && space <= lastSized {
		Refuse(pos, "an address space of pointers with their own size")
	}
	return b.Types.Layout.Segments && space >= ir.FirstSegment && space <= ir.LastSegment
}

// UseSegments is for an instruction with an operand that points into a segment, and makes an intrinsic of an access.
// The operands are still on the stack, in the order of the text; spaces has the segments of the first two, or 0.
func (b *Builder) UseSegments(in *ir.Inst, spaces [2]int64) {
	become := func(id ir.Intrinsic, spaces ...int64) {
		in.Op, in.Imm = ir.CallIntrinsic, int64(id)
		for _, space := range spaces {
			b.Operands = append(b.Operands, b.IntConstant(ir.I32, uint64(space), int(in.Pos)))
		}
	}
	switch id := ir.Intrinsic(in.Imm); {
	case in.Op == ir.Load && spaces[0] != 0:
		become(ir.SegmentLoad, spaces[0])
	case in.Op == ir.Store && spaces[1] != 0:
		become(ir.SegmentStore, spaces[1])
	case in.Op == ir.CallIntrinsic && id == ir.MemCpy:
		become(ir.SegmentCopy, spaces[0], spaces[1])
	case in.Op == ir.AtomicStore && spaces[1] == 0:
	case in.Op == ir.CallIntrinsic && id >= ir.MemCpy && id <= ir.DebugTrap, in.Op == ir.CallAsm, in.Op == ir.AtomicStore,
		in.Op.IsAtomic() && spaces[0] != 0:
		Refuse(int(in.Pos), "an access to a segment other than a plain load, a plain store or memcpy")
	}
}
