package prove

import "slices"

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
