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
	number   []int32 // each node's index in preorder, or None
	parent   []int32 // in the search tree; both index and value are preorder numbers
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
	g.succStart = filled(g.succStart, nodes+1, 0)
	g.predStart = filled(g.predStart, nodes+1, 0)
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
	for n := range g.nodes() {
		g.succStart[n+1] += g.succStart[n]
		g.predStart[n+1] += g.predStart[n]
	}
	g.succs = filled(g.succs, len(g.edges), 0)
	g.preds = filled(g.preds, len(g.edges), 0)
	for i := len(g.edges) - 1; i >= 0; i-- {
		e := g.edges[i]
		g.succStart[e.from]--
		g.succs[g.succStart[e.from]] = e.to
		g.predStart[e.to]--
		g.preds[g.predStart[e.to]] = e.from
	}
	for n := range int32(g.nodes()) {
		if g.succStart[n+1]-g.succStart[n] > manySuccs {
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
	g.number = filled(g.number, g.nodes(), None)
	g.cursor = append(g.cursor[:0], g.succStart[1:]...)
	g.number[0] = 0
	g.preorder, g.parent, g.rpo = append(g.preorder[:0], 0), append(g.parent[:0], 0), g.rpo[:0]
	stack := append(g.stack[:0], 0)
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		if g.cursor[n] == g.succStart[n] {
			g.rpo = append(g.rpo, n)
			stack = stack[:len(stack)-1]
			continue
		}
		g.cursor[n]--
		if s := g.succs[g.cursor[n]]; g.number[s] == None {
			g.number[s] = int32(len(g.preorder))
			g.preorder, g.parent = append(g.preorder, s), append(g.parent, g.number[n])
			stack = append(stack, s)
		}
	}
	g.stack = stack
	slices.Reverse(g.rpo)
}

// Succs returns the ends of the edges that leave n, in the order they were added unless they are many.
func (g *Graph) Succs(n int32) []int32 { return g.succs[g.succStart[n]:g.succStart[n+1]] }

// Preds returns the starts of the edges that enter n, reachable or not, in the order they were added.
func (g *Graph) Preds(n int32) []int32 { return g.preds[g.predStart[n]:g.predStart[n+1]] }

// RPO returns the reachable nodes in reverse postorder.
func (g *Graph) RPO() []int32 { return g.rpo }

// Reachable reports whether a path leads from the entry to n.
func (g *Graph) Reachable(n int32) bool { return g.number[n] != None }
