package mopt

import (
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	// maxFacts is the most that are kept at once; the oldest gives way.
	maxFacts = 12

	// maxRetargetDistance is how far ahead of a copy its source's definition is sought.
	maxRetargetDistance = 6

	// In a function of at most shortFunction instructions, a single move is a share of the whole.
	shortFunction = 48
)

// RepaysCleaning reports whether CleanMoves is worth its time. In a long function it finds little.
func RepaysCleaning(f *mir.Func) bool { return f.OptSize || len(f.Insts) <= shortFunction }

// fact says that a register holds the same as another, as a spill slot or as the result of a Remat.
type fact struct {
	units  mir.Units // a write to any of these ends it
	reg    mir.Reg
	source mir.Reg    // reg was copied from it,
	slot   mir.Ref    // or was loaded from or stored to it,
	remat  mir.InstID // or was defined by it
	size   uint8      // the bytes that are the same
}

type effect struct{ reads, writes mir.Units }

// moveCleaner is the state of CleanMoves.
type moveCleaner struct {
	f        *mir.Func
	classes  *classTable
	live     Liveness
	slotRead []bool
	effects  []effect // of each instruction, as the forward pass left it

	facts    []fact
	involved mir.Units // the units of all facts
	copied   mir.Units // the registers of those that have a source
	saved    []fact
	atEnd    []mir.Span // in saved, for each block; empty until it is visited
}

func (m *moveCleaner) units(r mir.Reg) mir.Units { return m.f.Target.Regs[r].Units }

// forward tracks what each register holds. It removes the moves that change
// nothing, and makes uses read a copy's source, in the hope that the copy dies.
func (m *moveCleaner) forward() {
	f := m.f
	m.live.reset(f)
	m.slotRead, m.effects = flat.Zeroed(m.slotRead, len(f.Frame.Slots)), flat.Resized(m.effects, len(f.Insts))
	m.atEnd, m.saved = flat.Zeroed(m.atEnd, len(f.Blocks)), flat.Emptied(m.saved, 4*len(f.Blocks))
	for _, b := range f.Order {
		m.inherit(b)
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			in := &f.Insts[id]
			isMove := in.Op < mir.FirstTargetOpcode || in.Is(mir.Remat)
			if isMove && m.isNeedless(in) {
				f.Remove(id)
				continue
			}
			reads, writes := effects(f, in)
			if reads&m.copied != 0 && m.readSources(in, writes) {
				if m.isNeedless(in) {
					f.Remove(id)
					continue
				}
				reads, _ = effects(f, in)
			}
			m.live.blocks[b].add(in, reads, writes)
			m.effects[id] = effect{reads, writes}
			if m.forget(in, writes); isMove {
				m.learn(id)
			}
		}
		m.atEnd[b] = mir.Span{Start: int32(len(m.saved)), Len: int32(len(m.facts))}
		m.saved = append(m.saved, m.facts...)
	}
	m.live.solve(f)
}

// inherit starts b with the facts that hold at the end of all its predecessors.
func (m *moveCleaner) inherit(b mir.BlockID) {
	m.facts = m.facts[:0]
	for i, in := range m.live.incoming.into(b) {
		span := m.atEnd[in.from]
		theirs := m.saved[span.Start : span.Start+span.Len]
		if i == 0 {
			m.facts = append(m.facts, theirs...)
		} else {
			m.facts = slices.DeleteFunc(m.facts, func(k fact) bool { return !slices.Contains(theirs, k) })
		}
	}
	m.keepFacts(0, 0)
}

// keepFacts drops the facts about those units and about that slot, if there is one.
func (m *moveCleaner) keepFacts(written mir.Units, slot mir.Ref) {
	kept := m.facts[:0]
	m.involved, m.copied = 0, 0
	for i := range m.facts {
		if k := &m.facts[i]; k.units&written == 0 && (slot == 0 || k.slot != slot) {
			kept = append(kept, *k)
			m.note(k)
		}
	}
	m.facts = kept
}

func (m *moveCleaner) note(k *fact) {
	m.involved |= k.units
	if k.source != mir.NoReg {
		m.copied |= m.units(k.reg)
	}
}

// movedSize returns how many bytes a copy, spill or reload moves.
func (m *moveCleaner) movedSize(ops []mir.Operand) uint8 { return m.f.Target.Classes[ops[2].Imm].Size }

// spillSlot returns the slot at an address, if only spills and reloads can reach it, or else 0.
func (m *moveCleaner) spillSlot(address *mir.Operand) mir.Ref {
	if address.Ref.Kind() != mir.RefSlot || address.Imm != 0 || m.f.Frame.Slots[address.Ref.Index()].Kind != mir.SlotSpill {
		return 0
	}
	return address.Ref
}

// isNeedless reports whether in puts a value where it already is. A reload of a
// value that is in another register becomes a copy.
func (m *moveCleaner) isNeedless(in *mir.Inst) bool {
	f := m.f
	switch {
	case in.Op == mir.OpCopy:
		ops := f.Ops(in)
		return m.areEqual(ops[0].Reg, ops[1].Reg, m.movedSize(ops))
	case in.Op == mir.OpSpill || in.Op == mir.OpReload:
		ops := f.Ops(in)
		holder := m.holderOfSlot(ops)
		if holder == mir.NoReg {
			return false
		}
		if m.areEqual(ops[0].Reg, holder, m.movedSize(ops)) {
			return true
		}
		if in.Op == mir.OpReload {
			in.Op, in.Props, ops[1] = mir.OpCopy, mir.SharedDescs[mir.OpCopy].Props, mir.UseOf(holder)
		}
	case in.Is(mir.Remat):
		for i := range m.facts {
			if k := &m.facts[i]; k.remat != 0 && sameInst(f, in, &f.Insts[k.remat], 0) {
				return true
			}
		}
	}
	return false
}

func (m *moveCleaner) areEqual(a, b mir.Reg, size uint8) bool {
	if a == b {
		return true
	}
	for i := range m.facts {
		if k := &m.facts[i]; k.size >= size && (k.reg == a && k.source == b || k.reg == b && k.source == a) {
			return true
		}
	}
	return false
}

// holderOfSlot returns a register that holds what the slot of a spill or reload
// does, or NoReg. It prefers the instruction's own.
func (m *moveCleaner) holderOfSlot(ops []mir.Operand) mir.Reg {
	slot, size, holder := m.spillSlot(&ops[1]), m.movedSize(ops), mir.NoReg
	for i := 0; i < len(m.facts) && slot != 0 && holder != ops[0].Reg; i++ {
		if k := &m.facts[i]; k.slot == slot && k.size >= size && m.classes.of[k.reg].has(mir.ClassID(ops[2].Imm)) {
			holder = k.reg
		}
	}
	return holder
}

// readSources replaces the uses of copies by their sources, and reports whether there were any.
func (m *moveCleaner) readSources(in *mir.Inst, writes mir.Units) bool {
	if in.Is(mir.IsReturn) {
		// The epilogue will come between, and restore registers.
		return false
	}
	ops := m.f.Ops(in)
	if !isConstrained(ops) {
		writes = 0
	}
	changed := false
	replace := func(r *mir.Reg) {
		for i := range m.facts {
			k := &m.facts[i]
			if k.reg == *r && k.source != mir.NoReg && m.units(k.source)&writes == 0 && m.classes.canRename(*r, k.source) {
				*r, changed = k.source, true
				return
			}
		}
	}
	for i := range ops {
		op := &ops[i]
		if op.Reg != mir.NoReg && (op.Role == mir.Use || op.Role == mir.UseHinted && op.Reg != ops[op.With].Reg) {
			replace(&op.Reg)
		}
		if op.Index != mir.NoReg {
			replace(&op.Index)
		}
	}
	return changed
}

// isConstrained reports whether it matters which of the uses share a register with a definition.
func isConstrained(ops []mir.Operand) bool {
	for i := range ops {
		if ops[i].Role == mir.DefEarly || ops[i].Role == mir.UseTied || ops[i].Role == mir.UseFixed && ops[i].Reg == mir.NoReg {
			return true
		}
	}
	return false
}

// forget drops the facts that in ends, and notes the slots that it may read.
func (m *moveCleaner) forget(in *mir.Inst, writes mir.Units) {
	if in.Is(mir.IsCall) && m.f.Frame.ReturnsTwice {
		// On a second return the slots are as the later code left them.
		writes = ^mir.Units(0)
	}
	if writes&m.involved != 0 {
		m.keepFacts(writes, 0)
	}
	if len(m.slotRead) == 0 {
		return
	}
	for i := in.First; i < in.First+int32(in.NumOps); i++ {
		if ref := m.f.Operands[i].Ref; ref.Kind() == mir.RefSlot {
			if in.Op != mir.OpSpill {
				m.slotRead[ref.Index()] = true
			}
			if in.Is(mir.MayStore) {
				m.keepFacts(0, ref)
			}
		}
	}
}

// learn adds the fact that an instruction establishes, if it does.
func (m *moveCleaner) learn(id mir.InstID) {
	in := &m.f.Insts[id]
	if in.Pred != cond.Always {
		return
	}
	ops := m.f.Ops(in)
	var k fact
	switch {
	case in.Op == mir.OpCopy && m.units(ops[0].Reg)&m.units(ops[1].Reg) == 0:
		k = fact{source: ops[1].Reg, size: m.movedSize(ops)}
	case (in.Op == mir.OpSpill || in.Op == mir.OpReload) && m.spillSlot(&ops[1]) != 0:
		k = fact{slot: ops[1].Ref, size: m.movedSize(ops)}
	case in.Is(mir.Remat) && !m.f.Frame.Dynamic:
		k = fact{remat: id}
	default:
		return
	}
	k.reg, k.units = ops[0].Reg, m.units(ops[0].Reg)|m.units(k.source)
	if k.units&m.f.Reserved != 0 {
		return
	}
	if len(m.facts) == maxFacts {
		m.facts = slices.Delete(m.facts, 0, 1)
	}
	m.facts = append(m.facts, k)
	m.note(&k)
}

// backward removes dead instructions, and the copies that a definition can make needless.
func (m *moveCleaner) backward() {
	f := m.f
	for i := len(f.Order) - 1; i >= 0; i-- {
		b := f.Order[i]
		live, flagsLive := f.Reserved, false
		for _, e := range f.Succs(b) {
			live |= m.live.blocks[e.To].in
		}
		for id := f.Blocks[b].Last; id != 0; id = f.Insts[id].Prev {
			in := &f.Insts[id]
			reads, writes := m.effects[id].reads, m.effects[id].writes
			if writes&live == 0 && !in.Is(essential) && (!flagsLive || !in.Is(mir.WritesFlags)) ||
				in.Op == mir.OpSpill && m.isUnread(&f.Ops(in)[1]) ||
				in.Op == mir.OpCopy && reads&live == 0 && m.retarget(id) {
				f.Remove(id)
				continue
			}
			if in.Pred == cond.Always {
				live &^= writes
			}
			live |= reads | f.Reserved
			flagsLive = FlagsLiveBefore(in, flagsLive)
		}
		m.live.blocks[b].in = live
	}
}

func (m *moveCleaner) isUnread(address *mir.Operand) bool {
	return m.spillSlot(address) != 0 && !m.slotRead[address.Ref.Index()]
}

// retarget makes the instruction that defines a copy's source, which then dies,
// define the copy's result instead. It reports whether it could. If the result's
// register is still in use there, the instruction moves down to the copy.
func (m *moveCleaner) retarget(move mir.InstID) bool {
	f := m.f
	to, from := f.Ops(&f.Insts[move])[0].Reg, f.Ops(&f.Insts[move])[1].Reg
	if (m.units(to)|m.units(from))&f.Reserved != 0 || !m.classes.canRename(from, to) {
		return false
	}
	var read, written mir.Units // between the two
	for id, n := f.Insts[move].Prev, 0; id != 0 && n < maxRetargetDistance; id, n = f.Insts[id].Prev, n+1 {
		in := &f.Insts[id]
		reads, writes := effects(f, in)
		if (reads|writes)&m.units(from) == 0 {
			read, written = read|reads, written|writes
			continue
		}
		ops := f.Ops(in)
		if writes != m.units(from) || ops[0].Role != mir.Def || ops[0].Reg != from || isConstrained(ops) || in.Pred != cond.Always {
			return false
		}
		if (read|written)&m.units(to) != 0 {
			if in.Is(essential|mir.MayLoad|mir.MayTrap|mir.ReadsFlags|mir.WritesFlags) || reads&written != 0 {
				return false
			}
			f.Remove(id)
			f.Insert(in.Block, move, id)
		}
		ops[0].Reg = to
		m.effects[id].writes = m.units(to)
		return true
	}
	return false
}
