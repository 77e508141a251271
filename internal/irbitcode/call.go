package irbitcode

import (
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

const metadataType = ir.Type(ir.KindMetadata)

// call reads a call, an invoke or a callbr, and returns the segment of its result.
func (p *Parser) call(in *ir.Inst) (segment int32) {
	attrs := p.attributeList()
	in.Op = ir.Call
	call := irread.Call{Site: p.callMarks(in), FirstAttr: len(p.F.ArgAttrs)}
	call.Site.Result, call.Site.Attrs = attrs.result, attrs.function.Flags
	signature := p.functionType()
	result := p.s.types[signature.members[0]].valueType
	in.Type, call.Written = result.Type, signature.Type
	bundle := p.bundle
	p.bundle, p.sawBlockAddress = nil, false

	p.callee(in, &call)
	if call.Known.DropsCall() {
		if in.Op = ir.Invalid; in.Type != ir.Void {
			irread.FailAt(p.pos, "a debug intrinsic takes arguments and returns void")
		}
		if p.debug != nil {
			p.debugIntrinsic(call.Known)
		}
		return 0
	}
	if in.Type != ir.Void {
		p.checkSized(in.Type)
	}
	if p.refuseAttribute(attrs.function.RefusedInCall); bundle != nil && !call.Known.IgnoresBundles() {
		irread.Refuse(p.pos, "the operand bundle "+strconv.Quote(*bundle))
	}
	if call.Known.NamesRegister() {
		p.namedRegister(in, signature)
		return result.segment
	}
	p.arguments(in, signature, call.Known)
	if in.Op == ir.CallAsm && p.sawBlockAddress {
		irread.Refuse(p.pos, "blockaddress as an operand of inline assembly")
	}
	p.F.ArgAttrs = append(p.F.ArgAttrs, make([]ir.ParamAttrs, len(p.argTypes))...)
	attrs.fill(p.F.ArgAttrs[call.FirstAttr:], p.elements)
	call.ArgTypes, call.Elements = p.argTypes, p.elements
	p.FinishCall(in, &call)
	return result.segment
}

// callMarks takes all that stands between the attributes and the function's type.
func (p *Parser) callMarks(in *ir.Inst) (site ir.CallSite) {
	const (
		conventions                       = 1<<10 - 1
		tail, mustTail, hasType, hasFlags = 1, 1 << 14, 1 << 15, 1 << 17
		invokeHasType                     = 1 << 13
	)
	marks := p.take()
	convention, isTyped := marks>>1&conventions, marks&hasType != 0
	switch {
	case p.code == instInvoke:
		convention, isTyped = marks&conventions, marks&invokeHasType != 0
		p.successor()
		p.successor()
	case p.code == instCallBr:
		p.successor()
		for range p.take() {
			p.successor()
		}
	case marks&mustTail != 0:
		site.Tail = ir.MustTail
	case marks&tail != 0:
		site.Tail = ir.Tail
	}
	if p.code == instCall && marks&hasFlags != 0 {
		setFlags(in, p.take())
	}
	if !isTyped {
		damaged(p.pos, "a call has no type")
	}
	site.Conv = irread.Convention(int64(convention), p.pos)
	return site
}

// callee takes what is called: a value, an intrinsic or inline assembly.
func (p *Parser) callee(in *ir.Inst, call *irread.Call) {
	id := p.relative()
	if id < p.valueCount() {
		switch c, table := p.lookUp(uint64(id)); c.kind {
		case reservedValue:
			if call.Known = p.s.intrinsics[c.n]; !call.Known.IsServed() {
				irread.Refuse(p.pos, "the intrinsic "+Spell(&p.s.Module.Globals[c.n]))
			}
			call.Known.Begin(in, ir.GlobalID(c.n))
			return
		case constAsm, constUntypedAsm:
			in.Op, in.Imm = ir.CallAsm, int64(len(p.F.Asms))
			p.F.Asms = append(p.F.Asms, p.inlineAsm(c.kind, table.wordsOf(c)))
			return
		}
	}
	callee := p.withType(id)
	p.checkType(callee.Type, ir.Ptr)
	call.Callee = callee.value
}

func (p *Parser) inlineAsm(kind uint8, record []uint64) ir.Asm {
	const alignStack, intel, unwind = 2, 4, 8
	p.spend(len(record) / 8)
	c := cursor{pos: p.pos, ops: record}
	if kind == constAsm {
		c.take() // its type, which the call repeats
	}
	marks := c.take()
	if marks&unwind != 0 {
		irread.Refuse(p.pos, "asm unwind")
	}
	template := text(c.takeMany(c.take()))
	return ir.Asm{
		AsmText: ir.AsmText{Text: template, Pos: ir.Pos(p.pos)}, Constraints: text(c.takeMany(c.take())),
		AlignStack: marks&alignStack != 0, Intel: marks&intel != 0,
	}
}

// arguments takes the arguments of a call onto the stack, and fills in argTypes and elements.
func (p *Parser) arguments(in *ir.Inst, signature *typeEntry, known *irread.Intrinsic) {
	p.argTypes, p.elements = p.argTypes[:0], p.elements[:0]
	for _, member := range signature.members[1:] {
		t := &p.s.types[member]
		p.argTypes, p.elements = append(p.argTypes, t.Type), append(p.elements, t.pointee)
		switch {
		case t.Type == metadataType && known.TakesFloatOptions():
			option, _ := p.metadataString(uint64(p.relative()))
			p.FloatOption(in, known, string(option), p.pos)
		case t.Type == metadataType && known.DropsArguments():
			p.take()
		default:
			p.checkSized(t.Type)
			p.push(p.untyped(t.valueType))
		}
	}
	if len(p.ops) > 0 && !p.Types.Variadic(signature.Type) {
		irread.FailAt(p.pos, "too many arguments for %s", p.Types.String(signature.Type))
	}
	for len(p.ops) > 0 {
		p.argTypes, p.elements = append(p.argTypes, p.push(p.typed()).Type), append(p.elements, ir.Void)
	}
}

// namedRegister takes the arguments of llvm.read_register or llvm.write_register.
func (p *Parser) namedRegister(in *ir.Inst, signature *typeEntry) {
	params, want := signature.members[1:], 1
	if in.Type == ir.Void {
		want++
	}
	if len(params) != want || p.s.types[params[0]].Type != metadataType {
		irread.FailAt(p.pos, "the first argument must be metadata that names a register")
	}
	var name []byte
	if parts := p.tuple(uint64(p.relative())); len(parts) > 0 {
		name, _ = p.metadataString(parts[0] - 1)
	}
	if in.Type == ir.Void {
		t := p.s.types[params[1]].valueType
		p.checkSized(t.Type)
		p.push(p.untyped(t))
	}
	p.spend(len(name) / 8)
	p.AccessRegister(in, string(name))
}
