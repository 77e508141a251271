package prove

import "github.com/llc-go/llc-go/dag"

const nzcv = dag.FlagN | dag.FlagZ | dag.FlagC | dag.FlagV

// flagsOf returns flags of which only those that are given are specified.
func (c *claim) flagsOf(specified int, n, z, carry, overflow term) value {
	bits := c.join(c.number(1, n), c.number(1, z), c.number(1, carry), c.number(1, overflow), literal(1, 0))
	return c.loosen(defined(dag.Flags, bits), like(bits, ^specified))
}

func (c *claim) flags(op dag.Op, x, y, z value) value {
	operator, carry := "bvsub", no
	switch op {
	case dag.SubFlags8, dag.SubFlags16:
		narrow := dag.I8 << (op - dag.SubFlags8)
		return c.flags(dag.SubFlags, c.move(dag.ZExt, narrow, x, z), c.move(dag.ZExt, narrow, y, z), z)
	case dag.NZFlags:
		return c.flagsOf(dag.FlagN|dag.FlagZ, c.isNegative(x.bits), c.isZero(x.bits), no, no)
	case dag.SMulFlags:
		return c.flagsOf(dag.FlagV, no, no, no, c.test(dag.SMulO, x, y, z))
	case dag.UMulFlags:
		return c.flagsOf(dag.FlagV, no, no, no, c.test(dag.UMulO, x, y, z))
	case dag.BitFlags:
		return c.flagsOf(dag.FlagC, no, no, c.bit(c.apply("bvlshr", x.bits, c.modulo(y)), 0), no)
	case dag.FCmpFlags:
		return defined(dag.Flags, c.byOutcome(x, y, func(i int) term { return c.field(z.bits, 8*i, flagsWidth) }))
	case dag.FlipCarry:
		return value{typ: dag.Flags, bits: c.bitXor(x.bits, like(x.bits, dag.FlagC)), choice: x.choice}
	case dag.AddFlags, dag.AdcFlags:
		operator = "bvadd"
	}
	if op == dag.AdcFlags || op == dag.SbbFlags {
		carry = c.flag(z.bits, dag.FlagC)
	}
	result := c.sum(operator, unsigned, x.bits.size(), x, y, carry)
	return c.flagsOf(nzcv, c.isNegative(result), c.isZero(result),
		c.overflows(unsigned, operator, x, y, carry), c.overflows(signed, operator, x, y, carry))
}

func (c *claim) flag(flags term, which int) term {
	return c.isTrue(c.bitAnd(flags, like(flags, which)))
}

func (c *claim) holds(flags, test term) term {
	n, z, borrow, v := c.flag(flags, dag.FlagN), c.flag(flags, dag.FlagZ), c.flag(flags, dag.FlagC), c.flag(flags, dag.FlagV)
	less := c.not(c.equal(n, v))
	return c.pickTest(test, yes, z, less, c.not(c.or(z, less)), borrow, c.not(c.or(z, borrow)), n, v, c.flag(flags, dag.FlagP))
}
