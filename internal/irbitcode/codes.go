package irbitcode

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// The numbers in this file are fixed by the format: LLVM only ever adds to them.

// Blocks.
const (
	infoBlock           = 0
	moduleBlock         = 8
	attributeListBlock  = 9
	attributeGroupBlock = 10
	constantBlock       = 11
	functionBlock       = 12
	identificationBlock = 13
	valueNameBlock      = 14
	metadataBlock       = 15
	attachmentBlock     = 16
	typeBlock           = 17
	bundleTagBlock      = 21
	metadataKindBlock   = 22
	stringTableBlock    = 23
	numBlockIDs         = 24 // later ones say nothing about the code

	wholeFile = 1<<64 - 1
)

// Records of the blocks that have only a few.
const (
	infoTarget         = 1
	identProducer      = 1
	identEpoch         = 2
	attributeListEntry = 2
	attributeGroupCode = 3
	blockNameEntry     = 2
	stringTableBlob    = 1
)

// Records of the module.
const (
	moduleVersion    = 1
	moduleTriple     = 2
	moduleAsm        = 4
	moduleSection    = 5
	moduleVariable   = 7
	moduleFunction   = 8
	moduleComdat     = 12
	moduleAlias      = 14
	moduleSourceFile = 16
	moduleIFunc      = 18
)

// Records of types, beside simpleTypes and refusedTypes.
const (
	typeCount         = 1
	typeOpaque        = 6
	typeInteger       = 7
	typeTypedPointer  = 8
	typeArray         = 11
	typeVector        = 12
	typeLiteralStruct = 18
	typeName          = 19
	typeNamedStruct   = 20
	typeFunction      = 21
	typePointer       = 25
)

var simpleTypes = map[uint64]ir.Kind{
	2: ir.KindVoid, 3: ir.KindFloat, 4: ir.KindDouble, 5: ir.KindLabel, 10: ir.KindHalf, 13: ir.KindFP80,
	14: ir.KindFP128, 16: ir.KindMetadata, 22: ir.KindToken, 23: ir.KindBFloat,
}

var refusedTypes = map[uint64]string{15: "ppc_fp128", 17: "x86_mmx", 24: "x86_amx", 26: "a target extension type"}

// Records of constants.
const (
	constType           = 1
	constNull           = 2
	constUndef          = 3
	constInteger        = 4
	constWide           = 5
	constFloat          = 6
	constAggregate      = 7
	constString         = 8
	constCString        = 9
	constBinary         = 10
	constCast           = 11
	constPlainGEP       = 12 // until LLVM 18, like constInBoundsGEP and constIndexedGEP
	constSelect         = 13
	constExtractElement = 14
	constInsertElement  = 15
	constShuffle        = 16
	constCompare        = 17
	constResizeShuffle  = 19
	constInBoundsGEP    = 20
	constBlockAddress   = 21
	constData           = 22
	constIndexedGEP     = 24
	constUnary          = 25
	constPoison         = 26
	constEquivalent     = 27
	constUntypedAsm     = 28
	constNoCFI          = 29
	constAsm            = 30
	constRangedGEP      = 31
	constGEP            = 32
	constSigned         = 33
	constSignedLater    = 34
)

// Records of a function.
const (
	funcBlockCount     = 1
	instBinary         = 2
	instCast           = 3
	instExtractElement = 6
	instInsertElement  = 7
	instShuffle        = 8
	instRet            = 10
	instBr             = 11
	instSwitch         = 12
	instInvoke         = 13
	instUnreachable    = 15
	instPhi            = 16
	instAlloca         = 19
	instLoad           = 20
	instVAArg          = 23
	instExtractValue   = 26
	instInsertValue    = 27
	instCompare        = 28
	instSelect         = 29
	instIndirectBr     = 31
	funcSameLocation   = 33
	instCall           = 34
	funcLocation       = 35
	instFence          = 36
	instResume         = 39
	instAtomicLoad     = 41
	instGEP            = 43
	instStore          = 44
	instAtomicStore    = 45
	instCmpXchg        = 46
	instLandingPad     = 47
	funcBundle         = 55
	instUnary          = 56
	instCallBr         = 57
	instFreeze         = 58
	instAtomicRMW      = 59
	funcAddressUsers   = 60
	firstDebugRecord   = 61
	lastDebugRecord    = 66
)

var refusedInstructions = map[uint64]string{48: "cleanupret", 49: "catchret", 50: "catchpad", 51: "cleanuppad", 52: "catchswitch"}

// Records of metadata, beside nodeLayouts. Each defines one node, but for those from metaName on.
const (
	metaValue        = 2
	metaTuple        = 3
	metaDistinct     = 5
	metaLocation     = 7
	metaExpression   = 29
	metaArguments    = 46
	metaName         = 4
	metaKind         = 6
	metaNamedList    = 10
	metaStrings      = 35
	metaGlobalAttach = 36
	metaIndexOffset  = 38
	metaIndex        = 39
)

// These are indexed by what a record says.
var (
	casts = []ir.Op{
		ir.Trunc, ir.ZExt, ir.SExt, ir.FPToUI, ir.FPToSI, ir.UIToFP, ir.SIToFP, ir.FPTrunc, ir.FPExt,
		ir.PtrToInt, ir.IntToPtr, ir.BitCast, ir.BitCast /* addrspacecast */, ir.PtrToInt, /* ptrtoaddr */
	}
	intOperations   = []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.UDiv, ir.SDiv, ir.URem, ir.SRem, ir.Shl, ir.LShr, ir.AShr, ir.And, ir.Or, ir.Xor}
	floatOperations = []ir.Op{ir.FAdd, ir.FSub, ir.FMul, 4: ir.FDiv, 6: ir.FRem}
	intPredicates   = []cond.Code{cond.EQ, cond.NE, cond.UGT, cond.UGE, cond.ULT, cond.ULE, cond.SGT, cond.SGE, cond.SLT, cond.SLE}
	updates         = []ir.Update{
		ir.UpdateXchg, ir.UpdateAdd, ir.UpdateSub, ir.UpdateAnd, ir.UpdateNand, ir.UpdateOr, ir.UpdateXor, ir.UpdateMax, ir.UpdateMin,
		ir.UpdateUMax, ir.UpdateUMin, ir.UpdateFAdd, ir.UpdateFSub, ir.UpdateFMax, ir.UpdateFMin, ir.UpdateUIncWrap, ir.UpdateUDecWrap,
		ir.UpdateUSubCond, ir.UpdateUSubSat, ir.UpdateFMaximum, ir.UpdateFMinimum,
	}
	visibilities = []ir.Visibility{ir.Default, ir.Hidden, ir.Protected}
	tlsModels    = []ir.TLSModel{ir.NotThreadLocal, ir.GeneralDynamic, ir.LocalDynamic, ir.InitialExec, ir.LocalExec}

	// These two count from 1.
	orderings        = []ir.Ordering{ir.Monotonic, ir.Monotonic, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	comdatSelections = []string{"any", "exactmatch", "largest", "nodeduplicate", "samesize"}
)

// firstIntPredicate follows the predicates of fcmp, which are numbered as cond.Float is.
const firstIntPredicate = 32

var linkages = map[uint64]ir.Linkage{
	0: ir.External, 2: ir.Appending, 3: ir.Internal, 7: ir.ExternWeak, 8: ir.Common, 9: ir.Private,
	12: ir.AvailableExternally, 16: ir.Weak, 17: ir.Weak, 18: ir.LinkOnce, 19: ir.LinkOnce,
}

// flagMeanings holds, for each operation, the flag that each bit of a record's flags stands for.
var flagMeanings = [ir.NumOps][]ir.Flags{
	ir.Add: wrapFlags, ir.Sub: wrapFlags, ir.Mul: wrapFlags, ir.Shl: wrapFlags, ir.Trunc: wrapFlags,
	ir.UDiv: {ir.Exact}, ir.SDiv: {ir.Exact}, ir.LShr: {ir.Exact}, ir.AShr: {ir.Exact},
	ir.Or: {ir.Disjoint}, ir.ZExt: {ir.NonNeg}, ir.UIToFP: {ir.NonNeg}, ir.GEP: {ir.InBounds, 0, ir.NUW},
	ir.FAdd: mathFlags, ir.FSub: mathFlags, ir.FMul: mathFlags, ir.FDiv: mathFlags, ir.FRem: mathFlags, ir.FNeg: mathFlags,
	ir.FPTrunc: mathFlags, ir.FPExt: mathFlags, ir.FCmp: mathFlags, ir.Select: mathFlags, ir.Phi: mathFlags, ir.Call: mathFlags,
}

var (
	wrapFlags = []ir.Flags{ir.NUW, ir.NSW}
	mathFlags = []ir.Flags{
		ir.NoNaNs | ir.NoInfs | ir.NoSignedZeros | ir.Contract | ir.Reassoc, ir.NoNaNs, ir.NoInfs, ir.NoSignedZeros, 0, ir.Contract, 0, ir.Reassoc,
	}
)

// attributeNames holds the keyword of each attribute.
var attributeNames = [...]string{
	1: "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias",
	10: "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn", "nounwind", "optsize",
	20: "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret",
	30: "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin", "cold", "optnone", "inalloca", "nonnull",
	40: "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent", "safestack", "argmemonly", "swiftself", "swifterror",
	48: "norecurse", "inaccessiblememonly", "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp",
	55: "sanitize_hwaddress", "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening",
	60: "immarg", "willreturn", "nofree", "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref",
	70: "mustprogress", "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage", "elementtype",
	78: "disable_sanitizer_instrumentation", "nosanitize_bounds", "allocalign", "allocptr", "allockind", "presplitcoroutine",
	84: "fn_ret_thunk_extern", "skipprofile", "memory", "nofpclass", "optdebug", "writable",
	90: "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes", "hybrid_patchable",
	96: "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
	100: "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token", "nocreateundeforpoison",
}
