package irread

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/ir"
)

// Spelled is a row of a table of names: a value and the words for it.
type Spelled[V any] struct {
	Value V
	Names string
}

// Attribute is the meaning of a keyword. The zero value makes no difference to the code.
type Attribute struct {
	Param   ir.ParamFlags
	Func    ir.FuncAttrs
	Refused bool // it would make a difference, and is not served
}

// Attributes holds every attribute that is a keyword, but align, alignstack and elementtype, whose arguments matter.
var Attributes = []Spelled[Attribute]{
	{Attribute{Param: ir.ZeroExt}, "zeroext"},
	{Attribute{Param: ir.SignExt}, "signext"},
	{Attribute{Param: ir.ByVal}, "byval"},
	{Attribute{Param: ir.SRet}, "sret"},
	{Attribute{Param: ir.InReg}, "inreg"},
	{Attribute{Param: ir.Returned}, "returned"},
	{Attribute{Param: ir.Nest}, "nest"},
	{Attribute{Func: ir.Naked}, "naked"},
	{Attribute{Func: ir.NoReturn}, "noreturn"},
	{Attribute{Func: ir.ReturnsTwice}, "returns_twice"},
	{Attribute{Func: ir.Cold}, "cold"},
	{Attribute{Func: ir.OptSize}, "optsize"},
	{Attribute{Func: ir.MinSize}, "minsize"},
	{Attribute{Func: ir.OptNone}, "optnone"},
	{Attribute{Func: ir.NoRedZone}, "noredzone"},
	{Attribute{Func: ir.NoUnwind}, "nounwind"},
	{Attribute{Func: ir.UnwindTable}, "uwtable"},
	{Attribute{Func: ir.NoCFCheck}, "nocf_check"},
	{Attribute{Func: ir.NoImplicitFloat}, "noimplicitfloat"},
	{Attribute{Func: ir.ProtectBuffers}, "ssp"},
	{Attribute{Func: ir.ProtectStrongly}, "sspstrong"},
	{Attribute{Func: ir.ProtectAlways}, "sspreq"},
	{Attribute{}, `noundef nonnull dereferenceable dereferenceable_or_null captures nocapture noalias
		readonly readnone writeonly writable initializes range nofpclass immarg byref noext allocalign
		allocptr dead_on_return dead_on_unwind nofree allockind allocsize alwaysinline argmemonly builtin convergent
		coro_elide_safe coro_only_destroy_when_complete denormal_fpenv disable_sanitizer_instrumentation hot
		inaccessiblememonly inaccessiblemem_or_argmemonly inlinehint jumptable memory mustprogress nobuiltin
		nocallback nocreateundeforpoison nodivergencesource noduplicate noinline nomerge nonlazybind
		nooutline noprofile norecurse nosanitize_bounds nosanitize_coverage nosync null_pointer_is_valid
		optdebug optforfuzzing sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory
		sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type
		skipprofile speculatable strictfp vscale_range willreturn`},
	{Attribute{Refused: true}, `inalloca preallocated swiftself swifterror swiftasync
		safestack shadowcallstack speculative_load_hardening fn_ret_thunk_extern presplitcoroutine
		hybrid_patchable sanitize_memtag`},
}

var attributesByName = sync.OnceValue(func() map[string]Attribute {
	table := map[string]Attribute{}
	for _, row := range Attributes {
		for name := range strings.FieldsSeq(row.Names) {
			table[name] = row.Value
		}
	}
	return table
})

// AttributeNamed returns the meaning of a keyword. One that is not in Attributes is refused.
func AttributeNamed(name string) Attribute {
	a, found := attributesByName()[name]
	a.Refused = a.Refused || !found
	return a
}

// Refusal is an attribute that is not served. The zero value stands for none.
type Refusal struct {
	Pos  int
	Name string
}

// Check reports the attribute, if there is one.
func (r Refusal) Check() {
	if r.Name != "" {
		Refuse(r.Pos, "the attribute "+r.Name)
	}
}

// FuncAttrs is a set of attributes of a function or a call.
type FuncAttrs struct {
	Flags         ir.FuncAttrs
	framePointer  ir.FramePointer
	Align         uint8
	cpu, features string
	bufferSize    int64
	interrupt     string
	profiler      string
	StackAlign    uint8

	// Most of what is not served matters only in a definition,
	// so a declaration that has it is accepted.
	Refused, RefusedInCall Refusal
}

// Merge adds b's attributes.
func (a *FuncAttrs) Merge(b *FuncAttrs) {
	a.Flags |= b.Flags
	a.profiler = cmp.Or(b.profiler, a.profiler)
	a.interrupt, a.StackAlign = cmp.Or(b.interrupt, a.interrupt), max(a.StackAlign, b.StackAlign)
	a.Align, a.bufferSize = max(a.Align, b.Align), max(a.bufferSize, b.bufferSize)
	a.Refused, a.RefusedInCall = cmp.Or(b.Refused, a.Refused), cmp.Or(b.RefusedInCall, a.RefusedInCall)
	if b.framePointer != ir.FramePointerUnset {
		a.framePointer = b.framePointer
	}
	if b.cpu != "" {
		a.cpu = b.cpu
	}
	if b.features != "" {
		a.features = b.features
	}
}

var framePointers = map[string]ir.FramePointer{
	"none": ir.FramePointerNone, "non-leaf": ir.FramePointerNonLeaf, "non-leaf-no-reserve": ir.FramePointerNonLeaf,
	"all": ir.FramePointerAll, "reserved": ir.FramePointerAll,
}

// AddString adds "key"="value".
func (a *FuncAttrs) AddString(key, value []byte, pos int) {
	refusal := func() Refusal { return Refusal{pos, fmt.Sprintf("%.200q", key)} }
	switch string(value) {
	case "false", "none", "skip", "0", "xray-never":
		if string(key) != "frame-pointer" {
			return
		}
	}
	switch string(key) {
	case "target-cpu":
		a.cpu = string(value)
	case "target-features":
		a.features = string(value)
	case "frame-pointer":
		if a.framePointer = framePointers[string(value)]; a.framePointer == ir.FramePointerUnset {
			FailAt(pos, "unknown frame-pointer %q", value)
		}
	case "no-frame-pointer-elim":
		a.framePointer = ir.FramePointerAll
	case "no-frame-pointer-elim-non-leaf":
		a.framePointer = max(a.framePointer, ir.FramePointerNonLeaf)
	case "no-jump-tables":
		a.Flags |= ir.NoJumpTables
	case "disable-tail-calls":
		a.Flags |= ir.DisableTailCalls
	case "use-soft-float":
		a.Flags |= ir.SoftFloat
	case "denormal-fp-math", "denormal-fp-math-f32":
		// The second, if it is there, comes later and overrules the first.
		if a.Flags &^= ir.FlushesSingles; string(value) == "preserve-sign" || string(value) == "preserve-sign,preserve-sign" {
			a.Flags |= ir.FlushesSingles
		}
	case "stackrealign":
		a.Flags |= ir.StackRealign
	case "stack-protector-buffer-size":
		size, err := strconv.ParseUint(string(value), 10, 32)
		if a.bufferSize = int64(size); err != nil {
			Refuse(pos, "a stack-protector-buffer-size that is no number")
		}
	case "stack-probe-size":
		if size, err := strconv.ParseUint(string(value), 0, 64); err != nil || size < ir.GuardSize {
			a.Refused = refusal()
		}
	case "instrument-function-entry-inlined":
		if a.profiler = strings.TrimPrefix(string(value), "\x01"); !strings.Contains(a.profiler, "mcount") {
			a.Refused = refusal()
		}
	case "dontcall-error":
		a.Flags |= ir.DontCall
	case "probe-stack":
		a.Flags |= ir.ProbeStack
	case "cmse_nonsecure_call", "trap-func-name", "no_callee_saved_registers":
		a.Refused, a.RefusedInCall = refusal(), refusal()
	case "interrupt":
		a.interrupt, a.Flags = cmp.Or(string(value), "any"), a.Flags|ir.DisableTailCalls
	case "cmse_nonsecure_entry", "no_caller_saved_registers", "split-stack", "zero-call-used-regs",
		"patchable-function", "patchable-function-entry", "patchable-function-prefix", "fentry-call",
		"instrument-function-exit-inlined", "function-instrument",
		"xray-instruction-threshold", "sign-return-address", "branch-target-enforcement", "hw-shadow-stack":
		a.Refused = refusal()
	default:
		if bytes.HasSuffix(key, []byte("-section")) || string(key) == "implicit-section-name" {
			a.Refused = refusal()
		}
	}
}

// Apply gives a function the attributes.
func (a *FuncAttrs) Apply(g *ir.Global) {
	g.Align, g.Sig.Attrs, g.Sig.FramePointer = a.Align, a.Flags, a.framePointer
	g.Sig.Interrupt, g.Sig.StackAlign, g.Sig.Profiler = a.interrupt, a.StackAlign, a.profiler
	g.Sig.CPU, g.Sig.Features, g.Sig.BufferSize = a.cpu, a.features, cmp.Or(a.bufferSize, ir.DefaultBufferSize)
}

// CopyByVal completes the attributes of a parameter that is byval(t).
func (b *Builder) CopyByVal(a *ir.ParamAttrs, t ir.Type, statesAlign bool) {
	if a.Size = b.Types.Size(t); !statesAlign {
		a.Align = Log2(b.Types.Align(t))
	}
}

var numberedConventions = map[int64]ir.CallConv{
	8: ir.ConvFast, 9: ir.ConvCold, 14: ir.ConvPreserveMost, 67: ir.ConvAAPCS, 68: ir.ConvAAPCSVFP, 78: ir.ConvC,
}

// Convention returns the calling convention cc n.
func Convention(n int64, pos int) ir.CallConv {
	if n == 0 {
		return ir.ConvC
	}
	conv, served := numberedConventions[n]
	if !served {
		FailAt(pos, "the calling convention cc %d is not supported", n)
	}
	return conv
}
