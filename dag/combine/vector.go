package combine

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
)

// vector returns something better than an operation on vectors, or 0.
func (c *Combiner) vector(v dag.SDValue) dag.SDValue {
	g := c.graph
	switch n := *g.At(v); n.Op {
	case dag.Shuffle:
		return c.shuffle(v)
	case dag.Extract:
		t := g.TypeOf(n.Args[0])
		size, lane := t.Lane().Bits()/8, int(g.At(n.Args[1]).Imm)
		if x := c.forBytes(n.Args[0], (1<<size-1)<<(size*lane), demandDepth); x != n.Args[0] {
			return g.Extract(x, lane)
		}
		return c.laneOfLoad(&n, lane)
	case dag.Bitcast:
		if load := *g.At(n.Args[0]); load.IsPlainLoad() && load.Uses <= 1 {
			load.Type = n.Type
			return g.Make(&load)
		}
		return 0
	case dag.Part:
		return c.half(n.Args[0], n.Type, int(n.Imm), demandDepth)
	}
	return c.afterOperation(v)
}

// laneOfLoad loads just the lane that is extracted from a vector with no other user, or returns 0.
func (c *Combiner) laneOfLoad(extract *dag.SDNode, lane int) dag.SDValue {
	load := *c.graph.At(extract.Args[0])
	if !load.IsPlainLoad() || load.Uses > 1 {
		return 0
	}
	t := load.Type.Lane()
	if t < dag.I32 {
		load.Op = dag.ZLoad8 + dag.Op(t/dag.I16)
	}
	return c.graph.PartOfLoad(load, extract.Type, lane*t.Bits()/8)
}

// byteSet has a bit for each byte of a vector.
type byteSet uint32

// widened returns the set with every byte of each lane that it touches.
func (s byteSet) widened(size int) byteSet {
	for lane := byteSet(1)<<size - 1; lane != 0; lane <<= size {
		if s&lane != 0 {
			s |= lane
		}
	}
	return s
}

// demandDepth is how far the search for unused lanes goes.
const demandDepth = 3

// forBytes returns a vector of v's type that has the same demanded bytes, and is simpler if it can be.
func (c *Combiner) forBytes(v dag.SDValue, demanded byteSet, depth int) dag.SDValue {
	g, n := c.graph, *c.graph.At(v)
	size := n.Type.Lane().Bits() / 8
	switch {
	case depth == 0 || !n.Type.IsVector():
	case n.Op == dag.Bitcast && n.Uses <= 1:
		return g.As(n.Type, c.forBytes(n.Args[0], demanded, depth))
	case n.Op == dag.Insert && demanded>>(size*int(g.At(n.Args[2]).Imm))&(1<<size-1) == 0:
		return c.forBytes(n.Args[0], demanded, depth-1)
	case n.Op == dag.Splat && demanded>>size == 0 && n.Uses <= 1:
		return g.Unary(dag.ToVector, n.Type, n.Args[0])
	case n.Op == dag.Shuffle:
		mask := g.MaskOf(v)
		for i := range mask.Size {
			if demanded>>i&1 == 0 {
				mask.From[i] = dag.AnyByte
			}
		}
		if w := g.Shuffle(n.Type, n.Args[0], n.Args[1], mask); g.At(w).Op != dag.Shuffle || w < v && w == g.BeneathCasts(n.Args[0]) {
			return w
		}
	case n.Uses <= 1 && n.IsLanewise(g):
		old := n.Args
		for i, arg := range old {
			n.Args[i] = c.forBytes(arg, demanded.widened(size), depth-1)
		}
		if n.Promises = 0; n.Args != old {
			return g.Make(&n)
		}
	}
	return v
}

// half computes just one half of a vector that nothing else uses, or returns 0.
func (c *Combiner) half(v dag.SDValue, t dag.Type, which, depth int) dag.SDValue {
	g, n := c.graph, *c.graph.At(v)
	narrow := t.WithLanes(n.Type.Lane())
	switch {
	case n.Uses > 1 || depth == 0:
		return 0
	case n.IsPlainLoad():
		return c.graph.PartOfLoad(n, t, which*t.Bits()/8)
	case n.Op == dag.Shuffle:
		return c.halfOfShuffle(v, t, which)
	case !n.IsLanewise(g) || which != 0 || !c.applier.Setting.Natives.Has(n.Op, narrow, t.WithLanes(g.TypeOf(n.Args[0]).Lane())) && n.Op != dag.Blend:
		return 0
	}
	for i, arg := range n.Args {
		if from := g.TypeOf(arg); from.IsVector() {
			from = t.WithLanes(from.Lane())
			if n.Args[i] = c.half(g.BeneathCasts(arg), from, which, depth-1); n.Args[i] == 0 || g.At(arg).Uses > 1 {
				n.Args[i] = g.Part(from, arg, which)
			}
		}
	}
	n.Type = narrow
	return g.As(t, g.Make(&n))
}

// halfOfShuffle is half for a shuffle, if that half of it comes from no more than two halves.
func (c *Combiner) halfOfShuffle(v dag.SDValue, t dag.Type, which int) dag.SDValue {
	g, whole, mask := c.graph, c.graph.MaskOf(v), dag.NewMask(t.Bits()/8)
	var sources [2]dag.SDValue
	for i, from := range whole.From[which*mask.Size:][:mask.Size] {
		if from == dag.AnyByte {
			continue
		}
		source := g.Part(t, g.At(v).Args[int(from)/whole.Size], int(from)/mask.Size%2)
		place := slices.IndexFunc(sources[:], func(s dag.SDValue) bool { return s == source || s == 0 })
		if place < 0 {
			return 0
		}
		sources[place], mask.From[i] = source, int8(place*mask.Size+int(from)%mask.Size)
	}
	if sources[0] == 0 {
		return g.Undef(t)
	}
	return g.Shuffle(t, sources[0], sources[1], mask)
}
