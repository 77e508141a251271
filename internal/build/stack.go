package build

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// maxFrame bounds a function's fixed stack objects, so that every offset fits 32 bits with room for spills.
const maxFrame = 1<<31 - 1<<26

// planFrame makes the slots of static allocas, and finds what else the function asks of its frame.
func (b *Builder) planFrame() {
	frame, total, calls := &b.out.Frame, int64(0), false
	insts := b.f.Insts
	for i := range insts {
		switch in := &insts[i]; {
		case in.Op != ir.Call && in.Op != ir.CallIntrinsic && in.Op != ir.Alloca:
		case in.Op == ir.Call:
			calls = true
			frame.ReturnsTwice = frame.ReturnsTwice || b.f.Calls[in.Imm].Attrs&ir.ReturnsTwice != 0
		case in.Op == ir.CallIntrinsic:
			b.planIntrinsic(ir.Intrinsic(in.Imm))
		case b.values[i].flags&dead != 0:
		case b.isDynamic(in):
			frame.Dynamic = true
		default:
			b.pos = in.Pos
			total += b.staticAlloca(in, &b.values[i], maxFrame-total)
		}
	}
	keep := b.FramePointerPolicy()
	if b.pos = b.f.Global().Pos; b.sig.Attrs&ir.StackRealign != 0 || b.sig.StackAlign != 0 {
		if frame.Realign = max(b.StackAlign, b.sig.StackAlign); frame.Dynamic {
			b.refuse("realigning the stack is not supported in a function with a dynamic alloca")
		}
	}
	frame.FramePointer = frame.FramePointer || frame.Dynamic || frame.Realign != 0 ||
		keep == ir.FramePointerAll || keep == ir.FramePointerNonLeaf && calls
	frame.FramePointer = frame.FramePointer || b.isProfiled()
	if b.sig.Attrs&ir.NoImplicitFloat != 0 && b.Legal&dag.SetF32 != 0 {
		b.refuse("the attribute noimplicitfloat is not supported where there are float registers")
	}
	b.planSpecialFrame()
	frame.NoRedZone, frame.Probed = b.sig.Attrs&ir.NoRedZone != 0, b.sig.Attrs&ir.ProbeStack != 0
	if frame.Dynamic {
		b.measureOutgoing()
	}
}

// FramePointerPolicy returns what the function's attribute, or else the options, ask for.
func (b *Builder) FramePointerPolicy() ir.FramePointer {
	if b.sig.FramePointer == ir.FramePointerUnset {
		return b.options.FramePointer
	}
	return b.sig.FramePointer
}

// planSpecialFrame checks a naked function or an interrupt handler.
func (b *Builder) planSpecialFrame() {
	frame, kind := &b.out.Frame, b.sig.Interrupt
	if frame.Interrupt = kind; kind != "" && !slices.Contains(b.Interrupts, kind) {
		b.refuse("a handler of the interrupt %q is not supported on this processor", kind)
	}
	if frame.Naked = b.sig.Attrs&ir.Naked != 0; frame.Naked {
		if len(frame.Slots) > 0 || frame.Dynamic {
			b.refuse("a naked function cannot have stack objects")
		}
		frame.FramePointer, frame.Realign = false, 0
	}
}

// staticAlloca makes a slot and returns its size. One that needs more alignment than the stack
// has gets room to round its address up, so that no frame has to be realigned.
func (b *Builder) staticAlloca(in *ir.Inst, state *valueState, room int64) int64 {
	count := b.f.Def(b.f.Args(in)[0])
	high, size := bits.Mul64(uint64(count.Imm)&dag.LowMask(count.Type.IntBits()), uint64(in.Imm))
	slack := max(int64(1)<<in.Align-1<<b.StackAlign, 0)
	if high != 0 || size > maxFrame || int64(size)+slack > room {
		b.refuse("the function's stack objects are past the limit of %d MiB", maxFrame>>20)
	}
	slot := mir.Slot{Size: max(int64(size), 1) + slack, Align: min(in.Align, b.StackAlign)}
	if b.protected {
		slot.Exposure = b.exposureOf(in)
	}
	state.home, state.flags = int32(b.out.NewSlot(slot)), state.flags|sunk
	return slot.Size + 1<<slot.Align
}

// stackAligner is a convention in which an argument may need the stack pointer to be more aligned than usual.
type stackAligner interface {
	// StackAlignment returns log2 of the alignment that a call's arguments need.
	StackAlignment(l *abi.List) uint8
}

// maxArgumentAlign is log2 of a page, so that aligning the stack cannot step over a guard.
const maxArgumentAlign = 12

// reserveArguments gives the frame the room and the alignment for a call's arguments. A dynamic alloca keeps that alignment.
func (b *Builder) reserveArguments(l *abi.List) {
	if l.Stack == 0 {
		return
	}
	frame := &b.out.Frame
	frame.Outgoing = max(frame.Outgoing, l.Stack)
	if c, ok := b.Convention.(stackAligner); ok {
		if align := c.StackAlignment(l); align > maxArgumentAlign {
			b.refuse("an argument's alignment is past the limit of %d bytes", 1<<maxArgumentAlign)
		} else if align > b.StackAlign {
			frame.Realign, frame.FramePointer = max(frame.Realign, align), true
		}
	}
}

// measureOutgoing finds the room for arguments, which lies between the stack pointer and any dynamic alloca.
func (b *Builder) measureOutgoing() {
	for i := range b.f.Insts {
		if in := &b.f.Insts[i]; in.Op == ir.Call {
			b.pos = in.Pos
			b.describeCall(&b.calls[0], in)
			b.reserveArguments(&b.calls[0].args)
		} else if in.Op.IsAtomic() {
			b.out.Frame.Outgoing = max(b.out.Frame.Outgoing, libatomicStack)
		}
	}
	for i := range b.f.Insts {
		if b.mayPassFloatsOnStack(&b.f.Insts[i]) {
			b.out.Frame.Outgoing = max(b.out.Frame.Outgoing, maxFloatStack)
		}
		b.out.Frame.Outgoing = max(b.out.Frame.Outgoing, b.wideStack(&b.f.Insts[i]))
	}
	b.out.Frame.Outgoing = abi.AlignUp(b.out.Frame.Outgoing, 1<<max(b.StackAlign, b.out.Frame.Realign))
}

func (b *Builder) slotAddress(slot int) dag.SDValue {
	align := b.out.Frame.Slots[slot].Align
	return b.g.Make(&dag.SDNode{Op: dag.Slot, Type: b.Word, Ref: mir.MakeRef(mir.RefSlot, slot), Imm: int64(align)})
}

func (b *Builder) alignUp(v dag.SDValue, align uint8) dag.SDValue {
	return b.g.WithConst(dag.And, b.offset(v, 1<<align-1), -1<<align)
}

func (b *Builder) readRegister(op dag.Op) dag.SDValue {
	return b.g.Make(&dag.SDNode{Op: op, Type: b.Word, Chain: b.g.State})
}

func (b *Builder) setStackPointer(v dag.SDValue) {
	b.effect(dag.SDNode{Op: dag.SetSP, Args: [3]dag.SDValue{v}})
}

func (b *Builder) alloca(in *ir.Inst, state *valueState) dag.SDValue {
	g := b.g
	if state.flags&sunk != 0 && in.Align > b.StackAlign {
		return b.alignUp(b.slotAddress(int(state.home)), in.Align)
	} else if state.flags&sunk != 0 {
		return b.slotAddress(int(state.home))
	}
	size := g.WithConst(dag.Mul, g.Unary(dag.ZExt, b.Word, b.scalar(b.f.Args(in)[0])), in.Imm)
	top := b.offset(b.readRegister(dag.GetSP), b.out.Frame.Outgoing)
	address := g.WithConst(dag.And, g.Binary(dag.Sub, top, size), -1<<max(in.Align, b.StackAlign, b.out.Frame.Realign))
	if b.out.Frame.Probed {
		return b.offset(b.lowerStackByPages(b.offset(address, -b.out.Frame.Outgoing)), b.out.Frame.Outgoing)
	}
	b.setStackPointer(b.offset(address, -b.out.Frame.Outgoing))
	return address
}

// outgoing returns the address at which stack arguments start.
func (b *Builder) outgoing() dag.SDValue {
	if b.out.Frame.Dynamic {
		return b.readRegister(dag.GetSP)
	}
	if b.outgoingSlot == none {
		b.outgoingSlot = b.out.NewSlot(mir.Slot{Kind: mir.SlotOutgoing, Align: b.StackAlign})
	}
	return b.slotAddress(b.outgoingSlot)
}

// incomingAt returns the address of a stack parameter.
func (b *Builder) incomingAt(offset int64) dag.SDValue {
	align := uint8(accessAt(log2(int64(b.Word)/8), offset))
	return b.slotAddress(b.out.NewSlot(mir.Slot{Kind: mir.SlotIncoming, Offset: offset, Align: align}))
}
