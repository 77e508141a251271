package prove

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"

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
	steps := a.steps
	if q.isGamble {
		steps = steps/8 + 1
	}
	if result, known := a.cache.get(key, steps); known && (result != sat || q.shown == nil) {
		return result, nil
	}
	if result, values, a.err = a.z3.check(text, steps); a.err == nil {
		a.err = a.cache.put(key, reply{result, steps})
	} else if errors.Is(a.err, errTooSlow) {
		a.err = nil // a less busy machine may do better, so that is not kept
	}
	return result, values
}

func (a *attempt) satisfy(c *claim, goal term) answer {
	result, _ := a.ask(c, question{exists: goal})
	return result
}

func (a *attempt) gamble(c *claim, goal term) answer {
	result, _ := a.ask(c, question{exists: goal, isGamble: true})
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

// settle decides a goal, by the cheapest means that will.
func (a *attempt) settle(c *claim, goal term) answer {
	goal = c.cancelled(c.propagated(goal), false)
	if c.has(goal, isProduct) {
		return a.settleProducts(c, goal)
	} else if c.has(goal, isRounding) {
		goal = a.narrowed(c, goal)
	}
	if result := a.satisfy(c, c.byPlaces(goal)); result != unknown {
		return result
	} else if c.has(goal, isToIntegral) {
		return a.byExponents(c, goal)
	}
	return a.byCases(c, goal)
}

func (a *attempt) settleProducts(c *claim, goal term) answer {
	goal = c.cancelled(goal, true)
	if !c.has(goal, isProduct) {
		return a.settle(c, goal)
	} else if result := a.byCases(c, goal); result != unknown {
		return result
	}
	for _, relatesRemainders := range []bool{false, true} {
		// One query at an open type is worth many steps, since it spares those at each width.
		q := question{exists: c.withoutProducts(c.byPlaces(goal), relatesRemainders), isGamble: relatesRemainders || !c.types.isOpen()}
		if result, _ := a.ask(c, q); result == unsat {
			return unsat
		}
	}
	if c.types.isOpen() {
		return unknown
	}
	return a.gamble(c, c.byPlaces(c.withoutSigns(c.cancelled(a.narrowed(c, goal), true))))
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
	q := question{exists: c.and(given, c.and(c.assumptions...), broken), forAll: broken, shown: c.shown(), isGamble: given != yes}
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
