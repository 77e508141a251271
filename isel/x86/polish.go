package x86

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
)

// polish makes the choices that depend on the registers, or on whether the flags are free.
func polish(f *mir.Func) {
	for _, b := range f.Order {
		dropResultExtension(f, b)
		flagsLive := false
		for id := f.Blocks[b].Last; id != 0; id = f.Insts[id].Prev {
			in := &f.Insts[id]
			switch in.Op {
			case opMOV32i, opMOV64i:
				if f.Ops(in)[1].Imm == 0 && !flagsLive {
					in.Op, in.NumOps, in.Props = opZERO, 1, mir.WritesFlags
				}
			case opADD32, opADD64:
				if ops := f.Ops(in); ops[0].Reg != ops[1].Reg {
					placeSum(f, id, flagsLive)
				}
			}
			flagsLive = mopt.FlagsLiveBefore(&f.Insts[id], flagsLive)
		}
	}
}

// dropResultExtension removes an extension of the result whose new bits the caller ignores.
func dropResultExtension(f *mir.Func, b mir.BlockID) {
	exit := &f.Insts[f.Blocks[b].Last]
	if exit.Op != opRET || f.ResultBits == 0 {
		return
	}
	for id := exit.Prev; id != 0; id = f.Insts[id].Prev {
		in := &f.Insts[id]
		ops := f.Ops(in)
		if !slices.ContainsFunc(ops, func(op mir.Operand) bool { return op.Reg == rax || op.Index == rax }) && !in.Is(mir.IsCall) {
			continue
		}
		extends := in.Op == opMOVZX8 && f.ResultBits <= 8 || in.Op == opMOVZX16
		if extends && ops[0].Reg == rax && ops[1].Kind == mir.KindReg {
			if in.Op = opMOV32; ops[1].Reg == rax {
				f.Remove(id)
			}
		}
		return
	}
}

// placeSum rewrites an ADD whose result is not in the register of its first operand.
func placeSum(f *mir.Func, id mir.InstID, flagsLive bool) {
	in := &f.Insts[id]
	ops, lea, move, load := f.Ops(in), opLEA32, opMOV32, opLOAD32
	if in.Op == opADD64 {
		lea, move, load = opLEA64, opMOV64, opLOAD64
	}
	d, x, y := ops[0].Reg, mir.UseOf(ops[1].Reg), ops[2]
	ops[1].Reg = d
	switch {
	case y.Kind == mir.KindReg && y.Reg == d:
		ops[2] = x
	case y.Kind == mir.KindAddress && (y.Reg == d || y.Index == d):
		ops[2], in.Props = x, in.Props&^(mir.MayLoad|mir.MayTrap)
		f.Insert(in.Block, id, f.NewInst(load, in.Src, mir.DefOf(d), y))
	case flagsLive || y.Kind == mir.KindAddress:
		f.Insert(in.Block, id, f.NewInst(move, in.Src, mir.DefOf(d), x))
	default:
		ops[1] = mir.Operand{Kind: mir.KindAddress, Reg: x.Reg, Index: y.Reg, Imm: y.Imm}
		if x.Reg == rbp || x.Reg == r13 { // which would need a displacement as the base
			if y.Kind == mir.KindReg {
				ops[1].Reg, ops[1].Index = y.Reg, x.Reg
			}
		}
		in.Op, in.NumOps, in.Props = lea, 2, 0
	}
}
