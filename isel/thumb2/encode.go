// Package thumb2 is what the Thumb instruction set adds to the ARM target: its encodings, its own
// instructions, and the last pass over its code. The two sets share one table, and so their opcodes.
//
// It serves package arm, and is of no use by itself.
package thumb2

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// Nop is the instruction that pads code.
const Nop = "\x00\xbf"

// Describe changes the description of ARM's layout to Thumb's.
func Describe(t *emit.Target) {
	shared := t.NewEncoder
	t.NewEncoder = func(e *emit.Emitter) emit.Encoder { return &encoder{e, shared(e)} }
	t.Thumb, t.Recode, t.CodeMark, t.MinAlign, t.Align = true, recode, "$t", 1, 1
	t.Tables, t.WideTable = emit.InlineOffsets, opTBH
	t.Pad = func(code []byte, n int) []byte {
		for ; n > 0; n -= len(Nop) {
			code = append(code, Nop...)
		}
		return code
	}
}

// recode returns the two halfwords for an ARM word of VFP or NEON, from which they differ only in the top byte.
// So those records need no second encoding. An IT block stands for the condition.
func recode(word uint32) uint32 {
	switch top := word >> 24; {
	case top == 0xf2, top == 0xf3:
		word = word&^(0xff<<24) | (0xef|top&1<<4)<<24
	case top == 0xf4:
		word = word&^(0xff<<24) | 0xf9<<24
	case top&0xc != 0xc:
		panic("an instruction has no Thumb encoding")
	case top < 0xf0:
		word = word&^(0xf<<28) | 0xe<<28
	}
	return bits.RotateLeft32(word, 16)
}

// encoder supplies Thumb's directives and modifiers, and passes the others on.
type encoder struct {
	*emit.Emitter
	shared emit.Encoder
}

func (e *encoder) Directive(id int, args *[table.MaxDirectiveArgs]mir.Operand) int64 {
	switch id {
	case directiveLoose:
		if e.Inst.Pred != cond.Always || e.Inst.Is(mir.WritesFlags) {
			return 1
		}
	case directiveData:
		e.data(args[0].Imm, e.number(&args[1]), e.number(&args[2]), &args[3])
	default:
		return e.shared.Directive(id, args)
	}
	return 0
}

// number returns that of a register, which a form may also give as a constant.
func (e *encoder) number(op *mir.Operand) int64 {
	if op.Kind == mir.KindImm {
		return op.Imm
	}
	return int64(e.Func.Target.Regs[op.Reg].Number)
}

func (e *encoder) data(code, d, x int64, y *mir.Operand) {
	var first, rest int64 // the latter has the 12 bits of the second operand
	if y.Kind == mir.KindImm {
		rest = table.EncodeThumbImm(uint32(y.Imm))
		first = 0xf000 | rest>>11<<10
	} else {
		first, rest = 0xea00, int64(y.Shift.Amount())<<6|int64(y.Shift.Op()/mir.LSR)<<4|e.number(y)
	}
	e.AppendCode(uint64(first|code<<4|x|(rest>>8&7<<12|d<<8|rest&0xff)<<16), 4)
}

func (e *encoder) Print(op *mir.Operand, modifier int) {
	switch {
	case modifier == modifierThen:
		for pattern := op.Imm; pattern&7 != 0; pattern <<= 1 {
			e.Text = append(e.Text, "te"[pattern>>3&1])
		}
	case modifier != modifierS:
		e.shared.Print(op, modifier)
	case e.Inst.Pred == cond.Always:
		e.AppendText("s")
	default:
		e.shared.Print(op, modifierP)
	}
}
