package arm

import (
	"slices"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
)

// How many instructions a search for a partner passes.
const (
	pairWindow = 6
	stepWindow = 24
)

// merge joins accesses of neighbouring words, and then each addition to a base with the last access from it.
// It also readies vectors for the allocator.
func (s instructionSet) merge(f *mir.Func) {
	if needsArranging(f) {
		sums := make([]displacement, len(f.Classes))
		for _, b := range f.Order {
			writeBack(f, b, sums)
		}
		arrangeParts(f)
	}
	for _, b := range f.Order {
		bases, firstStep := uint64(0), mir.InstID(0) // the first has a bit for each register that an access reads, modulo 64
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			switch in := &f.Insts[id]; {
			case in.Props&(mir.MayLoad|mir.MayStore) != 0 && !in.Is(mir.IsCall):
				for i := in.First; i < in.First+int32(in.NumOps); i++ {
					if op := &f.Operands[i]; !op.Role.IsDef() {
						bases |= 1<<(op.Reg%64) | 1<<(op.Index%64)
					}
				}
				if (in.Op == opLDR || in.Op == opSTR) && in.Is(mir.WordAligned) {
					s.pairUp(f, id)
				}
			case firstStep == 0 && isStep(in.Op):
				firstStep = id
			}
		}
		for id, next := firstStep, mir.InstID(0); id != 0 && bases != 0; id = next {
			in := &f.Insts[id]
			if next = in.Next; isStep(in.Op) && bases>>(f.Operands[in.First+1].Reg%64)&1 != 0 {
				s.foldStep(f, id)
			}
		}
	}
}

// needsArranging reports whether f has parts of registers, tables or accesses of mode 6.
func needsArranging(f *mir.Func) bool {
	if !slices.ContainsFunc(f.Classes, func(c mir.ClassID) bool { return c >= classVd }) {
		return false
	}
	for i := range f.Insts {
		if op := f.Insts[i].Op; op == mir.OpSplit || op == mir.OpJoin || mayHaveRun(op) || isMode6(op) {
			return true
		}
	}
	return false
}

func isStep(op mir.Opcode) bool { return op == opADD || op == opSUB || op == opADD2 }

// become gives an instruction another opcode and other operands.
func become(f *mir.Func, id mir.InstID, op mir.Opcode, operands ...mir.Operand) {
	in := &f.Insts[id]
	in.Op, in.Props, in.First, in.NumOps = op, in.Props|f.Target.Descs[op].Props, int32(len(f.Operands)), uint16(len(operands))
	f.Operands = append(f.Operands, operands...)
}

func (s instructionSet) canPair(f *mir.Func, in *mir.Inst) bool {
	a := addressOf(f, in)
	return in.Props&(mir.WordAligned|mir.SideEffects) == mir.WordAligned && a.Index == mir.NoReg && (a.Ref != 0 || s.pairReach().Has(a.Imm))
}

// pairUp joins a load with a later one, or a store with an earlier one, so that no value has to exist sooner than it does.
func (s instructionSet) pairUp(f *mir.Func, id mir.InstID) {
	in := &f.Insts[id]
	op, barrier := opLDRD, mir.MayStore|mir.SideEffects
	if in.Op == opSTR {
		op, barrier = opSTRD, barrier|mir.MayLoad
	}
	for at, n := id, 0; n < pairWindow; n++ {
		if op == opLDRD {
			at = f.Insts[at].Next
		} else {
			at = f.Insts[at].Prev
		}
		other := &f.Insts[at]
		if other.Op == in.Op && s.canPair(f, other) && s.canPair(f, in) {
			low, high := f.Ops(in), f.Ops(other)
			if low[1].Imm > high[1].Imm {
				low, high = high, low
			}
			if low[1].Reg == high[1].Reg && low[1].Ref == high[1].Ref && low[1].Imm+4 == high[1].Imm {
				if op == opLDRD && s.keepsPairBase {
					low[0].Role = mir.DefEarly
				}
				become(f, id, op, low[0], high[0], low[1])
				f.Remove(at)
				return
			}
		}
		if at == 0 || other.Is(barrier) {
			return
		}
	}
}

// indexedForms has the pre-indexed and the post-indexed form of each access.
var indexedForms = [...]struct{ plain, pre, post mir.Opcode }{
	{opLDR, opLDRpre, opLDRpost}, {opLDRB, opLDRBpre, opLDRBpost}, {opLDRH, opLDRHpre, opLDRHpost},
	{opLDRSB, opLDRSBpre, opLDRSBpost}, {opLDRSH, opLDRSHpre, opLDRSHpost},
	{opSTR, opSTRpre, opSTRpost}, {opSTRB, opSTRBpre, opSTRBpost}, {opSTRH, opSTRHpre, opSTRHpost},
}

func mentions(f *mir.Func, id mir.InstID, r mir.Reg) bool {
	in := &f.Insts[id]
	for i := in.First; i < in.First+int32(in.NumOps); i++ {
		if op := &f.Operands[i]; op.Reg == r || op.Index == r {
			return true
		}
	}
	return false
}

// nextMention returns the next instruction nearby that names r, or 0.
func nextMention(f *mir.Func, id mir.InstID, r mir.Reg) mir.InstID {
	for range stepWindow {
		if id = f.Insts[id].Next; id == 0 || mentions(f, id, r) {
			return id
		}
	}
	return 0
}

// foldStep makes an addition part of an access, if those two are the last uses of its base nearby.
// Should the base live on after all, a copy takes the addition's place.
func (s instructionSet) foldStep(f *mir.Func, id mir.InstID) {
	in := &f.Insts[id]
	ops := f.Ops(in)
	sum, base, y := ops[0].Reg, ops[1].Reg, ops[2]
	if y.Index != mir.NoReg || !base.IsVirtual() {
		return
	}
	step := mir.Operand{Kind: mir.KindAddress, Index: y.Reg, Shift: y.Shift, Imm: y.Imm}
	if in.Op == opSUB {
		if step.Imm = -step.Imm; y.Kind != mir.KindImm {
			step.Shift |= mir.Negate
		}
	}
	switch access, isLater := lastAccess(f, id, sum, base, step.Index); {
	case access == 0:
	case s.index(f, access, sum, base, step):
		f.Remove(id)
	case isLater && f.Insts[access].Is(mir.MayLoad|mir.MayStore) && !f.Insts[access].Is(mir.IsCall|mir.Terminator):
		// After the access, the sum can at least take the register of the base.
		f.Remove(id)
		f.Insert(in.Block, f.Insts[access].Next, id)
	}
}

// lastAccess returns the instruction to which an addition can move, to be the last use of its base; or 0.
func lastAccess(f *mir.Func, add mir.InstID, sum, base, amount mir.Reg) (at mir.InstID, isLater bool) {
	if at := nextMention(f, add, base); at != 0 {
		for between := at; between != add; between = f.Insts[between].Prev {
			if mentions(f, between, sum) {
				return 0, false
			}
		}
		if nextMention(f, at, base) != 0 {
			return 0, false
		}
		return at, true
	}
	for at, n := f.Insts[add].Prev, 0; at != 0 && n < stepWindow; at, n = f.Insts[at].Prev, n+1 {
		if amount != mir.NoReg && defines(f, at, amount) {
			return 0, false
		} else if mentions(f, at, base) {
			return at, false
		}
	}
	return 0, false
}

func defines(f *mir.Func, id mir.InstID, r mir.Reg) bool {
	for _, op := range f.Ops(&f.Insts[id]) {
		if op.Reg == r && op.Role.IsDef() {
			return true
		}
	}
	return false
}

// index has an access also compute sum = base + step, if its address is the base or that sum, and reports whether it did.
func (s instructionSet) index(f *mir.Func, id mir.InstID, sum, base mir.Reg, step mir.Operand) bool {
	if op := f.Insts[id].Op; op == opVLDR32 || op == opVSTR32 || op == opVLDR64 || op == opVSTR64 {
		return indexFloat(f, id, sum, base, step)
	}
	if s.thumb && (step.Index != mir.NoReg || !addrmode.ReachThumbStep.Has(step.Imm)) {
		return false
	}
	in := &f.Insts[id]
	for _, forms := range indexedForms {
		if forms.plain != in.Op {
			continue
		}
		value, a, op := f.Ops(in)[0], *addressOf(f, in), forms.pre
		if reach, _ := s.reachOf(in.Op); a.Reg != base || value.Reg == base || !reach.Has(step.Imm) ||
			reach != addrmode.ReachAM2 && step.Shift.Amount() != 0 {
			return false
		}
		if a == mir.AddressOf(base, 0) {
			op = forms.post
		} else if a.Reg = mir.NoReg; a != step {
			return false
		}
		tied := mir.Operand{Kind: mir.KindReg, Role: mir.UseTied, Reg: base}
		if in.Is(mir.MayStore) {
			become(f, id, op, mir.DefOf(sum), value, tied, step)
		} else {
			tied.With = 1
			become(f, id, op, value, mir.DefOf(sum), tied, step)
		}
		return true
	}
	return false
}

// indexFloat is index for VFP, which can only step past what it has moved.
func indexFloat(f *mir.Func, id mir.InstID, sum, base mir.Reg, step mir.Operand) bool {
	in := &f.Insts[id]
	load, store, size := opVLDR32post, opVSTR32post, int64(4)
	if in.Op == opVLDR64 || in.Op == opVSTR64 {
		load, store, size = opVLDR64post, opVSTR64post, 8
	}
	if step.Index != mir.NoReg || step.Imm != size || *addressOf(f, in) != mir.AddressOf(base, 0) {
		return false
	}
	value, tied := f.Ops(in)[0], mir.Operand{Kind: mir.KindReg, Role: mir.UseTied, Reg: base}
	if in.Is(mir.MayStore) {
		become(f, id, store, mir.DefOf(sum), value, tied)
	} else {
		tied.With = 1
		become(f, id, load, value, mir.DefOf(sum), tied)
	}
	return true
}

// splitStoresOfBase undoes each indexed store whose value has come to share the register of its base.
func (s instructionSet) splitStoresOfBase(f *mir.Func) {
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			in := &f.Insts[id]
			if in.NumOps != 4 || !in.Is(mir.MayStore) || f.Ops(in)[0].Reg != f.Ops(in)[1].Reg {
				continue
			}
			for _, forms := range indexedForms {
				if op := f.Insts[id].Op; op == forms.pre || op == forms.post {
					s.splitStore(f, id, forms.plain, op == forms.pre)
				}
			}
		}
	}
}

func (s instructionSet) splitStore(f *mir.Func, id mir.InstID, plain mir.Opcode, isPre bool) {
	in := f.Insts[id]
	base, step := f.Ops(&in)[0].Reg, f.Ops(&in)[3]
	after, address := frame.Inserter{Func: f, Block: in.Block, Before: in.Next}, mir.AddressOf(base, 0)
	if isPre {
		address, address.Reg = step, base
	}
	become(f, id, plain, mir.UseOf(base), address)
	amount := mir.Operand{Kind: mir.KindShifted, Reg: step.Index, Shift: step.Shift &^ mir.Negate}
	switch {
	case step.Index == mir.NoReg:
		s.addConstant(after, base, base, step.Imm)
	case step.Shift&mir.Negate != 0:
		after.Add(opSUB, mir.DefOf(base), mir.UseOf(base), amount)
	default:
		after.Add(opADD, mir.DefOf(base), mir.UseOf(base), amount)
	}
}
