package arm

import (
	"strconv"

	"github.com/llc-go/llc-go/internal/mir"
)

// The registers: 16 core ones, 32 singles and 32 doubles. Each of the first 16 doubles is two singles.
const (
	r0      mir.Reg = 1
	r4              = r0 + 4
	r8              = r0 + 8
	r9              = r0 + 9
	r11             = r0 + 11
	r12             = r0 + 12
	sp              = r0 + 13
	lr              = r0 + 14
	pc              = r0 + 15
	s0              = r0 + 16
	d0              = s0 + 32
	d8              = d0 + 8
	d16             = d0 + 16
	numRegs         = d0 + 32
)

// unit returns a register's units. Those of a core register are its bit in a list.
func unit(r mir.Reg) mir.Units {
	switch {
	case r < d0:
		return 1 << (r - r0)
	case r < d16:
		return 3 << (16 + 2*(r-d0))
	}
	return 1 << (48 + r - d16)
}

// A callee preserves R4 to R11, and D8 to D15.
const (
	savedCore   mir.Units = 0xff << 4
	savedFloats mir.Units = 0xffff << 32
)

var registers = func() (all [numRegs]mir.RegInfo) {
	for _, bank := range []struct {
		letter     string
		first, end mir.Reg
		dwarf      uint16
	}{{"r", r0, s0, 0}, {"s", s0, d0, 64}, {"d", d0, numRegs, 256}} {
		for r := bank.first; r < bank.end; r++ {
			all[r] = mir.RegInfo{Name: bank.letter + strconv.Itoa(int(r-bank.first)), Number: uint8(r - bank.first), Units: unit(r)}
			all[r].DWARF = bank.dwarf + uint16(r-bank.first)
		}
	}
	all[sp].Name, all[lr].Name, all[pc].Name = "sp", "lr", "pc"
	return all
}()

func appendRun(order []mir.Reg, first, end mir.Reg) []mir.Reg {
	for r := first; r < end; r++ {
		order = append(order, r)
	}
	return order
}

// registerFile returns the registers of a processor with 32 doubles, or else 16.
func (s instructionSet) registerFile(d32 bool) mir.RegFile {
	core := appendRun(append(appendRun(nil, r0, r4), r12, lr), r4, r12)
	if s.thumb { // most short forms name only the low registers
		core = appendRun(append(appendRun(nil, r0, r8), r12, lr), r8, r12)
	}
	// The upper doubles come first, since they take no room from singles.
	var doubles []mir.Reg
	if d32 {
		doubles = appendRun(doubles, d16, numRegs)
	}
	return mir.RegFile{
		Regs: registers[:], CallClobbers: ^(savedCore | savedFloats | unit(sp) | unit(pc)),
		Classes: []mir.Class{
			classGpr: {Name: "gpr", Size: 4, Order: core},
			classSpr: {Name: "spr", Bank: 1, Size: 4, Order: appendRun(nil, s0, d0)},
			classDpr: {Name: "dpr", Bank: 2, Size: 8, Order: appendRun(doubles, d0, d16)},
		},
	}
}
