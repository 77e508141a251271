package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
)

// term is a name or a literal of SMT-LIB.
type term string

const (
	yes term = "true"
	no  term = "false"
)

// variable is a bit vector that the solver picks.
type variable struct {
	name  term
	width int
}

// formula gives each distinct expression a name, so that what is shared is written once.
type formula struct {
	declarations []string
	declared     map[term]bool
	definitions  []string // of t0, t1 and so on
	names        map[string]term
	assumptions  []term
}

func newFormula() formula { return formula{declared: map[term]bool{}, names: map[string]term{}} }

// let returns the name of an expression.
func (f *formula) let(format string, args ...any) term {
	text := fmt.Sprintf(format, args...)
	if f.names[text] == "" {
		f.names[text] = term(fmt.Sprint("t", len(f.definitions)))
		f.definitions = append(f.definitions, text)
	}
	return f.names[text]
}

// declare returns the variable or the function with that name. signature is its arguments' sorts and its own.
func (f *formula) declare(name, signature string) term {
	if !f.declared[term(name)] {
		f.declared[term(name)] = true
		f.declarations = append(f.declarations, fmt.Sprintf("(declare-fun %s %s)\n", name, signature))
	}
	return term(name)
}

// free returns the bit vector with that name.
func (f *formula) free(width int, name ...any) term {
	return f.declare(fmt.Sprint(name...), fmt.Sprintf("() (_ BitVec %d)", width))
}

// freeTruth returns the Boolean with that name.
func (f *formula) freeTruth(name ...any) term { return f.declare(fmt.Sprint(name...), "() Bool") }

func (f *formula) assume(t term) { f.assumptions = append(f.assumptions, t) }

// closed returns t inside the definitions. They are lets, which unlike macros can see a quantifier's variables.
func (f *formula) closed(t term) term {
	var b strings.Builder
	for i, text := range f.definitions {
		fmt.Fprintf(&b, "(let ((t%d %s))\n", i, text)
	}
	return term(b.String()) + t + term(strings.Repeat(")", len(f.definitions)))
}

func (f *formula) closedAll(terms []term) []term {
	all := make([]term, len(terms))
	for i, t := range terms {
		all[i] = f.closed(t)
	}
	return all
}

// script asserts the assumptions, and that the goal holds for all values of some variables.
func (f *formula) script(goal term, forAll []variable) string {
	assumed := f.and(f.assumptions...)
	if len(forAll) == 0 {
		both := f.and(assumed, goal)
		return fmt.Sprintf("%s(assert %s)\n", strings.Join(f.declarations, ""), f.closed(both))
	}
	bound := ""
	for _, v := range forAll {
		bound += fmt.Sprintf("(%s (_ BitVec %d))", v.name, v.width)
	}
	return fmt.Sprintf("%s(assert %s)\n(assert (forall (%s) %s))\n", strings.Join(f.declarations, ""), f.closed(assumed), bound, f.closed(goal))
}

func (f *formula) and(terms ...term) term { return f.connect("and", yes, terms) }
func (f *formula) or(terms ...term) term  { return f.connect("or", no, terms) }
func (f *formula) not(t term) term        { return f.let("(not %s)", t) }
func (f *formula) equal(x, y term) term   { return f.let("(= %s %s)", x, y) }
func (f *formula) ite(c, x, y term) term  { return f.let("(ite %s %s %s)", c, x, y) }

func (f *formula) connect(operator string, neutral term, terms []term) term {
	switch terms = slices.DeleteFunc(slices.Clone(terms), func(t term) bool { return t == neutral }); len(terms) {
	case 0:
		return neutral
	case 1:
		return terms[0]
	}
	return f.apply(operator, terms...)
}

func (f *formula) apply(operator string, terms ...term) term {
	for _, t := range terms {
		operator += " " + string(t)
	}
	return f.let("(%s)", operator)
}

// literal returns k modulo 2^width, for a width of at most 64, and otherwise k unsigned.
func literal[T int | int64 | uint64](width int, k T) term {
	return term(fmt.Sprintf("(_ bv%d %d)", uint64(k)&dag.LowMask(width), width))
}

func (f *formula) isZero(width int, x term) term { return f.equal(x, literal(width, 0)) }

// number returns 1 if c holds, or else 0.
func (f *formula) number(width int, c term) term {
	return f.ite(c, literal(width, 1), literal(width, 0))
}

// field returns width bits of x from the bit low up.
func (f *formula) field(x term, low, width int) term {
	return f.let("((_ extract %d %d) %s)", low+width-1, low, x)
}

func (f *formula) bit(x term, i int) term { return f.equal(f.field(x, i, 1), "#b1") }

// extension is a way to widen a bit vector.
type extension string

const (
	unsigned extension = "zero_extend"
	signed   extension = "sign_extend"
)

func (f *formula) resize(how extension, x term, from, to int) term {
	switch {
	case to == from:
		return x
	case to < from:
		return f.field(x, 0, to)
	}
	return f.let("((_ %s %d) %s)", how, to-from, x)
}

// reversed returns x with its groups of size bits in the opposite order.
func (f *formula) reversed(width int, x term, size int) term {
	result := f.field(x, 0, size)
	for low := size; low < width; low += size {
		result = f.apply("concat", result, f.field(x, low, size))
	}
	return result
}

func (f *formula) trailingZeros(width int, x term) term {
	n := literal(width, width)
	for i := width - 1; i >= 0; i-- {
		n = f.ite(f.bit(x, i), literal(width, i), n)
	}
	return n
}

func (f *formula) leadingZeros(width int, x term) term {
	n := literal(width, width)
	for i := range width {
		n = f.ite(f.bit(x, i), literal(width, width-1-i), n)
	}
	return n
}

// ones sums the bits of x as a tree, in as few bits as the sum needs.
func (f *formula) ones(width int, x term) term {
	const sumWidth = 7
	var sum func(low, n int) term
	sum = func(low, n int) term {
		if n == 1 {
			return f.resize(unsigned, f.field(x, low, 1), 1, sumWidth)
		}
		return f.apply("bvadd", sum(low, n/2), sum(low+n/2, n-n/2))
	}
	return f.resize(unsigned, sum(0, width), sumWidth, width)
}
