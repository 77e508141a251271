package irtext

import (
	"strconv"
)

// What a parser asks of the stream of tokens: to take one of some kind, or to pass over a group.

func (l *lexer) atGroup() bool { return l.tok == '(' || l.tok == '[' || l.tok == '{' || l.tok == '<' }

// skipGroup moves past the current opening bracket and all up to its partner, without making tokens.
func (l *lexer) skipGroup() { l.seek(l.groupEnd(l.pos)) }

// groupEnd returns the place after the partner of the bracket at open.
func (l *lexer) groupEnd(open int) int {
	src, depth := l.src, 0
	for i := open; uint(i) < uint(len(src)); i++ {
		for i+4 < len(src) && !hasNested((*[4]byte)(src[i:])) {
			i += 4
		}
		for i+1 < len(src) && byteClass[src[i]]&isNested == 0 {
			i++
		}
		if byteClass[src[i]]&isNested == 0 {
			continue
		}
		switch src[i] {
		case '(', '[', '{', '<':
			depth++
		case '"':
			i = l.stringEnd(i) - 1
		case ';', '/':
			i = l.skipComment(i) - 1
		default:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	failAt(open, "this '%c' is never closed", src[open])
	return 0
}

func hasNested(text *[4]byte) bool {
	return (byteClass[text[0]]|byteClass[text[1]]|byteClass[text[2]]|byteClass[text[3]])&isNested != 0
}

// skip moves past one token, or one bracketed group.
func (l *lexer) skip() {
	if l.atGroup() {
		l.skipGroup()
	} else {
		l.next()
	}
}

// accept moves past the current token if it is of that kind.
func (l *lexer) accept(k kind) bool {
	if l.tok != k {
		return false
	}
	l.next()
	return true
}

// expect moves past a punctuation mark.
func (l *lexer) expect(mark kind) {
	if l.tok != mark {
		l.expectedMark(mark)
	}
	l.next()
}

// expectWord moves past a keyword, which is spelled word.
func (l *lexer) expectWord(k kind, word string) {
	if !l.accept(k) {
		l.expected("'" + word + "'")
	}
}

// raw returns the current token as it is written.
func (l *lexer) raw() []byte { return l.src[l.pos:l.end] }

// stringValue reads a string.
func (l *lexer) stringValue() []byte {
	if l.tok != tString {
		l.expected("a string")
	}
	text := l.text
	l.next()
	return text
}

// count reads an integer that cannot be negative. One that is too large gives the largest int64.
func (l *lexer) count() int64 {
	if l.tok != tInt || l.src[l.pos] == '-' {
		l.expected("a number that is not negative")
	}
	n := int64(l.num)
	if l.end-l.pos > 18 {
		n, _ = strconv.ParseInt(string(l.raw()), 10, 64) // saturates
	}
	l.next()
	return n
}
