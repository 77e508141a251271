// Package x86 is the target for x86-64 with the System V ABI.
// One record serves an instruction's SSE and VEX encodings. docs/x86.md has the conventions.
package x86

import (
	"cmp"
	"debug/elf"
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
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

//go:embed rules.bin
var compiledRules string

// rules has the table for a processor without AVX, and for one with it.
var rules = map[bool]func() *table.Table{
	false: sync.OnceValue(func() *table.Table { return tieHints(table.Load(compiledRules)) }),
	true:  sync.OnceValue(func() *table.Table { return table.Load(compiledRules) }),
}

// New returns the x86-64 target.
func New(c isel.Config) (*isel.Family, error) {
	if _, err := features.Resolve(c.CPU, true, c.Features); err != nil {
		return nil, err
	}
	if c.ABI != "" || c.Environment == "gnux32" {
		return nil, fmt.Errorf("the ABI %q is not supported on x86-64", cmp.Or(c.ABI, c.Environment))
	}
	f := &isel.Family{
		TracksBranches: true,
		Layout:         ir.Layout{PointerSize: 8, MaxIntAlign: 16, FP128Align: 16, Segments: true},
		Object: obj.Machine{
			ELF: elf.EM_X86_64, PointerSize: 8, Rela: true, Nop: []byte{0x90}, TypePrefix: '@',
			Unwinding: obj.Unwinding{StackPointer: dwarfNumber(rsp), ReturnAddress: returnAddress, CallPushes: 8},
			Abs32:     uint32(elf.R_X86_64_32), Abs64: uint32(elf.R_X86_64_64),
			Rel32: uint32(elf.R_X86_64_PC32), Rel64: uint32(elf.R_X86_64_PC64), PLT32: uint32(elf.R_X86_64_PLT32),
			ThreadOffsets: obj.ThreadOffsets{Reloc: uint32(elf.R_X86_64_DTPOFF64), Suffix: "@dtpoff"},
		},
	}
	tracked := false
	f.Begin = func(m *ir.Module) error {
		tracked, f.Object.Property = m.TracksBranches != 0, enforcement(m)
		return nil
	}
	f.NewTarget = func(sig *ir.Signature) (*isel.Target, error) {
		on, err := features.Resolve(cmp.Or(sig.CPU, c.CPU), false, sig.Features, c.Features)
		on["canary-in-thread"] = hasThreadCanary(c.Environment)
		t := newTarget(on, on["sse2"] && !on["soft-float"] && sig.Attrs&ir.SoftFloat == 0, c.PIC)
		if tracked {
			t.Finish = markBranchTargets
		}
		return t, cmp.Or(err, refuseMitigations(sig.Features))
	}
	return f, nil
}

// hasThreadCanary reports whether a triple's last part stands for a C library that keeps the canary at %fs:40.
func hasThreadCanary(environment string) bool {
	return slices.ContainsFunc([]string{"linux", "gnu", "musl", "android"}, func(name string) bool { return strings.HasPrefix(environment, name) })
}

func newTarget(on map[string]bool, hardFloat, pic bool) *isel.Target {
	avx := on["avx"]
	records, newEncoder := rules[avx](), func(e *emit.Emitter) emit.Encoder { return &encoder{e, avx} }
	t := &isel.Target{
		Table: records, Features: isel.TableFeatures(records, on),
		Machine: mir.Target{RegFile: registerFile(avx), LoopAlign: 4, SharesTables: true},
		Build: build.Target{
			Word: dag.I64, Legal: dag.SetI64, Convention: systemV{hardFloat}, Floats: build.FloatABI{X87: true, QuadInVector: hardFloat},
			StackAlign: 4, VAListSize: 24, ReturnsSRet: true, PIC: pic, GotForExterns: true,
			ExceptionRegs: [2]mir.Reg{rax, rdx}, PreserveMost: preserveMost(),
			MaxInlineMoves: 8, Unaligned: true, FoldsAddress: foldsAddress, TableOperand: build.AbsoluteEntry,
			Loops: build.LoopCosts{Index: indexCost, Pointers: 4},
		},
		Frame: frames{},
		Emit:  emit.Target{NewEncoder: newEncoder, Jump: opJMP, Tables: emit.Absolute, Align: 4, Pad: pad},
		Mode:  func(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool) { return mode(i, g, v, pic) },

		Call: opCALL, CallIndirect: opCALLr, TailCall: opTAIL, TailCallIndirect: opTAILr, Return: opRET,
		StackPointer: rsp, FramePointer: rbp,
	}
	if hardFloat {
		t.Build.Legal |= dag.SetFloat
		addVectors(t)
	}
	if t.Build.AtomicBits = 64; on["cx16"] {
		t.Build.AtomicBits = 128
	}
	if pic {
		t.Build.TableOperand, t.Emit.Tables = build.RelativeEntry, emit.Relative
	}
	t.Build.Constraints = constraints(pic)
	t.Assembler = sync.OnceValue(func() *asm.Target { return assembler(t) })
	if avx {
		t.Frame = avxFrames{target: t}
	}
	return t
}

func mode(i uint8, g *dag.Graph, v dag.SDValue, pic bool) (addrmode.Operand, bool) {
	switch i {
	case modeAddr, modeSum32:
		return addrmode.X86(g, v, pic), true
	case modeVariable:
		return addrmode.Reference(g, v, dag.Symbol, mir.KindAddress)
	case modeGot:
		return addrmode.Reference(g, v, dag.GotSymbol, mir.KindAddress)
	case modeOnlyLit32, modeOnlyLit64, modeOnlyLit128, modeOnlyLit256:
		if g.At(v).Uses > 1 || g.IsConst(v, 0) || g.IsConst(v, -1) && g.TypeOf(v).IsVector() {
			return addrmode.Operand{}, false
		}
	}
	return addrmode.Literal(g, v)
}

func foldsAddress(offset, scale int64) bool {
	return offset == int64(int32(offset)) && scale >= 0 && scale <= 8 && scale&(scale-1) == 0
}

func indexCost(_ ir.Type, offset, scale int64) int {
	if foldsAddress(offset, scale) {
		return 0
	}
	return 2 // a copy and a shift, or a product
}
