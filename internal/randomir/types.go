package randomir

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strings"
)

// valueType is an integer or a float, or a vector of them.
type valueType struct {
	bits  int
	float bool
	lanes int // 0 for a scalar
}

var (
	i1  = valueType{bits: 1}
	i32 = valueType{bits: 32}
)

// The usual widths come up more often.
var (
	scalarWidths = []int{1, 7, 8, 8, 16, 16, 24, 32, 32, 32, 32, 32, 32, 33, 48, 64, 64, 64, 64, 64, 65, 128, 128, 192}
	laneWidths   = []int{1, 8, 16, 32, 32, 64}
	laneCounts   = []int{2, 3, 4}
)

func (t valueType) scalar() valueType { return valueType{bits: t.bits, float: t.float} }

func (t valueType) String() string {
	switch {
	case t.lanes > 0:
		return fmt.Sprintf("<%d x %s>", t.lanes, t.scalar())
	case !t.float:
		return fmt.Sprint("i", t.bits)
	case t.bits == 32:
		return "float"
	}
	return "double"
}

// stored returns the type that holds t in memory without padding, whose bits would be unspecified.
func (t valueType) stored() valueType {
	if t.lanes > 0 {
		t.bits = max(8, 1<<bits.Len(uint(t.bits-1)))
	}
	t.bits = (t.bits + 7) &^ 7
	return t
}

// spell returns the constant whose lanes the function gives.
func (t valueType) spell(lane func() string) string {
	if t.lanes == 0 {
		return lane()
	}
	lanes := make([]string, t.lanes)
	for i := range lanes {
		lanes[i] = t.scalar().String() + " " + lane()
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func (t valueType) splat(k any) string { return t.spell(func() string { return fmt.Sprint(k) }) }

var floatConstants = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2, -3, 0.1, 1e10, 1 << 31, math.Inf(1)}

func (g *generator) constant(t valueType) string {
	if g.oneIn(2) {
		return t.splat(g.lane(t))
	}
	return t.spell(func() string { return g.lane(t) })
}

// lane returns a scalar constant, of one of the shapes that selection rules look for.
func (g *generator) lane(t valueType) string {
	if t.float {
		v := pick(g, floatConstants)
		if t.bits == 32 {
			v = float64(float32(v))
		}
		return fmt.Sprintf("0x%016X", math.Float64bits(v))
	}
	power := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	k := big.NewInt(int64(g.IntN(12)))
	switch g.IntN(7) {
	case 0:
		k = power(g.IntN(t.bits))
	case 1:
		k.Sub(power(1+g.IntN(t.bits)), big.NewInt(1))
	case 2:
		k.Sub(power(min(8<<g.IntN(3), t.bits)-g.IntN(2)), big.NewInt(int64(g.IntN(2))))
	case 3:
		k.Lsh(big.NewInt(int64(g.IntN(256))), uint(g.IntN(t.bits)))
	case 4:
		k.Lsh(big.NewInt(g.Int64()>>g.IntN(64)), uint(g.IntN(max(t.bits-63, 1))))
	}
	if g.oneIn(4) {
		k.Not(k)
	}
	return k.Mod(k, power(t.bits)).String()
}
