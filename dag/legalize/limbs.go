package legalize

import "github.com/llc-go/llc-go/dag"

// limbs are the legal pieces of an integer, lowest first and all of one type. A promoted
// integer has one. The padding, which is the bits above the integer's width, is garbage.
// They last until the next node is legalised, and are not changed once they are shared.
type limbs []dag.SDValue

func (x limbs) top() dag.SDValue { return x[len(x)-1] }

// newLimbs returns count limbs for the caller to fill in.
func (l *Legalizer) newLimbs(count int) limbs {
	if len(l.spare)+count > cap(l.spare) {
		l.spare = make([]dag.SDValue, 0, 2*cap(l.spare)+count)
	}
	start := len(l.spare)
	l.spare = l.spare[:start+count]
	return l.spare[start:]
}

// filled returns count limbs: those of x, and then fill.
func (l *Legalizer) filled(x limbs, count int, fill dag.SDValue) limbs {
	out := l.newLimbs(count)
	for i := copy(out, x); i < count; i++ {
		out[i] = fill
	}
	return out
}

// widened returns count limbs with the value of the one limb v, unsigned.
func (l *Legalizer) widened(v dag.SDValue, count int) limbs {
	out := l.filled(nil, count, l.constant(v, 0))
	out[0] = v
	return out
}

func (l *Legalizer) single(v dag.SDValue) limbs { return l.filled(nil, 1, v) }

func (l *Legalizer) withTop(x limbs, top dag.SDValue) limbs {
	return l.filled(x[:len(x)-1], len(x), top)
}

// layout returns the type and the number of the limbs of an integer.
func (l *Legalizer) layout(bits int) (limb dag.Type, count int) {
	if bits <= 32 {
		return dag.I32, 1
	}
	word := l.target.Word
	return word, (bits + int(word) - 1) / int(word)
}

// width returns the width of each limb.
func (l *Legalizer) width(x limbs) int { return int(l.g.TypeOf(x[0])) }

func (l *Legalizer) padding(x limbs, bits int) int { return len(x)*l.width(x) - bits }

// constant returns k in the type of like.
func (l *Legalizer) constant(like dag.SDValue, k int64) dag.SDValue {
	return l.g.Const(l.g.TypeOf(like), k)
}

func (l *Legalizer) isZero(v dag.SDValue) bool { return l.g.IsConst(v, 0) }

func (l *Legalizer) isConstant(v dag.SDValue) bool { return l.g.At(v).Op == dag.Const }

// split returns the limbs of a value in legalised form, or of its bits if it is a float. No value has no limbs.
func (l *Legalizer) split(v dag.SDValue) limbs {
	if v == 0 {
		return nil
	}
	g := l.g
	t := g.TypeOf(v)
	if t.IsFloat() {
		v = g.Unary(dag.Bitcast, dag.Type(t.Bits()), v)
	}
	limb, count := l.layout(t.Bits())
	x, passed := l.newLimbs(count), 0
	for i := range x {
		// Part alone would walk the chain of pairs from its start for each limb.
		if n := g.At(v); n.Op == dag.Pair && n.Type > limb && g.TypeOf(n.Args[0]) == limb {
			x[i], v, passed = n.Args[0], n.Args[1], passed+1
		} else {
			x[i] = g.Part(limb, v, i-passed)
		}
		if n := g.At(x[i]); n.Op == dag.Reg && n.Zeros|n.Ones == limb.Mask() {
			x[i] = g.Const(limb, int64(n.Ones))
		}
	}
	return x
}

// join returns the legalised form of the value of type t that has those limbs.
func (l *Legalizer) join(t dag.Type, x limbs) dag.SDValue {
	v := l.g.Join(dag.Type(t.Bits()), x)
	if t.IsFloat() {
		return l.rejoinFloat(l.g.Unary(dag.Bitcast, t, v))
	}
	return v
}

func (l *Legalizer) each(op dag.Op, x limbs) limbs {
	out := l.newLimbs(len(x))
	for i, v := range x {
		out[i] = l.g.Unary(op, l.g.TypeOf(v), v)
	}
	return out
}

func (l *Legalizer) pairwise(op dag.Op, x, y limbs) limbs {
	out := l.newLimbs(len(x))
	for i := range x {
		out[i] = l.g.Binary(op, x[i], y[i])
	}
	return out
}

// reduce combines all limbs of x with op.
func (l *Legalizer) reduce(op dag.Op, x limbs) dag.SDValue {
	v := x[0]
	for _, limb := range x[1:] {
		v = l.g.Binary(op, v, limb)
	}
	return v
}

// choose returns x if c holds, or else y.
func (l *Legalizer) choose(c dag.SDValue, x, y limbs) limbs {
	out := l.newLimbs(len(x))
	for i := range x {
		out[i] = l.g.Select(c, x[i], y[i])
	}
	return out
}
