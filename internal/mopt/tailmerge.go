package mopt

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// maxTail is the most instructions that one merge compares.
	maxTail = 64

	// A merge that adds a jump must save this many instructions, and more if the jump is hot.
	minTail, minHotTail = 3, 8
)

// tail is a block that may share its end with others that go on to the same place.
type tail struct {
	key    uint32 // while sorting: the hash of the instruction at, and at first the successors too
	at     mir.InstID
	block  mir.BlockID
	common int32 // how many instructions it seems to share with the next tail in sorted order
	other  int32 // at either end of a run that has been merged, the index of the other end
}

// mergeTails keeps one of each set of equal ends of blocks, and reports whether there were any.
func (p *brancher) mergeTails() bool {
	f := p.f
	tails := p.tails[:0]
	for _, b := range f.Order {
		if last := f.Blocks[b].Last; last != 0 && p.leadsToJoins(b) && endsSimply(f, b) {
			tails = append(tails, tail{key: hashSuccs(f, b)*0x9e3779b1 + hashInst(f, &f.Insts[last], 0), at: last, block: b})
		}
	}
	p.tails = tails
	p.sortTails(tails, 0)
	pairs := p.keys[:0]
	for i := range tails {
		if tails[i].other = int32(i); tails[i].common > 0 {
			pairs = append(pairs, uint64(maxTail-tails[i].common)<<32|uint64(i))
		}
	}
	p.keys = pairs

	// The longest go first. The block that holds a merged end then stands for the whole run.
	slices.Sort(pairs)
	changed := false
	for _, pair := range pairs {
		i := uint32(pair)
		if shared, ok := p.mergePair(tails[i].block, tails[i+1].block); ok {
			first, last := tails[i].other, tails[i+1].other
			tails[first].block, tails[first].other = shared, last
			tails[last].block, tails[last].other = shared, first
			changed = true
		}
	}
	if changed {
		p.mergeTwins()
	}
	return changed
}

// endsSimply reports whether b ends in a return, a jump or a conditional branch, and is no loop by itself.
func endsSimply(f *mir.Func, b mir.BlockID) bool {
	_, straight := onlySucc(f, b)
	_, conditional := conditionOf(f, b)
	return (straight || conditional || f.Blocks[b].Succs.Len == 0) && !slices.ContainsFunc(f.Succs(b), func(e mir.Edge) bool { return e.To == b })
}

// leadsToJoins reports whether other blocks lead to each successor of b.
func (p *brancher) leadsToJoins(b mir.BlockID) bool {
	return !slices.ContainsFunc(p.f.Succs(b), func(e mir.Edge) bool { return p.blocks[e.To].preds < 2 })
}

func hashSuccs(f *mir.Func, b mir.BlockID) (h uint32) {
	for _, e := range f.Succs(b) {
		h = h*40503 + uint32(e.To)
	}
	return h
}

func sameSuccs(f *mir.Func, a, b mir.BlockID) bool {
	return slices.EqualFunc(f.Succs(a), f.Succs(b), func(x, y mir.Edge) bool { return x.To == y.To })
}

// bothBranchInLoops reports whether two conditional branches are so hot that each should keep its own prediction.
func bothBranchInLoops(f *mir.Func, a, b mir.BlockID) bool {
	return f.Blocks[a].Succs.Len == 2 && !f.OptSize && min(f.Blocks[a].Freq, f.Blocks[b].Freq) > 1
}

// sortTails sorts tails that end in the same depth instructions by those ahead of them,
// so the most alike are neighbours. It goes by hashes; mergePair compares the instructions.
func (p *brancher) sortTails(tails []tail, depth int32) {
	f := p.f
	p.sorter.Sort(tails, func(t *tail) int32 { return int32(t.key) })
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
					t.key = 1 | hashInst(f, &f.Insts[t.at], 0)
				}
			}
			p.sortTails(run, depth+1)
			run[n-1].common = depth
		}
		tails = tails[n:]
	}
}

// mergePair makes two blocks share their common end, if that pays, and returns the block that holds it.
func (p *brancher) mergePair(a, b mir.BlockID) (mir.BlockID, bool) {
	f := p.f
	if !sameSuccs(f, a, b) || bothBranchInLoops(f, a, b) {
		return 0, false
	}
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
	for _, e := range f.Succs(b) {
		p.blocks[e.To].preds--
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
	p.shareEnd(shared, b, startB)
	return shared, true
}

// shareEnd replaces the end of b, from an instruction on, by a jump to a block that is the same.
func (p *brancher) shareEnd(shared, b mir.BlockID, from mir.InstID) {
	f := p.f
	weight := f.Blocks[b].Freq / (f.Blocks[shared].Freq + f.Blocks[b].Freq)
	for i, e := range f.Succs(b) {
		kept := &f.Succs(shared)[i]
		kept.Prob += weight * (e.Prob - kept.Prob)
	}
	for id, kept := from, f.Blocks[shared].First; id != 0; id, kept = f.Insts[id].Next, f.Insts[kept].Next {
		f.Remove(id)
		f.Note(mir.Merged, kept, id)
	}
	setSucc(f, b, shared)
	f.Blocks[shared].Freq = min(f.Blocks[shared].Freq+f.Blocks[b].Freq, maxFreq)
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
