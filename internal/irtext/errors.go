package irtext

import (
	"bytes"
	"unicode/utf8"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

var byteOrderMark = []byte("\uFEFF")

// Locate returns the line and the column of pos, counted from 1, and the text of
// that line without its end. Columns count bytes.
func Locate(src []byte, pos ir.Pos) (line, column int, text string) {
	before := src[:min(int(pos), len(src))]
	line = 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
	start := bytes.LastIndexAny(before, "\r\n") + 1
	if start == 0 && bytes.HasPrefix(before, byteOrderMark) {
		start = len(byteOrderMark)
	}
	rest := src[start:]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	return line, len(before) - start + 1, string(rest)
}

// expected reports that the current token is out of place. A word that is not
// served is refused by name instead, wherever it stands.
func (l *lexer) expected(what string) {
	switch l.tok {
	case tRefused, tRefusedAttr:
		refuse(l.pos, l.spelling(l.pos))
	case tEOF:
		failAt(l.pos, "expected %s, found the end of the file", what)
	}
	failAt(l.pos, "expected %s, found '%s'", what, l.spelling(l.pos))
}

//go:noinline
func (l *lexer) expectedMark(mark kind) { l.expected("'" + string(rune(mark)) + "'") }

// spelling returns the token at pos for a message: on one line, and not too long.
func (l *lexer) spelling(pos int) string {
	const longest = 200
	again := lexer{src: l.src}
	again.seek(pos)
	text := again.raw()
	n := min(len(text), longest)
	if control := bytes.IndexFunc(text[:n], func(r rune) bool { return r < ' ' || r == utf8.RuneError }); control >= 0 {
		n = control
	}
	if n < len(text) {
		return string(text[:n]) + "..."
	}
	return string(text)
}

func failAt(pos int, format string, args ...any) { irread.FailAt(pos, format, args...) }

func refuse(pos int, what string) { irread.Refuse(pos, what) }
