package legalize

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// Shuffles replaces each Shuffle. Operations leaves them, so that those which it makes can first be merged.
func (l *Legalizer) Shuffles(a *patterns.Applier, t *Target, lib Library) {
	l.shuffles = true
	defer func() { l.shuffles = false }()
	l.Operations(a, t, lib)
}

// vector is Rewrite for an operation on vectors. The builder makes only those that
// the target can select, lower or expand, so there is no library to fall back on.
func (l *Legalizer) vector(v dag.SDValue) dag.SDValue {
	n := *l.g.At(v)
	if n.Op.IsInstruction() || n.Op == dag.Bitcast || n.Op == dag.Shuffle && !l.shuffles {
		return v
	}
	w := l.replaceVector(v, &n)
	// Nothing is known of an instruction, but what was known of a product or of halved lanes still holds, and picks later rules.
	if n.Op == dag.Mul || n.Op == dag.Narrow && l.g.At(w).Op == dag.Instruction {
		known := &l.g.At(w).Known
		known.Zeros, known.Signs = known.Zeros|n.Zeros, max(known.Signs, n.Signs)
	}
	return w
}

func (l *Legalizer) replaceVector(v dag.SDValue, n *dag.SDNode) dag.SDValue {
	if w := l.target.Lower(l.g, v); w != 0 && w != v {
		l.again = true
		return w
	}
	if w := l.applier.Apply(l.target.Rules, table.Expand, v, (*operationSweep)(l)); w != 0 {
		return w
	}
	if l.setting.Natives.Has(n.Op, n.Type, l.g.TypeOf(n.Args[0])) || l.isSelected(v) {
		return v
	}
	if w := l.expandByRule(v); w != 0 {
		return w
	}
	if n.Type.Bits() == 8*dag.MaxBytes && n.IsLanewise(l.g) {
		return l.byHalves(n)
	}
	return v
}

// byHalves does an operation on each half of a vector, for a target whose widest registers have few operations.
func (l *Legalizer) byHalves(n *dag.SDNode) dag.SDValue {
	g := l.g
	var halves [2]dag.SDValue
	for which := range halves {
		half := dag.SDNode{Op: n.Op, Promises: n.Promises, Type: n.Type.Half(), Args: n.Args}
		for i, arg := range n.Args {
			if t := g.TypeOf(arg); t.IsVector() {
				half.Args[i] = g.Part(t.Half(), arg, which)
			}
		}
		halves[which] = g.Make(&half)
	}
	l.again = true
	return g.Node(dag.Pair, n.Type, halves[0], halves[1], 0)
}

// isSelected reports whether one of the target's rules takes an operation for its constants, as one for a shift or a comparison does.
func (l *Legalizer) isSelected(v dag.SDValue) bool {
	if op := l.g.At(v).Op; op != dag.Compare && (op < dag.Shl || op > dag.Sra) {
		return false
	}
	var m patterns.Matcher
	rules := l.target.Rules
	m.Use(rules, l.g, l.setting)
	return slices.ContainsFunc(patterns.Candidates(rules, table.Select, l.g, v), func(leaf table.Leaf) bool {
		return m.Match(&rules.Variants[leaf.Variant], v)
	})
}
