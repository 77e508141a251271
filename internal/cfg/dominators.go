package cfg

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
)

// dominators is the dominator tree and the storage for computing it.
type dominators struct {
	idom     []int32
	tree     []subtree
	links    []link
	backward []edge // between reachable nodes, in the reverse postorder of their ends
}

// subtree is the range of a node and its descendants in a preorder of the dominator tree.
type subtree struct{ start, end int32 }

// Dominators computes the dominator tree, unless that is done. IDom and Dominates need it.
func (g *Graph) Dominators() {
	if len(g.idom) > 0 {
		return
	}
	// An edge to a node that dominates its start changes no dominator. As a rule, all that lead backwards are such.
	if g.followForwardEdges() {
		if g.numberTree(); !slices.ContainsFunc(g.backward, func(e edge) bool { return !g.Dominates(e.to, e.from) }) {
			return
		}
	}
	g.followSemidominators()
	g.numberTree()
}

// climbsPerEdge is the budget of followForwardEdges, which could otherwise take quadratic time.
const climbsPerEdge = 16

// followForwardEdges lists the edges that lead backwards in reverse postorder, and finds the
// dominators that hold without them. It reports whether its budget sufficed for those.
func (g *Graph) followForwardEdges() bool {
	g.idom, g.backward, g.cursor = filled(g.idom, g.nodes(), None), g.backward[:0], flat.Resized(g.cursor, len(g.rpo))
	up, budget := g.cursor, climbsPerEdge*len(g.edges) // up is idom, by rank
	for at, n := range g.rpo {
		common := None
		for i, first := g.predStart[n+1]-1, g.predStart[n]; i >= first; i-- {
			switch from := g.rank[g.preds[i]]; {
			case from == None:
			case int(from) >= at:
				g.backward = append(g.backward, edge{g.preds[i], n})
			case common == None:
				common = from
			default:
				for ; from != common && budget > 0; budget-- {
					from, common = up[max(from, common)], min(from, common)
				}
			}
		}
		if up[at] = common; at > 0 {
			g.idom[n] = g.rpo[common]
		}
	}
	return budget > 0 || len(g.edges) == 0
}

// numberTree gives each node its subtree. An unreachable node's is empty.
func (g *Graph) numberTree() {
	g.tree = flat.Zeroed(g.tree, g.nodes())
	size := filled(g.cursor, g.nodes(), 1)
	g.cursor = size
	idom, tree := g.idom[:len(size)], g.tree[:len(size)]
	for _, n := range slices.Backward(g.rpo[1:]) {
		size[idom[n]] += size[n]
	}
	// A node's end grows as its children take their ranges.
	g.tree[0] = subtree{0, 1}
	for _, n := range g.rpo[1:] {
		above := &tree[idom[n]]
		tree[n] = subtree{above.end, above.end + 1}
		above.end += size[n]
	}
}

// IDom returns the immediate dominator of n, or None for the entry and for unreachable nodes.
func (g *Graph) IDom(n int32) int32 { return g.idom[n] }

// Dominates reports whether every path from the entry to b meets a. So a node
// dominates itself, and every node dominates the unreachable ones.
func (g *Graph) Dominates(a, b int32) bool {
	outer, inner := g.tree[a], g.tree[b]
	return outer.start <= inner.start && inner.start < outer.end || inner.end == 0
}

// TreeIndex returns the place of a reachable node in a preorder of the dominator
// tree. A walk in that order leaves a node's subtree only once.
func (g *Graph) TreeIndex(n int32) int32 { return g.tree[n].start }
