package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// namedType is the definition %name = type .... Read resolves them all.
type namedType struct {
	extent
	typ             ir.Type
	begun, resolved bool
}

func (p *Parser) enter() {
	if p.depth++; p.depth > irread.MaxNesting {
		failAt(p.pos, "this is nested past the limit of %d levels", irread.MaxNesting)
	}
}

func (p *Parser) leave() { p.depth-- }

// anyType reads a type.
func (p *Parser) anyType() ir.Type {
	t := ir.Type(p.num)
	if p.tok == tType {
		p.next()
	} else {
		t = p.compoundType()
	}
	if p.tok == '*' || p.tok == '(' || p.tok == tAddrSpace {
		return p.typeSuffixes(t)
	}
	return t
}

// sizedType reads a type that a value or a place in memory can have.
func (p *Parser) sizedType() ir.Type {
	pos := p.pos
	t := p.anyType()
	if k := t.Kind(); k != ir.KindInt && k != ir.KindPtr {
		p.CheckSized(t, pos)
	}
	return t
}

// typeSuffixes reads what makes t a typed pointer or the result of a function type.
func (p *Parser) typeSuffixes(t ir.Type) ir.Type {
	for {
		switch p.tok {
		case '*':
			p.pointee, t = t, ir.Ptr
			p.next()
		case '(':
			if p.definingTypes == 0 || !p.skipTypedPointer() {
				t = p.functionType(t)
			}
		case tAddrSpace:
			p.pointerSpace()
		default:
			return t
		}
	}
}

func (p *Parser) functionType(result ir.Type) ir.Type {
	p.enter()
	pos, mark, variadic := p.pos, len(p.typeStack), false
	p.typeStack = append(p.typeStack, result)
	for p.next(); !variadic && p.listContinues(len(p.typeStack) == mark+1, ')'); {
		if variadic = p.accept(tDots); !variadic {
			t := p.anyType()
			p.typeStack = append(p.typeStack, t)
		}
	}
	p.expect(')')
	t := p.Types.Func(p.typeStack[mark:], variadic)
	p.typeStack = p.typeStack[:mark]
	p.leave()
	return p.CheckDepth(t, pos)
}

// listContinues reports whether another item follows, and moves past the comma before it.
func (l *lexer) listContinues(first bool, closing kind) bool {
	if first {
		return l.tok != closing
	}
	return l.accept(',')
}

func (p *Parser) compoundType() ir.Type {
	if p.definingTypes > 0 && p.skipTypedPointer() {
		return ir.Ptr
	}
	var t ir.Type
	pos := p.pos
	if p.tok == tLocal {
		id := p.s.typeNames.find(&p.token)
		if id == absent {
			failAt(pos, "expected a type, but no type %s is defined", p.spelling(pos))
		}
		t = p.resolveType(id, pos)
		p.next()
		return t
	}
	p.enter()
	switch p.tok {
	case '[':
		p.next()
		n := p.count()
		p.expectWord(tX, "x")
		t = p.CheckDepth(p.Types.Array(p.elementType(), n), pos)
		p.expect(']')
	case '{':
		t = p.structType(false)
	case '<':
		if p.next(); p.tok == '{' {
			t = p.structType(true)
		} else {
			t = p.vectorType()
		}
		p.expect('>')
	case tTarget:
		refuse(pos, "a target extension type")
	default:
		p.expected("a type")
	}
	p.leave()
	return t
}

// skipTypedPointer moves past the type at hand if it is a pointer. What the fields
// of a named type point to is not resolved, since it may mention that type.
func (p *Parser) skipTypedPointer() bool {
	start := p.token
	for p.skip(); p.tok == '('; {
		p.skipGroup()
	}
	if p.tok == '*' || p.tok == tAddrSpace {
		return true
	}
	p.token = start
	return false
}

func (p *Parser) elementType() ir.Type {
	pos := p.pos
	t := p.anyType()
	p.CheckElement(t, pos)
	return t
}

func (p *Parser) structType(packed bool) ir.Type {
	pos, mark := p.pos, len(p.typeStack)
	for p.next(); p.listContinues(len(p.typeStack) == mark, '}'); {
		t := p.elementType()
		p.typeStack = append(p.typeStack, t)
	}
	p.expect('}')
	t := p.Types.Struct(p.typeStack[mark:], packed)
	p.typeStack = p.typeStack[:mark]
	return p.CheckDepth(t, pos)
}

func (p *Parser) vectorType() ir.Type {
	pos := p.pos
	if string(p.raw()) == "vscale" {
		refuse(pos, "a scalable vector")
	}
	lanes := p.count()
	irread.CheckLanes(lanes, pos)
	p.expectWord(tX, "x")
	pos = p.pos
	return p.VectorType(p.anyType(), int(lanes), pos)
}

// resolveType returns a named type that is mentioned at pos, parsing its definition the first time.
func (p *Parser) resolveType(id int32, pos int) ir.Type {
	def := &p.s.namedTypes[id]
	if def.resolved {
		return def.typ
	}
	if def.begun {
		failAt(pos, "type %s contains itself", p.spelling(pos))
	}
	def.begun = true
	resume := p.token
	if p.definingTypes++; p.definingTypes > irread.MaxNesting {
		failAt(pos, "this type is nested past the limit of %d levels", irread.MaxNesting)
	}
	if p.seek(def.start); p.accept(tOpaque) {
		def.typ = p.Types.Opaque()
	} else {
		def.typ = p.anyType()
	}
	p.expectEnd(def.end)
	p.definingTypes--
	p.token, def.resolved = resume, true
	return def.typ
}

// alignment reads a number of bytes and returns its logarithm.
func (l *lexer) alignment() uint8 {
	pos := l.pos
	return irread.Alignment(uint64(l.count()), pos)
}
