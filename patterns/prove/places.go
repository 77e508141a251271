package prove

import "slices"

// A solver compares shifts by unknown amounts by trying each amount on each bit. It is far quicker
// to ask about the one bit at an unknown place, since a shift then only adds to the place.

// placeWidth holds the sum of two places in a vector of 128 bits.
const placeWidth = 8

func (f *formula) isVariableShift(t term) bool {
	n := f.at(t)
	return (n.op == "bvshl" || n.op == "bvlshr" || n.op == "bvashr") && !n.args[1].isLiteral()
}

// picker states single bits of vectors.
type picker struct {
	*formula
	done  map[[2]term]term
	atoms [][2]term // vectors that it cannot look into, each with a place
}

// byPlaces returns a goal that is satisfiable just when the given one is, and that asks at which place vectors differ.
func (f *formula) byPlaces(goal term) term {
	if !slices.ContainsFunc(f.cone(goal), func(t term) bool { return f.isVariableShift(t) && !f.at(t).args[0].isLiteral() }) {
		return goal
	}
	p := picker{formula: f, done: map[[2]term]term{}}
	goal = f.rewrite(goal, func(old term, n node) term {
		if n.op != opDiffers {
			return f.remake(old, n)
		}
		i := f.fresh(placeWidth)
		return f.and(f.below(i, like(i, n.args[0].size())), p.pick(n.args[2], i), f.not(f.equal(p.pick(n.args[0], i), p.pick(n.args[1], i))))
	})
	for i, a := range p.atoms {
		for _, b := range p.atoms[:i] {
			goal = f.and(goal, p.carriesMoveUp(a, b))
		}
	}
	// The solver would be slow to see that equal places have equal bits.
	for i, a := range p.atoms {
		for _, b := range p.atoms[:i] {
			if a[0] == b[0] {
				goal = f.and(goal, f.implies(f.equal(a[1], b[1]), f.equal(p.done[a], p.done[b])))
			}
		}
	}
	return goal
}

// carriesMoveUp says that if two sums or products differ at a place, their operands do there or below.
func (p *picker) carriesMoveUp(a, b [2]term) term {
	x, y, i := p.at(a[0]), p.at(b[0]), a[1]
	if x.op != y.op || x.op != "bvadd" && x.op != "bvsub" && x.op != "bvmul" || b[1] != i {
		return yes
	}
	if x.op != "bvsub" && (x.args[0] == y.args[1] || x.args[1] == y.args[0]) {
		x.args[0], x.args[1] = x.args[1], x.args[0]
	}
	if x.args[0] != y.args[0] && x.args[1] != y.args[1] {
		return yes
	}
	lower := p.fresh(placeWidth)
	differs := func(k int) term { return p.not(p.equal(p.pick(x.args[k], lower), p.pick(y.args[k], lower))) }
	return p.or(p.equal(p.done[a], p.done[b]), p.and(p.atMost(lower, i), p.or(differs(0), differs(1))))
}

// pick returns bit i of x, if x has such a bit.
func (p *picker) pick(x, i term) term {
	key := [2]term{x, i}
	if _, known := p.done[key]; !known {
		p.done[key] = p.lookInto(x, i)
	}
	return p.done[key]
}

func (p *picker) lookInto(x, i term) term {
	n := p.at(x)
	a, b := n.args[0], n.args[1]
	switch size := like(i, a.size()); n.op {
	case "":
		if x.is(0) || x.is(-1) {
			return truth(x.is(-1))
		}
	case "bvnot":
		return p.not(p.pick(a, i))
	case "bvand":
		return p.and(p.pick(a, i), p.pick(b, i))
	case "bvor":
		return p.or(p.pick(a, i), p.pick(b, i))
	case "bvxor":
		return p.not(p.equal(p.pick(a, i), p.pick(b, i)))
	case "ite":
		return p.ite(a, p.pick(b, i), p.pick(n.args[2], i))
	case "extract":
		return p.pick(a, p.add(i, like(i, n.index)))
	case "concat":
		return p.ite(p.below(i, like(i, b.size())), p.pick(b, i), p.pick(a, p.sub(i, like(i, b.size()))))
	case string(unsigned):
		return p.and(p.below(i, size), p.pick(a, i))
	case string(signed):
		return p.ite(p.below(i, size), p.pick(a, i), p.isNegative(a))
	case "bvshl", "bvlshr", "bvashr":
		isSmall, amount := p.below(b, like(b, a.size())), p.resize(unsigned, b, placeWidth)
		if n.op == "bvshl" {
			return p.and(isSmall, p.atMost(amount, i), p.pick(a, p.sub(i, amount)))
		}
		from := p.add(i, amount)
		if isInside := p.and(isSmall, p.below(from, size)); n.op == "bvlshr" {
			return p.and(isInside, p.pick(a, from))
		} else {
			return p.pick(a, p.ite(isInside, from, like(i, a.size()-1)))
		}
	}
	p.atoms = append(p.atoms, [2]term{x, i})
	width := max(x.size(), placeWidth)
	return p.bit(p.apply("bvlshr", p.resize(unsigned, x, width), p.resize(unsigned, i, width)), 0)
}
