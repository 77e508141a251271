package prove

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/meanings"
	"github.com/llc-go/llc-go/internal/rulefiles"
	"github.com/llc-go/llc-go/internal/table"
)

var (
	numMutants = flag.Int("mutants", 100, "how many mutants of the built-in rules to try")
	seed       = flag.Uint64("seed", 1, "picks the mutants")
)

// leastShare is the percentage of the built-in rules that must be proved.
const leastShare = 97

type builtIn struct {
	table *table.Table
	index int
}

func builtInRules(t *testing.T) (all []builtIn) {
	for _, dir := range slices.Sorted(maps.Keys(rulefiles.Sources)) {
		data, err := os.ReadFile(filepath.Join("../..", dir, "rules.bin"))
		if err != nil {
			t.Fatal(err)
		}
		rules := table.Load(string(data))
		if len(rules.Insts) > 0 {
			if rules, err = meanings.Extend(rules); err != nil {
				t.Fatal(err)
			}
		}
		for i := range rules.Rules {
			if HasClaim(rules.Named(int32(i))) {
				all = append(all, builtIn{rules, i})
			}
		}
	}
	return all
}

// startWithCache shares its answers with llc-patterns.
func startWithCache(t *testing.T, steps int) *Prover {
	folder, err := CacheFolder()
	if err != nil {
		t.Fatal(err)
	}
	return open(t, Options{Cache: folder, Steps: steps, Jobs: runtime.GOMAXPROCS(0)})
}

func TestBuiltInRules(t *testing.T) {
	if testing.Short() {
		t.Skip("with an empty cache it takes minutes")
	}
	p, rules := startWithCache(t, 0), builtInRules(t)
	verdicts := make([]Verdict, len(rules))
	var group sync.WaitGroup
	for i, rule := range rules {
		group.Go(func() {
			var err error
			if verdicts[i], err = p.Rule(rule.table, rule.index); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	proved := 0
	for _, v := range verdicts {
		switch v.Outcome {
		case Proved:
			proved++
		case Failed:
			t.Error(v)
		default:
			t.Log(v)
		}
	}
	if 100*proved < leastShare*len(rules) {
		t.Errorf("only %d of %d rules are proved", proved, len(rules))
	}
}

// An operation or a function is mistaken for the next of its group.
var (
	similarOps = [][]dag.Op{
		{dag.Add, dag.Sub, dag.Or, dag.And, dag.Xor}, {dag.Shl, dag.Srl, dag.Sra}, {dag.Rotl, dag.Rotr}, {dag.ZExt, dag.SExt, dag.AnyExt},
		{dag.SMin, dag.UMin, dag.SMax, dag.UMax}, {dag.MulHU, dag.MulHS, dag.Mul}, {dag.FAdd, dag.FSub}, {dag.SubFlags, dag.AddFlags},
		{dag.ZLoad8, dag.SLoad8, dag.ZLoad16, dag.SLoad16}, {dag.Store8, dag.Store16}, {dag.SToF, dag.UToF},
	}
	similarFuncs = [][]table.Func{
		{table.Plus, table.Minus}, {table.Less, table.LessEqual}, {table.Greater, table.GreaterEqual}, {table.Equal, table.NotEqual},
		{table.AndAlso, table.OrElse}, {table.BitAnd, table.BitOr}, {table.ShiftLeft, table.ShiftRight}, {table.Ctz, table.Log2},
		{table.IsMask, table.IsRun, table.IsPow2}, {table.Zeros, table.KnownOnes}, {table.Invert, table.Swap},
	}
)

func next[T comparable](groups [][]T, x T) T {
	for _, group := range groups {
		if i := slices.Index(group, x); i >= 0 {
			return group[(i+1)%len(group)]
		}
	}
	return x
}

func termsOf(t *table.Table, id table.TermID) []table.TermID {
	all, term := []table.TermID{id}, t.Terms[id]
	if f := table.Func(term.Code); id == 0 || term.Kind == table.Call && (f == table.Has || f == table.Native) {
		return nil
	}
	for i := range term.Args.Len {
		all = append(all, termsOf(t, table.TermID(term.Args.Start+i))...)
	}
	return all
}

// mutate makes one mistake in a term, and says which; or else returns "".
func mutate(t *table.Table, term *table.Term, rng *rand.Rand) string {
	was, args := *term, table.In(t.Terms, term.Args)
	switch op, f := dag.Op(term.Code), table.Func(term.Code); {
	case term.Kind == table.Number:
		term.Value += 1 - 2*rng.Int64N(2)
		return fmt.Sprintf("%d for %d", term.Value, was.Value)
	case term.Kind == table.Node && next(similarOps, op) != op:
		term.Code = uint16(next(similarOps, op))
		return fmt.Sprintf("%s for %s", dag.Op(term.Code), op)
	case term.Kind == table.Call && next(similarFuncs, f) != f:
		term.Code = uint16(next(similarFuncs, f))
		return fmt.Sprintf("%s for %s", table.FuncInfo[term.Code].Name, table.FuncInfo[f].Name)
	case term.Kind == table.Machine && len(args) >= 2 && args[0].Kind == table.Variable && args[1].Kind == table.Variable &&
		args[0].Type == args[1].Type && args[0].Type != 0 && args[0].Slot != args[1].Slot:
		args[0].Slot, args[1].Slot = args[1].Slot, args[0].Slot
		return "swapped operands of " + t.Inst(table.OpcodeOf(term)).Name
	}
	return ""
}

// TestMutants lists the mutants that are still proved. Each should be right: docs/proofs.md has the ways in which they are.
func TestMutants(t *testing.T) {
	p, rules, rng := startWithCache(t, DefaultSteps/8), builtInRules(t), rand.New(rand.NewPCG(*seed, 1))
	counts := map[string]map[Outcome]int{"guard": {}, "result": {}}
	for tried := 0; tried < *numMutants; {
		rule, part := rules[rng.IntN(len(rules))], "result"
		mutant := *rule.table
		mutant.Terms = slices.Clone(mutant.Terms)
		variant := mutant.Variants[mutant.Rules[rule.index].Variants.Start]
		terms := termsOf(&mutant, variant.Result)
		if variant.Guard != 0 && rng.IntN(2) == 0 {
			terms, part = termsOf(&mutant, variant.Guard), "guard"
		}
		if len(terms) == 0 {
			continue
		}
		mistake := mutate(&mutant, &mutant.Terms[terms[rng.IntN(len(terms))]], rng)
		if mistake == "" {
			continue
		}
		v, err := p.Rule(&mutant, rule.index)
		if tried++; err != nil {
			t.Errorf("with %s: %v", mistake, err)
		} else if counts[part][v.Outcome]++; v.Outcome == Proved {
			t.Logf("%s: %s survives %s in its %s", v.position, v.rule, mistake, part)
		}
	}
	t.Log(counts)
	// Much of a guard only says when a rule pays, but little of a result can change.
	if results := counts["result"]; results[Failed] < 3*results[Proved] || counts["guard"][Failed] == 0 {
		t.Error("too many mutants survive")
	}
}
