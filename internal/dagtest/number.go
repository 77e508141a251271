package dagtest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/llc-go/llc-go/dag"
)

var zero, one = big.NewInt(0), big.NewInt(1)

func add(x, y *big.Int) *big.Int     { return new(big.Int).Add(x, y) }
func sub(x, y *big.Int) *big.Int     { return new(big.Int).Sub(x, y) }
func mul(x, y *big.Int) *big.Int     { return new(big.Int).Mul(x, y) }
func and(x, y *big.Int) *big.Int     { return new(big.Int).And(x, y) }
func or(x, y *big.Int) *big.Int      { return new(big.Int).Or(x, y) }
func shl(x *big.Int, n int) *big.Int { return new(big.Int).Lsh(x, uint(n)) }
func shr(x *big.Int, n int) *big.Int { return new(big.Int).Rsh(x, uint(n)) }

func truth(b bool) Value { return pick(b, one, zero) }

func pick(first bool, x, y *big.Int) *big.Int {
	if first {
		return x
	}
	return y
}

func ones(n int) *big.Int { return sub(shl(one, n), one) }

// wrap returns the value of type t with the low bits of any integer.
func wrap(t dag.Type, x *big.Int) Value {
	if fitsUnsigned(t, x) {
		return x
	}
	return and(x, ones(t.Bits()))
}

// signed returns the integer that a value is in two's complement.
func signed(t dag.Type, x Value) *big.Int {
	if x.Bit(t.Bits()-1) == 0 {
		return x
	}
	return sub(x, shl(one, t.Bits()))
}

func fitsUnsigned(t dag.Type, x *big.Int) bool { return x.Sign() >= 0 && x.BitLen() <= t.Bits() }

func fitsSigned(t dag.Type, x *big.Int) bool { return signed(t, wrap(t, x)).Cmp(x) == 0 }

func fromWords(words []uint64) *big.Int {
	v := zero
	for _, w := range slices.Backward(words) {
		v = or(shl(v, 64), new(big.Int).SetUint64(w))
	}
	return v
}

// Constant returns the Const or WideConst with the value v.
func Constant(g *dag.Graph, t dag.Type, v Value) dag.SDValue {
	words := make([]uint64, (t.Bits()+63)/64)
	for i := range words {
		words[i] = wrap(dag.I64, shr(v, 64*i)).Uint64()
	}
	if t.IsWide() {
		return g.WideConst(t, words)
	}
	return g.Const(t, int64(words[0]))
}

var edgeFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.75, 1 << 31, -1 << 31, 1<<32 - 1, 1 << 63, -1 << 63, 1 << 64, math.Inf(1), math.Inf(-1), math.NaN(),
}

// Sample returns a value of type t, which is often one at which operations change their behaviour.
func Sample(rng *rand.Rand, t dag.Type) Value {
	if t.IsFloat() {
		f := math.Ldexp(rng.NormFloat64(), rng.IntN(1<<rng.IntN(8)))
		if rng.IntN(3) == 0 {
			f = edgeFloats[rng.IntN(len(edgeFloats))]
		}
		return wrap(t, big.NewInt(dag.FloatBits(t, f)))
	}
	bits := t.Bits()
	words := make([]uint64, (bits+63)/64)
	for i := range words {
		words[i] = rng.Uint64()
	}
	v := wrap(t, fromWords(words))
	switch rng.IntN(8) {
	case 0:
		v = zero
	case 1:
		v = big.NewInt(int64(rng.IntN(bits + 2)))
	case 2:
		v = sub(shl(one, bits-1), big.NewInt(int64(rng.IntN(2))))
	case 3:
		v = or(shl(one, rng.IntN(bits)), shl(one, rng.IntN(bits)))
	case 4:
		v = shr(v, rng.IntN(bits))
	}
	if rng.IntN(4) == 0 {
		v = new(big.Int).Not(v)
	}
	return wrap(t, v)
}
