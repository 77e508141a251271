package irread

import (
	"math/big"

	"github.com/llc-go/llc-go/internal/ir"
)

// maxExpansion bounds the tables that a short constant, such as a splat, can fill.
const maxExpansion = 1 << 25

// AddConstant adds a constant whose operands are in place.
func (b *Builder) AddConstant(c ir.Inst) ir.Value {
	b.F.Consts = append(b.F.Consts, c)
	return ^ir.Value(len(b.F.Consts) - 1)
}

func (b *Builder) checkExpansion(elements, pos int) {
	if elements > maxExpansion {
		FailAt(pos, "this function is past the limit of %d operands, or as many elements of constants", maxExpansion)
	}
}

// SignExtend keeps the low bits of n. A width of 64 or more keeps all.
func SignExtend(n uint64, width int) int64 {
	shift := uint(max(64-width, 0))
	return int64(n<<shift) >> shift
}

// IntConstant adds an integer of at most 64 bits.
func (b *Builder) IntConstant(t ir.Type, n uint64, pos int) ir.Value {
	return b.AddConstant(ir.Inst{Op: ir.ConstInt, Type: t, Imm: SignExtend(n, t.IntBits()), Pos: ir.Pos(pos)})
}

// ScalarConstant adds an integer or a float from its bits, lowest first. Missing words are zero.
func (b *Builder) ScalarConstant(t ir.Type, pos int, words ...uint64) ir.Value {
	width := b.Types.Bits(t)
	switch {
	case t.Kind() == ir.KindInt && width <= 64:
		return b.IntConstant(t, words[0], pos)
	case t == ir.Float || t == ir.Double:
		return b.AddConstant(ir.Inst{Op: ir.ConstFloat, Type: t, Imm: int64(words[0]), Pos: ir.Pos(pos)})
	}
	first := len(b.F.Words)
	b.F.Words = append(b.F.Words, make([]uint64, (width+63)/64)...)
	copy(b.F.Words[first:], words)
	b.checkExpansion(len(b.F.Words), pos)
	return b.AddConstant(ir.Inst{Op: ir.ConstWide, Type: t, Imm: int64(first), Pos: ir.Pos(pos)})
}

// PowerOfTwo returns 2^n.
func PowerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// truncated returns the low bits of n, as a number that is not negative.
func truncated(n *big.Int, width int) *big.Int {
	mask := PowerOfTwo(width)
	return mask.And(n, mask.Sub(mask, big.NewInt(1)))
}

// WordsOf returns the low bits of n, lowest first. The last word is zero above them.
func WordsOf(n *big.Int, width int) []uint64 {
	words := make([]uint64, (width+63)/64)
	bytes := truncated(n, width).Bytes()
	for i := range bytes {
		words[i/8] |= uint64(bytes[len(bytes)-1-i]) << (i % 8 * 8)
	}
	return words
}

// AddAggregate adds a struct, an array or a vector, whose elements are on the stack from mark on.
func (b *Builder) AddAggregate(t ir.Type, mark, pos int) ir.Value {
	b.checkExpansion(len(b.F.Operands), pos)
	return b.AddConstant(ir.Inst{Op: ir.Aggregate, Type: t, Args: b.PopOperands(mark), Pos: ir.Pos(pos)})
}

// AddExpression checks and adds a constant expression, whose operands are on the stack from mark on.
func (b *Builder) AddExpression(in *ir.Inst, mark int) ir.Value {
	in.Args = b.PopOperands(mark)
	if err := b.F.CheckOperation(in); err != nil {
		panic(err)
	}
	// With typed pointers, casts of one pointer to another are everywhere, and hide direct calls.
	if first := b.F.Args(in)[0]; in.Op == ir.BitCast && b.F.Def(first).Type == in.Type {
		return first
	}
	return b.AddConstant(*in)
}
