package irtext

import (
	"bytes"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// attributeGroup reads attributes #N = { ... }.
func (r *reader) attributeGroup() {
	if r.next(); r.tok != tGroup {
		r.expected("the number of an attribute group")
	}
	id := r.s.groupNames.add(&r.token)
	if int(id) == len(r.s.groups) {
		r.s.groups = append(r.s.groups, irread.FuncAttrs{})
	}
	r.next()
	r.expect('=')
	r.expect('{')
	r.funcAttributes(&r.s.groups[id])
	if !r.accept('}') {
		r.expected("an attribute or '}'")
	}
}

// funcAttributes reads any attributes of a function or a call.
func (p *Parser) funcAttributes(a *irread.FuncAttrs) {
	for {
		switch p.tok {
		case tGroup:
			// A group that is not defined is empty: functions are often pasted without theirs.
			if id := p.s.groupNames.findNumber(p.num); id != absent {
				a.Merge(&p.s.groups[id])
			}
			p.next()
		case tFuncAttr:
			a.Flags |= ir.FuncAttrs(p.num)
			p.skipAttribute()
		case tIdleAttr:
			p.skipAttribute()
		case tRefusedAttr:
			a.Refused = p.refusal()
			p.skipAttribute()
		case tAlignStack:
			a.StackAlign = p.alignmentAttribute()
		case tAlign:
			a.Align = p.alignmentAttribute()
		case tString:
			pos := p.pos
			key, value := p.keyAndValue()
			a.AddString(key, value, pos)
		default:
			return
		}
	}
}

func (l *lexer) refusal() irread.Refusal { return irread.Refusal{Pos: l.pos, Name: string(l.raw())} }

func (l *lexer) skipAttribute() {
	if l.next(); l.tok == '(' {
		l.skipGroup()
	}
}

// alignmentAttribute reads a keyword and then N, =N or (N).
func (l *lexer) alignmentAttribute() uint8 {
	if l.next(); !l.accept('(') {
		l.accept('=')
		return l.alignment()
	}
	align := l.alignment()
	l.expect(')')
	return align
}

func (l *lexer) keyAndValue() (key, value []byte) {
	key = l.stringValue()
	if l.accept('=') {
		value = l.stringValue()
	}
	return key, value
}

// paramAttributes reads any attributes of a parameter, an argument or a result.
func (p *Parser) paramAttributes() (a ir.ParamAttrs) {
	aligned, copied := false, ir.Void
	for {
		switch p.tok {
		case tIdleAttr:
			p.skipAttribute()
		case tElementType:
			p.next()
			p.expect('(')
			p.pointee = p.anyType()
			p.expect(')')
		case tParamAttr:
			a.Flags |= ir.ParamFlags(p.num)
			if ir.ParamFlags(p.num) == ir.ByVal {
				copied = p.byValType()
			} else {
				p.skipAttribute()
			}
		case tAlign:
			a.Align, aligned = p.alignmentAttribute(), true
		case tAlignStack:
			a.StackAlign = p.alignmentAttribute()
		case tString:
			p.keyAndValue()
		case tRefusedAttr:
			p.refusal().Check()
		default:
			if copied != ir.Void {
				p.CopyByVal(&a, copied, aligned)
			}
			return a
		}
	}
}

// byValType reads byval(T). After a typed pointer, T may be left out.
func (p *Parser) byValType() ir.Type {
	pos := p.pos
	if p.next(); p.accept('(') {
		t := p.sizedType()
		p.expect(')')
		return t
	}
	if p.pointee == ir.Void {
		p.expectedMark('(')
	}
	p.CheckSized(p.pointee, pos)
	return p.pointee
}

// parameter reads the type and the attributes of a parameter or an argument.
func (p *Parser) parameter() (ir.Type, ir.ParamAttrs) {
	p.pointee = ir.Void
	return p.anyType(), p.paramAttributes()
}

// convention reads the calling convention, if there is one.
func (l *lexer) convention() ir.CallConv {
	pos := l.pos
	switch l.tok {
	case tConv:
		conv := ir.CallConv(l.num)
		l.next()
		return conv
	case tCC:
		l.next()
		return irread.Convention(l.count(), pos)
	case tWord:
		// Every convention's name has one of these parts.
		for _, part := range []string{"cc", "_kernel", "_device", "_func", "amdgpu_", "spir_"} {
			if bytes.Contains(l.raw(), []byte(part)) {
				refuse(pos, "the calling convention "+l.spelling(pos))
			}
		}
	}
	return ir.ConvC
}
