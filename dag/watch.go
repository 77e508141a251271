package dag

// Watch follows a value through the rewrites of a graph, and keeps no node in use.
type Watch struct {
	Node SDValue // its low Bits are the value
	Bits int
}

// SettleWatches moves each watch from an unused node to the operand that has the same low bits, if one does.
// The graph must be counted.
func (g *Graph) SettleWatches() {
	for i := range g.Watches {
		w := &g.Watches[i]
		for n := g.At(w.Node); n.Uses == 0 && g.keepsLowBits(n, w.Bits); n = g.At(w.Node) {
			w.Node = n.Args[0]
		}
	}
}

func (g *Graph) keepsLowBits(n *SDNode, bits int) bool {
	switch n.Op {
	case Trunc, AnyExt, ZExt, SExt, Pair, Bitcast:
		from := g.TypeOf(n.Args[0])
		return !n.Type.IsVector() && !from.IsVector() && from.Bits() >= bits
	}
	return false
}

// forwardWatches ends a Sweep, ahead of its Count.
func (g *Graph) forwardWatches() {
	g.SettleWatches()
	for i, w := range g.Watches {
		g.Watches[i].Node = g.forward[w.Node]
	}
}
