package x86

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

// vectorUnit is the hooks for vectors, at one level of features.
type vectorUnit struct {
	table    *table.Table
	features table.Features
}

func addVectors(t *isel.Target) {
	u := &vectorUnit{t.Table, t.Features}
	t.Vectors = isel.Vectors{Lower: u.lower, Decide: u.decide, LowPartIsFree: true, FloatsAreLanes: true}
	t.Build.MinVector, t.Build.MaxVector = 128, 128
	if t.Build.Legal |= dag.VectorsOf(128); t.Features&featureAvx != 0 {
		t.Build.MaxVector = 256
		t.Build.Legal |= dag.VectorsOf(256)
	}
}

// tieHints makes the records those of SSE, whose result replaces the input that VEX only prefers it to.
func tieHints(t *table.Table) *table.Table {
	t.Operands = slices.Clone(t.Operands) // a loaded table is read-only
	for i := range t.Operands {
		if o := &t.Operands[i]; o.Role == mir.UseHinted && mir.ClassID(t.Kinds[o.Class].Index) >= classFr32 {
			o.Role = mir.UseTied
		}
	}
	return t
}

// decide adds the operations that are selected case by case.
func (u *vectorUnit) decide(_ *dag.Graph, n *dag.SDNode, byRules bool) bool {
	switch lane := n.Type.Lane(); n.Op {
	case dag.Compare, dag.FCompare, dag.Shl, dag.Srl, dag.Sra:
		return true
	case dag.Insert:
		return lane == dag.I16 || lane == dag.F64 || u.features&featureSse41 != 0
	}
	return byRules
}

func (u *vectorUnit) lower(g *dag.Graph, v dag.SDValue) dag.SDValue {
	n := *g.At(v)
	switch from := g.TypeOf(n.Args[0]); {
	case n.Op == dag.Shuffle:
		return u.lowerShuffle(g, v)
	case (n.Op == dag.ZExt || n.Op == dag.SExt) && u.features&featureSse41 != 0:
		return extendFromMemory(g, &n)
	case n.Op == dag.Narrow:
		return u.narrow(g, &n)
	case n.Op == dag.ToVector && n.Type.Bits() == 256:
		half := dag.Vector(n.Type.Lane(), 128)
		return g.Node(dag.Pair, n.Type, g.Unary(dag.ToVector, half, n.Args[0]), g.Undef(half), 0)
	case n.Op == dag.Extract && from.Bits() == 256:
		half, lane := dag.Vector(from.Lane(), 128), int(g.At(n.Args[1]).Imm)
		return g.Extract(g.Part(half, n.Args[0], lane/half.Lanes()), lane%half.Lanes())
	case n.Op == dag.Insert && from.Bits() == 256:
		half, lane := dag.Vector(from.Lane(), 128), int(g.At(n.Args[2]).Imm)
		halves := [2]dag.SDValue{g.Part(half, n.Args[0], 0), g.Part(half, n.Args[0], 1)}
		halves[lane/half.Lanes()] = g.Insert(halves[lane/half.Lanes()], n.Args[1], lane%half.Lanes())
		return g.Node(dag.Pair, n.Type, halves[0], halves[1], 0)
	}
	return 0
}

// narrow uses a pack where the lanes are known to fit, so that it does not saturate.
func (u *vectorUnit) narrow(g *dag.Graph, n *dag.SDNode) dag.SDValue {
	x, y, lane := n.Args[0], n.Args[1], n.Type.Lane()
	if g.At(y).Op == dag.Undef {
		y = x
	}
	known := g.At(x).Meet(g.At(y).Known)
	signed, unsigned := dag.Type(known.Signs) > lane, known.Zeros>>lane == lane.Mask()
	switch {
	case lane == dag.I8 && signed:
		return g.Pure(n.Type, opPACKSSWB128, x, y)
	case lane == dag.I8 && unsigned:
		return g.Pure(n.Type, opPACKUSWB128, x, y)
	case lane == dag.I16 && signed:
		return g.Pure(n.Type, opPACKSSDW128, x, y)
	case lane == dag.I16 && unsigned && u.features&featureSse41 != 0:
		return g.Pure(n.Type, opPACKUSDW128, x, y)
	case lane == dag.I8 && isNarrowed(g, x) && isNarrowed(g, y) && (x != y || u.features&featureSsse3 == 0):
		return g.Pure(n.Type, opPACKUSWB128, lowBytesOfDwords(g, x), lowBytesOfDwords(g, y))
	}
	return g.Shuffle(n.Type, x, n.Args[1], narrowing(lane))
}

// narrowing returns the mask that Narrow is.
func narrowing(lane dag.Type) dag.Mask {
	mask := dag.NewMask(16)
	for i := range 128 / int(lane) {
		mask.SetLane(lane.Bits()/8, i, 2*i)
	}
	return mask
}

// isNarrowed reports whether v is the shuffle that halves the dwords of two vectors.
func isNarrowed(g *dag.Graph, v dag.SDValue) bool {
	return g.At(v).Op == dag.Shuffle && g.MaskOf(v) == narrowing(dag.I16)
}

// lowBytesOfDwords returns such a shuffle with the upper byte of each word cleared, which makes it a pack.
func lowBytesOfDwords(g *dag.Graph, v dag.SDValue) dag.SDValue {
	n := *g.At(v)
	low := func(x dag.SDValue) dag.SDValue { return g.WithConst(dag.And, g.As(dag.Vector(dag.I32, 128), x), 0xff) }
	return g.Pure(n.Type, opPACKSSDW128, low(n.Args[0]), low(n.Args[1]))
}
