package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// numberBlocks lists the blocks of a body but its entry, in the order that irread.Builder.BlockAddress describes.
func numberBlocks(src []byte, body *Body) *symbols {
	names, l := &symbols{}, lexer{src: src}
	names.reset(body.Size)
	var labels, mentions []token // a block that has no label is only mentioned
	indirect, named := false, false
	l.seek(body.open + 1)
	for l.accept(tLabel); l.pos < body.open+body.Size-1; l.next() {
		switch {
		case l.tok == tOp && ir.Op(l.num).IsTerminator():
			indirect = ir.Op(l.num) == ir.IndirectBr
		case l.tok == tLocal && named && indirect:
			names.add(&l.token)
		case l.tok == tLocal && named:
			mentions = append(mentions, l.token)
		case l.tok == tLabel:
			labels = append(labels, l.token)
		}
		named = l.atLabelType()
	}
	for _, name := range append(labels, mentions...) {
		names.add(&name)
	}
	return names
}

// blockNumber returns the constant that stands for the block that the current token names, in a function.
func (p *Parser) blockNumber(function ir.GlobalID, pos int) ir.Value {
	if p.tok != tLocal {
		p.expected("the name of a block")
	}
	id := p.s.blockNumbers.Of(function, pos, irread.Bodies[*symbols]{
		Count:    len(p.s.Bodies),
		Function: func(i int) ir.GlobalID { return p.s.Bodies[i].Global },
		Number:   func(i int) *symbols { return numberBlocks(p.src, &p.s.Bodies[i]) },
	}).find(&p.token)
	if id == absent {
		failAt(p.pos, "%s must be a block of that function, other than its entry", p.spelling(p.pos))
	}
	return p.BlockNumber(uint64(id)+1, p.pos)
}

// blockAddress reads blockaddress(@function, %block).
func (p *Parser) blockAddress() ir.Value {
	pos := p.pos
	p.next()
	if p.expect('('); p.tok != tGlobal {
		p.expected("the name of a function")
	}
	function := p.globalID()
	p.next()
	p.expect(',')
	number := p.blockNumber(function, pos)
	p.next()
	p.expect(')')
	p.blockAddressPos = pos
	return p.BlockAddress(number, pos)
}

// indirectBranch reads an address and the list of the blocks that it may be.
func (p *Parser) indirectBranch(in *ir.Inst) {
	pos := p.pos
	if t := p.pushTyped(); t != ir.Ptr {
		failAt(pos, "indirectbr needs a pointer, not %s", p.Types.String(t))
	}
	p.expect(',')
	p.expect('[')
	for first := true; p.listContinues(first, ']'); first = false {
		if !p.atLabelType() {
			p.expected("'label'")
		}
		p.next()
		p.Operands = append(p.Operands, p.blockNumber(p.F.ID, int(in.Pos)))
		p.F.Succs = append(p.F.Succs, ir.Succ{To: ir.BlockID(p.blockName())})
	}
	if p.expect(']'); len(p.Operands) == 1 {
		in.Op, p.Operands = ir.Unreachable, p.Operands[:0]
	}
}
