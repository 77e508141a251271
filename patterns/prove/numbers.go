package prove

import (
	"fmt"
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/table"
)

// meets returns whether a guard is absent or true.
func (c *claim) meets(s *scope, guard table.TermID) term {
	if guard == 0 {
		return yes
	}
	return c.isTrue(c.evaluate(s, guard))
}

func (c *claim) feature(i int64) term { return c.free(0, "has "+c.table.Features[i]) }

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
		return c.number(64, c.free(0, table.FuncInfo[f].Name))
	case f == table.Native:
		return c.number(64, c.free(0, fmt.Sprint("native ", args[1].Value, s.values[args[0].Slot].typ)))
	case f >= table.Unsigned && f < table.Native:
		return c.about(f, s.values[args[0].Slot], fmt.Sprint(table.FuncInfo[f].Name, args[0].Slot))
	}
	operands := [3]term{word(0), word(0)}
	for i := range args {
		operands[i] = c.evaluate(s, table.TermID(t.Args.Start)+table.TermID(i))
	}
	return c.confirmedCall(f, operands[0], operands[1])
}

// confirmedCall is call, with a note for the evaluator to confirm in a counterexample.
func (c *claim) confirmedCall(f table.Func, x, y term) term {
	result := c.call(f, x, y)
	c.calls = append(c.calls, call{f, x, y, result})
	return result
}

// about returns what a guard can learn of a value. An analysis may say anything that is true of each lane, unless that is poison.
func (c *claim) about(f table.Func, v value, name string) term {
	t := v.typ.Lane()
	ofEach := func(holds func(lane value) term) {
		for _, lane := range v.asLanes() {
			c.assume(c.or(lane.poison, holds(lane)))
		}
	}
	switch f {
	case table.Unsigned:
		return c.asWord(unsigned, v.asLanes()[0])
	case table.Width:
		return c.widthOf(t)
	case table.NumLanes:
		return word(len(v.asLanes()))
	case table.Zeros, table.KnownOnes:
		known := defined(t, c.free(sizeOf(t), name))
		ofEach(func(lane value) term {
			if f == table.KnownOnes {
				lane.bits = c.bitNot(lane.bits)
			}
			return c.isZero(c.bitAnd(c.exact(unsigned, known), lane.bits))
		})
		return c.asWord(signed, known)
	case table.Signs:
		n := c.resize(unsigned, c.free(countWidth, name), 64)
		c.assume(c.isTrue(n), c.atMost(n, c.widthOf(t)))
		top := c.apply("bvshl", word(-1), c.sub(c.widthOf(t), n))
		ofEach(func(lane value) term {
			signs := c.bitAnd(c.asWord(signed, lane), top)
			return c.or(c.isZero(signs), c.equal(signs, top))
		})
		return n
	case table.Align:
		shift, address := c.resize(unsigned, c.free(6, name), 64), v.address
		if address == no {
			address = v.bits
		}
		c.assume(c.isZero(c.bitAnd(c.resize(unsigned, address, 64), c.lowMask(shift))))
		return c.apply("bvshl", word(1), shift)
	}
	return c.number(64, c.free(0, name))
}

var plainFunctions = map[table.Func]string{
	table.Plus: "bvadd", table.Minus: "bvsub", table.Times: "bvmul", table.Quotient: "bvudiv", table.Remainder: "bvurem",
	table.BitAnd: "bvand", table.BitOr: "bvor", table.BitXor: "bvxor", table.ShiftLeft: "bvshl", table.ShiftRight: "bvlshr",
}

// call is the SMT form of table.Apply, and of the logical operators.
func (c *claim) call(f table.Func, x, y term) term {
	if operator := plainFunctions[f]; operator != "" {
		return c.apply(operator, x, y)
	}
	switch f {
	case table.Negate:
		return c.negate(x)
	case table.Complement:
		return c.bitNot(x)
	case table.Mask:
		return c.lowMask(x)
	case table.Min:
		return c.ite(c.less(x, y), x, y)
	case table.Max:
		return c.ite(c.less(x, y), y, x)
	case table.Abs:
		return c.ite(c.isNegative(x), c.negate(x), x)
	case table.SignExtend:
		spare := c.sub(word(64), y)
		return c.apply("bvashr", c.apply("bvshl", x, spare), spare)
	case table.Ones:
		return c.apply(opOnes, x)
	case table.Ctz:
		return c.apply(opCtz, x)
	case table.Log2:
		return c.sub(word(63), c.apply(opClz, x))
	case table.Invert, table.Swap, table.IsSigned, table.IsEquality, table.ToUnsigned, table.FloatSwap:
		return c.tabulated(f, x)
	case table.ArmImmPart:
		return c.resize(signed, c.armImmPart(c.field(x, 0, 32)), 64)
	case table.ThumbImmPart:
		return c.resize(signed, c.thumbImmPart(c.field(x, 0, 32)), 64)
	case table.VfpImm:
		return c.ite(c.equal(y, word(64)), c.vfpImm(x, y, dag.F64), c.vfpImm(x, y, dag.F32))
	}
	return c.number(64, c.predicate(f, x, y))
}

func (c *claim) predicate(f table.Func, x, y term) term {
	sharesNoBit := func(other term) term { return c.and(c.isTrue(x), c.isZero(c.bitAnd(x, other))) }
	switch f {
	case table.OrElse:
		return c.or(c.isTrue(x), c.isTrue(y))
	case table.AndAlso:
		return c.and(c.isTrue(x), c.isTrue(y))
	case table.Not:
		return c.isZero(x)
	case table.Equal:
		return c.equal(x, y)
	case table.NotEqual:
		return c.not(c.equal(x, y))
	case table.Below:
		return c.below(x, y)
	case table.Less:
		return c.less(x, y)
	case table.LessEqual:
		return c.not(c.less(y, x))
	case table.Greater:
		return c.less(y, x)
	case table.GreaterEqual:
		return c.not(c.less(x, y))
	case table.IsPow2:
		return sharesNoBit(c.sub(x, word(1)))
	case table.IsMask:
		return sharesNoBit(c.add(x, word(1)))
	case table.IsRun:
		return sharesNoBit(c.add(x, c.bitAnd(x, c.negate(x))))
	case table.Fits:
		return c.equal(x, c.call(table.SignExtend, x, y))
	case table.ArmImm:
		return c.isArmImm(c.field(x, 0, 32))
	case table.ThumbImm:
		return c.isThumbImm(c.field(x, 0, 32))
	}
	giveUp("the function %s has no SMT form", table.FuncInfo[f].Name)
	return no
}

// tabulated returns a function of a test, by asking Go about each. Of any other number it may be anything.
func (c *claim) tabulated(f table.Func, x term) term {
	result := c.fresh(64)
	for test := range int64(cond.NumCodes) {
		result = c.ite(c.equal(x, word(test)), word(table.Apply(f, test, 0, 0)), result)
	}
	return result
}

func armWindow(rotation int) uint64 { return uint64(bits.RotateLeft32(0xff, rotation)) }

func (c *claim) isArmImm(x term) term {
	var fits []term
	for rotation := 0; rotation < 32; rotation += 2 {
		fits = append(fits, c.isZero(c.bitAnd(x, literal(32, ^armWindow(rotation)))))
	}
	return c.or(fits...)
}

func (c *claim) armImmPart(x term) term {
	result := literal(32, 0)
	for rotation := 30; rotation >= 0; rotation -= 2 {
		window := armWindow(rotation)
		result = c.ite(c.isArmImm(c.bitAnd(x, literal(32, ^window))), c.bitAnd(x, literal(32, window)), result)
	}
	return c.ite(c.isArmImm(x), literal(32, 0), result)
}

func (c *claim) isThumbImm(x term) term {
	within := func(mask uint64) term { return c.isZero(c.bitAnd(x, literal(32, ^mask))) }
	repeats := c.or(within(0x00ff00ff), within(0xff00ff00), c.equal(c.field(x, 0, 8), c.field(x, 8, 8)))
	fits := []term{c.and(c.equal(c.field(x, 0, 16), c.field(x, 16, 16)), repeats)}
	for shift := range 25 {
		fits = append(fits, within(0xff<<shift))
	}
	return c.or(fits...)
}

func (c *claim) thumbImmPart(x term) term {
	lowest := c.bitAnd(x, c.negate(x))
	part := c.bitAnd(x, c.sub(c.apply("bvshl", lowest, literal(32, 8)), lowest))
	return c.ite(c.isThumbImm(x), literal(32, 0), c.ite(c.isThumbImm(c.bitXor(x, part)), part, literal(32, 0)))
}

func (c *claim) vfpImm(x, width term, t dag.Type) term {
	fraction := fractionBits(t)
	exponentBits := t.Bits() - 1 - fraction
	bias, exponent := 1<<(exponentBits-1)-1, c.field(x, fraction, exponentBits)
	fits := c.and(c.isZero(c.field(x, 0, fraction-4)),
		c.atMost(like(exponent, bias-3), exponent), c.atMost(exponent, like(exponent, bias+4)))
	sign := c.field(c.apply("bvlshr", x, c.sub(width, word(1))), 0, 1)
	return c.ite(fits, c.resize(unsigned, c.join(c.field(x, fraction-4, 7), sign), 64), word(-1))
}
