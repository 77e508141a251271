package arm

import (
	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel"
)

func addVectors(t *isel.Target, flushes bool) {
	floats := floatVectors{anywhere: flushes, fused: t.Features&featureVfp4d16sp != 0}
	t.Vectors = isel.Vectors{Lower: lower, Decide: floats.decide, HasParts: true}
	t.Build.MinVector, t.Build.MaxVector = 64, 128
	t.Build.Legal |= dag.VectorsOf(64) | dag.VectorsOf(128)
}

// constantMode returns 64 bits of a constant vector as an immediate.
func constantMode(i uint8, g *dag.Graph, v dag.SDValue) (addrmode.Operand, bool) {
	bits, upper, ok := halvesOf(g, v)
	switch i {
	case modeUpper:
		bits = upper
	case modePatternD, modePatternQ:
		_, isReplica := replicaOf(bits)
		ok = ok && isReplica && bits == upper
	}
	return addrmode.Operand{Kind: mir.KindImm, Offset: int64(bits)}, ok
}

// decide adds the operations that are selected case by case, or lowered.
func (f floatVectors) decide(g *dag.Graph, n *dag.SDNode, byRules bool) bool {
	switch n.Op {
	case dag.Compare, dag.Insert:
		return true
	case dag.FAdd, dag.FSub, dag.FMul, dag.FMA, dag.FCompare:
		return f.allows(g, n)
	}
	return byRules
}

func lower(g *dag.Graph, v dag.SDValue) dag.SDValue {
	n := *g.At(v)
	x, isFloat := n.Args[0], n.Type.Lane().IsFloat()
	switch isQuad := n.Type.Bits() == 128; {
	case n.Op == dag.Shuffle:
		return lowerShuffle(g, v)
	case n.Op == dag.FAdd, n.Op == dag.FSub, n.Op == dag.FMul, n.Op == dag.FMA:
		return lowerFloats(g, &n)
	case n.Op == dag.FCompare:
		return compareFloats(g, n.Type, x, n.Args[1], cond.Float(g.At(n.Args[2]).Imm))
	case n.Op == dag.Narrow:
		return g.Node(dag.Pair, n.Type, truncate(g, n.Type.Half(), x), truncate(g, n.Type.Half(), n.Args[1]), 0)
	case n.Op == dag.Select && !isQuad:
		double := n.Type.WithLanes(dag.F64)
		chosen := g.Select(x, g.Extract(g.As(double, n.Args[1]), 0), g.Extract(g.As(double, n.Args[2]), 0))
		return g.As(n.Type, g.Unary(dag.ToVector, double, chosen))
	case n.Op == dag.Extract && g.TypeOf(x).Bits() == 128:
		half, lane := g.TypeOf(x).Half(), int(g.At(n.Args[1]).Imm)
		return g.Extract(g.Part(half, x, lane/half.Lanes()), lane%half.Lanes())
	case n.Op == dag.Splat && n.Type.Lane() == dag.F64:
		half := g.Unary(dag.ToVector, dag.Vector(dag.F64, 64), x)
		if !isQuad {
			return half
		}
		return g.Node(dag.Pair, n.Type, half, half, 0)
	case n.Op == dag.ToVector && isFloat && isQuad:
		return g.Node(dag.Pair, n.Type, g.Unary(dag.ToVector, n.Type.Half(), x), g.Undef(n.Type.Half()), 0)
	case n.Op == dag.Insert && isFloat && isQuad:
		half, lane := n.Type.Half(), int(g.At(n.Args[2]).Imm)
		halves := [2]dag.SDValue{g.Part(half, x, 0), g.Part(half, x, 1)}
		halves[lane/half.Lanes()] = g.Insert(halves[lane/half.Lanes()], n.Args[1], lane%half.Lanes())
		return g.Node(dag.Pair, n.Type, halves[0], halves[1], 0)
	case n.Op == dag.Insert && n.Type.Lanes() == 1:
		return g.Unary(dag.ToVector, n.Type, n.Args[1])
	}
	return 0
}

func truncate(g *dag.Graph, t dag.Type, x dag.SDValue) dag.SDValue {
	if g.At(x).Op == dag.Undef {
		return g.Undef(t)
	}
	return g.Unary(dag.Trunc, t, x)
}

// sized is an instruction on D registers, and then the same on Q registers.
type sized [2]mir.Opcode

func (s sized) make(g *dag.Graph, t dag.Type, args ...dag.SDValue) dag.SDValue {
	return g.Pure(t, s[t.Bits()/128], args...)
}
