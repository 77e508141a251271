package mirtest

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

func (g *generator) awkwardInstruction() {
	switch g.IntN(12) {
	case 0:
		g.define(mir.OpCopy, G64, mir.UseOf(SP))
	case 1:
		g.Inst(mir.OpCopy, mir.DefOf(SP), g.use(G64))
	case 2:
		g.define(Add, G64, Tied(g.pick(G64)), mir.UseOf(SP))
	case 3:
		g.Inst(mir.OpKeep, mir.UseOf(g.Value(mir.OpUndef, G64)))
	case 4:
		x := g.pick(G64)
		g.define(Add, G64, Tied(x), mir.UseOf(x))
	case 5:
		g.floatAsm()
	default:
		g.integerAsm()
	}
}

// integerAsm adds an instruction with any roles. It needs at most four registers, so Low is enough for it.
func (g *generator) integerAsm() {
	var defs, uses []mir.Operand
	var results []mir.Reg
	same := g.pick(G64)
	pick := func() mir.Reg {
		if g.IntN(3) == 0 {
			return same
		}
		return g.pick(G64)
	}
	// Each turn needs one register. If it fixes one, that is its own.
	for _, turn := range g.Perm(4)[g.IntN(4):] {
		own, at := R0+mir.Reg(turn), uint8(len(defs))
		if g.IntN(2) == 0 {
			uses = append(uses, [...]mir.Operand{
				mir.UseOf(pick()), Fixed(mir.UseFixed, pick(), own), {Kind: mir.KindAddress, Index: pick()},
			}[g.IntN(3)])
			continue
		}
		d := g.NewReg([...]mir.ClassID{G64, G64, Low}[g.IntN(3)])
		def := [...]mir.Operand{mir.DefOf(d), Fixed(mir.DefFixed, d, own), {Kind: mir.KindReg, Role: mir.DefEarly, Reg: d}}[g.IntN(3)]
		if defs = append(defs, def); g.IntN(4) != 0 {
			results = append(results, d)
		}
		switch {
		case g.IntN(2) == 0:
			uses = append(uses, mir.Operand{Kind: mir.KindReg, Role: mir.UseTied, Reg: pick(), With: at})
		case def.Role == mir.Def:
			uses = append(uses, mir.Operand{Kind: mir.KindReg, Role: mir.UseHinted, Reg: pick(), With: at})
		}
	}
	g.Inst(Asm, append(defs, uses...)...)
	g.values = append(g.values, results...)
}

// floatAsm adds an instruction that has registers of both widths, which overlap.
func (g *generator) floatAsm() {
	uses := []mir.Operand{Tied(g.pick(Double)), g.use(Double), Fixed(mir.UseFixed, g.pick(Single), S0+mir.Reg(g.IntN(4)))}
	d, s := g.NewReg(Double), g.NewReg(Single)
	g.Inst(Asm, append([]mir.Operand{mir.DefOf(d), mir.DefOf(s)}, uses...)...)
	g.values = append(g.values, d, s)
}

// compareAndBranch ends a block with a terminator that reads registers, and may overwrite one.
func (g *generator) compareAndBranch() {
	operands := []mir.Operand{mir.DefOf(g.NewReg(G64)), g.use(G64), g.use(G64), CondOf(cond.ULT)}
	switch g.IntN(6) {
	case 0:
		operands[0].Role = mir.DefEarly
	case 1:
		operands[0] = Fixed(mir.DefFixed, operands[0].Reg, R0+mir.Reg(g.IntN(4)))
	case 2:
		operands[1].Role = mir.UseTied
	case 3:
		operands[2] = Fixed(mir.UseFixed, operands[2].Reg, R0+mir.Reg(g.IntN(4)))
		fallthrough
	default:
		operands = operands[1:]
	}
	g.Inst(CmpBranch, operands...)
}
