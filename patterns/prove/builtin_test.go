package prove

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/rulefiles"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/internal/testtool"
)

var (
	all    = flag.Bool("all", false, "try the shared combines and expansions too")
	budget = flag.Duration("budget", 250*time.Millisecond, "the time for each rule")
	only   = flag.String("rules", "", "try only the rules whose names match this regular expression")
)

func start(t *testing.T) *Prover {
	p, err := Start(testtool.Need(t, "z3", "z3"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// topic is a sort of rule, of which each target must have some proved.
type topic struct {
	name  string
	least int
	has   func(t *table.Table, pattern []table.Step) bool
}

var topics = []topic{
	{"anything", 20, func(*table.Table, []table.Step) bool { return true }},
	{"flags, if it has any", 1, func(t *table.Table, pattern []table.Step) bool {
		isFlags := func(s table.Step) bool { return s.Types == dag.SetFlags }
		return slices.ContainsFunc(pattern, isFlags) || !slices.ContainsFunc(t.Steps, isFlags)
	}},
	{"a load", 1, func(_ *table.Table, pattern []table.Step) bool {
		return slices.ContainsFunc(pattern, func(s table.Step) bool { return s.Op.IsLoad() })
	}},
	{"a shift by a register", 1, func(_ *table.Table, pattern []table.Step) bool {
		return len(pattern) == 3 && pattern[0].Op >= dag.Shl && pattern[0].Op <= dag.Sra && pattern[2].Test == table.Any
	}},
}

func TestBuiltInRules(t *testing.T) {
	p, names := start(t), regexp.MustCompile(*only)
	for _, dir := range slices.Sorted(maps.Keys(rulefiles.Sources)) {
		t.Run(dir, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join("../..", dir, "rules.bin"))
			if err != nil {
				t.Fatal(err)
			}
			rules := table.Load(string(data))
			isTarget := len(rules.Insts) > 0
			if !isTarget && !*all && *only == "" {
				t.Skip("-all tries it")
			}
			outcomes := map[int]Outcome{}
			for i, rule := range rules.Rules {
				if !rule.Plain && names.MatchString(rule.Name) {
					outcomes[i] = try(t, p, rules, i, *budget)
				}
			}
			if isTarget && *only == "" {
				for _, topic := range topics {
					topic.demand(t, p, rules, outcomes)
				}
			}
			counts := map[Outcome]int{}
			for _, outcome := range outcomes {
				counts[outcome]++
			}
			t.Logf("%d proved, %d failed, %d unproved", counts[Proved], counts[Failed], counts[Unproved])
		})
	}
}

func try(t *testing.T, p *Prover, rules *table.Table, index int, budget time.Duration) Outcome {
	switch verdict, err := p.Rule(rules, index, budget); {
	case err != nil:
		t.Fatal(err)
	case verdict.Outcome == Failed:
		t.Error(verdict)
		return Failed
	case verdict.Outcome == Proved:
		return Proved
	default:
		t.Log(verdict)
	}
	return Unproved
}

// demand gives the topic's unproved rules more time until enough are proved, so that a busy machine fails no test.
func (topic topic) demand(t *testing.T, p *Prover, rules *table.Table, outcomes map[int]Outcome) {
	const patience = 10 * time.Second
	var left []int
	lacking := topic.least
	for _, i := range slices.Sorted(maps.Keys(outcomes)) {
		if !topic.has(rules, table.In(rules.Steps, rules.Variants[rules.Rules[i].Variants.Start].Steps)) {
			continue
		} else if outcomes[i] == Proved {
			lacking--
		} else {
			left = append(left, i)
		}
	}
	for ; lacking > 0 && len(left) > 0; left = left[1:] {
		if outcomes[left[0]] = try(t, p, rules, left[0], patience); outcomes[left[0]] == Proved {
			lacking--
		}
	}
	if lacking > 0 {
		t.Errorf("%d rules about %s were proved, and %d must be", topic.least-lacking, topic.name, topic.least)
	}
}
