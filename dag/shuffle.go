package dag

import "math/bits"

// Mask says where each byte of a shuffle's result comes from: a byte of the first
// operand, one of the second counted on from there, or AnyByte.
type Mask struct {
	From [MaxBytes]int8
	Size int // in bytes. Like that of a lane, it is a power of two
}

// AnyByte leaves a byte unspecified.
const AnyByte = -1

// NewMask returns a mask of a size that specifies nothing.
func NewMask(size int) Mask {
	m := Mask{Size: size}
	for i := range size {
		m.From[i] = AnyByte
	}
	return m
}

// Lane returns the lane of size bytes that lane i comes from, or AnyByte. It reports false if there is no one such lane.
func (m *Mask) Lane(size, i int) (int, bool) {
	source := AnyByte
	for j, from := range m.From[i*size:][:size] {
		if from == AnyByte {
			continue
		}
		lane := int(from) >> bits.TrailingZeros(uint(size))
		if int(from)&(size-1) != j || source != AnyByte && source != lane {
			return 0, false
		}
		source = lane
	}
	return source, true
}

// SetLane makes lane i, of size bytes, come from the lane source.
func (m *Mask) SetLane(size, i, source int) {
	for j := range size {
		m.From[i*size+j] = int8(max(source*size+j*min(source+1, 1), AnyByte))
	}
}

// MovesLanes reports whether the mask keeps lanes of that many bytes whole.
func (m *Mask) MovesLanes(size int) bool {
	for i := range m.Size / size {
		if _, whole := m.Lane(size, i); !whole {
			return false
		}
	}
	return true
}

// swapped returns the mask for the operands in the other order.
func (m Mask) swapped() Mask {
	for i, from := range m.From[:m.Size] {
		if from != AnyByte {
			m.From[i] = from ^ int8(m.Size)
		}
	}
	return m
}

// MaskOf returns the mask of a Shuffle, given it or its third operand.
func (g *Graph) MaskOf(v SDValue) Mask {
	if g.Nodes[v].Op == Shuffle {
		v = g.Nodes[v].Args[2]
	}
	content, _ := g.BytesOf(v)
	m := Mask{Size: g.Nodes[v].Type.Bits() / 8}
	for i, b := range content[:m.Size] {
		m.From[i] = int8(b)
	}
	return m
}

func (g *Graph) maskConst(m *Mask) SDValue {
	var content Bytes
	for i, from := range m.From[:m.Size] {
		content[i] = byte(from)
	}
	return g.VectorConst(Vector(I8, 8*m.Size), content)
}

// Shuffle returns the vector of type t whose bytes the mask picks from x and y, which have t's size and any lanes.
// If y is 0, it is undefined.
func (g *Graph) Shuffle(t Type, x, y SDValue, m Mask) SDValue {
	if y == 0 {
		y = g.Undef(t)
	}
	return g.Node(Shuffle, t, x, y, g.maskConst(&m))
}

// foldShuffle leaves a shuffle that uses its first operand, has an undefined second one unless it uses that too,
// and has any constant second. It names no byte of an undefined operand, and neither is a Bitcast.
func (g *Graph) foldShuffle(n *SDNode) SDValue {
	m, sources := g.MaskOf(n.Args[2]), [2]SDValue{g.BeneathCasts(n.Args[0]), g.BeneathCasts(n.Args[1])}
	var used [2]bool
	isUndef := [2]bool{g.Nodes[sources[0]].Op == Undef, g.Nodes[sources[1]].Op == Undef}
	for i, from := range m.From[:m.Size] {
		switch which := min(uint(from)&uint(m.Size), 1); {
		case from == AnyByte:
		case isUndef[which]:
			m.From[i] = AnyByte
		case sources[0] == sources[1]:
			m.From[i], used[0] = from&int8(m.Size-1), true
		default:
			used[which] = true
		}
	}
	if !used[0] && !used[1] {
		return g.Undef(n.Type)
	}
	if !used[0] || used[1] && g.isConstant(sources[0]) {
		m, sources, used = m.swapped(), [2]SDValue{sources[1], sources[0]}, [2]bool{used[1], used[0]}
	}
	if !used[1] {
		sources[1] = g.Undef(n.Type)
	}
	if g.isConstant(sources[0]) {
		return g.shuffleConstants(n.Type, sources, &m)
	}
	// All lanes of a splat are alike.
	period, isIdentity := m.Size, !used[1]
	if x := &g.Nodes[sources[0]]; x.Op == Splat {
		period = x.Type.Lane().Bits() / 8
	}
	for i := 0; i < m.Size && isIdentity; i++ {
		isIdentity = m.From[i] == AnyByte || (int(m.From[i])^i)&(period-1) == 0
	}
	if isIdentity {
		return g.As(n.Type, sources[0])
	}
	n.Args = [3]SDValue{sources[0], sources[1], g.maskConst(&m)}
	return 0
}

func (g *Graph) shuffleConstants(t Type, sources [2]SDValue, m *Mask) SDValue {
	var result Bytes
	var contents [2]Bytes
	contents[0], _ = g.BytesOf(sources[0])
	contents[1], _ = g.BytesOf(sources[1])
	for i, from := range m.From[:m.Size] {
		if result[i] = contents[0][i]; from != AnyByte {
			result[i] = contents[int(from)/m.Size][int(from)%m.Size]
		}
	}
	return g.VectorConst(t, result)
}
