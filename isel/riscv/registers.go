package riscv

import (
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/mir"
)

// The registers that have a role, in the order of their numbers.
const (
	zero mir.Reg = iota + 1
	ra
	sp
	gp
	tp
	t0 // never allocated: any instruction may use it for an address or a jump that is out of reach
	t1
	t2
	s0
	s1
	a0

	f0      = zero + 32
	fa0     = f0 + 10
	numRegs = f0 + 32
)

// argumentRegs is how many registers of each bank pass arguments.
const argumentRegs = 8

var registerNames = strings.Fields(`none
	zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6
	ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11`)

func registers(names string) (regs []mir.Reg) {
	for name := range strings.FieldsSeq(names) {
		regs = append(regs, mir.Reg(slices.Index(registerNames, name)))
	}
	return regs
}

// In each list, the registers that compressed instructions can name come first.
var (
	temporaryInts   = registers("a0 a1 a2 a3 a4 a5 a6 a7 t1 t2 t3 t4 t5 t6")
	savedInts       = registers("s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11")
	temporaryFloats = registers("fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 ft8 ft9 ft10 ft11")
	savedFloats     = registers("fs0 fs1 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11")
)

func unit(r mir.Reg) mir.Units { return 1 << (r - zero) }

// number returns a register's number, which is that of zero for none.
func number(r mir.Reg) uint32 { return uint32(max(r, zero)-zero) % 32 }

func (p *processor) registerFile() mir.RegFile {
	file := mir.RegFile{Regs: make([]mir.RegInfo, numRegs)}
	for r := zero; r < numRegs; r++ {
		file.Regs[r] = mir.RegInfo{Name: registerNames[r], Number: uint8(number(r)), DWARF: uint16(r - zero), Units: unit(r)}
	}
	clobbered, floats := slices.Concat(temporaryInts, temporaryFloats, []mir.Reg{ra}), slices.Concat(temporaryFloats, savedFloats)
	if p.abiFloat == 0 {
		clobbered = append(clobbered, savedFloats...)
	} else if p.abiFloat < p.floatSize() {
		floats = temporaryFloats // a callee would preserve only half of a double
	}
	for _, r := range clobbered {
		file.CallClobbers |= unit(r)
	}
	// An i32 is spilled as a whole register, which keeps what is known of its upper half.
	ints := slices.Concat(temporaryInts, savedInts, []mir.Reg{ra})
	file.Classes = []mir.Class{
		classGr32: {Name: "gr32", Size: uint8(p.wordSize), Order: ints},
		classGr64: {Name: "gr64", Size: 8, Order: ints},
		classFr32: {Name: "fr32", Bank: 1, Size: 4, Order: floats},
		classFr64: {Name: "fr64", Bank: 1, Size: 8, Order: floats},
	}
	return file
}
