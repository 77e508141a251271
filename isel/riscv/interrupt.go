package riscv

import (
	"slices"

	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
)

// interrupts are the modes whose traps a function can handle.
var interrupts = []string{"machine", "supervisor"}

// saveForInterrupt adds the registers that only an interrupted function expects to keep:
// those that the handler writes, those that its callees may, and t0, which any instruction may.
func (fr frames) saveForInterrupt(f *mir.Func, p *frame.Plan) {
	changed := p.Used&^f.Reserved | unit(t0)
	if f.Frame.HasCalls {
		if changed |= f.Target.CallClobbers; fr.abiFloat < fr.floatSize() { // a callee keeps only half of each double
			changed |= ^(unit(f0) - 1)
		}
	}
	for r := ra; r < numRegs; r++ {
		if changed&unit(r) != 0 && (r < f0 || fr.floatSize() != 0) && !slices.Contains(p.Saved, r) {
			p.Saved = append(p.Saved, r)
		}
	}
}

func returnFromInterrupt(f *mir.Func, exit mir.InstID) {
	if in := &f.Insts[exit]; in.Op == opRET && f.Frame.Interrupt == "machine" {
		in.Op = opMRET
	} else if in.Op == opRET {
		in.Op = opSRET
	}
}
