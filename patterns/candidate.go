package patterns

import (
	"fmt"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// candidate is a variant of a rule, with what ranking needs to know.
type candidate struct {
	table.Variant
	at       position
	stage    table.Stage
	steps    []table.Step
	ops      map[uint16]uint8       // the key that it demands at each path
	vectors  map[uint16]dag.TypeSet // the types that it demands at a path, if they are several and all vectors
	shape    string                 // equal for candidates that match the same nodes, types aside
	size     int                    // how much of the DAG it covers
	cost     int
	declines bool // it may turn down a node that has its shape, for another reason than a feature
	index    int32
}

// What the parts of a pattern add to its size.
const (
	operationSize = 4
	foldedSize    = 3
	constantSize  = 2
	repeatSize    = 1
)

// latencyCost makes one cycle outweigh any number of outputs.
const latencyCost = 8

func (c *candidate) weigh(s *scope, pattern, result *value) {
	c.declines = c.Guard != 0 || c.Paired || c.stage == table.Intrinsic
	if c.Paired {
		c.size += operationSize
	}
	result.walk(func(v *value) {
		if v.record == nil {
			if v.kind == nodeTerm {
				c.cost += latencyCost
			}
			return
		}
		c.cost += int(v.record.Latency)*latencyCost + int(v.record.NumOutputs)
		c.Needs.With, c.Needs.Without = c.Needs.With|v.record.Needs.With, c.Needs.Without|v.record.Needs.Without
		fits := v.record.Where == 0
		for i, input := range v.record.arguments() {
			fits = s.alwaysFits(v.operands[i], input.Kind) && fits
		}
		c.declines = c.declines || !fits && c.stage == table.Select
	})
	if c.Needs.With&c.Needs.Without != 0 {
		pattern.at.fail("no processor has what this rule needs")
	}
}

func (s *scope) alwaysFits(v *value, id table.KindID) bool {
	if v.only != "" {
		id = s.kinds[v.only]
	}
	kind := s.Kinds[id]
	if k, isLiteral := v.literal(); isLiteral && kind.Sort == table.Imm {
		fits := func(features table.Features) bool {
			env := table.Env{Terms: s.Terms, Setting: &table.Setting{Features: features}, Values: [table.MaxSlots]int64{k}}
			return env.Holds(kind.Guard)
		}
		withNone, withAll := fits(0), fits(^table.Features(0))
		if !withNone && !withAll {
			v.at.fail("%d does not fit %s", k, kind.Name)
		}
		return withNone && withAll
	}
	return v.record != nil || s.takesAll(kind) || kind.Sort == table.Imm && kind.Guard == 0 && (v.isConstant() || v.bound != nil && v.bound.isNumber)
}

// maxPathDepth is how deep a path of the decision tree can reach.
const maxPathDepth = 7

// setSteps lists the tests of a pattern. implied has the type of each slot as the operations alone fix it.
func (c *candidate) setSteps(pattern *value, implied []*typeVar) {
	c.Memory, c.ops, c.vectors = -1, map[uint16]uint8{}, map[uint16]dag.TypeSet{}
	c.Total = !c.declines
	var seen []*value
	var visit func(v *value, from, arg uint8, path uint16, depth int)
	visit = func(v *value, from, arg uint8, path uint16, depth int) {
		step := c.step(v, seen, depth == 0)
		step.From, step.Arg = from, arg
		if step.Test != table.Same {
			c.checkType(&step, v, seen, implied)
		}
		if depth > 0 && (step.Test != table.Any && step.Types != dag.SetCond || step.Test == table.Equals) || step.Promises != 0 || v.once {
			c.Total = false
		}
		if step.Op != dag.NoOp && depth <= maxPathDepth {
			c.ops[path] = uint8(step.Op)
		}
		if step.Checks&table.CheckTypes != 0 && dag.OnlyType(step.Types) != 0 && depth <= maxPathDepth {
			c.ops[path|table.ByType] = table.TypeKey(step.Types)
		} else if step.Checks&table.CheckTypes != 0 && step.Types&^dag.SetVector == 0 && depth <= maxPathDepth {
			c.vectors[path|table.ByType] = step.Types
		}
		// Slots differ between equal shapes, so the shape names a repeated node by its step.
		repeated := slices.IndexFunc(seen, func(other *value) bool { return other.bound == v.bound })
		literal, _ := v.literal()
		c.shape += fmt.Sprint(path, step.Test, step.Op, step.Promises, step.Checks&^table.CheckTypes, repeated, literal, ";")
		seen, c.steps = append(seen, v), append(c.steps, step)
		for i, operand := range v.operands {
			visit(operand, step.Slot, uint8(i), path|uint16(i+1)<<(2*depth), depth+1)
		}
	}
	visit(pattern, 0, 0, 0, 0)
}

func (c *candidate) step(v *value, seen []*value, isRoot bool) table.Step {
	step := table.Step{Slot: v.bound.slot, Like: v.bound.slot, Types: v.typ.set(), Promises: v.promises}
	literal, isLiteral := v.literal()
	switch {
	case slices.ContainsFunc(seen, func(other *value) bool { return other.bound == v.bound }):
		if v.kind == nodeTerm {
			v.at.fail("%s is used before its definition when the operands change places", v.name)
		}
		step.Test, step.Value, step.Slot = table.Same, int64(v.bound.slot), scratchSlot
		c.size += repeatSize
	case isLiteral:
		step.Test, step.Op, step.Value = table.Equals, dag.Const, literal
		c.size += constantSize + repeatSize
	case step.Types == dag.SetCond:
		step.Test = table.IsConst
	case v.bound.isNumber || v.op == dag.Const:
		step.Test, step.Op = table.IsConst, dag.Const
		c.size += constantSize
	case v.anyArgs:
		step.Test, step.Op = table.HasOp, v.op
		c.size += foldedSize
	case v.kind == nodeTerm:
		step.Test, step.Op = table.HasOp, v.op
		c.size += operationSize
		c.checkUses(&step, v, isRoot)
	}
	return step
}

// checkUses keeps a rule from repeating, reordering or reshaping an access to memory.
func (c *candidate) checkUses(step *table.Step, v *value, isRoot bool) {
	if v.once {
		step.Checks |= table.CheckOnce
	}
	if !v.op.IsLoad() && !v.op.IsStore() {
		if isRoot && v.op == dag.BrCond && c.stage != table.Select {
			c.Memory = int8(step.Slot) // a new branch takes the chain of the old
		}
		return
	}
	if c.Memory < 0 {
		c.Memory = int8(step.Slot)
	}
	if !isRoot {
		step.Checks |= table.CheckOnce | table.CheckPlain
		c.declines = true
	} else if c.stage == table.Combine {
		step.Checks |= table.CheckPlain
	}
}

func (c *candidate) checkType(step *table.Step, v *value, seen []*value, implied []*typeVar) {
	if step.Types == 0 {
		v.at.fail("%s can only be wide, which needs the suffix .wide", v.describe())
	}
	first := slices.IndexFunc(seen, func(other *value) bool { return other.typ.root() == v.typ.root() })
	if first >= 0 {
		step.Like = seen[first].bound.slot
	}
	switch {
	case slices.ContainsFunc(seen, func(other *value) bool { return implied[other.bound.slot] == implied[v.bound.slot] }):
	case first >= 0 && dag.OnlyType(step.Types) == 0:
		step.Checks |= table.CheckLike
		c.Total = false
	case step.Types != dag.SetCond && step.Types != dag.SetFlags && step.Types != dag.SetState:
		step.Checks |= table.CheckTypes
	}
}

// keys returns those of which c demands one at a path, or nil if any will do.
func (c *candidate) keys(path uint16) (keys []uint8) {
	if key := c.ops[path]; key != 0 {
		return []uint8{key}
	}
	for set := c.vectors[path]; set != 0; set &= set - 1 {
		keys = append(keys, table.TypeKey(set&-set))
	}
	return keys
}
