// Package irread holds what the readers of text and of bitcode share: what a construct means once it is decoded,
// what is refused, and the limits. It reports a fault by panicking with an *ir.Error, at the place that it is given.
package irread

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/poll"
)

// Builder fills a Func with the help of a reader, which embeds it.
type Builder struct {
	F        ir.Func
	Types    *ir.Types
	Poll     poll.Counter
	Operands []ir.Value // of what is being read; a stack, because constants nest
}

// NewBuilder returns a builder for the functions of m, whose types are in a table that extends m's.
func NewBuilder(m *ir.Module, types *ir.Types, ask func()) Builder {
	return Builder{F: ir.Func{Module: m, Types: types}, Types: types, Poll: poll.Counter{Ask: ask}}
}

// Reset empties the function, and makes room for about n instructions.
func (b *Builder) Reset(id ir.GlobalID, n int) {
	f := &b.F
	b.DropConstants()
	f.ID, f.Calls, f.ArgAttrs, f.Asms, b.Operands = id, f.Calls[:0], f.ArgAttrs[:0], f.Asms[:0], b.Operands[:0]
	f.Insts, f.Consts, f.Operands = flat.Emptied(f.Insts, n), flat.Emptied(f.Consts, n/2), flat.Emptied(f.Operands, 2*n)
	f.Blocks, f.Succs = flat.Emptied(f.Blocks, n/4), flat.Emptied(f.Succs, n/2)
}

// Span returns the run from start up to end.
func Span(start, end int) ir.Span { return ir.Span{Start: int32(start), Len: int32(end - start)} }

// PopOperands moves the operands from mark on into the function.
func (b *Builder) PopOperands(mark int) ir.Span {
	all := b.F.Operands
	first := len(all)
	for i := mark; i < len(b.Operands); i++ { // most lists are too short to pay for a call of memmove
		all = append(all, b.Operands[i])
	}
	b.F.Operands, b.Operands = all, b.Operands[:mark]
	return Span(first, len(all))
}

// DropConstants empties a function that is scratch space for constants.
func (b *Builder) DropConstants() {
	f := &b.F
	f.Consts, f.Operands, f.Words, f.Masks = f.Consts[:0], f.Operands[:0], f.Words[:0], f.Masks[:0]
}
