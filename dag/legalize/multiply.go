package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

func (l *Legalizer) multiply(x, y limbs) limbs {
	g, limb := l.g, l.g.TypeOf(x[0])
	switch {
	case len(x) == 1:
		return l.pairwise(dag.Mul, x, y)
	case len(x) > 2:
	case !l.setting.Natives.Has(dag.Mul, limb, limb):
		return l.callOnTwoLimbs(dag.Mul, x, y)
	case l.isSignOf(x[1], x[0]) && l.isSignOf(y[1], y[0]) && (!l.isZero(x[1]) || !l.isZero(y[1])):
		return l.filled(l.pairwise(dag.Mul, x[:1], y), 2, g.Binary(dag.MulHS, x[0], y[0]))
	}
	return l.product(x, y, len(x))
}

// product returns the lowest count limbs of the unsigned product of x and y.
func (l *Legalizer) product(x, y limbs, count int) limbs {
	g, zero := l.g, l.constant(x[0], 0)
	for len(y) > 0 && y.top() == zero {
		y = y[:len(y)-1]
	}
	sum, row := l.filled(nil, count, zero), l.newLimbs(len(y)+1)
	for i, factor := range x {
		if factor == zero {
			continue
		}
		// The rows so far add up to less than the limb above this row, so no carry leaves it.
		part := sum[i:min(i+len(row), count)]
		row[0] = zero
		for j, limb := range y[:len(part)-1] {
			if row[j+1] = zero; !g.IsConst(factor, 1) && !g.IsConst(limb, 1) {
				row[j+1] = g.Binary(dag.MulHU, factor, limb)
			}
		}
		l.addTo(part, row, 0)
		row[len(y)] = zero
		for j, limb := range y[:min(len(part), len(y))] {
			row[j] = g.Binary(dag.Mul, factor, limb)
		}
		l.addTo(part, row, 0)
	}
	return sum
}

// wholeProduct returns both halves of the product of two integers. The low one
// is shifted up over its padding, which leaves the high one extended.
func (l *Legalizer) wholeProduct(x, y limbs, bits int, signed bool) (low, high limbs) {
	count := len(x)
	x, y = l.shiftBy(dag.Shl, x, l.padding(x, bits)), l.extend(extension(signed), y, bits)
	if count == 1 && signed {
		return l.pairwise(dag.Mul, x, y), l.pairwise(dag.MulHS, x, y)
	}
	both := l.product(x, y, 2*count)
	low, high = both[:count], both[count:]
	if signed {
		high = l.subtract(high, l.pairwise(dag.And, y, l.filled(nil, count, l.sign(x.top()))), 0)
		high = l.subtract(high, l.pairwise(dag.And, x, l.filled(nil, count, l.sign(y.top()))), 0)
	}
	return low, high
}

// exactProduct returns the product of two integers that each fill at most half a limb.
func (l *Legalizer) exactProduct(x, y limbs, bits int, signed bool) limbs {
	return l.pairwise(dag.Mul, l.extend(extension(signed), x, bits), l.extend(extension(signed), y, bits))
}

// multiplyHigh is MulHU or MulHS.
func (l *Legalizer) multiplyHigh(op dag.Op, x, y limbs, bits int) limbs {
	signed := op == dag.MulHS
	if 2*bits > l.width(x) {
		_, high := l.wholeProduct(x, y, bits, signed)
		return high
	}
	if signed {
		return l.shiftBy(dag.Sra, l.exactProduct(x, y, bits, signed), bits)
	}
	return l.shiftBy(dag.Srl, l.exactProduct(x, y, bits, signed), bits)
}

// productOverflows is UMulO or SMulO.
func (l *Legalizer) productOverflows(op dag.Op, x, y limbs, bits int) dag.SDValue {
	g, signed := l.g, op == dag.SMulO
	switch {
	case 2*bits <= l.width(x):
		exact := l.exactProduct(x, y, bits, signed)
		return g.SetCC(exact[0], l.extend(extension(signed), exact, bits)[0], cond.NE)
	case len(x) == 1:
		return g.Node(op, dag.Bool, l.shiftBy(dag.Shl, x, l.padding(x, bits))[0], l.extend(extension(signed), y, bits)[0], 0)
	}
	low, high := l.wholeProduct(x, y, bits, signed)
	fill := l.constant(x[0], 0)
	if signed {
		fill = l.sign(low.top())
	}
	return l.compare(high, l.filled(nil, len(x), fill), len(x)*l.width(x), cond.NE)
}

// divide is an operation from UDiv to SRem.
func (l *Legalizer) divide(op dag.Op, x, y limbs, bits int) limbs {
	signed := op == dag.SDiv || op == dag.SRem
	x, y = l.extend(extension(signed), x, bits), l.extend(extension(signed), y, bits)
	switch {
	case len(x) == 1:
		return l.pairwise(op, x, y)
	case len(x) > 2:
		panic("legalize: a division is wider than two words")
	case !l.isZero(x[1]) || !l.isZero(y[1]):
		return l.callOnTwoLimbs(op, x, y)
	case op == dag.UDiv || op == dag.SDiv:
		return l.widened(l.g.Binary(dag.UDiv, x[0], y[0]), 2)
	}
	return l.widened(l.g.Binary(dag.URem, x[0], y[0]), 2)
}

func (l *Legalizer) callOnTwoLimbs(op dag.Op, x, y limbs) limbs {
	t := 2 * l.target.Word
	return l.split(l.lib.Call(dag.SDNode{Op: op, Type: t, Args: [3]dag.SDValue{l.join(t, x), l.join(t, y)}}))
}
