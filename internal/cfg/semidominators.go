package cfg

import "github.com/llc-go/llc-go/internal/flat"

// link is a node's state in the algorithm of Lengauer and Tarjan. Links are
// indexed by, and hold, preorder numbers.
type link struct {
	semi, idom     int32
	ancestor, best int32 // the compressed forest, and the node of least semi on the way to ancestor
	bucket, next   int32 // the list of nodes whose semidominator this is
}

// followSemidominators finds the dominators of any graph.
func (g *Graph) followSemidominators() {
	number := filled(g.cursor, g.nodes(), None)
	g.cursor = number
	for i, n := range g.preorder {
		number[n] = int32(i)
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
			if v := number[p]; v > w {
				semi = min(semi, links[g.leastSemi(v)].semi)
			} else if v != None {
				semi = min(semi, v)
			}
		}
		parent := number[g.parent[g.preorder[w]]]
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
	for w := 1; w < len(links); w++ {
		l := &links[w]
		if l.idom != l.semi {
			l.idom = links[l.idom].idom
		}
		g.idom[g.preorder[w]] = g.preorder[l.idom]
	}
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
