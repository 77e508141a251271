package ir

import "fmt"

// CheckOperation checks the types of an operation that may also be a constant
// expression: arithmetic, a cast, a comparison, select, getelementptr, or access
// to a member or a lane. It passes any other. The number of operands must be right.
// Readers use it for initialisers, which the verifier never sees.
func (f *Func) CheckOperation(in *Inst) *Error {
	if in.Op < Add || in.Op > ShuffleVector || in.Args.Len == 0 {
		return nil
	}
	args := f.Args(in)
	t, x, last := in.Type, f.Def(args[0]).Type, f.Def(args[len(args)-1]).Type
	var valid bool
	switch op := in.Op; {
	case op <= Xor:
		valid = t.Kind() == KindInt && x == t && last == t
	case op <= FNeg:
		valid = t.IsFloat() && x == t && last == t
	case op <= BitCast:
		if !f.Types.castable(op, x, t) {
			return &Error{in.Pos, fmt.Sprintf("%s cannot turn %s into %s", op, f.Types.String(x), f.Types.String(t))}
		}
		return nil
	case op == ICmp:
		valid = (x.Kind() == KindInt || x.Kind() == KindPtr) && last == x && t == Vector(I1, x.Lanes())
	case op == FCmp:
		valid = x.IsFloat() && last == x && t == Vector(I1, x.Lanes())
	case op == Select:
		valid = (x == I1 || x == Vector(I1, t.Lanes())) && f.Def(args[1]).Type == t && last == t
	case op == GEP:
		valid = f.validGEP(t, args)
	case op == ExtractValue:
		valid = x.IsAggregate() && in.Imm+int64(f.Types.NumLeaves(t)) <= int64(f.Types.NumLeaves(x))
	case op == InsertValue:
		valid = x == t && t.IsAggregate() && in.Imm+int64(f.Types.NumLeaves(last)) <= int64(f.Types.NumLeaves(t))
	case op == ExtractElement:
		valid = x.Lanes() != 0 && t == x.Scalar() && last.IsScalarInt()
	case op == InsertElement:
		valid = x.Lanes() != 0 && t == x && f.Def(args[1]).Type == x.Scalar() && last.IsScalarInt()
	case op == ShuffleVector:
		valid = x.Lanes() != 0 && last == x && t.Lanes() != 0 && t.Scalar() == x.Scalar()
	default:
		return nil
	}
	if valid {
		return nil
	}
	return &Error{in.Pos, fmt.Sprintf("%s cannot take %s", in.Op, f.OperandTypes(in))}
}

// IsScalarInt reports whether t is an integer type and not a vector.
func (t Type) IsScalarInt() bool { return t.Kind() == KindInt && t.Lanes() == 0 }

// OperandTypes spells the types of in's first few operands, for a message.
func (f *Func) OperandTypes(in *Inst) string {
	const most = 6
	text := "("
	for i, v := range f.Args(in) {
		if i > 0 {
			text += ", "
		}
		if i == most {
			return text + "...)"
		}
		text += f.Types.String(f.Def(v).Type)
	}
	return text + ")"
}

func (f *Func) validGEP(t Type, args []Value) bool {
	base := f.Def(args[0]).Type
	valid := t.Kind() == KindPtr && (base == t || base == Ptr)
	for i := 1; i < len(args); i += 2 {
		index := f.Def(args[i]).Type
		valid = valid && index.Kind() == KindInt && (index.Lanes() == 0 || index.Lanes() == t.Lanes())
	}
	return valid
}

func (ts *Types) castable(op Op, from, to Type) bool {
	if from.Kind() > KindFP128 || to.Kind() > KindFP128 {
		return false
	}
	fromInt, toInt := from.Kind() == KindInt, to.Kind() == KindInt
	if op == BitCast {
		if from.Kind() == KindPtr || to.Kind() == KindPtr {
			return from.Kind() == to.Kind() && max(from.Lanes(), 1) == max(to.Lanes(), 1)
		}
		return ts.Bits(from) == ts.Bits(to)
	}
	if from.Lanes() != to.Lanes() {
		return false
	}
	switch op {
	case Trunc:
		return fromInt && toInt && from.IntBits() > to.IntBits()
	case ZExt, SExt:
		return fromInt && toInt && from.IntBits() < to.IntBits()
	case FPTrunc:
		return from.IsFloat() && to.IsFloat() && ts.Bits(from) > ts.Bits(to)
	case FPExt:
		return from.IsFloat() && to.IsFloat() && ts.Bits(from) < ts.Bits(to)
	case FPToUI, FPToSI:
		return from.IsFloat() && toInt
	case UIToFP, SIToFP:
		return fromInt && to.IsFloat()
	case PtrToInt:
		return from.Kind() == KindPtr && toInt
	}
	return fromInt && to.Kind() == KindPtr
}
