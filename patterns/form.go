package patterns

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/table"
)

// form reads one way to write and encode an instruction. Without text it has that of the form before.
func (s *scope) form(r *reader, earlier []table.Form) table.Form {
	var f table.Form
	switch {
	case len(earlier) > 0 && earlier[len(earlier)-1].Guard == 0:
		r.at.fail("this form is unreachable: the one before it has no guard")
	case r.peek().kind == stringToken:
		f.Pieces = s.pieces(r.next())
	case len(earlier) > 0:
		f.Pieces = earlier[len(earlier)-1].Pieces
	default:
		r.unexpected("the instruction's text")
	}
	var words []table.Word
	for !atClause(r) && r.peek().text != "if" {
		words = append(words, s.word(r))
	}
	f.Words = extend(&s.Words, words...)
	if r.accept("if") {
		f.Guard = s.guard(r.expr())
	}
	return f
}

// pieces splits assembly text at its holes. "{{" stands for a brace.
func (s *scope) pieces(t token) table.Span {
	var pieces []table.Piece
	for rest := strings.Trim(t.text, `"`); rest != ""; {
		text, after, found := strings.Cut(rest, "{")
		piece := table.Piece{Text: s.text(text)}
		if rest = after; strings.HasPrefix(after, "{") {
			piece.Text, rest = s.text(text+"{"), after[1:]
		} else if found {
			var hole string
			at := t.at
			at.column += len(t.text) - len(after) - 1
			if hole, rest, found = strings.Cut(after, "}"); !found {
				at.fail("a { in the text is not closed")
			}
			s.hole(&reader{tokens: tokenize(line{at: at, text: strings.TrimSpace(hole)}), at: at}, &piece)
		}
		pieces = append(pieces, piece)
	}
	return s.sharing.pieces.add(&s.Pieces, pieces)
}

func (s *scope) hole(r *reader, piece *table.Piece) {
	if r.peek().text != ":" {
		piece.Term = s.guard(r.expr())
	}
	if r.accept(":") {
		name := r.name()
		if piece.Modifier = uint8(slices.Index(s.Modifiers, name) + 1); piece.Modifier == 0 {
			r.at.fail("no modifier is called %s", name)
		}
	}
	if !r.done() {
		r.unexpected("}")
	}
}

// word reads fields in brackets, highest first, or else one field.
func (s *scope) word(r *reader) table.Word {
	var w table.Word
	var fields []table.Field
	width := 0
	for grouped, first := r.accept("["), true; grouped && !r.accept("]") || first && !grouped; first = false {
		bits, field := s.field(r)
		if field.Width == 0 && (grouped || s.Terms[field.Term].Kind != table.Directive) {
			r.unexpected("the width of a field")
		}
		for i := range fields {
			fields[i].At += field.Width
		}
		if w.Bits, width = w.Bits<<field.Width|bits, width+int(field.Width); field.Term != 0 {
			fields = append(fields, field)
		}
	}
	if width%8 != 0 || width > 64 || width == 0 && len(fields) == 0 {
		r.at.fail("a word of %d bits is not 1 to 8 bytes", width)
	}
	w.Size, w.Fields = uint8(width/8), extend(&s.Fields, fields...)
	return w
}

func (s *scope) field(r *reader) (bits uint64, f table.Field) {
	if t := r.peek(); t.kind == numberToken {
		digits, isHex := strings.CutPrefix(t.text, "0x")
		base, width := 2, len(digits)
		if isHex {
			base, width = 16, 4*len(digits)
		}
		bits, err := strconv.ParseUint(digits, base, 64)
		if err != nil || width > 64 {
			r.unexpected("bits")
		}
		r.next()
		return bits, table.Field{Width: uint8(width)}
	}
	f.Term = s.guard(r.unary())
	switch {
	case r.attached(":"):
		f.Width = r.numberUpTo(64)
	case r.attached("<"):
		high := r.numberUpTo(63)
		if f.Low = high; r.accept(":") {
			f.Low = r.numberUpTo(int64(high))
		}
		r.expect(">")
		f.Width = high - f.Low + 1
	}
	return 0, f
}
