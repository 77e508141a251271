package meanings

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
)

var x86Excuses = map[reason]string{
	privileged:  `MONITOR|MWAIT`,
	movesStack:  `PUSH|POP|PROBE`,
	threadLocal: `TPOFF|DTPOFF|GOTTPOFF`,
	x87Stack:    `\w*X87\w+`,
	readsClock:  `RDTSC`,
	scattered:   `PGATHER\w+`,
}

const mxcsrBits = 0xffff

// floatOf has the type that a letter of a name stands for.
var floatOf = map[string]dag.Type{"S": dag.F32, "D": dag.F64}

// rounding returns the mode that an immediate picks. Bit 2 asks for MXCSR's, which is to nearest here.
func (c call) rounding() func(float64) float64 {
	return []func(float64) float64{math.RoundToEven, math.Floor, math.Ceil, math.Trunc}[c.arg("k").bits&3*(^c.arg("k").bits>>2&1)]
}

func (c call) floats(name string, t dag.Type) (all []float64) {
	for _, lane := range c.lanes(name, t) {
		all = append(all, dag.FloatOf(t, lane))
	}
	return all
}

// setFirstLane gives the output the lanes of x, but for the first.
func (c call) setFirstLane(t dag.Type, first int64) {
	lanes := append([]int64{first}, c.lanes("x", t)[1:]...)
	c.setLanes(t, func(i int) int64 { return lanes[i] })
}

// nearestInteger gives the least integer for a float that is out of range.
func nearestInteger(f float64, t dag.Type) int64 {
	if k, fits := dag.Eval(dag.FToS, t, dag.F64, dag.FloatBits(dag.F64, math.RoundToEven(f)), 0, 0); fits {
		return k
	}
	return -1 << (t - 1)
}

// estimate is the exact value of RCP or RSQRT. Those flush tiny numbers to zero, which is not modelled.
func (c call) estimate(f float64) int64 {
	if c.isRough = true; f != 0 && (math.Abs(f) < 0x1p-126 || math.Abs(f) > 0x1p125) {
		return c.garbage
	} else if c.part(1) == "RSQRT" {
		f = math.Sqrt(f)
	}
	return c.floatLane(dag.F32, 1/f)
}

func (c call) loadControl(word uint64) {
	c.badInput = c.badInput || word&^mxcsrBits != 0
	c.setControl(word, mxcsrBits)
}

var x86Models = slices.Concat(x86VectorModels, []model{
	modelOf(`[MSL]FENCE|PAUSE|ENDBR|PREFETCH\w+`, changesNothing),
	modelOf(`CLFLUSH`, func(c call) { c.load(dag.ZLoad8, dag.I32, c.unsigned("a")) }),
	modelOf(`([FGS]S)(LOAD|STORE)(\d+)`, func(c call) {
		t, address := dag.Type(c.number(3)), c.unsigned("a")+map[string]uint64{"FS": 0x1fff0000, "GS": 0x1000}[c.part(1)]
		if c.part(2) == "LOAD" {
			c.set(0, c.load(dag.Load, t, address).bits&int64(t.Mask()))
		} else {
			c.store(address, value{typ: t, bits: c.arg("x").bits})
		}
	}),
	modelOf(`THREAD`, func(c call) { c.set(0, threadPointer) }),
	modelOf(`CANARY`, func(c call) { c.set(0, threadPointer+40) }),
	modelOf(`SIGNAL\d+`, signals(1)),
	modelOf(`(GET|ST)MXCSR`, func(c call) {
		if c.store(c.unsigned("a"), value{typ: dag.I32, bits: int64(c.before.Control)}); c.part(1) == "GET" {
			c.set(0, int64(c.before.Control))
		}
	}).withControl(),
	modelOf(`SETMXCSR`, func(c call) {
		c.store(c.unsigned("a"), *c.arg("x"))
		c.loadControl(c.unsigned("x"))
	}),
	modelOf(`LDMXCSR`, func(c call) { c.loadControl(uint64(c.load(dag.Load, dag.I32, c.unsigned("a")).bits)) }),
	modelOf(`CMPXCHG128`, func(c call) {
		t := dag.Vector(dag.I64, 128)
		old := c.load(dag.Load, t, c.unsigned("a"))
		if c.set(0, old.lane(0)); old.lane(0) == c.arg("e0").bits && old.lane(1) == c.arg("e1").bits {
			c.store(c.unsigned("a"), vectorOf(t, func(i int) int64 { return c.arg([]string{"x0", "x1"}[i]).bits }))
		}
		c.set(1, old.lane(1))
	}),
	modelOf(`STOREAPS`, func(c call) {
		c.store(c.unsigned("a"), vectorOf(dag.Vector(dag.I64, 128), func(i int) int64 { return []int64{c.arg("x").bits, c.garbage}[i] }))
	}),
	modelOf(`FROUND\d+`, func(c call) { c.set(0, dag.FloatBits(c.arg("x").typ, c.rounding()(c.float("x")))) }),
	modelOf(`CRC32_(\d+)`, func(c call) {
		bytes := binary.LittleEndian.AppendUint64(nil, c.unsigned("y"))[:c.number(1)/8]
		c.set(0, int64(^crc32.Update(^uint32(c.unsigned("x")), crc32.MakeTable(crc32.Castagnoli), bytes)))
	}),
	modelOf(`P(DEP|EXT)\d+`, func(c call) {
		result := uint64(0)
		for mask, i := c.unsigned("m"), 0; mask != 0; mask, i = mask&(mask-1), i+1 {
			from, to := i, bits.TrailingZeros64(mask)
			if c.part(1) == "EXT" {
				from, to = to, from
			}
			result |= c.unsigned("x") >> from & 1 << to
		}
		c.set(0, int64(result))
	}),
	modelOf(`BEXTR\d+`, func(c call) {
		c.set(0, int64(c.unsigned("x")>>(c.unsigned("n")&255)&dag.LowMask(int(c.unsigned("n")>>8&255))))
	}),

	// These work on the first lane.
	modelOf(`(MIN|MAX)S(S|D)`, func(c call) {
		t, from := floatOf[c.part(2)], "y"
		if x, y := c.floats("x", t)[0], c.floats("y", t)[0]; c.part(1) == "MIN" && x < y || c.part(1) == "MAX" && x > y {
			from = "x"
		}
		c.setFirstLane(t, c.lanes(from, t)[0])
	}),
	modelOf(`CVTSD2SS`, func(c call) { c.setFirstLane(dag.F32, c.floatLane(dag.F32, c.floats("y", dag.F64)[0])) }),
	modelOf(`(RCP|RSQRT)SS`, func(c call) { c.setFirstLane(dag.F32, c.estimate(c.floats("y", dag.F32)[0])) }),
	modelOf(`ROUNDS(S|D)`, func(c call) {
		t := floatOf[c.part(1)]
		c.setFirstLane(t, c.floatLane(t, c.rounding()(c.floats("y", t)[0])))
	}),
	modelOf(`CMPS(S|D)`, func(c call) {
		t, k := floatOf[c.part(1)], c.arg("k").bits
		x, y := c.floats("x", t)[0], c.floats("y", t)[0]
		isUnordered := math.IsNaN(x) || math.IsNaN(y)
		// Bit 2 inverts the test, and bit 3 its outcome for a NaN.
		holds := truth([]bool{x == y, x < y, x <= y, isUnordered}[k&3]) ^ k>>2&1 ^ k>>3&truth(isUnordered)
		c.setFirstLane(t, -holds)
	}),
	modelOf(`CVTS(S|D)2SI_(\d+)`, func(c call) { c.set(0, nearestInteger(c.floats("x", floatOf[c.part(1)])[0], dag.Type(c.number(2)))) }),
})

// horizontal gives each 128 bits the results for neighbouring lanes of x, and then for those of y.
func (c call) horizontal(t dag.Type, combine func(first, second int64) int64) {
	n := 128 / t.Bits()
	c.setLanes(t, func(i int) int64 {
		from := c.lanes([]string{"x", "y"}[2*(i%n)/n], t)[i&-n+2*i%n:]
		return combine(from[0], from[1])
	})
}

// masked returns the lanes of first where the mask m is negative, and else those of second.
func (c call) masked(lane dag.Type, first, second value) value {
	mask, t := c.lanes("m", lane), c.arg("m").typ.WithLanes(lane)
	first.typ, second.typ = t, t
	return vectorOf(t, func(i int) int64 { return []*value{&second, &first}[mask[i]>>63&1].lane(i) })
}

func absoluteDifferences(x, y []int64) (sum int64) {
	for i := range x {
		d := x[i]&255 - y[i]&255
		sum += max(d, -d)
	}
	return sum
}

var x86VectorModels = []model{
	modelOf(`CVTP(S|D)2DQ_\d+`, func(c call) {
		from := append(c.floats("x", floatOf[c.part(1)]), 0, 0)
		c.setLanes(dag.I32, func(i int) int64 { return nearestInteger(from[i], dag.I32) })
	}),
	modelOf(`CVTPH2PS_\d+`, func(c call) {
		c.setLanes(dag.F32, func(i int) int64 { return c.floatLane(dag.F32, fromHalf(c.lanes("x", dag.I16)[i])) })
	}),
	modelOf(`CVTPS2PH_\d+`, func(c call) {
		from := append(c.floats("x", dag.F32), 0, 0, 0, 0)
		c.setLanes(dag.I16, func(i int) int64 { return c.toHalf(from[i], c.rounding()) })
	}),
	modelOf(`ROUNDP(S|D)_\d+`, func(c call) {
		t := floatOf[c.part(1)]
		c.setLanes(t, func(i int) int64 { return c.floatLane(t, c.rounding()(c.floats("x", t)[i])) })
	}),
	modelOf(`(RCP|RSQRT)PS_\d+`, func(c call) { c.setLanes(dag.F32, func(i int) int64 { return c.estimate(c.floats("x", dag.F32)[i]) }) }),
	modelOf(`PH(ADD|SUB)(W|D|SW)_\d+`, func(c call) {
		c.horizontal(dag.I16<<truth(c.part(2) == "D"), func(x, y int64) int64 {
			if x += y * (1 - 2*truth(c.part(1) == "SUB")); c.part(2) == "SW" {
				return saturated(x, 16, true)
			}
			return x
		})
	}),
	modelOf(`H(ADD|SUB)P(S|D)_\d+`, func(c call) {
		t := floatOf[c.part(2)]
		c.horizontal(t, func(x, y int64) int64 {
			return c.floatLane(t, dag.FloatOf(t, x)+dag.FloatOf(t, y)*float64(1-2*truth(c.part(1) == "SUB")))
		})
	}),
	modelOf(`DPP(S|D)(?:_\d+)?`, func(c call) {
		t, k := floatOf[c.part(1)], c.arg("k").bits
		n, x, y := 128/t.Bits(), c.floats("x", t), c.floats("y", t)
		var sum func(first, count int) float64
		sum = func(first, count int) (f float64) {
			if count > 1 {
				f = sum(first, count/2) + sum(first+count/2, count/2)
			} else if k>>(4+first%n)&1 != 0 {
				f = x[first] * y[first]
			}
			return dag.FloatOf(t, dag.FloatBits(t, f))
		}
		c.setLanes(t, func(i int) int64 { return c.floatLane(t, sum(i&-n, n)) * (k >> (i % n) & 1) })
	}),
	modelOf(`PSADBW_\d+`, func(c call) {
		c.setLanes(dag.I64, func(i int) int64 {
			return absoluteDifferences(c.lanes("x", dag.I8)[8*i:][:8], c.lanes("y", dag.I8)[8*i:])
		})
	}),
	modelOf(`MPSADBW_\d+`, func(c call) {
		c.setLanes(dag.I16, func(i int) int64 {
			k, half := int(c.arg("k").bits>>(i/8*3)), i/8*16
			return absoluteDifferences(c.lanes("x", dag.I8)[half+k&4+i%8:][:4], c.lanes("y", dag.I8)[half+k&3*4:])
		})
	}),
	modelOf(`PHMINPOSUW`, func(c call) {
		keys := c.lanes("x", dag.I16)
		for i := range keys {
			keys[i] = keys[i]&0xffff<<16 | int64(i)
		}
		c.setLanes(dag.I16, func(i int) int64 { return []int64{slices.Min(keys) >> 16, slices.Min(keys), 7: 0}[i] })
	}),
	modelOf(`PSHUFB_\d+`, func(c call) {
		x, y := c.lanes("x", dag.I8), c.lanes("y", dag.I8)
		c.setLanes(dag.I8, func(i int) int64 { return x[i&16+int(y[i]&15)] &^ (y[i] >> 63) })
	}),
	modelOf(`PERMILP(S|D)_v\d+`, func(c call) {
		t := floatOf[c.part(1)]
		n, x, y := 128/t.Bits(), c.lanes("x", t), c.lanes("y", t)
		c.setLanes(t, func(i int) int64 { return x[i&-n+int(y[i]>>truth(t == dag.F64))&(n-1)] })
	}),
	modelOf(`PERMD|PERMPS`, func(c call) {
		c.setLanes(dag.I32, func(i int) int64 { return c.lanes("x", dag.I32)[c.lanes("places", dag.I32)[i]&7] })
	}),
	modelOf(`(PTEST|TESTPS|TESTPD)_\d+`, func(c call) {
		tested := map[string]uint64{"PTEST": math.MaxUint64, "TESTPS": 1<<63 | 1<<31, "TESTPD": 1 << 63}[c.part(1)]
		x, both, only := c.lanes("x", dag.I64), int64(0), int64(0)
		for i, y := range c.lanes("y", dag.I64) {
			both, only = both|x[i]&y&int64(tested), only|^x[i]&y&int64(tested)
		}
		c.slots[0] = value{typ: dag.Flags, bits: truth(both == 0)*dag.FlagZ | truth(only == 0)*dag.FlagC}
	}),
	modelOf(`MASKMOVP(S|D)_load\d+`, func(c call) {
		c.slots[0] = c.masked(floatOf[c.part(1)], c.load(dag.Load, c.arg("m").typ, c.unsigned("a")), value{})
	}),
	modelOf(`MASKMOV(?:P(S|D)_store\d+|DQU)`, func(c call) {
		lane := max(floatOf[c.part(1)], dag.I8)
		c.store(c.unsigned("a"), c.masked(lane, *c.arg("x"), c.load(dag.Load, c.arg("m").typ, c.unsigned("a"))))
	}),
	modelOf(`PCMP(I|E)STR(I|M)`, compareStrings),
}

// text returns the characters of an operand of PCMPxSTRx that lie before its end.
func (c call) text(name, length string, t dag.Type) []int64 {
	all := c.lanes(name, t)
	for i := range all {
		all[i] &= int64(t.Mask()) | -(c.arg("k").bits >> 1 & 1)
	}
	if n := c.arg(length).bits; c.part(1) == "E" {
		return all[:min(max(n, -n), int64(len(all)))]
	}
	return all[:slices.Index(append(all, 0), 0)]
}

// compareStrings looks for x in y. From bit 2 up, the immediate has pairs of bits for the kind of search, its polarity and its output.
func compareStrings(c call) {
	k := c.arg("k").bits
	t := dag.I8 << (k & 1)
	n, x, y := 128/t.Bits(), c.text("x", "m", t), c.text("y", "n", t)
	found := uint(0)
	for i := range n {
		var holds bool
		switch isInside := i < len(y); k >> 2 & 3 {
		case 0:
			holds = isInside && slices.Contains(x, y[i])
		case 1:
			for j := 1; isInside && j < len(x); j += 2 {
				holds = holds || x[j-1] <= y[i] && y[i] <= x[j]
			}
		case 2:
			holds = isInside == (i < len(x)) && (!isInside || x[i] == y[i])
		default:
			fits := min(len(x), n-i)
			holds = fits == 0 || i+fits <= len(y) && slices.Equal(x[:fits], y[i:][:fits])
		}
		found |= uint(truth(holds != (k&16 != 0 && (k&32 == 0 || i < len(y))))) << i
	}
	switch {
	case c.part(2) == "I" && k&64 != 0 && found != 0:
		c.set(0, int64(bits.Len(found)-1))
	case c.part(2) == "I":
		c.set(0, int64(min(bits.TrailingZeros(found), n)))
	case k&64 != 0:
		c.setLanes(t, func(i int) int64 { return -int64(found >> i & 1) })
	default:
		c.setLanes(dag.I64, func(i int) int64 { return int64(found) * truth(i == 0) })
	}
	flags := truth(found != 0)*dag.FlagC | truth(len(y) < n)*dag.FlagZ | truth(len(x) < n)*dag.FlagN | int64(found&1)*dag.FlagV
	c.slots[1] = value{typ: dag.Flags, bits: flags}
}
