package mopt

import (
	"math/rand/v2"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
)

// generateRepetitive returns a random function in SSA form in which some
// instructions are repeated further on, which chance alone seldom brings about.
func generateRepetitive(seed uint64) *mir.Func {
	generate := mirtest.Generate
	if seed%3 == 0 {
		generate = mirtest.GenerateAwkward
	}
	f, r := generate(seed), rand.New(rand.NewPCG(seed, 1))
	var g flow
	g.analyse(f)
	for id := range mir.InstID(len(f.Insts)) {
		in := f.Insts[id]
		to := f.Order[r.IntN(len(f.Order))]
		ops := f.Ops(&in)
		if len(ops) < 2 || !ops[0].Role.IsDef() || !ops[0].Reg.IsVirtual() || ops[1].Role.IsDef() || in.Is(essential|mir.ReadsFlags) ||
			to == in.Block || !g.dominates(in.Block, to) {
			continue
		}
		again, def := f.Clone(id), f.NewReg(f.ClassOf(ops[0].Reg))
		f.Operands[f.Insts[again].First].Reg = def
		if f.Target.Classes[f.ClassOf(def)].Size == 8 {
			f.Insert(to, f.Blocks[to].First, f.NewInst(mirtest.Emit, 0, mir.UseOf(def)))
		}
		f.Insert(to, f.Blocks[to].First, again)
	}
	return f
}

// The places that allocated code uses: the registers from r3, of which calls
// overwrite the first two, and the spill slots.
const (
	numRegs, numClobbered = 4, 2
	numSlots              = 2
	firstReg              = mirtest.R0 + 3
)

// allocatedGenerator writes code with few registers, so that moves repeat and
// ends of blocks are alike. Between blocks, every place holds 64 known bits.
type allocatedGenerator struct {
	*mirtest.Builder
	*rand.Rand
	narrow [numRegs + numSlots]bool // only the low half is known
}

// generateAllocated returns a random function without virtual registers, on the graph that mirtest.Generate gives.
func generateAllocated(seed uint64) *mir.Func {
	f := mirtest.Generate(seed)
	g, shape := allocatedGenerator{Builder: &mirtest.Builder{Func: f}}, rand.New(rand.NewPCG(seed, 2))
	for range numSlots {
		f.NewSlot(mir.Slot{Kind: mir.SlotSpill, Size: 8})
	}
	length := 1 + shape.IntN(12)
	for _, b := range f.Order {
		exit, looping := f.Insts[f.Terminator(b)].Op, f.Insts[f.Insts[f.Blocks[b].Last].Prev].Op == mirtest.Tick
		g.At, g.Rand = b, shape
		f.Blocks[b].First, f.Blocks[b].Last, f.Blocks[b].Params = 0, 0, mir.Span{}
		for i := range f.Succs(b) {
			f.Succs(b)[i].Args = mir.Span{}
		}
		if b == 0 {
			g.entry()
		}
		g.run(shape.IntN(2) * shape.IntN(length))
		// Blocks that draw the same seed end alike.
		g.Rand = rand.New(rand.NewPCG(seed, 3+shape.Uint64N(3)))
		g.run(g.IntN(length))
		g.exit(exit, looping)
	}
	f.OptSize = seed%5 == 0
	f.Target.MaxPredicated = int(seed % 3 * 3)
	f.Target.LoopAlign = 4
	if seed%2 == 0 {
		allowPredication(f)
	}
	return f
}

func (g *allocatedGenerator) entry() {
	var defs []mir.Operand
	for r := firstReg; r < firstReg+numRegs; r++ {
		defs = append(defs, mirtest.Fixed(mir.DefFixed, r, r))
	}
	g.Inst(mir.OpEntry, defs...)
	for slot := range numSlots {
		g.Inst(mir.OpSpill, mir.UseOf(firstReg), mir.SlotAddress(slot), mir.ImmOf(int64(mirtest.G64)))
	}
}

// run writes about n instructions, and leaves all places wide.
func (g *allocatedGenerator) run(n int) {
	for range n {
		g.instruction()
	}
	for r := range numRegs {
		g.wide(r)
	}
	for slot := range numSlots {
		if g.narrow[numRegs+slot] {
			g.move(numRegs+slot, 0, mirtest.G64)
		}
	}
}

// wide returns a register, after extending it if it is narrow.
func (g *allocatedGenerator) wide(i int) mir.Reg {
	r := firstReg + mir.Reg(i)
	if g.narrow[i] {
		g.narrow[i] = false
		g.Inst(mirtest.Extend, mir.DefOf(r), mir.UseOf(r))
	}
	return r
}

func (g *allocatedGenerator) source() mir.Reg { return g.wide(g.IntN(numRegs)) }

func (g *allocatedGenerator) define(op mir.Opcode, i int, uses ...mir.Operand) {
	g.narrow[i] = false
	g.Inst(op, append([]mir.Operand{mir.DefOf(firstReg + mir.Reg(i))}, uses...)...)
}

func (g *allocatedGenerator) move(to, from int, class mir.ClassID) {
	size := mir.ImmOf(int64(class))
	switch {
	case to >= numRegs:
		g.Inst(mir.OpSpill, mir.UseOf(firstReg+mir.Reg(from)), mir.SlotAddress(to-numRegs), size)
	case from >= numRegs:
		g.Inst(mir.OpReload, mir.DefOf(firstReg+mir.Reg(to)), mir.SlotAddress(from-numRegs), size)
	default:
		g.Inst(mir.OpCopy, mir.DefOf(firstReg+mir.Reg(to)), mir.UseOf(firstReg+mir.Reg(from)), size)
	}
	g.narrow[to] = g.narrow[from] || class == mirtest.G32
}

func (g *allocatedGenerator) condition() mir.Operand {
	g.Inst(mirtest.Cmp, mir.UseOf(g.source()), mir.UseOf(g.source()))
	return mirtest.CondOf(cond.EQ + cond.Code(g.IntN(int(cond.ULE-cond.EQ+1))))
}

func (g *allocatedGenerator) instruction() {
	d, other, slot := g.IntN(numRegs), g.IntN(numRegs), numRegs+g.IntN(numSlots)
	class := [...]mir.ClassID{mirtest.G64, mirtest.G64, mirtest.G32}[g.IntN(3)]
	switch g.IntN(17) {
	case 0, 1, 2:
		g.move(d, other, class)
	case 3, 4:
		g.move(slot, other, class)
	case 5, 6:
		g.move(d, slot, class)
	case 7:
		g.define(mirtest.Const, d, mir.ImmOf(g.Int64N(2)))
	case 8:
		g.define(mirtest.Lea, d, mir.UseOf(g.source()), mir.UseOf(g.source()))
	case 9:
		y := mir.UseOf(g.source())
		if !g.narrow[slot] && g.IntN(2) == 0 {
			y = mir.SlotAddress(slot - numRegs)
		}
		g.define(mirtest.Sub, d, mirtest.Tied(g.wide(d)), y)
	case 10:
		x := mir.UseOf(g.wide((d + 1 + g.IntN(numRegs-1)) % numRegs))
		g.define(mirtest.Mix, d, x, x)
		g.Ops(&g.Insts[g.Blocks[g.At].Last])[0].Role = mir.DefEarly
	case 11:
		x, y := mirtest.Tied(g.wide(d)), mir.UseOf(g.source())
		g.define(mirtest.Select, d, x, y, g.condition())
	case 12:
		g.define(mirtest.Load, d, mir.Operand{Kind: mir.KindAddress, Reg: g.source(), Index: g.source()})
	case 13:
		g.Inst(mirtest.Store, mir.UseOf(g.source()), mir.AddressOf(g.source(), 0))
	case 14:
		g.call()
	default:
		g.Inst(mirtest.Emit, mir.UseOf(g.source()))
	}
}

func (g *allocatedGenerator) call() {
	callee, r := g.source(), g.wide(0)
	g.Inst(mirtest.Call, mirtest.Fixed(mir.DefFixed, r, r), mir.UseOf(callee), mirtest.Fixed(mir.UseFixed, r, r))
	g.move(1, numClobbered+g.IntN(numRegs+numSlots-numClobbered), mirtest.G64)
}

func (g *allocatedGenerator) exit(op mir.Opcode, looping bool) {
	switch {
	case op == mirtest.Ret:
		r := g.source()
		g.Inst(mirtest.Ret, mirtest.Fixed(mir.UseFixed, r, r))
	case op == mirtest.Switch:
		g.Switch(g.source(), len(g.Succs(g.At)))
	case looping:
		g.Inst(mirtest.Tick)
		g.Inst(mirtest.Branch, mirtest.CondOf(cond.NE))
	case op == mirtest.Branch:
		g.Inst(mirtest.Branch, g.condition())
	}
}
