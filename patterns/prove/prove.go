// Package prove asks Z3 whether the rules of a table are right: whether each result refines
// its pattern, for every type that the rule ranges over and every constant that its guard allows.
// docs/proofs.md says what that covers.
package prove

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// Outcome is what became of a rule.
type Outcome uint8

// The outcomes.
const (
	Unproved Outcome = iota // time ran out, or the prover cannot express it
	Proved
	Failed // it has a counterexample, or can never apply
)

func (o Outcome) String() string { return [...]string{"unproved", "proved", "failed"}[o] }

// Verdict is the outcome for one rule.
type Verdict struct {
	Rule     string
	Position string // file:line
	Outcome  Outcome
	Reason   string // why it is unproved, or how it fails
}

func (v Verdict) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s %s: %s", v.Position, v.Rule, v.Outcome, v.Reason), ": ")
}

// Prover proves rules with one Z3 process.
type Prover struct{ z3 *solver }

// Start runs the Z3 program at path. The caller must Close the Prover.
func Start(path string) (*Prover, error) {
	z3 := &solver{path: path}
	return &Prover{z3}, z3.start()
}

// Close ends the process.
func (p *Prover) Close() { p.z3.stop() }

// Rule tries to prove t.Rules[index] in the given time. An error is a fault of the solver, not of the rule.
func (p *Prover) Rule(t *table.Table, index int, budget time.Duration) (Verdict, error) {
	rule := &t.Rules[index]
	v := Verdict{Rule: rule.Name, Position: rule.Position}
	var err error
	if rule.Plain {
		v.Reason = "it is an instruction's own meaning"
	} else {
		// The other variants differ only in the order of operands that commute.
		v.Outcome, v.Reason, err = p.variant(t, &t.Variants[rule.Variants.Start], time.Now().Add(budget))
	}
	if err != nil {
		err = fmt.Errorf("%s: %s: %w", rule.Position, rule.Name, err)
	}
	return v, err
}

func (p *Prover) variant(t *table.Table, v *table.Variant, deadline time.Time) (Outcome, string, error) {
	if slices.ContainsFunc(table.In(t.Steps, v.Steps), func(s table.Step) bool { return s.Types&^dag.SetVector == 0 }) {
		return Unproved, "vectors have no SMT form", nil
	}
	all, lacking := typings(t, v)
	applies, mayApply := false, false
	for i, types := range all {
		c, reason := state(t, v, types)
		if c == nil {
			return Unproved, reason, nil
		}
		answer, example, err := p.refute(c, deadline)
		switch {
		case err != nil:
			return Unproved, "", err
		case answer == sat:
			return Failed, example, nil
		case answer == unknown:
			return Unproved, fmt.Sprintf("time ran out at %s, after %d of %d typings", c.describeTypes(), i, len(all)), nil
		case !applies:
			if answer, _, err = p.z3.check(c.script(c.isMeaningful, nil), nil, deadline); err != nil {
				return Unproved, "", err
			}
			applies, mayApply = answer == sat, mayApply || answer == unknown
		}
	}
	switch {
	case lacking != "":
		return Unproved, lacking, nil
	case applies:
		return Proved, "", nil
	case mayApply:
		return Unproved, "time ran out before its guard was shown to be met", nil
	}
	return Failed, "it never applies: no types and values meet its guard and its operands' limits with the pattern defined", nil
}

// refute looks for inputs on which the claim is false, and describes them.
func (p *Prover) refute(c *claim, deadline time.Time) (answer, string, error) {
	shown := c.shown()
	// Most rules hold whatever the pattern leaves unspecified, and that needs no quantifier.
	answer, model, err := p.z3.check(c.script(c.isBroken, nil), c.closedAll(shown), deadline)
	if answer == sat && len(c.choices) > 0 {
		answer, model, err = p.z3.check(c.script(c.isBroken, c.choices), c.closedAll(shown), deadline)
	}
	if answer != sat {
		return answer, "", err
	}
	values := map[term]uint64{}
	for i, t := range shown {
		values[t] = model[i]
	}
	return sat, c.counterexample(values), nil
}

func (c *claim) describeTypes() string {
	var names []string
	for _, step := range c.steps {
		if t := c.types[step.Slot]; step.Test != table.Same && t <= dag.F64 && !slices.Contains(names, t.String()) {
			names = append(names, t.String())
		}
	}
	return strings.Join(names, " and ")
}
