package riscv

import "math/bits"

// stepOp is an instruction that a constant is made with. Each but the first works on the result so far.
type stepOp uint8

const (
	stepLui stepOp = iota
	stepAddi
	stepAddiw
	stepSlli
	stepSrli
	stepBseti
	stepBclri
	stepZextw
)

// stepForms has each step's name, and its word without registers and immediate.
var stepForms = [...]struct {
	name string
	word uint32
}{
	stepLui: {"lui", 0x37}, stepAddi: {"addi", 0x13}, stepAddiw: {"addiw", 0x1b}, stepSlli: {"slli", 0x1013}, stepSrli: {"srli", 0x5013},
	stepBseti: {"bseti", 0x28001013}, stepBclri: {"bclri", 0x48001013}, stepZextw: {"zext.w", 0x0800003b},
}

type step struct {
	op  stepOp
	imm int32
}

// sequence makes a constant. The longest is a word, and then three times a shift and a sum.
type sequence struct {
	steps [9]step
	n     int
}

// maxSteps is the length of the longest sequence that is better than a load.
const maxSteps = 4

func (s sequence) then(op stepOp, imm int64) sequence {
	s.steps[s.n] = step{op, int32(imm)}
	s.n++
	return s
}

func low12(k int64) int64 { return k << 52 >> 52 }

// plainSequence takes 12 bits at a time from the bottom, and skips the zeros between.
func (p *processor) plainSequence(k int64) (s sequence) {
	low := low12(k)
	switch rest := k - low; {
	case rest == 0:
		return s.then(stepAddi, low)
	case k == int64(int32(k)):
		s = s.then(stepLui, rest>>12&0xfffff)
		if p.wordSize == 8 && rest != int64(int32(rest)) {
			return s.then(stepAddiw, low) // LUI has made a negative number of it
		}
	default:
		shift := bits.TrailingZeros64(uint64(rest))
		if rest >>= shift; shift > 12 && rest != low12(rest) && rest<<12 == int64(int32(rest<<12)) {
			rest, shift = rest<<12, shift-12
		}
		s = p.plainSequence(rest).then(stepSlli, int64(shift))
	}
	if low != 0 {
		s = s.then(stepAddi, low)
	}
	return s
}

// sequenceFor returns a short sequence for a constant, which on RV32 is sign-extended.
func (p *processor) sequenceFor(k int64) sequence {
	best := p.plainSequence(k)
	if best.n > 1 && k&(k-1) == 0 && p.has(featureZbs) {
		return sequence{}.then(stepBseti, int64(bits.TrailingZeros64(uint64(k))))
	}
	if best.n <= 2 {
		return best
	}
	try := func(from int64, op stepOp, imm int) {
		if s := p.plainSequence(from); s.n+1 < best.n {
			best = s.then(op, int64(imm))
		}
	}
	if zeros := bits.TrailingZeros64(uint64(k)); zeros > 0 {
		try(k>>zeros, stepSlli, zeros)
	}
	if zeros := bits.LeadingZeros64(uint64(k)); zeros > 0 {
		try(k<<zeros, stepSrli, zeros)
		try(k<<zeros|(1<<zeros-1), stepSrli, zeros)
	}
	if k>>32 == 0 && p.has(featureZba) {
		try(int64(int32(k)), stepZextw, 0)
	}
	if p.has(featureZbs) {
		if top := bits.Len64(uint64(k)) - 1; top >= 31 {
			try(k&^(1<<top), stepBseti, top)
		}
		if top := bits.Len64(^uint64(k)) - 1; top >= 31 {
			try(k|1<<top, stepBclri, top)
		}
	}
	return best
}
