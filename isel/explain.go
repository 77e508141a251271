package isel

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/explain"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/sched"
	"github.com/llc-go/llc-go/internal/table"
)

// Selection returns what the rules knew about the block that is being selected.
func (s *Selector) Selection() *explain.Selection {
	return &explain.Selection{
		Graph: &s.g, Table: s.target.Table, FirstUserRule: int32(len(s.target.Table.Rules) - s.target.userRules),
		Setting: &s.setting, Mode: s.target.Mode, Absorbs: s.wouldAbsorb, Optimize: s.optimize,
	}
}

// Units returns the cover of the block last selected. A unit's Tie is the node that it computes.
func (s *Selector) Units() *sched.Block { return &s.block }

// UnitOf returns the index of the unit whose register holds v, or sched.None.
func (s *Selector) UnitOf(v dag.SDValue) int32 {
	if int(v) >= len(s.nodes) {
		return sched.None
	}
	return s.nodes[s.nodes[v].producer].unit - 1
}

// Watch makes fired hear of each combine, expansion and intrinsic's rule that is applied.
func (s *Selector) Watch(fired func(t *table.Table, rule int32)) {
	earlier := s.applier.Fired
	s.applier.Fired = func(t *table.Table, rule int32) {
		if earlier != nil {
			earlier(t, rule)
		}
		fired(t, rule)
	}
}

// wouldAbsorb is absorb without its effects.
func (s *Selector) wouldAbsorb(root, load dag.SDValue, variant *table.Variant) bool {
	s.track()
	was := s.cover
	defer func() { s.cover = was }()
	s.root, s.variant = root, variant
	return s.absorb(load)
}

// failToSelect refuses the root, with the reasons of the nearest rules.
func (s *Selector) failToSelect() {
	n := *s.g.At(s.root)
	var message strings.Builder
	fmt.Fprintf(&message, "cannot select %s", s.picture(0).Tree(s.root))
	reasons := s.Selection().Failed(s.root)
	if len(reasons) == 0 {
		fmt.Fprintf(&message, ": no selection rule starts with %s", n.Op)
	}
	for _, r := range reasons {
		fmt.Fprintf(&message, "\n%s (%s)", r, r.Position)
	}
	panic(&ir.Error{Pos: s.source.Insts[n.Src].Pos, Message: message.String()})
}
