package isel

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// selectByHook selects the nodes that are the same on every target, or whose operands vary in number.
func (s *Selector) selectByHook(v dag.SDValue) bool {
	t, n := s.target, s.g.At(v)
	switch n.Op {
	case dag.Entry:
		s.results(v)
		s.add(mir.OpEntry, s.operands...)
	case dag.Undef:
		s.add(mir.OpUndef, mir.DefOf(s.regOf(v)))
	case dag.Part, dag.Insert:
		return s.selectParts(v)
	case dag.ToVector, dag.Extract, dag.Pair:
		if !t.Vectors.isCopy(n, &s.g) {
			return s.selectParts(v)
		}
		fallthrough
	case dag.AnyExt:
		s.add(mir.OpCopy, mir.DefOf(s.regOf(v)), mir.UseOf(s.use(n.Args[0])))
	case dag.After:
		s.use(n.Args[0])
	case dag.GetSP:
		s.add(mir.OpCopy, mir.DefOf(s.regOf(v)), mir.UseOf(t.StackPointer)).Props |= mir.SideEffects
	case dag.GetFP:
		s.add(mir.OpCopy, mir.DefOf(s.regOf(v)), mir.UseOf(t.FramePointer)).Props |= mir.SideEffects
	case dag.SetSP:
		s.add(mir.OpCopy, mir.DefOf(t.StackPointer), mir.UseOf(s.use(n.Args[0]))).Props |= mir.SideEffects
	case dag.Call, dag.PureCall:
		s.f.Frame.HasCalls = true
		s.call(v, t.Call, t.CallIndirect)
	case dag.TailCall:
		s.call(v, t.TailCall, t.TailCallIndirect)
	case dag.Return:
		s.operands = s.operands[:0]
		s.arguments(n.Args[0])
		s.add(t.Return, s.operands...)
	case dag.Asm:
		s.asm(v)
	case dag.Instruction, dag.Reads, dag.Writes:
		s.instructionNode(v)
	default:
		return false
	}
	return true
}

func (s *Selector) add(op mir.Opcode, operands ...mir.Operand) *mir.Inst {
	return &s.f.Insts[s.f.NewInst(op, s.g.Src, operands...)]
}

// results starts s.operands with the results of a call that are in use.
func (s *Selector) results(call dag.SDValue) {
	s.operands = s.operands[:0]
	for v := s.nodes[call].first; v != 0; v = s.nodes[v].next {
		s.operands = append(s.operands, mir.Operand{Kind: mir.KindReg, Role: mir.DefFixed, With: uint8(s.g.At(v).Imm), Reg: s.regOf(v)})
	}
}

// arguments adds the registers that a call or a return passes. The Imm of each is its size in bytes.
func (s *Selector) arguments(list dag.SDValue) {
	for ; list != 0; list = s.g.At(list).Args[1] {
		if arg := s.g.At(list); s.g.At(arg.Args[0]).Op != dag.Undef {
			size := int64(s.g.TypeOf(arg.Args[0]).Bits() / 8)
			s.operands = append(s.operands, mir.Operand{Kind: mir.KindReg, Role: mir.UseFixed, With: uint8(arg.Imm), Reg: s.use(arg.Args[0]), Imm: size})
		}
	}
}

func (s *Selector) call(v dag.SDValue, direct, indirect mir.Opcode) {
	n, op := s.g.At(v), direct
	callee := mir.Operand{Kind: mir.KindImm, Ref: n.Ref}
	if n.Ref == 0 {
		op, callee = indirect, mir.UseOf(s.use(n.Args[1]))
		if fixed := s.target.fixed[s.target.Table.Inst(op).Operands.Start]; fixed != mir.NoReg {
			callee.Role, callee.With = mir.UseFixed, uint8(fixed)
		}
	}
	s.results(v)
	s.operands = append(s.operands, callee)
	s.arguments(n.Args[0])
	if isInvoke(n) {
		s.add(op, append(s.operands, mir.ImmOf(n.Imm-1))...).Props |= mir.Terminator
	} else {
		s.add(op, s.operands...)
	}
}
