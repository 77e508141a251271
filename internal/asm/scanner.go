package asm

import (
	"bytes"
	"strconv"
	"strings"
)

// Scanner reads the text of a statement. Restoring Rest undoes a read.
type Scanner struct{ Rest string }

func isDigit(c byte) bool { return c-'0' < 10 }
func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' }
func inName(c byte) bool {
	return c|0x20-'a' < 26 || isDigit(c) || c == '_' || c == '.' || c == '$' || c >= 0x80
}

// Peek skips blanks, and returns the next byte or 0.
func (s *Scanner) Peek() byte {
	for ; s.Rest != ""; s.Rest = s.Rest[1:] {
		if !isBlank(s.Rest[0]) {
			return s.Rest[0]
		}
	}
	return 0
}

// Done reports whether only blanks are left.
func (s *Scanner) Done() bool { return s.Peek() == 0 && s.Rest == "" }

// Accept reads that text, in either case, if it comes next. It does not take part of a name.
func (s *Scanner) Accept(text string) bool {
	n := len(text)
	if s.Peek(); len(s.Rest) < n || !strings.EqualFold(s.Rest[:n], text) ||
		text[n-1] != '$' && inName(text[n-1]) && len(s.Rest) > n && inName(s.Rest[n]) {
		return false
	}
	s.Rest = s.Rest[n:]
	return true
}

// Name reads a run of the bytes that symbols are made of, which may be empty.
func (s *Scanner) Name() string {
	n := 0
	for s.Peek(); n < len(s.Rest) && inName(s.Rest[n]); {
		n++
	}
	name := s.Rest[:n]
	s.Rest = s.Rest[n:]
	return name
}

// Word is Name in lower case.
func (s *Scanner) Word() string { return strings.ToLower(s.Name()) }

// symbolName reads a name, which may be in quotes.
func (s *Scanner) symbolName() string {
	if s.Peek() != '"' {
		return s.Name()
	}
	start := s.Rest
	name, isClosed := s.quoted()
	if !isClosed {
		name, s.Rest = "", start
	}
	return name
}

// quoted reads a string.
func (s *Scanner) quoted() (string, bool) {
	if !s.Accept(`"`) {
		return "", false
	}
	var text []byte
	for s.Rest != "" && s.Rest[0] != '"' {
		text = append(text, s.character())
	}
	return string(text), s.Accept(`"`)
}

// character reads a byte of a string, or an escape.
func (s *Scanner) character() byte {
	c := s.Rest[0]
	if s.Rest = s.Rest[1:]; c != '\\' || s.Rest == "" {
		return c
	}
	digits, base, most := "01234567", 8, 3
	if s.Rest[0]|0x20 == 'x' {
		digits, base, most, s.Rest = "0123456789abcdefABCDEF", 16, 16, s.Rest[1:]
	}
	if n := min(len(s.Rest)-len(strings.TrimLeft(s.Rest, digits)), most); n > 0 || base == 16 {
		code, _ := strconv.ParseUint(s.Rest[:n], base, 64)
		s.Rest = s.Rest[n:]
		return byte(code)
	}
	c, s.Rest = s.Rest[0], s.Rest[1:]
	if i := strings.IndexByte("bfnrt", c); i >= 0 {
		return "\b\f\n\r\t"[i]
	}
	return c
}

// Split cuts a text at the commas that are not in brackets or quotes, and trims the parts.
func Split(text string) (parts []string) {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	depth, start := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '"', '\'':
			i = quoteEnd(text, i)
		case ',':
			if depth == 0 {
				parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
			}
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// quoteEnd returns the place of the last byte of the string or the character constant that starts at i.
func quoteEnd[T string | []byte](text T, i int) int {
	isString := text[i] == '"'
	for i++; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '\\' {
			i++
		} else if isString && text[i] == '"' {
			return i
		}
		if !isString {
			if i+1 < len(text) && text[i+1] == '\'' {
				i++
			}
			return min(i, len(text)-1)
		}
	}
	return min(i, len(text)) - 1
}

// line is a statement, or labels before one, and where it starts in the whole text.
type line struct {
	text string
	pos  int
}

// splitLines drops the comments of a text, and cuts it at line ends and semicolons.
func splitLines(source string, comment byte) (lines []line) {
	text, start := []byte(source+"\n"), 0
	blank := func(from int, end string) int {
		n := strings.Index(source[from:], end)
		if n < 0 {
			n = len(source) - from
		} else if end != "\n" {
			n += len(end)
		}
		copy(text[from:], strings.Repeat(" ", n))
		return from + n - 1
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			i = quoteEnd(text, i)
		case c == comment && !isOperandMark(text[start:i], c), c == '/' && text[i+1] == '/', c == '#' && i == start:
			i = blank(i, "\n")
		case c == '/' && text[i+1] == '*':
			text[i], text[i+1] = ' ', ' '
			i = blank(i+2, "*/")
		case c == '\n' || c == ';':
			trimmed := strings.TrimLeft(string(text[start:i]), " \t\r")
			if trimmed != "" {
				lines = append(lines, line{strings.TrimRight(trimmed, " \t\r"), i - len(trimmed)})
			}
			start = i + 1
		case isBlank(c) && i == start:
			start++
		}
	}
	return lines
}

// isOperandMark reports whether a byte that would start a comment is part of the statement before it.
func isOperandMark(before []byte, c byte) bool {
	return bytes.HasSuffix(before, []byte{'\\'}) || c == '@' && bytes.HasPrefix(before, []byte(".symver")) && !isBlank(before[len(before)-1])
}
