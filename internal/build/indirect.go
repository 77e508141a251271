package build

import (
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// indirectBranch builds a switch on the number that stands for a block. It has no default, and so no check of its range.
func (b *Builder) indirectBranch(in *ir.Inst) {
	s, args, succs := &b.switches, b.f.Args(in), b.f.Successors(b.irBlock)
	s.key, s.keyType, s.otherwise, s.total, s.missRate = args[0], b.Word, mir.BlockID(succs[0].To), true, 0
	s.ranges = s.ranges[:0]
	for i, succ := range succs {
		number := b.f.Def(args[i+1]).Imm
		s.ranges = append(s.ranges, keyRange{number, number, mir.BlockID(succ.To), float32(max(succ.Weight, 1))})
	}
	s.mergeRanges()
	// A block may be listed twice. An entry for 0 saves a subtraction.
	if s.ranges = slices.CompactFunc(s.ranges, func(x, y keyRange) bool { return x.to == y.to }); s.ranges[0].low == 1 && len(s.ranges) >= minTableRanges {
		s.ranges[0].low = 0
	}
	b.findClusters()
	b.search(s.clusters, s.ranges[0].low, s.ranges[len(s.ranges)-1].high, 0)
}
