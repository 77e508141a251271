package arm

import (
	"github.com/llc-go/llc-go/internal/mir"
)

// The records of mode 6 come in groups, as insts_vector_memory.rules lists them.
const (
	firstPlain6, firstWriting6 = opVLD1d, opVLD1dpost
	firstOneLane, firstFields  = opVLD1dup8d, opVLD2dup
	firstDouble, firstDoubled  = opVLD3q, opVLD3qpost
)

func isMode6(op mir.Opcode) bool {
	return op >= firstPlain6 && op < firstWriting6 || op >= firstDouble && op < firstDoubled
}

// bytesMoved returns the size of an access of mode 6 that does not yet write its base back.
func bytesMoved(f *mir.Func, in *mir.Inst) int64 {
	if in.Op >= firstOneLane && in.Op < firstFields {
		const recordsForEachWidth = opVLD1dup16d - opVLD1dup8d
		return 1 << ((in.Op - firstOneLane) / recordsForEachWidth)
	}
	var registers, bytes, width int64
	for _, op := range f.Ops(in) {
		switch {
		case op.Kind == mir.KindImm && width == 0:
			width = op.Imm / 8
		case op.Kind == mir.KindReg && f.ClassOf(op.Reg) != classGpr && op.Role.IsDef() == in.Is(mir.MayLoad):
			registers, bytes = registers+1, bytes+int64(f.Target.Classes[f.ClassOf(op.Reg)].Size)
		}
	}
	if in.Op >= firstFields && in.Op < firstWriting6 {
		return registers * width
	}
	return bytes
}

// displacement is a register plus a constant.
type displacement struct {
	base   mir.Reg
	offset int64
}

// sumOf returns what an instruction adds a constant to, if it does.
func sumOf(f *mir.Func, in *mir.Inst) (displacement, bool) {
	if in.Op != opADD && in.Op != opADD2 && in.Op != opADDRESS {
		return displacement{}, false
	}
	ops := f.Ops(in)
	if in.Op == opADDRESS {
		// No virtual register has so high a number as a slot gets here.
		return displacement{^mir.Reg(ops[1].Ref), ops[1].Imm}, true
	}
	return displacement{ops[1].Reg, ops[2].Imm}, ops[2].Kind == mir.KindImm
}

// writeBackWindow is how far from an access of mode 6 the addition that it can make is sought.
const writeBackWindow = 48

// writeBack has each access of mode 6 in a block compute the address just past it, if some instruction
// nearby does; or else its base plus a register. So a row of accesses needs no additions between.
func writeBack(f *mir.Func, b mir.BlockID, sums []displacement) {
	for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
		in := &f.Insts[id]
		if sum, ok := sumOf(f, in); ok {
			sums[f.Ops(in)[0].Reg-mir.FirstVirtual] = sum
		}
		if !isMode6(in.Op) || !addressOf(f, in).Reg.IsVirtual() {
			continue
		}
		base := addressOf(f, in).Reg
		end := sums[base-mir.FirstVirtual]
		if end.base == mir.NoReg {
			end.base = base
		}
		end.offset += bytesMoved(f, in)
		if add := findSum(f, id, end, displacement{base, bytesMoved(f, in)}); add != 0 {
			sums[f.Ops(&f.Insts[add])[0].Reg-mir.FirstVirtual] = end
			absorbSum(f, id, add, mir.NoReg)
		} else if add, step := findStride(f, id, base); add != 0 && in.Op < firstDouble {
			absorbSum(f, id, add, step)
		}
	}
}

// findSum returns an addition near an access that gives its end, said in either of two ways, and that can take its place.
func findSum(f *mir.Func, access mir.InstID, end, same displacement) mir.InstID {
	gives := func(id mir.InstID) bool {
		sum, ok := sumOf(f, &f.Insts[id])
		return ok && (sum == end || sum == same)
	}
	for id, n := f.Insts[access].Next, 0; id != 0 && n < writeBackWindow; id, n = f.Insts[id].Next, n+1 {
		if gives(id) {
			return id
		}
	}
	for id, n := f.Insts[access].Prev, 0; id != 0 && n < writeBackWindow; id, n = f.Insts[id].Prev, n+1 {
		if gives(id) && canWait(f, id, access) {
			return id
		}
	}
	return 0
}

// canWait reports whether nothing reads an instruction's result up to a later one, that included.
func canWait(f *mir.Func, id, until mir.InstID) bool {
	result := f.Ops(&f.Insts[id])[0].Reg
	for ; until != id; until = f.Insts[until].Prev {
		if mentions(f, until, result) {
			return false
		}
	}
	return true
}

// findStride returns the next and last use of a base nearby, if that adds a register which exists at the access already.
func findStride(f *mir.Func, access mir.InstID, base mir.Reg) (add mir.InstID, step mir.Reg) {
	if add = nextMention(f, access, base); f.Insts[add].Op != opADD || nextMention(f, add, base) != 0 {
		return 0, mir.NoReg
	}
	ops := f.Ops(&f.Insts[add])
	if step = ops[1].Reg ^ ops[2].Reg ^ base; ops[2].Kind != mir.KindReg || step == base || !step.IsVirtual() {
		return 0, mir.NoReg
	}
	for id := add; id != f.Insts[access].Prev; id = f.Insts[id].Prev {
		if defines(f, id, step) {
			return 0, mir.NoReg
		}
	}
	return add, step
}

// absorbSum makes an access define the result of an addition, by adding a register or else its own size.
func absorbSum(f *mir.Func, access, add mir.InstID, step mir.Reg) {
	in, sum := &f.Insts[access], f.Ops(&f.Insts[add])[0].Reg
	f.Remove(add)
	if in.Op >= firstDouble {
		in.Op, f.Ops(in)[0].Reg = in.Op+firstDoubled-firstDouble, sum
		return
	}
	var room [16]mir.Operand
	ops := append(append(room[:0], mir.DefOf(sum)), f.Ops(in)...)
	for i := range ops {
		if ops[i].Role == mir.UseTied {
			ops[i].With++
		}
	}
	base := &ops[len(ops)-1]
	*base = mir.Operand{Kind: mir.KindReg, Role: mir.UseTied, Reg: base.Reg}
	become(f, access, in.Op+firstWriting6-firstPlain6, append(ops, mir.Operand{Kind: mir.KindAddress, Index: step})...)
}
