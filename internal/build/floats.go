package build

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// mathFunctions has the intrinsics that may be a function of libm, by the name of its double form.
var mathFunctions = [ir.NumIntrinsics]string{
	ir.Sqrt: "sqrt", ir.FMA: "fma",
	ir.Floor: "floor", ir.Ceil: "ceil", ir.FTrunc: "trunc", ir.Rint: "rint", ir.NearbyInt: "nearbyint", ir.Round: "round",
	ir.RoundEven: "roundeven", ir.Pow: "pow", ir.Atan2: "atan2", ir.Sin: "sin", ir.Cos: "cos", ir.Tan: "tan",
	ir.Asin: "asin", ir.Acos: "acos", ir.Atan: "atan", ir.Sinh: "sinh", ir.Cosh: "cosh", ir.Tanh: "tanh",
	ir.Exp: "exp", ir.Exp2: "exp2", ir.Exp10: "exp10", ir.Log: "log", ir.Log2: "log2", ir.Log10: "log10",
}

// floatIntrinsic builds one lane of an intrinsic from FAbs on.
func (b *Builder) floatIntrinsic(in *ir.Inst, t dag.Type, operands [3]dag.SDValue) dag.SDValue {
	id, k, to := ir.Intrinsic(in.Imm), in.Type.Kind(), in.Type.Kind()
	if first := b.firstKind(in); ir.Type(first).IsFloat() {
		k = first
	}
	switch x := operands[0]; id {
	case ir.ToFP16:
		return b.convertFloat(ir.KindHalf, k, x)
	case ir.FromFP16:
		return b.convertFloat(k, ir.KindHalf, x)
	case ir.FPTruncRound:
		bits, f := b.encoding(k, x)
		return b.roundTo(to, bits, f, operands[1])
	case ir.ArithmeticFence:
		return b.hide(x)
	}
	b.floats.strict = in.Flags&ir.Strict != 0
	args := operands[:in.Args.Len]
	for i, v := range args {
		args[i] = b.pin(v)
	}
	v := b.pin(b.floatFunction(id, k, t, in.Flags, args))
	b.floats.strict = false
	return v
}

// floatFunction builds an intrinsic whose first operand has the kind k, and whose result has the type t.
func (b *Builder) floatFunction(id ir.Intrinsic, k ir.Kind, t dag.Type, flags ir.Flags, args []dag.SDValue) dag.SDValue {
	g, x, y := b.g, args[0], args[min(len(args)-1, 1)]
	if v := b.nativeFunction(id, k, t, flags, args); v != 0 {
		return v
	}
	switch id {
	case ir.FAbs:
		return b.withoutSign(x)
	case ir.CopySign:
		return g.Binary(dag.Or, b.withoutSign(x), g.Binary(dag.And, y, b.signBit(t)))
	case ir.IsFPClass:
		return b.fromBool(b.isClass(k, x, g.At(y).Imm))
	case ir.FMulAdd:
		return b.arithmetic(dag.FAdd, k, b.arithmetic(dag.FMul, k, x, y), args[2])
	}
	if isShort(k) {
		return b.shortFunction(id, k, t, flags, args)
	}
	switch float := (typed{ir.Type(k), x}); id {
	case ir.MinNum, ir.MaxNum, ir.MinimumNum, ir.MaximumNum, ir.Minimum, ir.Maximum:
		return b.floatExtreme(id, k, x, y, flags)
	case ir.LRound, ir.LRint:
		stem, result := [...]string{"lround", "lrint"}[id-ir.LRound], ir.Int(int(b.Word))
		if t > b.Word {
			stem, result = "l"+stem, ir.I64
		}
		return g.Unary(dag.SExt, t, b.callTyped(dag.PureCall, b.mathName(stem, k), result, float))
	case ir.FPToSISat, ir.FPToUISat:
		return b.saturate(t, k, x, id == ir.FPToSISat)
	case ir.Canonicalize:
		return b.arithmetic(dag.FMul, k, x, b.floatConst(k, 1))
	case ir.PowI:
		return b.callTyped(dag.PureCall, "__powi"+modeOf(float.typ)+"2", float.typ, float, typed{ir.I32, g.Unary(dag.SExt, dag.I32, y)})
	case ir.Ldexp:
		if g.TypeOf(y) > dag.I32 {
			y = g.WithConst(dag.SMax, g.WithConst(dag.SMin, y, math.MaxInt32), math.MinInt32)
		}
		return b.callTyped(dag.PureCall, b.mathName("ldexp", k), float.typ, float, typed{ir.I32, g.Unary(dag.SExt, dag.I32, y)})
	}
	return b.callMath(mathFunctions[id], k, args...)
}

// nativeFunction returns what the target's rules or the DAG's nodes make of an intrinsic, or 0.
func (b *Builder) nativeFunction(id ir.Intrinsic, k ir.Kind, t dag.Type, flags ir.Flags, args []dag.SDValue) dag.SDValue {
	g := b.g
	switch {
	case k == ir.KindFP80 && id == ir.Sqrt:
		return b.onX87("x87.fsqrt", args[0])
	case k == ir.KindFP80 && id == ir.Rint:
		return b.onX87("x87.rint", args[0])
	case k == ir.KindFP80 && id == ir.LRint:
		b.pushX87(args[0])
		return g.Unary(dag.SExt, t, b.popX87(dag.I64))
	case isCarried(k):
		return 0
	case id == ir.FMulAdd:
		product := g.Make(&dag.SDNode{Op: dag.FMul, Type: t, Promises: dag.Contract, Args: [3]dag.SDValue{args[0], args[1]}})
		return g.Make(&dag.SDNode{Op: dag.FAdd, Type: t, Promises: dag.Contract, Args: [3]dag.SDValue{product, args[2]}})
	case b.Legal&floatTypes[k].Set() != 0:
		if v := b.byFloatRule(id.String(), t, args...); v != 0 {
			return v
		}
	}
	if intrinsicOps[id] == dag.NoOp {
		return 0
	}
	n := dag.SDNode{Op: intrinsicOps[id], Type: t, Promises: promises(flags)}
	if copy(n.Args[:], args); id == ir.FMA {
		return b.fuse(&n)
	}
	return g.Make(&n)
}

// fuse builds a scalar FMA. Its call may need the stack, and so cannot be left to the legaliser, which makes only pure calls.
func (b *Builder) fuse(n *dag.SDNode) dag.SDValue {
	if b.Legal&n.Type.Set() != 0 && b.selector.Vectorizes(n) {
		return b.g.Make(n)
	}
	return b.callMath("fma", kindOf(n.Type), n.Args[:]...)
}

// shortFunction computes an intrinsic of 16-bit floats on floats.
func (b *Builder) shortFunction(id ir.Intrinsic, k ir.Kind, t dag.Type, flags ir.Flags, args []dag.SDValue) dag.SDValue {
	for i, v := range args {
		if i == 0 || id != ir.PowI && id != ir.Ldexp {
			args[i] = b.toSingle(k, v)
		}
	}
	switch id {
	case ir.FMA:
		return b.convertFloat(k, ir.KindDouble, b.fuseShorts(k, args[0], args[1], args[2]))
	case ir.LRound, ir.LRint, ir.FPToSISat, ir.FPToUISat:
		return b.floatFunction(id, ir.KindFloat, t, flags, args)
	}
	return b.convertFloat(k, ir.KindFloat, b.floatFunction(id, ir.KindFloat, dag.F32, flags, args))
}

// fuseShorts returns a double that rounds to a 16-bit kind as x * y + z does. The product is exact.
func (b *Builder) fuseShorts(k ir.Kind, x, y, z dag.SDValue) dag.SDValue {
	g := b.g
	widen := func(v dag.SDValue) dag.SDValue { return g.Unary(dag.FExt, dag.F64, v) }
	sub := func(x, y dag.SDValue) dag.SDValue { return g.Binary(dag.FSub, x, y) }
	product, z := g.Binary(dag.FMul, widen(x), widen(y)), widen(z)
	sum := g.Binary(dag.FAdd, product, z)
	if k == ir.KindHalf {
		return sum // in whose range the sum is either exact or far from a tie
	}
	// Knuth's two-sum finds what was lost. If anything was, the odd one of the two neighbouring doubles is taken.
	ofZ := sub(sum, product)
	lost := g.Binary(dag.FAdd, sub(product, sub(sum, ofZ)), sub(z, ofZ))
	bits := b.asInt(sum)
	inward := g.Binary(dag.Add, bits, g.WithConst(dag.Sra, g.Binary(dag.Xor, bits, b.asInt(lost)), 63))
	odd := g.Unary(dag.Bitcast, dag.F64, g.WithConst(dag.Or, inward, 1))
	return g.Select(g.FSetCC(lost, g.Const(dag.F64, 0), cond.Less|cond.Greater), odd, sum)
}

// floatExtreme builds the six minimums and maximums. All take -0 as less than +0.
func (b *Builder) floatExtreme(id ir.Intrinsic, k ir.Kind, x, y dag.SDValue, flags ir.Flags) dag.SDValue {
	g, order, merge := b.g, cond.Less, dag.Or
	if id == ir.MaxNum || id == ir.Maximum || id == ir.MaximumNum {
		order, merge = cond.Greater, dag.And
	}
	constant := func(v dag.SDValue) float64 {
		if bits, isConst := g.ConstOf(v); isConst && !isCarried(k) {
			return dag.FloatOf(g.TypeOf(v), bits)
		}
		return math.NaN()
	}
	if !math.IsNaN(constant(y)) {
		x, y = y, x
	}
	// This is x if the two are equal or unordered.
	extreme, known := g.Select(b.compareFloats(k, y, x, order), y, x), constant(x)
	if winsTies := !math.IsNaN(known) && (known != 0 || math.Signbit(known) == (order == cond.Less)); !winsTies && flags&ir.NoSignedZeros == 0 {
		merged := g.Unary(dag.Bitcast, g.TypeOf(x), g.Binary(merge, b.asInt(x), b.asInt(y)))
		extreme = g.Select(b.compareFloats(k, x, y, cond.Equal), merged, extreme)
	}
	switch {
	case flags&ir.NoNaNs != 0:
	case id == ir.Minimum, id == ir.Maximum:
		return g.Select(b.isNaN(k, y), y, extreme)
	case math.IsNaN(known):
		return g.Select(b.isNaN(k, x), y, extreme)
	}
	return extreme
}

// saturate converts a float to the nearest integer of a type, towards zero, and a NaN to 0.
func (b *Builder) saturate(t dag.Type, k ir.Kind, x dag.SDValue, signed bool) dag.SDValue {
	g, zero := b.g, b.g.Const(t, 0)
	x = g.Unary(dag.Freeze, g.TypeOf(x), x)
	op, power, greatest := dag.FToU, int(t), b.greatest(t, signed)
	if signed {
		op, power = dag.FToS, power-1
	}
	v := g.Select(b.compareFloats(k, x, b.powerOfTwo(k, power, false), cond.Greater|cond.Equal), greatest, b.floatToInteger(op, t, k, x))
	if !signed {
		return g.Select(b.compareFloats(k, x, b.floatConst(k, 0), cond.Greater), v, zero)
	}
	v = g.Select(b.compareFloats(k, x, b.powerOfTwo(k, power, true), cond.Less|cond.Equal), g.WithConst(dag.Xor, greatest, -1), v)
	return g.Select(b.isNaN(k, x), zero, v)
}

var reducedExtremes = map[ir.Intrinsic]ir.Intrinsic{
	ir.ReduceFMin: ir.MinNum, ir.ReduceFMax: ir.MaxNum, ir.ReduceFMinimum: ir.Minimum, ir.ReduceFMaximum: ir.Maximum,
}

// reduceFloats is one step of a reduction.
func (b *Builder) reduceFloats(in *ir.Inst, x, y dag.SDValue) dag.SDValue {
	id, k := ir.Intrinsic(in.Imm), in.Type.Kind()
	if extreme, isExtreme := reducedExtremes[id]; isExtreme {
		return b.floatFunction(extreme, k, floatTypes[k], in.Flags, []dag.SDValue{x, y})
	}
	return b.arithmetic(reductionOps[id], k, x, y)
}
