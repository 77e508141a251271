package meanings

import (
	"math"
	"math/big"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

var neonModels = []model{
	modelOf(`VTB(L|X)\d`, func(c call) {
		bytes := slices.Concat(c.lanes("x", dag.I8), c.lanes("y", dag.I8))
		c.setLanes(dag.I8, func(i int) int64 {
			if place := int(c.lanes("places", dag.I8)[i] & 255); place < len(bytes) {
				return bytes[place]
			} else if c.part(1) == "X" {
				return c.lanes("z", dag.I8)[i]
			}
			return 0
		})
	}),
	modelOf(`VMUL(L?)p[dq]?`, func(c call) {
		c.setLanes(dag.I8<<len(c.part(1)), func(i int) (product int64) {
			for bit := range 8 {
				product ^= c.lanes("x", dag.I8)[i] & 255 << bit * (c.lanes("y", dag.I8)[i] >> bit & 1)
			}
			return product
		})
	}),
	modelOf(`V(Q?)(R?)SHLi?(s|u|U)(\d+)[dq]`, func(c call) {
		t := dag.Type(c.number(4))
		c.setLanes(t, func(i int) int64 {
			x, amount := big.NewInt(c.lanes("x", t)[i]), c.arg("k").bits
			if c.part(3) == "u" {
				x.SetUint64(uint64(x.Int64()) & t.Mask())
			}
			if n := c.lanes("n", t); n != nil {
				amount = int64(int8(n[i]))
			}
			return fitted(shifted(x, amount, c.part(2) == "R"), t, c.part(1) == "Q", c.part(3) == "s")
		})
	}),
	modelOf(`VQ(R?)DMULH(\d+)[dq]`, func(c call) {
		t := dag.Type(c.number(2))
		c.setLanes(t, func(i int) int64 {
			return fitted(shifted(big.NewInt(c.lanes("x", t)[i]*c.lanes("y", t)[i]), 1-int64(t), c.part(1) == "R"), t, true, true)
		})
	}),

	modelOf(`V(ADD|SUB|MUL|ABD|MAX|MIN|RECPS|RSQRTS|MLA|MLS|FMA|FMS)(f|lane)[dq]`, func(c call) {
		c.setLanes(dag.F32, func(i int) int64 {
			return c.floatLane(dag.F32, neonArithmetic(c.part(1), c.single("x", i), c.single("y", i), c.single("z", i)))
		})
	}),
	modelOf(`VP(ADD|MAX|MIN)f`, func(c call) {
		c.setLanes(dag.F32, func(i int) int64 {
			from := []string{"x", "y"}[i]
			return c.floatLane(dag.F32, neonArithmetic(c.part(1), c.single(from, 0), c.single(from, 1), 0))
		})
	}),
	modelOf(`V(A?)C(EQ|GE|GT)f[dq]`, func(c call) {
		c.setLanes(dag.I32, func(i int) int64 {
			x, y := c.single("x", i), c.single("y", i)
			if c.part(1) == "A" {
				x, y = math.Abs(x), math.Abs(y)
			}
			return -truth(x == y && c.part(2) != "GT" || x > y && c.part(2) != "EQ")
		})
	}),
	modelOf(`VFROMFIXED(s|u)[dq]`, func(c call) {
		c.setLanes(dag.F32, func(i int) int64 {
			return dag.FloatBits(dag.F32, math.Ldexp(float64(pieceOf(c.lanes("x", dag.I32)[i], 32, 0, c.part(1) == "s")), -int(c.arg("k").bits)))
		})
	}),
	modelOf(`VTOFIXED(s|u)[dq]`, func(c call) {
		c.setLanes(dag.I32, func(i int) int64 {
			f := math.Ldexp(c.single("x", i), int(c.arg("k").bits))
			return saturated(int64(min(max(f, -0x1p40), 0x1p40)), 32, c.part(1) == "s") * truth(!math.IsNaN(f))
		})
	}),
	modelOf(`VTOHALVES`, func(c call) {
		c.setLanes(dag.I16, func(i int) int64 { return c.toHalf(c.single("x", i), math.RoundToEven) })
	}),
	modelOf(`VFROMHALVES`, func(c call) {
		c.setLanes(dag.F32, func(i int) int64 { return c.floatLane(dag.F32, fromHalf(c.lanes("x", dag.I16)[i])) })
	}),

	modelOf(`V(LD|ST)([234])(|dup|lane)[dq]?(?:post)?`, moveStructures),
}

// shifted shifts left, or by a negative amount right.
func shifted(x *big.Int, amount int64, rounds bool) *big.Int {
	if amount >= 0 {
		return x.Lsh(x, uint(amount))
	}
	half := new(big.Int).Lsh(big.NewInt(truth(rounds)), uint(-amount-1))
	return x.Rsh(x.Add(x, half), uint(-amount))
}

// fitted returns the low bits of x, or those of the nearest number that a lane holds.
func fitted(x *big.Int, t dag.Type, saturates, isSigned bool) int64 {
	least, most := big.NewInt(-truth(isSigned)<<(t-1)), new(big.Int).SetUint64(t.Mask()>>truth(isSigned))
	if saturates && x.Cmp(least) < 0 {
		x = least
	} else if saturates && x.Cmp(most) > 0 {
		x = most
	}
	return int64(x.And(x, new(big.Int).SetUint64(t.Mask())).Uint64())
}

// flushed rounds to a single float as NEON does, which has no subnormals.
func flushed(f float64) float64 {
	if math.Abs(f) < 0x1p-126 {
		return math.Copysign(0, f)
	}
	return float64(float32(f))
}

// single returns lane i of an input, or a scalar input itself.
func (c call) single(name string, i int) float64 {
	if c.arg(name).typ.IsVector() {
		return flushed(c.floats(name, dag.F32)[i])
	}
	return flushed(dag.FloatOf(dag.F32, c.arg(name).bits))
}

func neonArithmetic(op string, x, y, z float64) float64 {
	product := flushed(x * y)
	step := product // in Newton's steps, 0 times infinity is 0
	if math.IsNaN(product) && !math.IsNaN(x) && !math.IsNaN(y) {
		step = 0
	}
	fused := func(x float64) float64 {
		bits, _ := dag.Eval(dag.FMA, dag.F32, dag.F32, dag.FloatBits(dag.F32, x), dag.FloatBits(dag.F32, y), dag.FloatBits(dag.F32, z))
		return dag.FloatOf(dag.F32, bits)
	}
	return flushed(map[string]float64{
		"ADD": x + y, "SUB": x - y, "MUL": product, "ABD": math.Abs(x - y), "MAX": max(x, y), "MIN": min(x, y),
		"RECPS": 2 - step, "RSQRTS": (3 - step) / 2, "MLA": z + product, "MLS": z - product, "FMA": fused(x), "FMS": fused(-x),
	}[op])
}

// moveStructures loads or stores structures of 2 to 4 fields, of which each has a register. It leaves a base that is written back open.
func moveStructures(c call) {
	t, fields, shape := dag.Type(c.arg("w").bits), c.number(2), c.part(3)
	isMoved := func(lane int) bool { return shape != "lane" || int64(lane) == c.arg("j").bits }
	address := func(field, lane int) uint64 {
		return c.unsigned("p") + uint64((lane*fields*int(truth(shape == ""))+field)*t.Bits()/8)
	}
	for field, name := range []string{"a", "b", "c", "e"}[:fields] {
		for lane, bits := range c.lanes(name, t) {
			if isMoved(lane) {
				c.store(address(field, lane), value{typ: t, bits: bits})
			}
		}
		if i := slices.IndexFunc(c.record.outputs(), func(o table.Operand) bool { return o.Name == name }); i >= 0 {
			c.slots[i] = vectorOf(c.record.operands[i].Type.WithLanes(t), func(lane int) int64 {
				if isMoved(lane) {
					return c.load(dag.Load, t, address(field, lane)).bits
				}
				return c.lanes([]string{"x", "y", "z", "t"}[field], t)[lane]
			})
		}
	}
}
