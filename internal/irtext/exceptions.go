package irtext

import "github.com/llc-go/llc-go/internal/ir"

// invokeEdges reads what follows the call of an invoke, and adds the terminator.
func (p *Parser) invokeEdges(pos int, block ir.BlockID) {
	p.expectWord(tTo, "to")
	p.successor()
	p.expectWord(tUnwind, "unwind")
	p.successor()
	p.f.Insts = append(p.f.Insts, ir.Inst{Op: ir.Invoke, Pos: ir.Pos(pos), Block: block})
}

func (p *Parser) landingPad(in *ir.Inst) {
	if in.Type = p.sizedType(); p.accept(tCleanup) {
		in.Imm = 1
	}
	for p.tok == tCatch || p.tok == tFilter {
		isFilter := p.tok == tFilter
		p.next()
		pos, t := p.pos, p.sizedType()
		if isFilter != (t.Kind() == ir.KindArray) {
			failAt(pos, "a filter takes an array, and a catch does not")
		}
		v := p.constant(t)
		p.operands = append(p.operands, v)
	}
}
