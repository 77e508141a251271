package asm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

type macro struct {
	parameters, defaults []string
	variadic             bool
	body                 []line
}

// readLines reads statements, and writes out the macros, repetitions and conditions among them.
func (u *unit) readLines(lines []line, depth int) {
	for len(lines) > 0 {
		s := u.statement(lines[0])
		if lines = lines[1:]; u.order > 2*maxStatements {
			s.Fail("there are more than %d statements", maxStatements)
		} else if depth > maxDepth {
			s.Fail("macros and conditions are nested more than %d deep", maxDepth)
		}
		u.tolerating(s, func() { s.readBlock(&lines, depth+1) })
	}
}

// tolerating runs read. While estimating, a statement that is not understood counts as an instruction.
func (u *unit) tolerating(s *Statement, read func()) {
	if u.estimating {
		defer func() {
			if r := recover(); r != nil {
				if _, isFault := r.(*ir.Error); !isFault || u.order > 2*maxStatements || u.bytes > maxBytes || u.expanded > maxBytes {
					panic(r)
				}
				s.add(&item{code: make([]byte, u.target.Bound(s))})
			}
		}()
	}
	read()
}

// readBlock obeys a statement, and takes from rest the lines that belong to it.
func (s *Statement) readBlock(rest *[]line, depth int) {
	u := s.unit
	if s.labels(); s.Done() {
		return
	}
	isQuoted, start := s.Peek() == '"', s.Rest
	text := s.symbolName()
	if s.Peek() == '=' && text != "" && s.Accept("=") {
		s.Mnemonic = "="
		s.equate(text)
		s.expect(s.Done(), "one expression")
		return
	}
	if isQuoted { // only a symbol may be
		text, s.Rest = "", start
	}
	s.Mnemonic, s.Operands = strings.ToLower(text), s.Rest
	m, isOwn := u.macros[s.Mnemonic]
	if !isOwn {
		m = u.inherited.macros[s.Mnemonic]
	}
	switch {
	case m != nil:
		u.expansions++
		u.readLines(s.substitute(m.body, append(slices.Clone(m.parameters), "@"), append(m.bind(s), strconv.Itoa(u.expansions-1)), true), depth)
	case s.Mnemonic == ".macro":
		s.defineMacro(s.body(rest, ".endm"))
	case s.Mnemonic == ".purgem":
		u.macros[s.Word()] = nil
	case s.Mnemonic == ".rept":
		body := s.body(rest, ".endr")
		for n := s.count(); n > 0 && len(body) > 0; n-- {
			u.readLines(body, depth)
		}
	case s.Mnemonic == ".irp" || s.Mnemonic == ".irpc":
		body, parameter := s.body(rest, ".endr"), s.Name()
		s.Accept(",")
		values := arguments(s.Rest)
		if s.Mnemonic == ".irpc" {
			values = strings.Split(strings.Join(values, ""), "")
		}
		for _, value := range values {
			u.readLines(s.substitute(body, []string{parameter}, []string{value}, false), depth)
		}
	case strings.HasPrefix(s.Mnemonic, ".if"):
		u.readLines(s.chosenBranch(s.body(rest, ".endif")), depth)
	case s.Mnemonic == ".error" || s.Mnemonic == ".err":
		s.Fail("%s %s", s.Mnemonic, strings.TrimSpace(s.Rest))
	default:
		s.run()
	}
}

// directiveOf returns the first word of a line after its labels, what follows, and those labels.
func directiveOf(l line) (word, rest, labels string) {
	for s := (Scanner{l.text}); ; labels = l.text[:len(l.text)-len(s.Rest)] {
		if word = s.Word(); word == "" || !s.Accept(":") {
			return word, s.Rest, labels
		}
	}
}

// closerOf returns the directive that ends the block that another starts, or "".
func closerOf(directive string) string {
	switch {
	case directive == ".macro":
		return ".endm"
	case directive == ".rept", directive == ".irp", directive == ".irpc":
		return ".endr"
	case strings.HasPrefix(directive, ".if"):
		return ".endif"
	}
	return ""
}

// body takes the lines up to the directive that closes the statement.
func (s *Statement) body(rest *[]line, closer string) []line {
	open := 1
	for i, l := range *rest {
		word, _, labels := directiveOf(l)
		if open += int(truth(closerOf(word) == closer) - truth(word == closer)); open == 0 {
			body := (*rest)[:i:i]
			if *rest = (*rest)[i+1:]; labels != "" {
				body = append(body, line{labels, l.pos})
			}
			return body
		}
	}
	s.Fail("%s has no %s", s.Mnemonic, closer)
	return nil
}

// chosenBranch returns the part of the body of a condition that is to be read.
func (s *Statement) chosenBranch(body []line) []line {
	taken, start, open := s.holds(), 0, 0
	for i, l := range body {
		word, rest, _ := directiveOf(l)
		if open += int(truth(closerOf(word) == ".endif") - truth(word == ".endif")); open > 0 || word != ".else" && word != ".elseif" {
			continue
		}
		if taken {
			return body[start:i]
		}
		s.Mnemonic, s.Rest, s.pos = ".if", rest, l.pos
		taken, start = word == ".else" || s.holds(), i+1
	}
	if !taken {
		return nil
	}
	return body[start:]
}

var comparisons = map[string]string{"": "!=", "ne": "!=", "eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

func (s *Statement) holds() bool {
	test := strings.TrimPrefix(s.Mnemonic, ".if")
	switch test {
	case "def", "ndef", "notdef":
		text := s.symbolName()
		s.expect(text != "", "a symbol")
		_, isInherited := s.unit.inherited.constants[text]
		return (isInherited || len(s.unit.nameOf(text).definitions) > 0) == (test == "def")
	case "b", "nb":
		return s.Done() == (test == "b")
	case "c", "nc", "eqs", "nes":
		x, y, _ := strings.Cut(s.Rest, ",")
		return (strings.TrimSpace(x) == strings.TrimSpace(y)) == (test[0] != 'n')
	}
	if comparisons[test] == "" {
		s.Fail("the directive %s is not supported", s.Mnemonic)
	}
	v, _ := apply(comparisons[test], Value{Number: s.Known()}, Value{})
	return v.Number != 0
}

// arguments cuts a list at its commas, or without any at its blanks.
func arguments(text string) []string {
	parts := Split(text)
	if len(parts) == 1 && !strings.ContainsAny(text, `"([+-*/<>|&`) {
		return strings.Fields(text)
	}
	return parts
}

func (s *Statement) defineMacro(body []line) {
	title, m := s.Word(), &macro{body: body}
	s.expect(title != "", "a name")
	for s.Accept(","); !s.Done(); s.Accept(",") {
		parameter, value := s.Name(), ""
		s.expect(parameter != "", "the names of parameters")
		if s.Accept(":") {
			m.variadic = s.Word() == "vararg"
		}
		if s.Accept("=") {
			s.Peek()
			value = s.Rest[:strings.IndexAny(s.Rest+",", ", \t")]
			s.Rest = s.Rest[len(value):]
		}
		m.parameters, m.defaults = append(m.parameters, parameter), append(m.defaults, value)
	}
	s.unit.macros[title] = m
}

// bind returns the value of each parameter in a use of the macro.
func (m *macro) bind(s *Statement) []string {
	values, given := slices.Clone(m.defaults), arguments(s.Rest)
	for i, text := range given {
		key, value, isNamed := strings.Cut(text, "=")
		switch named := slices.Index(m.parameters, strings.TrimSpace(key)); {
		case isNamed && named >= 0:
			values[named] = strings.Trim(value, `" `)
		case m.variadic && i == len(values)-1:
			values[i] = strings.Join(given[i:], ", ")
			return values
		case i >= len(values):
			s.Fail("the macro %s takes %d arguments", s.Mnemonic, len(values))
		case text != "":
			values[i] = strings.Trim(text, `"`)
		}
	}
	return values
}

// substitute returns lines with values in place of parameters. Those of a macro take the place of its use.
func (s *Statement) substitute(body []line, parameters, values []string, isMacro bool) (lines []line) {
	for _, l := range body {
		var text strings.Builder
		for rest, found := l.text, true; found; {
			var before string
			before, rest, found = strings.Cut(rest, `\`)
			text.WriteString(before)
			word := (&Scanner{rest}).Name()
			if strings.HasPrefix(rest, "@") {
				word = "@"
			}
			if i := slices.Index(parameters, word); found && i >= 0 && strings.HasPrefix(rest, word) {
				text.WriteString(values[i])
				rest = rest[len(word):]
			} else if after, isJoint := strings.CutPrefix(rest, "()"); isJoint {
				rest = after
			} else if found {
				text.WriteByte('\\')
			}
			if s.unit.expanded+text.Len() > maxBytes {
				s.unit.expanded += text.Len()
				s.Fail("the macros pass the limit of %d MiB", maxBytes>>20)
			}
		}
		if s.unit.expanded += text.Len(); isMacro {
			l.pos = s.pos
		}
		for _, part := range splitLines(text.String(), s.unit.target.Comment) {
			lines = append(lines, line{part.text, l.pos})
		}
	}
	return lines
}
