package x86

import "github.com/llc-go/llc-go/internal/shuffle"

// The shuffles that take several instructions. Each strategy hands on shuffles that have fewer
// operands, fewer zeros, wider lanes or no lanes that change halves, so the search ends.

// solve returns the best plan that it finds for a mask of bytes.
func (p *planner) solve(m shuffle.Mask, x, y value) value {
	switch usesX, usesY := m.Uses(shuffle.X), m.Uses(shuffle.Y); {
	case usesX && x == impossible, usesY && y == impossible:
		return impossible
	case usesX && usesY:
		return p.binary(&request{m, x, y})
	case usesX:
		return p.unary(m, x)
	case usesY:
		return p.unary(m.Only(shuffle.Y, shuffle.Any), y)
	case m.Uses(shuffle.Zeros):
		return p.zeros(m.Lanes)
	}
	return p.undefined(m.Lanes)
}

func (p *planner) unary(m shuffle.Mask, x value) value {
	v, r := p.single(m, x, x), &request{m, x, x}
	if x == impossible || v != impossible && !p.prefersHalves(r) {
		return v
	}
	_, inWords := m.Widen(2)
	switch {
	case m.Uses(shuffle.Zeros):
		kept := m.Map(func(i, _ int) int { return i })
		v = p.cheaper(v, p.single(kept, p.unary(m.WithoutZeros(), x), absent))
		v = p.cheaper(v, p.unpackedLast(r))
	case m.Lanes == 16 && inWords:
		v = p.cheaper(p.permuteWords(m, x), p.packedFirst(r))
	case m.Lanes == 16:
		if v = p.cheaper(p.packedFirst(r), p.twoShifts(r)); !p.isWithin(v, r, 4) {
			v = p.cheaper(p.permuteBytes(r), v)
		}
	}
	if m.Lanes == 32 {
		v = p.cheaper(v, p.unaryAcrossHalves(r))
	}
	return p.orByHalves(v, r)
}

func (p *planner) binary(r *request) value {
	v := p.single(r.Mask, r.x, r.y)
	if v != impossible && !p.prefersHalves(r) {
		return v
	}
	// Nothing takes less than two instructions now.
	enough := p.cost(r.x) + p.cost(r.y) + 2*instructionCost
	for _, strategy := range [...]func(*planner, *request) value{
		(*planner).blendedFirst, (*planner).blendedLast, (*planner).unpackedFirst, (*planner).gatheredFirst, (*planner).twoShufps,
		(*planner).unpackedLast, (*planner).alignedFirst, (*planner).packedFirst, (*planner).halvesFirst,
	} {
		if v = p.cheaper(v, strategy(p, r)); p.cost(v) <= enough {
			break
		}
	}
	_, inWords := r.Widen(2)
	lacksBytes := !inWords && r.Lanes == 16 && !p.can(opPSHUFB128)
	if p.cost(v) > enough && (!lacksBytes || !p.isWithin(v, r, 5)) {
		v = p.cheaper(v, p.merged(r))
	}
	if lacksBytes && !r.Uses(shuffle.Zeros) && !p.isWithin(v, r, 5) {
		v = p.cheaper(v, p.permuteBytes(r))
	}
	return p.orByHalves(v, r)
}

// isWithin reports whether a plan adds at most so many instructions, with their literals, to the first operand.
// Without PSHUFB, the general ways to move bytes take long to find, so they are not tried against such a short plan.
func (p *planner) isWithin(v value, r *request, instructions int) bool {
	return p.cost(v) <= p.cost(r.x)+instructions*(instructionCost+literalCost)
}

// finish returns the plan that does the shuffle first by the plan that start gives, and then rearranges its result.
func (p *planner) finish(r *request, first shuffle.Mask, start func() value) value {
	rest, ok := r.After(&first)
	if !ok {
		return impossible
	}
	return p.solve(rest, start(), absent)
}

func (p *planner) blendedFirst(r *request) value {
	blend, ok := r.BlendFirst()
	if !ok || r.IsBlend() {
		return impossible
	}
	return p.finish(r, blend, func() value { return p.solve(blend, r.x, r.y) })
}

func (p *planner) blendedLast(r *request) value {
	blend := r.BlendLast()
	if r.IsBlend() || p.single(blend, r.x, r.y) == impossible {
		return impossible
	}
	x, y := r.Before(&blend)
	return p.both(blend, p.solve(x, r.x, r.y), p.solve(y, r.x, r.y))
}

// both is single for operands that may be impossible.
func (p *planner) both(m shuffle.Mask, x, y value) value {
	if y == impossible {
		return y
	}
	return p.single(m, x, y)
}

// merged puts zeros in place of each operand's lanes, and joins the two.
func (p *planner) merged(r *request) value {
	x, y := p.unary(r.Only(shuffle.X, shuffle.Zero), r.x), p.unary(r.Only(shuffle.Y, shuffle.Zero), r.y)
	return p.do(p.inDomain(por, orps, r.Lanes), r.Lanes, x, y, noImm)
}

// inBothHalves returns the mask of an instruction whose byte i of each half comes from from(i), of 32.
func inBothHalves(size int, from func(i int) int) shuffle.Mask {
	return shuffle.New(size, func(i int) int { return i&16 + from(i&15)&15 + from(i&15)/16*size })
}

func unpackMask(size, log, half int) shuffle.Mask {
	return inBothHalves(size, func(i int) int { return i>>log&1*16 + half*8 + i>>(log+1)<<log + i&(1<<log-1) })
}

func (p *planner) unpackedFirst(r *request) (v value) {
	half := r.At(r.First()) & 8 / 8
	if !r.All(func(_, from int) bool { return from&8 == half*8 }) {
		return impossible
	}
	for log := range unpacks {
		// Unpacking narrower lanes than the mask moves would only leave a harder one.
		if _, isWider := r.Widen(2 << log); isWider && log < len(unpacks)-1 {
			continue
		}
		v = p.cheaper(v, p.finish(r, unpackMask(r.Lanes, log, half), func() value { return p.unpack(log, half, r.Lanes, r.x, r.y) }))
	}
	return v
}

// unpackedLast is for a mask that takes its two operands in turn, or one operand and zeros.
func (p *planner) unpackedLast(r *request) (v value) {
	isPure := func(m *shuffle.Mask) bool { return !m.Uses(shuffle.X) || !m.Uses(shuffle.Y) }
	for log := len(unpacks) - 1; log >= 0; log-- {
		for half := range 2 {
			last := unpackMask(r.Lanes, log, half)
			x, y := r.Before(&last)
			fits := isPure(&x) && isPure(&y)
			if !r.Uses(shuffle.Y) {
				fits = x.First() < 0 && x.Uses(shuffle.Zeros) || y.First() < 0 && y.Uses(shuffle.Zeros)
			}
			if !fits {
				break
			}
			v = p.cheaper(v, p.unpack(log, half, r.Lanes, p.solve(x, r.x, r.y), p.solve(y, r.x, r.y)))
		}
	}
	return v
}

// gatheredFirst is for a mask that needs at most two dwords from each half of each operand.
func (p *planner) gatheredFirst(r *request) value {
	dwords := shuffle.Unspecified(4)
	fits := r.All(func(_, from int) bool {
		which := from / r.Lanes
		places, dword := dwords.From[2*which:][:2], int8(from&15/4+4*which)
		if places[0] == shuffle.Any || places[0] == dword {
			places[0] = dword
		} else if places[1] == shuffle.Any {
			places[1] = dword
		}
		return places[0] == dword || places[1] == dword
	})
	if !fits {
		return impossible
	}
	for i := 1; i < 4; i += 2 {
		if dwords.From[i] == shuffle.Any {
			dwords.From[i] = dwords.From[i-1]
		}
	}
	first := inBothHalves(r.Lanes, func(i int) int { return dwords.At(i/4)*4 + i&3 })
	return p.finish(r, first, func() value { return p.single(first, r.x, r.y) })
}

// twoShufps is for four lanes of which only two neighbours differ in their operands.
func (p *planner) twoShufps(r *request) value {
	half, repeats := r.Repeated(16)
	dwords, ok := half.Widen(4)
	if !repeats || !ok || r.Uses(shuffle.Zeros) {
		return impossible
	}
	isMixed := func(pair int) bool {
		return min(dwords.At(2*pair), dwords.At(2*pair+1)) >= 0 && dwords.SourceOf(2*pair) != dwords.SourceOf(2*pair+1)
	}
	if isMixed(0) == isMixed(1) {
		return impossible
	}
	var operands [2]value
	for pair := range operands {
		lanes := dwords.From[2*pair:][:2]
		if operands[pair] = [...]value{r.x, r.y}[max(lanes[0], lanes[1], 0)/4]; isMixed(pair) {
			// The operand that the second instruction does not need may be overwritten, so it goes first.
			first := 0
			if dwords.SourceOf(2*pair) == min(dwords.SourceOf(2-2*pair), dwords.SourceOf(3-2*pair)) {
				first = 1
			}
			x, y := p.pick(r, shuffle.Operands{dwords.SourceOf(2*pair + first), dwords.SourceOf(2*pair + 1 - first)})
			operands[pair] = p.do(shufps, r.Lanes, x, y, selector([]int8{lanes[first], 0, lanes[1-first], 0}, 2))
			lanes[first], lanes[1-first] = 0, 2
		}
	}
	return p.do(shufps, r.Lanes, operands[0], operands[1], selector(dwords.From[:4], 2))
}

// alignedFirst is for a mask that needs only the top of one operand and the bottom of the other.
func (p *planner) alignedFirst(r *request) (v value) {
	if !p.can(palignr[r.Lanes/32]) {
		return impossible
	}
	for low := range 2 {
		start := 15
		for _, from := range r.From[:r.Lanes] {
			if from >= 0 && int(from)/r.Lanes == low {
				start = min(start, int(from)&15)
			}
		}
		first := inBothHalves(r.Lanes, func(i int) int { return (i + start) ^ low*16 })
		v = p.cheaper(v, p.finish(r, first, func() value { return p.single(first, r.x, r.y) }))
	}
	return v
}

// packedFirst is for a mask that needs only the even or only the odd bytes or words.
func (p *planner) packedFirst(r *request) (v value) {
	for log := range 2 {
		size, lane := r.Lanes, 1<<log
		odd := r.At(r.First()) & lane
		// A mask of the lowest lanes alone would come out as it went in.
		if !r.All(func(_, from int) bool { return from&lane == odd }) || r.All(func(_, from int) bool { return from&15 < 4 }) {
			continue
		}
		// A pack saturates, so the wanted half of each lane is first extended to the whole.
		extended := func(x value) value {
			switch {
			case lane == 1 && odd == 0:
				return p.do(pand, size, x, p.literal(size, func(i int) int { return i&1 - 1 }), noImm)
			case lane == 1:
				return p.do(shiftsDown[1], size, x, absent, 8)
			case odd == 0:
				x = p.do(shiftsUp[2], size, x, absent, 16)
			}
			return p.do(psrad, size, x, absent, 16)
		}
		x := extended(r.x)
		y := x
		if r.Uses(shuffle.Y) {
			y = extended(r.y)
		}
		first := inBothHalves(size, func(i int) int { return i>>log<<(log+1) + odd + i&(lane-1) })
		if rest, ok := r.After(&first); ok && (r.Uses(shuffle.Y) || rest.All(func(i, from int) bool { return from >= i })) {
			v = p.cheaper(v, p.solve(rest, p.do([...]sized{packuswb, packssdw}[log], size, x, y, noImm), absent))
		}
	}
	return v
}
