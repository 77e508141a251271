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
	name := string(node.stringValue())
	if in.Type == ir.Void {
		p.expect(',')
		t, _ := p.parameter()
		p.push(t)
	}
	p.expect(')')
	p.callAttributes()
	p.AccessRegister(in, name)
}

// asmEdges reads what follows the call of a callbr, and adds the terminator.
func (p *Parser) asmEdges(pos int, block ir.BlockID) {
	p.AddCallBr(pos, block)
	p.expectWord(tTo, "to")
	p.successor()
	p.expect('[')
	for first := true; p.listContinues(first, ']'); first = false {
		p.successor()
	}
	p.expect(']')
}
