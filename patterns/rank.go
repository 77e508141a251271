package patterns

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// compareRank orders candidates: the larger, then the cheaper, then the one that may decline or needs more.
func compareRank(x, y *candidate) int {
	demands := func(c *candidate) int {
		n := bits.OnesCount64(uint64(c.Needs.With | c.Needs.Without))
		if c.declines {
			n += 64
		}
		return n
	}
	return cmp.Or(y.size-x.size, x.cost-y.cost, demands(y)-demands(x))
}

// rank drops the candidates that can never win, stores the others, and builds the decision trees.
func (b *builder) rank() {
	ranked := slices.Clone(b.candidates)
	slices.SortStableFunc(ranked, compareRank)
	alike, hiddenBy := map[string][]*candidate{}, map[*candidate]*candidate{}
	for _, c := range ranked {
		key := fmt.Sprint(c.stage, c.shape)
		if hiddenBy[c] = b.winnerOver(c, alike[key]); hiddenBy[c] == nil && !c.declines {
			alike[key] = append(alike[key], c)
		}
	}
	for _, c := range b.candidates {
		if rule := &b.Rules[c.Rule]; hiddenBy[c] == nil {
			c.Steps = b.steps.add(&b.Steps, c.steps)
			c.index = extend(&b.Variants, c.Variant).Start
			rule.Variants = table.Span{Start: c.index - rule.Variants.Len, Len: rule.Variants.Len + 1}
		}
	}
	for _, c := range b.candidates {
		if rule := &b.Rules[c.Rule]; rule.Variants.Len == 0 && !b.user.overrides(hiddenBy[c].Rule, c.Rule) {
			winner := &b.Rules[hiddenBy[c].Rule]
			c.at.fail("%s is unreachable: %s, at %s, always wins", b.Text(rule.Name), b.Text(winner.Name), b.Text(winner.Position))
		}
	}
	b.Intrinsics = nil
	for i, v := range b.Variants {
		if b.Rules[v.Rule].Stage == table.Intrinsic {
			b.Intrinsics = append(b.Intrinsics, int32(i))
		}
	}
	slices.SortStableFunc(b.Intrinsics, func(x, y int32) int { return cmp.Compare(b.IntrinsicOf(x), b.IntrinsicOf(y)) })
	var byRoot [table.NumStages][dag.NumOps][]*candidate
	for _, c := range ranked {
		if hiddenBy[c] == nil && c.stage != table.Intrinsic {
			byRoot[c.stage][c.steps[0].Op] = append(byRoot[c.stage][c.steps[0].Op], c)
		}
	}
	tree := treeBuilder{Table: b.Table, built: map[string]table.Branch{}}
	for stage := range byRoot {
		for op, candidates := range byRoot[stage] {
			if b.Roots[stage][op] = 0; len(candidates) > 0 {
				root := tree.branch(candidates, []uint16{0})
				b.Roots[stage][op] = extend(&b.Branches, root).Start
			}
		}
	}
}

// winnerOver returns the one of some better candidates of c's shape that takes every node that c would.
func (b *builder) winnerOver(c *candidate, better []*candidate) *candidate {
	for _, other := range better {
		covers := other.Needs.With&^c.Needs.With == 0 && other.Needs.Without&^c.Needs.Without == 0
		overlaps := (other.Needs.With|c.Needs.With)&(other.Needs.Without|c.Needs.Without) == 0
		for i, step := range c.steps {
			covers = covers && step.Types&^other.steps[i].Types == 0
			overlaps = overlaps && step.Types&other.steps[i].Types != 0
		}
		bothPlain := b.Rules[c.Rule].Plain && b.Rules[other.Rule].Plain
		if overlaps && other.Rule != c.Rule && compareRank(other, c) == 0 && !bothPlain {
			rival := &b.Rules[other.Rule]
			c.at.fail("%s is ambiguous: %s, at %s, matches the same nodes at the same cost", b.Text(b.Rules[c.Rule].Name), b.Text(rival.Name), b.Text(rival.Position))
		}
		if covers {
			return other
		}
	}
	return nil
}

// treeBuilder makes decision trees. A tree only narrows the list of candidates, whose steps
// then decide, so it may stop at any depth.
type treeBuilder struct {
	*table.Table
	built map[string]table.Branch
}

const maxTreeDepth = 7

// branch returns a tree that sorts out candidates, given the paths that have been tested.
func (t *treeBuilder) branch(candidates []*candidate, tested []uint16) table.Branch {
	if len(candidates) == 0 {
		return table.Branch{}
	}
	indices, votes := make([]int32, len(candidates)), map[uint16]int{}
	for i, c := range candidates {
		indices[i] = c.index
		for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(c.ops)), maps.Keys(c.vectors)) {
			if !slices.Contains(tested, path) {
				votes[path]++
			}
		}
	}
	var branch table.Branch
	for _, path := range slices.Sorted(maps.Keys(votes)) {
		if votes[path] > max(votes[branch.Path], 1) && len(tested) <= maxTreeDepth {
			branch.Path = path
		}
	}
	key := fmt.Sprint(indices, votes)
	if built, ok := t.built[key]; ok {
		return built
	}
	if branch.Path == 0 {
		if len(candidates) > math.MaxUint16 {
			candidates[0].at.fail("more than %d rules have the shape of this one", math.MaxUint16)
		}
		branch.First, branch.Len = int32(len(t.Leaves)), uint16(len(candidates))
		for _, c := range candidates {
			t.Leaves = append(t.Leaves, t.leaf(c))
		}
	} else {
		branch = t.split(candidates, append(slices.Clip(tested), branch.Path))
	}
	t.built[key] = branch
	return branch
}

// leaf returns what a candidate demands of a node's sketch.
func (t *treeBuilder) leaf(c *candidate) table.Leaf {
	leaf := table.Leaf{Variant: c.index}
	demand := func(at, width uint8, value int64) {
		leaf.Mask |= (1<<width - 1) << at
		leaf.Want |= uint32(value) & (1<<width - 1) << at
	}
	for _, step := range c.steps[1:] {
		if step.From != c.steps[0].Slot {
			continue
		}
		if step.Op != dag.NoOp && step.Arg < 2 {
			demand(table.SketchOps+8*step.Arg, 8, int64(step.Op))
		}
		switch {
		case step.Arg == 0 && t.needsZeros(c.Guard, step.Slot):
			demand(table.SketchZeros, 1, 1)
		case step.Test == table.Equals && step.Arg > 0:
			demand(table.SketchConstants+table.SketchConstantBits*(step.Arg-1), table.SketchConstantBits, step.Value)
		case step.Test == table.Same && step.Arg == 1 && step.Value == int64(c.steps[1].Slot):
			demand(table.SketchSame, 1, 1)
		}
	}
	return leaf
}

// needsZeros reports whether a guard is sure to fail while no bit of the value in a slot is known to be 0.
func (t *treeBuilder) needsZeros(guard table.TermID, slot uint8) bool {
	var value func(id table.TermID) (v int64, known bool)
	value = func(id table.TermID) (int64, bool) {
		term := &t.Terms[id]
		if term.Kind != table.Call {
			return term.Value, term.Kind == table.Number
		}
		f, first := table.Func(term.Code), table.TermID(term.Args.Start)
		if f == table.Zeros {
			return 0, t.Terms[first].Slot == slot
		}
		var args [3]int64
		all := f >= table.Equal
		for i := range table.TermID(term.Args.Len) {
			arg, known := value(first + i)
			if f == table.AndAlso && known && arg == 0 {
				return 0, true
			}
			args[i], all = arg, all && known
		}
		if !all {
			return 0, false
		}
		return table.Apply(f, args[0], args[1], args[2]), true
	}
	v, known := value(guard)
	return guard != 0 && known && v == 0
}

// split sorts candidates by their key at the last of the tested paths.
func (t *treeBuilder) split(candidates []*candidate, tested []uint16) table.Branch {
	path := tested[len(tested)-1]
	allowing := func(key uint8) table.Branch {
		return t.branch(slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
			keys := c.keys(path)
			return keys != nil && !slices.Contains(keys, key)
		}), tested)
	}
	var keys []uint8
	for _, c := range candidates {
		keys = append(keys, c.keys(path)...)
	}
	// A branch leaves the keys that it has no room for to the next. Scalars, which are commoner, have the lower ones.
	slices.Sort(keys)
	rest := allowing(0)
	for _, some := range slices.Backward(slices.Collect(slices.Chunk(slices.Compact(keys), table.MaxKeys))) {
		branch, children := table.Branch{Path: path, Len: uint16(len(some))}, []table.Branch{}
		for i, key := range some {
			branch.Keys, children = branch.Keys|uint64(key)<<(8*i), append(children, allowing(key))
		}
		branch.First = extend(&t.Branches, append(children, rest)...).Start
		rest = branch
	}
	return rest
}
