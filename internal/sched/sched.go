// Package sched orders the instructions of a block.
//
// It lists units from the bottom up. Those that cannot add to the pressure on registers go
// as late as their users allow, and the rest keep the order of the source. That order also
// keeps anything that may trap behind the side effects that came before it. Then a forward
// pass repeats each writer of flags that another has overwritten before they are read.
package sched

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

// None is the absence of a unit.
const None = -1

// Unit is the instructions that one rule made, which stay together.
type Unit struct {
	First, End mir.InstID
	Src        int32    // its place in the source
	Tie        int32    // its place among those of one Src
	Deps       mir.Span // in Block.Deps: the units that must come before it
	Before     int32    // a unit that must come after it, or None
	FlagsFrom  int32    // the one among its Deps whose flags it reads, or None
	Pinned     bool     // it reads memory or has a side effect

	// Tested is a register whose sign and zeroness are all that the unit's flags tell, or NoReg.
	Tested mir.Reg

	urgency   uint8
	waiting   int32 // units after it that are not yet listed
	ahead     int32 // the first unit whose Before it is
	nextAhead int32
}

// Block is the units of a block.
type Block struct {
	Units       []Unit
	Deps        []int32 // of all units, and no others
	First, Last int32   // the units that must be so, or None
}

// A unit is listed as soon as it is ready if it has a greater urgency than the others.
const (
	inSourceOrder = iota
	besideUser
	besideReader
)

// slowLatency is that of an instruction that gains from an early start.
const slowLatency = 4

// Scheduler schedules blocks. The zero value is ready, and keeps its storage.
type Scheduler struct {
	// Order is the units of the last block, from the bottom up.
	Order []int32

	f       *mir.Func
	block   mir.BlockID
	units   []Unit
	ready   []readyUnit // a heap
	flags   int32       // the unit that last wrote them
	renamed [][2]mir.Reg
}

type readyUnit struct {
	key  uint64
	unit int32
}

// Run links the instructions of b's units into an empty block of f.
func (s *Scheduler) Run(f *mir.Func, block mir.BlockID, b *Block) {
	s.f, s.block, s.units, s.Order, s.flags = f, block, b.Units, s.Order[:0], None
	s.prepare(b)
	for i := range s.units {
		if u := int32(i); s.units[i].waiting == 0 && u != b.Last && u != b.First {
			s.push(u)
		}
	}
	if b.Last != None {
		s.list(b, b.Last)
	}
	for len(s.ready) > 0 {
		s.list(b, s.pop())
	}
	if b.First != None {
		s.Order = append(s.Order, b.First)
	}
	if len(s.Order) != len(s.units) {
		panic("the units of a block depend on each other in a cycle")
	}
	for _, u := range slices.Backward(s.Order) {
		s.place(u, false)
	}
}

func (s *Scheduler) prepare(b *Block) {
	units := s.units
	for i := range units {
		u := &units[i]
		if u.ahead = None; !u.Pinned && s.isLight(u) {
			u.urgency = besideUser
		}
	}
	for _, dep := range b.Deps {
		units[dep].waiting++
	}
	for i := range units {
		u := &units[i]
		if u.Before != None {
			u.waiting++
			u.nextAhead, units[u.Before].ahead = units[u.Before].ahead, int32(i)
		}
		if u.FlagsFrom != None {
			units[u.FlagsFrom].urgency = besideReader
		}
		if u.Tested != mir.NoReg && u.Deps.Len == 1 && !units[b.Deps[u.Deps.Start]].Pinned {
			units[b.Deps[u.Deps.Start]].urgency = besideReader
		}
	}
}

// isLight reports whether a unit is quick and reads at most one register from outside it.
func (s *Scheduler) isLight(u *Unit) bool {
	inputs := 0
	for id := u.First; id < u.End; id++ {
		in := &s.f.Insts[id]
		if s.f.Target.Descs[in.Op].Latency >= slowLatency && !in.Is(mir.Remat) || in.Is(mir.IsCall|mir.ReadsFlags) {
			return false
		}
		for i := in.First; i < in.First+int32(in.NumOps); i++ {
			op := &s.f.Operands[i]
			if op.Role.IsDef() {
				continue
			}
			if op.Reg.IsVirtual() {
				inputs++
			}
			if op.Index.IsVirtual() && op.Index != op.Reg {
				inputs++
			}
		}
	}
	return inputs <= int(u.End-u.First)
}

func (s *Scheduler) list(b *Block, id int32) {
	s.Order = append(s.Order, id)
	u := &s.units[id]
	for i := range u.Deps.Len {
		s.release(b, b.Deps[u.Deps.Start+i])
	}
	for dep := u.ahead; dep != None; dep = s.units[dep].nextAhead {
		s.release(b, dep)
	}
}

func (s *Scheduler) release(b *Block, id int32) {
	if s.units[id].waiting--; s.units[id].waiting == 0 && id != b.First {
		s.push(id)
	}
}

func (s *Scheduler) push(id int32) {
	u := &s.units[id]
	item := readyUnit{uint64(u.urgency)<<62 | uint64(u.Src)<<31 | uint64(u.Tie), id}
	i := len(s.ready)
	s.ready = append(s.ready, item)
	for ; i > 0 && s.ready[(i-1)/2].key < item.key; i = (i - 1) / 2 {
		s.ready[i] = s.ready[(i-1)/2]
	}
	s.ready[i] = item
}

func (s *Scheduler) pop() int32 {
	heap, n := s.ready, len(s.ready)-1
	top, item, i := heap[0].unit, heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && heap[child+1].key > heap[child].key {
			child++
		}
		if heap[child].key <= item.key {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], s.ready = item, heap[:n]
	return top
}
