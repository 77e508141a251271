package legalize

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
)

// floatAlignment is log2 of the alignment that Target.AlignedFloats asks for.
const floatAlignment = 2

// needsNewAccess reports whether a node with a chain and legal types must be replaced all the same.
func (l *Legalizer) needsNewAccess(n *dag.SDNode) bool {
	t := n.Type
	switch {
	case n.Op == dag.After:
		return !l.g.At(n.Args[0]).Op.IsLoad()
	case n.Op.IsStore():
		t = l.g.TypeOf(n.Args[0])
	case !n.Op.IsLoad():
		return false
	}
	return l.target.AlignedFloats && t.IsFloat() && n.Imm&dag.AlignMask < floatAlignment ||
		l.target.AlignedAccesses && !t.IsVector() && n.Op.MemoryBits(t) > 8*l.widestPiece(n)
}

// widestPiece returns the most bytes, up to 8, that the alignment of an access lets the target move at once.
func (l *Legalizer) widestPiece(n *dag.SDNode) int {
	if !l.target.AlignedAccesses {
		return 8
	}
	return 1 << min(l.alignment(n), 3)
}

// alignment returns log2 of the alignment that an access claims, or that its address is known to have.
func (l *Legalizer) alignment(n *dag.SDNode) int64 {
	return max(n.Imm&dag.AlignMask, int64(min(bits.TrailingZeros64(^l.g.At(n.Address()).Zeros), 3)))
}

// access redoes a load, a store or an After with legal integers.
func (l *Legalizer) access(n dag.SDNode) dag.SDValue {
	switch {
	case n.Op.IsLoad():
		return l.join(n.Type, l.load(&n))
	case n.Op.IsStore():
		return l.store(&n)
	}
	return l.afterPieces(n.Chain, n.Args[0])
}

// pieceSize returns how many of that many bytes one access of a limb can move.
func pieceSize(bytes int, limb dag.Type) int {
	return min(1<<(bits.Len(uint(bytes))-1), int(limb)/8)
}

// sizedOp returns the access of that many bytes of a limb: whole, or one of the three from byteOp on.
func sizedOp(whole, byteOp dag.Op, size int, limb dag.Type) dag.Op {
	if 8*size == int(limb) {
		return whole
	}
	return byteOp + dag.Op(bits.TrailingZeros(uint(size)))
}

// piece returns the address and the Access of what lies offset bytes into n.
func (l *Legalizer) piece(n *dag.SDNode, offset int) (dag.SDValue, dag.Access) {
	if offset == 0 {
		return n.Address(), n.Imm
	}
	base, start := l.g.Offset(n.Address())
	address := l.g.WithConst(dag.Add, base, start+int64(offset))
	return address, n.Imm&^dag.AlignMask | min(l.alignment(n), int64(bits.TrailingZeros(uint(offset))))
}

func (l *Legalizer) load(n *dag.SDNode) limbs {
	g, bytes := l.g, (n.Op.MemoryBits(n.Type)+7)/8
	limb, count := l.layout(n.Type.Bits())
	byteOp := dag.ZLoad8
	if n.Op >= dag.SLoad8 {
		byteOp = dag.SLoad8
	}
	x := l.filled(nil, count, g.Const(limb, 0))
	for offset, size := 0, 0; offset < bytes; offset += size {
		size = pieceSize(min(bytes-offset, l.widestPiece(n)), limb)
		address, access := l.piece(n, offset)
		op := sizedOp(dag.Load, byteOp, size, limb)
		if offset+size < bytes {
			op = sizedOp(dag.Load, dag.ZLoad8, size, limb) // only the last piece has the sign
		}
		v := g.Make(&dag.SDNode{Op: op, Type: limb, Args: [3]dag.SDValue{address}, Chain: n.Chain, Imm: access})
		i, shift := 8*offset/int(limb), 8*offset%int(limb)
		x[i] = g.Binary(dag.Or, x[i], g.WithConst(dag.Shl, v, int64(shift)))
	}
	if byteOp == dag.SLoad8 && count > 1 {
		return l.filled(x[:1], count, l.sign(x[0]))
	}
	return x
}

func (l *Legalizer) store(n *dag.SDNode) dag.SDValue {
	g, x, state := l.g, l.split(n.Args[0]), n.Chain
	stored, limb := n.Op.MemoryBits(g.TypeOf(n.Args[0])), g.TypeOf(x[0])
	if stored%8 != 0 {
		x = l.extend(dag.ZExt, x, stored)
	}
	for offset, size, bytes := 0, 0, (stored+7)/8; offset < bytes; offset += size {
		size = pieceSize(min(bytes-offset, l.widestPiece(n)), limb)
		address, access := l.piece(n, offset)
		v := g.WithConst(dag.Srl, x[8*offset/int(limb)], int64(8*offset%int(limb)))
		state = g.Make(&dag.SDNode{Op: sizedOp(dag.Store, dag.Store8, size, limb), Type: dag.State, Args: [3]dag.SDValue{v, address}, Chain: state, Imm: access})
	}
	return state
}

// afterPieces returns state with an After for each load of which v, once a volatile load, is now made.
func (l *Legalizer) afterPieces(state, v dag.SDValue) dag.SDValue {
	n := *l.g.At(v)
	if !n.Op.IsLoad() {
		for _, operand := range n.Args {
			if operand != 0 {
				state = l.afterPieces(state, operand)
			}
		}
		return state
	}
	if last := l.g.At(state); last.Op == dag.After && last.Args[0] == v {
		return state // the limbs above an extending load repeat it
	}
	return l.g.Make(&dag.SDNode{Op: dag.After, Type: dag.State, Args: [3]dag.SDValue{v}, Chain: state})
}
