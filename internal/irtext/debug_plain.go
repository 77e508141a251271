package irtext

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
)

// Debug information is most of a file that has it. This file does for it what plain.go does for instructions, on the same terms.

// spelledLocation is a !DILocation that the outline has read. Its nodes are 1 + their numbers in the text, or 0.
type spelledLocation struct{ line, column, scope, inlinedAt uint32 }

// plainNodes indexes numbered nodes from the current token on for as long as they are plain, and reports whether any was.
func (r *reader) plainNodes() bool {
	s, pos, end := r.s, r.pos, 0
	for w := r.windowAt(pos); w != nil && w[0] == '!'; w = r.windowAt(pos) {
		n, at := w.digits(1)
		if at == 0 || !w.has(at, " = ") || s.nodeNames.findNumber(n) != absent {
			break
		}
		if at += 3; w.has(at, "distinct") && w[at+8] == ' ' {
			at += 9
		}
		node := metadataNode{pos: ir.Pos(pos + int(at))}
		if location, after := w.location(at); after != 0 {
			s.debug.locations = append(flat.Reserve(s.debug.locations, 1), location)
			node.location, end = int32(len(s.debug.locations)), pos+int(after)
		} else if open := w.nodeOpening(at); open != 0 {
			end = r.groupEnd(pos + int(open))
		} else {
			break
		}
		r.Poll.Step()
		s.nodeNames.addNumber(n)
		if s.nodes, pos = append(flat.Reserve(s.nodes, 1), node), end+1; r.at(end) != '\n' {
			break
		}
	}
	if end != 0 {
		r.seek(end)
	}
	return end != 0
}

// nodeOpening returns the place of the bracket of a node that holds no branch weights, or 0.
func (w *window) nodeOpening(at place) place {
	const longestName = 32
	if w.has(at, "!{!") && isDigit(w[at+3]) {
		return at + 1
	}
	if w.has(at, "!DI") {
		end := at + 3
		for end < at+longestName && byteClass[w[end]]&inWord != 0 {
			end++
		}
		if w[end] == '(' {
			return end
		}
	}
	return 0
}

// location reads a !DILocation that starts within the first bytes. If there is none, end is 0.
func (w *window) location(at place) (l spelledLocation, end place) {
	if !w.has(at, "!DILocat") || !w.has(at+8, "ion(line") {
		return l, 0
	}
	field := func(phrase string, to *uint32, bias uint32) bool {
		if !w.has(at, phrase) {
			return false
		}
		n, after := w.digits(at + place(len(phrase)))
		if after != 0 {
			*to, at = uint32(n)+bias, after
		}
		return after != 0
	}
	if at += 16; !field(": ", &l.line, 0) {
		return l, 0
	}
	if field(", column: ", &l.column, 0); !field(", scope: !", &l.scope, 1) {
		return l, 0
	}
	if field(", inlinedAt: !", &l.inlinedAt, 1); w[at] != ')' {
		return l, 0
	}
	return l, at + 1
}

// plainLocation returns a location that the outline has read, if its nodes are defined.
func (s *Source) plainLocation(id debuginfo.ID) (at debuginfo.Location, ok bool) {
	if id&debuginfo.Inline != 0 || s.nodes[id-1].location == 0 {
		return at, false
	}
	l := &s.debug.locations[s.nodes[id-1].location-1]
	at = debuginfo.Location{Line: l.line, Column: l.column, Scope: debuginfo.ID(s.nodeNames.findNumber(uint64(l.scope-1)) + 1)}
	if l.inlinedAt != 0 {
		at.InlinedAt = debuginfo.ID(s.nodeNames.findNumber(uint64(l.inlinedAt-1)) + 1)
	}
	return at, at.Scope != 0 && (at.InlinedAt == 0) == (l.inlinedAt == 0)
}

// plainNode reads the number of a node, which follows a phrase. If there is none, end is 0.
func (p *Parser) plainNode(w *window, at place, phrase string) (_ debuginfo.ID, end place) {
	if at != 0 && at <= lastOperandPlace && w.has(at, phrase) {
		if n, end := w.digits(at + place(len(phrase))); end != 0 {
			if id := p.s.nodeNames.findNumber(n); id != absent {
				return debuginfo.ID(id + 1), end
			}
		}
	}
	return 0, 0
}

// plainRecords reads debug records from the current token on for as long as they are plain, and reports whether any was.
func (p *Parser) plainRecords() bool {
	const indentation = "\n    "
	d, pos, end := p.debug, p.pos, 0
	for w := p.windowAt(pos); w != nil; w = p.windowAt(pos) {
		r := debuginfo.Record{Kind: debuginfo.HasValue, Before: ir.Value(len(p.F.Insts)), Operands: ir.Span{Start: int32(len(d.Operands)), Len: 1}}
		at := place(len("#dbg_value("))
		if w.has(0, "#dbg_declare(") {
			r.Kind, at = debuginfo.Declares, place(len("#dbg_declare("))
		} else if !w.has(0, "#dbg_value(") {
			break
		}
		operand, at := p.plainRecordOperand(w, at)
		r.Variable, at = p.plainNode(w, at, ", !")
		location, at := p.plainNode(w, at, ", !DIExpression(), !")
		if at == 0 || w[at] != ')' {
			break
		}
		r.InlinedAt = p.locationOf(location).InlinedAt
		d.Records, d.Operands, end = append(d.Records, r), append(d.Operands, operand), pos+int(at)+1
		if pos = end + len(indentation); !w.has(at+1, indentation) {
			break
		}
	}
	if end != 0 {
		p.seek(end)
	}
	return end != 0
}

// plainRecordOperand reads a scalar type, and a numbered value or a word for none. If there are none, end is 0.
func (p *Parser) plainRecordOperand(w *window, at place) (_ debuginfo.Operand, end place) {
	switch _, at := w.scalarType(at); {
	case at == 0:
	case w.has(at, " %"):
		if n, end := w.digits(at + 2); end != 0 {
			return debuginfo.Operand{Kind: debuginfo.Local, Bits: uint64(p.localOf(&token{numbered: true, num: n}))}, end
		}
	case w.has(at, " poison"):
		end = at + place(len(" poison"))
	case w.has(at, " undef"):
		end = at + place(len(" undef"))
	}
	return debuginfo.Operand{}, end
}

// plainFields reads fields from i on for as long as they are plain: a number, a reference, words or a string.
// It returns where it stopped, or -1 after the last.
func (r *nodeReader) plainFields(n *debuginfo.Node, i int) int {
	for w := r.windowAt(i); w != nil; w = r.windowAt(i) {
		var start place
		if w[0] == ' ' {
			start++
		}
		colon := w.colonAfter(start)
		f := fieldNamed(w[start:colon])
		if !w.has(colon, ": ") || f == debuginfo.Unread && r.span(i+int(start), inWord) != i+int(colon) || colon == start {
			break
		}
		at, form := colon+2, debuginfo.IsNumber
		var value uint64
		var end int
		switch c := w[at]; {
		case c == '"':
			r.quoted(i + int(at))
			form, end = debuginfo.IsText, r.end-i
		case c == '!':
			id, after := r.plainNode(w, at, "!")
			form, value, end = debuginfo.IsNode, uint64(id), int(after)
		case isDigit(c):
			number, after := w.digits(at)
			value, end = number, int(after)
		case w.has(at, "null"):
			form, end = debuginfo.Absent, int(at)+len("null")
		default:
			value, end = r.plainWords(w, at)
		}
		after := r.at(i + end)
		if end == 0 || after != ',' && after != ')' {
			break
		}
		if form == debuginfo.IsText {
			n.SetText(f, r.text)
		} else if n.Set(f, form, value); f == debuginfo.Value {
			n.High, n.Width = 0, 0
		}
		if i += end + 1; after == ')' {
			return -1
		}
	}
	return i
}

// colonAfter returns the place of the first colon in the next 24 bytes, or that after them.
func (w *window) colonAfter(at place) place {
	for range 3 {
		n := firstBelow(w.eight(at)^eachByte*':', 1)
		if at += place(n); n < 8 {
			break
		}
	}
	return at
}

// plainWords reads words of the vocabulary, with bars between them. If there are none, end is 0.
func (r *nodeReader) plainWords(w *window, at place) (all uint64, end int) {
	for at < lastOperandPlace {
		start := at
		for at < start+48 && byteClass[w[at]]&inWord != 0 {
			at++
		}
		value, known := r.words.Find(w[start:at])
		if !known {
			break
		}
		if all |= value; !w.has(at, " | ") {
			return all, int(at)
		}
		at += 3
	}
	return 0, 0
}

// plainTuple reads the elements after the brace at i, if all are numbered nodes or null, and reports whether they were.
func (r *nodeReader) plainTuple(n *debuginfo.Node, i int) bool {
	for w := r.windowAt(i); w != nil; w = r.windowAt(i) {
		id, end := r.plainNode(w, 1, "!")
		if w.has(1, "null") {
			end = 1 + place(len("null"))
		}
		if end != 0 {
			n.Parts = append(n.Parts, uint64(id))
		}
		if end != 0 && w[end] == '}' || len(n.Parts) == 0 && w[1] == '}' {
			return true
		} else if end == 0 || !w.has(end, ", ") {
			break
		}
		i += int(end) + 1
	}
	n.Parts = n.Parts[:0]
	return false
}
