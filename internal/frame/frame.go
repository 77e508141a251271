// Package frame lays out a function's stack frame once registers are allocated, turns slots
// into offsets from registers, and leaves no shared opcode in the code.
package frame

import (
	"cmp"
	"slices"

	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
)

// Place is a register plus an offset.
type Place struct {
	Base   mir.Reg
	Offset int64
}

// Plan is the shape of a frame. From the stack pointer up, it has the outgoing
// arguments, the slots, and whatever the target saves.
type Plan struct {
	Optimize bool
	Used     mir.Units // the registers that the body writes
	Locals   int64     // bytes of outgoing arguments and slots

	// The target fills in the rest.
	Saved    []mir.Reg // by the prologue
	Adjust   int64     // what the prologue subtracts from the stack pointer after that
	Slots    Place     // the lowest byte of the Locals
	Incoming Place     // the stack pointer before the call
	Outgoing Place

	Live mopt.Liveness // storage for the target to use

	Framed []mir.InstID // the instructions that name a slot, once for each operand that does

	refs []float32 // how much each slot is named
}

// Target is a processor's part in making frames. Workers share it.
type Target interface {
	// Reserved returns the registers that must not be allocated in f.
	Reserved(f *mir.Func) mir.Units

	// Plan fills in the rest of p.
	Plan(f *mir.Func, p *Plan)

	// Move turns an OpCopy, an OpSpill or an OpReload into the target's own instruction.
	Move(f *mir.Func, in *mir.Inst, class mir.ClassID)

	// Finish adds the prologue and the epilogues, and deals with offsets that are out of reach.
	Finish(f *mir.Func, p *Plan)
}

// Builder makes frames. The zero value is ready, and keeps its storage.
type Builder struct {
	plan  Plan
	order []int
}

// Run makes the frame of f, whose body writes the registers used.
func (b *Builder) Run(f *mir.Func, t Target, used mir.Units, optimize bool) {
	p := &b.plan
	*p = Plan{Optimize: optimize, Used: used, Saved: p.Saved[:0], Live: p.Live, Framed: p.Framed[:0], refs: p.refs}
	b.plan.refs = slices.Grow(b.plan.refs[:0], len(f.Frame.Slots))[:len(f.Frame.Slots)]
	clear(b.plan.refs)
	b.lowerShared(f, t)
	b.placeSlots(f)
	if f.Frame.Forfeited != 0 {
		f.Reserved, p.Used = t.Reserved(f), p.Used|f.Frame.Forfeited
	}
	if f.Frame.Naked {
		p.Used, f.Frame.HasCalls, f.Frame.Pushed, f.Frame.VarArgs.Area = 0, false, 0, 0
	}
	t.Plan(f, p)
	for _, id := range p.Framed {
		ops := f.Ops(&f.Insts[id])
		for i := range ops {
			if op := &ops[i]; op.Ref.Kind() == mir.RefSlot {
				at := p.PlaceOf(&f.Frame.Slots[op.Ref.Index()])
				op.Ref, op.Reg, op.Imm = 0, at.Base, op.Imm+at.Offset
			}
		}
	}
	t.Finish(f, p)
}

// Plan returns that of the last frame.
func (b *Builder) Plan() *Plan { return &b.plan }

// IsPlaced reports whether a local slot has room in the frame, which it has only if an instruction names it.
func (p *Plan) IsPlaced(slot int) bool { return p.refs[slot] > 0 }

// PlaceOf returns the address of a slot.
func (p *Plan) PlaceOf(s *mir.Slot) Place {
	at := p.Slots
	switch s.Kind {
	case mir.SlotIncoming:
		at = p.Incoming
	case mir.SlotOutgoing:
		at = p.Outgoing
	}
	return Place{at.Base, at.Offset + s.Offset}
}

// lowerShared replaces the shared opcodes, and counts the references to slots.
func (b *Builder) lowerShared(f *mir.Func, t Target) {
	hasSlots := len(f.Frame.Slots) > 0
	for _, block := range f.Order {
		for id := f.Blocks[block].First; id != 0; id = f.Insts[id].Next {
			in := &f.Insts[id]
			for i := in.First; hasSlots && i < in.First+int32(in.NumOps); i++ {
				if ref := f.Operands[i].Ref; ref.Kind() == mir.RefSlot {
					b.plan.refs[ref.Index()]++
					b.plan.Framed = append(b.plan.Framed, id)
				}
			}
			if in.Op >= mir.FirstTargetOpcode {
				continue
			}
			switch ops := f.Ops(in); in.Op {
			case mir.OpUndef, mir.OpEntry, mir.OpKeep:
				f.Remove(id)
			case mir.OpCopy, mir.OpSpill, mir.OpReload:
				if in.NumOps--; in.Op == mir.OpCopy && ops[0].Reg == ops[1].Reg {
					f.Remove(id)
					continue
				}
				t.Move(f, in, mir.ClassID(ops[2].Imm))
				in.Props |= f.Target.Descs[in.Op].Props
			}
		}
	}
}

// placeSlots puts the slots that are named most for their size nearest the stack pointer, where offsets are short.
func (b *Builder) placeSlots(f *mir.Func) {
	slots := f.Frame.Slots
	b.order = b.order[:0]
	for i := range slots {
		if slots[i].Kind <= mir.SlotSpill && b.plan.refs[i] > 0 {
			b.order = append(b.order, i)
			b.plan.refs[i] /= float32(slots[i].Size)
		}
	}
	slices.SortFunc(b.order, func(x, y int) int {
		return cmp.Or(cmp.Compare(slots[x].Exposure, slots[y].Exposure), cmp.Compare(b.plan.refs[y], b.plan.refs[x]), x-y)
	})
	end := f.Frame.Outgoing
	var hole mir.Slot // the last that alignment left
	for _, i := range b.order {
		s := &slots[i]
		if s.Offset = abi.AlignUp(hole.Offset, 1<<s.Align); s.Offset+s.Size <= hole.Offset+hole.Size && s.Exposure == mir.Unexposed {
			hole = mir.Slot{Offset: s.Offset + s.Size, Size: hole.Offset + hole.Size - s.Offset - s.Size}
			continue
		}
		if s.Offset = abi.AlignUp(end, 1<<s.Align); s.Offset > end {
			hole = mir.Slot{Offset: end, Size: s.Offset - end}
		}
		end = s.Offset + s.Size
	}
	b.plan.Locals = end
}

// Inserter adds instructions at one place.
type Inserter struct {
	Func   *mir.Func
	Block  mir.BlockID
	Before mir.InstID // or 0 for the block's end

	inPrologue bool
}

// Add inserts an instruction that must stay where it is.
func (at Inserter) Add(op mir.Opcode, operands ...mir.Operand) mir.InstID {
	id := at.Func.NewInst(op, at.Func.Insts[at.Before].Src, operands...)
	at.Func.Insts[id].Props |= mir.SideEffects
	at.Func.Insert(at.Block, at.Before, id)
	return id
}

// Describe says what holds after the instruction last added, given that the call's stack pointer is at cfa.
// The first so many of Frame.Saves are in the frame then.
func (at Inserter) Describe(cfa Place, saved int) {
	f, state := at.Func, mir.FrameState{Base: cfa.Base, Offset: cfa.Offset, Saved: saved}
	// The entry's own state is never named, since 0 stands for no change.
	i := 1 + slices.Index(f.Frame.States[1:], state)
	if i == 0 {
		i, f.Frame.States = len(f.Frame.States), append(f.Frame.States, state)
	}
	last := f.Blocks[at.Block].Last
	if at.Before != 0 {
		last = f.Insts[at.Before].Prev
	}
	if f.Insts[last].State = uint8(i); at.inPrologue {
		f.Frame.Body = uint8(i)
	}
}

// DescribeBorrow says what holds after a push of so many bytes in the body, and after the pop that undoes it.
func DescribeBorrow(f *mir.Func, push, pop mir.InstID, stackPointer mir.Reg, size int64) {
	if body := f.Frame.States[f.Frame.Body]; body.Base == stackPointer {
		after := func(id mir.InstID) Inserter {
			return Inserter{Func: f, Block: f.Insts[id].Block, Before: f.Insts[id].Next}
		}
		after(push).Describe(Place{body.Base, body.Offset + size}, body.Saved)
		after(pop).Describe(Place{body.Base, body.Offset}, body.Saved)
	}
}

// Entry returns the place of the prologue, ahead of which the call's stack pointer is at cfa.
func Entry(f *mir.Func, cfa Place) Inserter {
	f.Frame.States = append(f.Frame.States, mir.FrameState{Base: cfa.Base, Offset: cfa.Offset})
	return Inserter{Func: f, Before: f.Blocks[0].First, inPrologue: true}
}

// Exits yields the place of each epilogue, which is before a return or a tail call.
func Exits(f *mir.Func) func(yield func(Inserter) bool) {
	return func(yield func(Inserter) bool) {
		for _, b := range f.Order {
			if last := f.Blocks[b].Last; f.Insts[last].Is(mir.IsReturn) && !yield(Inserter{Func: f, Block: b, Before: last}) {
				return
			}
		}
	}
}
