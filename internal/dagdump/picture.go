// Package dagdump makes pictures of a block's DAG, and writes them as text or for Graphviz.
// It is built on maps, so it stays off the path of a compilation that asks for no dump.
package dagdump

import (
	"cmp"
	"slices"

	"github.com/dominikbraun/graph"

	"github.com/llc-go/llc-go/dag"
)

// Node is a node of the DAG or, after selection, the unit of instructions that computes one.
type Node struct {
	ID        dag.SDValue // stays the same from stage to stage, unless the node is rewritten
	Type      dag.Type
	Operation string // with whatever it has besides operands
	Exported  bool   // another block reads it

	Selected     bool
	Rule         string // that chose the instructions, or "" for a hook
	Instructions []string
	Order        int // from 1, or 0 before scheduling
}

// Kind tells what an edge carries.
type Kind uint8

// The kinds of edge.
const (
	Data Kind = iota
	Flags
	Chain
)

// Operand is an edge from a node to one that must come before it.
type Operand struct {
	Of   dag.SDValue
	Kind Kind
}

// Picture is a block at one stage.
type Picture struct {
	Title string
	Size  int // in nodes

	// The library keeps one edge for a pair of vertices, so an edge's data is a []use.
	graph graph.Graph[dag.SDValue, Node]
}

// use is an operand and its place among those of its node.
type use struct {
	Operand
	place int
}

// newPicture joins nodes by their operands, which have the same indices.
func newPicture(title string, nodes []Node, operands [][]Operand) (*Picture, error) {
	g := graph.New(func(n Node) dag.SDValue { return n.ID }, graph.Directed())
	for _, n := range nodes {
		if err := g.AddVertex(n); err != nil {
			return nil, err
		}
	}
	for i, n := range nodes {
		uses := map[dag.SDValue][]use{}
		for place, o := range operands[i] {
			uses[o.Of] = append(uses[o.Of], use{o, place})
		}
		for to, list := range uses {
			if err := g.AddEdge(n.ID, to, graph.EdgeData(list)); err != nil {
				return nil, err
			}
		}
	}
	return &Picture{title, len(nodes), g}, nil
}

// row is a node with its operands in order.
type row struct {
	Node
	uses []use
}

// rows lists the nodes in an order that does not depend on the library's maps: as scheduled, or else by ID.
func (p *Picture) rows() ([]row, error) {
	adjacent, err := p.graph.AdjacencyMap()
	if err != nil {
		return nil, err
	}
	rows := make([]row, 0, len(adjacent))
	for id, edges := range adjacent {
		var r row
		if r.Node, err = p.graph.Vertex(id); err != nil {
			return nil, err
		}
		for _, edge := range edges {
			r.uses = append(r.uses, edge.Properties.Data.([]use)...)
		}
		slices.SortFunc(r.uses, func(x, y use) int { return x.place - y.place })
		rows = append(rows, r)
	}
	slices.SortFunc(rows, func(x, y row) int { return cmp.Or(x.Order-y.Order, int(x.ID-y.ID)) })
	return rows, nil
}
