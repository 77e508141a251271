package irread

import (
	"github.com/llc-go/llc-go/internal/ir"
)

// CheckIndex makes sure that t is an aggregate with an i-th member.
func (b *Builder) CheckIndex(t ir.Type, i int64, pos int) {
	if !t.IsAggregate() || i < 0 || i >= int64(b.Types.Len(t)) {
		FailAt(pos, "%s has no member %d", b.Types.String(t), i)
	}
}

// CheckVector checks the first operand of an operation on lanes.
func (b *Builder) CheckVector(in *ir.Inst, t ir.Type) {
	if t.Lanes() == 0 {
		FailAt(int(in.Pos), "%s needs a vector, not %s", in.Op, b.Types.String(t))
	}
}

// CheckMaskType checks the type of a shuffle's mask.
func CheckMaskType(t ir.Type, pos int) {
	if t.Lanes() == 0 || t.Scalar() != ir.I32 {
		FailAt(pos, "a shuffle mask must be a vector of i32")
	}
}

// ConstantMark is how far a function's tables of constants are filled.
type ConstantMark struct{ consts, operands, masks int }

// MarkConstants is called before a constant is added that is needed only for a moment.
func (b *Builder) MarkConstants() ConstantMark {
	return ConstantMark{len(b.F.Consts), len(b.F.Operands), len(b.F.Masks)}
}

// SetMask gives a shuffle of two vectors its mask and its type, and drops the constants since before.
func (b *Builder) SetMask(in *ir.Inst, vector ir.Type, constant ir.Value, before ConstantMark, pos int) {
	f := &b.F
	mask := f.Def(constant)
	t := mask.Type
	CheckMaskType(t, pos)
	f.Masks = f.Masks[:before.masks]
	for i := range t.Lanes() {
		lane := mask
		if mask.Op == ir.Aggregate {
			lane = f.Def(f.Args(mask)[i])
		}
		switch {
		case lane.Op == ir.Undef || lane.Op == ir.Poison:
			f.Masks = append(f.Masks, -1)
		case lane.Op != ir.ConstInt && lane.Op != ir.Zero:
			FailAt(int(lane.Pos), "a shuffle mask must hold plain numbers")
		case uint64(lane.Imm) >= uint64(2*vector.Lanes()):
			FailAt(int(lane.Pos), "lane %d is out of range: the operands have %d in all", lane.Imm, 2*vector.Lanes())
		default:
			f.Masks = append(f.Masks, int32(lane.Imm))
		}
	}
	f.Consts, f.Operands = f.Consts[:before.consts], f.Operands[:before.operands]
	b.checkExpansion(len(f.Masks), pos)
	in.Type, in.Imm = ir.Vector(vector.Scalar(), t.Lanes()), int64(before.masks)
}

// SetAllocated makes in an alloca of t, with t's alignment.
func (b *Builder) SetAllocated(in *ir.Inst, t ir.Type) {
	in.Type, in.Imm, in.Align, in.Flags = ir.Ptr, b.Types.Size(t), Log2(b.Types.Align(t)), b.F.BufferFlags(t)
}

// UpdateAlign returns the alignment of an atomicrmw or a cmpxchg that states none.
func (b *Builder) UpdateAlign(t ir.Type) uint8 { return Log2(max(b.Types.StoreSize(t), 1)) }

// CheckClause checks the type of a clause of a landingpad.
func CheckClause(isFilter bool, t ir.Type, pos int) {
	if isFilter != (t.Kind() == ir.KindArray) {
		FailAt(pos, "a filter takes an array, and a catch does not")
	}
}

// AddInvoke adds the terminator after the call of an invoke.
func (b *Builder) AddInvoke(pos int, block ir.BlockID) {
	if b.F.Insts[len(b.F.Insts)-1].Op == ir.Invalid {
		FailAt(pos, "a debug intrinsic cannot be invoked")
	}
	b.F.Insts = append(b.F.Insts, ir.Inst{Op: ir.Invoke, Pos: ir.Pos(pos), Block: block})
}

// AddCallBr adds the terminator after the call of a callbr.
func (b *Builder) AddCallBr(pos int, block ir.BlockID) {
	if b.F.Insts[len(b.F.Insts)-1].Op != ir.CallAsm {
		Refuse(pos, "callbr of anything but inline assembly")
	}
	b.F.Insts = append(b.F.Insts, ir.Inst{Op: ir.CallBr, Pos: ir.Pos(pos), Block: block})
}
