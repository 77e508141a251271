package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// callOwnRoutine rounds the width up, so that types share routines.
func (b *Builder) callOwnRoutine(op dag.Op, x, y dag.SDValue) dag.SDValue {
	g, t := b.g, b.g.TypeOf(x)
	r := Routine{op.String(), int(min(abi.AlignUp(int64(t), 64), ir.MaxIntBits))}
	wide := dag.Type(r.bits)
	return g.Unary(dag.Trunc, t, b.callSupport(r, wide, g.Unary(dag.ZExt, wide, x), g.Unary(dag.ZExt, wide, y)))
}

// maxInlineProduct is the widest product that is written out, in code that grows with the square of its width.
const maxInlineProduct = 4096

func (b *Builder) multiply(x, y dag.SDValue) dag.SDValue {
	g := b.g
	isShort := func(v dag.SDValue) bool {
		n := g.At(v)
		return n.Op == dag.Const || n.Op == dag.ZExt && g.TypeOf(n.Args[0]) <= dag.I64
	}
	if g.TypeOf(x) <= maxInlineProduct || isShort(x) || isShort(y) {
		return g.Binary(dag.Mul, x, y)
	}
	return b.callOwnRoutine(dag.Mul, x, y)
}

// wideStack bounds the stack arguments of the routines that an instruction may call for wide integers.
// Each takes two of them and a pointer, and a fixed-point operation works in twice its width.
func (b *Builder) wideStack(in *ir.Inst) int64 {
	if in.Type.Kind() != ir.KindInt {
		return 0
	}
	switch id, bits := ir.Intrinsic(in.Imm), in.Type.IntBits(); {
	case in.Op == ir.CallIntrinsic && id >= ir.SDivFix && id <= ir.UDivFixSat, 2*bits > maxInlineProduct:
		return int64(bits)/2 + 64
	case in.Op >= ir.UDiv && in.Op <= ir.SRem && bits > 2*int(b.Word):
		return int64(bits)/4 + 64
	}
	return 0
}

func (b *Builder) isNegative(v dag.SDValue) dag.SDValue {
	return b.g.SetCC(v, b.g.Const(b.g.TypeOf(v), 0), cond.SLT)
}

func (b *Builder) negateIf(c, v dag.SDValue) dag.SDValue {
	return b.g.Select(c, b.g.Binary(dag.Sub, b.g.Const(b.g.TypeOf(v), 0), v), v)
}

func (b *Builder) wideDivision(op dag.Op, x, y dag.SDValue) dag.SDValue {
	g, t := b.g, b.g.TypeOf(x)
	if op == dag.SDiv || op == dag.SRem {
		x, y = g.Unary(dag.Freeze, t, x), g.Unary(dag.Freeze, t, y)
		magnitude, sign := b.wideDivision(op-1, g.Unary(dag.Abs, t, x), g.Unary(dag.Abs, t, y)), x
		if op == dag.SDiv {
			sign = g.Binary(dag.Xor, x, y)
		}
		return b.negateIf(b.isNegative(sign), magnitude)
	}
	return b.callOwnRoutine(op, x, y)
}
