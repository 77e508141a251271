package build

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// operand is the lanes of a vector. Without a type, it is one node that serves for all lanes.
type operand struct {
	lanes []dag.SDValue
	typ   dag.Type
}

func single(v dag.SDValue) operand { return operand{lanes: []dag.SDValue{v}} }

func (b *Builder) splat(k int64, lane dag.Type, n int) operand {
	return operand{slices.Repeat([]dag.SDValue{b.g.Const(lane, k)}, n), lane}
}

// groups yields, for as many lanes at a time as fit registers, their place and the type of their result.
// It gathers each operand into args. A register may have more lanes than the group.
func (b *Builder) groups(result dag.Type, operands []operand, args []dag.SDValue, visit func(start, n int, t dag.Type)) {
	widest, total := result.Bits(), 0
	for _, o := range operands {
		if o.typ != 0 {
			widest, total = max(widest, o.typ.Bits()), len(o.lanes)
		}
	}
	for start, n := 0, 0; start < total; start += n {
		n = min(total-start, b.MaxVector/widest)
		for i, o := range operands {
			if args[i] = o.lanes[0]; o.typ != 0 {
				args[i] = b.gatherAll(o.lanes[start:start+n], o.typ)
			}
		}
		t, _ := b.registerFor(result, n)
		visit(start, n, t)
	}
}

// apply returns the lanes of an operation, which it does on scalars wherever the target cannot on vectors.
func (b *Builder) apply(op dag.Op, p dag.Promise, result dag.Type, operands ...operand) (lanes []dag.SDValue) {
	var args [3]dag.SDValue
	b.groups(result, operands, args[:], func(start, n int, t dag.Type) {
		node := dag.SDNode{Op: op, Promises: p, Type: t, Args: args}
		if op == dag.Select || b.selector.Vectorizes(&node) {
			lanes = b.appendLanes(lanes, b.g.Make(&node), result, n)
			return
		}
		for i := start; i < start+n; i++ {
			node = dag.SDNode{Op: op, Promises: p, Type: result}
			for j, o := range operands {
				node.Args[j] = b.solid(o.lanes[i%len(o.lanes)], o.typ)
			}
			lanes = append(lanes, b.applyToScalars(&node))
		}
	})
	return lanes
}

func (b *Builder) applyToScalars(n *dag.SDNode) dag.SDValue {
	g, x, y, z := b.g, n.Args[0], n.Args[1], n.Args[2]
	switch n.Op {
	case dag.Compare:
		return g.Unary(dag.SExt, n.Type, b.fromBool(b.compare(x, y, cond.Code(g.At(z).Imm))))
	case dag.FCompare:
		return g.Unary(dag.SExt, n.Type, b.fromBool(g.Node(dag.FSetCC, dag.Bool, x, y, z)))
	case dag.FMA:
		return b.fuse(n)
	case dag.Blend:
		return g.Select(b.toBool(b.fromBool(x)), y, z)
	}
	return g.Make(n)
}

// resize truncates integer lanes, or extends them with op.
func (b *Builder) resize(lanes []dag.SDValue, from, to dag.Type, op dag.Op) []dag.SDValue {
	switch {
	case from == to:
		return lanes
	case !slices.ContainsFunc(lanes, isLazy):
		resized := make([]dag.SDValue, len(lanes))
		for i, p := range lanes {
			resized[i] = b.g.Unary(op, to, p)
		}
		return resized
	case from > to:
		return b.resize(b.narrow(lanes, from), from/2, to, op)
	}
	t, n := b.registerFor(to, len(lanes))
	if to > 2*from && !b.selector.Vectorizes(&dag.SDNode{Op: op, Type: t, Args: [3]dag.SDValue{b.gatherAll(lanes[:n], from)}}) {
		lanes, from = b.resize(lanes, from, to/2, op), to/2
	}
	return b.apply(op, 0, to, operand{lanes, from})
}

// narrowSize is the size of the vectors that Narrow takes.
const narrowSize = 128

// narrow halves the width of integer lanes.
func (b *Builder) narrow(lanes []dag.SDValue, from dag.Type) (narrowed []dag.SDValue) {
	t := dag.Vector(from, narrowSize)
	for group := range slices.Chunk(lanes, 2*t.Lanes()) {
		first := min(len(group), t.Lanes())
		v := b.g.Node(dag.Narrow, t.WithLanes(from/2), b.gather(group[:first], t), b.gather(group[first:], t), 0)
		narrowed = b.appendLanes(narrowed, v, from/2, len(group))
	}
	return narrowed
}

// vectorOperand returns the lanes of a value that vector registers hold.
func (b *Builder) vectorOperand(v ir.Value) operand {
	t := b.f.Def(v).Type
	if t.Lanes() == 0 {
		return single(b.scalar(v))
	}
	return operand{b.lanes(v), b.laneOf(t)}
}

// vectorOperation returns the lanes of an instruction on vectors, or nil if it is better done piece by piece.
func (b *Builder) vectorOperation(in *ir.Inst) []dag.SDValue {
	args := b.f.Args(in)
	first := b.f.Def(args[0]).Type
	to, from := b.laneOf(in.Type), b.laneOf(b.f.Def(args[len(args)-1]).Type)
	if to == 0 || from == 0 {
		return nil
	}
	if isFloatOp[in.Op] && b.needsLowering(in) {
		return b.shortLanes(in)
	}
	x, op, p := b.vectorOperand(args[0]), plainOps[in.Op], promises(in.Flags)
	toTruths, fromTruths, n := in.Type.Scalar() == ir.I1, first.Scalar() == ir.I1, in.Type.Lanes()
	switch {
	case in.Op == ir.Freeze:
		return b.freezeLanes(x.lanes)
	case in.Op == ir.Select:
		return b.selectLanes(x, b.vectorOperand(args[1]), b.vectorOperand(args[2]), toTruths)
	case fromTruths && op >= dag.And && op <= dag.Xor:
		y := b.lanes(args[1])
		lane := maskLane(x.lanes, maskLane(y, to))
		return b.asTruths(b.apply(op, 0, lane, operand{b.asMask(x.lanes, lane), lane}, operand{b.asMask(y, lane), lane}))
	case fromTruths && op == dag.SExt:
		return b.asMask(x.lanes, to)
	case fromTruths && op == dag.ZExt:
		return b.apply(dag.And, 0, to, operand{b.asMask(x.lanes, to), to}, b.splat(1, to, n))
	case fromTruths:
		return nil
	case in.Op == ir.ICmp:
		return b.asTruths(b.apply(dag.Compare, 0, from, x, b.vectorOperand(args[1]), single(b.g.Const(dag.Cond, in.Imm))))
	case in.Op == ir.FCmp && in.Imm != 0 && cond.Float(in.Imm).Invert() != 0:
		return b.asTruths(b.apply(dag.FCompare, p, dag.Type(from.Bits()), x, b.vectorOperand(args[1]), single(b.g.Const(dag.Cond, in.Imm))))
	case toTruths && op == dag.Trunc:
		return b.asTruths(b.spreadLowBit(x))
	case toTruths:
		return nil
	case op == dag.Trunc, op == dag.ZExt, op == dag.SExt:
		if lanes := b.upperProduct(in); lanes != nil {
			return lanes
		}
		return b.resize(x.lanes, from, to, op)
	case (op == dag.SToF || op == dag.UToF) && from < dag.I32:
		return b.apply(dag.SToF, 0, to, operand{b.resize(x.lanes, from, dag.I32, dag.ZExt+dag.UToF-op), dag.I32})
	case (op == dag.FToS || op == dag.FToU) && to < dag.I32:
		return b.resize(b.apply(dag.FToS, 0, dag.I32, x), dag.I32, to, dag.Trunc)
	case len(args) == 1:
		return b.apply(op, p, to, x)
	}
	return b.apply(op, p, to, x, b.vectorOperand(args[1]))
}

// upperProduct returns the lanes of a trunc that keeps the upper half of a product of extended vectors, or nil.
// It is no rule, because the DAG has the wide product already split into registers, and a pattern cannot say which half a `part` takes.
func (b *Builder) upperProduct(trunc *ir.Inst) []dag.SDValue {
	// An instruction whose value this DAG has computed has its operands here too.
	local := func(v ir.Value, ops ...ir.Op) []ir.Value {
		if in := b.f.Def(v); slices.Contains(ops, in.Op) && !v.IsConst() && b.values[v].flags&exported == 0 && b.values[v].stamp == b.stamp {
			return b.f.Args(in)
		}
		return nil
	}
	shift, lane := local(b.f.Args(trunc)[0], ir.LShr, ir.AShr), b.laneOf(trunc.Type)
	isOtherAmount := func(p dag.SDValue) bool { return isLazy(p) || !b.g.IsConst(p, int64(lane)) }
	if trunc.Op != ir.Trunc || lane != dag.I16 || shift == nil || slices.ContainsFunc(b.lanes(shift[1]), isOtherAmount) {
		return nil
	}
	factors := local(shift[0], ir.Mul)
	if factors == nil {
		return nil
	}
	extension := b.f.Def(factors[0]).Op
	x, y := local(factors[0], ir.ZExt, ir.SExt), local(factors[1], extension)
	if x == nil || y == nil || b.f.Def(x[0]).Type != trunc.Type || b.f.Def(y[0]).Type != trunc.Type || b.laneOf(b.f.Def(shift[0]).Type) < 2*lane {
		return nil
	}
	op := dag.MulHU
	if extension == ir.SExt {
		op = dag.MulHS
	}
	if t, _ := b.registerFor(lane, trunc.Type.Lanes()); !b.selector.Vectorizes(&dag.SDNode{Op: op, Type: t, Args: [3]dag.SDValue{b.g.Undef(t)}}) {
		return nil
	}
	return b.apply(op, 0, lane, b.vectorOperand(x[0]), b.vectorOperand(y[0]))
}

// spreadLowBit returns lanes that are all ones where those of x are odd.
func (b *Builder) spreadLowBit(x operand) []dag.SDValue {
	one := b.splat(1, x.typ, len(x.lanes))
	return b.apply(dag.Sub, 0, x.typ, b.splat(0, x.typ, len(x.lanes)), operand{b.apply(dag.And, 0, x.typ, x, one), x.typ})
}

func (b *Builder) freezeLanes(lanes []dag.SDValue) []dag.SDValue {
	frozen := make([]dag.SDValue, len(lanes))
	for i, p := range lanes {
		switch r := referenceOf(p); {
		case isLazy(p):
			b.appendLanes(frozen[:i], b.g.Unary(dag.Freeze, b.g.TypeOf(r.vector), r.vector), dag.I8, 1)
			frozen[i] = reference{referenceOf(frozen[i]).vector, r.offset, r.size}.piece()
		case b.g.At(p).Op == dag.Undef:
			frozen[i] = b.g.Const(b.g.TypeOf(p), 0)
		default:
			frozen[i] = b.g.Unary(dag.Freeze, b.g.TypeOf(p), p)
		}
	}
	return frozen
}

func (b *Builder) selectLanes(test, x, y operand, ofTruths bool) []dag.SDValue {
	if ofTruths {
		lane := maskLane(test.lanes, maskLane(x.lanes, maskLane(y.lanes, x.typ)))
		return b.asTruths(b.selectLanes(test, operand{b.asMask(x.lanes, lane), lane}, operand{b.asMask(y.lanes, lane), lane}, false))
	}
	if test.typ == 0 {
		return b.apply(dag.Select, 0, x.typ, single(b.toBool(test.lanes[0])), x, y)
	}
	lane := dag.Type(x.typ.Bits())
	return b.apply(dag.Blend, 0, x.typ, operand{b.asMask(test.lanes, lane), lane}, x, y)
}

// vectorIntrinsic is vectorOperation for an intrinsic that works on each lane alone.
func (b *Builder) vectorIntrinsic(in *ir.Inst) []dag.SDValue {
	id, lane := ir.Intrinsic(in.Imm), b.laneOf(in.Type)
	if lane == 0 || in.Type.Scalar() == ir.I1 || b.f.Def(b.f.Args(in)[0]).Type != in.Type || b.needsLowering(in) {
		return nil
	}
	var operands []operand
	for _, arg := range b.f.Args(in) {
		if b.f.Def(arg).Type == in.Type {
			operands = append(operands, b.vectorOperand(arg))
		}
	}
	if lanes := b.byTable(id.String(), lane, operands); lanes != nil && len(operands) == int(in.Args.Len) {
		return lanes
	}
	switch op := intrinsicOps[id]; {
	case op != dag.NoOp:
		return b.apply(op, promises(in.Flags), lane, operands...)
	case id == ir.Abs:
		return b.apply(dag.Abs, 0, lane, operands...)
	case id == ir.Ctlz, id == ir.Cttz:
		return b.apply(dag.Ctlz+dag.Op(id-ir.Ctlz), 0, lane, operands...)
	case id == ir.FMulAdd:
		p := promises(in.Flags) | dag.Contract
		return b.apply(dag.FAdd, p, lane, operand{b.apply(dag.FMul, p, lane, operands[:2]...), lane}, operands[2])
	}
	return nil
}

// byTable returns the lanes of an intrinsic for which the target has rules, or else nil.
func (b *Builder) byTable(name string, lane dag.Type, operands []operand) (lanes []dag.SDValue) {
	if !b.selector.HasIntrinsic(name) {
		return nil
	}
	args, complete := make([]dag.SDValue, len(operands)), true
	b.groups(lane, operands, args, func(_, n int, t dag.Type) {
		v := b.selector.Intrinsic(name, t, args)
		lanes, complete = b.appendLanes(lanes, v, lane, n), complete && v != 0
	})
	if !complete {
		return nil
	}
	return lanes
}

// reduceLanes folds a vector in halves, or returns 0 if that is not allowed or does not pay.
func (b *Builder) reduceLanes(in *ir.Inst, op dag.Op) dag.SDValue {
	args := b.f.Args(in)
	t := b.f.Def(args[len(args)-1]).Type
	lane, n := b.laneOf(t), t.Lanes()
	if lane == 0 || op == dag.NoOp || isCarried(t.Kind()) || lane.IsFloat() && in.Flags&ir.Reassoc == 0 {
		return 0
	}
	g, lanes := b.g, b.lanes(args[len(args)-1])
	if t.Scalar() == ir.I1 {
		if packed := b.packSigns(lanes); packed != 0 && op == dag.And {
			return b.fromBool(b.compare(packed, g.Const(dag.Type(n), -1), cond.EQ))
		} else if packed != 0 && op == dag.Or {
			return b.fromBool(b.compare(packed, g.Const(dag.Type(n), 0), cond.NE))
		}
		return 0
	}
	for ; n > 1; n = len(lanes) {
		half := 1 << (bits.Len(uint(n-1)) - 1)
		folded := b.apply(op, promises(in.Flags), lane, operand{lanes[:n-half], lane}, operand{lanes[half:], lane})
		lanes = append(folded, lanes[n-half:half]...)
	}
	if len(args) > 1 {
		return g.Binary(op, b.scalar(args[0]), b.solid(lanes[0], lane))
	}
	return b.solid(lanes[0], lane)
}

// packSigns returns truth values as the bits of an integer, or 0 if the target has no instruction for that.
func (b *Builder) packSigns(truths []dag.SDValue) dag.SDValue {
	g, t := b.g, dag.Type(len(truths))
	lane := maskLane(truths, 0)
	for ; lane >= dag.I8; lane /= 2 {
		register, _ := b.registerFor(lane, len(truths))
		if b.selector.Vectorizes(&dag.SDNode{Op: dag.SignBits, Type: dag.I32, Args: [3]dag.SDValue{g.Undef(register)}}) {
			break
		}
	}
	if lane < dag.I8 {
		return 0
	}
	packed, lanes := g.Const(t, 0), b.asMask(truths, lane)
	for start, n := 0, 0; start < len(lanes); start += n {
		var register dag.Type
		register, n = b.registerFor(lane, len(lanes)-start)
		signs := g.Unary(dag.ZExt, t, g.Unary(dag.SignBits, dag.I32, b.gather(lanes[start:start+n], register)))
		packed = g.Binary(dag.Or, packed, g.WithConst(dag.Shl, signs, int64(start)))
	}
	return packed
}

// unitsOf lists the types of the units of t: its scalars, and the registers of its vectors.
// The result is good until the next call, or one of piecesOf.
func (b *Builder) unitsOf(t ir.Type) []piece {
	if b.layout = b.layout[:0]; t == ir.Ptr || t.IsScalarInt() {
		b.layout = append(b.layout, piece{typ: b.scalarType(t)})
		return b.layout
	}
	for _, leaf := range b.leavesOf(t) {
		lane := b.laneOf(leaf.Type)
		for left := max(leaf.Type.Lanes(), 1); left > 0; {
			typ, n := b.scalarType(leaf.Type), 1
			if lane != 0 {
				typ, n = b.registerFor(lane, left)
			}
			b.layout, left = append(b.layout, piece{typ: typ}), left-n
		}
	}
	return b.layout
}

// toUnits returns the units that hold the pieces of a value.
func (b *Builder) toUnits(t ir.Type, pieces []dag.SDValue) (units []dag.SDValue) {
	if b.MaxVector == 0 || !t.IsAggregate() && t.Lanes() == 0 && !isLazy(pieces[0]) {
		return pieces
	}
	for _, leaf := range b.leavesOf(t) {
		lanes := pieces[:max(leaf.Type.Lanes(), 1)]
		units, pieces = b.appendUnits(units, leaf.Type, lanes), pieces[len(lanes):]
	}
	return units
}

func (b *Builder) appendUnits(units []dag.SDValue, leaf ir.Type, lanes []dag.SDValue) []dag.SDValue {
	lane := b.laneOf(leaf)
	if lane != 0 && leaf.Scalar() == ir.I1 {
		lanes = b.asMask(lanes, lane)
	}
	for n := 1; len(lanes) > 0; lanes = lanes[n:] {
		if t := b.scalarType(leaf); lane == 0 {
			units = append(units, b.solid(lanes[0], t))
		} else {
			t, n = b.registerFor(lane, len(lanes))
			units = append(units, b.gather(lanes[:n], t))
		}
	}
	return units
}

// fromUnits is the reverse of toUnits for one leaf. It appends to b.pieces, and returns the units that are left.
func (b *Builder) fromUnits(leaf ir.Type, units []dag.SDValue) []dag.SDValue {
	lane := b.laneOf(leaf)
	for left, n := max(leaf.Lanes(), 1), 1; left > 0; left, units = left-n, units[1:] {
		if lane == 0 {
			b.one(units[0])
		} else {
			_, n = b.registerFor(lane, left)
			b.pieces = b.appendLanes(b.pieces, units[0], lane, n)
		}
	}
	return units
}
