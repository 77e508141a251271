package dag

// Op is the operation of a node. docs/dag.md gives the meaning of each.
type Op uint8

// The operations.
const (
	NoOp Op = iota

	Entry       // the state at the start of the block
	Const       // Imm, as Type.Wrap leaves it; a float's bits; in each lane of a vector
	WideConst   // an integer that Imm cannot hold: see Graph.Words
	VectorConst // a vector whose lanes differ: see Graph.BytesOf
	Undef       // any value, perhaps another at each use
	Reg         // the register Imm, as it is at the start of the block
	Symbol      // the address of Ref, which the linker fixes; Imm is log2 of its alignment
	GotSymbol   // the address of Ref, which only the global offset table has
	Slot        // the address of the frame slot Ref; Imm likewise

	Add
	Sub
	Mul
	MulHU
	MulHS
	UDiv
	SDiv
	URem
	SRem
	And
	Or
	Xor
	Shl
	Srl
	Sra
	Rotl
	Rotr
	Fshl
	Fshr
	SMin
	SMax
	UMin
	UMax
	Abs
	Ctlz
	Cttz
	CtlzNZ // poison for 0
	CttzNZ //
	Ctpop
	BSwap
	BitReverse
	UAddSat
	SAddSat
	USubSat
	SSubSat
	AddC // x + y + c, where c is 0 or 1
	SubB // x - y - c

	SetCC
	Carry   // whether x + y + c is too large, unsigned
	Borrow  // whether x < y + c, unsigned and with no wrapping
	SBorrow // the same, signed
	SAddO
	SSubO
	UMulO
	SMulO
	Select
	Freeze

	ZExt   // each of the three extensions truncates if its operand is the wider
	SExt   //
	AnyExt // the new bits are unspecified
	Trunc
	Pair // the first operand, with the second above it
	Part // the piece number Imm of its operand, counted in the result's width; bits past the top are unspecified
	Bitcast

	FAdd
	FSub
	FMul
	FDiv
	FRem
	FNeg
	FAbs
	FSqrt
	FMA
	CopySign
	FSetCC
	FExt
	FTrunc
	FToS
	FToU
	SToF
	UToF

	SubFlags
	SubFlags8
	SubFlags16
	AddFlags
	AdcFlags  // of x + y + FlagC
	SbbFlags  // of x - y - FlagC
	NZFlags   // only FlagN and FlagZ are specified
	SMulFlags // only FlagV
	UMulFlags // only FlagV
	BitFlags  // only FlagC: bit y of x, with y taken modulo the width
	FCmpFlags // the third operand has a byte of flags for each outcome, in the order of cond.Float's bits
	FlipCarry
	Holds

	Compare  // all ones in each lane that passes the test, and zeros in the others
	FCompare //
	Blend    // the bits of y where x has ones, and else those of z. Each lane of x is all ones or all zeros
	Shuffle  // see Mask
	Narrow   // the lower halves of the lanes of x, and then of y
	Splat    // x in every lane
	ToVector // x in lane 0; the others are unspecified
	Insert   // x, with y in lane z
	Extract  // lane y of x
	SignBits // the top bit of each lane

	Instruction // one of the target's: see Graph.Instruction

	// The operations from here on have a Chain. A load or a store has an Access in Imm.
	Load
	ZLoad8
	ZLoad16
	ZLoad32
	SLoad8
	SLoad16
	SLoad32
	Reads // an instruction that loads
	GetSP
	GetFP
	Store
	Store8
	Store16
	Store32
	Writes // an instruction that stores, or has another side effect
	SetSP
	After // its operand, a volatile load, happens here
	Trap
	DebugTrap
	BrCond  // to successor 0 if its operand is not 0, or else to successor 1
	BrTable // through the jump table Ref; the target says what its operand is
	Call    // of Ref, or else of its second operand, with a list of Args
	TailCall
	Return // of a list of Args
	Asm    // inline assembly with a list of Args; Imm is its number, or 0 if it only orders accesses

	// These have no Chain.
	PureCall // of Ref, with a list of Args that are all in registers
	Arg      // a value for the register Imm, and the rest of the list
	Result   // what a call, an Asm or the function's Entry leaves in the register Imm
	NumOps
)

// OpInfo describes an operation to the rule language.
type OpInfo struct {
	name string

	// Signature has a letter for the result and one for each operand; equal letters
	// are equal types. i and j are integers, f and g floats, t and u either, b is Bool,
	// c is Cond, F is Flags, s is State, and l is anything. Integers and floats include vectors of them.
	Signature string

	Commutes bool // in its first two operands
}

var ops = [NumOps]OpInfo{
	NoOp: {"none", "l", false}, Entry: {"entry", "s", false}, Const: {"const", "l", false},
	WideConst: {"wideconst", "i", false}, VectorConst: {"vectorconst", "t", false},
	Undef: {"undef", "t", false}, Reg: {"reg", "t", false},
	Symbol: {"symbol", "i", false}, GotSymbol: {"gotsymbol", "i", false}, Slot: {"slot", "i", false},

	Add: {"add", "iii", true}, Sub: {"sub", "iii", false}, Mul: {"mul", "iii", true},
	MulHU: {"mulhu", "iii", true}, MulHS: {"mulhs", "iii", true},
	UDiv: {"udiv", "iii", false}, SDiv: {"sdiv", "iii", false}, URem: {"urem", "iii", false}, SRem: {"srem", "iii", false},
	And: {"and", "iii", true}, Or: {"or", "iii", true}, Xor: {"xor", "iii", true},
	Shl: {"shl", "iii", false}, Srl: {"srl", "iii", false}, Sra: {"sra", "iii", false},
	Rotl: {"rotl", "iii", false}, Rotr: {"rotr", "iii", false}, Fshl: {"fshl", "iiii", false}, Fshr: {"fshr", "iiii", false},
	SMin: {"smin", "iii", true}, SMax: {"smax", "iii", true}, UMin: {"umin", "iii", true}, UMax: {"umax", "iii", true},
	Abs: {"abs", "ii", false}, Ctlz: {"ctlz", "ii", false}, Cttz: {"cttz", "ii", false},
	CtlzNZ: {"ctlz_nz", "ii", false}, CttzNZ: {"cttz_nz", "ii", false}, Ctpop: {"ctpop", "ii", false},
	BSwap: {"bswap", "ii", false}, BitReverse: {"bitreverse", "ii", false},
	UAddSat: {"uaddsat", "iii", true}, SAddSat: {"saddsat", "iii", true},
	USubSat: {"usubsat", "iii", false}, SSubSat: {"ssubsat", "iii", false},
	AddC: {"addc", "iiib", true}, SubB: {"subb", "iiib", false},

	SetCC: {"setcc", "biic", false}, Carry: {"carry", "biib", true}, Borrow: {"borrow", "biib", false},
	SBorrow: {"sborrow", "biib", false}, SAddO: {"saddo", "bii", true}, SSubO: {"ssubo", "bii", false},
	UMulO: {"umulo", "bii", true}, SMulO: {"smulo", "bii", true},
	Select: {"select", "tbtt", false}, Freeze: {"freeze", "tt", false},

	ZExt: {"zext", "ij", false}, SExt: {"sext", "ij", false}, AnyExt: {"anyext", "ij", false}, Trunc: {"trunc", "ij", false},
	Pair: {"pair", "ijl", false}, Part: {"part", "ij", false}, Bitcast: {"bitcast", "tu", false},

	FAdd: {"fadd", "fff", true}, FSub: {"fsub", "fff", false}, FMul: {"fmul", "fff", true},
	FDiv: {"fdiv", "fff", false}, FRem: {"frem", "fff", false}, FNeg: {"fneg", "ff", false}, FAbs: {"fabs", "ff", false},
	FSqrt: {"fsqrt", "ff", false}, FMA: {"fma", "ffff", true}, CopySign: {"copysign", "fff", false},
	FSetCC: {"fsetcc", "bffc", false}, FExt: {"fext", "fg", false}, FTrunc: {"ftrunc", "fg", false},
	FToS: {"ftos", "if", false}, FToU: {"ftou", "if", false}, SToF: {"stof", "fi", false}, UToF: {"utof", "fi", false},

	SubFlags: {"subflags", "Fii", false}, SubFlags8: {"subflags8", "Fii", false}, SubFlags16: {"subflags16", "Fii", false},
	AddFlags: {"addflags", "Fii", true}, AdcFlags: {"adcflags", "FiiF", true}, SbbFlags: {"sbbflags", "FiiF", false},
	NZFlags: {"nzflags", "Fi", false}, SMulFlags: {"smulflags", "Fii", true}, UMulFlags: {"umulflags", "Fii", true},
	BitFlags: {"bitflags", "Fii", false}, FCmpFlags: {"fcmpflags", "Fffb", false},
	FlipCarry: {"flipc", "FF", false}, Holds: {"holds", "bFc", false},

	Compare: {"compare", "iiic", false}, FCompare: {"fcompare", "iffc", false}, Blend: {"blend", "titt", false},
	Shuffle: {"shuffle", "tulj", false}, Narrow: {"narrow", "ijj", false}, Splat: {"splat", "tu", false},
	ToVector: {"tovector", "tu", false}, Insert: {"insert", "ttub", false}, Extract: {"extract", "tub", false},
	SignBits:    {"signbits", "bt", false},
	Instruction: {"instruction", "l", false}, Reads: {"reads", "l", false}, Writes: {"writes", "s", false},

	Load: {"load", "tj", false}, ZLoad8: {"zload8", "ij", false}, ZLoad16: {"zload16", "ij", false},
	ZLoad32: {"zload32", "ij", false}, SLoad8: {"sload8", "ij", false}, SLoad16: {"sload16", "ij", false},
	SLoad32: {"sload32", "ij", false}, GetSP: {"getsp", "i", false}, GetFP: {"getfp", "i", false},
	Store: {"store", "stj", false}, Store8: {"store8", "sij", false}, Store16: {"store16", "sij", false},
	Store32: {"store32", "sij", false}, SetSP: {"setsp", "si", false}, After: {"after", "st", false},
	Trap: {"trap", "s", false}, DebugTrap: {"debugtrap", "s", false},
	BrCond: {"brcond", "sb", false}, BrTable: {"brtable", "si", false},
	Call: {"call", "sll", false}, TailCall: {"tailcall", "sll", false}, Return: {"return", "sl", false}, Asm: {"asm", "sl", false},
	PureCall: {"purecall", "ll", false}, Arg: {"arg", "lll", false}, Result: {"result", "tl", false},
}

// Info describes op.
func (op Op) Info() *OpInfo { return &ops[op] }

func (op Op) String() string { return ops[op].name }

// HasChain reports whether op reads or changes the state of memory.
func (op Op) HasChain() bool { return op >= Load && op <= Asm }

// IsLoad reports whether op is one of the loads.
func (op Op) IsLoad() bool { return op >= Load && op <= SLoad32 }

// IsStore reports whether op is one of the stores.
func (op Op) IsStore() bool { return op >= Store && op <= Store32 }

// MemoryBits returns how many bits a load or a store moves, given the type of its value.
func (op Op) MemoryBits(t Type) int {
	switch op {
	case ZLoad8, SLoad8, Store8:
		return 8
	case ZLoad16, SLoad16, Store16:
		return 16
	case ZLoad32, SLoad32, Store32:
		return 32
	}
	return t.Bits()
}

// Promise is a set of claims about an operation. If one is false, the result is poison.
type Promise uint8

// The promises, named as in the LangRef.
const (
	NUW Promise = 1 << iota
	NSW
	Exact
	Disjoint
	NonNeg
	NoNaNs
	NoSignedZeros
	Contract
)

// PromiseNames names the bits of a Promise, lowest first.
var PromiseNames = [...]string{"nuw", "nsw", "exact", "disjoint", "nneg", "nnan", "nsz", "contract"}

// Access is the Imm of a load or a store: log2 of its alignment, perhaps with Volatile.
type Access = int64

// The parts of an Access.
const (
	AlignMask Access = 63
	Volatile  Access = 64
)
