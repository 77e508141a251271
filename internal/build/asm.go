package build

import (
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// asm builds inline assembly with an empty template, which only hides values and orders accesses.
// Such a template leaves every register and all memory as they were, whatever it claims to clobber.
func (b *Builder) asm(in *ir.Inst) []dag.SDValue {
	g, asm, args := b.g, &b.f.Asms[in.Imm], b.f.Args(in)
	if strings.TrimSpace(asm.Template) != "" {
		b.refuse("inline assembly is supported only with an empty template")
	}
	list, tied := dag.SDValue(0), map[int]dag.Type{}
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		isIndirect := strings.HasPrefix(constraint, "=*")
		if constraint == "" || constraint[0] == '~' || constraint[0] == '=' && !isIndirect {
			continue
		}
		pieces := b.toUnits(b.f.Def(args[0]).Type, b.lanes(args[0]))
		output, err := strconv.Atoi(constraint)
		if args = args[1:]; len(pieces) != 1 {
			b.refuse("an operand of inline assembly must fit a register")
		}
		t, n := b.partsOf(g.TypeOf(pieces[0]))
		for i := range n {
			arg := dag.SDNode{Op: dag.Arg, Type: dag.List, Args: [3]dag.SDValue{b.part(pieces[0], t, i, dag.NoOp), list}}
			if err == nil {
				arg.Imm, tied[output] = asmOutput(output, i), g.TypeOf(pieces[0])
			}
			list = g.Make(&arg)
		}
	}
	node := b.effect(dag.SDNode{Op: dag.Asm, Args: [3]dag.SDValue{list}})
	start := len(b.pieces)
	for output, p := range b.unitsOf(in.Type) {
		if from, ok := tied[output]; ok && from != p.typ && (from.IsFloat() || p.typ.IsFloat() || max(from, p.typ) > dag.I32) {
			b.refuse("tied operands of inline assembly must have one type")
		}
		t, n := b.partsOf(p.typ)
		for i := range n {
			b.one(g.Make(&dag.SDNode{Op: dag.Result, Type: t, Args: [3]dag.SDValue{node}, Imm: asmOutput(output, i)}))
		}
		v := b.join(p.typ, b.pieces[start+output:])
		b.pieces = append(b.pieces[:start+output], v)
	}
	units := b.pieces[start:]
	start = len(b.pieces)
	for _, leaf := range b.leavesOf(in.Type) {
		units = b.fromUnits(leaf.Type, units)
	}
	return b.pieces[start:]
}

// asmOutput returns the Imm, never 0, that a Result of an Asm shares with the Arg that is tied to it.
func asmOutput(output, part int) int64 { return int64(output+1)<<32 | int64(part) }
