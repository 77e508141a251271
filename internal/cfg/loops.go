package cfg

import "github.com/llc-go/llc-go/internal/flat"

// Loop is a natural loop: a header, and the nodes that it dominates and that
// reach it again. A cycle with several entries is no loop.
type Loop struct {
	Header int32
	Parent int32 // the loop around it
	Depth  int32

	start, end int32 // its nodes in LoopOrder
}

// forest is the loop forest and the storage for computing it.
type forest struct {
	loops     []Loop
	loopOf    []int32
	outermost []int32 // for each loop, a union-find link to the widest loop found around it
	order     []int32
	position  []int32 // of each node in order, or None
}

// Loops finds the dominators and the loops, unless that is done, and returns the
// loops. Loop 0 stands for the whole graph, with depth 0 and no parent; of the
// others, each comes before the loop around it. The methods below need it.
func (g *Graph) Loops() []Loop {
	if len(g.loops) > 0 {
		return g.loops
	}
	g.Dominators()
	g.loops, g.outermost = append(g.loops, Loop{Parent: None}), append(g.outermost[:0], 0)
	g.loopOf = flat.Zeroed(g.loopOf, g.nodes())
	for i := len(g.backward) - 1; i >= 0; {
		header, latches := g.backward[i].to, g.stack[:0]
		for ; i >= 0 && g.backward[i].to == header; i-- {
			if from := g.backward[i].from; g.Dominates(header, from) {
				latches = append(latches, from)
			}
		}
		if len(latches) > 0 {
			g.addLoop(header, latches)
		}
	}
	g.orderByLoops()
	return g.loops
}

// addLoop walks back from the latches to the header, stepping over inner loops.
func (g *Graph) addLoop(header int32, work []int32) {
	id, size := int32(len(g.loops)), int32(1)
	g.outermost = append(g.outermost, id)
	g.loopOf[header] = id
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if !g.Reachable(n) {
			continue
		}
		switch inner := g.widest(g.loopOf[n]); inner {
		case id:
			continue
		case 0:
			g.loopOf[n] = id
			size++
		default:
			g.outermost[inner], g.loops[inner].Parent = id, id
			size += g.loops[inner].end
			n = g.loops[inner].Header
		}
		work = append(work, g.Preds(n)...)
	}
	g.stack = work
	g.loops = append(g.loops, Loop{Header: header, end: size})
}

func (g *Graph) widest(loop int32) int32 {
	up := g.outermost
	for up[loop] != loop {
		up[loop] = up[up[loop]]
		loop = up[loop]
	}
	return loop
}

// orderByLoops reserves room for a whole loop when it meets the header. Until
// then the loop's end holds its size, and after that the next free place.
func (g *Graph) orderByLoops() {
	g.order = flat.Resized(g.order, len(g.rpo))
	g.position = filled(g.position, g.nodes(), None)
	for _, n := range g.rpo {
		loop := &g.loops[g.loopOf[n]]
		if loop.Header == n && loop.Parent != None {
			around := &g.loops[loop.Parent]
			loop.start, loop.Depth = around.end, around.Depth+1
			around.end += loop.end
			loop.end = loop.start
		}
		g.order[loop.end], g.position[n] = n, loop.end
		loop.end++
	}
}

// LoopOf returns the innermost loop that holds n, which is 0 if none does.
func (g *Graph) LoopOf(n int32) int32 { return g.loopOf[n] }

// Contains reports whether n is in the loop, or in one inside it.
func (g *Graph) Contains(loop, n int32) bool {
	return g.loops[loop].start <= g.position[n] && g.position[n] < g.loops[loop].end
}

// LoopNodes returns the nodes that the loop contains, header first: a part of LoopOrder.
func (g *Graph) LoopNodes(loop int32) []int32 { return g.order[g.loops[loop].start:g.loops[loop].end] }

// LoopOrder returns the reachable nodes with each loop's side by side. As in
// RPO, only an edge that closes a cycle leads backwards.
func (g *Graph) LoopOrder() []int32 { return g.order }

// Position returns the index of n in LoopOrder, or None if n is unreachable.
func (g *Graph) Position(n int32) int32 { return g.position[n] }
