package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/patterns"
)

// Types replaces each value of a type that the target lacks, and reports whether
// the graph changed. The graph must be counted, and is afterwards.
func (l *Legalizer) Types(a *patterns.Applier, t *Target, lib Library) bool {
	if a.Graph.Live&^t.Legal == 0 {
		return false
	}
	l.start(a, t, lib)
	return l.g.Sweep((*typeSweep)(l))
}

type typeSweep Legalizer

// Rewrite returns the legalised form of v: a legal node, or for an illegal type a
// wrapping of legal nodes, from which split takes them out again. Wrappings end up unused.
func (s *typeSweep) Rewrite(v dag.SDValue) dag.SDValue {
	l := (*Legalizer)(s)
	if n := l.g.At(v); l.isLegal(n.Type) && l.isLegalOperand(n.Args[0]) && l.isLegalOperand(n.Args[1]) {
		return v
	}
	n := *l.g.At(v)
	l.spare = l.spare[:0]
	switch op := n.Op; {
	case op == dag.Const, op == dag.WideConst, op == dag.Undef, op == dag.Pair && l.isWrapping(&n):
		return v
	case op == dag.Bitcast:
		return l.rejoinFloat(v)
	case op >= dag.Add && op <= dag.SubB:
		return l.join(n.Type, l.integer(&n))
	case op >= dag.SetCC && op <= dag.SMulO:
		return l.test(&n)
	case op >= dag.Select && op <= dag.Part:
		return l.move(&n)
	case op >= dag.FAdd && op <= dag.UToF:
		return l.float(&n)
	case op.IsLoad(), op.IsStore(), op == dag.After:
		return l.access(n)
	}
	panic("legalize: " + n.Op.String() + " has an illegal type")
}

func (l *Legalizer) isLegalOperand(v dag.SDValue) bool { return v == 0 || l.isLegal(l.g.TypeOf(v)) }

// isWrapping reports whether a Pair of legalised operands is a limb and all those above it.
func (l *Legalizer) isWrapping(n *dag.SDNode) bool {
	word, rest := l.target.Word, l.g.TypeOf(n.Args[1])
	return l.g.TypeOf(n.Args[0]) == word && n.Type > word && (n.Type == word+rest || rest == word && n.Type < 2*word)
}

// integer returns the limbs of an operation from Add to SubB.
func (l *Legalizer) integer(n *dag.SDNode) limbs {
	op, bits := n.Op, n.Type.Bits()
	x, y := l.split(n.Args[0]), l.split(n.Args[1])
	switch op {
	case dag.Add, dag.AddC:
		return l.add(x, y, n.Args[2])
	case dag.Sub, dag.SubB:
		return l.subtract(x, y, n.Args[2])
	case dag.Mul:
		return l.multiply(x, y)
	case dag.MulHU, dag.MulHS:
		return l.multiplyHigh(op, x, y, bits)
	case dag.UDiv, dag.SDiv, dag.URem, dag.SRem:
		return l.divide(op, x, y, bits)
	case dag.And, dag.Or, dag.Xor:
		return l.logic(op, x, y, bits)
	case dag.Shl, dag.Srl, dag.Sra:
		return l.shift(op, x, y, bits)
	case dag.Rotl:
		return l.funnelShift(dag.Fshl, x, x, y, bits)
	case dag.Rotr:
		return l.funnelShift(dag.Fshr, x, x, y, bits)
	case dag.Fshl, dag.Fshr:
		return l.funnelShift(op, x, y, l.split(n.Args[2]), bits)
	case dag.SMin, dag.SMax, dag.UMin, dag.UMax:
		return l.extremum(op, x, y, bits)
	case dag.Abs:
		return l.abs(x, bits)
	case dag.Ctlz, dag.CtlzNZ:
		return l.leadingZeros(op, x, bits)
	case dag.Cttz, dag.CttzNZ:
		return l.trailingZeros(op, x, bits)
	case dag.Ctpop:
		return l.population(x, bits)
	case dag.BSwap, dag.BitReverse:
		return l.reverse(op, x, bits)
	}
	return l.saturate(op, x, y, bits)
}

// test returns the outcome of an operation from SetCC to SMulO.
func (l *Legalizer) test(n *dag.SDNode) dag.SDValue {
	bits := l.g.TypeOf(n.Args[0]).Bits()
	x, y := l.split(n.Args[0]), l.split(n.Args[1])
	switch n.Op {
	case dag.SetCC:
		return l.compare(x, y, bits, cond.Code(l.g.At(n.Args[2]).Imm))
	case dag.Carry:
		return l.carries(x, y, n.Args[2], bits)
	case dag.Borrow, dag.SBorrow:
		signed := n.Op == dag.SBorrow
		x, y = l.extendAlike(x, y, bits, signed)
		return l.less(x, y, n.Args[2], signed)
	case dag.SAddO, dag.SSubO:
		return l.sumOverflows(n.Op, x, y, bits)
	}
	return l.productOverflows(n.Op, x, y, bits)
}

// move returns the legalised form of an operation from Select to Part.
func (l *Legalizer) move(n *dag.SDNode) dag.SDValue {
	bits, from := n.Type.Bits(), l.g.TypeOf(n.Args[0]).Bits()
	x, y := l.split(n.Args[0]), l.split(n.Args[1])
	switch n.Op {
	case dag.Select:
		x = l.choose(n.Args[0], l.unsignedIfConstant(y, bits), l.unsignedIfConstant(l.split(n.Args[2]), bits))
	case dag.Freeze:
		x = l.each(dag.Freeze, x)
	case dag.Pair:
		x = l.resize(dag.ZExt, x, from, bits)
		if from < bits {
			y = l.shiftBy(dag.Shl, l.resize(dag.AnyExt, y, l.g.TypeOf(n.Args[1]).Bits(), bits), from)
			x = l.pairwise(dag.Or, x, y)
		}
	case dag.Part:
		if n.Imm >= int64((from+bits-1)/bits) {
			return l.g.Undef(n.Type)
		}
		low, width := int(n.Imm)*bits, l.width(x)
		x = x[low/width : min((low+bits+width-1)/width, len(x))]
		x = l.resize(dag.AnyExt, l.shiftBy(dag.Srl, x, low%width), len(x)*width, bits)
	default:
		x = l.resize(n.Op, x, from, bits)
	}
	return l.join(n.Type, x)
}
