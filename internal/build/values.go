package build

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// scalarType returns the type of a scalar, or of a vector's lanes.
func (b *Builder) scalarType(t ir.Type) dag.Type {
	switch t.Kind() {
	case ir.KindInt:
		return dag.Type(t.IntBits())
	case ir.KindPtr:
		return b.Word
	case ir.KindFloat:
		return dag.F32
	case ir.KindDouble:
		return dag.F64
	case ir.KindHalf, ir.KindBFloat, ir.KindFP128:
		return floatTypes[t.Kind()]
	case ir.KindFP80:
		if b.Floats.X87 {
			return extended
		}
	}
	b.refuse("values of type %s are not supported", b.f.Types.String(t))
	return 0
}

// piece is a scalar inside a value.
type piece struct {
	typ    dag.Type
	offset int64
}

// piecesOf lists the pieces of a type. The result is good until the next call.
func (b *Builder) piecesOf(t ir.Type) []piece {
	b.layout = b.layout[:0]
	for _, leaf := range b.leavesOf(t) {
		typ := b.scalarType(leaf.Type)
		for lane := range max(leaf.Type.Lanes(), 1) {
			b.layout = append(b.layout, piece{typ, leaf.Offset + int64(lane*typ.Bits()/8)})
		}
	}
	return b.layout
}

// leavesOf lists the leaves of a type. The result is good until the next call.
func (b *Builder) leavesOf(t ir.Type) []ir.Leaf {
	if t == ir.Void {
		return nil
	}
	b.leaves = b.f.Types.Leaves(t, b.leaves[:0])
	return b.leaves
}

// partsOf returns the legal type in which a piece crosses blocks, and how many of those it takes.
func (b *Builder) partsOf(t dag.Type) (dag.Type, int) {
	switch {
	case b.Legal&t.Set() != 0:
		return t, 1
	case t.Bits() <= 32:
		return dag.I32, 1
	}
	return b.Word, (t.Bits() + int(b.Word) - 1) / int(b.Word)
}

func (b *Builder) asInt(v dag.SDValue) dag.SDValue {
	if t := b.g.TypeOf(v); t.IsFloat() {
		return b.g.Unary(dag.Bitcast, dag.Type(t.Bits()), v)
	}
	return v
}

// part returns piece i of v in the width of t. extend says what lies above v, unless it is NoOp.
func (b *Builder) part(v dag.SDValue, t dag.Type, i int, extend dag.Op) dag.SDValue {
	switch from := b.g.TypeOf(v); {
	case from == t:
		return v
	case from.IsVector() && t.IsVector():
		return b.g.As(t, v)
	case from.IsVector():
		return b.g.Extract(b.g.As(from.WithLanes(t), v), i)
	}
	v = b.asInt(v)
	width := dag.Type(t.Bits())
	if extend != dag.NoOp {
		v = b.g.Unary(extend, dag.Type(min(abi.AlignUp(int64(b.g.TypeOf(v)), int64(width)), ir.MaxIntBits)), v)
	}
	if v = b.g.Part(width, v, i); t.IsFloat() {
		return b.g.Unary(dag.Bitcast, t, v)
	}
	return v
}

// join is the reverse of part.
func (b *Builder) join(t dag.Type, parts []dag.SDValue) dag.SDValue {
	if b.g.TypeOf(parts[0]) == t {
		return parts[0]
	}
	if from := b.g.TypeOf(parts[0]); from.IsVector() {
		return b.g.As(t, parts[0])
	} else if t.IsVector() {
		return b.g.As(t, b.gather(parts, t.WithLanes(from)))
	}
	for i, part := range parts {
		parts[i] = b.asInt(part)
	}
	v := b.g.Join(dag.Type(t.Bits()), parts)
	if t.IsFloat() {
		return b.g.Unary(dag.Bitcast, t, v)
	}
	return v
}

// extensionOf returns what lies above a piece in a register: a truth value is always 0 or 1.
func extensionOf(t dag.Type) dag.Op {
	if t == dag.I1 {
		return dag.ZExt
	}
	return dag.NoOp
}

func (b *Builder) addRoot(v dag.SDValue, p pendingRoot) {
	b.g.Roots, b.pending = append(b.g.Roots, v), append(b.pending, p)
}

// export makes pieces available to the blocks after this one, and returns the first of their exports.
func (b *Builder) export(pieces ...dag.SDValue) int32 {
	first := int32(len(b.exports))
	for _, v := range pieces {
		t := b.g.TypeOf(v)
		legal, n := b.partsOf(t)
		for i := range n {
			b.addRoot(b.part(v, legal, i, extensionOf(t)), pendingRoot{index: int32(len(b.exports))})
			b.exports = append(b.exports, export{})
		}
	}
	return first
}

// imported returns the piece that starts at an export, and the export after it.
func (b *Builder) imported(t dag.Type, first int32) (dag.SDValue, int32) {
	legal, n := b.partsOf(t)
	start := len(b.pieces)
	for i := range int32(n) {
		b.pieces = append(b.pieces, b.importPart(legal, &b.exports[first+i]))
	}
	v := b.join(t, b.pieces[start:])
	b.pieces = b.pieces[:start]
	return v, first + int32(n)
}

func (b *Builder) importPart(legal dag.Type, e *export) dag.SDValue {
	if legal.IsInt() && e.Zeros|e.Ones == legal.Mask() {
		return b.g.Const(legal, int64(e.Ones))
	}
	return b.g.Reg(legal, e.reg, e.Known)
}

// one returns v as a run of pieces.
func (b *Builder) one(v dag.SDValue) []dag.SDValue {
	b.pieces = append(b.pieces, v)
	return b.pieces[len(b.pieces)-1:]
}

// all returns a copy of some pieces, which is the last in b.pieces.
func (b *Builder) all(pieces []dag.SDValue) []dag.SDValue {
	b.pieces = append(b.pieces, pieces...)
	return b.pieces[len(b.pieces)-len(pieces):]
}

// remember notes the value of v in this DAG. The pieces must be the last in b.pieces.
func (b *Builder) remember(v ir.Value, pieces []dag.SDValue) {
	state := &b.values[v]
	state.stamp, state.first, state.count = b.stamp, int32(len(b.pieces)-len(pieces)), int32(len(pieces))
}

func (b *Builder) define(v ir.Value, pieces []dag.SDValue) {
	if b.remember(v, pieces); b.homes != nil {
		b.watch(v, pieces)
	}
	if state := &b.values[v]; state.flags&exported != 0 {
		state.home = b.export(b.toUnits(b.f.Insts[v].Type, pieces)...)
	}
}

// scalar returns the value of v, which has one piece.
func (b *Builder) scalar(v ir.Value) dag.SDValue {
	if v.IsConst() {
		if in := &b.f.Consts[^v]; in.Op == ir.ConstInt {
			return b.g.Const(dag.Type(in.Type.IntBits()), in.Imm)
		}
	} else if state := &b.values[v]; state.stamp == b.stamp {
		if piece := b.pieces[state.first]; !isLazy(piece) {
			return piece
		}
	} else if t := b.f.Insts[v].Type; state.flags&sunk == 0 && (t == ir.Ptr || t == ir.I32 || t == ir.I64 && b.Word == dag.I64) {
		piece := b.importPart(b.scalarType(t), &b.exports[state.home])
		state.stamp, state.first, state.count, b.pieces = b.stamp, int32(len(b.pieces)), 1, append(b.pieces, piece)
		return piece
	}
	return b.value(v)[0]
}

// value returns the pieces of v in this DAG, as nodes.
func (b *Builder) value(v ir.Value) []dag.SDValue {
	pieces := b.lanes(v)
	if b.MaxVector == 0 || !slices.ContainsFunc(pieces, isLazy) {
		return pieces
	}
	pieces = b.all(pieces)
	for i, p := range b.piecesOf(b.f.Def(v).Type) {
		pieces[i] = b.solid(pieces[i], p.typ)
	}
	return pieces
}

// lanes returns the pieces of v in this DAG, which may be lazy.
func (b *Builder) lanes(v ir.Value) []dag.SDValue {
	in := b.f.Def(v)
	if v.IsConst() {
		return b.constant(in, v)
	}
	state, start := &b.values[v], len(b.pieces)
	var pieces []dag.SDValue
	switch {
	case state.stamp == b.stamp:
		return b.pieces[state.first : state.first+state.count]
	case state.flags&sunk != 0:
		pieces = b.evaluate(in, v)
	case in.Type.IsAggregate() || in.Type.Lanes() != 0:
		next := state.home
		for _, p := range b.unitsOf(in.Type) {
			var unit dag.SDValue
			unit, next = b.imported(p.typ, next)
			b.one(unit)
		}
		units := b.pieces[start:]
		start = len(b.pieces)
		for _, leaf := range b.leavesOf(in.Type) {
			units = b.fromUnits(leaf.Type, units)
		}
		pieces = b.pieces[start:]
	default:
		piece, _ := b.imported(b.scalarType(in.Type), state.home)
		pieces = b.one(piece)
	}
	b.remember(v, pieces)
	return pieces
}

func (b *Builder) constant(in *ir.Inst, v ir.Value) []dag.SDValue {
	start := len(b.pieces)
	switch in.Op {
	case ir.ConstInt, ir.ConstFloat:
		return b.one(b.g.Const(b.scalarType(in.Type), in.Imm))
	case ir.ConstWide:
		return b.one(b.g.WideConst(b.scalarType(in.Type), b.f.Words[in.Imm:]))
	case ir.GlobalAddr:
		return b.one(b.symbol(ir.GlobalID(in.Imm)))
	case ir.Zero:
		for _, p := range b.piecesOf(in.Type) {
			b.one(b.g.Const(p.typ, 0))
		}
	case ir.Undef, ir.Poison:
		for _, p := range b.piecesOf(in.Type) {
			b.one(b.g.Undef(p.typ))
		}
	case ir.Aggregate:
		for _, arg := range b.f.Args(in) {
			end := len(b.pieces)
			element := b.value(arg)
			b.pieces = append(b.pieces[:end], element...)
		}
	default:
		return b.evaluate(in, v)
	}
	return b.pieces[start:]
}

func (b *Builder) symbol(id ir.GlobalID) dag.SDValue {
	global := &b.f.Module.Globals[id]
	n := dag.SDNode{Op: dag.Symbol, Type: b.Word, Ref: mir.MakeRef(mir.RefGlobal, int(id))}
	switch {
	case global.TLS != ir.NotThreadLocal:
		return b.threadLocal(id)
	case !global.DSOLocal && (b.PIC || b.GotForExterns), global.Linkage == ir.ExternWeak && (b.PIC || b.PCRelative):
		n.Op = dag.GotSymbol
	case global.Kind == ir.Variable && global.Defined && (global.Linkage == ir.External || global.Linkage.IsLocal()):
		n.Imm = int64(global.Align)
	}
	return b.g.Make(&n)
}
