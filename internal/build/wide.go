package build

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
)

// Routine is a support routine: a UDiv, a URem or a Mul that is too wide for any library.
type Routine struct {
	op   dag.Op
	bits int
}

// Name returns the routine's symbol, which no C or Rust name can equal.
func (r Routine) Name() string { return fmt.Sprintf("llc.%s.i%d", r.op, r.bits) }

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

// longMultiplication adds x[i] * y[j] to z[i+j], in digits of 32 bits. With the carry, that fits 64.
const longMultiplication = `define internal TYPE @NAME(TYPE %x, TYPE %y) {
entry:
  %xs = alloca TYPE
  %ys = alloca TYPE
  %zs = alloca TYPE
  store TYPE %x, ptr %xs
  store TYPE %y, ptr %ys
  store TYPE 0, ptr %zs
  br label %row
row:
  %i = phi i32 [ 0, %entry ], [ %next.i, %row.end ]
  %x.at = getelementptr i32, ptr %xs, i32 %i
  %x.digit = load i32, ptr %x.at
  %x.wide = zext i32 %x.digit to i64
  br label %column
column:
  %k = phi i32 [ %i, %row ], [ %next.k, %column ]
  %carry = phi i64 [ 0, %row ], [ %high, %column ]
  %j = sub i32 %k, %i
  %y.at = getelementptr i32, ptr %ys, i32 %j
  %y.digit = load i32, ptr %y.at
  %y.wide = zext i32 %y.digit to i64
  %z.at = getelementptr i32, ptr %zs, i32 %k
  %z.digit = load i32, ptr %z.at
  %z.wide = zext i32 %z.digit to i64
  %product = mul i64 %x.wide, %y.wide
  %partial = add i64 %product, %z.wide
  %sum = add i64 %partial, %carry
  %low = trunc i64 %sum to i32
  store i32 %low, ptr %z.at
  %high = lshr i64 %sum, 32
  %next.k = add i32 %k, 1
  %row.done = icmp eq i32 %next.k, DIGITS
  br i1 %row.done, label %row.end, label %column
row.end:
  %next.i = add i32 %i, 1
  %done = icmp eq i32 %next.i, DIGITS
  br i1 %done, label %exit, label %row
exit:
  %top = and i32 %low, MASK
  store i32 %top, ptr %z.at
  %z = load TYPE, ptr %zs
  ret TYPE %z
}
`

// Source returns the routine as IR.
func (r Routine) Source() string {
	text, result := longDivision, "%quotient"
	switch r.op {
	case dag.URem:
		result = "%remainder"
	case dag.Mul:
		text = longMultiplication
	}
	bits, digits, topMask := fmt.Sprint(r.bits), fmt.Sprint((r.bits+31)/32), fmt.Sprint(int32(dag.LowMask(32-(-r.bits&31))))
	return strings.NewReplacer("TYPE", "i"+bits, "BITS", bits, "DIGITS", digits, "MASK", topMask, "NAME", r.Name(), "RESULT", result).Replace(text)
}

// callOwnRoutine rounds the width up, so that types share routines.
func (b *Builder) callOwnRoutine(op dag.Op, x, y dag.SDValue) dag.SDValue {
	g, t := b.g, b.g.TypeOf(x)
	r := Routine{op, int(min(abi.AlignUp(int64(t), 64), ir.MaxIntBits))}
	b.Routines = append(b.Routines, r)
	wide := dag.Type(r.bits)
	return g.Unary(dag.Trunc, t, b.callExtern(r.Name(), wide, g.Unary(dag.ZExt, wide, x), g.Unary(dag.ZExt, wide, y)))
}

// maxInlineProduct is the widest product that is written out, in code that grows with the square of its width.
const maxInlineProduct = 4096

func (b *Builder) multiply(x, y dag.SDValue) dag.SDValue {
	g := b.g
	isShort := func(v dag.SDValue) bool {
		n := g.At(v)
		return n.Op == dag.Const || n.Op == dag.ZExt && g.TypeOf(n.Args[0]) <= dag.I64
	}
	if g.TypeOf(x) <= maxInlineProduct || isShort(x) || isShort(y) {
		return g.Binary(dag.Mul, x, y)
	}
	return b.callOwnRoutine(dag.Mul, x, y)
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
	return b.callOwnRoutine(op, x, y)
}
