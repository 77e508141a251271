package arm

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel/thumb2"
)

// frames makes frames. Below the stack arguments come the argument registers that are wanted in memory,
// the saved core registers, the saved doubles and the slots. The frame pointer points at its own
// saved value, which lies just below the return address.
type frames struct {
	instructionSet
	pointer  mir.Reg
	reserved mir.Units // in every function
}

func (t frames) Reserved(f *mir.Func) mir.Units {
	if f.Frame.FramePointer {
		return t.reserved | unit(t.pointer)
	}
	return t.reserved
}

// saves is the lists of the core registers and the doubles that a prologue pushes.
type saves struct{ core, doubles int64 }

func savesOf(p *frame.Plan) (s saves) {
	for _, r := range p.Saved {
		if r < s0 {
			s.core |= 1 << (r - r0)
		} else {
			s.doubles |= 1 << (r - d0)
		}
	}
	return s
}

func listSize(list, each int64) int64 { return each * int64(bits.OnesCount64(uint64(list))) }

// below returns how many of the saved bytes lie below a core register.
func (s saves) below(r mir.Reg) int64 {
	return listSize(s.core&(1<<(r-r0)-1), 4) + listSize(s.doubles, 8)
}

func (t frames) Plan(f *mir.Func, p *frame.Plan) {
	saved := p.Used &^ f.Reserved & (savedCore | unit(lr))
	if f.Frame.FramePointer {
		saved |= unit(t.pointer)
	}
	if t.thumb && f.Frame.Realign != 0 {
		saved |= unit(r4)
	}
	// Beside other registers, saving the return address makes the pop a return.
	if f.Frame.HasCalls || saved != 0 || isProbed(f, p) {
		saved |= unit(lr)
	}
	// One instruction saves a run of doubles.
	if floats := uint64(p.Used & savedFloats >> 32); floats != 0 {
		p.Saved = appendRun(p.Saved, d8+mir.Reg(bits.TrailingZeros64(floats)/2), d8+mir.Reg(bits.Len64(floats)+1)/2)
	}
	pushed := f.Frame.Pushed + listSize(int64(saved), 4) + 8*int64(len(p.Saved))
	if p.Locals != 0 || f.Frame.HasCalls || f.Frame.Dynamic {
		p.Adjust = abi.AlignUp(pushed+p.Locals, 8) - pushed
	}
	// Saving one more register aligns the stack for nothing.
	if spare := savedCore &^ saved &^ f.Reserved; p.Locals == 0 && p.Adjust != 0 && spare != 0 {
		saved, pushed, p.Adjust = saved|spare&-spare, pushed+4, 0
	}
	for ; saved != 0; saved &= saved - 1 {
		p.Saved = append(p.Saved, r0+mir.Reg(bits.TrailingZeros64(uint64(saved))))
	}
	f.Frame.Size = pushed + p.Adjust
	p.Slots, p.Outgoing, p.Incoming = frame.Place{Base: sp}, frame.Place{Base: sp}, frame.Place{Base: sp, Offset: p.Adjust + pushed}
	if below := savesOf(p).below(t.pointer); f.Frame.Dynamic || f.Frame.Realign != 0 {
		if p.Incoming = (frame.Place{Base: t.pointer, Offset: pushed - below}); f.Frame.Dynamic {
			p.Slots = frame.Place{Base: t.pointer, Offset: -below - p.Adjust}
		}
	}
}

var moves = [...][3]mir.Opcode{
	classGpr: {opMOV, opSTR, opLDR},
	classSpr: {opVMOV32, opVSTR32, opVLDR32},
	classDpr: {opVMOV64, opVSTR64, opVLDR64},

	classVd: {opVMOVd, opVSTRd, opVLDRd}, classLowDoubles: {opVMOVd, opVSTRd, opVLDRd},
	classVq: {opVMOVq, opVSTRq, opVLDRq}, classLowQuads: {opVMOVq, opVSTRq, opVLDRq},
	classTwoQuads: {opVMOVq, opVSTRq, opVLDRq}, classFourQuads: {opVMOVq, opVSTRq, opVLDRq},
}

func (frames) Move(f *mir.Func, in *mir.Inst, class mir.ClassID) {
	in.Op = moves[class][slices.Index([]mir.Opcode{mir.OpCopy, mir.OpSpill, mir.OpReload}, in.Op)]
	if class >= classTwoQuads {
		moveRun(f, in, int(f.Target.Classes[class].Size))
	}
}

// moveRun makes a move of a run into one for each quad. Copies go in the order that reads a quad before it is overwritten.
func moveRun(f *mir.Func, in *mir.Inst, size int) {
	in.Props |= f.Target.Descs[in.Op].Props
	whole, own := *in, [2]mir.Operand(f.Ops(in))
	quad := func(i int) (ops [2]mir.Operand) {
		if own[1].Kind == mir.KindReg && own[0].Reg < own[1].Reg {
			i = size - 16 - i
		}
		for j, op := range own {
			if ops[j] = op; op.Kind == mir.KindReg {
				ops[j].Reg = partOf(op.Reg, mir.PartAt(i, 16))
			} else {
				ops[j].Imm += int64(i)
			}
		}
		return ops
	}
	first := quad(size - 16)
	copy(f.Ops(in), first[:])
	for i := size - 32; i >= 0; i -= 16 {
		ops := quad(i)
		f.Insert(whole.Block, whole.Next, f.NewInst(whole.Op, whole.Src, ops[:]...))
	}
}

func (t frames) Finish(f *mir.Func, p *frame.Plan) {
	s := savesOf(p)
	if p.Optimize {
		t.splitStoresOfBase(f)
		if t.thumb {
			thumb2.Renumber(f, p.Used&savedCore&^f.Reserved)
		}
	}
	var borrows []borrow
	if slices.ContainsFunc(p.Framed, func(id mir.InstID) bool { return t.isOutOfReach(f, &f.Insts[id]) }) {
		borrows = t.bringInReach(f, p, mir.Units(s.core))
	}
	t.prologue(frame.Entry(f, frame.Place{Base: sp}), p, s)
	for _, b := range borrows {
		frame.DescribeBorrow(f, b.push, b.pop, sp, 4)
	}
	for exit := range frame.Exits(f) {
		t.epilogue(exit, p, s)
	}
}

func (t frames) prologue(at frame.Inserter, p *frame.Plan, s saves) {
	f := &at.Func.Frame
	cfa := frame.Place{Base: sp, Offset: f.Pushed}
	if f.Pushed != 0 {
		at.Add(opPUSH, mir.ImmOf(0xf0>>(f.Pushed/4)&0xf))
		at.Describe(cfa, 0)
	}
	depth := f.Pushed
	push := func(op mir.Opcode, list int64, first mir.Reg, size int64) {
		if list == 0 {
			return
		}
		for i := bits.Len64(uint64(list)) - 1; i >= 0; i-- {
			if list>>i&1 != 0 {
				depth += size
				f.Saves = append(f.Saves, mir.Save{Reg: first + mir.Reg(i), Offset: -depth})
			}
		}
		if at.Add(op, mir.ImmOf(list)); cfa.Base == sp {
			cfa.Offset = depth
		}
		at.Describe(cfa, len(f.Saves))
	}
	if push(opPUSH, s.core, r0, 4); f.FramePointer {
		below := saves{core: s.core}.below(t.pointer)
		t.addConstant(at, t.pointer, sp, below)
		cfa = frame.Place{Base: t.pointer, Offset: depth - below}
		at.Describe(cfa, len(f.Saves))
	}
	push(opVPUSH, s.doubles, d0, 8)
	if isProbed(at.Func, p) {
		t.probeStack(at, cfa, p.Adjust)
	} else {
		t.moveStack(at, cfa, -p.Adjust)
	}
	if f.Realign != 0 {
		temporary := t.inPlaceOfSP(r4)
		t.addConstant(at, temporary, sp, 0)
		at.Add(opBFC, mir.DefOf(temporary), mir.UseOf(temporary), mir.ImmOf(0), mir.ImmOf(int64(f.Realign)))
		t.addConstant(at, sp, temporary, 0)
	}
}

// probeStep is how far PROBE moves at a time. A smaller frame needs none: even two of them cannot pass a guard.
const probeStep = 2048

func isProbed(f *mir.Func, p *frame.Plan) bool { return f.Frame.Probed && p.Locals >= probeStep }

// probeStack takes size from the stack pointer, and touches the stack on the way and at the end.
func (t frames) probeStack(at frame.Inserter, cfa frame.Place, size int64) {
	whole, saved := size&^(probeStep-1), len(at.Func.Frame.Saves)
	t.addConstant(at, lr, sp, -whole)
	if cfa.Base == sp {
		cfa.Offset += whole
		at.Describe(frame.Place{Base: lr, Offset: cfa.Offset}, saved)
	}
	at.Add(opPROBE)
	at.Describe(cfa, saved)
	t.moveStack(at, cfa, whole-size)
	at.Add(opSTR, mir.UseOf(lr), mir.AddressOf(sp, 0))
}

// moveStack adds to the stack pointer, and describes each step unless the frame pointer gives the CFA.
func (t frames) moveStack(at frame.Inserter, cfa frame.Place, k int64) {
	for k != 0 {
		step := t.stepOf(max(k, -k))
		if k < 0 {
			step = -step
		}
		t.addConstant(at, sp, sp, step)
		if k, cfa.Offset = k-step, cfa.Offset-step; cfa.Base == sp {
			at.Describe(cfa, len(at.Func.Frame.Saves))
		}
	}
}

// inPlaceOfSP returns where to compute a new stack pointer. Thumb needs a spare register for that.
func (t frames) inPlaceOfSP(spare mir.Reg) mir.Reg {
	if t.thumb {
		return spare
	}
	return sp
}

func (t frames) epilogue(at frame.Inserter, p *frame.Plan, s saves) {
	f := at.Func
	if f.Frame.Dynamic || f.Frame.Realign != 0 {
		from, below := t.pointer, s.below(t.pointer)
		if below != 0 {
			from = t.inPlaceOfSP(lr)
			t.addConstant(at, from, t.pointer, -below)
		}
		t.addConstant(at, sp, from, 0)
	} else {
		body := f.Frame.States[f.Frame.Body]
		t.moveStack(at, frame.Place{Base: body.Base, Offset: body.Offset}, p.Adjust)
	}
	if s.doubles != 0 {
		at.Add(opVPOP, mir.ImmOf(s.doubles))
		at.Describe(frame.Place{Base: sp, Offset: f.Frame.Pushed + listSize(s.core, 4)}, bits.OnesCount64(uint64(s.core)))
	}
	switch exit := &f.Insts[at.Before]; {
	case s.core == 0:
	case exit.Op == opRET && f.Frame.Pushed == 0:
		// The registers that it passes follow its own operand.
		passed := f.Ops(exit)
		become(f, at.Before, opPOPRET, mir.ImmOf(s.core^int64(unit(lr)|unit(pc))))
		f.Operands, exit.NumOps = append(f.Operands, passed...), exit.NumOps+uint16(len(passed))
	default:
		at.Add(opPOP, mir.ImmOf(s.core))
		at.Describe(frame.Place{Base: sp, Offset: f.Frame.Pushed}, 0)
	}
	if t.addConstant(at, sp, sp, f.Frame.Pushed); f.Frame.Pushed != 0 {
		at.Describe(frame.Place{Base: sp}, 0)
	}
}
