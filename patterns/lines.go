package patterns

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// These bound a file once its loops are written out.
const (
	maxLines     = 1 << 18
	maxBytes     = 1 << 24
	maxLoopDepth = 16
)

// line is a line of a file without its comment.
type line struct {
	at   position
	text string

	columns []int32 // of each byte in the file, if a loop's values have moved them
}

// placeOf returns where a byte of the text was written. A loop's value counts as written at its name.
func (l line) placeOf(offset int) position {
	at := l.at
	if at.column += offset; l.columns != nil {
		at.column = int(l.columns[offset])
	}
	return at
}

func (l line) firstWord() string {
	word, _, _ := strings.Cut(l.text, " ")
	return word
}

var (
	beforeComment = lazyRegexp(`^(?:[^"/]|"[^"]*"?|/[^/]|/$)*`)
	loopWord      = lazyRegexp(`'[^']*'|\S+`)
	loopName      = lazyRegexp(`\$(\$|\w+|\{\w+\})`)
)

// lazyRegexp keeps the work of compiling a pattern out of the compiler's start-up.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func splitLines(f File) []line {
	if strings.HasPrefix(f.Text, "\xff\xfe") || strings.HasPrefix(f.Text, "\xfe\xff") {
		position{f.Name, 1, 1}.fail("this file is in UTF-16; save it as UTF-8")
	}
	var lines []line
	for i, text := range strings.Split(strings.TrimPrefix(f.Text, "\ufeff"), "\n") {
		text = strings.ReplaceAll(beforeComment().FindString(text), "\t", " ")
		if trimmed := strings.TrimSpace(text); trimmed != "" {
			lines = append(lines, line{at: position{f.Name, i + 1, strings.Index(text, trimmed) + 1}, text: trimmed})
		}
	}
	return lines
}

// unroller writes out the loops of a file.
type unroller struct {
	out                 []line
	steps, bytes, depth int
}

func (u *unroller) unroll(lines []line, values map[string]string) {
	for len(lines) > 0 {
		l := u.substitute(lines[0], values)
		lines = lines[1:]
		if u.steps++; u.steps > maxLines {
			l.at.fail("the loops make more than %d lines", maxLines)
		}
		switch l.firstWord() {
		case "end":
			l.at.fail("end has no for")
		case "for":
			header := []string{l.text}
			for ; len(lines) > 0 && lines[0].firstWord() == "|"; lines = lines[1:] {
				header = append(header, u.substitute(lines[0], values).text)
			}
			l.text = strings.Join(header, " ")
			n := loopLength(l.at, lines)
			u.loop(l, lines[:n], values)
			lines = lines[n+1:]
		default:
			u.out = append(u.out, l)
		}
	}
}

func (u *unroller) substitute(l line, values map[string]string) line {
	grow := func(text string) {
		if u.bytes += len(text); u.bytes > maxBytes {
			l.at.fail("the file has more than %d bytes once its loops are written out", maxBytes)
		}
	}
	grow(l.text)
	if !strings.Contains(l.text, "$") {
		return l
	}
	var text []byte
	var columns []int32
	done := 0
	for _, found := range append(loopName().FindAllStringIndex(l.text, -1), []int{len(l.text), len(l.text)}) {
		for ; done < found[0]; done++ {
			text, columns = append(text, l.text[done]), append(columns, int32(l.at.column+done))
		}
		if done == len(l.text) {
			break
		}
		name := strings.Trim(l.text[done+1:found[1]], "{}")
		value, ok := values[name]
		if name == "$" {
			value = "$"
		} else if !ok {
			l.placeOf(done).fail("no loop defines $%s", name)
		}
		grow(value)
		text, columns = append(text, value...), append(columns, slices.Repeat([]int32{int32(l.at.column + done)}, len(value))...)
		done = found[1]
	}
	l.text = strings.TrimSpace(string(text))
	l.columns = columns[strings.Index(string(text), l.text):]
	return l
}

// loopLength returns how many lines come before the end of the loop that they are in.
func loopLength(at position, lines []line) int {
	depth := 0
	for i, l := range lines {
		switch l.firstWord() {
		case "for":
			depth++
		case "end":
			if depth--; depth < 0 {
				return i
			}
		}
	}
	at.fail("for has no end")
	return 0
}

func (u *unroller) loop(header line, body []line, outer map[string]string) {
	before, rows, ok := strings.Cut(strings.TrimPrefix(header.text, "for"), " in ")
	names := strings.Fields(before)
	if !ok || len(names) == 0 {
		header.at.fail("expected for NAMES in VALUES | VALUES")
	}
	if u.depth++; u.depth > maxLoopDepth {
		header.at.fail("loops are nested more than %d deep", maxLoopDepth)
	}
	defer func() { u.depth-- }()
	values := map[string]string{}
	maps.Copy(values, outer)
	n := 0
	for _, word := range append(loopWord().FindAllString(strings.TrimPrefix(strings.TrimSpace(rows), "|"), -1), "|") {
		switch {
		case word == "|" && n == len(names):
			u.steps++
			u.unroll(body, values)
			n = 0
		case word == "|" || n == len(names):
			header.at.fail("each row of this loop needs %d values", len(names))
		default:
			values[names[n]] = strings.Trim(word, "'")
			n++
		}
	}
}
