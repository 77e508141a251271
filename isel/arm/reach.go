package arm

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
)

// addConstant adds the instructions that make d = base + k, with no other register. Each
// step moves the same way, so the stack pointer never passes its goal.
func addConstant(at frame.Inserter, d, base mir.Reg, k int64) {
	k = int64(int32(k))
	if k == 0 && d != base {
		at.Add(opMOV, mir.DefOf(d), mir.UseOf(base))
	}
	op := opADD
	if k < 0 {
		op, k = opSUB, -k
	}
	for ; k != 0; base = d {
		step := k & (0xff << (bits.TrailingZeros64(uint64(k)) &^ 1))
		at.Add(op, mir.DefOf(d), mir.UseOf(base), mir.ImmOf(int64(int32(step))))
		k -= step
	}
}

// reachPair is the offsets of two words, which may take an instruction each.
var reachPair = addrmode.Reach{Min: -2047, Max: 2047, Step: 1}

// reachOf returns the offsets that the address of an instruction can have. That is its last operand.
// Max is a mask, and Min its negation.
func reachOf(op mir.Opcode) (addrmode.Reach, bool) {
	switch op {
	case opLDR, opLDRB, opSTR, opSTRB:
		return addrmode.ReachAM2, true
	case opLDRH, opLDRSB, opLDRSH, opSTRH:
		return addrmode.ReachAM3, true
	case opVLDR32, opVLDR64, opVSTR32, opVSTR64:
		return addrmode.ReachAM5, true
	case opLDRD, opSTRD:
		return reachPair, true
	}
	return addrmode.Reach{}, false
}

func addressOf(f *mir.Func, in *mir.Inst) *mir.Operand { return &f.Ops(in)[in.NumOps-1] }

func isOutOfReach(f *mir.Func, in *mir.Inst) bool {
	if in.Op == opADDRESS {
		offset := addressOf(f, in).Imm
		return offset != int64(int32(offset)) || !isImmediate(max(offset, -offset))
	}
	reach, isAccess := reachOf(in.Op)
	return isAccess && !reach.Has(addressOf(f, in).Imm)
}

// bringInReach splits each frame offset that its instruction cannot encode. saved is what the prologue saves.
func bringInReach(f *mir.Func, p *frame.Plan, saved mir.Units) {
	const core = 1<<16 - 1
	usable, analysed := (f.Target.CallClobbers&^unit(lr)|saved)&core&^f.Reserved, false
	for _, b := range f.Order {
		id := f.Blocks[b].First
		for id != 0 && !isOutOfReach(f, &f.Insts[id]) {
			id = f.Insts[id].Next
		}
		if id == 0 {
			continue
		}
		if !analysed {
			p.Live.Compute(f)
			analysed = true
		}
		live := p.Live.LiveOut(b)
		for id = f.Blocks[b].Last; id != 0; {
			previous := f.Insts[id].Prev
			if live = mopt.LiveBefore(f, &f.Insts[id], live); isOutOfReach(f, &f.Insts[id]) {
				splitOffset(frame.Inserter{Func: f, Block: b, Before: id}, usable&^live)
			}
			id = previous
		}
	}
}

// splitOffset moves most of an offset into one of the registers that are free ahead of its instruction.
func splitOffset(at frame.Inserter, free mir.Units) {
	f := at.Func
	in := f.Insts[at.Before]
	a := *addressOf(f, &in)
	if in.Op == opADDRESS {
		addConstant(at, f.Ops(&in)[0].Reg, a.Reg, a.Imm)
		f.Remove(at.Before)
		return
	}
	scratch := r0 + mir.Reg(bits.TrailingZeros64(uint64(free)))
	if free == 0 {
		// A register is borrowed. This is no load of a core register, whose own would be free.
		scratch = r0
		for slices.ContainsFunc(f.Ops(&in), func(op mir.Operand) bool { return op.Reg == scratch }) {
			scratch++
		}
		at.Add(opPUSH, mir.ImmOf(int64(unit(scratch))))
		frame.Inserter{Func: f, Block: at.Block, Before: in.Next}.Add(opPOP, mir.ImmOf(int64(unit(scratch))))
		if a.Reg == sp {
			a.Imm += 4
		}
	}
	reach, _ := reachOf(in.Op)
	near := max(a.Imm, -a.Imm) & reach.Max
	if a.Imm < 0 {
		near = -near
	}
	addConstant(at, scratch, a.Reg, a.Imm-near)
	*addressOf(f, &in) = mir.AddressOf(scratch, near)
}
