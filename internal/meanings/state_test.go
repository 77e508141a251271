package meanings

import (
	"cmp"
	"encoding/binary"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// These match testdata/run.c.
const (
	bankSize   = 256
	windowSize = 64
	windowEnd  = 0x20000000
	codeStart  = 0x30000000

	threadPointer = 0x12345600
)

// state is what an instruction can see and change.
type state struct {
	Registers [3 * bankSize]byte // the second bank has twice the room
	Status    uint64
	Entry     uint64 // of its code
	Signal    uint64 // that stopped it, or 0
	Control   uint64 // the modes and the exceptions of floats
	Window    [windowSize]byte
}

const stateSize = 3*bankSize + 4*8 + windowSize

// append and readState are written out because encoding/binary would reflect on each byte.
func (s *state) append(out []byte) []byte {
	out = append(out, s.Registers[:]...)
	for _, word := range []uint64{s.Status, s.Entry, s.Signal, s.Control} {
		out = binary.LittleEndian.AppendUint64(out, word)
	}
	return append(out, s.Window[:]...)
}

func readState(in []byte) (s state) {
	in = in[copy(s.Registers[:], in):]
	for _, word := range []*uint64{&s.Status, &s.Entry, &s.Signal, &s.Control} {
		*word, in = binary.LittleEndian.Uint64(in), in[8:]
	}
	copy(s.Window[:], in)
	return s
}

// bytesOf returns a register of a class, with its capacity reaching to the next. All banks but the first overlay each other.
func (t *target) bytesOf(s *state, class mir.ClassID, r mir.Reg) []byte {
	size := t.classTypes[class].Bits() / 8
	stride := max(t.stride, size)
	if t.Machine.Classes[class].Bank != 0 {
		stride = max(stride, t.floatStride)
	}
	start := int(min(t.Machine.Classes[class].Bank, 1))*bankSize + int(t.Machine.Regs[r].Number)*min(stride, cmp.Or(t.numbered, stride))
	return s.Registers[start : start+size : start+stride]
}

// window returns the memory at an address, or nil if the runner has none there.
func (s *state) window(address uint64, size int) []byte {
	if offset := address - (windowEnd - windowSize); offset <= uint64(windowSize-size) {
		return s.Window[offset:][:size]
	}
	return nil
}

// get returns the number in some bytes, sign-extended.
func get(bytes []byte) int64 {
	var word [8]byte
	copy(word[:], bytes)
	return dag.Type(8 * len(bytes)).Wrap(int64(binary.LittleEndian.Uint64(word[:])))
}

// put fills some bytes with a number, sign-extended.
func put(bytes []byte, v int64) {
	for i := range bytes {
		bytes[i] = byte(v >> (8 * i))
	}
}

// flagsOf returns the dag flags that a status register holds.
func (p *processor) flagsOf(status uint64) (flags int64) {
	for flag, place := range p.flags {
		flags |= int64(status>>place&1) * flag
	}
	return flags ^ p.inverted
}

// statusBits returns the bits of the status register that hold some flags.
func (p *processor) statusBits(flags int64) (status uint64) {
	for flag, place := range p.flags {
		if flags&flag != 0 {
			status |= 1 << place
		}
	}
	return status
}
