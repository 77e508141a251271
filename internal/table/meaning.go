package table

import "github.com/llc-go/llc-go/internal/mir"

// Meanings holds the `meaning` statements, which say what a record does where no pattern can.
// The compiler has no use for them, so they are never stored.
type Meanings struct {
	Of     map[mir.Opcode]*Meaning
	States []State
}

// State is a part of the processor that no operand names, such as a control register.
type State struct {
	Name string
	Bits int
}

// Meaning is what the `meaning` statements say of one record. Every term is a number, in which slot i is operand i.
type Meaning struct {
	Outputs     []Assignment // to operands
	States      []Assignment // to Meanings.States
	Effects     []TermID     // computed for their loads and stores
	Assumptions []TermID     // unless all hold, the instruction may do anything
	ReadsState  bool
}

// Assignment gives something its value.
type Assignment struct {
	To    int
	Value TermID
	Width TermID // if not 0, Value is computed for each lane of so many bits, whose number is in LaneSlot
}

// The slots of a Meaning that follow the operands'. The last ones hold the arguments of functions and the variables of loops.
const (
	LaneSlot        = MaxOperands
	NumMeaningSlots = 1 << 8
)

// The kinds of term that only a Meaning has. All are numbers.
const (
	Let       TermKind = Lanes + 1 + iota // its second argument, with the first in Slot
	Fold                                  // of a count, a first value and a step, which reads its turn from Slot and the value so far from Slot+1
	When                                  // its second argument if the first is not 0, or else its third. The other is not computed.
	Element                               // of a number or a vector Variable, a width and an index; sign-extended if Value is 1
	Operation                             // the dag.Op Code, from operands of the type Value to one of Type
	ReadState                             // Meanings.States[Value]
	Estimate                              // its first argument, a single float, give or take a share that the second has in units of 2^-24
)
