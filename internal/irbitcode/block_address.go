package irbitcode

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// numberBlocks returns the address of each block of a body, as irread.Builder.BlockAddress describes; that of its entry is 0.
func (p *Parser) numberBlocks(body *Body) (numbers []uint64) {
	var c cursor
	last := uint64(0)
	number := func(block *uint64) {
		if *block == 0 && block != &numbers[0] {
			last++
			*block = last
		}
	}
	for p.open(&c, body.block); c.nextRecord(); {
		switch {
		case c.code == funcBlockCount && numbers == nil:
			numbers = make([]uint64, c.blockCount())
		case c.code == instIndirectBr:
			c.takeMany(2)
			for _, block := range c.ops {
				number(entry(&c, numbers, block, "block"))
			}
		}
	}
	for i := range numbers {
		number(&numbers[i])
	}
	return numbers
}

// blockNumber returns the constant that stands for a block of a function.
func (p *Parser) blockNumber(function ir.GlobalID, block uint64) ir.Value {
	numbers := p.s.blockNumbers.Of(function, p.pos, irread.Bodies[[]uint64]{
		Count:    len(p.s.Bodies),
		Function: func(i int) ir.GlobalID { return p.s.Bodies[i].Global },
		Number:   func(i int) []uint64 { return p.numberBlocks(&p.s.Bodies[i]) },
	})
	number := *entry(&p.cursor, numbers, block, "block")
	if number == 0 {
		irread.FailAt(p.pos, "the entry block has no address")
	}
	return p.BlockNumber(number, p.pos)
}

func (p *Parser) blockAddress() ir.Value {
	p.take()
	function, _ := p.lookUp(p.take())
	if function.kind != globalValue {
		damaged(p.pos, "blockaddress needs a function")
	}
	p.sawBlockAddress = true
	return p.BlockAddress(p.blockNumber(ir.GlobalID(function.n), p.take()), p.pos)
}

func (p *Parser) indirectBranch(in *ir.Inst) {
	in.Op = ir.IndirectBr
	p.take()
	if p.push(p.untyped(valueType{Type: ir.Ptr})); len(p.ops) == 0 {
		in.Op, p.Operands = ir.Unreachable, p.Operands[:0]
	}
	for len(p.ops) > 0 {
		p.Operands = append(p.Operands, p.blockNumber(p.F.ID, p.ops[0]))
		p.successor()
	}
}
