package sched

import "github.com/llc-go/llc-go/internal/mir"

// place appends a unit, or a copy of it, to the block, after the flags that it reads.
func (s *Scheduler) place(id int32, again bool) {
	u, f := &s.units[id], s.f
	if u.FlagsFrom != None && u.FlagsFrom != s.flags {
		s.place(u.FlagsFrom, true)
	}
	if u.Tested != mir.NoReg && s.setFlagsAtDefinition(u.Tested) {
		s.flags = id
		return
	}
	s.renamed = s.renamed[:0]
	for original := u.First; original < u.End; original++ {
		inst := original
		if again {
			inst = s.repeat(original)
		}
		if f.Insert(s.block, 0, inst); f.Insts[inst].Is(mir.WritesFlags | mir.IsCall) {
			s.flags = id
		}
	}
}

// repeat returns a copy of an instruction that defines registers of its own.
func (s *Scheduler) repeat(original mir.InstID) mir.InstID {
	id := s.f.Clone(original)
	ops := s.f.Ops(&s.f.Insts[id])
	for i := range ops {
		op := &ops[i]
		if op.Role.IsDef() {
			s.renamed = append(s.renamed, [2]mir.Reg{op.Reg, s.f.NewReg(s.f.ClassOf(op.Reg))})
		}
		for _, pair := range s.renamed {
			if op.Reg == pair[0] {
				op.Reg = pair[1]
			}
			if op.Index == pair[0] {
				op.Index = pair[1]
			}
		}
	}
	return id
}

// flagsLookBack is how far setFlagsAtDefinition searches.
const flagsLookBack = 8

// setFlagsAtDefinition has the instruction that defines r leave its sign and zeroness in the flags, if it can.
func (s *Scheduler) setFlagsAtDefinition(r mir.Reg) bool {
	f, read := s.f, false
	for id, n := f.Blocks[s.block].Last, 0; id != 0 && n < flagsLookBack; id, n = f.Insts[id].Prev, n+1 {
		in := &f.Insts[id]
		if ops := f.Ops(in); len(ops) > 0 && ops[0].Reg == r && ops[0].Role.IsDef() {
			form := f.Target.Descs[in.Op].FlagForm
			if form == mir.OpNone || read && !in.Is(mir.WritesFlags) {
				return false
			}
			in.Op, in.Props = form, in.Props&(mir.MayLoad|mir.MayTrap)|f.Target.Descs[form].Props
			return true
		}
		if in.Is(mir.WritesFlags | mir.IsCall) {
			break
		}
		read = read || in.Is(mir.ReadsFlags)
	}
	return false
}
