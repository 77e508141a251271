package mopt

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// branchPrice is how many skipped instructions cost as much as a branch, which may be mispredicted.
const branchPrice = 2

// arm is one way out of a conditional branch.
type arm struct {
	block mir.BlockID
	when  cond.Code
	prob  float32

	length    int  // of the block, if it can be predicated, or else -1
	lastFlags bool // its last instruction changes the flags, so nothing predicated may follow

	// own is set if only this branch leads to the block, and it goes straight on to next.
	own  bool
	next mir.BlockID
}

// waste returns how many of the arm's instructions would be skipped in an average run.
func (a *arm) waste() float32 { return float32(a.length) * (1 - a.prob) }

// predicate replaces branches around short blocks by predicated instructions, and reports whether it did.
func (p *brancher) predicate() bool {
	f := p.f
	changed := false
	for i := len(f.Order) - 1; i >= 0; i-- {
		b := f.Order[i]
		when, ok := conditionOf(f, b)
		if !ok || !f.Insts[f.Blocks[b].Last].Is(mir.ReadsFlags) || when == cond.Always || when == cond.Never {
			continue
		}
		edges := f.Succs(b)
		x, y := p.armOf(edges[0], when), p.armOf(edges[1], when.Invert())
		if p.predicateDiamond(b, &x, &y) || p.predicateTriangle(b, &x, &y) || p.predicateTriangle(b, &y, &x) ||
			p.predicateReturn(b, &x, &y) || p.predicateReturn(b, &y, &x) {
			changed = true
		}
	}
	p.dropGone()
	return changed
}

func (p *brancher) armOf(e mir.Edge, when cond.Code) arm {
	f := p.f
	a := arm{block: e.To, when: when, prob: e.Prob}
	if f.Blocks[e.To].Succs.Len > 1 {
		a.length = -1
		return a
	}
	for id := f.Blocks[e.To].First; id != 0; id = f.Insts[id].Next {
		in := &f.Insts[id]
		// No unwind table can say that the frame depends on the flags.
		if !in.Is(mir.Predicable) || in.ChangesFrame() || in.Pred != cond.Always || a.lastFlags || a.length == f.Target.MaxPredicated {
			a.length = -1
			return a
		}
		a.length++
		a.lastFlags = in.Is(changesFlags)
	}
	a.next, a.own = onlySucc(f, e.To)
	a.own = a.own && p.blocks[e.To].preds == 1
	return a
}

func (p *brancher) pays(length int, waste float32) bool {
	return length <= p.f.Target.MaxPredicated && (waste <= branchPrice || p.f.OptSize)
}

// predicateDiamond handles two arms that meet again.
func (p *brancher) predicateDiamond(b mir.BlockID, x, y *arm) bool {
	// One of the arms would also have needed a jump.
	waste := x.waste() + y.waste() - min(x.prob, y.prob)
	if !x.own || !y.own || x.next != y.next || x.lastFlags && y.lastFlags || !p.pays(x.length+y.length, waste) {
		return false
	}
	if x.lastFlags {
		x, y = y, x
	}
	p.replaceBranch(b, x.next)
	p.absorb(b, x.block, x.when)
	p.absorb(b, y.block, y.when)
	p.blocks[x.next].preds++
	return true
}

// predicateTriangle handles an arm x that leads to the other.
func (p *brancher) predicateTriangle(b mir.BlockID, x, y *arm) bool {
	if !x.own || x.next != y.block || !p.pays(x.length, x.waste()) {
		return false
	}
	p.replaceBranch(b, y.block)
	p.absorb(b, x.block, x.when)
	return true
}

// predicateReturn handles an arm x that returns, itself or in the block after it.
// The return then stands in the midst of a block, and is no Terminator.
func (p *brancher) predicateReturn(b mir.BlockID, x, y *arm) bool {
	f := p.f
	// In a loop the branch is the cheaper test, and ahead of a join it would give way to a jump.
	if f.Blocks[b].LoopDepth > 0 || p.blocks[y.block].preds > 1 && f.Blocks[y.block].LoopDepth == 0 {
		return false
	}
	exit, length := *x, x.length
	if x.own && !x.lastFlags {
		exit = p.armOf(mir.Edge{To: x.next}, x.when)
		length += exit.length
	}
	if exit.length < 1 || f.Blocks[exit.block].Succs.Len > 0 || !f.Insts[f.Terminator(exit.block)].Is(mir.IsReturn) ||
		exit.length > 1 && p.blocks[exit.block].preds > 1 || !p.pays(length, float32(length)*(1-x.prob)) {
		return false
	}
	p.replaceBranch(b, y.block)
	if exit.block != x.block {
		p.blocks[exit.block].preds++ // absorbing x takes its edge away
		p.absorb(b, x.block, x.when)
	}
	p.absorb(b, exit.block, x.when)
	f.Blocks[exit.block].Freq = max(f.Blocks[exit.block].Freq-f.Blocks[b].Freq*x.prob, minFreq)
	return true
}

// replaceBranch makes b go straight on to one block. The compare stays for the predicates.
func (p *brancher) replaceBranch(b, to mir.BlockID) {
	p.f.Remove(p.f.Terminator(b))
	setSucc(p.f, b, to)
}

// absorb appends a predicated copy of a block to b, which no longer leads to it.
func (p *brancher) absorb(b, from mir.BlockID, when cond.Code) {
	f := p.f
	for id := f.Blocks[from].First; id != 0; id = f.Insts[id].Next {
		clone := f.Clone(id)
		in := &f.Insts[clone]
		in.Pred, in.Props = when, in.Props&^mir.Terminator|mir.ReadsFlags
		f.Insert(b, 0, clone)
	}
	p.release(from)
}

// release accounts for the loss of an edge into b, whose successors all have other predecessors.
func (p *brancher) release(b mir.BlockID) {
	state := &p.blocks[b]
	if state.preds--; state.preds == 0 {
		state.gone = true
		for _, e := range p.f.Succs(b) {
			p.blocks[e.To].preds--
		}
	}
}
