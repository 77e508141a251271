package prove

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

func (c *claim) undefinedIf(t term) { c.side.undefined = append(c.side.undefined, t) }

// node returns the value of an operation, as docs/dag.md and docs/vectors.md define it.
func (c *claim) node(op dag.Op, promises dag.Promise, t dag.Type, args []value) value {
	if !allowsOpenTypes(op) && (isOpen(t) || slices.ContainsFunc(args, func(v value) bool { return isOpen(v.typ) })) {
		giveUp("the operation %s needs a fixed width", op)
	}
	var operands [3]value
	copy(operands[:], args)
	var v value
	before := len(c.side.undefined)
	switch x, y := operands[0], operands[1]; {
	case op.IsLoad():
		return c.load(op, t, x)
	case op.IsStore():
		return c.store(op, x, y)
	case t.IsVector() || x.typ.IsVector():
		v = c.vector(op, promises, t, operands)
	default:
		v = c.scalar(op, promises, t, x, y, operands[2])
	}
	c.operations = append(c.operations, operation{op, promises, args, v, c.or(c.side.undefined[before:]...)})
	return v
}

func allowsOpenTypes(op dag.Op) bool {
	switch op {
	case dag.MulHU, dag.MulHS, dag.BSwap, dag.BitReverse:
		return false
	case dag.SToF, dag.UToF, dag.Store8, dag.Store16, dag.Store32:
		return true
	}
	return op >= dag.Add && op <= dag.Trunc
}

func (c *claim) scalar(op dag.Op, promises dag.Promise, t dag.Type, x, y, z value) value {
	poison := c.or(x.poison, y.poison, z.poison)
	var v value
	switch {
	case op == dag.Select:
		v, poison = c.choose(c.isTrue(x.bits), y, z), x.poison
	case op == dag.Freeze:
		return c.freeze(x)
	case op == dag.Or && promises&dag.Disjoint != 0:
		v = c.integer(dag.Add, x, y, z) // which it is unless it is poison, and algebra can work with that
	case op >= dag.Add && op <= dag.SubB:
		v = c.integer(op, x, y, z)
	case op >= dag.SetCC && op <= dag.SMulO:
		v = defined(t, c.number(32, c.test(op, x, y, z)))
	case op == dag.Part && c.side == &c.pattern:
		v = c.part(t, x)
	case op >= dag.ZExt && op <= dag.Bitcast:
		v = c.move(op, t, x, y)
	case op >= dag.FAdd && op <= dag.UToF:
		v = c.floating(op, t, x, y, z)
	case op >= dag.SubFlags && op < dag.Holds:
		v = c.flags(op, x, y, z)
	case op == dag.Holds:
		c.needTest(y, cond.Always, cond.NumCodes-1)
		v = defined(t, c.number(32, c.holds(x.bits, y.bits)))
	case op == dag.BrCond:
		x.bits, x.typ = c.number(1, c.isTrue(x.bits)), dag.I1
		fallthrough
	case op == dag.BrTable, op == dag.SetSP:
		c.undefinedIf(x.poison)
		return value{typ: x.typ, bits: x.bits, effect: op}
	case op == dag.Trap, op == dag.DebugTrap:
		return value{typ: dag.I1, bits: literal(1, 0), effect: op}
	default:
		giveUp("the operation %s has no SMT form", op)
	}
	v.poison = c.or(poison, v.poison)
	if promises != 0 {
		v = c.promised(op, promises, v, x, y)
	}
	return v
}

// choose returns x if a condition holds, or else y.
func (c *claim) choose(holds term, x, y value) value {
	if holds.isLiteral() {
		x = []value{y, x}[holds.k]
		x.isConst = false
		return x
	}
	v := value{typ: x.typ, bits: c.ite(holds, x.bits, y.bits), poison: c.ite(holds, x.poison, y.poison)}
	if c.floats[x.bits] != no || c.floats[y.bits] != no {
		c.floats[v.bits] = c.ite(holds, c.asFloat(x), c.asFloat(y))
	}
	return v
}

var plainIntegers = map[dag.Op]string{
	dag.Add: "bvadd", dag.Sub: "bvsub", dag.Mul: "bvmul", dag.And: "bvand", dag.Or: "bvor", dag.Xor: "bvxor",
	dag.UDiv: "bvudiv", dag.SDiv: "bvsdiv", dag.URem: "bvurem", dag.SRem: "bvsrem",
	dag.Shl: "bvshl", dag.Srl: "bvlshr", dag.Sra: "bvashr",
}

func (c *claim) integer(op dag.Op, x, y, z value) value {
	w, v := x.bits.size(), defined(x.typ, no)
	u, s := func(v value) term { return c.exact(unsigned, v) }, func(v value) term { return c.exact(signed, v) }
	width, mask := c.resize(unsigned, c.widthOf(x.typ), w), c.maskOf(x.typ)
	greatest := c.apply("bvlshr", mask, like(mask, 1))
	switch plain := plainIntegers[op]; op {
	case dag.Add, dag.Sub, dag.Mul, dag.And, dag.Or, dag.Xor:
		v.bits = c.apply(plain, x.bits, y.bits)
	case dag.SDiv, dag.SRem:
		overflows := c.and(c.or(x.poison, c.equal(s(x), c.bitNot(greatest))), c.equal(u(y), mask))
		c.undefinedIf(c.or(overflows, y.poison, c.isZero(u(y))))
		v.bits = c.apply(plain, s(x), s(y))
	case dag.UDiv, dag.URem:
		c.undefinedIf(c.or(y.poison, c.isZero(u(y))))
		v.bits = c.apply(plain, u(x), u(y))
	case dag.Shl, dag.Srl, dag.Sra:
		amount := c.amount(y)
		v.bits, v.poison = c.apply(plain, []term{x.bits, u(x), s(x)}[op-dag.Shl], amount), c.atMost(width, amount)
	case dag.MulHU:
		v.bits = c.field(c.sum("bvmul", unsigned, 2*w, x, y, no), w, w)
	case dag.MulHS:
		v.bits = c.field(c.sum("bvmul", signed, 2*w, x, y, no), w, w)
	case dag.Rotl, dag.Rotr:
		return c.integer(op+dag.Fshl-dag.Rotl, x, x, y)
	case dag.Fshl, dag.Fshr:
		left := c.modulo(z)
		right := c.sub(width, left)
		if op == dag.Fshr {
			left, right = right, left
		}
		v.bits = c.bitOr(c.apply("bvshl", x.bits, left), c.apply("bvlshr", u(y), right))
	case dag.SMin:
		v.bits = c.ite(c.less(s(x), s(y)), x.bits, y.bits)
	case dag.SMax:
		v.bits = c.ite(c.less(s(y), s(x)), x.bits, y.bits)
	case dag.UMin:
		v.bits = c.ite(c.below(u(x), u(y)), x.bits, y.bits)
	case dag.UMax:
		v.bits = c.ite(c.below(u(y), u(x)), x.bits, y.bits)
	case dag.Abs:
		v.bits = c.ite(c.isNegative(s(x)), c.negate(x.bits), x.bits)
	case dag.CtlzNZ, dag.CttzNZ:
		v.bits, v.poison = c.integer(op+dag.Ctlz-dag.CtlzNZ, x, y, z).bits, c.isZero(u(x))
	case dag.Ctlz:
		v.bits = c.sub(c.apply(opClz, u(x)), c.sub(like(width, w), width))
	case dag.Cttz:
		v.bits = c.apply(opCtz, c.bitOr(x.bits, c.bitNot(mask)))
	case dag.Ctpop:
		v.bits = c.apply(opOnes, u(x))
	case dag.BSwap:
		if w%8 != 0 {
			giveUp("it swaps the bytes of %s", x.typ)
		}
		v.bits = c.reversed(x.bits, 8)
	case dag.BitReverse:
		v.bits = c.reversed(x.bits, 1)
	case dag.UAddSat:
		v.bits = c.ite(c.overflows(unsigned, "bvadd", x, y, no), mask, c.add(x.bits, y.bits))
	case dag.USubSat:
		v.bits = c.ite(c.overflows(unsigned, "bvsub", x, y, no), like(mask, 0), c.sub(x.bits, y.bits))
	case dag.SAddSat, dag.SSubSat:
		if plain = plainIntegers[dag.Add]; op == dag.SSubSat {
			plain = plainIntegers[dag.Sub]
		}
		limit := c.ite(c.isNegative(s(x)), c.bitNot(greatest), greatest)
		v.bits = c.ite(c.overflows(signed, plain, x, y, no), limit, c.apply(plain, x.bits, y.bits))
	case dag.AddC, dag.SubB:
		plain = plainIntegers[op+dag.Add-dag.AddC]
		v.bits = c.apply(plain, c.apply(plain, x.bits, y.bits), c.number(w, c.carryIn(z)))
	}
	return v
}

// amount returns how far n shifts. A constant that reads as negative is too large either way.
func (c *claim) amount(n value) term {
	if n.isConst {
		return n.bits
	}
	return c.exact(unsigned, n)
}

// modulo returns n modulo its width.
func (c *claim) modulo(n value) term {
	return c.apply("bvurem", c.exact(unsigned, n), c.resize(unsigned, c.widthOf(n.typ), n.bits.size()))
}

// sum adds, subtracts or multiplies, after extending to a width.
func (c *claim) sum(operator string, how extension, width int, x, y value, carry term) term {
	both := c.apply(operator, c.resize(how, c.exact(how, x), width), c.resize(how, c.exact(how, y), width))
	if carry == no {
		return both
	}
	return c.apply(operator, both, c.number(width, carry))
}

// overflows returns whether a sum, a difference or a product does not fit its type.
func (c *claim) overflows(how extension, operator string, x, y value, carry term) term {
	w := x.bits.size()
	width := w + 1
	if operator == "bvmul" {
		width = 2 * w
	}
	whole := c.sum(operator, how, width, x, y, carry)
	return c.not(c.equal(whole, c.resize(how, c.exact(how, defined(x.typ, c.field(whole, 0, w))), width)))
}

// carryIn returns whether an operand that must be 0 or 1 is 1.
func (c *claim) carryIn(z value) term {
	c.undefinedIf(c.and(c.not(z.poison), c.below(literal(32, 1), z.bits)))
	return c.bit(z.bits, 0)
}

// needTest makes it undefined for a test to be outside a range.
func (c *claim) needTest(test value, first, last cond.Code) {
	c.undefinedIf(c.or(c.below(test.bits, like(test.bits, int(first))), c.below(like(test.bits, int(last)), test.bits)))
}

// pickTest returns the outcome of a test, given those of the even codes from Always on.
func (c *claim) pickTest(test term, even ...term) term {
	outcome, pair := no, c.field(test, 1, condWidth-1)
	for i, holds := range even {
		outcome = c.ite(c.equal(pair, like(pair, i)), holds, outcome)
	}
	return c.equal(outcome, c.not(c.bit(test, 0)))
}

func (c *claim) test(op dag.Op, x, y, z value) term {
	ux, uy, sx, sy := c.exact(unsigned, x), c.exact(unsigned, y), c.exact(signed, x), c.exact(signed, y)
	switch op {
	case dag.SetCC:
		c.needTest(z, cond.EQ, cond.ULE)
		return c.pickTest(z.bits, yes, c.equal(ux, uy), c.less(sx, sy), c.less(sy, sx), c.below(ux, uy), c.below(uy, ux))
	case dag.Carry:
		return c.overflows(unsigned, "bvadd", x, y, c.carryIn(z))
	case dag.Borrow:
		return c.ite(c.carryIn(z), c.atMost(ux, uy), c.below(ux, uy))
	case dag.SBorrow:
		return c.ite(c.carryIn(z), c.not(c.less(sy, sx)), c.less(sx, sy))
	case dag.SAddO:
		return c.overflows(signed, "bvadd", x, y, no)
	case dag.SSubO:
		return c.overflows(signed, "bvsub", x, y, no)
	case dag.UMulO:
		return c.overflows(unsigned, "bvmul", x, y, no)
	}
	return c.overflows(signed, "bvmul", x, y, no)
}

func (c *claim) move(op dag.Op, t dag.Type, x, y value) value {
	from, to := x.bits.size(), sizeOf(t)
	v := defined(t, c.resize(unsigned, x.bits, to))
	switch {
	case op == dag.Bitcast && from != to:
		giveUp("it casts %s to %s", x.typ, t)
	case op == dag.ZExt:
		v.bits = c.resize(unsigned, c.exact(unsigned, x), to)
	case op == dag.SExt:
		v.bits = c.resize(signed, c.exact(signed, x), to)
	case op == dag.Pair && to > from:
		v.bits = c.join(x.bits, c.resize(signed, y.bits, to-from))
	case op == dag.Trunc && c.side == &c.pattern:
	case (op == dag.AnyExt || op == dag.Trunc || op == dag.Part) && (to > from || isOpen(x.typ)):
		return c.loosen(v, c.bitNot(c.resize(unsigned, c.maskOf(x.typ), to)))
	}
	return v
}

// part returns any piece of x but the lowest, which Graph.Make folds. A pattern cannot say which, but it starts within x.
func (c *claim) part(t dag.Type, x value) value {
	w, piece := t.Bits(), c.fresh(64)
	c.assume(c.isTrue(piece), c.below(piece, word((x.bits.size()+w-1)/w)))
	shift := c.apply("bvmul", piece, word(w))
	down := func(bits term) term { return c.field(c.apply("bvlshr", c.resize(unsigned, bits, 64), shift), 0, w) }
	return c.loosen(defined(t, down(x.bits)), c.bitNot(down(c.maskOf(x.typ))))
}

// promised makes v, which is op of x and y, poison where it breaks a promise.
func (c *claim) promised(op dag.Op, promises dag.Promise, v, x, y value) value {
	for rest := promises; rest != 0; rest &= rest - 1 {
		var broken term
		switch promise := rest & -rest; {
		case promise == dag.NUW:
			broken = c.wraps(unsigned, op, v, x, y)
		case promise == dag.NSW:
			broken = c.wraps(signed, op, v, x, y)
		case promise == dag.Exact && (op == dag.UDiv || op == dag.SDiv):
			broken = c.isTrue(c.integer(op+dag.URem-dag.UDiv, x, y, y).bits)
		case promise == dag.Exact && (op == dag.Srl || op == dag.Sra):
			broken = c.isTrue(c.bitAnd(x.bits, c.lowMask(c.amount(y))))
		case promise == dag.Disjoint && op == dag.Or:
			broken = c.isTrue(c.bitAnd(c.exact(unsigned, x), y.bits))
		case promise == dag.NonNeg:
			broken = c.isNegative(c.exact(signed, x))
		case promise == dag.NoNaNs && op != dag.Select && op != dag.FMA:
			broken = c.or(c.isNaN(x), c.isNaN(y), c.isNaN(v))
		case promise == dag.NoSignedZeros && v.typ.IsFloat():
			v = c.withEitherZero(v)
		case promise == dag.Contract && c.side == &c.pattern:
			v = c.contracted(op, v, x, y)
		default:
			giveUp("the promise %s on %s has no SMT form", dag.PromiseNames[bits.TrailingZeros8(uint8(promise))], op)
		}
		v.poison = c.or(v.poison, broken)
	}
	return v
}

// wraps returns whether v, which is op of x and y, has lost some of its bits.
func (c *claim) wraps(how extension, op dag.Op, v, x, y value) term {
	switch op {
	case dag.Add, dag.Sub, dag.Mul:
		return c.overflows(how, plainIntegers[op], x, y, no)
	case dag.Shl:
		back := map[extension]string{unsigned: "bvlshr", signed: "bvashr"}[how]
		return c.not(c.equal(c.apply(back, c.exact(how, v), c.amount(y)), c.exact(how, x)))
	case dag.Trunc:
		return c.not(c.equal(c.asWord(how, v), c.asWord(how, x)))
	}
	giveUp("a promise that %s does not wrap has no SMT form", op)
	return no
}
