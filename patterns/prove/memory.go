package prove

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// access is a run of bytes that a side loads or stores.
type access struct {
	address term
	size    int
}

func (c *claim) touch(op dag.Op, t dag.Type, address value) access {
	a := access{address.bits, (op.MemoryBits(t) + 7) / 8}
	c.side.accesses = append(c.side.accesses, a)
	c.undefinedIf(address.poison)
	return a
}

// byteOf returns the address of byte i of an access, in 64 bits.
func (c *claim) byteOf(a access, i int) term {
	return c.resize(unsigned, c.add(a.address, like(a.address, i)), 64)
}

// load reads the one state that all accesses of a rule share.
func (c *claim) load(op dag.Op, t dag.Type, address value) value {
	a, v := c.touch(op, t, address), value{typ: t}
	bytes := make([]term, a.size)
	for i := range bytes {
		cell := c.sorted(9, opMemory, c.byteOf(a, i))
		if bytes[i] = c.field(cell, 0, 8); !c.hasVectors {
			v.poison = c.or(v.poison, c.bit(cell, 8))
		}
	}
	switch bits := c.join(bytes...); {
	case t.IsVector():
		v = c.cut(t, bits)
	case op >= dag.SLoad8:
		v.bits = c.resize(signed, bits, t.Bits())
	default:
		v.bits = c.resize(unsigned, bits, t.Bits())
	}
	v.address = a.address
	return v
}

// store returns the bytes that are stored.
func (c *claim) store(op dag.Op, x, address value) value {
	a := c.touch(op, x.typ, address)
	if width := 8 * a.size; width != x.typ.Bits() {
		x = value{typ: dag.Type(width), bits: c.resize(unsigned, c.exact(unsigned, x), width), poison: x.poison}
	}
	x.effect, x.address = dag.Store, c.byteOf(a, 0)
	return x
}

// strays returns whether some access has a byte that none of the others has.
func (c *claim) strays(some, others []access) (found term) {
	for _, a := range some {
		for i := range a.size {
			inside := no
			for _, other := range others {
				for j := range other.size {
					inside = c.or(inside, c.equal(c.byteOf(a, i), c.byteOf(other, j)))
				}
			}
			found = c.or(found, c.not(inside))
		}
	}
	return found
}

func (c *claim) compareAccesses() {
	before, after := c.pattern.accesses, c.result.accesses
	c.fault(c.strays(after, before), "the result touches a byte that the pattern does not")
	if root := &c.steps[0]; root.Op.IsLoad() && root.Checks&table.CheckPlain == 0 {
		c.fault(c.strays(before[len(before)-1:], after), "the result skips a byte of a load that may be volatile")
	}
}
