package mopt

import (
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// essential instructions stay even if nothing reads their results.
	essential = mir.MayStore | mir.SideEffects | mir.IsCall | mir.Terminator | mir.IsReturn

	// No load may move past an instruction that changesMemory.
	changesMemory = mir.MayStore | mir.SideEffects | mir.IsCall

	changesFlags = mir.WritesFlags | mir.IsCall
)

// sameInst reports whether a and b are equal but for their first skip operands.
func sameInst(f *mir.Func, a, b *mir.Inst, skip int) bool {
	return a.Op == b.Op && a.Props == b.Props && a.Pred == b.Pred && a.NumOps == b.NumOps &&
		slices.Equal(f.Ops(a)[skip:], f.Ops(b)[skip:])
}

// hashInst gives the same number for instructions that sameInst finds equal.
func hashInst(f *mir.Func, in *mir.Inst, skip int) uint32 {
	const odd = 0x9e3779b97f4a7c15
	h, all := (uint64(in.Op)+1)*odd, f.Operands
	for i, end := int(in.First)+skip, int(in.First)+int(in.NumOps); i < end; i++ {
		op := &all[i]
		h = (bits.RotateLeft64(h, 29) + uint64(op.Reg) + uint64(op.Index)*0x61c88647 + uint64(op.Ref)<<40 + uint64(op.Shift)<<56 ^ bits.RotateLeft64(uint64(op.Imm), 16)) * odd
	}
	return uint32(h >> 32)
}

// tableOf returns the jump table that ends b, if one does.
func tableOf(f *mir.Func, b mir.BlockID) (cases []int32, ok bool) {
	for _, op := range f.Ops(&f.Insts[f.Terminator(b)]) {
		if op.Ref.Kind() == mir.RefTable {
			table := f.Tables[op.Ref.Index()]
			return f.Cases[table.Start : table.Start+table.Len], true
		}
	}
	return nil, false
}

// conditionOf returns the condition on which b goes to successor 0, if it ends in a conditional branch.
func conditionOf(f *mir.Func, b mir.BlockID) (c cond.Code, ok bool) {
	if f.Blocks[b].Succs.Len != 2 {
		return 0, false
	}
	if in := &f.Insts[f.Blocks[b].Last]; in.Is(mir.Terminator) {
		for i := in.First; i < in.First+int32(in.NumOps); i++ {
			if op := &f.Operands[i]; op.Kind == mir.KindCond {
				return cond.Code(op.Imm), true
			}
		}
	}
	return 0, false
}

// lengthUpTo counts the instructions of b, and gives up at limit + 1.
func lengthUpTo(f *mir.Func, b mir.BlockID, limit int) int {
	n := 0
	for id := f.Blocks[b].First; id != 0 && n <= limit; id = f.Insts[id].Next {
		n++
	}
	return n
}
