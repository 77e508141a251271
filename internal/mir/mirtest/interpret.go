package mirtest

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// Outcome is all that can be seen of a run.
type Outcome struct {
	Trace  uint64 // a hash of what it emitted, passed to calls and returned, in order
	Memory [16]uint64
}

// Run interprets a function of the toy target, before or after allocation. The
// seed gives its arguments and its memory. Whatever the function may not rely on,
// such as a register after a call, holds noise that differs from run to run of other code.
func Run(f *mir.Func, seed uint64) (Outcome, error) {
	m := machine{
		f: f, noise: hash(seed, uint64(len(f.Insts))), fuel: 40,
		virtual: make([]uint64, len(f.Classes)), slots: make([]uint64, len(f.Frame.Slots)),
	}
	m.Trace = seed
	for i := range m.Memory {
		m.Memory[i] = hash(seed, uint64(i))
	}
	m.clobber(math.MaxUint64)
	m.set(SP, seed)
	for b, steps := mir.BlockID(0), 0; steps < 1e6; steps++ {
		next := 0
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			if in := &f.Insts[id]; m.flags.satisfy(in.Pred) {
				if next = m.step(in); m.err != nil {
					return m.Outcome, fmt.Errorf("b%d: %s: %w", b, f.InstString(id), m.err)
				}
			}
		}
		if len(f.Succs(b)) == 0 {
			return m.Outcome, nil
		}
		b = m.follow(f.Succs(b)[next])
	}
	return m.Outcome, errors.New("the function does not end")
}

type machine struct {
	Outcome
	f              *mir.Func
	units          [64]uint64
	virtual, slots []uint64
	flags          flags
	fuel           int
	noise          uint64
	err            error
}

func hash(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1b54a32d192ed03)
	return hi ^ lo + a
}

func (m *machine) random() uint64 {
	m.noise = hash(m.noise, 1)
	return m.noise
}

func (m *machine) clobber(units mir.Units) {
	for u := range m.units {
		if units>>u&1 != 0 {
			m.units[u] = m.random()
		}
	}
}

// narrow keeps as many bytes as the class has.
func (m *machine) narrow(v uint64, class mir.ClassID) uint64 {
	if m.f.Target.Classes[class].Size == 4 {
		return v&math.MaxUint32 | m.random()<<32
	}
	return v
}

func (m *machine) get(r mir.Reg) uint64 {
	switch {
	case r == mir.NoReg:
		return 0
	case r.IsVirtual():
		return m.virtual[r-mir.FirstVirtual]
	}
	units := uint64(m.f.Target.Regs[r].Units)
	u := bits.TrailingZeros64(units)
	if bits.OnesCount64(units) == 2 {
		return m.units[u]&math.MaxUint32 | m.units[u+1]<<32
	}
	return m.units[u]
}

func (m *machine) set(r mir.Reg, v uint64) {
	if r.IsVirtual() {
		m.virtual[r-mir.FirstVirtual] = m.narrow(v, m.f.ClassOf(r))
		return
	}
	units := uint64(m.f.Target.Regs[r].Units)
	u := bits.TrailingZeros64(units)
	if m.units[u] = v; bits.OnesCount64(units) == 2 {
		m.units[u+1] = v >> 32
	}
}

func (m *machine) follow(e mir.Edge) mir.BlockID {
	var values []uint64
	for _, arg := range m.f.RegsIn(e.Args) {
		if values = append(values, m.get(arg)); arg == mir.NoReg {
			values[len(values)-1] = m.random()
		}
	}
	for i, p := range m.f.RegsIn(m.f.Blocks[e.To].Params) {
		m.set(p, values[i])
	}
	return e.To
}

func (m *machine) cell(op mir.Operand) *uint64 {
	if op.Ref.Kind() == mir.RefSlot {
		return &m.slots[op.Ref.Index()]
	}
	return &m.Memory[(m.get(op.Reg)+m.get(op.Index)<<op.Shift.Amount()+uint64(op.Imm))%uint64(len(m.Memory))]
}

func (m *machine) read(op mir.Operand) uint64 {
	switch {
	case op.Kind == mir.KindAddress:
		return *m.cell(op)
	case op.Kind != mir.KindReg:
		return uint64(op.Imm)
	case op.Role == mir.UseFixed && mir.Reg(op.With) >= S0 && mir.Reg(op.With) < D0:
		return m.get(op.Reg) & math.MaxUint32
	}
	return m.get(op.Reg)
}

// checkRoles holds allocated operands to their roles.
func (m *machine) checkRoles(ops []mir.Operand) {
	for i, op := range ops {
		fixed := op.Role == mir.UseFixed || op.Role == mir.DefFixed
		if !op.Reg.IsVirtual() && (fixed && op.Reg != mir.Reg(op.With) || op.Role == mir.UseTied && op.Reg != ops[op.With].Reg) {
			m.err = fmt.Errorf("operand %d is in the wrong register", i)
		}
	}
}

// step runs an instruction, and returns the successor that it chooses.
func (m *machine) step(in *mir.Inst) int {
	ops := m.f.Ops(in)
	m.checkRoles(ops)
	defs := 0
	for defs < len(ops) && ops[defs].Role.IsDef() {
		isTied := func(op mir.Operand) bool { return op.Role == mir.UseTied && int(op.With) == defs }
		if ops[defs].Role == mir.DefEarly && !slices.ContainsFunc(ops, isTied) {
			m.set(ops[defs].Reg, m.random())
		}
		defs++
	}
	var uses [3]uint64
	for i, op := range ops[defs:min(len(ops), defs+len(uses))] {
		uses[i] = m.read(op)
	}
	x, y, before := uses[0], uses[1], m.flags
	if in.Is(mir.WritesFlags) {
		m.flags = flags(m.random())
	}
	var result uint64
	switch in.Op {
	case mir.OpEntry, Call, Ret, Emit, Asm:
		m.interact(in, ops[:defs], ops[defs:])
		return 0
	case mir.OpCopy, mir.OpReload:
		if result = x; len(ops) > 2 {
			result = m.narrow(x, mir.ClassID(y))
		}
	case mir.OpSpill:
		*m.cell(ops[1]) = m.narrow(x, mir.ClassID(uses[2]))
	case mir.OpUndef:
		result = m.random()
	case mir.OpKeep, Const, BigConst, Load, ToSingle, ToDouble, Bits:
		result = x
	case Add, Add32, Lea, AddS, AddD:
		result = x + y
	case Sub:
		result = x - y
		m.flags = m.flags&^(negative|zero) | compare(result, 0)&(negative|zero)
	case Xor:
		result = x ^ y
	case XorS:
		result = x ^ y
		m.flags = m.flags&^(negative|zero) | compare(result, 0)&(negative|zero)
	case Mix:
		result = hash(x, y)
	case Shl:
		result = bits.RotateLeft64(x, int(y%64))
	case Div:
		result = x / (y>>40 | 1)
		m.set(ops[1].Reg, x%(y>>40|1))
	case Extend:
		result = x & math.MaxUint32
	case Join:
		result = x&math.MaxUint32 | y<<32
	case Cmp:
		m.flags = compare(x, y)
	case Select:
		if result = x; before.satisfy(cond.Code(uses[2])) {
			result = y
		}
	case Store:
		*m.cell(ops[1]) = x
	case Tick:
		m.fuel = max(m.fuel-1, 0)
		m.flags = compare(uint64(m.fuel), 0)
	case Branch:
		if !before.satisfy(cond.Code(x)) {
			return 1
		}
	case CmpBranch:
		for _, op := range ops[:defs] {
			m.set(op.Reg, m.random())
		}
		if !compare(x, y).satisfy(cond.Code(uses[2])) {
			return 1
		}
		return 0
	case Switch:
		table := m.f.Tables[ops[1].Ref.Index()]
		return int(m.f.Cases[table.Start+int32(x%uint64(table.Len))])
	default:
		m.err = errors.New("no instruction of the toy target")
	}
	if defs > 0 {
		m.set(ops[0].Reg, result)
	}
	return 0
}

// interact shows the uses to the world, which answers with the defs.
func (m *machine) interact(in *mir.Inst, defs, uses []mir.Operand) {
	for _, op := range uses {
		m.Trace = hash(m.Trace, m.read(op))
	}
	if in.Is(mir.IsCall) {
		m.clobber(m.f.Target.CallClobbers)
		cell := &m.Memory[m.Trace%uint64(len(m.Memory))]
		*cell = hash(*cell, m.Trace)
		m.Trace = *cell
	}
	for i, op := range defs {
		where := uint64(i) << 8
		if op.Role == mir.DefFixed {
			where = uint64(op.With)
		}
		m.set(op.Reg, hash(m.Trace, where))
	}
}

type flags uint8

const (
	negative flags = 1 << iota
	zero
	borrow
	overflow
)

func compare(x, y uint64) flags {
	d := x - y
	result := flags(d>>63)*negative | flags((x^y)&(x^d)>>63)*overflow
	if x == y {
		result |= zero
	}
	if x < y {
		result |= borrow
	}
	return result
}

func (f flags) satisfy(c cond.Code) bool {
	less := (f&negative != 0) != (f&overflow != 0)
	holds := [cond.NumCodes]bool{
		cond.Always: true, cond.EQ: f&zero != 0, cond.SLT: less, cond.SGT: !less && f&zero == 0, cond.ULT: f&borrow != 0,
		cond.UGT: f&(borrow|zero) == 0, cond.MI: f&negative != 0, cond.VS: f&overflow != 0,
	}
	return holds[c&^1] != (c&1 != 0)
}
