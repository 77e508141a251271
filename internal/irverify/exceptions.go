package irverify

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// exceptions checks the instructions that deal with them, and the edges into a landing pad.
func (v *Verifier) exceptions(in *ir.Inst) *ir.Error {
	f := v.f
	if !f.Global().Sig.HasPersonality {
		return fault(in.Pos, "%s needs a function with a personality", in.Op)
	}
	switch in.Op {
	case ir.Invoke:
		if f.FirstAfterPhis(f.Successors(in.Block)[1].To).Op != ir.LandingPad {
			return fault(in.Pos, "an invoke must unwind to a block that starts with a landingpad")
		}
		return nil
	case ir.Resume:
		return v.exceptionType(f.Def(f.Args(in)[0]).Type, in.Pos)
	}
	if in.Imm == 0 && in.Args.Len == 0 {
		return fault(in.Pos, "a landingpad needs a clause or 'cleanup'")
	}
	if in.Block == 0 || f.FirstAfterPhis(in.Block) != in {
		return fault(in.Pos, "a landingpad must come first after the phis of a block other than the entry")
	}
	for _, p := range v.graph.Preds(int32(in.Block)) {
		if from := ir.BlockID(p); f.Terminator(from).Op != ir.Invoke || f.Successors(from)[0].To == in.Block {
			return fault(in.Pos, "only unwinding may lead to a landingpad, but %s does", v.blockName(from))
		}
	}
	return v.exceptionType(in.Type, in.Pos)
}

func (v *Verifier) exceptionType(t ir.Type, pos ir.Pos) *ir.Error {
	types := v.f.Types
	if t.Kind() != ir.KindStruct || types.Len(t) != 2 || types.Elem(t, 0) != ir.Ptr || types.Elem(t, 1) != ir.I32 {
		return fault(pos, "an exception of type %s is not supported: want { ptr, i32 }", types.String(t))
	}
	return nil
}

// isInvoked reports whether a value is the result of an invoke, which only its first edge has.
func (v *Verifier) isInvoked(value ir.Value) bool {
	return !value.IsConst() && v.f.Insts[value+1].Op == ir.Invoke
}

// followsReturn reports whether every path to b takes the first edge of the invoke that ends a block.
func (v *Verifier) followsReturn(invoker, b ir.BlockID) bool {
	const unknown, sole, shared = 0, 1, 2
	if !v.graph.Reachable(int32(b)) {
		return true
	}
	next, way := int32(v.f.Successors(invoker)[0].To), &v.edges[invoker].wayIn
	if *way == unknown {
		if *way = sole; slices.ContainsFunc(v.graph.Preds(next), func(p int32) bool { return p != int32(invoker) && !v.graph.Dominates(next, p) }) {
			*way = shared
		}
	}
	return *way == sole && next != int32(invoker) && v.graph.Dominates(next, int32(b))
}
