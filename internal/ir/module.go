// Package ir is LLVM IR as the back end sees it: flat slices linked by indices,
// with sizes and offsets already worked out for the target.
package ir

// Pos is a byte offset in the input.
type Pos uint32

// Error is a fault in the input, or valid input that the compiler does not serve.
// Stages may panic with an *Error; the worker that runs them recovers it.
type Error struct {
	Pos     Pos
	Message string
}

func (e *Error) Error() string { return e.Message }

// Module holds everything but the bodies of functions. Once read it does not change.
type Module struct {
	SourceFile string
	Triple     string
	ABI        string    // the module flag "target-abi", if any
	CodeModel  string    // the module flag "Code Model": "medium", or else ""
	PIE        bool      // the module flag "PIE Level" is set: position-independent code is for an executable
	Asm        []AsmText // the lines of module assembly
	Types      *Types
	Globals    []Global // in the order of their definitions and declarations

	TracksBranches Pos             // of the module flag "cf-protection-branch", if that is set
	GlobalCanary   bool            // "stack-protector-guard" is "global"
	ShadowsReturns bool            // "cf-protection-return" is
	Undeduplicated map[string]bool // the comdats of which the linker keeps every copy

	DebugInfoVersion, DWARFVersion int64 // the module flags of those names, or 0
}

// GlobalID is an index into Module.Globals.
type GlobalID int32

// GlobalKind tells what a global is.
type GlobalKind uint8

// The kinds of global.
const (
	Variable GlobalKind = iota
	Function
	Alias
)

// Linkage is a global's linkage. The _odr variants count as the plain ones.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Private
	Internal
	AvailableExternally
	LinkOnce
	Weak
	Common
	Appending
	ExternWeak
)

// IsLocal reports whether other modules cannot name the symbol.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// Visibility is a symbol's ELF visibility.
type Visibility uint8

// The visibilities.
const (
	Default Visibility = iota
	Hidden
	Protected
)

// TLSModel tells how a thread-local variable is reached. A later model is faster, and serves fewer cases.
type TLSModel uint8

// The models. In each pair, the second needs the variable to be in the same library or executable.
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

// Global is a variable, a function or an alias.
type Global struct {
	Name        string // decoded; for an unnamed global, its number
	Unnamed     bool
	Kind        GlobalKind
	Linkage     Linkage
	Visibility  Visibility
	Defined     bool // it has an initialiser, a body or an aliasee
	DSOLocal    bool // as written, or implied by linkage or visibility
	UnnamedAddr bool // unnamed_addr, but not local_unnamed_addr
	Constant    bool
	IFunc       bool // an alias of what its aliasee returns when the program is loaded
	Associated  bool // it is needed while some other global is, though nothing refers to it
	TLS         TLSModel
	Align       uint8 // log2; for a variable, filled in from its type when not written
	Section     string
	Comdat      string
	Pos         Pos

	Type Type       // of a variable's value
	Size int64      // of a variable, in bytes
	Init Data       // of a variable; for an alias, one Reloc that gives the aliasee
	Sig  *Signature // of a function
}

// Data is an initialiser, laid out. Bytes that no chunk or reloc covers are zero.
type Data struct {
	Chunks []Chunk // in rising order, not overlapping
	Relocs []Reloc // in rising order; the bytes under them are zero
}

// Chunk is a run of bytes in an initialiser.
type Chunk struct {
	Offset int64
	Bytes  []byte
}

// NoGlobal stands where a global is optional.
const NoGlobal GlobalID = -1

// Reloc is a field of an initialiser that holds Target - Minus + Addend.
type Reloc struct {
	Offset int64
	Addend int64
	Target GlobalID
	Minus  GlobalID // or NoGlobal
	Size   uint8    // in bytes
	ViaPLT bool     // Target is a function, for which a stub will do
}

// CallConv is a calling convention. Readers refuse the others by name.
type CallConv uint8

// The calling conventions.
const (
	ConvC CallConv = iota
	ConvFast
	ConvCold
	ConvAAPCS
	ConvAAPCSVFP
	ConvPreserveMost
)

// ParamFlags are the attributes of a parameter or result that affect code.
type ParamFlags uint8

// Parameter attributes, named as in the LangRef.
const (
	ZeroExt ParamFlags = 1 << iota
	SignExt
	ByVal
	SRet
	InReg
	Returned
	Nest
)

// ParamAttrs tells how a parameter or a result is passed.
type ParamAttrs struct {
	Flags      ParamFlags
	Align      uint8 // log2; for ByVal, filled in from the type when not written
	StackAlign uint8 // log2 of alignstack, or 0
	Size       int64 // of a ByVal copy, in bytes
}

// FuncAttrs are the attributes of a function or a call that affect code.
type FuncAttrs uint32

// Function attributes, named as in the LangRef.
const (
	NoReturn FuncAttrs = 1 << iota
	ReturnsTwice
	Cold
	OptSize
	MinSize
	OptNone
	NoRedZone
	NoJumpTables     // "no-jump-tables"="true"
	DisableTailCalls // "disable-tail-calls"="true"
	SoftFloat        // "use-soft-float"="true"
	StackRealign     // "stackrealign"
	ProbeStack       // "probe-stack": a frame larger than a page must touch each page in turn
	ProtectBuffers   // ssp
	ProtectStrongly  // sspstrong
	ProtectAlways    // sspreq
	NoUnwind
	UnwindTable // uwtable
	NoCFCheck
	NoImplicitFloat
	DontCall // "dontcall-error"
	Naked
	FlushesSingles // "denormal-fp-math" lets a subnormal float count as a zero of its sign

	StackProtectors = ProtectBuffers | ProtectStrongly | ProtectAlways
)

// GuardSize is how many bytes past the end of a stack are sure to fault.
const GuardSize = 4096

// FramePointer says which functions keep a frame pointer.
type FramePointer uint8

// The values of the frame-pointer attribute; "reserved" counts as FramePointerAll.
const (
	FramePointerUnset FramePointer = iota
	FramePointerNone
	FramePointerNonLeaf
	FramePointerAll
)

// Signature is a function's type and attributes.
type Signature struct {
	Result       Type
	ResultAttrs  ParamAttrs
	Params       []Type
	ParamAttrs   []ParamAttrs
	Variadic     bool
	Conv         CallConv
	Attrs        FuncAttrs
	FramePointer FramePointer
	CPU          string // "target-cpu"
	Features     string // "target-features"
	Profiler     string // the routine that it calls first, for -pg
	Interrupt    string // the kind that it handles: "interrupt"'s value, or "any" if that is empty
	StackAlign   uint8  // log2 of alignstack, or 0
	BufferSize   int64  // "stack-protector-buffer-size", or DefaultBufferSize
	Intrinsic    Intrinsic

	HasPersonality bool
	Personality    GlobalID // or NoGlobal if it is null
}

// MayBeUnwound reports whether an unwinder must be able to step through the function.
func (s *Signature) MayBeUnwound() bool {
	return s.Attrs&(NoUnwind|UnwindTable) != NoUnwind || s.HasPersonality
}
