package combine

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

var numInstances = flag.Int("instances", 100, "how many graphs to try for each variant of each rule")

const worldsPerInstance = 24

// show writes a value as a rule would.
func show(g *dag.Graph, v dag.SDValue) string {
	n := g.At(v)
	switch n.Op {
	case dag.Const:
		return fmt.Sprint(n.Imm)
	case dag.Reg:
		return fmt.Sprintf("r%d", n.Imm)
	}
	text := "(" + n.Op.String()
	if n.Type != dag.I32 && n.Type != dag.State {
		text += "." + n.Type.String()
	}
	for _, arg := range n.Args {
		if arg != 0 {
			text += " " + show(g, arg)
		}
	}
	return text + ")"
}

// checkVariant returns how a variant is wrong, or "". rewrite gives what is to stand for a match.
func checkVariant(t *table.Table, index int, rewrite func(in *instance, root dag.SDValue) dag.SDValue) string {
	in, w := newInstance(t, uint64(index)), world{regs: map[int64]outcome{}}
	matches, defined := 0, 0
	for attempt := 0; matches < *numInstances && (attempt < 50**numInstances || defined == 0 && attempt < 200_000); attempt++ {
		before := in.match(&t.Variants[index])
		if before == 0 {
			continue
		}
		matches++
		after := rewrite(in, before)
		g := &in.graph
		if g.TypeOf(after) != g.TypeOf(before) {
			return fmt.Sprintf("%s becomes %s, of another type", show(g, before), show(g, after))
		}
		for range worldsPerInstance {
			if in.randomWorld(&w); !w.refines(before, after) {
				return fmt.Sprintf("%s is %v, but %s is %v, given %v", show(g, before), w.eval(before), show(g, after), w.eval(after), w.regs)
			}
			if !w.eval(before).poison {
				defined++
			}
		}
	}
	if defined == 0 {
		return "it never applies"
	}
	return ""
}

func applyOnce(in *instance, _ dag.SDValue) dag.SDValue { return in.Make(in.variant.Result, nil) }

func checkRules(t *testing.T, rewrite func(*instance, dag.SDValue) dag.SDValue) {
	t.Parallel()
	rules := Rules()
	for i, variant := range rules.Variants {
		// The graphs here are scalar. TestVectorOperations, at the root, runs the rules for vectors.
		if strings.HasPrefix(rules.RuleName(variant.Rule), "vector_") {
			continue
		}
		if fault := checkVariant(rules, i, rewrite); fault != "" {
			rule := rules.Named(variant.Rule)
			t.Errorf("%s: %s: %s", rule.Position, rule.Name, fault)
		}
	}
}

func TestEachRuleIsSound(t *testing.T) { checkRules(t, applyOnce) }

// Combining what each rule matches must come to rest, or some rule undoes another.
func TestCombiningSettles(t *testing.T) {
	const maxFirings, maxRuns = 40, 4
	var c Combiner
	var fired []string
	a := patterns.Applier{Fired: func(t *table.Table, rule int32) { fired = append(fired, t.RuleName(rule)) }}
	checkRules(t, func(in *instance, root dag.SDValue) dag.SDValue {
		g := &in.graph
		a.Graph, a.Setting, fired = g, &in.setting, fired[:0]
		g.Roots = append(g.Roots, root)
		g.Count()
		types := g.Live | dag.SetI32 | dag.SetCond
		for runs := 0; c.Run(&a, nil); runs++ {
			if runs == maxRuns || len(fired) > maxFirings {
				t.Fatalf("%s does not settle: %v", show(g, root), fired)
			}
		}
		if couldBeLate := types&(dag.SetI8|dag.SetI16|dag.SetOdd) == 0; couldBeLate && g.Live&^types != 0 {
			t.Fatalf("%s becomes %s, which has a new type", show(g, root), show(g, g.Roots[0]))
		}
		return g.Roots[0]
	})
}

func TestWrongRulesAreCaught(t *testing.T) {
	for _, c := range []struct{ rule, want string }{
		{"(sra (shl x #k) k) if signs(x) >= k => x", "but"},
		{"(select c x.i32 0) if zeros(c) | 1 == -1 && zeros(x) | 1 == -1 => (and c x)", "but"},
		{"(add (add x #j) #k) => (add.nsw x #(j + k))", "but"},
		{"(sext (add x #k)) => (add (sext x) #(k))", "but"},
		{"(zext x) => (anyext x)", "but"},
		{"(freeze x) => x", "but"},
		{"(srl (load.i32 a) 24) => (zload8 (add a 2))", "but"},
		{"(udiv x.i32 7) => (srl (mulhu x magic(7, 34)) 2)", "but"},
		{"(add x #k) if k == 0 => x", "never applies"},
	} {
		rules, err := patterns.Build(patterns.File{Name: "wrong.rules", Text: "format 1\ncombine wrong " + c.rule})
		if err != nil {
			t.Fatal(err)
		}
		if fault := checkVariant(rules, 0, applyOnce); !strings.Contains(fault, c.want) {
			t.Errorf("%s: got %q, want %q in it", c.rule, fault, c.want)
		}
	}
}
