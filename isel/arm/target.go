// Package arm is the target for ARMv7 in the ARM and Thumb instruction sets, with VFP and the AAPCS.
// The two sets share one table; package thumb2 has the second one's encodings. docs/arm.md has the conventions.
package arm

import (
	"cmp"
	_ "embed" // for the table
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
	"github.com/llc-go/llc-go/isel/thumb2"
)

//go:embed rules.bin
var compiledRules string

var rules = sync.OnceValue(func() *table.Table { return table.Load(compiledRules) })

// New returns the ARM target.
func New(c isel.Config) (*isel.Family, error) {
	if _, known := architectures[versionOf(c.Arch)]; !known {
		if strings.HasPrefix(versionOf(c.Arch), "eb") || strings.HasSuffix(c.Arch, "eb") {
			return nil, fmt.Errorf("the target %q is not supported: it is big-endian", c.Arch)
		}
		return nil, fmt.Errorf("the target %q is not supported: want armv7, armv7r, armv8, the same with thumb for arm, thumbv7m or thumbv7em", c.Arch)
	}
	if !slices.Contains([]string{"", "aapcs", "aapcs-linux"}, c.ABI) {
		return nil, fmt.Errorf("the ABI %q is not supported on ARM: want aapcs or aapcs-linux", c.ABI)
	}
	on, err := resolve(c.Arch, c.CPU, true, c.Features)
	if err != nil {
		return nil, err
	}
	hardFloat := c.FloatABI == "hard" || c.FloatABI == "" && strings.Contains(c.Environment, "eabihf")
	return &isel.Family{
		Layout: ir.Layout{PointerSize: 4, MaxIntAlign: 8, MaxVectorAlign: 8, FP128Align: 16},
		Object: objectMachine(on, hardFloat, c.PIC),
		NewTarget: func(sig *ir.Signature) (*isel.Target, error) {
			on, err := resolve(c.Arch, cmp.Or(sig.CPU, c.CPU), false, sig.Features, c.Features)
			if err != nil {
				return nil, err
			}
			on["pic"], on["soft-float"] = c.PIC, on["soft-float"] || sig.Attrs&ir.SoftFloat != 0
			on["flushes-singles"] = sig.Attrs&ir.FlushesSingles != 0
			return newTarget(on, hardFloat), nil
		},
	}, nil
}

// maxPredicated is where skipping instructions starts to cost more than a mispredicted branch. Thumb stops at one IT block.
const maxPredicated, maxThumbPredicated = 5, 4

// instructionSet has the hooks that differ between ARM and Thumb.
type instructionSet struct {
	thumb bool

	// On an early Cortex-M3, an interrupt breaks an LDRD that loads its base first (erratum 602117).
	keepsPairBase bool
}

func newTarget(on map[string]bool, hardFloat bool) *isel.Target {
	var floats dag.TypeSet
	if on["vfp2sp"] && !on["soft-float"] {
		if floats = dag.SetF32; on["fp64"] {
			floats |= dag.SetF64
		}
	}
	on["neon"] = on["neon"] && floats&dag.SetF64 != 0
	set := instructionSet{thumb: on["thumb-mode"], keepsPairBase: on["mclass"] && !on["dsp"]}
	on["thumb"], on["divide"] = set.thumb, on["hwdiv-arm"] && !set.thumb || on["hwdiv"] && set.thumb
	on["cycle-counter"] = !on["mclass"]
	frames := frames{instructionSet: set, pointer: r11, reserved: unit(sp) | unit(pc)}
	if on["reserve-r9"] {
		frames.reserved |= unit(r9)
	}
	t := &isel.Target{
		Table: rules(), Features: isel.TableFeatures(rules(), on),
		Machine: mir.Target{RegFile: set.registerFile(on["d32"] && on["vfp3sp"], on["neon"]), MaxPredicated: maxPredicated, SavesTogether: true, RunsInOrder: true},
		Build: build.Target{
			Word: dag.I32, Legal: floats, Convention: aapcs{hardFloat, floats}, VectorsAsIntegers: true,
			StackAlign: 3, VAListSize: 4, PIC: on["pic"], MaxInlineMoves: 4, Unaligned: !on["strict-align"],
			ExceptionRegs: [2]mir.Reg{r0, r0 + 1}, EndsCleanups: true, CacheRoutine: "__clear_cache", DeletesWeakCalls: true,
			FoldsAddress: set.foldsAddress, Routine: routine, AtomicBits: 64, ThreadPointerRoutine: "__aeabi_read_tp",
			Loops:        build.LoopCosts{Index: set.indexCost, Steps: set.steps, Pointers: 5},
			TableOperand: func(_ *dag.Graph, _ mir.Ref, index dag.SDValue) dag.SDValue { return index },
		},
		Frame: frames,
		Emit: emit.Target{
			NewEncoder: set.newEncoder, Jump: opB, Tables: emit.InlineJumps, MinAlign: 2, Align: 2, Pad: pad,
			Directives: directives(on), CodeMark: "$a", DataMark: "$d",
		},
		AlignedFloats: true, AlignedAccesses: on["strict-align"], Mode: set.mode, Merge: set.merge,

		Call: opBL, CallIndirect: opBLX, TailCall: opTAIL, TailCallIndirect: opTAILr, Return: opRET,
		StackPointer: sp, FramePointer: frames.pointer,
	}
	t.Build.Constraints = set.constraints(t, on["mclass"], frames.reserved)
	t.Assembler = sync.OnceValue(func() *asm.Target { return assembler(t, on) })
	if on["mclass"] {
		// The processor saves what a function may change, so any function can be a handler.
		t.Build.AtomicBits, t.Build.Interrupts = 32, []string{"any", "IRQ", "FIQ", "SWI", "ABORT", "UNDEF"}
	}
	if on["neon"] {
		addVectors(t, on["flushes-singles"])
	}
	if set.thumb {
		thumb2.Describe(&t.Emit)
		t.Finish, t.Machine.MaxPredicated, t.Machine.MaxTableEntries = thumb2.Finish, maxThumbPredicated, emit.MaxOffsetEntries
	}
	return t
}

func (s instructionSet) mode(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool) {
	switch {
	case !s.thumb:
	case i == modeAm2, i == modeAm3:
		return addrmode.Thumb2(g, v), true
	case i == modeStep2, i == modeStep3:
		a := addrmode.Step(g, v, addrmode.ReachThumbStep, false)
		return a, a.Index == 0
	}
	switch i {
	case modeShifted, modeLoneShifted:
		a, ok := addrmode.Shifted(g, v, !s.thumb || i == modeLoneShifted)
		return a, ok && (i == modeShifted || g.At(v).Uses <= 1)
	case modeAm2:
		return addrmode.AM2(g, v), true
	case modeAm3:
		return addrmode.AM3(g, v), true
	case modeAm5:
		return addrmode.AM5(g, v), true
	case modeNear:
		return addrmode.Based(g, v, s.pairReach()), true
	case modeStep2:
		return addrmode.Step(g, v, addrmode.ReachAM2, true), true
	case modeStep3:
		return addrmode.Step(g, v, addrmode.ReachAM3, false), true
	case modeVariable:
		return addrmode.Reference(g, v, dag.Symbol, mir.KindAddress)
	case modeSlot16:
		a, ok := addrmode.Displaced(g, v, dag.Slot)
		return a, ok && addrmode.ReachQuad.Has(a.Offset)
	case modeAm6:
		return addrmode.AM6(v), true
	case modeStep6:
		return addrmode.Step6(v), true
	case modePatternD, modePatternQ, modeWhole, modeLower, modeUpper:
		return constantMode(i, g, v)
	case modeFrame:
		return addrmode.Displaced(g, v, dag.Slot)
	case modeGlobal:
		a, ok := addrmode.Displaced(g, v, dag.Symbol)
		return a, ok && a.Offset == int64(int16(a.Offset)) // MOVW and MOVT hold their own addend
	}
	return addrmode.Reference(g, v, dag.GotSymbol, mir.KindAddress)
}

func (s instructionSet) foldsAddress(offset, scale int64) bool {
	if s.thumb {
		return scale == 0 && addrmode.ReachThumb2.Has(offset) || offset == 0 && scale&(scale-1) == 0 && scale <= 8
	}
	return scale == 0 && addrmode.ReachAM2.Has(offset) || offset == 0 && scale&(scale-1) == 0
}

// isCoreAccess reports whether one LDR or STR of some width moves a t.
func isCoreAccess(t ir.Type) bool { return t == ir.Ptr || t.IsScalarInt() && t.IntBits() <= 32 }

func (s instructionSet) indexCost(access ir.Type, offset, scale int64) int {
	switch {
	case isCoreAccess(access) && s.foldsAddress(offset, scale) && (s.thumb || scale == 1 || access == ir.Ptr || access.IntBits() != 16):
		return 0
	case scale&(scale-1) == 0:
		return 1
	}
	return 2
}

func (s instructionSet) steps(access ir.Type, step int64) bool {
	switch {
	case access.Lanes() != 0:
		return step == 8 || step == 16
	case access == ir.Float:
		return step == 4
	case access == ir.Double:
		return step == 8
	}
	return isCoreAccess(access) && addrmode.ReachThumbStep.Has(step)
}
