package irtext

import (
	"math/big"

	"github.com/llc-go/llc-go/internal/ir"
)

const (
	// maxDigits is more than the widest integer needs. Converting digits takes quadratic time.
	maxDigits = 10_000
	// maxExpansion bounds the tables that a short constant, such as a splat, can fill.
	maxExpansion = 1 << 25
)

func (p *Parser) addConstant(c ir.Inst) ir.Value {
	p.f.Consts = append(p.f.Consts, c)
	return ^ir.Value(len(p.f.Consts) - 1)
}

func (p *Parser) checkExpansion(elements, pos int) {
	if elements > maxExpansion {
		failAt(pos, "this function is past the limit of %d operands, or as many elements of constants", maxExpansion)
	}
}

// signExtend keeps the low bits of n. A width of 64 or more keeps all.
func signExtend(n uint64, width int) int64 {
	shift := uint(max(64-width, 0))
	return int64(n<<shift) >> shift
}

// intConstant adds an integer of at most 64 bits.
func (p *Parser) intConstant(t ir.Type, n uint64, pos int) ir.Value {
	return p.addConstant(ir.Inst{Op: ir.ConstInt, Type: t, Imm: signExtend(n, t.IntBits()), Pos: ir.Pos(pos)})
}

// scalarConstant adds an integer or a float from its bits, lowest first. Missing words are zero.
func (p *Parser) scalarConstant(t ir.Type, pos int, words ...uint64) ir.Value {
	width := p.types.Bits(t)
	switch {
	case t.Kind() == ir.KindInt && width <= 64:
		return p.intConstant(t, words[0], pos)
	case t == ir.Float || t == ir.Double:
		return p.addConstant(ir.Inst{Op: ir.ConstFloat, Type: t, Imm: int64(words[0]), Pos: ir.Pos(pos)})
	}
	first := len(p.f.Words)
	p.f.Words = append(p.f.Words, make([]uint64, (width+63)/64)...)
	copy(p.f.Words[first:], words)
	p.checkExpansion(len(p.f.Words), pos)
	return p.addConstant(ir.Inst{Op: ir.ConstWide, Type: t, Imm: int64(first), Pos: ir.Pos(pos)})
}

// constant reads a constant of type t.
func (p *Parser) constant(t ir.Type) ir.Value {
	var v ir.Value
	pos := p.pos
	isInt := t.Kind() == ir.KindInt && t.Lanes() == 0
	switch k := p.tok; {
	case k == tInt && isInt && t.IntBits() <= 64, k == tBool && t == ir.I1:
		v = p.intConstant(t, p.num, pos)
	case k == tGlobal && t == ir.Ptr:
		v = p.addConstant(ir.Inst{Op: ir.GlobalAddr, Type: t, Imm: int64(p.globalID()), Pos: ir.Pos(pos)})
	case k == tNull && t == ir.Ptr:
		v = p.addConstant(ir.Inst{Op: ir.Zero, Type: t, Pos: ir.Pos(pos)})
	case k == tFiller && ir.Op(p.num) == ir.Zero && t != ir.Ptr && t.Lanes() == 0 && !t.IsAggregate():
		v = p.scalarConstant(t, pos, 0)
	case k == tFiller:
		v = p.addConstant(ir.Inst{Op: ir.Op(p.num), Type: t, Pos: ir.Pos(pos)})
	case (k == tFloat || k == tHexFloat) && t.IsFloat() && t.Lanes() == 0:
		low, high := p.floatBits(t)
		v = p.scalarConstant(t, pos, low, high)
	case (k == tInt || k == tHexInt) && isInt:
		v = p.scalarConstant(t, pos, wordsOf(p.bigInteger(), t.IntBits())...)
	default:
		p.enter()
		v = p.compoundConstant(t)
		p.leave()
		return v
	}
	p.next()
	return v
}

// globalID looks up the current token, whose address is taken.
func (p *Parser) globalID() ir.GlobalID {
	id := p.s.globalNames.find(&p.token)
	if id == absent {
		failAt(p.pos, "global %s is not defined or declared", p.spelling(p.pos))
	}
	if len(p.text) > len(intrinsicPrefix) && !p.numbered && string(p.text[:len(intrinsicPrefix)]) == intrinsicPrefix {
		failAt(p.pos, "the address of %s cannot be taken", p.spelling(p.pos))
	}
	return ir.GlobalID(id)
}

func (l *lexer) bigInteger() *big.Int {
	text := l.raw()
	if len(text) > maxDigits {
		failAt(l.pos, "this number is past the limit of %d digits", maxDigits)
	}
	n := new(big.Int)
	if l.tok == tInt {
		n.SetString(string(text), 10)
		return n
	}
	n.SetString(string(text[3:]), 16)
	if text[0] == 's' && n.Sign() != 0 { // the highest bit that is set is the sign
		n.Sub(n, powerOfTwo(n.BitLen()))
	}
	return n
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// truncated returns the low bits of n, as a number that is not negative.
func truncated(n *big.Int, width int) *big.Int {
	mask := powerOfTwo(width)
	return mask.And(n, mask.Sub(mask, big.NewInt(1)))
}

// wordsOf returns the low bits of n, lowest first. The last word is zero above them.
func wordsOf(n *big.Int, width int) []uint64 {
	words := make([]uint64, (width+63)/64)
	bytes := truncated(n, width).Bytes()
	for i := range bytes {
		words[i/8] |= uint64(bytes[len(bytes)-1-i]) << (i % 8 * 8)
	}
	return words
}

func (p *Parser) compoundConstant(t ir.Type) ir.Value {
	pos, mark := p.pos, len(p.operands)
	switch {
	case p.tok == tOp:
		return p.constantExpression(t)
	case p.tok == tBlockAddress && t == ir.Ptr:
		return p.blockAddress()
	case p.tok == tEquivalent && t == ir.Ptr:
		if p.next(); p.tok != tGlobal {
			p.expected("the name of a function")
		}
		p.equivalentPos = pos
		return p.constant(t)
	case p.accept(tNoCFI):
		return p.constant(t)
	case p.tok == tSplat && t.Lanes() != 0:
		p.next()
		p.expect('(')
		p.expectType(t.Scalar())
		lane := p.constant(t.Scalar())
		for range t.Lanes() {
			p.operands = append(p.operands, lane)
		}
		p.expect(')')
	case p.tok == tBytes:
		for _, c := range p.byteString(t) {
			p.operands = append(p.operands, p.intConstant(ir.I8, uint64(c), pos))
		}
	default:
		for i := 0; p.nextElement(t, i, pos); i++ {
			p.push(p.types.Elem(t, i))
		}
	}
	p.checkExpansion(len(p.f.Operands), pos)
	return p.addConstant(ir.Inst{Op: ir.Aggregate, Type: t, Args: p.popOperands(mark), Pos: ir.Pos(pos)})
}

func (p *Parser) expectType(want ir.Type) {
	pos := p.pos
	if t := p.anyType(); t != want {
		failAt(pos, "expected type %s, found %s", p.types.String(want), p.types.String(t))
	}
}

// byteString reads c"...", which has type t.
func (p *Parser) byteString(t ir.Type) []byte {
	pos := p.pos
	p.next()
	text := p.stringValue()
	if t.Kind() != ir.KindArray || p.types.Elem(t, 0) != ir.I8 || p.types.Len(t) != len(text) {
		failAt(pos, "this string has type [%d x i8], but %s is expected", len(text), p.types.String(t))
	}
	return text
}

// nextElement moves to the value of the i-th element of a constant of type t that
// starts at pos. If the constant ends instead, it moves past the end and returns false.
func (p *Parser) nextElement(t ir.Type, i, pos int) bool {
	opening, closing := "<", ">"
	switch {
	case t.Kind() == ir.KindArray:
		opening, closing = "[", "]"
	case t.Kind() == ir.KindStruct && p.types.Packed(t):
		opening, closing = "<{", "}>"
	case t.Kind() == ir.KindStruct:
		opening, closing = "{", "}"
	}
	n := p.types.Len(t)
	if i == 0 {
		for _, mark := range []byte(opening) {
			if n == 0 && !t.IsAggregate() || !p.accept(kind(mark)) {
				p.expected("a constant of type " + p.types.String(t))
			}
		}
	}
	if p.listContinues(i == 0, kind(closing[0])) {
		if i == n {
			failAt(p.pos, "too many elements for %s", p.types.String(t))
		}
		p.expectType(p.types.Elem(t, i))
		return true
	}
	for _, mark := range []byte(closing) {
		p.expect(kind(mark))
	}
	if i != n {
		failAt(pos, "too few elements for %s: found %d", p.types.String(t), i)
	}
	return false
}

// constantExpression reads any expression that some release of LLVM allowed.
func (p *Parser) constantExpression(t ir.Type) ir.Value {
	pos, mark := p.pos, len(p.operands)
	if op := ir.Op(p.num); op > ir.Select && (op < ir.GEP || op > ir.ShuffleVector) {
		p.expected("a constant of type " + p.types.String(t))
	}
	in := ir.Inst{Pos: ir.Pos(pos)}
	p.opcode(&in)
	if p.tok == tInRange {
		p.skipAttribute()
	}
	if p.tok != '(' { // most likely an operand is missing, and this is the next instruction
		p.seek(pos)
		p.expected("a constant of type " + p.types.String(t))
	}
	p.next()
	p.operation(&in)
	p.expect(')')
	in.Args = p.popOperands(mark)
	if in.Type != t {
		p.wrongType(pos, in.Type, t)
	}
	if err := p.f.CheckOperation(&in); err != nil {
		panic(err)
	}
	// With typed pointers, casts of one pointer to another are everywhere, and hide direct calls.
	if first := p.f.Args(&in)[0]; in.Op == ir.BitCast && p.f.Def(first).Type == t {
		return first
	}
	return p.addConstant(in)
}
