// Package arm is the target for ARMv7 in the ARM instruction set, with VFP and the AAPCS.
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

// New returns the ARM target.
func New(c isel.Config) (*isel.Family, error) {
	if _, known := architectures[c.Arch]; !known {
		if strings.HasPrefix(c.Arch, "armeb") || strings.HasSuffix(c.Arch, "eb") {
			return nil, fmt.Errorf("the target %q is not supported: it is big-endian", c.Arch)
		}
		return nil, fmt.Errorf("the target %q is not supported: want armv7, armv7r or armv8", c.Arch)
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
			return newTarget(on, hardFloat), nil
		},
	}, nil
}

// maxPredicated is where skipping instructions starts to cost more than a mispredicted branch.
const maxPredicated = 5

func newTarget(on map[string]bool, hardFloat bool) *isel.Target {
	var floats dag.TypeSet
	if on["vfp2sp"] && !on["soft-float"] {
		if floats = dag.SetF32; on["fp64"] {
			floats |= dag.SetF64
		}
	}
	frames := frames{pointer: r11, reserved: unit(sp) | unit(pc)}
	if on["reserve-r9"] {
		frames.reserved |= unit(r9)
	}
	return &isel.Target{
		Table: rules(), Features: isel.TableFeatures(rules(), on),
		Machine: mir.Target{RegFile: registerFile(on["d32"] && on["vfp3sp"]), MaxPredicated: maxPredicated},
		Build: build.Target{
			Word: dag.I32, Legal: floats, Convention: aapcs{hardFloat, floats},
			StackAlign: 3, VAListSize: 4, PIC: on["pic"], MaxInlineMoves: 4, Unaligned: !on["strict-align"],
			FoldsAddress: foldsAddress, Routine: routine,
			TableOperand: func(_ *dag.Graph, _ mir.Ref, index dag.SDValue) dag.SDValue { return index },
		},
		Frame: frames,
		Emit: emit.Target{
			NewEncoder: newEncoder, Jump: opB, Tables: emit.InlineJumps, MinAlign: 2, Align: 2, Pad: pad,
			Directives: directives(on), CodeMark: "$a", DataMark: "$d",
		},
		AlignedFloats: true, AlignedAccesses: on["strict-align"], Mode: mode, Merge: merge,

		Call: opBL, CallIndirect: opBLX, TailCall: opTAIL, TailCallIndirect: opTAILr, Return: opRET,
		StackPointer: sp, FramePointer: frames.pointer,
	}
}

func mode(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool) {
	switch i {
	case modeShifted, modeLoneShifted:
		a, ok := addrmode.Shifted(g, v, true)
		return a, ok && (i == modeShifted || g.At(v).Uses <= 1)
	case modeAm2:
		return addrmode.AM2(g, v), true
	case modeAm3:
		return addrmode.AM3(g, v), true
	case modeAm5:
		return addrmode.AM5(g, v), true
	case modeNear:
		return addrmode.Based(g, v, reachPair), true
	case modeStep2:
		return addrmode.Step(g, v, addrmode.ReachAM2, true), true
	case modeStep3:
		return addrmode.Step(g, v, addrmode.ReachAM3, false), true
	case modeFrame:
		return addrmode.Displaced(g, v, dag.Slot)
	case modeGlobal:
		a, ok := addrmode.Displaced(g, v, dag.Symbol)
		return a, ok && a.Offset == int64(int16(a.Offset)) // MOVW and MOVT hold their own addend
	}
	return addrmode.Reference(g, v, dag.GotSymbol, mir.KindAddress)
}

func foldsAddress(offset, scale int64) bool {
	return scale == 0 && addrmode.ReachAM2.Has(offset) || offset == 0 && scale&(scale-1) == 0
}
