package build

import (
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// Each function here does one operation on any kind of float. The 16-bit kinds compute as float, whose precision is
// at least two bits more than twice theirs: rounding a sum, product, quotient or root twice then does no harm.

// floatState is what the builder keeps for floats within a function.
type floatState struct {
	strict bool // the current instruction is constrained
	x87    x87Memory
}

var isFloatOp = [ir.NumOps]bool{
	ir.FAdd: true, ir.FSub: true, ir.FMul: true, ir.FDiv: true, ir.FRem: true, ir.FNeg: true, ir.FCmp: true,
	ir.FPTrunc: true, ir.FPExt: true, ir.FPToUI: true, ir.FPToSI: true, ir.UIToFP: true, ir.SIToFP: true,
}

func (b *Builder) firstKind(in *ir.Inst) ir.Kind { return b.f.Def(b.f.Args(in)[0]).Type.Kind() }

// needsLowering reports whether an operation on floats is more than the DAG's node of the same name.
func (b *Builder) needsLowering(in *ir.Inst) bool {
	return in.Flags&ir.Strict != 0 || isCarried(in.Type.Kind()) || isCarried(b.firstKind(in))
}

// lowerFloat builds an instruction that needs lowering.
func (b *Builder) lowerFloat(in *ir.Inst, t dag.Type, x, y dag.SDValue) (v dag.SDValue) {
	to, from, op := in.Type.Kind(), b.firstKind(in), plainOps[in.Op]
	b.floats.strict = in.Flags&ir.Strict != 0
	switch x, y = b.pin(x), b.pin(y); in.Op {
	case ir.FCmp:
		v = b.fromBool(b.pin(b.testFloats(from, x, y, cond.Float(in.Imm), in.Flags&ir.Signalling != 0)))
	case ir.FNeg:
		v = b.negateFloat(to, x)
	case ir.FPExt, ir.FPTrunc:
		v = b.pin(b.convertFloat(to, from, x))
	case ir.FPToSI, ir.FPToUI:
		v = b.pin(b.floatToInteger(op, t, from, x))
	case ir.SIToFP, ir.UIToFP:
		v = b.pin(b.integerToFloat(op, to, x))
	default:
		v = b.pin(b.arithmetic(op, to, x, y))
	}
	b.floats.strict = false
	return v
}

// hasFloatUnit reports whether the target's rules for floats may be used.
func (b *Builder) hasFloatUnit() bool { return b.Legal&dag.SetF32 != 0 }

// byFloatRule is byRule, but gives 0 if floats are soft.
func (b *Builder) byFloatRule(name string, t dag.Type, args ...dag.SDValue) dag.SDValue {
	if !b.hasFloatUnit() || !b.selector.HasIntrinsic(name) {
		return 0
	}
	return b.byRule(name, t, args...)
}

// arithmetic is an operation from FAdd to FRem.
func (b *Builder) arithmetic(op dag.Op, k ir.Kind, x, y dag.SDValue) dag.SDValue {
	switch {
	case isShort(k):
		return b.convertFloat(k, ir.KindFloat, b.g.Binary(op, b.toSingle(k, x), b.toSingle(k, y)))
	case !isCarried(k):
		return b.g.Binary(op, x, y)
	case op == dag.FRem:
		return b.callMath("fmod", k, x, y)
	case k == ir.KindFP80:
		return b.onX87("x87."+op.String(), x, y)
	}
	t := ir.Type(k)
	return b.callTyped(dag.PureCall, routineName(op, t, t), t, typed{t, x}, typed{t, y})
}

func (b *Builder) negateFloat(k ir.Kind, x dag.SDValue) dag.SDValue {
	if isCarried(k) {
		return b.g.Binary(dag.Xor, x, b.signBit(floatTypes[k]))
	}
	return b.g.Unary(dag.FNeg, floatTypes[k], x)
}

// compareFloats raises no exception for a quiet NaN.
func (b *Builder) compareFloats(k ir.Kind, x, y dag.SDValue, c cond.Float) dag.SDValue {
	return b.testFloats(k, x, y, c, false)
}

func (b *Builder) testFloats(k ir.Kind, x, y dag.SDValue, c cond.Float, signalling bool) dag.SDValue {
	switch {
	case c == 0, c.Invert() == 0:
		return b.g.Const(dag.Bool, int64(c&1))
	case isShort(k):
		return b.testFloats(ir.KindFloat, b.toSingle(k, x), b.toSingle(k, y), c, signalling)
	case k == ir.KindFP80:
		return b.compareOnX87(x, y, c, signalling)
	case b.floats.strict:
		return b.compareStrictly(k, x, y, c, signalling)
	}
	return b.comparePlainly(k, x, y, c)
}

// comparePlainly compares floats, doubles or fp128s, with no regard for exceptions. The library has six tests.
func (b *Builder) comparePlainly(k ir.Kind, x, y dag.SDValue, c cond.Float) dag.SDValue {
	g, t := b.g, ir.Type(k)
	if !isCarried(k) {
		return g.FSetCC(x, y, c)
	}
	switch r, exists := libgccTests[c]; {
	case exists:
		order := b.callTyped(dag.PureCall, strings.Replace(r.Name, "F", modeOf(t), 1), ir.I32, typed{t, x}, typed{t, y})
		return g.SetCC(order, g.Const(dag.I32, 0), r.Test)
	case c == cond.Less|cond.Greater:
		return g.Binary(dag.Or, b.comparePlainly(k, x, y, cond.Less), b.comparePlainly(k, x, y, cond.Greater))
	}
	return g.WithConst(dag.Xor, b.comparePlainly(k, x, y, c.Invert()), 1)
}

func (b *Builder) isNaN(k ir.Kind, x dag.SDValue) dag.SDValue {
	if isCarried(k) {
		return b.isClass(k, x, allNaNs)
	}
	return b.g.FSetCC(x, x, cond.Unordered)
}

// toSingle extends a 16-bit float. A signalling NaN may stay one.
func (b *Builder) toSingle(k ir.Kind, x dag.SDValue) dag.SDValue {
	g := b.g
	if k == ir.KindBFloat {
		return g.Unary(dag.Bitcast, dag.F32, g.WithConst(dag.Shl, g.Unary(dag.AnyExt, dag.I32, x), 16))
	}
	extend := dag.AnyExt
	if b.floats.strict { // F16C converts the upper half too, which must then raise nothing
		extend = dag.ZExt
	}
	if g.At(x).Op != dag.Const {
		if v := b.byFloatRule(halfExtension, dag.F32, g.Unary(extend, dag.I32, x)); v != 0 {
			return v
		}
	}
	return g.Unary(dag.Bitcast, dag.F32, b.halfToSingle(g.Unary(dag.Freeze, dag.I16, x)))
}

// convertFloat is fpext or fptrunc.
func (b *Builder) convertFloat(to, from ir.Kind, x dag.SDValue) dag.SDValue {
	op := dag.FExt
	if to < from {
		op = dag.FTrunc
	}
	switch {
	case to == from:
		return x
	case isShort(from):
		x = b.toSingle(from, x)
		if b.floats.strict { // to quieten a NaN
			x = b.g.Binary(dag.FMul, x, b.pin(b.floatConst(ir.KindFloat, 1)))
		}
		return b.convertFloat(to, ir.KindFloat, x)
	case isShort(to):
		if to == ir.KindHalf && from == ir.KindFloat {
			if v := b.byFloatRule(halfTruncation, dag.I32, x); v != 0 {
				return b.g.Unary(dag.Trunc, dag.I16, v)
			}
		}
		if b.floats.strict {
			b.raiseInvalid(b.isClass(from, x, signallingNaNs))
		}
		bits, f := b.encoding(from, x)
		return b.roundTo(to, bits, f, b.currentRounding())
	case max(to, from) == ir.KindFP128:
		return b.callTyped(dag.PureCall, routineName(op, ir.Type(to), ir.Type(from)), ir.Type(to), typed{ir.Type(from), x})
	case max(to, from) == ir.KindFP80:
		b.pushX87(x)
		return b.popX87(floatTypes[to])
	}
	return b.g.Unary(op, floatTypes[to], x)
}

// libraryInteger returns the narrowest integer type that holds t and that libgcc has names for.
func libraryInteger(t dag.Type) dag.Type { return 2 << log2(int64(max(t, dag.I32))-1) }

// floatToInteger is FToS or FToU.
func (b *Builder) floatToInteger(op dag.Op, t dag.Type, k ir.Kind, x dag.SDValue) dag.SDValue {
	g := b.g
	switch {
	case isShort(k):
		return b.floatToInteger(op, t, ir.KindFloat, b.toSingle(k, x))
	case t > 2*b.Word, k == ir.KindFP80 && !b.floats.strict:
		return b.wholePart(t, k, x)
	case k == ir.KindFP80 && (t < dag.I64 || t == dag.I64 && op == dag.FToS):
		if op == dag.FToU {
			return g.Unary(dag.Trunc, t, b.truncateOnX87(dag.I64, x))
		}
		return g.Unary(dag.Trunc, t, b.truncateOnX87(libraryInteger(t), x))
	case isCarried(k):
		to := ir.Int(int(libraryInteger(t)))
		return g.Unary(dag.Trunc, t, b.callTyped(dag.PureCall, routineName(op, to, ir.Type(k)), to, typed{ir.Type(k), x}))
	case b.floats.strict && op == dag.FToU && b.Legal&floatTypes[k].Set() != 0:
		if v := b.byFloatRule("strict.ftou", t, x); v != 0 {
			return v
		}
	}
	return g.Unary(op, t, x)
}

// integerToFloat is SToF or UToF.
func (b *Builder) integerToFloat(op dag.Op, k ir.Kind, x dag.SDValue) dag.SDValue {
	g, from, extend := b.g, b.g.TypeOf(x), dag.ZExt
	if op == dag.SToF {
		extend = dag.SExt
	}
	switch {
	case from > 2*b.Word, k == ir.KindBFloat && int(from) > formats[ir.KindFloat].fraction+1:
		return b.roundInteger(k, x, op == dag.SToF)
	case isShort(k): // an integer that a float cannot hold is too large for a half
		return b.convertFloat(k, ir.KindFloat, b.integerToFloat(op, ir.KindFloat, x))
	case k == ir.KindFP80 && from <= dag.I64:
		return b.integerOnX87(g.Unary(extend, dag.I64, x), op == dag.UToF && from == dag.I64)
	case isCarried(k):
		t := ir.Int(int(libraryInteger(from)))
		return b.callTyped(dag.PureCall, routineName(op, ir.Type(k), t), ir.Type(k), typed{t, g.Unary(extend, libraryInteger(from), x)})
	case b.floats.strict && op == dag.UToF: // its expansion may subtract, and so make -0 when it rounds down
		return g.Unary(dag.FAbs, floatTypes[k], g.Unary(op, floatTypes[k], x))
	}
	return g.Unary(op, floatTypes[k], x)
}
