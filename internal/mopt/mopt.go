// Package mopt holds the machine passes that are the same for every target.
//
// Block.Freq, which SSA estimates and the later stages keep up, is how often a
// block runs for each run of the entry block. It is always positive and finite.
package mopt

import (
	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// Optimizer runs the passes. The zero value is ready for use. It keeps its
// storage from function to function, so each worker has one.
type Optimizer struct {
	flow      flow
	classes   classTable
	estimator estimator
	ssa       ssaPasses
	moves     moveCleaner
	branches  brancher
	placer    placer
	stalls    stallFiller
}

// SSA runs after selection. It drops unreachable blocks, puts f.Order in a reverse
// postorder, and fills in Prob and Freq. Without optimize it takes every block to run once.
// With it, it finds the loops, puts each one's blocks side by side, and removes, shares and moves instructions.
func (o *Optimizer) SSA(f *mir.Func, optimize bool) {
	if f.Trace != nil {
		f.Trace.Changes = f.Trace.Changes[:0] // the scheduler's copies are instructions in their own right
	}
	if !optimize {
		o.flow.order(f)
		return
	}
	o.estimate(f)
	o.classes.describe(f.Target)
	s := &o.ssa
	s.f, s.flow, s.classes = f, &o.flow, &o.classes
	s.propagateCopies()
	s.removeTrivialParams()
	s.markLive()
	s.sweepAndSink()
	s.shareAndHoist()
	s.linkPreheaders()
	if f.Trace != nil {
		s.updateHomes(f.Trace.Homes)
	}
}

// estimate finds the loops, and how often each block and each edge is taken.
func (o *Optimizer) estimate(f *mir.Func) {
	o.flow.analyse(f)
	o.flow.listEdges(f)
	o.estimator.run(f, &o.flow)
}

// updateHomes follows the registers that others have replaced.
func (s *ssaPasses) updateHomes(homes []mir.Home) {
	for i, home := range homes {
		if home.Kind == mir.InRegister {
			homes[i].Number = int64(s.resolve(mir.Reg(home.Number)))
		}
	}
}

// CleanMoves runs after allocation and before the frame stage. It removes the
// copies, spills, reloads and constants that change nothing, and dead instructions.
func (o *Optimizer) CleanMoves(f *mir.Func) {
	o.classes.describe(f.Target)
	m := &o.moves
	m.f, m.classes = f, &o.classes
	m.forward()
	m.backward()
}

// Late runs after the frame stage. It simplifies the control flow and leaves the
// order of layout in f.Order. Without optimize it only skips empty blocks.
func (o *Optimizer) Late(f *mir.Func, optimize bool) {
	if len(f.Order) == 1 {
		return
	}
	b := &o.branches
	b.f = f
	b.skipEmptyBlocks()
	if !optimize {
		return
	}
	b.joinBlocks()
	if b.mergeTails() {
		b.skipEmptyBlocks()
		b.joinBlocks()
	}
	if f.Target.MaxPredicated > 0 && b.predicate() {
		b.skipEmptyBlocks()
		b.joinBlocks()
	}
	o.flow.analyse(f)
	o.placer.run(f, &o.flow)
	b.duplicateTails()
	o.placer.alignLoops()
}

// FillStalls runs last, for a target whose cores run in order. It reorders the instructions of hot blocks.
func (o *Optimizer) FillStalls(f *mir.Func) { o.stalls.fillAll(f) }

// flow is a function's control-flow graph, with a node for each block.
type flow struct {
	cfg.Graph
	incoming
	loops []cfg.Loop
}

func (g *flow) load(f *mir.Func) {
	g.Reset(len(f.Blocks))
	for _, b := range f.Order {
		for succs, i := f.Blocks[b].Succs, int32(0); i < succs.Len; i++ {
			g.AddEdge(int32(b), int32(f.Edges[succs.Start+i].To))
		}
	}
	g.Finish()
}

// order leaves the reachable blocks in f.Order in reverse postorder, each with a frequency of 1 and edges that are equally likely.
func (g *flow) order(f *mir.Func) {
	g.load(f)
	f.Order = f.Order[:0]
	for _, n := range g.RPO() {
		f.Order, f.Blocks[n].Freq = append(f.Order, mir.BlockID(n)), 1
		for i, edges := 0, f.Succs(mir.BlockID(n)); i < len(edges); i++ {
			edges[i].Prob = 1 / float32(len(edges))
		}
	}
}

// analyse finds the loops of f, and leaves the reachable blocks in f.Order in loop order.
func (g *flow) analyse(f *mir.Func) {
	g.load(f)
	g.loops = g.Loops()
	f.Order = f.Order[:0]
	for _, n := range g.LoopOrder() {
		f.Order = append(f.Order, mir.BlockID(n))
		f.Blocks[n].LoopDepth = uint16(min(g.loops[g.LoopOf(n)].Depth, 1<<16-1))
	}
}

func (g *flow) loopOf(b mir.BlockID) int32              { return g.LoopOf(int32(b)) }
func (g *flow) header(loop int32) mir.BlockID           { return mir.BlockID(g.loops[loop].Header) }
func (g *flow) contains(loop int32, b mir.BlockID) bool { return g.Contains(loop, int32(b)) }
func (g *flow) dominates(a, b mir.BlockID) bool         { return g.Dominates(int32(a), int32(b)) }

// isForward reports whether an edge between the two blocks closes no cycle.
func (g *flow) isForward(from, to mir.BlockID) bool {
	return g.Position(int32(from)) < g.Position(int32(to))
}

// incoming lists the edges that enter each block.
type incoming struct {
	start []int32 // for each block, and one more
	edges []inEdge
}

// inEdge is the edge Func.Edges[index] of the block from.
type inEdge struct {
	from  mir.BlockID
	index int32
}

func (in *incoming) listEdges(f *mir.Func) {
	start := flat.Zeroed(in.start, len(f.Blocks)+1)
	for _, b := range f.Order {
		for succs, i := f.Blocks[b].Succs, int32(0); i < succs.Len; i++ {
			start[f.Edges[succs.Start+i].To]++
		}
	}
	total := int32(0)
	for b, count := range start {
		total += count
		start[b] = total
	}
	edges := flat.Resized(in.edges, int(total))
	for _, b := range f.Order {
		for succs, i := f.Blocks[b].Succs, int32(0); i < succs.Len; i++ {
			next := &start[f.Edges[succs.Start+i].To]
			*next--
			edges[*next] = inEdge{b, succs.Start + i}
		}
	}
	in.start, in.edges = start, edges
}

func (in *incoming) into(b mir.BlockID) []inEdge { return in.edges[in.start[b]:in.start[b+1]] }

// classTable tells which register classes hold each physical register.
type classTable struct {
	target *mir.Target
	of     [mir.FirstVirtual]classSet

	// fits has, for each class, those that its values can stand in for: no wider, and of
	// the same registers. With fewer, a user's other operands might leave it none.
	fits []classSet
}

type classSet uint64

func (s classSet) has(c mir.ClassID) bool { return s>>c&1 != 0 }

func (c *classTable) describe(t *mir.Target) {
	if c.target == t {
		return
	}
	*c = classTable{target: t, fits: flat.Zeroed(c.fits, len(t.Classes))}
	for id, class := range t.Classes {
		for _, r := range class.Order {
			c.of[r] |= 1 << id
		}
	}
	for id, class := range t.Classes {
		for otherID, other := range t.Classes {
			if other.Bank == class.Bank && other.Size <= class.Size && len(other.Order) == len(class.Order) {
				c.fits[id] |= 1 << otherID
			}
		}
		for _, r := range class.Order {
			c.fits[id] &= c.of[r]
		}
	}
}

// canRename reports whether every operand that allows the physical register old also allows r.
func (c *classTable) canRename(old, r mir.Reg) bool { return c.of[old]&^c.of[r] == 0 }
