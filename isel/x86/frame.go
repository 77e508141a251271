package x86

import (
	"slices"

	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// redZone is how many bytes below the stack pointer no signal handler touches.
const redZone = 128

// frames makes frames. Below the return address come the frame pointer if there is one,
// the saved registers, and the slots.
type frames struct{}

func (frames) Reserved(f *mir.Func) mir.Units {
	if f.Frame.FramePointer {
		return unit(rsp) | unit(rbp)
	}
	return unit(rsp)
}

func (frames) Plan(f *mir.Func, p *frame.Plan) {
	for _, r := range calleeSaved {
		if p.Used&^f.Reserved&unit(r) != 0 {
			p.Saved = append(p.Saved, r)
		}
	}
	pushed := 8 + 8*int64(len(p.Saved))
	if f.Frame.FramePointer {
		pushed += 8
	}
	size, isLeaf := abi.AlignUp(pushed+p.Locals, 16)-pushed, !f.Frame.HasCalls && !f.Frame.Dynamic
	if isLeaf && (p.Locals == 0 || size <= redZone && !f.Frame.NoRedZone && f.Frame.Realign == 0) {
		p.Slots = frame.Place{Base: rsp, Offset: -size}
	} else {
		p.Adjust, p.Slots = size, frame.Place{Base: rsp}
	}
	if f.Frame.Size = pushed - 8; p.Locals != 0 || p.Adjust != 0 {
		f.Frame.Size += size
	}
	if p.Outgoing, p.Incoming = (frame.Place{Base: rsp}), (frame.Place{Base: rsp, Offset: p.Adjust + pushed}); f.Frame.FramePointer {
		p.Incoming = frame.Place{Base: rbp, Offset: 16}
	}
	if f.Frame.Dynamic {
		p.Slots = frame.Place{Base: rbp, Offset: 16 - pushed - p.Adjust}
	}
}

var moves = [...][3]mir.Opcode{
	classGr32: {opMOV32, opSTORE32, opLOAD32},
	classGr64: {opMOV64, opSTORE64, opLOAD64},
	classFr32: {opMOVAPS, opFSTORE32, opFLOAD32},
	classFr64: {opMOVAPS, opFSTORE64, opFLOAD64},

	classVr128: {opMOVAPS128, opMOVUPSStore128, opMOVUPSLoad128},
	classVr256: {opMOVAPS256, opMOVUPSStore256, opMOVUPSLoad256},
}

func (frames) Move(_ *mir.Func, in *mir.Inst, class mir.ClassID) {
	in.Op = moves[class][slices.Index([]mir.Opcode{mir.OpCopy, mir.OpSpill, mir.OpReload}, in.Op)]
}

func (frames) Finish(f *mir.Func, p *frame.Plan) {
	polish(f)
	prologue(frame.Entry(f, frame.Place{Base: rsp, Offset: 8}), p)
	for exit := range frame.Exits(f) {
		epilogue(exit, p)
	}
}

func moveStackPointer(at frame.Inserter, op mir.Opcode, k int64) {
	at.Add(op, mir.DefOf(rsp), mir.UseOf(rsp), mir.ImmOf(k))
}

func prologue(at frame.Inserter, p *frame.Plan) {
	f := &at.Func.Frame
	depth, cfa := int64(8), frame.Place{Base: rsp}
	moved := func(size int64) {
		if depth += size; cfa.Base == rsp {
			cfa.Offset = depth
		}
		at.Describe(cfa, len(f.Saves))
	}
	save := func(r mir.Reg) {
		at.Add(opPUSH, mir.UseOf(r))
		f.Saves = append(f.Saves, mir.Save{Reg: r, Offset: -depth - 8})
		moved(8)
	}
	if f.FramePointer {
		save(rbp)
		at.Add(opMOV64, mir.DefOf(rbp), mir.UseOf(rsp))
		cfa.Base = rbp
		moved(0)
	}
	for _, r := range p.Saved {
		save(r)
	}
	rest := p.Adjust
	if pages := rest &^ (ir.GuardSize - 1); f.Probed && pages != 0 { // the next call touches what is left
		if at.Add(opLEA64, mir.DefOf(r11), mir.AddressOf(rsp, -pages)); cfa.Base == rsp {
			at.Describe(frame.Place{Base: r11, Offset: depth + pages}, len(f.Saves))
		}
		at.Add(opPROBE)
		moved(pages)
		rest -= pages
	}
	if rest == 8 {
		at.Add(opPUSH, mir.UseOf(rax))
		moved(8)
	} else if rest != 0 {
		moveStackPointer(at, opSUB64, rest)
		moved(rest)
	}
	if f.Realign != 0 {
		moveStackPointer(at, opAND64, -1<<f.Realign)
	}
	if f.VarArgs.Area == 0 || !p.IsPlaced(f.VarArgs.Area.Index()) {
		return
	}
	area := p.PlaceOf(&f.Slots[f.VarArgs.Area.Index()])
	for i := f.VarArgs.Ints; i < len(intArguments); i++ {
		at.Add(opSTORE64, mir.UseOf(intArguments[i]), mir.AddressOf(area.Base, area.Offset+int64(8*i)))
	}
	for i := f.VarArgs.Floats; i < floatArguments; i++ {
		at.Add(opSTOREAPS, mir.UseOf(xmm0+mir.Reg(i)), mir.AddressOf(area.Base, area.Offset+int64(savedIntsSize+16*i)))
	}
}

func epilogue(at frame.Inserter, p *frame.Plan) {
	f, exit := &at.Func.Frame, &at.Func.Insts[at.Before]
	switch {
	case f.Dynamic || f.Realign != 0:
		at.Add(opLEA64, mir.DefOf(rsp), mir.AddressOf(rbp, -8*int64(len(p.Saved))))
	case p.Adjust == 8 && !slices.ContainsFunc(at.Func.Ops(exit), func(op mir.Operand) bool { return op.Reg == rcx }):
		at.Add(opPOP, mir.DefOf(rcx))
	case p.Adjust != 0:
		moveStackPointer(at, opADD64, p.Adjust)
	}
	// What has been popped stays readable in the red zone, so its place need not be withdrawn.
	left := func(registers int) {
		at.Describe(frame.Place{Base: rsp, Offset: 8 + 8*int64(registers)}, len(f.Saves))
	}
	if p.Adjust != 0 && !f.FramePointer {
		left(len(p.Saved))
	}
	for i, r := range slices.Backward(p.Saved) {
		if at.Add(opPOP, mir.DefOf(r)); !f.FramePointer {
			left(i)
		}
	}
	if f.FramePointer {
		at.Add(opPOP, mir.DefOf(rbp))
		left(0)
	}
}
