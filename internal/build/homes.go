package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// homeFinder finds what stands for the values that debug information names. It makes no node and uses none.
type homeFinder struct {
	homes   []mir.Home // those of Func.Trace, or nil
	watched []ir.Value // for each of the graph's Watches
}

// bitsInRegister returns the width of a value that one register can hold, or 0.
func (b *Builder) bitsInRegister(v ir.Value) int {
	t := b.f.Insts[v].Type
	if kind := t.Kind(); t.Lanes() != 0 || kind != ir.KindInt && kind != ir.KindPtr && kind != ir.KindFloat && kind != ir.KindDouble {
		return 0
	}
	if _, parts := b.partsOf(b.scalarType(t)); parts != 1 {
		return 0
	}
	return b.scalarType(t).Bits()
}

// watch follows a value that has just been defined, if it is wanted.
func (b *Builder) watch(v ir.Value, pieces []dag.SDValue) {
	if b.homes[v].Kind == mir.Unwanted || len(pieces) != 1 || isLazy(pieces[0]) {
		return
	}
	if bits := b.bitsInRegister(v); bits != 0 {
		b.g.Watches, b.watched = append(b.g.Watches, dag.Watch{Node: pieces[0], Bits: bits}), append(b.watched, v)
	}
}

// endWatches notes what selection made of the graph's watched values.
func (b *Builder) endWatches() {
	b.g.SettleWatches()
	for i, v := range b.watched {
		switch node := b.g.Watches[i].Node; b.g.At(node).Op {
		case dag.Const:
			if b.g.At(node).Type.Bits() <= 64 {
				b.homes[v] = mir.Home{Kind: mir.IsConstant, Number: b.g.At(node).Imm}
			}
		case dag.Slot:
			b.homes[v] = mir.Home{Kind: mir.IsSlot, Number: int64(b.g.At(node).Ref.Index())}
		default:
			if r := b.selector.RegOf(node); r.IsVirtual() {
				b.homes[v] = mir.Home{Kind: mir.InRegister, Number: int64(r)}
			}
		}
	}
	b.watched = b.watched[:0]
}

// findOtherHomes serves static allocas, phis, and exported values that their watches lost.
func (b *Builder) findOtherHomes() {
	for i := range b.homes {
		home, in, state := &b.homes[i], &b.f.Insts[i], &b.values[i]
		switch {
		case home.Kind != mir.Homeless || state.flags&dead != 0:
		case in.Op == ir.Alloca && state.flags&sunk != 0:
			if *home = (mir.Home{Kind: mir.IsSlot, Number: int64(state.home)}); in.Align > b.StackAlign {
				home.Align = in.Align
			}
		case !b.blocks[in.Block].begun || b.bitsInRegister(ir.Value(i)) == 0:
		case in.Op == ir.Phi || state.flags&(exported|sunk) == exported && state.stamp != 0:
			*home = mir.Home{Kind: mir.InRegister, Number: int64(b.exports[state.home].reg)}
		}
	}
}
