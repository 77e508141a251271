package meanings

import (
	"math"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// value is what the evaluator makes of a term.
type value struct {
	typ    dag.Type
	bits   int64
	lanes  dag.Bytes // of a vector, in place of bits
	poison dag.Op    // the operation that made it poison, or NoOp
}

// access is a load or a store.
type access struct {
	address uint64
	size    int
	stored  *value
}

// reading is the evaluator's reading of an instance's meanings, in one state.
type reading struct {
	*target
	before  *state
	garbage int64 // fills the bits that are unspecified
	env     table.Env
	slots   [table.MaxSlots]value

	evaluator         Evaluator
	control, assigned uint64 // the control word that it leaves, and the bits of that to which a meaning gives a value

	accesses  []access
	undefined bool // it divides by 0, or overflows in dividing
	traps     bool
	branches  bool
	badInput  bool // an operand's mode matched poison, or an assumption fails, so the instruction may do anything
}

// unspecifiedFlags has the flags that an operation leaves unspecified, beyond FlagP.
var unspecifiedFlags = map[dag.Op]int64{
	dag.NZFlags: dag.FlagC | dag.FlagV, dag.SMulFlags: ^dag.FlagV, dag.UMulFlags: ^dag.FlagV, dag.BitFlags: ^dag.FlagC,
}

// read evaluates an instance's inputs and then its meanings. With swap, its first two inputs change places.
func (t *target) read(in *instance, s *state, garbage int64, swap bool) *reading {
	r := &reading{target: t, before: s, garbage: garbage, control: s.Control, env: table.Env{Terms: t.Table.Terms, Setting: &t.setting}}
	first := int(in.NumOutputs)
	for i := first; i < len(in.operands); i++ {
		r.slots[i], r.env.Values[i] = r.input(&in.sources[i], &in.ops[i], in.operands[i].Type), in.ops[i].Imm
		r.badInput = r.badInput || r.slots[i].poison != dag.NoOp
	}
	if swap {
		r.slots[first], r.slots[first+1] = r.slots[first+1], r.slots[first]
	}
	for i, o := range in.outputs() {
		if o.Term != 0 {
			r.slots[i] = r.term(o.Term)
			r.undefined = r.undefined || r.slots[i].poison >= dag.UDiv && r.slots[i].poison <= dag.SRem
		}
	}
	if in.Effect != 0 {
		r.term(in.Effect)
	}
	if in.meaning != nil {
		r.statements(in.record)
	}
	return r
}

func (r *reading) input(from *source, op *mir.Operand, t dag.Type) value {
	switch from.kind.Sort {
	case table.Flags:
		return value{typ: dag.Flags, bits: r.flagsOf(r.before.Status)}
	case table.Class:
		return valueOf(t, r.bytesOf(r.before, from.class[0], op.Reg))
	case table.Mode:
		return r.matched(from, from.root)
	case table.Memory:
		return r.operation(from.kind.Ops[0], t, [3]value{r.matched(from, from.root)})
	}
	return value{typ: t, bits: op.Imm}
}

// matched evaluates a node of the expression that a mode matched.
func (r *reading) matched(from *source, v dag.SDValue) value {
	n := &from.nodes[v]
	switch {
	case n.Op == dag.Reg:
		return value{typ: n.Type, bits: get(r.bytesOf(r.before, from.class[0], mir.Reg(n.Imm)))}
	case n.Op == dag.Symbol, n.Op == dag.GotSymbol:
		return value{typ: n.Type, bits: symbolAddress}
	case n.Type.IsVector():
		return vectorOf(n.Type, func(int) int64 { return n.Imm })
	case n.Op <= dag.Slot:
		return value{typ: n.Type, bits: n.Imm}
	}
	return r.operation(n.Op, n.Type, [3]value{r.matched(from, n.Args[0]), r.matched(from, n.Args[1])})
}

func (r *reading) term(id table.TermID) value {
	t := &r.Table.Terms[id]
	first, typ := table.TermID(t.Args.Start), t.Type
	if typ == 0 {
		typ = r.slots[t.Like].typ
	}
	switch t.Kind {
	case table.Variable:
		v := r.slots[t.Slot]
		if typ.IsVector() {
			v.typ = typ
		}
		return v
	case table.Lanes:
		return vectorOf(typ, func(i int) int64 {
			r.env.Values[table.ScratchSlot] = int64(i)
			return r.env.Eval(first)
		})
	case table.Constant:
		if typ.IsVector() {
			return vectorOf(typ, func(int) int64 { return r.env.Eval(first) })
		}
		return value{typ: typ, bits: typ.Wrap(r.env.Eval(first))}
	}
	var args [3]value
	for i := range table.TermID(t.Args.Len) {
		args[i] = r.term(first + i)
	}
	return r.operation(dag.Op(t.Code), typ, args)
}

// operation is dag.Eval with memory, poison and unspecified bits.
func (r *reading) operation(op dag.Op, t dag.Type, args [3]value) value {
	x, y, z := args[0], args[1], args[2]
	switch {
	case op == dag.Select && x.poison == dag.NoOp && x.bits != 0:
		return y
	case op == dag.Select && x.poison == dag.NoOp:
		return z
	case op == dag.Freeze && x.poison != dag.NoOp:
		return value{typ: t, bits: r.garbage}
	case op.IsLoad():
		return r.load(op, t, uint64(x.bits)&x.typ.Mask())
	case op.IsStore():
		r.accesses = append(r.accesses, access{uint64(y.bits) & y.typ.Mask(), op.MemoryBits(x.typ) / 8, &x})
		return value{}
	case op.HasChain():
		r.traps, r.branches = op == dag.Trap || op == dag.DebugTrap, op == dag.BrCond && x.bits != 0
		return value{}
	}
	if i := slices.IndexFunc(args[:], func(v value) bool { return v.poison != dag.NoOp }); i >= 0 {
		return value{typ: t, poison: args[i].poison}
	}
	if t.IsVector() || x.typ.IsVector() {
		return r.onVectors(op, t, &args)
	}
	bits, defined := dag.Eval(op, t, x.typ, x.bits, y.bits, z.bits)
	v := value{typ: t, bits: bits}
	switch {
	case !defined:
		v.poison = op
	case op == dag.AnyExt, op == dag.Trunc:
		v.bits = t.Wrap(bits&int64(x.typ.Mask()) | r.garbage&^int64(x.typ.Mask()))
	case t == dag.Flags && op < dag.FCmpFlags:
		v.bits |= r.garbage & (unspecifiedFlags[op] | dag.FlagP)
	default:
		v.bits = loosenNaN(op, t, bits, r.garbage)
	}
	return v
}

func (r *reading) load(op dag.Op, t dag.Type, address uint64) value {
	size := op.MemoryBits(t) / 8
	r.accesses = append(r.accesses, access{address: address, size: size})
	if t.IsVector() {
		return valueOf(t, r.before.window(address, size))
	}
	bits := get(r.before.window(address, size))
	if op >= dag.ZLoad8 && op <= dag.ZLoad32 {
		bits &= int64(dag.LowMask(8 * size))
	}
	return value{typ: t, bits: bits}
}

// prediction is the state that an instance must leave.
type prediction struct {
	state
	free     state // the bits that may be anything
	mustTrap bool
	errors   [dag.MaxBytes / 4]float64 // as in an Evaluator
	partial  dag.Op                    // the operation that leaves an output without a value
}

// predict reads the meanings twice, with opposite garbage: what differs is unspecified.
func (t *target) predict(in *instance, before *state, swap bool) *prediction {
	p := &prediction{state: *before}
	p.free.Status, p.free.Control = ^t.statusBits(-1), ^t.controlBits
	if runs, _ := dag.Eval(dag.Holds, dag.Bool, dag.Flags, t.flagsOf(before.Status), int64(in.pred), 0); runs == 0 && in.pred != cond.Always {
		return p
	}
	r, other := t.read(in, before, 0, swap), t.read(in, before, -1, swap)
	if p.mustTrap = r.traps; t.effect(in.Inst) == dag.BrCond {
		p.mustTrap = r.branches == in.layout.inverted
	}
	p.Control, p.errors = r.control, r.evaluator.Errors
	p.free.Control |= t.raised&^r.assigned | (r.control ^ other.control)
	if in.Props&mir.WritesFlags != 0 {
		p.free.Status = math.MaxUint64
	}
	for i, o := range in.outputs() {
		v, free := r.slots[i], r.slots[i].bits^other.slots[i].bits
		if v.poison != dag.NoOp || v.typ == 0 {
			free, p.partial = -1, max(p.partial, v.poison)
		}
		if o.Place < 0 {
			p.Status, p.free.Status = t.statusBits(v.bits^t.inverted), ^t.statusBits(^free)
			continue
		}
		class, reg := in.sources[i].class[0], in.ops[i].Reg
		bytes, freeBytes := t.bytesOf(&p.state, class, reg), t.bytesOf(&p.free, class, reg)
		if put(freeBytes[:cap(freeBytes)], -1); i == 0 && in.Traits&table.ClearsUpper != 0 {
			clear(bytes[:cap(bytes)])
			clear(freeBytes[:cap(freeBytes)])
		}
		if o.Type.IsVector() {
			v.putLanes(bytes, freeBytes, &other.slots[i])
			continue
		}
		put(bytes, v.bits)
		put(freeBytes, free)
	}
	for i, a := range r.accesses {
		if a.stored == nil {
			continue
		}
		if a.stored.typ.IsVector() {
			a.stored.putLanes(p.window(a.address, a.size), p.free.window(a.address, a.size), other.accesses[i].stored)
			continue
		}
		put(p.window(a.address, a.size), a.stored.bits)
		if put(p.free.window(a.address, a.size), a.stored.bits^other.accesses[i].stored.bits); a.stored.poison != dag.NoOp {
			put(p.free.window(a.address, a.size), -1)
			p.partial = a.stored.poison
		}
	}
	return p
}
