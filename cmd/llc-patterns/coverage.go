package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/pflag"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

type ruleKey struct{ name, position string }

func coverage(flags *pflag.FlagSet) func(io.Writer, []string) error {
	o := llc.Options{FileType: llc.Null}
	flags.StringVar(&o.Triple, "mtriple", "", "compile for `TRIPLE`, not for each module's own")
	flags.StringVar(&o.CPU, "mcpu", "", "use the instructions that `CPU` has")
	flags.StringVar(&o.Features, "mattr", "", "turn `FEATURES` on and off")
	rulePaths := flags.StringArray("patterns", nil, "also load the rules in `FILE`; may be repeated")
	return func(out io.Writer, paths []string) (err error) {
		if len(paths) == 0 {
			return errors.New("no IR file to compile")
		}
		if o.Patterns, err = readRuleFiles(*rulePaths); err != nil {
			return err
		}
		fired := map[ruleKey]bool{}
		o.RuleApplied = func(name, position string) { fired[ruleKey{name, position}] = true }
		for _, o.Name = range paths {
			src, err := os.ReadFile(o.Name)
			if err != nil {
				return err
			}
			if _, err := llc.Compile(context.Background(), src, o); err != nil {
				return err
			}
		}
		return reportUnused(out, tablesInUse(fired, o.Patterns), fired)
	}
}

// tablesInUse returns the shared tables, and those of the targets whose own rules fired. If only
// the user's did, it takes every target that accepts the user's files.
func tablesInUse(fired map[ruleKey]bool, files []llc.RuleFile) []*table.Table {
	all := isel.Tables()
	names := slices.Sorted(maps.Keys(all))
	used := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(all[name].Rules, func(r table.Rule) bool { return fired[ruleKey{all[name].Text(r.Name), all[name].Text(r.Position)}] })
	})
	if len(used) == 0 && len(files) > 0 {
		used = names
	}
	tables := sharedTables()
	for _, name := range used {
		if t, err := extend(all[name], files); err == nil {
			tables = append(tables, t)
		}
	}
	return tables
}

func reportUnused(out io.Writer, tables []*table.Table, fired map[ruleKey]bool) error {
	w, total, unused := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), 0, 0
	for _, t := range tables {
		for _, rule := range t.AllRules {
			if rule.Variants.Len == 0 { // one of the user's replaces it
				continue
			}
			if total++; !fired[ruleKey{rule.Name, rule.Position}] {
				describe(w, t, rule)
				unused++
			}
		}
	}
	if err := w.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "%d of %d rules fired, and %d never did\n", total-unused, total, unused)
	return err
}
