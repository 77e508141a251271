package obj

import (
	"debug/elf"
	"sort"
)

// Relaxes reports whether the machine's linkers may delete instructions. They then
// move symbols but not addends, and no distance in code is known before the link.
func (m *Machine) Relaxes() bool { return m.ELF == elf.EM_RISCV }

// mayShrink reports whether the linker may delete some of c.
func (m *Machine) mayShrink(c *Code) bool {
	return m.MayShrinkBetween(c, 0, uint32(len(c.Bytes)))
}

// MayShrinkBetween reports whether the linker may delete some of c between two offsets.
func (m *Machine) MayShrinkBetween(c *Code, from, to uint32) bool {
	if !m.Relaxes() {
		return false
	}
	i := sort.Search(len(c.Relocs), func(i int) bool { return c.Relocs[i].Offset >= from })
	for ; i < len(c.Relocs) && c.Relocs[i].Offset < to; i++ {
		if kind := c.Relocs[i].Type; kind == uint32(elf.R_RISCV_RELAX) || kind == alignReloc {
			return true
		}
	}
	return false
}

// advanceRelocs are the pairs that make a distance of 6, 8, 16 and 32 bits, for call-frame instructions.
var advanceRelocs = [...][2]elf.R_RISCV{
	{elf.R_RISCV_SET6, elf.R_RISCV_SUB6}, {elf.R_RISCV_SET8, elf.R_RISCV_SUB8},
	{elf.R_RISCV_SET16, elf.R_RISCV_SUB16}, {elf.R_RISCV_SET32, elf.R_RISCV_SUB32},
}

// alignReloc marks padding of which the linker keeps just enough.
const alignReloc = uint32(elf.R_RISCV_ALIGN)

// worstPadding returns the most padding that an alignment can need after code that may shrink.
func (m *Machine) worstPadding(align uint8) uint32 {
	const flagCompressed = 1 // EF_RISCV_RVC
	shortest := int64(4)
	if m.Flags&flagCompressed != 0 {
		shortest = 2
	}
	return uint32(max(1<<align-shortest, 0))
}

// differenceRelocs are the pairs that add one symbol to a field and subtract another, by the field's size.
var differenceRelocs = map[uint8][2]elf.R_RISCV{
	1: {elf.R_RISCV_ADD8, elf.R_RISCV_SUB8},
	2: {elf.R_RISCV_ADD16, elf.R_RISCV_SUB16},
	4: {elf.R_RISCV_ADD32, elf.R_RISCV_SUB32},
	8: {elf.R_RISCV_ADD64, elf.R_RISCV_SUB64},
}

// Difference32 returns the pair of relocations that a distance of four bytes into code
// needs, on a machine whose linkers delete instructions; or else zeros.
func (m *Machine) Difference32() (add, subtract uint32) {
	if !m.Relaxes() {
		return 0, 0
	}
	return uint32(differenceRelocs[4][0]), uint32(differenceRelocs[4][1])
}
