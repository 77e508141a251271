package meanings

import (
	"github.com/llc-go/llc-go/dag"
)

// valueOf returns what a register or some memory holds.
func valueOf(t dag.Type, bytes []byte) value {
	v := value{typ: t}
	if t.IsVector() {
		copy(v.lanes[:], bytes)
	} else {
		v.bits = get(bytes)
	}
	return v
}

func vectorOf(t dag.Type, lane func(i int) int64) value {
	v := value{typ: t}
	for i := range t.Lanes() {
		v.lanes.SetLane(t, i, lane(i))
	}
	return v
}

// lane returns lane i of a vector, or a scalar itself.
func (v *value) lane(i int) int64 {
	if v.typ.IsVector() {
		return v.lanes.Lane(v.typ, i)
	}
	return v.bits
}

// putLanes writes a vector, and marks as free the bits in which the reading with other garbage differs. One with no meaning is all free.
func (v *value) putLanes(bytes, free []byte, other *value) {
	for i := range bytes {
		if bytes[i], free[i] = v.lanes[i], v.lanes[i]^other.lanes[i]; v.typ == 0 {
			free[i] = 0xff
		}
	}
}

// fillLanes fills a vector with samples of some type.
func (c *chooser) fillLanes(bytes []byte, next func(dag.Type) int64) {
	t := oneOf(c, dag.I8, dag.I16, dag.I32, dag.I64, dag.F32, dag.F64)
	for size := t.Bits() / 8; len(bytes) > 0; bytes = bytes[size:] {
		put(bytes[:size], next(t))
	}
}

// fillIndexes fills a vector with small numbers, in lanes of 32 or 64 bits.
func (c *chooser) fillIndexes(bytes []byte) {
	for size := oneOf(c, 4, 8); len(bytes) > 0; bytes = bytes[size:] {
		put(bytes[:size], c.Int64N(7)-3)
	}
}

// onVectors is operation for vectors. A lane that is poison or unspecified gets garbage.
func (r *reading) onVectors(op dag.Op, t dag.Type, args *[3]value) value {
	x, y, z := &args[0], &args[1], &args[2]
	switch op {
	case dag.Bitcast, dag.Part:
		return value{typ: t, lanes: x.lanes}
	case dag.Pair:
		v := value{typ: t, lanes: x.lanes}
		copy(v.lanes[t.Bits()/16:], y.lanes[:])
		return v
	case dag.Shuffle:
		size := t.Bits() / 8
		v := vectorOf(t.WithLanes(dag.I8), func(i int) int64 { return int64(args[int(z.lanes[i])/size].lanes[int(z.lanes[i])%size]) })
		return value{typ: t, lanes: v.lanes}
	case dag.Extract:
		return value{typ: t, bits: t.Wrap(x.lane(int(y.bits)) & int64(x.typ.Mask()))}
	case dag.SignBits:
		signs := int64(0)
		for i := range x.typ.Lanes() {
			signs |= x.lane(i) >> 63 & (1 << i)
		}
		return value{typ: t, bits: t.Wrap(signs)}
	}
	return vectorOf(t, func(i int) int64 { return r.laneOf(op, t, args, i) })
}

func (r *reading) laneOf(op dag.Op, t dag.Type, args *[3]value, i int) int64 {
	x, y, z := &args[0], &args[1], &args[2]
	switch {
	case op == dag.Splat, op == dag.ToVector && i == 0, op == dag.Insert && int64(i) != z.bits:
		return x.lane(i)
	case op == dag.Insert:
		return y.bits
	case op == dag.Narrow:
		return args[i/x.typ.Lanes()].lane(i % x.typ.Lanes())
	case op == dag.ToVector, i >= x.typ.Lanes():
		return r.garbage
	case op == dag.Blend:
		return x.lane(i)&y.lane(i) | ^x.lane(i)&z.lane(i)
	case op == dag.Compare, op == dag.FCompare:
		holds, _ := dag.Eval([...]dag.Op{dag.SetCC, dag.FSetCC}[op-dag.Compare], dag.Bool, x.typ.Lane(), x.lane(i), y.lane(i), z.bits)
		return -holds
	}
	bits, defined := dag.Eval(op, t.Lane(), x.typ.Lane(), x.lane(i), y.lane(i), z.lane(i))
	if !defined {
		return r.garbage
	}
	return loosenNaN(op, t.Lane(), bits, r.garbage)
}
