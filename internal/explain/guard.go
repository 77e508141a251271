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

// whyNot returns why a condition does not hold.
func (g guard) whyNot(id table.TermID) string { return g.state(id, false) }

// state returns the facts that give a condition its outcome, which is holds.
func (g guard) state(id table.TermID, holds bool) string {
	t := &g.Terms[id]
	if t.Kind != table.Call {
		return "the guard is " + number(g.Eval(id))
	}
	f, x, y := table.Func(t.Code), table.TermID(t.Args.Start), table.TermID(t.Args.Start+1)
	say := func(ifNot, ifSo string) string {
		if holds {
			return ifSo
		}
		return ifNot
	}
	switch f {
	case table.Not:
		return g.state(x, !holds)
	case table.AndAlso, table.OrElse:
		if holds == (f == table.AndAlso) {
			return g.state(x, holds) + ", and " + g.state(y, holds)
		} else if g.Holds(x) == holds {
			return g.state(x, holds)
		}
		return g.state(y, holds)
	case table.Has:
		feature := table.Features(1) << g.Terms[x].Value
		return "needs " + say(FeatureList(g.table, feature, 0), FeatureList(g.table, 0, feature))
	case table.Late:
		return say("some types are not yet legal", "all types are already legal")
	case table.OptSize:
		return "the function is " + say("not ", "") + "optimised for size"
	case table.Once:
		return g.operand(x) + say(" has a second use", " has no second use")
	case table.Native:
		return fmt.Sprintf("the target %s %s.%s", say("lacks", "has"), dag.Op(g.Terms[y].Value), g.Graph.TypeOf(g.Nodes[g.Terms[x].Slot]))
	case table.Fits:
		limit := int64(1) << (uint64(g.Eval(y)-1) % 64)
		return fmt.Sprintf("%s is %s %s..%s", g.value(x), say("outside", "within"), number(-limit), number(limit-1))
	case table.Below:
		return fmt.Sprintf("%s is %s 0..%s", g.value(x), say("outside", "within"), number(g.Eval(y)-1))
	case table.Equal, table.NotEqual:
		return g.equality(x, y)
	case table.Less, table.LessEqual, table.Greater, table.GreaterEqual:
		subject := g.value(x)
		if g.Terms[x].Kind == table.Read && g.Nodes[g.Terms[x].Slot] != 0 && !g.isTest(x) {
			subject = "the constant " + subject
		}
		return fmt.Sprintf("%s is %s %s", subject, say(relations[f][0], relations[f][1]), g.value(y))
	}
	if property, ok := properties[table.FuncInfo[f].Name]; ok && f == table.IsConstant {
		return g.operand(x) + " is " + say("not ", "") + property
	} else if ok {
		return g.value(x) + " is " + say("not ", "") + property
	}
	return g.expression(id) + " is " + number(g.Eval(id))
}

func (g guard) equality(x, y table.TermID) string {
	subject, got, want := g.expression(x), number(g.Eval(x)), g.value(y)
	if g.isTest(x) {
		subject, got, want = "the test", testName(g.tester, g.Eval(x)), testName(g.tester, g.Eval(y))
	} else if g.Terms[x].Kind != table.Call {
		subject = "the constant"
	}
	if g.Eval(x) == g.Eval(y) {
		return subject + " is " + got
	}
	return fmt.Sprintf("%s is %s, not %s", subject, got, want)
}

func (g guard) isTest(id table.TermID) bool {
	t := &g.Terms[id]
	return t.Kind == table.Read && g.Graph.TypeOf(g.Nodes[t.Slot]) == dag.Cond
}

func (g guard) operand(id table.TermID) string { return describe(g.Graph, g.Nodes[g.Terms[id].Slot]) }

// facts names what the functions of a node measure.
var facts = map[table.Func]string{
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
	case t.Kind != table.Call, f == table.Negate, f == table.Complement, f >= table.Unsigned && f < table.Equal && facts[f] == "":
		return number(g.Eval(id))
	case facts[f] != "":
		return facts[f] + " of " + g.operand(first)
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
