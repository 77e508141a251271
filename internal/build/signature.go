package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// callState is a call, or a return, that is being built.
type callState struct {
	args, results abi.List
	values        []dag.SDValue // of args.Scalars
	demoted       bool          // the results do not fit registers, so a first argument points to room for them
}

func (b *Builder) resetList(l *abi.List, conv ir.CallConv, variadic bool) {
	*l = abi.List{Conv: conv, Variadic: variadic, Types: b.f.Types, Scalars: l.Scalars[:0], Parts: l.Parts[:0]}
}

// describe adds the scalars of a value to a list.
func (b *Builder) describe(l *abi.List, t ir.Type, attrs ir.ParamAttrs, unnamed bool) {
	if t == ir.Void {
		return
	}
	if t == ir.Ptr || t == ir.I32 || t == ir.I64 && b.Word == dag.I64 { // nearly all
		l.Scalars = append(l.Scalars, abi.Scalar{})
		s := &l.Scalars[len(l.Scalars)-1]
		s.Attrs, s.Whole, s.Unnamed, s.Leaves, s.Type = attrs, t, unnamed, 1, b.scalarType(t)
		s.Align = uint8(log2(int64(s.Type) / 8))
		return
	}
	first := len(l.Scalars)
	s := abi.Scalar{Attrs: attrs, Whole: t, Align: uint8(log2(b.f.Types.Align(t))), Unnamed: unnamed}
	for _, leaf := range b.leavesOf(t) {
		lane := b.laneOf(leaf.Type)
		s.Vector, s.X87 = leaf.Type.Lanes() > 0, isCarriedScalar(leaf.Type) && leaf.Type.Kind() == ir.KindFP80
		if s.Type = b.passedAs(leaf.Type); lane == 0 {
			l.Scalars = append(l.Scalars, s)
		}
		for left, n := leaf.Type.Lanes(), 0; lane != 0 && left > 0; left -= n {
			s.Type, n = b.registerFor(lane, left)
			l.Scalars = append(l.Scalars, s)
		}
	}
	if first < len(l.Scalars) {
		l.Scalars[first].Leaves = int32(len(l.Scalars) - first)
	}
}

// passedAs returns the type in which a leaf is passed, unless vector registers hold it.
func (b *Builder) passedAs(leaf ir.Type) dag.Type {
	t := b.scalarType(leaf)
	if isCarriedScalar(leaf) {
		return b.passedFloatType(leaf.Kind())
	}
	if leaf.Lanes() < 2 || b.laneOf(leaf) != 0 {
		return t
	}
	if t = b.packedType(t, leaf.Lanes()); t == dag.I64 && !b.VectorsAsIntegers {
		return dag.F64
	}
	if b.MaxVector == 0 && !b.VectorsAsIntegers {
		b.refuse("passing or returning %s is not supported", b.f.Types.String(leaf))
	}
	return t
}

// placeResults places c.results, and starts c.args with the pointer for them if they need one.
func (b *Builder) placeResults(c *callState) {
	b.resetList(&c.args, c.results.Conv, c.results.Variadic)
	c.values = c.values[:0]
	if c.demoted = !b.Convention.Results(&c.results); c.demoted {
		c.results.Parts, c.results.X87 = c.results.Parts[:0], 0
		b.describe(&c.args, ir.Ptr, ir.ParamAttrs{Flags: ir.SRet}, false)
	}
}

func (b *Builder) describeResult(c *callState, conv ir.CallConv, variadic bool, t ir.Type, attrs ir.ParamAttrs) {
	if conv == ir.ConvPreserveMost && b.PreserveMost == nil {
		b.refuse("the calling convention preserve_mostcc is not supported on this target")
	}
	b.resetList(&c.results, conv, variadic)
	b.describe(&c.results, t, attrs, false)
	b.placeResults(c)
}

// flatten appends the scalars that the pieces of a value are passed as.
func (b *Builder) flatten(scalars []dag.SDValue, t ir.Type, pieces []dag.SDValue) []dag.SDValue {
	if len(pieces) == 1 && t.Lanes() == 0 && !t.IsAggregate() && !isCarried(t.Kind()) && !isLazy(pieces[0]) {
		return append(scalars, pieces[0])
	}
	for _, leaf := range b.leavesOf(t) {
		lanes := pieces[:max(leaf.Type.Lanes(), 1)]
		if pieces = pieces[len(lanes):]; isCarriedScalar(leaf.Type) {
			scalars = append(scalars, b.toPassed(leaf.Type.Kind(), b.solid(lanes[0], b.scalarType(leaf.Type))))
		} else if len(lanes) == 1 || b.laneOf(leaf.Type) != 0 {
			scalars = b.appendUnits(scalars, leaf.Type, lanes)
		} else {
			scalars = append(scalars, b.g.Unary(dag.Bitcast, b.passedAs(leaf.Type), b.packLeaf(leaf.Type, lanes)))
		}
	}
	return scalars
}

// unflatten is the reverse of flatten. It returns the pieces, and the scalars that are left.
func (b *Builder) unflatten(t ir.Type, scalars []dag.SDValue) (pieces, rest []dag.SDValue) {
	start := len(b.pieces)
	for _, leaf := range b.leavesOf(t) {
		first, lane := len(b.pieces), b.laneOf(leaf.Type)
		if isCarriedScalar(leaf.Type) {
			b.one(b.fromPassed(leaf.Type.Kind(), scalars[0]))
			scalars = scalars[1:]
			continue
		}
		if leaf.Type.Lanes() > 1 && lane == 0 {
			b.unpack(b.asInt(scalars[0]), leaf.Type)
			scalars = scalars[1:]
			continue
		}
		// Another compiler defines only the lowest bit of a truth value's lane.
		if scalars = b.fromUnits(leaf.Type, scalars); lane != 0 && leaf.Type.Scalar() == ir.I1 {
			b.pieces = append(b.pieces[:first], b.asTruths(b.spreadLowBit(operand{b.pieces[first:], lane}))...)
		}
	}
	return b.pieces[start:], scalars
}

// receive returns the scalars of a list, whose registers are the results of the node from.
func (b *Builder) receive(l *abi.List, from dag.SDValue) []dag.SDValue {
	start := len(b.pieces)
	for parts := l.Parts; len(parts) > 0; {
		index, first := parts[0].Scalar, len(b.pieces)
		s := &l.Scalars[index]
		for ; len(parts) > 0 && parts[0].Scalar == index; parts = parts[1:] {
			b.one(b.receivePart(s, &parts[0], from))
		}
		v := b.join(s.Type, b.pieces[first:])
		b.pieces = append(b.pieces[:first], v)
	}
	return b.pieces[start:]
}

func (b *Builder) receivePart(s *abi.Scalar, p *abi.Part, from dag.SDValue) dag.SDValue {
	var v dag.SDValue
	switch {
	case s.Attrs.Flags&ir.ByVal != 0 && !p.Indirect:
		return b.byValParam(s, p)
	case p.OnX87:
		return b.popX87(extended)
	case p.Reg == mir.NoReg:
		v = b.load(p.Type, b.incomingAt(p.Offset), 0, accessAt(int64(b.StackAlign), p.Offset), false)
	default:
		v = b.g.Make(&dag.SDNode{Op: dag.Result, Type: p.Type, Args: [3]dag.SDValue{from}, Imm: int64(p.Reg)})
	}
	switch n := b.g.At(v); {
	case p.Indirect && s.Attrs.Flags&ir.ByVal == 0:
		return b.load(s.Type, v, 0, naturalAccess(b.Word), false)
	case !p.Trusted || s.Type >= p.Type || p.Reg == mir.NoReg:
	case p.Extend == dag.ZExt:
		n.Known = dag.Known{Zeros: p.Type.Mask() &^ s.Type.Mask(), Signs: uint8(p.Type - s.Type)}
	case p.Extend == dag.SExt:
		n.Signs = uint8(p.Type - s.Type + 1)
	}
	return v
}

// byValParam returns the address of a byval parameter, or of a copy if the stack may not align it as it says.
func (b *Builder) byValParam(s *abi.Scalar, p *abi.Part) dag.SDValue {
	address, align := b.incomingAt(p.Offset), s.Attrs.Align
	if accessAt(int64(b.StackAlign), p.Offset) >= int64(align) {
		return address
	}
	aligned := b.alignedRoom(s.Attrs.Size, align)
	b.copyBytes(aligned, address, b.g.Const(b.Word, s.Attrs.Size), naturalAccess(dag.I32), false)
	return aligned
}

// send returns the Arg list of a list's register parts, having stored the others.
func (b *Builder) send(l *abi.List, scalars []dag.SDValue) dag.SDValue {
	g, list := b.g, dag.SDValue(0)
	for i := 0; l.Indirect && i < len(l.Parts); i++ {
		if p := &l.Parts[i]; p.Indirect {
			scalars[p.Scalar] = b.copyArgument(&l.Scalars[p.Scalar], scalars[p.Scalar])
		}
	}
	for i := range l.Parts {
		if p := &l.Parts[i]; p.Reg == mir.NoReg && !p.OnX87 {
			b.sendOnStack(b.outgoing(), &l.Scalars[p.Scalar], p, scalars[p.Scalar])
		}
	}
	if l.X87 != 0 {
		b.pushResults(l, scalars)
	}
	for i := len(l.Parts) - 1; i >= 0; i-- {
		var v dag.SDValue
		switch p := &l.Parts[i]; {
		case p.Reg == mir.NoReg:
			continue
		case p.Scalar == abi.NoScalar:
			v = g.Const(p.Type, p.Offset)
		case l.Scalars[p.Scalar].Attrs.Flags&ir.ByVal != 0 && !p.Indirect:
			attrs, offset := l.Scalars[p.Scalar].Attrs, int64(p.Index)*int64(p.Type)/8
			width := dag.Type(8 * min(attrs.Size-offset, int64(p.Type)/8))
			v = g.Unary(dag.AnyExt, p.Type, b.load(width, scalars[p.Scalar], offset, int64(attrs.Align), false))
		default:
			v = b.part(scalars[p.Scalar], p.Type, int(p.Index), p.Extend)
		}
		list = g.Make(&dag.SDNode{Op: dag.Arg, Type: dag.List, Args: [3]dag.SDValue{v, list}, Imm: int64(l.Parts[i].Reg)})
	}
	return list
}

// copyArgument returns the address of a copy of a scalar, or of the bytes that a byval one points to.
func (b *Builder) copyArgument(s *abi.Scalar, v dag.SDValue) dag.SDValue {
	if s.Attrs.Flags&ir.ByVal == 0 {
		room := b.slotAddress(b.out.NewSlot(mir.Slot{Size: abi.AlignUp(int64(s.Type.Bits()), 128) / 8, Align: b.StackAlign}))
		b.store(v, room, 0, int64(b.StackAlign))
		return room
	}
	if s.Attrs.Size > maxFrame/32 {
		b.refuse("the arguments are past the limit of %d MiB", maxFrame/32>>20)
	}
	room := b.alignedRoom(s.Attrs.Size, s.Attrs.Align)
	b.copyBytes(room, v, b.g.Const(b.Word, s.Attrs.Size), min(int64(s.Attrs.Align), naturalAccess(b.Word)), false)
	return room
}

// alignedRoom returns the address of new bytes in the frame.
func (b *Builder) alignedRoom(size int64, align uint8) dag.SDValue {
	if align <= b.StackAlign {
		return b.slotAddress(b.out.NewSlot(mir.Slot{Size: max(size, 1), Align: align}))
	}
	return b.alignUp(b.slotAddress(b.out.NewSlot(mir.Slot{Size: size + 1<<align, Align: b.StackAlign})), align)
}

func (b *Builder) sendOnStack(base dag.SDValue, s *abi.Scalar, p *abi.Part, v dag.SDValue) {
	if s.Attrs.Flags&ir.ByVal == 0 || p.Indirect {
		b.store(b.part(v, p.Type, int(p.Index), p.Extend), base, p.Offset, int64(b.StackAlign))
		return
	}
	skipped := int64(p.Index) * int64(b.Word) / 8
	access := min(int64(s.Attrs.Align), naturalAccess(b.Word))
	b.copyBytes(b.offset(base, p.Offset), b.offset(v, skipped), b.g.Const(b.Word, s.Attrs.Size-skipped), access, false)
}

// parameters defines the function's parameters, at the start of its first block.
func (b *Builder) parameters() {
	c := &b.calls[0]
	b.g.Src, b.pos = 0, b.f.Global().Pos
	b.describeResult(c, b.sig.Conv, b.sig.Variadic, b.sig.Result, b.sig.ResultAttrs)
	b.demoted, b.hidden = c.demoted, none
	b.params, c.args = c.args, b.params
	for i, t := range b.sig.Params {
		b.describe(&b.params, t, b.sig.ParamAttrs[i], false)
	}
	b.params.Callee = b.out
	b.Convention.Arguments(&b.params)
	b.keepParts()
	scalars := b.receive(&b.params, dag.EntryState)
	for i, s := range b.params.Scalars {
		if s.Attrs.Flags&ir.SRet != 0 && (b.demoted || b.ReturnsSRet) && b.hidden == none {
			b.hidden, b.hiddenValue = b.export(scalars[i]), scalars[i]
		}
	}
	if b.demoted {
		scalars = scalars[1:]
	}
	for i, t := range b.sig.Params {
		var pieces []dag.SDValue
		pieces, scalars = b.unflatten(t, scalars)
		b.define(ir.Value(i), pieces)
	}
	if b.isProfiled() {
		b.callProfiler()
	}
}

func (b *Builder) ret(in *ir.Inst) {
	c := &b.calls[0]
	var pieces []dag.SDValue
	if args := b.f.Args(in); len(args) > 0 {
		pieces = b.lanes(args[0])
	}
	t, attrs := b.sig.Result, b.sig.ResultAttrs
	if b.hidden != none {
		pointer := b.hiddenPointer()
		if b.demoted {
			b.storeValue(t, pieces, pointer, min(log2(b.f.Types.Align(t)), int64(b.StackAlign)))
			t, pieces = ir.Void, nil
		}
		if b.ReturnsSRet {
			t, attrs, pieces = ir.Ptr, ir.ParamAttrs{}, b.one(pointer)
		}
	}
	b.resetList(&c.results, b.sig.Conv, b.sig.Variadic)
	c.results.Callee = b.out
	b.describe(&c.results, t, attrs, false)
	b.placeResults(c)
	c.values = b.passKept(&c.results, b.flatten(c.values, t, pieces), b.preserved)
	b.effect(dag.SDNode{Op: dag.Return, Args: [3]dag.SDValue{b.send(&c.results, c.values)}})
}
