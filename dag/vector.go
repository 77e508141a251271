package dag

import (
	"encoding/binary"
	"math/bits"
)

// Vector types are those of registers: 64, 128 or 256 bits, in lanes of one of these types.
var laneTypes = [...]Type{I8, I16, I32, I64, F32, F64}

const (
	firstVector = List + 1

	// MaxBytes is the size of the widest vector.
	MaxBytes = 32
)

// Vector returns the vector type of that many bits, or 0 if there is none with such lanes.
func Vector(lane Type, size int) Type {
	for i, t := range laneTypes {
		if t == lane {
			return firstVector + Type(len(laneTypes)*(bits.Len(uint(size))-7)+i)
		}
	}
	return 0
}

// IsVector reports whether t is a vector type.
func (t Type) IsVector() bool { return t >= firstVector }

// Lane returns the type of a vector's lanes, or any other type itself.
func (t Type) Lane() Type {
	if t < firstVector {
		return t
	}
	return laneTypes[int(t-firstVector)%len(laneTypes)]
}

// Lanes returns how many lanes a vector has.
func (t Type) Lanes() int { return int(uint32(t.Bits()) / uint32(t.laneBits())) }

// WithLanes returns the vector type of t's size that has other lanes.
func (t Type) WithLanes(lane Type) Type { return Vector(lane, t.Bits()) }

// AsInts returns the vector type of t's shape whose lanes are integers.
func (t Type) AsInts() Type { return t.WithLanes(Type(t.Lane().Bits())) }

// Half returns the vector type with half of t's lanes.
func (t Type) Half() Type { return Vector(t.Lane(), t.Bits()/2) }

// IsLanewise reports whether each lane of n comes from the same lane of its operands, whatever the others hold.
func (n *SDNode) IsLanewise(g *Graph) bool {
	switch op := n.Op; {
	case op >= UDiv && op <= SRem, !n.Type.IsVector():
		return false
	case op >= Add && op <= SSubSat, op >= FAdd && op <= UToF, op >= Compare && op <= Blend:
		return g.TypeOf(n.Args[0]).AsInts() == n.Type.AsInts()
	}
	return false
}

// VectorsOf returns the set of the vector types of a size.
func VectorsOf(size int) TypeSet { return Vector(I8, size).Set() * (1<<len(laneTypes) - 1) }

// Bytes is the content of a vector, lowest first.
type Bytes [MaxBytes]byte

// Lane returns lane i of a vector of type t, as a constant of the lane's type.
func (b *Bytes) Lane(t Type, i int) int64 {
	width := t.laneBits()
	at := i * width
	return int64(binary.LittleEndian.Uint64(b[at/64*8:])>>(at&63)) << (-width & 63) >> (-width & 63)
}

// SetLane is the reverse of Lane.
func (b *Bytes) SetLane(t Type, i int, k int64) {
	size := t.laneBits() / 8
	for j := range size {
		b[i*size+j] = byte(k >> (8 * j))
	}
}

// VectorConst returns a constant vector. If its lanes are all equal it is a Const.
func (g *Graph) VectorConst(t Type, b Bytes) SDValue {
	// A bit of changes says that in some lane it differs from the bit below.
	width, some, all, changes := t.laneBits(), uint64(0), ^uint64(0), uint64(1)
	for at := 0; at < t.Bits()/8; at += 8 {
		word := binary.LittleEndian.Uint64(b[at:])
		some, all, changes = some|word, all&word, changes|(word^word<<1)
	}
	for half := 32; half >= width; half /= 2 {
		some, all, changes = some|some>>half, all&(all>>half), changes|changes>>half
	}
	if (some^all)&t.Mask() == 0 {
		return g.Const(t, int64(all))
	}
	known := Unknown
	if t.Lane().IsInt() {
		known = Known{^some & t.Mask(), all & t.Mask(), uint8(1 + bits.LeadingZeros64(changes<<(64-width)))}
	}
	clear(b[t.Bits()/8:])
	index, ok := g.vectorIndex[b]
	if !ok {
		if g.vectorIndex == nil {
			g.vectorIndex = map[Bytes]int{}
		}
		index, g.vectors = len(g.vectors), append(g.vectors, b)
		g.vectorIndex[b] = index
	}
	return g.intern(&SDNode{Op: VectorConst, Type: t, Imm: int64(index), Known: known})
}

// BytesOf returns the content of a Const or a VectorConst of at most MaxBytes.
func (g *Graph) BytesOf(v SDValue) (b Bytes, isConst bool) {
	switch n := &g.Nodes[v]; n.Op {
	case VectorConst:
		return g.vectors[n.Imm], true
	case Const:
		for i := range n.Type.Lanes() {
			b.SetLane(n.Type, i, n.Imm)
		}
		return b, true
	}
	return b, false
}

// As returns the bits of a vector as another vector type of its size.
func (g *Graph) As(t Type, v SDValue) SDValue { return g.Unary(Bitcast, t, v) }

// BeneathCasts returns the vector that v is a Bitcast of, or else v.
func (g *Graph) BeneathCasts(v SDValue) SDValue {
	if n := &g.Nodes[v]; n.Op == Bitcast {
		return n.Args[0]
	}
	return v
}

// Extract returns lane i of a vector. One of 8 or 16 bits is zero-extended to 32.
func (g *Graph) Extract(v SDValue, i int) SDValue {
	return g.Node(Extract, max(g.Nodes[v].Type.Lane(), I32), v, g.Const(I32, int64(i)), 0)
}

// Insert returns a vector with x as its lane i. For a lane of 8 or 16 bits, x has 32.
func (g *Graph) Insert(v, x SDValue, i int) SDValue {
	return g.Node(Insert, g.Nodes[v].Type, v, x, g.Const(I32, int64(i)))
}

// makeVector is Make for a node that has a vector as its value or its first operand.
func (g *Graph) makeVector(n *SDNode) SDValue {
	if v := g.foldVector(n); v != 0 {
		return v
	}
	n.Known = g.knownVector(n)
	if n.Type.Lane() <= I64 && n.Zeros|n.Ones == n.Type.Mask() {
		return g.Const(n.Type, int64(n.Ones))
	}
	return g.intern(n)
}

func (g *Graph) isConstant(v SDValue) bool {
	return g.Nodes[v].Op == Const || g.Nodes[v].Op == VectorConst
}

func (g *Graph) foldVector(n *SDNode) SDValue {
	x := &g.Nodes[n.Args[0]]
	switch n.Op {
	case Bitcast, Part, Pair:
		return g.foldPieces(n)
	case Shuffle:
		return g.foldShuffle(n)
	case Extract:
		return g.foldExtract(n)
	case Splat, ToVector:
		switch x.Op {
		case Const:
			return g.Const(n.Type, x.Imm)
		case Undef:
			return g.Undef(n.Type)
		}
	case Freeze:
		if g.isConstant(n.Args[0]) || x.Op == Freeze {
			return n.Args[0]
		}
	case Select, Blend:
		if n.Args[1] == n.Args[2] || x.Op == Const && (x.Imm == -1 || x.Imm != 0 && n.Op == Select) {
			return n.Args[1]
		} else if x.Op == Const && x.Imm == 0 {
			return n.Args[2]
		} else if x.Op == VectorConst {
			return g.constantBlend(n)
		}
	case Insert:
		if content, isConst := g.BytesOf(n.Args[0]); isConst && g.isConstant(n.Args[1]) {
			content.SetLane(n.Type, int(g.Nodes[n.Args[2]].Imm), g.Nodes[n.Args[1]].Imm)
			return g.VectorConst(n.Type, content)
		}
	case SignBits:
		if content, isConst := g.BytesOf(n.Args[0]); isConst {
			signs := int64(0)
			for i := range x.Type.Lanes() {
				signs |= content.Lane(x.Type, i) >> 63 & (1 << i)
			}
			return g.Const(n.Type, signs)
		}
	default:
		if n.Op >= Add && n.Op <= UToF || n.Op == Compare || n.Op == FCompare {
			return g.foldLanes(n)
		}
	}
	return 0
}

func (g *Graph) constantBlend(n *SDNode) SDValue {
	chosen, _ := g.BytesOf(n.Args[0])
	m := NewMask(n.Type.Bits() / 8)
	for i := range m.Size {
		if m.From[i] = int8(i); chosen[i] == 0 {
			m.From[i] += int8(m.Size)
		}
	}
	return g.Shuffle(n.Type, n.Args[1], n.Args[2], m)
}

// foldLanes handles the operations that work on each lane alone.
func (g *Graph) foldLanes(n *SDNode) SDValue {
	isConstant := func(v SDValue) bool { return v == 0 || g.isConstant(v) }
	if isConstant(n.Args[0]) && isConstant(n.Args[1]) && isConstant(n.Args[2]) {
		return g.evalLanes(n)
	}
	if g.isConstant(n.Args[0]) && ops[n.Op].Commutes {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
	}
	x, y, bits := &g.Nodes[n.Args[0]], &g.Nodes[n.Args[1]], int64(n.Type.Lane().Bits())
	if y.Op != Const {
		return 0
	}
	switch op, k := n.Op, y.Imm; {
	case op >= Shl && op <= Sra && uint64(k) >= uint64(bits):
		return g.Undef(n.Type)
	case k == 0 && (op == Add || op == Sub || op >= Or && op <= Rotr), k == 1 && op == Mul,
		op == And && ^(uint64(k)|x.Zeros)&n.Type.Mask() == 0, op == Sra && int64(x.Signs) == bits:
		return n.Args[0]
	}
	return 0
}

func (g *Graph) evalLanes(n *SDNode) SDValue {
	var result Bytes
	op, from := n.Op, g.Nodes[n.Args[0]].Type
	if op == Compare || op == FCompare {
		op = [...]Op{SetCC, FSetCC}[op-Compare]
	}
	for i := range min(n.Type.Lanes(), from.Lanes()) {
		var args [3]int64
		for j, v := range n.Args {
			if args[j] = g.Nodes[v].Imm; g.Nodes[v].Op == VectorConst {
				args[j] = g.vectors[args[j]].Lane(g.Nodes[v].Type, i)
			}
		}
		k, _ := Eval(op, n.Type.Lane(), from.Lane(), args[0], args[1], args[2])
		if op != n.Op {
			k = -k
		}
		result.SetLane(n.Type, i, k)
	}
	return g.VectorConst(n.Type, result)
}

// foldPieces handles Bitcast, Part and Pair. The operands of the last two may have any lanes.
func (g *Graph) foldPieces(n *SDNode) SDValue {
	n.Args[0], n.Args[1] = g.BeneathCasts(n.Args[0]), g.BeneathCasts(n.Args[1])
	x, y := &g.Nodes[n.Args[0]], &g.Nodes[n.Args[1]]
	content, isConst := g.BytesOf(n.Args[0])
	switch size := int64(n.Type.Bits() / 8); {
	case x.Type == n.Type:
		return n.Args[0]
	case x.Op == Undef && (y.Op == Undef || y.Op == NoOp):
		return g.Undef(n.Type)
	case n.Op == Pair && isConst && (y.Op == Undef || g.isConstant(n.Args[1])):
		upper := content
		if y.Op != Undef {
			upper, _ = g.BytesOf(n.Args[1])
		}
		copy(content[size/2:], upper[:])
		return g.VectorConst(n.Type, content)
	case n.Op == Pair && x.Op == Part && x.Imm == 0 && (y.Op == Undef || y.Op == Part && y.Imm == 1 && y.Args[0] == x.Args[0]):
		return g.As(n.Type, x.Args[0])
	case n.Op == Pair:
	case isConst:
		copy(content[:], content[n.Imm*size:])
		return g.VectorConst(n.Type, content)
	case n.Op == Part && x.Op == Pair:
		return g.As(n.Type, x.Args[n.Imm])
	case n.Op == Part && x.Op == Splat:
		return g.As(n.Type, g.Unary(Splat, n.Type.WithLanes(x.Type.Lane()), x.Args[0]))
	}
	return 0
}

// foldExtract follows a lane to where it came from.
func (g *Graph) foldExtract(n *SDNode) SDValue {
	t, lane := g.Nodes[n.Args[0]].Type, int(g.Nodes[n.Args[1]].Imm)
	v, size := g.BeneathCasts(n.Args[0]), t.Lane().Bits()/8
	from := func(v SDValue, lane int) SDValue {
		return g.Extract(g.As(g.Nodes[v].Type.WithLanes(t.Lane()), v), lane)
	}
	switch x := g.Nodes[v]; {
	case x.Op == Undef:
		return g.Undef(n.Type)
	case g.isConstant(v):
		content, _ := g.BytesOf(v)
		return g.Const(n.Type, content.Lane(t, lane)&int64(t.Mask()))
	case x.Op == Pair:
		return from(x.Args[2*lane/t.Lanes()], lane%(t.Lanes()/2))
	case x.Op == Shuffle:
		mask := g.MaskOf(v)
		if source, whole := mask.Lane(size, lane); whole && source == AnyByte {
			return g.Undef(n.Type)
		} else if whole {
			return from(x.Args[source/t.Lanes()], source%t.Lanes())
		}
	case x.Type.Lane() != t.Lane():
	case x.Op == Splat, x.Op == ToVector && lane == 0:
		return g.zeroAbove(x.Args[0], t.Lane())
	case x.Op == Insert && g.IsConst(x.Args[2], int64(lane)):
		return g.zeroAbove(x.Args[1], t.Lane())
	case x.Op == Insert:
		return from(x.Args[0], lane)
	}
	return 0
}

func (g *Graph) zeroAbove(v SDValue, lane Type) SDValue {
	if lane < I32 {
		return g.WithConst(And, v, int64(lane.Mask()))
	}
	return v
}

// IsPlainLoad reports whether n loads a whole value, and may be split or repeated.
func (n *SDNode) IsPlainLoad() bool { return n.Op == Load && n.Imm&Volatile == 0 }

// PartOfLoad loads a value of type t from an offset within a load.
func (g *Graph) PartOfLoad(load SDNode, t Type, offset int) SDValue {
	address, distance := load.Args[0], int64(offset)
	if sum := &g.Nodes[address]; sum.Op == Add && g.Nodes[sum.Args[1]].Op == Const {
		address, distance = sum.Args[0], distance+g.Nodes[sum.Args[1]].Imm
	}
	if address = g.WithConst(Add, address, distance); offset != 0 {
		load.Imm = min(load.Imm, int64(bits.TrailingZeros(uint(offset))))
	}
	load.Args[0], load.Type = address, t
	return g.Make(&load)
}
