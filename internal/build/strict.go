package build

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// A constrained operation is the ordinary one, with its operands and its result pinned.
// So it is not folded, shared, dropped, or moved across anything that reads or changes the environment.

// pin passes a value of a constrained operation through a side effect. Whatever the x87 does is one already.
func (b *Builder) pin(v dag.SDValue) dag.SDValue {
	if !b.floats.strict || v == 0 || b.g.TypeOf(v) == extended {
		return v
	}
	return b.hide(v)
}

var noAssembly ir.Asm

// hide returns a value that equals v, but of which nothing is known before this place in the block.
func (b *Builder) hide(v dag.SDValue) dag.SDValue {
	g := b.g
	t, n := b.partsOf(g.TypeOf(v))
	parts := make([]dag.SDValue, n)
	for i := range parts {
		// An empty statement of assembly, whose input is tied to its output.
		operands := []mir.Operand{mir.DefOf(b.selector.NewReg(t)), {Kind: mir.KindReg, Role: mir.UseTied}, mir.ImmOf(int64(len(b.Asms)))}
		b.Asms, b.out.Asms = append(b.Asms, AsmCall{Operands: operands, IsEmpty: true}), append(b.out.Asms, mir.Asm{Source: &noAssembly})
		arg := g.Make(&dag.SDNode{Op: dag.Arg, Type: dag.List, Args: [3]dag.SDValue{b.part(v, t, i, dag.NoOp)}, Imm: 1})
		barrier := b.effect(dag.SDNode{Op: dag.Asm, Args: [3]dag.SDValue{arg}, Imm: int64(len(b.Asms))})
		parts[i] = g.Make(&dag.SDNode{Op: dag.Result, Type: t, Args: [3]dag.SDValue{barrier}})
	}
	return b.join(g.TypeOf(v), parts)
}

// currentRounding returns the mode in which the current operation rounds.
func (b *Builder) currentRounding() dag.SDValue {
	if b.floats.strict {
		return b.getRounding()
	}
	return b.g.Const(dag.I32, int64(ir.ToNearest))
}

// raiseBySquaring raises whatever exceptions the square of the float with those bits does.
func (b *Builder) raiseBySquaring(bits dag.SDValue) {
	if b.hasFloatUnit() {
		x := b.hide(b.g.Unary(dag.Bitcast, dag.F32, bits))
		b.hide(b.g.Binary(dag.FMul, x, x))
	}
}

func (b *Builder) raiseInvalid(c dag.SDValue) {
	const signallingNaN = 0x7fa00000
	b.raiseBySquaring(b.g.Select(c, b.g.Const(dag.I32, signallingNaN), b.g.Const(dag.I32, 0)))
}

// raiseForRounding raises the exceptions of a rounding that was done on integers.
func (b *Builder) raiseForRounding(inexact, overflow, tiny dag.SDValue) {
	g := b.g
	bits := func(v float32) dag.SDValue { return g.Const(dag.I32, int64(math.Float32bits(v))) }
	b.raiseBySquaring(g.Select(overflow, bits(0x1p100), g.Select(inexact, g.Select(tiny, bits(0x1p-100), bits(1+0x1p-23)), bits(0))))
}

// compareStrictly raises the invalid exception for a signalling NaN, and if signalling for any NaN.
// Only the tests for equality and for NaNs are quiet on every target, so no other gets to see a NaN unless it may signal.
func (b *Builder) compareStrictly(k ir.Kind, x, y dag.SDValue, c cond.Float, signalling bool) dag.SDValue {
	g := b.g
	switch {
	case signalling && isCarried(k):
		b.hide(b.comparePlainly(k, x, y, cond.Less))
	case signalling:
		if b.Legal&floatTypes[k].Set() == 0 || b.byFloatRule("strict.signal", dag.State, x, y) == 0 {
			b.raiseInvalid(g.FSetCC(x, y, cond.Unordered))
		}
	case c != cond.Equal && c.Invert() != cond.Equal && c != cond.Unordered && c.Invert() != cond.Unordered:
		unordered, zero := b.comparePlainly(k, x, y, cond.Unordered), b.floatConst(k, 0)
		x, y = b.hide(g.Select(unordered, zero, x)), b.hide(g.Select(unordered, zero, y))
		return g.Select(unordered, g.Const(dag.Bool, int64(c&cond.Unordered/cond.Unordered)), b.comparePlainly(k, x, y, c))
	}
	return b.hide(b.comparePlainly(k, x, y, c))
}
