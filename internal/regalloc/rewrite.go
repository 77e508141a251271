package regalloc

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

type rewriter struct {
	moves     []move
	linkMoves []move  // for each link; the zero move if it needs none
	folds     []int32 // references
	order     []mir.BlockID
	spiller
	sequencer
}

// rewrite puts the registers into the operands and adds the moves.
func (a *Allocator) rewrite() {
	a.moves, a.folds, a.slotted = append(a.moves[:0], move{}), a.folds[:0], a.slotted[:0]
	a.connectRanges()
	a.rewriteOperands()
	a.locateLinks()
	a.assignSlots()
	a.resetSequencer()
	for _, i := range a.folds {
		r := &a.refs[i]
		a.f.Operands[r.operand] = mir.SlotAddress(int(a.webs[a.values[r.value].web].slot - 1))
		a.f.Insts[a.steps[r.at>>1].inst].Props |= mir.MayLoad
	}
	for i := range a.steps {
		if s := &a.steps[i]; s.moves != 0 {
			a.emitStep(s, point(2*i))
		}
	}
	a.removeLeftovers()
	a.order = a.order[:0]
	for i := range a.blocks {
		a.order = append(a.order, a.blocks[i].id)
		a.emitEdges(&a.blocks[i])
	}
	for i := range a.f.Edges {
		a.f.Edges[i].Args = mir.Span{}
	}
	a.f.Order = append(a.f.Order[:0], a.order...)
}

// addMove adds a move of v before the step at that point.
func (a *Allocator) addMove(at point, from, to location, v int32, late bool) {
	if from != to {
		s := &a.steps[at>>1]
		a.moves = append(a.moves, move{from: from, to: to, class: a.values[v].class, late: late, next: s.moves})
		s.moves = int32(len(a.moves) - 1)
	}
}

func (a *Allocator) rewriteOperands() {
	ops, refs := a.f.Operands, a.refs
	for i := 1; i < len(refs); i++ {
		switch r := &refs[i]; r.kind {
		case refUse, refDef, refRemat:
			ops[r.operand].Reg = mir.Reg(r.reg)
		case refIndex:
			ops[r.operand].Index = mir.Reg(r.reg)
		case refFoldable:
			if ops[r.operand].Reg = mir.Reg(r.reg); r.reg == 0 {
				a.locate(r.value, 0)
				a.folds = append(a.folds, int32(i))
			}
		case refFixedDef:
			if r.flags&detached == 0 {
				a.addMove(r.at, location(-r.partner), a.locate(r.value, r.reg), r.value, false)
			}
		case refSource:
			to := location(-r.partner)
			if r.partner > 0 {
				to = location(a.refs[r.partner].reg)
			}
			if r.part != 0 {
				to = location(a.target.PartOf(mir.Reg(to), r.part))
			}
			ops[r.operand].Reg = mir.Reg(to)
			a.addMove(r.at+1, a.locate(r.value, r.reg), to, r.value, false)
		}
	}
	// An instruction that commutes and wrote over its second operand has its hint met after all.
	for _, d := range a.commuters {
		def := &a.refs[d]
		if x, y := &a.refs[def.partner], &a.refs[def.partner+1]; y.reg == def.reg {
			ops[x.operand].Reg, ops[y.operand].Reg = mir.Reg(y.reg), mir.Reg(x.reg)
		}
	}
}

// removeLeftovers drops the constants that are made elsewhere and the copies that move nothing.
func (a *Allocator) removeLeftovers() {
	f := a.f
	for _, id := range a.remats {
		if f.Operands[f.Insts[id].First].Reg == mir.NoReg {
			f.Remove(id)
		}
	}
	for _, c := range a.copies {
		in := &f.Insts[c.inst]
		if to, from := f.Operands[in.First], f.Operands[in.First+1]; to.Reg == from.Reg {
			f.Remove(c.inst)
		} else {
			in.First, in.NumOps = int32(len(f.Operands)), 3
			f.Operands = append(f.Operands, to, from, mir.ImmOf(int64(c.class)))
		}
	}
}

func (a *Allocator) emitStep(s *step, at point) {
	for i := s.moves; i != 0; i = a.moves[i].next {
		a.addPending(a.moves[i])
	}
	id := a.blocks[s.block].id
	src := s.inst
	if src == 0 {
		src = a.f.Blocks[id].Last
	}
	a.emitPending(site{block: id, before: s.inst, src: a.f.Insts[src].Src, live: at})
}

func (a *Allocator) locateLinks() {
	a.linkMoves = flat.Zeroed(a.linkMoves, len(a.links))
	for i := range a.links {
		l := &a.links[i]
		if l.from == 0 {
			continue
		}
		m := &a.linkMoves[i]
		m.from, m.to = a.locate(l.arg, a.refs[l.from].reg), a.locate(l.param, a.refs[l.to].reg)
		// A copy may have widened either class; the parameter needs no more than both have.
		if m.class = a.values[l.param].class; a.classes[m.class].size > a.classes[a.values[l.arg].class].size {
			m.class = a.values[l.arg].class
		}
	}
}

// emitEdges turns the arguments of a block's edges into moves, and adds the blocks that those need to order.
func (a *Allocator) emitEdges(b *block) {
	f := a.f
	for i := b.links.start; i < b.links.end; {
		edge := a.links[i].edge
		for ; i < b.links.end && a.links[i].edge == edge; i++ {
			m, param := a.linkMoves[i], a.links[i].param
			a.addPending(m)
			if m.to != 0 && a.values[param].storeAtDef {
				a.addPending(move{from: m.to, to: a.locate(param, 0), class: m.class, late: true})
			}
		}
		if len(a.pending)+len(a.late) > 0 {
			a.emitPending(a.edgeSite(b, edge))
		}
	}
	f.Blocks[b.id].Params = mir.Span{}
}

// edgeSite finds a place for the pending moves of an edge.
func (a *Allocator) edgeSite(b *block, edge int32) site {
	f := a.f
	to := &a.blocks[a.blockOf[f.Edges[edge].To]]
	s := site{block: b.id, src: f.Insts[f.Blocks[b.id].Last].Src, live: to.start}
	switch {
	case f.Terminator(b.id) == 0:
	case to.preds.len() == 1:
		s.block, s.before = to.id, f.Blocks[to.id].First
	case !a.hoist(b, edge, &s):
		f.Edges[edge].Args = mir.Span{}
		s.block = f.SplitEdge(b.id, edge)
		a.order = append(a.order, s.block)
	}
	return s
}

// hoist moves the site before a conditional branch, if the other way out does not
// mind, and if running the moves for nothing there costs less than a jump would.
func (a *Allocator) hoist(b *block, edge int32, s *site) bool {
	f := a.f
	succs := f.Blocks[b.id].Succs
	if succs.Len != 2 || len(a.late) > 0 {
		return false
	}
	prob := f.Edges[edge].Prob
	if wasted := b.freq * (1 - prob) * float32(len(a.pending)); a.moveCost(wasted) > 2*a.moveCost(b.freq*prob)+hoistBonus {
		return false
	}
	var reads, writes mir.Units
	for _, m := range a.pending {
		if !m.to.isRegister() {
			return false
		}
		reads, writes = reads|a.unitsAt(m.from), writes|a.unitsAt(m.to)
	}
	other := 2*succs.Start + 1 - edge
	to := f.Edges[other].To
	if int(to) >= len(a.blockOf) {
		to = f.Succs(to)[0].To // the other edge has been split
	}
	label := a.blocks[a.blockOf[to]].start
	branch := f.Terminator(b.id)
	keep := a.takenIn(1<<a.stride-1, label, label+1) | a.unitsIn(branch, false)
	for i := b.links.start; i < b.links.end; i++ {
		if a.links[i].edge == other {
			keep |= a.unitsAt(a.linkMoves[i].from)
		}
	}
	if keep&writes != 0 {
		return false
	}
	s.before, s.keep = branch, keep
	// Processors fuse a compare with the branch that follows it.
	if compare := f.Insts[branch].Prev; f.Insts[compare].Props&(mir.WritesFlags|mir.IsCall) == mir.WritesFlags {
		if all := a.unitsIn(compare, false); all&writes == 0 && a.unitsIn(compare, true)&reads == 0 {
			s.before, s.keep = compare, keep|all
		}
	}
	return true
}

// hoistBonus stands for the size of the jump that hoisting saves.
const hoistBonus = 64

// unitsIn returns the units that an allocated instruction names, or just those that it writes.
func (a *Allocator) unitsIn(id mir.InstID, onlyDefs bool) (units mir.Units) {
	for _, op := range a.f.Ops(&a.f.Insts[id]) {
		if !onlyDefs || op.Role.IsDef() {
			units |= a.unitsOf[op.Reg] | a.unitsOf[op.Index]
		}
	}
	return units
}
