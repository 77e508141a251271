package build

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// rearrange builds the instructions that only move pieces about.
func (b *Builder) rearrange(in *ir.Inst) []dag.SDValue {
	args := b.f.Args(in)
	switch in.Op {
	case ir.BitCast:
		return b.bitcast(args[0], in.Type)
	case ir.ExtractValue:
		x, first := b.lanes(args[0]), b.firstPiece(b.f.Def(args[0]).Type, in.Imm)
		return b.all(x[first : first+len(b.piecesOf(in.Type))])
	case ir.InsertValue:
		x, y := b.lanes(args[0]), b.lanes(args[1])
		x = b.all(x)
		copy(x[b.firstPiece(in.Type, in.Imm):], y)
		return x
	case ir.ExtractElement:
		if b.isPutBack(in) {
			return b.one(b.g.Undef(b.scalarType(in.Type)))
		}
		return b.one(b.extractElement(args[0], args[1]))
	case ir.InsertElement:
		return b.insertElement(in, args[0], args[1], args[2])
	}
	if b.isShuffledPhi(args[0]) {
		return b.all(b.lanes(args[0]))
	}
	return b.shuffled(in, b.shuffleOperand(args[0]))
}

// isPutBack reports whether a lane is extracted only for the next instruction to insert it where it was.
// At a variable index it would leave a store behind.
func (b *Builder) isPutBack(extract *ir.Inst) bool {
	v := ir.Value(b.g.Src)
	if &b.f.Insts[v] != extract || b.values[v].uses != 1 || b.f.Insts[v+1].Op != ir.InsertElement {
		return false
	}
	from, to := b.f.Args(extract), b.f.Args(&b.f.Insts[v+1])
	return to[0] == from[0] && to[1] == v && to[2] == from[1]
}

// isShuffledPhi reports whether v is a phi of constants whose one user shuffles it alone, which its edges then do.
func (b *Builder) isShuffledPhi(v ir.Value) bool {
	phi := b.f.Def(v)
	if phi.Op != ir.Phi || b.values[v].shuffle == 0 || b.values[v].uses != 1 {
		return false
	}
	shuffle := &b.f.Insts[b.values[v].shuffle]
	isVariable := func(v ir.Value) bool { return !v.IsConst() }
	return shuffle.Type == phi.Type && b.f.Args(shuffle)[1].IsConst() && !slices.ContainsFunc(b.f.Args(phi), isVariable)
}

// shuffled returns the lanes of a shufflevector, given those of its first operand.
func (b *Builder) shuffled(in *ir.Inst, first []dag.SDValue) []dag.SDValue {
	values := [2][]dag.SDValue{first, b.shuffleOperand(b.f.Args(in)[1])}
	start, n := len(b.pieces), len(values[0])
	for _, lane := range b.maskOf(in) {
		if lane < 0 {
			b.one(b.g.Undef(b.scalarType(in.Type)))
		} else {
			b.one(values[int(lane)/n][int(lane)%n])
		}
	}
	return b.pieces[start:]
}

// definedLanes returns the lanes of a vector. In a register an undefined lane would be
// as bad as poison, which undef is not, so undef gives zeros.
func (b *Builder) definedLanes(v ir.Value) []dag.SDValue {
	if in := b.f.Def(v); in.Op == ir.Undef {
		return b.splat(0, b.scalarType(in.Type), in.Type.Lanes()).lanes
	}
	return b.lanes(v)
}

// shuffleOperand keeps a shuffle of shuffles in its steps, each of which may be one instruction.
// The combiner merges them where that is cheaper.
func (b *Builder) shuffleOperand(v ir.Value) []dag.SDValue {
	in, lanes := b.f.Def(v), b.definedLanes(v)
	if lane := b.laneOf(in.Type); in.Op == ir.ShuffleVector && lane != 0 && in.Type.Scalar() != ir.I1 && slices.ContainsFunc(lanes, isLazy) {
		return b.settle(lanes, lane)
	}
	return lanes
}

// laneIndex returns the lane that an index names, or -1 if it names none, and reports whether it is constant.
func (b *Builder) laneIndex(index ir.Value, lanes int) (int, bool) {
	switch n := b.g.At(b.scalar(index)); {
	case n.Op == dag.Const && uint64(n.Imm)&n.Type.Mask() < uint64(lanes):
		return int(uint64(n.Imm) & n.Type.Mask()), true
	case n.Op == dag.Const, n.Op == dag.WideConst, n.Op == dag.Undef:
		return -1, true
	}
	return 0, false
}

func (b *Builder) extractElement(vector, index ir.Value) dag.SDValue {
	t := b.f.Def(vector).Type
	lanes, lane := b.lanes(vector), b.scalarType(t)
	if i, isConst := b.laneIndex(index, len(lanes)); isConst && i < 0 {
		return b.g.Undef(lane)
	} else if isConst {
		return lanes[i]
	}
	if _, address := b.spillLanes(t, lanes, index); address != 0 {
		return b.load(lane, address, 0, min(naturalAccess(lane), int64(b.StackAlign)), false)
	}
	result := b.solid(lanes[0], lane)
	for i := 1; i < len(lanes); i++ {
		result = b.g.Select(b.isLane(index, i), b.solid(lanes[i], lane), result)
	}
	return result
}

func (b *Builder) insertElement(in *ir.Inst, vector, element, index ir.Value) []dag.SDValue {
	lanes, x, lane := b.definedLanes(vector), b.lanes(element)[0], b.scalarType(in.Type)
	i, isConst := b.laneIndex(index, len(lanes))
	switch def := b.f.Def(element); {
	case i < 0:
		return b.all(slices.Repeat([]dag.SDValue{b.g.Undef(lane)}, len(lanes)))
	case def.Op == ir.Poison, def.Op == ir.Undef && b.f.Def(vector).Op == ir.Freeze,
		def.Op == ir.ExtractElement && b.f.Args(def)[0] == vector && b.f.Args(def)[1] == index:
		return b.all(lanes)
	case def.Op == ir.Undef:
		x = b.g.Const(lane, 0)
	}
	if isConst {
		lanes = b.all(lanes)
		lanes[i] = x
		return lanes
	}
	x = b.solid(x, lane)
	if slot, address := b.spillLanes(in.Type, lanes, index); address != 0 {
		b.store(x, address, 0, min(naturalAccess(lane), int64(b.StackAlign)))
		return b.loadValue(in.Type, slot, int64(b.StackAlign), false)
	}
	result := make([]dag.SDValue, len(lanes))
	for i, old := range lanes {
		result[i] = b.g.Select(b.isLane(index, i), x, b.solid(old, lane))
	}
	return b.all(result)
}

// spillLanes stores a vector that is in registers in a slot, and returns the addresses of that and of the lane
// that an index names. An index out of range stays within the slot. It returns zeros for another vector.
func (b *Builder) spillLanes(t ir.Type, lanes []dag.SDValue, index ir.Value) (slot, address dag.SDValue) {
	lane := b.laneOf(t)
	if lane == 0 || t.Scalar() == ir.I1 || !slices.ContainsFunc(lanes, isLazy) {
		return 0, 0
	}
	room, size := int64(1)<<bits.Len(uint(len(lanes)-1)), int64(lane.Bits()/8)
	slot = b.slotAddress(b.out.NewSlot(mir.Slot{Size: room * size, Align: b.StackAlign}))
	b.storeLanes(lanes, lane, slot, 0, int64(b.StackAlign))
	safe := b.g.Unary(dag.Freeze, b.Word, b.g.Unary(dag.ZExt, b.Word, b.scalar(index)))
	return slot, b.indexed(slot, b.g.WithConst(dag.And, safe, room-1), size)
}

// isLane returns whether an index names a lane. One out of range gives poison, so its high bits do not matter.
func (b *Builder) isLane(index ir.Value, lane int) dag.SDValue {
	return b.g.SetCC(b.g.Unary(dag.ZExt, dag.I32, b.scalar(index)), b.g.Const(dag.I32, int64(lane)), cond.EQ)
}

// firstPiece returns how many pieces of an aggregate come before one of its leaves.
func (b *Builder) firstPiece(t ir.Type, leaf int64) int {
	n := 0
	for _, l := range b.leavesOf(t)[:leaf] {
		n += max(l.Type.Lanes(), 1)
	}
	return n
}

func (b *Builder) bitcast(v ir.Value, to ir.Type) []dag.SDValue {
	from := b.f.Def(v).Type
	if b.MaxVector != 0 && from.Lanes()+to.Lanes() != 0 {
		if lanes := b.regroup(b.lanes(v), from, to); lanes != nil {
			return b.all(lanes)
		}
	}
	x := b.value(v)
	if to.Lanes() != from.Lanes() {
		return b.unpack(b.pack(x), to)
	}
	for _, piece := range x {
		b.one(b.g.Unary(dag.Bitcast, b.scalarType(to), piece))
	}
	return b.pieces[len(b.pieces)-len(x):]
}

// regroup is bitcast within vector registers, or returns nil. A scalar counts as one lane, or as lanes of words.
func (b *Builder) regroup(lanes []dag.SDValue, from, to ir.Type) (result []dag.SDValue) {
	old, lane := b.scalarType(from), b.scalarType(to)
	if old == dag.I1 && to.Lanes() == 0 && lane.IsInt() {
		if packed := b.packSigns(lanes); packed != 0 {
			return []dag.SDValue{packed}
		}
	}
	if from.Lanes() == 0 && old.IsWide() && old%b.Word == 0 {
		whole := lanes[0]
		for lanes = nil; len(lanes) < int(old/b.Word); {
			lanes = append(lanes, b.g.Part(b.Word, whole, len(lanes)))
		}
		old = b.Word
	}
	asWords := to.Lanes() == 0 && lane.IsWide() && lane%b.Word == 0
	if asWords {
		lane = b.Word
	}
	if dag.Vector(old, b.MinVector) == 0 || dag.Vector(lane, b.MinVector) == 0 {
		return nil
	}
	for len(lanes) > 0 {
		t, n := b.registerFor(old, len(lanes))
		result, lanes = b.appendLanes(result, b.gather(lanes[:n], t), lane, n*old.Bits()/lane.Bits()), lanes[n:]
	}
	if !asWords {
		return result
	}
	for i, p := range result {
		result[i] = b.solid(p, lane)
	}
	return []dag.SDValue{b.g.Join(b.scalarType(to), result)}
}

func (b *Builder) packedType(lane dag.Type, lanes int) dag.Type {
	if lane.Bits()*lanes > ir.MaxIntBits {
		b.refuse("a vector of more than %d bits cannot be treated as one integer", ir.MaxIntBits)
	}
	return dag.Type(lane.Bits() * lanes)
}

// pack returns the integer that has the bits of some lanes, the first lowest.
// The lanes are frozen, so that one that is poison does not spoil the others.
func (b *Builder) pack(lanes []dag.SDValue) dag.SDValue {
	g, lane := b.g, b.g.TypeOf(lanes[0])
	if len(lanes) == 1 {
		return b.asInt(lanes[0])
	}
	t := b.packedType(lane, len(lanes))
	packed := g.Const(t, 0)
	for i, v := range lanes {
		if g.At(v).Op != dag.Undef {
			v = g.Unary(dag.ZExt, t, b.asInt(g.Unary(dag.Freeze, lane, v)))
			packed = g.Binary(dag.Or, packed, g.WithConst(dag.Shl, v, int64(i*lane.Bits())))
		}
	}
	return packed
}

// unpack is the reverse of pack.
func (b *Builder) unpack(packed dag.SDValue, t ir.Type) []dag.SDValue {
	g, lane, start := b.g, b.scalarType(t), len(b.pieces)
	for i := range max(t.Lanes(), 1) {
		v := g.Unary(dag.Trunc, dag.Type(lane.Bits()), g.WithConst(dag.Srl, packed, int64(i*lane.Bits())))
		b.one(g.Unary(dag.Bitcast, lane, v))
	}
	return b.pieces[start:]
}

// packLeaf is pack for the pieces of a leaf, which may be lazy.
func (b *Builder) packLeaf(t ir.Type, pieces []dag.SDValue) dag.SDValue {
	lanes := make([]dag.SDValue, len(pieces))
	for i, p := range pieces {
		lanes[i] = b.solid(p, b.scalarType(t))
	}
	return b.pack(lanes)
}
