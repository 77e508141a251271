package riscv

import (
	"strconv"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/asm/constraint"
	"github.com/llc-go/llc-go/internal/mir"
)

func (p *processor) constraints() constraint.Set {
	return constraint.Set{Code: p.constraint, Clobber: clobbered, Address: operandAddress, NamedRegister: namedRegister}
}

func (p *processor) constraint(code string, t dag.Type) (m constraint.Meaning, ok bool) {
	float := dag.F32
	if t.Bits() > 32 {
		float = dag.F64
	}
	if name, isExplicit := constraint.Explicit(code); isExplicit {
		r := registerNamed(name)
		if r != mir.NoReg && unit(r)&(frames{p}).Reserved(&mir.Func{}) != 0 {
			return constraint.Meaning{Register: p.word(), Reserved: r}, true
		}
		if m.Register, m.Choices = p.word(), [][]mir.Reg{{r, r + 1}}; r >= f0 {
			m.Register, m.Choices = float, constraint.One(r)
		}
		return m, r != mir.NoReg
	}
	switch code {
	case "r":
		m.Register = p.word()
	case "f":
		m.Register = float
	case "cr":
		m.Register, m.Choices = p.word(), constraint.One(append(temporaryInts[:6:6], s1)...)
	case "cf":
		m.Register, m.Choices = float, constraint.One(temporaryFloats[:6]...)
	case "R":
		m.Register, m.Choices = p.word(), [][]mir.Reg{{a0, a0 + 1}, {a0 + 2, a0 + 3}, {a0 + 4, a0 + 5}, {a0 + 6, a0 + 7}}
	case "I":
		m = constraint.Range(-2048, 2047)
	case "J":
		m = constraint.Range(0, 0)
	case "K":
		m = constraint.Range(0, 31)
	case "S":
		m.Symbol = true
	case "A":
		m.Memory, m.Plain = true, true
	default:
		return constraint.Common(code)
	}
	return m, true
}

func clobbered(name string) []mir.Reg {
	if r := registerNamed(name); r == ra || r > tp {
		return []mir.Reg{r}
	}
	return nil
}

// operandAddress folds only an offset, since a slot or a symbol may need another instruction.
func operandAddress(g *dag.Graph, v dag.SDValue) addrmode.Operand {
	if a := addrmode.RISCV(g, v); a.Base != 0 {
		return a
	}
	return addrmode.Operand{Kind: mir.KindAddress, Base: v}
}

func namedRegister(name string, write bool) string {
	switch r := registerNamed(name); {
	case r == mir.NoReg || r >= f0:
		return ""
	case write:
		return "mv " + name + ", $0"
	}
	return "mv $0, " + name
}

func printForTemplate(text []byte, op *asm.Operand) ([]byte, bool) {
	first := &op.Parts[0]
	switch {
	case op.Modifier == "i":
		if op.IsImmediate() {
			text = append(text, 'i')
		}
		return text, true
	case op.Modifier == "N":
		return strconv.AppendInt(text, int64(number(first.Reg)), 10), first.Kind == mir.KindReg
	case op.Modifier == "z" && op.IsImmediate() && first.Imm == 0 && op.Symbol == "":
		return append(text, "zero"...), true
	case first.Kind == mir.KindReg:
		text = append(text, registerNames[first.Reg]...)
	case op.IsImmediate():
		text = op.AppendValue(text)
	default:
		text = append(op.AppendValue(text), "("+registerNames[first.Reg]+")"...)
	}
	return text, op.Modifier == "" || op.Modifier == "z"
}
