// Package combine simplifies a DAG, and brings it into the forms that selection rules expect.
// The rule files of this directory do the work; docs/dag.md lists the forms.
package combine

import (
	_ "embed"
	"sync"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

//go:embed rules.bin
var data string

var load = sync.OnceValue(func() *table.Table { return table.Load(data) })

// Rules returns the rules that all targets share.
func Rules() *table.Table { return load() }

// maxDepth bounds how many rules may each apply to what the one before made.
const maxDepth = 6

// Combiner applies combines to one graph after another. Its zero value is ready.
type Combiner struct {
	applier        *patterns.Applier
	graph          *dag.Graph
	target, shared *table.Table

	// A remainder by a constant stays whole until its users have been combined, since
	// a test for divisibility needs no quotient. A second sweep then expands it.
	sawRemainder, expanding bool

	folds int // of vectors, each on what the one before made
}

// Run combines the counted graph a.Graph, and reports whether it changed.
// The rules of target, which may be nil, come before the shared ones.
func (c *Combiner) Run(a *patterns.Applier, target *table.Table) bool {
	*c = Combiner{applier: a, graph: a.Graph, target: target, shared: Rules()}
	changed := c.graph.Sweep(c)
	if c.sawRemainder {
		c.expanding = true
		changed = c.graph.Sweep(c) || changed
	}
	return changed
}

// Rewrite is the step of Run's sweep.
func (c *Combiner) Rewrite(v dag.SDValue) dag.SDValue {
	op := c.graph.At(v).Op
	if op <= dag.Slot || c.applier.Depth() >= maxDepth {
		return v
	}
	if (op == dag.Extract || c.graph.TypeOf(v).IsVector() && !op.HasChain()) && c.folds < maxDepth {
		if w := c.vector(v); w != 0 {
			c.folds++
			w = c.Rewrite(w)
			c.folds--
			return w
		}
	}
	if op.IsLoad() {
		if w := c.storedValue(v); w != 0 {
			return w
		}
	}
	if c.target != nil && c.target.Roots[table.Combine][op] != 0 {
		if w := c.applier.Apply(c.target, table.Combine, v, c); w != 0 {
			return w
		}
	}
	if c.shared.Roots[table.Combine][op] == 0 {
		return v
	}
	if w := c.applier.Apply(c.shared, table.Combine, v, c); w != 0 {
		return w
	}
	if op == dag.URem || op == dag.SRem {
		return c.remainder(v)
	}
	return v
}

func (c *Combiner) remainder(v dag.SDValue) dag.SDValue {
	if !c.expanding {
		_, byConstant := c.graph.ConstOf(c.graph.At(v).Args[1])
		c.sawRemainder = c.sawRemainder || byConstant
	} else if w := c.applier.Apply(c.shared, table.Expand, v, c); w != 0 {
		return w
	}
	return v
}
