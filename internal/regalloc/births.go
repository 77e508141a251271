package regalloc

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// traceBirths says where each value starts that debug information names.
func (a *Allocator) traceBirths(t *mir.Trace) {
	a.wanted = flat.Zeroed(a.wanted, len(a.values))
	for i := range t.Homes {
		if home := &t.Homes[i]; home.Kind == mir.InRegister {
			v := a.valueOf[mir.Reg(home.Number)-mir.FirstVirtual]
			if *home = (mir.Home{Kind: mir.Homeless}); v != 0 {
				*home, a.wanted[v] = mir.Home{Kind: mir.Allocated, Number: int64(v)}, true
			}
		}
	}
	add := func(v int32, b mir.Birth) {
		b.Number, b.Size = v, a.classes[a.values[v].class].size
		t.Births, a.wanted[v] = append(t.Births, b), false
	}
	for i := range a.refs {
		if r := &a.refs[i]; r.kind.defines() && a.wanted[r.value] {
			step := r.at >> 1
			if r.kind == refFixedDef {
				step--
			}
			id := a.steps[step].inst
			if in := &a.f.Insts[id]; uint32(r.operand-in.First) < uint32(in.NumOps) {
				add(r.value, mir.Birth{Inst: id, Operand: uint16(r.operand - in.First)})
			}
		}
	}
	for i := range a.ranges {
		for _, seg := range a.segsIn(a.ranges[i].segs) {
			if reg, val := a.ranges[i].reg, &a.values[seg.value]; reg != 0 && a.wanted[seg.value] && a.isParam(val) && seg.from == val.def {
				add(seg.value, mir.Birth{Block: a.blocks[val.block].id, Reg: mir.Reg(reg)})
			}
		}
	}
	for v := range a.values {
		if val := &a.values[v]; a.wanted[v] && a.isParam(val) && val.segs.len() > 0 && a.webs[val.web].slot > 0 {
			add(int32(v), mir.Birth{Block: a.blocks[val.block].id, Slot: mir.MakeRef(mir.RefSlot, int(a.webs[val.web].slot-1))})
		}
	}
}

func (a *Allocator) isParam(val *value) bool { return val.def == a.blocks[val.block].start }
