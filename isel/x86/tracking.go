package x86

import (
	"slices"

	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Control-flow enforcement, which -fcf-protection asks for, tracks indirect branches and keeps a shadow stack.

// enforcement returns the note that says which of the two a module's code is fit for.
func enforcement(m *ir.Module) obj.Property {
	const x86Features, tracking, shadowStack = 0xc0000002, 1, 2
	p := obj.Property{Type: x86Features}
	if m.TracksBranches != 0 {
		p.Bits |= tracking
	}
	// LONGJUMP does not unwind the shadow stack.
	jumps := func(g ir.Global) bool { return g.Sig != nil && g.Sig.Intrinsic == ir.LongJump }
	if m.ShadowsReturns && !slices.ContainsFunc(m.Globals, jumps) {
		p.Bits |= shadowStack
	}
	return p
}

// markBranchTargets puts ENDBR wherever code other than the function's own may send control, and exempts its jump tables.
func markBranchTargets(f *mir.Func) {
	markStart := func(b mir.BlockID) {
		if first := f.Blocks[b].First; f.Insts[first].Op != opENDBR {
			frame.Inserter{Func: f, Block: b, Before: first}.Add(opENDBR)
		}
	}
	markStart(0)
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			switch in := &f.Insts[id]; {
			case in.Op == opJMPTABLE:
				in.Op = opJMPEXEMPT
			case !in.Is(mir.IsCall):
			case in.Is(mir.Terminator):
				if markStart(f.Succs(b)[1].To); f.Frame.ReturnsTwice {
					markStart(f.Succs(b)[0].To)
				}
			case f.Frame.ReturnsTwice && (in.Op == opCALL || in.Op == opCALLr):
				frame.Inserter{Func: f, Block: b, Before: in.Next}.Add(opENDBR)
			}
		}
	}
}
