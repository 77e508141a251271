package mopt

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// tailMergeRounds bounds how often a merge may uncover another.
	tailMergeRounds = 2

	// maxTail is the most instructions that one merge compares.
	maxTail = 64

	// A merge that adds a jump must save this many instructions, and more if the jump is hot.
	minTail, minHotTail = 3, 8
)

// tail is a block that may share its end with others that go on to the same place.
type tail struct {
	key    uint64 // while sorting: the hash of the instruction at, and at first the successor too
	at     mir.InstID
	block  mir.BlockID
	common int32 // how many instructions it seems to share with the next tail in sorted order
	other  int32 // at either end of a run that has been merged, the index of the other end
}

// mergeTails keeps one of each set of equal ends of blocks, and reports whether there were any.
func (p *brancher) mergeTails() bool {
	f := p.f
	p.countPreds()
	tails := p.tails[:0]
	for _, b := range f.Order {
		next, ok := onlySucc(f, b)
		if block := &f.Blocks[b]; block.Last != 0 && (block.Succs.Len == 0 || ok && next != b) {
			tails = append(tails, tail{key: uint64(next)<<32 | uint64(hashInst(f, &f.Insts[block.Last], 0)), at: block.Last, block: b})
		}
	}
	p.tails = tails
	sortTails(f, tails, 0)
	pairs := p.pairs[:0]
	for i := range tails {
		if tails[i].other = int32(i); tails[i].common > 0 {
			pairs = append(pairs, int32(i))
		}
	}
	p.pairs = pairs

	// The longest go first. The block that holds a merged end then stands for the whole run.
	slices.SortFunc(pairs, func(a, b int32) int { return cmp.Or(cmp.Compare(tails[b].common, tails[a].common), cmp.Compare(a, b)) })
	changed := false
	for _, i := range pairs {
		if shared, ok := p.mergePair(tails[i].block, tails[i+1].block); ok {
			first, last := tails[i].other, tails[i+1].other
			tails[first].block, tails[first].other = shared, last
			tails[last].block, tails[last].other = shared, first
			changed = true
		}
	}
	return changed
}

// sortTails sorts tails that end in the same depth instructions by those ahead of them,
// so the most alike are neighbours. It goes by hashes; mergePair compares the instructions.
func sortTails(f *mir.Func, tails []tail, depth int32) {
	slices.SortFunc(tails, func(a, b tail) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return int(a.block - b.block)
	})
	for len(tails) > 0 {
		n := 1
		for n < len(tails) && tails[n].key == tails[0].key {
			n++
		}
		run := tails[:n]
		for i := range run {
			run[i].common = depth
		}
		if n > 1 && run[0].at != 0 && depth < maxTail {
			for i := range run {
				t := &run[i]
				if t.at, t.key = f.Insts[t.at].Prev, 0; t.at != 0 {
					t.key = 1 + uint64(hashInst(f, &f.Insts[t.at], 0))
				}
			}
			sortTails(f, run, depth+1)
			run[n-1].common = depth
		}
		tails = tails[n:]
	}
}

// mergePair makes two blocks share their common end, if that pays, and returns the block that holds it.
func (p *brancher) mergePair(a, b mir.BlockID) (mir.BlockID, bool) {
	f := p.f
	var startA, startB mir.InstID
	length, flagsLive := 0, false
	x, y := f.Blocks[a].Last, f.Blocks[b].Last
	for n := 1; n <= maxTail && x != 0 && y != 0 && sameInst(f, &f.Insts[x], &f.Insts[y], 0); n++ {
		// The flags cannot cross into the shared block.
		if flagsLive = FlagsLiveBefore(&f.Insts[x], flagsLive); !flagsLive {
			startA, startB, length = x, y, n
		}
		x, y = f.Insts[x].Prev, f.Insts[y].Prev
	}
	wholeA, wholeB := a != 0 && startA == f.Blocks[a].First, b != 0 && startB == f.Blocks[b].First
	if length == 0 || length < p.tailWorthMerging(a, b, wholeA && wholeB) {
		return 0, false
	}
	if wholeB {
		a, b, startA, startB = b, a, startB, startA
	}
	if next, ok := onlySucc(f, a); ok {
		p.blocks[next].preds--
	}
	shared := a
	if !wholeA && !wholeB {
		shared = f.NewBlock(0)
		f.Blocks[shared] = f.Blocks[a]
		f.Blocks[shared].First, f.Blocks[shared].Last = 0, 0
		f.Order, p.blocks = append(f.Order, shared), append(p.blocks, branchState{})
		moveInsts(f, startA, shared)
		setSucc(f, a, shared)
	}
	for id := startB; id != 0; id = f.Insts[id].Next {
		f.Remove(id)
	}
	setSucc(f, b, shared)
	f.Blocks[shared].Freq = min(f.Blocks[shared].Freq+f.Blocks[b].Freq, maxFreq)
	return shared, true
}

// tailWorthMerging returns the fewest instructions that it pays two blocks to share.
func (p *brancher) tailWorthMerging(a, b mir.BlockID, whole bool) int {
	const smallShare, mostRuns = 0.05, 0.5
	f := p.f
	freqA, freqB := f.Blocks[a].Freq, f.Blocks[b].Freq
	next, goesOn := onlySucc(f, a)
	switch {
	case goesOn && (p.blocks[next].preds == 2 || freqA+freqB > mostRuns*f.Blocks[next].Freq):
		// The shared block will fall into the successor, so no path gains a jump.
		return 1
	case whole && (goesOn || f.OptSize):
		return 1
	case whole || f.OptSize:
		return minTail - 1
	case goesOn && min(freqA, freqB) > max(1, smallShare*f.Blocks[next].Freq):
		return minHotTail
	}
	return minTail
}
