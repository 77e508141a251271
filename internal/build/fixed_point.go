package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// fixedPoint multiplies or divides in twice the width, where nothing overflows, and rounds down.
func (b *Builder) fixedPoint(id ir.Intrinsic, x, y dag.SDValue, scale int64) dag.SDValue {
	g, t := b.g, b.g.TypeOf(x)
	if 2*t > ir.MaxIntBits {
		b.refuse("a fixed-point number is past the limit of %d bits", ir.MaxIntBits/2)
	}
	variant := id - ir.SMulFix
	signed, saturates, divides := variant&1 == 0, variant&2 != 0, variant&4 != 0
	wide, extend, shift, divide := 2*t, dag.ZExt, dag.Srl, ir.UDiv
	if signed {
		extend, shift, divide = dag.SExt, dag.Sra, ir.SDiv
	}
	x, y = g.Unary(extend, wide, x), g.Unary(extend, wide, y)
	var result dag.SDValue
	if divides {
		x = g.WithConst(dag.Shl, x, scale)
		result = b.operation(&ir.Inst{Op: divide, Type: ir.Int(int(wide)), Args: b.f.Insts[g.Src].Args}, wide, [3]dag.SDValue{x, y})
	} else {
		result = g.WithConst(shift, b.multiply(x, y), scale)
	}
	if divides && signed { // the quotient was rounded towards zero
		negative, inexact := b.compare(g.Binary(dag.Xor, x, y), g.Const(wide, 0), cond.SLT), b.compare(b.multiply(result, y), x, cond.NE)
		result = g.Binary(dag.Sub, result, g.Unary(dag.ZExt, wide, g.Binary(dag.And, negative, inexact)))
	}
	switch greatest := g.Unary(dag.ZExt, wide, b.greatest(t, signed)); {
	case saturates && signed:
		result = g.Binary(dag.SMax, g.Binary(dag.SMin, result, greatest), g.WithConst(dag.Xor, greatest, -1))
	case saturates:
		result = g.Binary(dag.UMin, result, greatest)
	}
	return g.Unary(dag.Trunc, t, result)
}

// maxCarryless bounds a product whose code grows with the square of its width.
const maxCarryless = 512

// carrylessProduct joins a partial product for each bit of y by xor. Each is a shift, so none has a carry.
func (b *Builder) carrylessProduct(x, y dag.SDValue) dag.SDValue {
	g, t := b.g, b.g.TypeOf(x)
	if t > maxCarryless {
		b.refuse("a carry-less product is past the limit of %d bits", maxCarryless)
	}
	sum := g.Const(t, 0)
	for i := range int64(t) {
		taken := g.WithConst(dag.Sra, g.WithConst(dag.Shl, y, int64(t)-1-i), int64(t)-1)
		sum = g.Binary(dag.Xor, sum, g.Binary(dag.And, g.WithConst(dag.Shl, x, i), taken))
	}
	return sum
}

// leadingZeroLanes counts the lanes of a vector that come before the first that is not zero.
func (b *Builder) leadingZeroLanes(in *ir.Inst) dag.SDValue {
	g, lanes := b.g, b.value(b.f.Args(in)[0])
	set := make([]dag.SDValue, len(lanes), len(lanes)+1)
	for i, lane := range lanes {
		set[i] = b.fromBool(b.compare(lane, g.Const(g.TypeOf(lane), 0), cond.NE))
	}
	mask := b.pack(append(set, g.Const(dag.I1, 1)))
	mask = g.Unary(dag.ZExt, max(g.TypeOf(mask), dag.I32), mask)
	return g.Unary(dag.ZExt, b.scalarType(in.Type), g.Unary(dag.CttzNZ, g.TypeOf(mask), mask))
}
