package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

func (b *Builder) pushCall() *callState {
	b.callDepth++
	return &b.calls[b.callDepth-1]
}

// describeCall places the arguments and results of a call.
func (b *Builder) describeCall(c *callState, in *ir.Inst) {
	site, args := &b.f.Calls[in.Imm], b.f.Args(in)
	b.describeResult(c, site.Conv, site.Variadic, in.Type, site.Result)
	for i, arg := range args[:len(args)-1] {
		b.describe(&c.args, b.f.Def(arg).Type, b.f.ArgAttrs[int(site.Params.Start)+i], i >= int(site.Fixed))
	}
	b.Convention.Arguments(&c.args)
	if c.args.Stack > maxFrame/32 {
		b.refuse("the arguments are past the limit of %d MiB", maxFrame/32>>20)
	}
}

// resultRoom gives a call whose results are demoted a slot for them, as its first argument.
func (b *Builder) resultRoom(c *callState, size int64) {
	if c.demoted {
		c.values = append(c.values, b.slotAddress(b.out.NewSlot(mir.Slot{Size: size, Align: b.StackAlign})))
	}
}

// prepareCall pushes a call with the values of its arguments, and returns its node so far.
func (b *Builder) prepareCall(in *ir.Inst) (*callState, dag.SDNode) {
	c := b.pushCall()
	b.describeCall(c, in)
	if c.demoted {
		b.resultRoom(c, b.f.Types.Size(in.Type))
	}
	return c, b.callOperands(c, in)
}

// callOperands adds the values of a call's arguments, and returns its node so far.
func (b *Builder) callOperands(c *callState, in *ir.Inst) dag.SDNode {
	args := b.f.Args(in)
	for _, arg := range args[:len(args)-1] {
		c.values = b.flatten(c.values, b.f.Def(arg).Type, b.lanes(arg))
	}
	n := dag.SDNode{Op: dag.Call}
	if callee := b.f.Def(args[len(args)-1]); callee.Op == ir.GlobalAddr {
		n.Ref = mir.MakeRef(mir.RefGlobal, int(callee.Imm))
		if b.f.Calls[in.Imm].Attrs&ir.DontCall != 0 {
			b.refuse("%q is marked dontcall-error, and this call of it remains", b.f.Module.Globals[callee.Imm].Name)
		}
	} else {
		n.Args[1] = b.scalar(args[len(args)-1])
		if b.f.Calls[in.Imm].Attrs&ir.NoCFCheck != 0 && b.f.Module.TracksBranches != 0 {
			b.refuse("nocf_check is not supported on an indirect call")
		}
	}
	if b.f.Calls[in.Imm].Attrs&ir.Cold != 0 {
		b.out.Blocks[b.block].Cold = true
	}
	return n
}

func (b *Builder) call(in *ir.Inst) []dag.SDValue {
	c, n := b.prepareCall(in)
	call := b.makeCall(c, n)
	if c.demoted {
		return b.loadValue(in.Type, c.values[0], int64(b.StackAlign), false)
	}
	pieces, _ := b.unflatten(in.Type, b.receive(&c.results, call))
	return pieces
}

// makeCall passes the arguments of the call last pushed, makes it and pops it.
func (b *Builder) makeCall(c *callState, n dag.SDNode) dag.SDValue {
	if frame := &b.out.Frame; frame.Dynamic && c.args.Stack > frame.Outgoing {
		panic("a call's arguments would overwrite a dynamic alloca: measureOutgoing did not foresee them")
	}
	b.reserveArguments(&c.args)
	n.Args[0] = b.send(&c.args, c.values)
	b.callDepth--
	if n.Op == dag.PureCall {
		n.Type = dag.List
		return b.g.Make(&n)
	}
	return b.effect(n)
}

func (b *Builder) extern(name string) mir.Ref {
	ref, ok := b.externs[name]
	if !ok {
		if b.externs == nil {
			b.externs = map[string]mir.Ref{}
		}
		ref = mir.MakeRef(mir.RefExtern, len(b.out.Externs))
		b.externs[name], b.out.Externs = ref, append(b.out.Externs, name)
	}
	return ref
}

// callExtern calls a C function that may use memory. t is the type of its result, or 0.
func (b *Builder) callExtern(name string, t dag.Type, args ...dag.SDValue) dag.SDValue {
	return b.callRoutine(dag.Call, abi.Routine{Name: name}, t, args)
}

// callPure calls a C function of its arguments alone.
func (b *Builder) callPure(name string, t dag.Type, args ...dag.SDValue) dag.SDValue {
	return b.callRoutine(dag.PureCall, abi.Routine{Name: name}, t, args)
}

func (b *Builder) callRoutine(op dag.Op, r abi.Routine, t dag.Type, args []dag.SDValue) dag.SDValue {
	scalar := func(t dag.Type) abi.Scalar {
		s := abi.Scalar{Type: t, Align: uint8(min(naturalAccess(t), int64(b.StackAlign))), Leaves: 1}
		if t == dag.I32 {
			s.Attrs.Flags = ir.SignExt // as a C int is
		}
		return s
	}
	c, start := b.pushCall(), len(b.pieces)
	b.resetList(&c.results, r.Conv, false)
	if t != 0 {
		c.results.Scalars = append(c.results.Scalars, scalar(t))
	}
	if r.Second {
		c.results.Scalars = append(c.results.Scalars, scalar(t))
	}
	b.placeResults(c)
	b.resultRoom(c, int64(t.Bits())/8)
	for _, v := range args {
		c.args.Scalars, c.values = append(c.args.Scalars, scalar(b.g.TypeOf(v))), append(c.values, v)
	}
	if b.Convention.Arguments(&c.args); c.demoted || c.args.Indirect {
		op = dag.Call // it uses memory after all
	}
	call := b.makeCall(c, dag.SDNode{Op: op, Ref: b.extern(r.Name)})
	switch {
	case c.demoted:
		return b.load(t, c.values[0], 0, int64(b.StackAlign), false)
	case t == 0:
		return 0
	}
	results := b.receive(&c.results, call)
	b.pieces = b.pieces[:start]
	return results[len(results)-1]
}
