package build

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// LoopCosts describes a target to strength reduction.
type LoopCosts struct {
	// Index returns the instructions that an access needs for the address base + index*scale + offset.
	Index func(access ir.Type, offset, scale int64) int

	// Steps, if it is not nil, reports whether an access can also add a constant to its base.
	Steps func(access ir.Type, step int64) bool

	Pointers        int  // the most that a loop is given
	BranchesCompare bool // a test for zero is no cheaper than one for equality
}

// price returns the half instructions that computing v takes in a trip, apart from what is needed or already counted.
// If v is an address, access is the type of what lies there.
func (b *Builder) price(p *loopPlan, v ir.Value, access ir.Type, offset int64) int32 {
	x := b.varyingOf(v)
	if x == nil || x.needed || x.priced || b.strength.terms[x.term].counters == 0 {
		return 0
	}
	in, cost := &b.f.Insts[v], 1
	args := b.f.Args(in)
	switch {
	case in.Op == ir.Phi, slices.ContainsFunc(b.strength.counters[b.strength.firstCounter:], func(c counter) bool { return c.next == v }):
		return 0
	case in.Op == ir.GEP && len(args) == 1:
		return b.price(p, args[0], access, offset+in.Imm)
	case in.Op == ir.GEP && access != ir.Void:
		cost = b.Loops.Index(access, offset+in.Imm, b.f.Def(args[len(args)-1]).Imm) + len(args)/2 - 1
	case in.Op == ir.Mul:
		cost = 2
	}
	total := int32(cost)
	if x.priced = true; b.flow.Dominates(int32(in.Block), int32(p.latch)) {
		total *= 2
	}
	for _, arg := range args {
		total += b.price(p, arg, ir.Void, 0)
	}
	return total
}

// choose settles the pointers and the test, and reports whether anything changes.
func (b *Builder) choose(p *loopPlan) bool {
	s, pointers := &b.strength, b.strength.pointersOf(p)
	for _, x := range s.varying {
		if state := &b.values[x.value]; state.flags&stepped != 0 {
			s.pointers[state.home].price += b.price(p, x.value, s.pointers[state.home].access, 0)
		}
	}
	count := 0
	for i := range pointers {
		q, t := &pointers[i], &s.terms[pointers[i].term]
		if b.Loops.Steps == nil || !t.fixed || q.members != 1 || !q.atLatch || !b.Loops.Steps(q.access, t.step) {
			q.stepPrice = 2
			b.findIndex(q)
		}
		if q.chosen = q.members > 0 && q.gain() > 0 && count < p.mostPointers; q.chosen {
			count++
		}
	}
	if p.exit != keepsTest && !b.dropCounter(p, count) {
		p.exit = keepsTest
	}
	for _, x := range s.varying {
		switch state := &b.values[x.value]; {
		case state.flags&stepped == 0:
		case !s.pointers[state.home].chosen:
			state.flags &^= stepped
		default:
			state.flags |= sunk
			state.home, s.addresses = int32(len(s.addresses)), append(s.addresses, loopAddress{state.home, x.offset - s.pointers[state.home].offset})
		}
	}
	return count > 0 || p.exit != keepsTest
}

// gain is what choosing a pointer saves.
func (q *loopPointer) gain() int32 {
	if q.scale != 0 {
		return q.price
	}
	return q.price - q.stepPrice
}

// findIndex lets a pointer stand still, if its accesses can add a multiple of one of its counters for nothing.
func (b *Builder) findIndex(q *loopPointer) {
	s, t := &b.strength, &b.strength.terms[q.term]
	if !t.fixed || !isSmallStep(t.step) {
		return
	}
	number := bits.TrailingZeros8(t.counters)
	c := &s.counters[s.firstCounter+number]
	if step := c.step.offset; c.step.term == zeroTerm && isSmallStep(step) && t.step%step == 0 && t.step/step > 0 && b.f.Insts[c.phi].Type != ir.Ptr &&
		b.Loops.Index(q.access, q.last-q.offset, t.step/step) == 0 {
		q.index, q.scale = int32(s.firstCounter+number), t.step/step
	}
}

// dropCounter chooses the pointers that would leave the tested counter with no other use, if that pays. So many are chosen already.
func (b *Builder) dropCounter(p *loopPlan, count int) bool {
	s, pointers := &b.strength, b.strength.pointersOf(p)
	tested := s.terms[p.tested.term].counters
	if slices.ContainsFunc(s.varying, func(x varyingValue) bool { return x.needed && s.terms[x.term].counters&tested != 0 }) {
		return false
	}
	gain := int32(0)
	for i := range pointers {
		q, t := &pointers[i], &s.terms[pointers[i].term]
		follows := t.counters&tested != 0
		if follows && q.chosen {
			gain += q.price - q.stepPrice - q.gain()
		} else if follows {
			count, gain = count+1, gain+q.price-q.stepPrice
		}
		if b.Loops.BranchesCompare && (follows || q.chosen && q.scale == 0 || t.op == counterTerm) && b.canEnd(p, q) {
			p.exit, p.pointer = endsAtPointer, p.pointers.Start+int32(i)
		}
	}
	switch {
	case p.exit == endsAtPointer:
		gain += 2
	case b.isConstInt(p.limit, 0):
	case b.Loops.BranchesCompare:
		gain++ // for the limit's register
	default:
		gain += 2
	}
	if gain <= 0 || count > p.mostPointers {
		return false
	}
	for i := range pointers {
		if q := &pointers[i]; s.terms[q.term].counters&tested != 0 {
			q.chosen, q.scale = true, 0
		}
	}
	return true
}

// canEnd reports whether a pointer has some value first in the trip in which the counter reaches its limit.
func (b *Builder) canEnd(p *loopPlan, q *loopPointer) bool {
	s := &b.strength
	step, t := s.terms[p.tested.term].step, &s.terms[q.term]
	if step = max(step, -step); !t.fixed || !isSmallStep(t.step) || step&(step-1) != 0 || t.step%step != 0 {
		return false
	}
	// It could have that value sooner only if it went all around the address space.
	if t.step/step%2 != 0 || !b.isWord(b.f.Def(p.limit).Type) {
		return true
	}
	if start, limit := b.f.Def(s.counters[s.terms[p.tested.term].k].start), b.f.Def(p.limit); start.Op == ir.ConstInt && limit.Op == ir.ConstInt {
		distance := limit.Imm - start.Imm - p.tested.offset
		if trips := distance / s.terms[p.tested.term].step; distance%step == 0 && trips >= 0 && trips < 1<<30/max(t.step, -t.step) {
			return true
		}
	}
	// A loop whose every trip accesses memory there and comes to the test would leave its object first.
	for _, id := range b.flow.LoopNodes(s.loop) {
		for _, succ := range b.flow.Succs(id) {
			goesOn := b.flow.LoopOf(succ) == s.loop && b.flow.Position(succ) > b.flow.Position(id)
			if !goesOn && (ir.BlockID(id) != p.latch || b.flow.LoopOf(succ) == s.loop && ir.BlockID(succ) != p.header) {
				return false
			}
		}
	}
	return q.always && !p.effects
}
