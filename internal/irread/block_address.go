package irread

import (
	"sort"
	"sync"

	"github.com/llc-go/llc-go/internal/ir"
)

// Numberings keeps the numbers of the blocks of each function that needs them, in a reader's own form N.
// All parsers of a module share it.
type Numberings[N any] struct {
	lock       sync.Mutex
	ofFunction map[ir.GlobalID]N
}

// Bodies is what Numberings needs to know of a module's bodies.
type Bodies[N any] struct {
	Count    int
	Function func(body int) ir.GlobalID // which rises
	Number   func(body int) N           // its result is only read from then on
}

// Of returns the numbering of a function, which is made at the first use.
func (all *Numberings[N]) Of(function ir.GlobalID, pos int, bodies Bodies[N]) N {
	all.lock.Lock()
	defer all.lock.Unlock()
	numbering, known := all.ofFunction[function]
	if !known {
		body, found := sort.Find(bodies.Count, func(i int) int { return int(function) - int(bodies.Function(i)) })
		if !found {
			FailAt(pos, "blockaddress needs a function that this module defines")
		}
		if all.ofFunction == nil {
			all.ofFunction = map[ir.GlobalID]N{}
		}
		numbering = bodies.Number(body)
		all.ofFunction[function] = numbering
	}
	return numbering
}

// BlockNumber returns the number that stands for a block.
func (b *Builder) BlockNumber(n uint64, pos int) ir.Value {
	return b.IntConstant(ir.Int(b.Types.Bits(ir.Ptr)), n, pos)
}

// BlockAddress returns the address of the block that has a BlockNumber.
//
// The address is that small number, and an indirectbr is a switch on it. So initialisers need no relocations
// into code, and the distance between two blocks is known before either is compiled. A function's numbers count
// from 1: first the targets of each indirectbr, so that its table is dense, and then the other blocks but the entry.
func (b *Builder) BlockAddress(number ir.Value, pos int) ir.Value {
	mark := len(b.Operands)
	b.Operands = append(b.Operands, number)
	return b.AddConstant(ir.Inst{Op: ir.IntToPtr, Type: ir.Ptr, Args: b.PopOperands(mark), Pos: ir.Pos(pos)})
}
