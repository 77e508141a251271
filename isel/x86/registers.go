package x86

import (
	"strconv"

	"github.com/llc-go/llc-go/internal/mir"
)

// The registers, in the order of their numbers.
const (
	rax mir.Reg = iota + 1
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0
	numRegs = xmm0 + 16
)

var calleeSaved = []mir.Reg{rbx, rbp, r12, r13, r14, r15}

func unit(r mir.Reg) mir.Units { return 1 << (r - rax) }

// registerNames has the names of each register's low 1, 2, 4 and 8 bytes.
var registerNames = func() (names [numRegs][4]string) {
	for i, stem := range []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"} {
		low := stem + "l"
		if i < 4 {
			low = stem[:1] + "l"
		}
		names[rax+mir.Reg(i)] = [4]string{low, stem, "e" + stem, "r" + stem}
		stem = "r" + strconv.Itoa(8+i)
		names[r8+mir.Reg(i)] = [4]string{stem + "b", stem + "w", stem + "d", stem}
	}
	for r := xmm0; r < numRegs; r++ {
		name := "xmm" + strconv.Itoa(int(r-xmm0))
		names[r] = [4]string{name, name, name, name}
	}
	return names
}()

func registerFile(avx bool) mir.RegFile {
	file := mir.RegFile{Regs: make([]mir.RegInfo, numRegs)}
	var floats []mir.Reg
	for r := rax; r < numRegs; r++ {
		file.Regs[r] = mir.RegInfo{Name: registerNames[r][modifierQ], Number: uint8(r-rax) % 16, DWARF: dwarfNumber(r), Units: unit(r)}
		if file.CallClobbers |= unit(r); r >= xmm0 {
			floats = append(floats, r)
		}
	}
	for _, r := range append(calleeSaved, rsp) {
		file.CallClobbers &^= unit(r)
	}
	// Registers that need no REX prefix come first, and last those that lengthen an address.
	ints := []mir.Reg{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, rbp, r14, r15, r12, r13}
	file.Classes = []mir.Class{
		classGr32: {Name: "gr32", Size: 4, Order: ints},
		classGr64: {Name: "gr64", Size: 8, Order: ints},
		classFr32: {Name: "fr32", Bank: 1, Size: 4, Order: floats},
		classFr64: {Name: "fr64", Bank: 1, Size: 8, Order: floats},

		classVr128: {Name: "vr128", Bank: 1, Size: 16, Order: floats},
		classVr256: {Name: "vr256", Bank: 1, Size: 32, Order: floats},
	}
	if !avx { // the allocator may move a value as the widest class of its bank
		file.Classes[classVr256].Size = 0
	}
	return file
}

// returnAddress is DWARF's column for it, between the general registers and XMM0.
const returnAddress = 16

func dwarfNumber(r mir.Reg) uint16 {
	switch {
	case r < r8:
		return [...]uint16{rax: 0, rdx: 1, rcx: 2, rbx: 3, rsi: 4, rdi: 5, rbp: 6, rsp: 7}[r]
	case r < xmm0:
		return uint16(8 + r - r8)
	}
	return returnAddress + 1 + uint16(r-xmm0)
}
