package addrmode

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// The reach of Thumb's modes, and of the step of its indexed accesses.
var (
	ReachImm12     = Reach{0, 4095, 1}
	ReachImm8      = Reach{-255, -1, 1}
	ReachThumb2    = Reach{ReachImm8.Min, ReachImm12.Max, 1}
	ReachThumbStep = Reach{-255, 255, 1}
)

// Thumb2 returns v as the address of an integer of any width. The three modes
// never take the same value, and one of them takes each.
func Thumb2(g *dag.Graph, v dag.SDValue) Operand {
	if a, ok := Imm8(g, v); ok {
		return a
	}
	if a, ok := SoReg(g, v); ok {
		return a
	}
	return Based(g, v, ReachImm12)
}

// Imm12 returns v as a base plus 0 to 4095, as a bare base, or as a frame slot with any
// offset, which the frame stage must bring within reach. It declines what the other two take.
func Imm12(g *dag.Graph, v dag.SDValue) (Operand, bool) {
	a := Thumb2(g, v)
	return a, a.Index == 0 && (a.Offset >= 0 || a.Ref != 0)
}

// Imm8 returns v as a base minus 1 to 255.
func Imm8(g *dag.Graph, v dag.SDValue) (Operand, bool) {
	a, ok := withOffset(g, v, ReachImm8)
	return a, ok && a.Ref == 0
}

// maxIndexShift is how far left Thumb can shift an index.
const maxIndexShift = 3

// SoReg returns v as a base plus a register that is shifted left by 0 to 3, in either order.
// It never subtracts, and leaves a constant in their reach to the other two.
func SoReg(g *dag.Graph, v dag.SDValue) (Operand, bool) {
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
