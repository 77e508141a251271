package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/explain"
	"github.com/llc-go/llc-go/internal/table"
)

var stageNames = [table.NumStages]string{table.Combine: "combine", table.Expand: "expand", table.Select: "select", table.Intrinsic: "intrinsic"}

func list(flags *pflag.FlagSet) func(io.Writer, []string) error {
	name := flags.String("target", "", "only the rules of `TARGET`: "+targetNames()+" or "+shared)
	op := flags.String("op", "", "only those whose pattern has the `OPERATION`, such as add")
	inst := flags.String("inst", "", "only those that give the `INSTRUCTION`, by the name of its record or its mnemonic")
	return func(out io.Writer, paths []string) error {
		tables, err := load(*name, paths)
		if err != nil {
			return err
		}
		if *op != "" && !isOperation(*op) {
			return fmt.Errorf("%q is not an operation; docs/dag.md lists them", *op)
		}
		w, listed := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), 0
		for _, t := range tables {
			for i := range t.Rules {
				if rule := t.Named(int32(i)); rule.Variants.Len > 0 && (*op == "" || matches(t, rule, *op)) && (*inst == "" || gives(t, rule, *inst)) {
					describe(w, t, rule)
					listed++
				}
			}
		}
		if listed == 0 {
			return errors.New("no rule is like that")
		}
		return w.Flush()
	}
}

func isOperation(name string) bool {
	for op := range dag.NumOps {
		if op.String() == name {
			return true
		}
	}
	return false
}

func matches(t *table.Table, rule *table.NamedRule, op string) bool {
	return slices.ContainsFunc(table.In(t.Variants, rule.Variants), func(v table.Variant) bool {
		return slices.ContainsFunc(table.In(t.Steps, v.Steps), func(s table.Step) bool { return s.Op.String() == op })
	})
}

func gives(t *table.Table, rule *table.NamedRule, name string) bool {
	return slices.ContainsFunc(explain.Instructions(t, &t.Variants[rule.Variants.Start]), func(in *table.Inst) bool {
		return strings.EqualFold(in.Name, name) || slices.ContainsFunc(table.In(t.Forms, in.Forms), func(f table.Form) bool {
			return f.Pieces.Len > 0 && strings.EqualFold(strings.Split(t.Text(t.Pieces[f.Pieces.Start].Text), " ")[0], name)
		})
	})
}

// describe writes a row for a rule, with the most general of its patterns.
func describe(w io.Writer, t *table.Table, rule *table.NamedRule) {
	v := slices.MinFunc(table.In(t.Variants, rule.Variants), func(x, y table.Variant) int { return generality(t, &y) - generality(t, &x) })
	text := explain.Pattern(t, &v)
	if v.Needs != (table.Demand{}) {
		text += " needs " + explain.FeatureList(t, v.Needs.With, v.Needs.Without)
	}
	if v.Guard != 0 {
		text += " if ..."
	}
	for i, in := range explain.Instructions(t, &v) {
		if i == 0 {
			text += " =>"
		}
		text += " " + in.Name
	}
	_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", rule.Position, stageNames[rule.Stage], rule.Name, text) // Flush reports an error
}

func generality(t *table.Table, v *table.Variant) (freeOperands int) {
	for _, step := range table.In(t.Steps, v.Steps) {
		if step.Test == table.Any {
			freeOperands++
		}
	}
	return freeOperands
}
