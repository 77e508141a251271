package emit

import (
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/mir"
)

// memo has the bytes of instructions that were encoded lately, since most come again and again.
// It relies on this: unless an instruction has a relocation or a literal, its bytes follow
// from the target, Func.OptSize and the instruction itself.
type memo [1 << memoBits]struct {
	key  memoKey
	code uint64 // the top byte is the size
}

const (
	memoBits    = 11
	maxMemoSize = 7
)

// memoKey is a whole instruction: a word for its head, and half a word for each operand.
type memoKey struct{ head, first, second uint64 }

// keyOf returns the key of an instruction, if it has one.
func keyOf(f *mir.Func, in *mir.Inst) (key memoKey, ok bool) {
	const immBits = 19
	if in.NumOps > 4 {
		return key, false
	}
	ops := f.Ops(in)
	for i := range ops {
		op := &ops[i]
		rest := uint64(op.Imm) << 1
		if op.Index != mir.NoReg || op.Shift != 0 {
			if rest = uint64(op.Index)<<9 | uint64(op.Shift)<<1 | 1; op.Imm != 0 {
				return key, false
			}
		}
		if op.Ref != 0 || uint64(op.Imm+1<<(immBits-1)) >= 1<<immBits {
			return key, false
		}
		packed := uint32(rest<<12) | uint32(op.Reg)<<4 | uint32(op.Role&mir.Def)<<1 | uint32(op.Kind)
		key.second, key.first = key.second<<32|key.first>>32, key.first<<32|uint64(packed)
	}
	if key.head = uint64(in.Op) | uint64(in.Pred)<<16 | uint64(in.Props)<<24; f.OptSize {
		key.head |= 1 << 63
	}
	return key, true
}

// recall emits the bytes of an instruction whose size does not depend on addresses.
func (e *Emitter) recall(id mir.InstID) {
	key, ok := keyOf(e.Func, &e.Func.Insts[id])
	if !ok {
		e.fixed(id)
		return
	}
	const odd = 0x9e3779b97f4a7c15
	entry := &e.memo[((key.head*odd^key.first)*odd^key.second)*odd>>(64-memoBits)]
	if entry.key.head == key.head && entry.key.first == key.first && entry.key.second == key.second {
		e.AppendCode(entry.code, int(entry.code>>56))
		return
	}
	start, relocs, items := len(e.Code), len(e.relocs), len(e.items)
	e.fixed(id)
	if size := len(e.Code) - start; size <= maxMemoSize && len(e.relocs) == relocs && len(e.items) == items {
		var code [8]byte
		code[maxMemoSize] = byte(copy(code[:], e.Code[start:]))
		entry.key, entry.code = key, binary.LittleEndian.Uint64(code[:])
	}
}
