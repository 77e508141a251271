package mopt

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// brancher is the state of the passes that change the control flow after allocation.
// skipEmptyBlocks counts each block's predecessors, and a later pass keeps the counts true or is followed by it.
type brancher struct {
	f      *mir.Func
	blocks []branchState
	path   []mir.BlockID
	remap  []int32 // the new index of each of a block's edges
	tails  []tail
	sorter flat.Sorter[tail]
	keys   []uint64
	twins  []twin
}

type branchState struct {
	preds    int32
	leadsTo  mir.BlockID // the first block with instructions that it comes to, or 0 if not yet known
	edge     int32       // 1 + its index among the successors of the block being redirected
	follower mir.BlockID // the next block in the order, or 0
	gone     bool        // it is to leave the order
	visited  bool
}

// countPreds adds the edges of the blocks in the order to the counts.
func (p *brancher) countPreds() {
	f, states := p.f, p.blocks
	for _, b := range f.Order {
		for succs, i := f.Blocks[b].Succs, int32(0); i < succs.Len; i++ {
			states[f.Edges[succs.Start+i].To].preds++
		}
	}
}

// dropGone ends a pass.
func (p *brancher) dropGone() {
	order, kept := p.f.Order, 0
	for _, b := range order {
		if order[kept] = b; !p.blocks[b].gone {
			kept++
		}
	}
	p.f.Order = order[:kept]
}

// onlySucc returns the successor of a block that has one and no terminator.
func onlySucc(f *mir.Func, b mir.BlockID) (mir.BlockID, bool) {
	if succs := f.Blocks[b].Succs; succs.Len == 1 && f.Terminator(b) == 0 {
		return f.Edges[succs.Start].To, true
	}
	return 0, false
}

// setSucc leaves b, which has no terminator, with one new edge.
func setSucc(f *mir.Func, b, to mir.BlockID) {
	f.Blocks[b].Succs = mir.Span{Start: int32(len(f.Edges)), Len: 1}
	f.Edges = append(f.Edges, mir.Edge{To: to, Prob: 1})
}

// skipEmptyBlocks leads every edge past the blocks that only go on to another.
// It goes backwards, so a branch that it drops may empty a block in time.
func (p *brancher) skipEmptyBlocks() {
	f := p.f
	p.blocks = flat.Zeroed(p.blocks, len(f.Blocks))
	for _, b := range slices.Backward(f.Order) {
		p.skipFrom(b)
	}
	p.dropSkipped()
}

func (p *brancher) skipFrom(b mir.BlockID) {
	f, leadsToEmpty := p.f, false
	for succs, i := f.Blocks[b].Succs, int32(0); i < succs.Len; i++ {
		leadsToEmpty = leadsToEmpty || f.Blocks[f.Edges[succs.Start+i].To].First == 0
	}
	if !leadsToEmpty || p.mustKeepEdges(b) {
		return
	}
	edges, changed := f.Succs(b), false
	for j := range edges {
		if to := edges[j].To; p.f.Blocks[to].First == 0 {
			edges[j].To = p.destination(to)
			changed = changed || edges[j].To != to
		}
	}
	if changed && len(edges) > 1 {
		p.mergeEdges(b)
	}
}

// mustKeepEdges reports whether the ways out of b all meet again at once, but its terminator has to
// stay: a call does, and so does a jump through a table, which other instructions may name.
func (p *brancher) mustKeepEdges(b mir.BlockID) bool {
	edges := p.f.Succs(b)
	if len(edges) < 2 {
		return false
	}
	if p.f.Insts[p.f.Terminator(b)].Op == mir.OpAsm { // its template names each by its number, so no two may merge
		for i, e := range edges {
			if slices.ContainsFunc(edges[:i], func(other mir.Edge) bool { return p.destination(other.To) == p.destination(e.To) }) {
				return true
			}
		}
	}
	if _, isTable := tableOf(p.f, b); !isTable && !p.f.Insts[p.f.Terminator(b)].Is(mir.IsCall) {
		return false
	}
	first := p.destination(edges[0].To)
	return !slices.ContainsFunc(edges[1:], func(e mir.Edge) bool { return p.destination(e.To) != first })
}

// dropSkipped drops the empty blocks that nothing reaches. One that was emptied
// late may have kept an edge from a loop's end, or from another that is dropped.
func (p *brancher) dropSkipped() {
	f := p.f
	p.countPreds()
	for _, b := range f.Order[1:] {
		for p.blocks[b].preds == 0 && !p.blocks[b].gone {
			p.blocks[b].gone = true
			for _, e := range f.Succs(b) {
				p.blocks[e.To].preds--
			}
			if next, ok := onlySucc(f, b); ok {
				b = next
			}
		}
	}
	p.dropGone()
}

// destination follows empty blocks from b. In a cycle of them it stops at one.
func (p *brancher) destination(b mir.BlockID) mir.BlockID {
	path := p.path[:0]
	for !p.blocks[b].visited {
		next, ok := onlySucc(p.f, b)
		if !ok || p.f.Blocks[b].First != 0 || p.f.IsKeptJump(b) {
			break
		}
		p.blocks[b].visited, path = true, append(path, b)
		b = next
	}
	if known := p.blocks[b].leadsTo; known != 0 {
		b = known
	}
	for _, passed := range path {
		p.blocks[passed].leadsTo = b
	}
	p.path = path
	return b
}

// mergeEdges makes one of the edges of b that lead to the same block.
func (p *brancher) mergeEdges(b mir.BlockID) {
	f := p.f
	edges := f.Succs(b)
	kept, remap := edges[:0], p.remap[:0]
	for _, e := range edges {
		to := &p.blocks[e.To]
		if to.edge == 0 {
			kept = append(kept, e)
			to.edge = int32(len(kept))
		} else {
			kept[to.edge-1].Prob += e.Prob
		}
		remap = append(remap, to.edge-1)
	}
	for _, e := range kept {
		p.blocks[e.To].edge = 0
	}
	p.remap, f.Blocks[b].Succs.Len = remap, int32(len(kept))
	if len(kept) == 1 {
		kept[0].Prob = 1
		removeBranch(f, b)
		return
	}
	cases, _ := tableOf(f, b)
	for i, succ := range cases {
		cases[i] = remap[succ]
	}
	ops := f.Ops(&f.Insts[f.Terminator(b)])
	for i := range ops {
		if ops[i].Kind == mir.KindSucc {
			ops[i].Imm = int64(remap[ops[i].Imm])
		}
	}
}

// removeBranch removes the terminator of b, and the compare just ahead of it.
func removeBranch(f *mir.Func, b mir.BlockID) {
	f.Remove(f.Terminator(b))
	last := f.Blocks[b].Last
	if in := &f.Insts[last]; in.Is(mir.WritesFlags) && !in.Is(essential) {
		if _, writes := effects(f, in); writes == 0 {
			f.Remove(last)
		}
	}
}

// joinBlocks appends to each block the successor that only it leads to.
func (p *brancher) joinBlocks() {
	f := p.f
	joined := p.path[:0]
	for _, b := range f.Order {
		if next, ok := onlySucc(f, b); ok && p.blocks[next].preds == 1 {
			p.blocks[next].gone, joined = true, append(joined, b)
		}
	}
	if p.path = joined; len(joined) == 0 {
		return
	}
	// Only the head of a run takes instructions, so each moves once.
	for _, b := range joined {
		for !p.blocks[b].gone {
			next, ok := onlySucc(f, b)
			if !ok || !p.blocks[next].gone {
				break
			}
			moveInsts(f, f.Blocks[next].First, b)
			f.Blocks[b].Succs, f.Blocks[next].Succs = f.Blocks[next].Succs, mir.Span{}
		}
	}
	p.dropGone()
}

// moveInsts moves an instruction and those after it to the end of another block.
func moveInsts(f *mir.Func, first mir.InstID, to mir.BlockID) {
	for id, next := first, mir.InstID(0); id != 0; id = next {
		next = f.Insts[id].Next
		f.Remove(id)
		f.Insert(to, 0, id)
	}
}

// copyInsts appends copies of the instructions of one block to another.
func copyInsts(f *mir.Func, from, to mir.BlockID) {
	for id := f.Blocks[from].First; id != 0; id = f.Insts[id].Next {
		f.Insert(to, 0, f.Clone(id))
	}
}
