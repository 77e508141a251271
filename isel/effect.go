package isel

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// finishEffects completes the instructions that the block's Writes became, whose outputs are those nodes' Results.
func (s *Selector) finishEffects() {
	t := s.target.Table
	for v := s.g.State; s.inUse[dag.Writes] && v != dag.EntryState; v = s.g.At(v).Chain {
		if s.g.At(v).Op != dag.Writes {
			continue
		}
		in := &s.f.Insts[s.block.Units[s.nodes[v].unit-1].End-1]
		s.f.Frame.HasCalls = s.f.Frame.HasCalls || in.Is(mir.IsCall)
		for result := s.nodes[v].first; result != 0; result = s.nodes[result].next {
			output := &t.Operands[int64(t.Inst(in.Op).Operands.Start)+s.g.At(result).Imm]
			s.f.Ops(in)[output.Place].Reg = s.regOf(result)
		}
	}
}
