package prove

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// vectorOf returns a vector with the given lanes. One that would be poison is unspecified, as in a register.
func (c *claim) vectorOf(t dag.Type, lane func(i int) value) value {
	v := value{typ: t, lanes: make([]value, t.Lanes())}
	for i := range v.lanes {
		v.lanes[i] = c.freeze(lane(i))
	}
	return v
}

// splat returns a constant of any type.
func (c *claim) splat(t dag.Type, number term) value {
	lane := defined(t.Lane(), c.resize(signed, number, sizeOf(t.Lane())))
	if !t.IsVector() {
		return lane
	}
	return c.vectorOf(t, func(int) value { return lane })
}

func (c *claim) allBits(v value) term {
	var lanes []term
	for _, lane := range v.asLanes() {
		lanes = append(lanes, lane.bits)
	}
	return c.join(lanes...)
}

// cut returns the value of type t that has the lowest of some bits.
func (c *claim) cut(t dag.Type, bits term) value {
	if !t.IsVector() {
		return defined(t, bits)
	}
	w := t.Lane().Bits()
	return c.vectorOf(t, func(i int) value { return defined(t.Lane(), c.field(bits, i*w, w)) })
}

// as returns the bits of a vector in other lanes. It leaves a scalar alone.
func (c *claim) as(t dag.Type, v value) value {
	if t == v.typ || !t.IsVector() || !v.typ.IsVector() || t.Bits() != v.typ.Bits() {
		return v
	}
	cast := c.cut(t, c.allBits(v))
	cast.effect, cast.address = v.effect, v.address
	return cast
}

func (c *claim) anyLane(t dag.Type) value {
	zero := defined(t.Lane(), literal(sizeOf(t.Lane()), 0))
	return c.loosen(zero, c.bitNot(zero.bits))
}

// laneAt returns the one of some lanes that an index picks, or else beyond.
func (c *claim) laneAt(lanes []value, index term, beyond func() value) value {
	if index.isLiteral() && index.k < uint64(len(lanes)) {
		return lanes[index.k]
	}
	v := beyond()
	for i, lane := range lanes {
		v = c.choose(c.equal(index, like(index, i)), lane, v)
	}
	return v
}

// vector is node for an operation that takes or gives a vector.
func (c *claim) vector(op dag.Op, promises dag.Promise, t dag.Type, args [3]value) value {
	x, y, z := args[0], args[1], args[2]
	switch op {
	case dag.Bitcast:
		return c.cut(t, c.allBits(c.freeze(x)))
	case dag.Pair:
		return c.cut(t, c.join(c.allBits(x), c.allBits(y)))
	case dag.Part:
		// A result's is the lower half. That needs no instruction, so a selection rule meets only the upper one.
		low, high, isUpper := c.field(c.allBits(x), 0, t.Bits()), c.field(c.allBits(x), t.Bits(), t.Bits()), no
		if c.side == &c.pattern {
			isUpper = c.or(truth(c.stage == table.Select), c.fresh(0))
		}
		return c.cut(t, c.ite(isUpper, high, low))
	case dag.Shuffle:
		bytes := t.WithLanes(dag.I8)
		sources, mask := append(c.cut(bytes, c.allBits(x)).lanes, c.as(bytes, y).lanes...), c.as(bytes, z).lanes
		return c.as(t, c.vectorOf(bytes, func(i int) value {
			return c.laneAt(sources, mask[i].bits, func() value { return c.anyLane(bytes) })
		}))
	case dag.Extract:
		c.needLane(x, y)
		lane := c.laneAt(x.lanes, y.bits, func() value { return x.lanes[0] })
		lane.typ, lane.bits = t, c.resize(unsigned, lane.bits, t.Bits())
		return lane
	case dag.SignBits:
		signs := make([]term, len(x.lanes))
		for i, lane := range x.lanes {
			signs[i] = c.number(1, c.isNegative(lane.bits))
		}
		return defined(t, c.resize(unsigned, c.join(signs...), t.Bits()))
	case dag.Insert:
		c.needLane(x, z)
	case dag.Blend:
		args[0] = c.as(t.AsInts(), x)
	}
	if !t.IsVector() {
		giveUp("the operation %s has no SMT form for vectors", op)
	}
	return c.vectorOf(t, func(i int) value { return c.lane(op, promises, t.Lane(), args, i) })
}

func (c *claim) needLane(vector, index value) {
	c.undefinedIf(c.atMost(like(index.bits, len(vector.lanes)), index.bits))
}

func (c *claim) lane(op dag.Op, promises dag.Promise, t dag.Type, args [3]value, i int) value {
	narrowed := func(v value) value {
		if v = c.freeze(v); v.bits.size() != t.Bits() {
			return value{typ: t, bits: c.resize(unsigned, v.bits, t.Bits()), choice: v.choice}
		}
		v.typ = t
		return v
	}
	switch n := len(args[0].lanes); {
	case op == dag.Splat, op == dag.ToVector && i == 0:
		return narrowed(args[0])
	case op == dag.Narrow:
		return narrowed(args[i/n].lanes[i%n])
	case op == dag.ToVector, n > 0 && i >= n:
		return c.anyLane(t)
	}
	for j, arg := range args {
		if arg.lanes != nil {
			args[j] = arg.lanes[i]
		}
	}
	x, y, z := args[0], args[1], args[2]
	ones := literal(t.Bits(), -1)
	switch op {
	case dag.Insert:
		return c.choose(c.equal(z.bits, like(z.bits, i)), narrowed(y), x)
	case dag.Blend:
		c.undefinedIf(c.and(c.isTrue(x.bits), c.not(c.equal(x.bits, ones))))
		return c.choose(c.isNegative(x.bits), y, z)
	case dag.Compare, dag.FCompare:
		holds := c.scalar([]dag.Op{dag.SetCC, dag.FSetCC}[op-dag.Compare], promises, dag.Bool, x, y, z)
		return value{typ: t, bits: c.ite(c.isTrue(holds.bits), ones, like(ones, 0)), poison: holds.poison}
	}
	return c.scalar(op, promises, t, x, y, z)
}
