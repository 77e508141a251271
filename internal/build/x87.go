package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// An operation on x86_fp80 pushes its operands from memory onto the x87's stack, and pops its result into memory.
// Each step is a side effect, which keeps them in order. So the stack is empty between operations, and needs no allocator.

const x87SetRounding = "x87.set_rounding"

var x87Types = map[dag.Type]struct{ push, pop string }{
	dag.F32: {"x87.push.f32", "x87.pop.f32"}, dag.F64: {"x87.push.f64", "x87.pop.f64"}, extended: {"x87.push.f80", "x87.pop.f80"},
	dag.I32: {"x87.push.i32", "x87.pop.i32"}, dag.I64: {"x87.push.i64", "x87.pop.i64"},
}

// x87Memory is the slots through which values reach the x87. A result that the next operation reads stays in its slot.
type x87Memory struct {
	slots [6]struct {
		ref   mir.Ref
		holds dag.SDValue
		used  int32 // the time of its last use in this DAG, or 0
	}
	time  int32
	stamp int32 // of the DAG that all this is about

	// From the one state of memory to the other, only these slots have been written.
	since, until dag.SDValue
}

// x87Slots brings the slots up to date with the DAG.
func (b *Builder) x87Slots() *x87Memory {
	m := &b.floats.x87
	if m.stamp != b.stamp {
		m.stamp, m.until = b.stamp, 0
		for i := range m.slots {
			m.slots[i].holds, m.slots[i].used = 0, 0
		}
	}
	if m.until != b.g.State {
		m.since = b.g.State
	}
	m.time++
	return m
}

// takeSlot empties the slot that has gone longest without use.
func (b *Builder) takeSlot() (address dag.SDValue, holds *dag.SDValue) {
	m := b.x87Slots()
	slot := &m.slots[0]
	for i := range m.slots {
		if m.slots[i].used < slot.used {
			slot = &m.slots[i]
		}
	}
	if slot.ref == 0 {
		slot.ref = mir.MakeRef(mir.RefSlot, b.out.NewSlot(mir.Slot{Size: 16, Align: b.StackAlign}))
	}
	slot.holds, slot.used = 0, m.time
	return b.slotAddress(slot.ref.Index()), &slot.holds
}

// scratch returns the address of 16 bytes that the next rule may use.
func (b *Builder) scratch() dag.SDValue {
	address, _ := b.takeSlot()
	return address
}

// inMemory returns an address that holds v.
func (b *Builder) inMemory(v dag.SDValue) dag.SDValue {
	m, n := b.x87Slots(), *b.g.At(v)
	unchanged := n.Op == dag.Load && n.Imm&dag.Volatile == 0 && n.Chain >= m.since
	for i := range m.slots {
		if slot := &m.slots[i]; slot.holds == v {
			slot.used = m.time
			return b.slotAddress(slot.ref.Index())
		} else if slot.ref != 0 && slot.ref == b.g.At(n.Args[0]).Ref {
			unchanged = false
		}
	}
	if unchanged {
		return n.Args[0]
	}
	address, holds := b.takeSlot()
	b.store(v, address, 0, int64(b.StackAlign))
	*holds, m.until = v, b.g.State
	return address
}

// x87 adds an instruction that writes to no memory but the slots.
func (b *Builder) x87(name string, t dag.Type, args ...dag.SDValue) dag.SDValue {
	m := b.x87Slots()
	v := b.byRule(name, t, args...)
	m.until = b.g.State
	return v
}

// pushX87 pushes one or two floats or signed integers. It computes both before it pushes any, since that may take a call.
func (b *Builder) pushX87(values ...dag.SDValue) {
	var addresses [2]dag.SDValue
	for i, v := range values {
		addresses[i] = b.inMemory(v)
	}
	for i, v := range values {
		b.x87(x87Types[b.g.TypeOf(v)].push, dag.State, addresses[i])
	}
}

// popX87 pops a float, or an integer that is rounded in the current mode.
func (b *Builder) popX87(t dag.Type) dag.SDValue {
	address, holds := b.takeSlot()
	b.x87(x87Types[t].pop, dag.State, address)
	*holds = b.load(t, address, 0, int64(b.StackAlign), false)
	return *holds
}

// onX87 applies an instruction that replaces its operands by its result.
func (b *Builder) onX87(name string, operands ...dag.SDValue) dag.SDValue {
	b.pushX87(operands...)
	b.x87(name, dag.State)
	return b.popX87(extended)
}

// The bits of the status word after a comparison. All three are set if it is unordered.
const (
	x87Less      = 0x100
	x87Unordered = 0x400
	x87Equal     = 0x4000
)

// x87Tests has the bits of the status word that decide a test, and their value if it holds.
var x87Tests = map[cond.Float]struct{ mask, value int64 }{
	cond.Greater:              {x87Less | x87Equal, 0},
	cond.Greater | cond.Equal: {x87Less, 0},
	cond.Less:                 {x87Less | x87Unordered, x87Less},
	cond.Equal:                {x87Equal | x87Unordered, x87Equal},
	cond.Less | cond.Greater:  {x87Equal, 0},
	cond.Unordered:            {x87Unordered, x87Unordered},
}

func (b *Builder) compareOnX87(x, y dag.SDValue, c cond.Float, signalling bool) dag.SDValue {
	g, name, holds := b.g, "x87.compare", cond.EQ
	if signalling {
		name = "x87.compare_signalling"
	}
	if c != cond.Unordered && (c&cond.Unordered != 0 || c.Invert() == cond.Unordered) {
		c, holds = c.Invert(), cond.NE
	}
	if c == cond.Less|cond.Equal {
		x, y, c = y, x, c.Swap()
	}
	b.pushX87(y, x)
	test := x87Tests[c]
	return g.SetCC(g.WithConst(dag.And, b.x87(name, dag.I32), test.mask), g.Const(dag.I32, test.value), holds)
}

// integerOnX87 converts an i64. The x87 reads it as signed, which leaves a large unsigned one 2^64 short.
func (b *Builder) integerOnX87(x dag.SDValue, unsigned bool) dag.SDValue {
	if unsigned {
		x = b.g.Unary(dag.Freeze, dag.I64, x)
		missing := b.g.Select(b.isNegative(x), b.asInt(b.powerOfTwo(ir.KindFloat, 64, false)), b.g.Const(dag.I32, 0))
		return b.onX87("x87.fadd", x, b.g.Unary(dag.Bitcast, dag.F32, missing))
	}
	b.pushX87(x)
	return b.popX87(extended)
}

// truncateOnX87 converts to a signed integer, and raises what exceptions that calls for.
func (b *Builder) truncateOnX87(t dag.Type, x dag.SDValue) dag.SDValue {
	mode := b.x87("x87.get_rounding", dag.I32, b.scratch())
	b.x87(x87SetRounding, dag.State, b.g.Const(dag.I32, int64(ir.TowardZero)), b.scratch())
	b.pushX87(x)
	v := b.popX87(t)
	b.x87(x87SetRounding, dag.State, mode, b.scratch())
	return v
}
