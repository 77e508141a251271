// Package prove asks Z3 whether the rules of a table are right: whether each result refines
// its pattern, for every type that the rule ranges over and every constant that its guard allows.
// docs/proofs.md says what that covers.
package prove

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// Outcome is what became of a rule.
type Outcome uint8

// The outcomes.
const (
	Unproved Outcome = iota // the solver gave up, or the prover cannot express it
	Proved
	Failed // it has a counterexample, or can never apply
)

func (o Outcome) String() string { return [...]string{"unproved", "proved", "failed"}[o] }

// Verdict is the outcome for one rule.
type Verdict struct {
	rule     string
	position string // file:line
	Outcome  Outcome
	reason   string // why it is unproved, or how it fails
}

func (v Verdict) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %s %s: %s", v.position, v.rule, v.Outcome, v.reason), ": ")
}

// DefaultSteps is how much work Z3 may do on one query, by its own count, unless Options say otherwise.
const DefaultSteps = 8_000_000

// Options say how to prove.
type Options struct {
	Z3    string // the program
	Cache string // the folder in which answers are kept, or "" for none
	Steps int    // in place of DefaultSteps, if not 0
	Jobs  int    // how many Z3 processes may run at once, at least 1
}

// Prover proves rules. Several goroutines may use it at once.
type Prover struct {
	steps   int
	cache   *cache
	solvers chan *solver
}

// Open returns a Prover, which the caller must Close.
func Open(o Options) (*Prover, error) {
	version, err := exec.Command(o.Z3, "--version").Output()
	if err != nil {
		return nil, err
	}
	p := &Prover{steps: cmp.Or(o.Steps, DefaultSteps), solvers: make(chan *solver, max(o.Jobs, 1))}
	for range cap(p.solvers) {
		p.solvers <- &solver{path: o.Z3}
	}
	p.cache, err = openCache(o.Cache, string(version))
	return p, err
}

// Close ends the processes.
func (p *Prover) Close() error {
	for range cap(p.solvers) {
		(<-p.solvers).stop()
	}
	return p.cache.close()
}

// Rule tries to prove t.Rules[index]. An error is a fault of the solver or of the prover, not of the rule.
func (p *Prover) Rule(t *table.Table, index int) (Verdict, error) {
	rule := t.Named(int32(index))
	v := Verdict{rule: rule.Name, position: rule.Position, reason: "there is nothing to prove"}
	if !HasClaim(rule) {
		return v, nil
	}
	a := attempt{Prover: p, z3: <-p.solvers, queries: maxQueries}
	defer func() { p.solvers <- a.z3 }()
	// The other variants differ only in the order of operands that commute.
	if v.Outcome, v.reason = a.variant(t, &t.Variants[rule.Variants.Start]); a.err != nil {
		return v, fmt.Errorf("%s: %s: %w", rule.Position, rule.Name, a.err)
	}
	return v, nil
}

// variant tries for all widths at once, and then for one at a time.
func (a *attempt) variant(t *table.Table, v *table.Variant) (Outcome, string) {
	all, lacking := typings(t, v, true)
	if slices.ContainsFunc(all, typing.isOpen) {
		if outcome, _ := a.atEach(t, v, all); outcome == Proved && lacking == "" {
			return Proved, ""
		}
		all, lacking = typings(t, v, false)
	}
	outcome, reason := a.atEach(t, v, all)
	if lacking != "" && (outcome == Proved || reason == neverApplies) {
		return Unproved, lacking
	}
	return outcome, reason
}

func (types typing) isOpen() bool { return slices.ContainsFunc(types[:], isOpen) }

const neverApplies = "it never applies: no types and values meet its guard and its operands' limits with the pattern defined"

func (a *attempt) atEach(t *table.Table, v *table.Variant, all []typing) (Outcome, string) {
	applies := unsat
	for i, types := range all {
		c, reason := state(t, v, types)
		if c == nil {
			return Unproved, reason
		}
		result := a.holds(c)
		if result != unsat && !types.isOpen() {
			var example model
			if result == sat {
				result, example = a.refute(c, yes)
			}
			if result == unknown {
				result, example = a.refuteBySample(c)
			}
			if result == sat {
				a.err = cmp.Or(a.err, c.confirm(example))
				return Failed, c.counterexample(example)
			}
		}
		if result != unsat {
			return Unproved, fmt.Sprintf("the solver gave up at %s, after %d of %d typings", c.describeTypes(), i, len(all))
		} else if applies == sat {
			continue
		} else if met := a.satisfy(c, c.propagated(c.and(append(c.assumptions, c.not(c.pattern.value.poison))...))); met != unsat {
			applies = met
		}
	}
	switch applies {
	case sat:
		return Proved, ""
	case unknown:
		return Unproved, "the solver gave up before its guard was shown to be met"
	}
	return Failed, neverApplies
}

func (c *claim) describeTypes() string {
	var names []string
	for _, step := range c.steps {
		if t := c.types[step.Slot]; step.Test != table.Same && (t <= dag.F64 || t.IsVector()) && !slices.Contains(names, t.String()) {
			names = append(names, t.String())
		}
	}
	return strings.Join(names, " and ")
}
