package prove

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// query is a question for the solver, in SMT-LIB. Its names count from 0 in the order of first use,
// so lanes, vector sizes and targets that ask the same thing ask it in the same words.
type query struct {
	script string // declarations and assertions
	shown  string // a bit vector whose value is wanted, or ""
	tactic string
}

// These bit-blast what they can. A plain check-sat after a push would use the far slower incremental core.
const (
	bitTactic        = "(then simplify propagate-values solve-eqs simplify max-bv-sharing bit-blast sat)"
	memoryTactic     = "(then simplify propagate-values solve-eqs ackermannize_bv " + bitTactic + ")"
	floatTactic      = "(then simplify propagate-values solve-eqs fpa2bv simplify ackermannize_bv (cond is-qfbv " + bitTactic + " smt))"
	quantifierTactic = "(then simplify propagate-values solve-eqs fpa2bv simplify smt)"
)

// question asks for values that meet exists, and with which forAll holds whatever the bound variables are.
type question struct {
	exists term
	forAll term
	bound  []term
	shown  []term // Booleans and bit vectors

	isGamble bool // it is either easy or hopeless, so it gets few steps
}

type writer struct {
	*formula
	names        map[term]string
	declarations strings.Builder
}

func (f *formula) write(q question) query {
	w := writer{formula: f, names: map[term]string{}}
	script := "(assert " + w.closed(q.exists) + ")\n"
	out := query{tactic: bitTactic}
	if len(q.bound) > 0 {
		var variables string
		for _, v := range q.bound {
			variables += fmt.Sprintf("(%s %s)", w.name(v), sortOf(v))
		}
		script += fmt.Sprintf("(assert (forall (%s) %s))\n", variables, w.closed(q.forAll))
	}
	if len(q.shown) > 0 {
		pieces := slices.Clone(q.shown)
		for i, t := range pieces {
			if t.width == 0 {
				pieces[i] = f.number(1, t)
			}
		}
		out.shown = w.closed(f.join(pieces...))
	}
	for _, t := range f.cone(q.exists) {
		if t.width < 0 {
			out.tactic = floatTactic
		} else if f.at(t).op == opMemory && out.tactic == bitTactic {
			out.tactic = memoryTactic
		}
	}
	if len(q.bound) > 0 {
		out.tactic = quantifierTactic
	}
	out.script = w.declarations.String() + script
	return out
}

func sortOf(t term) string {
	if t.width == 0 {
		return "Bool"
	}
	return "(_ BitVec " + strconv.Itoa(t.size()) + ")"
}

func (w *writer) name(t term) string {
	switch {
	case t.isLiteral() && t.width == 0:
		return strconv.FormatBool(t == yes)
	case t.isLiteral():
		return "(_ bv" + strconv.FormatUint(t.k, 10) + " " + strconv.Itoa(t.size()) + ")"
	case w.names[t] == "":
		if w.names[t] = "t" + strconv.Itoa(len(w.names)); w.at(t).op == opVariable {
			w.declarations.WriteString("(declare-const " + w.names[t] + " " + sortOf(t) + ")\n")
		}
	}
	return w.names[t]
}

// closed writes a term with a let for each node. Unlike macros, those can see a quantifier's variables.
func (w *writer) closed(root term) string {
	var b strings.Builder
	root, lets := w.lowered(root), 0
	for _, t := range w.cone(root) {
		if n := w.at(t); n.op != opVariable {
			b.WriteString("(let ((" + w.name(t) + " (" + w.operator(n))
			for _, arg := range n.args[:n.arity] {
				b.WriteString(" " + w.name(arg))
			}
			b.WriteString(")))\n")
			lets++
		}
	}
	return b.String() + w.name(root) + strings.Repeat(")", lets)
}

func (w *writer) operator(n node) string {
	const memory = "(declare-fun memory ((_ BitVec 64)) (_ BitVec 9))\n"
	switch n.op {
	case "extract":
		return fmt.Sprintf("(_ extract %d %d)", n.index+n.width-1, n.index)
	case string(unsigned), string(signed):
		return fmt.Sprintf("(_ %s %d)", n.op, n.width-n.args[0].size())
	case opMemory:
		if !strings.Contains(w.declarations.String(), memory) {
			w.declarations.WriteString(memory)
		}
	}
	return n.op
}

// lowered returns a term with only SMT-LIB's own operators.
func (f *formula) lowered(root term) term {
	return f.rewrite(root, func(old term, n node) term {
		switch x := n.args[0]; n.op {
		case opDiffers:
			return f.not(f.equal(f.bitAnd(x, n.args[2]), f.bitAnd(n.args[1], n.args[2])))
		case opOnes:
			return f.resize(unsigned, f.sumOfBits(x), x.size())
		case opCtz, opClz:
			count := literal(countWidth, x.size())
			for zeros := x.size() - 1; zeros >= 0; zeros-- {
				place := zeros
				if n.op == opClz {
					place = x.size() - 1 - zeros
				}
				count = f.ite(f.bit(x, place), literal(countWidth, zeros), count)
			}
			return f.resize(unsigned, count, x.size())
		}
		return f.remake(old, n)
	})
}

// countWidth holds any number of bits from 0 to 64.
const countWidth = 7

// sumOfBits adds as a tree.
func (f *formula) sumOfBits(x term) term {
	half := x.size() / 2
	if half == 0 {
		return f.resize(unsigned, x, countWidth)
	}
	return f.add(f.sumOfBits(f.field(x, 0, half)), f.sumOfBits(f.field(x, half, x.size()-half)))
}
