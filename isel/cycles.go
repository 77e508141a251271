package isel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/dag/combine"
	"github.com/llc-go/llc-go/internal/sched"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// isUsers reports whether a rule of any table came from a user's file.
func (s *Selector) isUsers(t *table.Table, rule int32) bool {
	return t == s.target.Table && int(rule) >= len(t.Rules)-s.target.userRules
}

// Endless is the panic by which a Selector gives up on rules that never settle.
type Endless struct {
	Src   int32 // the IR instruction
	rules []table.NamedRule
}

func (e Endless) Error() string {
	var text strings.Builder
	text.WriteString("these rules never settle, as each applies to what the one before made:")
	for _, r := range e.rules {
		fmt.Fprintf(&text, "\n%s (%s)", r.Name, r.Position)
	}
	return text.String()
}

// ruleStack has the rule that is being applied at each depth of an Applier.
type ruleStack struct {
	rules   [patterns.MaxNesting]table.NamedRule
	isUsers [patterns.MaxNesting]bool
}

// push notes a rule. At the Applier's limit, it gives up if a user's rule is among those that recur.
func (stack *ruleStack) push(a *patterns.Applier, rule table.NamedRule, isUsers bool) {
	if stack.rules[a.Depth()], stack.isUsers[a.Depth()] = rule, isUsers; a.Depth() < patterns.MaxNesting-1 {
		return
	}
	cycle, blameUser := Endless{Src: a.Graph.Src}, false
	for i, r := range stack.rules {
		if slices.Contains(stack.rules[i+1:], r) && !slices.Contains(cycle.rules, r) {
			cycle.rules, blameUser = append(cycle.rules, r), blameUser || stack.isUsers[i]
		}
	}
	if blameUser {
		panic(cycle)
	}
}

// GuardAgainstCycles makes s panic with Endless when a user's combine or expansion is part of a cycle.
func (s *Selector) GuardAgainstCycles() {
	var stack ruleStack
	trial := &unboundedCombiner{selector: s}
	trial.Fired = func(t *table.Table, rule int32) { trial.stack.push(&trial.Applier, *t.Named(rule), s.isUsers(t, rule)) }
	s.Watch(func(t *table.Table, rule int32) {
		stack.push(&s.applier, *t.Named(rule), s.isUsers(t, rule))
		// The combiner stops quietly after a few rules, too soon to tell a cycle from a chain.
		if s.isUsers(t, rule) && t.Rules[rule].Stage == table.Combine {
			trial.Graph, trial.Setting = &s.g, s.applier.Setting
			trial.Rewrite(s.applier.Subject())
		}
	})
}

// unboundedCombiner applies combines for as long as any applies.
type unboundedCombiner struct {
	patterns.Applier
	selector *Selector
	stack    ruleStack
}

func (c *unboundedCombiner) Rewrite(v dag.SDValue) dag.SDValue {
	for _, t := range [...]*table.Table{c.selector.target.Table, combine.Rules()} {
		if w := c.Apply(t, table.Combine, v, c); w != 0 {
			return w
		}
	}
	return v
}

// maxUnitsPerNode is far more than any selection rules make that come to an end.
const maxUnitsPerNode = 64

// giveUpOnGrowth names the selection rules that keep making nodes for one another.
func (s *Selector) giveUpOnGrowth() { s.giveUp(s.block.Units[len(s.block.Units)-patterns.MaxNesting:]) }

// refuseCircularUnits gives up if selection rules have made nodes need one another's results.
func (s *Selector) refuseCircularUnits() {
	units := s.block.Units
	depsOf := func(i int32) []int32 { return s.block.Deps[units[i].Deps.Start:][:units[i].Deps.Len] }
	users, waiting, ready := make([][]int32, len(units)), make([]int, len(units)), []int32{}
	for i := range int32(len(units)) {
		for _, dep := range depsOf(i) {
			users[dep] = append(users[dep], i)
		}
		if waiting[i] = len(depsOf(i)); waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	for i := 0; i < len(ready); i++ {
		for _, user := range users[ready[i]] {
			if waiting[user]--; waiting[user] == 0 {
				ready = append(ready, user)
			}
		}
	}
	// Each unit that still waits does so for another, and that path must come round.
	var path []sched.Unit
	placeOf := map[int32]int{}
	for i := int32(slices.IndexFunc(waiting, func(n int) bool { return n > 0 })); i >= 0; {
		if start, seen := placeOf[i]; seen {
			s.giveUp(path[start:])
		}
		placeOf[i], path = len(path), append(path, units[i])
		i = depsOf(i)[slices.IndexFunc(depsOf(i), func(dep int32) bool { return waiting[dep] > 0 })]
	}
}

func (s *Selector) giveUp(units []sched.Unit) {
	cycle := Endless{Src: units[0].Src}
	for _, u := range units {
		if rule := s.f.Insts[u.End-1].Rule; rule != 0 && !slices.Contains(cycle.rules, *s.target.Table.Named(int32(rule - 1))) {
			cycle.rules = append(cycle.rules, *s.target.Table.Named(int32(rule - 1)))
		}
	}
	panic(cycle)
}
