package arm

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// floatVectors says when NEON may compute with floats, for it takes subnormals for 0. Elsewhere VFP does each lane.
// No rule can select these instructions, since they do not mean what the operations do.
type floatVectors struct {
	anywhere bool // the function lets subnormals be flushed
	fused    bool
}

// fastMath is what is left of the flag "fast" in a DAG.
const fastMath = dag.NoNaNs | dag.NoSignedZeros | dag.Contract

func (f floatVectors) allows(g *dag.Graph, n *dag.SDNode) bool {
	return g.TypeOf(n.Args[0]).Lane() == dag.F32 && (f.anywhere || n.Promises&fastMath == fastMath) && (f.fused || n.Op != dag.FMA)
}

var (
	floatSums        = [2]sized{{opVADDfd, opVADDfq}, {opVSUBfd, opVSUBfq}}
	floatProduct     = sized{opVMULfd, opVMULfq}
	floatLaneProduct = sized{opVMULlaned, opVMULlaneq}

	// Each adds a product, and then subtracts one.
	productSums     = [2]sized{{opVMLAfd, opVMLAfq}, {opVMLSfd, opVMLSfq}}
	laneProductSums = [2]sized{{opVMLAlaned, opVMLAlaneq}, {opVMLSlaned, opVMLSlaneq}}
	fusedSums       = [2]sized{{opVFMAfd, opVFMAfq}, {opVFMSfd, opVFMSfq}}
)

func lowerFloats(g *dag.Graph, n *dag.SDNode) dag.SDValue {
	t, x, y := n.Type, n.Args[0], n.Args[1]
	switch n.Op {
	case dag.FMA:
		if g.At(x).Op == dag.FNeg {
			return fusedSums[1].make(g, t, n.Args[2], g.At(x).Args[0], y)
		}
		return fusedSums[0].make(g, t, n.Args[2], x, y)
	case dag.FMul:
		if g.At(x).Op == dag.Splat {
			x, y = y, x
		}
		if g.At(y).Op == dag.Splat {
			return floatLaneProduct.make(g, t, x, g.At(y).Args[0])
		}
		return floatProduct.make(g, t, x, y)
	case dag.FSub:
		return floatSum(g, t, 1, x, y)
	}
	if productOf(g, x) != nil {
		x, y = y, x
	}
	return floatSum(g, t, 0, x, y)
}

// productOf returns the instructions that would add or subtract v, if it is a product with one user.
func productOf(g *dag.Graph, v dag.SDValue) *[2]sized {
	n := g.At(v)
	switch op, _ := n.Opcode(); {
	case n.Op != dag.Instruction || n.Uses > 1:
	case op == floatProduct[0], op == floatProduct[1]:
		return &productSums
	case op == floatLaneProduct[0], op == floatLaneProduct[1]:
		return &laneProductSums
	}
	return nil
}

func floatSum(g *dag.Graph, t dag.Type, subtracts int, x, y dag.SDValue) dag.SDValue {
	if sums := productOf(g, y); sums != nil {
		return sums[subtracts].make(g, t, x, g.At(y).Args[0], g.At(y).Args[1])
	}
	return floatSums[subtracts].make(g, t, x, y)
}

// compareFloats builds any test from the three that are false of a NaN.
func compareFloats(g *dag.Graph, t dag.Type, x, y dag.SDValue, test cond.Float) dag.SDValue {
	switch test {
	case cond.Equal:
		return sized{opVCEQfd, opVCEQfq}.make(g, t, x, y)
	case cond.Greater:
		return sized{opVCGTfd, opVCGTfq}.make(g, t, x, y)
	case cond.Greater | cond.Equal:
		return sized{opVCGEfd, opVCGEfq}.make(g, t, x, y)
	case cond.Less, cond.Less | cond.Equal:
		return compareFloats(g, t, y, x, test.Swap())
	case cond.Less | cond.Greater, cond.Unordered.Invert():
		return g.Binary(dag.Or, compareFloats(g, t, x, y, cond.Less), compareFloats(g, t, x, y, test&^cond.Less))
	}
	return g.Binary(dag.Xor, compareFloats(g, t, x, y, test.Invert()), g.Const(t, -1))
}
