package meanings

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// fill makes a random state in which an instance may run, and reports whether this try found one.
func (c *chooser) fill(in *instance, s *state) bool {
	for i := 0; i < len(s.Registers); i += 8 {
		put(s.Registers[i:][:8], c.Int64())
	}
	for i := 0; i < len(s.Window); i += 8 {
		put(s.Window[i:][:8], c.Int64())
	}
	s.Status = c.statusBits(c.Int64())
	if s.Control = c.control; in.meaning != nil && in.meaning.ReadsState {
		s.Control |= c.Uint64() & c.controlBits
	}
	var movable [][]byte // the registers that addresses may depend on
	last, extended := int64(0), in.Traits&table.KeepsSign != 0 && c.IntN(2) == 0
	next := func(t dag.Type) int64 {
		if c.IntN(8) != 0 { // equal operands are a boundary too
			last = int64(dagtest.Sample(c.Rand, t).Uint64())
		}
		return last
	}
	for i := int(in.NumOutputs); i < len(in.ops); i++ {
		for j, class := range in.sources[i].class {
			if r := []mir.Reg{in.ops[i].Reg, in.ops[i].Index}[j]; r != mir.NoReg {
				bytes, t := c.bytesOf(s, class, r), in.operands[i].Type
				if in.sources[i].kind.Sort != table.Class {
					t = dag.Type(8 * len(bytes))
				}
				if t.IsVector() && c.isIndexes != nil && c.isIndexes(in, i) {
					c.fillIndexes(bytes)
					continue
				} else if t.IsVector() {
					c.fillLanes(bytes, next)
					continue
				}
				switch v := next(t); {
				case t == dag.F32 && c.boxesFloats:
					put(bytes[:cap(bytes)], v|-1<<32)
				case extended && t.IsInt():
					put(bytes[:cap(bytes)], int64(int32(v)))
				default:
					put(bytes, v)
				}
				movable = append(movable, bytes)
			}
		}
	}
	r := c.read(in, s, 0, false)
	if len(r.accesses) > 0 {
		if !c.aim(in, s, movable) {
			return false
		}
		a := c.read(in, s, 0, false).accesses[0]
		t := dag.Type(8 * a.size)
		if i := slices.IndexFunc(in.operands, func(o table.Operand) bool { return o.Type.IsFloat() && o.Type.Bits() == t.Bits() }); i >= 0 {
			t = in.operands[i].Type
		}
		if a.size > 8 {
			c.fillLanes(s.window(a.address, a.size), next)
		} else {
			put(s.window(a.address, a.size), next(t))
		}
	}
	return c.give(in, s) && c.mayRun(in, s)
}

// aim moves one register so that the accesses fall in the window, often at its very end.
func (c *chooser) aim(in *instance, s *state, movable [][]byte) bool {
	accesses := c.read(in, s, 0, false).accesses
	var low, high int64 // from the first access
	for _, a := range accesses {
		offset := c.Build.Word.Wrap(int64(a.address - accesses[0].address))
		low, high = min(low, offset), max(high, offset+int64(a.size))
	}
	goal := uint64(windowEnd - high - (high-low)*c.Int64N(2))
	for _, bytes := range movable {
		was := get(bytes)
		put(bytes, 0)
		start := c.read(in, s, 0, false).accesses[0].address
		put(bytes, 1)
		// Where the address is linear in this register, these two points tell its slope.
		if slope := c.Build.Word.Wrap(int64(c.read(in, s, 0, false).accesses[0].address - start)); slope != 0 {
			put(bytes, c.Build.Word.Wrap(int64(goal-start))/slope)
			if c.read(in, s, 0, false).accesses[0].address == goal && s.window(goal, accesses[0].size) != nil {
				return true
			}
		}
		put(bytes, was)
	}
	return false
}

// give sets the inputs that are always given. It fails if one shares its register with something that it depends on.
func (c *chooser) give(in *instance, s *state) bool {
	for i := int(in.NumOutputs); i < len(in.operands); i++ {
		if given := in.operands[i].Term; given != 0 {
			bytes := c.bytesOf(s, in.sources[i].class[0], in.ops[i].Reg)
			if put(bytes, c.read(in, s, 0, false).term(given).bits); c.read(in, s, 0, false).term(given).bits != get(bytes) {
				return false
			}
		}
	}
	return true
}

// mayRun reports whether the record says anything of a state. Where a meaning is undefined, only one that says so may trap.
func (t *target) mayRun(in *instance, s *state) bool {
	r := t.read(in, s, 0, false)
	if in.Name == t.misemulated && r.slots[in.NumOutputs].bits == 0 {
		return false
	}
	strays := slices.ContainsFunc(r.accesses, func(a access) bool { return s.window(a.address, a.size) == nil })
	return !strays && !r.badInput && (!r.undefined || in.Props&mir.MayTrap == 0)
}
