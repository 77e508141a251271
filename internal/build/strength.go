package build

import (
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// Strength reduction gives an innermost loop a pointer for each family of addresses that grow evenly, where
// stepping it is cheaper than computing them. A counter that is then left only to end the loop gives way to a
// cheaper test. The IR stays as it is: what is no longer needed is still built, and the machine passes remove it.

const (
	maxReducedLoop = 400 // instructions. In a longer loop, registers are worth more than what would be saved.
	maxFixedStep   = 1 << 20
)

type strengthState struct {
	affineValues
	plans     []loopPlan
	pointers  []loopPointer
	addresses []loopAddress
}

// loopAddress is a member of a family.
type loopAddress struct {
	pointer int32
	offset  int64
}

// loopPointer is a family of addresses that differ by constants.
type loopPointer struct {
	affine          // the least of them
	access  ir.Type // of the last
	members int32
	last    int64 // the offset of the greatest
	atLatch bool  // the last is accessed in the block that closes the loop
	always  bool  // one is accessed in every trip
	chosen  bool

	// In half instructions for each trip: what the addresses cost now, and what stepping a pointer would.
	price, stepPrice int32

	// Unless scale is 0 the pointer does not move, and each access adds this multiple of a counter.
	index int32
	scale int64

	export int32 // of its parameter; that of its growth follows, unless that is fixed
}

type exitKind uint8

const (
	keepsTest exitKind = iota
	countsDown
	endsAtPointer
)

// loopPlan is what a loop gains: parameters for its chosen pointers, and then one for its test.
type loopPlan struct {
	header, latch ir.BlockID
	pointers      ir.Span
	mostPointers  int
	effects       bool // it has others than plain stores

	exit    exitKind
	test    ir.Value // an equality of tested and limit, which leaves the loop when it holds
	tested  affine
	limit   ir.Value
	pointer int32 // the one that ends the loop
	export  int32 // of the count, or of where that pointer ends
}

func (s *strengthState) pointersOf(p *loopPlan) []loopPointer {
	return s.pointers[p.pointers.Start : p.pointers.Start+p.pointers.Len]
}

// planLoops runs between the scan, whose findings it needs, and the making of parameters.
func (b *Builder) planLoops() {
	s := &b.strength
	s.terms, s.counters = append(s.terms[:0], term{fixed: true}), s.counters[:0]
	s.plans, s.pointers, s.addresses = s.plans[:0], s.pointers[:0], s.addresses[:0]
	if !b.options.Optimize || b.out.OptSize {
		return
	}
	loops := b.flow.Loops()
	for loop := 1; loop < len(loops); loop++ {
		s.loop, s.firstTerm, s.firstCounter, s.varying = int32(loop), len(s.terms), len(s.counters), s.varying[:0]
		plan := loopPlan{header: ir.BlockID(loops[loop].Header), pointers: ir.Span{Start: int32(len(s.pointers))}}
		if !b.findLatch(&plan) {
			continue
		}
		if b.findCounters(plan.header, plan.latch); len(s.varying) == 0 {
			continue
		}
		b.findAllAffine(&plan)
		b.findTest(&plan)
		b.findUses(&plan)
		if b.choose(&plan) {
			s.plans = append(s.plans, plan)
			b.blocks[plan.header].plan, b.blocks[plan.latch].plan = int32(len(s.plans)), int32(len(s.plans))
		}
	}
}

// findLatch reports whether a loop is short and innermost, and one plain edge enters it and one closes it.
func (b *Builder) findLatch(p *loopPlan) bool {
	preds, size := b.flow.Preds(int32(p.header)), int32(0)
	for _, id := range preds {
		if op := b.f.Terminator(ir.BlockID(id)).Op; len(preds) != 2 || op != ir.Br && op != ir.CondBr {
			return false
		} else if b.flow.LoopOf(id) == b.strength.loop {
			p.latch = ir.BlockID(id)
		}
	}
	for _, id := range b.flow.LoopNodes(b.strength.loop) {
		if size += b.f.Blocks[id].Insts.Len; size > maxReducedLoop || b.flow.LoopOf(id) != b.strength.loop {
			return false
		}
	}
	return true
}

// findAllAffine describes the loop's values.
func (b *Builder) findAllAffine(p *loopPlan) {
	p.mostPointers = b.Loops.Pointers
	for _, id := range b.flow.LoopNodes(b.strength.loop) {
		span := b.f.Blocks[id].Insts
		for v := ir.Value(span.Start); v < ir.Value(span.Start+span.Len-1); v++ {
			switch in := &b.f.Insts[v]; {
			case b.values[v].flags&dead != 0:
			case in.Op >= ir.Add && in.Op <= ir.Trunc, in.Op == ir.GEP:
				b.findAffine(v, in)
			case hasEffect(in) && (in.Op != ir.Store || in.Flags&ir.Volatile != 0):
				if p.effects = true; in.Op == ir.Call {
					p.mostPointers = 1
				}
			}
		}
	}
}

// findTest notes the latch's test, if it ends the loop when a counter with a fixed step reaches an invariant.
func (b *Builder) findTest(p *loopPlan) {
	s, branch := &b.strength, b.f.Terminator(p.latch)
	if branch.Op != ir.CondBr || b.isInvariant(b.f.Args(branch)[0]) {
		return
	}
	v := b.f.Args(branch)[0]
	test, goesOnIfTrue := &b.f.Insts[v], b.f.Successors(p.latch)[0].To == p.header
	if test.Op != ir.ICmp || b.values[v].uses != 1 || !cond.Code(test.Imm).Equality() || goesOnIfTrue != (cond.Code(test.Imm) == cond.NE) {
		return
	}
	x, limit := b.varyingOf(b.f.Args(test)[0]), b.f.Args(test)[1]
	if x == nil || !b.isInvariant(limit) {
		return
	}
	if t := &s.terms[x.term]; t.op == counterTerm && t.fixed && isSmallStep(t.step) {
		p.exit, p.test, p.tested, p.limit = countsDown, v, x.affine, limit
	}
}

func isSmallStep(step int64) bool { return step != 0 && step > -maxFixedStep && step < maxFixedStep }

// findUses marks the values that are needed for their own sake, and gathers the addresses into families.
func (b *Builder) findUses(p *loopPlan) {
	s := &b.strength
	for _, id := range b.flow.LoopNodes(s.loop) {
		span := b.f.Blocks[id].Insts
		for v := ir.Value(span.Start); v < ir.Value(span.Start+span.Len); v++ {
			if b.values[v].flags&(dead|isAffine) != 0 || p.exit != keepsTest && v == p.test {
				continue
			}
			in := &b.f.Insts[v]
			for i, arg := range b.f.Args(in) {
				if x := b.varyingOf(arg); x != nil && (in.Op != ir.Load && (in.Op != ir.Store || i == 0) || !b.addAccess(p, in, x)) {
					x.needed = true
				}
			}
		}
		for _, input := range b.phiInputs(ir.BlockID(id)) {
			if x := b.varyingOf(input.value); x != nil && b.isInvariant(input.phi) {
				x.needed = true
			}
		}
	}
	for i := len(s.varying) - 1; i >= 0; i-- {
		x, state := &s.varying[i], &b.values[s.varying[i].value]
		x.needed = x.needed || state.flags&leavesLoop != 0
		if in := &b.f.Insts[x.value]; x.needed && in.Op != ir.Phi {
			state.flags &^= stepped
			for _, arg := range b.f.Args(in) {
				if y := b.varyingOf(arg); y != nil {
					y.needed = true
				}
			}
		}
	}
}

// addAccess enters an address into its family, and reports whether a new pointer could stand for it.
func (b *Builder) addAccess(p *loopPlan, access *ir.Inst, address *varyingValue) bool {
	s := &b.strength
	if s.terms[address.term].counters == 0 {
		return false
	}
	i := slices.IndexFunc(s.pointersOf(p), func(q loopPointer) bool { return q.term == address.term })
	if i < 0 {
		i, s.pointers = int(p.pointers.Len), append(s.pointers, loopPointer{affine: address.affine, last: address.offset})
		p.pointers.Len++
	}
	q, state := &s.pointersOf(p)[i], &b.values[address.value]
	if q.access = access.Type; access.Op == ir.Store {
		q.access = b.f.Def(b.f.Args(access)[0]).Type
	}
	q.offset, q.last, q.atLatch = min(q.offset, address.offset), max(q.last, address.offset), access.Block == p.latch
	q.always = q.always || !q.access.IsAggregate() && b.flow.Dominates(int32(access.Block), int32(p.latch))
	if s.terms[address.term].op == counterTerm || b.f.Insts[address.value].Op != ir.GEP {
		return false
	}
	if state.flags&stepped == 0 {
		q.members++
	}
	state.flags, state.home = state.flags|stepped, p.pointers.Start+int32(i)
	return true
}
