package regalloc

import (
	"fmt"
	"math"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// content is what a location holds, as far as its block alone can tell. The zero content is rubbish.
type content struct {
	value   mir.Reg    // a definition in the block wrote it
	repeats mir.InstID // a Remat wrote it
	entry   location   // it is what was here when the block began
	image   span       // in a slot: the units of the register that was stored whole, in tracer.images
	size    uint8      // the bytes that all moves since have kept
}

// unitImage is the state of a unit, which may hold a part of a value that is not in the register that was stored.
type unitImage struct {
	of      mir.Reg
	written bool
	holding
}

const anySize = math.MaxUint8

// demand says that the first bytes of some content must be those of a value.
type demand struct {
	found content
	value mir.Reg
	size  uint8
}

// claim is what an instruction needs of one use, or of two that may have changed places.
type claim struct {
	inst          mir.InstID
	commutes      bool
	first, second demand
}

// goal is a demand on a location at the start of a block.
type goal struct {
	block mir.BlockID
	at    location
	value mir.Reg
	size  int32
}

// entrance is an edge, in the list of the block that it leads to.
type entrance struct {
	from mir.BlockID
	args mir.Span // in the Regs of the original function
	next int32
}

// holding is a location with its content. A register that is partly overwritten has none.
type holding struct {
	at location
	content
}

// effect is what a block does to locations.
type effect struct {
	entrances int32
	units     mir.Units // that it writes
	holdings  span      // those that it has written, as they are at its end, sorted
}

// tracer follows values through the allocated code.
type tracer struct {
	effects   []effect // by block
	entrances []entrance
	holdings  []holding
	claims    []claim

	block    mir.BlockID // the one being walked
	inUnit   [64]holding // those in its effect's units count
	inSlot   []content
	slotting []location // the slots that it has written
	images   []unitImage

	// A goal that is met stays met. This has a bit for each of 64 blocks, under the first of them.
	assumed map[goal]uint64
	goals   []goal // of the claim in hand
}

func (t *tracer) resetEntrances(blocks int) {
	t.effects, t.entrances = flat.Zeroed(t.effects, blocks), append(t.entrances[:0], entrance{})
}

func (c *Checker) resetTracer() {
	c.resetEntrances(len(c.f.Blocks))
	c.holdings, c.claims, c.assumed = c.holdings[:0], c.claims[:0], map[goal]uint64{}
	c.inSlot, c.slotting = flat.Resized(c.inSlot, len(c.f.Frame.Slots)), c.slotting[:0]
	for i := range c.inSlot {
		c.inSlot[i] = untouched(firstSlot + location(i))
	}
}

func untouched(l location) content { return content{entry: l, size: anySize} }

func (t *tracer) addEntrance(to, from mir.BlockID, args mir.Span) {
	t.entrances = append(t.entrances, entrance{from, args, t.effects[to].entrances})
	t.effects[to].entrances = int32(len(t.entrances) - 1)
}

func (t *tracer) addClaim(id mir.InstID, commutes bool, first, second demand) {
	t.claims = append(t.claims, claim{id, commutes, first, second})
}

func (c *Checker) read(l location) content {
	if l >= firstSlot {
		return c.inSlot[l-firstSlot]
	}
	units := c.units(mir.Reg(l))
	switch written := c.effects[c.block].units & units; {
	case written == 0:
		return untouched(l)
	case written != units:
		return content{}
	}
	first := holding{l, c.inUnit[firstUnit(units)].content}
	for ; units != 0; units &= units - 1 {
		if c.inUnit[firstUnit(units)] != first {
			return content{}
		}
	}
	return first.content
}

// move follows a move of so many bytes. A register that is stored whole and loaded
// again is as it was, even if it is half of one value or holds two.
func (c *Checker) move(to, from location, size uint8, whole bool) {
	moved := c.read(from)
	image := c.images[moved.image.start:moved.image.end]
	if whole && len(image) > 0 && location(image[0].of) == to {
		for units := c.units(image[0].of); units != 0; units, image = units&(units-1), image[1:] {
			if c.fill(units&-units, image[0].holding); !image[0].written {
				c.effects[c.block].units &^= units & -units
			}
		}
		return
	}
	moved.size, moved.image = min(moved.size, size), span{}
	if whole && to >= firstSlot {
		moved.image.start = int32(len(c.images))
		for units := c.units(mir.Reg(from)); units != 0; units &= units - 1 {
			c.images = append(c.images, unitImage{mir.Reg(from), c.effects[c.block].units&units&-units != 0, c.inUnit[firstUnit(units)]})
		}
		moved.image.end = int32(len(c.images))
	}
	c.write(to, moved)
}

func (c *Checker) write(l location, what content) {
	if l >= firstSlot {
		c.inSlot[l-firstSlot], c.slotting = what, append(c.slotting, l)
		return
	}
	c.fill(c.units(mir.Reg(l)), holding{l, what})
}

func (t *tracer) clobber(units mir.Units) { t.fill(units, holding{}) }

func (t *tracer) fill(units mir.Units, h holding) {
	for t.effects[t.block].units |= units; units != 0; units &= units - 1 {
		t.inUnit[firstUnit(units)] = h
	}
}

// leave records what the block that was walked leaves behind.
func (c *Checker) leave() {
	e, start := &c.effects[c.block], len(c.holdings)
	for units := e.units; units != 0; units &= units - 1 {
		if l := c.inUnit[firstUnit(units)].at; l != 0 {
			c.holdings = append(c.holdings, holding{l, c.read(l)})
		}
	}
	for _, l := range c.slotting {
		c.holdings = append(c.holdings, holding{l, c.read(l)})
	}
	for _, l := range c.slotting {
		c.inSlot[l-firstSlot] = untouched(l)
	}
	slices.SortFunc(c.holdings[start:], func(x, y holding) int { return int(x.at - y.at) })
	e.holdings, c.slotting, c.images = span{int32(start), int32(len(c.holdings))}, c.slotting[:0], c.images[:0]
}

func (c *Checker) atEnd(b mir.BlockID, l location) content {
	e := &c.effects[b]
	if l.isRegister() && e.units&c.units(mir.Reg(l)) == 0 {
		return untouched(l)
	}
	holdings := c.holdings[e.holdings.start:e.holdings.end]
	if i, ok := slices.BinarySearchFunc(holdings, l, func(h holding, l location) int { return int(h.at - l) }); ok {
		return holdings[i].content
	}
	if l.isRegister() {
		return content{}
	}
	return untouched(l)
}

func (c *Checker) settleClaims() error {
	for _, claim := range c.claims {
		b, x, y := c.f.Insts[claim.inst].Block, claim.first, claim.second
		fault, ok := c.prove(b, x, y)
		if !ok && claim.commutes {
			// Both operands of such an instruction have one width, so the narrower demand holds for each.
			size := min(x.size, y.size)
			_, ok = c.prove(b, demand{x.found, y.value, size}, demand{y.found, x.value, size})
		}
		if !ok {
			return fmt.Errorf("b%d: %s: was %s, but %d bytes of %s do not reach it from b%d",
				b, c.f.InstString(claim.inst), c.old.InstString(claim.inst), fault.size, c.old.RegName(fault.value), fault.block)
		}
	}
	return nil
}

// prove follows demands in a block along every path that leads there, or returns where one fails.
// A goal that comes up again is taken as met, which by induction on the path is sound.
func (c *Checker) prove(b mir.BlockID, x, y demand) (fault goal, ok bool) {
	c.goals = c.goals[:0]
	meet := func(b mir.BlockID, d demand) bool {
		fault = goal{block: b, value: d.value, size: int32(d.size)}
		return d.value == mir.NoReg || c.meet(b, d)
	}
	ok = meet(b, x) && meet(b, y)
	for i := 0; ok && i < len(c.goals); i++ {
		g := c.goals[i]
		for e := c.effects[g.block].entrances; ok && e != 0; e = c.entrances[e].next {
			edge := &c.entrances[e]
			ok = meet(edge.from, c.across(edge, g))
		}
	}
	if !ok {
		for _, g := range c.goals {
			key, bit := g.word()
			c.assumed[key] &^= bit
		}
	}
	return fault, ok
}

func (g goal) word() (key goal, bit uint64) {
	bit = 1 << (g.block & 63)
	g.block &^= 63
	return g, bit
}

// across returns what a goal demands at the far end of an edge. An undefined argument demands no value.
func (c *Checker) across(edge *entrance, g goal) demand {
	d := demand{c.atEnd(edge.from, g.at), g.value, uint8(g.size)}
	if o := c.originOf(g.value); o.inst == 0 && o.block == g.block {
		if d.value = c.old.RegsIn(edge.args)[o.param]; d.value != mir.NoReg {
			arg := c.originOf(d.value)
			d.value, d.size = arg.root, min(d.size, arg.size)
		}
	}
	return d
}

// meet reports whether a demand is met in its block, or may be before it, which makes a goal.
func (c *Checker) meet(b mir.BlockID, d demand) bool {
	switch found := d.found; {
	case found.size < d.size:
		return false
	case found.value == d.value:
		return true
	case found.repeats != 0:
		return c.isRepeat(found.repeats, c.originOf(d.value).inst)
	case found.entry == 0 || b == 0:
		return false
	}
	g := goal{b, d.found.entry, d.value, int32(d.size)}
	key, bit := g.word()
	if known := c.assumed[key]; known&bit == 0 {
		c.assumed[key], c.goals = known|bit, append(c.goals, g)
	}
	return true
}

// isRepeat reports whether an allocated instruction computes what an original one did.
func (c *Checker) isRepeat(id, original mir.InstID) bool {
	in, was := &c.f.Insts[id], &c.old.Insts[original]
	return was.Is(mir.Remat) && in.Op == was.Op && slices.Equal(c.f.Ops(in)[1:], c.old.Ops(was)[1:])
}
