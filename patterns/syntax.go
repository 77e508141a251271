package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
)

// expr is a number as it is written: a literal, a name, or a call of a function or an operator.
type expr struct {
	at     position
	name   string // "" for a literal
	value  int64
	isCall bool
	args   []*expr
	types  []string // of an operation in a meaning
}

// precedence lists the binary operators, loosest first. They bind as Go's do.
var precedence = [][]string{
	{"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">="}, {"+", "-", "|", "^"}, {"*", "/", "%", "<<", ">>", "&"},
}

func (r *reader) expr() *expr { return r.binary(0) }

func (r *reader) binary(level int) *expr {
	if level == len(precedence) {
		return r.unary()
	}
	x := r.binary(level + 1)
	for slices.Contains(precedence[level], r.peek().text) {
		defer r.nest()()
		op := r.next()
		x = call(op.at, op.text, x, r.binary(level+1))
	}
	return x
}

func call(at position, name string, args ...*expr) *expr {
	return &expr{at: at, name: name, isCall: true, args: args}
}

func (r *reader) unary() *expr {
	defer r.nest()()
	t := r.peek()
	switch {
	case r.accept("-"), r.accept("~"), r.accept("!"):
		x := r.unary()
		if t.text == "-" && x.name == "" {
			return &expr{at: t.at, value: -x.value}
		}
		return call(t.at, t.text, x)
	case r.accept("("):
		x := r.expr()
		r.expect(")")
		return x
	case t.kind == numberToken:
		return &expr{at: t.at, value: r.number()}
	}
	x := &expr{at: t.at, name: r.name()}
	if r.inMeaning {
		x.types = r.suffixes()
	}
	if x.isCall = r.attached("("); x.isCall {
		for !r.accept(")") {
			if len(x.args) > 0 {
				r.expect(",")
			}
			x.args = append(x.args, r.expr())
		}
	}
	return x
}

type termKind uint8

const (
	variableTerm termKind = iota // x
	constantTerm                 // #k
	computedTerm                 // 1, #(k+1) or log2(k)
	lanesTerm                    // #[i ^ 1]
	nodeTerm                     // (add x y) or (ADD x y)
)

// term is a value of the DAG as it is written in a pattern, a result or a meaning.
type term struct {
	at       position
	kind     termKind
	name     string // of a variable or a constant, or given to a node
	head     string
	op       dag.Op // if no head can name it
	suffixes []string
	only     string // the kind of operand that it must become
	once     bool
	anyArgs  bool // only its operation is looked at
	args     []*term
	value    *expr
}

func (r *reader) term() *term {
	defer r.nest()()
	first := r.peek()
	t := &term{at: first.at}
	switch {
	case r.accept("("):
		r.node(t)
	case r.accept("#") && r.peek().kind == nameToken:
		t.kind, t.name = constantTerm, r.name()
	case first.text == "#" && r.accept("["):
		t.kind, t.value = lanesTerm, r.expr()
		r.expect("]")
	case first.kind != nameToken || len(r.tokens) > 1 && r.tokens[1].adjacent && r.tokens[1].text == "(":
		t.kind, t.value = computedTerm, r.unary()
	default:
		t.name = r.name()
		if r.accept("=") {
			r.expect("(")
			r.node(t)
		} else if _, isCond := condNames[t.name]; isCond {
			t.kind, t.value, t.name = computedTerm, &expr{at: t.at, name: t.name}, ""
		}
	}
	t.suffixes = append(t.suffixes, r.suffixes()...)
	if r.attached(":") {
		t.only = r.name()
	}
	return t
}

func (r *reader) node(t *term) {
	t.kind, t.head, t.suffixes = nodeTerm, r.name(), r.suffixes()
	t.once = r.attached("!")
	for !r.accept(")") {
		if r.done() {
			r.unexpected(")")
		}
		t.args = append(t.args, r.term())
	}
}

func (r *reader) suffixes() []string {
	var names []string
	for r.attached(".") {
		names = append(names, r.name())
	}
	return names
}

// rewritten returns a copy of t in which change has seen each term, operands first.
func (t *term) rewritten(change func(*term)) *term {
	c := *t
	c.args = nil
	for _, arg := range t.args {
		c.args = append(c.args, arg.rewritten(change))
	}
	change(&c)
	return &c
}
