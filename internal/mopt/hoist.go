package mopt

import (
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// maxHoistDepth is the most loops that an instruction leaves.
	maxHoistDepth = 8

	// Banks beyond this many share their counts, which only makes hoisting warier.
	numBanks = 4

	// scratchRegs is how many registers of a bank are left for a loop's short-lived values.
	scratchRegs = 3
)

// loopState is what hoisting knows about a loop.
type loopState struct {
	// pressure counts, for each bank, the values that are live all around the loop
	// and used in it, or in the busiest loop inside it.
	pressure [numBanks]int32

	entries   float32     // how often it is entered
	calls     bool        // a call runs in a good share of its trips
	preheader mir.BlockID // where hoisted instructions go, if hoisted
	hoisted   bool
	unlinked  bool // the preheader is new, and no edge leads to it yet
}

func (l *loopState) hasPreheader(b mir.BlockID) bool { return l.hoisted && l.preheader == b }

func (s *ssaPasses) bank(r mir.Reg) uint8 { return s.f.Target.Classes[s.f.ClassOf(r)].Bank % numBanks }

// isOutside reports whether v is defined outside the loop.
func (s *ssaPasses) isOutside(v *value, loop int32) bool {
	return !s.flow.contains(loop, s.flow.header(v.loop))
}

func (s *ssaPasses) noteCall(b mir.BlockID) {
	const goodShare = 0.2
	if loop := s.flow.loopOf(b); s.f.Blocks[b].Freq >= goodShare*s.f.Blocks[s.flow.header(loop)].Freq {
		s.loops[loop].calls = true
	}
}

// measureLoops completes the loops' states, inner loops first.
func (s *ssaPasses) measureLoops() {
	f, g := s.f, s.flow
	for loop := int32(1); int(loop) < len(s.loops); loop++ {
		l, around, header := &s.loops[loop], &s.loops[g.loops[loop].Parent], g.header(loop)
		for _, in := range g.into(header) {
			if !g.contains(loop, in.from) {
				l.entries += f.Blocks[in.from].Freq * f.Edges[in.index].Prob
			}
		}
		l.entries = max(l.entries, minFreq)
		for _, param := range f.RegsIn(f.Blocks[header].Params) {
			l.pressure[s.bank(param)]++
		}
		for bank, n := range l.pressure {
			around.pressure[bank] = max(around.pressure[bank], n)
		}
		around.calls = around.calls || l.calls
	}
}

// loopToLeave returns the widest loop that a movable instruction can leave with profit, or 0.
func (s *ssaPasses) loopToLeave(in *mir.Inst) int32 {
	f, g := s.f, s.flow
	loop := g.loopOf(in.Block)
	if loop == 0 || in.Is(mir.MayTrap) {
		return 0
	}
	ops := f.Ops(in)
	best, bestFreq := int32(0), f.Blocks[in.Block].Freq
	for depth := 0; depth < maxHoistDepth && loop != 0; depth++ {
		for i := 1; i < len(ops); i++ {
			if !s.isInvariant(ops[i].Reg, loop) || !s.isInvariant(ops[i].Index, loop) {
				return best
			}
		}
		l := &s.loops[loop]
		// A constant that finds no register is made again at each use, so leaving one loop can cost it nothing.
		if (!in.Is(mir.Remat) || depth > 0) && !s.freesRegister(ops) && !s.hasRoom(l, ops[0].Reg) {
			break
		}
		if l.entries <= bestFreq*worthMoving {
			best, bestFreq = loop, l.entries
		}
		loop = g.loops[loop].Parent
	}
	return best
}

func (s *ssaPasses) isInvariant(r mir.Reg, loop int32) bool {
	return !r.IsVirtual() || s.isOutside(s.value(r), loop)
}

// freesRegister reports whether an instruction is the only user of a value of its
// result's bank, so that hoisting it leaves as many values live as before.
func (s *ssaPasses) freesRegister(ops []mir.Operand) bool {
	for i := 1; i < len(ops); i++ {
		if r := ops[i].Reg; r.IsVirtual() && s.value(r).uses == 1 && s.bank(r) == s.bank(ops[0].Reg) &&
			!s.f.Insts[s.value(r).def].Is(mir.Remat) {
			return true
		}
	}
	return false
}

// hasRoom reports whether r is likely to keep a register all around the loop.
func (s *ssaPasses) hasRoom(l *loopState, r mir.Reg) bool {
	t := s.f.Target
	var all, preserved int32
	for _, reg := range t.Classes[s.f.ClassOf(r)].Order {
		if units := t.Regs[reg].Units; units&s.f.Reserved == 0 {
			all++
			if units&t.CallClobbers == 0 {
				preserved++
			}
		}
	}
	pressure := l.pressure[s.bank(r)]
	return pressure < all-scratchRegs && (!l.calls || pressure < preserved)
}

// hoist moves an instruction to the end of the loop's preheader, where the flags
// are dead. It returns the block of the graph in whose dominion the result is available.
func (s *ssaPasses) hoist(id mir.InstID, loop int32) mir.BlockID {
	f, g, l := s.f, s.flow, &s.loops[loop]
	if !l.hoisted {
		// If the header's immediate dominator has no other successor, it is the only way in.
		l.hoisted, l.preheader = true, mir.BlockID(g.IDom(g.loops[loop].Header))
		if edges := f.Succs(l.preheader); len(edges) != 1 || edges[0].To != g.header(loop) {
			l.preheader, l.unlinked = f.NewBlock(f.Blocks[g.header(loop)].Src), true
		}
	}
	in := &f.Insts[id]
	ops := f.Ops(in)
	if !in.Is(mir.Remat) && !s.freesRegister(ops) {
		for inner := g.loopOf(in.Block); inner != g.loops[loop].Parent; inner = g.loops[inner].Parent {
			s.loops[inner].pressure[s.bank(ops[0].Reg)]++
		}
	}
	f.Remove(id)
	f.Insert(l.preheader, 0, id)
	f.Note(mir.Hoisted, id, 0)
	s.value(ops[0].Reg).loop = g.loops[loop].Parent
	if l.unlinked {
		return g.header(loop)
	}
	return l.preheader
}

// linkPreheaders puts the blocks that hoist made into the graph and the order.
func (s *ssaPasses) linkPreheaders() {
	f, g := s.f, s.flow
	f.Order = f.Order[:0]
	for _, n := range g.LoopOrder() {
		b := mir.BlockID(n)
		if loop := g.loopOf(b); s.loops[loop].unlinked && g.header(loop) == b {
			s.linkPreheader(loop)
			f.Order = append(f.Order, s.loops[loop].preheader)
		}
		f.Order = append(f.Order, b)
	}
}

func (s *ssaPasses) linkPreheader(loop int32) {
	f, g, l := s.f, s.flow, &s.loops[loop]
	header := g.header(loop)
	var entering int
	var last int32
	for _, in := range g.into(header) {
		if !g.contains(loop, in.from) {
			f.Edges[in.index].To = l.preheader
			entering, last = entering+1, in.index
		}
	}
	block, onward := &f.Blocks[l.preheader], mir.Edge{To: header, Prob: 1}
	if entering == 1 {
		onward.Args, f.Edges[last].Args = f.Edges[last].Args, mir.Span{}
	} else {
		params := f.Blocks[header].Params
		block.Params = mir.Span{Start: int32(len(f.Regs)), Len: params.Len}
		for _, param := range f.RegsIn(params) {
			f.Regs = append(f.Regs, f.NewReg(f.ClassOf(param)))
		}
		onward.Args = mir.Span{Start: int32(len(f.Regs)), Len: params.Len}
		f.Regs = append(f.Regs, f.RegsIn(block.Params)...)
	}
	block.Succs = mir.Span{Start: int32(len(f.Edges)), Len: 1}
	block.Freq, block.LoopDepth = min(l.entries, maxFreq), f.Blocks[header].LoopDepth-1
	f.Edges = append(f.Edges, onward)
}
