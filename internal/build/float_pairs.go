package build

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// twoResults builds the intrinsics that give a pair.
func (b *Builder) twoResults(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	lanes, given := b.value(b.f.Args(in)[0]), b.firstKind(in)
	k, results := max(given, ir.KindFloat), make([]dag.SDValue, 2*len(lanes))
	for i, x := range lanes {
		first, second := b.pairOf(id, k, b.convertFloat(k, given, x))
		if results[i] = b.convertFloat(given, k, first); id == ir.Frexp {
			results[len(lanes)+i] = b.g.Unary(dag.SExt, b.scalarType(b.f.Types.Elem(in.Type, 1)), second)
		} else {
			results[len(lanes)+i] = b.convertFloat(given, k, second)
		}
	}
	return b.all(results)
}

func (b *Builder) pairOf(id ir.Intrinsic, k ir.Kind, x dag.SDValue) (first, second dag.SDValue) {
	stem, t := "frexp", dag.I32
	switch id {
	case ir.SinCos:
		return b.callMath("sin", k, x), b.callMath("cos", k, x)
	case ir.SinCosPi:
		return b.sinCosPi(k, x)
	case ir.Modf:
		stem, t = "modf", floatTypes[k]
	}
	room := b.alignedRoom(max(b.f.Types.Size(ir.Type(k)), 8), b.StackAlign)
	first = b.callTyped(dag.Call, b.mathName(stem, k), ir.Type(k), typed{ir.Type(k), x}, typed{ir.Ptr, room})
	return first, b.load(t, room, 0, int64(b.StackAlign), false)
}

// sinCosPi needs no sincospi, which few C libraries have. It takes the nearest multiple of 1/2 from x, which is exact.
func (b *Builder) sinCosPi(k ir.Kind, x dag.SDValue) (sin, cos dag.SDValue) {
	g, t := b.g, floatTypes[k]
	pi := b.floatConst(k, math.Pi)
	if isCarried(k) {
		pi = b.floatOfParts(k, false, 1, 0xc90fdaa22168c234, 0xc4c6628b80dc1cd1)
	}
	x = g.Unary(dag.Freeze, t, x)
	turn := b.arithmetic(dag.FRem, k, b.floatFunction(ir.FAbs, k, t, 0, []dag.SDValue{x}), b.floatConst(k, 2))
	quarters := b.callMath("round", k, b.arithmetic(dag.FAdd, k, turn, turn))
	angle := b.arithmetic(dag.FMul, k, b.arithmetic(dag.FSub, k, turn, b.arithmetic(dag.FMul, k, quarters, b.floatConst(k, 0.5))), pi)
	s, c, quadrant := b.callMath("sin", k, angle), b.callMath("cos", k, angle), b.saturate(dag.I32, k, quarters, false)
	// Each quarter turn makes a sine a cosine. Subtracting from 0 leaves a zero positive.
	sineAfter := func(n dag.SDValue) dag.SDValue {
		v := g.Select(g.WithConst(dag.And, n, 1), c, s)
		return g.Select(b.isNonzero(g.WithConst(dag.And, n, 2)), b.arithmetic(dag.FSub, k, b.floatConst(k, 0), v), v)
	}
	sin = sineAfter(quadrant)
	return g.Select(b.isNegative(b.asInt(x)), b.negateFloat(k, sin), sin), sineAfter(b.offset(quadrant, 1))
}
