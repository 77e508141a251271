// Package mirtest has what tests of machine passes share: a toy target, a builder
// and a random generator of its functions, and an interpreter that runs them
// before and after register allocation.
package mirtest

import (
	"fmt"

	"github.com/llc-go/llc-go/internal/mir"
)

// The toy's registers. R0 to R4, S0 to S3 and D4 are overwritten by calls. D0 to
// D3 each overlap two S registers, and D4 and D5 none. SP is reserved.
const (
	R0      mir.Reg = 1
	SP              = R0 + numGPRs
	S0              = SP + 1
	D0              = S0 + 8
	numGPRs         = 8
)

// The toy's classes. The first three are one bank; Low holds R0 to R3.
const (
	G64 mir.ClassID = iota
	G32
	Low
	Single
	Double
)

// The toy's opcodes, with their operands. Integer results have 64 bits unless the name says otherwise.
const (
	Const     = mir.FirstTargetOpcode + iota // d, imm; cheap
	BigConst                                 // d, imm; Remat, but not cheap
	Add                                      // d, tied x, y; commutes, writes flags
	Sub                                      // d, tied x, y; writes flags, and is its own FlagForm
	Add32                                    // d, tied x, y; commutes, writes flags
	Xor                                      // d, x, y; commutes
	XorS                                     // the FlagForm of Xor
	Lea                                      // d, hinted x, y or imm; adds, commutes
	Mix                                      // early d, x, y; writes d before it reads y
	Shl                                      // d, tied x, count in R1; writes flags
	Div                                      // quotient in R0, remainder in R2, x in R0, y; writes flags
	Extend                                   // d, x of 32 bits
	Cmp                                      // x, y or imm
	Select                                   // d, tied x, y, cond: y if the condition holds
	Load                                     // d, address
	Store                                    // x, address
	Call                                     // fixed results, imm callee, fixed arguments
	Emit                                     // x: makes x part of the outcome
	Tick                                     // sets the flags to NE while the run has fuel, and then to EQ
	ToSingle                                 // d, x
	ToDouble                                 // d, x
	Bits                                     // d, x of the class Double
	AddS                                     // d, x, y of the class Single; commutes
	AddD                                     // d, x, y of the class Double; commutes
	Join                                     // d of the class Double, x, y of the class Single
	Branch                                   // cond
	Switch                                   // x, table: takes the entry x modulo the table's length
	Ret                                      // fixed uses
	Asm                                      // any defs and uses: the uses are part of the outcome, and the defs depend on them
	CmpBranch                                // any dead defs, x, y, cond: compares and branches
	numOpcodes
)

const predicable = mir.Predicable

var descs = [numOpcodes]mir.Desc{
	Const:    {Name: "const", Props: mir.Remat | mir.Cheap | predicable},
	BigConst: {Name: "bigconst", Props: mir.Remat | predicable},
	Add:      {Name: "add", Props: mir.Commutes | mir.WritesFlags, MemOperand: 2, MemSize: 8},
	Sub:      {Name: "sub", Props: mir.WritesFlags, MemOperand: 2, MemSize: 8, FlagForm: Sub},
	Add32:    {Name: "add32", Props: mir.Commutes | mir.WritesFlags, MemOperand: 2, MemSize: 4},
	Xor:      {Name: "xor", Props: mir.Commutes | predicable, FlagForm: XorS},
	XorS:     {Name: "xors", Props: mir.Commutes | mir.WritesFlags, FlagForm: XorS},
	Lea:      {Name: "lea", Props: mir.Commutes | predicable, MemOperand: 2, MemSize: 8},
	Mix:      {Name: "mix", Props: predicable, Latency: 3},
	Shl:      {Name: "shl", Props: mir.WritesFlags},
	Div:      {Name: "div", Props: mir.WritesFlags | mir.MayTrap, Latency: 20, MemOperand: 3, MemSize: 8},
	Extend:   {Name: "extend", Props: predicable, MemOperand: 1, MemSize: 4},
	Cmp:      {Name: "cmp", Props: mir.WritesFlags, MemOperand: 1, MemSize: 8},
	Select:   {Name: "select", Props: mir.ReadsFlags, MemOperand: 2, MemSize: 8},
	Load:     {Name: "load", Props: mir.MayLoad | mir.MayTrap | predicable, Latency: 4},
	Store:    {Name: "store", Props: mir.MayStore | mir.MayTrap | predicable},
	Call:     {Name: "call", Props: mir.IsCall | mir.SideEffects | mir.MayLoad | mir.MayStore | mir.WritesFlags},
	Emit:     {Name: "emit", Props: mir.SideEffects | predicable},
	Tick:     {Name: "tick", Props: mir.SideEffects | mir.WritesFlags},
	ToSingle: {Name: "tosingle", Props: predicable},
	ToDouble: {Name: "todouble", Props: predicable},
	Bits:     {Name: "bits", Props: predicable},
	AddS:     {Name: "adds", Props: mir.Commutes | predicable, MemOperand: 2, MemSize: 4},
	AddD:     {Name: "addd", Props: mir.Commutes | predicable},
	Join:     {Name: "pair", Props: predicable},
	Branch:   {Name: "branch", Props: mir.Terminator | mir.ReadsFlags},
	Switch:   {Name: "switch", Props: mir.Terminator},
	Ret:      {Name: "ret", Props: mir.Terminator | mir.IsReturn | mir.SideEffects},

	Asm:       {Name: "asm", Props: mir.SideEffects},
	CmpBranch: {Name: "cmpbranch", Props: mir.Terminator},
}

// NewTarget returns the toy target. A test may change its copy.
func NewTarget() *mir.Target {
	t := &mir.Target{Descs: append(mir.SharedDescs[:], descs[mir.FirstTargetOpcode:]...), MaxPredicated: 4}
	t.Regs = []mir.RegInfo{{}}
	bank := func(prefix string, n int, units func(i int) mir.Units) (regs []mir.Reg) {
		for i := range n {
			regs = append(regs, mir.Reg(len(t.Regs)))
			t.Regs = append(t.Regs, mir.RegInfo{Name: fmt.Sprint(prefix, i), Number: uint8(i), Units: units(i)})
		}
		return regs
	}
	gprs := bank("r", numGPRs+1, func(i int) mir.Units { return 1 << i })[:numGPRs]
	t.Regs[SP].Name = "sp"
	singles := bank("s", 8, func(i int) mir.Units { return 1 << (16 + i) })
	doubles := bank("d", 6, func(i int) mir.Units {
		if i < 4 {
			return 3 << (16 + 2*i)
		}
		return 1 << (20 + i)
	})
	t.Classes = []mir.Class{
		G64:    {Name: "g64", Size: 8, Order: gprs},
		G32:    {Name: "g32", Size: 4, Order: gprs},
		Low:    {Name: "low", Size: 8, Order: gprs[:4]},
		Single: {Name: "s", Bank: 1, Size: 4, Order: singles},
		Double: {Name: "d", Bank: 2, Size: 8, Order: doubles},
	}
	t.CallClobbers = 0x1f | 0xf<<16 | 1<<24
	return t
}

// NewRoomyTarget returns the toy target with as many general registers as x86-64
// has: fifteen, of which calls overwrite nine.
func NewRoomyTarget() *mir.Target {
	const clobbered, firstUnit, added = 5, numGPRs + 1, 7
	t := NewTarget()
	old := t.Classes[G64].Order
	order := old[:clobbered:clobbered]
	for i := range added {
		order = append(order, mir.Reg(len(t.Regs)))
		t.Regs = append(t.Regs, mir.RegInfo{Name: fmt.Sprint("r", firstUnit+i), Number: uint8(firstUnit + i), Units: 1 << (firstUnit + i)})
	}
	order = append(order, old[clobbered:]...)
	t.Classes[G64].Order, t.Classes[G32].Order = order, order
	t.CallClobbers |= 0xf << firstUnit
	return t
}
