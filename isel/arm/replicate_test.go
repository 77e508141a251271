package arm

import "testing"

// expandReplica is the architecture's AdvSIMDExpandImm, followed by VMVN's complement.
func expandReplica(op, cmode, b uint64) (k uint64) {
	const words, halves, bytes = 0x100000001, 0x1000100010001, 0x101010101010101
	switch {
	case cmode < 8:
		k = b << (8 * (cmode / 2)) * words
	case cmode < 12:
		k = b << (8 * (cmode / 2 & 1)) * halves
	case cmode < 14:
		k = ((b+1)<<(8+8*(cmode&1)) - 1) * words
	case cmode == 15:
		return (b>>7<<31 | (0x20-b>>6&1)<<25 | b&0x3f<<19) * words
	case op == 0:
		return b * bytes
	default:
		for i := range 8 {
			k |= b >> i & 1 * 0xff << (8 * i)
		}
		return k
	}
	return k ^ -op
}

func TestEveryReplicaIsFound(t *testing.T) {
	for code := range uint64(2 * 16 * 256) {
		op, cmode, b := code>>12, code>>8&15, code&255
		if cmode < 12 && cmode&1 == 1 || op == 1 && cmode == 15 { // VORR, VBIC, and no instruction
			continue
		}
		k := expandReplica(op, cmode, b)
		r, ok := replicaOf(k)
		e := uint64(r.encoding())
		if got := expandReplica(e>>5&1, e>>8&15, e>>24<<7|e>>16&7<<4|e&15); !ok || got != k {
			t.Errorf("%#x is made as %#x, or not at all: %v", k, got, ok)
		}
	}
	for _, k := range []uint64{0x0000010100000101, 0x000000ff000000fe, 0x3f8000013f800001} {
		if r, ok := replicaOf(k); ok {
			t.Errorf("%#x is taken for a %s", k, r.mnemonic)
		}
	}
}
