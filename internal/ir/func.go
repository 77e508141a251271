package ir

// Span is a run of elements in one of a function's flat slices.
type Span struct{ Start, Len int32 }

// Value names an instruction or a parameter (an index into Func.Insts) or, when
// negative, a constant (the complement of an index into Func.Consts).
type Value int32

// IsConst reports whether v is a constant or a constant expression.
func (v Value) IsConst() bool { return v < 0 }

// BlockID is an index into Func.Blocks. The entry block is 0.
type BlockID int32

// Op is the operation of an instruction or a constant.
type Op uint8

// Operations. A comment lists the operands, and the use of Inst's other fields.
const (
	Invalid Op = iota
	Param      // Imm is its position

	ConstInt   // at most 64 bits wide; Imm is the value, sign-extended
	ConstWide  // any other integer or float; Imm is the first of its (bits+63)/64 elements of Func.Words, lowest first
	ConstFloat // float or double; Imm is its bits in its own format
	Zero       // null, and zeroinitializer of a vector or an aggregate
	Undef
	Poison
	GlobalAddr // Imm is the GlobalID
	Aggregate  // the elements of a constant struct, array or vector

	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	FAdd
	FSub
	FMul
	FDiv
	FRem
	FNeg

	Trunc
	ZExt
	SExt
	FPTrunc
	FPExt
	FPToUI
	FPToSI
	UIToFP
	SIToFP
	PtrToInt // also ptrtoaddr
	IntToPtr
	BitCast

	ICmp   // x, y; Imm is a cond.Code
	FCmp   // x, y; Imm is a cond.Float
	Select // condition, if true, if false
	Freeze
	LandingPad // for each clause, a pointer to catch or an array that filters; Imm is 1 if it cleans up
	Phi        // one value for each incoming edge, then as many BlockIDs: see Func.Incoming

	Alloca // the count of elements; Imm is the size of one in bytes; Align
	Load   // address; Align
	Store  // value, address; Align
	GEP    // base, then (signed index of any width, ConstInt stride in bytes) for each variable index; Imm is the constant offset in bytes

	ExtractValue   // aggregate; Imm is the first leaf, as Types.Leaves counts them
	InsertValue    // aggregate, value; Imm likewise
	ExtractElement // vector, index
	InsertElement  // vector, element, index
	ShuffleVector  // x, y; Imm is the first of the mask's elements in Func.Masks, where -1 is poison

	Call          // the arguments, then the callee; Imm indexes Func.Calls
	CallIntrinsic // the arguments; Imm is the Intrinsic
	CallAsm       // the arguments; Imm indexes Func.Asms
	VAArg         // the address of the va_list

	AtomicLoad  // address; Align; Imm of these five is an Atomic
	AtomicStore // address, value; Align
	AtomicRMW   // address, value; Align
	CmpXchg     // address, expected, new; Align
	Fence

	Ret         // the result, if any
	Br          // successors: the target
	CondBr      // condition; successors: if true, if false
	Switch      // key, then each case's constant; successors: the default, then each case's target
	IndirectBr  // address, then the ConstInt that is the address of each successor, of which there is at least one
	Invoke      // successors: for a return, for an exception. The instruction before it is its call
	CallBr      // successors: where it ends, then its labels. The instruction before it is its CallAsm
	Resume      // the exception
	Unreachable //
	NumOps
)

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= Ret }

// Flags are the optional properties of an instruction.
type Flags uint16

// Instruction flags, named as in the LangRef.
const (
	NUW Flags = 1 << iota
	NSW
	Exact
	Disjoint
	NonNeg
	InBounds
	Volatile // also on the memcpy, memmove and memset intrinsics
	NoNaNs
	NoInfs
	NoSignedZeros
	Contract
	Reassoc

	// These two describe the type of an alloca: see Func.BufferFlags.
	HasArray
	HasBuffer // a large array of bytes

	NoLibrary // a memcpy.inline or a memset.inline, which may be how the library itself is written
)

// Inst is an instruction, a parameter or a constant. A constant expression is an
// Inst in Func.Consts with an instruction's Op and constant operands.
type Inst struct {
	Op    Op
	Align uint8 // log2, always filled in; for a memory intrinsic, the least of its pointers' alignments
	Flags Flags
	Type  Type // of the result, or Void
	Args  Span // in Func.Operands
	Imm   int64
	Pos   Pos
	Block BlockID // 0 for parameters and constants
}

// Block is a basic block. Its phis come first and its terminator last.
type Block struct {
	Insts Span   // in Func.Insts
	Succs Span   // in Func.Succs
	Name  []byte // as written, without quotes or sigil; empty if it has no label
}

// Succ is an edge of the control-flow graph. A block may have several to one target.
type Succ struct {
	To     BlockID
	Weight uint32 // from branch_weights metadata, at least 1; 0 on every edge of a block without it
}

// TailKind is the marker before a call.
type TailKind uint8

// The markers. A notail call is NoTail.
const (
	NoTail TailKind = iota
	Tail
	MustTail
)

// CallSite is what a call says beyond its operands. The attributes of a callee
// that is called directly, with its own type, are merged in.
type CallSite struct {
	Conv     CallConv
	Tail     TailKind
	Variadic bool
	Fixed    int32 // the number of named parameters
	Attrs    FuncAttrs
	Result   ParamAttrs
	Params   Span // in Func.ArgAttrs, one for each argument
}

// Func is one function's body. A reader refills the same Func for each body.
type Func struct {
	Module *Module
	ID     GlobalID
	Types  *Types // the module's types, followed by those that only bodies mention

	Insts    []Inst // the parameters, then each block's instructions, in the order of Blocks
	Consts   []Inst // not interned: equal constants may appear many times
	Blocks   []Block
	Operands []Value
	Succs    []Succ
	Calls    []CallSite
	ArgAttrs []ParamAttrs
	Asms     []Asm
	Words    []uint64
	Masks    []int32
}

// Def returns the instruction, parameter or constant that v names.
func (f *Func) Def(v Value) *Inst {
	if v < 0 {
		return &f.Consts[^v]
	}
	return &f.Insts[v]
}

// Args returns the values that in uses.
func (f *Func) Args(in *Inst) []Value {
	return f.Operands[in.Args.Start : in.Args.Start+in.Args.Len]
}

// Incoming returns the block from which a phi takes its i-th value. The blocks
// follow the values in Operands, outside Args.
func (f *Func) Incoming(phi *Inst, i int) BlockID {
	return BlockID(f.Operands[int(phi.Args.Start+phi.Args.Len)+i])
}

// Successors returns the edges that leave b.
func (f *Func) Successors(b BlockID) []Succ {
	s := f.Blocks[b].Succs
	return f.Succs[s.Start : s.Start+s.Len]
}

// Terminator returns the last instruction of b.
func (f *Func) Terminator(b BlockID) *Inst {
	s := f.Blocks[b].Insts
	return &f.Insts[s.Start+s.Len-1]
}

// IndexAfterPhis returns the first instruction of b that is no phi.
func (f *Func) IndexAfterPhis(b BlockID) Value {
	i := f.Blocks[b].Insts.Start
	for f.Insts[i].Op == Phi {
		i++
	}
	return Value(i)
}

// FirstAfterPhis returns the instruction at IndexAfterPhis.
func (f *Func) FirstAfterPhis(b BlockID) *Inst { return &f.Insts[f.IndexAfterPhis(b)] }

// Global returns the symbol that f defines.
func (f *Func) Global() *Global { return &f.Module.Globals[f.ID] }
