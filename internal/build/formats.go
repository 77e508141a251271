package build

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// The DAG has types only for float and double. The bits of any other float are carried as an integer of its width.
const (
	extended dag.Type = 80
	quad     dag.Type = 128
)

// format is a layout in the manner of IEEE 754: a sign, and above the fraction an exponent, of those widths.
type format struct{ exponent, fraction int }

// formats does not count the integer bit of an x86_fp80.
var formats = [...]format{
	ir.KindHalf: {5, 10}, ir.KindBFloat: {8, 7}, ir.KindFloat: {8, 23},
	ir.KindDouble: {11, 52}, ir.KindFP80: {15, 63}, ir.KindFP128: {15, 112},
}

var floatTypes = [...]dag.Type{
	ir.KindHalf: dag.I16, ir.KindBFloat: dag.I16, ir.KindFloat: dag.F32,
	ir.KindDouble: dag.F64, ir.KindFP80: extended, ir.KindFP128: quad,
}

// kindOf returns the kind of F32 or F64.
func kindOf(t dag.Type) ir.Kind { return ir.KindFloat + ir.Kind(t-dag.F32) }

func (f format) bias() int64 { return 1<<(f.exponent-1) - 1 }

func isCarried(k ir.Kind) bool { return isShort(k) || k == ir.KindFP80 || k == ir.KindFP128 }

// isShort reports whether a kind of float has 16 bits.
func isShort(k ir.Kind) bool { return k == ir.KindHalf || k == ir.KindBFloat }

// constAt returns the constant k << at. k is not negative.
func (b *Builder) constAt(t dag.Type, k int64, at int) dag.SDValue {
	if !t.IsWide() {
		return b.g.Const(t, k<<at)
	}
	words := make([]uint64, t/64+2)
	words[at/64], words[at/64+1] = uint64(k)<<(at%64), uint64(k)>>(64-at%64)
	return b.g.WideConst(t, words)
}

// lowOnes returns the constant with n ones.
func (b *Builder) lowOnes(t dag.Type, n int) dag.SDValue {
	if !t.IsWide() {
		return b.g.Const(t, int64(dag.LowMask(n)))
	}
	words := make([]uint64, t/64+1)
	for i := range words {
		words[i] = dag.LowMask(max(n-64*i, 0))
	}
	return b.g.WideConst(t, words)
}

func (b *Builder) isNonzero(v dag.SDValue) dag.SDValue {
	return b.g.SetCC(v, b.g.Const(b.g.TypeOf(v), 0), cond.NE)
}

// floatConst returns a float. For a carried kind, v is 0 or has a float's precision and a double's normal range.
// It is an infinity if it is too large.
func (b *Builder) floatConst(k ir.Kind, v float64) dag.SDValue {
	f, t := formats[k], floatTypes[k]
	if !isCarried(k) {
		return b.g.Const(t, dag.FloatBits(t, v))
	}
	if v == 0 {
		return b.g.Const(t, 0)
	}
	fraction, exponent := math.Frexp(math.Abs(v))
	return b.floatOfParts(k, v < 0, min(int64(exponent)-1, f.bias()+1), uint64(math.Ldexp(fraction, 64)), 0)
}

// floatOfParts returns a carried float, given its exponent and the 128 bits from its leading one on, which it cuts short.
func (b *Builder) floatOfParts(k ir.Kind, negative bool, exponent int64, high, low uint64) dag.SDValue {
	f := formats[k]
	top := uint64(exponent + f.bias())
	if negative {
		top |= 1 << f.exponent
	}
	switch k {
	case ir.KindFP80:
		return b.g.WideConst(extended, []uint64{high, top})
	case ir.KindFP128:
		return b.g.WideConst(quad, []uint64{high<<49 | low>>15, top<<48 | high<<1>>16})
	}
	return b.g.Const(dag.I16, int64(top<<f.fraction|high<<1>>(64-f.fraction)))
}

// powerOfTwo returns 2^n, or an infinity, and if negative its opposite. n is not negative.
func (b *Builder) powerOfTwo(k ir.Kind, n int, negative bool) dag.SDValue {
	switch {
	case isCarried(k):
		return b.floatOfParts(k, negative, min(int64(n), formats[k].bias()+1), 1<<63, 0)
	case negative:
		return b.floatConst(k, math.Ldexp(-1, n))
	}
	return b.floatConst(k, math.Ldexp(1, n))
}

func (b *Builder) signBit(t dag.Type) dag.SDValue { return b.constAt(t, 1, int(t)-1) }

func (b *Builder) withoutSign(bits dag.SDValue) dag.SDValue {
	t := b.g.TypeOf(bits)
	return b.g.Binary(dag.And, bits, b.lowOnes(t, int(t)-1))
}

// encoding returns the bits of a float and their format, in which no integer bit is written.
func (b *Builder) encoding(k ir.Kind, x dag.SDValue) (dag.SDValue, format) {
	g := b.g
	if k != ir.KindFP80 {
		return b.asInt(x), formats[k]
	}
	fraction := g.WithConst(dag.Shl, g.Part(dag.I64, x, 0), 1)
	return g.Join(extended, []dag.SDValue{fraction, g.Part(dag.I64, x, 1)}), format{formats[k].exponent, 64}
}

// shorten keeps the top bits of an integer. The last of them is also set if any below is.
func (b *Builder) shorten(v dag.SDValue, t dag.Type) dag.SDValue {
	g, from := b.g, b.g.TypeOf(v)
	rest := b.isNonzero(g.Binary(dag.And, v, b.lowOnes(from, int(from-t))))
	return g.Binary(dag.Or, g.Unary(dag.Trunc, t, g.WithConst(dag.Srl, v, int64(from-t))), g.Unary(dag.ZExt, t, rest))
}

// compress shortens an encoding to 32 or 64 bits, if that leaves enough of the fraction.
func (b *Builder) compress(bits dag.SDValue, f format, enough int) (dag.SDValue, format) {
	for _, t := range [...]dag.Type{dag.I32, dag.I64} {
		if fraction := int(t) - 1 - f.exponent; fraction >= enough && fraction < f.fraction {
			return b.shorten(bits, t), format{f.exponent, fraction}
		}
	}
	return bits, f
}

// The bits of llvm.is.fpclass's mask for the NaNs.
const (
	signallingNaNs = 1
	allNaNs        = 3
)

// isClass tests a float against llvm.is.fpclass's mask: two kinds of NaN, then the eight
// other classes from -infinity up. Each class is a range of magnitudes.
func (b *Builder) isClass(k ir.Kind, x dag.SDValue, mask int64) dag.SDValue {
	g := b.g
	bits, f := b.encoding(k, x)
	if g.TypeOf(bits) > b.Word {
		bits, f = b.compress(bits, f, 2)
	}
	t, infinity := g.TypeOf(bits), (2*f.bias()+1)<<f.fraction
	sign := int64(-1) << (t - 1)
	starts := [...]int64{0, 1, 1 << f.fraction, infinity, infinity + 1, infinity | 1<<(f.fraction-1), sign}
	// For each range, the bits of the mask for its positive and its negative floats.
	classes := [...][2]int{{6, 5}, {7, 4}, {8, 3}, {9, 2}, {0, 0}, {1, 1}}
	signsOf := func(i int) int64 { return mask>>classes[i][0]&1 | mask>>classes[i][1]&1<<1 }
	result := g.Const(dag.Bool, 0)
	for i, end := 0, 0; i < len(classes); i = end {
		for end = i + 1; end < len(classes) && signsOf(end) == signsOf(i); {
			end++
		}
		v := [...]dag.SDValue{0, bits, g.WithConst(dag.Xor, bits, sign), g.WithConst(dag.And, bits, ^sign)}[signsOf(i)]
		if v != 0 {
			result = g.Binary(dag.Or, result, g.SetCC(b.offset(v, -starts[i]), g.Const(t, starts[end]-starts[i]), cond.ULT))
		}
	}
	return result
}
