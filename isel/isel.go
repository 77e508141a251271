package isel

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/dag/combine"
	"github.com/llc-go/llc-go/dag/legalize"
	"github.com/llc-go/llc-go/internal/build"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/sched"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// Stage is a point in the life of a block's DAG.
type Stage uint8

// The stages, in order.
const (
	Built Stage = iota
	Combined
	Legalized
	Selected
	Scheduled
)

// Selector selects the instructions of functions. The zero value is ready,
// and keeps its storage from one function to the next, so each worker has one.
type Selector struct {
	// Observe, if it is not nil, is called as each block reaches each stage.
	Observe func(Stage, mir.BlockID)

	Builder build.Builder

	target    *Target
	source    *ir.Func
	f         *mir.Func
	optimize  bool
	g         dag.Graph
	setting   table.Setting
	applier   patterns.Applier
	combiner  combine.Combiner
	legalizer legalize.Legalizer
	scheduler sched.Scheduler
	widenings widenings
	memo      memo
	cover

	takesFramePointer *ir.Inst // the first inline assembly that needs that register
}

// Function selects f into out.
func (s *Selector) Function(f *ir.Func, out *mir.Func, t *Target, o build.Options) {
	out.Reset(&t.Machine)
	out.OptSize = f.Global().Sig.Attrs&(ir.OptSize|ir.MinSize) != 0
	if t != s.target || out.OptSize != s.setting.OptSize {
		clear(s.verdicts[:])
	}
	s.target, s.source, s.f, s.optimize = t, f, out, o.Optimize
	s.setting = table.Setting{Features: t.Features, Natives: t.natives, OptSize: out.OptSize, Lower: t.Vectors.Lower}
	s.applier.Graph, s.applier.Setting = &s.g, &s.setting
	s.rule.Use(t.Table, &s.g, &s.setting)
	s.record.Use(t.Table, &s.g, &s.setting)
	s.g.Poll.Ask = out.Poll.Ask
	clear(s.literals)
	s.widenings.extended, s.takesFramePointer = s.widenings.extended[:0], nil
	s.Builder.Function(f, out, &s.g, &t.Build, (*blockSelector)(s), o)
	s.settleFramePointer()
	out.Reserved = t.Frame.Reserved(out) | out.Frame.Forfeited
	if o.Optimize {
		s.widenings.drop(out, t)
	}
}

// Setting returns what the rules knew about the function last selected.
func (s *Selector) Setting() *table.Setting { return &s.setting }

// blockSelector is the build.Selector of a Selector.
type blockSelector Selector

func (b *blockSelector) NewReg(t dag.Type) mir.Reg { return (*Selector)(b).newReg(t) }
func (b *blockSelector) RegOf(root dag.SDValue) mir.Reg {
	if n := b.g.At(root); n.Op == dag.Reg {
		return mir.Reg(n.Imm)
	}
	return b.nodes[b.nodes[root].holder].reg
}

func (b *blockSelector) Select(block mir.BlockID) {
	b.f.Poll.Step()
	switch s := (*Selector)(b); {
	case s.Observe != nil || s.applier.Fired != nil:
		s.selectBlock(block)
	case len(s.g.Nodes) == int(dag.EntryState)+1 && block != 0:
		// It only jumps.
	case !s.recall(block):
		s.selectBlock(block)
		s.keep(block)
	}
}

func (s *Selector) selectBlock(block mir.BlockID) {
	t := s.target
	s.g.Count()
	s.reached(Built, block)
	s.setting.Late = s.g.Live&^t.Build.Legal == 0
	s.combine()
	s.reached(Combined, block)
	if s.setting.Late = true; s.legalizer.Types(&s.applier, &t.legalize, &s.Builder) {
		s.combine()
	}
	s.legalizer.Operations(&s.applier, &t.legalize, &s.Builder)
	s.lowerShuffles()
	s.reached(Legalized, block)
	s.coverBlock(block == 0)
	s.finishEffects()
	s.reached(Selected, block)
	s.scheduler.Run(s.f, block, &s.block)
	s.reached(Scheduled, block)
}

func (s *Selector) combine() {
	if s.optimize {
		s.combiner.Run(&s.applier, s.target.Table)
	}
}

func (s *Selector) reached(stage Stage, block mir.BlockID) {
	if s.Observe != nil {
		s.f.Poll.Now()
		s.Observe(stage, block)
	}
}
