package build

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// These name the target's rules that convert between half and float: one of each, or the low lanes of a vector.
const (
	halfExtension  = "half.extend"
	halfTruncation = "half.truncate"
)

// shortLanes does an instruction that needs lowering on whole vectors of 16-bit floats, or else returns nil.
func (b *Builder) shortLanes(in *ir.Inst) []dag.SDValue {
	args, to, from := b.f.Args(in), in.Type.Kind(), b.firstKind(in)
	if in.Flags&ir.Strict != 0 || !isShort(from) && !isShort(to) {
		return nil
	}
	x := b.vectorOperand(args[0])
	switch {
	case in.Op == ir.FNeg:
		return b.apply(dag.Xor, 0, dag.I16, x, b.splat(math.MinInt16, dag.I16, len(x.lanes)))
	case in.Op == ir.FPTrunc && from == ir.KindFloat:
		return b.truncateLanes(to, x.lanes)
	case in.Op == ir.FPExt, in.Op >= ir.FAdd && in.Op <= ir.FDiv:
		x = operand{b.extendLanes(from, x.lanes), dag.F32}
	default:
		return nil
	}
	switch {
	case x.lanes == nil, to == ir.KindFloat:
		return x.lanes
	case to == ir.KindDouble:
		return b.apply(dag.FExt, 0, dag.F64, x)
	}
	return b.truncateLanes(to, b.apply(plainOps[in.Op], 0, dag.F32, x, operand{b.extendLanes(from, b.lanes(args[1])), dag.F32}))
}

// extendLanes returns 16-bit floats as floats, or nil.
func (b *Builder) extendLanes(k ir.Kind, shorts []dag.SDValue) []dag.SDValue {
	if k == ir.KindHalf {
		return b.convertLanes(halfExtension, dag.F32, operand{shorts, dag.I16})
	}
	words := operand{b.resize(shorts, dag.I16, dag.I32, dag.ZExt), dag.I32}
	return b.settle(b.apply(dag.Shl, 0, dag.I32, words, b.splat(16, dag.I32, len(shorts))), dag.I32)
}

// truncateLanes returns floats as 16-bit floats.
func (b *Builder) truncateLanes(k ir.Kind, singles []dag.SDValue) (shorts []dag.SDValue) {
	if k == ir.KindHalf {
		if shorts = b.convertLanes(halfTruncation, dag.I16, operand{singles, dag.F32}); shorts != nil {
			return shorts
		}
	}
	for _, lane := range singles {
		shorts = append(shorts, b.convertFloat(k, ir.KindFloat, b.solid(lane, dag.F32)))
	}
	return shorts
}

// convertLanes applies one of the two rules to as many lanes at a time as a register has floats, or returns nil.
func (b *Builder) convertLanes(rule string, to dag.Type, from operand) (lanes []dag.SDValue) {
	for group := range slices.Chunk(from.lanes, b.MaxVector/32) {
		t, n := b.registerFor(to, len(group))
		v := b.byFloatRule(rule, t, b.gatherAll(group, from.typ))
		if v == 0 {
			return nil
		}
		lanes = b.appendLanes(lanes, v, to, n)
	}
	return lanes
}
