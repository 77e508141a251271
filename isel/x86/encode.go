package x86

import (
	"debug/elf"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// conditions has the number and the suffix of each condition.
var conditions = [cond.NumCodes]struct {
	number int64
	suffix string
}{
	cond.VS: {0, "o"}, cond.VC: {1, "no"}, cond.ULT: {2, "b"}, cond.UGE: {3, "ae"},
	cond.EQ: {4, "e"}, cond.NE: {5, "ne"}, cond.ULE: {6, "be"}, cond.UGT: {7, "a"},
	cond.MI: {8, "s"}, cond.PL: {9, "ns"}, cond.PS: {10, "p"}, cond.PC: {11, "np"},
	cond.SLT: {12, "l"}, cond.SGE: {13, "ge"}, cond.SLE: {14, "le"}, cond.SGT: {15, "g"},
}

type encoder struct {
	*emit.Emitter
	avx bool
}

// number returns a register's number, which is 0 for none.
func number(r mir.Reg) byte { return byte(max(r, rax)-rax) % 16 }

// extensionBits returns the R, X and B bits of a prefix.
func extensionBits(reg, rm *mir.Operand) byte {
	return number(reg.Reg)>>3<<2 | number(rm.Index)>>3<<1 | number(rm.Reg)>>3
}

func (e encoder) Directive(id int, args *[table.MaxDirectiveArgs]mir.Operand) int64 {
	switch id {
	case directiveRex:
		// Without a prefix, the bytes of registers 4 to 7 would mean AH to BH.
		asked, reg, rm := byte(args[0].Imm), &args[1], &args[2]
		bits := asked&8 | extensionBits(reg, rm)
		if bits != 0 || asked&1 != 0 && number(reg.Reg) >= 4 || asked&2 != 0 && rm.Kind == mir.KindReg && number(rm.Reg) >= 4 {
			e.Code = append(e.Code, 0x40|bits)
		}
	case directiveVex:
		fields := args[0].Imm
		e.vex(byte(fields>>8), byte(fields>>4&3), byte(fields&15), &args[1], &args[2], &args[3])
	case directiveSse:
		e.sse(args[0].Imm, &args[1], &args[2], &args[3])
	case directiveModrm:
		e.modrm(number(args[0].Reg)&7<<3|byte(args[0].Imm)<<3, &args[1])
	case directiveGotModrm:
		e.relative(number(args[0].Reg)&7<<3, elf.R_X86_64_REX_GOTPCRELX, &args[1])
	case directiveField:
		e.Relocate(uint32(args[0].Imm), args[1].Ref, args[2].Imm)
		e.AppendCode(0, 4)
	case directiveCallee:
		e.RelocateFromEnd(uint32(elf.R_X86_64_PLT32), args[0].Ref, 0)
		e.AppendCode(0, 4)
	default:
		return conditions[args[0].Imm].number
	}
	return 0
}

// The values of ModRM and SIB fields that name no register.
const (
	hasSIB  = 4
	noIndex = 4
	noBase  = 5
)

func isRelative(a *mir.Operand) bool { return a.Ref != 0 && a.Reg == mir.NoReg && a.Index == mir.NoReg }

func (e encoder) relative(reg byte, reloc elf.R_X86_64, a *mir.Operand) {
	e.Code = append(e.Code, reg|noBase)
	e.RelocateFromEnd(uint32(reloc), a.Ref, a.Imm)
	e.AppendCode(0, 4)
}

// modrm writes a ModRM byte with the middle field reg, and any SIB byte and displacement.
func (e encoder) modrm(reg byte, rm *mir.Operand) {
	base := number(rm.Reg) & 7
	switch {
	case rm.Kind == mir.KindReg:
		e.Code = append(e.Code, 0xc0|reg|base)
		return
	case isRelative(rm):
		e.relative(reg, elf.R_X86_64_PC32, rm)
		return
	}
	size := 4
	switch {
	case rm.Reg == mir.NoReg:
		base = noBase
	case rm.Ref != 0 || rm.Imm != int64(int8(rm.Imm)):
		reg |= 0x80
	case rm.Imm != 0 || base == noBase:
		reg, size = reg|0x40, 1
	default:
		size = 0
	}
	switch {
	case rm.Index != mir.NoReg:
		e.Code = append(e.Code, reg|hasSIB, rm.Shift.Amount()<<6|number(rm.Index)&7<<3|base)
	case base == hasSIB || rm.Reg == mir.NoReg:
		e.Code = append(e.Code, reg|hasSIB, noIndex<<3|base)
	default:
		e.Code = append(e.Code, reg|base)
	}
	if rm.Ref != 0 {
		e.Relocate(uint32(elf.R_X86_64_32S), rm.Ref, rm.Imm)
		e.AppendCode(0, size)
	} else {
		e.AppendCode(uint64(rm.Imm), size)
	}
}

func (e encoder) Print(op *mir.Operand, modifier int) {
	size := modifierQ
	if modifier >= modifierB && modifier < modifierQ {
		size = modifier
	}
	switch {
	case modifier >= modifierV && modifier <= modifierVy:
		e.printForSSE(op, modifier)
	case modifier == modifierCc:
		e.AppendText(conditions[op.Imm].suffix)
	case modifier == modifierTarget:
		e.AppendRef(op.Ref)
	case modifier == modifierGot:
		e.AppendRef(op.Ref)
		e.AppendText("@GOTPCREL(%rip)")
	case op.Kind == mir.KindReg:
		e.printRegister(op.Reg, size)
	case op.Kind == mir.KindImm:
		e.AppendText("$")
		e.AppendNumber((dag.I8 << size).Wrap(op.Imm))
	default:
		e.printAddress(op)
	}
}

func (e encoder) printRegister(r mir.Reg, size int) {
	e.Text = append(append(e.Text, '%'), registerNames[r][size]...)
}

func (e encoder) printAddress(a *mir.Operand) {
	hasRegister := a.Reg != mir.NoReg || a.Index != mir.NoReg
	if a.Ref != 0 {
		e.AppendRef(a.Ref)
		e.AppendOffset(a.Imm)
	} else if a.Imm != 0 || !hasRegister {
		e.AppendNumber(a.Imm)
	}
	if isRelative(a) {
		e.AppendText("(%rip)")
	}
	if !hasRegister {
		return
	}
	if e.AppendText("("); a.Reg != mir.NoReg {
		e.printRegister(a.Reg, modifierQ)
	}
	if a.Index != mir.NoReg {
		e.AppendText(",")
		e.printRegister(a.Index, modifierQ)
		e.AppendText([...]string{"", ",2", ",4", ",8"}[a.Shift.Amount()])
	}
	e.AppendText(")")
}

// nops has the instruction of each length that does nothing, as Intel recommends them, and one with a segment prefix.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// maxPadPrefixes is how many more prefixes the longest may have before decoders slow down.
const maxPadPrefixes = 5

func pad(code []byte, n int) []byte {
	for n > 0 {
		length := min(n, len(nops)-1+maxPadPrefixes)
		for n -= length; length >= len(nops); length-- {
			code = append(code, 0x66)
		}
		code = append(code, nops[length]...)
	}
	return code
}
