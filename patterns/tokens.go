package patterns

import (
	"slices"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	markToken
)

type token struct {
	at       position
	kind     tokenKind
	text     string
	adjacent bool // no space comes before it
}

var tokenPattern = lazyRegexp(`^( *)(?:([A-Za-z_]\w*)|(\d\w*)|("[^"]*")|(=>|==|!=|<=|>=|<<|>>|&&|\|\||[-+*/%&|^~!<>=(),.:#@\[\]]))`)

func tokenize(l line) []token {
	var tokens []token
	for rest := l.text; rest != ""; {
		m := tokenPattern().FindStringSubmatch(rest)
		at := l.placeOf(len(l.text) - len(strings.TrimLeft(rest, " ")))
		if m == nil {
			at.fail("cannot read %q", strings.TrimSpace(rest))
		}
		kind := slices.IndexFunc(m[2:], func(s string) bool { return s != "" })
		tokens = append(tokens, token{at, nameToken + tokenKind(kind), m[2+kind], m[1] == "" && len(tokens) > 0})
		rest = rest[len(m[0]):]
	}
	return tokens
}

// reader hands out the tokens of one statement.
type reader struct {
	tokens []token
	at     position // of the token last taken
	depth  int

	inMeaning bool // a call may be that of an operation, with its types
}

func (r *reader) peek() token {
	if len(r.tokens) == 0 {
		return token{at: r.at}
	}
	return r.tokens[0]
}

func (r *reader) done() bool { return len(r.tokens) == 0 }

func (r *reader) next() token {
	t := r.peek()
	if !r.done() {
		r.tokens, r.at = r.tokens[1:], t.at
	}
	return t
}

// accept takes the next token if it is text.
func (r *reader) accept(text string) bool {
	ok := r.peek().text == text
	if ok {
		r.next()
	}
	return ok
}

// attached takes the next token if it is text, with no space before it.
func (r *reader) attached(text string) bool { return r.peek().adjacent && r.accept(text) }

func (r *reader) unexpected(want string) {
	t := r.peek()
	if t.kind == endToken {
		t.at.fail("expected %s, but the statement ends", want)
	}
	t.at.fail("expected %s, but found %s", want, t.text)
}

func (r *reader) expect(text string) {
	if !r.accept(text) {
		r.unexpected(text)
	}
}

func (r *reader) name() string {
	if r.peek().kind != nameToken {
		r.unexpected("a name")
	}
	return r.next().text
}

// number reads a decimal or hexadecimal number of up to 64 bits.
func (r *reader) number() int64 {
	text, base := r.peek().text, 10
	if hex, ok := strings.CutPrefix(text, "0x"); ok {
		text, base = hex, 16
	}
	v, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		r.unexpected("a number")
	}
	r.next()
	return int64(v)
}

func (r *reader) numberUpTo(limit int64) uint8 {
	v := r.number()
	if v < 0 || v > limit {
		r.at.fail("%d is more than %d", uint64(v), limit)
	}
	return uint8(v)
}

// maxNesting bounds the depth of terms and expressions.
const maxNesting = 100

// nest notes one more level of nesting, until the function that it returns is called.
func (r *reader) nest() func() {
	if r.depth++; r.depth > maxNesting {
		r.at.fail("this is nested more than %d deep", maxNesting)
	}
	return func() { r.depth-- }
}
