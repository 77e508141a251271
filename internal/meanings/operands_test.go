package meanings

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// instance is an instruction with its operands, which are indexed as its record's.
type instance struct {
	*record
	ops      []mir.Operand
	sources  []source
	pred     cond.Code
	literals []mir.Literal
	loose    bool   // the last pass may find that the flags are dead after it
	layout   layout // if it has a label
}

// source tells where the value of an input comes from.
type source struct {
	kind  *table.Kind   // never a union
	nodes []dag.SDNode  // the graph in which a mode was matched
	root  dag.SDValue   // and what it matched
	class []mir.ClassID // of the operand's Reg and Index
}

// The one external symbol and the one frame slot that operands may name.
var symbol, slot = mir.MakeRef(mir.RefExtern, 0), mir.MakeRef(mir.RefSlot, 0)

// symbolAddress is where the linker puts that symbol.
const symbolAddress = 0x12345678

// nearOffset is how far from a slot's base register every target can reach.
const nearOffset = 255

// chooser picks random operands. Its seed is the record's name, so that a change to one record leaves the others' cases alone.
type chooser struct {
	*target
	*rand.Rand
	toRun bool // keep to what the runner can do
	graph dag.Graph
	few   bool // the instance takes its registers from a few, so that operands often share one
}

func (t *target) chooser(r *record, toRun bool) *chooser {
	return &chooser{target: t, Rand: rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(r.Name))))), toRun: toRun}
}

func oneOf[T any](c *chooser, all ...T) T { return all[c.IntN(len(all))] }

// instance returns operands that the record allows, or nil if this try found none.
func (c *chooser) instance(r *record) *instance {
	in := &instance{record: r, ops: make([]mir.Operand, len(r.operands)), sources: make([]source, len(r.operands))}
	c.few, in.loose = c.IntN(4) == 0, !c.toRun && c.Finish != nil && c.IntN(2) == 0
	env := table.Env{Terms: c.Table.Terms, Setting: &c.setting}
	for i := range r.operands {
		if !c.operand(in, i, r.operands[i].Kind) {
			return nil
		}
		c.obeyRole(in, i)
		env.Values[i] = in.ops[i].Imm
	}
	if r.Props&mir.Predicable != 0 && c.IntN(4) == 0 {
		in.pred = c.test()
	}
	if !env.Holds(r.Where) || c.clashes(in) || c.isSplit != nil && c.isSplit(in) {
		return nil
	}
	return in
}

func (c *chooser) test() cond.Code { return cond.EQ + cond.Code(c.IntN(int(c.lastTest-cond.EQ)+1)) }

func (c *chooser) operand(in *instance, i int, id table.KindID) bool {
	k, op := &c.Table.Kinds[id], &in.ops[i]
	in.sources[i].kind = k
	switch k.Sort {
	case table.Union:
		return c.operand(in, i, oneOf(c, k.Parts...))
	case table.Class:
		*op, in.sources[i].class = mir.UseOf(c.register(mir.ClassID(k.Index))), []mir.ClassID{mir.ClassID(k.Index)}
	case table.Cond:
		*op = mir.Operand{Kind: mir.KindCond, Imm: int64(c.test())}
	case table.Label:
		op.Kind, in.layout = mir.KindSucc, layout{gap: oneOf(c, 1, 55+c.IntN(15), 55+c.IntN(15), 120+c.IntN(15), 1016+c.IntN(16), 2040+c.IntN(16)), backward: c.IntN(4) == 0, inverted: c.IntN(2) == 0}
	case table.Imm:
		return c.immediate(in, i, k)
	case table.Mode:
		return c.mode(in, i, k)
	case table.Memory:
		return c.mode(in, i, &c.Table.Kinds[k.Parts[0]])
	}
	return true
}

func (c *chooser) register(class mir.ClassID) mir.Reg {
	order := c.Machine.Classes[class].Order
	if c.few {
		order = order[:min(3, len(order))]
	}
	for {
		if r := oneOf(c, order...); !c.toRun || c.Machine.Regs[r].Name != c.link {
			return r
		}
	}
}

func (c *chooser) obeyRole(in *instance, i int) {
	o, op := &in.operands[i], &in.ops[i]
	if op.Kind != mir.KindReg {
		return
	}
	switch op.Role = o.Role; {
	case o.Fixed.Len > 0:
		op.Reg = mir.Reg(slices.IndexFunc(c.Machine.Regs, func(r mir.RegInfo) bool { return r.Name == c.Table.Text(o.Fixed) }))
	case o.Role == mir.UseTied, o.Role == mir.UseHinted && slices.Contains(c.tied, in.Name):
		op.Reg = in.ops[slices.IndexFunc(in.operands, func(out table.Operand) bool { return out.Place == int8(o.With) })].Reg
	}
}

// clashes reports whether two outputs overlap, or an early one and an input.
func (c *chooser) clashes(in *instance) bool {
	for i, out := range in.ops[:in.NumOutputs] {
		for j, other := range in.ops {
			units := c.Machine.Regs[other.Reg].Units | c.Machine.Regs[other.Index].Units
			isTied := other.Role == mir.UseTied && int8(in.operands[j].With) == in.operands[i].Place
			if i != j && !isTied && c.Machine.Regs[out.Reg].Units&units != 0 && (j < int(in.NumOutputs) || out.Role == mir.DefEarly) {
				return true
			}
		}
	}
	return false
}

// number returns a constant of type t, which is often at the edge of what some field holds.
func (c *chooser) number(t dag.Type) int64 {
	switch sign := oneOf[int64](c, 1, 1, -1); c.IntN(7) {
	case 0:
		return sign * c.Int64N(3) * oneOf[int64](c, 1, 4)
	case 1:
		return c.Int64N(1 << c.IntN(7))
	case 2:
		return t.Wrap(sign<<c.IntN(t.Bits()) + c.Int64N(3) - 1)
	case 3:
		return sign * c.Int64N(1<<c.IntN(14)) << c.IntN(3)
	case 4:
		return t.Wrap(int64(bits.RotateLeft32(c.Uint32N(256), c.IntN(32))))
	case 5:
		return t.Wrap(sign * int64(dag.LowMask(c.IntN(t.Bits()))) << c.IntN(t.Bits()))
	}
	return t.Wrap(int64(dagtest.Sample(c.Rand, t).Uint64()))
}

// constant is number, but gives floats that are often short.
func (c *chooser) constant(t dag.Type) int64 {
	if t = t.Lane(); !t.IsFloat() {
		return c.number(t)
	} else if c.IntN(2) == 0 {
		return dag.FloatBits(t, float64(c.IntN(63)-31)/float64(int(1)<<c.IntN(8)))
	}
	return t.Wrap(int64(dagtest.Sample(c.Rand, t).Uint64()))
}

const triesForOperand = 50

func (c *chooser) immediate(in *instance, i int, k *table.Kind) bool {
	if in.Props&(mir.IsCall|mir.IsReturn) != 0 && k.Guard == 0 && in.Where == 0 {
		in.ops[i] = mir.Operand{Kind: mir.KindImm, Ref: symbol}
		return true
	}
	// A union's constant has the type of its register. One that is a record's whole meaning has that of the output.
	t := in.operands[i].Type
	if t == 0 && in.NumOutputs > 0 && c.Table.Terms[in.operands[0].Term].Kind == table.Constant {
		t = in.operands[0].Type
	} else if t == 0 {
		t = c.Build.Word
	}
	env := table.Env{Terms: c.Table.Terms, Setting: &c.setting}
	for range triesForOperand {
		if env.Values[0] = c.constant(t); env.Holds(k.Guard) {
			in.ops[i] = mir.ImmOf(env.Values[0])
			return true
		}
	}
	return false
}

// mode offers random expressions to the target's hook, until it takes one whole. So the hook is tested too.
func (c *chooser) mode(in *instance, i int, k *table.Kind) bool {
	g, t := &c.graph, firstType(k.Types)
	isLeaf := func(v dag.SDValue) bool { return v == 0 || g.At(v).Op == dag.Reg }
	for try := range triesForOperand + 2 {
		g.Reset()
		v := c.expression(t, c.IntN(4), k.Ops)
		if try == 0 && !c.toRun && c.Finish != nil && c.IntN(4) == 0 { // Thumb has forms for the stack pointer
			v = g.WithConst(dag.Add, g.Make(&dag.SDNode{Op: dag.Slot, Type: t, Ref: slot}), 4*c.Int64N(nearOffset/4))
		} else if try >= triesForOperand { // it takes only a slot or only a symbol
			leaf := dag.SDNode{Op: dag.Symbol, Type: t, Ref: symbol}
			if try == triesForOperand {
				leaf = dag.SDNode{Op: dag.Slot, Type: t, Ref: slot}
			}
			reach := max(nearOffset, c.slotReach>>c.IntN(5))
			v = g.WithConst(dag.Add, g.Make(&leaf), c.Int64N(2*reach+1)-reach)
		}
		g.Roots = append(g.Roots, v)
		if g.Count(); len(k.Ops) > 0 && !slices.Contains(k.Ops, g.At(v).Op) {
			continue
		}
		a, ok := c.Mode(k.Index, g, v)
		if !ok || !isLeaf(a.Base) || !isLeaf(a.Index) || g.At(v).Op == dag.Undef {
			continue
		}
		in.ops[i] = mir.Operand{Kind: a.Kind, Shift: a.Shift, Ref: a.Ref, Imm: a.Offset, Reg: mir.Reg(g.At(a.Base).Imm), Index: mir.Reg(g.At(a.Index).Imm)}
		if a.Literal {
			in.ops[i].Ref = mir.MakeRef(mir.RefLiteral, len(in.literals))
			in.literals = append(in.literals, literalOf(g, v))
		}
		s := &in.sources[i]
		s.nodes, s.root, s.class = slices.Clone(g.Nodes), v, []mir.ClassID{c.classOf(t), c.classOf(t)}
		if op := &in.ops[i]; op.Ref == slot { // the frame stage gives it a base register
			op.Ref, op.Reg = 0, c.register(s.class[0])
			s.nodes[slices.IndexFunc(s.nodes, func(n dag.SDNode) bool { return n.Op == dag.Slot })] = dag.SDNode{Op: dag.Reg, Type: t, Imm: int64(op.Reg)}
			if !c.toRun && c.IntN(2) == 0 {
				op.Reg = c.StackPointer
			}
		}
		return true
	}
	return false
}

func literalOf(g *dag.Graph, v dag.SDValue) mir.Literal {
	content, _ := g.BytesOf(v)
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(content[8*i:]) }
	return mir.Literal{Bits: word(0), Rest: [3]uint64{word(1), word(2), word(3)}, Size: uint8(g.TypeOf(v).Bits() / 8)}
}

func (t *target) classOf(typ dag.Type) mir.ClassID {
	return mir.ClassID(slices.Index(t.classTypes, typ))
}

var modeOperations = []dag.Op{dag.Add, dag.Add, dag.Add, dag.Add, dag.Sub, dag.Shl, dag.Shl, dag.Srl, dag.Sra, dag.Rotr, dag.Mul}

// expression returns a value of the kind that addresses and shifted operands are made of. It tries for one of the roots, if there are any.
func (c *chooser) expression(t dag.Type, depth int, roots []dag.Op) dag.SDValue {
	g, op := &c.graph, oneOf(c, modeOperations...)
	if len(roots) > 0 {
		op, depth = oneOf(c, roots...), max(depth, 1)
	} else if depth == 0 {
		op = oneOf(c, dag.Reg, dag.Reg, dag.Reg, dag.Reg, dag.Reg, dag.Const, dag.Const, dag.Symbol)
	}
	switch {
	case op == dag.Const || !t.IsInt():
		return g.Const(t, c.constant(t))
	case op == dag.Symbol && (!c.toRun || len(roots) > 0), op == dag.GotSymbol:
		return g.Make(&dag.SDNode{Op: op, Type: t, Ref: symbol})
	case op.Info().Signature != "iii":
		return g.Reg(t, c.register(c.classOf(t)), dag.Unknown)
	}
	x := c.expression(t, c.IntN(depth), nil)
	switch isShift := op >= dag.Shl && op <= dag.Rotr; {
	case op == dag.Mul:
		return g.WithConst(op, x, c.Int64N(10))
	case isShift && c.IntN(4) != 0:
		return g.WithConst(op, x, c.Int64N(int64(oneOf(c, 4, t.Bits()))))
	case !isShift && c.IntN(3) == 0:
		return g.WithConst(op, x, c.number(t))
	}
	return g.Binary(op, x, c.expression(t, depth-1, nil))
}
