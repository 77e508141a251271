// Package riscv is the target for RV32 and RV64.
// One table serves both. T0 is never allocated, so any instruction may use it. docs/riscv.md has the conventions.
package riscv

import (
	"cmp"
	_ "embed" // for the table
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/build"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

//go:embed rules.bin
var compiledRules string

var rules = sync.OnceValue(func() *table.Table { return table.Load(compiledRules) })

// model is what all functions of a module have in common.
type model struct {
	isel.Config
	wordSize   int64
	abiFloat   int64 // bytes of the widest float that goes in a float register
	pcRelative bool  // symbols are reached from the program counter
	mixed      bool  // the functions differ in what the assembler may do with them
}

// processor is a model with the features of some functions.
type processor struct {
	*model
	features table.Features
	relax    bool
	reserved mir.Units
}

// New returns the RISC-V target.
func New(c isel.Config) (*isel.Family, error) {
	m := &model{Config: c, wordSize: 4}
	if c.Arch == "riscv64" {
		m.wordSize = 8
	}
	if _, err := features().Resolve(c.CPU, true, c.Features); err != nil {
		return nil, err
	}
	f := &isel.Family{Layout: ir.Layout{PointerSize: m.wordSize, MaxIntAlign: 2 * m.wordSize, FP128Align: 16}, NewTarget: m.newTarget}
	f.CodeModels = []string{"medium"}
	f.Begin = func(module *ir.Module) error { return m.begin(f, module) }
	return f, f.Begin(&ir.Module{})
}

// begin settles the ABI and the code model, and what the object says of its code.
func (m *model) begin(f *isel.Family, module *ir.Module) error {
	if m.ABI != "" && module.ABI != "" && m.ABI != module.ABI {
		return fmt.Errorf("the ABI %q was asked for, but the module is for %q", m.ABI, module.ABI)
	}
	name, stem := cmp.Or(m.ABI, module.ABI), map[int64]string{4: "ilp32", 8: "lp64"}[m.wordSize]
	m.abiFloat = 4 * int64(slices.Index([]string{stem, stem + "f", stem + "d"}, cmp.Or(name, stem)))
	if m.abiFloat < 0 {
		return fmt.Errorf("the ABI %q is not supported on %s: want %s, %[3]sf or %[3]sd", name, m.Arch, stem)
	}
	m.pcRelative = m.PIC || cmp.Or(m.CodeModel, module.CodeModel) == "medium"
	all, seen, styles := m.resolve(&ir.Signature{}), map[[2]string]bool{}, map[string]bool{}
	var last [2]string // most functions share their attributes, which are too long to hash each time
	for i := range module.Globals {
		g := &module.Globals[i]
		if g.Kind != ir.Function || !g.Defined || len(seen) > 0 && last == [2]string{g.Sig.CPU, g.Sig.Features} {
			continue
		}
		if last = [2]string{g.Sig.CPU, g.Sig.Features}; !seen[last] {
			on := m.resolve(g.Sig)
			seen[last], styles[options(on)] = true, true
			for feature, isOn := range on {
				all[feature] = all[feature] || isOn
			}
		}
	}
	if name == "" && all["d"] {
		m.abiFloat = 8
	} else if name == "" && all["f"] {
		m.abiFloat = 4
	}
	delete(styles, options(all))
	m.mixed, f.Object = len(styles) > 0, m.describeObject(all)
	return nil
}

// resolve returns a function's features. Those that the ABI needs are on unless something turns them off.
func (m *model) resolve(sig *ir.Signature) map[string]bool {
	on, _ := features().Resolve(cmp.Or(sig.CPU, m.CPU), false, [...]string{"", "+f", "+d"}[m.abiFloat/4], sig.Features, m.Features)
	// Zca is all of C, unless there are floats whose loads and stores it leaves out.
	on["c"] = on["c"] || on["zca"] && (on["zcd"] || !on["d"]) && (on["zcf"] || !on["f"] || m.wordSize == 8)
	on["rv64"] = m.wordSize == 8
	return on
}

func (p *processor) has(f table.Features) bool { return p.features&f != 0 }

func (m *model) word() dag.Type { return dag.Type(8 * m.wordSize) }

// floatSize returns the bytes in a float register, or 0 if there are none.
func (p *processor) floatSize() int64 {
	switch {
	case p.has(featureD):
		return 8
	case p.has(featureF):
		return 4
	}
	return 0
}

func byWord[T any](p *processor, rv32, rv64 T) T {
	if p.wordSize == 8 {
		return rv64
	}
	return rv32
}

func (m *model) newProcessor(on map[string]bool) (*processor, error) {
	p := &processor{model: m, features: isel.TableFeatures(rules(), on), relax: on["relax"]}
	switch {
	case on["e"]:
		return nil, errors.New("the E base, with 16 registers, is not supported")
	case p.floatSize() < m.abiFloat:
		return nil, fmt.Errorf("the ABI needs the feature %q, which is off", "fd"[m.abiFloat/8:][:1])
	}
	for r := ra; r < f0; r++ {
		if name := registerNames[r]; !on[reserveFeature(r)] {
			continue
		} else if r == ra || r == t0 || r == t1 || strings.HasPrefix(name, "a") {
			return nil, fmt.Errorf("the feature %q is not supported: calls need %s", reserveFeature(r), name)
		}
		p.reserved |= unit(r)
	}
	return p, nil
}

// extendingForms has RV64's word instructions, by the plain ones that compress more often.
var extendingForms = []mir.Opcode{opADD32: opADDW, opSUB32: opSUBW, opSLLI32: opSLLIW, opMUL32: opMULW}

func (m *model) newTarget(sig *ir.Signature) (*isel.Target, error) {
	on := m.resolve(sig)
	p, err := m.newProcessor(on)
	if err != nil {
		return nil, err
	}
	t := &isel.Target{
		Table: rules(), Features: p.features, Machine: mir.Target{RegFile: p.registerFile(), SharesTables: true, RunsInOrder: true},
		Build: build.Target{
			Word: m.word(), Legal: m.word().Set() | [...]dag.TypeSet{0, dag.SetF32, dag.SetFloat}[p.floatSize()/4], Convention: convention{p},
			StackAlign: stackAlign, VAListSize: m.wordSize, FrameRecord: -2 * m.wordSize, PIC: m.PIC, PCRelative: m.pcRelative,
			Floats:            build.FloatABI{QuadIsLongDouble: true, BoxesShorts: true},
			VectorsAsIntegers: true, MaxInlineMoves: 8, Unaligned: on["unaligned-scalar-mem"],
			ExceptionRegs: [2]mir.Reg{a0, a0 + 1}, CacheRoutine: "__clear_cache",
			FoldsAddress: foldsAddress, TableOperand: build.RelativeEntry,
			Loops: build.LoopCosts{Index: indexCost(on["zba"]), Pointers: 10, BranchesCompare: true},
		},
		Frame: frames{p},
		Emit: emit.Target{
			NewEncoder: func(e *emit.Emitter) emit.Encoder { return encoder{e, p} },
			Jump:       opJ, Tables: emit.Relative, MinAlign: 2, Align: 2, Pad: pad,
		},
		AlignedAccesses: !on["unaligned-scalar-mem"], Mode: p.mode,

		Call: opCALL, CallIndirect: byWord(p, opCALLr32, opCALLr64), Return: opRET,
		TailCall: opTAIL, TailCallIndirect: byWord(p, opTAILr32, opTAILr64),
		StackPointer: sp, FramePointer: s0,
	}
	if m.wordSize == 8 {
		t.ExtendingForm = extendingForms
	}
	if on["a"] {
		t.Build.AtomicBits = m.word().Bits()
	} else if on["forced-atomics"] {
		t.Build.AtomicAccessBits = m.word().Bits()
	}
	if m.IsLinux {
		t.Build.CacheRoutine = "__riscv_flush_icache"
	}
	if !m.PIC {
		t.Build.TableOperand, t.Emit.Tables = build.AbsoluteEntry, emit.Absolute
	}
	if on["c"] {
		t.Emit.MinAlign, t.Emit.Align = 1, 1
	}
	t.Build.Constraints, t.Build.AsmExtendsSign, t.Build.Interrupts = p.constraints(), true, interrupts
	t.Assembler = sync.OnceValue(func() *asm.Target { return p.assembler(t, on) })
	if m.mixed {
		t.Emit.Directives = options(on)
	}
	return t, nil
}

func (p *processor) mode(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool) {
	switch i {
	case modeAddr32, modeAddr64:
		return addrmode.RISCV(g, v), true
	case modeFrame32, modeFrame64:
		return addrmode.FromReference(g, v, dag.Slot)
	case modeGlobal32, modeGlobal64:
		return addrmode.FromReference(g, v, dag.Symbol)
	case modeGot32, modeGot64:
		return addrmode.Reference(g, v, dag.GotSymbol, mir.KindAddress)
	case modeVariable32, modeVariable64:
		return addrmode.Reference(g, v, dag.Symbol, mir.KindAddress)
	case modeLit64:
		if p.sequenceFor(g.At(v).Imm).n <= maxSteps {
			return addrmode.Operand{}, false
		}
	}
	return addrmode.Literal(g, v)
}

func foldsAddress(offset, scale int64) bool { return scale == 0 && offset == low12(offset) }

func indexCost(zba bool) func(ir.Type, int64, int64) int {
	return func(_ ir.Type, _, scale int64) int {
		if scale == 1 || zba && (scale == 2 || scale == 4 || scale == 8) {
			return 1
		}
		return 2
	}
}
