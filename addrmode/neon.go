package addrmode

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// ReachQuad is that of two doubles in mode 5, which is how a Q register gets to a slot.
var ReachQuad = Reach{ReachAM5.Min, ReachAM5.Max - 8, ReachAM5.Step}

// AM6 returns v as the address of a NEON access, which is a register alone.
// The alignment that it may promise belongs to the access, and is an operand of its own.
func AM6(v dag.SDValue) Operand { return Operand{Kind: mir.KindAddress, Base: v} }

// Step6 returns v as what an access of mode 6 adds to its base afterwards: a register.
// The only constant that it can add is its own size, which no value of the DAG can be known to be.
func Step6(v dag.SDValue) Operand { return Operand{Kind: mir.KindAddress, Index: v} }
