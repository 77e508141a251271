package build

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// A tail call leaves its stack arguments where the function's own came, so it may have no more of them.

// tailCall builds a call as a jump if it can be one, and reports whether it did.
func (b *Builder) tailCall(v ir.Value) bool {
	in := &b.f.Insts[v]
	site := &b.f.Calls[in.Imm]
	wanted := site.Tail == ir.Tail && b.sig.Attrs&ir.DisableTailCalls == 0 && !b.out.Frame.ReturnsTwice && !b.protected
	if site.Tail != ir.MustTail && (!wanted || !b.isReturned(v) || b.mayBeDeleted(in) || !b.fitsOwnCall(in)) {
		return false
	}
	if obstacle := b.obstacleToJump(in); obstacle != "" {
		if site.Tail == ir.MustTail {
			b.refuse("musttail is not supported %s", obstacle)
		}
		return false
	}
	b.jumpToCallee(in)
	return true
}

// isReturned reports whether the function does nothing after an instruction but return its value, or none.
func (b *Builder) isReturned(v ir.Value) bool {
	next := func(i ir.Value) *ir.Inst {
		for b.values[i].flags&dead != 0 || b.f.Insts[i].Op == ir.Phi {
			i++
		}
		return &b.f.Insts[i]
	}
	exit := next(v + 1)
	if exit.Op == ir.Br {
		target := b.f.Blocks[b.f.Successors(b.irBlock)[0].To].Insts
		if target.Len > maxReturnBlock {
			return false
		}
		exit = next(ir.Value(target.Start))
	}
	if exit.Op != ir.Ret {
		return false
	}
	args := b.f.Args(exit)
	return len(args) == 0 || args[0] == v || slices.Contains(b.phiInputs(b.irBlock), phiInput{args[0], v})
}

// maxReturnBlock bounds the search for a return after a jump.
const maxReturnBlock = 8

// mayBeDeleted reports whether the linker may put a no-op in place of a call, or of a jump to its callee, which would then run on.
func (b *Builder) mayBeDeleted(in *ir.Inst) bool {
	args := b.f.Args(in)
	callee := b.f.Def(args[len(args)-1])
	return b.DeletesWeakCalls && callee.Op == ir.GlobalAddr && b.f.Module.Globals[callee.Imm].Linkage == ir.ExternWeak
}

// fitsOwnCall reports whether a call gives its results as the function must, and its arguments are cheap to put in place.
func (b *Builder) fitsOwnCall(in *ir.Inst) bool {
	c, own := &b.calls[0], &b.calls[1]
	b.describeCall(c, in)
	b.describeResult(own, b.sig.Conv, b.sig.Variadic, b.sig.Result, b.sig.ResultAttrs)
	switch {
	case c.demoted != b.demoted, c.args.Indirect, c.args.Stack > b.params.Stack,
		(b.sig.Result != ir.Void || c.results.X87 != 0) && !slices.Equal(c.results.Parts, own.results.Parts),
		b.hidden != none && !b.demoted && !b.passesOwnSRet(in):
		return false
	case c.args.Stack == 0:
		return true
	}
	inPlace := b.argumentsInPlace(c, in)
	return !slices.ContainsFunc(c.args.Parts, func(p abi.Part) bool {
		// It would be copied twice, or need more alignment than the function's own caller gave.
		return p.Reg == mir.NoReg && !inPlace[p.Scalar] && (c.args.Scalars[p.Scalar].Attrs.Flags&ir.ByVal != 0 || p.Type.Bits() > 8<<b.StackAlign)
	})
}

func (b *Builder) argumentAttrs(call *ir.Inst) []ir.ParamAttrs {
	s := b.f.Calls[call.Imm].Params
	return b.f.ArgAttrs[s.Start : s.Start+s.Len]
}

// passesOwnSRet reports whether the callee will return the pointer that the function must.
func (b *Builder) passesOwnSRet(in *ir.Inst) bool {
	isSRet := func(a ir.ParamAttrs) bool { return a.Flags&ir.SRet != 0 }
	i := slices.IndexFunc(b.argumentAttrs(in), isSRet)
	return i >= 0 && b.f.Args(in)[i] == ir.Value(slices.IndexFunc(b.sig.ParamAttrs, isSRet))
}

// obstacleToJump says where a call stands that would lose an argument or its way back to the epilogue or the jump, or returns "".
func (b *Builder) obstacleToJump(in *ir.Inst) string {
	switch args := b.f.Args(in); {
	case b.sig.Interrupt != "":
		return "in an interrupt handler"
	case len(b.preserved) > 0:
		return "in a function that preserves the registers of arguments"
	case b.f.Def(args[len(args)-1]).Op != ir.GlobalAddr && slices.ContainsFunc(b.argumentAttrs(in), func(a ir.ParamAttrs) bool { return a.Flags&ir.Nest != 0 }):
		return "through a pointer with a nest argument"
	}
	return ""
}

// argumentsInPlace tells, for each scalar of a call, whether it is a parameter that came on the stack just where it must go.
func (b *Builder) argumentsInPlace(c *callState, in *ir.Inst) []bool {
	var counted abi.List
	scalarsOf := func(t ir.Type) int {
		counted.Scalars = counted.Scalars[:0]
		b.describe(&counted, t, ir.ParamAttrs{}, false)
		return len(counted.Scalars)
	}
	firstPart := func(l *abi.List, scalar int) abi.Part {
		i, _ := slices.BinarySearchFunc(l.Parts, scalar, func(p abi.Part, scalar int) int { return int(uint32(p.Scalar)) - scalar })
		return l.Parts[i]
	}
	// A hidden pointer may come first, so both lists are counted from their ends.
	starts, next := make([]int, len(b.sig.Params)), len(b.params.Scalars)
	for i, t := range slices.Backward(b.sig.Params) {
		next -= scalarsOf(t)
		starts[i] = next
	}
	args, inPlace, next := b.f.Args(in), make([]bool, len(c.args.Scalars)), len(c.args.Scalars)
	for _, arg := range slices.Backward(args[:len(args)-1]) {
		n := scalarsOf(b.f.Def(arg).Type)
		next -= n
		for i := 0; i < n && b.f.Def(arg).Op == ir.Param; i++ {
			own, passed := firstPart(&b.params, starts[arg]+i), firstPart(&c.args, next+i)
			attrs := b.params.Scalars[own.Scalar].Attrs
			realigned := attrs.Flags&ir.ByVal != 0 && accessAt(int64(b.StackAlign), own.Offset) < int64(attrs.Align)
			inPlace[next+i] = own.Reg == mir.NoReg && passed.Reg == mir.NoReg && own.Offset == passed.Offset && !own.Indirect && !realigned &&
				attrs == c.args.Scalars[next+i].Attrs
		}
	}
	return inPlace
}

func (b *Builder) jumpToCallee(in *ir.Inst) {
	c := b.pushCall()
	b.describeCall(c, in)
	if c.demoted {
		c.values = append(c.values, b.hiddenPointer())
	}
	n := b.callOperands(c, in)
	if n.Op = dag.TailCall; c.args.Stack > 0 || c.args.Indirect {
		b.replaceOwnArguments(c, b.argumentsInPlace(c, in))
	}
	if site := &b.f.Calls[in.Imm]; site.Tail == ir.MustTail && site.Variadic {
		c.args.Parts = slices.DeleteFunc(c.args.Parts, func(p abi.Part) bool { return p.Scalar == abi.NoScalar })
		c.values = b.passKept(&c.args, c.values, b.unnamed)
	}
	b.makeCall(c, n)
}

// replaceOwnArguments stores what a call passes in memory over what the function got there, and leaves only its registers to pass.
func (b *Builder) replaceOwnArguments(c *callState, inPlace []bool) {
	l := &c.args
	for i := range l.Scalars { // one may lie where another must go
		if s := &l.Scalars[i]; s.Attrs.Flags&ir.ByVal != 0 && !inPlace[i] {
			c.values[i] = b.copyArgument(s, c.values[i])
		}
	}
	base, rooms := b.incomingAt(0), b.rooms
	for i := range l.Parts {
		p := &l.Parts[i]
		if p.Indirect { // only with musttail, so the function has room of the same size
			room, attrs := b.recall(&rooms[0]), l.Scalars[p.Scalar].Attrs
			if attrs.Flags&ir.ByVal != 0 {
				b.copyBytes(room, c.values[p.Scalar], b.g.Const(b.Word, attrs.Size), min(int64(attrs.Align), naturalAccess(b.Word)), false)
			} else {
				b.store(c.values[p.Scalar], room, 0, naturalAccess(b.Word))
			}
			c.values[p.Scalar], rooms = room, rooms[1:]
		}
		if p.Reg == mir.NoReg && !inPlace[p.Scalar] {
			b.sendOnStack(base, &l.Scalars[p.Scalar], p, c.values[p.Scalar])
		}
	}
	l.Parts, l.Stack, l.Indirect = slices.DeleteFunc(l.Parts, func(p abi.Part) bool { return p.Reg == mir.NoReg }), 0, false
}
