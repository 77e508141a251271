package dag

import "math/bits"

// knownVector returns what holds of every lane whose value is specified.
func (g *Graph) knownVector(n *SDNode) Known {
	lane := n.Type.Lane()
	if lane > I64 {
		return Unknown
	}
	x, y := &g.Nodes[n.Args[0]], &g.Nodes[n.Args[1]]
	switch n.Op {
	case Compare, FCompare:
		return Known{Signs: uint8(lane)}
	case Blend:
		return y.Meet(g.Nodes[n.Args[2]].Known)
	case SignBits:
		return Known{Zeros: lane.Mask() &^ LowMask(x.Type.Lanes()), Signs: uint8(max(32-x.Type.Lanes(), 1))}
	case Extract:
		if from := x.Type.Lane(); from < I32 {
			return Known{x.Zeros | lane.Mask()&^from.Mask(), x.Ones, uint8(I32 - from)}
		}
		return x.Known
	case Splat, ToVector:
		return x.truncated(x.Type, lane)
	case Insert:
		return x.Meet(y.truncated(y.Type, lane))
	case Narrow:
		return g.knownOfEither(n, func(m *SDNode) Known { return m.truncated(2*lane, lane) })
	case Shuffle:
		if mask := g.MaskOf(n.Args[2]); !mask.MovesLanes(int(lane) / 8) {
			return g.withZeroBytes(n, Unknown)
		}
		fallthrough
	case Bitcast, Part, Pair:
		return g.withZeroBytes(n, g.knownOfEither(n, func(m *SDNode) Known { return m.regrouped(m.Type.Lane(), lane) }))
	}
	return g.knownInt(n, int(lane))
}

// knownOfEither returns what holds of lanes that come from either of n's first two operands.
func (g *Graph) knownOfEither(n *SDNode, of func(*SDNode) Known) Known {
	known := of(&g.Nodes[n.Args[0]])
	if y := &g.Nodes[n.Args[1]]; y.Op != NoOp && y.Op != Undef {
		return known.Meet(of(y))
	}
	return known
}

func (k Known) truncated(from, to Type) Known {
	return Known{k.Zeros & to.Mask(), k.Ones & to.Mask(), uint8(max(int(k.Signs)-int(from-to), 1))}
}

// regrouped returns what is known of a vector's lanes when it is cut into lanes of another width.
func (k Known) regrouped(from, to Type) Known {
	if from > I64 {
		return Unknown
	}
	for ; from < to; from *= 2 {
		k.Zeros, k.Ones = k.Zeros|k.Zeros<<from, k.Ones|k.Ones<<from
	}
	for ; from > to; from /= 2 {
		half := from / 2
		k = k.truncated(from, half).Meet(Known{k.Zeros >> half, k.Ones >> half, min(k.Signs, uint8(half))})
	}
	return k
}

// withZeroBytes adds the bytes that are 0 in every lane of n. An operand with other lanes has no way to say that of itself.
func (g *Graph) withZeroBytes(n *SDNode, known Known) Known {
	const depth = 3
	lane := n.Type.Lane()
	size := int(lane) / 8
	for place := range size {
		isZero := true
		for i := place; isZero && i < n.Type.Bits()/8; i += size {
			isZero = g.isZeroByte(n, i, depth)
		}
		if isZero {
			known.Zeros |= 0xff << (8 * place)
		}
	}
	known.Signs = max(known.Signs, uint8(bits.LeadingZeros64(^(known.Zeros << (64 - lane)))))
	return known
}

func (g *Graph) isZeroByte(n *SDNode, i, depth int) bool {
	x, y, size := &g.Nodes[n.Args[0]], &g.Nodes[n.Args[1]], n.Type.Bits()/8
	switch {
	case n.Op == Const || n.Op == VectorConst:
		return g.constantByte(n, i) == 0
	case depth == 0:
	case n.Op == Bitcast:
		return g.isZeroByte(x, i, depth-1)
	case n.Op == And:
		return g.isZeroByte(y, i, 0)
	case n.Op == Shuffle:
		from := int(int8(g.constantByte(&g.Nodes[n.Args[2]], i)))
		return from != AnyByte && g.isZeroByte(&g.Nodes[n.Args[from/size]], from%size, depth-1)
	}
	return false
}

func (g *Graph) constantByte(n *SDNode, i int) byte {
	if n.Op == VectorConst {
		return g.vectors[n.Imm][i]
	}
	return byte(n.Imm >> (8 * i % n.Type.Lane().Bits()))
}
