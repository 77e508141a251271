package addrmode

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// The reach of Thumb's modes, and of the step of its indexed accesses.
var (
	reachImm12     = Reach{0, 4095, 1}
	reachImm8      = Reach{-255, -1, 1}
	ReachThumb2    = Reach{reachImm8.Min, reachImm12.Max, 1}
	ReachThumbStep = Reach{-255, 255, 1}
)

// Thumb2 returns v as the address of an integer of any width. The three modes
// never take the same value, and one of them takes each. The last is a base plus 0 to 4095,
// or a frame slot with any offset, which the frame stage must bring within reach.
func Thumb2(g *dag.Graph, v dag.SDValue) Operand {
	if a, ok := imm8(g, v); ok {
		return a
	}
	if a, ok := soReg(g, v); ok {
		return a
	}
	return Based(g, v, reachImm12)
}

// imm8 returns v as a base minus 1 to 255.
func imm8(g *dag.Graph, v dag.SDValue) (Operand, bool) {
	a, ok := withOffset(g, v, reachImm8)
	return a, ok && a.Ref == 0
}

// maxIndexShift is how far left Thumb can shift an index.
const maxIndexShift = 3

// soReg returns v as a base plus a register that is shifted left by 0 to 3, in either order.
// It never subtracts, and leaves a constant in their reach to the other two.
func soReg(g *dag.Graph, v dag.SDValue) (Operand, bool) {
	n := g.At(v)
	if _, hasOffset := withOffset(g, v, ReachThumb2); hasOffset || !isSum(g, n) {
		return Operand{}, false
	}
	for _, i := range [...]int{1, 0} {
		if x, shift, isShifted := constantShift(g, n.Args[i]); isShifted && shift <= mir.LSL|maxIndexShift {
			return Operand{Kind: mir.KindAddress, Base: n.Args[1-i], Index: x, Shift: shift}, true
		}
	}
	return Operand{Kind: mir.KindAddress, Base: n.Args[0], Index: n.Args[1]}, true
}
