package arm

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/isel/thumb2"
)

// The tags of the build attributes, from the addenda to the ABI.
const (
	tagFile            = 1
	tagArch            = 6
	tagProfile         = 7
	tagARM             = 8
	tagThumb           = 9
	tagFPArch          = 10
	tagSIMDArch        = 12
	tagR9Use           = 14
	tagDataAddressing  = 15
	tagConstAddressing = 16
	tagGOTUse          = 17
	tagDenormals       = 20
	tagNumberModel     = 23
	tagAlignNeeded     = 24
	tagAlignPreserved  = 25
	tagHardFPUse       = 27
	tagVFPArguments    = 28
	tagUnaligned       = 34
	tagDivide          = 44
)

const (
	archV7, archV7EM = 10, 13

	sectionAttributes = elf.SHT_LOPROC + 3
	flagEABI5         = 5 << 24
)

// floatUnit is a VFP as assemblers name it, and as the attributes number it.
type floatUnit struct {
	features   []string
	name       string
	arch, simd byte
}

// floatUnits is in order of preference. Compiled code needs nothing that came after VFPv4.
var floatUnits = []floatUnit{
	{[]string{"vfp4", "neon"}, "neon-vfpv4", 5, 2},
	{[]string{"neon"}, "neon", 3, 1},
	{[]string{"vfp4sp"}, "vfpv4", 5, 0},
	{[]string{"vfp4d16"}, "vfpv4-d16", 6, 0},
	{[]string{"vfp4d16sp"}, "fpv4-sp-d16", 6, 0},
	{[]string{"vfp3sp"}, "vfpv3", 3, 0},
	{[]string{"vfp3d16"}, "vfpv3-d16", 4, 0},
	{[]string{"vfp3d16sp"}, "vfpv3xd", 4, 0},
	{[]string{"vfp2sp"}, "vfpv2", 2, 0},
}

func floatUnitOf(on map[string]bool) floatUnit {
	for _, u := range floatUnits {
		if on[u.features[0]] && on[u.features[len(u.features)-1]] && !on["soft-float"] {
			return u
		}
	}
	return floatUnit{}
}

// directives lets an assembler take the instructions of a function with those features.
func directives(on map[string]bool) string {
	text := "\t.arm"
	if on["thumb-mode"] {
		text = "\t.thumb"
	}
	if on["mclass"] && on["dsp"] {
		text = "\t.arch\tarmv7e-m\n" + text
	}
	if u := floatUnitOf(on); u.name != "" {
		text += "\n\t.fpu\t" + u.name
	}
	if on["hwdiv-arm"] || on["hwdiv"] && !on["mclass"] && !on["rclass"] {
		text += "\n\t.arch_extension\tidiv"
	}
	return text
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// objectMachine describes the objects of a module whose command line gives those features.
func objectMachine(on map[string]bool, hardFloat, pic bool) obj.Machine {
	unit, name, arch, profile, padding := floatUnitOf(on), "armv7-a", byte(archV7), byte('A'), nop
	switch {
	case on["mclass"] && on["dsp"]:
		name, arch, profile = "armv7e-m", archV7EM, 'M'
	case on["mclass"]:
		name, profile = "armv7-m", 'M'
	case on["rclass"]:
		name, profile = "armv7-r", 'R'
	}
	preamble := "\t.syntax\tunified\n\t.arch\t" + name
	if on["thumb-mode"] {
		preamble, padding = preamble+"\n\t.thumb", thumb2.Nop
	}
	var attributes []byte
	for _, a := range [][2]byte{
		{tagArch, arch}, {tagProfile, profile}, {tagARM, flag(!on["mclass"])}, {tagThumb, 2}, {tagFPArch, unit.arch}, {tagSIMDArch, unit.simd},
		{tagR9Use, 3 * flag(on["reserve-r9"])}, {tagDataAddressing, flag(pic)}, {tagConstAddressing, flag(pic)}, {tagGOTUse, 1 + flag(pic)},
		{tagDenormals, 1}, {tagNumberModel, 3}, {tagAlignNeeded, 1}, {tagAlignPreserved, 1},
		{tagHardFPUse, flag(unit.name != "" && !on["fp64"])}, {tagVFPArguments, flag(hardFloat)},
		{tagUnaligned, flag(!on["strict-align"])}, {tagDivide, 2 * flag(on["hwdiv-arm"])},
	} {
		if a[1] != 0 { // which an absent tag means
			attributes, preamble = append(attributes, a[:]...), preamble+fmt.Sprintf("\n\t.eabi_attribute\t%d, %d", a[0], a[1])
		}
	}
	// The length of the vendor's part and that of the file's each count their own header.
	const vendor = "aeabi\x00"
	file := append(binary.LittleEndian.AppendUint32([]byte{tagFile}, uint32(5+len(attributes))), attributes...)
	section := append(binary.LittleEndian.AppendUint32([]byte{'A'}, uint32(4+len(vendor)+len(file))), vendor...)
	return obj.Machine{
		ELF: elf.EM_ARM, Flags: flagEABI5, PointerSize: 4, Nop: []byte(padding), TypePrefix: '%',
		Unwinding: obj.Unwinding{StackPointer: uint16(sp - r0), ReturnAddress: uint16(lr - r0), EHABI: true},
		Abs32:     uint32(elf.R_ARM_ABS32), Rel32: uint32(elf.R_ARM_REL32),
		ThreadOffsets: obj.ThreadOffsets{Reloc: uint32(elf.R_ARM_TLS_LDO32), Suffix: "(tlsldo)"},
		Preamble:      preamble, Attributes: append(section, file...), AttributesName: ".ARM.attributes", AttributesType: sectionAttributes,
	}
}
