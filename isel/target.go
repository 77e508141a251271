// Package isel selects instructions. It takes each block's DAG from the builder, has it
// combined and legalised, covers it with the rules of a target's table, and schedules the result.
// Its subpackages are the targets.
package isel

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/dag/legalize"
	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/build"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
)

// Config is what the user asked of a target.
type Config struct {
	Arch        string // the triple's first part, such as "armv7a"
	IsLinux     bool
	Environment string // its last, such as "gnueabihf"
	CPU         string
	Features    string // such as "+neon,-d32"
	FloatABI    string // "", "soft" or "hard"
	ABI         string
	CodeModel   string // "", or a name of llc's such as "small"
	PIC         bool
}

// Family is a target as a whole module sees it.
type Family struct {
	Layout ir.Layout
	Object obj.Machine

	CodeModels     []string // those that it serves besides "small"
	TracksBranches bool     // it serves the module flag "cf-protection-branch"

	// Begin, if it is not nil, sees the module before any function is compiled, and may change Object.
	Begin func(m *ir.Module) error

	// NewTarget returns the target for functions with the attributes of sig.
	NewTarget func(sig *ir.Signature) (*Target, error)

	mutex     sync.Mutex
	targets   map[targetKey]*Target
	latest    *Target // that was found there
	latestKey targetKey
}

type targetKey struct {
	cpu, features string
	floats        ir.FuncAttrs
}

// TargetFor returns the target of a function. Workers may call it at once.
func (f *Family) TargetFor(sig *ir.Signature) (*Target, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	key := targetKey{sig.CPU, sig.Features, sig.Attrs & (ir.SoftFloat | ir.FlushesSingles)}
	if f.latest != nil && key == f.latestKey { // a list of features is long to hash
		return f.latest, nil
	}
	if t := f.targets[key]; t != nil {
		f.latest, f.latestKey = t, key
		return t, nil
	}
	t, err := f.NewTarget(sig)
	if err != nil {
		return nil, err
	}
	if t.Emit.Object = &f.Object; f.targets == nil {
		f.targets = map[targetKey]*Target{}
	}
	t.complete()
	f.targets[key] = t
	return t, nil
}

// Target is a processor with its features settled: its table, and the hooks for what tables cannot say.
type Target struct {
	Table    *table.Table
	Features table.Features
	Machine  mir.Target // its Descs come from the table
	Build    build.Target
	Frame    frame.Target
	Emit     emit.Target

	AlignedFloats   bool // a float in memory must be aligned to four bytes
	AlignedAccesses bool // anything in memory must be aligned to its size

	// ExtendingForm has, for some opcodes, one that costs more, has the same operands and meaning, and extends the sign.
	ExtendingForm []mir.Opcode

	// Mode matches the kind of operand that is the table's mode number i.
	Mode func(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool)

	// Merge, if it is not nil, joins instructions that no rule can, since each is a root of its
	// own. It runs on optimised code, just before registers are allocated.
	Merge func(f *mir.Func)

	// Finish, if it is not nil, has the last word on the code, once its blocks are placed.
	Finish func(f *mir.Func)

	Vectors Vectors

	// Assembler describes the assembler, the first time that one is needed.
	Assembler func() *asm.Target

	// The instructions that calls and returns become. A direct call has its callee as an
	// immediate, an indirect one as a register, and a return has no operand.
	Call, CallIndirect, TailCall, TailCallIndirect, Return mir.Opcode

	StackPointer, FramePointer mir.Reg

	userRules int // how many of the table's rules, at its end, came from a user's files

	natives  *table.Natives
	legalize legalize.Target

	expandable func() *table.Natives

	classOf [32]mir.ClassID     // the first for each type
	fixed   []mir.Reg           // for each of Table.Operands
	kindsOf [dag.NumOps]kindSet // the kinds of operand that may match each operation
}

type kindSet [4]uint64

func (s *kindSet) add(k int)               { s[k>>6] |= 1 << (k & 63) }
func (s *kindSet) has(k table.KindID) bool { return s[k>>6]>>(k&63)&1 != 0 }

// complete works out what follows from the table.
func (t *Target) complete() {
	t.natives, t.Emit.Table = t.Table.Natives(t.Features), t.Table
	t.Build.Legal |= dag.SetI32 | dag.SetFlags | dag.SetCond | dag.SetState | dag.SetList
	t.legalize = legalize.Target{Word: t.Build.Word, Legal: t.Build.Legal, Rules: t.Table, AlignedFloats: t.AlignedFloats, Lower: t.Vectors.Lower}
	t.legalize.AlignedAccesses = t.AlignedAccesses
	t.expandable = sync.OnceValue(t.findExpandable)
	t.Machine.Descs = append(make([]mir.Desc, 0, len(mir.SharedDescs)+len(t.Table.Insts)), mir.SharedDescs[:]...)
	for i := range t.Table.Insts {
		t.Machine.Descs = append(t.Machine.Descs, t.Table.Insts[i].Desc)
	}
	for _, k := range slices.Backward(t.Table.Kinds) {
		for types := k.Types; k.Sort == table.Class && types != 0; types &= types - 1 {
			t.classOf[classColumn(types)] = mir.ClassID(k.Index)
		}
	}
	t.sortKinds()
	t.fixed = make([]mir.Reg, len(t.Table.Operands))
	named := map[table.Text]mir.Reg{}
	for i := range t.Table.Operands {
		if fixed := t.Table.Operands[i].Fixed; fixed.Len > 0 {
			if named[fixed] == mir.NoReg {
				named[fixed] = mir.Reg(slices.IndexFunc(t.Machine.Regs, func(r mir.RegInfo) bool { return r.Name == t.Table.Text(fixed) }))
			}
			t.fixed[i] = named[fixed]
		}
	}
}

func (t *Target) sortKinds() {
	var open kindSet
	for id := range t.Table.Kinds {
		if len(t.Table.Kinds[id].Ops) == 0 {
			open.add(id)
		}
	}
	for op := range t.kindsOf {
		t.kindsOf[op] = open
	}
	for id := range t.Table.Kinds {
		for _, op := range t.Table.Kinds[id].Ops {
			t.kindsOf[op].add(id)
		}
	}
}

func classColumn(t dag.TypeSet) int { return bits.TrailingZeros32(uint32(t)) }
