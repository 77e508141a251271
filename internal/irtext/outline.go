package irtext

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// outline enters every name of the top level, and reads what does not depend on types.
func (r *reader) outline() {
	r.seek(len(r.src) - len(bytes.TrimPrefix(r.src, byteOrderMark)))
	for r.tok != tEOF {
		r.Poll.Step()
		switch start := r.pos; r.tok {
		case tGlobal:
			g := r.addGlobal(start)
			r.expect('=')
			r.skipDefinition()
			g.end = r.pos
		case tDefine, tDeclare:
			r.outlineFunction()
		case tLocal:
			r.addName(&r.s.typeNames)
			r.expect('=')
			r.expectWord(tTypeDef, "type")
			start = r.pos
			r.skipDefinition()
			r.s.namedTypes = append(r.s.namedTypes, namedType{extent: extent{start, r.pos}})
		case tMetaNum:
			r.outlineNode()
		case tMetaName:
			r.outlineNamedMetadata()
		case tAttributes:
			r.attributeGroup()
		case tComdatName:
			r.comdatDefinition()
		case tTarget, tSourceFile, tModule:
			r.moduleProperty()
		case tSummary, tUseListOrder:
			r.next()
			r.accept('=')
			r.skipDefinition()
		default:
			r.expected("a definition or a declaration")
		}
	}
	r.makeGlobals()
}

// addName enters the current token as a new name, and moves past it.
func (r *reader) addName(names *symbols) {
	if count := names.count; names.add(&r.token) != count {
		failAt(r.pos, "%s is defined twice", r.spelling(r.pos))
	}
	r.next()
}

// addGlobal enters the global that the current token names, whose definition has that start.
func (r *reader) addGlobal(start int) *globalText {
	g := globalText{extent: extent{start: start}, name: r.text, pos: ir.Pos(r.pos), numbered: r.numbered}
	if r.numbered {
		g.name = r.raw()[1:]
	}
	if len(g.name) == 0 {
		failAt(r.pos, "the name of a global cannot be empty")
	}
	r.globals = append(flat.Reserve(r.globals, 1), g)
	r.addName(&r.s.globalNames)
	return &r.globals[len(r.globals)-1]
}

// makeGlobals gives the module the globals that were entered. Their names share one allocation.
func (r *reader) makeGlobals() {
	var names strings.Builder
	size := 0
	for i := range r.globals {
		size += len(r.globals[i].name)
	}
	names.Grow(size)
	r.s.Module.Globals, r.s.intrinsics = make([]ir.Global, len(r.globals)), make([]*irread.Intrinsic, len(r.globals))
	for i := range r.globals {
		text, g, start := &r.globals[i], &r.s.Module.Globals[i], names.Len()
		names.Write(text.name)
		g.Name, g.Unnamed, g.Pos = names.String()[start:], text.numbered, text.pos
	}
}

// atTopLevelWord reports whether the current token can only start a definition, or end the file.
func (l *lexer) atTopLevelWord() bool {
	switch l.tok {
	case tEOF, tDefine, tDeclare, tAttributes, tSourceFile, tModule:
		return true
	case tTarget:
		return l.at(l.end) != '('
	}
	return false
}

// skipDefinition moves to the first token of the next definition.
func (r *reader) skipDefinition() {
	for !r.atTopLevelWord() && r.tok != tUseListOrder {
		k, pos := r.tok, r.pos
		r.skip()
		if r.tok == '=' && (k == tGlobal || k == tLocal || k == tMetaNum || k == tMetaName || k == tComdatName || k == tSummary) {
			r.seek(pos)
			return
		}
	}
}

func (r *reader) outlineFunction() {
	start, defined := r.pos, r.tok == tDefine
	for r.next(); r.tok != tGlobal; r.skip() {
		if r.atTopLevelWord() {
			r.expected("the name of a function")
		}
	}
	id := ir.GlobalID(len(r.globals))
	g := r.addGlobal(start)
	if !defined {
		r.skipDefinition()
		g.end = r.pos
		return
	}
	for r.tok != '{' {
		if r.atTopLevelWord() || r.tok == tRefused || r.tok == tLabel || r.tok == tLocal {
			r.expected("'{'")
		}
		r.accept('!') // a brace after it opens metadata
		r.skip()
	}
	open := r.pos
	end := r.bodyEnd(open)
	if end < 0 {
		for !r.atTopLevelWord() {
			r.next()
		}
		r.expected("'}' to close the body of " + r.spelling(int(g.pos)))
	}
	g.end = open
	r.s.Bodies = append(flat.Reserve(r.s.Bodies, 1), Body{Global: id, Size: end - open, open: open})
	r.seek(end)
}

// bodyMarks are the only bytes that decide where a body ends, unless they are in a line's comment.
const bodyMarks = `}{"/`

// markFinder remembers where each of bodyMarks comes next, so that each byte of
// the file is searched once for each mark, by the library's vector code.
type markFinder struct {
	next    [len(bodyMarks)]int
	horizon int // where the searches stop for now
}

// markStretch is how far the searches go at once, so that all but the first find the text in the cache.
const markStretch = 32 << 10

// first returns the place of the first mark at or after from, or len(src).
// The argument is above 0, and never falls from one call to the next.
func (m *markFinder) first(src []byte, from int) int {
	for {
		if from >= m.horizon {
			*m = markFinder{horizon: min(from+markStretch, len(src))}
		}
		nearest := m.horizon
		for i := range m.next {
			if m.next[i] < from {
				m.next[i] = m.horizon
				if n := bytes.IndexByte(src[from:m.horizon], bodyMarks[i]); n >= 0 {
					m.next[i] = from + n
				}
			}
			nearest = min(nearest, m.next[i])
		}
		if nearest < m.horizon || nearest == len(src) {
			return nearest
		}
		from = nearest
	}
}

// bodyEnd returns the place after the brace that closes the one at open, or -1.
func (r *reader) bodyEnd(open int) int {
	i := open + 1
	for depth := 1; depth > 0; {
		from := i
		i = r.marks.first(r.src, i)
		// Comments are far commoner than marks, so one is sought only on a mark's own line.
		j := i - 1
		for j-8 >= from && isInsideLine(binary.LittleEndian.Uint64(r.src[j-7:])) {
			j -= 8
		}
		for ; j >= from && r.src[j] != '\n' && r.src[j] != '\r'; j-- {
			if r.src[j] == ';' {
				i = j
			}
		}
		switch r.at(i) {
		case '{':
			depth++
			i++
		case '}':
			depth--
			i++
		case '"':
			i = r.stringEnd(i)
		case ';', '/':
			i = r.skipComment(i)
		default:
			return -1
		}
	}
	return i
}

// isInsideLine reports whether eight bytes have no end of a line and no start of a comment.
func isInsideLine(eight uint64) bool {
	return firstBelow(eight, ' ') == 8 && firstBelow(eight^eachByte*';', 1) == 8
}

func (r *reader) comdatDefinition() {
	name := r.text
	r.addName(&r.s.comdatNames)
	r.expect('=')
	r.expectWord(tComdat, "comdat")
	if !irread.AddComdat(r.s.Module, name, string(r.raw()), r.pos) {
		r.expected("'any'")
	}
	r.next()
}

func (r *reader) moduleProperty() {
	switch {
	case r.accept(tSourceFile):
		r.expect('=')
		r.s.Module.SourceFile = string(r.stringValue())
	case r.accept(tModule):
		r.expectWord(tAsm, "asm")
		irread.AddModuleAsm(r.s.Module, r.asmText())
	default:
		r.next()
		property := r.tok
		if property != tTriple && property != tDataLayout {
			r.expected("'triple' or 'datalayout'")
		}
		r.next()
		r.expect('=')
		// The target decides the layout, whatever the module says.
		if value := r.stringValue(); property == tTriple {
			r.s.Module.Triple = string(value)
		}
	}
}
