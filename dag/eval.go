package dag

import (
	"math"
	"math/bits"

	"github.com/llc-go/llc-go/internal/cond"
)

// Eval computes an operation from Add to Holds, other than Part, on constants of at
// most 64 bits. t is the type of the result and from that of x. It reports false
// if the result is poison or the operation undefined. Unspecified bits are 0.
func Eval(op Op, t, from Type, x, y, z int64) (result int64, defined bool) {
	switch {
	case op <= SubB:
		result, defined = evalInt(op, t, x, y, z)
	case op <= SMulO:
		result, defined = truth(evalTest(op, from, x, y, z)), true
	case op <= Bitcast:
		result, defined = evalMove(op, from, x, y, z), true
	case op <= UToF:
		result, defined = evalFloat(op, t, from, x, y, z)
	default:
		result, defined = evalFlags(op, from, x, y, z), true
	}
	return t.Wrap(result), defined
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func pick(first bool, x, y int64) int64 {
	if first {
		return x
	}
	return y
}

func evalInt(op Op, t Type, x, y, z int64) (int64, bool) {
	width, ux, uy := uint64(t), uint64(x)&t.Mask(), uint64(y)&t.Mask()
	least := int64(-1) << (width - 1)
	switch op {
	case Add, AddC:
		return x + y + z, true
	case Sub, SubB:
		return x - y - z, true
	case Mul:
		return x * y, true
	case MulHU:
		high, low := bits.Mul64(ux, uy)
		return int64(high<<(64-width) | low>>width), true
	case MulHS:
		high, _ := evalInt(MulHU, t, x, y, 0)
		return high - x>>63&y - y>>63&x, true
	case UDiv, URem:
		if y == 0 {
			return 0, false
		}
		return pick(op == UDiv, int64(ux/uy), int64(ux%uy)), true
	case SDiv, SRem:
		if y == 0 || x == least && y == -1 {
			return 0, false
		}
		return pick(op == SDiv, x/y, x%y), true
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	case Shl:
		return x << uy, uy < width
	case Srl:
		return int64(ux >> uy), uy < width
	case Sra:
		return x >> uy, uy < width
	case Rotl, Rotr:
		return evalInt(op+Fshl-Rotl, t, x, x, y)
	case Fshl:
		n := uint64(z) & t.Mask() % width
		return int64(ux<<n | uy>>(width-n)), true
	case Fshr:
		n := uint64(z) & t.Mask() % width
		return int64(ux<<(width-n) | uy>>n), true
	case SMin:
		return min(x, y), true
	case SMax:
		return max(x, y), true
	case UMin:
		return int64(min(ux, uy)), true
	case UMax:
		return int64(max(ux, uy)), true
	case Abs:
		return max(x, -x), true
	case Ctlz, CtlzNZ:
		return int64(width) - int64(bits.Len64(ux)), x != 0 || op == Ctlz
	case Cttz, CttzNZ:
		return int64(min(bits.TrailingZeros64(ux), int(width))), x != 0 || op == Cttz
	case Ctpop:
		return int64(bits.OnesCount64(ux)), true
	case BSwap:
		return int64(bits.ReverseBytes64(ux) >> (64 - width)), true
	case BitReverse:
		return int64(bits.Reverse64(ux) >> (64 - width)), true
	case UAddSat:
		return pick(evalTest(Carry, t, x, y, 0), -1, x+y), true
	case USubSat:
		return pick(ux < uy, 0, x-y), true
	case SAddSat:
		return pick(evalTest(SAddO, t, x, y, 0), ^least^x>>63, x+y), true
	}
	return pick(evalTest(SSubO, t, x, y, 0), ^least^x>>63, x-y), true
}

func evalTest(op Op, t Type, x, y, z int64) bool {
	switch op {
	case SetCC:
		return holds(subFlags(t, x, y, 0), cond.Code(z))
	case Carry:
		return addFlags(t, x, y, z)&FlagC != 0
	case Borrow:
		return holds(subFlags(t, x, y, z), cond.ULT)
	case SBorrow:
		return holds(subFlags(t, x, y, z), cond.SLT)
	case SAddO:
		return addFlags(t, x, y, 0)&FlagV != 0
	case SSubO:
		return subFlags(t, x, y, 0)&FlagV != 0
	case UMulO:
		high, _ := evalInt(MulHU, t, x, y, 0)
		return t.Wrap(high) != 0
	}
	high, _ := evalInt(MulHS, t, x, y, 0)
	return t.Wrap(high) != t.Wrap(x*y)>>63
}

func evalMove(op Op, from Type, x, y, z int64) int64 {
	switch op {
	case Select:
		return pick(x != 0, y, z)
	case ZExt, AnyExt:
		return x & int64(from.Mask())
	case Pair:
		return x&int64(from.Mask()) | y<<from
	}
	return x
}

// FloatOf returns the value of a float constant of type t.
func FloatOf(t Type, k int64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(k)))
	}
	return math.Float64frombits(uint64(k))
}

// FloatBits returns the constant of type t that is nearest to v. Every NaN
// becomes the same one, so that the result does not depend on the host.
func FloatBits(t Type, v float64) int64 {
	switch {
	case v != v:
		return pick(t == F32, 0x7fc00000, 0x7ff8<<48)
	case t == F32:
		return int64(int32(math.Float32bits(float32(v))))
	}
	return int64(math.Float64bits(v))
}

func compareFloats(x, y float64) cond.Float {
	switch {
	case x == y:
		return cond.Equal
	case x > y:
		return cond.Greater
	case x < y:
		return cond.Less
	}
	return cond.Unordered
}

// evalFloat works on floats in double precision, which is wide enough that rounding twice is harmless, but for FMA.
func evalFloat(op Op, t, from Type, x, y, z int64) (int64, bool) {
	a, b, sign := FloatOf(from, x), FloatOf(from, y), int64(-1)<<(t.Bits()-1)
	switch op {
	case FAdd:
		a += b
	case FSub:
		a -= b
	case FMul:
		a *= b
	case FDiv:
		a /= b
	case FRem:
		a = math.Mod(a, b)
	case FSqrt:
		a = math.Sqrt(a)
	case FMA:
		a = fusedMultiplyAdd(t, a, b, FloatOf(t, z))
	case FNeg:
		return x ^ sign, true
	case FAbs:
		return x &^ sign, true
	case CopySign:
		return x&^sign | y&sign, true
	case FSetCC:
		return truth(compareFloats(a, b)&cond.Float(z) != 0), true
	case FToS:
		limit := math.Ldexp(1, int(t)-1)
		return int64(a), math.Trunc(a) >= -limit && a < limit
	case FToU:
		return int64(uint64(max(a, 0))), a > -1 && a < math.Ldexp(1, int(t))
	case SToF:
		if a = float64(x); t == F32 {
			a = float64(float32(x))
		}
	case UToF:
		if a = float64(uint64(x) & from.Mask()); t == F32 {
			a = float64(float32(uint64(x) & from.Mask()))
		}
	}
	return FloatBits(t, a), true
}

// fusedMultiplyAdd rounds a single-precision sum to odd, so that rounding it again is right.
func fusedMultiplyAdd(t Type, a, b, c float64) float64 {
	sum := math.FMA(a, b, c)
	if t == F64 || math.IsInf(sum, 0) || sum != sum {
		return sum
	}
	product := float64(a * b) // exact
	fromC := sum - product
	if lost := (product - (sum - fromC)) + (c - fromC); lost != 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

func nzFlags(v int64) int64 { return truth(v < 0)*FlagN | truth(v == 0)*FlagZ }

func addFlags(t Type, x, y, carry int64) int64 {
	sum := t.Wrap(x + y + carry)
	return nzFlags(sum) | truth(x&y|(x|y)&^sum < 0)*FlagC | truth((x^sum)&(y^sum) < 0)*FlagV
}

func subFlags(t Type, x, y, borrow int64) int64 {
	return addFlags(t, t.Wrap(x), t.Wrap(^y), 1-borrow) ^ FlagC
}

func evalFlags(op Op, t Type, x, y, z int64) int64 {
	switch op {
	case SubFlags, SbbFlags:
		return subFlags(t, x, y, truth(z&FlagC != 0))
	case SubFlags8:
		return subFlags(I8, x, y, 0)
	case SubFlags16:
		return subFlags(I16, x, y, 0)
	case AddFlags, AdcFlags:
		return addFlags(t, x, y, truth(z&FlagC != 0))
	case NZFlags:
		return nzFlags(x)
	case SMulFlags:
		return truth(evalTest(SMulO, t, x, y, 0)) * FlagV
	case UMulFlags:
		return truth(evalTest(UMulO, t, x, y, 0)) * FlagV
	case BitFlags:
		return x >> (uint64(y) % uint64(t)) & 1 * FlagC
	case FCmpFlags:
		return z >> (8 * bits.TrailingZeros8(uint8(compareFloats(FloatOf(t, x), FloatOf(t, y))))) & 0xff
	case FlipCarry:
		return x ^ FlagC
	}
	return truth(holds(x, cond.Code(y)))
}

func holds(flags int64, c cond.Code) bool {
	n, z, borrow, v := flags&FlagN != 0, flags&FlagZ != 0, flags&FlagC != 0, flags&FlagV != 0
	even := [cond.NumCodes / 2]bool{true, z, n != v, !z && n == v, borrow, !z && !borrow, n, v, flags&FlagP != 0}
	return even[c/2] == (c&1 == 0)
}
