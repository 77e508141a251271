package prove

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/rulegen"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/internal/testtool"
)

var (
	all    = flag.Bool("all", false, "try the shared combines and expansions too")
	budget = flag.Duration("budget", 250*time.Millisecond, "the time for each rule")
	only   = flag.String("rules", "", "try only the rules whose names match this regular expression")
)

// leastProved is how many of a target's rules must be proved, however slow the machine.
const leastProved = 20

func start(t *testing.T) *Prover {
	p, err := Start(testtool.Need(t, "z3", "z3"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

// topics are what some proved rule of each target must be about.
var topics = map[string]func(t *table.Table, v *table.Variant) bool{
	"flags, if it has any": func(t *table.Table, v *table.Variant) bool {
		isFlags := func(s table.Step) bool { return s.Types == dag.SetFlags }
		return slices.ContainsFunc(table.In(t.Steps, v.Steps), isFlags) || !slices.ContainsFunc(t.Steps, isFlags)
	},
	"a load": func(t *table.Table, v *table.Variant) bool {
		return slices.ContainsFunc(table.In(t.Steps, v.Steps), func(s table.Step) bool { return s.Op.IsLoad() })
	},
	"a shift by a register": func(t *table.Table, v *table.Variant) bool {
		steps := table.In(t.Steps, v.Steps)
		return len(steps) == 3 && steps[0].Op >= dag.Shl && steps[0].Op <= dag.Sra && steps[2].Test == table.Any
	},
}

func TestBuiltInRules(t *testing.T) {
	p, names := start(t), regexp.MustCompile(*only)
	for _, dir := range slices.Sorted(maps.Keys(rulegen.Sources)) {
		t.Run(dir, func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join("../..", dir, "rules.bin"))
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("it has no table")
			} else if err != nil {
				t.Fatal(err)
			}
			rules := table.Load(string(data))
			isTarget := len(rules.Insts) > 0
			if !isTarget && !*all && *only == "" {
				t.Skip("-all tries it")
			}
			proved := proveTable(t, p, rules, names)
			if !isTarget || *only != "" {
				return
			}
			if len(proved) < leastProved {
				t.Errorf("only %d rules were proved", len(proved))
			}
			for topic, isAbout := range topics {
				if !slices.ContainsFunc(proved, func(v *table.Variant) bool { return isAbout(rules, v) }) {
					t.Errorf("no rule about %s was proved", topic)
				}
			}
		})
	}
}

func proveTable(t *testing.T, p *Prover, rules *table.Table, names *regexp.Regexp) (proved []*table.Variant) {
	counts := map[Outcome]int{}
	for i, rule := range rules.Rules {
		if rule.Plain || !names.MatchString(rule.Name) {
			continue
		}
		verdict, err := p.Rule(rules, i, *budget)
		if err != nil {
			t.Fatal(err)
		}
		switch counts[verdict.Outcome]++; verdict.Outcome {
		case Proved:
			proved = append(proved, &rules.Variants[rule.Variants.Start])
		case Failed:
			t.Error(verdict)
		default:
			t.Log(verdict)
		}
	}
	t.Logf("%d proved, %d failed, %d unproved", counts[Proved], counts[Failed], counts[Unproved])
	return proved
}
