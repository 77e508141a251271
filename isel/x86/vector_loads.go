package x86

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/shuffle"
)

// Some instructions load just the lanes that they need, which spares the shuffle that would bring those into place.

// loadedBytes returns the load, and the offset in it, of which the first size bytes of v are a copy; or else nil.
func loadedBytes(g *dag.Graph, v dag.SDValue, size int) (*dag.SDNode, int) {
	for offset := 0; ; {
		switch n := *g.At(v); {
		case n.IsPlainLoad() && offset+size <= n.Type.Bits()/8:
			return &n, offset
		case n.Op == dag.Bitcast && n.Type.IsVector(), n.Op == dag.ToVector && offset+size <= n.Type.Lane().Bits()/8:
			v = n.Args[0]
		case n.Op == dag.Part:
			v, offset = n.Args[0], offset+int(n.Imm)*n.Type.Bits()/8
		case n.Op == dag.Shuffle:
			m := shuffle.Of(g, v)
			start := m.At(offset)
			for i := range size {
				if start < 0 || m.At(offset+i) != start+i || start+i >= m.Lanes {
					return nil, 0
				}
			}
			v, offset = n.Args[0], start
		default:
			return nil, 0
		}
	}
}

// extendFromMemory gives an extension a load of its own, if its lanes are some of a wider load's. PMOVZX and PMOVSX absorb that.
func extendFromMemory(g *dag.Graph, n *dag.SDNode) dag.SDValue {
	from := g.TypeOf(n.Args[0])
	size := n.Type.Lanes() * from.Lane().Bits() / 8
	load, offset := loadedBytes(g, n.Args[0], size)
	if load == nil || size < 4 || load.Type.Bits() == 8*size {
		return 0
	}
	t := [...]dag.Type{dag.I32, dag.F64, from}[size/8]
	x := g.PartOfLoad(*load, t, offset)
	if !t.IsVector() {
		x = g.As(from, g.Unary(dag.ToVector, dag.Vector(t, 128), x))
	}
	return g.Unary(n.Op, n.Type, x)
}

// broadcastFromMemory is for a shuffle that repeats one lane of a load, which it then loads alone.
func (u *vectorUnit) broadcastFromMemory(g *dag.Graph, n *dag.SDNode, m *shuffle.Mask) dag.SDValue {
	x := *g.At(n.Args[0])
	for x.Uses <= 1 && (x.Op == dag.Pair && g.At(x.Args[1]).Op == dag.Undef || x.Op == dag.ToVector && x.Type.Lane() >= dag.I32) {
		x = *g.At(x.Args[0])
	}
	if u.features&featureAvx2 == 0 || !x.IsPlainLoad() || x.Uses > 1 {
		return 0
	}
	for _, lane := range [...]dag.Type{dag.F64, dag.F32, dag.I16, dag.I8} {
		size := lane.Bits() / 8
		lanes, whole := m.Widen(size)
		if from, ok := lanes.Splat(); whole && ok && (from+1)*size <= x.Type.Bits()/8 {
			t := max(lane, dag.I32)
			if lane < dag.I32 {
				x.Op = dag.ZLoad8 + dag.Op(lane/dag.I16)
			}
			return g.As(n.Type, g.Unary(dag.Splat, n.Type.WithLanes(lane), g.PartOfLoad(x, t, from*size)))
		}
	}
	return 0
}
