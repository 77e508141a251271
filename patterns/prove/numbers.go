package prove

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/table"
)

func word[T int | int64 | uint64](k T) term { return literal(64, k) }

func (c *claim) isTrue(x term) term { return c.not(c.isZero(64, x)) }

func (c *claim) assumeGuard(s *scope, guard table.TermID) {
	if guard != 0 {
		c.assume(c.isTrue(c.evaluate(s, guard)))
	}
}

func (c *claim) feature(i int64) term { return c.freeTruth("has_", c.table.Features[i]) }

// evaluate is the SMT form of table.Env.Eval.
func (c *claim) evaluate(s *scope, id table.TermID) term {
	t := &c.table.Terms[id]
	f, args := table.Func(t.Code), table.In(c.table.Terms, t.Args)
	switch {
	case t.Kind == table.Number:
		return word(t.Value)
	case t.Kind == table.Read:
		return s.numbers[t.Slot]
	case f == table.Has:
		return c.number(64, c.feature(args[0].Value))
	case f == table.Late, f == table.OptSize:
		return c.number(64, c.freeTruth(table.FuncInfo[f].Name))
	case f == table.Native:
		return c.number(64, c.freeTruth("native_", dag.Op(args[1].Value).String(), "_", s.values[args[0].Slot].typ.String()))
	case f >= table.Unsigned && f < table.Native:
		return c.about(f, s, args[0].Slot)
	}
	var operands [3]term
	for i := range args {
		operands[i] = c.evaluate(s, table.TermID(t.Args.Start)+table.TermID(i))
	}
	return c.call(f, operands[0], operands[1])
}

// about returns what a guard can learn of a value. An analysis may say anything that is true of it, unless it is poison.
func (c *claim) about(f table.Func, s *scope, slot uint8) term {
	v := s.values[slot]
	w := widthOf(v.typ)
	fact := func(width int) term { return c.free(width, table.FuncInfo[f].Name, slot, s.owner) }
	switch f {
	case table.Unsigned:
		return c.resize(unsigned, v.bits, w, 64)
	case table.Width:
		return word(v.typ.Bits())
	case table.Zeros:
		c.assume(c.or(v.poison, c.isZero(w, c.apply("bvand", fact(w), v.bits))))
		return c.resize(signed, fact(w), w, 64)
	case table.KnownOnes:
		c.assume(c.or(v.poison, c.equal(c.apply("bvand", fact(w), v.bits), fact(w))))
		return c.resize(signed, fact(w), w, 64)
	case table.Signs:
		n := c.resize(unsigned, fact(7), 7, 64)
		top := c.apply("bvashr", c.resize(signed, v.bits, w, 64), c.apply("bvsub", word(w), n))
		c.assume(c.and(c.isTrue(n), c.apply("bvule", n, word(w)), c.or(v.poison, c.isZero(64, top), c.equal(top, word(-1)))))
		return n
	case table.Align:
		align, address := c.apply("bvshl", word(1), c.resize(unsigned, fact(6), 6, 64)), c.resize(unsigned, v.bits, w, 64)
		if v.address != "" {
			address = c.resize(unsigned, v.address, v.addressWidth, 64)
		}
		c.assume(c.isZero(64, c.apply("bvand", address, c.apply("bvsub", align, word(1)))))
		return align
	}
	return c.resize(unsigned, fact(1), 1, 64)
}

// In these, X and Y stand for the arguments.
var (
	predicates = map[table.Func]string{
		table.OrElse: "(distinct (bvor X Y) ZERO)", table.AndAlso: "(and (distinct X ZERO) (distinct Y ZERO))", table.Not: "(= X ZERO)",
		table.Equal: "(= X Y)", table.NotEqual: "(distinct X Y)", table.Below: "(bvult X Y)",
		table.Less: "(bvslt X Y)", table.LessEqual: "(bvsle X Y)", table.Greater: "(bvsgt X Y)", table.GreaterEqual: "(bvsge X Y)",
		table.IsPow2: "(and (distinct X ZERO) (= (bvand X (bvsub X ONE)) ZERO))",
		table.IsMask: "(and (distinct X ZERO) (= (bvand X (bvadd X ONE)) ZERO))",
		table.IsRun:  "(and (distinct X ZERO) (= (bvand X (bvadd X (bvand X (bvneg X)))) ZERO))",
		table.Fits:   "(= X " + signExtension + ")",
	}
	functions = map[table.Func]string{
		table.Plus: "(bvadd X Y)", table.Minus: "(bvsub X Y)", table.Times: "(bvmul X Y)", table.Negate: "(bvneg X)",
		table.Quotient: "(bvudiv X Y)", table.Remainder: "(bvurem X Y)",
		table.BitAnd: "(bvand X Y)", table.BitOr: "(bvor X Y)", table.BitXor: "(bvxor X Y)", table.Complement: "(bvnot X)",
		table.ShiftLeft: "(bvshl X Y)", table.ShiftRight: "(bvlshr X Y)", table.Mask: "(bvnot (bvshl (bvnot ZERO) X))",
		table.Min: "(ite (bvslt X Y) X Y)", table.Max: "(ite (bvsgt X Y) X Y)", table.Abs: "(ite (bvslt X ZERO) (bvneg X) X)",
		table.SignExtend: signExtension,
	}
)

const signExtension = "(bvashr (bvshl X (bvsub (_ bv64 64) Y)) (bvsub (_ bv64 64) Y))"

// call is the SMT form of table.Apply, and of the logical operators.
func (c *claim) call(f table.Func, x, y term) term {
	switch f {
	case table.Ones:
		return c.ones(64, x)
	case table.Ctz:
		return c.trailingZeros(64, x)
	case table.Log2:
		return c.apply("bvsub", word(63), c.leadingZeros(64, x))
	case table.Invert, table.Swap, table.IsSigned, table.IsEquality, table.ToUnsigned, table.FloatSwap:
		return c.tabulated(f, x)
	case table.Inverse:
		result := x
		for range 5 {
			result = c.let("(bvmul %[1]s (bvsub %s (bvmul %s %[1]s)))", result, word(2), x)
		}
		return result
	case table.ArmImm:
		return c.number(64, c.isArmImm(c.field(x, 0, 32)))
	case table.ArmImmPart:
		return c.resize(signed, c.armImmPart(c.field(x, 0, 32)), 32, 64)
	case table.ThumbImm:
		return c.number(64, c.isThumbImm(c.field(x, 0, 32)))
	case table.ThumbImmPart:
		return c.resize(signed, c.thumbImmPart(c.field(x, 0, 32)), 32, 64)
	case table.VfpImm:
		return c.ite(c.equal(y, word(64)), c.vfpImm(x, y, dag.F64), c.vfpImm(x, y, dag.F32))
	}
	with := func(text string) term {
		if y == "" {
			y = x
		}
		return c.let("(let ((X %s) (Y %s) (ZERO %s) (ONE %s)) %s)", x, y, word(0), word(1), text)
	}
	if predicates[f] != "" {
		return c.number(64, with(predicates[f]))
	} else if functions[f] == "" {
		giveUp("the function %s has no SMT form", table.FuncInfo[f].Name)
	}
	return with(functions[f])
}

// tabulated returns a function of a test, by asking Go about each. Of any other number it may be anything.
func (c *claim) tabulated(f table.Func, x term) term {
	result := c.free(64, "any", len(c.declarations))
	for test := range int64(cond.NumCodes) {
		result = c.ite(c.equal(x, word(test)), word(table.Apply(f, test, 0, 0)), result)
	}
	return result
}

func armWindow(rotation int) uint64 { return uint64(bits.RotateLeft32(0xff, rotation)) }

func (c *claim) isArmImm(x term) term {
	var fits []term
	for rotation := 0; rotation < 32; rotation += 2 {
		fits = append(fits, c.isZero(32, c.apply("bvand", x, literal(32, ^armWindow(rotation)))))
	}
	return c.or(fits...)
}

func (c *claim) armImmPart(x term) term {
	result := literal(32, 0)
	for rotation := 30; rotation >= 0; rotation -= 2 {
		window := armWindow(rotation)
		result = c.ite(c.isArmImm(c.apply("bvand", x, literal(32, ^window))), c.apply("bvand", x, literal(32, window)), result)
	}
	return c.ite(c.isArmImm(x), literal(32, 0), result)
}

func (c *claim) isThumbImm(x term) term {
	within := func(mask uint64) term { return c.isZero(32, c.apply("bvand", x, literal(32, ^mask))) }
	repeats := c.or(within(0x00ff00ff), within(0xff00ff00), c.equal(c.field(x, 0, 8), c.field(x, 8, 8)))
	fits := []term{c.and(c.equal(c.field(x, 0, 16), c.field(x, 16, 16)), repeats)}
	for shift := range 25 {
		fits = append(fits, within(0xff<<shift))
	}
	return c.or(fits...)
}

func (c *claim) thumbImmPart(x term) term {
	lowest := c.apply("bvand", x, c.apply("bvneg", x))
	part := c.apply("bvand", x, c.apply("bvsub", c.apply("bvshl", lowest, literal(32, 8)), lowest))
	return c.ite(c.isThumbImm(x), literal(32, 0), c.ite(c.isThumbImm(c.apply("bvxor", x, part)), part, literal(32, 0)))
}

func (c *claim) vfpImm(x, width term, t dag.Type) term {
	fraction := fractionBits(t)
	exponentBits := t.Bits() - 1 - fraction
	bias, exponent := 1<<(exponentBits-1)-1, c.field(x, fraction, exponentBits)
	fits := c.and(c.isZero(fraction-4, c.field(x, 0, fraction-4)),
		c.apply("bvuge", exponent, literal(exponentBits, bias-3)), c.apply("bvule", exponent, literal(exponentBits, bias+4)))
	sign := c.field(c.apply("bvlshr", x, c.apply("bvsub", width, word(1))), 0, 1)
	return c.ite(fits, c.resize(unsigned, c.apply("concat", sign, c.field(x, fraction-4, 7)), 8, 64), word(-1))
}
