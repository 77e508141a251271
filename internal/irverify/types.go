package irverify

import "github.com/llc-go/llc-go/internal/ir"

func (v *Verifier) cannotTake(in *ir.Inst) *ir.Error {
	return fault(in.Pos, "%s cannot take %s", in.Op, v.f.OperandTypes(in))
}

// types checks the types of a constant, or of the instruction with that index.
func (v *Verifier) types(in *ir.Inst, index int32) *ir.Error {
	f := v.f
	if in.Type.IsAggregate() {
		if err := v.leaves(in.Type, in.Pos); err != nil {
			return err
		}
	}
	args, valid := f.Args(in), true
	switch in.Op {
	case ir.Load, ir.Store, ir.VAArg:
		if t := f.Def(args[len(args)-1]).Type; t != ir.Ptr {
			return fault(in.Pos, "%s needs a pointer, not %s", in.Op, f.Types.String(t))
		}
	case ir.Alloca:
		valid = f.Def(args[0]).Type.IsScalarInt()
	case ir.Freeze:
		valid = f.Def(args[0]).Type == in.Type
	case ir.CondBr:
		valid = f.Def(args[0]).Type == ir.I1
	case ir.Br, ir.CallBr, ir.IndirectBr, ir.Phi, ir.Unreachable:
	case ir.AtomicLoad, ir.AtomicStore, ir.AtomicRMW, ir.CmpXchg, ir.Fence:
		return v.atomic(in)
	case ir.LandingPad, ir.Invoke, ir.Resume:
		return v.exceptions(in)
	case ir.CallAsm:
		return v.asm(in)
	case ir.Switch:
		return v.switchCases(in)
	case ir.Ret:
		return v.ret(in)
	case ir.Call:
		return v.call(in, index)
	case ir.CallIntrinsic:
		return v.intrinsic(in)
	default:
		return f.CheckOperation(in)
	}
	if !valid {
		return v.cannotTake(in)
	}
	return nil
}

func (v *Verifier) leaves(t ir.Type, pos ir.Pos) *ir.Error {
	if v.f.Types.NumLeaves(t) > ir.MaxLeaves {
		return fault(pos, "a value of type %s is past the limit of %d scalars and vectors", v.f.Types.String(t), ir.MaxLeaves)
	}
	return nil
}

func (v *Verifier) ret(in *ir.Inst) *ir.Error {
	f, t := v.f, ir.Void
	if args := f.Args(in); len(args) > 0 {
		t = f.Def(args[0]).Type
	}
	if want := f.Global().Sig.Result; t != want {
		return fault(in.Pos, "the function returns %s, not %s", f.Types.String(want), f.Types.String(t))
	}
	return nil
}
