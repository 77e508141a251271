package prove

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// value is the value of a node. That of a side effect is what it stores, or the way that it branches.
type value struct {
	typ          dag.Type
	bits, poison term

	isConst bool   // it is a constant of the pattern
	loose   uint64 // the bits that its own operation leaves unspecified
	float   term   // the same as a float, if that is known without going through the bits
	anyNaN  bool   // if it is a NaN, it may be any

	effect       dag.Op // Store for every store
	address      term   // of a load or a store
	addressWidth int
}

const (
	flagsWidth = 5
	condWidth  = 8
	nzcv       = dag.FlagN | dag.FlagZ | dag.FlagC | dag.FlagV
)

func widthOf(t dag.Type) int {
	switch t {
	case dag.Flags:
		return flagsWidth
	case dag.Cond:
		return condWidth
	}
	return t.Bits()
}

func defined(t dag.Type, bits term) value { return value{typ: t, bits: bits, poison: no} }

func (c *claim) undefinedIf(t term) { c.side.undefined = append(c.side.undefined, t) }

// unspecified returns bits that may be anything. A rule may pick those of its pattern, but not those of its result.
func (c *claim) unspecified(width int) term {
	name := c.free(width, "any", len(c.declarations))
	if c.side == &c.pattern {
		c.choices = append(c.choices, variable{name, width})
	}
	return name
}

// loosen makes some bits of v unspecified.
func (c *claim) loosen(v value, loose uint64) value {
	width := widthOf(v.typ)
	v.loose = loose
	v.bits = c.let("(bvor (bvand %s %s) (bvand %s %s))", v.bits, literal(width, ^loose), c.unspecified(width), literal(width, loose))
	return v
}

func (c *claim) freeze(x value) value {
	if x.poison == no {
		return x
	}
	key := [2]term{x.bits, x.poison}
	if _, ok := c.frozen[key]; !ok {
		c.frozen[key] = defined(x.typ, c.ite(x.poison, c.unspecified(widthOf(x.typ)), x.bits))
	}
	return c.frozen[key]
}

// node returns the value of an operation, as docs/dag.md defines it.
func (c *claim) node(op dag.Op, promises dag.Promise, t dag.Type, args []value) value {
	var x, y, z value
	poison := no
	for i, arg := range args {
		*[]*value{&x, &y, &z}[i], poison = arg, c.or(poison, arg.poison)
	}
	if op.Info().Commutes && y.bits < x.bits {
		x, y = y, x // the solver need not rediscover it
	}
	var v value
	switch {
	case op == dag.Select:
		taken := c.not(c.isZero(32, x.bits))
		v = value{typ: t, bits: c.ite(taken, y.bits, z.bits), poison: c.ite(taken, y.poison, z.poison)}
		poison = x.poison
	case op == dag.Freeze:
		return c.freeze(x)
	case op >= dag.Add && op <= dag.SubB:
		v = c.integer(op, x, y, z)
	case op >= dag.SetCC && op <= dag.SMulO:
		v = defined(t, c.number(32, c.test(op, x, y, z)))
	case op == dag.Part && c.side == &c.pattern:
		v = c.part(t, x)
	case op >= dag.ZExt && op <= dag.Bitcast && op != dag.Part:
		v = c.move(op, t, x, y)
	case op >= dag.FAdd && op <= dag.UToF:
		v = c.floating(op, t, x, y, z)
	case op >= dag.SubFlags && op < dag.Holds:
		v = c.flags(op, x, y, z)
	case op == dag.Holds:
		c.needTest(y, cond.Always, cond.NumCodes-1)
		v = defined(t, c.number(32, c.holds(x.bits, y.bits)))
	case op.IsLoad():
		return c.load(op, t, x)
	case op.IsStore():
		return c.store(op, x, y)
	case op == dag.BrCond:
		x.bits, x.typ = c.number(1, c.not(c.isZero(32, x.bits))), dag.I1
		fallthrough
	case op == dag.BrTable, op == dag.SetSP:
		c.undefinedIf(x.poison)
		return value{typ: x.typ, bits: x.bits, poison: no, effect: op}
	case op == dag.Trap, op == dag.DebugTrap:
		return value{typ: dag.I1, bits: "#b0", poison: no, effect: op}
	default:
		giveUp("the operation %s has no SMT form", op)
	}
	v.poison = c.or(poison, v.poison)
	if promises != 0 {
		v = c.promised(op, promises, v, x, y)
	}
	return v
}

var plainIntegers = map[dag.Op]string{
	dag.Add: "bvadd", dag.Sub: "bvsub", dag.Mul: "bvmul", dag.And: "bvand", dag.Or: "bvor", dag.Xor: "bvxor",
	dag.UDiv: "bvudiv", dag.SDiv: "bvsdiv", dag.URem: "bvurem", dag.SRem: "bvsrem",
	dag.Shl: "bvshl", dag.Srl: "bvlshr", dag.Sra: "bvashr",
}

var extremes = map[dag.Op]string{dag.SMin: "bvslt", dag.SMax: "bvsgt", dag.UMin: "bvult", dag.UMax: "bvugt"}

func (c *claim) integer(op dag.Op, x, y, z value) value {
	w, v := x.typ.Bits(), defined(x.typ, "")
	zero, ones, least := literal(w, 0), literal(w, -1), literal(w, 1<<(w-1))
	if plainIntegers[op] != "" {
		v.bits = c.apply(plainIntegers[op], x.bits, y.bits)
	}
	switch op {
	case dag.SDiv, dag.SRem:
		c.undefinedIf(c.and(c.or(x.poison, c.equal(x.bits, least)), c.equal(y.bits, ones)))
		fallthrough
	case dag.UDiv, dag.URem:
		c.undefinedIf(c.or(y.poison, c.isZero(w, y.bits)))
	case dag.Shl, dag.Srl, dag.Sra:
		v.poison = c.apply("bvuge", y.bits, literal(w, w))
	case dag.MulHU:
		v.bits = c.field(c.product(unsigned, x, y), w, w)
	case dag.MulHS:
		v.bits = c.field(c.product(signed, x, y), w, w)
	case dag.Rotl, dag.Rotr:
		return c.integer(op+dag.Fshl-dag.Rotl, x, x, y)
	case dag.Fshl, dag.Fshr:
		both, n := c.apply("concat", x.bits, y.bits), c.resize(unsigned, c.modulo(z), w, 2*w)
		if v.bits = c.field(c.apply("bvlshr", both, n), 0, w); op == dag.Fshl {
			v.bits = c.field(c.apply("bvshl", both, n), w, w)
		}
	case dag.SMin, dag.SMax, dag.UMin, dag.UMax:
		v.bits = c.ite(c.apply(extremes[op], x.bits, y.bits), x.bits, y.bits)
	case dag.Abs:
		v.bits = c.ite(c.bit(x.bits, w-1), c.apply("bvneg", x.bits), x.bits)
	case dag.CtlzNZ, dag.CttzNZ:
		v.bits, v.poison = c.integer(op+dag.Ctlz-dag.CtlzNZ, x, y, z).bits, c.isZero(w, x.bits)
	case dag.Ctlz:
		v.bits = c.leadingZeros(w, x.bits)
	case dag.Cttz:
		v.bits = c.trailingZeros(w, x.bits)
	case dag.Ctpop:
		v.bits = c.ones(w, x.bits)
	case dag.BSwap:
		if w%8 != 0 {
			giveUp("it swaps the bytes of %s", x.typ)
		}
		v.bits = c.reversed(w, x.bits, 8)
	case dag.BitReverse:
		v.bits = c.reversed(w, x.bits, 1)
	case dag.UAddSat:
		v.bits = c.ite(c.overflows(unsigned, "bvadd", x, y, no), ones, c.apply("bvadd", x.bits, y.bits))
	case dag.USubSat:
		v.bits = c.ite(c.overflows(unsigned, "bvsub", x, y, no), zero, c.apply("bvsub", x.bits, y.bits))
	case dag.SAddSat, dag.SSubSat:
		plain, limit := plainIntegers[dag.Add], c.ite(c.bit(x.bits, w-1), least, c.apply("bvnot", least))
		if op == dag.SSubSat {
			plain = plainIntegers[dag.Sub]
		}
		v.bits = c.ite(c.overflows(signed, plain, x, y, no), limit, c.apply(plain, x.bits, y.bits))
	case dag.AddC, dag.SubB:
		v.bits = c.sum(plainIntegers[op+dag.Add-dag.AddC], unsigned, w, x, y, c.carryIn(z))
	}
	return v
}

// modulo returns n modulo its width.
func (c *claim) modulo(n value) term {
	w := n.typ.Bits()
	if w&(w-1) == 0 {
		return c.apply("bvand", n.bits, literal(w, w-1))
	}
	return c.apply("bvurem", n.bits, literal(w, w))
}

func (c *claim) product(how extension, x, y value) term {
	w := x.typ.Bits()
	return c.apply("bvmul", c.resize(how, x.bits, w, 2*w), c.resize(how, y.bits, w, 2*w))
}

// sum adds or subtracts y and a carry, after extending to a width.
func (c *claim) sum(operator string, how extension, width int, x, y value, carry term) term {
	w := x.typ.Bits()
	both := c.apply(operator, c.resize(how, x.bits, w, width), c.resize(how, y.bits, w, width))
	if carry == no {
		return both
	}
	return c.apply(operator, both, c.number(width, carry))
}

// overflows returns whether a sum, a difference or a product does not fit its type.
func (c *claim) overflows(how extension, operator string, x, y value, carry term) term {
	w := x.typ.Bits()
	width := w + 2
	if operator == "bvmul" {
		width = 2 * w
	}
	exact := c.sum(operator, how, width, x, y, carry)
	return c.not(c.equal(exact, c.resize(how, c.field(exact, 0, w), w, width)))
}

// carryIn returns whether an operand that must be 0 or 1 is 1.
func (c *claim) carryIn(z value) term {
	c.undefinedIf(c.and(c.not(z.poison), c.apply("bvugt", z.bits, literal(32, 1))))
	return c.bit(z.bits, 0)
}

// needTest makes it undefined for a test to be outside a range.
func (c *claim) needTest(test value, first, last cond.Code) {
	c.undefinedIf(c.let("(or (bvult %[1]s %s) (bvugt %[1]s %[3]s))", test.bits, literal(condWidth, int(first)), literal(condWidth, int(last))))
}

// pickTest returns the outcome of a test, given those of the even codes from Always on.
func (c *claim) pickTest(test term, even ...term) term {
	outcome, pair := no, c.field(test, 1, condWidth-1)
	for i, holds := range even {
		outcome = c.ite(c.equal(pair, literal(condWidth-1, i)), holds, outcome)
	}
	return c.apply("xor", outcome, c.bit(test, 0))
}

func (c *claim) test(op dag.Op, x, y, z value) term {
	is := func(order string) term { return c.apply(order, x.bits, y.bits) }
	switch op {
	case dag.SetCC:
		c.needTest(z, cond.EQ, cond.ULE)
		return c.pickTest(z.bits, yes, is("="), is("bvslt"), is("bvsgt"), is("bvult"), is("bvugt"))
	case dag.Carry:
		return c.overflows(unsigned, "bvadd", x, y, c.carryIn(z))
	case dag.Borrow:
		return c.ite(c.carryIn(z), is("bvule"), is("bvult"))
	case dag.SBorrow:
		return c.ite(c.carryIn(z), is("bvsle"), is("bvslt"))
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
	from, to := x.typ.Bits(), t.Bits()
	v := defined(t, c.resize(unsigned, x.bits, from, to))
	switch {
	case op == dag.Bitcast && from != to:
		giveUp("it casts %s to %s", x.typ, t)
	case op == dag.SExt:
		v.bits = c.resize(signed, x.bits, from, to)
	case op == dag.Pair && to > from:
		v.bits = c.apply("concat", c.resize(signed, y.bits, y.typ.Bits(), to-from), x.bits)
	case (op == dag.AnyExt || op == dag.Trunc) && to > from:
		return c.loosen(v, t.Mask()&^x.typ.Mask())
	}
	return v
}

// part returns any piece of x but the lowest, which Graph.Make folds. A pattern cannot say which.
func (c *claim) part(t dag.Type, x value) value {
	from, w := x.typ.Bits(), t.Bits()
	width, piece := 128, c.free(7, "piece", len(c.declarations))
	c.assume(c.not(c.isZero(7, piece)))
	shift := c.apply("bvmul", c.resize(unsigned, piece, 7, width), literal(width, w))
	down := func(bits term) term {
		return c.field(c.apply("bvlshr", c.resize(unsigned, bits, from, width), shift), 0, w)
	}
	return defined(t, c.let("(bvor %s (bvand %s (bvnot %s)))", down(x.bits), c.unspecified(w), down(literal(from, -1))))
}

// flagsOf returns flags of which only those that are given are specified.
func (c *claim) flagsOf(specified uint64, n, z, carry, overflow term) value {
	bits := c.apply("concat", "#b0", c.number(1, overflow), c.number(1, carry), c.number(1, z), c.number(1, n))
	return c.loosen(defined(dag.Flags, bits), dag.LowMask(flagsWidth)&^specified)
}

func (c *claim) flags(op dag.Op, x, y, z value) value {
	w, operator, carry := x.typ.Bits(), "bvsub", no
	switch op {
	case dag.SubFlags8, dag.SubFlags16:
		narrow := dag.I8 << (op - dag.SubFlags8)
		return c.flags(dag.SubFlags, c.move(dag.Trunc, narrow, x, z), c.move(dag.Trunc, narrow, y, z), z)
	case dag.NZFlags:
		return c.flagsOf(dag.FlagN|dag.FlagZ, c.bit(x.bits, w-1), c.isZero(w, x.bits), no, no)
	case dag.SMulFlags:
		return c.flagsOf(dag.FlagV, no, no, no, c.test(dag.SMulO, x, y, z))
	case dag.UMulFlags:
		return c.flagsOf(dag.FlagV, no, no, no, c.test(dag.UMulO, x, y, z))
	case dag.BitFlags:
		return c.flagsOf(dag.FlagC, no, no, c.bit(c.apply("bvlshr", x.bits, c.modulo(y)), 0), no)
	case dag.FCmpFlags:
		return defined(dag.Flags, c.byOutcome(x, y, func(i int) term { return c.field(z.bits, 8*i, flagsWidth) }))
	case dag.FlipCarry:
		return value{typ: dag.Flags, bits: c.apply("bvxor", x.bits, literal(flagsWidth, dag.FlagC)), poison: no, loose: x.loose}
	case dag.AddFlags, dag.AdcFlags:
		operator = "bvadd"
	}
	if op == dag.AdcFlags || op == dag.SbbFlags {
		carry = c.flag(z.bits, dag.FlagC)
	}
	result := c.sum(operator, unsigned, w, x, y, carry)
	return c.flagsOf(nzcv, c.bit(result, w-1), c.isZero(w, result),
		c.overflows(unsigned, operator, x, y, carry), c.overflows(signed, operator, x, y, carry))
}

func (c *claim) flag(flags term, which int) term {
	return c.not(c.isZero(flagsWidth, c.apply("bvand", flags, literal(flagsWidth, which))))
}

func (c *claim) holds(flags, test term) term {
	n, z, borrow, v := c.flag(flags, dag.FlagN), c.flag(flags, dag.FlagZ), c.flag(flags, dag.FlagC), c.flag(flags, dag.FlagV)
	less := c.apply("xor", n, v)
	return c.pickTest(test, yes, z, less, c.not(c.or(z, less)), borrow, c.not(c.or(z, borrow)), n, v, c.flag(flags, dag.FlagP))
}

// promised makes v, which is op of x and y, poison where it breaks a promise.
func (c *claim) promised(op dag.Op, promises dag.Promise, v, x, y value) value {
	w := x.typ.Bits()
	wraps := func(how extension, back string) term {
		switch op {
		case dag.Add, dag.Sub, dag.Mul:
			return c.overflows(how, plainIntegers[op], x, y, no)
		case dag.Shl:
			return c.not(c.equal(c.apply(back, v.bits, y.bits), x.bits))
		case dag.Trunc:
			return c.not(c.equal(c.resize(how, v.bits, v.typ.Bits(), w), x.bits))
		}
		return ""
	}
	for i, name := range dag.PromiseNames {
		var broken term
		switch promise := promises & (1 << i); {
		case promise == 0:
			continue
		case promise == dag.NUW:
			broken = wraps(unsigned, "bvlshr")
		case promise == dag.NSW:
			broken = wraps(signed, "bvashr")
		case promise == dag.Exact && (op == dag.UDiv || op == dag.SDiv):
			broken = c.not(c.isZero(w, c.apply(plainIntegers[op+dag.URem-dag.UDiv], x.bits, y.bits)))
		case promise == dag.Exact && (op == dag.Srl || op == dag.Sra):
			broken = c.not(c.equal(c.apply("bvshl", v.bits, y.bits), x.bits))
		case promise == dag.Disjoint && op == dag.Or:
			broken = c.not(c.isZero(w, c.apply("bvand", x.bits, y.bits)))
		case promise == dag.NonNeg:
			broken = c.bit(x.bits, w-1)
		case promise == dag.NoNaNs && op != dag.Select && op != dag.FMA:
			broken = c.or(c.isNaN(x), c.isNaN(y), c.isNaN(v))
		case promise == dag.NoSignedZeros && c.side == &c.pattern && v.typ.IsFloat():
			v, broken = c.withEitherZero(v), no
		}
		if broken == "" {
			giveUp("the promise %s on %s has no SMT form", name, op)
		}
		v.poison = c.or(v.poison, broken)
	}
	return v
}
