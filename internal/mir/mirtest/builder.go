package mirtest

import (
	"math"

	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// Builder writes a function of the toy target.
type Builder struct {
	*mir.Func
	At   mir.BlockID // where instructions go
	Args []mir.Reg   // the function's three parameters, in R0 to R2
}

// NewBuilder returns a builder at the end of a new function's entry block.
func NewBuilder() *Builder {
	b := &Builder{Func: new(mir.Func)}
	b.Reset(NewTarget())
	b.Reserved = b.Target.Regs[SP].Units
	b.NewBlock(0)
	var defs []mir.Operand
	for r := R0; r < R0+3; r++ {
		b.Args = append(b.Args, b.NewReg(G64))
		defs = append(defs, Fixed(mir.DefFixed, b.Args[r-R0], r))
	}
	b.Inst(mir.OpEntry, defs...)
	return b
}

// Fixed returns an operand that is in the physical register at.
func Fixed(role mir.Role, r, at mir.Reg) mir.Operand {
	return mir.Operand{Kind: mir.KindReg, Role: role, Reg: r, With: uint8(at)}
}

// Tied returns a use that shares the register of operand 0.
func Tied(r mir.Reg) mir.Operand { return mir.Operand{Kind: mir.KindReg, Role: mir.UseTied, Reg: r} }

// CondOf returns a condition operand.
func CondOf(c cond.Code) mir.Operand { return mir.Operand{Kind: mir.KindCond, Imm: int64(c)} }

// Inst appends an instruction.
func (b *Builder) Inst(op mir.Opcode, operands ...mir.Operand) mir.InstID {
	id := b.NewInst(op, 0, operands...)
	b.Insert(b.At, 0, id)
	return id
}

// Value appends an instruction that defines a new register, and returns the register.
func (b *Builder) Value(op mir.Opcode, class mir.ClassID, uses ...mir.Operand) mir.Reg {
	d := b.NewReg(class)
	b.Inst(op, append([]mir.Operand{mir.DefOf(d)}, uses...)...)
	return d
}

// Call appends a call that passes up to four integers, and returns its result.
func (b *Builder) Call(args ...mir.Reg) mir.Reg {
	d := b.NewReg(G64)
	operands := []mir.Operand{Fixed(mir.DefFixed, d, R0), mir.ImmOf(int64(len(b.Insts)))}
	for i, arg := range args {
		operands = append(operands, Fixed(mir.UseFixed, arg, R0+mir.Reg(i)))
	}
	b.Inst(Call, operands...)
	b.Frame.HasCalls = true
	return d
}

// Block returns a new block, and its parameters of those classes.
func (b *Builder) Block(classes ...mir.ClassID) (mir.BlockID, []mir.Reg) {
	id := b.NewBlock(0)
	var params []mir.Reg
	for _, c := range classes {
		params = append(params, b.NewReg(c))
	}
	b.Blocks[id].Params = b.span(params)
	return id, params
}

func (b *Builder) span(regs []mir.Reg) mir.Span {
	b.Regs = append(b.Regs, regs...)
	return mir.Span{Start: int32(len(b.Regs) - len(regs)), Len: int32(len(regs))}
}

// Edge adds a successor to the current block. No other block's edge may come between two of its own.
func (b *Builder) Edge(to mir.BlockID, prob float32, args ...mir.Reg) {
	succs := &b.Blocks[b.At].Succs
	if succs.Len == 0 {
		succs.Start = int32(len(b.Edges))
	}
	succs.Len++
	b.Edges = append(b.Edges, mir.Edge{To: to, Prob: prob, Args: b.span(args)})
}

// Switch ends the current block with a jump to the successor x modulo n.
func (b *Builder) Switch(x mir.Reg, n int) {
	b.Tables = append(b.Tables, mir.Span{Start: int32(len(b.Cases)), Len: int32(n)})
	for i := range int32(n) {
		b.Cases = append(b.Cases, i)
	}
	b.Inst(Switch, mir.UseOf(x), mir.Operand{Kind: mir.KindImm, Ref: mir.MakeRef(mir.RefTable, len(b.Tables)-1)})
}

// Return ends the current block.
func (b *Builder) Return(x mir.Reg) { b.Inst(Ret, Fixed(mir.UseFixed, x, R0)) }

// Finish fills in Order, loop depths and frequencies, and returns the function.
// Every loop is taken to run eight times.
func (b *Builder) Finish() *mir.Func {
	var g cfg.Graph
	g.Reset(len(b.Blocks))
	for from := range b.Blocks {
		b.Blocks[from].Freq = 0
		for _, e := range b.Succs(mir.BlockID(from)) {
			g.AddEdge(int32(from), int32(e.To))
		}
	}
	g.Finish()
	loops := g.Loops()
	b.Order, b.Blocks[0].Freq = b.Order[:0], 1
	for _, n := range g.LoopOrder() {
		block, loop := &b.Blocks[n], loops[g.LoopOf(n)]
		block.LoopDepth = uint16(loop.Depth)
		if loop.Depth > 0 && loop.Header == n {
			block.Freq = min(8*block.Freq, math.MaxInt32)
		}
		b.Order = append(b.Order, mir.BlockID(n))
		for _, e := range b.Succs(mir.BlockID(n)) {
			if g.Position(int32(e.To)) > g.Position(n) {
				b.Blocks[e.To].Freq += block.Freq * e.Prob
			}
		}
	}
	return b.Func
}
