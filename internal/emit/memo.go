package emit

import (
	"github.com/llc-go/llc-go/internal/mir"
)

// memo has the bytes of instructions that were encoded lately, since most come again and again.
// It relies on this: unless an instruction has a relocation or a literal, its bytes and its text follow
// from the target, Func.OptSize and the instruction itself.
type memo [1 << memoBits]struct {
	key  memoKey
	code uint64 // the top byte is the size
}

const (
	memoBits    = 11
	maxMemoSize = 7
	maxMemoText = 31
)

// textMemo has the text of each entry of a memo. The last byte is its length.
type textMemo [1 << memoBits][maxMemoText + 1]byte

// memoKey is a whole instruction: a word for its head, and half a word for each operand.
type memoKey struct{ head, first, second uint64 }

// missed is an instruction that the memo lacks, and what had been emitted before it.
type missed struct {
	key                       memoKey
	slot                      int // or -1 if it has no key
	code, text, relocs, items int
}

// recalled emits an instruction's bytes if the memo has them. If not, remember may follow their
// encoding. detail is what else they depend on.
func (e *Emitter) recalled(id mir.InstID, detail uint64) bool {
	const immBits, odd = 19, 0x9e3779b97f4a7c15
	f := e.Func
	in := &f.Insts[id]
	var first, second, unfit uint64
	for i := in.First; i < in.First+int32(in.NumOps); i++ {
		op := &f.Operands[i]
		rest := uint32(op.Imm) << 1
		if unfit |= uint64(op.Ref) | uint64(op.Imm+1<<(immBits-1))>>immBits; uint32(op.Index)|uint32(op.Shift) != 0 {
			rest, unfit = uint32(op.Index)<<9|uint32(op.Shift)<<1|1, unfit|uint64(op.Imm)
		}
		second, first = second<<32|first>>32, first<<32|uint64(rest<<12|uint32(op.Reg)<<4|uint32(op.Role&mir.Def)<<1|uint32(op.Kind))
	}
	if unfit != 0 || in.NumOps > 4 {
		e.missed.slot = -1
		return false
	}
	head := uint64(in.Op) | uint64(in.Pred)<<16 | uint64(in.Props)<<24 | detail<<40
	if f.OptSize {
		head |= 1 << 63
	}
	slot := ((head*odd^first)*odd ^ second) * odd >> (64 - memoBits)
	if entry := &e.memo[slot]; entry.key.head == head && entry.key.first == first && entry.key.second == second {
		if e.AppendCode(entry.code, int(entry.code>>56)); e.withText {
			text := &e.texts[slot]
			e.Text = append(e.Text, text[:]...)[:len(e.Text)+int(text[maxMemoText])]
		}
		return true
	}
	m := &e.missed
	m.key.head, m.key.first, m.key.second, m.slot = head, first, second, int(slot)
	m.code, m.text, m.relocs, m.items = len(e.Code), len(e.Text), len(e.relocs), len(e.items)
	return false
}

// remember enters the bytes of the instruction that recalled has just missed.
func (e *Emitter) remember() {
	m := &e.missed
	if m.slot < 0 || len(e.Code)-m.code > maxMemoSize || len(e.Text)-m.text > maxMemoText || len(e.relocs) != m.relocs || len(e.items) != m.items {
		return
	}
	code := uint64(0)
	for i, b := range e.Code[m.code:] {
		code |= uint64(b) << (8 * i & 63)
	}
	if e.memo[m.slot].key, e.memo[m.slot].code = m.key, code|uint64(len(e.Code)-m.code)<<56; e.withText {
		text := &e.texts[m.slot]
		text[maxMemoText] = byte(copy(text[:], e.Text[m.text:]))
	}
}

// recall emits an instruction whose size does not depend on addresses.
func (e *Emitter) recall(id mir.InstID) {
	if !e.recalled(id, 0) {
		e.fixed(id)
		e.remember()
	}
}
