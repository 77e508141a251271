package arm

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
)

// printer spells operands in the unified syntax.
type printer struct{ *emit.Emitter }

var shiftNames = [...]string{"lsl", "lsr", "asr", "ror"}

func shiftName(s mir.Shift) string { return shiftNames[s.Op()/mir.LSR] }

func (p printer) Print(op *mir.Operand, modifier int) {
	switch modifier {
	case modifierP:
		p.AppendText(conditions[p.Inst.Pred].suffix)
	case modifierCc:
		p.AppendText(conditions[op.Imm].suffix)
	case modifierMove, modifierMoved:
		p.move(op, modifier == modifierMove)
	case modifierBase:
		p.register(op.Reg)
	case modifierStep:
		p.step(op)
	case modifierSymbol:
		p.symbol(op)
	case modifierPool:
		p.AppendPoolLabel()
	case modifierFloat:
		p.Text = strconv.AppendFloat(p.Text, floatOf(uint8(op.Imm)), 'e', 6, 64)
	case modifierList:
		p.list(r0, uint32(op.Imm))
	case modifierDlist:
		p.list(d0, uint32(op.Imm))
	case modifierReplicate, modifierReplicated:
		p.replica(uint64(op.Imm), modifier == modifierReplicate)
	case modifierAligned:
		if op.Imm != 0 {
			p.AppendText(":")
			p.AppendNumber(8 * op.Imm)
		}
	case modifierAdvance:
		p.advance(op)
	default:
		p.operand(op)
	}
}

func (p printer) register(r mir.Reg) { p.AppendText(registers[r].Name) }

func (p printer) immediate(k int64) {
	p.AppendText("#")
	p.AppendNumber(k)
}

func (p printer) operand(op *mir.Operand) {
	switch op.Kind {
	case mir.KindImm:
		p.immediate(op.Imm)
	case mir.KindAddress:
		p.AppendText("[")
		p.register(op.Reg)
		if op.Imm != 0 || op.Index != mir.NoReg {
			p.AppendText(", ")
			p.step(op)
		}
		p.AppendText("]")
	default:
		p.register(op.Reg)
		p.shift(op.Shift, op.Index)
	}
}

// step prints what an address adds to its base.
func (p printer) step(a *mir.Operand) {
	if a.Index == mir.NoReg {
		p.immediate(a.Imm)
		return
	}
	if a.Shift&mir.Negate != 0 {
		p.AppendText("-")
	}
	p.register(a.Index)
	p.shift(a.Shift, mir.NoReg)
}

func (p printer) shift(s mir.Shift, by mir.Reg) {
	if s.Amount() != 0 || by != mir.NoReg {
		p.Text = append(append(append(p.Text, ", "...), shiftName(s)...), ' ')
		p.amount(s, by)
	}
}

func (p printer) amount(s mir.Shift, by mir.Reg) {
	if by != mir.NoReg {
		p.register(by)
	} else {
		p.immediate(int64(s.Amount()))
	}
}

// move prints the mnemonic or the operand of a move. That of a shifted register is named after its shift.
func (p printer) move(op *mir.Operand, mnemonic bool) {
	switch m, y := moveOf(op); {
	case mnemonic && op.Kind == mir.KindShifted:
		p.AppendText(shiftName(op.Shift))
	case mnemonic:
		p.AppendText(m.mnemonic)
	case op.Kind == mir.KindShifted:
		p.register(op.Reg)
		p.AppendText(", ")
		p.amount(op.Shift, op.Index)
	default:
		p.operand(&y)
	}
}

// replica prints the mnemonic or the operand of the move that repeats 64 bits.
func (p printer) replica(k uint64, mnemonic bool) {
	switch r, _ := replicaOf(k); {
	case mnemonic:
		p.AppendText(r.mnemonic)
	case r.fields == floatReplica:
		p.Text = strconv.AppendFloat(append(p.Text, '#'), floatOf(r.byte), 'e', 6, 64)
	default:
		p.Text = strconv.AppendUint(append(p.Text, "#0x"...), r.written, 16)
	}
}

// advance prints what an access of mode 6 adds to its base.
func (p printer) advance(step *mir.Operand) {
	if step.Index == mir.NoReg {
		p.AppendText("!")
		return
	}
	p.AppendText(", ")
	p.register(step.Index)
}

func (p printer) symbol(op *mir.Operand) {
	if op.Imm == 0 {
		p.AppendRef(op.Ref)
		return
	}
	p.AppendText("(")
	p.AppendRef(op.Ref)
	p.AppendOffset(op.Imm)
	p.AppendText(")")
}

func (p printer) list(first mir.Reg, set uint32) {
	for separator := "{"; set != 0; set, separator = set&(set-1), ", " {
		p.AppendText(separator)
		p.register(first + mir.Reg(bits.TrailingZeros32(set)))
	}
	p.AppendText("}")
}

// floatOf returns the value of a VFP immediate: a sign, an exponent from -3 to 4, and four bits of fraction.
func floatOf(b uint8) float64 {
	return math.Ldexp(float64(1-2*int(b>>7))*float64(16+b&15), int(b>>4&7^4)-3-4)
}
