package arm

import (
	"strconv"

	"github.com/llc-go/llc-go/internal/mir"
)

// The registers: 16 core ones, 32 singles, 32 doubles and 16 quads. Each of the first 16 doubles is two
// singles, and each quad is two doubles. Then come the runs of two quads and of four, from each quad on.
const (
	r0        mir.Reg = 1
	r4                = r0 + 4
	r8                = r0 + 8
	r9                = r0 + 9
	r11               = r0 + 11
	r12               = r0 + 12
	sp                = r0 + 13
	lr                = r0 + 14
	pc                = r0 + 15
	s0                = r0 + 16
	d0                = s0 + 32
	d8                = d0 + 8
	d16               = d0 + 16
	q0                = d0 + 32
	q8                = q0 + 8
	twoQuads          = q0 + 16
	fourQuads         = twoQuads + 15
	numRegs           = fourQuads + 13
)

// unit returns a register's units. Those of a core register are its bit in a list.
func unit(r mir.Reg) mir.Units {
	switch {
	case r < d0:
		return 1 << (r - r0)
	case r < d16:
		return 3 << (16 + 2*(r-d0))
	case r < q0:
		return 1 << (48 + r - d16)
	}
	var units mir.Units
	for first, n := doublesOf(r); n > 0; n-- {
		units |= unit(first + mir.Reg(n-1))
	}
	return units
}

// doublesOf returns the doubles that make up a register, which is at least one.
func doublesOf(r mir.Reg) (first mir.Reg, n int) {
	switch {
	case r < q0:
		return r, 1
	case r < twoQuads:
		return d0 + 2*(r-q0), 2
	case r < fourQuads:
		return d0 + 2*(r-twoQuads), 4
	}
	return d0 + 2*(r-fourQuads), 8
}

func partOf(r mir.Reg, p mir.Part) mir.Reg {
	first, _ := doublesOf(r)
	switch double := first + mir.Reg(p.Offset()/8); {
	case p.Size() == 16:
		return q0 + (double-d0)/2
	case p.Size() == 8:
		return double
	case double < d16:
		return s0 + 2*(double-d0) + mir.Reg(p.Offset()/4%2)
	}
	return mir.NoReg
}

// The classes that no record names.
const (
	classLowDoubles = classVq + 1 + iota // those that are made of singles
	classLowQuads
	classTwoQuads
	classFourQuads
)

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
	}{{"r", r0, s0, 0}, {"s", s0, d0, 64}, {"d", d0, q0, 256}} {
		for r := bank.first; r < bank.end; r++ {
			all[r] = mir.RegInfo{Name: bank.letter + strconv.Itoa(int(r-bank.first)), Number: uint8(r - bank.first), Units: unit(r)}
			all[r].DWARF = bank.dwarf + uint16(r-bank.first)
		}
	}
	for r := q0; r < numRegs; r++ {
		first, n := doublesOf(r)
		all[r] = mir.RegInfo{Name: "q" + strconv.Itoa(int(first-d0)/2), Number: uint8(first - d0), DWARF: all[first].DWARF, Units: unit(r)}
		if n > 2 {
			all[r].Name += "+" + strconv.Itoa(n/2-1)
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
func (s instructionSet) registerFile(d32, neon bool) mir.RegFile {
	core := appendRun(append(appendRun(nil, r0, r4), r12, lr), r4, r12)
	if s.thumb { // most short forms name only the low registers
		core = appendRun(append(appendRun(nil, r0, r8), r12, lr), r8, r12)
	}
	// The upper doubles come first, since they take no room from singles.
	var doubles []mir.Reg
	if d32 {
		doubles = appendRun(doubles, d16, q0)
	}
	doubles = appendRun(doubles, d0, d16)
	file := mir.RegFile{
		Regs: registers[:], CallClobbers: ^(savedCore | savedFloats | unit(sp) | unit(pc)), PartOf: partOf,
		Classes: []mir.Class{
			classGpr: {Name: "gpr", Size: 4, Order: core},
			classSpr: {Name: "spr", Bank: 1, Size: 4, Order: appendRun(nil, s0, d0)},
			classDpr: {Name: "dpr", Bank: 2, Size: 8, Order: doubles, Divisible: classLowDoubles},
		},
	}
	if neon {
		quads := func(first, end mir.Reg) []mir.Reg { return appendRun(appendRun(nil, first+8, end), first, first+8) }
		file.Classes = append(file.Classes,
			mir.Class{Name: "vd", Bank: 2, Size: 8, Order: doubles, Divisible: classLowDoubles},
			mir.Class{Name: "vq", Bank: 3, Size: 16, Order: quads(q0, twoQuads), Divisible: classLowQuads},
			mir.Class{Name: "dlow", Bank: 2, Size: 8, Order: appendRun(nil, d0, d16)},
			mir.Class{Name: "qlow", Bank: 3, Size: 16, Order: appendRun(nil, q0, q8)},
			mir.Class{Name: "qq", Bank: 6, Size: 32, Order: quads(twoQuads, fourQuads)},
			mir.Class{Name: "qqqq", Bank: 7, Size: 64, Order: quads(fourQuads, numRegs)})
	}
	return file
}
