package arm

import (
	"debug/elf"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// conditions has the number and the suffix of each condition.
var conditions = [cond.NumCodes]struct {
	number int64
	suffix string
}{
	cond.EQ: {0, "eq"}, cond.NE: {1, "ne"}, cond.UGE: {2, "hs"}, cond.ULT: {3, "lo"},
	cond.MI: {4, "mi"}, cond.PL: {5, "pl"}, cond.VS: {6, "vs"}, cond.VC: {7, "vc"},
	cond.UGT: {8, "hi"}, cond.ULE: {9, "ls"}, cond.SGE: {10, "ge"}, cond.SLT: {11, "lt"},
	cond.SGT: {12, "gt"}, cond.SLE: {13, "le"}, cond.Always: {14, ""},
}

const nop = "\x00\xf0\x20\xe3"

type encoder struct {
	printer
	pcAhead int32 // how far past the start of an instruction the PC reads
}

func (s instructionSet) newEncoder(e *emit.Emitter) emit.Encoder {
	if s.thumb {
		return &encoder{printer{e}, 4}
	}
	return &encoder{printer{e}, 8}
}

func number(r mir.Reg) int64 { return int64(r - r0) }

// numberOf returns the number of a register, which a form may also give as a constant.
func numberOf(op *mir.Operand) int64 {
	if op.Kind == mir.KindImm {
		return op.Imm
	}
	return int64(registers[op.Reg].Number)
}

func (e *encoder) Directive(id int, args *[table.MaxDirectiveArgs]mir.Operand) int64 {
	a := &args[0]
	switch id {
	case directivePred:
		return conditions[e.Inst.Pred].number
	case directiveCondition:
		return conditions[a.Imm].number
	case directiveShifter:
		return shifter(a)
	case directiveMove:
		m, y := moveOf(&args[1])
		if m == &moveWide {
			return m.bits | number(a.Reg)<<12 | y.Imm>>12<<16 | y.Imm&0xfff
		}
		return m.bits | number(a.Reg)<<12 | shifter(&y)
	case directiveBase:
		return number(a.Reg)
	case directiveIndexed:
		return int64(flag(a.Index != mir.NoReg))
	case directiveUp:
		return int64(flag(a.Imm >= 0 && a.Shift&mir.Negate == 0))
	case directiveOffset:
		if a.Index != mir.NoReg {
			return shiftBits(a.Index, a.Shift)
		}
		return max(a.Imm, -a.Imm)
	case directiveRelocate:
		e.Relocate(uint32(a.Imm), args[1].Ref, 0)
		return 0
	case directivePoolThread:
		return e.poolThread(a.Ref, elf.R_ARM(args[1].Imm))
	case directiveSimd:
		d, n, m := numberOf(&args[1]), numberOf(&args[2]), numberOf(&args[3])
		return a.Imm | d&15<<12 | d>>4<<22 | n&15<<16 | n>>4<<7 | m&15 | m>>4<<5
	case directiveReplicated:
		r, _ := replicaOf(uint64(a.Imm))
		return r.encoding()
	case directivePoolVector:
		// The second load is a word further on, and reads two words further. Nothing lies between them.
		return e.pool(emit.PoolEntry{Bits: uint64(a.Imm), Upper: uint64(args[1].Imm), Size: 16}, addrmode.Reach{Max: addrmode.ReachAM5.Max - 4})
	case directivePoolConstant:
		return e.pool(emit.PoolEntry{Bits: uint64(a.Imm), Size: int32(args[1].Imm)}, addrmode.ReachAM5)
	}
	entry := emit.PoolEntry{Bits: uint64(a.Imm), Size: 4, Ref: a.Ref, Reloc: uint32(elf.R_ARM_REL32), Anchor: int32(args[1].Imm) + e.pcAhead}
	if id == directivePoolGot {
		entry.Reloc, entry.Suffix = uint32(elf.R_ARM_GOT_PREL), "(GOT_PREL)"
	}
	if args[1].Imm == 2 { // a short load counts words in a byte
		return e.pool(entry, addrmode.ReachAM5)
	}
	return e.pool(entry, addrmode.ReachAM2)
}

// pool returns the distance to an entry from the PC, which is rounded down to a word.
func (e *encoder) pool(entry emit.PoolEntry, reach addrmode.Reach) int64 {
	return (e.Pool(entry, int32(reach.Max)&^3+e.pcAhead) - int64(e.pcAhead) + 2) &^ 3
}

func shiftBits(r mir.Reg, s mir.Shift) int64 { return int64(s.Amount())<<7 | int64(s.Op()) | number(r) }

func shifter(y *mir.Operand) int64 {
	switch {
	case y.Kind == mir.KindImm:
		return table.EncodeArmImm(uint32(y.Imm))
	case y.Index != mir.NoReg:
		return number(y.Index)<<8 | 1<<4 | shiftBits(y.Reg, y.Shift)
	}
	return shiftBits(y.Reg, y.Shift)
}

func isImmediate(k int64) bool { return table.EncodeArmImm(uint32(k)) >= 0 }

// move is an instruction that puts an operand in a register.
type move struct {
	mnemonic string
	bits     int64
}

var (
	moveRegister   = move{"mov", 0x1a00000}
	moveImmediate  = move{"mov", 0x3a00000}
	moveComplement = move{"mvn", 0x3e00000}
	moveWide       = move{"movw", 0x3000000}
)

// moveOf returns the move that makes y, and its operand.
func moveOf(y *mir.Operand) (*move, mir.Operand) {
	switch {
	case y.Kind != mir.KindImm:
		return &moveRegister, *y
	case isImmediate(y.Imm):
		return &moveImmediate, *y
	case isImmediate(^y.Imm):
		return &moveComplement, mir.ImmOf(^y.Imm)
	}
	return &moveWide, *y
}

func pad(code []byte, n int) []byte {
	for ; n > 0; n -= len(nop) {
		code = append(code, nop...)
	}
	return code
}
