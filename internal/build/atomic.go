package build

import (
	"strconv"
	"sync"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// docs/atomics.md lists the rules that a target gives for atomic operations, and what is built where it gives none.

// widthNames are the names of the rules for accesses of one width.
type widthNames struct {
	load, store, cmpxchg string
	update, unused       [ir.NumUpdates]string
}

// atomicNames has those for each log2 of a size in bytes, and last those for part of a word.
var atomicNames = sync.OnceValue(func() *[maskedNames + 1]widthNames {
	var all [maskedNames + 1]widthNames
	for i := range all {
		n, width := &all[i], strconv.Itoa(8<<i)
		if i == maskedNames {
			width = "_masked"
		}
		n.load, n.store, n.cmpxchg = "atomic.load"+width, "atomic.store"+width, "atomic.cmpxchg"+width
		for u := range ir.NumUpdates {
			n.update[u] = "atomic." + u.String() + width
			n.unused[u] = n.update[u] + "_unused"
		}
	}
	return &all
})

const maskedNames = 5

// barrierNames has the rules that go before and after each kind of access.
var barrierNames = [ir.NumOps][2]string{
	ir.AtomicLoad:  {"atomic.before_load", "atomic.after_load"},
	ir.AtomicStore: {"atomic.before_store", "atomic.after_store"},
	ir.AtomicRMW:   {"atomic.before_update", "atomic.after_update"},
	ir.CmpXchg:     {"atomic.before_update", "atomic.after_update"},
}

// atomicAccess is an atomic instruction, seen as one on an integer.
type atomicAccess struct {
	*ir.Inst
	ir.Atomic
	typ   dag.Type
	names *widthNames // nil if a library does it
}

func (b *Builder) describeAtomic(in *ir.Inst) atomicAccess {
	t := b.f.AccessedType(in)
	b.pos = in.Pos
	a := atomicAccess{Inst: in, Atomic: in.Atomic(), typ: b.packedType(b.scalarType(t), max(t.Lanes(), 1))}
	if a.isAligned() && (a.typ.Bits() <= b.AtomicBits || a.typ.Bits() <= b.AtomicAccessBits && in.Op <= ir.AtomicStore) {
		a.names = &atomicNames()[naturalAccess(a.typ)]
	}
	return a
}

func (a *atomicAccess) isAligned() bool { return int64(a.Align) >= naturalAccess(a.typ) }

// needsLoop reports whether an access is built as a loop around a cmpxchg.
func (b *Builder) needsLoop(a *atomicAccess) bool {
	switch {
	case a.Op == ir.AtomicLoad, a.Op == ir.CmpXchg:
		return false
	case a.names == nil:
		return a.Update != ir.UpdateXchg && (a.Update > ir.UpdateNand || !b.hasSizedRoutine(a))
	case a.Op == ir.AtomicStore && a.typ <= b.Word, b.selector.HasIntrinsic(a.names.update[a.Update]):
		return false
	}
	return !b.isMasked(a) || !isBitwise(a.Update) && !b.selector.HasIntrinsic(atomicNames()[maskedNames].update[a.Update])
}

func isBitwise(u ir.Update) bool { return u >= ir.UpdateAnd && u <= ir.UpdateXor }

// isMasked reports whether the target can update the bytes of an access only as part of their word.
func (b *Builder) isMasked(a *atomicAccess) bool {
	return a.typ < dag.I32 && !b.selector.HasIntrinsic(a.names.cmpxchg)
}

// atomicOperand returns the bits of an access's operand.
func (b *Builder) atomicOperand(a *atomicAccess, i int) dag.SDValue {
	v := b.f.Args(a.Inst)[i]
	return b.packLeaf(b.f.Def(v).Type, b.lanes(v))
}

func (b *Builder) fence(a ir.Atomic) {
	if a.SingleThread || b.byRule("atomic.fence", dag.State, b.orderOf(a.Order)) == 0 {
		b.effect(dag.SDNode{Op: dag.Asm}) // which no access is moved across
	}
}

func (b *Builder) orderOf(o ir.Ordering) dag.SDValue { return b.g.Const(dag.I32, int64(o)) }

// atomic builds an access. Each is a side effect, so no other moves across it, whatever its ordering.
func (b *Builder) atomic(in *ir.Inst, v ir.Value) []dag.SDValue {
	a := b.describeAtomic(in)
	barrier := func(i int) {
		if a.names != nil {
			b.byRule(barrierNames[in.Op][i], dag.State, b.orderOf(a.Order|a.Failure))
		}
	}
	var old, stored dag.SDValue
	barrier(0)
	switch address := b.atomicOperand(&a, 0); {
	case in.Op == ir.CmpXchg:
		old, stored = b.compareExchange(&a, address, b.atomicOperand(&a, 1), b.atomicOperand(&a, 2))
	case in.Op == ir.AtomicLoad:
		old = b.atomicLoad(&a, address)
	case a.names != nil && b.values[v].uses == 0 && b.updateUnused(&a, address):
	case b.needsLoop(&a):
		old = b.updateInLoop(&a, address)
	case a.names == nil:
		old = b.updateByLibrary(&a, address, b.atomicOperand(&a, 1))
	case b.isMasked(&a):
		old = b.updateMasked(&a, address, b.atomicOperand(&a, 1))
	default:
		old = b.mustFit(b.accessByRule(&a, a.names.update[a.Update], address, b.atomicOperand(&a, 1)))
	}
	barrier(1)
	if in.Op == ir.AtomicStore || b.values[v].uses == 0 {
		return nil
	}
	start := len(b.pieces)
	if b.unpack(old, b.f.AccessedType(in)); in.Op == ir.CmpXchg {
		b.one(b.fromBool(stored))
	}
	return b.pieces[start:]
}

// accessByRule gives a rule the address, the values in words, and the ordering. It returns the old value, or 0 if no rule fits.
func (b *Builder) accessByRule(a *atomicAccess, name string, address dag.SDValue, values ...dag.SDValue) dag.SDValue {
	var room [6]dag.SDValue
	args := append(room[:0], address)
	t, n := b.partsOf(a.typ)
	for _, v := range values {
		extend := dag.NoOp
		if len(values) > 1 && v == values[0] {
			extend = dag.ZExt // it is compared
		}
		for i := range n {
			args = append(args, b.part(v, t, i, extend))
		}
	}
	result := b.byRule(name, t, append(args, b.orderOf(a.Order|a.Failure))...)
	if result == 0 {
		return 0
	}
	return b.g.Join(a.typ, b.g.AppendList(room[:0], result))
}

func (b *Builder) mustFit(result dag.SDValue) dag.SDValue {
	if result == 0 {
		panic("the target lacks a rule for an atomic access or a thread-local variable")
	}
	return result
}

func (b *Builder) atomicLoad(a *atomicAccess, address dag.SDValue) dag.SDValue {
	switch {
	case a.names == nil:
		return b.loadByLibrary(a, address)
	case a.typ <= b.Word:
		return b.load(a.typ, address, 0, int64(a.Align)|dag.Volatile, false)
	case b.selector.HasIntrinsic(a.names.load):
		return b.mustFit(b.accessByRule(a, a.names.load, address))
	}
	old, _ := b.compareExchange(a, address, b.g.Const(a.typ, 0), b.g.Const(a.typ, 0))
	return old
}

// updateUnused builds a store, or an update whose result is not used, if one instruction does that. It reports whether it did.
func (b *Builder) updateUnused(a *atomicAccess, address dag.SDValue) bool {
	switch x := b.atomicOperand(a, 1); {
	case a.typ > b.Word:
		return false
	case a.Op == ir.AtomicRMW:
		t, _ := b.partsOf(a.typ)
		return b.byRule(a.names.unused[a.Update], dag.State, address, b.part(x, t, 0, dag.NoOp), b.orderOf(a.Order)) != 0
	case b.accessByRule(a, a.names.store, address, x) == 0:
		b.store(x, address, 0, int64(a.Align)|dag.Volatile)
	}
	return true
}

// compareExchange returns the value that was in memory, and whether it was the expected one.
func (b *Builder) compareExchange(a *atomicAccess, address, expected, x dag.SDValue) (old, stored dag.SDValue) {
	switch {
	case a.names == nil:
		return b.exchangeByLibrary(a, address, expected, x)
	case b.isMasked(a):
		f := b.fieldOf(a, address)
		old = f.extract(b.mustFit(b.byRule(atomicNames()[maskedNames].cmpxchg, dag.I32,
			f.word, f.place(expected), f.place(x), f.mask, b.orderOf(a.Order|a.Failure))))
	default:
		old = b.mustFit(b.accessByRule(a, a.names.cmpxchg, address, expected, x))
	}
	return old, b.compare(old, expected, cond.EQ)
}

// wordField is a byte or a half in an aligned word of 32 bits.
type wordField struct {
	g                 *dag.Graph
	typ               dag.Type
	word, shift, mask dag.SDValue
}

func (b *Builder) fieldOf(a *atomicAccess, address dag.SDValue) wordField {
	g := b.g
	f := wordField{g: g, typ: a.typ, word: address, shift: g.Const(dag.I32, 0)}
	if a.Align < 2 {
		f.word = g.WithConst(dag.And, address, -4)
		f.shift = g.WithConst(dag.And, g.WithConst(dag.Shl, g.Unary(dag.Trunc, dag.I32, address), 3), 31)
	}
	f.mask = f.place(g.Const(a.typ, -1))
	return f
}

func (f *wordField) place(v dag.SDValue) dag.SDValue {
	return f.g.Binary(dag.Shl, f.g.Unary(dag.ZExt, dag.I32, v), f.shift)
}

func (f *wordField) extract(word dag.SDValue) dag.SDValue {
	return f.g.Unary(dag.Trunc, f.typ, f.g.Binary(dag.Srl, word, f.shift))
}

// updateMasked updates part of a word. Logic can be done on the whole word, with an operand that leaves the rest alone.
func (b *Builder) updateMasked(a *atomicAccess, address, x dag.SDValue) dag.SDValue {
	f, order := b.fieldOf(a, address), b.orderOf(a.Order)
	if x = f.place(x); !isBitwise(a.Update) {
		return f.extract(b.mustFit(b.byRule(atomicNames()[maskedNames].update[a.Update], dag.I32, f.word, x, f.mask, order)))
	}
	if a.Update == ir.UpdateAnd {
		x = b.g.Binary(dag.Or, x, b.g.WithConst(dag.Xor, f.mask, -1))
	}
	return f.extract(b.mustFit(b.byRule(atomicNames()[naturalAccess(dag.I32)].update[a.Update], dag.I32, f.word, x, order)))
}
