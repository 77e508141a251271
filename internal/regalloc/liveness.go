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
	reach   []reach
	touched []int32
	cycles  maxTree // for each block, the last one from which edges lead back to it or to a block between
}

// reach is all that the search needs of a block, kept close together.
type reach struct {
	preds  span
	end    point
	liveTo point // how far the current value is live in it; 0 between values
}

// shortSearch is the work that any value may spend on exact liveness.
const shortSearch = 64

// findSegments finds where each value is live. One that nothing reads has no segment,
// unless an instruction writes it to a register that has yet to be chosen.
func (a *Allocator) findSegments() {
	a.segs, a.cycles = flat.Emptied(a.segs, len(a.values)), a.cycles[:0]
	a.reach = flat.Resized(a.reach, len(a.blocks))
	for i := range a.blocks {
		a.reach[i] = reach{preds: a.blocks[i].preds, end: a.blocks[i].end}
	}
	for v := int32(1); v < int32(len(a.values)); v++ {
		val := &a.values[v]
		val.segs.start = int32(len(a.segs))
		switch {
		case val.far != 0:
			if a.f.Poll.Step(); !a.searchBack(v) {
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
	val, blocks := &a.values[v], a.reach
	touched, last := append(a.touched[:0], val.block), val.block
	blocks[val.block].liveTo = blocks[val.block].end
	for u := val.far; u != 0; u = a.farUses[u].next {
		use := &a.farUses[u]
		blocks[use.block].liveTo, touched, last = use.end, append(touched, use.block), max(last, use.block)
	}
	limit := max(a.fuel, a.capped(shortSearch))
	left, preds := limit, a.preds
	for i := 1; i < len(touched); i++ {
		from := blocks[touched[i]].preds
		if left -= int(from.len()); left < 0 {
			break
		}
		for j := from.start; j < from.end; j++ {
			p := preds[j]
			b := &blocks[p]
			if b.liveTo == 0 {
				touched, last = append(touched, p), max(last, p)
			}
			b.liveTo = b.end
		}
	}
	a.touched, a.fuel = touched, a.fuel-(limit-left)
	if left < 0 {
		for _, b := range touched {
			blocks[b].liveTo = 0
		}
		return false
	}
	if int(last-val.block) <= 16*len(touched) {
		a.addSegments(v, val.def, blocks[val.block:last+1])
		return true
	}
	slices.Sort(touched)
	a.addSegments(v, val.def, blocks[val.block:][:1])
	for _, b := range touched[1:] {
		if last := &a.segs[len(a.segs)-1]; last.to == blocks[b-1].end {
			last.to = blocks[b].liveTo
		} else {
			a.segs = append(a.segs, segment{blocks[b-1].end, blocks[b].liveTo, v, true, true})
		}
		blocks[b].liveTo = 0
	}
	return true
}

// addSegments adds those of v in a run of blocks, from a point in the first.
func (a *Allocator) addSegments(v int32, from point, blocks []reach) {
	to := from
	for i, start := 0, from; i < len(blocks); i++ {
		b := &blocks[i]
		if b.liveTo != 0 {
			if start != to {
				a.segs, from = append(a.segs, segment{from, to, v, true, true}), start
			}
			to, b.liveTo = b.liveTo, 0
		}
		start = b.end
	}
	a.segs = append(a.segs, segment{from, to, v, true, true})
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
