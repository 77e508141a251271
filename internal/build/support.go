package build

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
)

// Routine is a support routine, which goes into the output because no library has it or may be called.
type Routine struct {
	stem string // a key of supportSources
	bits int    // of its operands, or of what it stores at a time
}

var supportSources = map[string]string{
	"udiv": longDivision, "urem": longDivision, "mul": longMultiplication, "memcpy": copyLoop, "memset": fillLoop,
}

// Name returns the routine's symbol, which no C or Rust name can equal.
func (r Routine) Name() string { return fmt.Sprintf("llc.%s.i%d", r.stem, r.bits) }

// Source returns the routine as IR.
func (r Routine) Source() string {
	result := "%quotient"
	if r.stem == "urem" {
		result = "%remainder"
	}
	bits, digits, topMask := fmt.Sprint(r.bits), fmt.Sprint((r.bits+31)/32), fmt.Sprint(int32(dag.LowMask(32-(-r.bits&31))))
	return strings.NewReplacer("TYPE", "i"+bits, "BITS", bits, "DIGITS", digits, "MASK", topMask, "NAME", r.Name(), "RESULT", result).
		Replace(supportSources[r.stem])
}

// callSupport calls a support routine. t is the type of its result, or 0.
func (b *Builder) callSupport(r Routine, t dag.Type, args ...dag.SDValue) dag.SDValue {
	b.Routines = append(b.Routines, r)
	return b.callExtern(r.Name(), t, args...)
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

// copyLoop copies until its destination reaches an end. Without nounwind, on ARM it would need the library's unwinder.
const copyLoop = `define internal void @NAME(ptr %start, ptr %source, ptr %end) nounwind {
entry:
  br label %test
test:
  %to = phi ptr [ %start, %entry ], [ %next.to, %move ]
  %from = phi ptr [ %source, %entry ], [ %next.from, %move ]
  %done = icmp eq ptr %to, %end
  br i1 %done, label %exit, label %move
move:
  %value = load TYPE, ptr %from
  store TYPE %value, ptr %to
  %next.to = getelementptr TYPE, ptr %to, i32 1
  %next.from = getelementptr TYPE, ptr %from, i32 1
  br label %test
exit:
  ret void
}
`

// fillLoop fills likewise. Its value comes in the low bits of a word.
const fillLoop = `define internal void @NAME(ptr %start, TYPE %value, ptr %end) nounwind {
entry:
  br label %test
test:
  %to = phi ptr [ %start, %entry ], [ %next, %fill ]
  %done = icmp eq ptr %to, %end
  br i1 %done, label %exit, label %fill
fill:
  store TYPE %value, ptr %to
  %next = getelementptr TYPE, ptr %to, i32 1
  br label %test
exit:
  ret void
}
`
