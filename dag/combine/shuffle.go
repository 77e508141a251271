package combine

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/patterns"
)

// Shuffles are folded in Go, since rules cannot compute with masks.

// MergeShuffles is Run for a graph whose operations are legal. It makes only shuffles.
func (c *Combiner) MergeShuffles(a *patterns.Applier) {
	c.applier, c.graph = a, a.Graph
	c.graph.Sweep((*shuffleMerger)(c))
}

type shuffleMerger Combiner

func (m *shuffleMerger) Rewrite(v dag.SDValue) dag.SDValue {
	if m.graph.At(v).Op != dag.Shuffle {
		return v
	}
	mask := m.graph.MaskOf(v)
	return cmp.Or((*Combiner)(m).merged(v, &mask), v)
}

// shuffle returns something better than the Shuffle v, or 0.
func (c *Combiner) shuffle(v dag.SDValue) dag.SDValue {
	g := c.graph
	n, mask := *g.At(v), g.MaskOf(v)
	var demanded [2]byteSet
	for _, from := range mask.From[:mask.Size] {
		if from != dag.AnyByte {
			demanded[int(from)/mask.Size] |= 1 << (int(from) % mask.Size)
		}
	}
	x, y := c.forBytes(n.Args[0], demanded[0], demandDepth), c.forBytes(n.Args[1], demanded[1], demandDepth)
	if x != n.Args[0] || y != n.Args[1] {
		return g.Shuffle(n.Type, x, y, mask)
	}
	for _, fold := range [...]func(*Combiner, dag.SDValue, *dag.Mask) dag.SDValue{
		(*Combiner).ofScalar, (*Combiner).merged, (*Combiner).beforeOperation, (*Combiner).ofConstantOperands,
	} {
		if w := fold(c, v, &mask); w != 0 && w != v {
			return w
		}
	}
	return 0
}

// ofScalar folds a shuffle that only repeats a scalar.
func (c *Combiner) ofScalar(v dag.SDValue, mask *dag.Mask) dag.SDValue {
	g := c.graph
	x := *g.At(g.At(v).Args[0])
	if x.Op == dag.Pair && x.Uses <= 1 {
		x = *g.At(x.Args[0])
	}
	size := x.Type.Lane().Bits() / 8
	for i, from := range mask.From[:mask.Size] {
		if x.Op != dag.ToVector || from != dag.AnyByte && int(from) != i%size {
			return 0
		}
	}
	return g.As(g.TypeOf(v), g.Unary(dag.Splat, g.TypeOf(v).WithLanes(x.Type.Lane()), x.Args[0]))
}

// origin returns the vector and the byte of it that a byte of v is a copy of: v itself, if it is no copy.
func (c *Combiner) origin(v dag.SDValue, i int) (dag.SDValue, int) {
	g := c.graph
	n := g.At(v)
	size, lane, from := n.Type.Bits()/8, n.Type.Lane().Bits()/8, g.TypeOf(n.Args[0]).Lane().Bits()/8
	switch n.Op {
	case dag.Shuffle:
		mask := g.MaskOf(v)
		if mask.From[i] == dag.AnyByte {
			return 0, 0
		}
		return n.Args[int(mask.From[i])/size], int(mask.From[i]) % size
	case dag.Part:
		return n.Args[0], int(n.Imm)*size + i
	case dag.Pair:
		return n.Args[2*i/size], i % (size / 2)
	case dag.And:
		if kept, isConst := g.BytesOf(n.Args[1]); isConst && kept[i] == 0xff {
			return g.BeneathCasts(n.Args[0]), i
		} else if isConst && kept[i] == 0 {
			return g.Const(n.Type, 0), i
		}
	case dag.ZExt, dag.SExt:
		if i%lane < from {
			return g.BeneathCasts(n.Args[0]), i/lane*from + i%lane
		}
	}
	return v, i
}

// mergeDepth is how many copies merged looks through.
const mergeDepth = 2

// merged returns one shuffle for v and the shuffles that feed it, if that is no dearer.
func (c *Combiner) merged(v dag.SDValue, mask *dag.Mask) dag.SDValue {
	g, n := c.graph, *c.graph.At(v)
	isCopy := func(v dag.SDValue) bool {
		from, _ := c.origin(v, 0)
		return from != v
	}
	if !isCopy(n.Args[0]) && !isCopy(n.Args[1]) {
		return 0
	}
	for depth := mergeDepth; depth > 0; depth-- {
		// Either operand may be kept as it is.
		for _, through := range [...][2]bool{{true, true}, {true, false}, {false, true}} {
			w, saved := c.composed(&n, mask, through, depth)
			if w != 0 && w != v && (g.At(g.BeneathCasts(w)).Op != dag.Shuffle || c.cost(w) <= c.cost(v)+saved-c.ownCost(w, &n)) {
				return w
			}
		}
	}
	return 0
}

// ownCost is 1 if w keeps alive both an operand of n and what that was made from, which only makes more values live.
func (c *Combiner) ownCost(w dag.SDValue, n *dag.SDNode) int {
	for _, arg := range n.Args[:2] {
		if operand := c.graph.At(arg); operand.Uses > 1 && operand.Op == dag.Shuffle && !slices.Contains(c.graph.At(w).Args[:2], arg) {
			return 1
		}
	}
	return 0
}

// composed returns the shuffle n on the origins of its operands' bytes, and the cost of the shuffles that would then be unused.
func (c *Combiner) composed(n *dag.SDNode, mask *dag.Mask, through [2]bool, depth int) (w dag.SDValue, saved int) {
	g, result := c.graph, dag.NewMask(mask.Size)
	var sources [2]dag.SDValue
	for i, from := range mask.From[:mask.Size] {
		if from == dag.AnyByte {
			continue
		}
		which := int(from) / mask.Size
		source, at := n.Args[which], int(from)%mask.Size
		for step := 0; through[which] && step < depth && source != 0; step++ {
			source, at = c.origin(source, at)
		}
		if source == 0 || g.At(source).Op == dag.Undef {
			continue
		}
		place := slices.IndexFunc(sources[:], func(s dag.SDValue) bool { return s == source || s == 0 })
		if place < 0 || g.TypeOf(source).Bits() != n.Type.Bits() {
			return 0, 0
		}
		sources[place], result.From[i] = source, int8(place*mask.Size+at)
	}
	if sources[0] == 0 {
		return g.Undef(n.Type), 0
	}
	for _, arg := range n.Args[:2] {
		if g.At(arg).Uses <= 1 && !slices.Contains(sources[:], arg) && g.At(arg).Op != dag.Undef {
			saved += max(c.cost(arg), 1)
		}
	}
	return g.Shuffle(n.Type, sources[0], sources[1], result), saved
}

// cost returns how many instructions the target makes of v if it is a Shuffle, and else 0.
func (c *Combiner) cost(v dag.SDValue) int {
	g := c.graph
	if v = g.BeneathCasts(v); g.At(v).Op != dag.Shuffle {
		return 0
	}
	seen := append(make([]dag.SDValue, 0, 32), g.At(v).Args[:2]...)
	var count func(v dag.SDValue) int
	count = func(v dag.SDValue) int {
		n := *g.At(v)
		if !n.Type.IsVector() || n.Op == dag.Undef || slices.Contains(seen, v) {
			return 0
		}
		if seen = append(seen, v); n.Op == dag.Shuffle {
			return count(c.applier.Setting.Lower(g, v))
		}
		total := count(n.Args[0]) + count(n.Args[1]) + count(n.Args[2])
		if n.Op != dag.Bitcast {
			total++
		}
		return total
	}
	return count(v)
}

// beforeOperation shuffles the operands of two like operations, so that one does for both. It also shuffles the arms of a select of constants.
func (c *Combiner) beforeOperation(v dag.SDValue, mask *dag.Mask) dag.SDValue {
	g, n := c.graph, *c.graph.At(v)
	x, y := *g.At(n.Args[0]), *g.At(n.Args[1])
	switch {
	case x.Uses > 1:
	case x.Op == dag.Select && y.Op == dag.Undef && c.isConstant(x.Args[1]) && c.isConstant(x.Args[2]):
		return g.Select(x.Args[0], g.Shuffle(n.Type, x.Args[1], 0, *mask), g.Shuffle(n.Type, x.Args[2], 0, *mask))
	case y.Uses <= 1 && x.Op == y.Op && x.Type == y.Type && x.Args[1] == 0 && x.IsLanewise(g) && y.IsLanewise(g) &&
		g.TypeOf(x.Args[0]) == g.TypeOf(y.Args[0]) && mask.MovesLanes(x.Type.Lane().Bits()/8):
		return g.As(n.Type, g.Unary(x.Op, x.Type, c.Rewrite(g.Shuffle(g.TypeOf(x.Args[0]), x.Args[0], y.Args[0], *mask))))
	}
	return 0
}

func (c *Combiner) isConstant(v dag.SDValue) bool {
	return c.graph.At(v).Op == dag.Const || c.graph.At(v).Op == dag.VectorConst
}

// neutral has, for some operations that are as cheap with any constant, the one that changes nothing.
var neutral = map[dag.Op]int64{dag.Add: 0, dag.Or: 0, dag.Xor: 0, dag.And: -1}

// ofConstantOperands folds a choice, lane by lane, between one value's operations with two constants.
func (c *Combiner) ofConstantOperands(v dag.SDValue, mask *dag.Mask) dag.SDValue {
	g, n := c.graph, *c.graph.At(v)
	for i, from := range mask.From[:mask.Size] {
		if from != dag.AnyByte && int(from)%mask.Size != i {
			return 0
		}
	}
	for _, arg := range n.Args[:2] {
		op := *g.At(arg)
		identity, isCheap := neutral[op.Op]
		if !isCheap || op.Uses > 1 || !c.isConstant(op.Args[1]) || !mask.MovesLanes(op.Type.Lane().Bits()/8) {
			continue
		}
		constantOf := func(v dag.SDValue) dag.SDValue {
			if other := g.At(v); other.Op == op.Op && other.Args[0] == op.Args[0] && c.isConstant(other.Args[1]) {
				return other.Args[1]
			} else if v == g.BeneathCasts(op.Args[0]) {
				return g.Const(op.Type, identity)
			}
			return 0
		}
		if j, k := constantOf(n.Args[0]), constantOf(n.Args[1]); j != 0 && k != 0 {
			return g.As(n.Type, g.Binary(op.Op, op.Args[0], g.Shuffle(op.Type, j, k, *mask)))
		}
	}
	return 0
}

// afterOperation does an operation before two like shuffles, so that one does for both.
func (c *Combiner) afterOperation(v dag.SDValue) dag.SDValue {
	g, n := c.graph, *c.graph.At(v)
	x, y := *g.At(n.Args[0]), *g.At(n.Args[1])
	if x.Op != dag.Shuffle || y.Op != dag.Shuffle || x.Args[2] != y.Args[2] || n.Args[2] != 0 || max(x.Uses, y.Uses) > 1 ||
		g.At(x.Args[1]).Op != dag.Undef || g.At(y.Args[1]).Op != dag.Undef || !n.IsLanewise(g) {
		return 0
	}
	// Lanes of floats that nothing wanted might be subnormal, and slow.
	mask := g.MaskOf(n.Args[0])
	if n.Type.Lane().IsFloat() || !mask.MovesLanes(n.Type.Lane().Bits()/8) {
		return 0
	}
	return g.Shuffle(n.Type, g.Binary(n.Op, g.As(n.Type, x.Args[0]), g.As(n.Type, y.Args[0])), 0, mask)
}
