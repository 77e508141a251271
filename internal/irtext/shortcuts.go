package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// A third of a module's tokens are in a few phrases, which LLVM always spells alike. Each function here passes
// one phrase at once if it stands at the current token. Any other spelling takes the usual way, to the same result.

// ahead returns the ten bytes from the current token on, or zeros near the end.
func (l *lexer) ahead() *[10]byte {
	if l.pos+10 > len(l.src) {
		return &noBytes
	}
	return (*[10]byte)(l.src[l.pos:])
}

var noBytes [10]byte

// skipEquals passes the current token and the '=' after it.
func (l *lexer) skipEquals() bool {
	if end := l.end + 2; end <= len(l.src) && string(l.src[l.end:end]) == " =" {
		l.seek(end)
		return true
	}
	return false
}

// smallAlignment reads ", align N" for an N of one digit.
func (l *lexer) smallAlignment() (uint8, bool) {
	text := l.ahead()
	n := int64(text[8] - '0')
	if string(text[:8]) != ", align " || text[9] != ',' && text[9] != '\n' || n != 1 && n != 2 && n != 4 && n != 8 {
		return 0, false
	}
	l.seek(l.pos + 9)
	return irread.Log2(n), true
}

// commonType reads a comma and ptr, i32 or i64, if a local name or a number follows. Otherwise it returns ir.Void.
func (l *lexer) commonType() (t ir.Type) {
	text := l.ahead()
	switch {
	case text[6] != '%' && !isDigit(text[6]):
		return ir.Void
	case string(text[:6]) == ", ptr ":
		t = ir.Ptr
	case string(text[:6]) == ", i32 ":
		t = ir.I32
	case string(text[:6]) == ", i64 ":
		t = ir.I64
	default:
		return ir.Void
	}
	l.seek(l.pos + 6)
	return t
}

// plainArgument reads a type and noundef, if a local name or a number follows. Otherwise it returns ir.Void.
func (l *lexer) plainArgument() ir.Type {
	const phrase = " noundef "
	end := l.end + len(phrase)
	if l.tok != tType || end >= len(l.src) || string(l.src[l.end:end]) != phrase || l.src[end] != '%' && !isDigit(l.src[end]) {
		return ir.Void
	}
	t := ir.Type(l.num)
	if t != ir.Void {
		l.seek(end)
	}
	return t
}

// skipAliasTag passes ", !tbaa !N" at the end of a line.
func (p *Parser) skipAliasTag() {
	if text := p.ahead(); string(text[:9]) == ", !tbaa !" && isDigit(text[9]) {
		if n, end := decimal(p.src, p.pos+9); end-p.pos-9 <= maxNameDigits && p.at(end) == '\n' && p.s.nodeNames.findNumber(n) != absent {
			p.seek(end)
		}
	}
}
