package patterns

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// clause is the two sides of a rule.
type clause struct {
	pattern, result *term
	guard           *expr
	needs           table.Demand
	paired          bool
	siblings        [2]dag.Op
}

func (b *builder) addRule(at position, rule table.Rule) int32 {
	name := b.Text(rule.Name)
	if first, taken := b.rules[name]; taken {
		at.fail("the rule at %s is called %s too", first, name)
	}
	if len(b.Rules) == math.MaxUint16-1 {
		at.fail("there are too many rules")
	}
	b.rules[name], rule.Position = at, b.text(at.String())
	return extend(&b.Rules, rule).Start
}

func (b *builder) rule(r *reader, stage table.Stage) {
	name := r.name()
	index := b.addRule(r.at, table.Rule{Name: b.text(name), Stage: stage})
	c := clause{pattern: r.term()}
	b.conditions(r, &c)
	if c.result = r.term(); c.pattern.kind == variableTerm {
		c.pattern.at.fail("a pattern is an operation or a constant")
	}
	b.addClause(index, c)
}

// conditions reads what stands between the two sides of a rule.
func (b *builder) conditions(r *reader, c *clause) {
	if r.accept("needs") {
		b.demand(r, &c.needs)
	}
	if r.accept("if") {
		c.guard = r.expr()
	}
	r.expect("=>")
}

// plainRule makes each of an instruction's meanings a pattern, if it names every input.
func (b *builder) plainRule(rec *record) {
	meanings := append(slices.Clone(rec.meanings), rec.effect)
	if rec.effect != nil {
		clear(meanings[:rec.NumOutputs])
	}
	numMeanings := len(slices.DeleteFunc(slices.Clone(meanings), func(t *term) bool { return t == nil }))
	index := int32(-1)
	for i, meaning := range meanings {
		c, ok := b.plainClause(rec, meaning)
		if !ok {
			continue
		}
		if i < int(rec.NumOutputs) {
			c.result.suffixes = []string{b.Text(rec.operands[i].Name)}
		}
		if index < 0 {
			index = b.addRule(rec.at, table.Rule{Name: b.text(rec.Name), Stage: table.Select, Plain: true})
		}
		for _, c := range append(b.foldings(rec, c), c) {
			if b.addClause(index, c); numMeanings > 1 {
				c.paired, c.siblings = true, siblingsOf(meanings, meaning)
				b.addClause(index, c)
			}
		}
	}
}

// siblingsOf returns the operations of the one or two meanings besides own, or NoOp if there are more.
func siblingsOf(meanings []*term, own *term) [2]dag.Op {
	others := slices.DeleteFunc(slices.Clone(meanings), func(t *term) bool { return t == nil || t == own })
	if len(others) > 2 {
		return [2]dag.Op{}
	}
	return [2]dag.Op{opNames[others[0].head], opNames[others[len(others)-1].head]}
}

func (b *builder) plainClause(rec *record, meaning *term) (clause, bool) {
	if meaning == nil {
		return clause{}, false
	}
	c := clause{result: &term{at: rec.at, kind: nodeTerm, head: rec.Name}}
	inputs, named, computesLanes := rec.arguments(), map[string]bool{}, false
	c.pattern = meaning.rewritten(func(t *term) {
		named[t.name], computesLanes = true, computesLanes || t.kind == lanesTerm
		if slices.ContainsFunc(inputs, func(o table.Operand) bool { return b.Text(o.Name) == t.name && b.Kinds[o.Kind].Sort == table.Imm }) {
			t.kind = constantTerm
		}
	})
	// A pattern would let a given input be anything.
	if slices.ContainsFunc(rec.operands[rec.NumOutputs:], func(o table.Operand) bool { return o.Term != 0 && named[b.Text(o.Name)] }) {
		return c, false
	}
	for _, o := range inputs {
		if !named[b.Text(o.Name)] {
			return c, false
		}
		c.result.args = append(c.result.args, &term{at: rec.at, name: b.Text(o.Name)})
	}
	return c, c.pattern.kind != variableTerm && !computesLanes
}

// foldings returns a clause for each operation that an operand of several kinds can absorb.
// They rank above c and commute, so the operand that folds is found on either side.
func (b *builder) foldings(rec *record, c clause) []clause {
	var clauses []clause
	for _, o := range rec.arguments() {
		if b.Kinds[o.Kind].Sort != table.Union {
			continue
		}
		for _, part := range b.Kinds[o.Kind].Parts {
			for _, op := range b.Kinds[part].Ops {
				seen := false
				pattern := c.pattern.rewritten(func(t *term) {
					if t.name == b.Text(o.Name) && !seen {
						t.kind, t.head, t.anyArgs, seen = nodeTerm, op.String(), true, true
					}
				})
				result := c.result.rewritten(func(t *term) {
					if t.name == b.Text(o.Name) {
						t.only = b.Kinds[part].Name
					}
				})
				clauses = append(clauses, clause{pattern: pattern, result: result})
			}
		}
	}
	return clauses
}

// addClause checks a clause, and adds a candidate for each order of its operands.
func (b *builder) addClause(rule int32, c clause) {
	stage := b.Rules[rule].Stage
	s := b.newScope(inRule)
	s.stage = stage
	pattern := s.pattern(c.pattern, anyType)
	numMatched := len(s.slots)
	implied := make([]*typeVar, numMatched)
	for i, slot := range s.slots {
		implied[i] = slot.typ.root()
	}
	guard := s.guard(s.withComputed(pattern, c.guard))
	result := s.result(c.result, anyType)
	first := result
	if first.op == dag.Arg {
		first = first.operands[0]
	}
	if first.typ.unify(result.at, "the result", pattern.typ); result.record == nil && stage == table.Select {
		result.at.fail("a selection rule gives an instruction")
	}

	base := candidate{Variant: table.Variant{Rule: rule, Guard: guard, Needs: c.needs, Paired: c.paired, Siblings: c.siblings}, at: c.pattern.at, stage: stage}
	base.Result = s.add(s.compile(result, numMatched))
	base.weigh(s, pattern, result)
	// A user's rule wins a tie with a built-in one, so that a new built-in rule does not make it ambiguous.
	if base.cost *= 2; b.user != nil {
		base.cost--
	}
	var shapes []string
	for _, order := range orders(pattern) {
		v := base
		v.setSteps(order, implied)
		result.walk(func(part *value) {
			if part.op.HasChain() && v.Memory < 0 && stage != table.Intrinsic {
				part.at.fail("%s needs a load or a store in the pattern", part.describe())
			}
		})
		// A guard may tell apart operands that the pattern does not.
		if c.guard != nil || !slices.Contains(shapes, v.shape) {
			shapes, b.candidates = append(shapes, v.shape), append(b.candidates, &v)
		}
	}
}

// withComputed adds to a guard that each computed constant of the pattern has its value.
func (s *scope) withComputed(pattern *value, guard *expr) *expr {
	pattern.walk(func(v *value) {
		if _, isLiteral := v.literal(); v.kind != computedTerm || isLiteral {
			return
		}
		self := &expr{at: v.at, name: "#" + string(rune('a'+v.bound.slot))}
		s.names[self.name] = v.bound
		equal := call(v.at, "==", self, call(v.at, "sext", v.value, call(v.at, "width", self)))
		if guard == nil {
			guard = equal
		} else {
			guard = call(v.at, "&&", equal, guard)
		}
	})
	return guard
}

// literal returns the value of a constant that is written as a number or a condition.
func (v *value) literal() (int64, bool) {
	if v.kind != computedTerm || v.value.isCall {
		return 0, false
	}
	if v.value.name == "" {
		return v.value.value, true
	}
	code, ok := condNames[v.value.name]
	return code, ok
}

// maxOrders bounds how many ways a pattern commutes.
const maxOrders = 64

// orders returns v with its commuting operands in each order that a DAG can have.
func orders(v *value) []*value {
	all := []*value{v}
	for i, operand := range v.operands {
		var next []*value
		for _, order := range orders(operand) {
			for _, partial := range all {
				c := *partial
				c.operands = slices.Clone(c.operands)
				c.operands[i] = order
				next = append(next, &c)
			}
		}
		if all = next; len(all) > maxOrders {
			v.at.fail("this pattern commutes in more than %d ways", maxOrders)
		}
	}
	if !v.op.Info().Commutes || v.anyArgs {
		return all
	}
	isConst := func(v *value) bool { return v.bound.isNumber || v.op == dag.Const }
	var both []*value
	for _, order := range all {
		swapped := *order
		swapped.operands = slices.Clone(order.operands)
		swapped.operands[0], swapped.operands[1] = order.operands[1], order.operands[0]
		for _, c := range []*value{order, &swapped} {
			if !isConst(c.operands[0]) || isConst(c.operands[1]) {
				both = append(both, c)
			}
		}
	}
	return both
}
