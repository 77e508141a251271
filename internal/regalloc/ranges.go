package regalloc

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// liveRange is a part of a web that is in one register, if it gets one. Ranges are numbered from 1.
//
// A move cannot go inside a step, so a segment starts at an even point or where
// its value is born. It may end anywhere.
type liveRange struct {
	segs   span // sorted
	refs   span // in Allocator.refLists, sorted by place
	web    int32
	size   int32   // points
	freq   float32 // of its references
	weight float32 // a range evicts only lighter ones, so eviction ends
	class  mir.ClassID
	reg    uint8

	hinted, fixedHint, exempt, isWhole, isMember bool // what its references have

	queued    bool   // it has been in the queue
	deferred  bool   // it has failed once, and is split the next time
	scattered bool   // it is what a split left over, and one register for all of it would gain nothing
	rounds    uint8  // splits by region that led to it
	depth     uint16 // it came from a split around loops of this depth
}

// minimalWeight is the least weight of a range that covers just what one operand needs, and cannot be split.
const minimalWeight = 1e30

// buildRanges makes one range of each web.
func (a *Allocator) buildRanges() {
	a.addEdgeRefs()
	refs, values, webs := a.refs, a.values, a.webs[:len(a.values)]
	for i := 1; i < len(refs); i++ {
		if r := &refs[i]; r.kind > refFoldable && !a.attach(r) {
			r.flags |= detached
		} else {
			webs[values[r.value].web].refs.end++
		}
	}
	total := int32(0)
	for i := range webs {
		list := &webs[i].refs
		list.start, list.end, total = total, total, total+list.end
	}
	lists := flat.Resized(a.refLists, int(total))
	for i := 1; i < len(refs); i++ {
		if r := &refs[i]; r.flags&detached == 0 {
			w := &webs[values[r.value].web]
			lists[w.refs.end] = int32(i)
			w.refs.end++
			if w.isUnsorted, w.lastRef = w.isUnsorted || r.at < w.lastRef, r.at; r.kind.defines() {
				w.defFreq += r.freq
			}
		}
	}
	a.refLists, a.ranges = lists, append(flat.Emptied(a.ranges, len(values)), liveRange{})
	for v := 1; v < len(values); v++ {
		val, w := &values[v], &webs[v]
		if val.web != int32(v) {
			continue
		}
		segs := val.segs
		if val.next != 0 {
			segs = a.gatherSegments(int32(v))
		}
		if segs.len() == 0 {
			continue
		}
		// At one place, a definition stays ahead of the moves that read it.
		if w.isUnsorted {
			a.idSorter.Sort(a.refsIn(w.refs), func(i *int32) int32 { return refs[*i].at })
		}
		a.newRange(int32(v), segs, w.refs)
	}
}

// addEdgeRefs adds both ends of each move that is left on an edge.
func (a *Allocator) addEdgeRefs() {
	for i := range a.blocks {
		b := &a.blocks[i]
		for j := b.links.start; j < b.links.end; j++ {
			l := &a.links[j]
			arg, param := &a.values[l.arg], &a.values[l.param]
			if arg.web == param.web || param.segs.len() == 0 {
				continue
			}
			l.from, l.to = int32(len(a.refs)), int32(len(a.refs)+1)
			a.addRef(refEdge, l.arg, b.end-1, 0, l.freq).partner = l.to
			a.addRef(refEdge, l.param, param.def, 0, l.freq).partner = l.from
			param.edgeFreq += l.freq
			a.webs[param.web].defFreq += l.freq
		}
	}
}

// attach reports whether a reference that needs no register lies in its value's segments.
func (a *Allocator) attach(r *ref) bool {
	val := &a.values[r.value]
	switch {
	case r.kind == refRemat:
		if val.remat == 0 {
			r.kind = refDef
		}
		return val.segs.len() > 0
	case r.kind == refFixedDef:
		return val.segs.len() > 0
	case r.kind == refEdge:
		return !val.cheap
	case r.at < val.def:
		r.reg = val.fixed
		return false
	case r.flags&detached != 0:
		return false
	case r.partner < 0 && a.segmentAt(r.value, r.at+1) != nil:
		r.flags |= exempt
	}
	return true
}

// keepsRegister reports whether a value lives on towards the register that it arrives in, and so has a better claim to it than a copy does.
func (a *Allocator) keepsRegister(v int32) bool {
	val := &a.values[v]
	return val.segs.len() > 0 && val.goal == val.fixed
}

func (a *Allocator) gatherSegments(w int32) span {
	start := len(a.segs)
	for v := w; v != 0; v = a.values[v].next {
		a.segs = append(a.segs, a.segsIn(a.values[v].segs)...)
	}
	a.segSorter.Sort(a.segs[start:], func(s *segment) int32 { return s.from })
	return span{int32(start), int32(len(a.segs))}
}

func (a *Allocator) refsIn(s span) []int32 { return a.refLists[s.start:s.end] }

// sizeBias keeps short ranges from being ranked by their length alone.
const sizeBias = 50

func (a *Allocator) newRange(web int32, segs, refs span) int32 {
	a.ranges = append(a.ranges, liveRange{})
	r, first := &a.ranges[len(a.ranges)-1], &a.segs[segs.start]
	r.web, r.segs, r.refs, r.class = web, segs, refs, a.values[first.value].class
	size := first.to - first.from
	for i := segs.start + 1; i < segs.end; i++ {
		seg := &a.segs[i]
		if size += seg.to - seg.from; seg.value != first.value {
			r.class, _ = a.narrower(r.class, a.values[seg.value].class)
		}
	}
	var freq float32
	var flags refFlags
	minimal, all := false, a.refs
	for i := refs.start; i < refs.end; i++ {
		ref := &all[a.refLists[i]]
		if flags |= ref.flags; ref.kind != refRemat {
			freq += ref.freq
		}
		if ref.partner != 0 {
			r.hinted, r.isWhole, r.isMember = true, r.isWhole || ref.flags&isWhole != 0, r.isMember || ref.part != 0
			r.fixedHint = r.fixedHint || ref.partner < 0 || all[ref.partner].reg != 0 && !a.keepsRegister(all[ref.partner].value)
		}
		if size <= 2 && size == ref.end()-ref.at && ref.kind.needsRegister() {
			minimal = true
		}
	}
	r.size, r.freq, r.exempt, r.weight = size, freq, flags&exempt != 0, freq/float32(size+sizeBias)
	if minimal {
		// The harder a range is to place, the more it weighs.
		order := a.classes[r.class].order
		rank := 256*bits.OnesCount64(uint64(a.unitsOf[order[0]])) + 2*(64-len(order)) + int(r.size)
		r.weight = minimalWeight * float32(rank)
	} else if a.values[web].remat != 0 {
		r.weight /= 2
	}
	return int32(len(a.ranges) - 1)
}

// bounds returns where a range starts and ends.
func (a *Allocator) bounds(r *liveRange) (from, to point) {
	return a.segs[r.segs.start].from, a.segs[r.segs.end-1].to
}

func (a *Allocator) isLocal(r *liveRange) bool {
	from, to := a.bounds(r)
	return a.blockAt(from) == a.blockAt(to-1)
}

// interval is a stretch of points, and the new range that is to have it.
type interval struct {
	from, to point
	group    int32
}

// extract makes a range of what the parent has in some sorted intervals, each of which meets it.
func (a *Allocator) extract(parent int32, intervals []interval) int32 {
	p := a.ranges[parent]
	segs, refs := span{start: int32(len(a.segs))}, span{start: int32(len(a.refLists))}
	oldSegs, oldRefs := a.segsIn(p.segs), a.refsIn(p.refs)
	for _, in := range intervals {
		oldSegs = oldSegs[endingAfter(oldSegs, in.from):]
		for _, seg := range oldSegs {
			if seg.from >= in.to {
				break
			}
			if seg.from < in.from {
				seg.from, seg.born = in.from, false
			}
			if seg.to > in.to {
				seg.to, seg.dies = in.to, false
			}
			a.segs = append(a.segs, seg)
		}
		oldRefs = oldRefs[a.refsBefore(oldRefs, in.from):]
		for ; len(oldRefs) > 0 && a.refs[oldRefs[0]].at < in.to; oldRefs = oldRefs[1:] {
			a.refLists = append(a.refLists, oldRefs[0])
		}
	}
	segs.end, refs.end = int32(len(a.segs)), int32(len(a.refLists))
	child := a.newRange(p.web, segs, refs)
	a.ranges[child].rounds, a.ranges[child].depth = p.rounds, p.depth
	return child
}

// refsBefore counts the references of a sorted list that come before p.
func (a *Allocator) refsBefore(list []int32, p point) int {
	lo, hi := 0, len(list)
	for lo < hi {
		if mid := (lo + hi) / 2; a.refs[list[mid]].at >= p {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}
