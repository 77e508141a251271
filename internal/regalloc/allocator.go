// Package regalloc gives registers to machine code in SSA form, and checks the result.
//
// A value is a virtual register, live over a list of segments. Values that a block
// parameter or a tied operand joins, and that never overlap, are merged into a web,
// which has at most one spill slot. A live range is a part of a web that wants one
// register. Ranges are assigned from the largest down, and evict lighter ones. A
// range that finds no register is split, and whatever part of a web no range covers
// is in memory, or is recomputed where it is needed.
//
// Moves are made only at the end, from where each reference ended up. Splitting
// keeps a web in one place on all edges that share a block at either end, so only
// unmerged block parameters need moves on edges.
//
// Each stage that could take more than linear time draws on a budget that is linear
// in the size of the function, and has a cheap way to go on when that is spent.
package regalloc

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// A point is a place in the function. Each step has two: it reads at the even one
// and writes at the odd one. Moves go between steps, so just before an even point.
type point = int32

// step is an instruction, the label that starts a block, or the end of a block that has no terminator.
type step struct {
	inst  mir.InstID
	block int32 // an index into Allocator.blocks
	moves int32 // the list of moves that come before it
}

// block is a basic block. Blocks are numbered by their place in Func.Order.
type block struct {
	id         mir.BlockID
	start, end point
	freq       float32
	depth      uint16
	preds      span // in Allocator.preds
	links      span // of the edges that leave it
}

type span struct{ start, end int32 }

func (s span) len() int32 { return s.end - s.start }

// class is what a function may use of a register class.
type class struct {
	order []mir.Reg
	units mir.Units
	size  uint8
}

// Allocator allocates registers. The zero value is ready, and keeps its storage
// from one function to the next.
type Allocator struct {
	f        *mir.Func
	optimize bool
	fuel     int // the work left before a stage falls back to its cheap way
	maxFuel  int // if not 0, a limit on every budget, so that small tests reach the cheap ways

	target   *mir.Target
	reserved mir.Units
	classes  []class
	unitsOf  [mir.FirstVirtual]mir.Units

	steps   []step
	blocks  []block
	blockOf []int32 // by BlockID
	preds   []int32
	wanted  []bool // by value: debug information names it

	idSorter  flat.Sorter[int32]
	segSorter flat.Sorter[segment]

	scanner
	liveness
	coalescer
	occupancy
	assigner
	splitter
	rewriter
	assembler
}

// Run replaces the virtual registers and block parameters of f with physical
// registers, moves and spill slots, and returns the units that it gave out.
//
// f.Order must hold exactly the reachable blocks, in a reverse postorder, with
// frequencies, loop depths and probabilities filled in. Without optimize, values
// are not merged, and are split only within blocks. Run panics with an
// OutOfRegisters if one instruction needs more registers than its classes have.
func (a *Allocator) Run(f *mir.Func, optimize bool) (used mir.Units) {
	a.f, a.optimize = f, optimize
	a.loadTarget()
	a.parted, a.splits = a.parted[:0], a.splits[:0]
	a.scan()
	a.refuel(livenessFuel)
	a.findSegments()
	a.refuel(coalesceFuel)
	a.coalesce()
	a.buildRanges()
	a.refuel(assignFuel)
	a.assignAll()
	if a.rewrite(); f.Trace != nil && len(f.Trace.Homes) > 0 {
		a.traceBirths(f.Trace)
	}
	return a.used &^ f.Reserved
}

// OutOfRegisters is the value of Run's panic. Only inline assembly can ask for so many.
type OutOfRegisters struct {
	Src int32 // the IR instruction
}

func (OutOfRegisters) Error() string { return "an instruction needs more registers than there are" }

// The work that each stage may do for each step, and for any function besides.
const (
	livenessFuel = 100
	coalesceFuel = 50
	assignFuel   = 300
	baseFuel     = 100_000
)

func (a *Allocator) refuel(perStep int) { a.fuel = a.capped(perStep*len(a.steps) + baseFuel) }

func (a *Allocator) capped(work int) int {
	if a.maxFuel != 0 {
		return min(work, a.maxFuel)
	}
	return work
}

func (a *Allocator) loadTarget() {
	t := a.f.Target
	if a.target == t && a.reserved == a.f.Reserved {
		return
	}
	a.target, a.reserved = t, a.f.Reserved
	for r, info := range t.Regs {
		a.unitsOf[r] = info.Units
	}
	a.classes = flat.Resized(a.classes, len(t.Classes))
	for i, c := range t.Classes {
		usable := class{order: a.classes[i].order[:0], size: c.Size}
		for _, r := range c.Order {
			if a.unitsOf[r]&a.reserved == 0 {
				usable.order = append(usable.order, r)
				usable.units |= a.unitsOf[r]
			}
		}
		a.classes[i] = usable
	}
	a.setUnits(t)
}

func (a *Allocator) blockAt(p point) int32 { return a.steps[p>>1].block }

// sets is a union-find structure.
type sets []int32

func (s *sets) reset(n int) {
	*s = flat.Resized(*s, n)
	for i := range *s {
		(*s)[i] = int32(i)
	}
}

func (s sets) find(x int32) int32 {
	for s[x] != x {
		s[x] = s[s[x]]
		x = s[x]
	}
	return x
}

func (s sets) join(x, y int32) {
	x, y = s.find(x), s.find(y)
	s[max(x, y)] = min(x, y)
}

// heap is a priority queue, largest first.
type heap []uint64

func (h *heap) push(key uint64) {
	*h = append(*h, key)
	q, i := *h, len(*h)-1
	for ; i > 0 && q[(i-1)/2] < key; i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = key
}

func (h *heap) pop() uint64 {
	q, n := *h, len(*h)-1
	top, key, i := q[0], q[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && q[child+1] > q[child] {
			child++
		}
		if q[child] <= key {
			break
		}
		q[i], i = q[child], child
	}
	q[i], *h = key, q[:n]
	return top
}
