package prove

import (
	"slices"
	"sort"
	"strings"
	"sync"
)

// What a guard says of a variable often hides a shape that would make a goal easy.

// likelyConstants are what guards tend to allow, where they allow little: first amounts and powers of two, then sums of two powers too.
var likelyConstants = sync.OnceValue(func() [][]int64 {
	var few, many []int64
	for i := range int64(64) {
		p := int64(1) << i
		few = append(few, i, p, -p, p-1, p+1)
		for j := range i {
			many = append(many, p+1<<j, p-1<<j, 1<<j-p)
		}
	}
	return [][]int64{few, slices.Concat(few, many)}
})

// unlikelyConstants tell at once of a guard that allows too much.
var unlikelyConstants = []int64{0x2d5b6a35, 0x2d5b6a34}

// byCases settles a goal for each value of a constant, if one has only a few. With an open type, too many would seem possible.
func (a *attempt) byCases(c *claim, goal term) answer {
	if c.types.isOpen() {
		return unknown
	}
	limits := slices.DeleteFunc(c.conjuncts(goal, nil), func(t term) bool { return slices.ContainsFunc(c.cone(t), c.isOperand) })
	for _, k := range c.constants {
		cases, isAll := a.casesOf(c, k, limits)
		if !isAll {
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

// casesOf returns some values, and reports whether the solver shows that the limits leave k no others.
func (a *attempt) casesOf(c *claim, k term, limits []term) (cases []term, isAll bool) {
	own := c.and(slices.DeleteFunc(slices.Clone(limits), func(t term) bool { return !slices.Contains(c.cone(t), k) })...)
	allows := func(t term) bool { return a.satisfy(c, c.withoutProducts(c.and(c.and(limits...), t), false)) != unsat }
	isAmong := func(values []term) (found term) {
		for _, value := range values {
			found = c.or(found, c.equal(k, value))
		}
		return found
	}
	possible := func(numbers []int64) (values []term) {
		seen := map[term]bool{}
		for _, number := range numbers {
			value := literal(k.size(), number)
			if !seen[value] && c.substitution(map[term]term{k: value})(own) != no {
				values = append(values, value)
			}
			seen[value] = true
		}
		return values
	}
	if own == yes || k.size() > 8 && allows(isAmong(possible(unlikelyConstants))) {
		return nil, false
	}
	for _, numbers := range likelyConstants() {
		if cases = possible(numbers); !allows(c.not(isAmong(cases))) {
			return cases, true
		}
	}
	return nil, false
}

const opToIntegral = "fp.roundToIntegral "

func isToIntegral(op string) bool { return strings.HasPrefix(op, opToIntegral) }

// byExponents settles a goal for each value of the low bits of a float's exponent, which decide how far rounding shifts it.
func (a *attempt) byExponents(c *claim, goal term) answer {
	const bits = 4
	cone := c.cone(goal)
	i := slices.IndexFunc(c.operands, func(v value) bool { return v.typ.IsFloat() && slices.Contains(cone, v.bits) })
	if i < 0 {
		return unknown
	}
	x, low := c.operands[i].bits, fractionBits(c.operands[i].typ)
	for k := range 1 << bits {
		shape := c.join(c.field(x, 0, low), literal(bits, k), c.field(x, low+bits, x.size()-low-bits))
		if result := a.satisfy(c, c.substitution(map[term]term{x: shape})(goal)); result != unsat {
			return result
		}
	}
	return unsat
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
