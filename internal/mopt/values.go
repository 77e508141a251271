package mopt

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// ssaPasses is the state of the passes that run before allocation.
type ssaPasses struct {
	f       *mir.Func
	flow    *flow
	classes *classTable

	values     []value // for each virtual register
	insts      []instState
	withParams []mir.BlockID
	loops      []loopState
	varying    mir.Units // the physical registers that the function or a callee may write

	liveInsts  []mir.InstID // found to be live, with operands yet to visit
	liveParams []mir.Reg
	available  []expression // an open-addressed table
	movable    int          // the live instructions that may enter it
}

// value is what the passes know about a virtual register.
type value struct {
	def     mir.InstID  // or 0 for a parameter
	block   mir.BlockID // of a parameter
	param   int32       // 1 + a parameter's index
	sameAs  mir.Reg     // the register that replaces it, or NoReg
	loop    int32       // the innermost loop that holds its definition
	counted int32       // the last loop whose pressure it was added to

	// The blocks that use it lie between these two in the dominator tree's preorder.
	firstUser, lastUser mir.BlockID

	uses       uint8 // up to manyUses
	usedFreely bool  // some use can read it from any register, and leaves it there
	live       bool
}

const manyUses = 2

type instState struct {
	flagsFrom mir.InstID // the writer of the flags that it reads
	live      bool
	flagsRead bool // a live instruction reads the flags that it writes
	movable   bool // see isMovable; and it does not load
}

func (s *ssaPasses) value(r mir.Reg) *value { return &s.values[r-mir.FirstVirtual] }

// resolve returns the register that now stands for r, which is virtual.
func (s *ssaPasses) resolve(r mir.Reg) mir.Reg {
	for v := s.value(r); v.sameAs != mir.NoReg; v = s.value(r) {
		if further := s.value(v.sameAs).sameAs; further != mir.NoReg {
			v.sameAs = further
		}
		r = v.sameAs
	}
	return r
}

// canReplace reports whether every use of old, which is virtual, may read r instead.
func (s *ssaPasses) canReplace(old, r mir.Reg) bool {
	return old.IsVirtual() && r.IsVirtual() && s.classes.fits[s.f.ClassOf(r)].has(s.f.ClassOf(old))
}

// propagateCopies records each definition and the instructions that must stay,
// and removes the copies whose source can serve their users.
func (s *ssaPasses) propagateCopies() {
	f := s.f
	s.values, s.insts = flat.Zeroed(s.values, len(f.Classes)), flat.Zeroed(s.insts, len(f.Insts))
	s.liveInsts, s.withParams, s.varying = s.liveInsts[:0], s.withParams[:0], f.Target.CallClobbers
	for _, b := range f.Order {
		loop := s.flow.loopOf(b)
		if f.Blocks[b].Params.Len > 0 {
			s.withParams = append(s.withParams, b)
		}
		for params, i := f.Blocks[b].Params, int32(0); i < params.Len; i++ {
			*s.value(f.Regs[params.Start+i]) = value{block: b, param: i + 1, loop: loop}
		}
		var flagsFrom mir.InstID
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			in := &f.Insts[id]
			if in.Op == mir.OpCopy {
				if ops := f.Ops(in); ops[0].Role == mir.Def && ops[1].Role == mir.Use && s.canReplace(ops[0].Reg, ops[1].Reg) {
					s.value(ops[0].Reg).sameAs = ops[1].Reg
					f.Remove(id)
					continue
				}
			}
			stays := in.Is(essential)
			for i := in.First; i < in.First+int32(in.NumOps) && f.Operands[i].Role.IsDef(); i++ {
				if r := f.Operands[i].Reg; r.IsVirtual() {
					v := s.value(r)
					v.def, v.loop = id, loop
				} else if r != mir.NoReg {
					s.varying |= f.Target.Regs[r].Units
					stays = true
				}
			}
			if stays {
				s.markInst(id)
			}
			if in.Is(mir.ReadsFlags) {
				s.insts[id].flagsFrom = flagsFrom
			}
			if in.Is(mir.WritesFlags) {
				flagsFrom = id
			}
		}
	}
}

// removeTrivialParams replaces each parameter that receives only one value
// besides itself. One round in order misses only those that a loop feeds.
func (s *ssaPasses) removeTrivialParams() {
	const maxRounds = 3
	f := s.f
	for range maxRounds {
		changed := false
		for _, b := range s.withParams {
			for i, param := range f.RegsIn(f.Blocks[b].Params) {
				if v := s.value(param); v.sameAs == mir.NoReg {
					if arg := s.onlyArgument(b, i, param); s.canReplace(param, arg) {
						v.sameAs, changed = arg, true
					}
				}
			}
		}
		if !changed || len(s.flow.loops) == 1 {
			return
		}
	}
}

// onlyArgument returns the one other value that a parameter receives, or NoReg.
func (s *ssaPasses) onlyArgument(b mir.BlockID, index int, param mir.Reg) mir.Reg {
	only := mir.NoReg
	for _, in := range s.flow.into(b) {
		arg := s.f.RegsIn(s.f.Edges[in.index].Args)[index]
		if !arg.IsVirtual() {
			return mir.NoReg
		}
		if arg = s.resolve(arg); arg != param && arg != only {
			if only != mir.NoReg {
				return mir.NoReg
			}
			only = arg
		}
	}
	return only
}

func (s *ssaPasses) markInst(id mir.InstID) {
	if state := &s.insts[id]; !state.live {
		state.live = true
		s.liveInsts = append(s.liveInsts, id)
	}
}

// markUse brings a use of a virtual register up to date and marks its definition as live.
func (s *ssaPasses) markUse(r *mir.Reg) {
	v := s.value(*r)
	if v.sameAs != mir.NoReg {
		*r = s.resolve(*r)
		v = s.value(*r)
	}
	if v.live {
		return
	}
	v.live = true
	if v.def != 0 {
		s.markInst(v.def)
	} else if v.param != 0 {
		s.liveParams = append(s.liveParams, *r)
	}
}

// markLive finds all that the essential instructions depend on. The rest is dead, cycles included.
func (s *ssaPasses) markLive() {
	f := s.f
	for len(s.liveInsts) > 0 {
		// Both lists grow while they are walked.
		for i := 0; i < len(s.liveInsts); i++ {
			id := s.liveInsts[i]
			ops := f.Ops(&f.Insts[id])
			for j := range ops {
				op := &ops[j]
				if op.Reg.IsVirtual() && !op.Role.IsDef() {
					s.markUse(&op.Reg)
				}
				if op.Index.IsVirtual() {
					s.markUse(&op.Index)
				}
			}
			if writer := s.insts[id].flagsFrom; writer != 0 {
				s.insts[writer].flagsRead = true
				s.markInst(writer)
			}
		}
		s.liveInsts = s.liveInsts[:0]
		for i := 0; i < len(s.liveParams); i++ {
			param := s.value(s.liveParams[i])
			for _, in := range s.flow.into(param.block) {
				if arg := &f.RegsIn(f.Edges[in.index].Args)[param.param-1]; arg.IsVirtual() {
					s.markUse(arg)
				}
			}
		}
		s.liveParams = s.liveParams[:0]
	}
}

// removeDeadParams drops the parameters of b that markLive did not reach, and their arguments.
func (s *ssaPasses) removeDeadParams(b mir.BlockID) {
	f := s.f
	params := f.RegsIn(f.Blocks[b].Params)
	keepLive := func(span *mir.Span) {
		regs := f.RegsIn(*span)
		span.Len = 0
		for i, param := range params {
			if s.value(param).live {
				regs[span.Len] = regs[i]
				span.Len++
			}
		}
	}
	for _, param := range params {
		if !s.value(param).live {
			for _, in := range s.flow.into(b) {
				keepLive(&f.Edges[in.index].Args)
			}
			keepLive(&f.Blocks[b].Params)
			return
		}
	}
}

// isMovable reports whether an instruction that need not stay for another reason
// computes one virtual register, from operands that mean the same everywhere.
func (s *ssaPasses) isMovable(ops []mir.Operand) bool {
	f := s.f
	if len(ops) == 0 || !ops[0].Role.IsDef() || !ops[0].Reg.IsVirtual() {
		return false
	}
	for i := 1; i < len(ops); i++ {
		op := &ops[i]
		if op.Role.IsDef() || s.varies(op.Reg) || s.varies(op.Index) {
			return false
		}
		if f.Frame.Dynamic && op.Ref.Kind() == mir.RefSlot && f.Frame.Slots[op.Ref.Index()].Kind == mir.SlotOutgoing {
			return false
		}
	}
	return true
}

// varies reports whether r is a physical register that may not hold one value throughout.
func (s *ssaPasses) varies(r mir.Reg) bool {
	return r != mir.NoReg && !r.IsVirtual() && (s.f.Frame.Dynamic || s.f.Target.Regs[r].Units&s.varying != 0)
}
