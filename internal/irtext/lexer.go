package irtext

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/llc-go/llc-go/internal/irread"
)

// token is the piece of text from pos to end.
type token struct {
	tok      kind
	numbered bool // the name is a number, and is in num
	pos, end int
	num      uint64 // an integer modulo 2^64, or what the kind says
	text     []byte // a name or a string, decoded
}

// lexer holds the current token. It reports a fault by panicking with an *ir.Error.
type lexer struct {
	token
	src []byte

	// No label starts in this range. Remembering it keeps a run such as 1-1-1-1 linear.
	plainFrom, plainTo int
}

// Classes of bytes.
const (
	inWord   = 1 << iota // of a keyword
	inName               // of a name or a label
	isSpace              //
	isPunct              // a token by itself
	isNested             // matters to skipGroup
	isHex
)

var byteClass = func() (table [256]uint8) {
	for _, row := range []spelled[uint8]{
		{inWord | inName, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"},
		{inName, "-$."}, {isSpace, " \t\r\n"}, {isPunct, ",=()[]{}<>*|:"}, {isNested, `()[]{}<>";/`},
		{isHex, "0123456789abcdefABCDEF"},
	} {
		for _, c := range []byte(row.names) {
			table[c] |= row.value
		}
	}
	return table
}()

func isDigit(c byte) bool { return c-'0' < 10 }

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

// span returns the end of the run of bytes of a class that starts at i.
func (l *lexer) span(i int, class uint8) int {
	src := l.src
	for ; i+8 <= len(src); i += 8 { // C++ and Rust have names of hundreds of bytes
		b := (*[8]byte)(src[i:])
		if byteClass[b[7]]&byteClass[b[6]]&byteClass[b[5]]&byteClass[b[4]]&byteClass[b[3]]&byteClass[b[2]]&byteClass[b[1]]&byteClass[b[0]]&class == 0 {
			break
		}
	}
	for i < len(src) && byteClass[src[i]]&class != 0 {
		i++
	}
	return i
}

// seek makes the first token at or after pos the current one.
func (l *lexer) seek(pos int) {
	l.end = pos
	l.next()
}

// next moves to the following token.
func (l *lexer) next() {
	src, i := l.src, l.end
	if uint(i+4) <= uint(len(src)) {
		if four := binary.LittleEndian.Uint32(src[i:]); byte(four) == ' ' {
			i++
		} else if four<<8 == '\n'<<8|' '<<16|' '<<24 {
			i += 3
		}
	}
	for uint(i) < uint(len(src)) {
		c := src[i]
		class := byteClass[c]
		if class&isSpace != 0 {
			i = skipSpaces(src, i+1)
			continue
		}
		l.pos = i
		switch {
		case class&isPunct != 0:
			l.tok, l.end = kind(c), i+1
		case c == '%':
			if l.num, l.end = decimal(src, i+1); uint(l.end-i-2) < maxNameDigits {
				l.tok, l.numbered = tLocal, true
			} else {
				l.name(tLocal)
			}
		case isDigit(c):
			l.number(i)
		case class&inWord != 0:
			l.word()
		case c == ';' || c == '/':
			i = l.skipComment(i)
			continue
		default:
			l.rareToken(c)
		}
		return
	}
	// A message about the end of the file points just past the last token.
	l.tok, l.pos = tEOF, l.end
}

// The lexer reads long runs eight bytes at a time. Multiplying a byte by eachByte repeats it.
const eachByte = 0x0101010101010101

// firstBelow returns the place of the first of eight bytes that is below limit, or 8.
func firstBelow(eight uint64, limit byte) int {
	return bits.TrailingZeros64((eight-eachByte*uint64(limit))&^eight&(eachByte*0x80)) / 8
}

// skipSpaces moves past the spaces at i, but for those in the last eight bytes.
func skipSpaces(src []byte, i int) int {
	for ; i+8 <= len(src); i += 8 {
		if others := binary.LittleEndian.Uint64(src[i:]) ^ eachByte*' '; others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
	return i
}

func (l *lexer) rareToken(c byte) {
	i := l.pos
	after := l.at(i + 1)
	switch {
	case c == '@':
		l.name(tGlobal)
	case c == '!' && isDigit(after):
		l.name(tMetaNum)
	case c == '!' && (byteClass[after]&inName != 0 || after == '\\'):
		l.end = l.span(i+1, inName)
		for l.at(l.end) == '\\' {
			l.end = l.span(l.end+1, inName)
		}
		l.tok, l.text = tMetaName, l.src[i+1:l.end]
	case c == '!':
		l.tok, l.end = '!', i+1
	case c == '#' && isDigit(after):
		l.name(tGroup)
	case c == '#' && bytes.HasPrefix(l.src[i:], []byte("#dbg_")):
		l.name(tRecord)
	case c == '^':
		l.name(tSummary)
	case c == '"':
		l.quoted(i)
		l.tok = tString
		if l.at(l.end) == ':' {
			l.tok, l.end = tLabel, l.end+1
		}
	case byteClass[c]&inName != 0 && l.label():
	case c == '$':
		l.name(tComdatName)
	case (c == '-' || c == '+') && isDigit(after):
		l.number(i + 1)
	case bytes.HasPrefix(l.src[i:], []byte("...")):
		l.tok, l.end = tDots, i+3
	default:
		l.badCharacter(i)
	}
}

func (l *lexer) badCharacter(i int) {
	r, _ := utf8.DecodeRune(l.src[i:])
	if r == utf8.RuneError {
		failAt(i, "unexpected byte 0x%02X", l.src[i])
	}
	failAt(i, "unexpected character %+q", r)
}

// skipComment returns the end of the comment that starts at i.
func (l *lexer) skipComment(i int) int {
	src := l.src
	if src[i] == ';' {
		for n := 8; n == 8 && i+8 <= len(src); i += n {
			n = firstBelow(binary.LittleEndian.Uint64(src[i:]), ' ')
		}
		for i < len(src) && src[i] != '\n' && src[i] != '\r' {
			i++
		}
		return i
	}
	if l.at(i+1) != '*' {
		l.badCharacter(i)
	}
	n := bytes.Index(src[i+2:], []byte("*/"))
	if n < 0 {
		failAt(i, "this comment is never closed")
	}
	return i + n + 4
}

// label takes the text at pos as a label, if it is one.
func (l *lexer) label() bool {
	if l.plainFrom <= l.pos && l.pos < l.plainTo {
		return false
	}
	end := l.span(l.pos, inName)
	if l.at(end) != ':' {
		l.plainFrom, l.plainTo = l.pos, end
		return false
	}
	l.tok, l.numbered, l.text, l.end = tLabel, false, l.src[l.pos:end], end+1
	return true
}

// wordLength returns the place of the first of eight bytes that is a space, a comma or the like, or 8.
func wordLength(eight uint64) int {
	return min(firstBelow(eight, '$'), firstBelow(eight^eachByte*',', 1))
}

// word reads a word. Most are keywords of under sixteen bytes, with a space or a comma after them.
func (l *lexer) word() {
	if len(l.src)-l.pos >= 16 {
		text := (*[16]byte)(l.src[l.pos:])
		n := wordLength(binary.LittleEndian.Uint64(text[:]))
		tail := binary.BigEndian.Uint64(text[:]) >> (uint(64-8*n) & 63)
		if n == 8 {
			n += wordLength(binary.LittleEndian.Uint64(text[8:]))
			tail = binary.BigEndian.Uint64(text[n-8:])
		}
		if k := &keywords[keywordSlot(tail)]; k.tail == tail && int(k.length) == n && (n <= 8 || n < 16 && longKeywords[k.long][:8] == string(text[:8])) {
			l.tok, l.num, l.end = k.kind, uint64(k.value), l.pos+n
			return
		}
	}
	l.anyWord()
}

func (l *lexer) anyWord() {
	src, i := l.src, l.pos
	var tail uint64
	for ; uint(i) < uint(len(src)); i++ {
		c := src[i]
		if byteClass[c]&inWord == 0 {
			if c != ' ' && (c == ':' || byteClass[c]&inName != 0) && l.label() {
				return
			}
			break
		}
		tail = tail<<8 | uint64(c)
	}
	l.end = i
	n := i - l.pos
	for slot := keywordSlot(tail); ; slot++ {
		k := &keywords[slot%uint64(len(keywords))]
		if k.tail == tail && int(k.length) == n && (n <= 8 || longKeywords[k.long] == string(src[l.pos:i])) {
			l.tok, l.num = k.kind, uint64(k.value)
			return
		}
		if k.tail == 0 {
			l.otherWord(src[l.pos:i])
			return
		}
	}
}

// otherWord classifies a word that is not in the table of keywords.
func (l *lexer) otherWord(word []byte) {
	l.tok = tWord
	switch {
	case word[0] == 'i' && len(word) > 1 && l.digitsEnd(l.pos+1) == l.end:
		width, _ := strconv.ParseUint(string(word[1:]), 10, 64) // saturates
		l.tok, l.num = tType, uint64(irread.IntType(width, l.pos))
	case (word[0] == 'u' || word[0] == 's') && len(word) > 3 && string(word[1:3]) == "0x" && l.span(l.pos+3, isHex) == l.end:
		l.tok = tHexInt
	case len(word) > 2 && string(word[:2]) == "cc" && l.digitsEnd(l.pos+2) == l.end: // as LLVM prints cc 10
		l.tok, l.end = tCC, l.pos+2
	}
}

func (l *lexer) digitsEnd(i int) int {
	for isDigit(l.at(i)) {
		i++
	}
	return i
}

// decimal reads the digits at i, modulo 2^64, and returns their end.
func decimal(src []byte, i int) (n uint64, end int) {
	for ; uint(i) < uint(len(src)) && isDigit(src[i]); i++ {
		n = n*10 + uint64(src[i]-'0')
	}
	return n, i
}

// number reads a token whose digits start at first: a number or a label.
func (l *lexer) number(first int) {
	n, end := decimal(l.src, first)
	if l.src[l.pos] == '-' {
		n = -n
	}
	l.tok, l.num, l.end = tInt, n, end
	switch c := l.at(end); {
	case c == ':' && first == l.pos:
		l.checkNumberedName(first, end)
		l.tok, l.numbered, l.text, l.end = tLabel, true, l.src[first:end], end+1
	case byteClass[c]&inName == 0 || l.label():
	case c == '.':
		end = l.digitsEnd(end + 1)
		if l.at(end)|0x20 == 'e' {
			exponent := end + 1
			if c := l.at(exponent); c == '+' || c == '-' {
				exponent++
			}
			if isDigit(l.at(exponent)) {
				end = l.digitsEnd(exponent)
			}
		}
		l.tok, l.end = tFloat, end
	case c == 'x' && end == l.pos+1 && n == 0 && byteClass[l.at(end+1)]&inWord != 0:
		l.tok, l.end = tHexFloat, l.span(end, inWord)
	}
}

const maxNameDigits = 18

func (l *lexer) checkNumberedName(first, end int) {
	if end-first > maxNameDigits {
		failAt(l.pos, "this number is past the limit of %d digits", maxNameDigits)
	}
}

// name reads a sigil and the number, name or quoted name after it.
func (l *lexer) name(k kind) {
	i := l.pos + 1
	l.tok = k
	switch c := l.at(i); {
	case isDigit(c):
		l.numbered = true
		l.num, l.end = decimal(l.src, i)
		l.checkNumberedName(i, l.end)
	case c == '"':
		l.quoted(i)
		if bytes.IndexByte(l.text, 0) >= 0 {
			failAt(l.pos, "a name cannot hold a zero byte")
		}
	case byteClass[c]&inName != 0:
		l.numbered, l.end = false, l.span(i, inName)
		l.text = l.src[i:l.end]
	default:
		failAt(l.pos, "expected a name after '%c'", l.src[l.pos])
	}
}

// stringEnd returns the place after the string that opens at i.
func (l *lexer) stringEnd(i int) int {
	n := bytes.IndexByte(l.src[i+1:], '"')
	if n < 0 {
		failAt(i, "this string is never closed")
	}
	return i + n + 2
}

func (l *lexer) quoted(i int) {
	l.numbered, l.end = false, l.stringEnd(i)
	l.text = l.src[i+1 : l.end-1]
	if bytes.IndexByte(l.text, '\\') >= 0 {
		l.text = unescape(l.text)
	}
}

// unescape decodes \\ and \XX. Any other backslash stands for itself.
func unescape(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c != '\\':
		case i+1 < len(text) && text[i+1] == '\\':
			i++
		case i+2 < len(text) && byteClass[text[i+1]]&byteClass[text[i+2]]&isHex != 0:
			c = hexDigit(text[i+1])<<4 | hexDigit(text[i+2])
			i += 2
		}
		out = append(out, c)
	}
	return out
}

func hexDigit(c byte) byte { return c&15 + 9*(c>>6) }
