package mopt

import "github.com/llc-go/llc-go/internal/mir"

// Limits that keep the growth of code and edges linear.
const (
	maxDispatchLength = 10
	maxDispatchEdges  = 1024
	dispatchRounds    = 3 // blocks between a handler and the jump
)

// spreadDispatches gives each handler of a threaded interpreter its own copy of the jump
// through the table. That saves a jump, and lets the processor predict each by itself.
func (p *brancher) spreadDispatches() {
	f := p.f
	for range dispatchRounds {
		for _, b := range f.Order {
			if to, ok := onlySucc(f, b); ok && !p.blocks[b].gone && f.Blocks[b].LoopDepth > 0 && isDispatch(f, to) {
				p.copyTail(to, b)
			}
		}
	}
}

// isDispatch reports whether a block is short, may be repeated, and ends in a jump through a table.
func isDispatch(f *mir.Func, b mir.BlockID) bool {
	block := &f.Blocks[b]
	if _, isTable := tableOf(f, b); !isTable || block.Succs.Len > maxDispatchEdges || lengthUpTo(f, b, maxDispatchLength) > maxDispatchLength {
		return false
	}
	for id := block.First; id != block.Last; id = f.Insts[id].Next {
		if f.Insts[id].Is(mir.SideEffects | mir.IsCall) {
			return false
		}
	}
	return true
}
