package regalloc

import (
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
)

// segment is a stretch of points over which one value is live.
type segment struct {
	from, to   point
	value      int32
	born, dies bool // the value's own stretch starts at from, or ends at to; otherwise a split cut it there
}

type liveness struct {
	segs    []segment // of values, and later of ranges
	liveTo  []point   // for each block, how far the current value is live in it; all 0 between values
	touched []int32
	cycles  maxTree // for each block, the last one from which edges lead back to it or to a block between
}

// shortSearch is the work that any value may spend on exact liveness.
const shortSearch = 64

// findSegments finds where each value is live. One that nothing reads has no segment,
// unless an instruction writes it to a register that has yet to be chosen.
func (a *Allocator) findSegments() {
	a.segs, a.cycles = flat.Emptied(a.segs, len(a.values)), a.cycles[:0]
	a.liveTo = flat.Zeroed(a.liveTo, len(a.blocks))
	for v := int32(1); v < int32(len(a.values)); v++ {
		val := &a.values[v]
		val.segs.start = int32(len(a.segs))
		switch {
		case val.far != 0:
			if !a.searchBack(v) {
				a.coverLoops(v)
			}
		case val.end > val.def && (val.remat == 0 || val.uses > 0):
			a.segs = append(a.segs, segment{val.def, val.end, v, true, true})
		}
		val.segs.end = int32(len(a.segs))
	}
}

// searchBack walks from the uses of v to its definition, and reports whether the budget sufficed.
func (a *Allocator) searchBack(v int32) bool {
	val, liveTo := &a.values[v], a.liveTo
	touched, last := append(a.touched[:0], val.block), val.block
	liveTo[val.block] = a.blocks[val.block].end
	for u := val.far; u != 0; u = a.farUses[u].next {
		use := a.farUses[u]
		liveTo[use.block], touched, last = use.end, append(touched, use.block), max(last, use.block)
	}
	work, limit := 0, max(a.fuel, a.capped(shortSearch))
	for i := 1; i < len(touched); i++ {
		preds := a.predsOf(touched[i])
		if work += len(preds); work > limit {
			break
		}
		for _, p := range preds {
			if liveTo[p] == 0 {
				touched, last = append(touched, p), max(last, p)
			}
			liveTo[p] = a.blocks[p].end
		}
	}
	a.touched, a.fuel = touched, a.fuel-work
	if work > limit {
		for _, b := range touched {
			liveTo[b] = 0
		}
		return false
	}
	if int(last-val.block) > 16*len(touched) {
		slices.Sort(touched)
	} else {
		touched = touched[:0]
		for b := val.block; b <= last; b++ {
			if liveTo[b] != 0 {
				touched = append(touched, b)
			}
		}
	}
	open := segment{val.def, a.blocks[val.block].start, v, true, true}
	for _, b := range touched {
		if start := a.blocks[b].start; start != open.to {
			a.segs = append(a.segs, open)
			open.from = start
		}
		open.to, liveTo[b] = liveTo[b], 0
	}
	a.segs = append(a.segs, open)
	return true
}

// coverLoops gives v one segment, to its last use or to the end of the last cycle
// that holds a use but not the definition. That covers every path between the two.
func (a *Allocator) coverLoops(v int32) {
	if len(a.cycles) == 0 {
		a.cycles = flat.Zeroed(a.cycles, 2*len(a.blocks))
		for b := int32(len(a.blocks) - 1); b > 0; b-- {
			if latch := slices.Max(a.predsOf(b)); latch >= b {
				a.cycles.raise(b, max(latch, a.cycles.max(b+1, latch+1)))
			}
		}
	}
	val := &a.values[v]
	last := a.farUses[val.far]
	if latch := a.cycles.max(val.block+1, last.block+1); latch >= last.block {
		last.end = a.blocks[latch].end
	}
	a.segs = append(a.segs, segment{val.def, last.end, v, true, true})
}

// maxTree is a segment tree of maxima, with its leaves in the second half.
type maxTree []int32

func (t maxTree) raise(i, to int32) {
	for i += int32(len(t) / 2); i > 0; i /= 2 {
		t[i] = max(t[i], to)
	}
}

func (t maxTree) max(from, to int32) (most int32) {
	for from, to = from+int32(len(t)/2), to+int32(len(t)/2); from < to; from, to = (from+1)/2, to/2 {
		most = max(most, t[from], t[to-1])
	}
	return most
}

func (a *Allocator) segsIn(s span) []segment { return a.segs[s.start:s.end] }

// endingAfter returns the index of the first segment that ends after p.
func endingAfter(segs []segment, p point) int {
	lo, hi := 0, len(segs)
	for lo < hi {
		if mid := (lo + hi) / 2; segs[mid].to > p {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}

// segmentAt returns the segment of v that holds p, or nil.
func (a *Allocator) segmentAt(v int32, p point) *segment {
	segs := a.segsIn(a.values[v].segs)
	if i := endingAfter(segs, p); i < len(segs) && segs[i].from <= p {
		return &segs[i]
	}
	return nil
}
