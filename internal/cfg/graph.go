// Package cfg analyses control-flow graphs: order, dominators and loops.
//
// Nodes are numbered from 0, which is the entry. Nothing recurses, and every
// analysis takes nearly linear time.
package cfg

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
)

// None is the absence of a node or a loop.
const None int32 = -1

type edge struct{ from, to int32 }

// Graph is a control-flow graph. Build it with Reset, AddEdge and Finish. The
// zero value is ready for Reset, which keeps the storage of the last graph, so
// the slices that methods return are valid only until then.
type Graph struct {
	edges                []edge
	succStart, predStart []int32 // for each node, and one more
	succs, preds         []int32

	rpo      []int32
	preorder []int32 // the reachable nodes in the order that the search met them
	parent   []int32 // of each reachable node, in the search tree
	rank     []int32 // each node's index in rpo, or None
	stack    []int32
	cursor   []int32

	dominators
	forest
}

// filled returns n copies of v, in the storage of s if that is large enough.
func filled[T any](s []T, n int, v T) []T {
	s = flat.Resized(s, n)
	for i := range s {
		s[i] = v
	}
	return s
}

// Reset makes g a graph of that many nodes, at least one, and no edges.
func (g *Graph) Reset(nodes int) {
	g.edges = flat.Emptied(g.edges, 2*nodes)
	g.succStart, g.predStart = flat.Zeroed(g.succStart, nodes+1), flat.Zeroed(g.predStart, nodes+1)
	g.idom, g.loops = g.idom[:0], g.loops[:0]
}

func (g *Graph) nodes() int { return len(g.succStart) - 1 }

// AddEdge adds an edge. It may repeat another, and then counts twice.
func (g *Graph) AddEdge(from, to int32) {
	g.edges = append(g.edges, edge{from, to})
	g.succStart[from]++
	g.predStart[to]++
}

// Finish ends the adding of edges, and makes the other methods usable.
func (g *Graph) Finish() {
	succStart, predStart := g.succStart, g.predStart[:len(g.succStart)]
	var succEnd, predEnd, most int32
	for n, count := range succStart {
		succEnd, predEnd, most = succEnd+count, predEnd+predStart[n], max(most, count)
		succStart[n], predStart[n] = succEnd, predEnd
	}
	succs, preds := flat.Resized(g.succs, len(g.edges)), flat.Resized(g.preds, len(g.edges))
	for _, e := range slices.Backward(g.edges) {
		s, p := succStart[e.from]-1, predStart[e.to]-1
		succStart[e.from], predStart[e.to], succs[s], preds[p] = s, p, e.to, e.from
	}
	g.succs, g.preds = succs, preds
	for n := int32(0); most > manySuccs && int(n) < g.nodes(); n++ {
		if len(g.Succs(n)) > manySuccs {
			slices.Sort(g.Succs(n))
		}
	}
	g.search()
}

// More successors than manySuccs are sorted, so that walks over a large switch go through memory in order.
const manySuccs = 64

// search walks depth first. It takes a node's last successor first, so that the
// first one comes first in reverse postorder.
func (g *Graph) search() {
	nodes := g.nodes()
	g.rank, g.parent, g.preorder = filled(g.rank, nodes, None), flat.Resized(g.parent, nodes), flat.Resized(g.preorder, nodes)
	g.cursor, g.rpo = append(g.cursor[:0], g.succStart[1:]...), flat.Resized(g.rpo, nodes)
	rank, parent, cursor, start := g.rank[:nodes], g.parent[:nodes], g.cursor[:nodes], g.succStart[:nodes]
	met, left := 1, 0
	rank[0], parent[0], g.preorder[0] = 0, None, 0
	for n := int32(0); n != None; {
		next := cursor[n] - 1
		if next < start[n] {
			g.rpo[left], left, n = n, left+1, parent[n]
			continue
		}
		if cursor[n] = next; rank[g.succs[next]] == None {
			s := g.succs[next]
			rank[s], parent[s], g.preorder[met], met, n = 0, n, s, met+1, s
		}
	}
	g.preorder, g.rpo = g.preorder[:met], g.rpo[:met]
	slices.Reverse(g.rpo)
	for i, n := range g.rpo {
		rank[n] = int32(i)
	}
}

// Succs returns the ends of the edges that leave n, in the order they were added unless they are many.
func (g *Graph) Succs(n int32) []int32 { return g.succs[g.succStart[n]:g.succStart[n+1]] }

// Preds returns the starts of the edges that enter n, reachable or not, in the order they were added.
func (g *Graph) Preds(n int32) []int32 { return g.preds[g.predStart[n]:g.predStart[n+1]] }

// RPO returns the reachable nodes in reverse postorder.
func (g *Graph) RPO() []int32 { return g.rpo }

// Reachable reports whether a path leads from the entry to n.
func (g *Graph) Reachable(n int32) bool { return g.rank[n] != None }
