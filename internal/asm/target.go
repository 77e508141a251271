// Package asm is the assembler behind inline and module assembly. It has no encodings of its own: the text
// of a record's form, read backwards, is the grammar, and the emitter writes the bytes. A target supplies
// the parsing of operands. docs/inline-assembly.md describes what it accepts.
//
// A text is read once, into items. Those that depend on an address are then made again, round after
// round, until no size changes. An error in a round counts only if it is still there in the last.
package asm

import (
	"sync"

	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// Target is what the assembler needs to know about a processor. Workers share it.
type Target struct {
	Sets  []*InstructionSet
	Start State

	Comment    byte // starts one that runs to the end of the line
	WordSize   int  // of .word
	AlignIsLog bool // .align is .p2align, and not .balign

	// Instruction assembles a statement, by calls of its Match.
	Instruction func(s *Statement)

	// Directive reports whether a statement is a directive of the target's own, and if so obeys it.
	Directive func(s *Statement) bool

	// DataRelocation returns the type for a value of so many bytes with a variant, or 0.
	DataRelocation func(variant string, size int) uint32

	// Bound returns the most bytes that any assembler makes of an instruction. It is nil
	// if no text that the compiler writes depends on distances.
	Bound func(s *Statement) int

	// JumpOver is the instruction, less its label, that skips a literal pool in a function.
	JumpOver string

	// Print appends an operand of inline assembly, and reports whether the modifier suits it.
	Print func(text []byte, op *Operand) ([]byte, bool)

	// Preface comes before each piece in assembly output.
	Preface string

	// HasDialects is set if templates choose between AT&T's syntax and Intel's.
	HasDialects bool
}

// State is what earlier statements have decided about the next.
type State struct {
	Set        int   // in Target.Sets
	AnyFeature bool  // a directive has named an architecture or an extension
	Intel      bool  // on x86
	PIC        bool  // on RISC-V
	Block      uint8 // what is left of an IT block
}

// InstructionSet is one way to encode a target's records.
type InstructionSet struct {
	Emit    emit.Target
	Machine *mir.Target

	// Tables returns the records that only people write, which are tried first, and those of the compiler.
	Tables func() [2]*table.Table

	// Features returns a table's features: the processor's, or else all that it could have.
	Features func(t *table.Table, all bool) table.Features

	// Spell returns the text of a hole in a mnemonic, if that depends on no operand.
	Spell func(record *table.Inst, modifier string) (string, bool)

	once    sync.Once
	indexes [2]index
}

// Parser reads the operands of one statement from its Scanner.
type Parser interface {
	// Begin starts an attempt to match a form of the record, and reports whether that can serve.
	Begin(t *table.Table, record *table.Inst) bool

	// Operand reads a hole. The kind is never a union, a load or a label, and is nil if the hole names no operand.
	// A hole that stands for no text gives the zero Operand.
	Operand(kind *table.Kind, modifier string) (mir.Operand, bool)

	// Choice is asked once a form's text has matched.
	Choice() Choice
}

// Choice tells which form encodes operands whose text matched one.
type Choice uint8

// The choices.
const (
	FirstIfAlike Choice = iota // the first whose guard holds, which must have the same text
	FirstAlike                 // the first with the same text whose guard holds
	First                      // the first whose guard holds, which must be one instruction unless it is a branch
)

// Operand is an operand of inline assembly, once registers are allocated.
type Operand struct {
	Parts    []mir.Operand // a register for each part of its value, or one immediate or address
	Symbol   string        // what the Ref of that stands for, or the label of asm goto
	Bits     int           // in its value
	Modifier string
	Intel    bool
}

// IsImmediate reports whether the operand is a constant or a symbol.
func (op *Operand) IsImmediate() bool { return op.Parts[0].Kind == mir.KindImm }
