package irread

import (
	"github.com/llc-go/llc-go/internal/ir"
)

// A getelementptr's indices become bytes. Between BeginGEP and EndGEP, a reader steps through the type for each
// index. It adds a number times its stride to the instruction's Imm, and gives any other index to AddIndex.

// BeginGEP starts a getelementptr whose base is on the stack.
func (b *Builder) BeginGEP(in *ir.Inst, base ir.Type) {
	if in.Type = base; base.Kind() != ir.KindPtr {
		FailAt(int(in.Pos), "getelementptr needs a pointer, not %s", b.Types.String(base))
	}
}

// CheckIndexType checks the type of an index.
func (b *Builder) CheckIndexType(t ir.Type, pos int) {
	if t.Kind() != ir.KindInt {
		FailAt(pos, "an index must be an integer, not %s", b.Types.String(t))
	}
}

// StepIntoElement returns the type that an index selects in t, which is no struct unless the index is the first.
func (b *Builder) StepIntoElement(t ir.Type, first bool, pos int) (element ir.Type, stride int64) {
	switch {
	case first:
		b.CheckSized(t, pos)
	case t.Kind() == ir.KindArray:
		t = b.Types.Elem(t, 0)
	case t.Lanes() != 0:
		return t.Scalar(), b.Types.StoreSize(t.Scalar())
	default:
		FailAt(pos, "%s has no elements to index", b.Types.String(t))
	}
	return t, b.Types.Size(t)
}

// StepIntoField adds the offset of the i-th field of the struct t, and returns the field's type.
func (b *Builder) StepIntoField(in *ir.Inst, t ir.Type, i int64, pos int) ir.Type {
	b.CheckIndex(t, i, pos)
	in.Imm += b.Types.Offset(t, int(i))
	return b.Types.Elem(t, int(i))
}

// StepByConstant is StepIntoField for an index that is a value. One that is a vector
// stays as an operand with a stride of 0, since it gives the result its lanes.
func (b *Builder) StepByConstant(in *ir.Inst, t ir.Type, v ir.Value, indexType ir.Type, pos int) ir.Type {
	const fault = "the index of a field must be a constant i32, the same in every lane"
	if !v.IsConst() || indexType.Scalar() != ir.I32 {
		FailAt(pos, fault)
	}
	index := b.F.Def(v)
	var lanes []ir.Value
	if index.Op == ir.Aggregate {
		lanes = b.F.Args(index)
		index = b.F.Def(lanes[0])
	}
	uniform := index.Op == ir.ConstInt || index.Op == ir.Zero
	for _, lane := range lanes {
		uniform = uniform && b.F.Def(lane).Op == ir.ConstInt && b.F.Def(lane).Imm == index.Imm
	}
	if !uniform {
		FailAt(pos, fault)
	}
	if t = b.StepIntoField(in, t, index.Imm, pos); indexType.Lanes() != 0 {
		b.AddIndex(in, v, indexType, 0, pos)
	}
	return t
}

// AddIndex puts an index and its stride on the stack.
func (b *Builder) AddIndex(in *ir.Inst, index ir.Value, t ir.Type, stride int64, pos int) {
	b.Operands = append(b.Operands, index, b.Stride(stride, pos))
	if in.Type.Lanes() == 0 {
		in.Type = ir.Vector(ir.Ptr, t.Lanes())
	}
}

// Stride adds the constant that follows an index.
func (b *Builder) Stride(stride int64, pos int) ir.Value {
	return b.IntConstant(ir.Int(b.Types.Bits(ir.Ptr)), uint64(stride), pos)
}

// EndGEP cuts the constant offset to the width of a pointer.
func (b *Builder) EndGEP(in *ir.Inst) { in.Imm = SignExtend(uint64(in.Imm), b.Types.Bits(ir.Ptr)) }
