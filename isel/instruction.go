package isel

import (
	"encoding/binary"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// draft is an instruction whose operands are being matched. Its arrays are indexed as the record's operands.
type draft struct {
	record   *table.Inst
	operands []table.Operand
	ops      [table.MaxOperands]mir.Operand
	nodes    [table.MaxOperands]dag.SDValue // the value of each input that has one
	props    mir.Props
}

// instruction makes the instruction that a term of the matched rule stands for, and returns the
// register of its result. It reports false if an operand does not fit, and then the rule declines.
func (s *Selector) instruction(id table.TermID, isRoot bool) (mir.Reg, bool) {
	t := s.target.Table
	term := &t.Terms[id]
	d := draft{record: t.Inst(mir.Opcode(term.Code))}
	d.operands = table.In(t.Operands, d.record.Operands)
	if !s.inputs(&d, table.TermID(term.Args.Start)) {
		return 0, false
	}
	if isRoot && s.variant.Paired && !s.claimSiblings(&d, int(term.Value)) {
		return 0, false
	}
	return s.finish(&d, table.OpcodeOf(term), int(term.Value), isRoot), true
}

// instructionNode selects a node that already names its instruction.
func (s *Selector) instructionNode(v dag.SDValue) {
	t, n := s.target.Table, *s.g.At(v)
	opcode, output := n.Opcode()
	d := draft{record: t.Inst(opcode)}
	d.operands = table.In(t.Operands, d.record.Operands)
	var room [table.MaxOperands]dag.SDValue
	args, fits := s.g.AppendArguments(room[:0], v), true
	for i := int(d.record.NumOutputs); i < len(d.operands); i++ {
		if d.operands[i].Term == 0 {
			d.nodes[i], args = args[0], args[1:]
			fits = fits && s.operand(&d, d.operands[i].Kind, d.nodes[i], &d.ops[i])
		}
	}
	if !fits || !s.complete(&d) {
		panic(&ir.Error{Pos: s.source.Insts[n.Src].Pos, Message: "an operand is out of range for " + d.record.Name})
	}
	for i, o := range d.operands[:d.record.NumOutputs] {
		n.Imm = int64(opcode) | int64(i)<<16
		for sets := t.Kinds[o.Kind].Types; sets != 0 && i != output; sets &= sets - 1 {
			n.Type = dag.OnlyType(sets & -sets)
			if sibling := s.g.Find(n); s.isUnclaimed(sibling) {
				s.claim(&d, i, sibling)
				break
			}
		}
	}
	s.finish(&d, opcode, output, true)
}

// finish makes the instruction of a draft, and returns the register of one of its outputs.
func (s *Selector) finish(d *draft, opcode mir.Opcode, output int, isRoot bool) mir.Reg {
	f, result := s.f, mir.NoReg
	id, first := f.NewInst(opcode, s.g.Src), len(f.Operands)
	all, next := flat.Reserve(f.Operands, table.MaxOperands), 0
	room := (*[table.MaxOperands]mir.Operand)(all[first : first+table.MaxOperands])
	for i := range d.operands {
		o, from := &d.operands[i], &d.ops[i]
		if o.Place < 0 {
			continue
		}
		op := &room[next]
		op.Kind, op.Role, op.With, op.Shift, op.Reg, op.Index, op.Ref, op.Imm = from.Kind, mir.Use, 0, from.Shift, from.Reg, from.Index, from.Ref, from.Imm
		if next++; i < int(d.record.NumOutputs) {
			if op.Kind = mir.KindReg; isRoot && i == output && s.g.TypeOf(s.root) != dag.State {
				op.Reg = s.regOf(s.root)
			} else if op.Reg == mir.NoReg {
				op.Reg = f.NewReg(mir.ClassID(s.target.Table.Kinds[o.Class].Index))
			}
			if i == output {
				result = op.Reg
			}
		}
		if op.Kind == mir.KindReg {
			if op.Role, op.With = o.Role, o.With; o.Fixed.Len > 0 {
				op.With += uint8(s.target.fixed[int(d.record.Operands.Start)+i])
			}
		}
	}
	f.Operands = all[:first+next]
	if root := s.g.At(s.root); isRoot && root.Op == dag.BrTable {
		s.f.Operands = append(s.f.Operands, mir.Operand{Kind: mir.KindImm, Ref: root.Ref})
	}
	in := &s.f.Insts[id]
	in.NumOps = uint16(len(s.f.Operands) - first)
	if in.Props |= d.props; s.variant != nil {
		in.Rule = uint16(s.variant.Rule + 1)
	}
	return result
}

// inputs matches the arguments of a term, from arg on, with the inputs of a record.
func (s *Selector) inputs(d *draft, arg table.TermID) bool {
	kinds, flags, anyGiven := s.target.Table.Kinds, table.TermID(0), false
	for i := int(d.record.NumOutputs); i < len(d.operands); i++ {
		o := &d.operands[i]
		switch sort := kinds[o.Kind].Sort; {
		case o.Term != 0:
			anyGiven = true
			continue
		case sort == table.Label:
			d.ops[i].Kind = mir.KindSucc
			continue
		case sort == table.Flags && s.rule.Terms[arg].Kind == table.Machine:
			flags = arg
		case !s.argument(d, i, arg):
			return false
		}
		arg++
	}
	// Flags come last, so that nothing else in the unit overwrites them.
	if flags != 0 {
		if _, ok := s.instruction(flags, false); !ok {
			return false
		}
	}
	return !anyGiven && d.record.Where == 0 || s.complete(d)
}

// complete checks a record's condition, and supplies the inputs that it gives itself.
func (s *Selector) complete(d *draft) bool {
	s.loadRecord(d)
	if !s.record.Holds(d.record.Where) {
		return false
	}
	for i := int(d.record.NumOutputs); i < len(d.operands); i++ {
		if given := d.operands[i].Term; given != 0 {
			d.nodes[i] = s.record.Make(given, nil)
			s.track()
			d.ops[i] = mir.UseOf(s.use(d.nodes[i]))
		}
	}
	return true
}

func (s *Selector) loadRecord(d *draft) {
	for i := range d.operands {
		s.record.Nodes[i], s.record.Values[i] = d.nodes[i], d.ops[i].Imm
	}
}

func (s *Selector) argument(d *draft, i int, id table.TermID) (ok bool) {
	term, kind := &s.rule.Terms[id], d.operands[i].Kind
	if term.Only != 0 {
		kind = term.Only
	}
	switch k := &s.target.Table.Kinds[kind]; {
	case term.Kind == table.Machine && term.Slot == table.ScratchSlot:
		d.ops[i].Kind = mir.KindReg
		d.ops[i].Reg, ok = s.instruction(id, false)
		return ok
	case term.Kind == table.Constant && k.Sort == table.Imm && kind == d.operands[i].Kind:
		return s.immediate(k, s.rule.TypeOf(term).Wrap(s.rule.Eval(table.TermID(term.Args.Start))), &d.ops[i])
	case term.Kind == table.Variable:
		d.nodes[i] = s.rule.Nodes[term.Slot]
	default:
		d.nodes[i] = s.rule.Make(id, nil)
		s.track()
	}
	return s.operand(d, kind, d.nodes[i], &d.ops[i])
}

// verdict is whether a constant passed the guard of a kind, under the settings at hand.
type verdict struct {
	value int32
	guard table.TermID // negated if it failed
}

func (s *Selector) immediate(k *table.Kind, value int64, op *mir.Operand) bool {
	*op, s.record.Values[0] = mir.ImmOf(value), value
	if k.Guard == 0 || value != int64(int32(value)) {
		return s.record.Holds(k.Guard)
	}
	v := &s.verdicts[uint8(value^value>>8+int64(k.Guard)*37)]
	if v.value != int32(value) || max(v.guard, -v.guard) != k.Guard {
		if *v = (verdict{int32(value), k.Guard}); !s.record.Holds(k.Guard) {
			v.guard = -k.Guard
		}
	}
	return v.guard > 0
}

// operand reports whether v fits a kind of operand, and if so makes op of it.
func (s *Selector) operand(d *draft, kind table.KindID, v dag.SDValue, op *mir.Operand) bool {
	k, n := &s.target.Table.Kinds[kind], s.g.At(v)
	if k.Sort == table.Memory && n.Op == dag.Bitcast && n.Type.IsVector() && n.Uses <= 1 {
		v, n = n.Args[0], s.g.At(n.Args[0])
	}
	if !s.target.kindsOf[n.Op].has(kind) {
		return false
	}
	switch k.Sort {
	case table.Class:
		if v == s.root {
			return false
		}
		*op = mir.UseOf(s.use(v))
	case table.Flags:
		s.readFlags(v)
	case table.Cond:
		*op = mir.Operand{Kind: mir.KindCond, Imm: n.Imm}
	case table.Imm:
		return s.immediate(k, n.Imm, op)
	case table.Mode:
		return s.mode(k, v, op)
	case table.Memory:
		before, deps := *s.unit, len(s.block.Deps)
		if s.record.Values[0] = 1 << (n.Imm & dag.AlignMask); !s.record.Holds(k.Guard) || n.Type.Set()&k.Types == 0 {
			return false
		}
		if !s.absorb(v) || !s.operand(d, k.Parts[0], n.Args[0], op) {
			*s.unit, s.block.Deps = before, s.block.Deps[:deps]
			return false
		}
		d.props |= mir.MayLoad | mir.MayTrap
	default:
		kinds := &s.target.kindsOf[n.Op]
		for _, part := range k.Parts {
			if (kinds.has(part) || n.Op == dag.Bitcast) && s.operand(d, part, v, op) {
				return true
			}
		}
		return false
	}
	return true
}

// readFlags makes the current unit a reader of the flags v.
func (s *Selector) readFlags(v dag.SDValue) {
	if s.unit.FlagsFrom != 0 && s.unit.FlagsFrom != int32(v) ||
		slices.ContainsFunc(s.f.Insts[s.unit.First:], func(in mir.Inst) bool { return in.Is(mir.WritesFlags) }) {
		panic("the rule for " + s.g.At(s.root).Op.String() + " overwrites flags that it reads")
	}
	s.unit.FlagsFrom, s.block.Deps = int32(v), append(s.block.Deps, int32(v))
}

func (s *Selector) mode(k *table.Kind, v dag.SDValue, op *mir.Operand) bool {
	a, ok := s.target.Mode(k.Index, &s.g, v)
	if !ok || a.Base == s.root || a.Index == s.root {
		return false
	}
	*op = mir.Operand{Kind: a.Kind, Shift: a.Shift, Ref: a.Ref, Imm: a.Offset}
	if a.Base != 0 {
		op.Reg = s.use(a.Base)
	}
	if a.Index != 0 {
		op.Index = s.use(a.Index)
	}
	if a.Literal {
		op.Ref = s.literal(v)
	}
	return true
}

func (s *Selector) literal(v dag.SDValue) mir.Ref {
	content, _ := s.g.BytesOf(v)
	word := func(i int) uint64 { return binary.LittleEndian.Uint64(content[8*i:]) }
	l := mir.Literal{Bits: word(0), Rest: [3]uint64{word(1), word(2), word(3)}, Size: uint8(s.g.TypeOf(v).Bits() / 8)}
	i, ok := s.literals[l]
	if !ok {
		if s.literals == nil {
			s.literals = map[mir.Literal]int{}
		}
		i, s.literals[l], s.f.Literals = len(s.f.Literals), len(s.f.Literals), append(s.f.Literals, l)
	}
	return mir.MakeRef(mir.RefLiteral, i)
}

// maxFlagsDistance is how far apart in the source a value and flags may be to share an
// instruction. Further apart, something between would likely make it run twice.
const maxFlagsDistance = 4

// claimSiblings finds the nodes in use that the root's instruction also computes, and reports whether there are any.
func (s *Selector) claimSiblings(d *draft, output int) bool {
	s.loadRecord(d)
	for i, o := range d.operands[:d.record.NumOutputs] {
		if i == output || o.Term == 0 {
			continue
		}
		v := s.record.Find(o.Term)
		n, root := s.g.At(v), s.g.At(s.root)
		if !s.isUnclaimed(v) {
			continue
		}
		if (n.Type == dag.Flags || root.Type == dag.Flags) && max(n.Src-root.Src, root.Src-n.Src) > maxFlagsDistance {
			continue
		}
		s.claim(d, i, v)
	}
	return len(s.claimed) > 0
}

func (s *Selector) isUnclaimed(v dag.SDValue) bool {
	return v != 0 && v != s.root && s.g.At(v).Uses > 0 && s.nodes[v].unit == 0
}

// claim makes an output of a draft the value of v.
func (s *Selector) claim(d *draft, output int, v dag.SDValue) {
	n := s.g.At(v)
	if s.claimed, s.unit.Src = append(s.claimed, v), min(s.unit.Src, n.Src); n.Type != dag.Flags {
		d.ops[output].Reg = s.regOf(v)
	}
}
