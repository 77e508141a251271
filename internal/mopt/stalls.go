package mopt

import (
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// stallFiller serves cores that run in order, where an instruction that waits for a result holds up all after it.
// It brings a later one forward into the wait. Registers are allocated by now, so this costs no spill.
type stallFiller struct {
	f        *mir.Func
	run      []issue // between two instructions that stay put
	inFlight []result
}

// resources are what instructions read and write.
type resources struct {
	units  mir.Units
	others uint8 // theFlags and theMemory
}

const (
	theFlags = 1 << iota
	theMemory
)

func (r resources) meet(s resources) bool { return r.units&s.units != 0 || r.others&s.others != 0 }
func (r resources) and(s resources) resources {
	return resources{r.units | s.units, r.others | s.others}
}

type issue struct {
	reads, writes resources
	id            mir.InstID
	latency       int32
}

// result is what an instruction writes, and the cycle from which that can be read.
type result struct {
	resources
	ready int32
}

const (
	// staysPut instructions neither move nor let others pass.
	staysPut = mir.SideEffects | mir.IsCall | mir.Terminator | mir.IsReturn

	longestRun = 256  // so that a huge block needs no copy
	fillReach  = 10   // instructions that one may pass
	fillFreq   = 0.75 // of the coldest block that is filled; all blocks would take twice the time
)

func (s *stallFiller) fillAll(f *mir.Func) {
	s.f = f
	for _, b := range f.Order {
		if f.Blocks[b].Freq < fillFreq {
			continue
		}
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			if in := &f.Insts[id]; f.Target.Descs[in.Op].Latency > 1 && mayMove(in) {
				id = s.gather(id)
				if s.fill(b); id == 0 {
					break
				}
			}
		}
	}
}

func mayMove(in *mir.Inst) bool {
	return !in.Is(staysPut) && !in.ChangesFrame() && in.Pred == cond.Always
}

// gather makes a run of the instructions from id on, and returns the one after it.
func (s *stallFiller) gather(id mir.InstID) (end mir.InstID) {
	f := s.f
	for s.run = s.run[:0]; id != 0 && mayMove(&f.Insts[id]) && len(s.run) < longestRun; id = f.Insts[id].Next {
		in := &f.Insts[id]
		s.run = append(s.run, issue{})
		x := &s.run[len(s.run)-1]
		x.id, x.latency = id, int32(f.Target.Descs[in.Op].Latency)
		x.reads.units, x.writes.units = effects(f, in)
		if in.Is(mir.ReadsFlags) {
			x.reads.others = theFlags
		}
		if in.Is(mir.MayLoad | mir.MayTrap) { // a trap must find the stores before it done
			x.reads.others |= theMemory
		}
		if in.Is(mir.WritesFlags) {
			x.writes.others = theFlags
		}
		if in.Is(mir.MayStore) {
			x.writes.others |= theMemory
		}
	}
	return id
}

// fill issues the run, at most one instruction in each cycle.
func (s *stallFiller) fill(b mir.BlockID) {
	s.inFlight = s.inFlight[:0]
	for run, now := s.run, int32(0); len(run) > 1; run = run[1:] {
		next, start := s.choose(run, now)
		if x := run[next]; next > 0 {
			s.f.Remove(x.id)
			s.f.Insert(b, run[0].id, x.id)
			copy(run[1:], run[:next])
			run[0] = x
		}
		now = start + 1
		if x := &run[0]; x.latency > 1 {
			s.inFlight = slices.DeleteFunc(s.inFlight, func(r result) bool { return r.ready <= now })
			s.inFlight = append(s.inFlight, result{resources{x.writes.units, x.writes.others & theFlags}, start + x.latency})
		}
	}
}

// choose returns the first of the instructions that can start soonest, and when that is.
func (s *stallFiller) choose(run []issue, now int32) (next int, start int32) {
	start = s.startOf(&run[0], now)
	reads, writes := run[0].reads, run[0].writes // of those that a later one would pass
	for i := 1; start > now && i < min(len(run), fillReach+1); i++ {
		x := &run[i]
		if !x.reads.meet(writes) && !x.writes.meet(reads.and(writes)) {
			if at := s.startOf(x, now); at < start {
				next, start = i, at
			}
		}
		reads, writes = reads.and(x.reads), writes.and(x.writes)
	}
	return next, start
}

func (s *stallFiller) startOf(x *issue, now int32) int32 {
	for i := range s.inFlight {
		if r := &s.inFlight[i]; r.meet(x.reads) {
			now = max(now, r.ready)
		}
	}
	return now
}
