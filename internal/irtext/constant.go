package irtext

import (
	"math/big"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// maxDigits is more than the widest integer needs. Converting digits takes quadratic time.
const maxDigits = 10_000

// constant reads a constant of type t.
func (p *Parser) constant(t ir.Type) ir.Value {
	var v ir.Value
	pos := p.pos
	isInt := t.Kind() == ir.KindInt && t.Lanes() == 0
	switch k := p.tok; {
	case k == tInt && isInt && t.IntBits() <= 64, k == tBool && t == ir.I1:
		v = p.IntConstant(t, p.num, pos)
	case k == tGlobal && t == ir.Ptr:
		v = p.AddConstant(ir.Inst{Op: ir.GlobalAddr, Type: t, Imm: int64(p.globalID()), Pos: ir.Pos(pos)})
	case k == tNull && t == ir.Ptr:
		v = p.AddConstant(ir.Inst{Op: ir.Zero, Type: t, Pos: ir.Pos(pos)})
	case k == tFiller && ir.Op(p.num) == ir.Zero && t != ir.Ptr && t.Lanes() == 0 && !t.IsAggregate():
		v = p.ScalarConstant(t, pos, 0)
	case k == tFiller:
		v = p.AddConstant(ir.Inst{Op: ir.Op(p.num), Type: t, Pos: ir.Pos(pos)})
	case (k == tFloat || k == tHexFloat) && t.IsFloat() && t.Lanes() == 0:
		low, high := p.floatBits(t)
		v = p.ScalarConstant(t, pos, low, high)
	case (k == tInt || k == tHexInt) && isInt:
		v = p.ScalarConstant(t, pos, irread.WordsOf(p.bigInteger(), t.IntBits())...)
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
	if len(p.text) > len(irread.IntrinsicPrefix) && !p.numbered && string(p.text[:len(irread.IntrinsicPrefix)]) == irread.IntrinsicPrefix {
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
		n.Sub(n, irread.PowerOfTwo(n.BitLen()))
	}
	return n
}

func (p *Parser) compoundConstant(t ir.Type) ir.Value {
	pos, mark := p.pos, len(p.Operands)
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
			p.Operands = append(p.Operands, lane)
		}
		p.expect(')')
	case p.tok == tBytes:
		for _, c := range p.byteString(t) {
			p.Operands = append(p.Operands, p.IntConstant(ir.I8, uint64(c), pos))
		}
	default:
		for i := 0; p.nextElement(t, i, pos); i++ {
			p.push(p.Types.Elem(t, i))
		}
	}
	return p.AddAggregate(t, mark, pos)
}

func (p *Parser) expectType(want ir.Type) {
	pos := p.pos
	if t := p.anyType(); t != want {
		failAt(pos, "expected type %s, found %s", p.Types.String(want), p.Types.String(t))
	}
}

// byteString reads c"...", which has type t.
func (p *Parser) byteString(t ir.Type) []byte {
	pos := p.pos
	p.next()
	text := p.stringValue()
	if t.Kind() != ir.KindArray || p.Types.Elem(t, 0) != ir.I8 || p.Types.Len(t) != len(text) {
		failAt(pos, "this string has type [%d x i8], but %s is expected", len(text), p.Types.String(t))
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
	case t.Kind() == ir.KindStruct && p.Types.Packed(t):
		opening, closing = "<{", "}>"
	case t.Kind() == ir.KindStruct:
		opening, closing = "{", "}"
	}
	n := p.Types.Len(t)
	if i == 0 {
		for _, mark := range []byte(opening) {
			if n == 0 && !t.IsAggregate() || !p.accept(kind(mark)) {
				p.expected("a constant of type " + p.Types.String(t))
			}
		}
	}
	if p.listContinues(i == 0, kind(closing[0])) {
		if i == n {
			failAt(p.pos, "too many elements for %s", p.Types.String(t))
		}
		p.expectType(p.Types.Elem(t, i))
		return true
	}
	for _, mark := range []byte(closing) {
		p.expect(kind(mark))
	}
	if i != n {
		failAt(pos, "too few elements for %s: found %d", p.Types.String(t), i)
	}
	return false
}

// constantExpression reads any expression that some release of LLVM allowed.
func (p *Parser) constantExpression(t ir.Type) ir.Value {
	pos, mark := p.pos, len(p.Operands)
	if op := ir.Op(p.num); op > ir.Select && (op < ir.GEP || op > ir.ShuffleVector) {
		p.expected("a constant of type " + p.Types.String(t))
	}
	in := ir.Inst{Pos: ir.Pos(pos)}
	p.opcode(&in)
	if p.tok == tInRange {
		p.skipAttribute()
	}
	if p.tok != '(' { // most likely an operand is missing, and this is the next instruction
		p.seek(pos)
		p.expected("a constant of type " + p.Types.String(t))
	}
	p.next()
	p.operation(&in)
	p.expect(')')
	if in.Type != t {
		p.wrongType(pos, in.Type, t)
	}
	return p.AddExpression(&in, mark)
}
