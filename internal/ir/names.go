package ir

var opNames = [NumOps]string{
	Invalid: "invalid", Param: "parameter", ConstInt: "constant", ConstWide: "wide constant",
	ConstFloat: "float constant", Zero: "zeroinitializer", Undef: "undef", Poison: "poison", GlobalAddr: "global",
	Aggregate: "aggregate", Add: "add", Sub: "sub", Mul: "mul", UDiv: "udiv", SDiv: "sdiv", URem: "urem",
	SRem: "srem", Shl: "shl", LShr: "lshr", AShr: "ashr", And: "and", Or: "or", Xor: "xor", FAdd: "fadd",
	FSub: "fsub", FMul: "fmul", FDiv: "fdiv", FRem: "frem", FNeg: "fneg", Trunc: "trunc", ZExt: "zext", SExt: "sext",
	FPTrunc: "fptrunc", FPExt: "fpext", FPToUI: "fptoui", FPToSI: "fptosi", UIToFP: "uitofp", SIToFP: "sitofp",
	PtrToInt: "ptrtoint", IntToPtr: "inttoptr", BitCast: "bitcast", ICmp: "icmp", FCmp: "fcmp", Select: "select",
	Freeze: "freeze", Phi: "phi", Alloca: "alloca", Load: "load", Store: "store", GEP: "getelementptr",
	ExtractValue: "extractvalue", InsertValue: "insertvalue", ExtractElement: "extractelement",
	InsertElement: "insertelement", ShuffleVector: "shufflevector", Call: "call", CallIntrinsic: "intrinsic call",
	CallAsm: "asm", VAArg: "va_arg", Ret: "ret", Br: "br", CondBr: "conditional br", Switch: "switch", IndirectBr: "indirectbr",
	Unreachable: "unreachable", AtomicLoad: "atomic load", AtomicStore: "atomic store", AtomicRMW: "atomicrmw",
	CmpXchg: "cmpxchg", Fence: "fence", LandingPad: "landingpad", Invoke: "invoke", CallBr: "callbr", Resume: "resume",
}

// String returns an instruction's keyword, or a description of any other operation.
func (op Op) String() string { return opNames[op] }

var intrinsicNames = [NumIntrinsics]string{
	NotIntrinsic: "not an intrinsic", Hint: "llvm.donothing", Identity: "llvm.ssa.copy",
	LifetimeStart: "llvm.lifetime.start", LifetimeEnd: "llvm.lifetime.end", IsConstant: "llvm.is.constant",
	ObjectSize: "llvm.objectsize", PtrMask: "llvm.ptrmask", LoadRelative: "llvm.load.relative",
	TypeID:        "llvm.eh.typeid.for",
	ThreadPointer: "llvm.thread.pointer", MemCpy: "llvm.memcpy",
	MemMove: "llvm.memmove", MemSet: "llvm.memset", VAStart: "llvm.va_start", VAEnd: "llvm.va_end",
	VACopy: "llvm.va_copy", StackSave: "llvm.stacksave", StackRestore: "llvm.stackrestore",
	FrameAddress: "llvm.frameaddress", ReturnAddress: "llvm.returnaddress", Prefetch: "llvm.prefetch",
	MaskedLoad: "llvm.masked.load", MaskedStore: "llvm.masked.store", MaskedGather: "llvm.masked.gather",
	MaskedScatter: "llvm.masked.scatter", ExpandLoad: "llvm.masked.expandload", CompressStore: "llvm.masked.compressstore",
	OfTarget: "a target's intrinsic",
	Allowed:  "llvm.allow.runtime.check", LeadingZeroLanes: "llvm.experimental.cttz.elts",
	ReturnAddressSlot: "llvm.addressofreturnaddress", CallFrameAddress: "llvm.eh.dwarf.cfa", StackGuard: "llvm.stackguard",
	DynamicAreaOffset: "llvm.get.dynamic.area.offset", SaveRegisters: "llvm.eh.unwind.init",
	SetJump: "llvm.eh.sjlj.setjmp", LongJump: "llvm.eh.sjlj.longjmp", ClearCache: "llvm.clear_cache",
	CycleCounter: "llvm.readcyclecounter", SteadyCounter: "llvm.readsteadycounter",
	SegmentLoad: "a load from a segment", SegmentStore: "a store to a segment", SegmentCopy: "a copy with a segment",
	SMulFix: "llvm.smul.fix", UMulFix: "llvm.umul.fix", SMulFixSat: "llvm.smul.fix.sat", UMulFixSat: "llvm.umul.fix.sat",
	SDivFix: "llvm.sdiv.fix", UDivFix: "llvm.udiv.fix", SDivFixSat: "llvm.sdiv.fix.sat", UDivFixSat: "llvm.udiv.fix.sat",
	CarrylessMul: "llvm.clmul",
	Trap:         "llvm.trap", DebugTrap: "llvm.debugtrap", Abs: "llvm.abs", SMin: "llvm.smin", SMax: "llvm.smax",
	UMin: "llvm.umin", UMax: "llvm.umax", SCmp: "llvm.scmp", UCmp: "llvm.ucmp", BSwap: "llvm.bswap",
	BitReverse: "llvm.bitreverse", CtPop: "llvm.ctpop", Ctlz: "llvm.ctlz", Cttz: "llvm.cttz", FShl: "llvm.fshl",
	FShr: "llvm.fshr", SAddSat: "llvm.sadd.sat", UAddSat: "llvm.uadd.sat", SSubSat: "llvm.ssub.sat",
	USubSat: "llvm.usub.sat", SShlSat: "llvm.sshl.sat", UShlSat: "llvm.ushl.sat",
	SAddOverflow: "llvm.sadd.with.overflow", UAddOverflow: "llvm.uadd.with.overflow",
	SSubOverflow: "llvm.ssub.with.overflow", USubOverflow: "llvm.usub.with.overflow",
	SMulOverflow: "llvm.smul.with.overflow", UMulOverflow: "llvm.umul.with.overflow", FAbs: "llvm.fabs",
	CopySign: "llvm.copysign", Sqrt: "llvm.sqrt", FMA: "llvm.fma", FMulAdd: "llvm.fmuladd", MinNum: "llvm.minnum",
	MaxNum: "llvm.maxnum", Minimum: "llvm.minimum", Maximum: "llvm.maximum", MinimumNum: "llvm.minimumnum",
	MaximumNum: "llvm.maximumnum", Floor: "llvm.floor", Ceil: "llvm.ceil", FTrunc: "llvm.trunc", Rint: "llvm.rint",
	NearbyInt: "llvm.nearbyint", Round: "llvm.round", RoundEven: "llvm.roundeven", LRound: "llvm.lround",
	LRint: "llvm.lrint", FPToSISat: "llvm.fptosi.sat", FPToUISat: "llvm.fptoui.sat", IsFPClass: "llvm.is.fpclass",
	Canonicalize: "llvm.canonicalize", PowI: "llvm.powi", Ldexp: "llvm.ldexp", Frexp: "llvm.frexp", Modf: "llvm.modf",
	SinCos: "llvm.sincos", Pow: "llvm.pow", Atan2: "llvm.atan2", Sin: "llvm.sin", Cos: "llvm.cos", Tan: "llvm.tan",
	Asin: "llvm.asin", Acos: "llvm.acos", Atan: "llvm.atan", Sinh: "llvm.sinh", Cosh: "llvm.cosh", Tanh: "llvm.tanh",
	Exp: "llvm.exp", Exp2: "llvm.exp2", Exp10: "llvm.exp10", Log: "llvm.log", Log2: "llvm.log2", Log10: "llvm.log10",
	ReduceAdd: "llvm.vector.reduce.add", ReduceMul: "llvm.vector.reduce.mul", ReduceAnd: "llvm.vector.reduce.and",
	ReduceOr: "llvm.vector.reduce.or", ReduceXor: "llvm.vector.reduce.xor", ReduceSMin: "llvm.vector.reduce.smin",
	ReduceSMax: "llvm.vector.reduce.smax", ReduceUMin: "llvm.vector.reduce.umin",
	ReduceUMax: "llvm.vector.reduce.umax", ReduceFAdd: "llvm.vector.reduce.fadd",
	ReduceFMul: "llvm.vector.reduce.fmul", ReduceFMin: "llvm.vector.reduce.fmin",
	ReduceFMax: "llvm.vector.reduce.fmax", ReduceFMinimum: "llvm.vector.reduce.fminimum", ReduceFMaximum: "llvm.vector.reduce.fmaximum",
	GetRounding: "llvm.get.rounding", SetRounding: "llvm.set.rounding", GetFPEnv: "llvm.get.fpenv", SetFPEnv: "llvm.set.fpenv",
	ResetFPEnv: "llvm.reset.fpenv", GetFPMode: "llvm.get.fpmode", SetFPMode: "llvm.set.fpmode", ResetFPMode: "llvm.reset.fpmode",
	ArithmeticFence: "llvm.arithmetic.fence", FPTruncRound: "llvm.fptrunc.round", ToFP16: "llvm.convert.to.fp16",
	FromFP16: "llvm.convert.from.fp16", SinCosPi: "llvm.sincospi",
}

// String returns the intrinsic's name without its types. Where several names
// share an Intrinsic, it is one of them.
func (in Intrinsic) String() string { return intrinsicNames[in] }
