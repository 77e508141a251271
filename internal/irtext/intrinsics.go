package irtext

import (
	"bytes"
	"cmp"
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
	op   ir.Op // in place of id: the instruction that a constrained intrinsic stands for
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

	// These take metadata strings.
	roundingArgs
	constrainedArgs
	signallingArgs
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
		{intrinsic{id: ir.Hint, args: dropCall}, "dbg.value dbg.declare dbg.assign dbg.label dbg.addr"},
		{intrinsic{id: ir.Hint, args: dropArgs}, `assume donothing sideeffect experimental.noalias.scope.decl var.annotation
			invariant.end pseudoprobe fake.use codeview.annotation pcmarker`},
		{intrinsic{id: ir.Allowed, args: dropArgs}, `allow.runtime.check allow.ubsan.check allow.sanitize.address allow.sanitize.hwaddress
			allow.sanitize.memory allow.sanitize.thread experimental.widenable.condition`},
		{intrinsic{id: ir.StackSave, args: keepArgs}, "stackaddress"},
		{intrinsic{id: ir.Identity, args: keepFirst}, `expect expect.with.probability ssa.copy launder.invariant.group
			strip.invariant.group invariant.group.barrier annotation ptr.annotation threadlocal.address`},
		{intrinsic{id: ir.Identity, args: keepLast}, "invariant.start"},
		{intrinsic{id: ir.LifetimeStart, args: keepLast}, "lifetime.start"},
		{intrinsic{id: ir.LifetimeEnd, args: keepLast}, "lifetime.end"},
		{intrinsic{id: ir.ObjectSize, args: objectSizeArgs}, "objectsize"},
		{intrinsic{id: ir.MemCpy, args: memoryArgs}, "memcpy memcpy.inline"},
		{intrinsic{id: ir.MemMove, args: memoryArgs}, "memmove"},
		{intrinsic{id: ir.MemSet, args: memoryArgs}, "memset memset.inline"},
		{intrinsic{id: ir.MaskedLoad, args: maskedArgs}, "masked.load"},
		{intrinsic{id: ir.MaskedStore, args: maskedArgs}, "masked.store"},
		{intrinsic{id: ir.MaskedGather, args: maskedArgs}, "masked.gather"},
		{intrinsic{id: ir.MaskedScatter, args: maskedArgs}, "masked.scatter"},
		{intrinsic{id: ir.Hint, args: registerArgs}, "read_register read_volatile_register write_register"},
		{intrinsic{id: ir.Trap, args: dropArgs}, "ubsantrap"},
		{intrinsic{id: ir.FPTruncRound, args: roundingArgs}, "fptrunc.round"},
		{intrinsic{id: ir.GetRounding, args: keepArgs}, "flt.rounds"},
		{intrinsic{id: ir.LRound, args: keepArgs}, "llround"},
		{intrinsic{id: ir.LRint, args: keepArgs}, "llrint"},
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
	if rest, found := bytes.CutPrefix(name[:end], []byte("llvm.experimental.constrained.")); found {
		return cmp.Or(constrainedIntrinsic(string(rest)), &unknownIntrinsic)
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

// normaliseArguments applies an intrinsic's rule to the arguments on the stack. The verifier checks what remains.
func (p *Parser) normaliseArguments(in *ir.Inst, known *intrinsic, attrs []ir.ParamAttrs) {
	switch n, rule := len(p.operands), known.args; {
	case rule == dropArgs:
		p.operands = p.operands[:0]
	case rule == keepFirst && n > 1:
		p.operands = p.operands[:1]
	case rule == keepLast && n == 2:
		p.operands = append(p.operands[:0], p.operands[1])
	case rule >= constrainedArgs:
		p.constrain(in, known)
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
