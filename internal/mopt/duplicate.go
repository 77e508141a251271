package mopt

import "github.com/llc-go/llc-go/internal/mir"

// gainForGrowth gives, for each number of instructions that a copy adds, the
// instructions that it must save in each run of the function.
var gainForGrowth = [...]float32{0, 0.2, 2, 8}

// duplicateTails replaces a jump to a small block by a copy of the block: a return
// or a loop's test. It runs on the final order, where it is known which jumps exist.
func (p *brancher) duplicateTails() {
	f := p.f
	for i, b := range f.Order {
		if i > 0 {
			p.blocks[f.Order[i-1]].follower = b
		}
	}
	for _, b := range f.Order {
		if to, ok := onlySucc(f, b); ok && to != b && to != p.blocks[b].follower && !p.blocks[b].gone && p.worthCopying(to, b) {
			p.copyTail(to, b)
		}
	}
	if len(f.Tables) > 0 && f.Target.SharesTables && !f.OptSize {
		p.spreadDispatches()
	}
	p.dropGone()
}

// copyTail ends a block with a copy of its only successor.
func (p *brancher) copyTail(tail, into mir.BlockID) {
	f := p.f
	copyInsts(f, tail, into)
	edges := f.Succs(tail)
	f.Blocks[into].Succs = mir.Span{Start: int32(len(f.Edges)), Len: int32(len(edges))}
	f.Edges = append(f.Edges, edges...)
	for _, e := range edges {
		p.blocks[e.To].preds++
	}
	f.Blocks[tail].Freq = max(f.Blocks[tail].Freq-f.Blocks[into].Freq, minFreq)
	p.release(tail)
}

func (p *brancher) worthCopying(tail, into mir.BlockID) bool {
	f := p.f
	_, conditional := conditionOf(f, tail)
	if _, straight := onlySucc(f, tail); !straight && !conditional && !f.Insts[f.Terminator(tail)].Is(mir.IsReturn) {
		return false
	}
	for id, n := f.Blocks[tail].First, 0; id != 0 && n <= len(gainForGrowth); id, n = f.Insts[id].Next, n+1 {
		if f.Insts[id].Op == mir.OpAsm { // it may be long, or define a label
			return false
		}
	}
	_, priceThere := branching(f, tail, p.blocks[tail].follower)
	jumps, priceHere := branching(f, tail, p.blocks[into].follower)
	growth := max(lengthUpTo(f, tail, len(gainForGrowth))+jumps-1, 0)
	gain := f.Blocks[into].Freq * (1 + takenPrice + priceThere - priceHere)
	return growth < len(gainForGrowth) && gain > gainForGrowth[growth] && (growth == 0 || !f.OptSize)
}
