package meanings

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// model says in Go what some records do, where they have no meaning. No rule is proved by a
// model, but a run against it still checks the record's operands, encoding and properties.
type model struct {
	names        *regexp.Regexp
	run          func(c call)
	readsControl bool
}

func modelOf(names string, run func(c call)) model {
	return model{names: regexp.MustCompile("^(?:" + names + ")$"), run: run}
}

// withControl has the control word start out at random.
func (m model) withControl() model {
	m.readsControl = true
	return m
}

// changesNothing is the model of a barrier or a hint.
func changesNothing(call) {}

// call is a model's view of a reading.
type call struct {
	*reading
	record *record
}

// part returns a group of the record's name.
func (c call) part(i int) string { return c.record.parts[i] }

func (c call) number(i int) int {
	n, _ := strconv.Atoi(c.part(i))
	return n
}

// arg returns the input with that name, or 0.
func (c call) arg(name string) *value {
	first := int(c.record.NumOutputs)
	if i := slices.IndexFunc(c.record.operands[first:], func(o table.Operand) bool { return o.Name == name }); i >= 0 {
		return &c.slots[first+i]
	}
	return &value{}
}

// unsigned returns a scalar input, zero-extended.
func (c call) unsigned(name string) uint64 { return uint64(c.arg(name).bits) & c.arg(name).typ.Mask() }

func (c call) float(name string) float64 { return dag.FloatOf(c.arg(name).typ, c.arg(name).bits) }

// lanes returns a vector input in lanes of some type, or nil if there is none.
func (c call) lanes(name string, lane dag.Type) []int64 {
	v := *c.arg(name)
	if v.typ == 0 {
		return nil
	}
	v.typ = v.typ.WithLanes(lane)
	all := make([]int64, v.typ.Lanes())
	for i := range all {
		all[i] = v.lane(i)
	}
	return all
}

// set gives a scalar output its value.
func (c call) set(output int, bits int64) {
	t := c.record.operands[output].Type
	c.slots[output] = value{typ: t, bits: t.Wrap(bits), anyNaN: t.IsFloat() && math.IsNaN(dag.FloatOf(t, bits))}
}

// setLanes gives the first output its value.
func (c call) setLanes(t dag.Type, lane func(i int) int64) {
	c.slots[0] = vectorOf(c.record.operands[0].Type.WithLanes(t), lane)
}

func (c call) setControl(bits, known uint64) { c.control, c.controlBits = bits, known }

func (c call) store(address uint64, v value) {
	c.accesses = append(c.accesses, access{address, v.typ.Bits() / 8, &v})
}

// floatLane returns a lane of floats, in which a NaN may be any.
func (c call) floatLane(t dag.Type, f float64) int64 {
	if math.IsNaN(f) {
		return c.garbage
	}
	return dag.FloatBits(t, f)
}

// signals is the model of a comparison that sets a bit of the control word for a NaN.
func signals(invalid uint64) func(call) {
	return func(c call) {
		c.setControl(uint64(truth(math.IsNaN(c.float("x")) || math.IsNaN(c.float("y"))))*invalid, invalid)
	}
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func saturated(v int64, bits int, isSigned bool) int64 {
	if isSigned {
		return min(max(v, -1<<(bits-1)), 1<<(bits-1)-1)
	}
	return min(max(v, 0), 1<<bits-1)
}

// A half has 10 bits of fraction, and exponents from -14 to 15.
const halfInfinity = 0x7c00

func fromHalf(h int64) float64 {
	exponent, fraction := int(h>>10&31), float64(h&1023)
	f := math.Ldexp(fraction+1024*float64(min(exponent, 1)), max(exponent, 1)-25)
	if exponent == 31 && fraction != 0 {
		return math.NaN()
	} else if exponent == 31 {
		f = math.Inf(1)
	}
	return math.Copysign(f, float64(-(h>>15&1))+0.5)
}

func (c call) toHalf(f float64, round func(float64) float64) int64 {
	sign := truth(math.Signbit(f)) << 15
	if math.IsNaN(f) {
		return halfInfinity | c.garbage&^halfInfinity
	} else if math.IsInf(f, 0) {
		return sign | halfInfinity
	}
	exponent := max(math.Ilogb(f), -14)
	// A fraction that rounds up to 2048 carries into the exponent.
	magnitude := int64(exponent+14)<<10 + int64(math.Abs(round(math.Ldexp(f, 10-exponent))))
	overflowsToInfinity := round(math.Copysign(0.75, f)) != 0
	return sign | min(magnitude, halfInfinity-1+truth(overflowsToInfinity))
}
