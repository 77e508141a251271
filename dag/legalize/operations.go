package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// The features of the generic rules, in the order in which base.rules declares them.
const (
	featureWord64 table.Features = 1 << iota
	featureConvert64
)

// Operations replaces each operation that the target cannot select. The graph
// must be counted, and is afterwards.
func (l *Legalizer) Operations(a *patterns.Applier, t *Target, lib Library) {
	// Types leaves an i64 between an f64 and its halves, and a combine may have given it other users since.
	l.Types(a, t, lib)
	l.start(a, t, lib)
	l.generic = *l.setting
	l.generic.Features = 0
	if natives := l.setting.Natives; t.Word == dag.I64 {
		l.generic.Features = featureWord64
		if natives.Has(dag.FToS, dag.I64, dag.F32) && natives.Has(dag.SToF, dag.F32, dag.I64) {
			l.generic.Features |= featureConvert64
		}
	}
	for l.again = true; l.again; {
		l.again = false
		l.g.Sweep((*operationSweep)(l))
	}
}

type operationSweep Legalizer

// Rewrite sees the nodes in use, and each node that a rule makes.
func (s *operationSweep) Rewrite(v dag.SDValue) dag.SDValue {
	l := (*Legalizer)(s)
	n := l.g.At(v)
	op := n.Op
	if op < dag.Add {
		return v
	}
	if l.target.Lower != nil && (n.Type.IsVector() || op == dag.Extract || op == dag.SignBits) {
		return l.vector(v)
	}
	if op.HasChain() && l.needsNewAccess(n) {
		l.spare, l.again = l.spare[:0], true
		return l.access(*n)
	}
	if own := l.target.Rules; own != nil && own.Roots[table.Expand][op] != 0 {
		if w := l.applier.Apply(own, table.Expand, v, s); w != 0 {
			return w
		}
	}
	if op > dag.UToF || alwaysSelectable[op] || l.setting.Natives.Has(op, n.Type, l.g.TypeOf(n.Args[0])) {
		return v
	}
	return l.expand(v)
}

// alwaysSelectable has the operations that every target must handle, by rules of either kind.
var alwaysSelectable = [dag.NumOps]bool{
	dag.Add: true, dag.Sub: true, dag.And: true, dag.Or: true, dag.Xor: true, dag.Shl: true, dag.Srl: true, dag.Sra: true,
	dag.SetCC: true, dag.FSetCC: true, dag.Select: true, dag.Freeze: true,
	dag.ZExt: true, dag.SExt: true, dag.AnyExt: true, dag.Trunc: true, dag.Bitcast: true,
}

// expandByRule returns what a generic rule makes of v, or 0.
func (l *Legalizer) expandByRule(v dag.SDValue) dag.SDValue {
	// The two tables number their features differently, and a rule of one may make work for the other.
	l.applier.Setting = &l.generic
	w := l.applier.Apply(Rules(), table.Expand, v, (*targetSetting)(l))
	l.applier.Setting = l.setting
	return w
}

// expand replaces an operation for which the target has neither an instruction nor a rule.
func (l *Legalizer) expand(v dag.SDValue) dag.SDValue {
	w := l.expandByRule(v)
	if w != 0 {
		return w
	}
	n := *l.g.At(v)
	l.spare = l.spare[:0]
	switch n.Op {
	case dag.Pair, dag.Part:
		if !l.isLegal(n.Type) || !l.isLegal(l.g.TypeOf(n.Args[0])) {
			return v // the halves of an f64
		}
		w = l.move(&n)
	case dag.FNeg, dag.FAbs, dag.CopySign:
		w = l.changeSign(&n)
	default:
		w = l.lib.Call(n)
	}
	l.again = true
	return w
}

// targetSetting is operationSweep for the nodes that a generic rule makes.
type targetSetting Legalizer

func (s *targetSetting) Rewrite(v dag.SDValue) dag.SDValue {
	s.applier.Setting = s.setting
	return (*operationSweep)(s).Rewrite(v)
}
