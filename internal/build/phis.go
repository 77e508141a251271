package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// makeParams gives each block a parameter for each part of each of its phis that is used, and then of its landingpad.
func (b *Builder) makeParams() {
	for _, id := range b.flow.RPO() {
		i := ir.Value(b.f.Blocks[id].Insts.Start)
		for ; b.f.Insts[i].Op == ir.Phi; i++ {
			b.makeParam(i)
		}
		if b.f.Insts[i].Op == ir.LandingPad {
			b.makeParam(i)
		}
		if p := b.planOf(ir.BlockID(id)); p != nil && p.header == ir.BlockID(id) {
			b.makeLoopParams(p)
		}
	}
}

func (b *Builder) makeParam(v ir.Value) {
	phi := &b.f.Insts[v]
	state, params := &b.values[v], &b.out.Blocks[phi.Block].Params
	if state.uses == 0 {
		state.flags |= dead
		return
	}
	if params.Len == 0 {
		params.Start = int32(len(b.out.Regs))
	}
	state.home, b.pos = int32(len(b.exports)), phi.Pos
	for _, p := range b.unitsOf(phi.Type) {
		legal, n := b.partsOf(p.typ)
		for range n {
			reg := b.selector.NewReg(legal)
			b.exports, b.out.Regs = append(b.exports, export{reg: reg}), append(b.out.Regs, reg)
			params.Len++
		}
	}
}

// settlePhis keeps what the edges into the current block showed of its parameters, if all are built.
func (b *Builder) settlePhis() {
	complete := b.blocks[b.irBlock].predsLeft == 0
	for i := b.f.Blocks[b.irBlock].Insts.Start; b.f.Insts[i].Op == ir.Phi; i++ {
		if b.values[i].flags&dead != 0 {
			continue
		}
		next := b.values[i].home
		for _, p := range b.unitsOf(b.f.Insts[i].Type) {
			for _, n := b.partsOf(p.typ); n > 0; n, next = n-1, next+1 {
				switch e := &b.exports[next]; {
				case complete:
				case p.typ == dag.I1:
					e.Known = dag.Known{Zeros: dag.I32.Mask() &^ 1, Signs: 31}
				default:
					e.Known = dag.Unknown
				}
			}
		}
	}
}
