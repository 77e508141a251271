package dag

import "github.com/llc-go/llc-go/internal/mir"

// Instruction returns an output of one of the target's instructions, whose arguments are as a rule would give them.
// kind is Instruction, or else Reads or Writes with the state of memory as chain.
func (g *Graph) Instruction(kind Op, t Type, opcode mir.Opcode, output int, chain SDValue, args ...SDValue) SDValue {
	n := SDNode{Op: kind, Type: t, Chain: chain, Imm: int64(opcode) | int64(output)<<16}
	if copy(n.Args[:], args); len(args) > len(n.Args) {
		n.Args[2] = g.List(args[2:]...)
	}
	return g.Make(&n)
}

// Pure is Instruction for the first output of one that touches no memory.
func (g *Graph) Pure(t Type, opcode mir.Opcode, args ...SDValue) SDValue {
	return g.Instruction(Instruction, t, opcode, 0, 0, args...)
}

// IsInstruction reports whether op stands for one of the target's instructions.
func (op Op) IsInstruction() bool { return op == Instruction || op == Reads || op == Writes }

// Opcode returns the opcode of an instruction, and the output that n is.
func (n *SDNode) Opcode() (opcode mir.Opcode, output int) { return mir.Opcode(n.Imm), int(n.Imm >> 16) }

// List returns a list of Args.
func (g *Graph) List(values ...SDValue) SDValue {
	list := SDValue(0)
	for i := len(values) - 1; i >= 0; i-- {
		list = g.Make(&SDNode{Op: Arg, Type: List, Args: [3]SDValue{values[i], list}})
	}
	return list
}

// AppendArguments appends the arguments of an instruction.
func (g *Graph) AppendArguments(into []SDValue, v SDValue) []SDValue {
	for _, arg := range g.Nodes[v].Args {
		into = g.AppendList(into, arg)
	}
	return into
}

// AppendList appends the values of a list of Args. Any other value stands for itself.
func (g *Graph) AppendList(into []SDValue, list SDValue) []SDValue {
	for ; g.Nodes[list].Op == Arg; list = g.Nodes[list].Args[1] {
		into = append(into, g.Nodes[list].Args[0])
	}
	if list != 0 {
		into = append(into, list)
	}
	return into
}
