package regalloc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// Checker proves that allocated code computes what its SSA form did. It shares no
// analysis with Allocator, and relies only on instructions and blocks keeping their
// IDs. The zero value is ready, and keeps its storage from one function to the next.
//
// It holds each instruction to its original and to its operands' roles. Each use
// then demands that a location hold a value, and the demand is followed backwards
// through moves and edges until it meets that value's definition on every path.
type Checker struct {
	old     mir.Func
	f       *mir.Func
	origins []origin // by virtual register
	tracer
}

// origin is what is known of a virtual register before allocation.
type origin struct {
	root  mir.Reg    // the register that it is a copy of, however indirectly, or itself; NoReg if undefined
	size  uint8      // the bytes that reach it from the root
	inst  mir.InstID // the root's definition, or 0 for a parameter
	block mir.BlockID
	param int32 // its place among the parameters of block
}

// Before records f, which must be as Allocator.Run requires.
func (c *Checker) Before(f *mir.Func) {
	old := &c.old
	*old = mir.Func{
		Target: f.Target, Reserved: f.Reserved, Externs: f.Externs,
		Insts: append(old.Insts[:0], f.Insts...), Operands: append(old.Operands[:0], f.Operands...),
		Blocks: append(old.Blocks[:0], f.Blocks...), Order: append(old.Order[:0], f.Order...),
		Edges: append(old.Edges[:0], f.Edges...), Regs: append(old.Regs[:0], f.Regs...),
		Classes: append(old.Classes[:0], f.Classes...),
		Frame:   mir.Frame{Slots: append(old.Frame.Slots[:0], f.Frame.Slots...)},
	}
	c.origins = flat.Zeroed(c.origins, len(f.Classes))
	c.resetEntrances(len(f.Blocks))
	for _, b := range f.Order {
		for _, e := range f.Succs(b) {
			c.addEntrance(e.To, b, e.Args)
		}
	}
	for _, b := range f.Order {
		c.recordParams(b)
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			c.recordDefs(id)
		}
	}
}

// recordParams takes the parameters of a block with one way in as copies, for their moves may be in the block itself.
func (c *Checker) recordParams(b mir.BlockID) {
	way := c.entrances[c.effects[b].entrances]
	for i, p := range c.old.RegsIn(c.old.Blocks[b].Params) {
		if way.next == 0 {
			c.recordCopy(p, c.old.RegsIn(way.args)[i])
		} else {
			*c.originOf(p) = origin{root: p, size: c.classOf(p).Size, block: b, param: int32(i)}
		}
	}
}

func (c *Checker) recordCopy(to, from mir.Reg) {
	if from != mir.NoReg {
		o := *c.originOf(from)
		o.size = min(o.size, c.classOf(to).Size)
		*c.originOf(to) = o
	}
}

func (c *Checker) recordDefs(id mir.InstID) {
	ops := c.old.Ops(&c.old.Insts[id])
	if c.renames(id) {
		c.recordCopy(ops[0].Reg, ops[1].Reg)
		return
	}
	for _, op := range ops {
		if op.Role.IsDef() && op.Reg.IsVirtual() {
			*c.originOf(op.Reg) = origin{root: op.Reg, size: c.classOf(op.Reg).Size, inst: id}
		}
	}
}

func (c *Checker) originOf(r mir.Reg) *origin { return &c.origins[r-mir.FirstVirtual] }

func (c *Checker) classOf(r mir.Reg) *mir.Class { return &c.old.Target.Classes[c.old.ClassOf(r)] }

func (c *Checker) units(r mir.Reg) mir.Units { return c.old.Target.Regs[r].Units }

// renames reports whether an original instruction copies one virtual register to another.
func (c *Checker) renames(id mir.InstID) bool {
	in := &c.old.Insts[id]
	return in.Op == mir.OpCopy && c.old.Ops(in)[0].Reg.IsVirtual() && c.old.Ops(in)[1].Reg.IsVirtual()
}

// After checks f, which Before saw and which has since been allocated and not otherwise changed.
func (c *Checker) After(f *mir.Func) error {
	c.f = f
	if err := f.Verify(false); err != nil {
		return err
	}
	c.resetTracer()
	if err := c.matchEdges(); err != nil {
		return err
	}
	for _, b := range f.Order {
		if err := c.checkBlock(b); err != nil {
			return fmt.Errorf("b%d: %w", b, err)
		}
	}
	return c.settleClaims()
}

// matchEdges finds the ways into each block. An edge may have gained a block, but leads where it did.
func (c *Checker) matchEdges() error {
	f, added := c.f, 0
	for _, b := range c.old.Order {
		edges := f.Succs(b)
		if len(edges) != len(c.old.Succs(b)) {
			return fmt.Errorf("b%d: has gained or lost a successor", b)
		}
		for i, old := range c.old.Succs(b) {
			from, to := b, edges[i].To
			if int(to) >= len(c.old.Blocks) && len(f.Succs(to)) == 1 {
				c.addEntrance(to, from, mir.Span{})
				from, to, added = to, f.Succs(to)[0].To, added+1
			}
			if to != old.To {
				return fmt.Errorf("b%d: the edge to b%d leads to b%d", b, old.To, to)
			}
			c.addEntrance(to, from, old.Args)
		}
	}
	if len(f.Order) != len(c.old.Order)+added {
		return errors.New("a block is new and on no edge of its own")
	}
	return nil
}

// checkBlock walks a block beside its original.
func (c *Checker) checkBlock(b mir.BlockID) error {
	f, expected := c.f, mir.InstID(0)
	if int(b) < len(c.old.Blocks) {
		expected = c.old.Blocks[b].First
	}
	// skipTo passes the original instructions that may vanish: their values are followed like any others.
	skipTo := func(id mir.InstID) error {
		for ; expected != id; expected = c.old.Insts[expected].Next {
			if expected == 0 {
				return fmt.Errorf("%s is out of order", f.InstString(id))
			}
			if !c.renames(expected) && !c.old.Insts[expected].Is(mir.Remat) {
				return fmt.Errorf("%s is missing", c.old.InstString(expected))
			}
		}
		expected = c.old.Insts[id].Next
		return nil
	}
	c.block = b
	for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
		check := c.checkAdded
		if int(id) < len(c.old.Insts) {
			if err := skipTo(id); err != nil {
				return err
			}
			if !c.renames(id) {
				check = c.checkOriginal
			}
		}
		if err := check(id); err != nil {
			return fmt.Errorf("%s: %w", f.InstString(id), err)
		}
	}
	c.leave()
	return skipTo(0)
}

// checkAdded checks and follows a move or a repeated definition.
func (c *Checker) checkAdded(id mir.InstID) error {
	in := &c.f.Insts[id]
	ops := c.f.Ops(in)
	isMove := in.Op == mir.OpCopy || in.Op == mir.OpSpill || in.Op == mir.OpReload
	switch {
	case in.Is(mir.WritesFlags) || !isMove && !in.Is(mir.Remat):
		return errors.New("is neither a move nor a constant that keeps the flags")
	case len(ops) == 0 || ops[0].Reg == mir.NoReg || c.units(ops[0].Reg)&c.old.Reserved != 0:
		return errors.New("needs a register that is not reserved")
	case !isMove:
		c.write(location(ops[0].Reg), content{repeats: id, size: anySize})
		return nil
	case len(ops) != 3 || uint64(ops[2].Imm) >= uint64(len(c.old.Target.Classes)):
		return errors.New("names no class")
	}
	class := &c.old.Target.Classes[ops[2].Imm]
	to, from := location(ops[0].Reg), location(ops[1].Reg)
	if in.Op != mir.OpCopy {
		slot, err := c.spillSlot(ops[1], class.Size)
		if err != nil {
			return err
		}
		if from = slot; in.Op == mir.OpSpill {
			to, from = from, to
		}
	}
	for _, l := range [...]location{to, from} {
		if l.isRegister() && !c.inBank(mir.Reg(l), class.Bank) {
			return fmt.Errorf("%s is not in the bank of %s", c.f.RegName(mir.Reg(l)), class.Name)
		}
	}
	hasWider := slices.ContainsFunc(c.old.Target.Classes, func(other mir.Class) bool {
		return other.Bank == class.Bank && other.Size > class.Size
	})
	c.move(to, from, class.Size, !hasWider)
	return nil
}

func (c *Checker) inBank(r mir.Reg, bank uint8) bool {
	return slices.ContainsFunc(c.old.Target.Classes, func(class mir.Class) bool {
		return class.Bank == bank && slices.Contains(class.Order, r)
	})
}

// spillSlot returns the slot at an address, which allocation must have made and which must have so many bytes.
func (c *Checker) spillSlot(address mir.Operand, size uint8) (location, error) {
	index := address.Ref.Index()
	if address != mir.SlotAddress(index) || index < len(c.old.Frame.Slots) {
		return 0, errors.New("does not address a spill slot")
	}
	if slot := c.f.Frame.Slots[index]; slot.Size < int64(size) || 1<<slot.Align < int64(size) {
		return 0, fmt.Errorf("slot%d is too small or not aligned", index)
	}
	return firstSlot + location(index), nil
}

// checkOriginal checks an instruction that was there before, makes the demands of its uses, and follows its defs.
func (c *Checker) checkOriginal(id mir.InstID) error {
	in, was := &c.f.Insts[id], &c.old.Insts[id]
	ops, old := c.f.Ops(in), c.old.Ops(was)
	if in.Op == mir.OpCopy {
		// One end is reserved, so the other tells how much has to move.
		for _, op := range old {
			if op.Reg.IsVirtual() && ops[2].Imm != int64(c.old.ClassOf(op.Reg)) {
				return fmt.Errorf("should move the class %s", c.classOf(op.Reg).Name)
			}
		}
		ops = ops[:2]
	}
	if in.Op != was.Op || len(ops) != len(old) {
		return fmt.Errorf("was %s", c.old.InstString(id))
	}
	defs := 0
	for i := range ops {
		if err := c.checkOperand(in, ops, old, i); err != nil {
			return fmt.Errorf("operand %d: %w", i, err)
		}
		if old[i].Role.IsDef() {
			defs++
		}
	}
	c.claimUses(id, ops[defs:], old[defs:])
	if was.Is(mir.IsCall) {
		c.clobber(c.old.Target.CallClobbers)
	}
	for i, op := range ops[:defs] {
		defined := content{value: old[i].Reg, size: anySize}
		if was.Is(mir.Remat) {
			defined.repeats = id
		}
		c.write(location(op.Reg), defined)
	}
	return nil
}

// checkOperand holds an operand to its class and its role. Func.Verify has seen to fixed and tied ones.
func (c *Checker) checkOperand(in *mir.Inst, ops, old []mir.Operand, i int) error {
	op, was := ops[i], old[i]
	if op.Kind == mir.KindAddress && was.Kind == mir.KindReg {
		desc := &c.old.Target.Descs[in.Op]
		if desc.MemSize == 0 || int(desc.MemOperand) != i || was.Role != mir.Use || !was.Reg.IsVirtual() || !in.Is(mir.MayLoad) {
			return errors.New("cannot be in memory")
		}
		_, err := c.spillSlot(op, desc.MemSize)
		return err
	}
	want := was
	if was.Reg.IsVirtual() || was.Role == mir.DefFixed {
		want.Reg = op.Reg
	}
	if was.Index.IsVirtual() {
		want.Index = op.Index
	}
	if op != want {
		return errors.New("has changed in more than its registers")
	}
	if err := c.checkClass(was.Index, op.Index); err != nil {
		return err
	}
	if op.Role != mir.UseFixed && op.Role != mir.DefFixed && op.Role != mir.UseTied {
		if err := c.checkClass(was.Reg, op.Reg); err != nil {
			return err
		}
	} else if op.Reg == mir.NoReg && was.Reg != mir.NoReg {
		return errors.New("has no register")
	}
	if op.Role.IsDef() {
		return c.checkApart(ops, i)
	}
	return nil
}

func (c *Checker) checkClass(virtual, physical mir.Reg) error {
	if virtual.IsVirtual() && (!slices.Contains(c.classOf(virtual).Order, physical) || c.units(physical)&c.old.Reserved != 0) {
		return fmt.Errorf("%s is reserved or not in the class %s", c.f.RegName(physical), c.classOf(virtual).Name)
	}
	return nil
}

// checkApart keeps a def from the other defs, and an early one from the uses that are not tied to it.
func (c *Checker) checkApart(ops []mir.Operand, def int) error {
	for i, op := range ops {
		tied := op.Role == mir.UseTied && int(op.With) == def
		if i == def || tied || !op.Role.IsDef() && ops[def].Role != mir.DefEarly {
			continue
		}
		if c.units(ops[def].Reg)&(c.units(op.Reg)|c.units(op.Index)) != 0 {
			return fmt.Errorf("overlaps operand %d", i)
		}
	}
	return nil
}

// claimUses demands each use's value. If the instruction commutes, its first two may have changed places.
func (c *Checker) claimUses(id mir.InstID, uses, old []mir.Operand) {
	in := &c.old.Insts[id]
	use := func(at mir.Operand, r mir.Reg) demand {
		o := c.originOf(r)
		if at.Kind == mir.KindAddress && at.Reg == mir.NoReg {
			size := min(o.size, c.old.Target.Descs[in.Op].MemSize)
			return demand{c.read(firstSlot + location(at.Ref.Index())), o.root, size}
		}
		return demand{c.read(location(at.Reg)), o.root, o.size}
	}
	isValue := func(i int) bool { return i < len(old) && old[i].Kind == mir.KindReg && old[i].Reg.IsVirtual() }
	if in.Is(mir.Commutes) && isValue(0) && isValue(1) {
		c.addClaim(id, true, use(uses[0], old[0].Reg), use(uses[1], old[1].Reg))
		uses, old = uses[2:], old[2:]
	}
	for i, was := range old {
		if was.Reg.IsVirtual() {
			c.addClaim(id, false, use(uses[i], was.Reg), demand{})
		}
		if was.Index.IsVirtual() {
			c.addClaim(id, false, use(mir.UseOf(uses[i].Index), was.Index), demand{})
		}
	}
}
