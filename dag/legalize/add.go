package legalize

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// orZero returns the carry or borrow c, which is 0 if there is none.
func (l *Legalizer) orZero(c dag.SDValue) dag.SDValue {
	if c == 0 {
		return l.g.Const(dag.Bool, 0)
	}
	return c
}

// largest returns the largest value that v may have, unsigned.
func (l *Legalizer) largest(v dag.SDValue) uint64 {
	n := l.g.At(v)
	return ^n.Zeros & n.Type.Mask()
}

// carry returns the carry out of one limb.
func (l *Legalizer) carry(x, y, c dag.SDValue) dag.SDValue {
	if sum, over := bits.Add64(l.largest(x), l.largest(y), l.largest(c)&1); over == 0 && sum <= l.g.TypeOf(x).Mask() {
		return l.orZero(0)
	}
	return l.g.Node(dag.Carry, dag.Bool, x, y, c)
}

// borrow returns the borrow out of one limb.
func (l *Legalizer) borrow(x, y, c dag.SDValue) dag.SDValue {
	if _, under := bits.Sub64(l.g.At(x).Ones, l.largest(y), l.largest(c)&1); under == 0 {
		return l.orZero(0)
	}
	return l.g.Node(dag.Borrow, dag.Bool, x, y, c)
}

// addTo adds y and the carry c, which may be none, to sum in place.
func (l *Legalizer) addTo(sum, y limbs, c dag.SDValue) {
	c = l.orZero(c)
	for i, x := range sum {
		sum[i] = l.g.Node(dag.AddC, l.g.TypeOf(x), x, y[i], c)
		if i+1 < len(sum) {
			c = l.carry(x, y[i], c)
		}
	}
}

func (l *Legalizer) add(x, y limbs, c dag.SDValue) limbs {
	sum := l.filled(x, len(x), 0)
	l.addTo(sum, y, c)
	return sum
}

func (l *Legalizer) subtract(x, y limbs, c dag.SDValue) limbs {
	out := l.newLimbs(len(x))
	c = l.orZero(c)
	for i := range x {
		out[i] = l.g.Node(dag.SubB, l.g.TypeOf(x[i]), x[i], y[i], c)
		if i+1 < len(x) {
			c = l.borrow(x[i], y[i], c)
		}
	}
	return out
}

// carries returns whether x + y + c needs more than that many bits.
func (l *Legalizer) carries(x, y limbs, c dag.SDValue, bits int) dag.SDValue {
	if padding := l.padding(x, bits); padding != 0 {
		sum := l.add(l.extend(dag.ZExt, x, bits), l.extend(dag.ZExt, y, bits), c)
		return l.g.Unary(dag.Trunc, dag.Bool, l.g.WithConst(dag.Srl, sum.top(), int64(l.width(x)-padding)))
	}
	c = l.orZero(c)
	for i := range x {
		c = l.carry(x[i], y[i], c)
	}
	return c
}

// sumOverflows is SAddO or SSubO.
func (l *Legalizer) sumOverflows(op dag.Op, x, y limbs, bits int) dag.SDValue {
	g, padding := l.g, int64(l.padding(x, bits))
	if len(x) == 1 {
		return g.Node(op, dag.Bool, g.WithConst(dag.Shl, x[0], padding), g.WithConst(dag.Shl, y[0], padding), 0)
	}
	// It overflows if the result's sign is not that of x, although y could not have changed it.
	var result, other dag.SDValue
	if op == dag.SAddO {
		result = l.add(x, y, 0).top()
		other = result
	} else {
		result, other = l.subtract(x, y, 0).top(), x.top()
	}
	wrong := g.Binary(dag.And, g.Binary(dag.Xor, x.top(), result), g.Binary(dag.Xor, y.top(), other))
	return g.SetCC(g.WithConst(dag.Shl, wrong, padding), l.constant(wrong, 0), cond.SLT)
}

func (l *Legalizer) abs(x limbs, bits int) limbs {
	if x = l.extend(dag.SExt, x, bits); len(x) == 1 {
		return l.each(dag.Abs, x)
	}
	sign := l.filled(nil, len(x), l.sign(x.top()))
	return l.subtract(l.pairwise(dag.Xor, x, sign), sign, 0)
}

// saturate is an operation from UAddSat to SSubSat.
func (l *Legalizer) saturate(op dag.Op, x, y limbs, bits int) limbs {
	if len(x) == 1 {
		return l.single(l.clamp(op, x, y, bits))
	}
	count := len(x)
	switch op {
	case dag.UAddSat:
		return l.choose(l.carries(x, y, 0, bits), l.filled(nil, count, l.constant(x[0], -1)), l.add(x, y, 0))
	case dag.USubSat:
		return l.choose(l.compare(x, y, bits, cond.ULT), l.filled(nil, count, l.constant(x[0], 0)), l.subtract(x, y, 0))
	}
	// The limit is the largest number, or its complement if x is negative.
	largest := l.filled(nil, count, l.constant(x[0], -1))
	largest[count-1] = l.constant(x[0], int64(dag.LowMask(l.width(x)-l.padding(x, bits)-1)))
	limit := l.pairwise(dag.Xor, l.filled(nil, count, l.sign(l.extend(dag.SExt, x, bits).top())), largest)
	if op == dag.SAddSat {
		return l.choose(l.sumOverflows(dag.SAddO, x, y, bits), limit, l.add(x, y, 0))
	}
	return l.choose(l.sumOverflows(dag.SSubO, x, y, bits), limit, l.subtract(x, y, 0))
}

// clamp saturates a promoted integer, whose padding has room for the exact result.
func (l *Legalizer) clamp(op dag.Op, x, y limbs, bits int) dag.SDValue {
	g, how, exact := l.g, extension(op == dag.SAddSat || op == dag.SSubSat), dag.Sub
	a, b := l.extend(how, x, bits)[0], l.extend(how, y, bits)[0]
	switch op {
	case dag.UAddSat:
		return g.WithConst(dag.UMin, g.Binary(dag.Add, a, b), int64(dag.LowMask(bits)))
	case dag.USubSat:
		return g.Binary(op, a, b)
	case dag.SAddSat:
		exact = dag.Add
	}
	largest := int64(dag.LowMask(bits - 1))
	return g.WithConst(dag.SMax, g.WithConst(dag.SMin, g.Binary(exact, a, b), largest), ^largest)
}
