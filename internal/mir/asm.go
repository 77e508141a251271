package mir

import "github.com/llc-go/llc-go/internal/ir"

// Asm is a statement of inline assembly. Its instruction has these operands: the outputs; a DefFixed for each register
// that it clobbers; the inputs; a UseFixed of NoReg for each register that no input may be in; and its index in Func.Asms.
type Asm struct {
	Source   *ir.Asm
	Operands []AsmOperand // as the template numbers them

	// Before and After are templates for what the constraints need around it.
	Before, After string
	Extra         []AsmOperand // which they number from FirstExtra
}

// FirstExtra is past the numbers of all operands and labels.
const FirstExtra = 1 << 20

// AsmOperand is a run of the operands of an OpAsm.
type AsmOperand struct {
	First, Count int
	Bits         int    // in its value
	Text         string // stands for it, if Count is 0
}
