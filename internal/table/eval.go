package table

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// Func is an operator or a function of guards and computed operands.
type Func uint16

// The functions. docs/rules.md gives the meaning of each.
const (
	OrElse Func = iota
	AndAlso

	// These take the name of a value.
	Unsigned
	Width
	NumLanes
	Zeros
	KnownOnes
	Signs
	Once
	IsConstant
	Align
	Native

	// These take the name of an operand.
	IsReg
	IsImm
	IsAddress

	// These ask about the compilation.
	Has
	Late
	OptSize

	// These take numbers.
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	Plus
	Minus
	BitOr
	BitXor
	Times
	Quotient
	Remainder
	ShiftLeft
	ShiftRight
	BitAnd
	Negate
	Complement
	Not
	Below
	Min
	Max
	Abs
	Mask
	Ones
	Ctz
	Log2
	IsPow2
	IsMask
	IsRun
	SignExtend
	Fits
	Invert
	Swap
	IsSigned
	IsEquality
	ToUnsigned
	FloatSwap
	UDivShift
	SDivShift
	Magic
	Inverse
	ArmImm
	ArmImmPart
	ThumbImm
	ThumbImmPart
	VfpImm
	NumFuncs
)

// FuncInfo gives each function's spelling and its number of arguments.
var FuncInfo = [NumFuncs]struct {
	Name    string
	NumArgs int
}{
	OrElse: {"||", 2}, AndAlso: {"&&", 2},
	Unsigned: {"u", 1}, Width: {"width", 1}, NumLanes: {"lanes", 1}, Zeros: {"zeros", 1}, KnownOnes: {"known_ones", 1}, Signs: {"signs", 1},
	Once: {"once", 1}, IsConstant: {"is_const", 1}, Align: {"align", 1}, Native: {"native", 2},
	IsReg: {"is_reg", 1}, IsImm: {"is_imm", 1}, IsAddress: {"is_address", 1},
	Has: {"has", 1}, Late: {"late", 0}, OptSize: {"optsize", 0},
	Equal: {"==", 2}, NotEqual: {"!=", 2}, Less: {"<", 2}, LessEqual: {"<=", 2}, Greater: {">", 2}, GreaterEqual: {">=", 2},
	Plus: {"+", 2}, Minus: {"-", 2}, BitOr: {"|", 2}, BitXor: {"^", 2}, Times: {"*", 2}, Quotient: {"/", 2},
	Remainder: {"%", 2}, ShiftLeft: {"<<", 2}, ShiftRight: {">>", 2}, BitAnd: {"&", 2},
	Negate: {"-", 1}, Complement: {"~", 1}, Not: {"!", 1},
	Below: {"below", 2}, Min: {"min", 2}, Max: {"max", 2}, Abs: {"abs", 1}, Mask: {"mask", 1}, Ones: {"ones", 1},
	Ctz: {"ctz", 1}, Log2: {"log2", 1}, IsPow2: {"is_pow2", 1}, IsMask: {"is_mask", 1}, IsRun: {"is_run", 1},
	SignExtend: {"sext", 2}, Fits: {"fits", 2},
	Invert: {"invert", 1}, Swap: {"swap", 1}, IsSigned: {"is_signed", 1}, IsEquality: {"is_equality", 1},
	ToUnsigned: {"unsigned", 1}, FloatSwap: {"fswap", 1},
	UDivShift: {"udiv_shift", 3}, SDivShift: {"sdiv_shift", 2}, Magic: {"magic", 2}, Inverse: {"inverse", 1},
	ArmImm: {"arm_imm", 1}, ArmImmPart: {"arm_imm_part", 1},
	ThumbImm: {"thumb_imm", 1}, ThumbImmPart: {"thumb_imm_part", 1}, VfpImm: {"vfp_imm", 2},
}

// Setting is what rules can know about the compilation.
type Setting struct {
	Features Features
	Natives  *Natives
	Late     bool // all types are legal
	OptSize  bool

	// Lower is the target's hook for shuffles, by whose results the combiner weighs them.
	Lower func(g *dag.Graph, v dag.SDValue) dag.SDValue
}

// Encoder supplies a target's directives.
type Encoder interface {
	// Directive returns the value of a field, or writes bytes. A number arrives as an immediate operand.
	Directive(id int, args *[MaxDirectiveArgs]mir.Operand) int64
}

// MaxDirectiveArgs is how many arguments a directive can have.
const MaxDirectiveArgs = 4

// Env is what the slots of a rule or a record hold.
type Env struct {
	Terms   []Term
	Setting *Setting
	Values  [MaxSlots]int64 // constants, sign-extended, and the numbers of registers

	Graph *dag.Graph
	Nodes [MaxSlots]dag.SDValue

	Machine *MachineEnv
}

// MachineEnv is the part of an Env that only forms read.
type MachineEnv struct {
	Encoder  Encoder
	Operands [MaxSlots]*mir.Operand
	args     [MaxDirectiveArgs]mir.Operand
}

// Holds reports whether a guard is absent or true.
func (e *Env) Holds(guard TermID) bool { return guard == 0 || e.test(&e.Terms[guard]) }

// Eval returns the value of a term that is a number.
func (e *Env) Eval(id TermID) int64 { return e.value(&e.Terms[id]) }

// Fill returns the bits that some fields give their word.
func (e *Env) Fill(fields []Field) (word uint64) {
	for i := range fields {
		var n int64
		switch t := &e.Terms[fields[i].Term]; t.Kind {
		case Read:
			n = e.Values[t.Slot]
		case Directive:
			n = e.direct(t)
		default:
			n = e.compute(t)
		}
		f := &fields[i]
		word |= uint64(n) >> f.Low & (1<<f.Width - 1) << (f.At & 63)
	}
	return word
}

func (e *Env) value(t *Term) int64 {
	if t.Kind == Read {
		return e.Values[t.Slot]
	}
	return e.compute(t)
}

func (e *Env) compute(t *Term) int64 {
	if t.Kind == Number {
		return t.Value
	}
	if t.Kind == Directive {
		return e.direct(t)
	}
	f, first := Func(t.Code), t.Args.Start
	if f <= AndAlso {
		return truth(e.test(t))
	} else if f < Equal {
		return e.ask(f, e.Terms[first:])
	}
	x := e.value(&e.Terms[first])
	if t.Args.Len == 1 {
		return Apply(f, x, 0, 0)
	}
	second := &e.Terms[first+1]
	y := second.Value
	if second.Kind != Number {
		y = e.value(second)
	}
	if t.Args.Len == 3 {
		return Apply(f, x, y, e.value(&e.Terms[first+2]))
	}
	return Apply(f, x, y, 0)
}

// test reports whether a term is other than 0.
func (e *Env) test(t *Term) bool {
	for t.Kind == Call && Func(t.Code) <= AndAlso {
		args := (*[2]Term)(e.Terms[t.Args.Start:])
		x := args[0].Value
		if args[0].Kind != Number {
			x = e.value(&args[0])
		}
		if (x != 0) == (Func(t.Code) == OrElse) {
			return x != 0
		}
		t = &args[1]
	}
	return e.value(t) != 0
}

func (e *Env) direct(t *Term) int64 {
	m := e.Machine
	if t.Args.Len == 0 {
		return m.Encoder.Directive(int(t.Code), &m.args)
	} else if only := &e.Terms[t.Args.Start]; t.Args.Len == 1 && only.Kind == Read {
		m.args[0] = *m.Operands[only.Slot]
		return m.Encoder.Directive(int(t.Code), &m.args)
	}
	args := In(e.Terms, t.Args)
	var numbers [MaxDirectiveArgs]int64 // first, since a directive among them overwrites m.args
	for i := range args {
		if args[i].Kind != Read {
			numbers[i] = e.compute(&args[i])
		}
	}
	for i := range args {
		if args[i].Kind == Read {
			m.args[i] = *m.Operands[args[i].Slot]
		} else {
			m.args[i] = mir.ImmOf(numbers[i])
		}
	}
	return m.Encoder.Directive(int(t.Code), &m.args)
}

func (e *Env) ask(f Func, args []Term) int64 {
	switch f {
	case Has:
		return int64(e.Setting.Features >> args[0].Value & 1)
	case Late:
		return truth(e.Setting.Late)
	case OptSize:
		return truth(e.Setting.OptSize)
	case IsReg:
		return truth(e.Machine.Operands[args[0].Slot].Kind == mir.KindReg)
	case IsImm:
		op := e.Machine.Operands[args[0].Slot]
		return truth(op.Kind == mir.KindImm && op.Ref == 0)
	case IsAddress:
		return truth(e.Machine.Operands[args[0].Slot].Kind == mir.KindAddress)
	}
	n := e.Graph.At(e.Nodes[args[0].Slot])
	switch f {
	case Unsigned:
		return n.Imm & int64(n.Type.Mask())
	case Width:
		return int64(n.Type.Lane().Bits())
	case NumLanes:
		return int64(n.Type.Lanes())
	case Zeros:
		return n.Type.Wrap(int64(n.Zeros))
	case KnownOnes:
		return n.Type.Wrap(int64(n.Ones))
	case Signs:
		return int64(n.Signs)
	case Once:
		return truth(n.Uses <= 1)
	case IsConstant:
		return truth(n.Op == dag.Const)
	case Align:
		return 1 << (n.Imm & dag.AlignMask)
	}
	return truth(e.Setting.Natives.Has(dag.Op(args[1].Value), n.Type, n.Type))
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Apply computes a function from Equal on. Every one is total.
func Apply(f Func, x, y, z int64) int64 {
	ux, uy := uint64(x), uint64(y)
	switch f {
	case Equal:
		return truth(x == y)
	case NotEqual:
		return truth(x != y)
	case Less:
		return truth(x < y)
	case LessEqual:
		return truth(x <= y)
	case Greater:
		return truth(x > y)
	case GreaterEqual:
		return truth(x >= y)
	case Plus:
		return x + y
	case Minus:
		return x - y
	case BitOr:
		return x | y
	case BitXor:
		return x ^ y
	case Times:
		return x * y
	case Quotient:
		if y == 0 {
			return -1
		}
		return int64(ux / uy)
	case Remainder:
		if y == 0 {
			return x
		}
		return int64(ux % uy)
	case ShiftLeft:
		return x << uy
	case ShiftRight:
		return int64(ux >> uy)
	case BitAnd:
		return x & y
	case Negate:
		return -x
	case Complement:
		return ^x
	case Not:
		return truth(x == 0)
	case Below:
		return truth(ux < uy)
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	case Abs:
		return max(x, -x)
	case Mask:
		return 1<<ux - 1
	case Ones:
		return int64(bits.OnesCount64(ux))
	case Ctz:
		return int64(bits.TrailingZeros64(ux))
	case Log2:
		return int64(bits.Len64(ux)) - 1
	case IsPow2:
		return truth(x != 0 && x&(x-1) == 0)
	case IsMask:
		return truth(x != 0 && x&(x+1) == 0)
	case IsRun:
		return truth(x != 0 && x&(x+x&-x) == 0)
	case SignExtend:
		return x << (64 - uy) >> (64 - uy)
	case Fits:
		return truth(x<<(64-uy)>>(64-uy) == x)
	case Invert:
		return int64(cond.Code(x).Invert())
	case Swap:
		return int64(cond.Code(x).Swap())
	case IsSigned:
		return truth(cond.Code(x).Signed())
	case IsEquality:
		return truth(cond.Code(x).Equality())
	case ToUnsigned:
		return int64(cond.Code(x).Unsigned())
	case FloatSwap:
		return int64(cond.Float(x).Swap())
	case UDivShift:
		return unsignedDivisionShift(ux, y, z)
	case SDivShift:
		return signedDivisionShift(ux, y)
	case Magic:
		low, _, _ := reciprocal(ux, y)
		return int64(low)
	case Inverse:
		return int64(inverse(ux))
	case ArmImm:
		return truth(EncodeArmImm(uint32(x)) >= 0)
	case ThumbImm:
		return truth(EncodeThumbImm(uint32(x)) >= 0)
	case ThumbImmPart:
		return int64(int32(thumbImmPart(uint32(x))))
	case ArmImmPart:
		return int64(int32(armImmPart(uint32(x))))
	}
	return encodeVfpImm(ux, y)
}
