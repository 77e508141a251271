package mopt

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// expression is the latest instruction that computes some value.
type expression struct {
	hash  uint32
	inst  mir.InstID
	scope mir.BlockID // its result is available in the blocks that this one dominates
	calls int32       // how many calls the walk had passed
}

// shareAndHoist removes each instruction that a dominating one has made needless,
// and moves the invariant ones out of loops. Doing both in one walk lets an
// instruction that left a loop serve the rest of the loop.
func (s *ssaPasses) shareAndHoist() {
	f := s.f
	s.measureLoops()
	s.available = flat.Zeroed(s.available, 2<<bits.Len(uint(s.movable)))
	var calls int32
	replaced := false
	for _, b := range f.Order {
		for id, next := f.Blocks[b].First, mir.InstID(0); id != 0; id = next {
			in := &f.Insts[id]
			next = in.Next
			if replaced {
				for i := in.First; i < in.First+int32(in.NumOps); i++ {
					op := &f.Operands[i]
					s.update(&op.Reg)
					s.update(&op.Index)
				}
			}
			if in.Is(mir.IsCall) {
				calls++
			} else if s.insts[id].movable && s.share(id, calls) {
				replaced = true
			}
		}
		for succs, i := f.Blocks[b].Succs, int32(0); replaced && i < succs.Len; i++ {
			for args, j := f.Edges[succs.Start+i].Args, int32(0); j < args.Len; j++ {
				s.update(&f.Regs[args.Start+j])
			}
		}
	}
}

// update follows one replacement, which is all that share makes of a register.
func (s *ssaPasses) update(r *mir.Reg) {
	if r.IsVirtual() && s.value(*r).sameAs != mir.NoReg {
		*r = s.value(*r).sameAs
	}
}

// share replaces a movable instruction by an earlier one and reports that it did,
// or else hoists it as far as pays and offers it to later ones.
func (s *ssaPasses) share(id mir.InstID, calls int32) bool {
	s.f.Poll.Step()
	f := s.f
	in := &f.Insts[id]
	def := f.Operands[in.First].Reg
	v := s.value(def)
	cheap := in.Is(mir.Cheap) || in.Op == mir.OpCopy
	if cheap && !v.usedFreely {
		// Its users would need a copy, which costs as much.
		return false
	}
	b, loop := in.Block, s.loopToLeave(in)
	hash := hashInst(f, in, 1)
	entry := s.lookUp(in, hash)
	if entry.inst != 0 && s.flow.dominates(entry.scope, b) {
		earlier := &f.Insts[entry.inst]
		r := f.Operands[earlier.First].Reg

		// A cheap value is not worth a register across blocks or calls, except in a loop that it has left.
		near := earlier.Block == b && entry.calls == calls || loop != 0 && s.loops[loop].hasPreheader(earlier.Block)
		if (!cheap || near) && s.canReplace(def, r) {
			v.sameAs, s.value(r).uses = r, manyUses
			f.Remove(id)
			return true
		}
	}
	if loop != 0 {
		b = s.hoist(id, loop)
	}
	*entry = expression{hash, id, b, calls}
	return false
}

// lookUp returns the entry for the value that in computes, which is empty if there is none yet.
func (s *ssaPasses) lookUp(in *mir.Inst, hash uint32) *expression {
	// The search starts at a place that the first use gives, so a huge function walks the table in order.
	i := hash
	if in.NumOps > 1 {
		if r := s.f.Operands[in.First+1].Reg; r.IsVirtual() {
			i = 2*uint32(r) + hash>>31
		}
	}
	for ; ; i += hash | 1 {
		entry := &s.available[i&uint32(len(s.available)-1)]
		if entry.inst == 0 || entry.hash == hash && sameInst(s.f, in, &s.f.Insts[entry.inst], 1) {
			return entry
		}
	}
}
