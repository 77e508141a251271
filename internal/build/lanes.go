package build

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// Where a target has vector registers, a piece may be lazy: no node, but a reference to some
// bytes of a vector node. So moving lanes about builds nothing. An operation gathers the lanes
// that it needs into registers, which is free if they are in place, and else takes shuffles.
//
// A lazy i1 refers to a lane, of any size, that is all ones or all zeros.

// reference is a lazy piece, taken apart.
type reference struct {
	vector       dag.SDValue
	offset, size int // in bytes
}

// A piece has 24 bits for its node.
const _ uint = 1<<24 - dag.MaxNodes

func isLazy(piece dag.SDValue) bool { return piece < 0 }

func (r reference) piece() dag.SDValue {
	return ^(r.vector<<7 | dag.SDValue(bits.TrailingZeros(uint(r.size))<<5|r.offset))
}

func referenceOf(piece dag.SDValue) reference {
	return reference{^piece >> 7, int(^piece & 31), 1 << (^piece >> 5 & 3)}
}

// appendLanes appends the first n lanes of a vector, which have that type.
func (b *Builder) appendLanes(into []dag.SDValue, v dag.SDValue, lane dag.Type, n int) []dag.SDValue {
	v, size := b.g.BeneathCasts(v), lane.Bits()/8
	for i := range n {
		into = append(into, reference{v, i * size, size}.piece())
	}
	return into
}

// solid returns a piece of type t as a node.
func (b *Builder) solid(piece dag.SDValue, t dag.Type) dag.SDValue {
	if !isLazy(piece) {
		return piece
	}
	g, r, lane := b.g, referenceOf(piece), t
	extract := func(lane dag.Type, offset int) dag.SDValue {
		return g.Extract(g.As(g.TypeOf(r.vector).WithLanes(lane), r.vector), offset*8/lane.Bits())
	}
	switch {
	case t == dag.I1:
		lane = min(dag.Type(8*r.size), dag.I32)
	case t.IsFloat():
		return extract(t, r.offset)
	case t > b.Word:
		return g.Join(t, []dag.SDValue{extract(b.Word, r.offset), extract(b.Word, r.offset+4)})
	}
	return g.Unary(dag.Trunc, t, extract(lane, r.offset))
}

// laneOf returns the type that the lanes of t have in vector registers, or 0 if t is not held in those.
func (b *Builder) laneOf(t ir.Type) dag.Type {
	n := t.Lanes()
	if n == 0 || b.MaxVector == 0 {
		return 0
	}
	lane := b.scalarType(t)
	switch {
	case n == 1 && lane.Bits() != b.MinVector:
		return 0
	case lane == dag.I1:
		return dag.Type(min(max(128>>bits.Len(uint(n-1)), 8), 64))
	case dag.Vector(lane, b.MinVector) == 0:
		return 0
	}
	return lane
}

// registerFor returns the type of the register that takes the first of n lanes, and how many it takes.
func (b *Builder) registerFor(lane dag.Type, n int) (dag.Type, int) {
	size := min(max(lane.Bits()<<bits.Len(uint(n-1)), b.MinVector), b.MaxVector)
	return dag.Vector(lane, size), min(n, size/lane.Bits())
}

// gatherAll returns the least register that holds some lanes.
func (b *Builder) gatherAll(lanes []dag.SDValue, lane dag.Type) dag.SDValue {
	t, _ := b.registerFor(lane, len(lanes))
	return b.gather(lanes, t)
}

// gather returns a vector of type t whose first lanes are those given.
func (b *Builder) gather(lanes []dag.SDValue, t dag.Type) dag.SDValue {
	g := b.g
	if v := b.holder(lanes, t); v != 0 {
		return g.As(t, v)
	}
	var content dag.Bytes
	var scalars []int
	lanes, constant := slices.Clone(lanes), dag.SDValue(0)
	for i, p := range lanes {
		switch {
		case isLazy(p), g.At(p).Op == dag.Undef:
		case g.At(p).Op == dag.Const && constant == 0:
			for j := range t.Lanes() {
				content.SetLane(t, j, g.At(p).Imm)
			}
			constant = p
		case g.At(p).Op == dag.Const:
			content.SetLane(t, i, g.At(p).Imm)
		default:
			scalars = append(scalars, i)
		}
	}
	if len(scalars) > 0 {
		if v := b.gatherScalars(lanes, t, scalars); v != 0 {
			return v
		}
	}
	if constant != 0 {
		constant = g.VectorConst(t, content)
	}
	size := t.Lane().Bits() / 8
	for i, p := range lanes {
		if !isLazy(p) && g.At(p).Op == dag.Const {
			lanes[i] = reference{constant, i * size, size}.piece()
		}
	}
	return b.shuffle(lanes, t)
}

// holder returns the vector of t's size that has the lanes in place already, or 0.
func (b *Builder) holder(lanes []dag.SDValue, t dag.Type) dag.SDValue {
	if len(lanes) == 0 || !isLazy(lanes[0]) {
		return 0
	}
	r := referenceOf(lanes[0])
	for i, p := range lanes {
		if r.offset = i * r.size; p != r.piece() {
			return 0
		}
	}
	if b.g.TypeOf(r.vector).Bits() != t.Bits() {
		return 0
	}
	return r.vector
}

// inLane returns a scalar as an operand of Splat, ToVector or Insert.
func (b *Builder) inLane(v dag.SDValue) dag.SDValue {
	if b.g.TypeOf(v) < dag.I32 {
		return b.g.Unary(dag.AnyExt, dag.I32, v)
	}
	return v
}

// gatherScalars is gather for lanes of which some are scalars. If the target cannot
// insert them, it gives each a vector of its own, changes lanes to refer to those, and returns 0.
func (b *Builder) gatherScalars(lanes []dag.SDValue, t dag.Type, scalars []int) dag.SDValue {
	g, lane, first := b.g, t.Lane(), lanes[scalars[0]]
	if lane.IsInt() && lane > b.Word {
		return b.gatherHalves(lanes, t)
	}
	if !slices.ContainsFunc(lanes, func(p dag.SDValue) bool { return p != first && (isLazy(p) || g.At(p).Op != dag.Undef) }) {
		if len(scalars) == 1 && scalars[0] == 0 {
			return g.Unary(dag.ToVector, t, b.inLane(first))
		}
		return g.Unary(dag.Splat, t, b.inLane(first))
	}
	values := make([]dag.SDValue, len(scalars))
	for j, i := range scalars {
		values[j], lanes[i] = b.inLane(lanes[i]), g.Undef(lane)
	}
	repeats := len(values) > 2 && len(slices.Compact(slices.Sorted(slices.Values(values)))) <= len(values)/2
	if repeats || !b.selector.Vectorizes(&dag.SDNode{Op: dag.Insert, Type: t, Args: [3]dag.SDValue{g.Undef(t)}}) {
		for j, i := range scalars {
			b.appendLanes(lanes[:i], g.Unary(dag.ToVector, dag.Vector(lane, b.MinVector), values[j]), lane, 1)
		}
		return 0
	}
	v := b.gather(lanes, t)
	for j, i := range scalars {
		if i == 0 && g.At(v).Op == dag.Undef {
			v = g.Unary(dag.ToVector, t, values[j])
		} else {
			v = g.Insert(v, values[j], i)
		}
	}
	return v
}

// gatherHalves is gather for integers of two words.
func (b *Builder) gatherHalves(lanes []dag.SDValue, t dag.Type) dag.SDValue {
	g := b.g
	if len(lanes) == 2 && lanes[0] == lanes[1] {
		half := b.gatherAll(lanes[:1], t.Lane())
		return g.Node(dag.Pair, t, half, half, 0)
	}
	var words []dag.SDValue
	for _, p := range lanes {
		if r := referenceOf(p); isLazy(p) {
			words = append(words, reference{r.vector, r.offset, 4}.piece(), reference{r.vector, r.offset + 4, 4}.piece())
		} else {
			words = append(words, g.Part(b.Word, p, 0), g.Part(b.Word, p, 1))
		}
	}
	return g.As(t, b.gather(words, t.WithLanes(b.Word)))
}

// shuffle is gather for lanes that are lazy or undefined. It changes them.
func (b *Builder) shuffle(lanes []dag.SDValue, t dag.Type) dag.SDValue {
	g, size := b.g, t.Bits()/8
	var sources, small []dag.SDValue
	for i, p := range lanes {
		if !isLazy(p) {
			continue
		}
		r := referenceOf(p)
		if from := g.TypeOf(r.vector); from.Bits() > t.Bits() {
			b.appendLanes(lanes[:i], g.Part(t.WithLanes(from.Lane()), r.vector, r.offset/size), t.Lane(), 1)
			r = reference{referenceOf(lanes[i]).vector, r.offset % size, r.size}
			lanes[i] = r.piece()
		}
		list := &sources
		if g.TypeOf(r.vector).Bits() < t.Bits() {
			list = &small
		}
		if !slices.Contains(*list, r.vector) {
			*list = append(*list, r.vector)
		}
	}
	if len(sources)+(len(small)+1)/2 > 2 || len(small) > 2 {
		return b.shuffleHalves(lanes, t)
	}
	if len(small) > 0 {
		upper := g.Undef(g.TypeOf(small[0]))
		if len(small) > 1 {
			upper = small[1]
		}
		sources = append(sources, g.Node(dag.Pair, t, small[0], upper, 0))
	}
	mask := dag.NewMask(size)
	for i, p := range lanes {
		if r := referenceOf(p); isLazy(p) {
			start := slices.Index(sources, r.vector) * size
			if half := slices.Index(small, r.vector); half >= 0 {
				start = (len(sources)-1)*size + half*size/2
			}
			mask.SetLane(r.size, i, (start+r.offset)/r.size)
		}
	}
	sources = append(sources, g.Undef(t), g.Undef(t))
	return g.Shuffle(t, sources[0], sources[1], mask)
}

// shuffleHalves gathers lanes from more than two vectors: each half alone, and then both together.
func (b *Builder) shuffleHalves(lanes []dag.SDValue, t dag.Type) dag.SDValue {
	half, lane := 1<<(bits.Len(uint(len(lanes)-1))-1), t.Lane()
	var gathered []dag.SDValue
	for _, part := range [][]dag.SDValue{lanes[:half], lanes[half:]} {
		gathered = b.appendLanes(gathered, b.gatherAll(part, lane), lane, len(part))
	}
	for i, p := range lanes {
		if !isLazy(p) {
			gathered[i] = p
		}
	}
	return b.shuffle(gathered, t)
}

// settle returns lanes that refer to the registers into which they have been gathered.
func (b *Builder) settle(lanes []dag.SDValue, lane dag.Type) (settled []dag.SDValue) {
	for len(lanes) > 0 {
		t, n := b.registerFor(lane, len(lanes))
		settled, lanes = b.appendLanes(settled, b.gather(lanes[:n], t), lane, n), lanes[n:]
	}
	return settled
}

// maskLane returns the size that the lanes of a vector of i1 have now, or else usual.
func maskLane(lanes []dag.SDValue, usual dag.Type) dag.Type {
	if i := slices.IndexFunc(lanes, isLazy); i >= 0 {
		return dag.Type(8 * referenceOf(lanes[i]).size)
	}
	return usual
}

// asMask returns truth values as lanes of all ones or all zeros.
func (b *Builder) asMask(truths []dag.SDValue, lane dag.Type) []dag.SDValue {
	from := maskLane(truths, lane)
	lanes := slices.Clone(truths)
	for i, p := range lanes {
		if !isLazy(p) && b.g.At(p).Op == dag.Undef {
			lanes[i] = b.g.Undef(from)
		} else if !isLazy(p) || 8*referenceOf(p).size != int(from) {
			lanes[i] = b.g.Unary(dag.SExt, from, b.solid(p, dag.I1))
		}
	}
	return b.resize(lanes, from, lane, dag.SExt)
}

// asTruths is the reverse of asMask.
func (b *Builder) asTruths(lanes []dag.SDValue) []dag.SDValue {
	for i, p := range lanes {
		if !isLazy(p) {
			lanes[i] = b.g.Unary(dag.Trunc, dag.I1, p)
		}
	}
	return lanes
}
