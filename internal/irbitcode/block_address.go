package irbitcode

import (
	"cmp"
	"slices"
	"sync"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// blockNumbers holds the addresses of the blocks of each function that needs them, as irread.Builder.BlockAddress describes.
type blockNumbers struct {
	sync.Mutex
	ofFunction map[ir.GlobalID][]uint64
}

// numberBlocks returns the address of each block of a body; that of its entry is 0.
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
	all := &p.s.blockNumbers
	all.Lock()
	defer all.Unlock()
	if all.ofFunction[function] == nil {
		i, found := slices.BinarySearchFunc(p.s.Bodies, function, func(b Body, id ir.GlobalID) int { return cmp.Compare(b.Global, id) })
		if !found {
			irread.FailAt(p.pos, "blockaddress needs a function that this module defines")
		}
		if all.ofFunction == nil {
			all.ofFunction = map[ir.GlobalID][]uint64{}
		}
		all.ofFunction[function] = p.numberBlocks(&p.s.Bodies[i])
	}
	number := *entry(&p.cursor, all.ofFunction[function], block, "block")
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
