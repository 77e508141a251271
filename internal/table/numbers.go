package table

import "math/bits"

// reciprocal returns the low word of m = 2^power / d rounded up, whether m needs
// more than that word, and by how much m*d exceeds 2^power.
func reciprocal(d uint64, power int64) (low uint64, overflows bool, excess uint64) {
	if d == 0 || power < 0 || power > 128 {
		return 0, true, 0
	}
	// Rounding up is dividing 2^power - 1 and adding one.
	high, low := uint64(1)<<max(power-64, 0)-1, uint64(1)<<power-1
	low, rest := bits.Div64(high%d, low, d)
	return low + 1, high >= d || low+1 == 0, d - 1 - rest
}

// unsignedDivisionShift returns the least s for which x/d is x*m >> (width+s) for every x of
// that many significant bits, where m = reciprocal(d, width+s) fits the width; or -1.
// The product is off by x*excess/d, which must stay below 2^(width+s)/d.
func unsignedDivisionShift(d uint64, width, significant int64) int64 {
	for s := int64(0); s < width && width <= 64; s++ {
		m, overflows, excess := reciprocal(d, width+s)
		if overflows || m>>max(width, 0) != 0 {
			break
		}
		if spare := width + s - significant; spare >= 64 || spare >= 0 && excess <= 1<<spare {
			return s
		}
	}
	return -1
}

// signedDivisionShift is the same for a dividend of either sign and a positive d. There is always one.
func signedDivisionShift(d uint64, width int64) int64 {
	return unsignedDivisionShift(d, width, width-1)
}

// inverse returns the number whose product with the odd d is 1. Each of Newton's steps doubles the right bits.
func inverse(d uint64) uint64 {
	x := d
	for range 5 {
		x *= 2 - d*x
	}
	return x
}

// EncodeArmImm returns the 12 bits for v as a byte rotated right by an even amount, or -1.
// Of several, it is the one with the least rotation, as assemblers choose.
func EncodeArmImm(v uint32) int64 {
	if v < 256 {
		return int64(v)
	}
	if bits.OnesCount32(v) > 8 {
		return -1
	}
	for rotation := 1; rotation < 16; rotation++ {
		if b := bits.RotateLeft32(v, 2*rotation); b < 256 {
			return int64(rotation)<<8 | int64(b)
		}
	}
	return -1
}

// armImmPart returns some of v's bits, such that both they and the rest are ARM immediates.
// It returns 0 if there are none, or if v is an immediate itself.
func armImmPart(v uint32) uint32 {
	if bits.OnesCount32(v) > 16 || EncodeArmImm(v) >= 0 {
		return 0
	}
	for rotation := 0; rotation < 32; rotation += 2 {
		if part := v & bits.RotateLeft32(0xff, rotation); EncodeArmImm(v^part) >= 0 {
			return part
		}
	}
	return 0
}

// EncodeThumbImm returns the 12 bits for v as one of Thumb's modified immediates, or -1.
// That is a byte shifted left by up to 24, or repeated in every byte or every other.
func EncodeThumbImm(v uint32) int64 {
	low, second := v&0xff, v>>8&0xff
	switch shift := bits.Len32(v) - 8; {
	case shift <= 0:
		return int64(v)
	case bits.TrailingZeros32(v) >= shift:
		return int64(32-shift)<<7 | int64(v>>shift&0x7f)
	case v == low*0x00010001:
		return int64(0x100 | low)
	case v == second*0x01000100:
		return int64(0x200 | second)
	case v == low*0x01010101:
		return int64(0x300 | low)
	}
	return -1
}

// thumbImmPart returns the eight bits of v from its lowest one up, if v is no Thumb immediate but the rest is; or else 0.
func thumbImmPart(v uint32) uint32 {
	part := v & (v & -v * 0xff)
	if EncodeThumbImm(v) >= 0 || EncodeThumbImm(v^part) < 0 {
		return 0
	}
	return part
}

// encodeVfpImm returns the byte from which VMOV makes the float with the bits v, or -1.
// Such a float has four bits of fraction, and an exponent from -3 to 4.
func encodeVfpImm(v uint64, width int64) int64 {
	fraction, bias := 23, uint64(127)
	if width == 64 {
		fraction, bias = 52, 1023
	}
	exponent := v >> fraction & (2*bias + 1)
	if v&(1<<(fraction-4)-1) != 0 || exponent < bias-3 || exponent > bias+4 {
		return -1
	}
	return int64(v>>uint64(width-1)&1<<7 | v>>(fraction-4)&0x7f)
}
