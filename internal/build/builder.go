// Package build turns a function's IR into the blocks and edges of its machine code,
// and into one DAG for each of those blocks.
//
// An aggregate or a vector is a run of scalar pieces, which may lie in vector nodes. A value that
// another block uses is exported: it is split into parts of legal types, which are roots of the DAG, and the
// registers that selection gives them are what later blocks read.
package build

import (
	"fmt"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/asm/constraint"
	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// Target is what the builder needs to know about a processor and its ABI.
type Target struct {
	Word       dag.Type
	Legal      dag.TypeSet
	Convention abi.Convention

	// The sizes in bits of the least and the greatest vector register, or 0.
	MinVector, MaxVector int

	// VectorsAsIntegers says that without those registers, the ABI passes a vector as an integer of its size.
	VectorsAsIntegers bool

	StackAlign  uint8 // log2
	VAListSize  int64
	FrameRecord int64 // from the frame pointer to the caller's, which is saved just below the return address
	ReturnsSRet bool  // a function gives back its sret pointer

	PreserveMost []abi.Part // the registers that preserve_mostcc adds to those of C, if it is served
	CacheRoutine string     // makes a range of new code visible, if that needs anything

	ExceptionRegs [2]mir.Reg // at a landing pad: the exception and its selector
	EndsCleanups  bool       // exceptions follow ARM's EHABI, under which C++ ends a cleanup with a routine of its own

	Constraints    constraint.Set
	AsmExtendsSign bool // an i32 for inline assembly is extended by its sign

	// Interrupts are the kinds that a function can handle.
	Interrupts []string

	PIC           bool
	GotForExterns bool // even without PIC, a symbol that is not dso_local is reached through the GOT
	PCRelative    bool // even without PIC, code cannot reach the address 0 that an undefined weak symbol has

	// DeletesWeakCalls says that linkers make a call of an undefined weak symbol do nothing.
	DeletesWeakCalls bool

	Floats FloatABI

	MaxInlineMoves int  // the most stores that are better than a call of memcpy or memset
	Unaligned      bool // integer accesses need no alignment

	AtomicBits           int    // the widest atomic access that needs no library
	AtomicAccessBits     int    // the widest load or store that needs none, if that is more: the library then takes no locks
	ThreadPointerRoutine string // gives the thread pointer where no rule does

	// FoldsAddress reports whether a load can add an offset and, unless scale is 0, a scaled index to a register.
	FoldsAddress func(offset, scale int64) bool

	Loops LoopCosts

	// TableOperand returns the operand of a BrTable, given a word that is the index of an entry.
	TableOperand func(g *dag.Graph, table mir.Ref, index dag.SDValue) dag.SDValue

	// Routine, if it is not nil, may change libgcc's routine for a node.
	Routine func(g *dag.Graph, n *dag.SDNode, r *abi.Routine)
}

// Selector turns each DAG into machine code.
type Selector interface {
	// NewReg returns a new register for a value of a legal type.
	NewReg(t dag.Type) mir.Reg

	// Select fills a block from the graph. It leaves the graph's roots in their order.
	Select(b mir.BlockID)

	// RegOf returns the register that holds a root of the graph last selected, or a watched node if one does.
	RegOf(root dag.SDValue) mir.Reg

	// Vectorizes reports whether the target can do an operation on whole vectors.
	Vectorizes(n *dag.SDNode) bool

	// Intrinsic returns what the target's rules make of a call whose first result has the type t, or 0.
	Intrinsic(name string, t dag.Type, args []dag.SDValue) dag.SDValue
	HasIntrinsic(name string) bool
}

// Options are the choices for one function.
type Options struct {
	Flow         *cfg.Graph // of its blocks, as the verifier left it
	Optimize     bool
	FramePointer ir.FramePointer // for a function that has no attribute
}

// Builder builds DAGs. The zero value is ready, and keeps its storage from function to function.
type Builder struct {
	// Routines lists the support routines that the functions so far have called, perhaps repeatedly.
	Routines []Routine

	Asms []AsmCall // of the function

	*Target
	options  Options
	selector Selector
	g        *dag.Graph
	f        *ir.Func
	sig      *ir.Signature
	out      *mir.Func
	flow     *cfg.Graph

	values   []valueState // by instruction
	blocks   []blockState
	incoming []phiInput
	exports  []export
	pos      ir.Pos // of the instruction being built

	irBlock ir.BlockID
	block   mir.BlockID
	stamp   int32 // counts the DAGs
	pieces  []dag.SDValue
	pending []pendingRoot // for each root
	leaves  []ir.Leaf
	layout  []piece

	ruleArgs []dag.SDValue

	params       abi.List
	calls        [2]callState // a call may need memcpy for its arguments
	callDepth    int
	hidden       int32       // the export of the pointer that the result is stored through, or none
	hiddenValue  dag.SDValue // that pointer, in the first block
	demoted      bool        // that pointer is not in the IR
	outgoingSlot int
	keptParts
	homeFinder
	externs map[string]mir.Ref
	actions map[string]int32 // by their records

	split      ir.Value // while a block is scanned: the last instruction, up to the current one, that starts a new DAG
	protected  bool     // the frame has a canary
	canarySlot int
	found      [8]foundAddress

	strength strengthState
	switches switchState
	floats   floatState
}

const none = -1

// export is a legal part of a value that outlives its block.
type export struct {
	reg mir.Reg
	dag.Known
}

// pendingRoot says where the register of a root goes: to exports[index], or to Func.Regs[index] if it is an edge's argument.
type pendingRoot struct {
	index   int32
	param   int32 // the export of the argument's parameter
	isArg   bool
	settled bool // what is known of that parameter is final
}

// Function builds f into out, which must be empty, and has s select each block. It panics
// with an *ir.Error if f needs something that is not served.
func (b *Builder) Function(f *ir.Func, out *mir.Func, g *dag.Graph, t *Target, s Selector, o Options) {
	b.f, b.out, b.g, b.Target, b.selector, b.options = f, out, g, t, s, o
	b.sig, b.pos, b.flow = f.Global().Sig, f.Global().Pos, o.Flow
	b.exports, b.outgoingSlot, b.callDepth = b.exports[:0], none, 0
	b.switches.targets = b.switches.targets[:0]
	b.Asms = b.Asms[:0]
	b.floats = floatState{}
	if b.homes, b.watched = nil, b.watched[:0]; out.Trace != nil && len(out.Trace.Homes) > 0 {
		b.homes = out.Trace.Homes
	}
	clear(b.externs)
	clear(b.actions)
	out.MayBeUnwound, out.KeepsJumps = b.sig.MayBeUnwound(), !o.Optimize
	for i := range f.Blocks {
		out.NewBlock(int32(i))
	}
	b.protected = b.sig.Attrs&ir.Naked == 0 && b.needsProtector()
	b.scan()
	for _, id := range b.flow.RPO() {
		b.irBlock = ir.BlockID(id)
		if id != 0 && b.blocks[id].edgesSeen == 0 {
			b.skipBlock()
			continue
		}
		b.begin(mir.BlockID(id))
		if id == 0 {
			b.parameters()
		}
		if id == 0 && b.protected {
			b.placeCanary()
		}
		b.instructions()
	}
	b.findOtherHomes()
}

// skipBlock notes that no edge was built to the current block, and so none will be from it.
func (b *Builder) skipBlock() {
	for _, succ := range b.f.Successors(b.irBlock) {
		b.blocks[succ.To].predsLeft--
	}
}

func (b *Builder) instructions() {
	span := b.f.Blocks[b.irBlock].Insts
	b.settlePhis()
	b.blocks[b.irBlock].begun = true
	for i := span.Start; i < span.Start+span.Len-1; i++ {
		state, in := &b.values[i], &b.f.Insts[i]
		if state.flags&(dead|sunk) != 0 || in.Op == ir.Phi || in.Op == ir.LandingPad {
			continue
		}
		b.out.Poll.Step()
		b.g.Src, b.pos = i, in.Pos
		if b.checksCanary(in) {
			b.checkCanary()
		}
		if in.Op == ir.Call && b.f.Insts[i+1].Op == ir.Invoke {
			b.invoke(ir.Value(i))
			b.skipBlock()
			return
		}
		if in.Op == ir.CallAsm && b.f.Insts[i+1].Op == ir.CallBr && len(b.f.Successors(b.irBlock)) > 1 {
			b.asmGoto(ir.Value(i))
			b.skipBlock()
			return
		}
		if in.Op == ir.Call && b.tailCall(ir.Value(i)) {
			b.end()
			b.skipBlock()
			return
		}
		b.define(ir.Value(i), b.evaluate(in, ir.Value(i)))
	}
	b.g.Src = span.Start + span.Len - 1
	b.pos = b.f.Insts[b.g.Src].Pos
	b.terminator(&b.f.Insts[b.g.Src])
	b.skipBlock()
}

// begin starts the DAG of a block.
func (b *Builder) begin(block mir.BlockID) {
	b.block, b.pieces, b.pending = block, b.pieces[:0], b.pending[:0]
	b.stamp++
	b.g.Reset()
	b.g.InLoop = b.options.Optimize && b.flow.LoopOf(int32(b.irBlock)) != 0
	b.out.Order = append(b.out.Order, block)
	b.out.Blocks[block].Succs.Start = int32(len(b.out.Edges))
}

// end has the DAG selected, and hands on the registers of its roots.
func (b *Builder) end() {
	src := b.g.Src
	if b.selector.Select(b.block); len(b.watched) > 0 {
		b.endWatches()
	}
	for i, p := range b.pending {
		root := b.g.Roots[i]
		reg, known := b.selector.RegOf(root), b.g.At(root).Known
		if !p.isArg {
			b.exports[p.index] = export{reg, known}
			continue
		}
		b.out.Regs[p.index] = reg
		if e := &b.exports[p.param]; e.Signs == 0 { // this is its first edge
			e.Known = known
		} else if !p.settled {
			e.Known = e.Meet(known)
		}
	}
	b.g.Src = src
}

func (b *Builder) newBlock() mir.BlockID { return b.out.NewBlock(int32(b.irBlock)) }

// byRule returns what the target's rules make of a name, or 0 if none fits.
func (b *Builder) byRule(name string, t dag.Type, args ...dag.SDValue) dag.SDValue {
	b.ruleArgs = append(b.ruleArgs[:0], args...) // so that the caller's do not escape
	return b.selector.Intrinsic(name, t, b.ruleArgs)
}

// refuse gives up on valid IR that is not served.
func (b *Builder) refuse(format string, args ...any) {
	panic(&ir.Error{Pos: b.pos, Message: fmt.Sprintf(format, args...)})
}
