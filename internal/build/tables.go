package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// tableEntry returns a jump table's address and one of its entries, which no store can change.
func tableEntry(g *dag.Graph, ref mir.Ref, index dag.SDValue, load dag.Op, shift int64) (base, entry dag.SDValue) {
	word := g.TypeOf(index)
	base = g.Make(&dag.SDNode{Op: dag.Symbol, Type: word, Ref: ref})
	address := g.Binary(dag.Add, base, g.WithConst(dag.Shl, index, shift))
	return base, g.Make(&dag.SDNode{Op: load, Type: word, Args: [3]dag.SDValue{address}, Chain: g.State, Imm: shift})
}

// AbsoluteEntry is the TableOperand for a table of addresses.
func AbsoluteEntry(g *dag.Graph, ref mir.Ref, index dag.SDValue) dag.SDValue {
	_, entry := tableEntry(g, ref, index, dag.Load, naturalAccess(g.TypeOf(index)))
	return entry
}

// RelativeEntry is the TableOperand for a table that has four bytes from its start to each target.
func RelativeEntry(g *dag.Graph, ref mir.Ref, index dag.SDValue) dag.SDValue {
	load := dag.SLoad32
	if g.TypeOf(index) == dag.I32 {
		load = dag.Load
	}
	base, entry := tableEntry(g, ref, index, load, 2)
	return g.Binary(dag.Add, entry, base)
}
