package build

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// mathFunctions has the intrinsics that are a function of libm, by the name of its double form.
var mathFunctions = [ir.NumIntrinsics]string{
	ir.Floor: "floor", ir.Ceil: "ceil", ir.FTrunc: "trunc", ir.Rint: "rint", ir.NearbyInt: "nearbyint", ir.Round: "round",
	ir.RoundEven: "roundeven", ir.Pow: "pow", ir.Atan2: "atan2", ir.Sin: "sin", ir.Cos: "cos", ir.Tan: "tan",
	ir.Asin: "asin", ir.Acos: "acos", ir.Atan: "atan", ir.Sinh: "sinh", ir.Cosh: "cosh", ir.Tanh: "tanh",
	ir.Exp: "exp", ir.Exp2: "exp2", ir.Exp10: "exp10", ir.Log: "log", ir.Log2: "log2", ir.Log10: "log10",
}

func (b *Builder) floatConst(t dag.Type, v float64) dag.SDValue {
	return b.g.Const(t, dag.FloatBits(t, v))
}

func (b *Builder) floatIntrinsic(in *ir.Inst, t dag.Type, operands [3]dag.SDValue) dag.SDValue {
	g, id, x, y := b.g, ir.Intrinsic(in.Imm), operands[0], operands[1]
	from := g.TypeOf(x)
	switch id {
	case ir.FMulAdd:
		product := g.Make(&dag.SDNode{Op: dag.FMul, Type: t, Promises: dag.Contract, Args: [3]dag.SDValue{x, y}})
		return g.Make(&dag.SDNode{Op: dag.FAdd, Type: t, Promises: dag.Contract, Args: [3]dag.SDValue{product, operands[2]}})
	case ir.MinNum, ir.MaxNum:
		return b.floatExtreme(x, y, id == ir.MaxNum, in.Flags)
	case ir.MinimumNum, ir.MaximumNum:
		return b.orderZeros(x, y, b.floatExtreme(x, y, id == ir.MaximumNum, in.Flags), id == ir.MaximumNum)
	case ir.Minimum, ir.Maximum:
		extreme := b.orderZeros(x, y, b.floatExtreme(x, y, id == ir.Maximum, ir.NoNaNs), id == ir.Maximum)
		return g.Select(g.FSetCC(x, y, cond.Unordered), g.Binary(dag.FAdd, x, y), extreme)
	case ir.LRound, ir.LRint:
		stem, result := [...]string{"lround", "lrint"}[id-ir.LRound], b.Word
		if t > b.Word {
			stem, result = "l"+stem, dag.I64
		}
		return g.Unary(dag.SExt, t, b.callPure(mathName(stem, from), result, x))
	case ir.FPToSISat, ir.FPToUISat:
		return b.saturate(t, x, id == ir.FPToSISat)
	case ir.IsFPClass:
		return b.fromBool(b.isClass(b.asInt(x), from, g.At(y).Imm))
	case ir.Canonicalize:
		return g.Binary(dag.FMul, x, b.floatConst(t, 1))
	case ir.PowI:
		return b.callPure("__powi"+libgccModes[t]+"2", t, x, g.Unary(dag.SExt, dag.I32, y))
	case ir.Ldexp:
		if g.TypeOf(y) > dag.I32 {
			y = g.WithConst(dag.SMax, g.WithConst(dag.SMin, y, math.MaxInt32), math.MinInt32)
		}
		return b.callPure(mathName("ldexp", t), t, x, g.Unary(dag.SExt, dag.I32, y))
	}
	return b.callPure(mathName(mathFunctions[id], t), t, operands[:in.Args.Len]...)
}

// floatExtreme returns the lesser or the greater of two floats, and ignores one that is a NaN.
func (b *Builder) floatExtreme(x, y dag.SDValue, greater bool, flags ir.Flags) dag.SDValue {
	g, order := b.g, cond.Less
	if greater {
		order = cond.Greater
	}
	isNumber := func(v dag.SDValue) bool {
		k, isConst := g.ConstOf(v)
		return flags&ir.NoNaNs != 0 || isConst && !math.IsNaN(dag.FloatOf(g.TypeOf(v), k))
	}
	if isNumber(y) {
		x, y = y, x
	}
	extreme := g.Select(g.FSetCC(y, x, order), y, x)
	if isNumber(x) {
		return extreme
	}
	return g.Select(g.FSetCC(x, x, cond.Unordered), y, extreme)
}

// orderZeros corrects the extreme of two floats so that -0 is less than +0.
func (b *Builder) orderZeros(x, y, extreme dag.SDValue, greater bool) dag.SDValue {
	g, merge := b.g, dag.Or
	if greater {
		merge = dag.And
	}
	merged := g.Unary(dag.Bitcast, g.TypeOf(x), g.Binary(merge, b.asInt(x), b.asInt(y)))
	return g.Select(g.FSetCC(x, y, cond.Equal), merged, extreme)
}

// saturate converts a float to the nearest integer of a type, towards zero, and a NaN to 0.
func (b *Builder) saturate(t dag.Type, x dag.SDValue, signed bool) dag.SDValue {
	g, from := b.g, b.g.TypeOf(x)
	x = g.Unary(dag.Freeze, from, x)
	op, limit, greatest := dag.FToU, math.Ldexp(1, int(t)), b.greatest(t, signed)
	if signed {
		op, limit = dag.FToS, math.Ldexp(1, int(t)-1)
	}
	v := g.Select(g.FSetCC(x, b.floatConst(from, limit), cond.Greater|cond.Equal), greatest, b.convert(op, t, x))
	if !signed {
		return g.Select(g.FSetCC(x, b.floatConst(from, 0), cond.Greater), v, g.Const(t, 0))
	}
	v = g.Select(g.FSetCC(x, b.floatConst(from, -limit), cond.Less|cond.Equal), g.WithConst(dag.Xor, greatest, -1), v)
	return g.Select(g.FSetCC(x, x, cond.Unordered), g.Const(t, 0), v)
}

// isClass tests a float against llvm.is.fpclass's mask: two kinds of NaN, then the eight
// other classes from -infinity up. Each class is a range of magnitudes.
func (b *Builder) isClass(bits dag.SDValue, format dag.Type, mask int64) dag.SDValue {
	g := b.g
	fraction, bias := floatFormat(format)
	t, infinity := g.TypeOf(bits), (2*bias+1)<<fraction
	sign := int64(-1) << (t - 1)
	starts := [...]int64{0, 1, 1 << fraction, infinity, infinity + 1, infinity | 1<<(fraction-1), sign}
	// For each range, the bits of the mask for its positive and its negative floats.
	classes := [...][2]int{{6, 5}, {7, 4}, {8, 3}, {9, 2}, {0, 0}, {1, 1}}
	signsOf := func(i int) int64 { return mask>>classes[i][0]&1 | mask>>classes[i][1]&1<<1 }
	result := g.Const(dag.Bool, 0)
	for i, end := 0, 0; i < len(classes); i = end {
		for end = i + 1; end < len(classes) && signsOf(end) == signsOf(i); {
			end++
		}
		v := [...]dag.SDValue{0, bits, g.WithConst(dag.Xor, bits, sign), g.WithConst(dag.And, bits, ^sign)}[signsOf(i)]
		if v != 0 {
			result = g.Binary(dag.Or, result, g.SetCC(b.offset(v, -starts[i]), g.Const(t, starts[end]-starts[i]), cond.ULT))
		}
	}
	return result
}

// twoResults builds the intrinsics that give a pair.
func (b *Builder) twoResults(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	lanes := b.value(b.f.Args(in)[0])
	t, results := b.g.TypeOf(lanes[0]), make([]dag.SDValue, 2*len(lanes))
	for i, x := range lanes {
		first, second := &results[i], &results[len(lanes)+i]
		if id == ir.SinCos {
			*first, *second = b.callPure(mathName("sin", t), t, x), b.callPure(mathName("cos", t), t, x)
			continue
		}
		room := b.slotAddress(b.out.NewSlot(mir.Slot{Size: max(int64(t.Bits())/8, 8), Align: uint8(max(naturalAccess(t), 3))}))
		if id == ir.Modf {
			*first = b.callExtern(mathName("modf", t), t, x, room)
			*second = b.load(t, room, 0, 3, false)
		} else {
			*first = b.callExtern(mathName("frexp", t), t, x, room)
			*second = b.g.Unary(dag.SExt, b.scalarType(b.f.Types.Elem(in.Type, 1)), b.load(dag.I32, room, 0, 3, false))
		}
	}
	b.pieces = append(b.pieces, results...)
	return b.pieces[len(b.pieces)-len(results):]
}
