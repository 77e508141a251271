package build

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// quad is the type of an fp128 in a DAG. Its bits move as an integer, and library calls compute with them.
const quad = 2 * dag.I64

// quadFunctions has the intrinsics that are one call for a quad, and something else for other floats.
var quadFunctions = map[ir.Intrinsic]string{
	ir.Sqrt: "sqrtl", ir.FMA: "fmal", ir.MinNum: "fminl", ir.MaxNum: "fmaxl", ir.Minimum: "fminimuml", ir.Maximum: "fmaximuml",
	ir.MinimumNum: "fminimum_numl", ir.MaximumNum: "fmaximum_numl",
	ir.ReduceFAdd: "__addtf3", ir.ReduceFMul: "__multf3", ir.ReduceFMin: "fminl", ir.ReduceFMax: "fmaxl",
}

// computesQuads reports whether an instruction treats an operand or its result as an fp128, and does more than move it.
func (b *Builder) computesQuads(in *ir.Inst) bool {
	return in.Op != ir.Select && in.Op != ir.Freeze &&
		(in.Type.Kind() == ir.KindFP128 || b.f.Def(b.f.Args(in)[0]).Type.Kind() == ir.KindFP128)
}

// quadConst returns the quad with that upper half, and zeros below.
func (b *Builder) quadConst(upper int64) dag.SDValue {
	return b.g.WideConst(quad, []uint64{0, uint64(upper)})
}

const quadSign = -1 << 63

// quadPower returns the upper half of 2^n.
func quadPower(n int) int64 {
	fraction, bias := floatFormat(quad)
	return (bias + int64(n)) << fraction
}

func (b *Builder) quadOperation(in *ir.Inst, t dag.Type, x, y dag.SDValue) dag.SDValue {
	switch op := plainOps[in.Op]; {
	case in.Op == ir.FCmp:
		return b.fromBool(b.compareQuads(x, y, cond.Float(in.Imm)))
	case op == dag.FNeg:
		return b.g.Binary(dag.Xor, x, b.quadConst(quadSign))
	case op == dag.FRem:
		return b.callPure("fmodl", quad, x, y)
	case op == dag.FExt:
		return b.callPure(quadRoutine(op, "tf", libgccModes[b.g.TypeOf(x)]), quad, x)
	case op == dag.FTrunc:
		return b.callPure(quadRoutine(op, libgccModes[t], "tf"), t, x)
	case op == dag.FToS, op == dag.FToU:
		return b.quadToInteger(op, t, x)
	case op == dag.SToF, op == dag.UToF:
		from, extend := b.convertibleWithQuad(b.g.TypeOf(x)), dag.ZExt
		if op == dag.SToF {
			extend = dag.SExt
		}
		return b.callPure(quadRoutine(op, "tf", libgccModes[from]), quad, b.g.Unary(extend, from, x))
	default:
		return b.callPure(quadRoutine(op, "tf", ""), quad, x, y)
	}
}

func quadRoutine(op dag.Op, result, operand string) string {
	return strings.Replace(strings.Replace(libgccNames[op], "T", result, 1), "F", operand, 1)
}

// convertibleWithQuad returns the narrowest integer type that holds t, and that the library converts.
func (b *Builder) convertibleWithQuad(t dag.Type) dag.Type {
	if t > 2*b.Word {
		b.refuse("converting between fp128 and an integer of more than %d bits is not supported", 2*b.Word.Bits())
	}
	return 2 << log2(int64(max(t, dag.I32))-1)
}

func (b *Builder) quadToInteger(op dag.Op, t dag.Type, x dag.SDValue) dag.SDValue {
	to := b.convertibleWithQuad(t)
	return b.g.Unary(dag.Trunc, t, b.callPure(quadRoutine(op, libgccModes[to], "tf"), to, x))
}

// compareQuads makes any test of the six that the library has.
func (b *Builder) compareQuads(x, y dag.SDValue, c cond.Float) dag.SDValue {
	g := b.g
	switch r, exists := libgccTests[c]; {
	case exists:
		return g.SetCC(b.callPure(strings.Replace(r.Name, "F", "tf", 1), dag.I32, x, y), g.Const(dag.I32, 0), r.Test)
	case c == 0:
		return g.Const(dag.Bool, 0)
	case c == cond.Less|cond.Greater:
		return g.Binary(dag.Or, b.compareQuads(x, y, cond.Less), b.compareQuads(x, y, cond.Greater))
	}
	return g.WithConst(dag.Xor, b.compareQuads(x, y, c.Invert()), 1)
}

func (b *Builder) quadIntrinsic(in *ir.Inst, t dag.Type, operands [3]dag.SDValue) dag.SDValue {
	g, id, x, y := b.g, ir.Intrinsic(in.Imm), operands[0], operands[1]
	switch id {
	case ir.FAbs, ir.CopySign:
		sign := b.quadConst(quadSign)
		magnitude := g.Binary(dag.And, x, g.WithConst(dag.Xor, sign, -1))
		if id == ir.FAbs {
			return magnitude
		}
		return g.Binary(dag.Or, magnitude, g.Binary(dag.And, y, sign))
	case ir.FMulAdd:
		return b.callPure("__addtf3", quad, b.callPure("__multf3", quad, x, y), operands[2])
	case ir.Canonicalize:
		return b.callPure("__multf3", quad, x, b.quadConst(quadPower(0)))
	case ir.PowI:
		return b.callPure("__powitf2", quad, x, g.Unary(dag.SExt, dag.I32, y))
	case ir.IsFPClass:
		// The last bit of the upper half stands for the lower half too.
		sticky := g.SetCC(g.Unary(dag.Trunc, dag.I64, x), g.Const(dag.I64, 0), cond.NE)
		upper := g.Binary(dag.Or, g.Unary(dag.Trunc, dag.I64, g.WithConst(dag.Srl, x, 64)), g.Unary(dag.ZExt, dag.I64, sticky))
		return b.fromBool(b.isClass(upper, quad, g.At(y).Imm))
	case ir.FPToSISat, ir.FPToUISat:
		return b.saturateQuad(t, g.Unary(dag.Freeze, quad, x), id == ir.FPToSISat)
	}
	if name, exists := quadFunctions[id]; exists {
		return b.callPure(name, quad, operands[:in.Args.Len]...)
	}
	return b.floatIntrinsic(in, t, operands)
}

// saturateQuad is saturate for a quad.
func (b *Builder) saturateQuad(t dag.Type, x dag.SDValue, signed bool) dag.SDValue {
	g, zero := b.g, b.g.Const(t, 0)
	op, limit, greatest := dag.FToU, quadPower(int(t)), b.greatest(t, signed)
	if signed {
		op, limit = dag.FToS, quadPower(int(t)-1)
	}
	v := g.Select(b.compareQuads(x, b.quadConst(limit), cond.Greater|cond.Equal), greatest, b.quadToInteger(op, t, x))
	if !signed {
		return g.Select(b.compareQuads(x, b.quadConst(0), cond.Greater), v, zero)
	}
	v = g.Select(b.compareQuads(x, b.quadConst(limit|quadSign), cond.Less|cond.Equal), g.WithConst(dag.Xor, greatest, -1), v)
	return g.Select(b.compareQuads(x, x, cond.Unordered), zero, v)
}
