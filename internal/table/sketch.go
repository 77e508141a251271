package table

import "github.com/llc-go/llc-go/dag"

// A sketch says a little about a node's operands in 32 bits. It rules out most of the
// candidates at a leaf of the decision tree, for far less than running their steps costs.
// These are the places of its parts.
const (
	SketchOps       = 0  // a byte for the operation of each of the first two operands
	SketchConstants = 16 // SketchConstantBits for the Imm of each of the second and the third
	SketchSame      = 30 // the first two are one node
	SketchZeros     = 31 // some bit of the first is known to be 0

	SketchConstantBits = 7
)

// Leaf is a candidate of the decision tree. It can match only a node whose sketch has Want at Mask.
type Leaf struct {
	Variant    int32
	Mask, Want uint32
}

// Sketch is the sketch of a node, with the bits of it that count.
type Sketch struct{ bits, valid uint32 }

// SketchOf returns the sketch of v.
func SketchOf(g *dag.Graph, v dag.SDValue) Sketch {
	const constant = 1<<SketchConstantBits - 1
	args := &g.At(v).Args
	x, y, z := g.At(args[0]), g.At(args[1]), g.At(args[2])
	s := Sketch{valid: ^uint32(0)}
	s.bits = (uint32(x.Op)|uint32(y.Op)<<8)<<SketchOps |
		(uint32(y.Imm)&constant|uint32(z.Imm)&constant<<SketchConstantBits)<<SketchConstants |
		uint32(truth(x == y))<<SketchSame | uint32(truth(x.Zeros != 0))<<SketchZeros
	// Such a narrow constant does not keep the low bits of a pattern's literal.
	if y.Type-1 < SketchConstantBits || z.Type-1 < SketchConstantBits {
		s.valid &^= (constant | constant<<SketchConstantBits) << SketchConstants
	}
	return s
}

// Admits reports whether a candidate may match.
func (s Sketch) Admits(l Leaf) bool { return (s.bits^l.Want)&l.Mask&s.valid == 0 }
