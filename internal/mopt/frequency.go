package mopt

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// A given probability in this range is the selector's guess, not a branch weight.
	leastGuess, greatestGuess = 0.2999, 0.7001

	// The weight of an edge, beside 1 for an ordinary one.
	exitWeight    = 1.0 / 31
	coldWeight    = 1.0 / 63
	deadEndWeight = 1.0 / 1023

	maxTrips         = 4096 // above the 2000 to 1 of __builtin_expect
	minProb          = 1e-6
	minFreq, maxFreq = 1e-12, 1e18
)

// estimator fills in Edge.Prob and Block.Freq.
type estimator struct {
	f      *mir.Func
	flow   *flow
	weight []float32 // of the edges into each block, for its coldness
	mass   []float64 // each block's runs for each run of its innermost loop's header
	loops  []loopScale
}

// loopScale says that a loop's header runs scale times for each run of the header
// of the loop above. It is a union-find link; a root is above itself.
type loopScale struct {
	above int32
	scale float64
}

func (e *estimator) run(f *mir.Func, g *flow) {
	e.f, e.flow = f, g
	e.weight = flat.Zeroed(e.weight, len(f.Blocks))
	for i := len(f.Order) - 1; i >= 0; i-- {
		b := f.Order[i]
		e.weight[b] = e.blockWeight(b)
	}
	for _, b := range f.Order {
		e.setProbabilities(b)
	}

	e.mass, e.loops = flat.Zeroed(e.mass, len(f.Blocks)), e.loops[:0]
	for loop := range int32(len(g.loops)) {
		e.loops = append(e.loops, loopScale{loop, 1})
	}
	for loop := int32(1); int(loop) < len(g.loops); loop++ {
		e.distribute(loop)
	}
	e.distribute(0)
	for _, b := range f.Order {
		f.Blocks[b].Freq = float32(min(max(e.runs(b), minFreq), maxFreq))
	}
}

// blockWeight is below 1 if b is cold, or leads only to cold blocks.
func (e *estimator) blockWeight(b mir.BlockID) float32 {
	f := e.f
	block, weight := &f.Blocks[b], float32(0)
	if block.Succs.Len == 0 {
		weight = 1
		if block.Cold && !f.Insts[block.Last].Is(mir.IsReturn) {
			weight = deadEndWeight
		}
	}
	for _, edge := range f.Succs(b) {
		if e.flow.isForward(b, edge.To) {
			weight = max(weight, e.weight[edge.To])
		} else {
			weight = 1
		}
	}
	if block.Cold {
		return min(weight, coldWeight)
	}
	return weight
}

// edgeWeight is what the shape of the graph says about an edge.
func (e *estimator) edgeWeight(from, to mir.BlockID) float32 {
	if !e.flow.contains(e.flow.loopOf(from), to) {
		return min(e.weight[to], exitWeight)
	}
	return e.weight[to]
}

func (e *estimator) setProbabilities(b mir.BlockID) {
	edges := e.f.Succs(b)
	var given, total float32
	for _, edge := range edges {
		given += edge.Prob
	}
	replace := given == 0
	if len(edges) == 2 && edges[0].Prob >= leastGuess && edges[0].Prob <= greatestGuess {
		replace = e.edgeWeight(b, edges[0].To) != e.edgeWeight(b, edges[1].To)
	}
	for i := range edges {
		if replace {
			edges[i].Prob = e.edgeWeight(b, edges[i].To)
		}
		edges[i].Prob = max(edges[i].Prob, minProb)
		total += edges[i].Prob
	}
	for i := range edges {
		edges[i].Prob /= total
	}
}

// distribute follows one run of a loop's header through the loop. The loops inside
// it are done, and each counts as one block. An edge that closes a cycle of several
// entries is ignored, so such a cycle counts as running once.
func (e *estimator) distribute(loop int32) {
	g := e.flow
	nodes := g.LoopNodes(loop)
	header := mir.BlockID(nodes[0])
	e.mass[header] = 1
	for i := 1; i < len(nodes); {
		b := mir.BlockID(nodes[i])
		inner := g.loopOf(b)
		if inner == loop {
			e.mass[b] = e.inflow(b, true)
			i++
			continue
		}
		e.loops[inner] = loopScale{loop, e.inflow(b, true) / max(1-e.inflow(b, false), 1.0/maxTrips)}
		i += len(g.LoopNodes(inner))
	}
}

// inflow sums the runs of the edges into b that are forward, or else of those that make it a loop's header.
func (e *estimator) inflow(b mir.BlockID, forward bool) float64 {
	g, sum := e.flow, 0.0
	for _, in := range g.into(b) {
		if forward && g.isForward(in.from, b) || !forward && g.dominates(b, in.from) {
			sum += e.runs(in.from) * float64(e.f.Edges[in.index].Prob)
		}
	}
	return sum
}

// runs returns how often b runs for each run of the header of the widest loop that is linked to it so far.
func (e *estimator) runs(b mir.BlockID) float64 {
	// These keep the products of a deep nest finite and positive.
	const least, most = 1e-100, 1e100
	runs := e.mass[b]
	for loop := e.flow.loopOf(b); e.loops[loop].above != loop; loop = e.loops[loop].above {
		l := &e.loops[loop]
		above := e.loops[l.above]
		*l = loopScale{above.above, min(max(l.scale*above.scale, least), most)}
		runs = min(max(runs*l.scale, least), most)
	}
	return runs
}
