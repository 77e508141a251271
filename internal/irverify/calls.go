package irverify

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

func (v *Verifier) signature() *ir.Error {
	g := v.f.Global()
	for i, t := range g.Sig.Params {
		pos := v.f.Insts[i].Pos
		if err := v.leaves(t, pos); err != nil {
			return err
		}
		if err := v.parameter(g.Sig.ParamAttrs, i, t, g.Sig.Result, pos); err != nil {
			return err
		}
	}
	if err := v.leaves(g.Sig.Result, g.Pos); err != nil {
		return err
	}
	return v.result(g.Sig.Result, g.Sig.ResultAttrs.Flags, g.Pos)
}

// parameter checks the attributes of the i-th parameter or argument, which has type t.
func (v *Verifier) parameter(all []ir.ParamAttrs, i int, t, result ir.Type, pos ir.Pos) *ir.Error {
	switch {
	case all[i].Flags&ir.Nest != 0 && slices.ContainsFunc(all[:i], func(a ir.ParamAttrs) bool { return a.Flags&ir.Nest != 0 }):
		return fault(pos, "nest must be on one parameter alone")
	case all[i].Flags&ir.SRet == 0:
	case i > 1 || i == 1 && all[0].Flags&ir.SRet != 0:
		return fault(pos, "sret must be on the first or the second parameter, and on one alone")
	case result != ir.Void:
		return fault(pos, "a function with an sret parameter must return void")
	}
	return v.passing(t, all[i].Flags, result, pos)
}

// passing checks the attributes of a parameter, an argument or a result of type t.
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
	case flags&ir.Nest != 0 && (t != ir.Ptr || flags&inMemory != 0):
		return fault(pos, "nest needs a pointer that is neither byval nor sret")
	case flags&ir.Returned != 0 && t != result && (t.Lanes() == 0 || types.Bits(t) != types.Bits(result)):
		return fault(pos, "a returned parameter must have the type of the result, %s", types.String(result))
	}
	return nil
}

func (v *Verifier) result(t ir.Type, flags ir.ParamFlags, pos ir.Pos) *ir.Error {
	if flags&(ir.ByVal|ir.SRet|ir.Nest|ir.Returned) != 0 {
		return fault(pos, "byval, sret, nest and returned do not apply to a result")
	}
	return v.passing(t, flags, t, pos)
}

func (v *Verifier) call(in *ir.Inst, index int32) *ir.Error {
	f := v.f
	site, args := &f.Calls[in.Imm], f.Args(in)
	if t := f.Def(args[len(args)-1]).Type; t != ir.Ptr {
		return fault(in.Pos, "call needs a pointer, not %s", f.Types.String(t))
	}
	attrs := f.ArgAttrs[site.Params.Start:][:site.Params.Len]
	for i := range attrs {
		if attrs[i].Flags != 0 {
			if err := v.parameter(attrs, i, f.Def(args[i]).Type, in.Type, in.Pos); err != nil {
				return err
			}
		}
	}
	switch {
	case site.Tail != ir.MustTail:
	case !v.returnsResultOf(index):
		return fault(in.Pos, "a musttail call must be followed by a return of its result")
	case !v.passesAsCaller(in, site, attrs):
		return fault(in.Pos, "a musttail call must have its caller's type, calling convention and ways of passing")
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

// passesAsCaller reports whether the arguments of a call go just where the caller's came.
func (v *Verifier) passesAsCaller(in *ir.Inst, site *ir.CallSite, attrs []ir.ParamAttrs) bool {
	const placing = ir.ByVal | ir.SRet | ir.InReg | ir.Nest
	f, sig := v.f, v.f.Global().Sig
	same := site.Conv == sig.Conv && site.Variadic == sig.Variadic && in.Type == sig.Result && len(attrs) == len(sig.Params)
	for i := 0; same && i < len(attrs); i++ {
		own := sig.ParamAttrs[i]
		same = f.Def(f.Args(in)[i]).Type == sig.Params[i] && (attrs[i].Flags^own.Flags)&placing == 0 && attrs[i].Size == own.Size
	}
	return same
}
