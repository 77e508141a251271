package thumb2

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
)

// Finish readies placed code for encoding. It turns each instruction with a condition of its own into
// predicated ones, puts those in IT blocks, and marks the instructions whose short forms may set the flags.
func Finish(f *mir.Func) {
	for _, b := range f.Order {
		joinZeroTest(f, f.Blocks[b].Last)
		predicated := false
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			if f.Insts[id].Is(mir.ReadsFlags) {
				predicate(f, id)
			}
			predicated = predicated || f.Insts[id].Pred != cond.Always
		}
		loosen(f, b)
		if predicated {
			addITs(f, b)
		}
	}
}

// lowRegisters are those that three bits can name.
const lowRegisters = 8

// joinZeroTest makes one record of a branch and the comparison with 0 before it.
func joinZeroTest(f *mir.Func, branch mir.InstID) {
	in := &f.Insts[branch]
	if in.Op != opBCC || f.Insts[in.Prev].Op != opCMP || f.Insts[in.Prev].Pred != cond.Always {
		return
	}
	compared, ops := f.Ops(&f.Insts[in.Prev]), f.Ops(in)
	if compared[1] == mir.ImmOf(0) && f.Target.Regs[compared[0].Reg].Number < lowRegisters && cond.Code(ops[0].Imm).Equality() {
		f.Remove(in.Prev)
		rewrite(f, branch, opCBZ, compared[0], ops[0], ops[1])
	}
}

func rewrite(f *mir.Func, id mir.InstID, op mir.Opcode, operands ...mir.Operand) {
	in := &f.Insts[id]
	in.Op, in.Props, in.First, in.NumOps = op, f.Target.Descs[op].Props, int32(len(f.Operands)), uint16(len(operands))
	f.Operands = append(f.Operands, operands...)
}

// plainForms has, for each record that ends in the old value and a condition, the one without those.
var plainForms = [...]mir.Opcode{
	opADDIF: opADD, opSUBIF: opSUB, opANDIF: opAND, opBICIF: opBIC, opRSBIF: opRSB, opORRIF: opORR, opEORIF: opEOR,
	opMVNIF: opMVN, opVNEGIF32: opVNEG32, opVNEGIF64: opVNEG64, opVSELECTq: opVMOVq,
}

// predicate moves an instruction's condition, if it has one, from its operands to Pred.
func predicate(f *mir.Func, id mir.InstID) {
	switch in := &f.Insts[id]; {
	case in.Op == opSELECT:
		expandSelect(f, id, opMOV)
	case in.Op == opVSELECT32:
		expandSelect(f, id, opVMOV32)
	case in.Op == opVSELECT64:
		expandSelect(f, id, opVMOV64)
	case int(in.Op) < len(plainForms) && plainForms[in.Op] != mir.OpNone:
		in.Op, in.Pred, in.NumOps = plainForms[in.Op], cond.Code(f.Ops(in)[in.NumOps-1].Imm), in.NumOps-2
	}
}

// expandSelect makes a predicated move for each value that is not in the result's register already.
func expandSelect(f *mir.Func, id mir.InstID, move mir.Opcode) {
	ops := f.Ops(&f.Insts[id])
	d, x, y, when := ops[0], ops[1], ops[2], cond.Code(ops[3].Imm)
	isThere := func(op *mir.Operand) bool { return op.Kind == mir.KindReg && op.Reg == d.Reg }
	if isThere(&x) {
		x, y, when = y, x, when.Invert()
	}
	if !isThere(&y) {
		other := f.Clone(id)
		f.Insert(f.Insts[id].Block, id, other)
		moveIf(f, other, move, d, y, when.Invert())
	}
	moveIf(f, id, move, d, x, when)
}

// shifts has the instructions that shift by a constant and by a register.
var shifts = [...][2]mir.Opcode{{opLSLi, opLSL}, {opLSRi, opLSR}, {opASRi, opASR}, {opRORi, opROR}}

func moveIf(f *mir.Func, id mir.InstID, move mir.Opcode, d, x mir.Operand, when cond.Code) {
	switch shift := shifts[x.Shift.Op()/mir.LSR]; {
	case x.Kind == mir.KindImm:
		rewrite(f, id, opMOVi, d, x)
	case x.Kind == mir.KindReg:
		rewrite(f, id, move, d, x)
	case x.Index == mir.NoReg:
		rewrite(f, id, shift[0], d, mir.UseOf(x.Reg), mir.ImmOf(int64(x.Shift.Amount())))
	default:
		rewrite(f, id, shift[1], d, mir.UseOf(x.Reg), mir.UseOf(x.Index))
	}
	f.Insts[id].Pred = when
}

// loosen gives WritesFlags to each instruction after which the flags are dead. That is what the directive loose asks.
func loosen(f *mir.Func, b mir.BlockID) {
	live := false
	for id := f.Blocks[b].Last; id != 0; id = f.Insts[id].Prev {
		in := &f.Insts[id]
		after := live
		if live = mopt.FlagsLiveBefore(in, after); !after && in.Pred == cond.Always {
			in.Props |= mir.WritesFlags
		}
	}
}

// maxITLength is the most instructions in an IT block.
const maxITLength = 4

// addITs opens a block before each run of instructions with one predicate or its opposite. One that jumps must be the last.
func addITs(f *mir.Func, b mir.BlockID) {
	for id := f.Blocks[b].First; id != 0; {
		first, when := id, f.Insts[id].Pred
		if when == cond.Always {
			id = f.Insts[id].Next
			continue
		}
		pattern, length := int64(0), 0
		for ended := false; !ended && length < maxITLength; length++ {
			in := &f.Insts[id]
			if in.Pred == when.Invert() {
				pattern |= 1 << (maxITLength - length)
			} else if in.Pred != when {
				break
			}
			id, ended = in.Next, in.Next == 0 || in.Is(mir.IsCall|mir.IsReturn|mir.WritesFlags)
		}
		test := mir.Operand{Kind: mir.KindCond, Imm: int64(when)}
		f.Insert(b, first, f.NewInst(opIT, f.Insts[first].Src, test, mir.ImmOf(pattern|1<<(maxITLength-length))))
	}
}
