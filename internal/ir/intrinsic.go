package ir

// Intrinsic names an intrinsic function, whatever its types.
type Intrinsic uint16

// The intrinsics, named as in the LangRef. A call has the LangRef's arguments
// unless a comment says otherwise.
const (
	NotIntrinsic Intrinsic = iota

	// Hint is any intrinsic that returns nothing and needs no code, such as assume
	// and donothing. A reader may leave its arguments out.
	Hint
	// Identity returns its first argument: expect, ssa.copy, launder.invariant.group and the like.
	Identity
	LifetimeStart // the pointer alone
	LifetimeEnd   // likewise
	IsConstant
	ObjectSize
	PtrMask
	LoadRelative
	ThreadPointer
	TypeID           // eh.typeid.for
	Allowed          // the questions whether to make a check, whose arguments are left out
	LeadingZeroLanes // experimental.cttz.elts

	MemCpy // with NoLibrary, memcpy.inline; destination, source, length
	MemMove
	MemSet // with NoLibrary, memset.inline; destination, byte, length
	VAStart
	VAEnd
	VACopy
	StackSave
	StackRestore
	FrameAddress
	ReturnAddress
	ReturnAddressSlot // addressofreturnaddress
	CallFrameAddress  // eh.dwarf.cfa
	DynamicAreaOffset
	StackGuard
	SaveRegisters // eh.unwind.init
	SetJump       // eh.sjlj.setjmp
	LongJump
	CycleCounter
	SteadyCounter
	ClearCache
	SegmentLoad  // address, its address space
	SegmentStore // value, address, its address space
	SegmentCopy  // destination, source, length, and the address spaces of the first two
	MaskedLoad   // these four have no alignment among their arguments: it is the Inst's
	MaskedStore
	MaskedGather
	MaskedScatter
	ExpandLoad
	CompressStore
	OfTarget // one of a target's; see Func.TargetIntrinsic
	GetRounding
	SetRounding
	GetFPEnv
	GetFPMode
	SetFPEnv
	SetFPMode
	ResetFPEnv
	ResetFPMode
	Prefetch
	Trap // also ubsantrap
	DebugTrap

	Abs
	SMin
	SMax
	UMin
	UMax
	SCmp
	UCmp
	BSwap
	BitReverse
	CtPop
	Ctlz
	Cttz
	FShl
	FShr
	SAddSat
	UAddSat
	SSubSat
	USubSat
	SShlSat
	UShlSat
	SMulFix // from here, bit 0 of the distance is set if unsigned, bit 1 if saturating and bit 2 if dividing
	UMulFix
	SMulFixSat
	UMulFixSat
	SDivFix
	UDivFix
	SDivFixSat
	UDivFixSat
	CarrylessMul
	SAddOverflow
	UAddOverflow
	SSubOverflow
	USubOverflow
	SMulOverflow
	UMulOverflow

	FAbs
	CopySign
	Sqrt
	FMA
	FMulAdd
	MinNum
	MaxNum
	Minimum
	Maximum
	MinimumNum
	MaximumNum
	Floor
	Ceil
	FTrunc
	Rint
	NearbyInt
	Round
	RoundEven
	LRound // also llround
	LRint  // also llrint
	FPToSISat
	FPToUISat
	IsFPClass
	Canonicalize
	ArithmeticFence
	FPTruncRound // the mode is an i32 constant, a Rounding
	ToFP16
	FromFP16
	PowI
	Ldexp
	Frexp
	Modf
	SinCos
	SinCosPi
	Pow
	Atan2
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Exp
	Exp2
	Exp10
	Log
	Log2
	Log10

	ReduceAdd
	ReduceMul
	ReduceAnd
	ReduceOr
	ReduceXor
	ReduceSMin
	ReduceSMax
	ReduceUMin
	ReduceUMax
	ReduceFAdd
	ReduceFMul
	ReduceFMin
	ReduceFMax
	ReduceFMinimum
	ReduceFMaximum

	NumIntrinsics
)

// TargetIntrinsicCall returns the Imm of a call of the target's intrinsic that a global declares.
func TargetIntrinsicCall(declaration GlobalID) int64 { return int64(declaration)<<16 | int64(OfTarget) }

// TargetIntrinsic returns the full name of the target's intrinsic that in calls.
func (f *Func) TargetIntrinsic(in *Inst) string { return f.Module.Globals[in.Imm>>16].Name }
