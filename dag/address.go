package dag

import "math/bits"

// Offset splits an address into a base and a constant, which may be 0.
func (g *Graph) Offset(address SDValue) (base SDValue, offset int64) {
	if n := &g.Nodes[address]; n.Op == Add && g.Nodes[n.Args[1]].Op == Const {
		return n.Args[0], g.Nodes[n.Args[1]].Imm
	}
	return address, 0
}

// Distance returns by how many bytes one address is past another, if they have the same base.
func (g *Graph) Distance(from, to SDValue) (bytes int64, related bool) {
	fromBase, fromOffset := g.Offset(from)
	toBase, toOffset := g.Offset(to)
	if inner, more := g.Offset(toBase); inner == fromBase && toBase != fromBase { // an offset that a target has split
		toBase, toOffset = inner, toOffset+more
	}
	return g.Nodes[to].Type.Wrap(toOffset - fromOffset), fromBase == toBase
}

// MovedAccess returns the Access of the load or store n, with what is left of its alignment at another address.
func (g *Graph) MovedAccess(n *SDNode, address SDValue) Access {
	moved := n.Imm &^ AlignMask
	if distance, related := g.Distance(n.Address(), address); related {
		moved |= min(n.Imm&AlignMask, int64(bits.TrailingZeros64(uint64(distance))))
	}
	return moved
}
