package mopt

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// An edge this likely falls through even if that puts other ways to its block out of line.
	likely = 0.8

	// A block goes to the end if only edges this rare lead to it. A loop's exit is more common.
	rare = 0.02

	// takenPrice is what a taken branch costs beyond being an instruction.
	takenPrice = 0.25

	// maxRotation is the most blocks that move from a loop's end to its top.
	maxRotation = 32

	// A loop is aligned if its top runs this often.
	alignFreq = 4
)

// placer orders blocks. It follows the likeliest edges, but as a rule places a block
// only after all that lead to it, which keeps branches short and jumps few.
type placer struct {
	f      *mir.Func
	flow   *flow
	blocks []placement
	last   mir.BlockID
	inner  []bool // for each loop, whether it is innermost and has yet to be aligned
}

type placement struct {
	// The forward edges from blocks that are not placed: their number and their runs.
	// For a warm block, edges from cold ones do not count.
	waiting int32
	pending float32

	prev, next   mir.BlockID // in the new order; a next of 0 ends it
	warm, placed bool
}

// run takes f.Order in loop order and leaves it in the order of layout.
func (p *placer) run(f *mir.Func, g *flow) {
	p.f, p.flow, p.last = f, g, 0
	p.blocks = flat.Zeroed(p.blocks, len(f.Blocks))
	p.blocks[0].warm = true
	for _, b := range f.Order {
		edges := f.Succs(b)
		for _, e := range edges {
			if p.blocks[b].warm && (len(edges) != 2 || e.Prob >= rare || f.OptSize) && g.isForward(b, e.To) {
				p.blocks[e.To].warm = true
			}
		}
	}
	for _, b := range f.Order {
		p.countEdges(b, 1)
	}
	for _, warmOnly := range [...]bool{true, false} {
		for _, b := range f.Order {
			if state := &p.blocks[b]; !state.placed && (state.warm || !warmOnly) {
				p.placeTrace(b)
			}
		}
	}
	for _, b := range f.Order {
		if header, ok := onlySucc(f, b); ok && header != b && g.dominates(header, b) {
			p.rotate(b, header)
		}
	}
	f.Order = f.Order[:1]
	for b := p.blocks[0].next; b != 0; b = p.blocks[b].next {
		f.Order = append(f.Order, b)
	}
}

// countEdges adds the edges of b to what their blocks wait for, or with a sign of -1 takes them away.
func (p *placer) countEdges(b mir.BlockID, sign int32) {
	for _, e := range p.f.Succs(b) {
		if to := &p.blocks[e.To]; (p.blocks[b].warm || !to.warm) && p.flow.isForward(b, e.To) {
			to.waiting += sign
			to.pending += float32(sign) * p.f.Blocks[b].Freq * e.Prob
		}
	}
}

// placeTrace places b, and then each block that the last had best fall into.
func (p *placer) placeTrace(b mir.BlockID) {
	for {
		p.link(p.last, b)
		p.last, p.blocks[b].placed = b, true
		p.countEdges(b, -1)
		if b = p.bestSuccessor(b); b == 0 {
			return
		}
	}
}

func (p *placer) link(a, b mir.BlockID) { p.blocks[a].next, p.blocks[b].prev = b, a }

// bestSuccessor returns the block that should follow b, or 0 if none of its successors should.
func (p *placer) bestSuccessor(b mir.BlockID) mir.BlockID {
	f := p.f
	edges := f.Succs(b)
	if len(edges) > 2 {
		return 0
	}
	var best, other mir.Edge
	for _, e := range edges {
		to := &p.blocks[e.To]
		outweighs := e.Prob >= likely && to.pending*likely <= f.Blocks[b].Freq*e.Prob*(1-likely) && !f.OptSize
		switch {
		case to.placed || to.waiting > 0 && !outweighs:
		case best.To == 0 || e.Prob > best.Prob:
			best, other = e, best
		default:
			other = e
		}
	}
	if other.To != 0 && best.Prob < likely {
		// The first arm of a diamond ends in a jump, so the rarer one goes first.
		join, ok := onlySucc(f, best.To)
		if otherJoin, _ := onlySucc(f, other.To); ok && join == otherJoin && other.Prob < best.Prob {
			return other.To
		}
	}
	return best.To
}

// branching returns how many jumps end b if next follows it, and what the way out of b costs in each run.
func branching(f *mir.Func, b, next mir.BlockID) (jumps int, price float32) {
	edges := f.Succs(b)
	if to, ok := onlySucc(f, b); ok && to != next {
		return 1, 1 + takenPrice
	}
	if _, ok := conditionOf(f, b); !ok {
		return 0, 0
	}
	switch next {
	case edges[0].To:
		return 0, takenPrice * edges[1].Prob
	case edges[1].To:
		return 0, takenPrice * edges[0].Prob
	}
	return 1, takenPrice + min(edges[0].Prob, edges[1].Prob)
}

// cost weighs the time and the space that the way out of b takes if next follows it.
func (p *placer) cost(b, next mir.BlockID) float64 {
	const spacePrice = 0.1
	jumps, price := branching(p.f, b, next)
	if p.f.OptSize {
		return float64(jumps)
	}
	return float64(p.f.Blocks[b].Freq*price) + spacePrice*float64(jumps)
}

// rotate moves a run of blocks that ends in a jump back to a loop's header to just
// ahead of the header, if that costs less. The loop then ends in its test.
func (p *placer) rotate(latch, header mir.BlockID) {
	loop := p.flow.loopOf(header)
	before, after := p.blocks[header].prev, p.blocks[latch].next
	if before == latch {
		return
	}
	gain := p.cost(latch, after) + p.cost(before, header)
	best, bestGain := mir.BlockID(0), 0.0
	for first, n := latch, 0; n < maxRotation && first != header && p.flow.contains(loop, first); n++ {
		cut := p.blocks[first].prev
		if net := gain + p.cost(cut, first) - p.cost(cut, after) - p.cost(before, first); net > bestGain {
			best, bestGain = first, net
		}
		first = cut
	}
	if best != 0 {
		p.link(p.blocks[best].prev, after)
		p.link(before, best)
		p.link(latch, header)
	}
}

// alignLoops aligns the first block of each hot innermost loop.
func (p *placer) alignLoops() {
	f, g := p.f, p.flow
	if f.Target.LoopAlign == 0 || f.OptSize {
		return
	}
	p.inner = flat.Zeroed(p.inner, len(g.loops))
	for loop := len(g.loops) - 1; loop > 0; loop-- {
		p.inner[loop], p.inner[g.loops[loop].Parent] = true, false
	}
	for _, b := range f.Order {
		if loop := g.loopOf(b); p.inner[loop] {
			p.inner[loop] = false
			if block := &f.Blocks[b]; block.Freq >= alignFreq {
				block.Align = max(block.Align, f.Target.LoopAlign)
			}
		}
	}
}
