package x86

import "github.com/llc-go/llc-go/internal/shuffle"

// The strategies for 256 bits, where most instructions keep each half to itself.

func (p *planner) unaryAcrossHalves(r *request) (v value) {
	if r.StaysIn(16) {
		return impossible
	}
	for _, unit := range [...]int{16, 8, 4} {
		if units, within, ok := r.UnitsFirst(unit, 16); ok {
			v = p.cheaper(v, p.solve(within, p.single(units, r.x, r.x), absent))
		}
		if r.Uses(shuffle.Zeros) {
			continue
		}
		if within, units, ok := r.UnitsLast(unit, 16); ok {
			v = p.cheaper(v, p.single(units, p.unary(within, r.x), absent))
		}
	}
	if v == impossible {
		v = p.halvesFirst(r)
	}
	return v
}

// halvesFirst makes two operands of whole halves, from which no lane has to change halves.
func (p *planner) halvesFirst(r *request) (v value) {
	if r.StaysIn(16) {
		return impossible
	}
	// Each bit of the order says which operand takes the first source of one half of the result.
	for order := range 3 {
		halves, rest := [2]shuffle.Mask{shuffle.Unspecified(2), shuffle.Unspecified(2)}, r.Mask
		fits := r.All(func(i, from int) bool {
			which := order >> (i / 16) & 1
			if order == 2 { // the halves that are in place go together
				which = min((from^i)&16, 1)
			}
			if had := halves[which].At(i / 16); had != shuffle.Any && had != from/16 {
				which ^= 1
			}
			had := halves[which].At(i / 16)
			halves[which].From[i/16], rest.From[i] = int8(from/16), int8(which*32+i&16+from&15)
			return had == shuffle.Any || had == from/16
		})
		if fits {
			v = p.cheaper(v, p.solve(rest, p.ofHalves(r, &halves[0]), p.ofHalves(r, &halves[1])))
		}
	}
	if quads, ok := r.Widen(8); ok && !r.Uses(shuffle.Zeros) {
		of := func(odd int) value {
			halves := shuffle.New(2, func(i int) int { return quads.At(2*i+odd) >> 1 })
			return p.ofHalves(r, &halves)
		}
		v = p.cheaper(v, p.do(shufpd, 32, of(0), of(1), selector(quads.From[:4], 1)))
	}
	return v
}

func (p *planner) ofHalves(r *request, halves *shuffle.Mask) value {
	m := halves.Split(16)
	if !m.Uses(shuffle.X) {
		return p.single(m.Only(shuffle.Y, shuffle.Any), r.y, r.y)
	}
	return p.single(m, r.x, r.y)
}

// prefersHalves reports whether a shuffle of 256 bits may be cheaper as two of 128.
func (p *planner) prefersHalves(r *request) bool {
	return r.Lanes == 32 && (r.All(func(i, _ int) bool { return i < 16 }) || p.steps[r.x].kind == joined || p.steps[r.y].kind == joined)
}

// orByHalves returns a plan, or one that makes each half of the result alone if that is better.
func (p *planner) orByHalves(v value, r *request) value {
	if !p.prefersHalves(r) && (r.Lanes == 16 || p.can(opPERMQ)) {
		return v
	}
	sources := [4]value{p.half(r.x, 0), p.half(r.x, 1), p.half(r.y, 0), p.half(r.y, 1)}
	var halves [2]value
	for which := range halves {
		m := shuffle.New(16, func(i int) int { return r.At(16*which + i) })
		halves[which] = p.ofFourSources(&m, &sources)
	}
	return p.cheaper(v, p.join(halves[0], halves[1]))
}

// ofFourSources is solve for a mask whose bytes count through four vectors.
func (p *planner) ofFourSources(m *shuffle.Mask, sources *[4]value) value {
	used := make([]int, 0, len(sources))
	for i := range sources {
		if !m.All(func(_, from int) bool { return from/16 != i }) {
			used = append(used, i)
		}
	}
	if len(used) <= 2 {
		used = append(used, 0, 0)
		return p.solve(m.Map(func(_, from int) int { return from&15 + min(from/16-used[0], 1)*16 }), sources[used[0]], sources[used[1]])
	}
	share := func(operand int) value {
		own := m.WithoutZeros().Map(func(_, from int) int {
			if from/32 != operand {
				return shuffle.Any
			}
			return from & 31
		})
		return p.solve(own, sources[2*operand], sources[2*operand+1])
	}
	return p.solve(m.Map(func(i, from int) int { return i + from/32*16 }), share(0), share(1))
}
