package mir

// Trace is what the stages note about a function for debug information. None of them
// acts on it, so the code is the same with or without one.
type Trace struct {
	Homes   []Home // by IR value; empty if none is wanted
	Births  []Birth
	Changes []Change // since selection, in order
	Renamed []Reg    // by physical register, if some were exchanged after allocation
	Steps   []Step   // and one more for the end

	Selected InstID // instructions from this one on were made by the allocator, or later
}

// Reset empties t, and keeps its storage.
func (t *Trace) Reset() {
	*t = Trace{Homes: t.Homes[:0], Births: t.Births[:0], Changes: t.Changes[:0], Renamed: t.Renamed[:0], Steps: t.Steps[:0]}
}

// HomeKind tells what became of an IR value.
type HomeKind uint8

// The kinds of home.
const (
	Unwanted   HomeKind = iota
	Homeless            // it is wanted, but nothing is known to hold it
	InRegister          // Number is a virtual register, until it is allocated
	Allocated           // Number is that of a Birth
	IsConstant          // Number is its bits
	IsSlot              // it is the address of the slot Number, rounded up to Align
)

// Home is what stands for an IR value in machine code. Bits above its own may be anything.
type Home struct {
	Kind   HomeKind
	Align  uint8 // log2
	Number int64
}

// Birth is the definition of a value that has been allocated.
type Birth struct {
	Number int32
	Size   uint8 // the bytes that a move must carry

	// An instruction writes it to one of its operands.
	Inst    InstID
	Operand uint16

	// Or else it is a parameter of a block, and starts in a register or a slot.
	Block BlockID
	Reg   Reg
	Slot  Ref
}

// ChangeKind tells what happened to an instruction.
type ChangeKind uint8

// The kinds of change.
const (
	Hoisted ChangeKind = iota // it left its loop
	Cloned                    // it is a copy of Other
	Merged                    // it also stands for Other, which is gone
)

// Change is an event that parts an instruction from its place in the source.
type Change struct {
	Kind        ChangeKind
	Inst, Other InstID
}

// Note records a change, if f has a Trace.
func (f *Func) Note(kind ChangeKind, id, other InstID) {
	if f.Trace != nil {
		f.Trace.Changes = append(f.Trace.Changes, Change{kind, id, other})
	}
}

// Step is an instruction as it was laid out, or padding if Inst is 0.
type Step struct {
	Inst   InstID
	Block  BlockID
	State  uint8  // of the frame, ahead of it
	Offset uint32 // in the code; for assembly, an estimate
	Text   uint32 // where its lines start
}
