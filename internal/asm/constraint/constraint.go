// Package constraint says what the constraints of inline assembly mean on a target.
// It only describes them: package build chooses among an operand's codes, and each target fills in a Set.
package constraint

import (
	"strings"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// Set is a target's constraints.
type Set struct {
	// Code returns the meaning of a code, such as "r" or "{eax}", for a value of that type.
	Code func(code string, t dag.Type) (Meaning, bool)

	// Clobber returns the registers that a name in a list of clobbers stands for. One that
	// the compiler never allocates has none, and so has a name that is not known.
	Clobber func(name string) []mir.Reg

	// Address matches the address of a memory operand. If it is nil, that is a register.
	Address func(g *dag.Graph, v dag.SDValue) addrmode.Operand

	// NamedRegister returns the template that reads a register into "$0", or writes it from there; or "".
	NamedRegister func(name string, write bool) string
}

// Meaning is what a code allows.
type Meaning struct {
	// Register, if it is not 0, is the type of the registers that the value lies in.
	Register dag.Type

	// Choices, if there are any, are the only runs of registers that will do, with one for each part of the value.
	Choices [][]mir.Reg

	// Reserved, if it is not NoReg, is the register that the value must be in, and one that is never
	// allocated. The value is copied there from another just before the assembly, or back just after.
	Reserved mir.Reg

	Memory  bool // in memory
	Pointer bool // the value is an address, which is written as a memory operand
	Plain   bool // the address of either must be a register alone

	// Number, if it is not nil, reports whether a constant of so many bits will do, and returns it as it is written.
	Number func(k int64, bits int) (int64, bool)
	Symbol bool // a symbol plus a constant will do

	// Test, for an output of the flags, is the template that puts its condition in the low byte of "$0".
	Test string

	// Stack is the place on the x87's stack, from 1 for the top, or AnyDepth.
	Stack int
}

// AnyDepth is the Stack of an input that may lie anywhere.
const AnyDepth = 9

// One returns the Choices of a value that needs one of those registers.
func One(registers ...mir.Reg) (choices [][]mir.Reg) {
	for i := range registers {
		choices = append(choices, registers[i:i+1])
	}
	return choices
}

// Signed returns the meaning of the constants that pass a test.
func Signed(test func(k int64) bool) Meaning {
	return Meaning{Number: func(k int64, _ int) (int64, bool) { return k, test(k) }}
}

// Range returns the meaning of the constants from least to most. If least is not negative, they are read as unsigned.
func Range(least, most int64) Meaning {
	return Meaning{Number: func(k int64, bits int) (int64, bool) {
		if least >= 0 {
			k &= int64(dag.LowMask(bits))
		}
		return k, k >= least && k <= most
	}}
}

// Common returns the meaning of the codes that all targets share, apart from "r" and those made of it.
func Common(code string) (m Meaning, ok bool) {
	switch code {
	case "m", "o", "V", "<", ">":
		m.Memory = true
	case "p":
		m.Pointer = true
	case "i", "n", "E", "F":
		m = Signed(func(int64) bool { return true })
		m.Symbol = code == "i"
	case "s":
		m.Symbol = true
	default:
		return m, false
	}
	return m, true
}

// Explicit returns the name in a code such as "{r0}", in lower case.
func Explicit(code string) (string, bool) {
	name, ok := strings.CutPrefix(code, "{")
	return strings.ToLower(strings.TrimSuffix(name, "}")), ok
}

// Operand is one constraint of a list.
type Operand struct {
	ir.Constraint
	Text         string
	Alternatives [][]string // each is a list of codes
}

// Parse reads a list of constraints.
func Parse(list string) (operands []Operand) {
	for text := range strings.SplitSeq(list, ",") {
		if text == "" {
			continue
		}
		o := Operand{Constraint: ir.SplitConstraint(text), Text: text}
		for alternative := range strings.SplitSeq(o.Codes, "|") {
			o.Alternatives = append(o.Alternatives, splitCodes(alternative))
		}
		operands = append(operands, o)
	}
	return operands
}

func splitCodes(text string) (codes []string) {
	for text != "" {
		start, end := 0, 1
		switch c := text[0]; {
		case c == '{':
			end = strings.IndexByte(text+"}", '}') + 1
		case c == '^':
			start, end = 1, 3
		case c == '@' && len(text) > 1 && text[1]-'0' < 10:
			start, end = 2, 2+int(text[1]-'0')
		case c-'0' < 10:
			end = len(text) - len(strings.TrimLeft(text, "0123456789"))
		}
		end = min(end, len(text))
		switch code := text[start:end]; code {
		case "g", "X":
			codes = append(codes, "i", "r", "m")
		case "&", "%", "*", "?", "!", "":
		default:
			codes = append(codes, code)
		}
		text = text[end:]
	}
	return codes
}
