package arm

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
	"github.com/llc-go/llc-go/internal/table"
)

// addConstant adds the instructions that make d = base + k, with no other register. Each
// step moves the same way, so the stack pointer never passes its goal. In Thumb, only SP can be added to SP.
func (s instructionSet) addConstant(at frame.Inserter, d, base mir.Reg, k int64) {
	k = int64(int32(k))
	if k == 0 && d != base {
		at.Add(opMOV, mir.DefOf(d), mir.UseOf(base))
	}
	op, sign := opADD, int64(1)
	if k < 0 {
		op, sign, k = opSUB, -1, -k
	}
	for ; k != 0; base = d {
		step := s.stepOf(k)
		switch {
		case !s.thumb:
			at.Add(op, mir.DefOf(d), mir.UseOf(base), mir.ImmOf(int64(int32(step))))
		case d == sp && step&^508 == 0:
			at.Add(opADDSP, mir.ImmOf(sign*step))
		default:
			at.Add(opADDRESS, mir.DefOf(d), mir.AddressOf(base, sign*step))
		}
		k -= step
	}
}

// stepOf returns a part of a positive constant that one instruction can add.
func (s instructionSet) stepOf(k int64) int64 {
	switch {
	case s.thumb && s.isImmediate(k):
		return k
	case s.thumb && k&0xfff != 0:
		return k & 0xfff
	}
	return k & (0xff << (bits.TrailingZeros64(uint64(k)) &^ 1))
}

func (s instructionSet) isImmediate(k int64) bool {
	if s.thumb {
		return table.EncodeThumbImm(uint32(k)) >= 0
	}
	return isImmediate(k)
}

// pairReach returns the offsets of two words, which on ARM may take an instruction each.
func (s instructionSet) pairReach() addrmode.Reach {
	if s.thumb {
		return addrmode.ReachAM5
	}
	return addrmode.Reach{Min: -2047, Max: 2047, Step: 1}
}

// reachOf returns the offsets that the address of an instruction can have. That is its last operand.
// Max and -Min are masks.
func (s instructionSet) reachOf(op mir.Opcode) (addrmode.Reach, bool) {
	words, halves := addrmode.ReachAM2, addrmode.ReachAM3
	if s.thumb {
		words, halves = addrmode.ReachThumb2, addrmode.ReachThumb2
	}
	switch op {
	case opLDR, opLDRB, opSTR, opSTRB:
		return words, true
	case opLDRH, opLDRSB, opLDRSH, opSTRH:
		return halves, true
	case opVLDR32, opVLDR64, opVLDRd, opVSTR32, opVSTR64, opVSTRd:
		return addrmode.ReachAM5, true
	case opVLDRq, opVSTRq:
		return addrmode.ReachQuad, true
	case opLDRD, opSTRD:
		return s.pairReach(), true
	}
	return addrmode.Reach{}, false
}

func addressOf(f *mir.Func, in *mir.Inst) *mir.Operand { return &f.Ops(in)[in.NumOps-1] }

func (s instructionSet) isOutOfReach(f *mir.Func, in *mir.Inst) bool {
	if in.Op == opADDRESS {
		offset := addressOf(f, in).Imm
		distance := max(offset, -offset)
		return offset != int64(int32(offset)) || !s.isImmediate(distance) && (!s.thumb || distance > 0xfff)
	}
	reach, isAccess := s.reachOf(in.Op)
	return isAccess && !reach.Has(addressOf(f, in).Imm)
}

// bringInReach splits each frame offset that its instruction cannot encode. saved is what the prologue saves.
func (s instructionSet) bringInReach(f *mir.Func, p *frame.Plan, saved mir.Units) (borrows []borrow) {
	const core = 1<<16 - 1
	usable, analysed := (f.Target.CallClobbers&^unit(lr)|saved)&core&^f.Reserved, false
	for _, b := range f.Order {
		id := f.Blocks[b].First
		for id != 0 && !s.isOutOfReach(f, &f.Insts[id]) {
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
			if live = mopt.LiveBefore(f, &f.Insts[id], live); s.isOutOfReach(f, &f.Insts[id]) {
				borrows = s.splitOffset(frame.Inserter{Func: f, Block: b, Before: id}, usable&^live, borrows)
			}
			id = previous
		}
	}
	return borrows
}

// borrow is the saving of a register around an instruction, where none is free.
type borrow struct{ push, pop mir.InstID }

// splitOffset moves most of an offset into one of the registers that are free ahead of its instruction.
func (s instructionSet) splitOffset(at frame.Inserter, free mir.Units, borrows []borrow) []borrow {
	f := at.Func
	in := f.Insts[at.Before]
	a := *addressOf(f, &in)
	if in.Op == opADDRESS {
		s.addConstant(at, f.Ops(&in)[0].Reg, a.Reg, a.Imm)
		f.Remove(at.Before)
		return borrows
	}
	if first := f.Ops(&in)[0]; first.Role == mir.DefEarly {
		free &^= unit(first.Reg)
	}
	scratch := r0 + mir.Reg(bits.TrailingZeros64(uint64(free)))
	if free == 0 {
		// A register is borrowed. This is no load of a core register, whose own would be free.
		scratch = r0
		for slices.ContainsFunc(f.Ops(&in), func(op mir.Operand) bool { return op.Reg == scratch }) {
			scratch++
		}
		list := mir.ImmOf(int64(unit(scratch)))
		borrows = append(borrows, borrow{at.Add(opPUSH, list), frame.Inserter{Func: f, Block: at.Block, Before: in.Next}.Add(opPOP, list)})
		if a.Reg == sp {
			a.Imm += 4
		}
	}
	reach, _ := s.reachOf(in.Op)
	near := a.Imm & reach.Max
	if a.Imm < 0 {
		near = -(-a.Imm & -reach.Min)
	}
	s.addConstant(at, scratch, a.Reg, a.Imm-near)
	*addressOf(f, &in) = mir.AddressOf(scratch, near)
	return borrows
}
