package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// metadataNode is an entry in the index of numbered metadata.
type metadataNode struct {
	pos      ir.Pos  // of the node, after any 'distinct'
	weights  ir.Span // in Source.weights, if it holds branch weights
	location int32   // 1 + its index in debugIndex.locations, or 0

	readAsFlag bool // so that a list of flags that repeats a long node stays linear
}

func (r *reader) outlineNode() {
	if r.plainNodes() {
		return
	}
	r.addName(&r.s.nodeNames)
	r.expect('=')
	r.accept(tDistinct)
	pos, first := r.pos, len(r.s.weights)
	r.s.weights = r.skipNode(r.s.weights)
	r.s.nodes = append(r.s.nodes, metadataNode{pos: ir.Pos(pos), weights: irread.Span(first, len(r.s.weights))})
}

func (r *reader) outlineNamedMetadata() {
	name := r.text
	r.next()
	switch r.expect('='); string(name) {
	case "llvm.module.flags":
		r.moduleFlags = append(r.moduleFlags, r.pos)
	case "llvm.dbg.cu":
		r.s.debug.unitLists = append(r.s.debug.unitLists, r.pos)
	}
	r.skipNode(nil)
}

// skipNode moves past !{...} or !Name(...). If the node holds branch weights, it appends them.
func (l *lexer) skipNode(weights []uint32) []uint32 {
	opening := kind('{')
	if l.accept(tMetaName) {
		opening = '('
	} else if !l.accept('!') {
		l.expected("metadata")
	}
	if l.tok != opening {
		l.expectedMark(opening)
	}
	open := l.token
	if opening == '{' {
		l.next()
		weights = l.branchWeights(weights)
	}
	l.token = open
	l.skipGroup()
	return weights
}

func (l *lexer) acceptMetaString(text string) bool {
	return l.accept('!') && l.tok == tString && string(l.text) == text && l.accept(tString)
}

func (l *lexer) branchWeights(weights []uint32) []uint32 {
	if !l.acceptMetaString("branch_weights") {
		return weights
	}
	for l.accept(',') {
		if l.accept(tType) && l.tok == tInt {
			weights = append(weights, max(uint32(l.num), 1))
			l.next()
		} else if !l.acceptMetaString("expected") {
			break
		}
	}
	return weights
}

// nodeReference reads !N.
func (p *Parser) nodeReference() *metadataNode {
	id := p.s.nodeNames.findNumber(p.num)
	if id == absent {
		failAt(p.pos, "metadata %s is not defined", p.spelling(p.pos))
	}
	p.next()
	return &p.s.nodes[id]
}

// attachment reads a name and a node, and returns the node's branch weights, if any.
func (p *Parser) attachment() []uint32 {
	p.next()
	if p.tok == tMetaNum {
		w := p.nodeReference().weights
		return p.s.weights[w.Start:][:w.Len]
	}
	p.accept(tDistinct)
	return p.skipNode(nil)
}

// globalAttachment reads an attachment of a function or a variable.
func (p *Parser) globalAttachment(g *ir.Global) {
	if irread.Attach(g, string(p.text), p.pos); string(p.text) == "dbg" {
		p.next()
		p.attachToGlobal(g)
	} else {
		p.attachment()
	}
}

// instructionAttachments reads the attachments after an instruction, whose edges are succs.
func (p *Parser) instructionAttachments(succs []ir.Succ) {
	for p.tok == tMetaName || p.accept(',') {
		if p.tok != tMetaName {
			p.expected("a metadata attachment")
		}
		if p.debug != nil && p.debugAttachment() {
			continue
		}
		if weights := p.attachment(); len(weights) == len(succs) {
			for i := range succs {
				succs[i].Weight = weights[i]
			}
		}
	}
}

// metadataArgument moves past what follows the type 'metadata' in a call.
func (p *Parser) metadataArgument() {
	for p.tok != ',' && p.tok != ')' && p.tok != tEOF {
		p.skip()
	}
}

// readModuleFlags looks at the flags that bear on code, in the list at pos.
func (r *reader) readModuleFlags(pos int) {
	r.seek(pos)
	r.expect('!')
	r.expect('{')
	for first := true; r.listContinues(first, '}'); first = false {
		if r.tok != tMetaNum {
			r.expected("the number of a metadata node")
		}
		if node := r.nodeReference(); !node.readAsFlag {
			node.readAsFlag = true
			r.moduleFlag(int(node.pos))
		}
	}
	r.expect('}')
}

// moduleFlag reads !{i32 behaviour, !"name", value}.
func (r *reader) moduleFlag(pos int) {
	l := lexer{src: r.src}
	l.seek(pos)
	for _, k := range []kind{'!', '{', tType, tInt, ',', '!'} {
		if !l.accept(k) {
			l.expected("a module flag")
		}
	}
	name := string(l.stringValue())
	l.expect(',')
	l.next() // a type, or the '!' before a string
	irread.SetModuleFlag(r.s.Module, name, pos, l.count, func() string { return string(l.stringValue()) })
}
