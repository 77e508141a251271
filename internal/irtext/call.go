package irtext

import (
	"bytes"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// call reads what follows 'call' and its flags.
func (p *Parser) call(in *ir.Inst, tail ir.TailKind) {
	f := &p.F
	call := irread.Call{Site: ir.CallSite{Tail: tail, Conv: p.convention(), Result: p.paramAttributes()}, FirstAttr: len(f.ArgAttrs)}
	if p.tok == tAddrSpace {
		p.addressSpace()
	}
	typePos := p.pos
	written := p.anyType()
	if in.Type = written; written.Kind() == ir.KindFunc {
		in.Type = p.Types.Elem(written, 0)
	}

	known, declaration := p.calledIntrinsic()
	switch {
	case known.DropsCall():
		if p.tok != '(' || in.Type != ir.Void {
			failAt(typePos, "a debug intrinsic takes arguments and returns void")
		}
		p.debugIntrinsic(known)
		p.callAttributes()
		in.Op = ir.Invalid
		return
	case known.NamesRegister():
		p.namedRegister(in)
		return
	case known != nil:
		known.Begin(in, declaration)
	case p.tok == tAsm:
		in.Op, in.Imm = ir.CallAsm, int64(len(f.Asms))
		f.Asms = append(f.Asms, p.inlineAsm())
	default:
		call.Callee = p.value(ir.Ptr)
	}
	if in.Type != ir.Void {
		p.CheckSized(in.Type, typePos)
	}

	p.arguments(in, written, known, tail)
	call.Site.Attrs = p.callAttributes()
	if p.tok == '[' {
		p.operandBundles(known)
	}
	if in.Op == ir.CallAsm && p.blockAddressPos > typePos {
		refuse(p.blockAddressPos, "blockaddress as an operand of inline assembly")
	}
	call.Written, call.Known, call.ArgTypes, call.Elements = written, known, p.typeStack, p.elements
	p.FinishCall(in, &call)
}

// calledIntrinsic reads the callee if it is an intrinsic, which needs no declaration unless it is a target's.
func (p *Parser) calledIntrinsic() (*irread.Intrinsic, ir.GlobalID) {
	if p.tok != tGlobal || p.numbered || !bytes.HasPrefix(p.text, []byte(irread.IntrinsicPrefix)) {
		return nil, ir.NoGlobal
	}
	var known *irread.Intrinsic
	id := p.s.globalNames.find(&p.token)
	if id == absent {
		known = irread.FindIntrinsic(p.text)
	} else {
		known = p.s.intrinsics[id]
	}
	if !known.IsServed() || known.NeedsDeclaration() && id == absent {
		refuse(p.pos, "the intrinsic "+p.spelling(p.pos))
	}
	p.next()
	return known, ir.GlobalID(id)
}

// arguments reads a list of arguments onto the stack, and their types onto typeStack.
// If the type written in the call is a function's, they must agree with it.
func (p *Parser) arguments(in *ir.Inst, written ir.Type, known *irread.Intrinsic, tail ir.TailKind) {
	fixed := -1
	if written.Kind() == ir.KindFunc {
		fixed = p.Types.Len(written) - 1
	}
	p.typeStack, p.elements = p.typeStack[:0], p.elements[:0]
	if p.tok != '(' {
		p.expectedMark('(')
	}
	for mark := kind('('); p.tok == mark; mark = ',' {
		if fixed < 0 && p.plainArgument() {
			continue
		}
		if p.next(); mark == '(' && p.tok == ')' {
			break
		}
		pos, i := p.pos, len(p.typeStack)
		if p.tok == tDots {
			if tail != ir.MustTail || fixed < 0 || !p.Types.Variadic(written) {
				failAt(pos, "only a musttail call of a variadic function can pass on variable arguments")
			}
			p.next()
			break
		}
		t, attrs := p.parameter()
		p.typeStack, p.elements = append(p.typeStack, t), append(p.elements, p.pointee)
		switch {
		case i < fixed && t != p.Types.Elem(written, i+1):
			failAt(pos, "the argument has type %s, but %s is expected", p.Types.String(t), p.Types.String(p.Types.Elem(written, i+1)))
		case i == fixed && !p.Types.Variadic(written):
			failAt(pos, "too many arguments for %s", p.Types.String(written))
		case t == metadataType && known.TakesFloatOptions():
			p.expect('!')
			pos = p.pos
			p.FloatOption(in, known, string(p.stringValue()), pos)
			continue
		case t == metadataType && known.DropsArguments():
			p.metadataArgument()
			continue
		case t != ir.Ptr && t.Kind() != ir.KindInt:
			p.CheckSized(t, pos)
		}
		p.push(t)
		p.F.ArgAttrs = append(p.F.ArgAttrs, attrs)
	}
	if len(p.typeStack) < fixed && p.tok == ')' {
		failAt(p.pos, "too few arguments for %s", p.Types.String(written))
	}
	p.expect(')')
}

func (p *Parser) callAttributes() ir.FuncAttrs {
	var attrs irread.FuncAttrs
	p.funcAttributes(&attrs)
	attrs.RefusedInCall.Check()
	return attrs.Flags
}

// operandBundles skips the bundles of a hint, which only state facts, and refuses any others.
func (p *Parser) operandBundles(known *irread.Intrinsic) {
	if !known.IgnoresBundles() {
		p.next()
		if p.tok != tString {
			p.expected("the name of an operand bundle")
		}
		refuse(p.pos, "the operand bundle "+p.spelling(p.pos))
	}
	p.skipGroup()
}
