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
	case ir.Br, ir.Phi, ir.CallAsm, ir.Unreachable:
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

func (v *Verifier) signature() *ir.Error {
	g := v.f.Global()
	for i, t := range g.Sig.Params {
		pos := v.f.Insts[i].Pos
		if err := v.leaves(t, pos); err != nil {
			return err
		}
		if err := v.passing(t, g.Sig.ParamAttrs[i].Flags, g.Sig.Result, pos); err != nil {
			return err
		}
	}
	if err := v.leaves(g.Sig.Result, g.Pos); err != nil {
		return err
	}
	return v.result(g.Sig.Result, g.Sig.ResultAttrs.Flags, g.Pos)
}

// passing checks the attributes of a parameter or an argument of type t.
func (v *Verifier) passing(t ir.Type, flags ir.ParamFlags, result ir.Type, pos ir.Pos) *ir.Error {
	const extended, inMemory = ir.ZeroExt | ir.SignExt, ir.ByVal | ir.SRet
	switch types := v.f.Types; {
	case flags == 0:
	case flags&extended == extended:
		return fault(pos, "zeroext and signext exclude each other")
	case flags&inMemory == inMemory:
		return fault(pos, "byval and sret exclude each other")
	case flags&extended != 0 && t.Kind() != ir.KindInt:
		return fault(pos, "zeroext and signext need an integer, not %s", types.String(t))
	case flags&inMemory != 0 && t != ir.Ptr:
		return fault(pos, "byval and sret need a pointer, not %s", types.String(t))
	case flags&ir.Returned != 0 && t != result && (t.Lanes() == 0 || types.Bits(t) != types.Bits(result)):
		return fault(pos, "a returned parameter must have the type of the result, %s", types.String(result))
	}
	return nil
}

func (v *Verifier) result(t ir.Type, flags ir.ParamFlags, pos ir.Pos) *ir.Error {
	if flags&(ir.ByVal|ir.SRet|ir.Returned) != 0 {
		return fault(pos, "byval, sret and returned do not apply to a result")
	}
	return v.passing(t, flags, t, pos)
}

func (v *Verifier) call(in *ir.Inst, index int32) *ir.Error {
	f := v.f
	site, args := &f.Calls[in.Imm], f.Args(in)
	if t := f.Def(args[len(args)-1]).Type; t != ir.Ptr {
		return fault(in.Pos, "call needs a pointer, not %s", f.Types.String(t))
	}
	for i, attrs := range f.ArgAttrs[site.Params.Start:][:site.Params.Len] {
		if attrs.Flags != 0 {
			if err := v.passing(f.Def(args[i]).Type, attrs.Flags, in.Type, in.Pos); err != nil {
				return err
			}
		}
	}
	if site.Tail == ir.MustTail && !v.returnsResultOf(index) {
		return fault(in.Pos, "a musttail call must be followed by a return of its result")
	}
	return v.result(in.Type, site.Result.Flags, in.Pos)
}

func (v *Verifier) returnsResultOf(call int32) bool {
	f, result := v.f, ir.Value(call)
	if next := &f.Insts[result+1]; next.Op == ir.BitCast && f.Args(next)[0] == result {
		result++
	}
	ret := &f.Insts[result+1]
	if ret.Op != ir.Ret || ret.Args.Len == 0 {
		return ret.Op == ir.Ret
	}
	returned := f.Args(ret)[0]
	return returned == result || f.Def(returned).Op == ir.Undef || f.Def(returned).Op == ir.Poison
}
