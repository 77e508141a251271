package irread

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// IntrinsicPrefix starts the name of every intrinsic.
const IntrinsicPrefix = "llvm."

// Intrinsic tells what the calls of a name become.
type Intrinsic struct {
	id   ir.Intrinsic
	args argumentRule
	op   ir.Op // in place of id: the instruction that a constrained intrinsic stands for

	record string // the debug record that it stands for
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
	inlineArgs     // the same, and the instruction gets ir.NoLibrary
	maskedArgs     // likewise the alignment, which was an argument until LLVM 22
	registerArgs   // the call becomes inline assembly
	objectSizeArgs // old text lacks the last flags

	// These take metadata strings.
	roundingArgs
	constrainedArgs
	signallingArgs
)

var unknownIntrinsic, targetIntrinsic = Intrinsic{}, Intrinsic{id: ir.OfTarget}

// intrinsicsByName holds names without their types.
var intrinsicsByName = func() map[string]*Intrinsic {
	table := map[string]*Intrinsic{}
	for id := ir.NotIntrinsic + 1; id < ir.NumIntrinsics; id++ {
		table[id.String()] = &Intrinsic{id: id}
	}
	// Until LLVM 12 the reductions were experimental, and the ordered ones at their second version.
	for id := ir.ReduceAdd; id <= ir.ReduceFMax; id++ {
		operation := strings.TrimPrefix(id.String(), "llvm.vector.reduce.")
		if id == ir.ReduceFAdd || id == ir.ReduceFMul {
			operation = "v2." + operation
		}
		table["llvm.experimental.vector.reduce."+operation] = table[id.String()]
	}
	for _, record := range [...]string{"value", "declare", "assign", "label"} {
		table["llvm.dbg."+record] = &Intrinsic{id: ir.Hint, args: dropCall, record: record}
	}
	for _, row := range []Spelled[Intrinsic]{
		{Intrinsic{id: ir.Hint, args: dropCall}, "dbg.addr"},
		{Intrinsic{id: ir.Hint, args: dropArgs}, `assume donothing sideeffect experimental.noalias.scope.decl var.annotation
			invariant.end pseudoprobe fake.use codeview.annotation pcmarker`},
		{Intrinsic{id: ir.Allowed, args: dropArgs}, `allow.runtime.check allow.ubsan.check allow.sanitize.address allow.sanitize.hwaddress
			allow.sanitize.memory allow.sanitize.thread experimental.widenable.condition`},
		{Intrinsic{id: ir.StackSave, args: keepArgs}, "stackaddress"},
		{Intrinsic{id: ir.Identity, args: keepFirst}, `expect expect.with.probability ssa.copy launder.invariant.group
			strip.invariant.group invariant.group.barrier annotation ptr.annotation threadlocal.address`},
		{Intrinsic{id: ir.Identity, args: keepLast}, "invariant.start"},
		{Intrinsic{id: ir.LifetimeStart, args: keepLast}, "lifetime.start"},
		{Intrinsic{id: ir.LifetimeEnd, args: keepLast}, "lifetime.end"},
		{Intrinsic{id: ir.ObjectSize, args: objectSizeArgs}, "objectsize"},
		{Intrinsic{id: ir.MemCpy, args: memoryArgs}, "memcpy"},
		{Intrinsic{id: ir.MemCpy, args: inlineArgs}, "memcpy.inline"},
		{Intrinsic{id: ir.MemMove, args: memoryArgs}, "memmove"},
		{Intrinsic{id: ir.MemSet, args: memoryArgs}, "memset"},
		{Intrinsic{id: ir.MemSet, args: inlineArgs}, "memset.inline"},
		{Intrinsic{id: ir.MaskedLoad, args: maskedArgs}, "masked.load"},
		{Intrinsic{id: ir.MaskedStore, args: maskedArgs}, "masked.store"},
		{Intrinsic{id: ir.MaskedGather, args: maskedArgs}, "masked.gather"},
		{Intrinsic{id: ir.MaskedScatter, args: maskedArgs}, "masked.scatter"},
		{Intrinsic{id: ir.Hint, args: registerArgs}, "read_register read_volatile_register write_register"},
		{Intrinsic{id: ir.Trap, args: dropArgs}, "ubsantrap"},
		{Intrinsic{id: ir.FPTruncRound, args: roundingArgs}, "fptrunc.round"},
		{Intrinsic{id: ir.GetRounding, args: keepArgs}, "flt.rounds"},
		{Intrinsic{id: ir.LRound, args: keepArgs}, "llround"},
		{Intrinsic{id: ir.LRint, args: keepArgs}, "llrint"},
	} {
		for name := range strings.FieldsSeq(row.Names) {
			table[IntrinsicPrefix+name] = &row.Value
		}
	}
	return table
}()

// FindIntrinsic returns the intrinsic of that full name, which may be one that is not served.
func FindIntrinsic(name []byte) *Intrinsic {
	end := len(IntrinsicPrefix)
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

// These tell a reader how to go about a call. A nil *Intrinsic stands for any other callee.

// IsServed reports whether k can be called.
func (k *Intrinsic) IsServed() bool { return k != nil && k != &unknownIntrinsic }

// NeedsDeclaration reports whether k is a target's, which goes by its name.
func (k *Intrinsic) NeedsDeclaration() bool { return k == &targetIntrinsic }

// DropsCall reports whether k is for debuggers, so that no instruction is made.
func (k *Intrinsic) DropsCall() bool { return k != nil && k.args == dropCall }

// DropsArguments reports whether k's arguments make no difference, and may be metadata.
func (k *Intrinsic) DropsArguments() bool { return k != nil && k.args == dropArgs }

// NamesRegister reports whether the call is finished by AccessRegister.
func (k *Intrinsic) NamesRegister() bool { return k != nil && k.args == registerArgs }

// TakesFloatOptions reports whether k's metadata strings go to FloatOption.
func (k *Intrinsic) TakesFloatOptions() bool { return k != nil && k.args >= roundingArgs }

// IgnoresBundles reports whether k is a hint, whose operand bundles only state facts.
func (k *Intrinsic) IgnoresBundles() bool {
	return k != nil && k.id == ir.Hint && k.args != registerArgs
}

// Begin makes in a call of k.
func (k *Intrinsic) Begin(in *ir.Inst, declaration ir.GlobalID) {
	if in.Op, in.Imm = ir.CallIntrinsic, int64(k.id); k == &targetIntrinsic {
		in.Imm = ir.TargetIntrinsicCall(declaration)
	}
}

// startsWithType reports whether part of a name begins as the spelling of a type does.
func startsWithType(part []byte) bool {
	for _, prefix := range []string{"i", "f", "bf", "p", "v", "a"} {
		if rest, found := bytes.CutPrefix(part, []byte(prefix)); found && len(rest) > 0 && rest[0]-'0' < 10 {
			return !bytes.HasPrefix(part, []byte("v2.")) // a version: a vector's lanes have a type
		}
	}
	return bytes.HasPrefix(part, []byte("s_")) || bytes.HasPrefix(part, []byte("sl_"))
}

// normaliseArguments applies an intrinsic's rule to the arguments on the stack. The verifier checks what remains.
func (b *Builder) normaliseArguments(in *ir.Inst, c *Call, attrs []ir.ParamAttrs) {
	switch n, rule := len(b.Operands), c.Known.args; {
	case rule == dropArgs:
		b.Operands = b.Operands[:0]
	case rule == keepFirst && n > 1:
		b.Operands = b.Operands[:1]
	case rule == keepLast && n == 2:
		b.Operands = append(b.Operands[:0], b.Operands[1])
	case rule >= constrainedArgs:
		b.constrain(in, c.Known, c.ArgTypes)
	case rule == memoryArgs:
		b.memoryArguments(in, attrs)
	case rule == inlineArgs:
		in.Flags |= ir.NoLibrary
		b.memoryArguments(in, attrs)
	case rule == maskedArgs && n >= 3:
		b.maskedArguments(in, attrs)
	case rule == objectSizeArgs && n >= 2:
		for len(b.Operands) < 4 {
			b.Operands = append(b.Operands, b.IntConstant(ir.I1, 0, int(in.Pos)))
		}
	}
}

func (b *Builder) maskedArguments(in *ir.Inst, attrs []ir.ParamAttrs) {
	pointer := 0
	if in.Type == ir.Void {
		pointer = 1
	}
	in.Align = attrs[pointer].Align
	if align := b.Operands[pointer+1]; len(b.Operands) == 4 && align.IsConst() && b.F.Def(align).Op == ir.ConstInt {
		in.Align = uint8(bits.TrailingZeros32(uint32(b.F.Def(align).Imm)) % 32)
		b.Operands = slices.Delete(b.Operands, pointer+1, pointer+2)
	}
}

func (b *Builder) memoryArguments(in *ir.Inst, attrs []ir.ParamAttrs) {
	args := b.Operands
	valid := len(args) == 4 || len(args) == 5
	for i := 3; valid && i < len(args); i++ {
		valid = args[i].IsConst() && b.F.Def(args[i]).Op == ir.ConstInt
	}
	if !valid {
		FailAt(int(in.Pos), "%s takes three arguments and a constant volatile flag", ir.Intrinsic(in.Imm))
	}
	if b.F.Def(args[len(args)-1]).Imm != 0 {
		in.Flags |= ir.Volatile
	}
	in.Align = attrs[0].Align
	if ir.Intrinsic(in.Imm) != ir.MemSet {
		in.Align = min(in.Align, attrs[1].Align)
	}
	if align := uint32(b.F.Def(args[3]).Imm); len(args) == 5 && align != 0 {
		in.Align = uint8(bits.TrailingZeros32(align))
	}
	b.Operands = args[:3]
}
