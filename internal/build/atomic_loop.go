package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// contended is the guess at how often another thread gets between a load and its cmpxchg.
const contended = 1.0 / 16

// updateInLoop repeats a cmpxchg until it succeeds, and returns the value that it replaced. It ends the
// current DAG and leaves another begun. The first load need not be atomic, since it is only a guess.
func (b *Builder) updateInLoop(a *atomicAccess, address dag.SDValue) dag.SDValue {
	loop, done := b.newBlock(), b.newBlock()
	param := int32(len(b.exports))
	legal, n := b.partsOf(a.typ)
	b.out.Blocks[loop].Params = mir.Span{Start: int32(len(b.out.Regs)), Len: int32(n)}
	for range n {
		reg := b.selector.NewReg(legal)
		b.exports, b.out.Regs = append(b.exports, export{reg, dag.Unknown}), append(b.out.Regs, reg)
	}
	enter := func(guess dag.SDValue, prob float32) {
		b.addEdge(loop, prob)
		b.pass(b.one(guess), param, true)
	}
	enter(b.load(a.typ, address, 0, int64(a.Align)|dag.Volatile, false), 1)
	b.end()

	b.begin(loop)
	guess, _ := b.imported(a.typ, param)
	old, stored := b.compareExchange(a, b.atomicOperand(a, 0), guess, b.updated(a, guess))
	result := b.export(old)
	b.addEdge(done, 1-contended)
	enter(old, contended)
	b.effect(dag.SDNode{Op: dag.BrCond, Args: [3]dag.SDValue{stored}})
	b.end()

	b.begin(done)
	old, _ = b.imported(a.typ, result)
	return old
}

// updated returns the bits that an update stores in place of old.
func (b *Builder) updated(a *atomicAccess, old dag.SDValue) dag.SDValue {
	if a.Update < ir.UpdateFAdd {
		return b.updatedInteger(a.Update, old, b.atomicOperand(a, 1))
	}
	// The lanes go through the instruction or the intrinsic that the update is named for.
	like := ir.Inst{Op: ir.CallIntrinsic, Type: a.Type.Scalar(), Args: ir.Span{Start: a.Args.Start + 1, Len: 1}, Pos: a.Pos}
	operand, lanes := b.value(b.f.Args(a.Inst)[1]), b.unpack(old, a.Type)
	for i, x := range lanes {
		t, operands := b.g.TypeOf(x), [3]dag.SDValue{x, operand[i]}
		if a.Update <= ir.UpdateFSub {
			like.Op = ir.FAdd + ir.Op(a.Update-ir.UpdateFAdd)
			lanes[i] = b.operation(&like, t, operands)
		} else {
			like.Imm = int64([...]ir.Intrinsic{ir.MaxNum, ir.MinNum, ir.Maximum, ir.Minimum}[a.Update-ir.UpdateFMax])
			like.Args = ir.Span{Start: a.Args.Start, Len: 2}
			lanes[i] = b.intrinsicLane(&like, t, operands)
		}
	}
	return b.pack(lanes)
}

var updateOps = [ir.NumUpdates]dag.Op{
	ir.UpdateAdd: dag.Add, ir.UpdateSub: dag.Sub, ir.UpdateAnd: dag.And, ir.UpdateOr: dag.Or, ir.UpdateXor: dag.Xor,
	ir.UpdateMax: dag.SMax, ir.UpdateMin: dag.SMin, ir.UpdateUMax: dag.UMax, ir.UpdateUMin: dag.UMin, ir.UpdateUSubSat: dag.USubSat,
}

func (b *Builder) updatedInteger(u ir.Update, old, x dag.SDValue) dag.SDValue {
	g := b.g
	switch u {
	case ir.UpdateXchg:
		return x
	case ir.UpdateNand:
		return g.WithConst(dag.Xor, g.Binary(dag.And, old, x), -1)
	case ir.UpdateUIncWrap:
		return g.Select(b.compare(old, x, cond.UGE), g.Const(g.TypeOf(x), 0), g.WithConst(dag.Add, old, 1))
	case ir.UpdateUDecWrap: // 0 wraps to the greatest number, and so gives x too
		return g.Binary(dag.UMin, g.WithConst(dag.Add, old, -1), x)
	case ir.UpdateUSubCond:
		return g.Select(b.compare(old, x, cond.UGE), g.Binary(dag.Sub, old, x), old)
	}
	return g.Binary(updateOps[u], old, x)
}
