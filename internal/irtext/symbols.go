package irtext

import (
	"bytes"
	"hash/maphash"

	"github.com/llc-go/llc-go/internal/flat"
)

const absent = -1

// symbols gives the names of one namespace the ids 0, 1, 2... in the order they are added.
type symbols struct {
	count int32

	// Numbers below denseLimit index an array, which holds id+1. The limit follows
	// the size of the text, so a huge number costs no more than a small one.
	dense      []int32
	denseLimit uint64
	sparse     map[uint64]int32

	slots []slot // open-addressed, a power of two long
	names []symbolName
}

type slot struct {
	hash uint32
	name int32 // its index plus one
}

type symbolName struct {
	text []byte
	id   int32
	slot uint32
}

var nameSeed = maphash.MakeSeed()

// reset empties the table, in time that does not depend on how large it once was.
func (s *symbols) reset(textSize int) {
	for i := range s.names {
		s.slots[s.names[i].slot] = slot{}
	}
	s.count, s.names, s.dense, s.sparse, s.denseLimit = 0, s.names[:0], s.dense[:0], nil, uint64(textSize/4)
}

// find returns the id of the token's name, or absent.
func (s *symbols) find(t *token) int32 {
	if t.numbered {
		return s.findNumber(t.num)
	}
	if len(s.slots) == 0 {
		return absent
	}
	_, _, id := s.probe(t.text)
	return id
}

func (s *symbols) findNumber(n uint64) int32 {
	if n < uint64(len(s.dense)) {
		return s.dense[n] - 1
	}
	return s.sparse[n] - 1
}

// probe returns the slot that holds text or would hold it.
func (s *symbols) probe(text []byte) (at, hash uint32, id int32) {
	hash = uint32(maphash.Bytes(nameSeed, text))
	mask := uint32(len(s.slots) - 1)
	for at = hash & mask; s.slots[at].name != 0; at = (at + 1) & mask {
		if e := s.slots[at]; e.hash == hash && bytes.Equal(s.names[e.name-1].text, text) {
			return at, hash, s.names[e.name-1].id
		}
	}
	return at, hash, absent
}

// add returns the id of the token's name, which is new if it equals the earlier count.
func (s *symbols) add(t *token) int32 {
	if t.numbered {
		return s.addNumber(t.num)
	}
	if 2*len(s.names) >= len(s.slots) {
		s.grow()
	}
	at, hash, id := s.probe(t.text)
	if id == absent {
		id = s.count
		s.count++
		s.names = append(flat.Reserve(s.names, 1), symbolName{t.text, id, at})
		s.slots[at] = slot{hash, int32(len(s.names))}
	}
	return id
}

func (s *symbols) addNumber(n uint64) int32 {
	if n >= s.denseLimit {
		return s.addSparse(n)
	}
	if n >= uint64(len(s.dense)) {
		const stride = 64 // so that numbers in order seldom come here
		s.dense = append(s.dense, make([]int32, min(n+stride, s.denseLimit)-uint64(len(s.dense)))...)
	}
	if s.dense[n] == 0 {
		s.count++
		s.dense[n] = s.count
	}
	return s.dense[n] - 1
}

func (s *symbols) addSparse(n uint64) int32 {
	if s.sparse == nil {
		s.sparse = map[uint64]int32{}
	}
	if s.sparse[n] == 0 {
		s.count++
		s.sparse[n] = s.count
	}
	return s.sparse[n] - 1
}

func (s *symbols) grow() {
	old := s.slots
	s.slots = make([]slot, max(64, 4*len(old)))
	mask := uint32(len(s.slots) - 1)
	for _, e := range old {
		if e.name == 0 {
			continue
		}
		at := e.hash & mask
		for s.slots[at].name != 0 {
			at = (at + 1) & mask
		}
		s.slots[at], s.names[e.name-1].slot = e, at
	}
}
