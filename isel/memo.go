package isel

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// memo has the instructions of small blocks that have come twice, since inlining and macros make many
// that differ only in their registers and symbols. Recalling a block gives just what selecting it would,
// so the output does not depend on what a worker has seen before.
//
// That holds because selection reads nothing but the graph, the target and the function's settings. A
// block whose code needs more than new registers, such as a literal or a library's routine, is not kept.
type memo struct {
	target *Target
	blocks int // since the target was set
	slots  []memoSlot

	entries  []memoEntry // entries[0] is unused
	keys     []uint64
	insts    []mir.Inst    // their links count from 1, their First from 0, and their Src from the terminator's
	operands []mir.Operand // see abstract
	classes  []mir.ClassID
	results  []memoResult

	// Of the block at hand.
	key    []uint64
	regs   []mir.Reg // that it reads, in the order of their nodes
	refs   []mir.Ref // likewise
	slot   *memoSlot // where to keep it, or nil
	src    int32
	before struct{ insts, operands, classes, extended int }
}

type memoSlot struct {
	hash  uint32
	entry int32 // 0 if the block has come once, and -1 if it cannot be kept
}

type memoEntry struct {
	key, insts, operands, classes mir.Span
	roots, extended               mir.Span // in results
	first, last                   mir.InstID
	calls                         bool
}

type memoResult struct {
	reg   mir.Reg
	known dag.Known
}

const (
	maxMemoNodes = 64 // so that the number of a node has six bits
	memoBits     = 13
	memoWarmUp   = 32      // blocks, so that a small module does not pay for the slots
	maxMemoWords = 1 << 17 // in keys; the memo starts afresh past this

	// In an entry, registers count from here if the block reads them, and from firstNew if it makes them.
	firstRead = mir.FirstVirtual
	firstNew  = firstRead + maxMemoNodes
)

// memorable has the operations whose nodes hold all that there is to know about them.
var memorable = func() (ops [dag.NumOps]bool) {
	for op := range dag.NumOps {
		ops[op] = op >= dag.Undef && op <= dag.Holds || op.IsLoad() || op.IsStore()
	}
	for _, op := range []dag.Op{dag.Const, dag.Arg, dag.Result, dag.Call, dag.TailCall, dag.Return, dag.BrCond} {
		ops[op] = true
	}
	return ops
}()

// ordinal returns the place of x in a short list, to which it adds x if need be.
func ordinal[T comparable](list *[]T, x T) uint64 {
	i := slices.Index(*list, x)
	if i < 0 {
		i, *list = len(*list), append(*list, x)
	}
	return uint64(i)
}

// describe fills in m.key, and reports whether the graph has one.
func (m *memo) describe(g *dag.Graph, settings uint64) bool {
	m.regs, m.refs, m.src = m.regs[:0], m.refs[:0], g.Src
	key := append(m.key[:0], settings<<32|uint64(len(g.Nodes))<<8|uint64(g.State))
	nodes := g.Nodes[dag.EntryState+1:]
	for i := range nodes {
		n := &nodes[i]
		age, imm, ref := uint64(m.src-n.Src), uint64(n.Imm), uint64(0)
		if !memorable[n.Op] || n.Type.IsVector() || age >= 1<<16 || n.Ref.Kind() > mir.RefGlobal {
			return false
		}
		if n.Ref != 0 {
			ref = ordinal(&m.refs, n.Ref)<<3 | uint64(n.Ref.Kind())
		} else if n.Op == dag.Reg && mir.Reg(imm).IsVirtual() {
			imm = uint64(firstRead) + ordinal(&m.regs, mir.Reg(imm))
		}
		edges := uint64(n.Args[0]) | uint64(n.Args[1])<<6 | uint64(n.Args[2])<<12 | uint64(n.Chain)<<18
		key = append(key, uint64(n.Op)|uint64(n.Promises)<<8|uint64(n.Type)<<24|edges<<40, imm, age|ref<<16|uint64(n.Signs)<<32)
		if n.Op != dag.Const && n.Zeros|n.Ones != 0 {
			key[len(key)-1] |= 1 << 63
			key = append(key, n.Zeros, n.Ones)
		}
	}
	for _, root := range g.Roots {
		key = append(key, uint64(root))
	}
	m.key = key
	return true
}

// recall fills a block from the memo if it can. If not, keep must follow its selection.
func (s *Selector) recall(block mir.BlockID) bool {
	m, g := &s.memo, &s.g
	if m.slot = nil; m.target != s.target || len(m.keys) > maxMemoWords {
		m.forget(s.target)
	}
	var settings uint64
	for _, on := range [...]bool{s.optimize, s.f.OptSize, g.InLoop} {
		if settings <<= 1; on {
			settings++
		}
	}
	if m.blocks++; m.blocks <= memoWarmUp || block == 0 || len(g.Nodes) > maxMemoNodes || len(g.Watches) > 0 || !m.describe(g, settings) {
		return false
	}
	var hash uint64
	for _, word := range m.key {
		hash = (bits.RotateLeft64(hash, 23) ^ word) * 0x9e3779b97f4a7c15
	}
	if m.slots == nil {
		// Room that is never used costs nothing, whereas growing would touch each page twice.
		m.slots, m.keys = make([]memoSlot, 1<<memoBits), make([]uint64, 0, maxMemoWords+maxMemoWords/8)
		m.insts, m.operands = make([]mir.Inst, 0, maxMemoWords/8), make([]mir.Operand, 0, maxMemoWords/3)
	}
	switch slot := &m.slots[hash>>(64-memoBits)]; {
	case slot.hash != uint32(hash>>19):
		*slot = memoSlot{hash: uint32(hash >> 19)}
	case slot.entry == 0:
		m.slot = slot
		m.before.insts, m.before.operands, m.before.classes = len(s.f.Insts), len(s.f.Operands), len(s.f.Classes)
		m.before.extended = len(s.widenings.extended)
	case slot.entry > 0 && slices.Equal(m.key, in(m.keys, m.entries[slot.entry].key)):
		s.replay(block, &m.entries[slot.entry])
		return true
	}
	return false
}

func (m *memo) forget(t *Target) {
	clear(m.slots)
	m.target, m.blocks, m.entries = t, 0, append(m.entries[:0], memoEntry{})
	m.keys, m.insts, m.operands, m.classes, m.results = m.keys[:0], m.insts[:0], m.operands[:0], m.classes[:0], m.results[:0]
}

func in[T any](all []T, s mir.Span) []T { return all[s.Start : s.Start+s.Len] }

// extend appends to all, and returns where.
func extend[T any](all *[]T, more ...T) mir.Span {
	*all = append(flat.Reserve(*all, len(more)), more...)
	return mir.Span{Start: int32(len(*all) - len(more)), Len: int32(len(more))}
}

// moveLinks adds to the links that are not 0.
func moveLinks(by int, links ...*mir.InstID) {
	for _, link := range links {
		if *link != 0 {
			*link += mir.InstID(by)
		}
	}
}

// keep enters the block that has just been selected, if it has come for the second time.
func (s *Selector) keep(block mir.BlockID) {
	m, f := &s.memo, s.f
	if m.slot == nil {
		return
	}
	e := memoEntry{
		key: extend(&m.keys, m.key...), insts: extend(&m.insts, f.Insts[m.before.insts:]...),
		operands: extend(&m.operands, f.Operands[m.before.operands:]...), classes: extend(&m.classes, f.Classes[m.before.classes:]...),
		first: f.Blocks[block].First, last: f.Blocks[block].Last, calls: s.inUse[dag.Call],
	}
	moveLinks(1-m.before.insts, &e.first, &e.last)
	whole := !s.inUse[dag.PureCall] && !s.inUse[dag.Writes] && s.nodes[dag.EntryState].first == 0
	abstract := func(r mir.Reg) mir.Reg {
		if first := mir.FirstVirtual + mir.Reg(m.before.classes); r >= first {
			return firstNew + r - first
		} else if r.IsVirtual() {
			return firstRead + mir.Reg(slices.Index(m.regs, r))
		}
		return r
	}
	for i := range e.insts.Len {
		in := &m.insts[e.insts.Start+i]
		in.First, in.Src = in.First-int32(m.before.operands), in.Src-m.src
		moveLinks(1-m.before.insts, &in.Prev, &in.Next)
	}
	for i := range e.operands.Len {
		op := &m.operands[e.operands.Start+i]
		if op.Reg, op.Index = abstract(op.Reg), abstract(op.Index); op.Ref != 0 {
			op.Ref = mir.Ref(1 + slices.Index(m.refs, op.Ref))
			whole = whole && op.Ref != 0
		}
	}
	e.roots = mir.Span{Start: int32(len(m.results)), Len: int32(len(s.g.Roots))}
	for _, root := range s.g.Roots {
		m.results = append(m.results, memoResult{abstract(s.nodes[s.nodes[root].holder].reg), s.g.At(root).Known})
	}
	e.extended = mir.Span{Start: int32(len(m.results)), Len: int32(len(s.widenings.extended) - m.before.extended)}
	for _, r := range s.widenings.extended[m.before.extended:] {
		m.results = append(m.results, memoResult{reg: abstract(r)})
	}
	if m.slot.entry = -1; whole {
		m.slot.entry, m.entries = int32(len(m.entries)), append(m.entries, e)
	}
}

func (s *Selector) replay(block mir.BlockID, e *memoEntry) {
	m, f, g := &s.memo, s.f, &s.g
	made := mir.FirstVirtual + mir.Reg(len(f.Classes))
	concrete := func(r mir.Reg) mir.Reg {
		if r >= firstNew {
			return made + r - firstNew
		} else if r >= firstRead {
			return m.regs[r-firstRead]
		}
		return r
	}
	extend(&f.Classes, in(m.classes, e.classes)...)
	insts, operands := extend(&f.Insts, in(m.insts, e.insts)...), extend(&f.Operands, in(m.operands, e.operands)...)
	for i, all := 0, in(f.Insts, insts); i < len(all); i++ {
		in := &all[i]
		in.First, in.Src, in.Block = in.First+operands.Start, in.Src+m.src, block
		moveLinks(int(insts.Start-1), &in.Prev, &in.Next)
	}
	for i, all := 0, in(f.Operands, operands); i < len(all); i++ {
		op := &all[i]
		if op.Reg, op.Index = concrete(op.Reg), concrete(op.Index); op.Ref != 0 {
			op.Ref = m.refs[op.Ref-1]
		}
	}
	b := &f.Blocks[block]
	b.First, b.Last, f.Frame.HasCalls = e.first, e.last, f.Frame.HasCalls || e.calls
	moveLinks(int(insts.Start-1), &b.First, &b.Last)
	for _, r := range in(m.results, e.extended) {
		s.widenings.extended = append(s.widenings.extended, concrete(r.reg))
	}
	// The builder asks only for the register of each root, and for what is known of it.
	for i, r := range in(m.results, e.roots) {
		g.Roots[i], g.Nodes = dag.SDValue(len(g.Nodes)), append(g.Nodes, dag.SDNode{Op: dag.Reg, Imm: int64(concrete(r.reg)), Known: r.known})
	}
}
