package prove

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// typing gives each slot of a pattern its type.
type typing [table.MaxSlots]dag.Type

const (
	words   = dag.SetI32 | dag.SetI64
	numbers = dag.SetInt | dag.SetFloat

	maxTypings = 1 << 15
)

// telling are the widths that are tried first, so that a wrong rule soon fails even if time runs out later.
var telling = []dag.Type{1, 7, 8, 16, 32, 33, 64}

// legalTypes returns the types that the rules of a stage can meet. All but combines run after
// type legalisation, which leaves what a target's registers hold.
func legalTypes(t *table.Table, stage table.Stage) dag.TypeSet {
	if stage == table.Combine {
		return numbers
	}
	var legal dag.TypeSet
	for _, k := range t.Kinds {
		if k.Sort == table.Class {
			legal |= k.Types
		}
	}
	return cmp.Or(legal, words|dag.SetFloat)
}

func members(set dag.TypeSet) []dag.Type {
	var all []dag.Type
	for t := dag.I1; t <= dag.List; t++ {
		if t == dag.I64+1 {
			t = dag.F32
		}
		if set&t.Set() != 0 {
			all = append(all, t)
		}
	}
	return all
}

// typings returns the types with which a DAG can match a variant, the easiest first. If it leaves some out, it says why.
func typings(t *table.Table, v *table.Variant) (all []typing, lacking string) {
	steps, legal := table.In(t.Steps, v.Steps), legalTypes(t, t.Rules[v.Rule].Stage)
	all = []typing{{}}
	var ops [table.MaxSlots]dag.Op
	for i, step := range steps {
		set := step.Types
		if set&legal != 0 {
			set &= legal
		}
		ops[step.Slot] = step.Op
		var next []typing
		for _, types := range all {
			candidates := members(set)
			if step.Test == table.Same {
				candidates = []dag.Type{types[step.Value]}
			} else if step.Like != step.Slot {
				candidates = []dag.Type{types[step.Like]}
			}
			for _, types[step.Slot] = range candidates {
				if isNode(step.Op, types[step.Slot]) && (i == 0 || isOperand(ops[step.From], types[step.From], step.Arg, types[step.Slot])) {
					next = append(next, types)
				}
			}
		}
		slices.SortStableFunc(next, func(x, y typing) int { return cmp.Compare(x.difficulty(), y.difficulty()) })
		if all = next; len(all) > maxTypings {
			all, lacking = all[:maxTypings], "it has too many typings"
		}
		if set&dag.SetWide != 0 && step.Test != table.Same {
			lacking = "it ranges over integers of more than 64 bits"
		}
	}
	return all, lacking
}

func (types *typing) difficulty() int {
	sum := 0
	for _, t := range types {
		if sum += t.Bits(); t != 0 && t.IsInt() && !slices.Contains(telling, t) {
			sum += 1 << 16
		}
	}
	return sum
}

// isNode reports whether a DAG can have the operation op with the type t.
func isNode(op dag.Op, t dag.Type) bool {
	switch {
	case op == dag.BSwap:
		return t%16 == 0
	case op >= dag.Symbol && op <= dag.Slot:
		return t.Set()&words != 0
	}
	return !op.IsLoad() || op.MemoryBits(t) <= t.Bits()
}

// isOperand reports whether operand i of such a node can have the type from. Graph.Make folds the other resizes.
func isOperand(op dag.Op, t dag.Type, i uint8, from dag.Type) bool {
	switch {
	case op == dag.ZExt, op == dag.SExt, op == dag.AnyExt, op == dag.FExt, op == dag.Pair:
		return from < t
	case op == dag.Trunc, op == dag.FTrunc:
		return from > t
	case op == dag.Bitcast:
		return from != t && from.Bits() == t.Bits()
	case op.IsStore() && i == 0:
		return op.MemoryBits(from) <= from.Bits()
	case op.IsLoad(), op.IsStore():
		return from.Set()&words != 0
	case op == dag.SubFlags8, op == dag.SubFlags16:
		return from >= dag.I16
	}
	return true
}
