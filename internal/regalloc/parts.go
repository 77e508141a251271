package regalloc

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

// A whole and its members, the parts that an OpJoin or an OpSplit relates to it, are values of their own. They
// are not merged. Instead the whole gets the register in which the most members can lie, and those then take
// their places at once. A member that ends up elsewhere is moved.

type assembler struct {
	parted []mir.InstID // those that NameParts must change
	splits []int32      // the reference of each OpSplit to its whole
	placed []int32      // ranges that have a register, and members that have yet to try for theirs
	roots  int32        // the ranges below this are whole webs, in order
	scores []float32    // for each register of the class in hand
}

// confine keeps a value to the registers that have a part.
func (a *Allocator) confine(v int32, p mir.Part) {
	if class := &a.values[v].class; a.target.PartOf(a.classes[*class].order[0], p) == mir.NoReg {
		*class = a.target.Classes[*class].Divisible
	}
}

// scanPart notes an operand that stands for a part.
func (a *Allocator) scanPart(id mir.InstID, op *mir.Operand) {
	if n := len(a.parted); n == 0 || a.parted[n-1] != id {
		a.parted = append(a.parted, id)
	}
	if op.Reg.IsVirtual() {
		a.confine(a.valueOf[op.Reg-mir.FirstVirtual], op.Shift)
	}
}

// scanMembers connects the references of an OpJoin or an OpSplit, whose defs follow its uses.
func (a *Allocator) scanMembers(in *mir.Inst, id mir.InstID, uses span) {
	ops, whole, members := a.f.Ops(in), uses.end, uses
	if in.Op == mir.OpSplit {
		whole, members = uses.start, span{uses.end, int32(len(a.refs))}
		a.splits = append(a.splits, whole)
	} else {
		a.parted = append(a.parted, id)
	}
	a.refs[whole].partner = members.start
	a.refs[whole].flags |= isWhole
	for i := range members.len() {
		m := &a.refs[members.start+i]
		m.partner, m.part = whole, mir.Part(ops[int32(len(ops))-members.len()+i].Imm)
		if a.confine(a.refs[whole].value, m.part); in.Op == mir.OpJoin {
			a.bindTie(m, &a.refs[whole])
		}
	}
}

// membersOf returns the references to the parts of a whole.
func (a *Allocator) membersOf(whole int32) []ref {
	first := a.refs[whole].partner
	end := first
	for int(end) < len(a.refs) && a.refs[end].part != 0 && a.refs[end].partner == whole {
		end++
	}
	return a.refs[first:end]
}

// addPartHints adds the registers of a class that would spare a whole or a member its moves.
func (a *Allocator) addPartHints(i int32, c *class) {
	if r := &a.refs[i]; r.part != 0 {
		if whole := a.refs[r.partner].reg; whole != 0 {
			a.addHint(uint8(a.target.PartOf(mir.Reg(whole), r.part)), r.freq)
		}
		return
	}
	for _, m := range a.membersOf(i) {
		for j := 0; j < len(c.order) && m.reg != 0; j++ {
			if a.target.PartOf(c.order[j], m.part) == mir.Reg(m.reg) {
				a.addHint(uint8(c.order[j]), m.freq)
				break
			}
		}
	}
}

// waiting returns the range of a reference if that lies in one block and has not had its turn, or else 0.
func (a *Allocator) waiting(r *ref) int32 {
	i, found := slices.BinarySearchFunc(a.ranges[1:a.roots], a.values[r.value].web, func(r liveRange, web int32) int { return int(r.web - web) })
	if !found || r.flags&detached != 0 {
		return 0
	}
	if own := &a.ranges[i+1]; own.reg != 0 || own.queued || !a.isLocal(own) {
		return 0
	}
	return int32(i + 1)
}

// placeWholes gives their turn to the wholes that a range is a member of, and to those that they are members of.
func (a *Allocator) placeWholes(id int32) {
	for _, i := range a.refsIn(a.ranges[id].refs) {
		if r := &a.refs[i]; r.part != 0 && r.kind == refSource && a.ranges[id].reg == 0 {
			if whole := a.waiting(&a.refs[r.partner]); whole != 0 && whole != id {
				a.place(whole)
			}
		}
	}
}

// roomiest returns the free register that is likely to save a whole the most moves, or NoReg if none saves any.
func (a *Allocator) roomiest(r *liveRange, free mir.Units) mir.Reg {
	order := a.classes[r.class].order
	a.scores = append(a.scores[:0], make([]float32, len(order))...)
	a.gatherHints(r)
	for _, h := range a.hints {
		if i := slices.Index(order, mir.Reg(h.reg)); i >= 0 {
			a.scores[i] += h.freq
		}
	}
	for _, i := range a.refsIn(r.refs) {
		if a.refs[i].flags&isWhole != 0 && a.fuel > 0 {
			members := a.membersOf(i)
			for j := range members {
				a.scoreMember(&members[j], order)
			}
		}
	}
	best, most := mir.NoReg, float32(0)
	for i, reg := range order {
		if a.unitsOf[reg]&^a.paid != 0 {
			a.scores[i] -= 2 * saveCost
		}
		if a.unitsOf[reg]&^free == 0 && a.scores[i] > most {
			best, most = reg, a.scores[i]
		}
	}
	return best
}

// scoreMember credits the registers in which a member could lie, and more so those in which it would like to.
func (a *Allocator) scoreMember(m *ref, order []mir.Reg) {
	id := a.waiting(m)
	if id == 0 {
		return
	}
	r := &a.ranges[id]
	a.victimWords = a.appendWords(a.victimWords[:0], a.segsIn(r.segs))
	a.fuel -= wordFuel*len(a.victimWords) + int(r.refs.len())
	free := clearAlong(a.taken, a.classes[r.class].units, a.victimWords)
	a.gatherHints(r)
	for i, reg := range order {
		part := a.target.PartOf(reg, m.part)
		if a.unitsOf[part]&^free != 0 {
			continue
		}
		a.scores[i] += m.freq
		for _, h := range a.hints {
			if mir.Reg(h.reg) == part {
				a.scores[i] += h.freq
			}
		}
	}
}

// placeMembers lets the members of the wholes that have got a register take their parts of it.
func (a *Allocator) placeMembers() {
	for len(a.placed) > 0 {
		whole := a.placed[len(a.placed)-1]
		a.placed = a.placed[:len(a.placed)-1]
		for _, i := range a.refsIn(a.ranges[whole].refs) {
			if a.refs[i].flags&isWhole == 0 {
				continue
			}
			members := a.membersOf(i)
			for j := range members {
				if id := a.waiting(&members[j]); id != 0 {
					a.takeHint(id)
				}
			}
		}
	}
}

// NameParts follows Run, and any check of its result. It leaves only operands that are whole registers, and no OpJoin or OpSplit.
func (a *Allocator) NameParts() {
	f := a.f
	for _, whole := range a.splits {
		r := &a.refs[whole]
		id := a.steps[r.at>>1].inst
		for _, m := range a.membersOf(whole) {
			from := a.target.PartOf(mir.Reg(r.reg), m.part)
			a.addPending(move{from: location(from), to: location(m.reg), class: a.values[m.value].class})
		}
		a.emitPending(site{block: f.Insts[id].Block, before: id, src: f.Insts[id].Src, live: r.at + 1})
		f.Remove(id)
	}
	for _, id := range a.parted {
		if f.Insts[id].Op == mir.OpJoin {
			f.Remove(id)
		} else {
			a.nameOperands(f.Ops(&f.Insts[id]))
		}
	}
}

// nameOperands gives the parts their own registers. Those of a run become fixed, so that no pass renames one alone.
func (a *Allocator) nameOperands(ops []mir.Operand) {
	var runs uint32
	for i := range ops {
		if op := &ops[i]; op.IsPart() && op.Kind == mir.KindNone {
			runs |= 1<<i | 1<<op.With
			op.Kind, op.Role, op.Reg = mir.KindReg, ops[op.With].Role, ops[op.With].Reg
		}
	}
	for i := range ops {
		op := &ops[i]
		if !op.IsPart() {
			continue
		}
		if op.Reg, op.Shift = a.target.PartOf(op.Reg, op.Shift), 0; runs>>i&1 == 0 {
			continue
		}
		if op.With = uint8(op.Reg); op.Role.IsDef() {
			op.Role = mir.DefFixed
		} else {
			op.Role = mir.UseFixed
		}
	}
}
