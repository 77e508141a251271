package srcmap

import (
	"math/bits"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
)

// instance is a scope or a variable in one inlined call, or in none.
type instance struct{ node, inlinedAt debuginfo.ID }

// instances numbers those of a function. Emptying it touches no slot.
type instances struct {
	slots  []instanceSlot // open-addressed, a power of two long
	moving []instanceSlot // while it grows
	count  int
	stamp  int32
}

type instanceSlot struct {
	instance
	stamp, number int32
}

const none = -1

// reset uses no more slots than about so many instances need, since a small table stays in the cache.
func (t *instances) reset(expected int) {
	t.stamp, t.count, t.slots = t.stamp+1, 0, flat.Resized(t.slots, 4<<bits.Len(uint(expected)))
}

func (t *instances) probe(key instance) *instanceSlot {
	const odd = 0x9e3779b97f4a7c15
	for at := uint32((uint64(key.node)<<32 | uint64(key.inlinedAt)) * odd >> 32); ; at++ {
		if slot := &t.slots[at&uint32(len(t.slots)-1)]; slot.stamp != t.stamp || slot.instance == key {
			return slot
		}
	}
}

// find returns the number of an instance, or none.
func (t *instances) find(key instance) int32 {
	if slot := t.probe(key); slot.stamp == t.stamp {
		return slot.number
	}
	return none
}

func (t *instances) add(key instance, number int32) {
	if 2*t.count >= len(t.slots) {
		t.moving = t.moving[:0]
		for _, slot := range t.slots {
			if slot.stamp == t.stamp {
				t.moving = append(t.moving, slot)
			}
		}
		t.reset(t.count)
		for _, slot := range t.moving {
			t.add(slot.instance, slot.number)
		}
	}
	t.count++
	*t.probe(key) = instanceSlot{key, t.stamp, number}
}
