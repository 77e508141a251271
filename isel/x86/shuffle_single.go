package x86

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/shuffle"
)

// The shuffles that are one instruction. Masks are in bytes, unless a name says otherwise.

var (
	pshufd, permilps  = sized{opPSHUFD128, opPSHUFD256}, sized{opPERMILPS128, opPERMILPS256}
	pshuflw, pshufhw  = sized{opPSHUFLW128, opPSHUFLW256}, sized{opPSHUFHW128, opPSHUFHW256}
	shufps, shufpd    = sized{opSHUFPS128, opSHUFPS256}, sized{opSHUFPD128, opSHUFPD256}
	pshufb, palignr   = sized{opPSHUFB128, opPSHUFB256}, sized{opPALIGNR128, opPALIGNR256}
	pblendd, blendps  = sized{opPBLENDD128, opPBLENDD256}, sized{opBLENDPS128, opBLENDPS256}
	pblendw, pblendvb = sized{opPBLENDW128, opPBLENDW256}, sized{opPBLENDVB128, opPBLENDVB256}
	pand, andps       = sized{opPAND128, opPAND256}, sized{opANDPS128, opANDPS256}
	por, orps         = sized{opPOR128, opPOR256}, sized{opORPS128, opORPS256}
	psrad             = sized{opPSRADI128, opPSRADI256}
	packuswb          = sized{opPACKUSWB128, opPACKUSWB256}
	packssdw          = sized{opPACKSSDW128, opPACKSSDW256}
)

// These are indexed by log2 of the bytes in a lane.
var (
	unpacks = [4][2]sized{
		{{opPUNPCKLBW128, opPUNPCKLBW256}, {opPUNPCKHBW128, opPUNPCKHBW256}},
		{{opPUNPCKLWD128, opPUNPCKLWD256}, {opPUNPCKHWD128, opPUNPCKHWD256}},
		{{opPUNPCKLDQ128, opPUNPCKLDQ256}, {opPUNPCKHDQ128, opPUNPCKHDQ256}},
		{{opPUNPCKLQDQ128, opPUNPCKLQDQ256}, {opPUNPCKHQDQ128, opPUNPCKHQDQ256}},
	}
	floatUnpacks = [4][2]sized{
		2: {{opUNPCKLPS128, opUNPCKLPS256}, {opUNPCKHPS128, opUNPCKHPS256}},
		3: {{opUNPCKLPD128, opUNPCKLPD256}, {opUNPCKHPD128, opUNPCKHPD256}},
	}
	broadcasts = [4]sized{
		{opPBROADCASTB128, opPBROADCASTB256}, {opPBROADCASTW128, opPBROADCASTW256},
		{opPBROADCASTD128, opPBROADCASTD256}, {opPBROADCASTQ128, opPBROADCASTQ256},
	}
	shiftsDown = [5]sized{1: {opPSRLWI128, opPSRLWI256}, {opPSRLDI128, opPSRLDI256}, {opPSRLQI128, opPSRLQI256}, {opPSRLDQI128, opPSRLDQI256}}
	shiftsUp   = [5]sized{1: {opPSLLWI128, opPSLLWI256}, {opPSLLDI128, opPSLLDI256}, {opPSLLQI128, opPSLLQI256}, {opPSLLDQI128, opPSLLDQI256}}
)

var extensions = [...]struct {
	from, to int
	sized
}{
	{1, 2, sized{opPMOVZXBW128, opPMOVZXBW256}}, {1, 4, sized{opPMOVZXBD128, opPMOVZXBD256}}, {1, 8, sized{opPMOVZXBQ128, opPMOVZXBQ256}},
	{2, 4, sized{opPMOVZXWD128, opPMOVZXWD256}}, {2, 8, sized{opPMOVZXWQ128, opPMOVZXWQ256}}, {4, 8, sized{opPMOVZXDQ128, opPMOVZXDQ256}},
}

// request is a shuffle of particular values.
type request struct {
	shuffle.Mask
	x, y value
}

// pick returns the values that a match found. One that does not matter is the other again.
func (p *planner) pick(r *request, operands shuffle.Operands) (x, y value) {
	of := func(s, other shuffle.Source) value {
		if s == shuffle.None {
			s = other
		}
		switch s {
		case shuffle.Zeros:
			return p.zeros(r.Lanes)
		case shuffle.Y:
			return r.y
		}
		return r.x
	}
	return of(operands[0], operands[1]), of(operands[1], operands[0])
}

// selector packs the lanes of a mask into fields of so many bits. An unspecified lane stays where it is.
func selector(lanes []int8, width int) (imm int) {
	for i, from := range lanes {
		if from < 0 {
			from = int8(i)
		}
		imm |= int(from) & (1<<width - 1) << (width * i)
	}
	return imm
}

// single returns one instruction that does a shuffle, or x if that is all it asks for. If it uses one operand, that is x.
func (p *planner) single(m shuffle.Mask, x, y value) value {
	if m.IsIdentity() || x == impossible {
		return x
	}
	r := &request{m, x, y}
	isPermutation := !m.Uses(shuffle.Y) && !m.Uses(shuffle.Zeros)
	v := impossible
	if isPermutation {
		v = p.permutation(r)
	} else if m.IsBlend() {
		v = p.blend(r)
	}
	if v == impossible && !m.Uses(shuffle.Y) {
		v = p.shiftOrExtension(r)
	}
	if v == impossible {
		v = p.inEachHalf(r)
	}
	if v == impossible && m.Lanes == 32 {
		v = p.acrossHalves(r)
	}
	if (v == impossible || m.Uses(shuffle.Zeros)) && !m.Uses(shuffle.Y) && m.StaysIn(16) && p.can(pshufb[m.Lanes/32]) {
		v = p.cheaper(v, p.do(pshufb, m.Lanes, x, p.literal(m.Lanes, func(i int) int { return max(m.At(i), -1) & 0x8f }), noImm))
	}
	return v
}

func (p *planner) permutation(r *request) value {
	size := r.Lanes
	if half, ok := r.Repeated(16); ok {
		words, ok := half.Widen(2)
		dwords, whole := words.Widen(2)
		switch {
		case !ok:
		case whole && p.floats && p.can(permilps[0]) && !p.isLoad(r.x):
			return p.do(shufps, size, r.x, r.x, selector(dwords.From[:4], 2))
		case whole:
			return p.do(p.inDomain(pshufd, permilps, size), size, r.x, absent, selector(dwords.From[:4], 2))
		case words.All(func(i, from int) bool { return i == from || i < 4 && from < 4 }):
			return p.do(pshuflw, size, r.x, absent, selector(words.From[:4], 2))
		case words.All(func(i, from int) bool { return i == from || i >= 4 && from >= 4 }):
			return p.do(pshufhw, size, r.x, absent, selector(words.From[4:8], 2))
		}
	}
	for log, op := range broadcasts {
		if p.can(op[0]) && r.All(func(i, from int) bool { return from == i&(1<<log-1) }) {
			return p.do(op, size, p.lowest(r.x), absent, noImm)
		}
	}
	return impossible
}

// lowest returns the first 128 bits of a value.
func (p *planner) lowest(v value) value {
	if p.steps[v].size == 32 {
		return p.half(v, 0)
	}
	return v
}

func (p *planner) blend(r *request) value {
	size := r.Lanes
	if !r.Uses(shuffle.Y) {
		kept := p.literal(size, func(i int) int { return -min(r.At(i)-shuffle.Zero, 1) })
		return p.do(p.inDomain(pand, andps, size), size, r.x, kept, noImm)
	} else if r.Uses(shuffle.Zeros) {
		return impossible
	}
	choices := func(m *shuffle.Mask) (imm int) {
		for i := range m.Lanes {
			if m.SourceOf(i) == shuffle.Y {
				imm |= 1 << i
			}
		}
		return imm
	}
	if dwords, ok := r.Widen(4); ok {
		return p.do(p.inDomain(pblendd, blendps, size), size, r.x, r.y, choices(&dwords))
	}
	if half, ok := r.Repeated(16); ok {
		if words, ok := half.Widen(2); ok {
			return p.do(pblendw, size, r.x, r.y, choices(&words))
		}
	}
	v := p.do(pblendvb, size, r.x, r.y, noImm)
	if v != impossible {
		chosen := choices(&r.Mask)
		which := p.loaded(size, func(i int) int { return -(chosen >> i & 1) })
		p.steps[v].z, p.steps[v].cost = which, instructionCost*3/2 // it is slow on many processors
	}
	return v
}

func (p *planner) shiftOrExtension(r *request) value {
	for log := len(shiftsDown) - 1; log > 0; log-- {
		unit := 8
		if log == 4 {
			unit = 1
		}
		if down, ok := r.Shift(1 << log); ok && down > 0 {
			return p.do(shiftsDown[log], r.Lanes, r.x, absent, down*unit)
		} else if ok {
			return p.do(shiftsUp[log], r.Lanes, r.x, absent, -down*unit)
		}
	}
	for _, e := range extensions {
		fits := p.can(e.sized[r.Lanes/32])
		for i := 0; fits && i < r.Lanes; i++ {
			want := shuffle.Zero
			if at := i & (e.to - 1); at < e.from {
				want = i>>bits.TrailingZeros(uint(e.to))*e.from + at
			}
			fits = r.At(i) == shuffle.Any || r.At(i) == want
		}
		if fits {
			return p.do(e.sized, r.Lanes, p.lowest(r.x), absent, noImm)
		}
	}
	return impossible
}

func (p *planner) unpack(log, half, size int, x, y value) value {
	return p.do(p.inDomain(unpacks[log][half], floatUnpacks[log][half], size), size, x, y, noImm)
}

// inEachHalf tries the instructions of two operands, which work on each 128 bits alone.
func (p *planner) inEachHalf(r *request) value {
	size := r.Lanes
	half, repeats := r.Repeated(16)
	for log, lanes, ok := 0, half, repeats; ok && log < len(unpacks); log++ {
		for which := range 2 {
			if operands, ok := lanes.Zip(which); ok && (log >= 2 || p.can(unpacks[log][which][size/32])) {
				x, y := p.pick(r, operands)
				return p.unpack(log, which, size, x, y)
			}
		}
		lanes, ok = lanes.Widen(2)
	}
	if start, operands, ok := half.Window(); repeats && ok && start != 0 && p.can(palignr[size/32]) && (!p.floats || start%8 != 0) {
		low, high := p.pick(r, operands)
		return p.do(palignr, size, high, low, start)
	}
	if quads, ok := r.Widen(8); ok && quads.StaysIn(2) {
		if operands, ok := quads.Match(func(i int) int { return quads.At(i)&(quads.Lanes-1) + i&1*quads.Lanes }); ok {
			x, y := p.pick(r, operands)
			// MOVSD overwrites the other operand. The one computed later is likelier to be where the result is wanted.
			if quads.IsBlend() && p.can(opMOVSD) && !p.isLoad(y) && p.steps[y].rank >= p.steps[x].rank {
				return p.do(sized{opMOVSD}, size, y, x, noImm)
			}
			return p.do(shufpd, size, x, y, selector(quads.From[:quads.Lanes], 1))
		}
	}
	if dwords, ok := half.Widen(4); repeats && ok {
		return p.ofFourLanes(r, &dwords)
	}
	return impossible
}

func (p *planner) ofFourLanes(r *request, dwords *shuffle.Mask) value {
	if operands, ok := dwords.Match(func(i int) int { return dwords.At(i)&3 + i/2*4 }); ok {
		x, y := p.pick(r, operands)
		return p.do(shufps, r.Lanes, x, y, selector(dwords.From[:4], 2))
	}
	if operands, ok := dwords.Match(func(i int) int { return [...]int{4, 1, 2, 3}[i] }); ok && p.can(opMOVSS) {
		x, y := p.pick(r, operands)
		return p.do(sized{opMOVSS}, r.Lanes, x, y, noImm)
	}
	// INSERTPS keeps one operand in place but for one lane, and clears any lanes.
	for _, base := range [...]shuffle.Source{shuffle.X, shuffle.Y} {
		imm, moved, from := 0, 0, base
		for i := range 4 {
			if lane := dwords.At(i); lane == shuffle.Zero {
				imm |= 1 << i
			} else if lane >= 0 && lane != i+4*int(base) {
				imm, moved, from = imm|lane&3<<6|i<<4, moved+1, dwords.SourceOf(i)
			}
		}
		if moved == 1 {
			x, y := p.pick(r, shuffle.Operands{base, from})
			return p.do(sized{opINSERTPS}, r.Lanes, x, y, imm)
		}
	}
	return impossible
}

func (p *planner) acrossHalves(r *request) value {
	isPermutation := !r.Uses(shuffle.Y) && !r.Uses(shuffle.Zeros)
	either := func(ints, floats mir.Opcode) mir.Opcode { return p.inDomain(sized{1: ints}, sized{1: floats}, 32)[1] }
	halves, whole := r.Widen(16)
	quads, wholeQuads := r.Widen(8)
	switch {
	case whole && halves.At(1) == shuffle.Any && halves.At(0) >= 0:
		return p.join(p.sourceHalf(r, halves.At(0)), p.undefined(16))
	case whole && halves.All(func(_, from int) bool { return from&1 == 0 }) && halves.At(0) >= 0 && halves.At(1) >= 0:
		return p.join(p.sourceHalf(r, halves.At(0)), p.sourceHalf(r, halves.At(1)))
	case wholeQuads && isPermutation && p.can(opPERMQ):
		return p.cross(either(opPERMQ, opPERMPD), r.x, absent, selector(quads.From[:4], 2))
	case whole:
		const cleared = 8
		field := func(i int) int {
			if halves.At(i) < 0 {
				return cleared
			}
			return halves.At(i)
		}
		x, y := r.x, r.y
		if !r.Uses(shuffle.Y) {
			y = x
		}
		return p.cross(opPERM2F128, x, y, field(0)|field(1)<<4)
	}
	dwords, ok := r.Widen(4)
	index := func(i int) int { return max(dwords.At(i/4), 0) >> (i % 4 * 8) }
	switch {
	case !ok || !isPermutation:
		return impossible
	case r.StaysIn(16):
		return p.do(sized{1: opPERMILPSV256}, 32, r.x, p.literal(32, index), noImm)
	}
	return p.cross(either(opPERMD, opPERMPS), p.loaded(32, index), r.x, noImm)
}

// sourceHalf returns one of the four halves of the operands.
func (p *planner) sourceHalf(r *request, i int) value { return p.half([...]value{r.x, r.y}[i/2], i%2) }
