// Package obj puts compiled functions and a module's variables into sections,
// and writes them as assembly or as an ELF object.
// Both writers work from one layout, so they choose the same sections and refuse the same relocations.
package obj

import (
	"debug/elf"

	"github.com/llc-go/llc-go/internal/ir"
)

// Machine is what the writers need to know about a target.
type Machine struct {
	ELF         elf.Machine
	Flags       uint32 // e_flags
	PointerSize int
	Rela        bool // relocations carry their addends; if not, the bytes that they patch do

	// The relocation types for data: an address in 4 or 8 bytes, and one less the field's own. 0 if there is none.
	Abs32, Abs64, Rel32, Rel64 uint32

	PLT32 uint32 // as Rel32, to a function or its stub

	Unwinding
	Property      Property
	ThreadOffsets ThreadOffsets

	Nop        []byte // pads code
	TypePrefix byte   // before "function" and "progbits": '@', or '%' where that starts a comment

	// Preamble opens an assembly file. Attributes, if any, is the content of the
	// section that says the same in an object.
	Preamble       string
	Attributes     []byte
	AttributesName string
	AttributesType elf.SectionType
}

// Options are the flags that affect sections.
type Options struct {
	PIC              bool
	FunctionSections bool
	DataSections     bool
	StackSizes       bool
	Debug            *Debug // or nil
}

// TargetKind tells what a relocation points at.
type TargetKind uint8

// The things that a function's code and tables point at.
const (
	ToGlobal  TargetKind = iota // Index is an ir.GlobalID
	ToExtern                    // Index is into Code.Externs
	ToLiteral                   // Index is into Code.Literals
	ToTables                    // the start of Code.Tables
	ToCode                      // the start of Code.Bytes
	ToNothing                   // no symbol, as for R_RISCV_RELAX
)

// Reloc is a relocation in a function's code or tables. On a machine without
// Rela, Addend is 0 and the bytes hold it, so the relocation needs a symbol at
// exactly its target.
type Reloc struct {
	Offset uint32
	Type   uint32
	To     TargetKind
	Index  int32
	Addend int64
}

// Literal is a constant of 4, 8, 16 or 32 bytes that belongs in a mergeable section.
type Literal struct {
	Lo, Hi uint64
	Upper  [2]uint64
	Size   uint8
}

// Mark is a mapping symbol, such as ARM's "$a" and "$d".
type Mark struct {
	Offset uint32
	Name   string
}

// Code is one compiled function. For an object it has the bytes, relocations and
// marks; for assembly, the texts.
type Code struct {
	Global ir.GlobalID // or ir.NoGlobal for a support routine
	Name   string      // of a support routine: a local function that others list among their Externs
	Align  uint8       // log2
	Thumb  bool        // the function's address is odd

	Externs  []string  // symbols that the module need not declare; if it has one of that name, it is meant
	Literals []Literal // in assembly, the text names them by AppendLiteralLabel

	Bytes  []byte
	Relocs []Reloc
	Marks  []Mark

	// From inline or module assembly. Section is nil for a function, and Parts have no parts.
	Section *Section
	Symbols []Symbol
	Parts   []Code // in other sections

	Frame *Frame // or nil if it is never unwound

	// With debug information.
	Steps []Step // of each instruction, and of the end
	Lines []SourceLine

	HasFixedFrame bool
	FrameSize     int64

	// Jump tables that stand apart from the code, in read-only data, aligned to a pointer.
	Tables      []byte
	TableRelocs []Reloc

	// Assembly groups functions by section, so no text may rely on the one before it.
	Directives string // stand before the function's label
	Text       []byte // stands between its label and its .size
	TablesText []byte // with its own labels; the writer adds section and alignment
}
