package regalloc

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// A bundle is a set of block starts and block ends that edges join. A web is in one
// place all through a bundle, so a region is chosen as a set of bundles: the set that
// saves the most loads and stores, given where one register is taken.
type regions struct {
	bundleOf sets    // 2*block for its start, and 1 more for its end; empty until needed
	nodeOf   []int32 // for each bundle, 1 + its node in the network; all 0 between uses
	bundles  []int32 // for each node

	parts      []part
	net, best  network
	components sets
	inside     []interval
	outside    []interval
}

// part is an unbroken stretch of a range within one block.
type part struct {
	from, to point
	block    int32
	in, out  int32 // the nodes at its ends, or noNode for an end inside the block
	refs     span  // without those on edges

	load, store       int64 // what one costs here
	inEdges, outEdges int64 // the gain of a register for the moves on edges
	taken             mir.Units
	lastStart         point // of the last reference at which a range can start, or -1
	defines           bool
	inLoop            bool // it is in a loop that has references and is worth a range of its own
}

const noNode = -1

// aroundLoops stands for a register that is free in just the loops that have references.
const aroundLoops = mir.NoReg

func (a *Allocator) findBundles() {
	if len(a.bundleOf) > 0 {
		return
	}
	a.bundleOf.reset(2 * len(a.blocks))
	a.nodeOf = flat.Zeroed(a.nodeOf, len(a.bundleOf))
	for b := range int32(len(a.blocks)) {
		for _, p := range a.predsOf(b) {
			a.bundleOf.join(2*p+1, 2*b)
		}
	}
	for i := range a.bundleOf {
		a.bundleOf[i] = a.bundleOf[a.bundleOf[i]]
	}
}

// nodeAt returns the node of a block's start or end. forgetNodes ends the numbering.
func (a *Allocator) nodeAt(boundary int32) int32 {
	bundle := a.bundleOf[boundary]
	if a.nodeOf[bundle] == 0 {
		a.bundles = append(a.bundles, bundle)
		a.nodeOf[bundle] = int32(len(a.bundles))
	}
	return a.nodeOf[bundle] - 1
}

func (a *Allocator) forgetNodes() (count int) {
	for _, bundle := range a.bundles {
		a.nodeOf[bundle] = 0
	}
	count, a.bundles = len(a.bundles), a.bundles[:0]
	return count
}

// moveCost is the cost of an instruction that runs so often, with something for its size.
func (a *Allocator) moveCost(freq float32) int64 {
	if a.f.OptSize {
		return int64(64*freq) + 1024
	}
	return int64(1024*freq) + 16
}

// The search for a region takes time for each block of a range, and gains at most a load for each reference.
// It is made only if that promises this much, for a whole web and for a part of one.
var leastPromise = [maxRounds]int64{128, 4096}

// promise returns the most that a region could gain for each block of a range.
func (a *Allocator) promise(r *liveRange) int64 {
	blocks, last := int32(0), int32(-1)
	for _, seg := range a.segsIn(r.segs) {
		first := max(a.blockAt(seg.from), last+1)
		last = a.blockAt(seg.to - 1)
		blocks += last + 1 - first
	}
	refs := r.refs.len()
	return a.moveCost(r.freq/float32(refs)) * int64(refs) / int64(blocks)
}

// splitByRegion splits off the best region, and reports whether any gains something.
func (a *Allocator) splitByRegion(id int32) bool {
	r := &a.ranges[id]
	if a.promise(r) < leastPromise[r.rounds] {
		return false
	}
	a.findBundles()
	a.findParts(r)
	nodes := a.forgetNodes()
	var best int64
	chosen := aroundLoops
	try := func(reg mir.Reg, handicap int64) {
		a.buildNetwork(r, reg, nodes)
		gain, work := a.net.solve()
		if a.fuel -= work + len(a.parts); gain-gain*handicap/16 > best {
			best, chosen, a.net, a.best = gain, reg, a.best, a.net
		}
	}
	if reg := a.candidate(r); reg != mir.NoReg {
		try(reg, 0)
	}
	// A loop's own range is heavier than the whole, so it may evict what the whole could not.
	depth, hasLoops := a.markLoops(r)
	if hasLoops {
		try(aroundLoops, 3)
	}
	if best == 0 {
		return false
	}
	if r.rounds++; chosen == aroundLoops {
		r.depth = depth
	}
	a.cutRegion(id, chosen)
	return true
}

func (a *Allocator) findParts(r *liveRange) {
	parts, segs, next := flat.Emptied(a.parts, len(a.blocks)), a.segsIn(r.segs), r.refs.start
	units, defFreq := a.classes[r.class].units&a.paid, a.webs[r.web].defFreq
	for i := 0; i < len(segs); i++ {
		from := segs[i].from
		for i+1 < len(segs) && segs[i+1].from == segs[i].to {
			i++
		}
		for index, to := a.blockAt(from), segs[i].to; from < to; index++ {
			b := &a.blocks[index]
			parts = append(parts, part{})
			p := &parts[len(parts)-1]
			p.from, p.to, p.block, p.in, p.out = from, min(to, b.end), index, noNode, noNode
			if p.from == b.start {
				p.in = a.nodeAt(2 * index)
			}
			if p.to == b.end {
				p.out = a.nodeAt(2*index + 1)
			}
			if p.load = a.moveCost(b.freq); a.values[r.web].remat == 0 {
				p.store = a.moveCost(min(b.freq, defFreq)) / 2
			}
			p.taken = a.takenIn(units, p.from, p.to)
			next, from = a.takeRefs(p, span{next, r.refs.end}), p.to
		}
	}
	a.parts, a.fuel = parts, a.fuel-4*len(parts)
}

// takeRefs gives a part its share from the start of a list, and returns where the rest starts.
func (a *Allocator) takeRefs(p *part, list span) int32 {
	i := list.start
	for p.refs, p.lastStart = (span{i, i}), -1; i < list.end; i++ {
		ref := &a.refs[a.refLists[i]]
		switch {
		case ref.at >= p.to:
			return i
		case ref.kind != refEdge:
			p.refs.end, p.defines = i+1, p.defines || ref.kind.defines()
			if ref.kind != refSource {
				p.lastStart = ref.at
			}
		case ref.at&1 == 0:
			p.refs, p.inEdges = span{i + 1, i + 1}, p.inEdges+a.moveCost(ref.freq)/2
		default:
			p.outEdges += a.moveCost(ref.freq) / 2
		}
	}
	return i
}

// candidate returns the register that seems least in the way, or NoReg.
func (a *Allocator) candidate(r *liveRange) (best mir.Reg) {
	var harm [64]int64
	most := a.moveCost(r.freq / float32(r.refs.len()))
	for i := range a.parts {
		p := &a.parts[i]
		cost := 2 * p.load
		if p.refs.len() == 0 {
			cost = min(p.load, most) // a region can go round it
		}
		for units := p.taken; units != 0; units &= units - 1 {
			harm[firstUnit(units)] += cost
		}
	}
	var least int64
	for _, reg := range a.classes[r.class].order {
		var h int64
		for units := a.unitsOf[reg]; units != 0; units &= units - 1 {
			h = max(h, harm[firstUnit(units)])
		}
		if a.unitsOf[reg]&^a.paid == 0 && (best == mir.NoReg || h < least) {
			best, least = reg, h
		}
	}
	return best
}

// markLoops marks the loops that have references, at the first depth that does not hold the whole range.
func (a *Allocator) markLoops(r *liveRange) (depth uint16, any bool) {
	depth = a.blocks[a.parts[0].block].depth
	for i := range a.parts {
		depth = min(depth, a.blocks[a.parts[i].block].depth)
	}
	depth = max(depth, r.depth) + 1
	for i := 0; i < len(a.parts); i++ {
		start, hasRefs := i, false
		for ; i < len(a.parts) && a.blocks[a.parts[i].block].depth >= depth; i++ {
			hasRefs = hasRefs || a.parts[i].refs.len() > 0
		}
		for j := start; j < i && hasRefs; j++ {
			a.parts[j].inLoop, any = true, true
		}
	}
	return depth, any
}

// obstacle returns the stretch of a part from where the register is first taken to where it last is.
func (a *Allocator) obstacle(p *part, reg mir.Reg) (first, after point, free bool) {
	switch {
	case reg == aroundLoops && !p.inLoop:
		b := &a.blocks[p.block]
		return b.start + 2, b.end - 2, false
	case p.taken&a.unitsOf[reg] == 0:
		return p.to, p.from, true
	}
	first, after = a.conflicts(a.unitsOf[reg], p.from, p.to)
	return first, after, false
}

// buildNetwork states what it gains to be in reg at each bundle, rather than in memory.
func (a *Allocator) buildNetwork(r *liveRange, reg mir.Reg, nodes int) {
	n := &a.net
	n.reset(nodes)
	for i := range a.parts {
		p := &a.parts[i]
		first, after, free := a.obstacle(p, reg)
		through := free && p.in != noNode && p.out != noNode && !p.defines
		if through && p.lastStart < 0 {
			n.connect(p.in, p.out, p.store, p.load)
		} else if through {
			n.connect(p.in, p.out, p.store, 0)
		}
		if p.in != noNode {
			gain := &n.nodes[p.in].gain
			switch *gain += p.inEdges; {
			case first < p.from+2:
				*gain = forbidden
			case p.refs.len() == 0 || a.refs[a.refLists[p.refs.start]].end() > first:
				if !through {
					*gain -= p.store
				}
			case p.refs.len() == 1 && !a.refs[a.refLists[p.refs.start]].kind.needsRegister():
				*gain += p.load / 2
			default:
				*gain += p.load
			}
		}
		if p.out != noNode {
			gain := &n.nodes[p.out].gain
			switch *gain += p.outEdges; {
			case !free && after > p.to-2:
				*gain = forbidden
			case through:
			case p.lastStart < after, p.defines && p.refs.len() == 1 && a.values[r.web].remat != 0:
				*gain -= p.load
			case p.defines:
				*gain += p.store
			}
		}
	}
}

// cutRegion makes a range of each connected piece of the best region, and one of the rest.
func (a *Allocator) cutRegion(id int32, reg mir.Reg) {
	a.components.reset(len(a.best.nodes))
	a.inside, a.outside = a.inside[:0], a.outside[:0]
	for i := range a.parts {
		a.cutPart(&a.parts[i], reg)
	}
	inside := a.inside
	for i := range inside {
		inside[i].group = a.components.find(inside[i].group)
	}
	slices.SortFunc(inside, func(x, y interval) int { return cmp.Or(int(x.group-y.group), int(x.from-y.from)) })
	for len(inside) > 0 {
		n, rest := 1, inside[1:]
		for ; len(rest) > 0 && rest[0].group == inside[0].group; rest = rest[1:] {
			n = len(appendInterval(inside[:n], rest[0]))
		}
		a.enqueue(a.extract(id, inside[:n]))
		inside = rest
	}
	if len(a.outside) == 0 {
		return
	}
	// Only the rest of a whole web is sure to start and end in a register, so that another would save loads.
	whole := a.ranges[id].rounds == 1 && a.values[a.ranges[id].web].remat == 0
	rest := a.extract(id, a.outside)
	a.ranges[rest].deferred, a.ranges[rest].scattered = true, !whole
	a.enqueue(rest)
}

func appendInterval(list []interval, in interval) []interval {
	if n := len(list); n > 0 && list[n-1].to == in.from && list[n-1].group == in.group {
		list[n-1].to = in.to
		return list
	}
	return append(list, in)
}

// cutPart keeps the region's register from a part's start to the last reference before
// the obstacle, and from the first reference after it to the part's end.
func (a *Allocator) cutPart(p *part, reg mir.Reg) {
	in, out := p.in != noNode && a.best.contains(p.in), p.out != noNode && a.best.contains(p.out)
	head, tail := p.from, p.to
	if in || out {
		first, after, free := a.obstacle(p, reg)
		if in && out && free {
			a.components.join(p.in, p.out)
			a.inside = appendInterval(a.inside, interval{p.from, p.to, a.components.find(p.in)})
			return
		}
		refs := a.refsIn(p.refs)
		if in {
			if p.out != noNode {
				first = min(first, p.to-2) // the last step belongs with the bundle, for no move can follow it
			}
			for head += 2; len(refs) > 0 && a.refs[refs[0]].end() <= first; refs = refs[1:] {
				head = max(head, a.refs[refs[0]].end())
			}
			if head&1 != 0 && head < min(first, p.to) && (len(refs) == 0 || a.refs[refs[0]].at > head) {
				head++
			}
			a.inside = appendInterval(a.inside, interval{p.from, head, a.components.find(p.in)})
		}
		if out {
			for len(refs) > 0 && (a.refs[refs[0]].at < after || a.refs[refs[0]].kind == refSource) {
				refs = refs[1:]
			}
			if tail = max(p.to-2, p.from); len(refs) > 0 {
				tail = min(tail, a.refs[refs[0]].at)
			}
			a.inside = append(a.inside, interval{tail, p.to, a.components.find(p.out)})
		}
		if in && head&1 != 0 && (head == p.to || !a.bornAt(p, head)) {
			head++
		}
	}
	if head < tail {
		a.outside = appendInterval(a.outside, interval{from: head, to: tail})
	}
}

// bornAt reports whether one of a part's references defines a value at that point.
func (a *Allocator) bornAt(p *part, at point) bool {
	refs := a.refsIn(p.refs)
	i := a.refsBefore(refs, at)
	return i < len(refs) && a.refs[refs[i]].at == at && a.refs[refs[i]].kind.defines()
}
