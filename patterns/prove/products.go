package prove

// A solver cannot compare two multipliers or dividers bit by bit, but many rules rest only on a few of their laws.

func isProduct(op string) bool {
	return op == "bvmul" || op == "bvudiv" || op == "bvurem" || op == "bvsdiv" || op == "bvsrem"
}

// product is a variable that stands for a product, a quotient or a remainder.
type product struct {
	op          string
	x, y, value term
}

// abstraction replaces products by variables, and gathers the laws that hold of those.
type abstraction struct {
	*formula
	relatesRemainders bool // to their quotients, which few rules need and which slows the others
	products          []product
	laws              []term
}

// withoutProducts returns a goal that is satisfiable if the given one is, and perhaps if it is not.
func (f *formula) withoutProducts(goal term, relatesRemainders bool) term {
	a := abstraction{formula: f, relatesRemainders: relatesRemainders}
	goal = f.rewrite(goal, func(old term, n node) term {
		if isProduct(n.op) {
			return a.abstract(n.op, n.args[0], n.args[1])
		}
		return f.remake(old, n)
	})
	return f.and(append(a.laws, goal)...)
}

func (a *abstraction) abstract(op string, x, y term) term {
	for _, p := range a.products {
		if p.op == op && p.x == x && p.y == y {
			return p.value
		}
	}
	p := product{op, x, y, a.fresh(x.size())}
	for _, other := range a.products {
		if other.op == op {
			a.laws = append(a.laws, a.relation(p, other))
		}
	}
	a.products = append(a.products, p)
	if law := a.definition(p); law != yes {
		a.laws = append(a.laws, law)
	}
	return p.value
}

// definition says what a quotient or a remainder is in terms of others.
func (a *abstraction) definition(p product) term {
	remainderOf := func(division string) term {
		if !a.relatesRemainders {
			return yes
		}
		return a.equal(p.value, a.sub(p.x, a.abstract("bvmul", a.abstract(division, p.x, p.y), p.y)))
	}
	switch p.op {
	case "bvurem":
		isSmall, once := a.below(p.x, p.y), a.sub(p.x, p.y)
		return a.and(remainderOf("bvudiv"), a.or(a.isZero(p.y), a.below(p.value, p.y)),
			a.implies(isSmall, a.equal(p.value, p.x)), a.implies(a.and(a.not(isSmall), a.below(once, p.y)), a.equal(p.value, once)))
	case "bvsrem":
		return a.and(remainderOf("bvsdiv"), a.equal(p.value, a.bySigns(p.op, p.x, p.y, a.abstract)))
	case "bvsdiv":
		return a.equal(p.value, a.bySigns(p.op, p.x, p.y, a.abstract))
	}
	return yes
}

// bySigns is SMT-LIB's definition of a signed quotient or remainder, by the unsigned one of the magnitudes.
func (f *formula) bySigns(op string, x, y term, apply func(op string, x, y term) term) term {
	negatedIf := func(c, t term) term { return f.ite(c, f.negate(t), t) }
	isNegative, plain := f.isNegative(x), "bvurem"
	if op == "bvsdiv" {
		isNegative, plain = f.not(f.equal(isNegative, f.isNegative(y))), "bvudiv"
	}
	return negatedIf(isNegative, apply(plain, negatedIf(f.isNegative(x), x), negatedIf(f.isNegative(y), y)))
}

// relation says that products agree in as many low bits as their factors do, and that quotients of equal numbers are equal.
func (a *abstraction) relation(p, q product) term {
	switch p.op {
	case "bvmul":
		width := min(p.x.size(), q.x.size())
		difference := func(x, y term) term { return a.bitXor(a.field(x, 0, width), a.field(y, 0, width)) }
		agreesLike := func(x, y term) term {
			d, law, same := a.bitOr(difference(p.x, x), difference(p.y, y)), yes, yes
			for i := range width {
				same = a.and(same, a.not(a.bit(d, i)))
				law = a.and(law, a.implies(same, a.equal(a.field(p.value, i, 1), a.field(q.value, i, 1))))
			}
			return law
		}
		return a.and(agreesLike(q.x, q.y), agreesLike(q.y, q.x))
	case "bvsdiv", "bvsrem":
		return yes
	}
	width := max(p.x.size(), q.x.size())
	same := func(x, y term) term { return a.equal(a.resize(unsigned, x, width), a.resize(unsigned, y, width)) }
	return a.implies(a.and(same(p.x, q.x), same(p.y, q.y), a.isTrue(p.y)), same(p.value, q.value))
}

// withoutSigns returns the same goal with only unsigned divisions, of which those by a power of two are shifts.
func (f *formula) withoutSigns(goal term) term {
	return f.rewrite(goal, func(old term, n node) term {
		if n.op == "bvsdiv" || n.op == "bvsrem" {
			return f.bySigns(n.op, n.args[0], n.args[1], func(op string, x, y term) term { return f.apply(op, x, y) })
		}
		return f.remake(old, n)
	})
}
