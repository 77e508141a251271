package build

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// These conversions use only integer operations. They serve where many a libgcc has no routine.

// halfToSingle returns the bits of the float that equals a half.
func (b *Builder) halfToSingle(x dag.SDValue) dag.SDValue {
	const infinity, spareZeros, rebias, fraction = 0x7c00, 21, 127 - 15, 23
	g := b.g
	x = g.Unary(dag.ZExt, dag.I32, x)
	magnitude := g.WithConst(dag.And, x, 0x7fff)
	// A subnormal's leading one moves up into the exponent. A zero gets the exponent 0.
	moved := g.WithConst(dag.USubSat, g.Unary(dag.CtlzNZ, dag.I32, g.WithConst(dag.Or, magnitude, 1)), spareZeros)
	exponent := g.Binary(dag.Sub, g.Const(dag.I32, rebias), moved)
	exponent = g.Select(g.SetCC(magnitude, g.Const(dag.I32, infinity), cond.UGE), g.Const(dag.I32, 2*rebias), exponent)
	exponent = g.Select(b.isNonzero(magnitude), exponent, g.Const(dag.I32, 0))
	bits := g.Binary(dag.Add, g.Binary(dag.Shl, magnitude, b.offset(moved, 13)), g.WithConst(dag.Shl, exponent, fraction))
	return g.Binary(dag.Or, bits, g.WithConst(dag.Shl, g.WithConst(dag.And, x, 0x8000), 16))
}

// roundTo rounds an encoding, once, to a float of less precision and no greater range. mode is an ir.Rounding.
func (b *Builder) roundTo(k ir.Kind, bits dag.SDValue, from format, mode dag.SDValue) dag.SDValue {
	g, to := b.g, formats[k]
	bits, from = b.compress(g.Unary(dag.Freeze, g.TypeOf(bits), bits), from, to.fraction+2)
	t, magnitude, negative := g.TypeOf(bits), b.withoutSign(bits), b.isNegative(bits)
	excess, rebias := int64(from.fraction-to.fraction), from.bias()-to.bias()
	v, shift := magnitude, g.Const(t, excess)
	if rebias != 0 {
		// The exponent goes no lower than 1, which stands for the leading one of a subnormal. A longer shift does the rest.
		exponent := g.Unary(dag.Trunc, dag.I32, g.WithConst(dag.Srl, magnitude, int64(from.fraction)))
		taken := g.WithConst(dag.SMin, b.offset(g.WithConst(dag.SMax, exponent, 1), -1), rebias)
		v = g.Binary(dag.Sub, v, g.WithConst(dag.Shl, g.Unary(dag.ZExt, t, taken), int64(from.fraction)))
		shift = g.Unary(dag.ZExt, t, g.WithConst(dag.SMin, g.Binary(dag.Sub, g.Const(dag.I32, excess+rebias), taken), int64(from.fraction)+2))
	}
	lost := b.offset(g.Binary(dag.Shl, g.Const(t, 1), shift), -1)
	belowHalf := g.WithConst(dag.Srl, lost, 1)
	increment := g.Binary(dag.Add, belowHalf, g.WithConst(dag.And, g.Binary(dag.Srl, v, shift), 1))
	oldInfinity, infinity := b.constAt(t, 2*from.bias()+1, from.fraction), b.constAt(t, 2*to.bias()+1, to.fraction)
	limit, isFinite := infinity, g.SetCC(magnitude, oldInfinity, cond.ULT)
	if !g.IsConst(mode, int64(ir.ToNearest)) {
		is := func(r ir.Rounding) dag.SDValue { return g.SetCC(mode, g.Const(dag.I32, int64(r)), cond.EQ) }
		directed := g.Select(g.Select(negative, is(ir.Downward), is(ir.Upward)), lost, g.Const(t, 0))
		increment = g.Select(is(ir.ToNearest), increment, g.Select(is(ir.ToNearestAway), b.offset(belowHalf, 1), directed))
		limit = g.Select(b.isNonzero(increment), limit, g.Binary(dag.Sub, limit, g.Unary(dag.ZExt, t, isFinite)))
	}
	rounded := g.Binary(dag.Srl, g.Binary(dag.Add, v, increment), shift)
	if b.floats.strict {
		inexact := g.Binary(dag.And, isFinite, b.isNonzero(g.Binary(dag.And, v, lost)))
		overflow := g.Binary(dag.And, isFinite, g.SetCC(rounded, infinity, cond.UGE))
		b.raiseForRounding(inexact, overflow, g.SetCC(rounded, b.constAt(t, 1, to.fraction), cond.ULT))
	}
	nan := g.Binary(dag.And, g.WithConst(dag.Srl, magnitude, excess), b.lowOnes(t, to.exponent+to.fraction))
	nan = g.Binary(dag.Or, nan, b.constAt(t, 1, to.fraction-1))
	return b.assemble(k, g.Select(g.SetCC(magnitude, oldInfinity, cond.UGT), nan, g.Binary(dag.UMin, rounded, limit)), negative)
}

// assemble returns the float with an exponent and a fraction, which lie side by side, and a sign.
func (b *Builder) assemble(k ir.Kind, magnitude, negative dag.SDValue) dag.SDValue {
	g, t := b.g, dag.Type(floatTypes[k].Bits())
	if k == ir.KindFP80 {
		exponent := g.Unary(dag.Trunc, dag.I64, g.WithConst(dag.Srl, magnitude, 63))
		integer := g.WithConst(dag.Shl, g.Unary(dag.ZExt, dag.I64, b.isNonzero(exponent)), 63)
		fraction := g.WithConst(dag.And, g.Part(dag.I64, magnitude, 0), math.MaxInt64)
		magnitude = g.Join(extended, []dag.SDValue{g.Binary(dag.Or, fraction, integer), exponent})
	}
	wide := max(t, dag.I32)
	bits := g.Binary(dag.Or, g.Unary(dag.ZExt, wide, magnitude), g.WithConst(dag.Shl, g.Unary(dag.ZExt, wide, negative), int64(t)-1))
	return g.Unary(dag.Bitcast, floatTypes[k], g.Unary(dag.Trunc, t, bits))
}

// roundInteger converts an integer of any width, by way of a format whose exponent can hold that of the widest.
func (b *Builder) roundInteger(k ir.Kind, x dag.SDValue, signed bool) dag.SDValue {
	const exponentBits = 17
	g := b.g
	t := max(dag.I32, dag.Type(2)<<log2(int64(exponentBits+formats[k].fraction+2)))
	f, from, negative := format{exponentBits, int(t) - 1 - exponentBits}, g.TypeOf(x), g.Const(dag.Bool, 0)
	if x = g.Unary(dag.Freeze, from, x); signed {
		x, negative = g.Unary(dag.Abs, from, x), b.isNegative(x)
	}
	from = max(from, t)
	x = g.Unary(dag.ZExt, from, x)
	zeros := g.Unary(dag.CtlzNZ, from, g.WithConst(dag.Or, x, 1))
	significand := g.Unary(dag.ZExt, t, b.shorten(g.Binary(dag.Shl, x, zeros), dag.Type(f.fraction+1)))
	// The leading one adds 1 to the exponent.
	exponent := g.Binary(dag.Sub, g.Const(dag.I32, f.bias()+int64(from)-2), g.Unary(dag.Trunc, dag.I32, zeros))
	exponent = g.Binary(dag.Or, g.Select(b.isNonzero(x), exponent, g.Const(dag.I32, 0)), g.WithConst(dag.Shl, negative, exponentBits))
	bits := g.Binary(dag.Add, g.WithConst(dag.Shl, g.Unary(dag.ZExt, t, exponent), int64(f.fraction)), significand)
	return b.roundTo(k, bits, f, b.currentRounding())
}

// wholePart converts a float to an integer of any width, by shifting its significand into place.
func (b *Builder) wholePart(t dag.Type, k ir.Kind, x dag.SDValue) dag.SDValue {
	g, f := b.g, formats[k]
	bits := b.asInt(g.Unary(dag.Freeze, g.TypeOf(x), x))
	from := g.TypeOf(bits)
	significand := g.Binary(dag.Or, g.Binary(dag.And, bits, b.lowOnes(from, f.fraction)), b.constAt(from, 1, f.fraction))
	if k == ir.KindFP80 {
		significand = g.Part(dag.I64, bits, 0)
	}
	exponent := g.WithConst(dag.And, g.Unary(dag.Trunc, dag.I32, g.WithConst(dag.Srl, bits, int64(from)-1-int64(f.exponent))), 2*f.bias()+1)
	point := g.Const(dag.I32, f.bias()+int64(f.fraction))
	right := g.WithConst(dag.UMin, g.Binary(dag.USubSat, point, exponent), int64(f.fraction))
	whole := g.Unary(dag.ZExt, t, g.Binary(dag.Srl, significand, g.Unary(dag.ZExt, g.TypeOf(significand), right)))
	if int(t) > f.fraction+1 {
		whole = g.Binary(dag.Shl, whole, g.Unary(dag.ZExt, t, g.Binary(dag.USubSat, exponent, point)))
	}
	return b.negateIf(b.isNegative(bits), g.Select(g.SetCC(exponent, g.Const(dag.I32, f.bias()), cond.ULT), g.Const(t, 0), whole))
}
