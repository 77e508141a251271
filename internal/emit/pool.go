package emit

import (
	"math"

	"github.com/llc-go/llc-go/internal/mir"
)

// PoolEntry is a constant in a literal pool, which lies among the code.
type PoolEntry struct {
	Bits  uint64 // with a Ref, the addend
	Upper uint64 // the rest of 16 bytes
	Size  int32  // 4, 8 or 16
	Ref   mir.Ref
	Reloc uint32 // the type of the relocation for Ref

	// If Anchor is not 0, the entry is relative to the address that many bytes after the start
	// of the instruction that uses it, and Reloc is relative to the entry's own address.
	Anchor int32

	// Suffix follows the symbol in assembly. If there is one, it makes the value relative to the entry.
	Suffix string
}

// pooled is an entry that has a place.
type pooled struct {
	PoolEntry
	label, user int32 // labels of the entry, and of the instruction that it is relative to
}

// pool holds the entries of a function. Each lies after its users, within their reach even
// if every item between takes its greatest size.
type pool struct {
	entries  []pooled
	pending  int   // the first that is not yet placed
	size     int32 // of those
	deadline int32 // the last address at which they may start

	used   bool // the instruction just encoded asked for wanted
	wanted PoolEntry
	reach  int32
}

func (p *pool) reset() { *p = pool{entries: p.entries[:0], deadline: math.MaxInt32} }

const (
	// poolMargin is room for one more instruction, a jump over the pool, and alignment.
	poolMargin = 64

	// barrierWindow is how near its deadline a pool is placed wherever no jump is needed.
	barrierWindow = 700

	poolAlign = 2

	// maxThumbPool leaves the entries of a whole IT block within the shortest reach.
	maxThumbPool = 896
)

// Pool returns the distance from the start of the instruction being written to an entry, which
// will be at most reach. An instruction has at most one entry, and its size does not depend on the distance.
func (e *Emitter) Pool(entry PoolEntry, reach int32) int64 {
	if e.current != nil {
		distance := e.addressOf(e.current.label) - e.current.address()
		if distance > int64(reach) { // an encoder would drop the high bits, and load something else
			panic("an entry of a literal pool is out of reach")
		}
		return distance
	}
	e.pool.used, e.pool.wanted, e.pool.reach = true, entry, reach
	return 0
}

// AppendPoolLabel appends the label of the current instruction's entry to the text.
func (e *Emitter) AppendPoolLabel() { e.appendLabel(e.current.label) }

func (e *Emitter) furthest() int32 { return int32(len(e.Code)) + e.growth }

func (e *Emitter) addPoolUser(id mir.InstID, size int32) {
	p := &e.pool
	index, offset := p.pending, int32(0)
	for ; index < len(p.entries) && (p.wanted.Anchor != 0 || p.entries[index].PoolEntry != p.wanted); index++ {
		offset += p.entries[index].Size
	}
	if deadline := e.furthest() + p.reach - offset; deadline < e.furthest()+poolMargin {
		e.flushPool(true)
		index, p.deadline = p.pending, e.furthest()+p.reach
	} else {
		p.deadline = min(p.deadline, deadline)
	}
	if index == len(p.entries) {
		entry := pooled{PoolEntry: p.wanted, label: e.newLabel()}
		if entry.Anchor != 0 {
			entry.user = e.newLabel()
			e.bind(entry.user, e.withText)
		}
		p.entries, p.size = append(p.entries, entry), p.size+entry.Size
	}
	e.addItem(item{kind: poolUser, inst: id, label: p.entries[index].label, size: size}, size)
}

// makeRoom places the pool now if it could not wait for one more instruction and extra bytes.
func (e *Emitter) makeRoom(extra int32) {
	if e.pool.size != 0 && e.furthest()+extra+poolMargin > e.pool.deadline || e.target.Thumb && e.pool.size > maxThumbPool {
		e.flushPool(true)
	}
}

func (e *Emitter) atBarrier() {
	if e.pool.size != 0 && e.furthest()+barrierWindow > e.pool.deadline {
		e.flushPool(false)
	}
}

func (e *Emitter) flushPool(jumpOver bool) {
	p := &e.pool
	if p.size == 0 {
		return
	}
	after := e.newLabel()
	if jumpOver {
		e.jump(after)
	}
	if e.target.MinAlign < poolAlign {
		e.addItem(item{kind: padding, align: poolAlign}, 1<<poolAlign-1)
	}
	for ; p.pending < len(p.entries); p.pending++ {
		entry := &p.entries[p.pending]
		e.bind(entry.label, e.withText)
		e.addItem(item{kind: poolWord, label: int32(p.pending), size: entry.Size}, entry.Size)
	}
	p.size, p.deadline = 0, math.MaxInt32
	e.bind(after, e.withText && jumpOver)
}

func (e *Emitter) writePoolWord(it *item) {
	entry := &e.pool.entries[it.label]
	bits := entry.Bits
	if entry.Ref != 0 {
		e.Relocate(entry.Reloc, entry.Ref, 0)
	}
	if entry.Anchor != 0 {
		bits += uint64(it.address() - e.addressOf(entry.user) - int64(entry.Anchor))
	}
	e.AppendCode(bits, min(int(entry.Size), 8))
	if e.AppendCode(entry.Upper, max(int(entry.Size)-8, 0)); !e.withText {
		return
	}
	e.AppendText("\t.long\t")
	if entry.Ref == 0 {
		words := [...]uint64{entry.Bits, entry.Bits >> 32, entry.Upper, entry.Upper >> 32}
		for i, word := range words[:entry.Size/4] {
			if i > 0 {
				e.AppendText(", ")
			}
			e.AppendNumber(int64(uint32(word)))
		}
		e.AppendText("\n")
		return
	}
	e.AppendRef(entry.Ref)
	e.AppendText(entry.Suffix)
	e.AppendOffset(int64(entry.Bits))
	if entry.Anchor != 0 {
		e.AppendText("-(")
		e.appendLabel(entry.user)
		if e.AppendOffset(int64(entry.Anchor)); entry.Suffix != "" {
			e.AppendText("-")
			e.appendLabel(entry.label)
		}
		e.AppendText(")")
	}
	e.AppendText("\n")
}
