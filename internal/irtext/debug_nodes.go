package irtext

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// nodeReader decodes debug metadata. It has a Parser of its own, so that it can serve in the midst of a body.
type nodeReader struct {
	*Parser
	words    *debuginfo.Words
	location debuginfo.Node
}

func (s *Source) newNodeReader() *nodeReader {
	return &nodeReader{Parser: s.newParser(s.Module.Types.Extend()), words: debuginfo.Vocabulary()}
}

// Enter has nothing to do, for in text no node belongs to a body.
func (*nodeReader) Enter(int) {}

// nodeID reads the number of a node, or moves past one that is written in place.
func (p *Parser) nodeID() debuginfo.ID {
	if p.tok == tMetaNum {
		id := p.nodeNumbered(p.num, p.pos)
		p.next()
		return id
	}
	p.accept(tDistinct)
	id := debuginfo.Inline | debuginfo.ID(p.pos)
	p.skipNode(nil)
	return id
}

func (p *Parser) nodeNumbered(number uint64, pos int) debuginfo.ID {
	id := p.s.nodeNames.findNumber(number)
	if id == absent {
		failAt(pos, "metadata %s is not defined", p.spelling(pos))
	}
	return debuginfo.ID(id + 1)
}

func (r *nodeReader) placeOf(id debuginfo.ID) int {
	if id&debuginfo.Inline != 0 {
		return int(id &^ debuginfo.Inline)
	}
	return int(r.s.nodes[id-1].pos)
}

func (r *nodeReader) Location(id debuginfo.ID) debuginfo.Location {
	if at, ok := r.s.plainLocation(id); ok {
		return at
	}
	n := &r.location
	if r.Read(id, n); n.Kind != debuginfo.SourceLocation {
		failAt(int(n.Pos), "this node must be a !DILocation")
	}
	return debuginfo.Location{
		Line: uint32(n.Number(debuginfo.Line)), Column: uint32(n.Number(debuginfo.Column)),
		Scope: n.Ref(debuginfo.Scope), InlinedAt: n.Ref(debuginfo.InlinedAt),
	}
}

func (r *nodeReader) Read(id debuginfo.ID, n *debuginfo.Node) {
	pos := r.placeOf(id)
	name := r.src[pos+1 : r.span(pos+1, inName)]
	if len(name) == 0 {
		if n.Reset(debuginfo.Tuple, pos); r.at(pos+1) != '{' || !r.plainTuple(n, pos+1) {
			r.seek(pos + 1)
			r.tuple(n)
		}
		return
	}
	n.Reset(kindOfNode(name), pos)
	switch r.seek(pos + 1 + len(name)); n.Kind {
	case debuginfo.Other:
		return
	case debuginfo.Expression:
		for r.next(); r.listContinues(len(n.Parts) == 0, ')'); r.next() {
			n.Parts = append(n.Parts, r.numberOrWord())
		}
		r.expectEndOfNode(')')
		return
	case debuginfo.GlobalVariable:
		n.Set(debuginfo.IsDefinition, debuginfo.IsNumber, 1)
	}
	r.fields(n)
	if n.Kind == debuginfo.Subprogram && n.Form(debuginfo.SubprogramFlags) == debuginfo.Absent {
		gatherOldFlags(n)
	}
}

// gatherOldFlags serves text from before LLVM 8, which has a field for each of a subprogram's flags.
func gatherOldFlags(n *debuginfo.Node) {
	flags := n.Number(debuginfo.IsLocal)*debuginfo.SubprogramLocal | n.Number(debuginfo.Encoding)
	if n.Form(debuginfo.IsDefinition) == debuginfo.Absent || n.Number(debuginfo.IsDefinition) != 0 {
		flags |= debuginfo.SubprogramDefinition
	}
	n.Set(debuginfo.SubprogramFlags, debuginfo.IsNumber, flags)
}

func (r *nodeReader) expectEndOfNode(mark kind) {
	if r.tok != mark {
		r.expectedMark(mark)
	}
}

func (r *nodeReader) tuple(n *debuginfo.Node) {
	for r.next(); r.listContinues(len(n.Parts) == 0, '}'); {
		var part debuginfo.ID
		if r.atNode() {
			part = r.nodeID()
		} else {
			r.typedValue()
		}
		n.Parts = append(n.Parts, uint64(part))
	}
	r.expectEndOfNode('}')
}

func (l *lexer) atNode() bool {
	return l.tok == tMetaNum || l.tok == tMetaName || l.tok == tDistinct || l.tok == '!' && l.at(l.end) != '"'
}

// fields reads the list that opens at the current token.
func (r *nodeReader) fields(n *debuginfo.Node) {
	for first := true; ; first = false {
		if end := r.plainFields(n, r.end); end < 0 {
			return
		} else if r.seek(end); first && r.tok == ')' {
			return
		}
		if r.tok != tLabel {
			r.expected("the name of a field")
		}
		f := fieldNamed(r.text)
		r.next()
		if r.fieldValue(n, f); r.tok != ',' {
			r.expectEndOfNode(')')
			return
		}
	}
}

func (r *nodeReader) fieldValue(n *debuginfo.Node, f debuginfo.Field) {
	switch {
	case f == debuginfo.Unread:
		r.metadataArgument()
	case r.atNode():
		n.Set(f, debuginfo.IsNode, uint64(r.nodeID()))
	case r.accept('!'), r.tok == tString:
		n.SetText(f, r.stringValue())
	case r.accept(tNull):
	case r.tok == tInt && f == debuginfo.Value:
		words := irread.WordsOf(r.bigInteger(), 128)
		n.SetConstant(f, words[0], words[1], 128)
		n.Width = 0
		r.next()
	case r.tok == tInt || r.tok == tWord || r.tok == tBool:
		value := r.numberOrWord()
		for r.next(); r.accept('|'); r.next() {
			value |= r.numberOrWord()
		}
		n.Set(f, debuginfo.IsNumber, value)
	default:
		t, v := r.typedValue()
		if v.tok == tGlobal {
			n.Set(f, debuginfo.IsGlobal, uint64(r.globalOf(&v)))
		} else {
			low, high, width := r.bitsOf(t, &v)
			n.SetConstant(f, low, high, width)
		}
	}
}

// numberOrWord returns what the current token stands for.
func (r *nodeReader) numberOrWord() uint64 {
	if r.tok == tInt {
		return r.num
	}
	value, known := r.words.Find(r.raw())
	if !known {
		r.expected("a number, or a word of debug information that is known")
	}
	return value
}

// typedValue moves past a type and a value in metadata. It returns the type if that is one word,
// and the last token, which for a value in brackets is the opening one.
func (l *lexer) typedValue() (t ir.Type, last token) {
	if l.tok == tType {
		t = ir.Type(l.num)
	}
	for l.tok != ',' && l.tok != ')' && l.tok != '}' && l.tok != tEOF {
		last = l.token
		l.skip()
	}
	return t, last
}

func (p *Parser) globalOf(name *token) ir.GlobalID {
	id := p.s.globalNames.find(name)
	if id == absent {
		failAt(name.pos, "global %s is not defined or declared", p.spelling(name.pos))
	}
	return ir.GlobalID(id)
}

// bitsOf returns a token as a number of type t, or else the width 0.
func (p *Parser) bitsOf(t ir.Type, v *token) (low, high uint64, width int) {
	isInt := t.IsScalarInt() && (v.tok == tInt || v.tok == tBool)
	switch {
	case v.tok == tNull:
		return 0, 0, p.Types.Bits(ir.Ptr)
	case isInt && t.IntBits() <= 64:
		return v.num, 0, t.IntBits()
	case isInt && t.IntBits() <= 128:
		words := irread.WordsOf((&lexer{src: p.src, token: *v}).bigInteger(), 128)
		return words[0], words[1], t.IntBits()
	case t.IsFloat() && (v.tok == tFloat || v.tok == tHexFloat):
		after := p.token
		p.token = *v
		low, high = p.floatBits(t)
		p.token = after
		return low, high, p.Types.Bits(t)
	}
	return 0, 0, 0
}
