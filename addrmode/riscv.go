package addrmode

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// riscvRefOffset bounds the offset from a symbol or a slot, so that the sum stays within 32 bits.
const riscvRefOffset = 1 << 24

// RISCV returns v as a register plus 12 signed bits. It never fails: at worst, v is the base.
//
// A frame slot takes the place of the register, with any offset. So does a symbol or a constant
// whose low 12 bits (%lo) go in the access, after one instruction for the rest. That pays only if
// the address would not stay in a register: if this is its one use, and the block is in no loop.
func RISCV(g *dag.Graph, v dag.SDValue) Operand {
	if a, ok := FromReference(g, v, dag.Slot); ok {
		return a
	}
	base, offset := splitOffset(g, v)
	n := g.At(base)
	isAlone := !g.InLoop && n.Uses <= 1 && g.At(v).Uses <= 1
	if a, ok := FromReference(g, v, dag.Symbol); ok && isAlone {
		return a
	}
	if n.Op == dag.Const && (fitsRISCV(n.Imm) || isAlone && n.Imm >= -1<<31 && n.Imm < 1<<31-2048) && base == v {
		return Operand{Kind: mir.KindAddress, Offset: n.Imm}
	}
	if !fitsRISCV(offset) {
		base, offset = v, 0
	}
	return Operand{Kind: mir.KindAddress, Base: base, Offset: offset}
}

func fitsRISCV(offset int64) bool { return offset >= -2048 && offset <= 2047 }

// FromReference returns v as a symbol or a slot, whichever op says, plus less than 16 MiB either way.
func FromReference(g *dag.Graph, v dag.SDValue, op dag.Op) (Operand, bool) {
	base, offset := splitOffset(g, v)
	if n := g.At(base); n.Op == op && offset > -riscvRefOffset && offset < riscvRefOffset {
		return Operand{Kind: mir.KindAddress, Ref: n.Ref, Offset: offset}, true
	}
	return Operand{}, false
}
