package patterns

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// intrinsic reads a rule for calls of a name. Its pattern is a Result of the call's type, whose
// operand is the list of the arguments.
func (b *builder) intrinsic(r *reader) {
	if r.peek().kind != stringToken {
		r.unexpected("a name in quotes")
	}
	name := strings.Trim(r.next().text, `"`)
	b.intrinsics[name]++
	rule := table.Rule{Name: b.text(fmt.Sprintf("%s#%d", name, b.intrinsics[name])), Stage: table.Intrinsic}
	index, root := b.addRule(r.at, rule), &term{at: r.at, kind: nodeTerm, op: dag.Result, suffixes: r.suffixes()}
	root.head, root.args = name, []*term{listOf(r.at, r.terms())}
	c := clause{pattern: root}
	b.conditions(r, &c)
	results := r.terms()
	if len(results) == 0 {
		r.unexpected("a result")
	}
	if c.result = results[0]; len(results) > 1 {
		c.result = listOf(r.at, results)
	}
	b.addClause(index, c)
}

// terms reads terms up to the next part of a rule.
func (r *reader) terms() []*term {
	var terms []*term
	for !r.done() && r.peek().text != "=>" && r.peek().text != "if" && r.peek().text != "needs" {
		terms = append(terms, r.term())
	}
	return terms
}

func listOf(at position, terms []*term) *term {
	if len(terms) == 0 {
		return &term{at: at, name: "_"}
	}
	list := &term{at: at, kind: nodeTerm, head: "the list", op: dag.Arg, args: terms[:1:1]}
	if len(terms) > 1 {
		list.args = append(list.args, listOf(at, terms[1:]))
	}
	return list
}

// Intrinsic returns what the first rule that fits makes of a call, or else 0. variants are those of the
// call's name, and t is the type of its first result, or State. If it has several, the value is their list.
func (m *Matcher) Intrinsic(variants []int32, t dag.Type, args []dag.SDValue) dag.SDValue {
	g := m.Graph
	call := g.Unary(dag.Result, t, g.List(args...))
	for _, i := range variants {
		if v := &m.Table.Variants[i]; m.Match(v, call) {
			return m.Make(v.Result, nil)
		}
	}
	return 0
}

// makeInstruction is Make for a Machine term. One that uses memory does so at the end of the block so far.
func (m *Matcher) makeInstruction(t *table.Term, inner dag.Rewriter) dag.SDValue {
	var args [table.MaxOperands]dag.SDValue
	g, record := m.Graph, m.Table.Inst(table.OpcodeOf(t))
	i := table.TermID(0)
	for _, o := range table.In(m.Table.Operands, record.Operands)[record.NumOutputs:] {
		if o.Term != 0 {
			continue
		}
		args[i] = m.Make(table.TermID(t.Args.Start)+i, inner)
		// No legaliser looks into an instruction, so a narrow constant, or an immediate's 64-bit number, gets a legal type here.
		n := g.At(args[i])
		isNumber := m.Table.Kinds[o.Kind].Sort == table.Imm && n.Type == dag.I64 && n.Imm == int64(int32(n.Imm))
		if n.Op == dag.Const && (n.Type < dag.I32 || isNumber) {
			args[i] = g.Const(dag.I32, n.Imm)
		}
		i++
	}
	kind, chain := record.NodeKind(), dag.SDValue(0)
	if kind != dag.Instruction {
		chain = g.State
	}
	if kind == dag.Writes {
		m.Nodes[t.Slot] = m.makeEffect(t, args[:t.Args.Len])
	} else {
		m.Nodes[t.Slot] = g.Instruction(kind, m.TypeOf(t), table.OpcodeOf(t), int(t.Value), chain, args[:t.Args.Len]...)
	}
	return m.Nodes[t.Slot]
}

// makeEffect adds an instruction with a side effect to the block. Its outputs are its Results, and
// any but the first is taken from the instruction that was just added, if that is the same.
func (m *Matcher) makeEffect(t *table.Term, args []dag.SDValue) dag.SDValue {
	g := m.Graph
	if last := g.At(g.State); t.Value == 0 || last.Op != dag.Writes || last.Imm != int64(table.OpcodeOf(t)) {
		g.State = g.Instruction(dag.Writes, dag.State, table.OpcodeOf(t), 0, g.State, args...)
	}
	if m.TypeOf(t) == dag.State {
		return g.State
	}
	return g.Make(&dag.SDNode{Op: dag.Result, Type: m.TypeOf(t), Args: [3]dag.SDValue{g.State}, Imm: t.Value})
}

// makeLanes is Make for a vector whose lanes are computed from their numbers.
func (m *Matcher) makeLanes(t *table.Term) dag.SDValue {
	var content dag.Bytes
	typ := m.TypeOf(t)
	for i := range typ.Lanes() {
		m.Values[table.ScratchSlot] = int64(i)
		content.SetLane(typ, i, m.Eval(table.TermID(t.Args.Start)))
	}
	return m.Graph.VectorConst(typ, content)
}
