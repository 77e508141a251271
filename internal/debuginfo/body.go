package debuginfo

import "github.com/llc-go/llc-go/internal/ir"

// Body is the debug information in a function's body. A parser refills the same one for each.
type Body struct {
	Subprogram ID         // or 0, and then the rest means nothing
	Locations  []Location // by instruction; the last instructions may be missing
	Records    []Record   // in order
	Operands   []Operand
	Words      []uint64 // of expressions
	Links      []Link
	Reader     Reader // for the nodes that these name
}

// Link is the !DIAssignID of an instruction.
type Link struct {
	ID   ID
	Inst ir.Value
}

// RecordKind tells what a record says of its variable.
type RecordKind uint8

// The kinds of record.
const (
	Declares RecordKind = iota // it lies at the address that the operand gives, wherever it is in scope
	HasValue                   // from here on
	Assigns                    // likewise, and a linked instruction stores that value
	Labels                     // it is a label for this place
)

// Record is a debug record, or a call of the intrinsic that stood for one.
type Record struct {
	Kind                RecordKind
	Before              ir.Value // the instruction that follows it
	Variable, InlinedAt ID
	Operands, Words     ir.Span

	// These belong to Assigns. The address is the operand after the others.
	Link         ID
	AddressWords ir.Span
}

// OperandKind tells what a record's operand is.
type OperandKind uint8

// The kinds of operand.
const (
	Unknown  OperandKind = iota // poison, or a constant that is not described
	Local                       // Bits is the ir.Value of an instruction or a parameter
	Constant                    // an integer, a float or null
	Address                     // Bits is an ir.GlobalID
)

// Operand is a value that a record names.
type Operand struct {
	Kind  OperandKind
	Width uint8 // of a Constant; higher bits are zeros
	Bits  uint64
}

// ConstantOperand returns the operand for the low bits of a number.
func ConstantOperand(bits uint64, width int) Operand {
	if width > 64 {
		return Operand{}
	}
	return Operand{Constant, uint8(width), bits & (1<<width - 1)}
}

// Reset empties b for a new function.
func (b *Body) Reset(subprogram ID) {
	b.Subprogram, b.Locations, b.Records = subprogram, b.Locations[:0], b.Records[:0]
	b.Operands, b.Words, b.Links = b.Operands[:0], b.Words[:0], b.Links[:0]
}

// LastWritten returns the first of the instructions that the last one in the input became: an invoke is two.
func LastWritten(f *ir.Func) ir.Value {
	last := len(f.Insts) - 1
	if op := f.Insts[last].Op; op == ir.Invoke || op == ir.CallBr {
		last--
	}
	return ir.Value(last)
}

// Locate gives a location to the last instruction in the input.
func (b *Body) Locate(f *ir.Func, at Location) {
	for first := int(LastWritten(f)); len(b.Locations) < len(f.Insts); {
		if len(b.Locations) < first {
			b.Locations = append(b.Locations, Location{})
		} else {
			b.Locations = append(b.Locations, at)
		}
	}
}

// KindOfRecord returns the kind for what follows "#dbg_" or "llvm.dbg.". It reports false for
// the others, which are passed over.
func KindOfRecord(name string) (RecordKind, bool) {
	switch name {
	case "declare":
		return Declares, true
	case "value":
		return HasValue, true
	case "assign":
		return Assigns, true
	}
	return Labels, name == "label"
}
