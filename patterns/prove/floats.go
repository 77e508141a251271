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

// format returns the indices with which SMT-LIB names a type of float.
func format(t dag.Type) string {
	return fmt.Sprint(t.Bits()-1-fractionBits(t), fractionBits(t)+1)
}

func (c *claim) asFloat(x value) term {
	if x.float != "" {
		return x.float
	}
	return c.let("((_ to_fp %s) %s)", format(x.typ), x.bits)
}

func (c *claim) isNaN(x value) term {
	if !x.typ.IsFloat() {
		return no
	}
	return c.apply("fp.isNaN", c.asFloat(x))
}

// rounded returns the result of arithmetic. SMT-LIB has one NaN, and here it has any of a NaN's bits.
func (c *claim) rounded(t dag.Type, float term) value {
	w, fraction := t.Bits(), fractionBits(t)
	some := c.unspecified(w)
	nan := c.apply("bvor", some, literal(w, dag.LowMask(w-1)&^dag.LowMask(fraction)), c.number(w, c.isZero(fraction, c.field(some, 0, fraction))))
	bits := c.ite(c.apply("fp.isNaN", float), nan, c.apply("fp.to_ieee_bv", float))
	return value{typ: t, bits: bits, poison: no, float: float, anyNaN: true}
}

// withEitherZero leaves the sign of v unspecified if it is a zero.
func (c *claim) withEitherZero(v value) value {
	flip, negated := c.and(c.apply("fp.isZero", c.asFloat(v)), c.bit(c.unspecified(1), 0)), c.floating(dag.FNeg, v.typ, v, v, v)
	v.bits, v.float = c.ite(flip, negated.bits, v.bits), c.ite(flip, negated.float, c.asFloat(v))
	return v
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
	sign, rest := literal(w, 1<<(w-1)), literal(w, dag.LowMask(w-1))
	switch op {
	case dag.FNeg:
		return value{typ: t, bits: c.apply("bvxor", x.bits, sign), poison: no, float: c.apply("fp.neg", c.asFloat(x)), anyNaN: x.anyNaN}
	case dag.FAbs:
		return value{typ: t, bits: c.apply("bvand", x.bits, rest), poison: no, float: c.apply("fp.abs", c.asFloat(x))}
	case dag.CopySign:
		return defined(t, c.apply("bvor", c.apply("bvand", x.bits, rest), c.apply("bvand", y.bits, sign)))
	case dag.FSetCC:
		c.needTest(z, 0, cond.Code(cond.NumFloats-1))
		return defined(t, c.number(w, c.byOutcome(x, y, func(i int) term { return c.bit(z.bits, i) })))
	case dag.FExt, dag.FTrunc:
		return c.rounded(t, c.let("((_ to_fp %s) RNE %s)", format(t), c.asFloat(x)))
	case dag.SToF, dag.UToF:
		// One more bit makes every integer signed, and keeps i1 from Z3, which cannot convert it.
		how, from := signed, x.typ.Bits()
		if op == dag.UToF {
			how = unsigned
		}
		return c.rounded(t, c.let("((_ to_fp %s) RNE %s)", format(t), c.resize(how, x.bits, from, 65)))
	case dag.FToS, dag.FToU:
		return c.truncated(op, t, x)
	case dag.FRem:
		giveUp("the operation %s has no SMT form", op)
	}
	args := []term{"RNE"}
	for _, arg := range []value{x, y, z}[:len(op.Info().Signature)-1] {
		args = append(args, c.asFloat(arg))
	}
	return c.rounded(t, c.apply(arithmetic[op], args...))
}

// truncated converts a float to an integer by shifting its significand. SMT-LIB's own
// conversions are unspecified out of range, which Z3 models with functions that slow it down.
func (c *claim) truncated(op dag.Op, t dag.Type, x value) value {
	const wide = 128 // holds any significand, shifted by less than 64
	w, from, fraction := t.Bits(), x.typ.Bits(), fractionBits(x.typ)
	exponentBits := from - 1 - fraction
	bias := 1<<(exponentBits-1) - 1
	exponent := c.apply("bvsub", c.resize(unsigned, c.field(x.bits, fraction, exponentBits), exponentBits, wide), literal(wide, bias))
	significand := c.resize(unsigned, c.apply("concat", "#b1", c.field(x.bits, 0, fraction)), fraction+1, wide)
	magnitude := c.ite(c.bit(exponent, wide-1), literal(wide, 0), c.apply("bvlshr", c.apply("bvshl", significand, exponent), literal(wide, fraction)))
	exact, how := c.ite(c.bit(x.bits, from-1), c.apply("bvneg", magnitude), magnitude), signed
	if op == dag.FToU {
		how = unsigned
	}
	bits := c.field(exact, 0, w)
	return value{typ: t, bits: bits, poison: c.or(c.apply("bvsge", exponent, literal(wide, 64)), c.not(c.equal(exact, c.resize(how, bits, w, wide))))}
}
