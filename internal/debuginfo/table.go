package debuginfo

import (
	"bytes"
	"hash/maphash"
)

// Table has an entry for each node, which is zero at first.
type Table[T any] struct {
	shared, local []T
	inline        map[ID]*T // only text that people write has such nodes where it matters
}

// NewTable returns a table for the nodes of m.
func NewTable[T any](m *Module) Table[T] { return Table[T]{shared: make([]T, m.Shared+1)} }

// At returns a node's entry, which may move at the next call.
func (t *Table[T]) At(id ID) *T {
	if uint(id) < uint(len(t.shared)) {
		return &t.shared[id]
	}
	return t.unshared(id)
}

func (t *Table[T]) unshared(id ID) *T {
	if id&Inline == 0 {
		i := int(id) - len(t.shared)
		if i >= len(t.local) {
			t.local = append(t.local, make([]T, i+1-len(t.local))...)
		}
		return &t.local[i]
	}
	if t.inline == nil {
		t.inline = map[ID]*T{}
	}
	if t.inline[id] == nil {
		t.inline[id] = new(T)
	}
	return t.inline[id]
}

// Leave forgets the entries of the nodes that belong to a body.
func (t *Table[T]) Leave() { t.local = t.local[:0] }

// Strings numbers strings in the order in which they first come. The zero value is empty.
type Strings struct {
	// Data has them all, each followed by a zero byte.
	Data []byte

	ends  []uint32
	slots []stringSlot // open-addressed, a power of two long
}

type stringSlot struct{ hash, next uint32 } // next is 1 + the string's number

var seed = maphash.MakeSeed()

// Len returns how many there are.
func (s *Strings) Len() int { return len(s.ends) }

// Start returns the place of a string in Data.
func (s *Strings) Start(number int) uint32 {
	if number == 0 {
		return 0
	}
	return s.ends[number-1] + 1
}

// At returns a string.
func (s *Strings) At(number int) []byte { return s.Data[s.Start(number):s.ends[number]] }

// probe returns the slot that has text, or else an empty one for it.
func (s *Strings) probe(text []byte, hash uint32) *stringSlot {
	for at := hash; ; at++ {
		slot := &s.slots[at&uint32(len(s.slots)-1)]
		if slot.next == 0 || slot.hash == hash && bytes.Equal(s.At(int(slot.next-1)), text) {
			return slot
		}
	}
}

// Find returns the number of text, or -1. There must be some string.
func (s *Strings) Find(text []byte) int {
	return int(s.probe(text, uint32(maphash.Bytes(seed, text))).next) - 1
}

// Add returns the number of text, which is Len() if it is new.
func (s *Strings) Add(text []byte) int {
	if 2*len(s.ends) >= len(s.slots) {
		s.grow()
	}
	hash := uint32(maphash.Bytes(seed, text))
	slot := s.probe(text, hash)
	if slot.next == 0 {
		s.Data = append(append(s.Data, text...), 0)
		s.ends = append(s.ends, uint32(len(s.Data)-1))
		*slot = stringSlot{hash, uint32(len(s.ends))}
	}
	return int(slot.next - 1)
}

func (s *Strings) grow() {
	old := s.slots
	s.slots = make([]stringSlot, max(64, 4*len(old)))
	mask := uint32(len(s.slots) - 1)
	for _, slot := range old {
		if slot.next == 0 {
			continue
		}
		at := slot.hash & mask
		for s.slots[at].next != 0 {
			at = (at + 1) & mask
		}
		s.slots[at] = slot
	}
}
