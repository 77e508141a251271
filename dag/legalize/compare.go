package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// compare is SetCC.
func (l *Legalizer) compare(x, y limbs, bits int, c cond.Code) dag.SDValue {
	g := l.g
	x, y = l.extendAlike(x, y, bits, c.Signed())
	if len(x) == 1 {
		return g.SetCC(x[0], y[0], c)
	}
	if c.Equality() {
		if all := l.constant(y[0], -1); len(y) == 2 && y[0] == all && y[1] == all {
			return g.SetCC(l.reduce(dag.And, x), all, c)
		}
		return g.SetCC(l.reduce(dag.Or, l.pairwise(dag.Xor, x, y)), l.constant(x[0], 0), c)
	}
	order := c.Unsigned()
	if order == cond.UGT || order == cond.ULE {
		// A constant is best left second, where it can be an immediate: x > k is x >= k+1.
		if k, ok := g.ConstOf(y[0]); ok && k != -1 {
			y = l.filled(y, len(y), 0)
			y[0], order = l.constant(y[0], k+1), order.Swap().Invert()
		} else {
			x, y, order = y, x, order.Swap()
		}
	}
	if order == cond.ULT {
		return l.less(x, y, 0, c.Signed())
	}
	return l.not(l.less(x, y, 0, c.Signed()))
}

// less returns whether x < y + c, for extended integers and a borrow that may be none.
func (l *Legalizer) less(x, y limbs, c dag.SDValue, signed bool) dag.SDValue {
	last := len(x) - 1
	for last > 0 && x[last] == y[last] {
		last, signed = last-1, false
	}
	c = l.orZero(c)
	for i := range last {
		c = l.borrow(x[i], y[i], c)
	}
	op, order := dag.Borrow, cond.ULT
	if signed {
		op, order = dag.SBorrow, cond.SLT
	}
	if l.isZero(c) {
		return l.g.SetCC(x[last], y[last], order)
	}
	return l.g.Node(op, dag.Bool, x[last], y[last], c)
}

// not returns the opposite of an outcome that is 0 or 1.
func (l *Legalizer) not(v dag.SDValue) dag.SDValue {
	if n := l.g.At(v); n.Op == dag.SetCC {
		return l.g.SetCC(n.Args[0], n.Args[1], cond.Code(l.g.At(n.Args[2]).Imm).Invert())
	}
	return l.g.WithConst(dag.Xor, v, 1)
}

// extremum is an operation from SMin to UMax.
func (l *Legalizer) extremum(op dag.Op, x, y limbs, bits int) limbs {
	signed := op == dag.SMin || op == dag.SMax
	if x, y = l.extendAlike(x, y, bits, signed); len(x) == 1 {
		return l.pairwise(op, x, y)
	}
	if op == dag.SMin || op == dag.UMin {
		return l.choose(l.less(x, y, 0, signed), x, y)
	}
	return l.choose(l.less(x, y, 0, signed), y, x)
}
