package mopt

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// Liveness tells which physical registers hold a value that may yet be read, in a
// function that has no virtual ones. The zero value is ready for Compute.
//
// Only operands count. So Func.Reserved is never live, and neither is a register
// that merely has to be preserved for the caller.
type Liveness struct {
	blocks   []blockLiveness
	incoming incoming
	work     []mir.BlockID
}

type blockLiveness struct {
	in, out mir.Units
	written mir.Units
	queued  bool
}

// Compute analyses f.
func (l *Liveness) Compute(f *mir.Func) {
	l.reset(f)
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			in := &f.Insts[id]
			reads, writes := effects(f, in)
			l.blocks[b].add(in, reads, writes)
		}
	}
	l.solve(f)
}

// LiveIn returns the units that are live at the start of b.
func (l *Liveness) LiveIn(b mir.BlockID) mir.Units { return l.blocks[b].in }

// LiveOut returns the units that are live at the end of b.
func (l *Liveness) LiveOut(b mir.BlockID) mir.Units { return l.blocks[b].out }

// LiveBefore returns the units that are live ahead of in, given those that are live after it.
func LiveBefore(f *mir.Func, in *mir.Inst, after mir.Units) mir.Units {
	reads, writes := effects(f, in)
	if in.Pred == cond.Always {
		after &^= writes
	}
	return (after | reads) &^ f.Reserved
}

// FlagsLiveBefore reports whether the flags matter ahead of in, given whether they
// do after it. They never do at the end of a block.
func FlagsLiveBefore(in *mir.Inst, after bool) bool {
	return in.Is(mir.ReadsFlags) || in.Pred != cond.Always || after && !in.Is(changesFlags)
}

// Writes returns the units that in may write.
func Writes(f *mir.Func, in *mir.Inst) mir.Units {
	_, writes := effects(f, in)
	return writes
}

// effects returns the units that in reads and those that it may write.
func effects(f *mir.Func, in *mir.Inst) (reads, writes mir.Units) {
	regs, ops := f.Target.Regs, f.Ops(in)
	for i := range ops {
		op := &ops[i]
		if op.Role.IsDef() {
			writes |= regs[op.Reg].Units
		} else {
			reads |= regs[op.Reg].Units
		}
		reads |= regs[op.Index].Units
	}
	if in.Is(mir.IsCall) {
		writes |= f.Target.CallClobbers
	}
	return reads, writes
}

func (l *Liveness) reset(f *mir.Func) {
	l.blocks = flat.Zeroed(l.blocks, len(f.Blocks))
	l.incoming.listEdges(f)
}

// add accounts for the block's next instruction.
func (b *blockLiveness) add(in *mir.Inst, reads, writes mir.Units) {
	b.in |= reads &^ b.written
	if in.Pred == cond.Always {
		b.written |= writes
	}
}

// solve spreads liveness backwards. A block is queued again only when it gains a
// unit, so the work is at most 64 times the number of edges.
func (l *Liveness) solve(f *mir.Func) {
	work := append(l.work[:0], f.Order...)
	for _, b := range work {
		l.blocks[b].in &^= f.Reserved
		l.blocks[b].queued = true
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		l.blocks[b].queued = false
		for _, edge := range l.incoming.into(b) {
			pred := &l.blocks[edge.from]
			pred.out |= l.blocks[b].in
			if in := pred.in | pred.out&^pred.written; in != pred.in {
				pred.in = in
				if !pred.queued {
					pred.queued, work = true, append(work, edge.from)
				}
			}
		}
	}
	l.work = work
}
