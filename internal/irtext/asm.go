package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
)

func (l *lexer) asmText() ir.AsmText {
	if l.tok != tString {
		l.expected("a string")
	}
	text := ir.AsmText{Pos: ir.Pos(l.pos + 1), Written: string(l.src[l.pos+1 : l.end-1])}
	text.Text = string(l.stringValue())
	return text
}

func (p *Parser) inlineAsm() ir.Asm {
	p.next()
	p.accept(tSideEffect)
	asm := ir.Asm{AlignStack: p.accept(tAlignStack), Intel: p.accept(tIntelDialect)}
	if p.tok == tUnwind {
		refuse(p.pos, "asm unwind")
	}
	asm.AsmText = p.asmText()
	p.expect(',')
	asm.Constraints = string(p.stringValue())
	return asm
}

// namedRegister reads the arguments of llvm.read_register or llvm.write_register, and makes inline assembly of the call.
func (p *Parser) namedRegister(in *ir.Inst) {
	p.expect('(')
	if pos := p.pos; p.anyType() != metadataType {
		failAt(pos, "the first argument must be metadata that names a register")
	}
	node := p.lexer
	if p.tok == tMetaNum {
		node.seek(int(p.nodeReference().pos))
	} else {
		p.skipNode(nil)
	}
	for _, mark := range []kind{'!', '{', '!'} {
		node.expect(mark)
	}
	asm := ir.Asm{AsmText: ir.AsmText{Pos: in.Pos}, Register: string(node.stringValue()), Constraints: "=r"}
	if asm.Register == "" {
		failAt(int(in.Pos), "the register has no name")
	}
	if in.Type == ir.Void {
		p.expect(',')
		t, _ := p.parameter()
		p.push(t)
		asm.Constraints = "r"
	}
	p.expect(')')
	p.callAttributes()
	in.Op, in.Imm, p.f.Asms = ir.CallAsm, int64(len(p.f.Asms)), append(p.f.Asms, asm)
}

// asmEdges reads what follows the call of a callbr, and adds the terminator.
func (p *Parser) asmEdges(pos int, block ir.BlockID) {
	if p.f.Insts[len(p.f.Insts)-1].Op != ir.CallAsm {
		refuse(pos, "callbr of anything but inline assembly")
	}
	p.expectWord(tTo, "to")
	p.successor()
	p.expect('[')
	for first := true; p.listContinues(first, ']'); first = false {
		p.successor()
	}
	p.expect(']')
	p.f.Insts = append(p.f.Insts, ir.Inst{Op: ir.CallBr, Pos: ir.Pos(pos), Block: block})
}

// elementAlign returns 1 + log2 of the size of the integer that an argument's elementtype names, or else 0.
func (p *Parser) elementAlign() uint8 {
	for _, t := range p.elements {
		if t.Kind() == ir.KindInt || t == ir.Ptr {
			return 1 + log2(p.types.Size(t))
		}
	}
	return 0
}
