package build

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// Division is a support routine: an unsigned division or remainder that is too wide for any library.
type Division struct {
	Bits      int
	Remainder bool
}

// Name returns the routine's symbol, which no C or Rust name can equal.
func (d Division) Name() string {
	if d.Remainder {
		return fmt.Sprintf("llc.urem.i%d", d.Bits)
	}
	return fmt.Sprintf("llc.udiv.i%d", d.Bits)
}

// longDivision finds one bit of the quotient in each round, and shifts it in below the dividend.
const longDivision = `define internal TYPE @NAME(TYPE %x, TYPE %y) {
entry:
  br label %round
round:
  %left = phi i32 [ BITS, %entry ], [ %fewer, %round ]
  %q = phi TYPE [ %x, %entry ], [ %quotient, %round ]
  %r = phi TYPE [ 0, %entry ], [ %remainder, %round ]
  %top = icmp slt TYPE %q, 0
  %bit = zext i1 %top to TYPE
  %twice = shl TYPE %r, 1
  %trial = or TYPE %twice, %bit
  %fits = icmp uge TYPE %trial, %y
  %less = sub TYPE %trial, %y
  %remainder = select i1 %fits, TYPE %less, TYPE %trial
  %digit = zext i1 %fits to TYPE
  %shifted = shl TYPE %q, 1
  %quotient = or TYPE %shifted, %digit
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %round
exit:
  ret TYPE RESULT
}
`

// Source returns the routine as IR.
func (d Division) Source() string {
	result := "%quotient"
	if d.Remainder {
		result = "%remainder"
	}
	bits := fmt.Sprint(d.Bits)
	return strings.NewReplacer("TYPE", "i"+bits, "BITS", bits, "NAME", d.Name(), "RESULT", result).Replace(longDivision)
}

func (b *Builder) isNegative(v dag.SDValue) dag.SDValue {
	return b.g.SetCC(v, b.g.Const(b.g.TypeOf(v), 0), cond.SLT)
}

func (b *Builder) negateIf(c, v dag.SDValue) dag.SDValue {
	return b.g.Select(c, b.g.Binary(dag.Sub, b.g.Const(b.g.TypeOf(v), 0), v), v)
}

func (b *Builder) wideDivision(op dag.Op, x, y dag.SDValue) dag.SDValue {
	g, t := b.g, b.g.TypeOf(x)
	if op == dag.SDiv || op == dag.SRem {
		x, y = g.Unary(dag.Freeze, t, x), g.Unary(dag.Freeze, t, y)
		magnitude, sign := b.wideDivision(op-1, g.Unary(dag.Abs, t, x), g.Unary(dag.Abs, t, y)), x
		if op == dag.SDiv {
			sign = g.Binary(dag.Xor, x, y)
		}
		return b.negateIf(b.isNegative(sign), magnitude)
	}
	d := Division{int(min(abi.AlignUp(int64(t), 64), ir.MaxIntBits)), op == dag.URem}
	b.Routines = append(b.Routines, d)
	wide := dag.Type(d.Bits)
	return g.Unary(dag.Trunc, t, b.callExtern(d.Name(), wide, g.Unary(dag.ZExt, wide, x), g.Unary(dag.ZExt, wide, y)))
}

// convert builds a conversion between an integer and a float.
func (b *Builder) convert(op dag.Op, t dag.Type, x dag.SDValue) dag.SDValue {
	g, from := b.g, b.g.TypeOf(x)
	switch {
	case min(t, from) <= 2*b.Word: // the integer type is the lesser
		return g.Unary(op, t, x)
	case op == dag.UToF:
		return b.wideToFloat(t, x)
	case op == dag.SToF:
		x = g.Unary(dag.Freeze, from, x)
		magnitude := b.wideToFloat(t, g.Unary(dag.Abs, from, x))
		return g.Select(b.isNegative(x), g.Unary(dag.FNeg, t, magnitude), magnitude)
	}
	return b.floatToWide(t, x)
}

// wideToFloat converts the top 64 significant bits, with a last bit that stands for all below, and scales the result.
func (b *Builder) wideToFloat(t dag.Type, x dag.SDValue) dag.SDValue {
	g, from := b.g, b.g.TypeOf(x)
	x = g.Unary(dag.Freeze, from, x)
	zeros := g.Unary(dag.Trunc, dag.I32, g.Unary(dag.Ctlz, from, x))
	dropped := g.WithConst(dag.SMax, g.Binary(dag.Sub, g.Const(dag.I32, int64(from)-64), zeros), 0)
	amount := g.Unary(dag.ZExt, from, dropped)
	top := g.Binary(dag.Srl, x, amount)
	inexact := g.Unary(dag.ZExt, dag.I64, g.SetCC(g.Binary(dag.Shl, top, amount), x, cond.NE))
	rounded := g.Unary(dag.UToF, t, g.Binary(dag.Or, g.Unary(dag.Trunc, dag.I64, top), inexact))
	fraction, bias := floatFormat(t)
	exponent := g.Unary(dag.ZExt, dag.Type(t.Bits()), b.offset(g.WithConst(dag.SMin, dropped, bias), bias))
	return g.Binary(dag.FMul, rounded, g.Unary(dag.Bitcast, t, g.WithConst(dag.Shl, exponent, fraction)))
}

// floatFormat returns the bits in a float's fraction, and the bias of its exponent. Of a quad, it counts the upper half.
func floatFormat(t dag.Type) (fraction, bias int64) {
	switch t {
	case dag.F32:
		return 23, 127
	case quad:
		return 48, 16383
	}
	return 52, 1023
}

// floatToWide shifts a float's significand into place.
func (b *Builder) floatToWide(t dag.Type, x dag.SDValue) dag.SDValue {
	g := b.g
	fraction, bias := floatFormat(g.TypeOf(x))
	bits := b.asInt(g.Unary(dag.Freeze, g.TypeOf(x), x))
	significand := g.WithConst(dag.Or, g.WithConst(dag.And, bits, 1<<fraction-1), 1<<fraction)
	exponent := g.WithConst(dag.And, g.Unary(dag.Trunc, dag.I32, g.WithConst(dag.Srl, bits, fraction)), 2*bias+1)
	point := g.Const(dag.I32, bias+fraction)
	right := g.WithConst(dag.UMin, g.Binary(dag.USubSat, point, exponent), fraction+1)
	whole := g.Unary(dag.ZExt, t, g.Binary(dag.Srl, significand, g.Unary(dag.ZExt, g.TypeOf(bits), right)))
	return b.negateIf(b.isNegative(bits), g.Binary(dag.Shl, whole, g.Unary(dag.ZExt, t, g.Binary(dag.USubSat, exponent, point))))
}
