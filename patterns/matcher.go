package patterns

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// Matcher matches the rules of a table against nodes. Its slots hold the last match.
type Matcher struct {
	table.Env
	Table *table.Table

	memory dag.SDValue // the load or store from which new ones take their chain
}

// Use makes m match t against g.
func (m *Matcher) Use(t *table.Table, g *dag.Graph, s *table.Setting) {
	m.Table, m.Terms, m.Graph, m.Setting = t, t.Terms, g, s
}

// Candidates returns the variants that may match v, best first.
func Candidates(t *table.Table, stage table.Stage, g *dag.Graph, v dag.SDValue) []table.Leaf {
	nodes := g.Nodes
	root, branches := &nodes[v], t.Branches
	b := &branches[t.Roots[stage][root.Op]]
	for b.Path != 0 {
		n := root
		for path := b.Path &^ table.ByType; path != 0; path >>= 2 {
			n = &nodes[n.Args[path&3-1]]
		}
		key := uint8(n.Op)
		if b.Path&table.ByType != 0 {
			key = table.TypeKey(n.Type.Set())
		}
		b = &branches[b.Child(key)]
	}
	return t.Leaves[b.First:][:b.Len]
}

// Match reports whether v has the pattern of a variant and satisfies its guard.
func (m *Matcher) Match(variant *table.Variant, v dag.SDValue) bool {
	if !variant.Needs.MetBy(m.Setting.Features) {
		return false
	}
	nodes, steps := m.Graph.Nodes, table.In(m.Table.Steps, variant.Steps)
	for i := range steps {
		step := &steps[i]
		if i > 0 {
			v = nodes[m.Nodes[step.From]].Args[step.Arg]
		}
		if m.Nodes[step.Slot] = v; step.Test == table.Any && step.Checks == 0 {
			continue
		}
		n := &nodes[v]
		switch step.Test {
		case table.HasOp:
			if n.Op != step.Op || n.Promises&step.Promises != step.Promises {
				return false
			}
		case table.IsConst:
			if n.Op != dag.Const {
				return false
			}
			m.Values[step.Slot] = n.Imm
		case table.Equals:
			if n.Op != dag.Const || n.Imm != n.Type.Wrap(step.Value) {
				return false
			}
		case table.Same:
			if v != m.Nodes[step.Value] {
				return false
			}
		}
		if c := step.Checks; c != 0 && (c&table.CheckTypes != 0 && n.Type.Set()&step.Types == 0 ||
			c&table.CheckLike != 0 && n.Type != nodes[m.Nodes[step.Like]].Type || c&table.CheckOnce != 0 && n.Uses > 1 ||
			c&table.CheckPlain != 0 && (n.Imm&dag.Volatile != 0 || n.Chain != nodes[m.Nodes[variant.Memory]].Chain)) {
			return false
		}
	}
	if m.memory = 0; variant.Memory >= 0 {
		m.memory = m.Nodes[variant.Memory]
	}
	return m.Holds(variant.Guard)
}

// TypeOf returns the type of a term of the last match.
func (m *Matcher) TypeOf(t *table.Term) dag.Type {
	if t.Type != 0 {
		return t.Type
	}
	return m.Graph.TypeOf(m.Nodes[t.Like])
}

// Make builds a term of the last match. If inner is
// not nil, it rewrites each node as that is made.
func (m *Matcher) Make(id table.TermID, inner dag.Rewriter) dag.SDValue {
	t := &m.Terms[id]
	first := table.TermID(t.Args.Start)
	switch t.Kind {
	case table.Variable:
		return m.Nodes[t.Slot]
	case table.Constant:
		return m.Graph.Const(m.TypeOf(t), m.Eval(first))
	case table.Lanes:
		return m.makeLanes(t)
	case table.Machine:
		return m.makeInstruction(t, inner)
	}
	n := dag.SDNode{Op: dag.Op(t.Code), Promises: t.Promises, Type: m.TypeOf(t)}
	for i := range table.TermID(t.Args.Len) {
		n.Args[i] = m.Make(first+i, inner)
	}
	if n.Op.HasChain() && m.memory == 0 {
		n.Chain = m.Graph.State // in an intrinsic
	} else if n.Op.HasChain() {
		old := m.Graph.At(m.memory)
		n.Chain, n.Imm = old.Chain, m.Graph.MovedAccess(old, n.Address())
	}
	v := m.Graph.Make(&n)
	if n.Type == dag.State && m.memory == 0 {
		m.Graph.State = v
	}
	if inner != nil {
		v = inner.Rewrite(v)
	}
	m.Nodes[t.Slot] = v
	return v
}

// Find returns the node that a term would make, or 0 if the graph does not have it.
func (m *Matcher) Find(id table.TermID) dag.SDValue {
	t := &m.Terms[id]
	switch t.Kind {
	case table.Variable:
		return m.Nodes[t.Slot]
	case table.Lanes:
		return m.makeLanes(t)
	}
	n, first := dag.SDNode{Op: dag.Op(t.Code), Type: m.TypeOf(t)}, table.TermID(t.Args.Start)
	if t.Kind == table.Constant {
		n.Op, n.Imm = dag.Const, n.Type.Wrap(m.Eval(first))
		return m.Graph.Find(n)
	}
	for i := range table.TermID(t.Args.Len) {
		if n.Args[i] = m.Find(first + i); n.Args[i] == 0 {
			return 0
		}
	}
	return m.Graph.Find(n)
}

// maxDepth bounds how many rules may each apply to what the one before made.
const maxDepth = 24

// Applier applies combines and expansions.
type Applier struct {
	Graph   *dag.Graph
	Setting *table.Setting

	// Fired, if it is not nil, hears of each rule that is applied.
	Fired func(t *table.Table, rule int32)

	matchers [maxDepth]Matcher
	depth    int
}

// Depth returns how many rules are being applied.
func (a *Applier) Depth() int { return a.depth }

// Apply returns what the best matching rule of t makes of v, after inner has rewritten each new node; or else 0.
func (a *Applier) Apply(t *table.Table, stage table.Stage, v dag.SDValue, inner dag.Rewriter) dag.SDValue {
	candidates := Candidates(t, stage, a.Graph, v)
	if len(candidates) == 0 || a.depth == maxDepth {
		return 0
	}
	m := &a.matchers[a.depth]
	if m.Table != t || m.Graph != a.Graph || m.Setting != a.Setting {
		m.Use(t, a.Graph, a.Setting)
	}
	sketch := table.SketchOf(a.Graph, v)
	for _, leaf := range candidates {
		if !sketch.Admits(leaf) {
			continue
		}
		if variant := &t.Variants[leaf.Variant]; m.Match(variant, v) {
			if a.Fired != nil {
				a.Fired(t, variant.Rule)
			}
			a.depth++
			v = m.Make(variant.Result, inner)
			a.depth--
			return v
		}
	}
	return 0
}
