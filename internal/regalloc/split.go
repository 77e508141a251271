package regalloc

import "github.com/llc-go/llc-go/internal/mir"

type splitter struct {
	gaps []gap
	regions
}

// gap is the stretch between two references of a range, where it can be cut.
type gap struct {
	next   int       // the index of the reference after it
	length point     //
	taken  mir.Units // from the reference before it to the one after
}

// maxRounds limits how often a part of a web is split by region.
const maxRounds = 2

// farApart is the points between two uses of a constant in a block from which it is made again, without a look at what is free.
const farApart = 2048

// isThin reports whether a range is a constant's, and must have uses that are farApart.
func (a *Allocator) isThin(r *liveRange) bool {
	return a.values[r.web].remat != 0 && r.size/(2*farApart) > r.refs.len() && !r.isWhole && !r.isMember && a.isLocal(r)
}

// split replaces a range with smaller ones. What they do not cover stays in memory.
func (a *Allocator) split(id int32) {
	r := &a.ranges[id]
	a.webs[r.web].isSplit = true
	if !a.optimize || a.fuel < 0 || r.rounds >= maxRounds || r.refs.len() == 0 || a.isLocal(r) || !a.splitByRegion(id) {
		a.splitByBlock(id)
	}
}

// splitByBlock makes a range of each run of references in one block with no hole between them.
func (a *Allocator) splitByBlock(id int32) {
	r := a.ranges[id]
	refs, segs := a.refsIn(r.refs), a.segsIn(r.segs)
	from, to := a.bounds(&r)
	for len(refs) > 0 {
		at := a.refs[refs[0]].at
		for segs[0].to <= at {
			segs = segs[1:]
		}
		end := a.blocks[a.blockAt(at)].end
		for len(segs) > 1 && segs[0].to < end && segs[1].from == segs[0].to {
			segs = segs[1:]
		}
		n := 1
		for end = min(end, segs[0].to); n < len(refs) && a.refs[refs[n]].at < end; {
			n++
		}
		run := a.trim(refs[:n])
		if len(run) > 0 && a.refs[run[0]].at == from && a.refs[run[len(run)-1]].end() == to {
			a.splitAtGaps(id, run)
		} else {
			a.keepTogether(id, run, 0)
		}
		refs = refs[n:]
	}
}

// trim drops the references at the ends of a run that gain nothing from its register.
func (a *Allocator) trim(run []int32) []int32 {
	for len(run) > 0 && a.refs[run[0]].kind >= refSource {
		run = run[1:]
	}
	for len(run) > 0 {
		if kind := a.refs[run[len(run)-1]].kind; kind != refEdge && kind != refRemat && kind != refFixedDef {
			break
		}
		run = run[:len(run)-1]
	}
	if len(run) == 0 || a.refs[run[len(run)-1]].at >= a.refs[run[0]].end() {
		return run
	}
	for _, i := range run {
		if a.refs[i].kind.needsRegister() {
			return run
		}
	}
	return nil
}

// keepTogether makes a range of a trimmed run, which goes on at least to the point until.
func (a *Allocator) keepTogether(parent int32, run []int32, until point) {
	if len(run) > 0 {
		to := max(until, a.refs[run[len(run)-1]].end())
		a.enqueue(a.extract(parent, []interval{{from: a.refs[run[0]].at, to: to}}))
	}
}

// splitAtGaps cuts a range that is just one run. The longest gaps with no free
// register go to memory. If every gap has one, the range changes registers instead.
func (a *Allocator) splitAtGaps(id int32, run []int32) {
	class, careful := &a.classes[a.ranges[id].class], a.optimize && a.fuel > 0
	gaps, longestFull := a.gaps[:0], point(-1)
	isFar := func(g gap) bool { return g.length >= farApart && a.values[a.ranges[id].web].remat != 0 }
	for i, start := 1, a.refs[run[0]].at; i < len(run); i++ {
		next, end := &a.refs[run[i]], a.refs[run[i-1]].end()
		if next.at < end {
			continue
		}
		g := gap{next: i, length: next.at - end, taken: class.units}
		if careful && !isFar(g) {
			g.taken = a.takenIn(class.units, start, next.end()) | class.units&^a.paid
			a.fuel -= 8 + int(g.length>>4)
		}
		if !a.hasFree(class, g.taken) {
			longestFull = max(longestFull, g.length)
		}
		gaps, start = append(gaps, g), next.at
	}
	a.gaps = gaps
	if longestFull < 0 && a.changeRegisters(id, run) {
		return
	}
	first := 0
	for _, g := range gaps {
		if !careful || longestFull < 0 || isFar(g) || 2*g.length >= longestFull && !a.hasFree(class, g.taken) {
			a.keepTogether(id, a.trim(run[first:g.next]), 0)
			first = g.next
		}
	}
	a.keepTogether(id, a.trim(run[first:]), 0)
}

// changeRegisters cuts a run wherever no one register is free any further, and reports whether it cut.
func (a *Allocator) changeRegisters(id int32, run []int32) bool {
	class := &a.classes[a.ranges[id].class]
	start, end := a.bounds(&a.ranges[id])
	from, taken := start, mir.Units(0)
	for i, g := range a.gaps {
		if taken |= g.taken; a.hasFree(class, taken) {
			continue
		}
		before := &a.refs[run[a.gaps[i-1].next]]
		cut := before.at
		if before.kind == refSource {
			cut++
		}
		if taken = g.taken; cut > from {
			a.enqueue(a.extract(id, []interval{{from: from, to: cut}}))
			from = cut
		}
	}
	if from > start {
		a.enqueue(a.extract(id, []interval{{from: from, to: end}}))
	}
	return from > start
}

func (a *Allocator) hasFree(c *class, taken mir.Units) bool {
	return a.firstWithin(c, ^taken) != mir.NoReg
}
