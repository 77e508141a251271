package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/llc-go/llc-go/internal/meanings"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/patterns/prove"
)

// errReported ends the command with status 1, when its output has already said why.
var errReported = errors.New("a rule failed")

// hooks are the parts of selection that are Go code, each with the test that checks what it builds.
var hooks = []string{
	"address modes and shifted operands (run in internal/meanings)",
	"constant building (run in internal/meanings)",
	"factors for division by constants (evaluated in dag/combine)",
	"shuffles (evaluated in each target's TestShuffles)",
}

func proveRules(flags *pflag.FlagSet) func(io.Writer, []string) error {
	name := flags.String("target", "", "only the rules of `TARGET`, which the files add to: "+targetNames()+" or "+shared)
	only := flags.String("rules", "", "only those whose name, after their file and line, matches `REGEXP`")
	verbose := flags.BoolP("verbose", "v", false, "list the rules that are proved too")
	noCache := flags.Bool("no-cache", false, "neither read nor keep answers in the user's cache folder")
	var options prove.Options
	flags.IntVar(&options.Steps, "steps", prove.DefaultSteps, "let Z3 take `N` steps for each query")
	flags.IntVar(&options.Jobs, "jobs", runtime.GOMAXPROCS(0), "run `N` Z3 processes")
	return func(out io.Writer, paths []string) error {
		if options.Steps < 1 || options.Steps > 1e9 || options.Jobs < 1 || options.Jobs > 256 {
			return errors.New("-steps must be from 1 to 1000000000, and -jobs from 1 to 256")
		}
		names, err := regexp.Compile(*only)
		if err != nil {
			return fmt.Errorf("-rules: %w", err)
		}
		tables, err := load(*name, paths)
		if err != nil {
			return err
		}
		if tables, err = withMeanings(tables, paths); err != nil {
			return err
		}
		first := 0
		if len(paths) > 0 {
			first = len(isel.Tables()[targets[*name].table].Rules)
		}
		claims, intrinsics := claimsOf(tables, first, names)
		if len(claims)+intrinsics == 0 && *only != "" {
			return errors.New("no rule is like that")
		}
		p, err := openProver(options, !*noCache)
		if err != nil {
			return err
		}
		counts, err := report(out, p, claims, options.Jobs, *verbose)
		if err = cmp.Or(err, p.Close()); err != nil {
			return err
		}
		return summarize(out, counts, intrinsics, len(paths) == 0 && *only == "")
	}
}

// withMeanings builds each target's table again, with the meanings that the compiler does without.
func withMeanings(tables []*table.Table, paths []string) ([]*table.Table, error) {
	files, err := readRuleFiles(paths)
	for i := 0; i < len(tables) && err == nil; i++ {
		if len(tables[i].Insts) > 0 {
			tables[i], err = meanings.Extend(tables[i], textsOf(files)...)
		}
	}
	return tables, err
}

func openProver(options prove.Options, useCache bool) (p *prove.Prover, err error) {
	if options.Z3, err = exec.LookPath("z3"); err != nil {
		return nil, errors.New("z3 is not on the PATH: install the Debian package z3")
	}
	if useCache {
		if options.Cache, err = prove.CacheFolder(); err != nil {
			return nil, fmt.Errorf("%w; -no-cache does without", err)
		}
	}
	return prove.Open(options)
}

// claim is a rule that is to be proved.
type claim struct {
	table *table.Table
	index int
}

// claimsOf returns the rules from the first on, and the number of those that only map an intrinsic.
func claimsOf(tables []*table.Table, first int, names *regexp.Regexp) (claims []claim, intrinsics int) {
	for _, t := range tables {
		for i := first; i < len(t.Rules); i++ {
			switch rule := t.Named(int32(i)); {
			case !names.MatchString(rule.Position + ": " + rule.Name):
			case prove.HasClaim(rule):
				claims = append(claims, claim{t, i})
			case rule.Stage == table.Intrinsic:
				intrinsics++
			}
		}
	}
	return claims, intrinsics
}

// report proves some rules at once, and writes their verdicts in order as they come.
func report(out io.Writer, p *prove.Prover, claims []claim, jobs int, verbose bool) (map[prove.Outcome]int, error) {
	counts := map[prove.Outcome]int{}
	const batch = 64 // for each process, which the rules wait their turn for
	for some := range slices.Chunk(claims, batch*jobs) {
		var group sync.WaitGroup
		verdicts, errs := make([]prove.Verdict, len(some)), make([]error, len(some))
		for i, c := range some {
			group.Go(func() { verdicts[i], errs[i] = p.Rule(c.table, c.index) })
		}
		if group.Wait(); cmp.Or(errs...) != nil {
			return nil, cmp.Or(errs...)
		}
		for _, v := range verdicts {
			if counts[v.Outcome]++; v.Outcome == prove.Proved && !verbose {
				continue
			} else if _, err := fmt.Fprintln(out, v); err != nil {
				return nil, err
			}
		}
	}
	return counts, nil
}

func summarize(out io.Writer, counts map[prove.Outcome]int, intrinsics int, withHooks bool) error {
	var text string
	if intrinsics > 0 {
		text += fmt.Sprintf("%d rules for intrinsics have no stated meaning to be proved against; programs that call them check them\n", intrinsics)
	}
	if withHooks {
		text += fmt.Sprintf("%d kinds of hook are tested, not proved: %s\n", len(hooks), strings.Join(hooks, ", "))
	}
	_, err := fmt.Fprintf(out, "%s%d proved, %d failed, %d unproved\n", text, counts[prove.Proved], counts[prove.Failed], counts[prove.Unproved])
	if err == nil && counts[prove.Failed] > 0 {
		return errReported
	}
	return err
}
