package arm

import (
	"debug/elf"
	_ "embed" // for the table
	"encoding/binary"
	"maps"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

//go:embed asm.bin
var compiledAssembly string

var assemblyRules = sync.OnceValue(func() *table.Table { return table.Load(compiledAssembly) })

// The instruction sets.
const (
	armSet = iota
	thumbSet
)

// assembler describes the assembler for t, whose features are on.
func assembler(t *isel.Target, on map[string]bool) *asm.Target {
	out := &asm.Target{
		Start: asm.State{Set: int(flag(on["thumb-mode"]))}, Comment: '@', WordSize: 4, AlignIsLog: true, JumpOver: "b",
		Instruction: func(s *asm.Statement) { assemble(s, on["d32"]) }, Bound: bound, DataRelocation: dataRelocation,
		Directive: func(s *asm.Statement) bool { return directive(s, !on["mclass"] && !on["noarm"]) },
		Print:     func(text []byte, op *asm.Operand) ([]byte, bool) { return printForTemplate(text, op, t.Machine.Regs) },
	}
	fullest, _ := features.Resolve("cortex-a15", false) // a directive may ask for registers that the processor lacks
	machine := &newTarget(fullest, false).Machine
	for _, thumb := range []bool{armSet: false, thumbSet: true} {
		own := maps.Clone(on)
		own["thumb-mode"], own["acquire-release"] = thumb, on["acquire-release"] || on["fp-armv8"] || on["v8m"] || on["armv8-m.main"]
		variant := newTarget(own, false)
		variant.Emit.Object = t.Emit.Object
		out.Sets = append(out.Sets, &asm.InstructionSet{
			Emit: variant.Emit, Machine: machine,
			Tables: func() [2]*table.Table { return [2]*table.Table{assemblyRules(), rules()} },
			Features: func(records *table.Table, all bool) table.Features {
				features := isel.TableFeatures(records, own)
				if all {
					features |= ^(featureThumb | featureMclass | featurePic)
				}
				return features
			},
		})
	}
	return out
}

// bound allows for a literal, and for the IT that an assembler may add.
func bound(s *asm.Statement) int {
	if strings.Contains(s.Operands, "=") || s.Mnemonic == "adrl" {
		return 12
	}
	return 4
}

func dataRelocation(variant string, size int) uint32 {
	if size != 4 {
		return 0
	}
	return uint32(map[string]elf.R_ARM{
		"got": elf.R_ARM_GOT32, "gotoff": elf.R_ARM_GOTOFF, "got_prel": elf.R_ARM_GOT_PREL, "target1": elf.R_ARM_TARGET1,
		"target2": elf.R_ARM_TARGET2, "prel31": elf.R_ARM_PREL31, "tpoff": elf.R_ARM_TLS_LE32, "gottpoff": elf.R_ARM_TLS_IE32,
		"tlsgd": elf.R_ARM_TLS_GD32, "tlsldm": elf.R_ARM_TLS_LDM32, "tlsldo": elf.R_ARM_TLS_LDO32,
	}[variant])
}

func directive(s *asm.Statement, hasARM bool) bool {
	switch s.Mnemonic {
	case ".arm", ".thumb", ".code", ".thumb_func":
		isARM := s.Mnemonic == ".arm" || s.Mnemonic == ".code" && s.Known() == 32
		if s.Next.Set = int(flag(!isARM)); isARM && !hasARM {
			s.Fail("this processor cannot run ARM code")
		} else if s.Mnemonic == ".thumb_func" {
			s.MarkThumbFunction()
		} else if isARM && s.State.Set == thumbSet {
			s.Align(4)
		}
	case ".syntax":
		if s.Word() != "unified" {
			s.Fail("only the unified syntax is supported")
		}
	case ".arch", ".cpu", ".fpu", ".arch_extension", ".object_arch", ".eabi_attribute":
		s.Next.AnyFeature, s.Rest = true, ""
	case ".fnstart", ".fnend", ".cantunwind", ".save", ".vsave", ".pad", ".setfp", ".movsp":
		s.Rest = ""
	case ".ltorg", ".pool":
		s.FlushPool()
	case ".inst", ".inst.n", ".inst.w":
		for more := true; more; more = s.Accept(",") {
			addWord(s, s.Known())
		}
	default:
		return false
	}
	return true
}

// addWord adds an instruction that is given as a number.
func addWord(s *asm.Statement, k int64) {
	const firstWide = 0xe800
	w, isThumb := uint32(k), s.State.Set == thumbSet
	isShort := s.Mnemonic == ".inst.n" || isThumb && s.Mnemonic == ".inst" && k < firstWide
	switch s.Next.Block = advanceIT(s.Next.Block); {
	case k < 0 || k>>32 != 0 || isShort && (k>>16 != 0 || !isThumb):
		s.Fail("%#x is not an instruction of that size", k)
	case isShort:
		s.AddCode(binary.LittleEndian.AppendUint16(nil, uint16(w)))
	case isThumb:
		s.AddCode(binary.LittleEndian.AppendUint32(nil, w<<16|w>>16))
	default:
		s.AddCode(binary.LittleEndian.AppendUint32(nil, w))
	}
}

// advanceIT returns the state of an IT block after an instruction. As in the processor,
// its high four bits are the current condition, and the rest tell of those to come.
func advanceIT(state uint8) uint8 {
	if state&7 == 0 {
		return 0
	}
	return state&0xe0 | state<<1&0x1f
}
