package build

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// accessFor returns the type in which the first of n lanes move to or from memory, and how many do.
// Fewer than fill a register move as one scalar, since the bytes after them may not be there.
func (b *Builder) accessFor(lane dag.Type, n int) (dag.Type, int) {
	n = min(1<<(bits.Len(uint(n))-1), b.MaxVector/lane.Bits())
	switch size := n * lane.Bits(); {
	case size >= b.MinVector:
		return dag.Vector(lane, size), n
	case n == 1:
		return lane, n
	case size == 64:
		return dag.F64, n
	default:
		return dag.Type(size), n
	}
}

func (b *Builder) loadLanes(lane dag.Type, total int, address dag.SDValue, offset int64, access dag.Access) {
	for total > 0 {
		t, n := b.accessFor(lane, total)
		v := b.load(t, address, offset, access, false)
		switch {
		case t.IsVector():
			b.pieces = b.appendLanes(b.pieces, v, lane, n)
		case n == 1:
			b.one(v)
		default:
			b.pieces = b.appendLanes(b.pieces, b.g.Unary(dag.ToVector, dag.Vector(t, b.MinVector), b.inLane(v)), lane, n)
		}
		total, offset = total-n, offset+int64(t.Bits()/8)
	}
}

func (b *Builder) storeLanes(lanes []dag.SDValue, lane dag.Type, address dag.SDValue, offset int64, access dag.Access) {
	for len(lanes) > 0 {
		t, n := b.accessFor(lane, len(lanes))
		group := lanes[:n]
		switch {
		case n == 1 && !t.IsVector(), b.areScalars(group):
			t, n = lane, 1
			b.store(b.solid(lanes[0], lane), address, offset, access)
		case t.IsVector():
			b.store(b.gather(group, t), address, offset, access)
		default:
			b.store(b.solid(b.appendLanes(nil, b.gatherAll(group, lane), t, 1)[0], t), address, offset, access)
		}
		lanes, offset = lanes[n:], offset+int64(t.Bits()/8)
	}
}

// areScalars reports whether lanes are mostly different scalars, which are better stored as they are than gathered.
func (b *Builder) areScalars(lanes []dag.SDValue) bool {
	if slices.ContainsFunc(lanes, isLazy) {
		return false
	}
	variables := slices.DeleteFunc(slices.Sorted(slices.Values(lanes)), b.isConstant)
	return 2*len(slices.Compact(variables)) > len(lanes)
}

func (b *Builder) isConstant(v dag.SDValue) bool {
	return b.g.At(v).Op == dag.Const || b.g.At(v).Op == dag.Undef
}

// A target whose instructions interleave vectors has rules for these, with a number of fields from 2 to maxFields.
// A load takes an address and an alignment, and a store has the fields between those.
var (
	interleavedLoads  = [...]string{2: "interleaved.load2", "interleaved.load3", "interleaved.load4"}
	interleavedStores = [...]string{2: "interleaved.store2", "interleaved.store3", "interleaved.store4"}
)

const maxFields = 4

func (b *Builder) maskOf(shuffle *ir.Inst) []int32 {
	return b.f.Masks[shuffle.Imm : shuffle.Imm+int64(shuffle.Type.Lanes())]
}

// isProgression reports whether every so many elements of a mask, from one on, rise by step or are poison.
func isProgression(mask []int32, first, every int, step int32) bool {
	start, seen := int32(0), false
	for i, n := first, int32(0); i < len(mask); i, n = i+every, n+1 {
		if mask[i] >= 0 && seen && mask[i] != start+n*step {
			return false
		} else if mask[i] >= 0 {
			start, seen = mask[i]-n*step, true
		}
	}
	return true
}

// strideOf returns the number of fields of which a shuffle picks one from its first operand, or else 0.
func (b *Builder) strideOf(shuffle *ir.Inst) uint8 {
	mask, lanes := b.maskOf(shuffle), b.f.Def(b.f.Args(shuffle)[0]).Type.Lanes()
	if fields := lanes / len(mask); fields > 1 && fields <= maxFields && lanes%len(mask) == 0 && isProgression(mask, 0, 1, int32(fields)) {
		return uint8(fields)
	}
	return 0
}

// fieldType returns the register for the next of n lanes of a field, or 0 if they do not fill one.
func (b *Builder) fieldType(t ir.Type, n int) dag.Type {
	if lane := b.laneOf(t); lane != 0 && t.Scalar() != ir.I1 && n > 0 && n*lane.Bits()%b.MinVector == 0 {
		register, _ := b.accessFor(lane, n)
		return register
	}
	return 0
}

// loadInterleaved loads a vector of which each user takes one field, or returns nil.
func (b *Builder) loadInterleaved(in *ir.Inst, fields int) []dag.SDValue {
	address, lanes := b.scalar(b.f.Args(in)[0]), []dag.SDValue(nil)
	for len(lanes) < in.Type.Lanes() {
		t := b.fieldType(in.Type, (in.Type.Lanes()-len(lanes))/fields)
		if t == 0 {
			return nil
		}
		offset := int64(len(lanes) * t.Lane().Bits() / 8)
		align := b.g.Const(dag.I32, 1<<accessAt(accessOf(in), offset))
		list := b.selector.Intrinsic(interleavedLoads[fields], t, []dag.SDValue{b.offset(address, offset), align})
		if list == 0 {
			return nil
		}
		var columns [][]dag.SDValue
		for _, v := range b.g.AppendList(nil, list) {
			columns = append(columns, b.appendLanes(nil, v, t.Lane(), t.Lanes()))
		}
		for i := range t.Lanes() * fields {
			lanes = append(lanes, columns[i%fields][i/fields])
		}
	}
	return b.all(lanes)
}

// storeInterleaved stores a shuffle that interleaves fields, and reports whether it did.
func (b *Builder) storeInterleaved(in *ir.Inst) bool {
	args := b.f.Args(in)
	shuffle := b.f.Def(args[0])
	if shuffle.Op != ir.ShuffleVector || in.Flags&ir.Volatile != 0 || b.values[max(args[0], 0)].uses > 1 {
		return false
	}
	mask := b.maskOf(shuffle)
	for fields := 2; fields <= maxFields; fields++ {
		interleaves := len(mask)%fields == 0 && len(mask) > fields && b.selector.HasIntrinsic(interleavedStores[fields])
		for field := range fields {
			interleaves = interleaves && isProgression(mask, field, fields, 1)
		}
		if t := b.fieldType(shuffle.Type, len(mask)/fields); interleaves && t != 0 && t.Lane().Bits() < 64 {
			b.storeFields(in, b.lanes(args[0]), fields)
			return true
		}
	}
	return false
}

func (b *Builder) storeFields(in *ir.Inst, lanes []dag.SDValue, fields int) {
	address, whole := b.scalar(b.f.Args(in)[1]), b.f.Def(b.f.Args(in)[0]).Type
	for offset := int64(0); len(lanes) > 0; {
		t := b.fieldType(whole, len(lanes)/fields)
		args := []dag.SDValue{b.offset(address, offset)}
		for field := range fields {
			column := make([]dag.SDValue, t.Lanes())
			for i := range column {
				column[i] = lanes[i*fields+field]
			}
			args = append(args, b.gather(column, t))
		}
		args = append(args, b.g.Const(dag.I32, 1<<accessAt(accessOf(in), offset)))
		if b.selector.Intrinsic(interleavedStores[fields], dag.State, args) == 0 {
			b.storeLanes(lanes[:t.Lanes()*fields], t.Lane(), address, offset, accessOf(in))
		}
		lanes, offset = lanes[t.Lanes()*fields:], offset+int64(fields*t.Bits()/8)
	}
}

// masked builds a masked access. A lane that is off goes to a slot of the frame in place of its address, so there is no branch.
func (b *Builder) masked(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	g, args := b.g, b.f.Args(in)
	data, pointer, mask := args[2], args[0], args[1]
	if in.Type == ir.Void {
		data, pointer, mask = args[0], args[1], args[2]
	}
	t := b.f.Def(data).Type
	if isPacked(t) {
		b.refuse("a masked access to %s is not supported", b.f.Types.String(t))
	}
	if lanes, done := b.maskedByTable(id, data, pointer, mask); done {
		return b.all(lanes)
	}
	lane := b.scalarType(t)
	size := int64(lane.Bits() / 8)
	spare := b.slotAddress(b.out.NewSlot(mir.Slot{Size: size, Align: b.StackAlign}))
	values, addresses, truths := b.value(data), b.value(pointer), b.value(mask)
	next, access, loaded := addresses[0], accessAt(int64(in.Align), size), make([]dag.SDValue, len(values))
	for i, v := range values {
		on := b.toBool(truths[i])
		address, step := next, g.Const(b.Word, size)
		if id == ir.MaskedGather || id == ir.MaskedScatter {
			address = addresses[i]
		} else if id >= ir.ExpandLoad {
			step = g.Binary(dag.Mul, g.Unary(dag.ZExt, b.Word, on), step)
		}
		if next, address = g.Binary(dag.Add, next, step), g.Select(on, address, spare); in.Type == ir.Void {
			b.store(v, address, 0, access)
		} else {
			loaded[i] = g.Select(on, b.load(lane, address, 0, access, false), v)
		}
	}
	if in.Type == ir.Void {
		return nil
	}
	return b.all(loaded)
}

// maskedByTable uses the target's rule for a masked load or store of one register. Its mask has lanes as wide as the data's.
func (b *Builder) maskedByTable(id ir.Intrinsic, data, pointer, mask ir.Value) ([]dag.SDValue, bool) {
	whole := b.f.Def(data).Type
	t := b.fieldType(whole, whole.Lanes())
	if id > ir.MaskedStore || t == 0 || t.Lanes() != whole.Lanes() || !b.selector.HasIntrinsic(id.String()) {
		return nil, false
	}
	on, values := b.gather(b.asMask(b.lanes(mask), t.AsInts().Lane()), t.AsInts()), b.gather(b.lanes(data), t)
	if id == ir.MaskedStore {
		return nil, b.selector.Intrinsic(id.String(), dag.State, []dag.SDValue{values, b.scalar(pointer), on}) != 0
	}
	v := b.selector.Intrinsic(id.String(), t, []dag.SDValue{b.scalar(pointer), on, values})
	return b.appendLanes(nil, v, t.Lane(), t.Lanes()), v != 0
}
