package isel

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/dag/legalize"
	"github.com/llc-go/llc-go/internal/table"
)

// Vectors holds the hooks of a target that has vector types. docs/vectors.md lists what it must be able to select.
type Vectors struct {
	// Lower returns what replaces an operation on vectors, or 0 to leave it to the rules. It must replace each Shuffle.
	Lower func(g *dag.Graph, v dag.SDValue) dag.SDValue

	// Decide, if it is not nil, may overrule whether an operation is done on whole vectors.
	// byRules is whether total rules select or expand it. Only n's operation, promises, types and operands are filled in.
	Decide func(g *dag.Graph, n *dag.SDNode, byRules bool) bool

	// LowPartIsFree says that a vector's lower half is in the same register.
	LowPartIsFree bool

	// FloatsAreLanes says that a float is in lane 0 of a vector register.
	FloatsAreLanes bool

	// HasParts says that each half of a vector, and each lane of floats, is a register that mir.RegFile.PartOf knows.
	HasParts bool
}

func (t *Target) findExpandable() *table.Natives {
	all := *t.natives
	all.Add(t.Table, table.Expand, t.Features)
	all.Add(legalize.Rules(), table.Expand, 0)
	return &all
}

func (b *blockSelector) Vectorizes(n *dag.SDNode) bool {
	t := b.target
	if n.Op >= dag.UDiv && n.Op <= dag.SRem {
		return b.dividesByProduct(n)
	}
	from := b.g.TypeOf(n.Args[0])
	byRules := t.expandable().Has(n.Op, n.Type, from) ||
		n.Type.Bits() == 8*dag.MaxBytes && n.IsLanewise(&b.g) && t.expandable().Has(n.Op, n.Type.Half(), from.Half())
	if t.Vectors.Decide != nil {
		return t.Vectors.Decide(&b.g, n, byRules)
	}
	return byRules
}

func (b *blockSelector) HasIntrinsic(name string) bool {
	return len(b.target.Table.Intrinsic(name)) > 0
}

func (b *blockSelector) Intrinsic(name string, t dag.Type, args []dag.SDValue) dag.SDValue {
	variants := b.target.Table.Intrinsic(name)
	if b.applier.Fired == nil {
		return b.rule.Intrinsic(variants, t, args)
	}
	for i, variant := range variants {
		if v := b.rule.Intrinsic(variants[i:i+1], t, args); v != 0 {
			b.applier.Fired(b.target.Table, b.target.Table.Variants[variant].Rule)
			return v
		}
	}
	return 0
}

// isCopy reports whether a ToVector, an Extract or a Pair only needs its operand's register, as a larger or a smaller one.
func (v *Vectors) isCopy(n *dag.SDNode, g *dag.Graph) bool {
	switch n.Op {
	case dag.ToVector:
		return v.FloatsAreLanes && n.Type.Lane().IsFloat()
	case dag.Extract:
		return v.FloatsAreLanes && n.Type.IsFloat() && g.IsConst(n.Args[1], 0)
	}
	return v.LowPartIsFree && n.Type.IsVector() && g.At(n.Args[1]).Op == dag.Undef
}

func (s *Selector) lowerShuffles() {
	if s.g.Live&dag.SetVector == 0 || !slices.ContainsFunc(s.g.Nodes, func(n dag.SDNode) bool { return n.Op == dag.Shuffle && n.Uses > 0 }) {
		return
	}
	if s.optimize {
		s.combiner.MergeShuffles(&s.applier)
	}
	s.legalizer.Shuffles(&s.applier, &s.target.legalize, &s.Builder)
}

// dividesByProduct reports whether the divisor is a constant that the generic rules can deal with.
func (b *blockSelector) dividesByProduct(n *dag.SDNode) bool {
	k, isConst := b.g.ConstOf(n.Args[1])
	high := *n
	if high.Op = dag.MulHU; n.Op == dag.SDiv || n.Op == dag.SRem {
		high.Op = dag.MulHS
	}
	return isConst && k > 1 && (k&(k-1) == 0 || b.Vectorizes(&high))
}
