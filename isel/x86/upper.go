package x86

import (
	"slices"

	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

// Other code may use SSE's encodings, which are slow while the upper half of any YMM register is in use.
// So VZEROUPPER comes before each call and return that such a use reaches, unless 256 bits are passed there.

// avxFrames is frames that adds those instructions.
type avxFrames struct {
	frames
	target *isel.Target // whose table may yet gain a user's records
}

func (a avxFrames) Finish(f *mir.Func, p *frame.Plan) {
	a.frames.Finish(f, p)
	clearUpperHalves(f, a.target.Table)
}

func clearUpperHalves(f *mir.Func, t *table.Table) {
	if !slices.ContainsFunc(f.Insts, func(in mir.Inst) bool { return usesUpperHalf(t, in.Op) }) {
		return
	}
	inUse, work := make([]bool, len(f.Blocks)), slices.Clone(f.Order) // at the start of each block
	for len(work) > 0 {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; !followUpperHalves(f, t, b, inUse[b], false) {
			continue
		}
		for _, edge := range f.Succs(b) {
			if !inUse[edge.To] {
				inUse[edge.To], work = true, append(work, edge.To)
			}
		}
	}
	for _, b := range f.Order {
		followUpperHalves(f, t, b, inUse[b], true)
	}
}

// followUpperHalves returns whether they are in use at the end of a block.
func followUpperHalves(f *mir.Func, t *table.Table, b mir.BlockID, inUse, insert bool) bool {
	passesYMM := func(op mir.Operand) bool { return op.Kind == mir.KindReg && op.Imm == 32 }
	for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
		in := &f.Insts[id]
		switch {
		case in.Op == opVZEROUPPERAsked || in.Op == opVZEROALL:
			inUse = false
		case !in.Is(mir.IsCall | mir.IsReturn):
			inUse = inUse || usesUpperHalf(t, in.Op)
		case inUse && !slices.ContainsFunc(f.Ops(in), passesYMM):
			if inUse = false; insert {
				frame.Inserter{Func: f, Block: b, Before: id}.Add(opVZEROUPPER)
			}
		}
	}
	return inUse
}

func usesUpperHalf(t *table.Table, op mir.Opcode) bool {
	return op >= opMOVAPS128 && slices.ContainsFunc(table.In(t.Operands, t.Inst(op).Operands), func(o table.Operand) bool {
		return o.Type.Bits() == 256 && o.Class != 0
	})
}
