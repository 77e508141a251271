// Package mir is machine code between selection and layout. It is in SSA form,
// with block parameters for phis, until registers are allocated.
package mir

import "github.com/llc-go/llc-go/internal/poll"

// Span is a run of elements in one of a function's flat slices.
type Span struct{ Start, Len int32 }

// BlockID is an index into Func.Blocks. The entry block is 0, and no edge leads to it.
type BlockID int32

// Block is a basic block. A jump is no instruction until layout makes it one:
//
//   - With no successor, it ends in a return, or in anything if its end cannot be reached.
//   - With one, it has no terminator.
//   - A terminator with a KindCond operand goes to successor 0 if the condition
//     holds and to successor 1 if not. Inverting the condition swaps them.
//   - A terminator with a RefTable operand goes to the successor that the table gives.
//   - A call that is a terminator goes to successor 0 when it returns, and to successor 1 by an
//     exception. Its last operand is the action for that: see Exceptions. Until registers are
//     allocated, no other edge leads to either block.
//   - An OpAsm that is a terminator goes on to successor 0, or jumps to another, on the same terms.
//
// No two edges of a block lead to the same block, and terminators define no live register.
type Block struct {
	First, Last InstID
	Params      Span    // in Func.Regs: the virtual registers that its incoming edges define
	Succs       Span    // in Func.Edges
	Freq        float32 // runs for each run of the entry block; see the package mopt
	LoopDepth   uint16
	Align       uint8 // log2
	Cold        bool  // it calls a cold function or ends in unreachable
	Src         int32 // the IR block that it came from
}

// Edge is an edge of the control-flow graph.
type Edge struct {
	To   BlockID
	Args Span    // in Func.Regs, one for each parameter of To; NoReg is undefined. No two edges share one
	Prob float32 // the share of its block's runs that take it; 0 on all of a block's edges until estimated
}

// SlotKind tells where in the frame a slot lies.
type SlotKind uint8

// The kinds of slot.
const (
	SlotLocal    SlotKind = iota
	SlotSpill             //
	SlotIncoming          // at Offset from the stack pointer before the call that entered the function
	SlotOutgoing          // at the stack pointer
)

// Exposure ranks the slots of a frame that has a canary. A greater one lies higher,
// so an array that overruns reaches the canary, and no scalar on its way.
type Exposure uint8

// The exposures.
const (
	Unexposed Exposure = iota
	Array
	Buffer
	Canary
)

// Slot is a piece of the stack frame.
type Slot struct {
	Kind     SlotKind
	Exposure Exposure
	Align    uint8 // log2
	Size     int64
	Offset   int64
}

// Frame is what a function needs of the stack.
type Frame struct {
	Slots        []Slot
	Outgoing     int64 // bytes of arguments that its calls pass on the stack
	Pushed       int64 // bytes of argument registers that the prologue stores below the incoming arguments
	HasCalls     bool  // other than tail calls
	Dynamic      bool  // the stack pointer moves in the body
	FramePointer bool
	Realign      uint8 // log2 of the alignment that the prologue must establish, or 0
	NoRedZone    bool
	Probed       bool   // the stack pointer must not pass a guard page without touching it
	Forfeited    Units  // registers that the prologue saves, and that the body then leaves alone
	Size         int64  // once it is made: its bytes, without dynamic allocas or a return address that the call pushed
	Naked        bool   // it has no prologue and no epilogue
	Interrupt    string // as in ir.Signature

	// VarArgs is where the prologue stores the argument registers that no parameter
	// names, on a target that keeps them apart from the stack arguments.
	VarArgs struct {
		Area         Ref // a slot, or 0
		Ints, Floats int // registers that parameters take
	}

	// ReturnsTwice is set if a callee may return twice, as setjmp does. Then no
	// two virtual registers share a spill slot.
	ReturnsTwice bool

	// Once the frame is made: where it saves registers, and its states, of which the first is that at the entry.
	Saves  []Save
	States []FrameState
	Body   uint8 // the state after the prologue
}

// Save is a register that lies at an offset from the stack pointer before the call.
type Save struct {
	Reg    Reg
	Offset int64
}

// FrameState is what an unwinder must know at an instruction.
type FrameState struct {
	Base   Reg   // the stack pointer before the call is Base + Offset
	Offset int64 //
	Saved  int   // how many of Frame.Saves hold
}

// Exceptions is what a personality routine reads to choose a handler.
type Exceptions struct {
	HasPads     bool
	Personality int32 // a global

	Actions []byte  // records; an action is 1 + the place of its first, or 0 to clean up only
	Types   []int32 // the globals that describe types, or -1 for any type
	Filters []byte  // lists of the numbers of types, each ended by 0
	Listed  []int32 // if the lists are to hold types themselves, the one for each 1 in Filters
}

// Literal is a constant that is loaded from memory.
type Literal struct {
	Bits uint64
	Rest [3]uint64 // of a vector
	Size uint8     // 4, 8, 16 or 32
}

// Func is one function's machine code. A worker reuses the same Func for each.
type Func struct {
	Target   *Target
	Reserved Units // never allocated, and not tracked for liveness
	OptSize  bool

	Poll poll.Counter // for every pass on it; Reset keeps it

	MayBeUnwound bool // it needs unwind tables
	KeepsJumps   bool // see IsKeptJump

	// ResultBits is how many low bits of the first result register a caller may read, if at most 16; or else 0.
	ResultBits uint8

	Insts    []Inst // Insts[0] is unused; so is any that no block links
	Operands []Operand
	Blocks   []Block
	Order    []BlockID // the blocks that exist, entry first, in the order of layout
	Edges    []Edge
	Regs     []Reg
	Classes  []ClassID // of each virtual register, from FirstVirtual

	Frame      Frame
	Exceptions Exceptions
	Asms       []Asm
	Externs    []string // library functions
	Literals   []Literal
	Tables     []Span  // jump tables, in Cases
	Cases      []int32 // indices into the successors of the block that jumps through the table

	Trace *Trace // nil unless debug information is wanted; Reset keeps it
}

// Reset empties f for a new function and keeps its storage.
func (f *Func) Reset(t *Target) {
	*f = Func{
		Target: t, Poll: f.Poll, Insts: append(f.Insts[:0], Inst{}), Operands: f.Operands[:0], Blocks: f.Blocks[:0],
		Order: f.Order[:0], Edges: f.Edges[:0], Regs: f.Regs[:0], Classes: f.Classes[:0],
		Frame: Frame{Slots: f.Frame.Slots[:0], Saves: f.Frame.Saves[:0], States: f.Frame.States[:0]}, Externs: f.Externs[:0], Literals: f.Literals[:0],
		Tables: f.Tables[:0], Cases: f.Cases[:0], Trace: f.Trace,
	}
}

// NewReg returns a new virtual register.
func (f *Func) NewReg(c ClassID) Reg {
	f.Classes = append(f.Classes, c)
	return FirstVirtual + Reg(len(f.Classes)-1)
}

// ClassOf returns the class of a virtual register.
func (f *Func) ClassOf(r Reg) ClassID { return f.Classes[r-FirstVirtual] }

// NewSlot adds a slot to the frame and returns its index.
func (f *Func) NewSlot(s Slot) int {
	f.Frame.Slots = append(f.Frame.Slots, s)
	return len(f.Frame.Slots) - 1
}

// NewBlock returns a new empty block, which is not yet in Order.
func (f *Func) NewBlock(src int32) BlockID {
	f.Blocks = append(f.Blocks, Block{Src: src})
	return BlockID(len(f.Blocks) - 1)
}

// Succs returns the edges that leave b.
func (f *Func) Succs(b BlockID) []Edge {
	s := f.Blocks[b].Succs
	return f.Edges[s.Start : s.Start+s.Len]
}

// RegsIn returns a block's parameters or an edge's arguments.
func (f *Func) RegsIn(s Span) []Reg { return f.Regs[s.Start : s.Start+s.Len] }

// Ops returns the operands of in. They are valid until the next instruction is made.
func (f *Func) Ops(in *Inst) []Operand { return f.Operands[in.First : in.First+int32(in.NumOps)] }

// NewInst returns a new instruction, which is not yet in a block.
func (f *Func) NewInst(op Opcode, src int32, operands ...Operand) InstID {
	f.Insts = append(f.Insts, Inst{})
	in := &f.Insts[len(f.Insts)-1]
	in.Op, in.Props, in.NumOps, in.First, in.Src = op, f.Target.Descs[op].Props, uint16(len(operands)), int32(len(f.Operands)), src
	f.Operands = append(f.Operands, operands...)
	return InstID(len(f.Insts) - 1)
}

// Clone returns a copy of an instruction, which is not yet in a block.
func (f *Func) Clone(id InstID) InstID {
	in := f.Insts[id]
	operands := f.Ops(&in)
	in.First, in.Prev, in.Next = int32(len(f.Operands)), 0, 0
	f.Operands = append(f.Operands, operands...)
	f.Insts = append(f.Insts, in)
	f.Note(Cloned, InstID(len(f.Insts)-1), id)
	return InstID(len(f.Insts) - 1)
}

// Insert links id into b ahead of the instruction before, or at the end if that is 0.
func (f *Func) Insert(b BlockID, before, id InstID) {
	block, in := &f.Blocks[b], &f.Insts[id]
	in.Block, in.Next = b, before
	if before == 0 {
		in.Prev, block.Last = block.Last, id
	} else {
		in.Prev, f.Insts[before].Prev = f.Insts[before].Prev, id
	}
	if in.Prev == 0 {
		block.First = id
	} else {
		f.Insts[in.Prev].Next = id
	}
}

// Remove unlinks an instruction. Its Prev and Next stay, so a walk may go on from it.
func (f *Func) Remove(id InstID) {
	in := &f.Insts[id]
	block := &f.Blocks[in.Block]
	if in.Prev == 0 {
		block.First = in.Next
	} else {
		f.Insts[in.Prev].Next = in.Next
	}
	if in.Next == 0 {
		block.Last = in.Prev
	} else {
		f.Insts[in.Next].Prev = in.Prev
	}
}

// Terminator returns the instruction that ends b, or 0 if b just goes on to its successor.
func (f *Func) Terminator(b BlockID) InstID {
	if last := f.Blocks[b].Last; f.Insts[last].Is(Terminator) {
		return last
	}
	return 0
}

// IsKeptJump reports whether b is a block of the IR that only jumps, in code that is not optimised. That jump is
// always made, with or without debug information, since it is the only place for a breakpoint on a break or a goto.
func (f *Func) IsKeptJump(b BlockID) bool {
	return f.KeepsJumps && b != 0 && f.Blocks[b].First == 0 && f.Blocks[b].Src == int32(b)
}

// SplitEdge puts a new block on the edge f.Edges[e] of the block from, and
// returns it. The edge's arguments move to the new block's edge. The caller puts it in Order.
func (f *Func) SplitEdge(from BlockID, e int32) BlockID {
	edge, source := f.Edges[e], f.Blocks[from]
	b := f.NewBlock(source.Src)
	block := &f.Blocks[b]
	block.Succs = Span{int32(len(f.Edges)), 1}
	block.Freq = source.Freq * edge.Prob
	block.LoopDepth = min(source.LoopDepth, f.Blocks[edge.To].LoopDepth)
	f.Edges = append(f.Edges, Edge{To: edge.To, Args: edge.Args, Prob: 1})
	f.Edges[e].To, f.Edges[e].Args = b, Span{}
	return b
}
