package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// intrinsicOps has the intrinsics that are one node.
var intrinsicOps = [ir.NumIntrinsics]dag.Op{
	ir.SMin: dag.SMin, ir.SMax: dag.SMax, ir.UMin: dag.UMin, ir.UMax: dag.UMax,
	ir.BSwap: dag.BSwap, ir.BitReverse: dag.BitReverse, ir.CtPop: dag.Ctpop, ir.FShl: dag.Fshl, ir.FShr: dag.Fshr,
	ir.SAddSat: dag.SAddSat, ir.UAddSat: dag.UAddSat, ir.SSubSat: dag.SSubSat, ir.USubSat: dag.USubSat,
	ir.FAbs: dag.FAbs, ir.CopySign: dag.CopySign, ir.Sqrt: dag.FSqrt, ir.FMA: dag.FMA,
}

// overflowOps has each checked operation's value and test.
var overflowOps = map[ir.Intrinsic][2]dag.Op{
	ir.SAddOverflow: {dag.Add, dag.SAddO}, ir.UAddOverflow: {dag.Add, dag.Carry},
	ir.SSubOverflow: {dag.Sub, dag.SSubO}, ir.USubOverflow: {dag.Sub, dag.Borrow},
	ir.SMulOverflow: {dag.Mul, dag.SMulO}, ir.UMulOverflow: {dag.Mul, dag.UMulO},
}

var reductionOps = map[ir.Intrinsic]dag.Op{
	ir.ReduceAdd: dag.Add, ir.ReduceMul: dag.Mul, ir.ReduceAnd: dag.And, ir.ReduceOr: dag.Or, ir.ReduceXor: dag.Xor,
	ir.ReduceSMin: dag.SMin, ir.ReduceSMax: dag.SMax, ir.ReduceUMin: dag.UMin, ir.ReduceUMax: dag.UMax,
	ir.ReduceFAdd: dag.FAdd, ir.ReduceFMul: dag.FMul,
}

func (b *Builder) intrinsic(in *ir.Inst) []dag.SDValue {
	switch id := ir.Intrinsic(in.Imm); {
	case id < ir.MemCpy:
		return b.query(in, id)
	case id >= ir.MaskedLoad && id <= ir.CompressStore:
		return b.masked(in, id)
	case id >= ir.GetRounding && id <= ir.ResetFPMode:
		return b.environment(in, id)
	case id >= ir.ReturnAddressSlot && id <= ir.SegmentCopy:
		return b.machineIntrinsic(in, id)
	case id == ir.OfTarget:
		return b.targetIntrinsic(in)
	case id <= ir.DebugTrap:
		return b.systemIntrinsic(in, id)
	case id >= ir.SAddOverflow && id <= ir.UMulOverflow:
		return b.checked(in, overflowOps[id])
	case id == ir.Frexp, id == ir.Modf, id == ir.SinCos, id == ir.SinCosPi:
		return b.twoResults(in, id)
	case id >= ir.ReduceAdd:
		return b.one(b.reduce(in, id))
	}
	if lanes := b.vectorIntrinsic(in); lanes != nil {
		return b.all(lanes)
	}
	return b.eachPiece(in, (*Builder).intrinsicLane)
}

// query builds the intrinsics that matter mostly to the optimiser.
func (b *Builder) query(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	g, args := b.g, b.f.Args(in)
	switch id {
	case ir.Identity:
		return b.all(b.lanes(args[0]))
	case ir.ThreadPointer:
		return b.one(b.threadPointer())
	case ir.TypeID:
		return b.one(b.g.Const(b.scalarType(in.Type), b.typeNumber(b.f.Args(in)[0])))
	case ir.Allowed:
		return b.one(g.Const(dag.I1, 1))
	case ir.LeadingZeroLanes:
		return b.one(b.leadingZeroLanes(in))
	case ir.IsConstant:
		return b.one(g.Const(dag.I1, 0))
	case ir.ObjectSize: // unknown: the least or the greatest size, as asked
		return b.one(g.Const(b.scalarType(in.Type), ^b.f.Def(args[1]).Imm))
	case ir.LoadRelative:
		base := b.scalar(args[0])
		offset := b.load(dag.I32, b.indexed(base, b.scalar(args[1]), 1), 0, naturalAccess(dag.I32), false)
		return b.one(b.indexed(base, offset, 1))
	}
	return b.eachPiece(in, func(b *Builder, _ *ir.Inst, t dag.Type, operands [3]dag.SDValue) dag.SDValue {
		return b.g.Binary(dag.And, operands[0], b.g.Unary(dag.ZExt, t, operands[1])) // ptrmask
	})
}

func (b *Builder) systemIntrinsic(in *ir.Inst, id ir.Intrinsic) []dag.SDValue {
	arg := func(i int) dag.SDValue { return b.scalar(b.f.Args(in)[i]) }
	if in.Flags&ir.NoLibrary != 0 {
		b.withoutLibrary(id, arg(0), arg(1), arg(2), accessOf(in))
		return nil
	}
	switch id {
	case ir.MemCpy, ir.MemMove:
		b.copyBytes(arg(0), arg(1), arg(2), accessOf(in), id == ir.MemMove)
	case ir.MemSet:
		b.fillBytes(arg(0), arg(1), arg(2), accessOf(in))
	case ir.VAStart:
		b.Convention.StartVarArgs((*vaMemory)(b), &b.params, arg(0))
	case ir.VACopy:
		b.copyBytes(arg(0), arg(1), b.g.Const(b.Word, b.VAListSize), naturalAccess(b.Word), false)
	case ir.StackSave:
		return b.one(b.readRegister(dag.GetSP))
	case ir.StackRestore:
		b.setStackPointer(arg(0))
	case ir.FrameAddress, ir.ReturnAddress:
		return b.one(b.walkFrames(b.f.Def(b.f.Args(in)[0]).Imm, id == ir.ReturnAddress))
	case ir.Prefetch:
		if b.selector.HasIntrinsic(id.String()) {
			b.selector.Intrinsic(id.String(), dag.State, []dag.SDValue{arg(0), arg(1), arg(2), arg(3)})
		}
	case ir.Trap:
		b.effect(dag.SDNode{Op: dag.Trap})
	case ir.DebugTrap:
		b.effect(dag.SDNode{Op: dag.DebugTrap})
	}
	return nil
}

const maxFrameDepth = 1000

// walkFrames follows frame records, each a saved frame pointer below a return address.
func (b *Builder) walkFrames(depth int64, wantReturn bool) dag.SDValue {
	if depth < 0 || depth > maxFrameDepth {
		b.refuse("the depth of a frame is past the limit of %d", maxFrameDepth)
	}
	frame, access := b.readRegister(dag.GetFP), naturalAccess(b.Word)
	for range depth {
		frame = b.load(b.Word, frame, b.FrameRecord, access, false)
	}
	if wantReturn {
		return b.load(b.Word, frame, b.FrameRecord+int64(b.Word)/8, access, false)
	}
	return frame
}

func (b *Builder) checked(in *ir.Inst, ops [2]dag.Op) []dag.SDValue {
	g, args := b.g, b.f.Args(in)
	x, y := b.value(args[0]), b.value(args[1])
	for i := range x {
		b.one(g.Binary(ops[0], x[i], y[i]))
	}
	carry := dag.SDValue(0)
	if ops[1] == dag.Carry || ops[1] == dag.Borrow {
		carry = g.Const(dag.Bool, 0)
	}
	for i := range x {
		b.one(b.fromBool(g.Node(ops[1], dag.Bool, x[i], y[i], carry)))
	}
	return b.pieces[len(b.pieces)-2*len(x):]
}

func (b *Builder) reduce(in *ir.Inst, id ir.Intrinsic) dag.SDValue {
	result := b.reduceLanes(in, reductionOps[id])
	if result != 0 {
		return result
	}
	for _, arg := range b.f.Args(in) {
		for _, lane := range b.value(arg) {
			switch {
			case result == 0:
				result = lane
			case in.Type.IsFloat():
				result = b.reduceFloats(in, result, lane)
			default:
				result = b.g.Binary(reductionOps[id], result, lane)
			}
		}
	}
	return result
}

func (b *Builder) intrinsicLane(in *ir.Inst, t dag.Type, operands [3]dag.SDValue) dag.SDValue {
	g, id, x, y := b.g, ir.Intrinsic(in.Imm), operands[0], operands[1]
	if id >= ir.FAbs {
		return b.floatIntrinsic(in, t, operands)
	}
	if b.selector.HasIntrinsic(id.String()) {
		if v := b.selector.Intrinsic(id.String(), t, operands[:in.Args.Len]); v != 0 {
			return v
		}
	}
	if op := intrinsicOps[id]; op != dag.NoOp {
		return g.Make(&dag.SDNode{Op: op, Type: t, Promises: promises(in.Flags), Args: operands})
	}
	switch id {
	case ir.Abs:
		return g.Unary(dag.Abs, t, x)
	case ir.Ctlz, ir.Cttz:
		op := dag.Ctlz + dag.Op(id-ir.Ctlz)
		if !g.IsConst(y, 0) {
			op += dag.CtlzNZ - dag.Ctlz
		}
		return g.Unary(op, t, x)
	case ir.SMulFix, ir.UMulFix, ir.SMulFixSat, ir.UMulFixSat, ir.SDivFix, ir.UDivFix, ir.SDivFixSat, ir.UDivFixSat:
		return b.fixedPoint(id, x, y, g.At(operands[2]).Imm)
	case ir.CarrylessMul:
		return b.carrylessProduct(x, y)
	case ir.SCmp:
		return g.Unary(dag.SExt, t, g.Binary(dag.Sub, b.compare(x, y, cond.SGT), b.compare(x, y, cond.SLT)))
	case ir.UCmp:
		return g.Unary(dag.SExt, t, g.Binary(dag.Sub, b.compare(x, y, cond.UGT), b.compare(x, y, cond.ULT)))
	case ir.UShlSat:
		shifted := g.Binary(dag.Shl, x, y)
		return g.Select(b.compare(g.Binary(dag.Srl, shifted, y), x, cond.EQ), shifted, g.Const(t, -1))
	}
	// This is sshl.sat.
	shifted := g.Binary(dag.Shl, x, y)
	limit := g.Binary(dag.Xor, g.WithConst(dag.Sra, x, int64(t)-1), b.greatest(t, true))
	return g.Select(b.compare(g.Binary(dag.Sra, shifted, y), x, cond.EQ), shifted, limit)
}

// greatest returns the greatest integer of a type.
func (b *Builder) greatest(t dag.Type, signed bool) dag.SDValue {
	if !signed {
		return b.g.Const(t, -1)
	}
	if t == dag.I1 {
		return b.g.Const(t, 0)
	}
	return b.g.WithConst(dag.Srl, b.g.Const(t, -1), 1)
}
