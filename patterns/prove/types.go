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
	words      = dag.SetI32 | dag.SetI64
	maxTypings = 1 << 15
)

// telling are the widths that are tried first, so that a wrong rule soon fails even if the solver gives up later.
var telling = []dag.Type{1, 7, 8, 16, 32, 33, 64}

// legalTypes returns the types that the rules of a stage can meet. All but combines run after
// type legalisation, which leaves what a target's registers hold.
func legalTypes(t *table.Table, stage table.Stage) dag.TypeSet {
	if stage == table.Combine {
		return dag.SetInt | dag.SetFloat | dag.SetVector
	}
	var legal dag.TypeSet
	for _, k := range t.Kinds {
		if k.Sort == table.Class {
			legal |= k.Types
		}
	}
	return cmp.Or(legal, words|dag.SetFloat|dag.SetVector)
}

func members(set dag.TypeSet) []dag.Type {
	var all []dag.Type
	for t := dag.I1; t <= dag.I64; t++ {
		if set&t.Set() != 0 {
			all = append(all, t)
		}
	}
	for rest := set &^ dag.SetInt; rest != 0; rest &= rest - 1 {
		all = append(all, dag.OnlyType(rest&-rest))
	}
	return all
}

// typesAt returns the types that a step can meet.
func typesAt(step *table.Step, legal dag.TypeSet) dag.TypeSet {
	return cmp.Or(step.Types&legal, step.Types)
}

// openSlots tells which slots may have an open type in place of the many widths that they range over.
func openSlots(steps []table.Step, legal dag.TypeSet) (open [table.MaxSlots]bool) {
	var ops [table.MaxSlots]dag.Op
	for _, step := range steps {
		if ops[step.Slot] = step.Op; step.Like == step.Slot {
			open[step.Slot] = typesAt(&step, legal)&dag.SetOdd != 0
		}
	}
	for i, step := range steps {
		user := ops[step.From]
		if step.Test == table.HasOp && !allowsOpenTypes(step.Op) || i > 0 && (!allowsOpenTypes(user) || user.IsStore() && step.Arg > 0) {
			open[step.Like] = false
		}
	}
	return open
}

// typings returns the types with which a DAG can match a variant, the easiest first. If it leaves some out, it says why.
func typings(t *table.Table, v *table.Variant, useOpen bool) (all []typing, lacking string) {
	steps, legal := table.In(t.Steps, v.Steps), legalTypes(t, t.Rules[v.Rule].Stage)
	open := openSlots(steps, legal)
	all = []typing{{}}
	var ops [table.MaxSlots]dag.Op
	for i, step := range steps {
		set := typesAt(&step, legal)
		own := members(set)
		if useOpen && open[step.Slot] {
			own = append(members(set&^dag.SetInt), firstOpenType+dag.Type(step.Slot))
		}
		ops[step.Slot] = step.Op
		var next []typing
		for _, types := range all {
			candidates := own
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
		if all = next; len(all) > maxTypings || i == len(steps)-1 {
			slices.SortStableFunc(all, func(x, y typing) int { return cmp.Compare(x.difficulty(), y.difficulty()) })
		}
		if len(all) > maxTypings {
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
		if t == 0 {
			continue
		} else if sum += t.Bits() + t.Lane().Bits(); t.IsInt() && !slices.Contains(telling, t) {
			sum += 1 << 16
		}
	}
	return sum
}

// isNode reports whether a DAG can have the operation op with the type t.
func isNode(op dag.Op, t dag.Type) bool {
	switch {
	case op == dag.BSwap:
		return t.Lane()%16 == 0
	case op >= dag.Symbol && op <= dag.Slot:
		return t.Set()&words != 0
	case op == dag.VectorConst:
		return t.IsVector()
	}
	return !op.IsLoad() || op == dag.Load || !t.IsVector() && op.MemoryBits(t) <= t.Bits()
}

// isOperand reports whether operand i of such a node can have the type from. Graph.Make folds the other resizes.
func isOperand(op dag.Op, t dag.Type, i uint8, from dag.Type) bool {
	switch {
	case isOpen(t) || isOpen(from):
		return !t.IsVector() && !from.IsVector() || op == dag.Select // claim.constrain does the rest
	case op == dag.Bitcast:
		return from != t && from.Bits() == t.Bits()
	case op.IsStore() && i == 0:
		return op == dag.Store || !from.IsVector() && op.MemoryBits(from) <= from.Bits()
	case op.IsLoad(), op.IsStore():
		return from.Set()&words != 0
	case op == dag.Result, op == dag.Arg, from == dag.Cond:
		return true
	case t.IsVector() || from.IsVector():
		return isVectorOperand(op, t, i, from)
	case op == dag.SubFlags8, op == dag.SubFlags16:
		return from >= dag.I16
	}
	return resizes(op, t, from)
}

func resizes(op dag.Op, t, from dag.Type) bool {
	switch op {
	case dag.ZExt, dag.SExt, dag.AnyExt, dag.FExt, dag.Pair:
		return from < t
	case dag.Trunc, dag.FTrunc, dag.Part:
		return from > t
	}
	return true
}

func isVectorOperand(op dag.Op, t dag.Type, i uint8, from dag.Type) bool {
	switch {
	case op == dag.Splat, op == dag.ToVector, op == dag.Insert && i == 1:
		return from == max(t.Lane(), dag.I32)
	case op == dag.Extract:
		return t == max(from.Lane(), dag.I32)
	case op == dag.SignBits, op == dag.Insert, op == dag.Select:
		return true
	case !t.IsVector() || !from.IsVector():
		return false
	case op == dag.Pair:
		return 2*from.Bits() == t.Bits()
	case op == dag.Part:
		return from.Bits() == 2*t.Bits()
	case op == dag.Shuffle:
		return from.Bits() == t.Bits() && (i < 2 || from.Lane() == dag.I8)
	case op == dag.Narrow:
		return from == t.WithLanes(2*t.Lane())
	case op == dag.Blend, op == dag.FCompare:
		return from.AsInts() == t.AsInts()
	}
	return resizes(op, t.Lane(), from.Lane())
}

// constrain assumes of open types what members and isOperand would have made sure of.
func (c *claim) constrain() {
	var users [table.MaxSlots]*table.Step
	for i := range c.steps {
		step := &c.steps[i]
		t := c.types[step.Slot]
		if users[step.Slot] = step; isOpen(t) && step.Like == step.Slot && step.Test != table.Same {
			width := c.widthOf(t)
			c.assume(c.isTrue(width), c.atMost(width, word(64)))
			for _, other := range members(dag.SetInt &^ step.Types) {
				c.assume(c.not(c.equal(width, c.widthOf(other))))
			}
		}
		if i == 0 {
			continue
		}
		switch op, to := users[step.From].Op, c.types[step.From]; {
		case !isOpen(t) && !isOpen(to):
		case op >= dag.ZExt && op <= dag.AnyExt:
			c.assume(c.below(c.widthOf(t), c.widthOf(to)))
		case op == dag.Trunc:
			c.assume(c.below(c.widthOf(to), c.widthOf(t)))
		case op.IsStore():
			c.assume(c.atMost(word(op.MemoryBits(t)), c.widthOf(t)))
		}
	}
}
