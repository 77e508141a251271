package legalize

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// logic is And, Or or Xor.
func (l *Legalizer) logic(op dag.Op, x, y limbs, bits int) limbs {
	// A complement stays one, unless it has clear padding to keep or is the negation of a test.
	if op != dag.Xor || !l.g.IsConst(y.top(), -1) || bits == 1 || l.isExtended(dag.ZExt, x, bits) {
		y = l.unsignedIfConstant(y, bits)
	}
	return l.pairwise(op, x, y)
}

// leadingZeros is Ctlz or CtlzNZ.
func (l *Legalizer) leadingZeros(op dag.Op, x limbs, bits int) limbs {
	if len(x) == 1 && op == dag.CtlzNZ {
		return l.each(op, l.shiftBy(dag.Shl, x, l.padding(x, bits)))
	}
	fromTop := l.filled(l.extend(dag.ZExt, x, bits), len(x), 0)
	slices.Reverse(fromTop)
	return l.countZeros(dag.CtlzNZ, op, fromTop, -l.padding(x, bits))
}

// trailingZeros is Cttz or CttzNZ.
func (l *Legalizer) trailingZeros(op dag.Op, x limbs, bits int) limbs {
	if padding := l.padding(x, bits); padding != 0 && op == dag.Cttz {
		// A one in the padding stops the count.
		x, op = l.withTop(x, l.g.WithConst(dag.Or, x.top(), 1<<(l.width(x)-padding))), dag.CttzNZ
	}
	return l.countZeros(dag.CttzNZ, op, x, 0)
}

// countZeros returns bias plus the number of zeros up to the first one in x.
// It counts with lastOp in the last limb, which alone may be counted when it is 0.
func (l *Legalizer) countZeros(op, lastOp dag.Op, x limbs, bias int) limbs {
	g, t, last := l.g, l.g.TypeOf(x[0]), len(x)-1
	count := g.WithConst(dag.Add, g.Unary(lastOp, t, x[last]), int64(last*int(t)+bias))
	for i := last - 1; i >= 0; i-- {
		here := g.WithConst(dag.Add, g.Unary(op, t, x[i]), int64(i*int(t)+bias))
		count = g.Select(g.SetCC(x[i], g.Const(t, 0), cond.NE), here, count)
	}
	return l.widened(count, len(x))
}

// population is Ctpop.
func (l *Legalizer) population(x limbs, bits int) limbs {
	return l.widened(l.reduce(dag.Add, l.each(dag.Ctpop, l.extend(dag.ZExt, x, bits))), len(x))
}

// reverse is BSwap or BitReverse.
func (l *Legalizer) reverse(op dag.Op, x limbs, bits int) limbs {
	out := l.each(op, x)
	slices.Reverse(out)
	return l.shiftBy(dag.Srl, out, l.padding(x, bits))
}
