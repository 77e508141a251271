package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/table"
)

// guard puts a condition into words, with the values that it saw in the place of names.
type guard struct {
	*table.Env
	table  *table.Table
	tester dag.Op // the operation that a test belongs to
}

func (w *walk) guardOf(env *table.Env) guard {
	g := guard{env, w.Table, dag.SetCC}
	if slices.ContainsFunc(table.In(w.Table.Steps, w.variant.Steps), func(s table.Step) bool { return comparesFloats(s.Op) }) {
		g.tester = dag.FSetCC
	}
	return g
}

func comparesFloats(op dag.Op) bool { return op == dag.FSetCC || op == dag.FCompare }

func testName(op dag.Op, code int64) string {
	switch {
	case comparesFloats(op) && uint64(code) < uint64(cond.NumFloats):
		return "f_" + cond.Float(code).String()
	case !comparesFloats(op) && uint64(code) < uint64(cond.NumCodes):
		return cond.Code(code).String()
	}
	return number(code)
}

// properties has, for the functions that test one thing, what that thing is if they hold.
var properties = map[string]string{
	"is_pow2": "a power of two", "is_mask": "a mask of low bits", "is_run": "one run of ones", "is_const": "a constant",
	"is_signed": "a signed order", "is_equality": "a test for equality",
	"arm_imm": "a byte rotated by an even amount", "thumb_imm": "a shifted or repeated byte",
}

// relations has, for each comparison, how its operands are related if it fails and if it holds.
var relations = map[table.Func][2]string{
	table.Less: {"not below", "below"}, table.LessEqual: {"above", "not above"},
	table.Greater: {"not above", "above"}, table.GreaterEqual: {"below", "not below"},
}

// fact is a part of why a condition has its outcome.
type fact struct {
	text    string
	instead []string // the values that would have done
	feature bool

	// surplus marks a value that is too good, such as a constant that fits a shorter form. The rule is then not needed.
	surplus bool
}

// whyNot returns why a condition does not hold.
func (g guard) whyNot(id table.TermID) miss {
	var facts []fact
	for _, f := range g.facts(id, false) {
		if i := slices.IndexFunc(facts, func(other fact) bool { return other.text == f.text }); i >= 0 {
			facts[i].instead = append(facts[i].instead, f.instead...)
		} else {
			facts = append(facts, f)
		}
	}
	// Beside a value that is wrong, what another processor would take is no help.
	if slices.ContainsFunc(facts, func(f fact) bool { return !f.feature }) {
		facts = slices.DeleteFunc(facts, func(f fact) bool { return f.feature })
	}
	m, texts := miss{distance: otherValue}, []string{}
	for _, f := range facts {
		if texts = append(texts, f.text); f.instead != nil {
			texts[len(texts)-1] += ", not " + strings.Join(f.instead, " or ")
		}
		if !f.surplus {
			m.distance = near
		}
	}
	m.reason = strings.Join(texts, ", and ")
	return m
}

// facts returns what gives a condition its outcome, which is holds.
func (g guard) facts(id table.TermID, holds bool) []fact {
	t := &g.Terms[id]
	f, x, y := table.Func(t.Code), table.TermID(t.Args.Start), table.TermID(t.Args.Start+1)
	switch {
	case t.Kind != table.Call:
		return []fact{{text: "the guard is " + number(g.Eval(id))}}
	case f == table.Not:
		return g.facts(x, !holds)
	case f == table.Equal, f == table.NotEqual:
		return []fact{g.equality(x, y)}
	case f != table.AndAlso && f != table.OrElse:
		_, isProperty := properties[table.FuncInfo[f].Name]
		return []fact{{text: g.state(id, holds), feature: f == table.Has, surplus: holds && (isProperty || f == table.Fits || f == table.Once)}}
	case holds == (f == table.AndAlso):
		return append(g.facts(x, holds), g.facts(y, holds)...)
	case g.Holds(x) == holds:
		return g.facts(x, holds)
	}
	return g.facts(y, holds)
}

// state words the outcome of one call.
func (g guard) state(id table.TermID, holds bool) string {
	t := &g.Terms[id]
	f, x, y := table.Func(t.Code), table.TermID(t.Args.Start), table.TermID(t.Args.Start+1)
	say := func(ifNot, ifSo string) string {
		if holds {
			return ifSo
		}
		return ifNot
	}
	switch f {
	case table.Has:
		feature := table.Features(1) << g.Terms[x].Value
		return "needs " + say(FeatureList(g.table, feature, 0), FeatureList(g.table, 0, feature))
	case table.Late:
		return say("some types are not yet legal", "all types are already legal")
	case table.OptSize:
		return "the function is " + say("not ", "") + "optimised for size"
	case table.Once:
		return g.operand(x) + say(" has a second use", " has no second use")
	case table.IsConstant:
		return say(g.operand(x)+" is not a constant", "an operand is "+g.operand(x))
	case table.Native:
		return fmt.Sprintf("the target %s %s.%s", say("lacks", "has"), dag.Op(g.Terms[y].Value), g.Graph.TypeOf(g.Nodes[g.Terms[x].Slot]))
	case table.Fits:
		limit := int64(1) << (uint64(g.Eval(y)-1) % 64)
		return fmt.Sprintf("%s is %s %s..%s", g.value(x), say("outside", "within"), number(-limit), number(limit-1))
	case table.Below:
		return fmt.Sprintf("%s is %s 0..%s", g.value(x), say("outside", "within"), number(g.Eval(y)-1))
	case table.Less, table.LessEqual, table.Greater, table.GreaterEqual:
		return g.order(f, x, y, say(relations[f][0], relations[f][1]))
	}
	if property, ok := properties[table.FuncInfo[f].Name]; ok {
		return g.value(x) + " is " + say("not ", "") + property
	}
	return g.expression(id) + " is " + number(g.Eval(id))
}

// order words a comparison, of which two with 0 are idioms.
func (g guard) order(f table.Func, x, y table.TermID, relation string) string {
	left := &g.Terms[x]
	isSignOf := func(of table.Func) bool {
		return left.Kind == table.Call && table.Func(left.Code) == of && g.Eval(y) == 0 && (f == table.Less || f == table.GreaterEqual)
	}
	switch {
	case isSignOf(table.Zeros) && g.Eval(x) >= 0:
		return g.operand(table.TermID(left.Args.Start)) + " may be negative"
	case isSignOf(table.VfpImm) && g.Eval(x) < 0:
		return "the float is none of those that eight bits encode"
	case left.Kind == table.Read && g.Nodes[left.Slot] != 0 && !g.isTest(x):
		return fmt.Sprintf("the constant %s is %s %s", g.value(x), relation, g.value(y))
	}
	return fmt.Sprintf("%s is %s %s", g.value(x), relation, g.value(y))
}

func (g guard) equality(x, y table.TermID) fact {
	subject, got, want := g.expression(x), number(g.Eval(x)), number(g.Eval(y))
	if g.isTest(x) {
		subject, got, want = "the test", testName(g.tester, g.Eval(x)), testName(g.tester, g.Eval(y))
	} else if subject == got {
		subject = "the constant"
	}
	if got == want {
		return fact{text: subject + " is " + got}
	}
	return fact{text: subject + " is " + got, instead: []string{want}}
}

func (g guard) isTest(id table.TermID) bool {
	t := &g.Terms[id]
	return t.Kind == table.Read && g.Graph.TypeOf(g.Nodes[t.Slot]) == dag.Cond
}

func (g guard) operand(id table.TermID) string { return describe(g.Graph, g.Nodes[g.Terms[id].Slot]) }

// measures names what the functions of a node measure.
var measures = map[table.Func]string{
	table.Width: "the width", table.NumLanes: "the number of lanes", table.Zeros: "the mask of known zeros",
	table.KnownOnes: "the mask of known ones", table.Signs: "the number of sign bits", table.Align: "the alignment",
}

// value returns a number, and where it came from if that is not plain.
func (g guard) value(id table.TermID) string {
	value, text := number(g.Eval(id)), g.expression(id)
	if text == value || g.isTest(id) {
		return text
	}
	return text + " = " + value
}

func (g guard) expression(id table.TermID) string {
	t := &g.Terms[id]
	f, first := table.Func(t.Code), table.TermID(t.Args.Start)
	switch {
	case g.isTest(id):
		return testName(g.tester, g.Eval(id))
	case t.Kind != table.Call, f == table.Negate, f == table.Complement, f >= table.Unsigned && f < table.Equal && measures[f] == "":
		return number(g.Eval(id))
	case measures[f] != "":
		return measures[f] + " of " + g.operand(first)
	}
	var args []string
	for i := range table.TermID(t.Args.Len) {
		text := g.expression(first + i)
		if isOperator(t) && isOperator(&g.Terms[first+i]) {
			text = "(" + text + ")"
		}
		args = append(args, text)
	}
	if isOperator(t) {
		return strings.Join(args, " "+table.FuncInfo[f].Name+" ")
	}
	return table.FuncInfo[f].Name + "(" + strings.Join(args, ", ") + ")"
}

// isOperator reports whether t is written between its two operands.
func isOperator(t *table.Term) bool {
	f := table.Func(t.Code)
	return t.Kind == table.Call && (f <= table.AndAlso || f >= table.Equal && f <= table.BitAnd)
}
