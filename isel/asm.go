package isel

import (
	"slices"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// asm selects inline assembly: see build.AsmCall. A node without one only orders accesses.
func (s *Selector) asm(v dag.SDValue) {
	n := s.g.At(v)
	if n.Imm == 0 {
		s.add(mir.OpKeep)
		return
	}
	call := &s.Builder.Asms[n.Imm-1]
	ops := call.Operands
	for result := s.nodes[v].first; result != 0; result = s.nodes[result].next {
		ops[s.g.At(result).Imm].Reg = s.regOf(result)
	}
	for list := n.Args[0]; list != 0; list = s.g.At(list).Args[1] {
		if arg := s.g.At(list); ops[arg.Imm].Kind == mir.KindReg {
			ops[arg.Imm].Reg = s.use(arg.Args[0])
		} else {
			ops[arg.Imm] = s.asmAddress(arg.Args[0], ops[arg.Imm].Imm != 0)
		}
	}
	if s.takesFramePointer == nil && slices.ContainsFunc(ops, func(op mir.Operand) bool {
		return (op.Role == mir.UseFixed || op.Role == mir.DefFixed) && mir.Reg(op.With) == s.target.FramePointer
	}) {
		s.takesFramePointer = &s.source.Insts[n.Src]
	}
	switch {
	case call.IsEmpty:
		s.add(mir.OpKeep, ops...)
	case call.Jumps:
		s.add(mir.OpAsm, ops...).Props |= mir.Terminator
	default:
		s.add(mir.OpAsm, ops...)
	}
}

// settleFramePointer runs once all blocks are selected, since any call may be what gives a function its frame pointer.
func (s *Selector) settleFramePointer() {
	switch frame := &s.f.Frame; {
	case frame.Naked:
	case s.takesFramePointer == nil:
		frame.FramePointer = frame.FramePointer || frame.HasCalls && s.Builder.FramePointerPolicy() == ir.FramePointerNonLeaf
	case frame.FramePointer:
		name := s.target.Machine.Regs[s.target.FramePointer].Name
		panic(&ir.Error{Pos: s.takesFramePointer.Pos, Message: "inline assembly cannot have " + name + ", which is this function's frame pointer"})
	}
}

func (s *Selector) asmAddress(v dag.SDValue, plain bool) mir.Operand {
	a := addrmode.Operand{Base: v}
	if match := s.target.Build.Constraints.Address; match != nil && !plain {
		a = match(&s.g, v)
	}
	op := mir.Operand{Kind: mir.KindAddress, Shift: a.Shift, Ref: a.Ref, Imm: a.Offset}
	if a.Base != 0 {
		op.Reg = s.use(a.Base)
	}
	if a.Index != 0 {
		op.Index = s.use(a.Index)
	}
	return op
}

// endsBlock reports whether a side effect is the terminator.
func (s *Selector) endsBlock(n *dag.SDNode) bool {
	return n.Op == dag.Asm && n.Imm != 0 && s.Builder.Asms[n.Imm-1].Jumps
}
