package irtext

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

const intrinsicPrefix = "llvm."

// intrinsic tells what the calls of a name become.
type intrinsic struct {
	id   ir.Intrinsic
	args argumentRule
}

// argumentRule tells how written arguments become those that package ir describes.
type argumentRule uint8

const (
	keepArgs argumentRule = iota
	keepFirst
	keepLast
	dropArgs
	dropCall
	memoryArgs     // the volatile flag, and in old text the alignment, move into the instruction
	maskedArgs     // likewise the alignment, which was an argument until LLVM 22
	registerArgs   // the call becomes inline assembly
	objectSizeArgs // old text lacks the last flags
)

var unknownIntrinsic, targetIntrinsic = intrinsic{}, intrinsic{id: ir.OfTarget}

// intrinsicsByName holds names without their types.
var intrinsicsByName = func() map[string]*intrinsic {
	table := map[string]*intrinsic{}
	for id := ir.NotIntrinsic + 1; id < ir.NumIntrinsics; id++ {
		table[id.String()] = &intrinsic{id: id}
	}
	// Until LLVM 12 the reductions were experimental, and the ordered ones at their second version.
	for id := ir.ReduceAdd; id <= ir.ReduceFMax; id++ {
		operation := strings.TrimPrefix(id.String(), "llvm.vector.reduce.")
		if id == ir.ReduceFAdd || id == ir.ReduceFMul {
			operation = "v2." + operation
		}
		table["llvm.experimental.vector.reduce."+operation] = table[id.String()]
	}
	for _, row := range []spelled[intrinsic]{
		{intrinsic{ir.Hint, dropCall}, "dbg.value dbg.declare dbg.assign dbg.label dbg.addr"},
		{intrinsic{ir.Hint, dropArgs}, `assume donothing sideeffect experimental.noalias.scope.decl var.annotation
			invariant.end pseudoprobe fake.use`},
		{intrinsic{ir.Identity, keepFirst}, `expect expect.with.probability ssa.copy launder.invariant.group
			strip.invariant.group invariant.group.barrier annotation ptr.annotation threadlocal.address`},
		{intrinsic{ir.Identity, keepLast}, "invariant.start"},
		{intrinsic{ir.LifetimeStart, keepLast}, "lifetime.start"},
		{intrinsic{ir.LifetimeEnd, keepLast}, "lifetime.end"},
		{intrinsic{ir.ObjectSize, objectSizeArgs}, "objectsize"},
		{intrinsic{ir.MemCpy, memoryArgs}, "memcpy memcpy.inline"},
		{intrinsic{ir.MemMove, memoryArgs}, "memmove"},
		{intrinsic{ir.MemSet, memoryArgs}, "memset memset.inline"},
		{intrinsic{ir.MaskedLoad, maskedArgs}, "masked.load"},
		{intrinsic{ir.MaskedStore, maskedArgs}, "masked.store"},
		{intrinsic{ir.MaskedGather, maskedArgs}, "masked.gather"},
		{intrinsic{ir.MaskedScatter, maskedArgs}, "masked.scatter"},
		{intrinsic{ir.Hint, registerArgs}, "read_register read_volatile_register write_register"},
		{intrinsic{ir.Trap, dropArgs}, "ubsantrap"},
		{intrinsic{ir.LRound, keepArgs}, "llround"},
		{intrinsic{ir.LRint, keepArgs}, "llrint"},
	} {
		for name := range strings.FieldsSeq(row.names) {
			table[intrinsicPrefix+name] = &row.value
		}
	}
	return table
}()

// findIntrinsic returns the intrinsic of that full name, or &unknownIntrinsic.
func findIntrinsic(name []byte) *intrinsic {
	end := len(intrinsicPrefix)
	for end < len(name) && (name[end] != '.' || !startsWithType(name[end+1:])) {
		end++
	}
	if known := intrinsicsByName[string(name[:end])]; known != nil {
		return known
	}
	for _, prefix := range []string{"llvm.x86.", "llvm.arm.", "llvm.riscv."} {
		if bytes.HasPrefix(name, []byte(prefix)) {
			return &targetIntrinsic
		}
	}
	return &unknownIntrinsic
}

// startsWithType reports whether part of a name begins as the spelling of a type does.
func startsWithType(part []byte) bool {
	for _, prefix := range []string{"i", "f", "bf", "p", "v", "a"} {
		if rest, found := bytes.CutPrefix(part, []byte(prefix)); found && len(rest) > 0 && isDigit(rest[0]) {
			return !bytes.HasPrefix(part, []byte("v2.")) // a version: a vector's lanes have a type
		}
	}
	return bytes.HasPrefix(part, []byte("s_")) || bytes.HasPrefix(part, []byte("sl_"))
}

// normaliseArguments applies a rule to the arguments on the stack. The verifier checks what remains.
func (p *Parser) normaliseArguments(in *ir.Inst, rule argumentRule, attrs []ir.ParamAttrs) {
	switch n := len(p.operands); {
	case rule == dropArgs:
		p.operands = p.operands[:0]
	case rule == keepFirst && n > 1:
		p.operands = p.operands[:1]
	case rule == keepLast && n == 2:
		p.operands = append(p.operands[:0], p.operands[1])
	case rule == memoryArgs:
		p.memoryArguments(in, attrs)
	case rule == maskedArgs && n >= 3:
		p.maskedArguments(in, attrs)
	case rule == objectSizeArgs && n >= 2:
		for len(p.operands) < 4 {
			p.operands = append(p.operands, p.intConstant(ir.I1, 0, int(in.Pos)))
		}
	}
}

func (p *Parser) maskedArguments(in *ir.Inst, attrs []ir.ParamAttrs) {
	pointer := 0
	if in.Type == ir.Void {
		pointer = 1
	}
	in.Align = attrs[pointer].Align
	if align := p.f.Def(p.operands[pointer+1]); len(p.operands) == 4 && align.Op == ir.ConstInt {
		in.Align = uint8(bits.TrailingZeros32(uint32(align.Imm)) % 32)
		p.operands = slices.Delete(p.operands, pointer+1, pointer+2)
	}
}

func (p *Parser) memoryArguments(in *ir.Inst, attrs []ir.ParamAttrs) {
	args := p.operands
	valid := len(args) == 4 || len(args) == 5
	for i := 3; valid && i < len(args); i++ {
		valid = args[i].IsConst() && p.f.Def(args[i]).Op == ir.ConstInt
	}
	if !valid {
		failAt(int(in.Pos), "%s takes three arguments and a constant volatile flag", ir.Intrinsic(in.Imm))
	}
	if p.f.Def(args[len(args)-1]).Imm != 0 {
		in.Flags |= ir.Volatile
	}
	in.Align = attrs[0].Align
	if ir.Intrinsic(in.Imm) != ir.MemSet {
		in.Align = min(in.Align, attrs[1].Align)
	}
	if align := uint32(p.f.Def(args[3]).Imm); len(args) == 5 && align != 0 {
		in.Align = uint8(bits.TrailingZeros32(align))
	}
	p.operands = args[:3]
}
