package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// shift is Shl, Srl or Sra.
func (l *Legalizer) shift(op dag.Op, x, amount limbs, bits int) limbs {
	if op != dag.Shl {
		x = l.extend(extension(op == dag.Sra), x, bits)
	}
	if len(x) == 1 {
		return l.pairwise(op, x, l.extend(dag.ZExt, amount, bits))
	}
	// An amount that does not fit the lowest limb makes poison.
	return l.shiftLimbs(op, x, amount[0], len(x))
}

// shiftBy shifts all bits of x, padding included, by a constant that is less than their number.
func (l *Legalizer) shiftBy(op dag.Op, x limbs, amount int) limbs {
	if amount == 0 {
		return x
	}
	return l.shiftLimbs(op, x, l.constant(x[0], int64(amount)), len(x))
}

// shiftLimbs shifts all bits of x by less than reach limbs. It ignores the bits
// of the amount that are too high for any such shift.
func (l *Legalizer) shiftLimbs(op dag.Op, x limbs, amount dag.SDValue, reach int) limbs {
	g, width := l.g, l.width(x)
	fill := l.constant(amount, 0)
	if op == dag.Sra {
		fill = l.sign(x.top())
	}
	if k, ok := g.ConstOf(amount); ok {
		return l.shiftWithin(op, l.slide(op, x, int(uint64(k)/uint64(width)%uint64(reach)), fill), amount)
	}
	x = l.shiftWithin(op, x, amount)
	for step := 1; step < reach; step *= 2 {
		far := g.SetCC(g.WithConst(dag.And, amount, int64(step*width)), l.constant(amount, 0), cond.NE)
		x = l.choose(far, l.slide(op, x, step, fill), x)
	}
	return x
}

// slide shifts by whole limbs.
func (l *Legalizer) slide(op dag.Op, x limbs, step int, fill dag.SDValue) limbs {
	if op != dag.Shl {
		return l.filled(x[step:], len(x), fill)
	}
	out := l.filled(nil, len(x), fill)
	copy(out[step:], x)
	return out
}

// shiftWithin shifts by an amount that is taken modulo the width of a limb.
func (l *Legalizer) shiftWithin(op dag.Op, x limbs, amount dag.SDValue) limbs {
	g, last := l.g, len(x)-1
	reduced := g.WithConst(dag.And, amount, int64(l.width(x)-1))
	if l.isZero(reduced) {
		return x
	}
	if l.isConstant(reduced) {
		amount = reduced
	}
	out := l.newLimbs(len(x))
	for i, v := range x {
		switch {
		case op == dag.Shl && (i == 0 || l.isZero(x[i-1])):
			out[i] = g.Binary(dag.Shl, v, reduced)
		case op == dag.Shl:
			out[i] = l.funnel(dag.Fshl, v, x[i-1], amount)
		case i == last && op == dag.Sra && l.isSignOf(v, v):
			out[i] = v
		case i == last:
			out[i] = g.Binary(op, v, reduced)
		case l.isZero(x[i+1]):
			out[i] = g.Binary(dag.Srl, v, reduced)
		case l.isSignOf(x[i+1], v):
			out[i] = g.Binary(dag.Sra, v, reduced)
		default:
			out[i] = l.funnel(dag.Fshr, x[i+1], v, amount)
		}
	}
	return out
}

// funnel is Fshl or Fshr of two limbs. A constant amount is neither 0 nor too large.
func (l *Legalizer) funnel(op dag.Op, high, low, amount dag.SDValue) dag.SDValue {
	t := l.g.TypeOf(high)
	k, isConstant := l.g.ConstOf(amount)
	switch {
	case isConstant && op == dag.Fshl && l.isZero(high):
		return l.g.WithConst(dag.Srl, low, int64(t)-k)
	case isConstant && op == dag.Fshr && l.isZero(low):
		return l.g.WithConst(dag.Shl, high, int64(t)-k)
	}
	return l.g.Node(op, t, high, low, amount)
}

// funnelShift is Fshl or Fshr.
func (l *Legalizer) funnelShift(op dag.Op, high, low, amount limbs, bits int) limbs {
	g, count := l.g, len(high)
	by := l.modulo(amount, bits)
	if count == 1 {
		// The limb has padding, so it can be shifted by all of the integer's width.
		left, right := by, g.Binary(dag.Sub, l.constant(by, int64(bits)), by)
		if op == dag.Fshr {
			left, right = right, left
		}
		return l.single(g.Binary(dag.Or, g.Binary(dag.Shl, high[0], left), g.Binary(dag.Srl, l.extend(dag.ZExt, low, bits)[0], right)))
	}
	padding := l.padding(low, bits)
	both := l.filled(l.shiftBy(dag.Shl, low, padding), 2*count, 0)
	copy(both[count:], high)
	if op == dag.Fshl {
		return l.shiftLimbs(dag.Shl, both, by, count)[count:]
	}
	return l.shiftLimbs(dag.Srl, both, g.WithConst(dag.Add, by, int64(padding)), count)[:count]
}

// modulo returns one limb that shifts as x modulo its own width does.
func (l *Legalizer) modulo(x limbs, bits int) dag.SDValue {
	g := l.g
	if bits&(bits-1) == 0 && len(x) > 1 {
		return x[0] // shiftLimbs ignores the higher bits
	} else if bits&(bits-1) == 0 {
		return g.WithConst(dag.And, x[0], int64(bits-1))
	}
	// Horner's rule. A width is below 2^15, so no step overflows.
	x = l.extend(dag.ZExt, x, bits)
	radix := int64(dag.LowMask(l.width(x))%uint64(bits) + 1)
	rest := l.constant(x[0], 0)
	for i := len(x) - 1; i >= 0; i-- {
		digit := g.WithConst(dag.URem, x[i], int64(bits))
		if l.isZero(rest) {
			rest = digit
		} else {
			rest = g.WithConst(dag.URem, g.Binary(dag.Add, g.WithConst(dag.Mul, rest, radix), digit), int64(bits))
		}
	}
	return rest
}
