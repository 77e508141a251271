package irtext

import "github.com/llc-go/llc-go/internal/ir"

// The parser notes which operands point into one of x86's segments, by their types as they are written.

// segmentOperand is an operand that points into a segment.
type segmentOperand struct {
	pos, index int
	space      int64
}

// addressSpace reads addrspace(N), and returns N if that is a segment, or else 0.
func (p *Parser) addressSpace() (space int64) {
	pos := p.pos
	p.next()
	if p.expect('('); !p.accept(tString) { // a name stands for one of the layout's own, which are all 0
		space = p.count()
	}
	if p.expect(')'); !p.IsSegment(space, pos) {
		return 0
	}
	return space
}

// pointerSpace reads the address space of a pointer type.
func (p *Parser) pointerSpace() {
	pos := p.pos
	space := p.addressSpace()
	if space == 0 {
		return
	}
	after := p.lexer
	switch after.accept('*'); {
	case after.tok == '>':
		refuse(pos, "a vector of pointers into a segment")
	case p.depth > 0, after.tok == ',', after.tok == '*', after.tok == '(', after.tok == tAddrSpace: // it is no operand's type
	default:
		p.segments = append(p.segments, segmentOperand{pos, len(p.Operands), space})
	}
}

// useSegments finds those that an instruction's operands point into.
func (p *Parser) useSegments(in *ir.Inst) {
	var spaces [2]int64
	anyOperand := false
	for _, s := range p.segments {
		if s.pos < int(in.Pos) || s.pos > p.pos { // left by a phi or a global
			continue
		}
		if anyOperand = true; s.index < len(spaces) {
			spaces[s.index] = s.space
		}
	}
	p.segments = p.segments[:0]
	if anyOperand {
		p.UseSegments(in, spaces)
	}
}
