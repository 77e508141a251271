package ir

import "strings"

// AsmText is assembly, and its place in the input.
type AsmText struct {
	Text    string
	Pos     Pos    // of its first byte
	Written string // as the input has it, if that is text
}

// At returns the place in the input of a byte of the text.
func (t *AsmText) At(offset int) Pos {
	i := 0
	for n := 0; n < offset && n < len(t.Text) && i < len(t.Written); n++ {
		switch rest := t.Written[i:]; {
		case len(rest) > 1 && rest[:2] == `\\`:
			i += 2
		case rest[0] == '\\' && (t.Text[n] != '\\' || len(rest) > 2 && rest[1] == '5' && rest[2]|0x20 == 'c'):
			i += 3
		default:
			i++
		}
	}
	return t.Pos + Pos(i)
}

// Asm is an inline assembly expression.
type Asm struct {
	AsmText
	Constraints string
	AlignStack  bool // it may use the stack, as a call does
	Intel       bool
	Elements    []Type // the elementtype of each argument, or Void

	// Register, if it is not empty, is the one that llvm.read_register or llvm.write_register names. The target has the text.
	Register string
}

// ConstraintKind is a kind of constraint. A list must have them in this order.
type ConstraintKind uint8

// The kinds.
const (
	Output ConstraintKind = iota
	Input
	Label
	Clobber
)

// Constraint is one of a list, without the meaning of its codes, which the target gives.
type Constraint struct {
	Kind       ConstraintKind
	IsIndirect bool
	IsEarly    bool   // an output that is written before all inputs are read
	Codes      string // what follows the marks
}

// SplitConstraint reads the marks at the start of a constraint.
func SplitConstraint(text string) Constraint {
	c := Constraint{Kind: Input, Codes: text}
	switch {
	case strings.HasPrefix(text, "~"):
		return Constraint{Kind: Clobber, Codes: text[1:]}
	case strings.HasPrefix(text, "!"):
		return Constraint{Kind: Label, Codes: text[1:]}
	case strings.HasPrefix(text, "="):
		c.Kind, text = Output, text[1:]
	}
	text, c.IsIndirect = strings.CutPrefix(text, "*")
	c.Codes = strings.TrimLeft(text, "&%+")
	c.IsEarly = strings.Contains(text[:len(text)-len(c.Codes)], "&")
	return c
}

// IsOutput reports whether the assembly writes the operand.
func (c *Constraint) IsOutput() bool { return c.Kind == Output }
