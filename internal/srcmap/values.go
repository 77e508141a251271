package srcmap

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
	"github.com/llc-go/llc-go/internal/obj"
)

// tracker follows values through the final code, from their births through copies, spills and reloads until
// they are overwritten. A holder has a value at a step only if it does on every path to that step.
type tracker struct {
	live      mopt.Liveness
	nextBirth []int32       // by birth: 1 + the next of its instruction
	arguments []holding     // at the entry
	values    []valueState  // by the number of their birth
	blocks    []blockValues // by BlockID
	atStarts  []holding
	queue     []mir.BlockID

	held       []holding
	heldUnits  mir.Units // at least those of the registers in held
	isChanged  bool      // since it was last published
	savedUnits mir.Units // those that an epilogue restores

	isPublishing bool
	shown        []int32 // the values that have a holder in the events so far
	publications int32
	events       []event
	history      []event // by value
	historyOf    []ir.Span
}

// holder is a physical register, or firstSlot plus the index of a spill slot. 0 is none.
type holder int32

const firstSlot = holder(mir.FirstVirtual)

type holding struct {
	value int32
	holder
}

// maxHoldings is the most that are followed at once. Those of the smallest scope give way.
const maxHoldings = 64

type valueState struct {
	weight    int32 // the size of the largest scope that names it; if 0, it is not followed
	size      uint8
	holder    holder // in the events so far
	published int32
}

type blockValues struct {
	steps, atStart    ir.Span
	isReached, queued bool
}

// event says that from a spot on, a value is best found in a holder.
type event struct {
	holding
	at obj.Spot
}

// noteBirthsAndMoves ties each birth to an instruction that the frame will leave in place.
func (l *Locator) noteBirthsAndMoves() {
	f, births, most, isAnalysed := l.f, l.trace.Births, int32(0), false
	l.nextBirth, l.arguments = flat.Resized(l.nextBirth, len(births)), l.arguments[:0]
	for i, b := range births {
		most = max(most, b.Number)
		switch in := &f.Insts[b.Inst]; {
		case in.Op == mir.OpEntry && in.Block == 0:
			l.arguments = append(l.arguments, holding{b.Number, holder(f.Ops(in)[b.Operand].Reg)})
			continue
		case b.Inst == 0:
			if !isAnalysed {
				l.live.Compute(f)
				isAnalysed = true
			}
			// If a parameter's register is dead, the moves into it may have been cleaned away.
			if b.Inst = firstLasting(f, b.Block); b.Inst == 0 || f.Target.Regs[b.Reg].Units&^l.live.LiveIn(b.Block) != 0 {
				continue
			}
			l.insts[b.Inst].opens = true
		}
		l.nextBirth[i], l.insts[b.Inst].births = l.insts[b.Inst].births, int32(i+1)
	}
	l.values = flat.Zeroed(l.values, int(most)+1)
	for _, b := range births {
		l.values[b.Number].size = b.Size
	}
	for id := 1; id < len(f.Insts) && len(births) > 0; id++ {
		if in := &f.Insts[id]; in.NumOps == 3 && (in.Op == mir.OpCopy || in.Op == mir.OpSpill || in.Op == mir.OpReload) {
			own, ops := &l.insts[id], f.Ops(in)
			own.move, own.slot, own.size = in.Op, int32(ops[1].Ref.Index()), f.Target.Classes[ops[2].Imm].Size
		}
	}
}

func firstLasting(f *mir.Func, b mir.BlockID) mir.InstID {
	id := f.Blocks[b].First
	for in := &f.Insts[id]; in.Op == mir.OpUndef || in.Op == mir.OpEntry || in.Op == mir.OpKeep; in = &f.Insts[id] {
		id = in.Next
	}
	return id
}

// trackValues fills in the history of each value that has a weight.
func (l *Locator) trackValues() {
	f := l.f
	l.events, l.historyOf = l.events[:0], flat.Zeroed(l.historyOf, len(l.values))
	if !slices.ContainsFunc(l.values, func(v valueState) bool { return v.weight > 0 }) {
		return
	}
	l.blocks, l.savedUnits = flat.Zeroed(l.blocks, len(f.Blocks)), 0
	for i := len(l.steps) - 1; i >= 0; i-- {
		steps := &l.blocks[l.steps[i].Block].steps
		steps.Start, steps.Len = int32(i), steps.Len+1
	}
	for _, s := range f.Frame.Saves {
		l.savedUnits |= f.Target.Regs[s.Reg].Units
	}
	l.held, l.atStarts, l.queue, l.isPublishing = l.held[:0], l.atStarts[:0], l.queue[:0], false
	for _, h := range l.arguments {
		l.hold(h)
	}
	// What a block starts with only shrinks, so each is visited at most maxHoldings times more.
	l.flowInto(0)
	for i := 0; i < len(l.queue); i++ {
		b := l.queue[i]
		l.blocks[b].queued = false
		l.runBlock(b)
		for _, e := range f.Succs(b) {
			l.flowInto(e.To)
		}
	}
	l.isPublishing, l.shown = true, l.shown[:0]
	for _, b := range f.Order {
		l.runBlock(b)
	}
	l.history = group(l.history, l.events, l.historyOf, func(e *event) int32 { return e.value })
}

func (l *Locator) flowInto(id mir.BlockID) {
	b := &l.blocks[id]
	if !b.isReached {
		b.isReached, b.atStart = true, ir.Span{Start: int32(len(l.atStarts)), Len: int32(len(l.held))}
		l.atStarts = append(flat.Reserve(l.atStarts, len(l.held)), l.held...)
	} else if left := slices.DeleteFunc(in(l.atStarts, b.atStart), l.isNotHeld); len(left) < int(b.atStart.Len) {
		b.atStart.Len = int32(len(left))
	} else {
		return
	}
	if !b.queued {
		b.queued, l.queue = true, append(l.queue, id)
	}
}

func (l *Locator) isNotHeld(h holding) bool { return !slices.Contains(l.held, h) }

func (l *Locator) unitsOf(h holder) mir.Units {
	if h >= firstSlot {
		return 0
	}
	return l.f.Target.Regs[h].Units
}

func (l *Locator) hold(h holding) {
	weight := l.values[h.value].weight
	if weight == 0 {
		return
	}
	if l.heldUnits, l.isChanged = l.heldUnits|l.unitsOf(h.holder), true; len(l.held) < maxHoldings {
		l.held = append(l.held, h)
		return
	}
	least := 0
	for i := range l.held {
		if l.values[l.held[i].value].weight < l.values[l.held[least].value].weight {
			least = i
		}
	}
	l.held = append(slices.Delete(l.held, least, least+1), h)
}

// drop ends the holdings of some registers, of the slots in a range, and of a value.
func (l *Locator) drop(units mir.Units, from, to holder, value int32) {
	kept := l.held[:0]
	l.heldUnits = 0
	for _, h := range l.held {
		if own := l.unitsOf(h.holder); own&units == 0 && (h.holder < from || h.holder >= to) && h.value != value {
			kept, l.heldUnits = append(kept, h), l.heldUnits|own
		}
	}
	l.held, l.isChanged = kept, l.isChanged || len(kept) < len(l.held)
}

func (l *Locator) runBlock(id mir.BlockID) {
	f, b := l.f, &l.blocks[id]
	l.held, l.heldUnits, l.isChanged = append(l.held[:0], in(l.atStarts, b.atStart)...), math.MaxUint64, true
	var lateWrites mir.Units // by the instructions just before, which have come since the births were noted
	for i := int(b.steps.Start); i < int(b.steps.Start+b.steps.Len); i++ {
		id := l.steps[i].Inst
		in, origin := &f.Insts[id], &l.insts[l.originOf(id)]
		isSure := l.insts[id].merged == 0 && (in.Pred == cond.Always || id < l.framed)
		if origin.opens {
			l.startParams(origin.births, isSure, lateWrites)
		}
		l.publish(spotOf(i))
		writes := mopt.Writes(f, in)
		if lateWrites |= writes; id < l.framed {
			lateWrites = 0
		}
		// A debugger can be within a step: in a call, or between the instructions of one record.
		l.overwrite(i, in, origin, writes)
		if l.publish(spotOf(i) + 1); origin.move != mir.OpNone && in.Pred == cond.Always {
			l.copyValues(in, origin)
		}
		if origin.births != 0 {
			l.define(origin.births, in, isSure)
		}
	}
}

// overwrite ends the holdings that a step may destroy.
func (l *Locator) overwrite(step int, in *mir.Inst, origin *instState, writes mir.Units) {
	frame := &l.f.Frame
	switch {
	case in.Is(mir.IsCall) && frame.ReturnsTwice:
		l.drop(math.MaxUint64, firstSlot, math.MaxInt32, none)
	case step >= l.prologue && (l.leavesFrame(in) || frame.Realign != 0 && writes&l.f.Target.Regs[l.plan.Slots.Base].Units != 0):
		l.drop(writes|l.savedUnits, firstSlot, math.MaxInt32, none) // a list of registers to restore names no operands
	case origin.move == mir.OpSpill:
		l.drop(0, firstSlot+holder(origin.slot), firstSlot+holder(origin.slot)+1, none)
	case writes&l.heldUnits != 0:
		l.drop(writes, 0, 0, none)
	}
}

// leavesFrame reports whether an instruction takes the frame apart, and does not just borrow room below it.
func (l *Locator) leavesFrame(in *mir.Inst) bool {
	if !in.ChangesFrame() {
		return false
	}
	after, body := l.f.Frame.States[in.State], l.f.Frame.States[l.f.Frame.Body]
	return after.Base != body.Base || after.Saved != body.Saved || after.Offset < body.Offset
}

func (l *Locator) copyValues(in *mir.Inst, origin *instState) {
	ops, slot := l.f.Ops(in), firstSlot+holder(origin.slot)
	from, to := holder(ops[1].Reg), holder(ops[0].Reg)
	switch origin.move {
	case mir.OpSpill:
		from, to = to, slot
	case mir.OpReload:
		from = slot
	}
	for i := len(l.held) - 1; i >= 0; i-- {
		if h := l.held[i]; h.holder == from && l.values[h.value].size <= origin.size && len(l.held) < maxHoldings {
			l.hold(holding{h.value, to})
		}
	}
}

// startParams gives the parameters of a block new values, in a list of births.
func (l *Locator) startParams(births int32, isSure bool, overwritten mir.Units) {
	for ; births != 0; births = l.nextBirth[births-1] {
		b := &l.trace.Births[births-1]
		if b.Inst != 0 {
			continue
		}
		at := holder(b.Reg)
		if b.Slot != 0 {
			at = firstSlot + holder(b.Slot.Index())
		} else if len(l.trace.Renamed) > 0 {
			at = holder(l.trace.Renamed[b.Reg])
		}
		if l.drop(0, 0, 0, b.Number); isSure && l.unitsOf(at)&overwritten == 0 && (b.Slot == 0 || l.plan.IsPlaced(b.Slot.Index())) {
			l.hold(holding{b.Number, at})
		}
	}
}

// define adds the values that an instruction writes, in a list of births.
func (l *Locator) define(births int32, in *mir.Inst, isSure bool) {
	for ops := l.f.Ops(in); births != 0; births = l.nextBirth[births-1] {
		b := &l.trace.Births[births-1]
		if b.Inst == 0 || l.values[b.Number].weight == 0 {
			continue
		}
		if l.drop(0, 0, 0, b.Number); isSure && int(b.Operand) < len(ops) {
			if op := &ops[b.Operand]; op.Kind == mir.KindReg && op.Role.IsDef() && op.Reg != mir.NoReg {
				l.hold(holding{b.Number, holder(op.Reg)})
			}
		}
	}
}

// publish adds the events that bring the history up to date. A value stays with a holder as long as it can.
func (l *Locator) publish(at obj.Spot) {
	if !l.isPublishing || !l.isChanged {
		return
	}
	l.isChanged = false
	l.publications++
	for _, h := range l.held {
		if v := &l.values[h.value]; v.holder == h.holder {
			v.published = l.publications
		}
	}
	for _, h := range slices.Backward(l.held) {
		if v := &l.values[h.value]; v.published != l.publications {
			if v.holder == 0 {
				l.shown = append(l.shown, h.value)
			}
			v.holder, v.published, l.events = h.holder, l.publications, append(l.events, event{h, at})
		}
	}
	shown := l.shown[:0]
	for _, value := range l.shown {
		if v := &l.values[value]; v.published == l.publications {
			shown = append(shown, value)
		} else {
			v.holder, l.events = 0, append(l.events, event{holding{value: value}, at})
		}
	}
	l.shown = shown
}

// holderAt returns where a value is at a spot, and the spot up to which that holds.
func (l *Locator) holderAt(value int32, at obj.Spot) (h holder, until obj.Spot) {
	history := in(l.history, l.historyOf[value])
	low, high := 0, len(history)
	for low < high {
		if middle := (low + high) / 2; history[middle].at <= at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if until = math.MaxUint32; low < len(history) {
		until = history[low].at
	}
	if low > 0 {
		h = history[low-1].holder
	}
	return h, until
}
