package riscv

import (
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	stackAlign = 4 // log2

	// maxStep is the most that one instruction can both take from the stack pointer and give back.
	maxStep = 2048 - 1<<stackAlign
)

// frames makes frames. Below the incoming arguments come the variadic registers, the saved
// registers with ra and s0 first, and the slots. The frame pointer points just above ra.
type frames struct{ *processor }

func (fr frames) Reserved(f *mir.Func) mir.Units {
	reserved := unit(zero) | unit(sp) | unit(gp) | unit(tp) | unit(t0) | fr.reserved
	if f.Frame.FramePointer {
		reserved |= unit(s0)
	}
	return reserved
}

// variadicSize returns the room for variadic registers, which keeps a frame pointer aligned to two words.
func (fr frames) variadicSize(f *mir.Func) int64 { return abi.AlignUp(f.Frame.Pushed, 2*fr.wordSize) }

// eachSaved visits the saved registers with their offsets from the incoming stack pointer, and returns the room that they end.
func (fr frames) eachSaved(f *mir.Func, p *frame.Plan, visit func(r mir.Reg, class mir.ClassID, offset int64)) int64 {
	end := fr.variadicSize(f)
	for _, r := range p.Saved {
		class, size := classGr32, fr.wordSize
		if r >= f0 {
			if size = fr.abiFloat; f.Frame.Interrupt != "" {
				size = fr.floatSize()
			}
			class = classFr32 + mir.ClassID(size/8)
		}
		if end = abi.AlignUp(end+size, size); visit != nil {
			visit(r, class, -end)
		}
	}
	return end
}

// Plan leaves in p.Adjust the second of two steps, which only a large or a realigned frame has.
func (fr frames) Plan(f *mir.Func, p *frame.Plan) {
	if isProbed(f, p) {
		p.Used |= unit(t1)
	}
	used := p.Used &^ f.Reserved
	if f.Frame.FramePointer {
		p.Saved = append(p.Saved, ra, s0)
	} else if f.Frame.HasCalls || used&unit(ra) != 0 {
		p.Saved = append(p.Saved, ra)
	}
	for _, bank := range [...][]mir.Reg{savedInts, savedFloats} {
		for _, r := range bank {
			if used&^f.Target.CallClobbers&unit(r) != 0 {
				p.Saved = append(p.Saved, r)
			}
		}
	}
	if f.Frame.Interrupt != "" && !f.Frame.Naked {
		fr.saveForInterrupt(f, p)
	}
	saved := fr.eachSaved(f, p, nil)
	size := abi.AlignUp(saved+p.Locals, 1<<stackAlign)
	if size > maxStep || f.Frame.Realign != 0 {
		p.Adjust = abi.AlignUp(p.Locals, 1<<stackAlign)
		size = abi.AlignUp(saved, 1<<stackAlign) + p.Adjust
	}
	f.Frame.Size = size
	p.Slots, p.Outgoing, p.Incoming = frame.Place{Base: sp}, frame.Place{Base: sp}, frame.Place{Base: sp, Offset: size}
	if f.Frame.Dynamic || f.Frame.Realign != 0 {
		p.Incoming = frame.Place{Base: s0, Offset: fr.variadicSize(f)}
	}
	if f.Frame.Dynamic {
		p.Slots = frame.Place{Base: s0, Offset: p.Incoming.Offset - size}
	}
}

// firstStep returns what the prologue takes from the stack pointer before it saves registers.
func (fr frames) firstStep(f *mir.Func, p *frame.Plan) int64 {
	size := fr.eachSaved(f, p, nil)
	if p.Adjust == 0 {
		size += p.Locals
	}
	return abi.AlignUp(size, 1<<stackAlign)
}

// moveOps are the instructions that copy, store and load the registers of a class.
type moveOps struct{ copy, store, load mir.Opcode }

var (
	moves32 = [...]moveOps{
		classGr32: {opMV32, opSW32RV32, opLW32RV32},
		classGr64: {opMV32, opSW32RV32, opLW32RV32}, // the allocator moves a whole register as the bank's last class
		classFr32: {opFMV32, opFSWRV32, opFLWRV32},
		classFr64: {opFMV64, opFSDRV32, opFLDRV32},
	}
	moves64 = [...]moveOps{
		classGr32: {opMV64, opSD, opLD},
		classGr64: {opMV64, opSD, opLD},
		classFr32: {opFMV32, opFSWRV64, opFLWRV64},
		classFr64: {opFMV64, opFSDRV64, opFLDRV64},
	}
)

func (fr frames) moves(class mir.ClassID) moveOps {
	return byWord(fr.processor, &moves32, &moves64)[class]
}

func (fr frames) Move(_ *mir.Func, in *mir.Inst, class mir.ClassID) {
	switch ops := fr.moves(class); in.Op {
	case mir.OpCopy:
		in.Op = ops.copy
	case mir.OpSpill:
		in.Op = ops.store
	default:
		in.Op = ops.load
	}
}

func (fr frames) Finish(f *mir.Func, p *frame.Plan) {
	step := fr.firstStep(f, p)
	fr.prologue(frame.Entry(f, frame.Place{Base: sp}), p, step)
	if fr.wordSize == 4 && fr.floatSize() == 8 {
		fr.expandDoubleMoves(f)
	}
	for exit := range frame.Exits(f) {
		if fr.epilogue(exit, p, step); f.Frame.Interrupt != "" {
			returnFromInterrupt(f, exit.Before)
		}
	}
}

// expandDoubleMoves takes apart the records that move a double through the stack, so that unwind tables can describe each step.
func (fr frames) expandDoubleMoves(f *mir.Func) {
	const room = 1 << stackAlign
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			op := f.Insts[id].Op
			if op != opFJOIN && op != opFLOW && op != opFHIGH {
				continue
			}
			at, ops, load, offset := frame.Inserter{Func: f, Block: b, Before: id}, f.Ops(&f.Insts[id]), opLW32RV32, int64(0)
			push := at.Add(opFRAME32, mir.DefOf(sp), mir.AddressOf(sp, -room))
			if op == opFJOIN {
				at.Add(opSW32RV32, mir.UseOf(ops[1].Reg), mir.AddressOf(sp, 0))
				at.Add(opSW32RV32, mir.UseOf(ops[2].Reg), mir.AddressOf(sp, 4))
				load = opFLDRV32
			} else if at.Add(opFSDRV32, mir.UseOf(ops[1].Reg), mir.AddressOf(sp, 0)); op == opFHIGH {
				offset = 4
			}
			in := &f.Insts[id]
			in.Op, in.NumOps, in.Props, f.Ops(in)[1] = load, 2, f.Target.Descs[load].Props|mir.SideEffects, mir.AddressOf(sp, offset)
			at.Before = in.Next
			frame.DescribeBorrow(f, push, at.Add(opFRAME32, mir.DefOf(sp), mir.AddressOf(sp, room)), sp, room)
		}
	}
}

// point makes a register point at an offset from another.
func (fr frames) point(at frame.Inserter, r, base mir.Reg, offset int64) {
	if r != base || offset != 0 {
		at.Add(byWord(fr.processor, opFRAME32, opFRAME64), mir.DefOf(r), mir.AddressOf(base, offset))
	}
}

func (fr frames) prologue(at frame.Inserter, p *frame.Plan, step int64) {
	f := at.Func
	if fr.point(at, sp, sp, -step); step != 0 {
		at.Describe(frame.Place{Base: sp, Offset: step}, 0)
	}
	fr.eachSaved(f, p, func(r mir.Reg, class mir.ClassID, offset int64) {
		at.Add(fr.moves(class).store, mir.UseOf(r), mir.AddressOf(sp, step+offset))
		f.Frame.Saves = append(f.Frame.Saves, mir.Save{Reg: r, Offset: offset})
	})
	if len(p.Saved) > 0 {
		at.Describe(frame.Place{Base: sp, Offset: step}, len(p.Saved))
	}
	if f.Frame.FramePointer {
		fr.point(at, s0, sp, step-fr.variadicSize(f))
		at.Describe(frame.Place{Base: s0, Offset: fr.variadicSize(f)}, len(p.Saved))
	}
	for offset := -f.Frame.Pushed; offset < 0; offset += fr.wordSize {
		r := a0 + mir.Reg(argumentRegs+offset/fr.wordSize)
		at.Add(fr.moves(classGr32).store, mir.UseOf(r), mir.AddressOf(sp, step+offset))
	}
	fr.secondStep(at, p, step)
	if f.Frame.Realign != 0 {
		at.Add(byWord(fr.processor, opAND32, opAND64), mir.DefOf(sp), mir.UseOf(sp), mir.ImmOf(-1<<f.Frame.Realign))
	}
}

// probeStep is how far PROBE moves at a time. A smaller frame needs none: even two of them cannot pass a guard.
const probeStep = 2048

func isProbed(f *mir.Func, p *frame.Plan) bool { return f.Frame.Probed && p.Locals >= probeStep }

// secondStep takes p.Adjust from the stack pointer, which is first below the caller's.
func (fr frames) secondStep(at frame.Inserter, p *frame.Plan, first int64) {
	describe := func(base mir.Reg, taken int64) {
		if !at.Func.Frame.FramePointer {
			at.Describe(frame.Place{Base: base, Offset: first + taken}, len(p.Saved))
		}
	}
	probed := int64(0)
	if isProbed(at.Func, p) {
		probed = p.Adjust &^ (probeStep - 1)
		fr.point(at, t1, sp, -probed)
		describe(t1, probed)
		at.Add(opPROBE)
		describe(sp, probed)
	}
	if probed == p.Adjust {
		return
	}
	fr.point(at, sp, sp, probed-p.Adjust)
	if describe(sp, p.Adjust); probed != 0 {
		at.Add(fr.moves(classGr32).store, mir.UseOf(t1), mir.AddressOf(sp, 0))
	}
}

func (fr frames) epilogue(at frame.Inserter, p *frame.Plan, step int64) {
	f := at.Func
	if f.Frame.Dynamic || f.Frame.Realign != 0 {
		fr.point(at, sp, s0, fr.variadicSize(f)-step)
	} else if p.Adjust != 0 {
		fr.point(at, sp, sp, p.Adjust)
		at.Describe(frame.Place{Base: sp, Offset: step}, len(p.Saved))
	}
	fr.eachSaved(f, p, func(r mir.Reg, class mir.ClassID, offset int64) {
		if at.Add(fr.moves(class).load, mir.DefOf(r), mir.AddressOf(sp, step+offset)); r == s0 && f.Frame.FramePointer {
			at.Describe(frame.Place{Base: sp, Offset: step}, len(p.Saved))
		}
	})
	if fr.point(at, sp, sp, step); step != 0 {
		at.Describe(frame.Place{Base: sp}, 0)
	}
}
