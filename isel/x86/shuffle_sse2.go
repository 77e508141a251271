package x86

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/shuffle"
)

// The strategies for words and bytes on a processor that has no PSHUFB.

// permuteWords rearranges the words of one operand.
func (p *planner) permuteWords(m shuffle.Mask, x value) value {
	words, _ := m.Widen(2)
	v := p.throughDwords(&words, x)
	// A half that needs three words of one half and one of the other cannot be served in dwords.
	// Dealing the words out differently cures that, and the earlier ways take fewer instructions.
	deals := [...][4]int{{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}}
	for _, inner := range [...][2]int{{0, 0}, {1, 0}, {0, 1}, {2, 0}, {0, 2}, {1, 1}, {1, 2}, {2, 1}, {2, 2}} {
		if v != impossible {
			break
		}
		within := shuffle.New(8, func(i int) int { return i&4 + deals[inner[i/4]][i&3] })
		for _, outer := range deals[1:] {
			dwords := shuffle.New(8, func(i int) int { return 2*outer[i/2] + i&1 })
			rest, _ := words.After(&within)
			rest, _ = rest.After(&dwords)
			v = p.cheaper(v, p.throughDwords(&rest, p.single(dwords.Split(2), p.withinQuads(&within, x), absent)))
		}
	}
	return v
}

// withinQuads rearranges words, none of which leaves its half.
func (p *planner) withinQuads(words *shuffle.Mask, x value) value {
	for half, op := range [...]sized{pshuflw, pshufhw} {
		if !words.All(func(i, from int) bool { return i/4 != half || from == i }) {
			x = p.do(op, 16, x, absent, selector(words.From[4*half:][:4], 2))
		}
	}
	return x
}

// throughDwords moves words between halves by one PSHUFD, with any rearranging before and after it.
func (p *planner) throughDwords(words *shuffle.Mask, x value) (v value) {
	if within, dwords, ok := words.UnitsLast(2, 4); ok {
		v = p.single(dwords.Split(2), p.withinQuads(&within, x), absent)
	}
	for halves := range 4 {
		first, rest := shuffle.New(8, func(i int) int { return i }), *words
		for half := range 2 {
			if halves>>half&1 != 0 {
				pairUp(&first, &rest, half)
			}
		}
		if dwords, within, ok := rest.UnitsFirst(2, 4); ok {
			v = p.cheaper(v, p.withinQuads(&within, p.single(dwords.Split(2), p.withinQuads(&first, x), absent)))
		}
	}
	return v
}

// pairUp orders one half of first so that the words which each half of rest needs of it share dwords, and adjusts rest.
func pairUp(first, rest *shuffle.Mask, half int) {
	var needs [2]uint
	for i, from := range rest.From[:8] {
		if from >= 0 && int(from)/4 == half {
			needs[i/4] |= 1 << (from & 3)
		}
	}
	lesser := 0
	if bits.OnesCount(needs[1]) < bits.OnesCount(needs[0]) {
		lesser = 1
	}
	// Two small sets have a dword each. A large one spans both, so there the small one only has to come first.
	sets, spans := [2]uint{needs[lesser], needs[1-lesser]}, bits.OnesCount(needs[1-lesser]) > 2
	if spans {
		sets[1] &^= sets[0]
	}
	var places [2][4]int
	at := 4 * half
	for which, set := range sets {
		for ; set != 0; set &= set - 1 {
			word := bits.TrailingZeros(set)
			first.From[at], places[which][word] = int8(4*half+word), at
			at++
		}
		if which == 0 && spans {
			places[1] = places[0]
		} else if which == 0 {
			at = 4*half + 2
		}
	}
	*rest = rest.Map(func(i, from int) int {
		if from/4 != half {
			return from
		}
		return places[i/4^lesser][from&3]
	})
}

// twoShifts is for a mask in which all bytes move by one of two distances, as in a rotation.
func (p *planner) twoShifts(r *request) value {
	distance := r.At(r.First()) - r.First()
	parts := r.Map(func(i, from int) int {
		if from-i != distance {
			return from + r.Lanes
		}
		return from
	})
	x, y := p.single(parts.Only(shuffle.X, shuffle.Zero), r.x, absent), impossible
	if parts.Uses(shuffle.Y) {
		y = p.single(parts.Only(shuffle.Y, shuffle.Zero), r.x, absent)
	}
	return p.do(por, r.Lanes, x, y, noImm)
}

// permuteBytes does any shuffle of bytes by shuffles of words.
func (p *planner) permuteBytes(r *request) value {
	// words[0] brings the word that holds each even byte of the result, and words[1] that for each odd one.
	var words [2]shuffle.Mask
	for odd := range words {
		words[odd] = shuffle.New(8, func(i int) int { return r.At(2*i+odd) >> 1 })
	}
	if sameWords := words[0].All(func(i, from int) bool { return words[1].At(i) == from || words[1].At(i) < 0 }); sameWords {
		words[0] = shuffle.New(8, func(i int) int { return max(words[0].At(i), words[1].At(i)) })
		words[1] = words[0]
	}
	even := p.solve(words[0].Split(2), r.x, r.y)
	odd := even
	if words[1] != words[0] {
		odd = p.solve(words[1].Split(2), r.x, r.y)
	}
	low, high := p.placeBytes(r, even, 0), p.placeBytes(r, odd, 1)
	v := p.do(por, 16, low, high, noImm)
	if r.All(func(i, _ int) bool { return i&1 == 0 }) {
		v = low
	} else if r.All(func(i, _ int) bool { return i&1 == 1 }) {
		v = high
	}
	return p.cheaper(v, p.fromDoubledBytes(r, v))
}

// placeBytes leaves the even or the odd bytes of the result, and zeros, given the words that hold them.
func (p *planner) placeBytes(r *request, words value, odd int) value {
	allFrom := func(parity int) bool {
		return r.All(func(i, from int) bool { return i&1 != odd || from&1 == parity })
	}
	keep := func(x value) value {
		return p.do(pand, 16, x, p.literal(16, func(i int) int { return (i^odd)&1 - 1 }), noImm)
	}
	switch {
	case allFrom(odd):
		return keep(words)
	case allFrom(1 - odd):
		return p.do([...]sized{shiftsDown[1], shiftsUp[1]}[odd], 16, words, absent, 8)
	}
	// Multiplying by 256 or by 1 brings the wanted byte of each word to its top.
	top := p.do(sized{opPMULLW128}, 16, words, p.literal(16, func(i int) int { return (r.At(i&^1+odd) ^ i) & 1 }), noImm)
	if odd == 1 {
		return keep(top)
	}
	return p.do(shiftsDown[1], 16, top, absent, 8)
}

// fromDoubledBytes makes a word of each byte of one operand, and shuffles those. It packs them again unless the mask doubles them too.
func (p *planner) fromDoubledBytes(r *request, rival value) value {
	if r.Uses(shuffle.Y) {
		return impossible
	}
	if r.All(func(i, from int) bool { return r.At(i^1) == from || r.At(i^1) < 0 }) {
		words := shuffle.New(8, func(i int) int { return max(r.At(2*i), r.At(2*i+1)) })
		return p.solve(words.Split(2), p.unpack(0, 0, 16, r.x, r.x), p.unpack(0, 1, 16, r.x, r.x))
	}
	if p.isWithin(rival, r, 5) {
		return impossible
	}
	zeros := p.zeros(16)
	low, high := p.unpack(0, 0, 16, r.x, zeros), p.unpack(0, 1, 16, r.x, zeros)
	var halves [2]value
	for which := range halves {
		words := shuffle.New(8, func(i int) int { return r.At(8*which + i) })
		if halves[which] = halves[0]; words.First() >= 0 || which == 0 {
			halves[which] = p.solve(words.Split(2), low, high)
		}
	}
	return p.do(packuswb, 16, halves[0], halves[1], noImm)
}
