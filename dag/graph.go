// Package dag holds the selection DAG of one basic block.
//
// A node has one value. Nodes are only appended, each after its operands, so their
// order is topological, and equal nodes are one node, side effects aside. A rewrite never changes a
// node: Sweep makes new ones and leaves the old without users.
//
// Memory is a value too. Each side effect takes the state before it as its Chain and
// is the state after it, so the states form one line. A load is a pure function of a
// state and an address, and the scheduler keeps it ahead of the next side effect.
package dag

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/poll"
)

// SDValue names a node of a Graph, and its value. 0 is none.
type SDValue int32

// SDNode is an operation on values. The fields from Op to Imm, but for Promises, are its identity.
// It fills one line of the cache exactly.
type SDNode struct {
	Op       Op
	Promises Promise
	Type     Type
	Args     [3]SDValue
	Chain    SDValue
	Ref      mir.Ref
	Imm      int64

	Known

	Src  int32 // the IR instruction that it came from; also its place in source order
	Uses int32 // as Count found; 0 if the node is dead
}

// Address returns the address of a load or a store.
func (n *SDNode) Address() SDValue {
	if n.Op.IsStore() {
		return n.Args[1]
	}
	return n.Args[0]
}

// Graph is the DAG of a block. A worker reuses one for all blocks.
type Graph struct {
	Nodes []SDNode  // Nodes[0] is unused
	State SDValue   // after the block's last side effect, which may be its terminator
	Roots []SDValue // the values that other blocks use
	Src   int32     // for new nodes

	Watches []Watch

	// InLoop is set if the block is part of a loop, out of which a shared computation can move.
	InLoop bool

	// Live is the set of the types of the nodes that Count found in use.
	Live TypeSet

	Poll poll.Counter // for Sweep

	swept SDValue // the node that Sweep is replacing

	vectors     []Bytes // of vector constants
	vectorIndex map[Bytes]int

	words []uint64 // of wide constants
	table []uint32 // open-addressed: base + a node's index, or anything up to base if free
	base  uint32
	mask  uint32
	shift uint8 // takes a hash to a slot

	inUse   []SDValue // the nodes that Count found in use and that have operands, last first
	counted int       // past so many nodes, none has Uses
	forward []SDValue // what stands for each old node, once a Sweep has changed one
}

// EntryState is the node Entry.
const EntryState SDValue = 1

const minTableSize = 256

// MaxNodes bounds a block, since one wide operation may become millions of nodes, and running out of memory cannot be caught.
// It is a size at which the table grows, which is when it is checked.
const MaxNodes = minTableSize / 2 << (2 * 8)

// TooLarge is the panic of a Graph that has MaxNodes.
type TooLarge struct {
	Src int32 // the IR instruction
}

func (TooLarge) Error() string {
	return fmt.Sprintf("this block is past the limit of %d nodes", MaxNodes)
}

// Reset empties g but for its entry.
func (g *Graph) Reset() {
	g.resetTable(minTableSize)
	if len(g.vectors) > 0 {
		g.vectors = g.vectors[:0]
		clear(g.vectorIndex)
	}
	g.Nodes = append(g.Nodes[:0], SDNode{}, SDNode{Op: Entry, Type: State})
	g.counted = 0
	g.State, g.Roots, g.Watches, g.words, g.swept = EntryState, g.Roots[:0], g.Watches[:0], g.words[:0], 0
}

// resetTable frees every slot without touching them, by moving the base.
func (g *Graph) resetTable(size int) {
	g.base += uint32(len(g.Nodes))
	if size > len(g.table) || g.base > 1<<31 {
		g.table, g.base = make([]uint32, max(size, len(g.table))), 0
	}
	g.mask, g.shift = uint32(size-1), uint8(bits.LeadingZeros32(uint32(size-1)))
}

// At returns a node. The pointer is good until the next node is made.
func (g *Graph) At(v SDValue) *SDNode { return &g.Nodes[v] }

// TypeOf returns the type of a value.
func (g *Graph) TypeOf(v SDValue) Type { return g.Nodes[v].Type }

// ConstOf returns the value of a Const.
func (g *Graph) ConstOf(v SDValue) (int64, bool) { return g.Nodes[v].Imm, g.Nodes[v].Op == Const }

// IsConst reports whether v is the Const k.
func (g *Graph) IsConst(v SDValue, k int64) bool {
	return g.Nodes[v].Op == Const && g.Nodes[v].Imm == k
}

// leafHash is the hash of a node that has no operands and no Ref. The top bits of a hash are the good ones.
func leafHash(op Op, t Type, imm int64) uint32 {
	return (uint32(op)+uint32(t)<<8)*0x2c1b3c6d + uint32(uint64(imm)*0x9e3779b97f4a7c15>>32)
}

func (n *SDNode) hash() uint32 {
	return leafHash(n.Op, n.Type, n.Imm) + uint32(n.Args[0])*0x61c88647 + uint32(n.Args[1])*0x3c6ef373 +
		uint32(n.Args[2])*0x510e527f + uint32(n.Chain)*0x5be0cd19 + uint32(n.Ref)*0x1f83d9ab
}

// probe returns the node that equals n, or else the slot for it.
func (g *Graph) probe(n *SDNode) (SDValue, *uint32) {
	for i := n.hash() >> (g.shift & 31); ; i++ {
		slot := &g.table[i&g.mask]
		if *slot <= g.base {
			return 0, slot
		}
		v := SDValue(*slot - g.base)
		m := &g.Nodes[v]
		if m.Op == n.Op && m.Args[0] == n.Args[0] && m.Args[1] == n.Args[1] && m.Args[2] == n.Args[2] &&
			m.Imm == n.Imm && m.Type == n.Type && m.Chain == n.Chain && m.Ref == n.Ref {
			return v, slot
		}
	}
}

// freeSlot is probe for a node that is known to have no equal. It reads no node, each of which misses the cache in a huge block.
func (g *Graph) freeSlot(n *SDNode) *uint32 {
	i := n.hash() >> (g.shift & 31)
	for g.table[i&g.mask] > g.base {
		i++
	}
	return &g.table[i&g.mask]
}

// Find returns the node with n's identity, or 0. It tries both orders of operands that commute.
func (g *Graph) Find(n SDNode) SDValue {
	v, _ := g.probe(&n)
	if v == 0 && ops[n.Op].Commutes {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
		v, _ = g.probe(&n)
	}
	return v
}

// HasTwin reports whether a node in use has the operation op and the operands of n. If Sweep
// has rebuilt n on new operands, it also sees the later nodes that still have the old ones.
func (g *Graph) HasTwin(n *SDNode, op Op) bool {
	inUse := func(like *SDNode) bool {
		v := g.Find(SDNode{Op: op, Type: like.Type, Args: like.Args})
		return v != 0 && g.Nodes[v].Uses != 0
	}
	return inUse(n) || g.Nodes[g.swept].Op == n.Op && inUse(&g.Nodes[g.swept])
}

// intern returns the node that equals n, which it adds if there is none. n.Known must be filled in.
// A side effect is not looked up, since no other has its chain.
func (g *Graph) intern(n *SDNode) SDValue {
	v := SDValue(len(g.Nodes))
	switch {
	case n.Type == State:
	case n.Args[0] == v-1: // nothing uses the latest node yet
		*g.freeSlot(n) = g.base + uint32(v)
	default:
		found, slot := g.probe(n)
		if found != 0 {
			g.Nodes[found].Promises &= n.Promises
			return found
		}
		*slot = g.base + uint32(v)
	}
	// n has just been written field by field, and a copy in wider pieces would wait for those stores.
	m := g.add()
	m.Op, m.Promises, m.Type, m.Chain, m.Ref, m.Imm = n.Op, n.Promises, n.Type, n.Chain, n.Ref, n.Imm
	m.Args[0], m.Args[1], m.Args[2] = n.Args[0], n.Args[1], n.Args[2]
	m.Zeros, m.Ones, m.Signs, m.Src, m.Uses = n.Zeros, n.Ones, n.Signs, g.Src, 0
	if uint32(v) > g.mask/2 {
		g.growTable()
	}
	return v
}

// add appends a node, whose fields may hold anything.
func (g *Graph) add() *SDNode {
	n := len(g.Nodes)
	if n == cap(g.Nodes) {
		g.Nodes = append(g.Nodes, SDNode{})
	}
	g.Nodes = g.Nodes[:n+1]
	return &g.Nodes[n]
}

func (g *Graph) growTable() {
	if len(g.Nodes) > MaxNodes {
		panic(TooLarge{g.Src})
	}
	g.resetTable(4 * int(g.mask+1))
	for v := EntryState + 1; int(v) < len(g.Nodes); v++ {
		if n := &g.Nodes[v]; n.Type != State {
			*g.freeSlot(n) = g.base + uint32(v)
		}
	}
}

// leaf is intern for a node that has no operands and no Ref, as half of all have not. It also
// returns the node if it is new, so that the caller fills in what is known of it.
func (g *Graph) leaf(op Op, t Type, imm int64) (SDValue, *SDNode) {
	i := leafHash(op, t, imm) >> (g.shift & 31)
	for ; g.table[i] > g.base; i = (i + 1) & g.mask {
		v := SDValue(g.table[i] - g.base)
		if n := &g.Nodes[v]; n.Imm == imm && n.Op == op && n.Type == t {
			return v, nil
		}
	}
	v := SDValue(len(g.Nodes))
	g.table[i] = g.base + uint32(v)
	n := g.add()
	*n = SDNode{}
	if n.Op, n.Type, n.Imm, n.Src = op, t, imm, g.Src; uint32(v) > g.mask/2 {
		g.growTable()
	}
	return v, n
}

// Const returns the constant k, wrapped to t. For a float, k is its bits.
func (g *Graph) Const(t Type, k int64) SDValue {
	k = t.Wrap(k)
	v, n := g.leaf(Const, t, k)
	if n != nil {
		n.Known = knownConst(t, k)
	}
	return v
}

// WideConst returns the integer of type t with those words, lowest first.
func (g *Graph) WideConst(t Type, words []uint64) SDValue {
	start := len(g.words)
	g.words = append(g.words, words[:(t+63)/64]...)
	own := g.words[start:]
	own[len(own)-1] = uint64((1 + (t-1)%64).Wrap(int64(own[len(own)-1])))
	sign := uint64(int64(own[0]) >> 63)
	if !slices.ContainsFunc(own[1:], func(w uint64) bool { return w != sign }) {
		return g.Const(t, int64(own[0]))
	}
	return g.intern(&SDNode{Op: WideConst, Type: t, Imm: int64(start), Known: Unknown})
}

// Words returns the words of a WideConst, lowest first and sign-extended.
func (g *Graph) Words(v SDValue) []uint64 {
	n := &g.Nodes[v]
	return g.words[n.Imm : n.Imm+int64(n.Type+63)/64]
}

// Undef returns the undefined value of type t.
func (g *Graph) Undef(t Type) SDValue { return g.intern(&SDNode{Op: Undef, Type: t, Known: Unknown}) }

// Reg returns the value of a register, of which k is known.
func (g *Graph) Reg(t Type, r mir.Reg, k Known) SDValue {
	v, n := g.leaf(Reg, t, int64(r))
	if n != nil {
		n.Known = k
	}
	return v
}

// Unary returns op of x, with the result type t.
func (g *Graph) Unary(op Op, t Type, x SDValue) SDValue {
	return g.Make(&SDNode{Op: op, Type: t, Args: [3]SDValue{x}})
}

// Binary returns op of x and y, with the type of x.
func (g *Graph) Binary(op Op, x, y SDValue) SDValue {
	return g.Make(&SDNode{Op: op, Type: g.Nodes[x].Type, Args: [3]SDValue{x, y}})
}

// WithConst returns op of x and the constant k, with the type of x.
func (g *Graph) WithConst(op Op, x SDValue, k int64) SDValue {
	return g.Binary(op, x, g.Const(g.Nodes[x].Type, k))
}

// Node returns op of up to three operands.
func (g *Graph) Node(op Op, t Type, x, y, z SDValue) SDValue {
	return g.Make(&SDNode{Op: op, Type: t, Args: [3]SDValue{x, y, z}})
}

// SetCC returns whether the integers x and y satisfy c.
func (g *Graph) SetCC(x, y SDValue, c cond.Code) SDValue {
	return g.Node(SetCC, Bool, x, y, g.Const(Cond, int64(c)))
}

// FSetCC returns whether the floats x and y satisfy c.
func (g *Graph) FSetCC(x, y SDValue, c cond.Float) SDValue {
	return g.Node(FSetCC, Bool, x, y, g.Const(Cond, int64(c)))
}

// Select returns x if c is not 0, or else y.
func (g *Graph) Select(c, x, y SDValue) SDValue { return g.Node(Select, g.Nodes[x].Type, c, x, y) }

// Part returns piece i of x, counted in the width of t.
func (g *Graph) Part(t Type, x SDValue, i int) SDValue {
	return g.Make(&SDNode{Op: Part, Type: t, Args: [3]SDValue{x}, Imm: int64(i)})
}

// Join returns the integer of type t that is made of parts, lowest first.
func (g *Graph) Join(t Type, parts []SDValue) SDValue {
	last := len(parts) - 1
	v := parts[last]
	for i := last - 1; i >= 0; i-- {
		v = g.Node(Pair, t-Type(i)*g.Nodes[parts[0]].Type, parts[i], v, 0)
	}
	return g.Unary(AnyExt, t, v)
}
