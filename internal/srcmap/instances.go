package srcmap

import "github.com/llc-go/llc-go/internal/debuginfo"

// instance is a scope or a variable in one inlined call, or in none.
type instance struct{ node, inlinedAt debuginfo.ID }

// instances numbers those of a function. Emptying it touches no slot.
type instances struct {
	slots []instanceSlot // open-addressed, a power of two long
	count int
	stamp int32
}

type instanceSlot struct {
	instance
	stamp, number int32
}

const none = -1

func (t *instances) reset() {
	if t.stamp, t.count = t.stamp+1, 0; t.slots == nil {
		t.slots = make([]instanceSlot, 1<<8)
	}
}

func (t *instances) probe(key instance) *instanceSlot {
	const odd = 0x9e3779b97f4a7c15
	for at := uint32((uint64(key.node)<<32 | uint64(key.inlinedAt)) * odd >> 40); ; at++ {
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
	if t.count++; 2*t.count > len(t.slots) {
		old := t.slots
		t.slots = make([]instanceSlot, 4*len(old))
		for _, slot := range old {
			if slot.stamp == t.stamp {
				*t.probe(slot.instance) = slot
			}
		}
	}
	*t.probe(key) = instanceSlot{key, t.stamp, number}
}
