package prove

import (
	"slices"
	"sort"
	"strings"
	"sync"
)

// What a guard says of a variable often hides a shape that would make a goal easy.

// likelyConstants are what guards tend to allow, where they allow little: amounts, and sums of two powers of two.
var likelyConstants = sync.OnceValue(func() (all []int64) {
	for k := range int64(128) {
		all = append(all, k)
	}
	for i := range 64 {
		for j := range i + 1 {
			p, q := int64(1)<<i, int64(1)<<j
			all = append(all, p+q, p-q, q-p)
		}
	}
	return all
})

// unlikelyConstants tell at once of a guard that allows too much.
var unlikelyConstants = []int64{0x2d5b6a35, 0x2d5b6a34}

// byCases settles a goal for each value of one of some variables, if one has only a few.
func (a *attempt) byCases(c *claim, goal term, variables []term) answer {
	limits := slices.DeleteFunc(c.conjuncts(goal, nil), func(t term) bool { return slices.ContainsFunc(c.cone(t), c.isOperand) })
	for _, k := range variables {
		own := c.and(slices.DeleteFunc(slices.Clone(limits), func(t term) bool { return !slices.Contains(c.cone(t), k) })...)
		isAmong := func(values []int64) (found term) {
			for _, number := range values {
				found = c.or(found, c.equal(k, literal(k.size(), number)))
			}
			return found
		}
		allows := func(t term) bool { return a.gamble(c, c.withoutProducts(c.and(c.and(limits...), t), false)) != unsat }
		if own == yes || k.size() > 8 && allows(isAmong(unlikelyConstants)) {
			continue
		}
		var cases []int64
		seen := map[term]bool{}
		for _, number := range likelyConstants() {
			if value := literal(k.size(), number); !seen[value] && c.substitution(map[term]term{k: value})(own) != no {
				cases = append(cases, number)
			}
			seen[literal(k.size(), number)] = true
		}
		if a.satisfy(c, c.withoutProducts(c.and(c.and(limits...), c.not(isAmong(cases))), false)) != unsat {
			continue
		}
		for _, number := range cases {
			if result := a.settle(c, c.withoutSigns(c.substitution(map[term]term{k: literal(k.size(), number)})(goal))); result != unsat {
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

// isRounding reports whether an operator converts a number to a float.
func isRounding(op string) bool {
	return strings.HasPrefix(op, "(_ to_fp") && strings.HasSuffix(op, nearest)
}

// narrowed returns the same goal, with each variable that it makes an extension of fewer bits written as one.
func (a *attempt) narrowed(c *claim, goal term) term {
	isHard := func(op string) bool { return isProduct(op) || isRounding(op) || op == opDiffers }
	limits := c.and(slices.DeleteFunc(c.conjuncts(goal, nil), func(t term) bool { return c.has(t, isHard) })...)
	shapes := map[term]term{}
	for _, v := range c.cone(limits) {
		if !c.isOperand(v) && !slices.Contains(c.constants, v) {
			continue
		}
		for _, how := range []extension{signed, unsigned} {
			shape := func(bits int) term { return c.resize(how, c.field(v, 0, bits), v.size()) }
			fits := func(bits int) bool { return a.gamble(c, c.and(limits, c.not(c.equal(v, shape(bits))))) == unsat }
			if v.size() > 1 && fits(v.size()-1) {
				shapes[v] = shape(1 + sort.Search(v.size()-2, func(i int) bool { return fits(i + 1) }))
			}
		}
	}
	return c.substitution(shapes)(goal)
}
