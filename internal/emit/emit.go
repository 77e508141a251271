// Package emit turns a function's finished machine code into bytes and text, both from the
// forms of the instruction records. It is the one layout engine: it adds jumps, places literal
// pools and relaxes branches.
//
// A first pass writes everything that does not depend on an address, and leaves an item for
// each thing that does. The items are then sized, and a last pass merges the two.
package emit

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
)

// Encoder supplies the directives and the modifiers of a target's forms.
type Encoder interface {
	table.Encoder

	// Print appends an operand, which may be nil, to the Emitter's Text. modifier is NoModifier or an index into Table.Modifiers.
	Print(op *mir.Operand, modifier int)
}

// NoModifier asks for an operand's usual spelling.
const NoModifier = -1

// TableStyle is the form of a jump table.
type TableStyle uint8

// The styles.
const (
	InlineJumps   TableStyle = iota // a jump for each entry, right after the terminator
	InlineOffsets                   // there too, a byte or two for each entry: half the distance to its target
	Relative                        // in read-only data, four bytes from the table's start to each target
	Absolute                        // in read-only data, each target's address
)

func (s TableStyle) isInline() bool { return s <= InlineOffsets }

// Target is what the engine needs to know about a processor.
type Target struct {
	Table      *table.Table
	Object     *obj.Machine
	NewEncoder func(*Emitter) Encoder
	Jump       mir.Opcode // its one operand is a label
	Tables     TableStyle
	WideTable  mir.Opcode // with InlineOffsets, replaces the terminator of a table whose entries have two bytes

	// With Thumb, functions have odd addresses, and no pool may come before a predicated instruction, which is in an IT block.
	Thumb bool

	// Recode, if it is not nil, changes each word of four bytes.
	Recode func(word uint32) uint32

	MinAlign, Align uint8                           // log2: of any function, and of one that is not optimised for size
	Pad             func(code []byte, n int) []byte // appends n bytes that do nothing

	Directives         string // before each function
	CodeMark, DataMark string // mapping symbols, if there are any
}

// Emitter emits functions. The zero value is ready, and keeps its storage.
type Emitter struct {
	// These are for an Encoder.
	Func *mir.Func
	Inst *mir.Inst // being written
	Code []byte
	Text []byte

	// Printed, if it is not nil, may rewrite an instruction's lines, which are Text from start on.
	Printed func(id mir.InstID, start int)

	// Assemble reads inline assembly.
	Assemble func(*AsmSite) Assembly

	asm      assemblies
	instID   mir.InstID
	target   *Target
	encoder  Encoder
	env      table.Env
	machine  table.MachineEnv
	names    *obj.Names
	number   int // of the function
	withText bool

	computed     mir.Operand // a number that is being printed
	usesLiterals bool        // Func.Literals are needed outside the pools

	relocs   []obj.Reloc
	fromEnd  int // the reloc whose addend lacks the rest of the instruction, or -1
	items    []item
	labels   []label // the blocks', then others
	labelled []bool
	growth   int32 // how much the items so far could add at most
	pool     pool
	tables   []placedTable
	marks    []obj.Mark
	spare    struct {
		code, text []byte
		relocs     []obj.Reloc
	}
	current *item // in the last pass
	memo    *memo
	texts   *textMemo
	missed  missed
	unwinder
	stepper
	kept struct {
		code   flat.Store[byte]
		relocs flat.Store[obj.Reloc]
		marks  flat.Store[obj.Mark]
		steps  flat.Store[obj.FrameStep]
	}
}

// Function returns the code of f, which is the function at that index in the module's output.
// If names is nil, it makes bytes; or else text.
func (e *Emitter) Function(f *mir.Func, t *Target, s *table.Setting, names *obj.Names, index int) obj.Code {
	if e.target != t || e.withText != (names != nil) {
		if e.target, e.encoder, e.memo = t, t.NewEncoder(e), new(memo); names != nil {
			e.texts = new(textMemo)
		}
		e.machine.Encoder, e.env.Terms, e.env.Machine = e.encoder, t.Table.Terms, &e.machine
	}
	e.Func, e.env.Setting, e.names, e.number, e.withText = f, s, names, index, names != nil
	e.Code, e.Text, e.relocs, e.items, e.marks = e.Code[:0], e.Text[:0], e.relocs[:0], e.items[:0], e.marks[:0]
	e.labels, e.growth, e.current = append(e.labels[:0], make([]label, len(f.Blocks))...), 0, nil
	e.pool.reset()
	e.asm = assemblies{}
	e.survey()
	e.startUnwinding()
	code := obj.Code{Global: ir.NoGlobal, Align: t.Align, Directives: t.Directives, Thumb: t.Thumb}
	if f.OptSize {
		code.Align = t.MinAlign
	}
	for i, b := range f.Order {
		code.Align = max(code.Align, f.Blocks[b].Align)
		e.block(b, e.after(i))
	}
	if e.frame != nil && e.frame.Handlers != nil {
		e.endPlainCalls()
	}
	if e.flushPool(false); len(e.pool.entries) > 0 {
		code.Align = max(code.Align, poolAlign)
	}
	e.relax()
	if e.merge(); f.Trace != nil {
		e.placeSteps(f.Trace)
	}
	e.export(&code)
	e.exportAssembly(&code)
	code.Frame = e.finishUnwinding()
	code.HasFixedFrame, code.FrameSize = !f.Frame.Dynamic, f.Frame.Size
	return code
}

// after returns the block that is laid out after the i-th, or else the entry, to which no edge leads.
func (e *Emitter) after(i int) mir.BlockID {
	if i+1 < len(e.Func.Order) {
		return e.Func.Order[i+1]
	}
	return 0
}

func (e *Emitter) block(b, next mir.BlockID) {
	f := e.Func
	if align := f.Blocks[b].Align; align != 0 {
		if b != 0 {
			e.step(0)
		}
		e.addItem(item{kind: padding, align: align}, 1<<align-1)
	}
	e.inBlock = b
	e.bind(int32(b), e.withText && e.labelled[b])
	if e.followsState {
		e.enterState(e.stateAt[b] - 1)
	}
	succs, last := f.Succs(b), f.Terminator(b)
	for id := f.Blocks[b].First; id != 0 && id != last; id = f.Insts[id].Next {
		f.Poll.Step()
		e.instruction(id)
	}
	switch ref := tableOf(f, last); {
	case ref != 0:
		e.tableJump(last, ref, succs)
	case len(succs) >= 2:
		if f.Insts[last].Op == mir.OpAsm {
			e.addAssembly(last)
		} else if f.Insts[last].Is(mir.IsCall) {
			e.invoke(last, succs[1].To)
		} else {
			succs = e.branch(last, succs, next)
		}
		fallthrough
	case len(succs) == 1:
		if succs[0].To == next && !f.IsKeptJump(b) {
			return
		}
		e.jump(int32(succs[0].To))
	case last != 0:
		e.instruction(last)
	}
	e.atBarrier()
}

// branch emits a conditional branch, and returns the edge that it does not take.
func (e *Emitter) branch(id mir.InstID, succs []mir.Edge, next mir.BlockID) []mir.Edge {
	taken := 0
	if succs[0].To == next || succs[1].To != next && succs[1].Prob > succs[0].Prob {
		taken = 1
	}
	ops := e.Func.Ops(&e.Func.Insts[id])
	for i := range ops {
		if ops[i].Kind == mir.KindCond && taken == 1 {
			ops[i].Imm = int64(cond.Code(ops[i].Imm).Invert())
		}
	}
	e.makeRoom(0)
	e.addBranch(id, int32(succs[taken].To))
	return succs[1-taken:]
}

func (e *Emitter) jump(to int32) { e.addBranch(e.newJump(), to) }

func (e *Emitter) newJump() mir.InstID {
	return e.Func.NewInst(e.target.Jump, 0, mir.Operand{Kind: mir.KindSucc})
}

// instruction emits one whose size does not depend on addresses.
func (e *Emitter) instruction(id mir.InstID) {
	if !e.target.Thumb || e.Func.Insts[id].Pred == cond.Always {
		e.makeRoom(0)
	}
	switch {
	case e.Func.Insts[id].Op == mir.OpAsm:
		e.addAssembly(id)
	case e.Printed != nil:
		e.step(id)
		e.fixed(id)
	default:
		e.step(id)
		e.recall(id)
	}
	in := &e.Func.Insts[id]
	if e.plainCall = e.plainCall || in.Is(mir.IsCall); in.ChangesFrame() && e.followsState {
		e.enterState(in.State)
	}
}

func (e *Emitter) fixed(id mir.InstID) {
	start, relocs := len(e.Code), len(e.relocs)
	form := e.chooseForm(e.load(id))
	e.pool.used = false
	if e.encode(form); e.pool.used {
		size := int32(len(e.Code) - start)
		e.Code, e.relocs = e.Code[:start], e.relocs[:relocs]
		e.addPoolUser(id, size)
	} else if e.withText {
		e.print(form)
	}
}
