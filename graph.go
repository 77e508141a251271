package llc

import (
	"errors"

	"github.com/dominikbraun/graph"

	"github.com/llc-go/llc-go/internal/dagdump"
)

// DAG is one block at one stage. It is the caller's to keep and to change.
type DAG struct {
	Function string
	Block    string // the machine block, such as "b0"
	Stage    string // as in Dump.Stages

	// Graph has the nodes by their IDs, and an edge from each to each of its distinct operands.
	Graph graph.Graph[int, Node]
}

// Node is an operation or, once selected, the instructions that compute one.
type Node struct {
	ID           int    // the number after "t" in a dump
	Type         string // such as "i32"
	Operation    string // such as "add" or "const<4>"
	Operands     []int  // in order, with repeats, and with the nodes that it must follow
	Rule         string // that selected it, or ""
	Instructions []string
	Order        int // its place in the schedule from 1, or 0 before scheduling
}

func (d *Dump) tellGraph(function, block, stage string, p *dagdump.Picture) error {
	var nodes []Node
	err := p.Visit(func(n dagdump.Node, operands []dagdump.Operand) {
		node := Node{ID: int(n.ID), Type: n.Type.String(), Operation: n.Operation, Rule: n.Rule, Order: n.Order}
		node.Instructions = append(node.Instructions, n.Instructions...)
		for _, operand := range operands {
			node.Operands = append(node.Operands, int(operand.Of))
		}
		nodes = append(nodes, node)
	})
	if err != nil {
		return err
	}
	g := graph.New(func(n Node) int { return n.ID }, graph.Directed(), graph.Acyclic())
	for _, n := range nodes {
		if err := g.AddVertex(n); err != nil {
			return err
		}
	}
	for _, n := range nodes {
		for _, operand := range n.Operands {
			if err := g.AddEdge(n.ID, operand); err != nil && !errors.Is(err, graph.ErrEdgeAlreadyExists) {
				return err
			}
		}
	}
	return d.Graph(DAG{function, block, stage, g})
}
