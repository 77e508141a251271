package irtext

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// atomicAccess reads what follows 'load atomic' or 'store atomic'.
func (p *Parser) atomicAccess(in *ir.Inst) {
	p.volatileFlag(in)
	if in.Op == ir.Load {
		in.Op, in.Type = ir.AtomicLoad, p.sizedType()
		p.pushNext()
	} else {
		in.Op = ir.AtomicStore
		p.pushTyped()
		p.pushNext()
		slices.Reverse(p.Operands)
	}
	in.Imm = p.scopeAndOrdering().Imm()
	p.expect(',')
	p.expectWord(tAlign, "align")
	in.Align = p.alignment()
}

func (p *Parser) volatileFlag(in *ir.Inst) {
	if p.tok == tFlag && ir.Flags(p.num) == ir.Volatile {
		in.Flags |= ir.Volatile
		p.next()
	}
}

func (p *Parser) atomicUpdate(in *ir.Inst) {
	update := ir.Update(0)
	for update < ir.NumUpdates && string(p.raw()) != update.String() {
		update++
	}
	if update == ir.NumUpdates {
		p.expected("an operation of atomicrmw")
	}
	p.next()
	p.pushTyped()
	in.Type = p.pushNext()
	a := p.scopeAndOrdering()
	a.Update = update
	in.Imm, in.Align = a.Imm(), p.updateAlignment(in.Type)
}

func (p *Parser) compareExchange(in *ir.Inst) {
	if p.tok == tLinkage && string(p.raw()) == "weak" {
		p.next()
	}
	p.volatileFlag(in)
	p.pushTyped()
	t := p.pushNext()
	p.pushNext()
	a := p.scopeAndOrdering()
	a.Failure = p.ordering()
	in.Type, in.Imm, in.Align = p.Types.Struct([]ir.Type{t, ir.I1}, false), a.Imm(), p.updateAlignment(t)
}

// updateAlignment reads the optional alignment of an atomicrmw or a cmpxchg, which is otherwise the size of its type.
func (p *Parser) updateAlignment(t ir.Type) uint8 {
	if !p.more() {
		return p.UpdateAlign(t)
	}
	p.expectWord(tAlign, "align")
	return p.alignment()
}

func (p *Parser) scopeAndOrdering() (a ir.Atomic) {
	if p.accept(tSyncScope) {
		p.expect('(')
		a.SingleThread = string(p.stringValue()) == "singlethread"
		p.expect(')')
	}
	a.Order = p.ordering()
	return a
}

func (p *Parser) ordering() ir.Ordering {
	order := ir.Ordering(p.num)
	if !p.accept(tOrdering) {
		p.expected("an ordering, such as seq_cst")
	}
	return order
}
