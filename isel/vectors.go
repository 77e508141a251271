package isel

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/dag/legalize"
	"github.com/llc-go/llc-go/internal/table"
)

// Vectors holds the hooks of a target that has vector types. docs/vectors.md lists what it must be able to select.
type Vectors struct {
	// Lower returns what replaces an operation on vectors, or 0 to leave it to the rules. It must replace each Shuffle.
	Lower func(g *dag.Graph, v dag.SDValue) dag.SDValue

	// Decide, if it is not nil, may overrule whether an operation is done on whole vectors.
	// byRules is whether total rules select or expand it. Only n's operation, types and operands are filled in.
	Decide func(g *dag.Graph, n *dag.SDNode, byRules bool) bool

	// LowPartIsFree says that a vector's lower half is in the same register.
	LowPartIsFree bool
}

func (t *Target) findExpandable() *table.Natives {
	all := *t.natives
	all.Add(t.Table, table.Expand, t.Features)
	all.Add(legalize.Rules(), table.Expand, 0)
	return &all
}

func (b *blockSelector) Vectorizes(n *dag.SDNode) bool {
	t := b.target
	byRules := t.expandable().Has(n.Op, n.Type, b.g.TypeOf(n.Args[0]))
	if t.Vectors.Decide != nil {
		return t.Vectors.Decide(&b.g, n, byRules)
	}
	return byRules
}

func (b *blockSelector) HasIntrinsic(name string) bool { return len(b.target.intrinsics()[name]) > 0 }

func (b *blockSelector) Intrinsic(name string, t dag.Type, args []dag.SDValue) dag.SDValue {
	return b.rule.Intrinsic(b.target.intrinsics()[name], t, args)
}
