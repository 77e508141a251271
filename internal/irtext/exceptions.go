package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// invokeEdges reads what follows the call of an invoke, and adds the terminator.
func (p *Parser) invokeEdges(pos int, block ir.BlockID) {
	p.AddInvoke(pos, block)
	p.expectWord(tTo, "to")
	p.successor()
	p.expectWord(tUnwind, "unwind")
	p.successor()
}

func (p *Parser) landingPad(in *ir.Inst) {
	if in.Type = p.sizedType(); p.accept(tCleanup) {
		in.Imm = 1
	}
	for p.tok == tCatch || p.tok == tFilter {
		isFilter := p.tok == tFilter
		p.next()
		pos, t := p.pos, p.sizedType()
		irread.CheckClause(isFilter, t, pos)
		v := p.constant(t)
		p.Operands = append(p.Operands, v)
	}
}
