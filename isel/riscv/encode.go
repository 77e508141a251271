package riscv

import (
	"debug/elf"
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// conditions has the funct3 and the suffix of each branch, and whether its operands change places.
var conditions = [cond.NumCodes]struct {
	funct3  uint32
	suffix  string
	swapped bool
}{
	cond.EQ: {0, "eq", false}, cond.NE: {1, "ne", false},
	cond.SLT: {4, "lt", false}, cond.SGE: {5, "ge", false}, cond.SGT: {4, "gt", true}, cond.SLE: {5, "le", true},
	cond.ULT: {6, "ltu", false}, cond.UGE: {7, "geu", false}, cond.UGT: {6, "gtu", true}, cond.ULE: {7, "leu", true},
}

type encoder struct {
	*emit.Emitter
	*processor
}

func (e encoder) Directive(id int, args *[table.MaxDirectiveArgs]mir.Operand) int64 {
	switch id {
	case directiveShorten:
		last := len(e.Code) - 4
		w := binary.LittleEndian.Uint32(e.Code[last:])
		e.Code = e.Code[:last]
		e.write(w)
	case directiveItype, directiveStype:
		e.access(uint32(args[0].Imm|args[1].Imm<<12), number(args[2].Reg), &args[3], id == directiveStype)
	case directiveFromPc:
		d := number(args[2].Reg)
		e.Relocate(uint32(args[0].Imm), args[3].Ref, 0)
		e.AppendCode(uint64(majorAuipc|d<<7), 4)
		e.RelocateToCode(uint32(elf.R_RISCV_PCREL_LO12_I), 4)
		e.AppendCode(uint64(uint32(args[1].Imm)|d<<7|d<<15), 4)
	case directiveNearThread:
		e.nearThread(number(args[0].Reg), args[1].Ref)
	case directiveConstant:
		e.constant(number(args[0].Reg), args[1].Imm)
	case directiveComparison:
		c, x, y := &conditions[args[2].Imm], number(args[0].Reg), number(args[1].Reg)
		if c.swapped {
			x, y = y, x
		}
		return int64(y<<8 | x<<3 | c.funct3)
	case directiveLabel:
		if e.relax {
			e.RelocateBranch(uint32(args[0].Imm))
		}
	case directiveCallee:
		e.Relocate(uint32(elf.R_RISCV_CALL_PLT), args[0].Ref, 0)
		e.allowRelaxing()
	}
	return 0
}

// write appends an instruction that has no relocation.
func (e encoder) write(w uint32) {
	if e.has(featureC) {
		if short := compress(word(w), e.wordSize == 8); short != 0 {
			e.AppendCode(uint64(short), 2)
			return
		}
	}
	e.AppendCode(uint64(w), 4)
}

func (e encoder) allowRelaxing() {
	if e.relax {
		e.Relocate(uint32(elf.R_RISCV_RELAX), 0, 0)
	}
}

// upper20 returns the operand of the LUI to which the low 12 bits of k are added.
func upper20(k int64) uint32 { return uint32(k+0x800) >> 12 }

// baseOf returns the register to which an instruction adds the low part of its address.
func (e encoder) baseOf(a *mir.Operand) mir.Reg {
	if a.Ref == 0 && a.Imm == low12(a.Imm) {
		return max(a.Reg, zero)
	}
	// Processors fuse a pair that writes one register twice.
	if first := &e.Func.Ops(e.Inst)[0]; a.Reg == mir.NoReg && first.Role.IsDef() && first.Reg < f0 {
		return first.Reg
	}
	return t0
}

// access writes an instruction of the format I or S, given its opcode, its other register and its address.
func (e encoder) access(w, r uint32, a *mir.Operand, isStore bool) {
	base, low := number(e.baseOf(a)), uint32(a.Imm)&0xfff
	if a.Ref != 0 {
		e.reachSymbol(base, a, isStore)
		low = 0
	} else if a.Imm != low12(a.Imm) {
		if e.write(majorLui | base<<7 | upper20(a.Imm)<<12); a.Reg != mir.NoReg {
			e.write(majorReg | base<<7 | base<<15 | number(a.Reg)<<20)
		}
	}
	if w |= base << 15; isStore {
		w |= low>>5<<25 | r<<20 | low&31<<7
	} else {
		w |= low<<20 | r<<7
	}
	if a.Ref != 0 {
		e.AppendCode(uint64(w), 4)
	} else {
		e.write(w)
	}
}

// reachSymbol writes the upper part of a symbol's address to base, and relocates the next instruction for the rest.
func (e encoder) reachSymbol(base uint32, a *mir.Operand, isStore bool) {
	high, major, low := elf.R_RISCV_HI20, uint32(majorLui), elf.R_RISCV_LO12_I
	if e.pcRelative {
		high, major, low = elf.R_RISCV_PCREL_HI20, majorAuipc, elf.R_RISCV_PCREL_LO12_I
	}
	if isStore {
		low++ // each _S follows its _I
	}
	e.Relocate(uint32(high), a.Ref, a.Imm)
	e.allowRelaxing()
	if e.AppendCode(uint64(major|base<<7), 4); e.pcRelative {
		e.RelocateToCode(uint32(low), 4)
	} else {
		e.Relocate(uint32(low), a.Ref, a.Imm)
	}
	e.allowRelaxing()
}

// nearThread writes the address of a variable at a fixed offset from TP. If that is small, a linker deletes the first two words.
func (e encoder) nearThread(d uint32, variable mir.Ref) {
	step := func(reloc elf.R_RISCV, w uint32) {
		e.Relocate(uint32(reloc), variable, 0)
		e.allowRelaxing()
		e.AppendCode(uint64(w|d<<7), 4)
	}
	step(elf.R_RISCV_TPREL_HI20, majorLui)
	step(elf.R_RISCV_TPREL_ADD, majorReg|d<<15|number(tp)<<20)
	step(elf.R_RISCV_TPREL_LO12_I, majorImm|d<<15)
}

func (e encoder) constant(d uint32, k int64) {
	s, source := e.sequenceFor(e.word().Wrap(k)), uint32(0)
	for _, step := range s.steps[:s.n] {
		if step.op == stepLui {
			e.write(majorLui | d<<7 | uint32(step.imm)<<12)
		} else {
			e.write(stepForms[step.op].word | d<<7 | source<<15 | uint32(step.imm)<<20)
		}
		source = d
	}
}

// nop is an ADDI that writes zero, and shortNop its compressed form.
const nop, shortNop = "\x13\x00\x00\x00", "\x01\x00"

func pad(code []byte, n int) []byte {
	if n%4 != 0 {
		code = append(code, shortNop...)
	}
	for range n / 4 {
		code = append(code, nop...)
	}
	return code
}
