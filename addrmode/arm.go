package addrmode

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// Reach is the offsets that a kind of access can add to a register: the multiples of Step from Min to Max.
type Reach struct{ Min, Max, Step int64 }

// Has reports whether an offset is within r. Step is a power of two.
func (r Reach) Has(offset int64) bool {
	return offset >= r.Min && offset <= r.Max && offset&(r.Step-1) == 0
}

// The reach of ARM's modes.
var (
	ReachAM2 = Reach{-4095, 4095, 1}
	ReachAM3 = Reach{-255, 255, 1}
	ReachAM5 = Reach{-1020, 1020, 4}
)

// AM2 returns v as the address of a word or an unsigned byte: a base ± 12 bits, or ± a register with any constant shift.
//
// Like the other two modes it never fails, since at worst v is the base. A frame slot takes
// the place of the base with any offset, which the frame stage must bring within reach.
func AM2(g *dag.Graph, v dag.SDValue) Operand {
	a, done := withOffset(g, v, ReachAM2)
	if done || !withIndex(g, &a) {
		return a
	}
	if _, _, isShifted := constantShift(g, a.Index); !isShifted && a.Shift&mir.Negate == 0 {
		if _, _, isShifted = constantShift(g, a.Base); isShifted {
			a.Base, a.Index = a.Index, a.Base
		}
	}
	if x, shift, isShifted := constantShift(g, a.Index); isShifted {
		a.Index, a.Shift = x, a.Shift|shift
	}
	return a
}

// AM3 returns v as the address of a half or a signed byte: a base ± 8 bits, or ± a register.
func AM3(g *dag.Graph, v dag.SDValue) Operand {
	a, done := withOffset(g, v, ReachAM3)
	if !done {
		withIndex(g, &a)
	}
	return a
}

// AM5 returns v as the address of a float: a base ± 8 bits times 4.
func AM5(g *dag.Graph, v dag.SDValue) Operand { return Based(g, v, ReachAM5) }

// Based returns v as a base plus an offset within reach.
func Based(g *dag.Graph, v dag.SDValue, reach Reach) Operand {
	a, _ := withOffset(g, v, reach)
	return a
}

// Step returns v as what an indexed access adds to its base: an offset within reach, or ± a register that may be shifted.
func Step(g *dag.Graph, v dag.SDValue, reach Reach, mayShift bool) Operand {
	a := Operand{Kind: mir.KindAddress, Index: v}
	if n := g.At(v); n.Op == dag.Const && reach.Has(n.Imm) {
		return Operand{Kind: mir.KindAddress, Offset: n.Imm}
	} else if n.Op == dag.Sub && g.IsConst(n.Args[0], 0) {
		a.Index, a.Shift = n.Args[1], mir.Negate
	}
	if x, shift, isShifted := constantShift(g, a.Index); isShifted && mayShift {
		a.Index, a.Shift = x, a.Shift|shift
	}
	return a
}

// withOffset returns v as a slot or a base plus an offset in reach. If it is neither, it returns v as the base, and false.
func withOffset(g *dag.Graph, v dag.SDValue, reach Reach) (Operand, bool) {
	base, offset := splitOffset(g, v)
	switch n := g.At(base); {
	case n.Op == dag.Slot:
		return Operand{Kind: mir.KindAddress, Ref: n.Ref, Offset: offset}, true
	case base != v && reach.Has(offset):
		return Operand{Kind: mir.KindAddress, Base: base, Offset: offset}, true
	}
	return Operand{Kind: mir.KindAddress, Base: v}, false
}

// withIndex splits a base that is a sum or a difference, and reports whether it was one.
func withIndex(g *dag.Graph, a *Operand) bool {
	n := g.At(a.Base)
	if n.Op == dag.Sub {
		a.Shift = mir.Negate
	} else if !isSum(g, n) {
		return false
	}
	a.Base, a.Index = n.Args[0], n.Args[1]
	return true
}

func shiftOf(op dag.Op) (mir.Shift, bool) {
	switch op {
	case dag.Shl:
		return mir.LSL, true
	case dag.Srl:
		return mir.LSR, true
	case dag.Sra:
		return mir.ASR, true
	}
	return mir.ROR, op == dag.Rotr
}

// constantShift returns v as a value shifted by 1 to 31. An amount of 0 would encode another shift.
func constantShift(g *dag.Graph, v dag.SDValue) (dag.SDValue, mir.Shift, bool) {
	n := g.At(v)
	op, isShift := shiftOf(n.Op)
	k, isConst := g.ConstOf(n.Args[1])
	return n.Args[0], op | mir.Shift(k&31), isShift && isConst && k > 0 && k < 32
}

// Shifted returns v as a register shifted by a constant, or by a register if byRegister allows it.
// The second is slower, so it serves only a shift that has one user.
func Shifted(g *dag.Graph, v dag.SDValue, byRegister bool) (Operand, bool) {
	if x, shift, ok := constantShift(g, v); ok {
		return Operand{Kind: mir.KindShifted, Base: x, Shift: shift}, true
	}
	n := g.At(v)
	op, isShift := shiftOf(n.Op)
	return Operand{Kind: mir.KindShifted, Base: n.Args[0], Index: n.Args[1], Shift: op},
		isShift && byRegister && n.Uses <= 1 && g.At(n.Args[1]).Op != dag.Const
}

// Displaced returns v as the address of a symbol or a slot plus a constant, if the operation of that address is op.
func Displaced(g *dag.Graph, v dag.SDValue, op dag.Op) (Operand, bool) {
	base, offset := splitOffset(g, v)
	return Operand{Kind: mir.KindAddress, Ref: g.At(base).Ref, Offset: offset}, g.At(base).Op == op
}
