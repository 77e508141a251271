package isel

import (
	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/mir"
)

func (s *Selector) picture(block mir.BlockID) *dagdump.Block {
	return &dagdump.Block{Source: s.source, Machine: s.f, ID: block, Graph: &s.g}
}

// Picture returns the DAG that Observe has just been told of. name is the stage's, for the title.
func (s *Selector) Picture(stage Stage, name string, block mir.BlockID) (*dagdump.Picture, error) {
	if stage < Selected {
		return s.picture(block).Nodes(name)
	}
	c := dagdump.Cover{Block: &s.block, Table: s.target.Table}
	if stage == Scheduled {
		c.Order = s.scheduler.Order
	}
	return s.picture(block).Units(name, c)
}
