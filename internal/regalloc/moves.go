package regalloc

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// location is a register, or firstSlot plus a number, or a negated instruction that
// computes the value. The number is a web's in a listed move, and a slot's in a pending one.
type location int32

const firstSlot = location(mir.FirstVirtual)

func (l location) isRegister() bool { return l > 0 && l < firstSlot }

// move is one of a set of moves that all read before any writes. A late one is a store that follows them.
type move struct {
	from, to   location
	next       int32
	class      mir.ClassID
	late, done bool
}

// site is where moves go.
type site struct {
	block  mir.BlockID
	before mir.InstID
	src    int32
	live   point     // what is taken here must survive the moves
	keep   mir.Units // and so must this
}

// sequencer orders a set of moves. A resource is a unit, or 64 plus the index of a slot.
type sequencer struct {
	pending, late []move
	resources     []resource // all zero between sets
	ready         []int32
	spares        []spare
}

type resource struct {
	readers int32 // pending moves
	writer  int32 // 1 + the index of a pending move
}

// spare is a slot that holds a value during a set of moves.
type spare struct {
	at   location
	size uint8
}

func (a *Allocator) resetSequencer() {
	a.resources, a.spares = flat.Zeroed(a.resources, 64+len(a.f.Frame.Slots)), a.spares[:0]
}

func (a *Allocator) unitsAt(l location) mir.Units {
	if l.isRegister() {
		return a.unitsOf[l]
	}
	return 0
}

// resourcesOf returns the resources of a location as offsets from a base.
func (a *Allocator) resourcesOf(l location) (base int32, offsets mir.Units) {
	if l >= firstSlot {
		return int32(64 + l - firstSlot), 1
	}
	return 0, a.unitsAt(l)
}

func (a *Allocator) addPending(m move) {
	for _, l := range [...]*location{&m.from, &m.to} {
		if *l >= firstSlot {
			*l = firstSlot + location(a.webs[*l-firstSlot].slot-1)
		}
	}
	if m.late {
		a.late = append(a.late, m)
	} else if m.from != m.to {
		a.pending = append(a.pending, m)
	}
}

func (a *Allocator) emitPending(s site) {
	var reads, writes mir.Units
	simple := true
	for _, m := range a.pending {
		from, to := a.unitsAt(m.from), a.unitsAt(m.to)
		simple = simple && to != 0 && to&writes == 0
		reads, writes = reads|from, writes|to
	}
	s.keep |= reads | writes
	if !simple && len(a.pending) > 1 || reads&writes != 0 {
		a.sequence(&s)
	} else {
		for _, m := range a.pending {
			a.emitMove(m, &s)
		}
	}
	for _, m := range a.late {
		a.emitMove(m, &s)
	}
	a.pending, a.late = a.pending[:0], a.late[:0]
}

// sequence emits each pending move once nothing is left to read what it overwrites.
func (a *Allocator) sequence(s *site) {
	for i := range a.pending {
		m := &a.pending[i]
		base, offsets := a.resourcesOf(m.to)
		// Two moves to one place carry the same value.
		if m.done = a.resources[base+firstUnit(offsets)].writer != 0; m.done {
			continue
		}
		a.setWriter(m.to, int32(i+1))
		a.addReader(m.from, 1)
	}
	a.ready = a.ready[:0]
	for i := range a.pending {
		a.ready = append(a.ready, int32(len(a.pending)-1-i))
	}
	for stuck := 0; stuck < len(a.pending); {
		if n := len(a.ready); n > 0 {
			m := &a.pending[a.ready[n-1]]
			if a.ready = a.ready[:n-1]; !m.done && !a.isRead(m.to) {
				m.done = true
				a.emitMove(*m, s)
				a.setWriter(m.to, 0)
				a.addReader(m.from, -1)
			}
		} else if m := &a.pending[stuck]; m.done || !a.isWritten(m.from) {
			stuck++
		} else {
			// Only cycles are left. Setting a source aside opens one.
			aside := a.scratch(m.class, s)
			if aside == 0 {
				aside = a.spareSlot(m.class)
			}
			a.addReader(aside, 1)
			a.emitMove(move{from: m.from, to: aside, class: m.class}, s)
			a.addReader(m.from, -1)
			m.from = aside
		}
	}
}

func (a *Allocator) setWriter(l location, writer int32) {
	for base, offsets := a.resourcesOf(l); offsets != 0; offsets &= offsets - 1 {
		a.resources[base+firstUnit(offsets)].writer = writer
	}
}

func (a *Allocator) addReader(l location, n int32) {
	for base, offsets := a.resourcesOf(l); offsets != 0; offsets &= offsets - 1 {
		r := &a.resources[base+firstUnit(offsets)]
		if r.readers += n; r.readers == 0 && r.writer != 0 {
			a.ready = append(a.ready, r.writer-1)
		}
	}
}

func (a *Allocator) demand(l location) (all resource) {
	for base, offsets := a.resourcesOf(l); offsets != 0; offsets &= offsets - 1 {
		r := a.resources[base+firstUnit(offsets)]
		all.readers, all.writer = all.readers|r.readers, all.writer|r.writer
	}
	return all
}

func (a *Allocator) isRead(l location) bool    { return a.demand(l).readers != 0 }
func (a *Allocator) isWritten(l location) bool { return a.demand(l).writer != 0 }

// scratch returns a register that holds nothing at the site and needs no save, or 0.
func (a *Allocator) scratch(class mir.ClassID, s *site) location {
	c := &a.classes[class]
	busy := s.keep | a.takenIn(c.units, s.live, s.live+1) | ^(a.used | a.target.CallClobbers)
	for _, reg := range c.order {
		if a.unitsOf[reg]&busy == 0 && !a.isRead(location(reg)) {
			a.used |= a.unitsOf[reg]
			return location(reg)
		}
	}
	return 0
}

func (a *Allocator) spareSlot(class mir.ClassID) location {
	size := a.classes[class].size
	for _, s := range a.spares {
		if s.size >= size && !a.isRead(s.at) {
			return s.at
		}
	}
	at := firstSlot + location(a.f.NewSlot(spillSlot(size)))
	a.spares, a.resources = append(a.spares, spare{at, size}), append(a.resources, resource{})
	return at
}

func (a *Allocator) emitMove(m move, s *site) {
	f, class := a.f, mir.ImmOf(int64(m.class))
	var id mir.InstID
	switch {
	case !m.to.isRegister() && !m.from.isRegister():
		a.emitThroughRegister(m, s)
		return
	case !m.to.isRegister():
		id = f.NewInst(mir.OpSpill, s.src, mir.UseOf(mir.Reg(m.from)), mir.SlotAddress(int(m.to-firstSlot)), class)
	case m.from >= firstSlot:
		id = f.NewInst(mir.OpReload, s.src, mir.DefOf(mir.Reg(m.to)), mir.SlotAddress(int(m.from-firstSlot)), class)
	case m.from > 0:
		id = f.NewInst(mir.OpCopy, s.src, mir.DefOf(mir.Reg(m.to)), mir.UseOf(mir.Reg(m.from)), class)
	default:
		id = f.Clone(mir.InstID(-m.from))
		f.Operands[f.Insts[id].First].Reg = mir.Reg(m.to)
	}
	f.Insert(s.block, s.before, id)
}

// emitThroughRegister fills a slot from another or from a constant. If no register is free, it borrows one.
func (a *Allocator) emitThroughRegister(m move, s *site) {
	via, saved, whole := a.scratch(m.class, s), location(0), m.class
	if via == 0 {
		via = location(a.classes[m.class].order[0])
		a.used |= a.unitsOf[via]
		for c := range a.classes {
			if a.target.Classes[c].Bank == a.target.Classes[whole].Bank && a.classes[c].size > a.classes[whole].size {
				whole = mir.ClassID(c)
			}
		}
		saved = a.spareSlot(whole)
		a.emitMove(move{from: via, to: saved, class: whole}, s)
	}
	a.emitMove(move{from: m.from, to: via, class: m.class}, s)
	a.emitMove(move{from: via, to: m.to, class: m.class}, s)
	if saved != 0 {
		a.emitMove(move{from: saved, to: via, class: whole}, s)
	}
}
