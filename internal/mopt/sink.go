package mopt

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// maxSinkSteps bounds the search of the dominator tree for a colder block.
	maxSinkSteps = 6

	// An instruction moves only to a block that runs at most this share of the times.
	worthMoving = 0.9
)

// sweepAndSink removes what markLive did not reach, and moves instructions down to
// colder blocks. It goes backwards, so it meets all of a value's uses before its
// definition, and a chain of instructions sinks together.
func (s *ssaPasses) sweepAndSink() {
	f := s.f
	s.loops, s.movable = flat.Zeroed(s.loops, len(s.flow.loops)), 0
	for _, b := range s.withParams {
		s.removeDeadParams(b)
	}
	for i := len(f.Order) - 1; i >= 0; i-- {
		b := f.Order[i]
		for succs, j := f.Blocks[b].Succs, int32(0); j < succs.Len; j++ {
			for args, k := f.Edges[succs.Start+j].Args, int32(0); k < args.Len; k++ {
				if arg := f.Regs[args.Start+k]; arg.IsVirtual() {
					s.noteUse(arg, b, false)
				}
			}
		}
		var after mir.Props // of the instructions that follow in b
		for id, prev := f.Blocks[b].Last, mir.InstID(0); id != 0; id = prev {
			in, state := &f.Insts[id], &s.insts[id]
			prev = in.Prev
			if !state.live {
				f.Remove(id)
				continue
			}
			ops := f.Ops(in)
			if !in.Is(essential|mir.ReadsFlags) && !state.flagsRead && in.Op != mir.OpUndef && s.isMovable(ops) {
				if state.movable = !in.Is(mir.MayLoad); state.movable {
					s.movable++
				}
				if s.value(ops[0].Reg).firstUser != b {
					s.sink(id, after)
				}
			}
			after |= in.Props
			for j := range ops {
				op := &ops[j]
				if op.Reg.IsVirtual() && !op.Role.IsDef() {
					s.noteUse(op.Reg, in.Block, op.Role != mir.UseFixed && op.Role != mir.UseTied && in.Op != mir.OpCopy)
				}
				if op.Index.IsVirtual() {
					s.noteUse(op.Index, in.Block, true)
				}
			}
		}
		if after&mir.IsCall != 0 {
			s.noteCall(b)
		}
	}
}

func (s *ssaPasses) noteUse(r mir.Reg, b mir.BlockID, freely bool) {
	v, g := s.value(r), s.flow
	v.usedFreely = v.usedFreely || freely
	switch {
	case v.uses == 0:
		v.firstUser, v.lastUser = b, b
	case b == v.firstUser:
		v.uses = manyUses
		return
	case g.TreeIndex(int32(b)) < g.TreeIndex(int32(v.firstUser)):
		v.firstUser = b
	case g.TreeIndex(int32(b)) > g.TreeIndex(int32(v.lastUser)):
		v.lastUser = b
	}
	v.uses = min(v.uses+1, manyUses)
	if loop := g.loopOf(b); loop != v.loop && loop != v.counted && s.isOutside(v, loop) {
		v.counted = loop
		s.loops[loop].pressure[s.bank(r)]++
	}
}

// sink moves an instruction to the coldest block that dominates its uses and is
// in no further loop. The flags are dead at the top of a block, so it may write them.
func (s *ssaPasses) sink(id mir.InstID, after mir.Props) {
	f, g := s.f, s.flow
	in := &f.Insts[id]
	v, from := s.value(f.Operands[in.First].Reg), in.Block
	if in.Is(mir.MayLoad) && after&changesMemory != 0 {
		return
	}
	best, bestFreq := from, f.Blocks[from].Freq*worthMoving
	b := v.firstUser
	for range maxSinkSteps {
		if f.Blocks[b].Freq <= bestFreq && g.dominates(b, v.lastUser) && g.contains(g.loopOf(b), from) &&
			(!in.Is(mir.MayLoad) || len(g.into(b)) == 1 && g.into(b)[0].from == from) {
			best, bestFreq = b, f.Blocks[b].Freq
		}
		if b = mir.BlockID(g.IDom(int32(b))); b == from {
			break
		}
	}
	if best != from {
		f.Remove(id)
		f.Insert(best, f.Blocks[best].First, id)
		v.loop = g.loopOf(best)
	}
}
