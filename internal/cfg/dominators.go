package cfg

import "github.com/llc-go/llc-go/internal/flat"

// dominators is the dominator tree and the storage for computing it.
type dominators struct {
	idom  []int32
	tree  []subtree
	links []link
}

// subtree is the range of a node and its descendants in a preorder of the dominator tree.
type subtree struct{ start, end int32 }

// link is a node's state in the algorithm of Lengauer and Tarjan. Links are
// indexed by, and hold, preorder numbers.
type link struct {
	semi, idom     int32
	ancestor, best int32 // the compressed forest, and the node of least semi on the way to ancestor
	bucket, next   int32 // the list of nodes whose semidominator this is
}

// Dominators computes the dominator tree, unless that is done. IDom and Dominates need it.
func (g *Graph) Dominators() {
	if len(g.idom) > 0 {
		return
	}
	links := flat.Resized(g.links, len(g.preorder))
	for v := range links {
		l := &links[v]
		l.semi, l.idom, l.ancestor, l.best, l.bucket, l.next = int32(v), 0, None, int32(v), None, 0
	}
	g.links = links
	for w := int32(len(links) - 1); w > 0; w-- {
		semi := w
		for _, p := range g.Preds(g.preorder[w]) {
			if v := g.number[p]; v > w {
				semi = min(semi, links[g.leastSemi(v)].semi)
			} else if v != None {
				semi = min(semi, v)
			}
		}
		parent := g.parent[w]
		links[w].semi, links[w].ancestor = semi, parent
		links[w].next, links[semi].bucket = links[semi].bucket, w
		for v := links[parent].bucket; v != None; v = links[v].next {
			links[v].idom = parent
			if u := g.leastSemi(v); links[u].semi < links[v].semi {
				links[v].idom = u
			}
		}
		links[parent].bucket = None
	}
	g.idom = filled(g.idom, g.nodes(), None)
	for w := 1; w < len(links); w++ {
		l := &links[w]
		if l.idom != l.semi {
			l.idom = links[l.idom].idom
		}
		g.idom[g.preorder[w]] = g.preorder[l.idom]
	}
	g.numberTree()
}

// leastSemi returns the node of least semidominator on the forest's path up from
// v, which is no root, and shortens that path.
func (g *Graph) leastSemi(v int32) int32 {
	links, path := g.links, g.stack[:0]
	for u := v; links[links[u].ancestor].ancestor != None; u = links[u].ancestor {
		path = append(path, u)
	}
	for i := len(path) - 1; i >= 0; i-- {
		l := &links[path[i]]
		above := &links[l.ancestor]
		if links[above.best].semi < links[l.best].semi {
			l.best = above.best
		}
		l.ancestor = above.ancestor
	}
	g.stack = path
	return links[v].best
}

// numberTree gives each node its subtree. An unreachable node's is empty.
func (g *Graph) numberTree() {
	g.tree = filled(g.tree, g.nodes(), subtree{})
	size := filled(g.cursor, g.nodes(), 1)
	g.cursor = size
	for i := len(g.rpo) - 1; i > 0; i-- {
		size[g.idom[g.rpo[i]]] += size[g.rpo[i]]
	}
	// A node's end grows as its children take their ranges.
	g.tree[0] = subtree{0, 1}
	for _, n := range g.rpo[1:] {
		above := &g.tree[g.idom[n]]
		g.tree[n] = subtree{above.end, above.end + 1}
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
