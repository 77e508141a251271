package riscv

import "slices"

// The major opcodes that have compressed forms.
const (
	majorLoad       = 0x03
	majorLoadFloat  = 0x07
	majorImm        = 0x13
	majorAuipc      = 0x17
	majorImmWord    = 0x1b
	majorStore      = 0x23
	majorStoreFloat = 0x27
	majorReg        = 0x33
	majorLui        = 0x37
	majorRegWord    = 0x3b
	majorJalr       = 0x67
)

// word is an instruction of four bytes.
type word uint32

func (w word) major() uint32  { return uint32(w & 0x7f) }
func (w word) rd() uint32     { return uint32(w >> 7 & 31) }
func (w word) funct3() uint32 { return uint32(w >> 12 & 7) }
func (w word) rs1() uint32    { return uint32(w >> 15 & 31) }
func (w word) rs2() uint32    { return uint32(w >> 20 & 31) }
func (w word) imm() int32     { return int32(w) >> 20 }

const spNumber = uint32(sp - zero)

// isShort reports whether three bits can name a register.
func isShort(r uint32) bool { return r>>3 == 1 }

func fits6(k int32) bool { return k >= -32 && k < 32 }

// field returns the bits of k from high down to low, at a place.
func field(k int32, high, low, at int) uint32 { return uint32(k) >> low & (1<<(high-low+1) - 1) << at }

// immediateForm is the format CI.
func immediateForm(base, r uint32, k int32) uint32 {
	return base | field(k, 5, 5, 12) | r<<7 | field(k, 4, 0, 2)
}

// compress returns the instruction of two bytes that an assembler writes for w, or 0.
func compress(w word, rv64 bool) uint32 {
	d, x, k := w.rd(), w.rs1(), w.imm()
	const nopWord = majorImm
	if d == 0 && w != nopWord && !slices.Contains([]uint32{majorLoadFloat, majorStore, majorStoreFloat, majorJalr}, w.major()) {
		return 0 // those encodings are hints, or other instructions
	}
	switch w.major() {
	case majorLoad, majorLoadFloat:
		return compressAccess(w, d, k, rv64)
	case majorStore, majorStoreFloat:
		return compressAccess(w, w.rs2(), k&^31|int32(d), rv64)
	case majorImm:
		return compressImmediate(w)
	case majorReg, majorRegWord:
		return compressRegisters(w)
	case majorImmWord:
		if w.funct3() == 0 && d == x && fits6(k) {
			return immediateForm(0x2001, d, k)
		} else if w.funct3() == 0 && x == 0 && fits6(k) {
			return compressSum(d, x, k)
		}
	case majorLui:
		if k := int32(w) >> 12; k != 0 && fits6(k) && d != spNumber {
			return immediateForm(0x6001, d, k)
		}
	case majorJalr:
		if k == 0 && d <= 1 && x != 0 {
			return 0x8002 | d<<12 | x<<7
		}
	}
	return 0
}

// compressAccess handles the load or store of the register r.
func compressAccess(w word, r uint32, offset int32, rv64 bool) uint32 {
	isFloat, isStore, size := w&4 != 0, w&0x20 != 0, int32(1)<<w.funct3()
	var base uint32
	switch {
	case size == 8 && isFloat:
		base = 0x2000
	case size == 4 && !isFloat:
		base = 0x4000
	case size == 8, size == 4 && !rv64:
		base = 0x6000
	default:
		return 0
	}
	if isStore {
		base |= 0x8000
	}
	if offset < 0 || offset&(size-1) != 0 {
		return 0
	}
	// Each format keeps the offset's low bits in place, and puts the high ones where its zeros would be.
	switch x := w.rs1(); {
	case x == spNumber && offset < 64*size && isStore:
		return base | 2 | uint32(offset&63|offset>>6)<<7 | r<<2
	case x == spNumber && offset < 64*size:
		return immediateForm(base|2, r, offset&63|offset>>6)
	case isShort(x) && isShort(r) && offset < 32*size:
		return base | field(offset, 5, 3, 10) | x&7<<7 | field(offset|offset>>5&4, 2, 2, 6) | field(offset, 6, 6, 5) | r&7<<2
	}
	return 0
}

func compressImmediate(w word) uint32 {
	d, x, k := w.rd(), w.rs1(), w.imm()
	switch funct3 := w.funct3(); {
	case funct3 == 0:
		return compressSum(d, x, k)
	case d != x:
	case funct3 == 1 && k > 0 && k < 64:
		return immediateForm(0x0002, d, k)
	case !isShort(d):
	case funct3 == 5 && k&63 != 0 && k&^0x43f == 0:
		return immediateForm(0x8001|uint32(k&0x400), d&7, k)
	case funct3 == 7 && fits6(k):
		return immediateForm(0x8801, d&7, k)
	}
	return 0
}

func compressSum(d, x uint32, k int32) uint32 {
	switch {
	case d == 0:
		return 0x0001
	case x == 0 && fits6(k):
		return immediateForm(0x4001, d, k)
	case k == 0:
		return 0x8002 | d<<7 | x<<2
	case d == x && fits6(k):
		return immediateForm(0x0001, d, k)
	case x != spNumber:
	case d == spNumber && k&15 == 0 && k >= -512 && k < 512:
		return 0x6101 | field(k, 9, 9, 12) | field(k, 4, 4, 6) | field(k, 6, 6, 5) | field(k, 8, 7, 3) | field(k, 5, 5, 2)
	case isShort(d) && k&3 == 0 && k > 0 && k < 1024:
		return field(k, 5, 4, 11) | field(k, 9, 6, 7) | field(k, 2, 2, 6) | field(k, 3, 3, 5) | d&7<<2
	}
	return 0
}

func compressRegisters(w word) uint32 {
	const operation, add, sub, subw = 0xfe00707f, 0x00000033, 0x40000033, 0x4000003b
	d, x, y, op := w.rd(), w.rs1(), w.rs2(), w&operation
	if op == add && x|y == 0 {
		return 0
	} else if op == add && (x == 0 || y == 0) {
		return compressSum(d, x|y, 0)
	}
	if d != x && op != sub && op != subw {
		x, y = y, x
	}
	switch {
	case d != x:
		return 0
	case op == add:
		return 0x9002 | d<<7 | y<<2
	case !isShort(d) || !isShort(y):
		return 0
	}
	var base uint32
	switch op {
	case sub:
		base = 0x8c01
	case 0x4033: // xor
		base = 0x8c21
	case 0x6033: // or
		base = 0x8c41
	case 0x7033: // and
		base = 0x8c61
	case subw:
		base = 0x9c01
	case 0x003b: // addw
		base = 0x9c21
	default:
		return 0
	}
	return base | d&7<<7 | y&7<<2
}
