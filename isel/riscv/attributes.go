package riscv

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/llc-go/llc-go/internal/obj"
)

// extensions are those that the code may use, in the order of an ISA string. Assemblers of
// a few years ago refuse newer names, so the ones that only split these up are left out.
var extensions = []struct{ feature, spelling string }{
	{"m", "m2p0"}, {"a", "a2p1"}, {"f", "f2p2"}, {"d", "d2p2"}, {"c", "c2p0"}, {"zicsr", "zicsr2p0"}, {"zifencei", "zifencei2p0"},
	{"zmmul", "zmmul1p0"}, {"zba", "zba1p0"}, {"zbb", "zbb1p0"}, {"zbs", "zbs1p0"},
}

// The psABI's numbers for e_flags and for attributes.
const (
	flagCompressed = 1
	flagFloatShift = 1

	tagFile       = 1
	tagStackAlign = 4
	tagArch       = 5
)

// options returns the directives that tell an assembler whether to compress, and whether to let the linker relax.
func options(on map[string]bool) string {
	not := map[bool]string{false: "no"}
	return "\t.option\t" + not[on["c"]] + "rvc\n\t.option\t" + not[on["relax"]] + "relax\n"
}

// describeObject returns the machine for a module whose functions together have the features on.
func (m *model) describeObject(on map[string]bool) obj.Machine {
	arch := fmt.Sprintf("rv%di2p1", 8*m.wordSize)
	for _, x := range extensions {
		if on[x.feature] {
			arch += "_" + x.spelling
		}
	}
	machine := obj.Machine{
		ELF: elf.EM_RISCV, Flags: uint32(m.abiFloat/4) << flagFloatShift, PointerSize: int(m.wordSize), Rela: true,
		Unwinding: obj.Unwinding{StackPointer: uint16(sp - zero), ReturnAddress: uint16(ra - zero)},
		Abs32:     uint32(elf.R_RISCV_32), Rel32: uint32(elf.R_RISCV_32_PCREL), Nop: []byte(nop), TypePrefix: '@',
		Preamble:   fmt.Sprintf("\t.attribute\t%d, %d\n\t.attribute\t%d, %q\n%s", tagStackAlign, 1<<stackAlign, tagArch, arch, options(on)),
		Attributes: attributes(arch), AttributesName: ".riscv.attributes", AttributesType: elf.SHT_LOPROC + 3,
	}
	if m.wordSize == 8 {
		machine.Abs64 = uint32(elf.R_RISCV_64)
	}
	if on["c"] {
		machine.Flags, machine.Nop = machine.Flags|flagCompressed, []byte(shortNop)
	}
	return machine
}

// attributes returns the content of the attributes section. Each length counts its own part from the start.
func attributes(arch string) []byte {
	tags := append([]byte{tagStackAlign, 1 << stackAlign, tagArch}, arch+"\x00"...)
	file := append(binary.LittleEndian.AppendUint32([]byte{tagFile}, uint32(5+len(tags))), tags...)
	vendor := append([]byte("riscv\x00"), file...)
	return append(binary.LittleEndian.AppendUint32([]byte{'A'}, uint32(4+len(vendor))), vendor...)
}
