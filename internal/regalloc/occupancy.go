package regalloc

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// occupancy has a bit for each unit at each point, in words of 64 points.
// A cell is one word of one unit.
type occupancy struct {
	stride     int32    // cells for each word: the number of units
	taken      []uint64 // by a range, or fixed
	fixed      []uint64 // by an instruction, so for good
	lists      []int32  // each cell's first tenant
	tenants    []tenant
	vacant     int32    // the first of a list of tenants that can be used again
	callPoints []uint64 // for each word, where calls overwrite registers
}

// tenant is a range's share of a cell, in that cell's list.
type tenant struct {
	mask        uint64
	owner, next int32
}

// word is a range's points within one word. Adding a unit to base gives a cell.
type word struct {
	index, base int32
	mask        uint64
}

// wordMask returns the points from p up to to, or to the end of p's word.
func wordMask(p, to point) uint64 { return ^uint64(0) >> (uint32(64-min(to-p, 64)) & 63) << (p & 63) }

func firstUnit(units mir.Units) int32 { return int32(bits.TrailingZeros64(uint64(units))) }

func (o *occupancy) setUnits(t *mir.Target) {
	all := t.CallClobbers
	for _, r := range t.Regs {
		all |= r.Units
	}
	o.stride = int32(bits.Len64(uint64(all)))
}

func (o *occupancy) resetOccupancy(points int) {
	o.callPoints = flat.Zeroed(o.callPoints, points/64+1)
	cells := len(o.callPoints) * int(o.stride)
	o.taken, o.fixed, o.lists = flat.Zeroed(o.taken, cells), flat.Zeroed(o.fixed, cells), flat.Zeroed(o.lists, cells)
	o.tenants, o.vacant = append(flat.Emptied(o.tenants, points), tenant{}), 0
}

func (o *occupancy) reserve(units mir.Units, p point) { o.reserveWord(units, p>>6, 1<<(p&63)) }

func (o *occupancy) reserveWord(units mir.Units, index int32, mask uint64) {
	for ; units != 0; units &= units - 1 {
		c := index*o.stride + firstUnit(units)
		o.taken[c] |= mask
		o.fixed[c] |= mask
	}
}

func (o *occupancy) reserveCalls(calls []point, clobbers mir.Units) {
	var mask uint64
	for i, p := range calls {
		if mask |= 1 << (p & 63); i+1 == len(calls) || calls[i+1]>>6 != p>>6 {
			o.reserveWord(clobbers, p>>6, mask)
			o.callPoints[p>>6], mask = mask, 0
		}
	}
}

// release undoes reserve, but leaves the point taken if an exempt range has it.
func (o *occupancy) release(units mir.Units, p point) {
	for ; units != 0; units &= units - 1 {
		c := p>>6*o.stride + firstUnit(units)
		o.fixed[c] &^= 1 << (p & 63)
		o.taken[c] &^= 1 << (p & 63)
		for t := o.lists[c]; t != 0; t = o.tenants[t].next {
			o.taken[c] |= o.tenants[t].mask
		}
	}
}

// appendWords appends the words of sorted segments, of which there are some, and none is empty.
func (o *occupancy) appendWords(words []word, segs []segment) []word {
	open := word{index: segs[0].from >> 6}
	for i := range segs {
		from, last := segs[i].from, segs[i].to-1
		for points := ^uint64(0) << (from & 63); ; points, from = ^uint64(0), from+64 {
			if from>>6 != open.index {
				words = append(words, word{open.index, open.index * o.stride, open.mask})
				open.index, open.mask = from>>6, 0
			}
			if open.index == last>>6 {
				open.mask |= points & (^uint64(0) >> (^last & 63))
				break
			}
			open.mask |= points
		}
	}
	return append(words, word{open.index, open.index * o.stride, open.mask})
}

// clearIn returns those of the units whose cells in one word have none of the points.
// It does not branch on a cell, since the outcome cannot be predicted.
func clearIn(cells []uint64, units mir.Units, points uint64) mir.Units {
	if units == 0 {
		return 0
	}
	var met mir.Units
	first := firstUnit(units)
	cells = cells[first:bits.Len64(uint64(units))]
	for i := len(cells) - 1; i >= 0; i-- {
		var bit mir.Units
		if cells[i]&points != 0 {
			bit = 1
		}
		met += met + bit
	}
	return units &^ (met << (first & 63))
}

// clearAlong is clearIn for all the words of a range.
func clearAlong(cells []uint64, units mir.Units, words []word) mir.Units {
	for i := 0; i < len(words) && units != 0; i++ {
		units = clearIn(cells[words[i].base:], units, words[i].mask)
	}
	return units
}

func (o *occupancy) markCall(p point, overwrites bool) {
	if bit := uint64(1) << (p & 63); overwrites {
		o.callPoints[p>>6] |= bit
	} else {
		o.callPoints[p>>6] &^= bit
	}
}

func (o *occupancy) crossesCall(words []word) bool {
	var met uint64
	for _, w := range words {
		met |= o.callPoints[w.index] & w.mask
	}
	return met != 0
}

func (o *occupancy) occupy(units mir.Units, words []word, owner int32) {
	for ; units != 0; units &= units - 1 {
		for _, w := range words {
			o.occupyCell(w.base+firstUnit(units), w.mask, owner)
		}
	}
}

func (o *occupancy) occupyCell(c int32, points uint64, owner int32) {
	t := o.vacant
	if t == 0 {
		t, o.tenants = int32(len(o.tenants)), append(o.tenants, tenant{})
	}
	added, list := &o.tenants[t], &o.lists[c]
	o.vacant = added.next
	added.mask, added.owner, added.next, *list = points, owner, *list, t
	o.taken[c] |= points
}

func (o *occupancy) vacate(units mir.Units, words []word, owner int32) {
	for ; units != 0; units &= units - 1 {
		for _, w := range words {
			c := w.base + firstUnit(units)
			link := &o.lists[c]
			for o.tenants[*link].owner != owner {
				link = &o.tenants[*link].next
			}
			t := *link
			*link, o.taken[c] = o.tenants[t].next, o.taken[c]&^w.mask|o.fixed[c]
			o.tenants[t].next, o.vacant = o.vacant, t
		}
	}
}

// takenIn returns those of the units that are taken anywhere between two points.
func (o *occupancy) takenIn(units mir.Units, from, to point) mir.Units {
	free := units
	for p := from; p < to && free != 0; p = p | 63 + 1 {
		free = clearIn(o.taken[p>>6*o.stride:], free, wordMask(p, to))
	}
	return units &^ free
}

// conflicts returns the first point between from and to at which a unit is taken,
// and the point after the last. If there is none, it returns to and from.
func (o *occupancy) conflicts(units mir.Units, from, to point) (first, after point) {
	first, after = to, from
	for p := from; p < to; p = p | 63 + 1 {
		var taken uint64
		for rest := units; rest != 0; rest &= rest - 1 {
			taken |= o.taken[p>>6*o.stride+firstUnit(rest)]
		}
		if taken &= wordMask(p, to); taken != 0 {
			first, after = min(first, p&^63+point(bits.TrailingZeros64(taken))), p&^63+point(bits.Len64(taken))
		}
	}
	return first, after
}
