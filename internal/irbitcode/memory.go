package irbitcode

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

func (p *Parser) alloca(in *ir.Inst) valueType {
	// The alignment is split round the marks.
	const lowAlign, inAlloca, typeIsOfValue, swiftError, highAlignShift = 31, 1 << 5, 1 << 6, 1 << 7, 8
	in.Op = ir.Alloca
	p.SetAllocated(in, p.sizedType().Type)
	countType := p.sizedType()
	p.push(p.ofType(uint32(p.take()), countType))
	marks := p.take()
	switch {
	case marks&inAlloca != 0:
		irread.Refuse(p.pos, "inalloca")
	case marks&swiftError != 0:
		irread.Refuse(p.pos, "swifterror")
	case marks&typeIsOfValue == 0:
		damaged(p.pos, "an alloca has no type")
	}
	in.Align = p.alignment(marks&lowAlign|marks>>highAlignShift&7<<5, in.Align)
	return p.pointerInto(p.optional())
}

func (p *Parser) load(in *ir.Inst) valueType {
	p.push(p.typed())
	t := p.sizedType()
	in.Op = ir.Load
	if p.alignmentAndVolatile(in, t.Type); p.code == instAtomicLoad {
		in.Op, in.Imm = ir.AtomicLoad, p.orderingAndScope().Imm()
	}
	return t
}

func (p *Parser) store(in *ir.Inst) {
	address := p.typed()
	t := p.push(p.typed())
	p.push(address)
	in.Op = ir.Store
	if p.alignmentAndVolatile(in, t.Type); p.code == instAtomicStore {
		in.Op, in.Imm = ir.AtomicStore, p.orderingAndScope().Imm()
		slices.Reverse(p.Operands)
	}
}

func (p *Parser) alignmentAndVolatile(in *ir.Inst, t ir.Type) {
	if encoded := p.take(); encoded != 0 {
		in.Align = p.alignment(encoded, 0)
	} else {
		in.Align = irread.Log2(p.Types.Align(t))
	}
	p.volatile(in)
}

func (p *Parser) volatile(in *ir.Inst) {
	if p.take() != 0 {
		in.Flags |= ir.Volatile
	}
}

func (p *Parser) ordering() ir.Ordering { return *entry(&p.cursor, orderings, p.take()-1, "ordering") }

func (p *Parser) orderingAndScope() ir.Atomic {
	const singleThread = 0
	order := p.ordering()
	return ir.Atomic{Order: order, SingleThread: p.take() == singleThread}
}

func (p *Parser) atomicUpdate(in *ir.Inst) valueType {
	p.push(p.typed())
	t := p.push(p.typed())
	update := *entry(&p.cursor, updates, p.take(), "operation of atomicrmw")
	p.volatile(in)
	a := p.orderingAndScope()
	a.Update = update
	in.Op, in.Imm, in.Align = ir.AtomicRMW, a.Imm(), p.alignment(p.optional(), p.UpdateAlign(t.Type))
	return t
}

func (p *Parser) compareExchange(in *ir.Inst) valueType {
	p.push(p.typed())
	t := p.push(p.typed())
	p.push(p.untyped(t))
	p.volatile(in)
	a := p.orderingAndScope()
	a.Failure = p.ordering()
	p.take() // weak
	in.Op, in.Imm, in.Align = ir.CmpXchg, a.Imm(), p.alignment(p.optional(), p.UpdateAlign(t.Type))
	return valueType{p.Types.Struct([]ir.Type{t.Type, ir.I1}, false), max(t.segment, 0)}
}
