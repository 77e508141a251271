package explain

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// walk tries one variant at one node, in the order in which the matcher and the selector do.
type walk struct {
	*Selection
	miss
	steps    int         // of the pattern that fit
	declined []Rejection // the forms of operands that were passed over, or that took less than they might

	variant *table.Variant
	root    dag.SDValue
	rule    patterns.Matcher
}

func (s *Selection) walk(variant *table.Variant, root dag.SDValue) *walk {
	w := &walk{Selection: s, variant: variant, root: root}
	// The features are judged last, to tell a rule that lacks only those from one that is further off.
	setting := *s.Setting
	setting.Features = setting.Features&^variant.Needs.Without | variant.Needs.With
	w.rule.Use(s.Table, s.Graph, &setting)
	if w.miss = w.pattern(); w.distance == applies && !w.rule.Match(variant, root) {
		w.miss = w.guardOf(&w.rule.Env).whyNot(variant.Guard)
	}
	if w.distance == applies && s.Table.Rules[variant.Rule].Stage == table.Select {
		if w.miss = w.absorbsMemory(); w.distance == applies {
			w.miss = w.instruction(variant.Result)
		}
	}
	if variant.Needs.MetBy(s.Setting.Features) {
		return w
	}
	needs := "needs " + FeatureList(s.Table, variant.Needs.With&^s.Setting.Features, variant.Needs.Without&s.Setting.Features)
	if w.distance == applies {
		w.miss = miss{near, needs}
	} else {
		w.miss = miss{max(w.distance, otherValue), needs + ", and " + w.reason}
	}
	return w
}

// FeatureList spells the features that must be on and off as -mattr does.
func FeatureList(t *table.Table, on, off table.Features) string {
	var words []string
	version := regexp.MustCompile(`(\d)_(\d)`)
	for rest := on | off; rest != 0; rest &= rest - 1 {
		sign, name := "+", t.Features[bits.TrailingZeros64(uint64(rest))]
		if off&rest&-rest != 0 {
			sign = "-"
		}
		words = append(words, sign+strings.ReplaceAll(version.ReplaceAllString(name, "$1.$2"), "_", "-"))
	}
	return strings.Join(words, ",")
}

// pattern returns the worst miss among the steps, since a node that lacks the shape is not near for having a second use.
func (w *walk) pattern() (worst miss) {
	nodes, user := &w.rule.Nodes, dag.SDValue(0)
	for i, step := range table.In(w.Table.Steps, w.variant.Steps) {
		v := w.root
		if i > 0 {
			user = nodes[step.From]
			v = w.Graph.At(user).Args[step.Arg]
		}
		nodes[step.Slot] = v
		m := w.test(&step, user, v)
		if m.distance == applies {
			m = w.check(&step, v)
		}
		if m.distance > worst.distance {
			worst = m
		}
		if m.distance == otherShape {
			break
		}
		w.steps++
	}
	return worst
}

func (w *walk) test(step *table.Step, user, v dag.SDValue) miss {
	g, n := w.Graph, w.Graph.At(v)
	switch {
	case step.Test == table.HasOp && n.Op != step.Op:
		return missBy(otherShape, "operand %d of %s is no %s", step.Arg, describe(g, user), step.Op)
	case step.Test == table.HasOp && n.Promises&step.Promises != step.Promises:
		return missBy(near, "%s lacks the promise %s", describe(g, v), dag.PromiseNames[bits.TrailingZeros8(uint8(step.Promises&^n.Promises))])
	case (step.Test == table.IsConst || step.Test == table.Equals) && n.Op != dag.Const:
		return missBy(otherShape, "operand %d of %s is not a constant", step.Arg, describe(g, user))
	case step.Test == table.Equals && n.Imm != n.Type.Wrap(step.Value) && n.Type == dag.Cond:
		return missBy(otherValue, "the test is %s, not %s", testName(g.At(user).Op, n.Imm), testName(g.At(user).Op, step.Value))
	case step.Test == table.Equals && n.Imm != n.Type.Wrap(step.Value):
		return missBy(otherValue, "the constant is %s, not %s", number(n.Imm), number(step.Value))
	case step.Test == table.Same && v != w.rule.Nodes[step.Value]:
		return missBy(otherValue, "operand %d of %s is not the value that the pattern repeats", step.Arg, describe(g, user))
	}
	return miss{}
}

func (w *walk) check(step *table.Step, v dag.SDValue) miss {
	g, n := w.Graph, w.Graph.At(v)
	switch c := step.Checks; {
	case c&table.CheckTypes != 0 && n.Type.Set()&step.Types == 0:
		return missBy(otherValue, "%s has the type %s, not %s", describe(g, v), n.Type, typeList(step.Types, " or "))
	case c&table.CheckLike != 0 && n.Type != g.TypeOf(w.rule.Nodes[step.Like]):
		return missBy(otherValue, "%s has the type %s, not %s", describe(g, v), n.Type, g.TypeOf(w.rule.Nodes[step.Like]))
	case c&table.CheckOnce != 0 && n.Uses > 1:
		return missBy(near, "%s has a second use", describe(g, v))
	case c&table.CheckPlain != 0 && n.Imm&dag.Volatile != 0:
		return missBy(near, "%s is volatile", describe(g, v))
	case c&table.CheckPlain != 0 && n.Chain != g.At(w.rule.Nodes[w.variant.Memory]).Chain:
		return missBy(near, "a side effect comes between %s and %s", describe(g, v), describe(g, w.rule.Nodes[w.variant.Memory]))
	}
	return miss{}
}

func (w *walk) absorbsMemory() miss {
	if slot := w.variant.Memory; slot >= 0 && w.rule.Nodes[slot] != w.root {
		return w.absorb(w.rule.Nodes[slot])
	}
	return miss{}
}

func (w *walk) absorb(load dag.SDValue) miss {
	switch n := w.Graph.At(load); {
	case w.Absorbs(w.root, load, w.variant):
		return miss{}
	case !w.Optimize:
		return miss{near, "no load is folded at -O0"}
	case n.Imm&dag.Volatile != 0:
		return miss{near, "the load is volatile"}
	case n.Uses > 1:
		return miss{near, "the load has a second use"}
	}
	return miss{near, "memory may change between the load and where its value is needed"}
}

// instruction fits the arguments of a term to the inputs of its record.
func (w *walk) instruction(id table.TermID) miss {
	t := w.Table
	record, arg := t.Inst(table.OpcodeOf(&t.Terms[id])), table.TermID(t.Terms[id].Args.Start)
	env := table.Env{Terms: t.Terms, Setting: w.rule.Setting, Graph: w.Graph}
	for i, o := range table.In(t.Operands, record.Operands) {
		if i < int(record.NumOutputs) || o.Term != 0 || t.Kinds[o.Kind].Sort == table.Label {
			continue
		}
		var m miss
		if env.Values[i], m = w.argument(o.Kind, arg); m.distance != applies {
			return m
		}
		arg++
	}
	if !env.Holds(record.Where) {
		return miss{near, record.Name + ": " + w.guardOf(&env).whyNot(record.Where).reason}
	}
	return miss{}
}

// argument also returns the number that the record's condition sees.
func (w *walk) argument(kind table.KindID, id table.TermID) (int64, miss) {
	term := &w.Table.Terms[id]
	if term.Only != 0 {
		kind = term.Only
	}
	if term.Kind == table.Machine && term.Slot == table.ScratchSlot {
		return 0, w.instruction(id)
	}
	v := w.rule.Make(id, nil)
	m := w.operand(kind, v)
	if k := &w.Table.Kinds[kind]; m.distance != applies && k.Sort != table.Union {
		m.reason = k.Name + ": " + m.reason
	}
	return w.Graph.At(v).Imm, m
}

func (w *walk) operand(kind table.KindID, v dag.SDValue) miss {
	g, k := w.Graph, &w.Table.Kinds[kind]
	if n := g.At(v); k.Sort == table.Memory && n.Op == dag.Bitcast && n.Type.IsVector() && n.Uses <= 1 {
		v = n.Args[0]
	}
	n := *g.At(v)
	if len(k.Ops) > 0 && !slices.Contains(k.Ops, n.Op) {
		return missBy(otherShape, "%s is no %s", describe(g, v), k.Ops[0])
	}
	switch k.Sort {
	case table.Class:
		if v == w.root {
			return miss{otherShape, "the instruction would need its own result"}
		}
	case table.Imm:
		return w.kindGuard(k, n.Imm, "")
	case table.Mode:
		return w.mode(k, v)
	case table.Memory:
		if n.Type.Set()&k.Types == 0 {
			return missBy(otherValue, "the load has the type %s, not %s", n.Type, typeList(k.Types, " or "))
		}
		for _, m := range [...]miss{w.absorb(v), w.kindGuard(k, 1<<(n.Imm&dag.AlignMask), "the alignment ")} {
			if m.distance != applies {
				return m
			}
		}
		return w.operand(k.Parts[0], n.Args[0])
	case table.Union:
		return w.union(k, v)
	}
	return miss{}
}

func (w *walk) kindGuard(k *table.Kind, value int64, subject string) miss {
	env := table.Env{Terms: w.Table.Terms, Setting: w.rule.Setting, Graph: w.Graph, Values: [table.MaxSlots]int64{value}}
	if env.Holds(k.Guard) {
		return miss{}
	}
	return miss{near, subject + w.guardOf(&env).whyNot(k.Guard).reason}
}

// union notes the near misses ahead of the part that fits. If none fits, it returns the nearest.
func (w *walk) union(k *table.Kind, v dag.SDValue) miss {
	nearest := miss{distance: otherShape + 1}
	for _, part := range k.Parts {
		m, name := w.operand(part, v), w.Table.Kinds[part].Name
		if m.distance == applies {
			return m
		}
		if m.distance == near {
			w.decline(name, m.reason)
		}
		if m.distance < nearest.distance {
			nearest = miss{m.distance, name + ": " + m.reason}
		}
	}
	return nearest
}

func (w *walk) decline(kind, reason string) {
	if r := (Rejection{Name: kind, Reason: reason}); reason != "" && !slices.Contains(w.declined, r) {
		w.declined = append(w.declined, r)
	}
}
