package riscv

import "github.com/llc-go/llc-go/internal/mir"

func (e encoder) Print(op *mir.Operand, modifier int) {
	switch {
	case modifier == modifierCc:
		e.AppendText(conditions[op.Imm].suffix)
	case modifier == modifierOrder:
		e.AppendText([...]string{"", ".aq", ".rl", ".aqrl"}[op.Imm])
	case modifier == modifierSymbol:
		e.AppendRef(op.Ref)
	case modifier == modifierCall:
		e.printCall("call\t", ".insn\t0x00000097"+nextLine+".insn\t0x000080e7", op.Ref)
	case modifier == modifierTail:
		e.printCall("tail\t", ".insn\t0x00000317"+nextLine+".insn\t0x00030067", op.Ref)
	case modifier == modifierConstant:
		e.printConstant(e.Func.Ops(e.Inst)[0].Reg, op.Imm)
	case modifier == modifierReach:
		e.printReach(op)
	case modifier == modifierSum:
		e.printOperand(e.baseOf(op))
		e.printLow(op)
	case op.Kind == mir.KindAddress:
		e.printLow(op)
		e.AppendText("(")
		e.AppendText(registerNames[e.baseOf(op)])
		e.AppendText(")")
	case op.Kind == mir.KindReg, modifier == modifierR:
		e.AppendText(registerNames[max(op.Reg, zero)])
	default:
		e.AppendNumber(op.Imm)
	}
}

// printOperand prints a register that is not the last operand.
func (e encoder) printOperand(r mir.Reg) {
	e.Text = append(append(e.Text, registerNames[r]...), ", "...)
}

func (e encoder) printStart(mnemonic string, d mir.Reg) {
	e.Text = append(append(e.Text, mnemonic...), '\t')
	e.printOperand(d)
}

const nextLine = "\n\t"

// printCall prints a call of a symbol. llvm-mc takes no quoted name there, so such a call is spelled as its relocation and its words.
func (e encoder) printCall(mnemonic, words string, callee mir.Ref) {
	start := len(e.Text)
	e.AppendText(mnemonic)
	if e.AppendRef(callee); e.Text[len(e.Text)-1] != '"' {
		return
	}
	e.Text = append(e.Text[:start], ".reloc\t., R_RISCV_CALL_PLT, "...)
	e.AppendRef(callee)
	e.AppendText(nextLine)
	e.AppendText(words)
}

func (e encoder) printSymbolPart(operator string, a *mir.Operand) {
	e.AppendText(operator)
	e.AppendRef(a.Ref)
	e.AppendOffset(a.Imm)
	e.AppendText(")")
}

// printReach prints the instructions that leave all but the low part of an address in its base register.
func (e encoder) printReach(a *mir.Operand) {
	switch base := e.baseOf(a); {
	case a.Ref != 0 && e.pcRelative:
		e.printStart("1:"+nextLine+"auipc", base)
		e.printSymbolPart("%pcrel_hi(", a)
	case a.Ref != 0:
		e.printStart("lui", base)
		e.printSymbolPart("%hi(", a)
	case a.Imm != low12(a.Imm):
		e.printStart("lui", base)
		if e.AppendNumber(int64(upper20(a.Imm))); a.Reg != mir.NoReg {
			e.printStart(nextLine+"add", base)
			e.printOperand(base)
			e.AppendText(registerNames[a.Reg])
		}
	default:
		return
	}
	e.AppendText(nextLine)
}

func (e encoder) printLow(a *mir.Operand) {
	switch {
	case a.Ref == 0:
		e.AppendNumber(low12(a.Imm))
	case e.pcRelative:
		e.AppendText("%pcrel_lo(1b)")
	default:
		e.printSymbolPart("%lo(", a)
	}
}

func (e encoder) printConstant(d mir.Reg, k int64) {
	s, source := e.sequenceFor(e.word().Wrap(k)), zero
	for i, step := range s.steps[:s.n] {
		if i > 0 {
			e.AppendText(nextLine)
		}
		switch name := stepForms[step.op].name; {
		case step.op == stepZextw:
			e.printStart(name, d)
			e.AppendText(registerNames[d])
			continue
		case step.op == stepLui:
			e.printStart(name, d)
		case step.op == stepAddi && i == 0:
			e.printStart("li", d)
		default:
			e.printStart(name, d)
			e.printOperand(source)
		}
		e.AppendNumber(int64(step.imm))
		source = d
	}
}
