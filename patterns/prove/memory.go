package prove

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// access is a run of bytes that a side loads or stores.
type access struct {
	address value
	size    int
}

func (c *claim) touch(op dag.Op, t dag.Type, address value) access {
	a := access{address, (op.MemoryBits(t) + 7) / 8}
	c.side.accesses = append(c.side.accesses, a)
	c.undefinedIf(address.poison)
	return a
}

// byteOf returns the address of byte i of an access, in 64 bits.
func (c *claim) byteOf(a access, i int) term {
	width := widthOf(a.address.typ)
	return c.resize(unsigned, c.apply("bvadd", a.address.bits, literal(width, i)), width, 64)
}

// load reads the one state that all accesses of a rule share. Each of its bytes has a ninth bit for poison.
func (c *claim) load(op dag.Op, t dag.Type, address value) value {
	memory := c.declare("memory", "((_ BitVec 64)) (_ BitVec 9)")
	a, v := c.touch(op, t, address), value{typ: t, poison: no, address: address.bits}
	for i := range a.size {
		cell := c.apply(string(memory), c.byteOf(a, i))
		if v.poison = c.or(v.poison, c.bit(cell, 8)); i == 0 {
			v.bits = c.field(cell, 0, 8)
		} else {
			v.bits = c.apply("concat", c.field(cell, 0, 8), v.bits)
		}
	}
	how := unsigned
	if op >= dag.SLoad8 {
		how = signed
	}
	v.bits, v.addressWidth = c.resize(how, v.bits, 8*a.size, t.Bits()), widthOf(address.typ)
	return v
}

// store returns the bytes that are stored.
func (c *claim) store(op dag.Op, x, address value) value {
	a := c.touch(op, x.typ, address)
	if width := 8 * a.size; width != x.typ.Bits() {
		x = value{typ: dag.Type(width), bits: c.resize(unsigned, x.bits, x.typ.Bits(), width), poison: x.poison}
	}
	x.effect, x.address, x.addressWidth = dag.Store, c.byteOf(a, 0), 64
	return x
}

// strays returns whether some access has a byte that none of the others has.
func (c *claim) strays(some, others []access) term {
	var outside []term
	for _, a := range some {
		for i := range a.size {
			var inside []term
			for _, other := range others {
				for j := range other.size {
					inside = append(inside, c.equal(c.byteOf(a, i), c.byteOf(other, j)))
				}
			}
			outside = append(outside, c.not(c.or(inside...)))
		}
	}
	return c.or(outside...)
}

func (c *claim) compareAccesses() {
	before, after := c.pattern.accesses, c.result.accesses
	c.faults = append(c.faults, fault{c.strays(after, before), "the result touches a byte that the pattern does not"})
	if root := &c.steps[0]; root.Op.IsLoad() && root.Checks&table.CheckPlain == 0 {
		c.faults = append(c.faults, fault{c.strays(before[len(before)-1:], after), "the result skips a byte of a load that may be volatile"})
	}
}
