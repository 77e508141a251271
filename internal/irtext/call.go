package irtext

import (
	"bytes"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// call reads what follows 'call' and its flags.
func (p *Parser) call(in *ir.Inst, tail ir.TailKind) {
	f := &p.f
	site := ir.CallSite{Tail: tail, Conv: p.convention(), Result: p.paramAttributes()}
	if p.tok == tAddrSpace {
		p.addressSpace()
	}
	typePos := p.pos
	written := p.anyType()
	if in.Type = written; written.Kind() == ir.KindFunc {
		in.Type = p.types.Elem(written, 0)
	}

	var callee ir.Value
	known, declaration := p.calledIntrinsic()
	switch {
	case known != nil && known.args == dropCall:
		if p.tok != '(' || in.Type != ir.Void {
			failAt(typePos, "a debug intrinsic takes arguments and returns void")
		}
		p.skipGroup()
		p.callAttributes()
		in.Op = ir.Invalid
		return
	case known != nil && known.args == registerArgs:
		p.namedRegister(in)
		return
	case known == &targetIntrinsic:
		in.Op, in.Imm = ir.CallIntrinsic, ir.TargetIntrinsicCall(declaration)
	case known != nil:
		in.Op, in.Imm = ir.CallIntrinsic, int64(known.id)
	case p.tok == tAsm:
		in.Op, in.Imm = ir.CallAsm, int64(len(f.Asms))
		f.Asms = append(f.Asms, p.inlineAsm())
	default:
		callee = p.value(ir.Ptr)
	}
	if in.Type != ir.Void {
		p.checkSized(in.Type, typePos)
	}

	firstAttr := len(f.ArgAttrs)
	p.arguments(in, written, known, tail)
	site.Attrs = p.callAttributes()
	if p.tok == '[' {
		p.operandBundles(known)
	}
	if in.Op != ir.Call {
		if in.Op == ir.CallAsm && p.blockAddressPos > typePos {
			refuse(p.blockAddressPos, "blockaddress as an operand of inline assembly")
		}
		if in.Op == ir.CallAsm {
			f.Asms[in.Imm].Elements = slices.Clone(p.elements)
		} else if known == &targetIntrinsic {
			in.Align = p.elementAlign()
		}
		if known != nil {
			p.normaliseArguments(in, known, f.ArgAttrs[firstAttr:])
		}
		f.ArgAttrs = f.ArgAttrs[:firstAttr]
		return
	}

	site.Params, site.Fixed = span(firstAttr, len(f.ArgAttrs)), int32(len(p.operands))
	if written.Kind() == ir.KindFunc {
		site.Variadic, site.Fixed = p.types.Variadic(written), int32(p.types.Len(written)-1)
	}
	if callee.IsConst() && f.Def(callee).Op == ir.GlobalAddr {
		p.mergeCallee(&site, in.Type, f.Module.Globals[f.Def(callee).Imm].Sig)
	}
	in.Imm = int64(len(f.Calls))
	f.Calls = append(f.Calls, site)
	p.operands = append(p.operands, callee)
}

// calledIntrinsic reads the callee if it is an intrinsic, which needs no declaration unless it is a target's.
func (p *Parser) calledIntrinsic() (*intrinsic, ir.GlobalID) {
	if p.tok != tGlobal || p.numbered || !bytes.HasPrefix(p.text, []byte(intrinsicPrefix)) {
		return nil, ir.NoGlobal
	}
	known, id := &unknownIntrinsic, p.s.globalNames.find(&p.token)
	if id == absent {
		known = findIntrinsic(p.text)
	} else if p.s.intrinsics[id] != nil {
		known = p.s.intrinsics[id]
	}
	if known == &unknownIntrinsic || known == &targetIntrinsic && id == absent {
		refuse(p.pos, "the intrinsic "+p.spelling(p.pos))
	}
	p.next()
	return known, ir.GlobalID(id)
}

// arguments reads a list of arguments onto the stack, and their types onto typeStack.
// If the type written in the call is a function's, they must agree with it.
func (p *Parser) arguments(in *ir.Inst, written ir.Type, known *intrinsic, tail ir.TailKind) {
	fixed := -1
	if written.Kind() == ir.KindFunc {
		fixed = p.types.Len(written) - 1
	}
	p.typeStack, p.elements = p.typeStack[:0], p.elements[:0]
	for p.expect('('); p.listContinues(len(p.typeStack) == 0, ')'); {
		pos, i := p.pos, len(p.typeStack)
		if p.tok == tDots {
			if tail != ir.MustTail || fixed < 0 || !p.types.Variadic(written) {
				failAt(pos, "only a musttail call of a variadic function can pass on variable arguments")
			}
			p.next()
			break
		}
		t, attrs := p.parameter()
		p.typeStack, p.elements = append(p.typeStack, t), append(p.elements, p.pointee)
		switch {
		case i < fixed && t != p.types.Elem(written, i+1):
			failAt(pos, "the argument has type %s, but %s is expected", p.types.String(t), p.types.String(p.types.Elem(written, i+1)))
		case i == fixed && !p.types.Variadic(written):
			failAt(pos, "too many arguments for %s", p.types.String(written))
		case t == metadataType && known != nil && known.args >= roundingArgs:
			p.floatOption(in, known)
			continue
		case t == metadataType && known != nil && known.args == dropArgs:
			p.metadataArgument()
			continue
		case t != ir.Ptr && t.Kind() != ir.KindInt:
			p.checkSized(t, pos)
		}
		p.push(t)
		p.f.ArgAttrs = append(p.f.ArgAttrs, attrs)
	}
	if len(p.typeStack) < fixed && p.tok == ')' {
		failAt(p.pos, "too few arguments for %s", p.types.String(written))
	}
	p.expect(')')
}

func (p *Parser) callAttributes() ir.FuncAttrs {
	var attrs funcAttrs
	p.funcAttributes(&attrs)
	p.refuseAttribute(attrs.refusedInCall)
	return attrs.flags
}

// operandBundles skips the bundles of a hint, which only state facts, and refuses any others.
func (p *Parser) operandBundles(known *intrinsic) {
	if known == nil || known.id != ir.Hint {
		p.next()
		if p.tok != tString {
			p.expected("the name of an operand bundle")
		}
		refuse(p.pos, "the operand bundle "+p.spelling(p.pos))
	}
	p.skipGroup()
}

// mergeCallee adds the attributes of a function that is called directly. The types
// of the arguments are on typeStack.
func (p *Parser) mergeCallee(site *ir.CallSite, result ir.Type, sig *ir.Signature) {
	if sig == nil {
		return
	}
	// These hold even for a call with another type, as in old C: setjmp still returns twice.
	site.Attrs |= sig.Attrs
	if result != sig.Result || site.Variadic != sig.Variadic || !slices.Equal(p.typeStack[:site.Fixed], sig.Params) {
		return
	}
	site.Result.Flags |= sig.ResultAttrs.Flags
	for i, declared := range sig.ParamAttrs {
		a := &p.f.ArgAttrs[int(site.Params.Start)+i]
		if declared.Flags&^a.Flags&ir.ByVal != 0 {
			a.Size, a.Align = declared.Size, declared.Align
		}
		a.Flags |= declared.Flags
		if a.StackAlign == 0 {
			a.StackAlign = declared.StackAlign
		}
	}
}
