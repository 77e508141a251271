package dag

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
)

var testWidths = []Type{1, 2, 5, 8, 16, 24, 32, 33, 63, 64}

// randomNumber returns a value of type t, most often one at an edge.
func randomNumber(r *rand.Rand, t Type) int64 {
	bit := int64(1) << r.IntN(t.Bits())
	choices := []int64{
		0, 1, -1, int64(r.IntN(t.Bits() + 2)), int64(r.IntN(t.Bits())), bit, bit - 1, -bit,
		-1 << (t.Bits() - 1), ^(-1 << (t.Bits() - 1)), int64(r.Uint64()), int64(r.Uint64()) >> r.IntN(64),
	}
	return t.Wrap(choices[r.IntN(len(choices))])
}

// exactly computes an operation on unbounded integers. It returns nil if the result is undefined.
func exactly(op Op, t Type, a, b, c int64) *big.Int {
	w, r := uint(t), new(big.Int)
	unsigned := func(k int64) *big.Int { return new(big.Int).SetUint64(uint64(k) & t.Mask()) }
	x, y, z, ux, uy := big.NewInt(a), big.NewInt(b), big.NewInt(c), unsigned(a), unsigned(b)
	most, least, top := big.NewInt(int64(t.Mask()>>1)), big.NewInt(-1<<(w-1)), unsigned(-1)
	flag := func(b bool) *big.Int { return big.NewInt(truth(b)) }
	outside := func(v, low, high *big.Int) bool { return v.Cmp(low) < 0 || v.Cmp(high) > 0 }
	clamp := func(v, low, high *big.Int) *big.Int {
		if v.Cmp(low) < 0 {
			return low
		} else if v.Cmp(high) > 0 {
			return high
		}
		return v
	}
	amount := uint(unsigned(c).Uint64() % uint64(w))
	switch zero := new(big.Int); {
	case op >= UDiv && op <= SRem && b == 0, op >= Shl && op <= Sra && uy.Uint64() >= uint64(w),
		(op == SDiv || op == SRem) && outside(new(big.Int).Quo(x, y), least, most):
		return nil
	default:
		return map[Op]func() *big.Int{
			AddC:    func() *big.Int { return r.Add(r.Add(x, y), z) },
			SubB:    func() *big.Int { return r.Sub(r.Sub(x, y), z) },
			MulHU:   func() *big.Int { return r.Rsh(r.Mul(ux, uy), w) },
			MulHS:   func() *big.Int { return r.Rsh(r.Mul(x, y), w) },
			UDiv:    func() *big.Int { return r.Quo(ux, uy) },
			SDiv:    func() *big.Int { return r.Quo(x, y) },
			URem:    func() *big.Int { return r.Rem(ux, uy) },
			SRem:    func() *big.Int { return r.Rem(x, y) },
			Shl:     func() *big.Int { return r.Lsh(x, uint(uy.Uint64())) },
			Srl:     func() *big.Int { return r.Rsh(ux, uint(uy.Uint64())) },
			Sra:     func() *big.Int { return r.Rsh(x, uint(uy.Uint64())) },
			Fshl:    func() *big.Int { return r.Rsh(r.Or(r.Lsh(ux, w), uy), w-amount) },
			Fshr:    func() *big.Int { return r.Rsh(r.Or(r.Lsh(ux, w), uy), amount) },
			UAddSat: func() *big.Int { return clamp(r.Add(ux, uy), zero, top) },
			USubSat: func() *big.Int { return clamp(r.Sub(ux, uy), zero, top) },
			SAddSat: func() *big.Int { return clamp(r.Add(x, y), least, most) },
			SSubSat: func() *big.Int { return clamp(r.Sub(x, y), least, most) },
			Carry:   func() *big.Int { return flag(outside(r.Add(r.Add(ux, uy), z), zero, top)) },
			Borrow:  func() *big.Int { return flag(ux.Cmp(r.Add(uy, z)) < 0) },
			SBorrow: func() *big.Int { return flag(x.Cmp(r.Add(y, z)) < 0) },
			SAddO:   func() *big.Int { return flag(outside(r.Add(x, y), least, most)) },
			SSubO:   func() *big.Int { return flag(outside(r.Sub(x, y), least, most)) },
			UMulO:   func() *big.Int { return flag(outside(r.Mul(ux, uy), zero, top)) },
			SMulO:   func() *big.Int { return flag(outside(r.Mul(x, y), least, most)) },
		}[op]()
	}
}

func TestEvalAgreesWithUnboundedIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, op := range []Op{
		AddC, SubB, MulHU, MulHS, UDiv, SDiv, URem, SRem, Shl, Srl, Sra, Fshl, Fshr,
		UAddSat, USubSat, SAddSat, SSubSat, Carry, Borrow, SBorrow, SAddO, SSubO, UMulO, SMulO,
	} {
		for i := range 2000 {
			from, signature := testWidths[i%len(testWidths)], op.Info().Signature
			result, x, y, z := from, randomNumber(r, from), randomNumber(r, from), int64(0)
			if signature[0] == 'b' {
				result = Bool
			}
			if len(signature) == 4 {
				if z = randomNumber(r, from); signature[3] == 'b' {
					z &= 1
				}
			}
			got, defined := Eval(op, result, from, x, y, z)
			want := exactly(op, from, x, y, z)
			if defined != (want != nil) || defined && uint64(got)&result.Mask() != new(big.Int).And(want, new(big.Int).SetUint64(result.Mask())).Uint64() {
				t.Fatalf("%v.%v %d %d %d: got %d, %v; want %v", op, from, x, y, z, got, defined, want)
			}
		}
	}
}

func TestComparisonsAgreeWithFlags(t *testing.T) {
	const narrow Type = 4
	for x := int64(-8); x < 8; x++ {
		for y := int64(-8); y < 8; y++ {
			flags, _ := Eval(SubFlags, Flags, narrow, x, y, 0)
			for c, want := range map[cond.Code]bool{cond.EQ: x == y, cond.SLT: x < y, cond.SGT: x > y, cond.ULT: x&15 < y&15, cond.UGT: x&15 > y&15} {
				direct, _ := Eval(SetCC, Bool, narrow, x, y, int64(c))
				opposite, _ := Eval(Holds, Bool, Flags, flags, int64(c.Invert()), 0)
				if direct != truth(want) || opposite != truth(!want) {
					t.Errorf("%d %v %d: got %d, and %d for the opposite", x, c, y, direct, opposite)
				}
			}
		}
	}
}

func TestEvalCases(t *testing.T) {
	f32 := func(v float64) int64 { return FloatBits(F32, v) }
	f64 := func(v float64) int64 { return FloatBits(F64, v) }
	const undefined = math.MinInt64 + 12345
	for _, c := range []struct {
		op            Op
		t, from       Type
		x, y, z, want int64
	}{
		{Rotl, I8, I8, -0x7f, 9, 0, 3},
		{Rotr, 5, 5, 1, 6, 0, -16},
		{Abs, I8, I8, -128, 0, 0, -128},
		{Ctlz, 24, 24, 0, 0, 0, 24},
		{Cttz, 24, 24, 0, 0, 0, 24},
		{CtlzNZ, I32, I32, 0, 0, 0, undefined},
		{Ctpop, I16, I16, -1, 0, 0, 16},
		{BSwap, I16, I16, 0x1234, 0, 0, 0x3412},
		{BitReverse, 5, 5, 3, 0, 0, -8},
		{ZExt, I32, I8, -1, 0, 0, 255},
		{Pair, I64, I32, -1, 2, 0, 0x2ffffffff},
		{FToS, I8, F64, f64(-128.9), 0, 0, -128},
		{FToS, I8, F64, f64(128), 0, 0, undefined},
		{FToU, I8, F32, f32(-0.9), 0, 0, 0},
		{FToU, I64, F64, f64(0x1p63), 0, 0, math.MinInt64},
		{FToU, I32, F64, f64(math.NaN()), 0, 0, undefined},
		{SToF, F32, I64, 1<<53 + 1<<29 + 1, 0, 0, f32(0x1p53 + 0x1p30)}, // rounding twice would give 2^53
		{UToF, F64, I8, -1, 0, 0, f64(255)},
		{FMA, F32, F32, f32(1 + 0x1p-12), f32(1 + 0x1p-12), f32(0x1p-80), f32(1 + 0x1p-11 + 0x1p-23)}, // likewise
		{FNeg, F32, F32, 0x7fc00001, 0, 0, F32.Wrap(0xffc00001)},
		{CopySign, F64, F64, f64(2), f64(math.Copysign(0, -1)), 0, f64(-2)},
		{FRem, F64, F64, f64(-7), f64(3), 0, f64(-1)},
		{FSetCC, Bool, F32, f32(math.NaN()), 0, int64(cond.Unordered | cond.Less), 1},
		{FSetCC, Bool, F32, f32(math.NaN()), 0, int64(cond.Less), 0},
		{SubFlags8, Flags, I32, 0x180, 1, 0, FlagV},
		{AdcFlags, Flags, I32, -1, 0, FlagC, FlagZ | FlagC},
		{SbbFlags, Flags, I32, 0, 0, FlagC, FlagN | FlagC},
		{BitFlags, Flags, I32, 2, 33, 0, FlagC},
		{FCmpFlags, Flags, F64, f64(1), f64(2), 0x04030201, 3},
	} {
		got, defined := Eval(c.op, c.t, c.from, c.x, c.y, c.z)
		if !defined {
			got = undefined
		}
		if got != c.want {
			t.Errorf("%v.%v of %v %#x %#x %#x: got %#x, want %#x", c.op, c.t, c.from, c.x, c.y, c.z, got, c.want)
		}
	}
}
