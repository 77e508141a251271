package dag

import (
	"github.com/llc-go/llc-go/internal/flat"
)

// Count finds how many users each node has, among those that the state and the roots need.
func (g *Graph) Count() {
	nodes := g.Nodes
	for i := range nodes[:g.counted] {
		nodes[i].Uses = 0
	}
	nodes[g.State].Uses++
	for _, v := range g.Roots {
		nodes[v].Uses++
	}
	var live TypeSet
	inUse := flat.Resized(g.inUse, len(nodes))
	count := 0
	for i := len(nodes) - 1; i > 0; i-- {
		n := &nodes[i]
		if n.Uses == 0 {
			continue
		}
		if live |= n.Type.Set(); n.Op >= Add {
			inUse[count], count = SDValue(i), count+1
			nodes[n.Args[0]].Uses++
			nodes[n.Args[1]].Uses++
			nodes[n.Args[2]].Uses++
			nodes[n.Chain].Uses++
		}
	}
	g.Live, g.inUse, g.counted = live, inUse[:count], len(nodes)
}

// Rewriter is one step of a Sweep.
type Rewriter interface {
	// Rewrite returns a value of the same type to stand for v, or v itself. The
	// operands of v are results of Rewrite, unless Make folded v out of such.
	Rewrite(v SDValue) SDValue
}

// Sweep passes each node in use that has operands to r, those first, and reports whether any
// changed. The graph must have been counted, and is again afterwards. Meanwhile
// a replacement takes over the Uses of its node, and other new nodes have none.
func (g *Graph) Sweep(r Rewriter) bool {
	changed := false
	for i := len(g.inUse) - 1; i >= 0; i-- {
		g.Poll.Step()
		v := g.inUse[i]
		n := &g.Nodes[v]
		g.Src, g.swept = n.Src, v
		w, uses := v, n.Uses
		if to := g.forward; changed {
			x, y, z, chain := to[n.Args[0]], to[n.Args[1]], to[n.Args[2]], to[n.Chain]
			if (x^n.Args[0])|(y^n.Args[1])|(z^n.Args[2])|(chain^n.Chain) != 0 {
				m := *n
				m.Args[0], m.Args[1], m.Args[2], m.Chain = x, y, z, chain
				w = g.Make(&m)
				g.takeOver(w, &m, uses)
			}
		}
		result := r.Rewrite(w)
		if result != w {
			g.takeOver(result, &g.Nodes[w], uses)
		}
		if result != v {
			if !changed {
				g.startForwarding()
			}
			g.forward[v], changed = result, true
		}
	}
	if changed {
		g.State = g.forward[g.State]
		for i, v := range g.Roots {
			g.Roots[i] = g.forward[v]
		}
		if len(g.Watches) > 0 {
			g.forwardWatches()
		}
		g.Count()
	}
	return changed
}

func (g *Graph) startForwarding() {
	forward := flat.Resized(g.forward, len(g.Nodes))
	for i := range forward {
		forward[i] = SDValue(i)
	}
	g.forward = forward
}

// takeOver gives v the uses of the node that it replaces. Often v was a near operand
// of that node, and loses a user with it.
func (g *Graph) takeOver(v SDValue, old *SDNode, uses int32) {
	for _, arg := range &old.Args {
		if n := &g.Nodes[arg]; arg == v || n.Uses == 1 && n.Args[0] == v {
			uses--
			break
		}
	}
	g.Nodes[v].Uses, g.counted = g.Nodes[v].Uses+uses, len(g.Nodes)
}
