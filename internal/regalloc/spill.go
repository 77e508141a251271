package regalloc

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// resident is a segment of a split web that got a register.
type resident struct {
	segment
	reg uint8
}

// stay is a connected set of residents. Its value reaches the slot either at every
// definition in the stay, or at every place where the stay ends and the value lives on.
type stay struct{ atDefs, atExits int64 }

// storeSite is a store that is needed if its stay chooses that kind.
type storeSite struct {
	resident int32
	stay     int32
	atDef    bool
}

type spiller struct {
	splitRanges    []int32
	residents      []resident // of one web
	residentSorter flat.Sorter[resident]

	staySets  sets
	stays     []stay
	sites     []storeSite
	slotted   []int32 // the webs that need a slot
	active    heap
	freeSlots []int32
}

// connectRanges adds the copies, loads and stores at the ends of the ranges of split webs.
func (a *Allocator) connectRanges() {
	split := a.splitRanges[:0]
	for i := range a.ranges {
		r := &a.ranges[i]
		if a.used |= a.unitsOf[r.reg]; r.reg != 0 && a.webs[r.web].isSplit {
			split = append(split, int32(i))
		}
	}
	a.idSorter.Sort(split, func(i *int32) int32 { return a.ranges[*i].web })
	for a.splitRanges = split; len(split) > 0; {
		web, residents := a.ranges[split[0]].web, a.residents[:0]
		for ; len(split) > 0 && a.ranges[split[0]].web == web; split = split[1:] {
			r := &a.ranges[split[0]]
			for _, seg := range a.segsIn(r.segs) {
				residents = append(residents, resident{seg, r.reg})
			}
		}
		a.residents = residents
		a.residentSorter.Sort(residents, func(s *resident) int32 { return s.from })
		a.addLoads(residents)
		if a.values[web].remat == 0 {
			a.addStores(residents)
		}
	}
}

// follows reports whether a resident takes over its value from the one before.
func follows(residents []resident, i int) bool {
	return i > 0 && i < len(residents) && !residents[i].born && residents[i-1].to == residents[i].from
}

func (a *Allocator) addLoads(residents []resident) {
	for i := range residents {
		s := &residents[i]
		if s.born || s.from == a.blocks[a.blockAt(s.from)].start {
			continue
		}
		var from uint8
		if follows(residents, i) {
			from = residents[i-1].reg
		}
		a.addMove(s.from, a.locate(s.value, from), location(s.reg), s.value, false)
	}
}

// addStores stores each stay's value at its definitions or at its exits, whichever
// runs less. A stay that only loads entered has no definition, and so needs no store.
func (a *Allocator) addStores(residents []resident) {
	a.findBundles()
	// Resident i has the sets 2i for its start and 2i+1 for its end. Bundles come after those.
	a.staySets.reset(2 * len(residents))
	bundle := func(boundary int32) int32 {
		set := int32(2*len(residents)) + a.nodeAt(boundary)
		if int(set) == len(a.staySets) {
			a.staySets = append(a.staySets, set)
		}
		return set
	}
	sites := a.sites[:0]
	for i := range residents {
		s, start := &residents[i], int32(2*i)
		first, last := a.blockAt(s.from), a.blockAt(s.to-1)
		val := &a.values[s.value]
		if val.uses == 0 {
			continue
		}
		if s.born && s.from == val.def {
			sites = append(sites, storeSite{int32(i), start, true})
		}
		set := start
		for b := first; b <= last; b++ {
			if s.from <= a.blocks[b].start {
				if set = bundle(2 * b); b == first {
					a.staySets.join(start, set)
				}
			} else if follows(residents, i) {
				a.staySets.join(start, start-1)
			}
			if s.to >= a.blocks[b].end {
				end := bundle(2*b + 1)
				a.staySets.join(set, end)
			}
		}
		a.staySets.join(set, start+1)
		if !s.dies && s.to != a.blocks[last].end && !follows(residents, i+1) {
			sites = append(sites, storeSite{int32(i), start + 1, false})
		}
	}
	a.forgetNodes()
	a.sites, a.stays = sites, flat.Zeroed(a.stays, len(a.staySets))
	for _, site := range sites {
		s, costs := &residents[site.resident], &a.stays[a.staySets.find(site.stay)]
		b, val := &a.blocks[a.blockAt(s.from)], &a.values[s.value]
		switch {
		case !site.atDef:
			costs.atExits += a.moveCost(a.blocks[a.blockAt(s.to-1)].freq)
		case s.from != b.start:
			costs.atDefs += a.moveCost(b.freq)
		case val.edgeFreq > 0:
			costs.atDefs += a.moveCost(val.edgeFreq)
		}
	}
	for _, site := range sites {
		if costs := a.stays[a.staySets.find(site.stay)]; site.atDef == (costs.atDefs < costs.atExits) {
			a.addStore(&residents[site.resident], site.atDef)
		}
	}
}

func (a *Allocator) addStore(s *resident, atDef bool) {
	val, slot := &a.values[s.value], a.locate(s.value, 0)
	switch {
	case !atDef:
		// A range that ends inside a step is stored before the step, once it is in its register.
		a.addMove(s.to&^1, location(s.reg), slot, s.value, s.to&1 != 0)
	case s.from == a.blocks[val.block].start:
		val.storeAtDef = true
	case val.fixed != 0:
		a.addMove(s.from, location(val.fixed), slot, s.value, false)
	default:
		a.addMove(s.from|1+1, location(s.reg), slot, s.value, false)
	}
}

// locate returns where a value is that has that register, or 0 for none.
func (a *Allocator) locate(v int32, reg uint8) location {
	val := &a.values[v]
	switch w := &a.webs[val.web]; {
	case reg != 0:
		return location(reg)
	case val.remat != 0:
		return -location(val.remat)
	case w.slot == 0:
		w.slot, a.slotted = -1, append(a.slotted, val.web)
	}
	return firstSlot + location(val.web)
}

// assignSlots gives slots to the webs that need one. Two share if one ends before the other starts.
func (a *Allocator) assignSlots() {
	slices.SortFunc(a.slotted, func(x, y int32) int { return cmp.Or(int(a.webs[x].from-a.webs[y].from), int(x-y)) })
	var free [8]int32 // for each alignment, a list of slots through freeSlots
	a.active, a.freeSlots = a.active[:0], flat.Zeroed(a.freeSlots, len(a.f.Frame.Slots)+len(a.slotted)+1)
	for _, id := range a.slotted {
		w, size := &a.webs[id], uint8(0)
		// A settled tie may have moved the start of a web one point up.
		for len(a.active) > 0 && point(^a.active[0]>>32) < w.from {
			slot := int32(^a.active.pop())
			list := &free[a.f.Frame.Slots[slot-1].Align]
			a.freeSlots[slot], *list = *list, slot
		}
		for v := id; v != 0; v = a.values[v].next {
			size = max(size, a.classes[a.values[v].class].size)
		}
		if slot := spillSlot(size); free[slot.Align] == 0 {
			w.slot = int32(a.f.NewSlot(slot)) + 1
		} else {
			w.slot = free[slot.Align]
			free[slot.Align] = a.freeSlots[w.slot]
		}
		if !a.f.Frame.ReturnsTwice {
			a.active.push(^(uint64(w.to)<<32 | uint64(w.slot)))
		}
	}
}

func spillSlot(size uint8) mir.Slot {
	return mir.Slot{Kind: mir.SlotSpill, Size: int64(size), Align: uint8(firstUnit(mir.Units(size)))}
}
