package ir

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
