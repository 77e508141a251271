package irtext

import (
	"cmp"
	"slices"
	"sync"

	"github.com/llc-go/llc-go/internal/ir"
)

// The address of a block is a small number, and an indirectbr is a switch on it. So initialisers need
// no relocations into code, and the distance between two blocks is known before either is compiled.

// blockNumbers numbers the blocks of each function that needs it, for the reader and all parsers alike.
type blockNumbers struct {
	sync.Mutex
	ofFunction map[ir.GlobalID]*symbols
}

// numberBlocks lists the blocks of a body but its entry. Those that an indirectbr can reach come first, so its table is dense.
func numberBlocks(src []byte, body *Body) *symbols {
	names, l := &symbols{}, lexer{src: src}
	names.reset(body.Size)
	var others []token
	indirect, named := false, false
	l.seek(body.open + 1)
	for l.accept(tLabel); l.pos < body.open+body.Size-1; l.next() {
		switch {
		case l.tok == tOp && ir.Op(l.num).IsTerminator():
			indirect = ir.Op(l.num) == ir.IndirectBr
		case l.tok == tLocal && named && indirect:
			names.add(&l.token)
		case l.tok == tLocal && named, l.tok == tLabel:
			others = append(others, l.token)
		}
		named = l.atLabelType()
	}
	for i := range others {
		names.add(&others[i])
	}
	return names
}

// blockNumber returns the constant that stands for the block that the current token names, in a function.
func (p *Parser) blockNumber(function ir.GlobalID, pos int) ir.Value {
	if p.tok != tLocal {
		p.expected("the name of a block")
	}
	all := &p.s.blockNumbers
	all.Lock()
	defer all.Unlock()
	if all.ofFunction[function] == nil {
		i, found := slices.BinarySearchFunc(p.s.Bodies, function, func(b Body, id ir.GlobalID) int { return cmp.Compare(b.Global, id) })
		if !found {
			failAt(pos, "blockaddress needs a function that this module defines")
		}
		if all.ofFunction == nil {
			all.ofFunction = map[ir.GlobalID]*symbols{}
		}
		all.ofFunction[function] = numberBlocks(p.src, &p.s.Bodies[i])
	}
	id := all.ofFunction[function].find(&p.token)
	if id == absent {
		failAt(p.pos, "%s must be a block of that function, other than its entry", p.spelling(p.pos))
	}
	return p.intConstant(ir.Int(p.types.Bits(ir.Ptr)), uint64(id)+1, p.pos)
}

// blockAddress reads blockaddress(@function, %block).
func (p *Parser) blockAddress() ir.Value {
	pos, mark := p.pos, len(p.operands)
	p.next()
	if p.expect('('); p.tok != tGlobal {
		p.expected("the name of a function")
	}
	function := p.globalID()
	p.next()
	p.expect(',')
	p.operands = append(p.operands, p.blockNumber(function, pos))
	p.next()
	p.expect(')')
	p.blockAddressPos = pos
	return p.addConstant(ir.Inst{Op: ir.IntToPtr, Type: ir.Ptr, Args: p.popOperands(mark), Pos: ir.Pos(pos)})
}

// indirectBranch reads an address and the list of the blocks that it may be.
func (p *Parser) indirectBranch(in *ir.Inst) {
	pos := p.pos
	if t := p.pushTyped(); t != ir.Ptr {
		failAt(pos, "indirectbr needs a pointer, not %s", p.types.String(t))
	}
	p.expect(',')
	p.expect('[')
	for first := true; p.listContinues(first, ']'); first = false {
		if !p.atLabelType() {
			p.expected("'label'")
		}
		p.next()
		p.operands = append(p.operands, p.blockNumber(p.f.ID, int(in.Pos)))
		p.f.Succs = append(p.f.Succs, ir.Succ{To: ir.BlockID(p.blockName())})
	}
	if p.expect(']'); len(p.operands) == 1 {
		in.Op, p.operands = ir.Unreachable, p.operands[:0]
	}
}
