// Package addrmode finds the address modes and shifted operands that compute a value of a DAG.
// Each function only reads the graph; the selector gives registers to the parts that it names.
package addrmode

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// Operand is a mir.Operand with values in place of registers.
type Operand struct {
	Kind        mir.OperandKind
	Shift       mir.Shift
	Literal     bool // it is the address of a literal that holds the value, which is a constant
	Base, Index dag.SDValue
	Ref         mir.Ref
	Offset      int64
}

// isSum reports whether n adds its operands, as an or does if they have no bits in common.
func isSum(g *dag.Graph, n *dag.SDNode) bool {
	if n.Op != dag.Or {
		return n.Op == dag.Add
	}
	return n.Promises&dag.Disjoint != 0 || g.At(n.Args[0]).Zeros|g.At(n.Args[1]).Zeros == n.Type.Mask()
}

// splitOffset returns v as a value plus a constant, which may be 0.
func splitOffset(g *dag.Graph, v dag.SDValue) (dag.SDValue, int64) {
	if n := g.At(v); isSum(g, n) {
		if k, isConst := g.ConstOf(n.Args[1]); isConst {
			return n.Args[0], k
		}
	}
	return v, 0
}

// Literal returns a constant as a literal in memory.
func Literal(g *dag.Graph, v dag.SDValue) (Operand, bool) {
	return Operand{Kind: mir.KindAddress, Literal: true}, g.At(v).Op == dag.Const || g.At(v).Op == dag.VectorConst
}

// Reference returns the symbol or the slot that v is the address of, if its operation is op.
func Reference(g *dag.Graph, v dag.SDValue, op dag.Op, kind mir.OperandKind) (Operand, bool) {
	return Operand{Kind: kind, Ref: g.At(v).Ref}, g.At(v).Op == op
}
