package build

import (
	"cmp"
	"math"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// keyRange is a run of keys that lead to one block.
type keyRange struct {
	low, high int64
	to        mir.BlockID
	weight    float32
}

type clusterKind uint8

const (
	oneRange clusterKind = iota
	jumpTable
	bitTests
)

// cluster is some neighbouring ranges that are told apart together.
type cluster struct {
	kind      clusterKind
	ranges    []keyRange
	low, high int64
	weight    float32
}

// switchState is the switch that is being built.
type switchState struct {
	key       ir.Value
	keyType   dag.Type // which is at least 32 bits wide
	otherwise mir.BlockID
	missRate  float32 // the weight of the default
	total     bool    // the default is never taken
	ranges    []keyRange
	clusters  []cluster
	targets   []keyRange // of a jump table, or of bit tests
}

const (
	minTableRanges   = 4
	maxSparseness    = 10 // entries for each key that has a case
	maxSparsenessOs  = 3
	maxTableEntries  = 1 << 20
	maxLookahead     = 64 // ranges past the last that kept a table dense
	maxBitTests      = 3
	maxLinearCompare = 3
)

func (b *Builder) lowerSwitch(in *ir.Inst) {
	s, args, succs := &b.switches, b.f.Args(in), b.f.Successors(b.irBlock)
	t := b.scalarType(b.f.Def(args[0]).Type)
	s.key, s.keyType, s.otherwise = args[0], max(t, dag.I32), mir.BlockID(succs[0].To)
	if t > dag.I64 {
		b.wideSwitch(args, succs)
		return
	}
	if t > dag.I32 {
		s.keyType = dag.I64
	}
	s.total, s.missRate = b.f.Insts[b.f.Blocks[s.otherwise].Insts.Start].Op == ir.Unreachable, float32(max(succs[0].Weight, 1))
	s.ranges = s.ranges[:0]
	for i, succ := range succs[1:] {
		k := s.keyType.Wrap(b.f.Def(args[i+1]).Imm & int64(t.Mask()))
		if mir.BlockID(succ.To) != s.otherwise {
			s.ranges = append(s.ranges, keyRange{k, k, mir.BlockID(succ.To), float32(max(succ.Weight, 1))})
		}
	}
	if len(s.ranges) == 0 {
		b.jump(s.otherwise)
		return
	}
	s.mergeRanges()
	b.findClusters()
	low, high := int64(-1)<<(s.keyType-1), int64(s.keyType.Mask()>>1)
	if known := b.g.At(b.switchKey()).Known; known.Zeros>>(s.keyType-1) != 0 {
		low, high = 0, int64(^known.Zeros&s.keyType.Mask())
	}
	b.search(s.clusters, low, high, s.missRate)
}

func (b *Builder) wideSwitch(args []ir.Value, succs []ir.Succ) {
	for i, succ := range succs[1:] {
		next := b.newBlock()
		b.branch(b.g.SetCC(b.scalar(args[0]), b.scalar(args[i+1]), cond.EQ), mir.BlockID(succ.To), next, 0)
		b.begin(next)
	}
	b.jump(b.switches.otherwise)
}

func (b *Builder) switchKey() dag.SDValue {
	return b.g.Unary(dag.ZExt, b.switches.keyType, b.scalar(b.switches.key))
}

func (s *switchState) mergeRanges() {
	slices.SortFunc(s.ranges, func(x, y keyRange) int { return cmp.Compare(x.low, y.low) })
	merged := s.ranges[:1]
	for _, r := range s.ranges[1:] {
		if last := &merged[len(merged)-1]; last.to == r.to && last.high+1 == r.low {
			last.high, last.weight = r.high, last.weight+r.weight
		} else {
			merged = append(merged, r)
		}
	}
	s.ranges = merged
}

// findClusters takes from the left, each time, the longest run that suits a jump table or bit tests.
func (b *Builder) findClusters() {
	s := &b.switches
	s.clusters = s.clusters[:0]
	for rest := s.ranges; len(rest) > 0; {
		kind, n := oneRange, 1
		if dense := b.denseRun(rest); dense >= minTableRanges && b.sig.Attrs&ir.NoJumpTables == 0 {
			kind, n = jumpTable, dense
		}
		if tested := b.bitTestRun(rest); tested >= n {
			kind, n = bitTests, tested
		}
		c := cluster{kind: kind, ranges: rest[:n], low: rest[0].low, high: rest[n-1].high}
		for _, r := range c.ranges {
			c.weight += r.weight
		}
		s.clusters, rest = append(s.clusters, c), rest[n:]
	}
}

func (b *Builder) denseRun(ranges []keyRange) int {
	best, keys, sparseness := 0, uint64(0), uint64(maxSparseness)
	if b.out.OptSize {
		sparseness = maxSparsenessOs
	}
	for i, r := range ranges {
		span := uint64(r.high - ranges[0].low)
		if span >= cmp.Or(b.out.Target.MaxTableEntries, maxTableEntries) || i > best+maxLookahead {
			break
		}
		if keys += uint64(r.high-r.low) + 1; span < keys*sparseness {
			best = i + 1
		}
	}
	return best
}

// bitTestRun returns how many ranges fit the bits of a word and lead to so few blocks that masks beat comparisons.
func (b *Builder) bitTestRun(ranges []keyRange) int {
	var targets [maxBitTests]mir.BlockID
	best, numTargets, compares := 0, 0, 0
	for i, r := range ranges {
		if uint64(r.high-ranges[0].low) >= uint64(b.Word) {
			break
		}
		if !slices.Contains(targets[:numTargets], r.to) {
			if numTargets == maxBitTests {
				break
			}
			targets[numTargets] = r.to
			numTargets++
		}
		if compares += 1 + int(min(r.high-r.low, 1)); i > 0 && compares >= [...]int{3, 5, 6}[numTargets-1] {
			best = i + 1
		}
	}
	return best
}

// search sends a key, which lies from low to high, to its cluster.
func (b *Builder) search(clusters []cluster, low, high int64, missRate float32) {
	s, left := &b.switches, missRate
	for _, c := range clusters {
		left += c.weight
	}
	if len(clusters) > maxLinearCompare {
		half, below := len(clusters)/2, missRate/2
		for _, c := range clusters[:half] {
			below += c.weight
		}
		pivot, lower, upper := clusters[half].low, b.newBlock(), b.newBlock()
		b.branch(b.g.SetCC(b.switchKey(), b.g.Const(s.keyType, pivot), cond.SLT), lower, upper, below/left)
		b.begin(lower)
		b.search(clusters[:half], low, min(high, pivot-1), missRate/2)
		b.begin(upper)
		b.search(clusters[half:], max(low, pivot), high, missRate/2)
		return
	}
	slices.SortStableFunc(clusters, func(x, y cluster) int { return cmp.Compare(y.weight, x.weight) })
	for i := range clusters {
		c, miss, isLast := &clusters[i], s.otherwise, i == len(clusters)-1
		if !isLast {
			miss = b.newBlock()
		}
		b.testCluster(c, miss, isLast && (s.total || c.low <= low && high <= c.high), c.weight/left)
		if left -= c.weight; !isLast {
			b.begin(miss)
		}
	}
}

// testCluster sends a key on to miss unless it lies within c. If certain, it does lie there.
func (b *Builder) testCluster(c *cluster, miss mir.BlockID, certain bool, prob float32) {
	g, s, key := b.g, &b.switches, b.switchKey()
	prob = min(max(prob, 0.001), 0.999)
	hit, base := c.ranges[0].to, c.low
	if c.kind == bitTests && c.low > 0 && c.high < int64(b.Word) && miss == s.otherwise {
		base = 0
	}
	index := b.offset(key, -base)
	test := g.SetCC(index, g.Const(s.keyType, c.high-base), cond.ULE)
	switch {
	case c.kind == oneRange && certain:
		b.jump(hit)
		return
	case c.low == c.high:
		b.branch(g.SetCC(key, g.Const(s.keyType, c.low), cond.EQ), hit, miss, prob)
		return
	case c.kind == oneRange:
		b.branch(test, hit, miss, prob)
		return
	}
	saved := b.export(index)
	if !certain {
		hit = b.newBlock()
		b.branch(test, hit, miss, prob)
		b.begin(hit)
		index, _ = b.imported(s.keyType, saved)
	}
	if c.kind == jumpTable {
		b.jumpThroughTable(c, g.Unary(dag.ZExt, b.Word, index))
	} else {
		b.testBits(c, base, index, saved)
	}
}

// listTargets sets s.targets to the blocks that a cluster leads to, and numbers each in its blockState.
func (b *Builder) listTargets(c *cluster) {
	s := &b.switches
	for _, t := range s.targets {
		b.blocks[t.to].successor = 0
	}
	s.targets = s.targets[:0]
	for _, r := range c.ranges {
		b.targetFor(r.to).weight += r.weight
	}
}

func (b *Builder) targetFor(to mir.BlockID) *keyRange {
	s, number := &b.switches, &b.blocks[to].successor
	if *number == 0 {
		s.targets = append(s.targets, keyRange{to: to})
		*number = int32(len(s.targets))
	}
	return &s.targets[*number-1]
}

func (b *Builder) testBits(c *cluster, base int64, index dag.SDValue, saved int32) {
	g, s, t, left := b.g, &b.switches, dag.I32, c.weight+b.switches.missRate
	if c.high-base >= 32 {
		t = b.Word
	}
	b.listTargets(c)
	for i, target := range s.targets {
		mask, miss, isLast := int64(0), s.otherwise, i == len(s.targets)-1
		if isLast && s.total {
			b.jump(target.to)
			return
		}
		for _, r := range c.ranges {
			if r.to == target.to {
				mask |= int64(dag.LowMask(int(r.high-r.low)+1)) << (r.low - base)
			}
		}
		if !isLast {
			miss = b.newBlock()
		}
		bit := g.WithConst(dag.And, g.Binary(dag.Shl, g.Const(t, 1), g.Unary(dag.ZExt, t, index)), mask)
		b.branch(g.SetCC(bit, g.Const(t, 0), cond.NE), target.to, miss, min(target.weight/left, 0.999))
		if left -= target.weight; !isLast {
			b.begin(miss)
			index, _ = b.imported(s.keyType, saved)
		}
	}
}

func (b *Builder) jumpThroughTable(c *cluster, index dag.SDValue) {
	s, out := &b.switches, b.out
	b.listTargets(c)
	table, total := mir.Span{Start: int32(len(out.Cases)), Len: int32(c.high - c.low + 1)}, c.weight
	for _, r := range c.ranges {
		for n := int32(r.low - c.low); int32(len(out.Cases))-table.Start <= n+int32(r.high-r.low); {
			to := r.to
			if int32(len(out.Cases))-table.Start < n && !s.total {
				to = s.otherwise
				if hole := b.targetFor(to); hole.weight == 0 {
					hole.weight, total = s.missRate/2, total+s.missRate/2
				}
			}
			out.Cases = append(out.Cases, b.blocks[to].successor-1)
		}
	}
	if len(s.targets) == 1 {
		b.jump(s.targets[0].to)
		return
	}
	ref := mir.MakeRef(mir.RefTable, len(out.Tables))
	out.Tables = append(out.Tables, table)
	// A block that takes arguments gets one before it, so that only its own are computed.
	first := mir.BlockID(len(out.Blocks))
	for _, t := range s.targets {
		if out.Blocks[t.to].Params.Len != 0 {
			t.to = b.newBlock()
		}
		b.edge(t.to, max(t.weight/total, math.SmallestNonzeroFloat32))
	}
	b.effect(dag.SDNode{Op: dag.BrTable, Args: [3]dag.SDValue{b.TableOperand(b.g, ref, index)}, Ref: ref})
	b.end()
	for _, t := range s.targets {
		if out.Blocks[t.to].Params.Len != 0 {
			b.begin(first)
			b.jump(t.to)
			first++
		}
	}
}
