package legalize

import "github.com/llc-go/llc-go/dag"

// extension returns the way to extend a signed or an unsigned integer.
func extension(signed bool) dag.Op {
	if signed {
		return dag.SExt
	}
	return dag.ZExt
}

// isExtended reports whether the padding of x is known to be as how, ZExt or SExt, would make it.
func (l *Legalizer) isExtended(how dag.Op, x limbs, bits int) bool {
	top, padding := l.g.At(x.top()), l.padding(x, bits)
	if how == dag.SExt {
		return int(top.Signs) > padding
	}
	return top.Zeros|dag.LowMask(int(top.Type)-padding) == top.Type.Mask()
}

// extend fills the padding of x in the manner of ZExt, SExt or AnyExt.
func (l *Legalizer) extend(how dag.Op, x limbs, bits int) limbs {
	if how == dag.AnyExt || l.isExtended(how, x, bits) {
		return x
	}
	g, padding := l.g, l.padding(x, bits)
	if how == dag.SExt {
		return l.withTop(x, g.WithConst(dag.Sra, g.WithConst(dag.Shl, x.top(), int64(padding)), int64(padding)))
	}
	return l.withTop(x, g.WithConst(dag.And, x.top(), int64(dag.LowMask(l.width(x)-padding))))
}

// extendAlike extends two integers so that they keep their order. Sign extension
// keeps the unsigned order too, so it serves for that if it is less work.
func (l *Legalizer) extendAlike(x, y limbs, bits int, signed bool) (limbs, limbs) {
	saved := 0
	for _, operand := range [...]limbs{x, y} {
		if l.isConstant(operand.top()) {
			continue
		}
		if l.isExtended(dag.SExt, operand, bits) {
			saved++
		}
		if l.isExtended(dag.ZExt, operand, bits) {
			saved--
		}
	}
	how := extension(signed || saved > 0)
	return l.extend(how, x, bits), l.extend(how, y, bits)
}

// unsignedIfConstant clears the padding where that is free, so that a later extension may be too.
func (l *Legalizer) unsignedIfConstant(x limbs, bits int) limbs {
	if l.isConstant(x.top()) {
		return l.extend(dag.ZExt, x, bits)
	}
	return x
}

// resize turns the limbs of an integer of from bits into those of one of to bits.
func (l *Legalizer) resize(how dag.Op, x limbs, from, to int) limbs {
	g := l.g
	limb, count := l.layout(to)
	if to <= from {
		how = dag.AnyExt
	}
	if int(limb) != l.width(x) {
		if how == dag.SExt && !l.isExtended(how, x, from) {
			x = l.single(g.Unary(dag.AnyExt, limb, x[0])) // extending once, in the wider type, is enough
		} else {
			x = l.single(g.Unary(how, limb, l.extend(how, x, from)[0]))
		}
	}
	x = l.extend(how, x, from)
	switch {
	case count <= len(x):
		return x[:count]
	case how == dag.ZExt:
		return l.filled(x, count, g.Const(limb, 0))
	case how == dag.SExt:
		return l.filled(x, count, l.sign(x.top()))
	}
	return l.filled(x, count, g.Undef(limb))
}

// sign returns a limb that is all copies of the top bit of v.
func (l *Legalizer) sign(v dag.SDValue) dag.SDValue {
	if n := l.g.At(v); dag.Type(n.Signs) != n.Type {
		return l.g.WithConst(dag.Sra, v, int64(n.Type-1))
	}
	return v
}

// isSignOf reports whether high is known to be the sign of low.
func (l *Legalizer) isSignOf(high, low dag.SDValue) bool {
	h, n := l.g.At(high), l.g.At(low)
	last := n.Type - 1
	switch {
	case h.Op == dag.Const:
		return h.Imm == 0 && n.Zeros>>last != 0 || h.Imm == -1 && n.Ones>>last != 0
	case h.Op == dag.Sra && l.g.IsConst(h.Args[1], int64(last)):
		return h.Args[0] == low || n.Op == dag.Sra && n.Args[0] == h.Args[0]
	}
	return high == low && dag.Type(n.Signs) == n.Type
}
