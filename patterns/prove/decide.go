package prove

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/llc-go/llc-go/internal/dagtest"
)

// attempt is the proof of one rule.
type attempt struct {
	*Prover
	z3      *solver
	queries int // how many more it may ask
	err     error
}

// maxQueries bounds the proof of a rule, as Options.Steps does each query.
const maxQueries = 5000

// ask returns the cache's answer, or else the solver's. After an error, every answer is unknown.
func (a *attempt) ask(c *claim, q question) (result answer, values *big.Int) {
	if q.exists == no {
		return unsat, nil
	} else if q.exists == yes && q.bound == nil && q.shown == nil {
		return sat, nil
	} else if a.queries--; a.err != nil || a.queries < 0 {
		return unknown, nil
	}
	text := c.write(q)
	key := hashOf(text.script + text.tactic)
	if result, known := a.cache.get(key, a.steps); known && (result != sat || q.shown == nil) {
		return result, nil
	}
	if result, values, a.err = a.z3.check(text, a.steps); a.err == nil {
		a.err = a.cache.put(key, reply{result, a.steps})
	}
	return result, values
}

func (a *attempt) satisfy(c *claim, goal term) answer {
	result, _ := a.ask(c, question{exists: goal})
	return result
}

// holds shows that no fault can happen, one at a time and with a guess for each choice. sat says only that this way fails.
func (a *attempt) holds(c *claim) answer {
	guesses := map[term]term{}
	for _, ch := range c.choices {
		if ch.guess != no {
			guesses[ch.variable] = ch.guess
		}
	}
	guessed := c.substitution(guesses)
	var assumptions []term
	var lanesOf [][]term
	for _, t := range c.conjuncts(guessed(c.and(c.assumptions...)), nil) {
		assumptions, lanesOf = append(assumptions, t), append(lanesOf, c.lanesIn(t))
	}
	for _, f := range c.faults {
		goal := guessed(f.when)
		// What is assumed of other lanes is left out, so that lanes which are alike make the same query.
		own := c.lanesIn(goal)
		for i, t := range assumptions {
			if len(lanesOf[i]) == 0 || slices.ContainsFunc(lanesOf[i], func(lane term) bool { return slices.Contains(own, lane) }) {
				goal = c.and(goal, t)
			}
		}
		if result := a.settle(c, goal); result != unsat {
			return result
		}
	}
	return unsat
}

func (c *claim) lanesIn(t term) []term {
	if !c.hasVectors {
		return nil
	}
	return slices.DeleteFunc(c.cone(t), func(t term) bool { return !c.laneVariables[t] })
}

// conjuncts appends the parts of t that must all hold.
func (f *formula) conjuncts(t term, all []term) []term {
	n := f.at(t)
	if inner := f.at(n.args[0]); n.op == "not" && inner.op == "or" {
		n = node{op: "and", args: [3]term{f.not(inner.args[0]), f.not(inner.args[1])}}
	}
	if n.op == "and" {
		return f.conjuncts(n.args[1], f.conjuncts(n.args[0], all))
	} else if t == yes || slices.Contains(all, t) {
		return all
	}
	return append(all, t)
}

// propagated returns a goal that is satisfiable just when the given one is. Inside each of its parts, the others are taken as true.
func (f *formula) propagated(goal term) term {
	for range 3 {
		parts, values := f.conjuncts(goal, nil), map[term]term{}
		for _, t := range parts {
			switch n := f.at(t); {
			case t == no:
				return no
			case n.op == "not":
				if values[n.args[0]] == yes {
					return no
				}
				values[n.args[0]] = no
			case n.op == "=" && f.at(n.args[0]).op == opVariable && n.args[1].isLiteral():
				values[n.args[0]] = n.args[1]
			default:
				values[t] = yes
			}
		}
		put, before := f.substitution(values), goal
		goal = yes
		for _, t := range parts {
			goal = f.and(goal, f.within(t, put))
		}
		if goal == before {
			break
		}
	}
	return goal
}

// within applies a substitution to what a condition is made of, but not to the condition itself, unless it is a variable.
func (f *formula) within(t term, put func(term) term) term {
	n := f.at(t)
	switch {
	case n.op == opVariable, n.op == "not" && f.at(n.args[0]).op == opVariable:
		return put(t)
	case n.op == "not":
		return f.not(f.within(n.args[0], put))
	}
	for i := range n.arity {
		n.args[i] = put(n.args[i])
	}
	return f.remake(t, n)
}

// settle decides a goal, by the cheapest means that will.
func (a *attempt) settle(c *claim, goal term) answer {
	goal = c.cancelled(c.propagated(goal), false)
	if !c.has(goal, isProduct) {
		if result := a.satisfy(c, c.byPlaces(goal)); result != unknown {
			return result
		}
		return a.byCases(c, goal)
	}
	if goal = c.cancelled(goal, true); a.satisfy(c, c.byPlaces(c.withoutProducts(goal))) == unsat {
		return unsat
	} else if result := a.byCases(c, goal); result != unknown {
		return result
	}
	return a.satisfy(c, c.byPlaces(c.withoutSigns(goal)))
}

// likelyConstants are what guards tend to allow, where they allow little: amounts, and numbers near a power of two.
var likelyConstants = sync.OnceValue(func() (all []int64) {
	for k := range int64(128) {
		all = append(all, k)
	}
	for i := range 64 {
		p := int64(1) << i
		all = append(all, p, -p, p-1, p+1, 1-p, 3*p, 5*p, 9*p)
	}
	return all
})

// byCases settles a goal for each value of a constant, if one has only a few.
func (a *attempt) byCases(c *claim, goal term) answer {
	parts := c.conjuncts(goal, nil)
	for _, k := range c.constants {
		guard := yes
		for _, t := range parts {
			if cone := c.cone(t); slices.Contains(cone, k) && !slices.ContainsFunc(cone, c.isOperand) {
				guard = c.and(guard, t)
			}
		}
		if guard == yes {
			continue
		}
		var cases []term
		others := c.and(slices.DeleteFunc(slices.Clone(parts), func(t term) bool { return slices.ContainsFunc(c.cone(t), c.isOperand) })...)
		for _, number := range likelyConstants() {
			if value := literal(k.size(), number); !slices.Contains(cases, value) && c.substitution(map[term]term{k: value})(guard) != no {
				cases, others = append(cases, value), c.and(others, c.not(c.equal(k, value)))
			}
		}
		if a.satisfy(c, c.withoutProducts(others)) != unsat {
			continue
		}
		for _, value := range cases {
			if result := a.settle(c, c.withoutSigns(c.substitution(map[term]term{k: value})(goal))); result != unsat {
				return result
			}
		}
		return unsat
	}
	return unknown
}

// isOperand reports whether t stands for the bits of an operand that is no constant.
func (c *claim) isOperand(t term) bool {
	op := c.at(t).op
	return op == opMemory || op == opVariable && slices.ContainsFunc(c.operands, func(v value) bool { return v.bits == t })
}

// numSamples is how many sets of operands are tried where the solver cannot search them all.
const numSamples = 8

// refuteBySample is refute with random operands. unsat says nothing then.
func (a *attempt) refuteBySample(c *claim) (answer, model) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range numSamples {
		fixed := yes
		for _, v := range c.operands {
			fixed = c.and(fixed, c.equal(v.bits, literal(v.bits.size(), dagtest.Sample(rng, v.typ).Uint64())))
		}
		if result, example := a.refute(c, fixed); result != unsat {
			return result, example
		}
	}
	return unknown, nil
}

// refute looks for values with which some fault happens, whatever the rule makes of its choices.
func (a *attempt) refute(c *claim, given term) (answer, model) {
	broken := no
	for _, f := range c.faults {
		broken = c.or(broken, f.when)
	}
	q := question{exists: c.and(given, c.and(c.assumptions...), broken), forAll: broken, shown: c.shown()}
	cone := c.cone(broken)
	for _, ch := range c.choices {
		if slices.Contains(cone, ch.variable) {
			q.bound = append(q.bound, ch.variable)
		}
	}
	result, values := a.ask(c, q)
	if result != sat {
		return result, nil
	}
	return sat, modelOf(q.shown, values)
}
