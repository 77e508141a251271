package irbitcode

import (
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// Constants share their parts in bitcode but not in a Func or an initialiser, so a short file can stand
// for exponentially many. A body, or all initialisers together, may have this many parts, and one for each bit.
const freeParts = 1 << 23

func (p *Parser) spend(parts int) {
	if p.budget -= int64(parts); p.budget < 0 {
		p.overspent()
	}
}

//go:noinline
func (p *Parser) overspent() {
	irread.FailAt(p.pos, "the constants here are past the limit of %d more parts than the bitcode has bits", freeParts)
}

// constant adds a constant to the function. Each use has its own copy, as it has in text.
func (p *Parser) constant(id uint64) operand {
	c, table := p.lookUp(id)
	return p.makeConstant(c, table)
}

func (p *Parser) makeConstant(c *value, table *valueTable) operand {
	if p.spend(1); c.kind == constInteger && c.IsScalarInt() && c.IntBits() <= 64 {
		return operand{p.IntConstant(c.Type, c.n, p.pos), c.valueType}
	}
	in := ir.Inst{Type: c.Type, Pos: ir.Pos(p.pos)}
	switch p.checkSized(c.Type); c.kind {
	case constInteger:
		return operand{p.splat(p.ScalarConstant(c.Scalar(), p.pos, c.n), c.Type), c.valueType}
	case constWide:
		p.spend(p.Types.Bits(c.Scalar()) / 64)
		return operand{p.splat(p.ScalarConstant(c.Scalar(), p.pos, table.wordsOf(c)...), c.Type), c.valueType}
	case globalValue:
		in.Op, in.Imm = ir.GlobalAddr, int64(c.n)
	case constNull:
		in.Op = ir.Zero
	case constUndef:
		in.Op = ir.Undef
	case constPoison:
		in.Op = ir.Poison
	case localValue:
		damaged(p.pos, "an instruction or a parameter stands for a constant")
	case reservedValue:
		irread.FailAt(p.pos, "the address of %s cannot be taken", Spell(&p.s.Module.Globals[c.n]))
	default:
		p.enter()
		rest := p.ops
		v := p.compoundConstant(c, table, in)
		p.ops = rest
		p.leave()
		p.checkType(p.F.Def(v).Type, c.Type)
		return operand{v, c.valueType}
	}
	return operand{p.AddConstant(in), c.valueType}
}

// splat returns lane, or if t is a vector, one that repeats it.
func (p *Parser) splat(lane ir.Value, t ir.Type) ir.Value {
	if t.Lanes() == 0 {
		return lane
	}
	mark := len(p.Operands)
	p.spend(t.Lanes())
	for range t.Lanes() {
		p.Operands = append(p.Operands, lane)
	}
	return p.AddAggregate(t, mark, p.pos)
}

// compoundConstant makes a constant that has parts. It puts the constant's operands in the place of the record's.
func (p *Parser) compoundConstant(c *value, table *valueTable, in ir.Inst) ir.Value {
	mark := len(p.Operands)
	if c.kind == constData {
		element, content := p.Types.Elem(c.Type, 0), table.bytesOf(c)
		size := int(p.Types.Size(element))
		for p.spend(len(content) / size); len(content) > 0; content = content[size:] {
			var word [8]byte
			copy(word[:], content[:size])
			p.Operands = append(p.Operands, p.ScalarConstant(element, p.pos, binary.LittleEndian.Uint64(word[:])))
		}
		return p.AddAggregate(c.Type, mark, p.pos)
	}
	switch p.ops = table.wordsOf(c); c.kind {
	case constAggregate:
		for i := range int(c.length) {
			p.checkType(p.pushConstant().Type, p.Types.Elem(c.Type, i))
		}
		return p.AddAggregate(c.Type, mark, p.pos)
	case constEquivalent, constNoCFI:
		p.take()
		p.sawEquivalent = p.sawEquivalent || c.kind == constEquivalent
		return p.constant(p.take()).value
	case constBlockAddress:
		return p.blockAddress()
	case constAsm, constUntypedAsm:
		irread.FailAt(p.pos, "inline assembly can only be called")
	case constSigned, constSignedLater:
		irread.Refuse(p.pos, "ptrauth")
	}
	p.expression(&in, c.kind)
	return p.AddExpression(&in, mark)
}

// pushConstant takes the number of a constant.
func (p *Parser) pushConstant() valueType {
	o := p.constant(p.take())
	p.Operands = append(p.Operands, o.value)
	return o.valueType
}

// pushTypedConstant takes the numbers of a type and a constant. The constant has its own type anyway.
func (p *Parser) pushTypedConstant() valueType {
	p.take()
	return p.pushConstant()
}

// expression reads the operands of any constant expression that some release from 14 on wrote.
func (p *Parser) expression(in *ir.Inst, kind uint8) {
	switch kind {
	case constBinary:
		operation := p.take()
		p.pushConstant()
		p.pushConstant()
		p.binary(in, operation)
	case constUnary:
		operation := p.take()
		p.pushConstant()
		p.unary(in, operation)
	case constCast:
		in.Op = *entry(&p.cursor, casts, p.take(), "cast")
		p.pushTypedConstant()
	case constCompare:
		t := p.pushTypedConstant()
		p.pushConstant()
		p.comparison(in, t.Type)
	case constSelect:
		in.Op = ir.Select
		p.pushConstant()
		p.pushConstant()
		p.pushConstant()
	case constExtractElement:
		in.Op = ir.ExtractElement
		p.pushTypedConstant()
		p.pushTypedConstant()
	case constInsertElement:
		in.Op = ir.InsertElement
		p.pushConstant()
		p.pushConstant()
		p.pushTypedConstant()
	case constShuffle, constResizeShuffle:
		if kind == constResizeShuffle {
			p.take()
		}
		t := p.pushConstant()
		p.pushConstant()
		p.shuffle(in, t.Type, p.take())
	case constPlainGEP, constInBoundsGEP, constIndexedGEP, constRangedGEP, constGEP:
		p.constantElementPointer(in, kind)
	default:
		p.unknown(p.pos, "the kind of constant", uint64(kind))
	}
}

func (p *Parser) constantElementPointer(in *ir.Inst, kind uint8) {
	t := p.anyType().Type
	switch in.Op = ir.GEP; kind {
	case constInBoundsGEP:
		in.Flags = ir.InBounds
	case constIndexedGEP: // the index that is inrange is above the flag
		setFlags(in, p.take()&1)
	case constGEP:
		setFlags(in, p.take())
	case constRangedGEP:
		setFlags(in, p.take())
		p.skipRange(p.take())
	}
	p.BeginGEP(in, p.pushTypedConstant().Type)
	for first := true; len(p.ops) > 0; first = false {
		p.take()
		t = p.constantIndex(in, t, first, p.take())
	}
	p.EndGEP(in)
}

// constantIndex applies an index of a getelementptr to the type t, and returns the type that it selects.
func (p *Parser) constantIndex(in *ir.Inst, t ir.Type, first bool, id uint64) ir.Type {
	c, table := p.lookUp(id)
	if !c.IsScalarInt() || c.Type == ir.I1 || c.kind != constInteger && c.kind != constWide {
		return p.index(in, t, first, p.makeConstant(c, table))
	}
	n := c.n
	if p.spend(1); c.kind == constWide {
		n = table.words[n]
	}
	i := irread.SignExtend(n, c.IntBits())
	if !first && t.Kind() == ir.KindStruct {
		p.checkType(c.Type, ir.I32)
		return p.StepIntoField(in, t, i, p.pos)
	}
	t, stride := p.StepIntoElement(t, first, p.pos)
	in.Imm += stride * i
	return t
}
