package dag

import "github.com/llc-go/llc-go/internal/cond"

// Make returns the value that n describes, which may be a simpler node. It may change n.
//
// It does only what needs no search and can never be a loss; the combiner's rules do
// the rest. A constant operand ends up second wherever the order is free.
func (g *Graph) Make(n *SDNode) SDValue {
	if n.Type.IsVector() || n.Op == Extract || n.Op == SignBits {
		return g.makeVector(n)
	}
	if n.Op >= Add && n.Op <= Holds {
		if v := g.fold(n); v != 0 {
			return v
		}
	}
	n.Known = g.known(n)
	if n.Type <= I64 && n.Zeros|n.Ones == n.Type.Mask() {
		return g.Const(n.Type, int64(n.Ones))
	}
	return g.intern(n)
}

func (g *Graph) fold(n *SDNode) SDValue {
	first := g.Nodes[n.Args[0]].Op
	if first == Undef || g.Nodes[n.Args[1]].Op == Undef {
		if v := g.foldUndef(n); v != 0 {
			return v
		}
		first = g.Nodes[n.Args[0]].Op
	}
	if first == Const {
		if v := g.foldConstants(n); v != 0 {
			return v
		}
	}
	x, y := n.Args[0], n.Args[1]
	switch n.Op {
	case ZExt, SExt, AnyExt, Trunc:
		return g.foldResize(n)
	case Part:
		return g.foldPart(n)
	case Bitcast:
		if from := &g.Nodes[x]; from.Type == n.Type {
			return x
		} else if from.Op == Bitcast {
			return g.Unary(Bitcast, n.Type, from.Args[0])
		}
	case Freeze:
		if !g.MayBePoison(x) {
			return x
		}
	case Select:
		if y == n.Args[2] {
			return y
		}
	case AddC, SubB:
		if g.IsConst(n.Args[2], 0) {
			return g.Binary(Add+n.Op-AddC, x, y)
		}
	default:
		if n.Op <= Rotr && g.Nodes[y].Op == Const {
			return g.foldIdentity(n, g.Nodes[y].Imm)
		}
	}
	return 0
}

// foldUndef passes an undefined operand on where any result can come of it, and makes it 0 elsewhere.
func (g *Graph) foldUndef(n *SDNode) SDValue {
	switch n.Op {
	case Add, Sub, Xor, AnyExt, Trunc, Part, Bitcast:
		return g.Undef(n.Type)
	case Pair:
		return 0
	}
	for i, v := range n.Args[:2] {
		if g.Nodes[v].Op == Undef && (n.Op != Select || i == 0) {
			n.Args[i] = g.Const(g.Nodes[v].Type, 0)
		}
	}
	return 0
}

// foldConstants handles a node whose first operand is a Const.
func (g *Graph) foldConstants(n *SDNode) SDValue {
	x, y, z := &g.Nodes[n.Args[0]], &g.Nodes[n.Args[1]], &g.Nodes[n.Args[2]]
	switch {
	case n.Op == Select && x.Imm != 0:
		return n.Args[1]
	case n.Op == Select:
		return n.Args[2]
	case y.Op != Const && y.Op != NoOp:
		if ops[n.Op].Commutes || n.Op == SetCC || n.Op == FSetCC {
			n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
		}
		switch n.Op {
		case SetCC:
			n.Args[2] = g.Const(Cond, int64(cond.Code(z.Imm).Swap()))
		case FSetCC:
			n.Args[2] = g.Const(Cond, int64(cond.Float(z.Imm).Swap()))
		}
	case n.Type == Flags, n.Op == Part, n.Type.IsWide(), x.Type.IsWide(), z.Op != Const && z.Op != NoOp:
		// No instruction makes constant flags, and the evaluator stops at 64 bits.
	default:
		k, defined := Eval(n.Op, n.Type, x.Type, x.Imm, y.Imm, z.Imm)
		if !defined {
			return g.Undef(n.Type)
		}
		return g.Const(n.Type, k)
	}
	return 0
}

// foldIdentity handles an operation from Add to Rotr whose second operand is the constant k.
func (g *Graph) foldIdentity(n *SDNode, k int64) SDValue {
	x, y := n.Args[0], n.Args[1]
	switch n.Op {
	case Shl, Srl, Sra:
		if uint64(k) >= uint64(n.Type) {
			return g.Undef(n.Type)
		}
		fallthrough
	case Add, Sub, Or, Xor, Rotl, Rotr:
		if k == 0 {
			return x
		}
	case Mul, MulHU, MulHS:
		if k == 0 {
			return y
		}
		if k == 1 && n.Op == Mul {
			return x
		}
	case And:
		if k == 0 {
			return y
		}
		if k == -1 || n.Type <= I64 && ^(uint64(k)|g.Nodes[x].Zeros)&n.Type.Mask() == 0 {
			return x
		}
	}
	return 0
}

// foldResize leaves each extension wider than its operand, and each Trunc narrower.
func (g *Graph) foldResize(n *SDNode) SDValue {
	x := &g.Nodes[n.Args[0]]
	if x.Type == n.Type {
		return n.Args[0]
	}
	if x.Type > n.Type {
		n.Op = Trunc
	} else if n.Op == Trunc {
		n.Op = AnyExt
	}
	switch {
	case x.Op == Const && (n.Op != ZExt || x.Imm >= 0):
		return g.Const(n.Type, x.Imm)
	case x.Op == Trunc:
		inner := &g.Nodes[x.Args[0]]
		lost := inner.Type.Mask() &^ x.Type.Mask()
		if n.Op == Trunc || n.Op == AnyExt {
			return g.Unary(AnyExt, n.Type, x.Args[0])
		}
		if inner.Type <= I64 && (n.Op == ZExt && inner.Zeros&lost == lost || n.Op == SExt && Type(inner.Signs) > inner.Type-x.Type) {
			return g.Unary(n.Op, n.Type, x.Args[0])
		}
	case x.Op >= ZExt && x.Op <= AnyExt && (n.Op == x.Op || n.Op == Trunc || n.Op == AnyExt || x.Op == ZExt):
		return g.Unary(x.Op, n.Type, x.Args[0])
	case x.Op == Pair && n.Type <= g.Nodes[x.Args[0]].Type:
		return g.Unary(Trunc, n.Type, x.Args[0])
	}
	return 0
}

func (g *Graph) foldPart(n *SDNode) SDValue {
	v, i := n.Args[0], n.Imm
	for ; i > 0 && g.Nodes[v].Op == Pair && g.Nodes[g.Nodes[v].Args[0]].Type == n.Type; i-- {
		v = g.Nodes[v].Args[1]
	}
	shift := i * int64(n.Type)
	switch x := &g.Nodes[v]; {
	case x.Op == Undef:
		return g.Undef(n.Type)
	case x.Op == Const:
		return g.Const(n.Type, x.Imm>>min(shift, 63))
	case x.Op == WideConst && shift < int64(x.Type) && shift%64+int64(n.Type) <= 64: // within one word
		return g.Const(n.Type, int64(g.Words(v)[shift/64])>>(shift%64))
	case i == 0:
		return g.Unary(AnyExt, n.Type, v)
	}
	n.Args[0], n.Imm = v, i
	return 0
}

// poisonDepth is how far MayBePoison looks.
const poisonDepth = 4

// MayBePoison reports whether v may be poison or undefined. It is false only when that is certain.
func (g *Graph) MayBePoison(v SDValue) bool { return g.mayBePoison(v, poisonDepth) }

func (g *Graph) mayBePoison(v SDValue, depth int) bool {
	n := &g.Nodes[v]
	switch n.Op {
	case NoOp, Const, WideConst, VectorConst, Symbol, GotSymbol, Slot, Freeze:
		return false
	case Shl, Srl, Sra:
		if g.Nodes[n.Args[1]].Op != Const {
			return true
		}
	case CtlzNZ, CttzNZ, FToS, FToU, AnyExt, Part:
		return true
	}
	if depth == 0 || n.Op < Add || n.Op > Holds || n.Promises != 0 {
		return true
	}
	return g.mayBePoison(n.Args[0], depth-1) || g.mayBePoison(n.Args[1], depth-1) || g.mayBePoison(n.Args[2], depth-1)
}
