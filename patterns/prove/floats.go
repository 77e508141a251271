package prove

import (
	"fmt"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// fractionBits returns how many bits of a float lie below its exponent.
func fractionBits(t dag.Type) int {
	if t == dag.F32 {
		return 23
	}
	return 52
}

// toFloat converts bits, or with a way of rounding a number or another float.
func (c *claim) toFloat(t dag.Type, rounding string, x term) term {
	return c.sorted(-t.Bits(), fmt.Sprintf("(_ to_fp %d %d)%s", t.Bits()-1-fractionBits(t), fractionBits(t)+1, rounding), x)
}

const nearest = " RNE"

func (c *claim) asFloat(x value) term {
	if float := c.floats[x.bits]; float != no {
		return float
	} else if n := c.at(x.bits); n.op == "bvxor" && n.args[1] == literal(n.width, 1<<(n.width-1)) {
		return c.apply("fp.neg", c.asFloat(value{bits: n.args[0]}))
	} else if x.bits.size() == 32 {
		return c.toFloat(dag.F32, "", x.bits)
	}
	return c.toFloat(dag.F64, "", x.bits)
}

func (c *claim) isNaN(x value) term {
	if !x.typ.IsFloat() {
		return no
	}
	return c.apply("fp.isNaN", c.asFloat(x))
}

// known returns a value whose bits are those of a float. Later operations take the float, and need not go through the bits.
func (c *claim) known(t dag.Type, bits, float term, anyNaN bool) value {
	c.floats[bits] = float
	return value{typ: t, bits: bits, anyNaN: anyNaN}
}

// rounded returns the result of arithmetic. SMT-LIB has one NaN, and here it has any of a NaN's bits.
func (c *claim) rounded(t dag.Type, float term) value {
	w, fraction := t.Bits(), fractionBits(t)
	some := c.unspecified(w, float)
	nan := c.bitOr(c.bitOr(some, literal(w, dag.LowMask(w-1)&^dag.LowMask(fraction))), c.number(w, c.isZero(c.field(some, 0, fraction))))
	return c.known(t, c.ite(c.apply("fp.isNaN", float), nan, c.sorted(w, "fp.to_ieee_bv", float)), float, true)
}

// withEitherZero leaves the sign of v unspecified if it is a zero.
func (c *claim) withEitherZero(v value) value {
	sign := c.unspecified(v.bits.size(), v.bits)
	either := c.choose(c.apply("fp.isZero", c.asFloat(v)), defined(v.typ, c.bitAnd(sign, like(sign, 1<<(sign.size()-1)))), v)
	either.poison, either.anyNaN, either.choice = v.poison, v.anyNaN, sign
	return either
}

// contracted lets a sum or a difference v take a product without rounding it, if both may be contracted.
func (c *claim) contracted(op dag.Op, v, x, y value) value {
	negated := func(v value) value { return c.floating(dag.FNeg, v.typ, v, v, v) }
	var fused value
	switch {
	case op == dag.FMul:
		v.factors = []value{x, y}
		return v
	case op == dag.FAdd && x.factors != nil:
		fused = c.floating(dag.FMA, v.typ, x.factors[0], x.factors[1], y)
	case op == dag.FAdd && y.factors != nil:
		fused = c.floating(dag.FMA, v.typ, y.factors[0], y.factors[1], x)
	case op == dag.FSub && x.factors != nil:
		fused = c.floating(dag.FMA, v.typ, x.factors[0], x.factors[1], negated(y))
	case op == dag.FSub && y.factors != nil:
		fused = c.floating(dag.FMA, v.typ, negated(y.factors[0]), y.factors[1], x)
	default:
		return v
	}
	fuses := c.unspecified(0, fused.bits)
	c.choices[len(c.choices)-1].guess = yes
	either := c.choose(fuses, fused, v)
	either.poison, either.anyNaN = v.poison, true
	return either
}

// byOutcome compares x and y, and picks by the outcome's place among the bits of a cond.Float.
func (c *claim) byOutcome(x, y value, pick func(i int) term) term {
	is := func(order string) term { return c.apply(order, c.asFloat(x), c.asFloat(y)) }
	return c.ite(is("fp.eq"), pick(0), c.ite(is("fp.gt"), pick(1), c.ite(is("fp.lt"), pick(2), pick(3))))
}

var arithmetic = map[dag.Op]string{
	dag.FAdd: "fp.add", dag.FSub: "fp.sub", dag.FMul: "fp.mul", dag.FDiv: "fp.div", dag.FSqrt: "fp.sqrt", dag.FMA: "fp.fma",
}

func (c *claim) floating(op dag.Op, t dag.Type, x, y, z value) value {
	w := t.Bits()
	sign := literal(w, 1<<(w-1))
	switch op {
	case dag.FNeg:
		return c.known(t, c.bitXor(x.bits, sign), c.apply("fp.neg", c.asFloat(x)), x.anyNaN)
	case dag.FAbs:
		return c.known(t, c.bitAnd(x.bits, c.bitNot(sign)), c.apply("fp.abs", c.asFloat(x)), false)
	case dag.CopySign:
		return defined(t, c.merge(sign, y.bits, x.bits))
	case dag.FSetCC:
		c.needTest(z, 0, cond.Code(cond.NumFloats-1))
		return defined(t, c.number(w, c.byOutcome(x, y, func(i int) term { return c.bit(z.bits, i) })))
	case dag.FExt, dag.FTrunc:
		return c.rounded(t, c.toFloat(t, nearest, c.asFloat(x)))
	case dag.SToF, dag.UToF:
		// One more bit makes every integer signed, and keeps i1 from Z3, which cannot convert it.
		how := signed
		if op == dag.UToF {
			how = unsigned
		}
		return c.rounded(t, c.toFloat(t, nearest, c.resize(how, c.exact(how, x), 65)))
	case dag.FToS, dag.FToU:
		return c.truncated(op, t, x)
	case dag.FRem:
		giveUp("the operation %s has no SMT form", op)
	}
	var args []term
	for _, arg := range []value{x, y, z}[:len(op.Info().Signature)-1] {
		args = append(args, c.asFloat(arg))
	}
	return c.rounded(t, c.apply(arithmetic[op]+nearest, args...))
}

// truncated converts a float to an integer by shifting its significand. SMT-LIB's own
// conversions are unspecified out of range, which Z3 models with functions that slow it down.
func (c *claim) truncated(op dag.Op, t dag.Type, x value) value {
	from, fraction := x.typ.Bits(), fractionBits(x.typ)
	exponentBits := from - 1 - fraction
	const wide = 66 // holds any integer of 64 bits, or its negation
	exponent := c.sub(c.resize(unsigned, c.field(x.bits, fraction, exponentBits), 64), word(1<<(exponentBits-1)-1))
	significand := c.join(literal(63-fraction, 0), c.field(x.bits, 0, fraction), literal(1, 1))
	magnitude := c.resize(unsigned, c.apply("bvlshr", significand, c.sub(word(63), exponent)), wide)
	whole, how := c.ite(c.isNegative(x.bits), c.negate(magnitude), magnitude), signed
	if op == dag.FToU {
		how = unsigned
	}
	bits := c.field(whole, 0, t.Bits())
	return value{typ: t, bits: bits, poison: c.or(c.less(word(63), exponent), c.not(c.equal(whole, c.resize(how, bits, wide))))}
}
