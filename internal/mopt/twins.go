package mopt

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// mergeTwins keeps one of each set of blocks that are equal and lead to the same places. It goes
// backwards, so one pass merges equal regions of any depth. The others are left empty, to be skipped.
func (p *brancher) mergeTwins() {
	f := p.f
	p.blocks = flat.Zeroed(p.blocks, len(f.Blocks))
	p.twins = flat.Zeroed(p.twins, 2<<bits.Len(uint(len(f.Order))))
	for _, b := range slices.Backward(f.Order[1:]) {
		if p.skipFrom(b); f.Blocks[b].First == 0 || !endsSimply(f, b) {
			continue
		}
		hash := hashBlock(f, b)
		slot := &p.twins[hash&uint32(len(p.twins)-1)]
		for probe := uint32(1); slot.block != 0 && slot.hash != hash; probe++ {
			slot = &p.twins[(hash+probe)&uint32(len(p.twins)-1)]
		}
		if slot.block == 0 || !areTwins(f, slot.block, b) || bothBranchInLoops(f, slot.block, b) {
			*slot = twin{hash, b}
			continue
		}
		if _, goesOn := onlySucc(f, b); goesOn || f.OptSize || f.Blocks[b].First != f.Blocks[b].Last {
			p.shareEnd(slot.block, b, f.Blocks[b].First)
		}
	}
}

// twin is a block in a hash table.
type twin struct {
	hash  uint32
	block mir.BlockID
}

func hashBlock(f *mir.Func, b mir.BlockID) uint32 {
	const odd = 0x9e3779b1
	h := hashSuccs(f, b) * odd
	for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
		h = (h ^ hashInst(f, &f.Insts[id], 0)) * odd
	}
	return h ^ h>>16
}

func areTwins(f *mir.Func, a, b mir.BlockID) bool {
	x, y := f.Blocks[a].First, f.Blocks[b].First
	for x != 0 && y != 0 && sameInst(f, &f.Insts[x], &f.Insts[y], 0) {
		x, y = f.Insts[x].Next, f.Insts[y].Next
	}
	return x == 0 && y == 0 && sameSuccs(f, a, b)
}
