package explain

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// typeList names the types of a set as suffixes do.
func typeList(set dag.TypeSet, separator string) string {
	var names []string
	for _, group := range []struct {
		name string
		set  dag.TypeSet
	}{{"vector", dag.SetVector}, {"v128", dag.VectorsOf(128)}, {"v256", dag.VectorsOf(256)}, {"v64", dag.VectorsOf(64)}, {"odd", dag.SetOdd}, {"wide", dag.SetWide}} {
		if set&group.set == group.set {
			names, set = append(names, group.name), set&^group.set
		}
	}
	for ; set != 0; set &= set - 1 {
		names = append(names, dag.OnlyType(set&-set).String())
	}
	return strings.Join(names, separator)
}

// Pattern writes the pattern of a variant. A table keeps no names, so values are "_" and constants "#".
func Pattern(t *table.Table, v *table.Variant) string {
	steps := table.In(t.Steps, v.Steps)
	var next func(user dag.Op) string
	next = func(user dag.Op) string {
		step := steps[0]
		steps = steps[1:]
		suffix := ""
		if step.Checks&table.CheckTypes != 0 && dag.OnlyType(step.Types) != 0 {
			suffix = "." + dag.OnlyType(step.Types).String()
		}
		switch {
		case step.Test == table.Equals && step.Types == dag.SetCond:
			return testName(user, step.Value)
		case step.Test == table.Equals:
			return number(step.Value) + suffix
		case step.Test == table.IsConst:
			return "#" + suffix
		case step.Test != table.HasOp:
			return "_" + suffix
		}
		text := step.Op.String() + suffix
		for len(steps) > 0 && steps[0].From == step.Slot {
			text += " " + next(step.Op)
		}
		return fmt.Sprintf("(%s)", text)
	}
	return next(dag.NoOp)
}

// Instructions returns the records in a variant's result, outermost first.
func Instructions(t *table.Table, v *table.Variant) (records []*table.Inst) {
	var visit func(term *table.Term)
	visit = func(term *table.Term) {
		if term.Kind == table.Machine {
			records = append(records, t.Inst(table.OpcodeOf(term)))
		}
		for i := range term.Args.Len {
			visit(&t.Terms[term.Args.Start+i])
		}
	}
	visit(&t.Terms[v.Result])
	return records
}
