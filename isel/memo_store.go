package isel

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// memoBlock is a block just as it was selected.
type memoBlock struct {
	memoOrigin
	key      []uint64
	regs     []mir.Reg // that it reads, in the order of their nodes
	refs     []mir.Ref // likewise
	insts    []mir.Inst
	operands []mir.Operand
	classes  []mir.ClassID
	extended []mir.Reg
	roots    []export
}

// memoOrigin tells where in its function a block was made.
type memoOrigin struct {
	src, firstOperand      int32
	firstInst, first, last mir.InstID // the last two start and end its list
	firstReg               mir.Reg
	calls                  bool
}

type export struct {
	reg   mir.Reg
	known dag.Known
}

// memoStore holds copies of blocks, without a pointer.
type memoStore struct {
	entries  []memoEntry
	keys     []uint64
	regs     []mir.Reg
	refs     []mir.Ref
	insts    []mir.Inst
	operands []mir.Operand
	classes  []mir.ClassID
	roots    []export
}

type memoEntry struct {
	memoOrigin
	key, regs, refs, insts, operands, classes, extended, roots mir.Span
}

// empty leaves room for about so many words of keys.
func (s *memoStore) empty(words int) {
	words += words / 8
	s.keys, s.insts, s.operands = flat.Emptied(s.keys, words), flat.Emptied(s.insts, words/4), flat.Emptied(s.operands, words/2)
	s.entries, s.regs, s.roots = flat.Emptied(s.entries, words/16), flat.Emptied(s.regs, words/8), flat.Emptied(s.roots, words/16)
	s.refs, s.classes = s.refs[:0], s.classes[:0]
}

func (s *memoStore) add(b *memoBlock) {
	s.entries = append(flat.Reserve(s.entries, 1), memoEntry{})
	e := &s.entries[len(s.entries)-1]
	e.memoOrigin, e.key, e.regs, e.refs = b.memoOrigin, extend(&s.keys, b.key), extend(&s.regs, b.regs), extend(&s.refs, b.refs)
	e.insts, e.operands, e.classes = extend(&s.insts, b.insts), extend(&s.operands, b.operands), extend(&s.classes, b.classes)
	e.extended, e.roots = extend(&s.regs, b.extended), extend(&s.roots, b.roots)
}

// at makes b the block of an entry. It is good until the store changes.
func (s *memoStore) at(i int32, b *memoBlock) {
	e := &s.entries[i]
	b.memoOrigin, b.key, b.regs, b.refs = e.memoOrigin, in(s.keys, e.key), in(s.regs, e.regs), in(s.refs, e.refs)
	b.insts, b.operands, b.classes = in(s.insts, e.insts), in(s.operands, e.operands), in(s.classes, e.classes)
	b.extended, b.roots = in(s.regs, e.extended), in(s.roots, e.roots)
}

func in[T any](all []T, s mir.Span) []T { return all[s.Start : s.Start+s.Len] }

// extend appends to all, and returns where.
func extend[T any](all *[]T, more []T) mir.Span {
	start := len(*all)
	if len(more) > 0 {
		*all = append(flat.Reserve(*all, len(more)), more...)
	}
	return mir.Span{Start: int32(start), Len: int32(len(more))}
}
