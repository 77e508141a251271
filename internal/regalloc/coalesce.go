package regalloc

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// web is a set of values that never overlap. It has the number of one of them, which heads their list.
type web struct {
	from, to   point // around all its segments
	last       int32
	unlisted   int32 // the first member whose segments are not yet in the table
	segs       int32 // how many it has
	size       int32 // roughly the words of its segments
	class      mir.ClassID
	isSplit    bool
	isUnsorted bool // its references did not come in the order of their places
	lastRef    point
	defFreq    float32
	refs       span
	slot       int32 // 1 + its index in the frame, or 0
}

type coalescer struct {
	webs  []web
	keys  []uint64
	table wordTable
}

// coalesce merges the values that moves would join, the most frequent move first.
func (a *Allocator) coalesce() {
	for i := range a.ties {
		a.settleIfForced(&a.ties[i])
	}
	a.webs = flat.Zeroed(a.webs, len(a.values))
	values, webs, segs := a.values, a.webs[:len(a.values)], a.segs
	for v := range values {
		if val, w := &values[v], &webs[v]; val.segs.len() > 0 {
			w.from, w.to = segs[val.segs.start].from, segs[val.segs.end-1].to
			w.last, w.unlisted, w.class = int32(v), int32(v), val.class
			w.segs, w.size = val.segs.len(), val.segs.len()+(w.to-w.from)>>6
		}
	}
	// After a second return of setjmp, a value that was dead may be read from its slot.
	if a.optimize && !a.f.Frame.ReturnsTwice {
		a.mergeByFrequency()
	}
	for i := range a.ties {
		if t := &a.ties[i]; t.other != 0 {
			a.settle(t, a.webOf(t.other) == a.webOf(t.def))
		}
	}
}

func (a *Allocator) webOf(r int32) int32 { return a.values[a.refs[r].value].web }

func (a *Allocator) diesAt(r int32) bool {
	use := &a.refs[r]
	return a.segmentAt(use.value, use.at).to == use.at+1
}

// settleIfForced chooses the operand of a commuting instruction, unless both die there.
func (a *Allocator) settleIfForced(t *tie) {
	if t.other == 0 {
		return
	}
	if first, second := a.diesAt(t.use), a.diesAt(t.other); !first || !second {
		a.settle(t, second)
	}
}

// settle ties one operand of a commuting instruction, which changes where its value and the def are live.
func (a *Allocator) settle(t *tie, swap bool) {
	use, other, def := &a.refs[t.use], &a.refs[t.other], &a.refs[t.def]
	if swap {
		use.value, other.value = other.value, use.value
		other.kind = a.useKind(&a.f.Insts[a.steps[use.at>>1].inst], other.operand, other.value)
	}
	if seg := a.segmentAt(use.value, use.at); seg.to == use.at+1 {
		if seg.to--; seg.to == seg.from {
			a.values[use.value].segs = span{}
		}
	}
	a.bindTie(use, def)
	a.segs[a.values[def.value].segs.start].from = def.at
	t.other = 0
}

// traceFixed follows fixed registers along ties, forwards and backwards.
func (a *Allocator) traceFixed() {
	valueOf := func(r int32) *value { return &a.values[a.refs[r].value] }
	for i := range a.refs {
		if r := &a.refs[i]; r.partner < 0 && r.kind == refSource {
			a.values[r.value].goal = uint8(-r.partner)
		} else if r.kind == refFixedDef {
			a.values[r.value].origin = uint8(-r.partner)
		}
	}
	for _, t := range a.ties {
		source := valueOf(t.use)
		isLastUse := source.uses == 1 || source.far == 0 && source.end <= a.refs[t.def].at+1
		if t.other == 0 && isLastUse || valueOf(t.other).origin != 0 {
			valueOf(t.def).origin = valueOf(t.use).origin
		}
	}
	for _, t := range slices.Backward(a.ties) {
		if goal := valueOf(t.def).goal; goal != 0 {
			valueOf(t.use).goal, valueOf(t.other).goal = goal, goal
		}
	}
}

// preferred orders the operands of a commuting tie. One that comes from another fixed register
// than the result goes to needs a move; if both do, the older is likelier to be moved anyway.
func (a *Allocator) preferred(t tie) (first, second int32) {
	first, second = a.refs[t.use].value, a.refs[t.other].value
	goal := a.values[a.refs[t.def].value].goal
	moves := func(v int32) bool { return a.values[v].origin != 0 && a.values[v].origin != goal }
	if goal != 0 && moves(first) && (!moves(second) || a.values[second].def < a.values[first].def) ||
		goal != 0 && a.values[first].origin == 0 && a.values[second].origin == goal {
		return second, first
	}
	return first, second
}

func (a *Allocator) mergeByFrequency() {
	if len(a.ties) > 0 {
		a.traceFixed()
	}
	keys := a.keys[:0]
	key := func(freq float32, i int) uint64 { return uint64(math.Float32bits(freq))<<32 | uint64(i) }
	for i, t := range a.ties {
		freq := a.refs[t.def].freq
		if t.other != 0 {
			freq *= 0.9 // it has two chances
		}
		keys = append(keys, key(freq, i))
	}
	for i, l := range a.links {
		keys = append(keys, key(1.5*l.freq, len(a.ties)+i)) // a move on an edge may cost a jump too
	}
	slices.Sort(keys)
	a.keys = keys
	a.table.reset()
	for _, key := range slices.Backward(keys) {
		a.f.Poll.Step()
		i := int(uint32(key))
		if i >= len(a.ties) {
			l := &a.links[i-len(a.ties)]
			a.merge(l.arg, l.param)
			continue
		}
		t := a.ties[i]
		def := a.refs[t.def].value
		if t.other == 0 {
			a.merge(a.refs[t.use].value, def)
		} else if first, second := a.preferred(t); a.values[second].web != a.webOf(t.def) && !a.merge(first, def) {
			a.merge(second, def)
		}
	}
}

// merge joins the webs of a move's two values if it can, and reports whether they are now one.
func (a *Allocator) merge(from, to int32) bool {
	source := &a.values[from]
	x, y := source.web, a.values[to].web
	if x == y {
		return true
	}
	if source.segs.len() == 0 || a.values[to].segs.len() == 0 {
		return false
	}
	// A web cannot be recomputed, so a constant joins one only if it is made just for this move.
	if source.remat != 0 && (source.cheap || source.uses > 1 || source.far != 0) {
		return false
	}
	if a.webs[x].size < a.webs[y].size {
		x, y = y, x
	}
	large, small := &a.webs[x], &a.webs[y]
	narrow, ok := a.narrower(large.class, small.class)
	if !ok || large.from < small.to && small.from < large.to && a.overlap(x, y) {
		return false
	}
	source.remat = 0
	for v := y; v != 0; v = a.values[v].next {
		a.values[v].web = x
	}
	a.values[large.last].next = y
	if large.unlisted == 0 {
		large.unlisted = y
	}
	large.from, large.to = min(large.from, small.from), max(large.to, small.to)
	large.last, large.class = small.last, narrow
	large.segs, large.size = large.segs+small.segs, large.size+small.size
	return true
}

// narrower returns the class whose registers are in both, if there is one.
func (a *Allocator) narrower(x, y mir.ClassID) (mir.ClassID, bool) {
	if a.classes[x].units&^a.classes[y].units == 0 {
		return x, true
	}
	return y, a.classes[y].units&^a.classes[x].units == 0
}

// overlap tests two webs in time that depends only on the smaller.
func (a *Allocator) overlap(large, small int32) bool {
	if int64(a.webs[large].segs)*int64(a.webs[small].segs) <= fewPairs {
		return a.overlapByPairs(large, small)
	}
	if a.fuel -= int(a.webs[small].size); a.fuel < 0 {
		return true
	}
	for w := &a.webs[large]; w.unlisted != 0; w.unlisted = a.values[w.unlisted].next {
		for _, seg := range a.segsIn(a.values[w.unlisted].segs) {
			for p := seg.from; p < seg.to; p = p | 63 + 1 {
				a.table.add(large, p>>6, wordMask(p, seg.to))
				a.fuel -= 4
			}
		}
	}
	for v := small; v != 0; v = a.values[v].next {
		for _, seg := range a.segsIn(a.values[v].segs) {
			for p := seg.from; p < seg.to; p = p | 63 + 1 {
				if a.table.entry(large, p>>6).mask&wordMask(p, seg.to) != 0 {
					return true
				}
			}
		}
	}
	return false
}

// fewPairs is the most pairs of segments that are quicker to compare than to put in the table.
const fewPairs = 24

func (a *Allocator) overlapByPairs(x, y int32) bool {
	for v := x; v != 0; v = a.values[v].next {
		for _, s := range a.segsIn(a.values[v].segs) {
			for w := y; w != 0; w = a.values[w].next {
				for _, t := range a.segsIn(a.values[w].segs) {
					if max(s.from, t.from) < min(s.to, t.to) {
						return true
					}
				}
			}
		}
	}
	return false
}

// wordTable is an open-addressed map from a web and a word of 64 points to the points at which the web is live.
type wordTable struct {
	entries, spare []wordEntry
	count          int
}

type wordEntry struct {
	web, word int32
	mask      uint64
}

func (t *wordTable) reset() { t.entries, t.count = flat.Zeroed(t.entries, 64), 0 }

// entry returns the entry with that key, or the empty one where it belongs.
func (t *wordTable) entry(web, word int32) *wordEntry {
	for i := int((uint64(web)<<24 ^ uint64(word)) * 0x9e3779b97f4a7c15 >> 33); ; i++ {
		if e := &t.entries[i&(len(t.entries)-1)]; e.web == 0 || e.web == web && e.word == word {
			return e
		}
	}
}

func (t *wordTable) add(web, word int32, mask uint64) {
	e := t.entry(web, word)
	if e.web == 0 {
		e.web, e.word = web, word
		t.count++
	}
	if e.mask |= mask; 2*t.count > len(t.entries) {
		t.spare = append(t.spare[:0], t.entries...)
		t.entries = flat.Zeroed(t.entries, 4*len(t.spare))
		for _, old := range t.spare {
			if old.web != 0 {
				*t.entry(old.web, old.word) = old
			}
		}
	}
}
