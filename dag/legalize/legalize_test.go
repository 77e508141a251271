package legalize

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// work lists the operations in use, sorted, without those that cost nothing.
func work(g *dag.Graph) string {
	var names []string
	for _, n := range g.Nodes[1:] {
		if n.Uses != 0 && n.Op >= dag.Add && n.Op < dag.Arg {
			names = append(names, n.Op.String())
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func mustVerify(t *testing.T, m *machine) {
	t.Helper()
	if _, _, err := m.verify(4); err != nil {
		t.Fatal(err)
	}
}

func TestShortSequencesOn32Bits(t *testing.T) {
	m := newMachine(dag.I32, dag.SetFloat, everything)
	b, g := newGenerator(m, 0), &m.graph
	long := func() dag.SDValue { return b.variable(dag.I64) }
	extended := func(how dag.Op) dag.SDValue { return g.Unary(how, dag.I64, b.variable(dag.I32)) }
	load := func(t dag.Type) dag.SDValue {
		return g.Make(&dag.SDNode{Op: dag.Load, Type: t, Args: [3]dag.SDValue{b.variable(dag.I32)}, Chain: dag.EntryState})
	}
	binary := func(op dag.Op) func() dag.SDValue { return func() dag.SDValue { return g.Binary(op, long(), long()) } }
	by := func(op dag.Op, k int64) func() dag.SDValue {
		return func() dag.SDValue { return g.WithConst(op, long(), k) }
	}
	compare := func(c cond.Code) func() dag.SDValue { return func() dag.SDValue { return g.SetCC(long(), long(), c) } }
	against := func(c cond.Code, k int64) func() dag.SDValue {
		return func() dag.SDValue { return g.SetCC(long(), g.Const(dag.I64, k), c) }
	}
	for _, c := range []struct {
		name  string
		build func() dag.SDValue
		want  string
	}{
		{"add", binary(dag.Add), "add addc carry"},
		{"add to the upper half", by(dag.Add, 5<<32), "add"},
		{"sub", binary(dag.Sub), "borrow sub subb"},
		{"mul", binary(dag.Mul), "add add mul mul mul mulhu"},
		{"mul by a word", by(dag.Mul, 1000), "add mul mul mulhu"},
		{"unsigned long mul", func() dag.SDValue { return g.Binary(dag.Mul, extended(dag.ZExt), extended(dag.ZExt)) }, "mul mulhu"},
		{"signed long mul", func() dag.SDValue { return g.Binary(dag.Mul, extended(dag.SExt), extended(dag.SExt)) }, "mul mulhs"},
		{"signed long mul by a constant", func() dag.SDValue { return g.WithConst(dag.Mul, extended(dag.SExt), -7) }, "mul mulhs"},
		{"udiv", binary(dag.UDiv), "purecall"},
		{"udiv of words", func() dag.SDValue { return g.Binary(dag.UDiv, extended(dag.ZExt), extended(dag.ZExt)) }, "udiv"},
		{"shl 3", by(dag.Shl, 3), "fshl shl"},
		{"shl 32", by(dag.Shl, 32), ""},
		{"srl 40", by(dag.Srl, 40), "srl"},
		{"sra 40", by(dag.Sra, 40), "sra sra"},
		{"sra 63", by(dag.Sra, 63), "sra"},
		{"rotl 13", by(dag.Rotl, 13), "fshl fshl"},
		{"rotr 45", by(dag.Rotr, 45), "fshr fshr"},
		{"shl", binary(dag.Shl), "and and fshl select select setcc shl"},
		{"rotl", binary(dag.Rotl), "and fshl fshl select select setcc"},
		{"eq", compare(cond.EQ), "or setcc xor xor"},
		{"eq 0", against(cond.EQ, 0), "or setcc"},
		{"eq -1", against(cond.EQ, -1), "and setcc"},
		{"sgt", compare(cond.SGT), "borrow sborrow"},
		{"uge", compare(cond.UGE), "borrow borrow xor"},
		{"slt 0", against(cond.SLT, 0), "setcc"},
		{"sgt -1", against(cond.SGT, -1), "setcc"},
		{"ult 2^32", against(cond.ULT, 1<<32), "setcc"},
		{"compare of loaded bytes", func() dag.SDValue { return g.SetCC(load(dag.I8), load(dag.I8), cond.ULT) }, "setcc zload8 zload8"},
		{"f64 through its halves", func() dag.SDValue {
			bits := g.Unary(dag.Bitcast, dag.I64, b.variable(dag.F64))
			return g.Unary(dag.Bitcast, dag.F64, g.Join(dag.I64, []dag.SDValue{g.Part(dag.I32, bits, 0), g.Part(dag.I32, bits, 1)}))
		}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			g.Reset()
			b.observe(c.build())
			mustVerify(t, m)
			if got := work(g); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTargetRulesComeFirst(t *testing.T) {
	// The target's first feature has the number of word64, and the other has none among the generic ones.
	rules, err := patterns.Build(patterns.File{Name: "target.rules", Text: `format 1
		feature absent unused present
		expand never (setcc x y c) needs absent => 0
		expand compare (setcc x y c) needs present => (holds (subflags x y) c)
		expand difference (usubsat x y) needs present => (sub x (umin x y))
		expand branch (brcond (xor c 1)) => (brcond (setcc c 1 ne))`})
	if err != nil {
		t.Fatal(err)
	}
	m := newMachine(dag.I64, 0, only(dag.USubSat, dag.Mul))
	m.Rules, m.applier.Setting.Features = rules, 1<<2
	b, g := newGenerator(m, 0), &m.graph
	x, y := b.variable(dag.I32), b.variable(dag.I32)
	b.observe(g.Binary(dag.MulHU, g.Binary(dag.USubSat, x, y), y))
	g.State = g.Make(&dag.SDNode{Op: dag.BrCond, Type: dag.State, Args: [3]dag.SDValue{g.WithConst(dag.Xor, x, 1)}, Chain: g.State})
	setting := m.applier.Setting
	mustVerify(t, m)
	if got, want := work(g), "brcond holds holds mul select srl sub subflags subflags trunc zext zext"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if m.applier.Setting != setting {
		t.Error("the applier is left with another setting")
	}
}

func TestWidestIntegers(t *testing.T) {
	const widest = dag.F32 - 1
	for _, op := range []dag.Op{dag.Add, dag.SSubSat, dag.Sra, dag.Rotr, dag.Ctlz, dag.SMin} {
		m := newMachine(dag.I64, 0, everything)
		b, g := newGenerator(m, uint64(op)), &m.graph
		x, y := b.variable(widest), b.variable(widest)
		switch op {
		case dag.Sra:
			y = b.amount(widest)
		case dag.Ctlz:
			y = 0
		}
		g.State = g.Make(&dag.SDNode{Op: dag.Store, Type: dag.State, Args: [3]dag.SDValue{g.Binary(op, x, y), b.variable(dag.I64)}, Chain: g.State})
		if _, _, err := m.verify(1); err != nil {
			t.Fatalf("%v: %.200v", op, err)
		}
	}
}

func TestPartsOfWideConstants(t *testing.T) {
	whole, _ := new(big.Int).SetString("0123456789abcdef1122334455667788a1b2c3d4e5f60718", 16)
	for _, piece := range []dag.Type{8, 48, 96} {
		m := newMachine(dag.I32, 0, everything)
		g := &m.graph
		for i := range int(192 / piece) {
			g.Reset()
			got := g.Part(piece, dagtest.Constant(g, 192, whole), i)
			want := dagtest.Constant(g, piece, new(big.Int).Rsh(whole, uint(i)*uint(piece)))
			g.Roots = append(g.Roots, g.SetCC(got, want, cond.EQ), g.Part(dag.I32, dagtest.Constant(g, 192, whole), 6))
			g.Count()
			if m.types(); !g.IsConst(g.Roots[0], 1) || g.At(g.Roots[1]).Op != dag.Undef {
				t.Errorf("%v piece %d:\n%s", piece, i, dagtest.Listing(g))
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, build := range map[string]func(b *generator) dag.SDValue{
		"a division is wider than two words":   func(b *generator) dag.SDValue { return b.g.Binary(dag.URem, b.variable(65), b.variable(65)) },
		"a conversion is wider than two words": func(b *generator) dag.SDValue { return b.g.Unary(dag.SToF, dag.F32, b.variable(65)) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); got != "legalize: "+want {
					t.Errorf("the panic is %q", got)
				}
			}()
			b := newGenerator(newMachine(dag.I32, dag.SetFloat, everything), 0)
			b.observe(build(b))
			b.g.Count()
			b.types()
		})
	}
}

func TestOperationsTakesStrayPairsApart(t *testing.T) {
	m := newMachine(dag.I32, dag.SetFloat, everything)
	b, g := newGenerator(m, 0), &m.graph
	g.State = g.Make(&dag.SDNode{Op: dag.Store, Type: dag.State, Args: [3]dag.SDValue{b.variable(dag.I64), b.variable(dag.I32)}, Chain: g.State})
	g.Count()
	m.operations()
	if got, want := work(g), "add store store"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFeaturesMatchTheRules(t *testing.T) {
	for name, feature := range map[string]table.Features{"word64": featureWord64, "convert64": featureConvert64} {
		if i := slices.Index(Rules().Features, name); i < 0 || feature != 1<<i {
			t.Errorf("the rules number the feature %s otherwise", name)
		}
	}
}

const hashRounds = 16

// buildHash makes a block of 4*hashRounds operations of type t.
func buildHash(g *dag.Graph, t dag.Type) {
	g.Reset()
	parts := [...]dag.SDValue{g.Reg(dag.I32, 1, dag.Unknown), g.Reg(dag.I32, 2, dag.Unknown)}
	v := g.Join(t, parts[:t/32])
	for i := range int64(hashRounds) {
		v = g.WithConst(dag.Mul, g.Binary(dag.Xor, v, g.WithConst(dag.Srl, v, 1+i)), 0x100000001b3)
		v = g.WithConst(dag.Add, v, 1+i)
	}
	g.Roots = append(g.Roots, g.Part(dag.I32, v, 0))
	g.Count()
}

func TestLegalGraphIsLeftAlone(t *testing.T) {
	m := newMachine(dag.I32, 0, everything)
	buildHash(&m.graph, dag.I32)
	size := len(m.graph.Nodes)
	if m.types() {
		t.Error("Types reports a change")
	}
	if m.operations(); len(m.graph.Nodes) != size {
		t.Errorf("the graph grew from %d nodes to %d", size, len(m.graph.Nodes))
	}
}

func TestNothingIsAllocated(t *testing.T) {
	m := newMachine(dag.I32, 0, only(dag.Mul))
	if n := testing.AllocsPerRun(10, func() { buildHash(&m.graph, dag.I64); m.types(); m.operations() }); n != 0 {
		t.Errorf("a block takes %v allocations", n)
	}
}

// BenchmarkHash gives the time for each operation of a block, with and without legalising it for a 32-bit target.
func BenchmarkHash(b *testing.B) {
	m := newMachine(dag.I32, 0, only(dag.Mul, dag.MulHU, dag.AddC, dag.Carry))
	for _, t := range []dag.Type{dag.I32, dag.I64} {
		for _, stage := range []string{"build", "legalize"} {
			b.Run(t.String()+"/"+stage, func(b *testing.B) {
				for b.Loop() {
					if buildHash(&m.graph, t); stage == "legalize" {
						m.types()
						m.operations()
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(4*hashRounds), "ns/operation")
			})
		}
	}
}
