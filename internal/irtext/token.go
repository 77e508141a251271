package irtext

import (
	"strings"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// kind is the kind of a token. Punctuation stands for itself.
type kind uint8

// Tokens that carry a name or a number.
const (
	tEOF    kind = 128 + iota
	tLocal       // %name
	tGlobal      // @name
	tComdatName
	tLabel    // name:
	tMetaName // !name
	tMetaNum  // !0
	tGroup    // #0
	tRecord   // #dbg_value
	tSummary  // ^0
	tInt
	tHexInt // u0x1F, s0x1F
	tFloat
	tHexFloat
	tString
	tDots
	tWord // not a keyword
)

// Classes of keywords. The token's num tells the member.
const (
	tType        kind = tWord + 1 + iota // an ir.Type
	tOp                                  // an ir.Op
	tFlag                                // flagBits
	tPredicate                           // a cond.Code, and above it a cond.Float
	tBool                                // 0 or 1
	tLinkage                             // an ir.Linkage
	tVisibility                          // an ir.Visibility
	tConv                                // an ir.CallConv
	tTail                                // an ir.TailKind
	tFiller                              // the ir.Op of undef, poison or zeroinitializer
	tOrdering                            // an ir.Ordering
	tTLSModel                            // an ir.TLSModel
	tParamAttr                           // ir.ParamFlags
	tFuncAttr                            // ir.FuncAttrs
	tIdleAttr                            // an attribute that makes no difference to the code
	tRefusedAttr                         // an attribute that would, and is not served
	tIdleMark                            // a mark on a global that makes no difference
	tRefused                             // any other valid word that is not served
)

// Keywords that stand alone.
const (
	tAddrSpace kind = tRefused + 1 + iota
	tAlias
	tAlign
	tAlignStack
	tAsm
	tAtomic
	tAttributes
	tBytes // the c before a string
	tBlockAddress
	tEquivalent
	tIFunc
	tCatch
	tCC
	tCleanup
	tFilter
	tUnwind
	tIntelDialect
	tElementType
	tCodeModel
	tComdat
	tConstant
	tDataLayout
	tDeclare
	tDefine
	tDistinct
	tDSOLocal
	tInRange
	tModule
	tNoCFI
	tNull
	tOpaque
	tPersonality
	tSection
	tSideEffect
	tSourceFile
	tSplat
	tSyncScope
	tTarget
	tThreadLocal
	tTo
	tTriple
	tTypeDef
	tUnnamedAddr
	tUseListOrder
	tVariable // global
	tX
)

// flagBits are ir.Flags, and above them the flags that the IR does not keep.
type flagBits uint32

const (
	looseMath flagBits = 1 << (16 + iota) // arcp, afn
	sameSign
	noSignedWrap // nusw

	wrapFlags = flagBits(ir.NUW | ir.NSW)
	mathFlags = flagBits(ir.NoNaNs|ir.NoInfs|ir.NoSignedZeros|ir.Contract|ir.Reassoc) | looseMath
)

// keyword is a slot in the table of keywords.
type keyword struct {
	tail   uint64 // the last eight bytes of the word
	value  uint32
	kind   kind
	length uint8
	long   uint8 // of a word of more than eight bytes, its index in longKeywords
}

const keywordBits = 10

// keywords is open-addressed. The commonest words are entered first, so they are found in one probe.
var keywords [1 << keywordBits]keyword

var (
	longKeywords    [1 << 8]string
	numLongKeywords int
)

func keywordSlot(tail uint64) uint64 { return tail * 0x9E3779B97F4A7C15 >> (64 - keywordBits) }

func addKeywords[V ~uint8 | ~uint16 | ~uint32 | ~int](k kind, value V, names string) {
	for name := range strings.FieldsSeq(names) {
		entry := keyword{value: uint32(value), kind: k, length: uint8(len(name)), long: uint8(numLongKeywords)}
		for _, c := range []byte(name) {
			entry.tail = entry.tail<<8 | uint64(c)
		}
		if len(name) > 8 {
			longKeywords[numLongKeywords] = name
			numLongKeywords++
		}
		i := keywordSlot(entry.tail)
		for keywords[i].length != 0 {
			i = (i + 1) % uint64(len(keywords))
		}
		keywords[i] = entry
	}
}

// spelled is a row of a table of keywords: a value and the words for it.
type spelled[V any] struct {
	value V
	names string
}

func addClass[V ~uint8 | ~uint16 | ~uint32](k kind, rows []spelled[V]) {
	for _, row := range rows {
		addKeywords(k, row.value, row.names)
	}
}

const (
	labelType    = ir.Type(ir.KindLabel)
	metadataType = ir.Type(ir.KindMetadata)
	noPredicate  = 0xFF
)

func init() {
	addClass(tType, []spelled[ir.Type]{
		{ir.Ptr, "ptr"}, {ir.I32, "i32"}, {ir.I64, "i64"}, {ir.I8, "i8"}, {ir.I1, "i1"}, {ir.Int(16), "i16"},
		{labelType, "label"}, {ir.Void, "void"}, {ir.Float, "float"}, {ir.Double, "double"},
		{ir.Type(ir.KindHalf), "half"}, {ir.Type(ir.KindBFloat), "bfloat"}, {ir.Type(ir.KindFP80), "x86_fp80"},
		{ir.Type(ir.KindFP128), "fp128"}, {metadataType, "metadata"}, {ir.Type(ir.KindToken), "token"},
	})
	addInstructionWords()
	for _, row := range []spelled[kind]{
		{tAlign, "align"}, {tTo, "to"}, {tX, "x"}, {tNull, "null"}, {tAddrSpace, "addrspace"}, {tAlias, "alias"},
		{tAlignStack, "alignstack"}, {tAsm, "asm"}, {tAttributes, "attributes"}, {tBytes, "c"}, {tCC, "cc"},
		{tCodeModel, "code_model"}, {tComdat, "comdat"}, {tConstant, "constant"}, {tDataLayout, "datalayout"},
		{tDeclare, "declare"}, {tDefine, "define"}, {tDistinct, "distinct"}, {tDSOLocal, "dso_local"},
		{tInRange, "inrange"}, {tModule, "module"}, {tNoCFI, "no_cfi"}, {tOpaque, "opaque"},
		{tPersonality, "personality"}, {tSection, "section"}, {tSideEffect, "sideeffect"},
		{tSourceFile, "source_filename"}, {tSplat, "splat"}, {tTarget, "target"}, {tTriple, "triple"},
		{tTypeDef, "type"}, {tUnnamedAddr, "unnamed_addr"}, {tUseListOrder, "uselistorder uselistorder_bb"},
		{tBlockAddress, "blockaddress"}, {tEquivalent, "dso_local_equivalent"}, {tIFunc, "ifunc"},
		{tVariable, "global"}, {tAtomic, "atomic"}, {tSyncScope, "syncscope"},
		{tThreadLocal, "thread_local"}, {tCatch, "catch"}, {tCleanup, "cleanup"}, {tFilter, "filter"}, {tUnwind, "unwind"},
		{tIntelDialect, "inteldialect"}, {tElementType, "elementtype"},
	} {
		addKeywords(row.value, 0, row.names)
	}
	addGlobalWords()
	addAttributeWords()
}

func addInstructionWords() {
	for op := ir.Add; op < ir.NumOps; op++ {
		if op != ir.CallIntrinsic && op != ir.CallAsm && op != ir.CondBr && op != ir.AtomicLoad && op != ir.AtomicStore {
			addKeywords(tOp, op, op.String())
		}
	}
	addKeywords(tOp, ir.PtrToInt, "ptrtoaddr")
	addKeywords(tOp, ir.BitCast, "addrspacecast")
	addClass(tFlag, []spelled[ir.Flags]{
		{ir.InBounds, "inbounds"}, {ir.NUW, "nuw"}, {ir.NSW, "nsw"}, {ir.Exact, "exact"}, {ir.Disjoint, "disjoint"},
		{ir.NonNeg, "nneg"}, {ir.Volatile, "volatile"}, {ir.NoNaNs, "nnan"}, {ir.NoInfs, "ninf"},
		{ir.NoSignedZeros, "nsz"}, {ir.Contract, "contract"}, {ir.Reassoc, "reassoc"},
	})
	addClass(tFlag, []spelled[flagBits]{{mathFlags, "fast"}, {looseMath, "arcp afn"}, {sameSign, "samesign"}, {noSignedWrap, "nusw"}})
	addClass(tTail, []spelled[ir.TailKind]{{ir.Tail, "tail"}, {ir.MustTail, "musttail"}, {ir.NoTail, "notail"}})
	addClass(tFiller, []spelled[ir.Op]{{ir.Undef, "undef"}, {ir.Poison, "poison"}, {ir.Zero, "zeroinitializer"}})
	addClass(tOrdering, []spelled[ir.Ordering]{
		{ir.Monotonic, "monotonic unordered"}, {ir.Acquire, "acquire"}, {ir.Release, "release"}, {ir.AcqRel, "acq_rel"}, {ir.SeqCst, "seq_cst"},
	})
	addClass(tBool, []spelled[uint8]{{0, "false"}, {1, "true"}})
	for code := cond.EQ; code <= cond.SLE; code++ {
		addKeywords(tPredicate, noPredicate<<8|int(code), code.String())
	}
	for test := cond.Float(1); test < cond.NumFloats-1; test++ {
		both := int(test)<<8 | noPredicate
		for code := cond.ULT; code <= cond.ULE; code++ {
			if code.String() == test.String() {
				both = int(test)<<8 | int(code)
			}
		}
		addKeywords(tPredicate, both, test.String())
	}
	addKeywords(tRefused, 0, `catchswitch catchpad catchret cleanuppad cleanupret
		vscale ptrauth
		ppc_fp128 x86_amx x86_mmx`)
}

func addGlobalWords() {
	addClass(tLinkage, []spelled[ir.Linkage]{
		{ir.External, "external"}, {ir.Private, "private"}, {ir.Internal, "internal"},
		{ir.AvailableExternally, "available_externally"}, {ir.LinkOnce, "linkonce linkonce_odr"},
		{ir.Weak, "weak weak_odr"}, {ir.Common, "common"}, {ir.Appending, "appending"}, {ir.ExternWeak, "extern_weak"},
	})
	addClass(tVisibility, []spelled[ir.Visibility]{{ir.Default, "default"}, {ir.Hidden, "hidden"}, {ir.Protected, "protected"}})
	addClass(tConv, []spelled[ir.CallConv]{
		{ir.ConvC, "ccc x86_64_sysvcc"}, {ir.ConvFast, "fastcc"}, {ir.ConvCold, "coldcc"},
		{ir.ConvAAPCS, "arm_aapcscc"}, {ir.ConvAAPCSVFP, "arm_aapcs_vfpcc"}, {ir.ConvPreserveMost, "preserve_mostcc"},
	})
	addKeywords(tIdleMark, 0, `local_unnamed_addr dso_preemptable dllimport dllexport externally_initialized
		no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit`)
	addClass(tTLSModel, []spelled[ir.TLSModel]{{ir.LocalDynamic, "localdynamic"}, {ir.InitialExec, "initialexec"}, {ir.LocalExec, "localexec"}})
	addKeywords(tRefused, 0, "gc prefix prologue partition")
}

func addAttributeWords() {
	for _, row := range irread.Attributes {
		switch a := row.Value; {
		case a.Param != 0:
			addKeywords(tParamAttr, a.Param, row.Names)
		case a.Func != 0:
			addKeywords(tFuncAttr, a.Func, row.Names)
		case a.Refused:
			addKeywords(tRefusedAttr, 0, row.Names)
		default:
			addKeywords(tIdleAttr, 0, row.Names)
		}
	}
}
