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
