package irtext

import "github.com/llc-go/llc-go/internal/ir"

// All pointers have one type, since every address space is the one flat memory. x86's segments
// are the exception, so there the parser notes which operands had such a type as it was written.

// segmentOperand is an operand that points into a segment.
type segmentOperand struct {
	pos, index int
	space      int64
}

// addressSpace reads addrspace(N), and returns N.
func (p *Parser) addressSpace() (space int64) {
	const firstSized, lastSized = 270, 272
	pos := p.pos
	p.next()
	if p.expect('('); !p.accept(tString) { // a name stands for one of the layout's own, which are all 0
		space = p.count()
	}
	if p.expect(')'); p.types.Layout.Segments && space >= firstSized && space <= lastSized {
		refuse(pos, "an address space of pointers with their own size")
	}
	return space
}

// pointerSpace reads the address space of a pointer type.
func (p *Parser) pointerSpace() {
	pos := p.pos
	space := p.addressSpace()
	if !p.types.Layout.Segments || space < ir.FirstSegment || space > ir.LastSegment {
		return
	}
	after := p.lexer
	switch after.accept('*'); {
	case after.tok == '>':
		refuse(pos, "a vector of pointers into a segment")
	case p.depth > 0, after.tok == ',', after.tok == '*', after.tok == '(', after.tok == tAddrSpace: // it is no operand's type
	default:
		p.segments = append(p.segments, segmentOperand{pos, len(p.operands), space})
	}
}

// useSegments makes an intrinsic of an access to a segment, whose operands are still on the stack.
func (p *Parser) useSegments(in *ir.Inst) {
	var spaces [2]int64
	anyOperand := false
	for _, s := range p.segments {
		if s.pos < int(in.Pos) || s.pos > p.pos { // left by a phi or a global
			continue
		}
		if anyOperand = true; s.index < len(spaces) {
			spaces[s.index] = s.space
		}
	}
	p.segments = p.segments[:0]
	become := func(id ir.Intrinsic, spaces ...int64) {
		in.Op, in.Imm = ir.CallIntrinsic, int64(id)
		for _, space := range spaces {
			p.operands = append(p.operands, p.intConstant(ir.I32, uint64(space), int(in.Pos)))
		}
	}
	switch id := ir.Intrinsic(in.Imm); {
	case !anyOperand:
	case in.Op == ir.Load && spaces[0] != 0:
		become(ir.SegmentLoad, spaces[0])
	case in.Op == ir.Store && spaces[1] != 0:
		become(ir.SegmentStore, spaces[1])
	case in.Op == ir.CallIntrinsic && id == ir.MemCpy:
		become(ir.SegmentCopy, spaces[0], spaces[1])
	case in.Op == ir.AtomicStore && spaces[1] == 0:
	case in.Op == ir.CallIntrinsic && id >= ir.MemCpy && id <= ir.DebugTrap, in.Op == ir.CallAsm, in.Op == ir.AtomicStore,
		in.Op.IsAtomic() && spaces[0] != 0:
		refuse(int(in.Pos), "an access to a segment other than a plain load, a plain store or memcpy")
	}
}
