package build

import (
	"strconv"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// libatomic has a routine for each aligned size up to two words, which takes values.
// For any other access it has one that takes the size, and the addresses of values.

// libatomicStack is room for the stack arguments of any of its routines.
const libatomicStack = 16

// memoryOrders has C's number for each ordering.
var memoryOrders = [...]int64{ir.Monotonic: 0, ir.Acquire: 2, ir.Release: 3, ir.AcqRel: 4, ir.SeqCst: 5}

func (b *Builder) memoryOrder(o ir.Ordering) dag.SDValue { return b.g.Const(dag.I32, memoryOrders[o]) }

func (b *Builder) hasSizedRoutine(a *atomicAccess) bool { return a.isAligned() && a.typ <= 2*b.Word }

// callAtomic calls the routine for an access, whose result has the type t or is 0.
func (b *Builder) callAtomic(a *atomicAccess, stem string, t dag.Type, args ...dag.SDValue) dag.SDValue {
	size := a.typ.Bits() / 8
	if b.hasSizedRoutine(a) {
		return b.callExtern("__atomic_"+stem+"_"+strconv.Itoa(size), t, args...)
	}
	return b.callExtern("__atomic_"+stem, t, append([]dag.SDValue{b.g.Const(b.Word, int64(size))}, args...)...)
}

// atomicRoom returns the address of a new slot, which holds v unless that is 0.
func (b *Builder) atomicRoom(a *atomicAccess, v dag.SDValue) dag.SDValue {
	room := b.alignedRoom(int64(a.typ.Bits()/8), uint8(b.roomAccess(a)))
	if v != 0 {
		b.store(v, room, 0, b.roomAccess(a))
	}
	return room
}

func (b *Builder) roomAccess(a *atomicAccess) dag.Access {
	return min(naturalAccess(a.typ), int64(b.StackAlign))
}

// atomicArgument returns what passes a value to the routine for an access.
func (b *Builder) atomicArgument(a *atomicAccess, v dag.SDValue) dag.SDValue {
	if b.hasSizedRoutine(a) {
		return b.g.Unary(dag.ZExt, max(a.typ, dag.I32), v)
	}
	return b.atomicRoom(a, v)
}

// fetchByLibrary calls a routine that gives the old value.
func (b *Builder) fetchByLibrary(a *atomicAccess, stem string, args ...dag.SDValue) dag.SDValue {
	if b.hasSizedRoutine(a) {
		return b.callAtomic(a, stem, a.typ, append(args, b.memoryOrder(a.Order))...)
	}
	room := b.atomicRoom(a, 0)
	b.callAtomic(a, stem, 0, append(args, room, b.memoryOrder(a.Order))...)
	return b.load(a.typ, room, 0, b.roomAccess(a), false)
}

func (b *Builder) loadByLibrary(a *atomicAccess, address dag.SDValue) dag.SDValue {
	return b.fetchByLibrary(a, "load", address)
}

func (b *Builder) updateByLibrary(a *atomicAccess, address, x dag.SDValue) dag.SDValue {
	switch x = b.atomicArgument(a, x); {
	case a.Op == ir.AtomicStore:
		return b.callAtomic(a, "store", 0, address, x, b.memoryOrder(a.Order))
	case a.Update == ir.UpdateXchg:
		return b.fetchByLibrary(a, "exchange", address, x)
	}
	return b.fetchByLibrary(a, "fetch_"+a.Update.String(), address, x)
}

// exchangeByLibrary is compareExchange. C lets no failure order more than the success.
func (b *Builder) exchangeByLibrary(a *atomicAccess, address, expected, x dag.SDValue) (old, stored dag.SDValue) {
	room := b.atomicRoom(a, expected)
	stored = b.callAtomic(a, "compare_exchange", dag.I1, address, room, b.atomicArgument(a, x), b.memoryOrder(a.Order|a.Failure), b.memoryOrder(a.Failure))
	return b.load(a.typ, room, 0, b.roomAccess(a), false), b.toBool(stored)
}
