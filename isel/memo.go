package isel

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// memo has the instructions of small blocks, since inlining and macros make many that differ only in
// their registers and symbols. Recalling a block gives just what selecting it would, so the output does
// not depend on what a worker has seen before.
//
// That holds because selection reads nothing but the graph, the target and the function's settings. A
// block whose code needs more than new registers, such as a literal or a library's routine, is not recalled.
type memo struct {
	target  *Target
	blocks  int // since the target was set
	buckets *[1 << memoBits]struct{ lasting, recent memoSlot }

	// Each block is kept among the recent for a short while, and among the lasting if it comes again.
	recent, lasting memoStore
	firstRecent     int32 // the number of the first of those

	// Of the block at hand.
	key          [4*maxMemoNodes + maxMemoRoots]uint64
	keyLength    int
	hash         uint64
	regs         shortList[mir.Reg]
	refs         shortList[mir.Ref]
	roots        []export
	origin       memoOrigin
	firstWidened int
	comings      int // 1 or 2 if it is to be kept
}

type memoSlot struct {
	hash  uint32
	entry int32 // its number, from 1; or 0 if it cannot be recalled
}

const (
	maxMemoNodes = 64 // so that the number of a node has six bits
	maxMemoRoots = 32
	memoBits     = 12
	memoWarmUp   = 32 // blocks, so that a small module does not pay for the buckets

	// A store starts afresh when its keys have so many words.
	maxRecentWords  = 1 << 11
	maxLastingWords = 1 << 17
)

// nodeKind tells how much of a node goes into a key.
type nodeKind uint8

const (
	unmemorable nodeKind = iota // it does not hold all that there is to know about it
	plainNode                   // what is known of it follows from its operands
	knowingNode                 // the builder may have said more
)

var nodeKinds = func() (kinds [1 << 8]nodeKind) {
	for op := range dag.NumOps {
		if op >= dag.Undef && op <= dag.Holds || op.IsLoad() || op.IsStore() {
			kinds[op] = plainNode
		}
	}
	for _, op := range []dag.Op{dag.Const, dag.Arg, dag.Call, dag.TailCall, dag.Return, dag.BrCond} {
		kinds[op] = plainNode
	}
	kinds[dag.Reg], kinds[dag.Result], kinds[dag.Freeze] = knowingNode, knowingNode, knowingNode
	return kinds
}()

// shortList numbers the registers or the symbols of a block.
type shortList[T comparable] struct {
	all [maxMemoNodes]T
	len uint8
}

func (l *shortList[T]) slice() []T { return l.all[:l.len] }

// ordinal returns the place of x, which it adds if need be.
func (l *shortList[T]) ordinal(x T) uint64 {
	l.all[l.len%maxMemoNodes] = x
	i := uint8(0)
	for l.all[i%maxMemoNodes] != x {
		i++
	}
	l.len = max(l.len, i+1)
	return uint64(i)
}

// describe fills in the key and its hash, and reports whether the graph has one.
func (m *memo) describe(g *dag.Graph, settings uint64) bool {
	const hasRef, hasKnown, odd = 1 << 63, 1 << 40, 0x9e3779b97f4a7c15
	m.regs.len, m.refs.len = 0, 0
	m.key[0] = settings<<32 | uint64(len(g.Nodes))<<8 | uint64(g.State)
	nodes, hash, length := g.Nodes[dag.EntryState+1:], m.key[0], uint(1)
	for i := range nodes {
		n := &nodes[i]
		age, kind, words := uint32(g.Src-n.Src), nodeKinds[n.Op], (*[4]uint64)(m.key[uint8(length):])
		if kind == unmemorable || n.Type.IsVector() || age >= 1<<7 {
			return false
		}
		head := uint64(n.Op) | uint64(n.Args[0]|n.Args[1]<<6|n.Args[2]<<12|n.Chain<<18)<<8 | uint64(uint32(n.Type)|uint32(n.Promises)<<16|age<<24)<<32
		imm := uint64(n.Imm)
		if length += 2; n.Ref != 0 {
			if n.Ref.Kind() > mir.RefGlobal {
				return false
			}
			head, words[2], length = head|hasRef, m.refs.ordinal(n.Ref)<<3|uint64(n.Ref.Kind()), length+1
			hash += words[2]
		} else if kind == knowingNode {
			if n.Op == dag.Reg && mir.Reg(imm).IsVirtual() {
				imm = uint64(mir.FirstVirtual) + m.regs.ordinal(mir.Reg(imm))
			}
			if imm |= uint64(n.Signs) << 32; n.Zeros|n.Ones != 0 {
				imm, words[2], words[3], length = imm|hasKnown, n.Zeros, n.Ones, length+2
				hash += n.Zeros
			}
		}
		words[0], words[1], hash = head, imm, (bits.RotateLeft64(hash, 23)^head+bits.RotateLeft64(imm, 17)*odd)*odd
	}
	for _, root := range g.Roots {
		m.key[length], length, hash = uint64(root), length+1, (bits.RotateLeft64(hash, 23)^uint64(root))*odd
	}
	m.keyLength, m.hash = int(length), hash
	return true
}

// recall fills a block from the memo if it can. If not, keep must follow its selection.
func (s *Selector) recall(block mir.BlockID) bool {
	m, g, f := &s.memo, &s.g, s.f
	if m.comings = 0; m.target != s.target {
		m.target, m.blocks = s.target, 0
	}
	settings := flag(s.optimize) | flag(f.OptSize)<<1 | flag(g.InLoop)<<2 | flag(block == 0)<<3
	if m.blocks++; m.blocks <= memoWarmUp {
		return false
	} else if m.blocks == memoWarmUp+1 || len(m.lasting.keys) > maxLastingWords {
		m.forget()
	}
	if len(g.Nodes) > maxMemoNodes || len(g.Roots) > maxMemoRoots || len(g.Watches) > 0 || !m.describe(g, settings) {
		return false
	}
	var b memoBlock
	bucket, hash, key := &m.buckets[m.hash>>(64-memoBits)], uint32(m.hash>>19), m.key[:m.keyLength]
	switch {
	case bucket.lasting.hash == hash && bucket.lasting.entry == 0:
		return false
	case bucket.lasting.hash == hash:
		m.lasting.at(bucket.lasting.entry-1, &b)
	case bucket.recent.hash == hash && bucket.recent.entry >= m.firstRecent:
		if m.recent.at(bucket.recent.entry-m.firstRecent, &b); !m.makeLasting(&b) {
			return false
		}
	default:
		m.comings, m.firstWidened = 1+int(flag(bucket.recent.hash == hash)), len(s.widenings.extended)
		o := &m.origin
		o.src, o.firstInst, o.firstOperand, o.firstReg = g.Src, mir.InstID(len(f.Insts)), int32(len(f.Operands)), mir.FirstVirtual+mir.Reg(len(f.Classes))
		return false
	}
	if !slices.Equal(key, b.key) {
		return false
	}
	s.replay(block, &b)
	return true
}

func flag(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}

func (m *memo) forget() {
	m.buckets, m.firstRecent = new([1 << memoBits]struct{ lasting, recent memoSlot }), 1
	m.recent.empty(maxRecentWords)
	m.lasting.empty(4 * maxRecentWords)
}

// makeLasting enters a block under the hash at hand, and reports whether it can be recalled.
func (m *memo) makeLasting(b *memoBlock) bool {
	slot := &m.buckets[m.hash>>(64-memoBits)].lasting
	*slot = memoSlot{hash: uint32(m.hash >> 19)}
	for i := range b.operands {
		if ref := b.operands[i].Ref; ref != 0 && !slices.Contains(b.refs, ref) {
			return false
		}
	}
	m.lasting.add(b)
	slot.entry = int32(len(m.lasting.entries))
	return true
}

// keep enters the block that has just been selected.
func (s *Selector) keep(block mir.BlockID) {
	m, f := &s.memo, s.f
	if m.comings == 0 || s.inUse[dag.PureCall] || s.inUse[dag.Writes] {
		return
	}
	m.roots = m.roots[:0]
	for _, root := range s.g.Roots {
		m.roots = append(m.roots, export{s.nodes[s.nodes[root].holder].reg, s.g.At(root).Known})
	}
	o := &m.origin
	o.first, o.last, o.calls = f.Blocks[block].First, f.Blocks[block].Last, s.inUse[dag.Call]
	b := memoBlock{
		memoOrigin: *o, key: m.key[:m.keyLength], regs: m.regs.slice(), refs: m.refs.slice(), roots: m.roots, extended: s.widenings.extended[m.firstWidened:],
		insts: f.Insts[o.firstInst:], operands: f.Operands[o.firstOperand:], classes: f.Classes[o.firstReg-mir.FirstVirtual:],
	}
	if m.comings > 1 {
		m.makeLasting(&b)
		return
	}
	if len(m.recent.keys) > maxRecentWords {
		m.firstRecent += int32(len(m.recent.entries))
		m.recent.empty(maxRecentWords)
	}
	m.buckets[m.hash>>(64-memoBits)].recent = memoSlot{uint32(m.hash >> 19), m.firstRecent + int32(len(m.recent.entries))}
	m.recent.add(&b)
}

// replay fills a block with the instructions of one that has the same key.
func (s *Selector) replay(block mir.BlockID, b *memoBlock) {
	m, f, g := &s.memo, s.f, &s.g
	if block == 0 {
		s.reserve(2 * len(s.source.Insts))
	}
	made := mir.FirstVirtual + mir.Reg(len(f.Classes))
	rename := func(r mir.Reg) mir.Reg {
		if r >= b.firstReg {
			return r - b.firstReg + made
		} else if r.IsVirtual() {
			return m.regs.all[slices.Index(b.regs, r)]
		}
		return r
	}
	instsMove, operandsMove, srcMove := mir.InstID(len(f.Insts))-b.firstInst, int32(len(f.Operands))-b.firstOperand, g.Src-b.src
	move := func(link mir.InstID) mir.InstID {
		if link != 0 {
			link += instsMove
		}
		return link
	}
	f.Classes = append(f.Classes, b.classes...)
	f.Insts, f.Operands = append(flat.Reserve(f.Insts, len(b.insts)), b.insts...), append(flat.Reserve(f.Operands, len(b.operands)), b.operands...)
	for i, all := 0, f.Insts[len(f.Insts)-len(b.insts):]; i < len(all); i++ {
		in := &all[i]
		if in.First, in.Block, in.Prev, in.Next = in.First+operandsMove, block, move(in.Prev), move(in.Next); in.Op != mir.OpEntry {
			in.Src += srcMove
		}
	}
	for i, all := 0, f.Operands[len(f.Operands)-len(b.operands):]; i < len(all); i++ {
		op := &all[i]
		if op.Reg, op.Index = rename(op.Reg), rename(op.Index); op.Ref != 0 {
			op.Ref = m.refs.all[slices.Index(b.refs, op.Ref)]
		}
	}
	f.Blocks[block].First, f.Blocks[block].Last, f.Frame.HasCalls = move(b.first), move(b.last), f.Frame.HasCalls || b.calls
	for _, r := range b.extended {
		s.widenings.extended = append(s.widenings.extended, rename(r))
	}
	// The builder asks only for the register of each root, and for what is known of it.
	for i := range b.roots {
		g.Roots[i], g.Nodes = dag.SDValue(len(g.Nodes)), append(g.Nodes, dag.SDNode{})
		n := g.At(g.Roots[i])
		n.Op, n.Imm, n.Known = dag.Reg, int64(rename(b.roots[i].reg)), b.roots[i].known
	}
}
