package regalloc

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/mir"
)

// occupancy has a bit for each unit at each point, in words of 64 points.
type occupancy struct {
	stride  int32 // cells for each word: the number of units
	cells   []cell
	tenants []tenant
}

// cell is one word of one unit.
type cell struct {
	taken   uint64 // by a range, or fixed
	fixed   uint64 // by an instruction, so for good
	tenants int32
}

// tenant is a range's share of a cell, in that cell's list.
type tenant struct {
	mask        uint64
	owner, next int32
}

// word is a range's points within one word. Adding a unit to base gives a cell.
type word struct {
	base int32
	mask uint64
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

func (o *occupancy) reset(points int) {
	o.cells = zeroed(o.cells, (points/64+1)*int(o.stride))
	o.tenants = append(o.tenants[:0], tenant{})
}

func (o *occupancy) reserve(units mir.Units, p point) { o.reserveWord(units, p>>6, 1<<(p&63)) }

func (o *occupancy) reserveWord(units mir.Units, index int32, mask uint64) {
	for ; units != 0; units &= units - 1 {
		c := &o.cells[index*o.stride+firstUnit(units)]
		c.taken |= mask
		c.fixed |= mask
	}
}

func (o *occupancy) reserveCalls(calls []point, clobbers mir.Units) {
	var mask uint64
	for i, p := range calls {
		if mask |= 1 << (p & 63); i+1 == len(calls) || calls[i+1]>>6 != p>>6 {
			o.reserveWord(clobbers, p>>6, mask)
			mask = 0
		}
	}
}

// release undoes reserve, but leaves the point taken if an exempt range has it.
func (o *occupancy) release(units mir.Units, p point) {
	for ; units != 0; units &= units - 1 {
		c := &o.cells[p>>6*o.stride+firstUnit(units)]
		c.fixed &^= 1 << (p & 63)
		c.taken &^= 1 << (p & 63)
		for t := c.tenants; t != 0; t = o.tenants[t].next {
			c.taken |= o.tenants[t].mask
		}
	}
}

// appendWords appends the words of sorted segments.
func (o *occupancy) appendWords(words []word, segs []segment) []word {
	for i := range segs {
		for p, to := segs[i].from, segs[i].to; p < to; p = p | 63 + 1 {
			if base, n := p>>6*o.stride, len(words); n > 0 && words[n-1].base == base {
				words[n-1].mask |= wordMask(p, to)
			} else {
				words = append(words, word{base, wordMask(p, to)})
			}
		}
	}
	return words
}

func (o *occupancy) isFree(units mir.Units, words []word) bool {
	for ; units != 0; units &= units - 1 {
		cells := o.cells[firstUnit(units):]
		for _, w := range words {
			if cells[w.base].taken&w.mask != 0 {
				return false
			}
		}
	}
	return true
}

func (o *occupancy) isFixed(units mir.Units, words []word) bool {
	for ; units != 0; units &= units - 1 {
		cells := o.cells[firstUnit(units):]
		for _, w := range words {
			if cells[w.base].fixed&w.mask != 0 {
				return true
			}
		}
	}
	return false
}

func (o *occupancy) occupy(units mir.Units, words []word, owner int32) {
	for ; units != 0; units &= units - 1 {
		for _, w := range words {
			c := &o.cells[w.base+firstUnit(units)]
			o.tenants = append(o.tenants, tenant{w.mask, owner, c.tenants})
			c.taken, c.tenants = c.taken|w.mask, int32(len(o.tenants)-1)
		}
	}
}

func (o *occupancy) vacate(units mir.Units, words []word, owner int32) {
	for ; units != 0; units &= units - 1 {
		for _, w := range words {
			c := &o.cells[w.base+firstUnit(units)]
			link := &c.tenants
			for o.tenants[*link].owner != owner {
				link = &o.tenants[*link].next
			}
			*link, c.taken = o.tenants[*link].next, c.taken&^w.mask|c.fixed
		}
	}
}

// takenIn returns those of the units that are taken anywhere between two points.
func (o *occupancy) takenIn(units mir.Units, from, to point) mir.Units {
	free := units
	for p := from; p < to && free != 0; p = p | 63 + 1 {
		cells, mask := o.cells[p>>6*o.stride:], wordMask(p, to)
		for rest := free; rest != 0; rest &= rest - 1 {
			if cells[firstUnit(rest)].taken&mask != 0 {
				free &^= rest & -rest
			}
		}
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
			taken |= o.cells[p>>6*o.stride+firstUnit(rest)].taken
		}
		if taken &= wordMask(p, to); taken != 0 {
			first, after = min(first, p&^63+point(bits.TrailingZeros64(taken))), p&^63+point(bits.Len64(taken))
		}
	}
	return first, after
}
