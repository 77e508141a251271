package dagtest

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/llc-go/llc-go/dag"
)

type storedByte struct {
	time  int
	value Value
}

// effect runs a node that has a chain.
func (r *run) effect(v dag.SDValue) Value {
	switch n := r.g.At(v); {
	case n.Op.IsLoad():
		return r.load(n)
	case n.Op.IsStore():
		r.store(n, r.times[v])
	case n.Op == dag.After:
		load := r.g.At(n.Args[0])
		r.touch(load, r.addresses(load, load.Type))
	case n.Op == dag.BrCond && r.values[n.Args[0]] == nil:
		r.Undefined = true
	case n.Op == dag.BrCond:
		r.Branch = truth(r.values[n.Args[0]].Sign() != 0)
	default:
		panic("dagtest: cannot run " + n.Op.String())
	}
	return nil
}

// addresses returns the address of each byte that n moves of a value of type t.
func (r *run) addresses(n *dag.SDNode, t dag.Type) []uint64 {
	start := r.values[n.Address()]
	if start == nil {
		r.Undefined, start = true, zero
	}
	if align := uint64(1) << (n.Imm & dag.AlignMask); start.Uint64()%align != 0 && r.Fault == nil {
		r.Fault = fmt.Errorf("a %v at %#x claims to be aligned to %d bytes", n.Op, start, align)
	}
	all := make([]uint64, (n.Op.MemoryBits(t)+7)/8)
	for i := range all {
		all[i] = (start.Uint64() + uint64(i)) & r.g.TypeOf(n.Address()).Mask()
	}
	return all
}

func (r *run) touch(n *dag.SDNode, addresses []uint64) {
	if n.Imm&dag.Volatile == 0 {
		return
	}
	for _, address := range addresses {
		r.Volatile = append(r.Volatile, Touch{address, n.Op.IsStore()})
	}
}

func (r *run) byteAt(address uint64, time int) Value {
	for _, b := range slices.Backward(r.stored[address]) {
		if b.time <= time {
			return b.value
		}
	}
	return big.NewInt(int64(mix(r.Seed, address) & 0xff))
}

func (r *run) load(n *dag.SDNode) Value {
	v := zero
	for i, address := range r.addresses(n, n.Type) {
		b := r.byteAt(address, r.times[n.Chain])
		if b == nil {
			return nil
		}
		v = or(v, shl(b, 8*i))
	}
	if n.Op >= dag.SLoad8 {
		v = signed(dag.Type(n.Op.MemoryBits(n.Type)), v)
	}
	return wrap(n.Type, v)
}

func (r *run) store(n *dag.SDNode, time int) {
	v, addresses := r.values[n.Args[0]], r.addresses(n, r.g.TypeOf(n.Args[0]))
	r.touch(n, addresses)
	for i, address := range addresses {
		var b Value
		if v != nil {
			b = wrap(dag.I8, shr(v, 8*i))
		}
		r.Memory[address], r.stored[address] = b, append(r.stored[address], storedByte{time, b})
	}
}
