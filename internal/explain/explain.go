// Package explain says in plain words why a rule or an address mode does not apply to a node.
//
// The matcher keeps no record of what it turns down. So this package walks the rules again, slowly,
// once a block has been selected. The walk may add nodes that nothing uses, and changes no code.
package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// Selection is what the selector knew about a block.
type Selection struct {
	Graph   *dag.Graph
	Table   *table.Table
	Setting *table.Setting
	Mode    func(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool)

	// Absorbs reports whether the instruction for root can stand where a load must.
	Absorbs  func(root, load dag.SDValue, variant *table.Variant) bool
	Optimize bool

	FirstUserRule int32 // the rules from here on came from a user's files
}

// Rejection is a rule, or a kind of operand, that lost.
type Rejection struct {
	Name     string
	Position string // of a rule
	Reason   string
}

func (r Rejection) String() string { return r.Name + ": " + r.Reason }

// distance tells how far a rule is from applying.
type distance uint8

const (
	applies    distance = iota
	near                // the node has its shape
	otherValue          // it has the operations, with other constants or types
	otherShape
)

// miss is the first thing that keeps a rule from applying. The zero value is none.
type miss struct {
	distance distance
	reason   string
}

func missBy(d distance, format string, args ...any) miss {
	return miss{d, fmt.Sprintf(format, args...)}
}

// How many built-in rules are listed for a node that was selected, and for one that could not be.
const (
	maxRejected = 3
	maxFailed   = 8
)

// Rejected returns what lost at a node that the rule chosen selected: the better forms of that rule's
// operands, the nearest built-in rules that rank above it, and the user's rules for the node's operation.
func (s *Selection) Rejected(v dag.SDValue, chosen int32) []Rejection {
	var operands, rules []Rejection
	winner := &s.Table.Rules[chosen]
	for _, leaf := range patterns.Candidates(s.Table, table.Select, s.Graph, v) {
		variant := &s.Table.Variants[leaf.Variant]
		if variant.Paired { // it only adds a second result to another variant
			continue
		}
		w := s.walk(variant, v)
		if variant.Rule == chosen && w.distance == applies {
			operands = w.declined
			break
		}
		// A rule for a lesser processor is no loss.
		isFallback := variant.Needs.Without&s.Setting.Features != 0 || variant.Needs.With&s.Table.Variants[winner.Variants.Start].Needs.Without != 0
		if w.distance == near && !isFallback && variant.Rule < s.FirstUserRule {
			rules = s.add(rules, variant.Rule, w.reason)
		}
	}
	rules = slices.Concat(s.userRules(v, chosen), rules[:min(len(rules), maxRejected)])
	return append(slices.DeleteFunc(operands, func(o Rejection) bool {
		return slices.ContainsFunc(rules, func(r Rejection) bool { return r.Reason == o.String() })
	}), rules...)
}

// add lists a rule once.
func (s *Selection) add(list []Rejection, rule int32, reason string) []Rejection {
	r := &s.Table.Rules[rule]
	if slices.ContainsFunc(list, func(other Rejection) bool { return other.Name == s.Table.Text(r.Name) }) {
		return list
	}
	return append(list, Rejection{s.Table.Text(r.Name), s.Table.Text(r.Position), reason})
}

// userRules returns the reason of each of the user's selection rules and expansions that starts with the operation of v.
func (s *Selection) userRules(v dag.SDValue, chosen int32) (list []Rejection) {
	for i := s.FirstUserRule; int(i) < len(s.Table.Rules); i++ {
		stage := s.Table.Rules[i].Stage
		if i == chosen || stage == table.Combine {
			continue
		}
		switch m, starts := s.nearest(i, v); {
		case !starts:
		case m.distance != applies:
			list = s.add(list, i, m.reason)
		case stage == table.Select:
			list = s.add(list, i, "it fits, but "+s.Table.RuleName(chosen)+" ranks higher")
		default:
			list = s.add(list, i, "it fits only now that legalisation is over")
		}
	}
	return list
}

// NotCombined returns the reason of each of the user's combines that starts with
// the operation of v, a node that the combiner has just left. It adds no node.
func (s *Selection) NotCombined(v dag.SDValue) (list []Rejection) {
	for i := s.FirstUserRule; int(i) < len(s.Table.Rules); i++ {
		if s.Table.Rules[i].Stage != table.Combine {
			continue
		}
		switch m, starts := s.nearest(i, v); {
		case !starts:
		case m.distance != applies:
			list = s.add(list, i, m.reason)
		case !s.Optimize:
			list = s.add(list, i, "nothing is combined at -O0")
		default:
			list = s.add(list, i, "it fits only now that the combiner has passed")
		}
	}
	return list
}

// nearest returns the miss of a rule's nearest variant, and reports whether any starts with the operation of v.
func (s *Selection) nearest(rule int32, v dag.SDValue) (best miss, starts bool) {
	bestSteps := 0
	for i := range s.Table.Rules[rule].Variants.Len {
		variant := &s.Table.Variants[s.Table.Rules[rule].Variants.Start+i]
		if variant.Paired || s.Table.Steps[variant.Steps.Start].Op != s.Graph.At(v).Op {
			continue
		}
		if w := s.walk(variant, v); !starts || cmp.Or(int(w.distance)-int(best.distance), bestSteps-w.steps) < 0 {
			best, bestSteps, starts = w.miss, w.steps, true
		}
	}
	return best, starts
}

// Failed returns the nearest selection rules for a node that none selects.
func (s *Selection) Failed(v dag.SDValue) []Rejection {
	var byDistance [otherShape + 1][]Rejection
	for i := range int32(len(s.Table.Rules)) {
		if m, starts := s.nearest(i, v); starts && s.Table.Rules[i].Stage == table.Select {
			byDistance[m.distance] = s.add(byDistance[m.distance], i, m.reason)
		}
	}
	list := slices.Concat(byDistance[near:]...)
	return list[:min(len(list), maxFailed)]
}

// describe names a node in a sentence.
func describe(g *dag.Graph, v dag.SDValue) string {
	switch n := g.At(v); {
	case n.Op.IsLoad():
		return "the load"
	case n.Op.IsStore():
		return "the store"
	case n.Op == dag.Const && !n.Type.Lane().IsFloat():
		return "the constant " + number(n.Imm)
	case n.Op == dag.Const, n.Op == dag.VectorConst:
		return "the constant"
	case n.Op == dag.Reg, n.Op == dag.Result:
		return "the value"
	default:
		return "the " + n.Op.String()
	}
}

// number writes a large number in hexadecimal, since it is most often a mask.
func number(k int64) string {
	if k > -1<<20 && k < 1<<20 {
		return fmt.Sprint(k)
	}
	return fmt.Sprintf("%#x", k)
}
