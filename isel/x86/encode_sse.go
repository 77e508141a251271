package x86

import (
	"github.com/llc-go/llc-go/internal/mir"
)

// The bits of the code that the sse directive takes, above the bytes of the opcode.
const (
	codeW         = 1 << 32
	codeL         = 1 << 33
	codeSymmetric = 1 << 34
)

const (
	loadAligned  = 0x0f28
	storeAligned = 0x0f29
)

// sse writes an instruction up to its immediate, with a VEX prefix if the processor has AVX.
func (e encoder) sse(code int64, reg, source, rm *mir.Operand) {
	bytes := uint32(code) >> 8
	var escape, opcodeMap byte = 0, 1
	if last := byte(bytes); last != 0x0f {
		escape, opcodeMap, bytes = last, 2+last>>1&1, bytes>>8 // 0x38 or 0x3a
	}
	prefix, w := byte(bytes>>8), byte(code/codeW&1)
	if e.avx {
		// Only reg and source can name the upper eight registers in the short prefix, so assemblers move one there if they can.
		isShortened := rm.Kind == mir.KindReg && number(rm.Reg) >= 8 && opcodeMap == 1
		if commutes := e.Inst.Is(mir.Commutes) && prefix < 0xf0 || code&codeSymmetric != 0; isShortened && commutes && source.Kind == mir.KindReg && number(source.Reg) < 8 {
			source, rm = rm, source
		} else if isShortened && uint32(code) == loadAligned && number(reg.Reg) < 8 {
			code, reg, rm = code+storeAligned-loadAligned, rm, reg
		}
		e.vex(w, byte(code/codeL&1)<<2|prefixField(prefix), opcodeMap, reg, source, rm)
	} else {
		if prefix != 0 {
			e.Code = append(e.Code, prefix)
		}
		if bits := w<<3 | extensionBits(reg, rm); bits != 0 {
			e.Code = append(e.Code, 0x40|bits)
		}
		if e.Code = append(e.Code, 0x0f); escape != 0 {
			e.Code = append(e.Code, escape)
		}
	}
	e.Code = append(e.Code, byte(code))
	e.modrm(number(reg.Reg)&7<<3|byte(reg.Imm)<<3, rm)
}

// prefixField returns what VEX has for a prefix byte.
func prefixField(prefix byte) byte {
	switch prefix {
	case 0x66:
		return 1
	case 0xf3:
		return 2
	case 0xf2:
		return 3
	}
	return 0
}

// vex writes a prefix, whose lowest three bits are low.
func (e encoder) vex(w, low, opcodeMap byte, reg, source, rm *mir.Operand) {
	extension, last := extensionBits(reg, rm), ^number(source.Reg)&15<<3|low
	if w == 0 && opcodeMap == 1 && extension&3 == 0 {
		e.Code = append(e.Code, 0xc5, ^extension>>2<<7|last)
	} else {
		e.Code = append(e.Code, 0xc4, ^extension<<5|opcodeMap, w<<7|last)
	}
}

// printForSSE is Print for the modifiers from modifierV on.
func (e encoder) printForSSE(op *mir.Operand, modifier int) {
	switch {
	case modifier == modifierV || modifier == modifierOp:
		if e.avx {
			e.AppendText("v")
		}
		name := e.Func.Target.Descs[e.Inst.Op].Name
		for i := 0; modifier == modifierOp && i < len(name) && name[i] != '_'; i++ {
			e.Text = append(e.Text, name[i]|('a'-'A'))
		}
	case modifier >= modifierVx && !e.avx:
	case op.Kind != mir.KindReg:
		e.printAddress(op)
	default:
		if modifier == modifierY || modifier == modifierVy {
			e.Text = append(append(e.Text, "%y"...), registerNames[op.Reg][modifierQ][1:]...)
		} else {
			e.printRegister(op.Reg, modifierQ)
		}
		if modifier >= modifierVx {
			e.AppendText(", ")
		}
	}
}
