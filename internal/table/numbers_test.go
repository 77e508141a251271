package table

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"testing"
)

func TestReciprocal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 20_000 {
		d, power := max(r.Uint64()>>r.IntN(64), 1), int64(i%129)
		divisor, scale := new(big.Int).SetUint64(d), new(big.Int).Lsh(big.NewInt(1), uint(power))
		m, excess := new(big.Int).DivMod(scale.Neg(scale), divisor, new(big.Int))
		m.Neg(m)
		wantLow := new(big.Int).And(m, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
		if low, overflows, e := reciprocal(d, power); low != wantLow || overflows == m.IsUint64() || e != excess.Uint64() {
			t.Fatalf("2^%d / %d: got %d, %v, %d; want %v, %v", power, d, low, overflows, e, m, excess)
		}
	}
}

func TestEveryNarrowDivision(t *testing.T) {
	for width := int64(2); width <= 10; width++ {
		for d := int64(3); d < 1<<width; d++ {
			if d&(d-1) == 0 {
				continue
			}
			for _, significant := range []int64{width, width - 1, width / 2} {
				s := Apply(UDivShift, d, width, significant)
				if s < 0 && significant < width && d < 1<<significant {
					t.Fatalf("no shift divides %d bits of %d by %d", significant, width, d)
				}
				m := Apply(Magic, d, width+s, 0)
				for x := int64(0); s >= 0 && x < 1<<significant; x++ {
					if x*m>>(width+s) != x/d || m>>width != 0 {
						t.Fatalf("%d / %d in %d bits is not a product with %d, shifted by %d", x, d, width, m, s)
					}
				}
			}
			s := Apply(SDivShift, d, width, 0)
			m := Apply(Magic, d, width+s, 0)
			for x := int64(-1) << (width - 1); d < 1<<(width-1) && x < 0; x++ {
				if s < 0 || x*m>>(width+s)+1 != x/d {
					t.Fatalf("%d / %d in %d bits is not a product with %d, shifted by %d", x, d, width, m, s)
				}
			}
		}
	}
}

func TestInverse(t *testing.T) {
	for i := range uint64(5000) {
		for _, d := range []uint64{2*i + 1, i*0x9e3779b97f4a7c15 | 1} {
			if d*inverse(d) != 1 {
				t.Fatalf("%d times %d is not 1", d, inverse(d))
			}
		}
	}
}

func TestArmImmediates(t *testing.T) {
	encodings := map[uint32]int64{}
	var values []uint32
	for code := int64(4095); code >= 0; code-- {
		v := bits.RotateLeft32(uint32(code&0xff), -2*int(code>>8))
		encodings[v], values = code, append(values, v)
	}
	encoding := func(v uint32) int64 {
		if code, ok := encodings[v]; ok {
			return code
		}
		return -1
	}
	for i, v := range values {
		for _, near := range []uint32{v, v + 1, v - 1, bits.RotateLeft32(v, 1), ^v} {
			if got := EncodeArmImm(near); got != encoding(near) {
				t.Fatalf("%#x: got %#x, want %#x", near, got, encoding(near))
			}
		}
		for j := i % 61; j < len(values); j += 61 {
			both := v | values[j]
			part := armImmPart(both)
			if single := encoding(both) >= 0; single != (part == 0) || !single && (part&^both != 0 || encoding(part) < 0 || encoding(both^part) < 0) {
				t.Fatalf("%#x has the part %#x", both, part)
			}
		}
	}
	if part := armImmPart(0x01010101); part != 0 {
		t.Errorf("four bytes have the part %#x", part)
	}
}

func TestVfpImmediates(t *testing.T) {
	// The byte abcdefgh stands for (-1)^a * 2^(UInt(NOT(b):c:d) - 3) * (16 + efgh) / 16.
	codes := map[float64]int64{}
	for code := range int64(256) {
		codes[math.Ldexp(float64((16+code&15)*(1-code>>7*2))/16, int(code>>4&7^4)-3)] = code
	}
	for top := range uint32(1 << 16) {
		single := math.Float32frombits(top << 16)
		want, ok := codes[float64(single)]
		if !ok {
			want = -1
		}
		if got32, got64 := encodeVfpImm(uint64(int32(top<<16)), 32), encodeVfpImm(math.Float64bits(float64(single)), 64); got32 != want || got64 != want {
			t.Fatalf("%g: got %#x and %#x, want %#x", single, got32, got64, want)
		}
	}
}

// TestThumbImmediates compares with the manual's expansion of all 12-bit fields.
func TestThumbImmediates(t *testing.T) {
	encodings := map[uint32]int64{}
	for field := int64(0xfff); field >= 0; field-- {
		v := bits.RotateLeft32(uint32(0x80|field&0x7f), -int(field>>7))
		if field < 0x400 {
			v = uint32(field&0xff) * [...]uint32{1, 0x00010001, 0x01000100, 0x01010101}[field>>8]
		}
		encodings[v] = field
	}
	for v := range encodings {
		for bit := range 33 {
			near := v ^ 1<<bit
			want, ok := encodings[near]
			if !ok {
				want = -1
			}
			if got := EncodeThumbImm(near); got != want {
				t.Fatalf("%#x is encoded as %#x, want %#x", near, got, want)
			}
			if part := thumbImmPart(near); part != 0 && (ok || encodings[part] == 0 || encodings[near-part] == 0 || part&^near != 0) {
				t.Fatalf("%#x has the part %#x", near, part)
			}
		}
	}
}
