package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// float returns the legalised form of an operation from FAdd to UToF.
func (l *Legalizer) float(n *dag.SDNode) dag.SDValue {
	switch n.Op {
	case dag.FNeg, dag.FAbs, dag.CopySign:
		return l.changeSign(n)
	case dag.FSetCC:
		return l.compareSoft(n.Args[0], n.Args[1], cond.Float(l.g.At(n.Args[2]).Imm))
	case dag.FToS, dag.FToU:
		return l.toInteger(n)
	case dag.SToF, dag.UToF:
		return l.fromInteger(n)
	}
	return l.lib.Call(*n)
}

// rejoinFloat returns the Bitcast v, or the float whose two halves it puts together again.
func (l *Legalizer) rejoinFloat(v dag.SDValue) dag.SDValue {
	g := l.g
	if pair := g.At(g.At(v).Args[0]); g.At(v).Op == dag.Bitcast && pair.Op == dag.Pair {
		low, high := g.At(pair.Args[0]), g.At(pair.Args[1])
		if whole := g.At(low.Args[0]); low.Op == dag.Trunc && high.Op == dag.Part && high.Imm == 1 &&
			low.Args[0] == high.Args[0] && whole.Op == dag.Bitcast {
			return whole.Args[0]
		}
	}
	return v
}

// changeSign is FNeg, FAbs or CopySign, on the bits of the float.
func (l *Legalizer) changeSign(n *dag.SDNode) dag.SDValue {
	g, x := l.g, l.split(n.Args[0])
	sign := int64(-1) << (l.width(x) - 1)
	if n.Op == dag.FNeg {
		return l.join(n.Type, l.withTop(x, g.WithConst(dag.Xor, x.top(), sign)))
	}
	top := g.WithConst(dag.And, x.top(), ^sign)
	if n.Op == dag.CopySign {
		top = g.Binary(dag.Or, top, g.WithConst(dag.And, l.split(n.Args[1]).top(), sign))
	}
	return l.join(n.Type, l.withTop(x, top))
}

// compareSoft is FSetCC, made of the six tests that the library has.
func (l *Legalizer) compareSoft(x, y dag.SDValue, c cond.Float) dag.SDValue {
	switch {
	case c == 0:
		return l.g.Const(dag.Bool, 0)
	case c == cond.Less|cond.Greater:
		return l.g.Binary(dag.Or, l.compareSoft(x, y, cond.Less), l.compareSoft(x, y, cond.Greater))
	case c.Invert() == cond.Unordered, c&cond.Unordered != 0 && c != cond.Unordered:
		return l.not(l.compareSoft(x, y, c.Invert()))
	}
	return l.lib.Call(dag.SDNode{Op: dag.FSetCC, Type: dag.Bool, Args: [3]dag.SDValue{x, y, l.g.Const(dag.Cond, int64(c))}})
}

// convertible returns the narrowest integer type that has conversions and holds that many bits.
func (l *Legalizer) convertible(bits int) dag.Type {
	limb, count := l.layout(bits)
	if count > 2 {
		panic("legalize: a conversion is wider than two words")
	}
	return limb * dag.Type(count)
}

// convert makes a conversion whose integer has a convertible type.
func (l *Legalizer) convert(op dag.Op, t dag.Type, x dag.SDValue) dag.SDValue {
	if l.isLegal(t) && l.isLegalOperand(x) {
		return l.g.Unary(op, t, x)
	}
	return l.lib.Call(dag.SDNode{Op: op, Type: t, Args: [3]dag.SDValue{x}})
}

// toInteger is FToS or FToU. Here and in fromInteger, padding makes room for a
// sign, and the signed conversion is the one that targets do best.
func (l *Legalizer) toInteger(n *dag.SDNode) dag.SDValue {
	op, t := n.Op, l.convertible(n.Type.Bits())
	if t != n.Type {
		op = dag.FToS
	}
	return l.join(n.Type, l.split(l.convert(op, t, n.Args[0])))
}

// fromInteger is SToF or UToF.
func (l *Legalizer) fromInteger(n *dag.SDNode) dag.SDValue {
	op, bits := n.Op, l.g.TypeOf(n.Args[0]).Bits()
	t, x := l.convertible(bits), l.extend(extension(op == dag.SToF), l.split(n.Args[0]), bits)
	if t.Bits() != bits {
		op = dag.SToF
	}
	switch {
	case len(x) == 2 && l.isZero(x[1]):
		return l.convert(dag.UToF, n.Type, x[0])
	case len(x) == 2 && op == dag.SToF && l.isSignOf(x[1], x[0]):
		return l.convert(op, n.Type, x[0])
	}
	return l.convert(op, n.Type, l.join(t, x))
}
