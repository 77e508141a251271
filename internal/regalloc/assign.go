package regalloc

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

type assigner struct {
	ranges   []liveRange
	refLists []int32
	queue    heap
	paid     mir.Units // units that cost no further save in the prologue

	words, victimWords []word    // of the range in hand, and of one that it evicts
	allowed            mir.Units // of its class, less those that a call within it overwrites
	hints              []hint
}

type hint struct {
	reg  uint8
	freq float32
}

const (
	fresh = 1 << 63 // in a queue key: the range comes before all deferred ones

	wordFuel  = 4   // what it costs to try the registers of a class on one word of a range
	longRange = 256 // points; without fuel, a longer range is split untried

	// saveCost is what the first use of a callee-saved register is taken to cost. The
	// save and the restore make 2, but later ranges get the register for nothing.
	saveCost       = 1
	sharedSaveCost = 0.3 // where it needs no instruction of its own
)

// assignAll takes ranges that can have their fixed register first, then those that
// span blocks from the largest down, then the others in the order of the code. Those
// that fail wait until the end, when it is known what they have to be split around.
func (a *Allocator) assignAll() {
	a.queue, a.paid, a.bundleOf = a.queue[:0], a.target.CallClobbers|a.used, a.bundleOf[:0]
	roots := int32(len(a.ranges))
	a.roots = roots
	for id := int32(1); id < roots; id++ {
		if r := &a.ranges[id]; (!r.fixedHint || !a.takeHint(id)) && !a.isLocal(r) {
			a.enqueue(id)
		}
	}
	a.placeMembers()
	a.drain(fresh)
	for id := int32(1); id < roots; id++ {
		r := &a.ranges[id]
		if r.reg != 0 || r.queued || !r.hinted && !r.exempt && a.placeShort(id, r) {
			continue
		}
		if r.isMember {
			a.placeWholes(id)
			a.drain(fresh)
		}
		if r := &a.ranges[id]; r.reg == 0 && !r.queued {
			a.place(id)
			a.drain(fresh)
		}
	}
	a.drain(0)
}

func (a *Allocator) enqueue(id int32) {
	r := &a.ranges[id]
	key := uint64(r.size)<<32 | uint64(^uint32(id))
	if r.queued = true; !r.deferred {
		key |= fresh
	}
	a.queue.push(key)
}

func (a *Allocator) drain(least uint64) {
	for len(a.queue) > 0 && a.queue[0] >= least {
		a.place(int32(^uint32(a.queue.pop())))
	}
}

// takeUp readies a range for queries, if the budget allows. putDown must follow.
func (a *Allocator) takeUp(r *liveRange) bool {
	if r.exempt {
		a.setExemptions(r.refs, true)
	}
	if a.fuel < 0 && r.size > longRange {
		return false
	}
	a.words = a.appendWords(a.words[:0], a.segsIn(r.segs))
	a.fuel -= wordFuel * len(a.words)
	if a.allowed = a.classes[r.class].units; a.crossesCall(a.words) {
		a.allowed &^= a.target.CallClobbers
	}
	return true
}

func (a *Allocator) putDown(id int32) {
	if r := &a.ranges[id]; r.exempt {
		a.setExemptions(r.refs, false)
	}
}

// setExemptions lifts or restores the reservations that do not apply to a range:
// those of its own fixed uses, and what a call overwrites before it writes the range.
func (a *Allocator) setExemptions(refs span, lift bool) {
	for _, i := range a.refsIn(refs) {
		r := &a.refs[i]
		if r.flags&exempt == 0 {
			continue
		}
		units, at := a.target.CallClobbers, r.at|1
		if r.kind == refSource {
			units, at = a.unitsOf[-r.partner], r.at+1
		} else {
			a.markCall(at, !lift)
			for _, op := range a.f.Ops(&a.f.Insts[a.steps[at>>1].inst]) {
				if op.Role == mir.DefFixed {
					units &^= a.unitsOf[op.With]
				}
			}
		}
		if lift {
			a.release(units, at)
		} else {
			a.reserve(units, at)
		}
	}
}

func (a *Allocator) takeHint(id int32) bool {
	r := &a.ranges[id]
	if a.takeUp(r) {
		if reg := a.freeHint(r); reg != mir.NoReg {
			a.assign(id, reg)
		}
	}
	a.putDown(id)
	return r.reg != 0
}

// placeShort is a quick way to what place does for most ranges: one that lies within a
// word, and asks for nothing, gets the first free register that is paid for. It reports whether it applied.
func (a *Allocator) placeShort(id int32, r *liveRange) bool {
	seg, class := &a.segs[r.segs.start], &a.classes[r.class]
	index := seg.from >> 6
	if r.segs.len() != 1 || (seg.to-1)>>6 != index {
		return false
	}
	base, points := index*a.stride, wordMask(seg.from, seg.to)
	cells, unpaid := a.taken[base:], ^a.paid
	for _, reg := range class.order {
		units := a.unitsOf[uint8(reg)]
		if units&(units-1) != 0 {
			break
		}
		if unit := firstUnit(units); cells[unit]&points == 0 && units&unpaid == 0 {
			a.occupyCell(base+unit, points, id)
			a.setRegister(r, reg)
			return true
		}
	}
	return false
}

// place gives a range a register, or defers it, or splits it.
func (a *Allocator) place(id int32) {
	a.f.Poll.Step()
	r := &a.ranges[id]
	if r.size > farApart && a.isThin(r) {
		r.queued = true
		a.split(id)
		return
	}
	reg := mir.NoReg
	if a.takeUp(r) && (!r.scattered || r.weight >= minimalWeight) {
		reg = a.choose(r)
	}
	switch {
	case reg != mir.NoReg:
		a.assign(id, reg)
	case r.weight >= minimalWeight:
		from, _ := a.bounds(r)
		panic(OutOfRegisters{a.f.Insts[a.steps[from>>1].inst].Src})
	case !r.deferred:
		r.deferred = true
		a.enqueue(id)
	default:
		a.split(id)
	}
	if a.putDown(id); len(a.placed) > 0 {
		a.placeMembers()
	}
}

// choose returns a register for the range in hand, and frees it if need be.
func (a *Allocator) choose(r *liveRange) mir.Reg {
	class := &a.classes[r.class]
	if r.isWhole && a.optimize {
		if reg := a.roomiest(r, clearAlong(a.taken, a.allowed, a.words)); reg != mir.NoReg {
			return reg
		}
	}
	if r.hinted {
		if reg := a.freeHint(r); reg != mir.NoReg {
			return reg
		}
	}
	if reg := a.firstFree(class, a.allowed&a.paid, ^mir.Units(0)); reg != mir.NoReg {
		return reg
	}
	unpaid := a.firstFree(class, a.allowed, ^a.paid)
	switch {
	case unpaid != mir.NoReg && a.worthSaving(r):
		return unpaid
	case r.weight < minimalWeight && (unpaid != mir.NoReg || r.deferred || a.fuel < 0):
		return mir.NoReg
	}
	return a.evictFor(r)
}

// isFree reports whether the range in hand could have those units as things are.
func (a *Allocator) isFree(units mir.Units) bool {
	for taken := a.taken; units != 0; units &= units - 1 {
		unit := firstUnit(units)
		for i := range a.words {
			if w := &a.words[i]; taken[w.base+unit]&w.mask != 0 {
				return false
			}
		}
	}
	return true
}

// firstFree returns the most preferred free register that is within one set of units and meets another, or NoReg.
func (a *Allocator) firstFree(c *class, within, meets mir.Units) mir.Reg {
	if within&meets == 0 {
		return mir.NoReg
	}
	cells, points := a.taken[a.words[0].base:], a.words[0].mask
	for _, reg := range c.order {
		units := a.unitsOf[uint8(reg)]
		if units&^within == 0 && units&meets != 0 && cells[firstUnit(units)]&points == 0 && (len(a.words) == 1 && units&(units-1) == 0 || a.isFree(units)) {
			return reg
		}
	}
	return mir.NoReg
}

// firstWithin returns the most preferred register that has no other units than those, or NoReg.
func (a *Allocator) firstWithin(c *class, units mir.Units) mir.Reg {
	if c.units&units != 0 {
		for _, reg := range c.order {
			if a.unitsOf[reg]&^units == 0 {
				return reg
			}
		}
	}
	return mir.NoReg
}

// freeHint returns the free register that saves the most moves, if any saves one.
func (a *Allocator) freeHint(r *liveRange) mir.Reg {
	a.gatherHints(r)
	best, class := hint{}, &a.classes[r.class]
	for _, h := range a.hints {
		if units := a.unitsOf[h.reg]; h.freq > best.freq && units&^a.allowed == 0 && a.isFree(units) && slices.Contains(class.order, mir.Reg(h.reg)) {
			best = h
		}
	}
	return mir.Reg(best.reg)
}

// gatherHints fills a.hints.
func (a *Allocator) gatherHints(r *liveRange) {
	a.hints = a.hints[:0]
	for _, i := range a.refsIn(r.refs) {
		ref := &a.refs[i]
		switch {
		case ref.partner == 0:
		case ref.partner < 0:
			a.addHint(uint8(-ref.partner), ref.freq)
		case ref.part != 0 || ref.flags&isWhole != 0:
			a.addPartHints(i, &a.classes[r.class])
		case ref.flags&weakHint != 0:
			a.addHint(a.refs[ref.partner].reg, ref.freq/8)
			if ref.flags&twoHints != 0 {
				a.addHint(a.refs[ref.partner+1].reg, ref.freq/8)
			}
		default:
			a.addHint(a.refs[ref.partner].reg, ref.freq)
		}
	}
}

func (a *Allocator) addHint(reg uint8, freq float32) {
	if reg == 0 {
		return
	}
	for i := range a.hints {
		if a.hints[i].reg == reg {
			a.hints[i].freq += freq
			return
		}
	}
	a.hints = append(a.hints, hint{reg, freq})
}

// worthSaving reports whether a register that the prologue must save costs a range less than splitting would.
func (a *Allocator) worthSaving(r *liveRange) bool {
	if !a.optimize || r.weight >= minimalWeight {
		return true
	}
	if a.values[r.web].remat != 0 {
		return r.freq > 3*saveCost
	}
	if a.f.OptSize {
		return r.refs.len() > 0
	}
	cost := float32(saveCost)
	if a.target.SavesTogether {
		cost = sharedSaveCost
	}
	var around float32 // a store and a load for each call
	for _, seg := range a.segsIn(r.segs) {
		i, _ := slices.BinarySearch(a.calls, seg.from+1)
		for ; i < len(a.calls) && a.calls[i] < seg.to && around < cost; i++ {
			around += 2 * a.blocks[a.blockAt(a.calls[i])].freq
			a.fuel--
		}
	}
	return r.refs.len() > 0 && (around == 0 || around >= cost)
}

// evictFor empties the register whose heaviest tenant is lightest, if that is lighter than r.
func (a *Allocator) evictFor(r *liveRange) mir.Reg {
	best, limit := mir.NoReg, r.weight
	for _, reg := range a.classes[r.class].order {
		if units := a.unitsOf[reg]; units&^a.allowed == 0 {
			if weight := a.heaviest(units, limit); weight < limit {
				best, limit = reg, weight
			}
		}
	}
	for units := a.unitsOf[best]; units != 0; units &= units - 1 {
		for _, w := range a.words {
			for t, next := a.lists[w.base+firstUnit(units)], int32(0); t != 0; t = next {
				if next = a.tenants[t].next; a.tenants[t].mask&w.mask != 0 { // an evicted tenant leaves the list
					a.evict(a.tenants[t].owner)
				}
			}
		}
	}
	return best
}

// heaviest returns the greatest weight in the way of the range in hand, or any that reaches the limit.
// A fixed register reaches every limit.
func (a *Allocator) heaviest(units mir.Units, limit float32) (most float32) {
	for ; units != 0; units &= units - 1 {
		for _, w := range a.words {
			c := w.base + firstUnit(units)
			if a.fixed[c]&w.mask != 0 {
				return limit
			}
			for t, left := a.lists[c], a.taken[c]&w.mask; left != 0; t = a.tenants[t].next {
				a.fuel--
				if tenant := &a.tenants[t]; tenant.mask&left != 0 {
					if weight := a.ranges[tenant.owner].weight; weight >= limit {
						return weight
					} else if weight > most {
						most = weight
					}
					left &^= tenant.mask
				}
			}
		}
	}
	return most
}

func (a *Allocator) assign(id int32, reg mir.Reg) {
	a.occupy(a.unitsOf[reg], a.words, id)
	a.paid |= a.unitsOf[reg]
	if a.setRegister(&a.ranges[id], reg); a.ranges[id].isWhole {
		a.placed = append(a.placed, id)
	}
}

func (a *Allocator) evict(id int32) {
	r := &a.ranges[id]
	a.victimWords = a.appendWords(a.victimWords[:0], a.segsIn(r.segs))
	a.fuel -= len(a.victimWords) + int(r.refs.len())
	a.vacate(a.unitsOf[r.reg], a.victimWords, id)
	a.setRegister(r, mir.NoReg)
	a.enqueue(id)
}

func (a *Allocator) setRegister(r *liveRange, reg mir.Reg) {
	r.reg = uint8(reg)
	for _, i := range a.refsIn(r.refs) {
		a.refs[i].reg = uint8(reg)
	}
}
