package combine

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// parser reads a value as show writes it. A store becomes the state, from which later loads read.
type parser struct {
	graph *dag.Graph
	words []string
}

var typesByName = map[string]dag.Type{"i1": 1, "i8": 8, "i16": 16, "i64": 64, "f32": dag.F32, "f64": dag.F64}

func parse(g *dag.Graph, text string) dag.SDValue {
	p := parser{g, strings.Fields(strings.NewReplacer("(", "( ", ")", " )").Replace(text))}
	var v dag.SDValue
	for len(p.words) > 0 {
		v = p.value(dag.I32)
	}
	return v
}

func (p *parser) next() string {
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

// value reads a value. A constant with no suffix has the type like.
func (p *parser) value(like dag.Type) dag.SDValue {
	g, n := p.graph, dag.SDNode{Type: dag.I32}
	word := p.next()
	if word == "(" {
		word = p.next()
	}
	parts := strings.Split(word, ".")
	for _, suffix := range parts[1:] {
		if i := slices.Index(dag.PromiseNames[:], suffix); i >= 0 {
			n.Promises |= 1 << i
		} else if suffix == "volatile" {
			n.Imm = dag.Volatile
		} else {
			n.Type, like = typesByName[suffix], typesByName[suffix]
		}
	}
	if k, err := strconv.ParseInt(parts[0], 0, 64); err == nil {
		return g.Const(like, k)
	}
	for c := range cond.NumCodes {
		if c.String() == word {
			return g.Const(dag.Cond, int64(c))
		}
	}
	if len(parts[0]) == 1 {
		return g.Reg(n.Type, mir.Reg(word[0]), dag.Unknown)
	}
	for n.Op.String() != parts[0] {
		n.Op++
	}
	like = n.Type
	for i := 0; p.words[0] != ")"; i++ {
		if n.Args[i] = p.value(like); n.Op == dag.SetCC {
			like = g.TypeOf(n.Args[0])
		}
	}
	if p.next(); n.Op.HasChain() {
		n.Chain = g.State
	}
	if n.Op.Info().Signature[0] == 's' {
		n.Type = dag.State
		g.State = g.Make(&n)
		return g.State
	}
	return g.Make(&n)
}

// combined returns the last value of text, once that and the other values in used are combined.
func combined(g *dag.Graph, s table.Setting, target *table.Table, text string, used ...string) dag.SDValue {
	g.Reset()
	for _, text := range append([]string{text}, used...) {
		v := parse(g, text)
		g.Roots = append(g.Roots, v)
	}
	g.Count()
	new(Combiner).Run(&patterns.Applier{Graph: g, Setting: &s}, target)
	return g.Roots[0]
}

func expect(t *testing.T, s table.Setting, target *table.Table, before, after string, used ...string) {
	t.Helper()
	var g, expected dag.Graph
	if after == "" {
		after = before
	}
	expected.Reset()
	if got, want := show(&g, combined(&g, s, target, before, used...)), show(&expected, parse(&expected, after)); got != want {
		t.Errorf("%s\n got %s\nwant %s", before, got, want)
	}
}

// These are the forms on which selection rules rely. An empty second half means no change.
func TestForms(t *testing.T) {
	for _, c := range [][2]string{
		{"(sub x 5)", "(add x -5)"},
		{"(sub -1 x)", "(xor x -1)"},
		{"(mul x 8)", "(shl x 3)"},
		{"(mul x -1)", "(sub 0 x)"},
		{"(udiv x 16)", "(srl x 4)"},
		{"(urem x 16)", "(and x 15)"},
		{"(add (add p (shl (add i 3) 2)) 8)", "(add (add (shl i 2) p) 20)"},
		{"(add p (mul (add i 1) 12))", "(add (add (mul i 12) p) 12)"},
		{"(add p (shl (or.disjoint i 1) 2))", "(add (add (shl i 2) p) 4)"},
		{"(add.i64 p.i64 (shl.i64 (sext.i64 (add.nsw i -1)) 3))", "(add.i64 (add.i64 (shl.i64 (sext.i64 i) 3) p.i64) -8)"},
		{"(sext.i64 (add i 1))"},
		{"(or.disjoint (shl x 4) 3)"},
		{"(srl (and x 0xff00) 8)", "(and (srl x 8) 255)"},
		{"(srl (shl x 4) 24)", "(and (srl x 20) 255)"},
		{"(zext (trunc.i8 x))", "(and x 255)"},
		{"(sext (trunc.i16 x))", "(sra (shl x 16) 16)"},
		{"(sext (trunc.i8 (srl x 8)))", "(sra (shl x 16) 24)"},
		{"(sra (shl (add x 1) 24) 24)"},
		{"(and.i64 (zext.i64 x) 12)", "(zext.i64 (and x 12))"},
		{"(shl.i64 x.i64 (zext.i64 (and n 63)))", "(shl.i64 x.i64 (and.i64 (anyext.i64 n) 63))"},
		{"(sext.i64 (srl x 1))", "(zext.i64 (srl x 1))"},
		{"(or (shl x 5) (srl x 27))", "(rotr x 27)"},
		{"(fshl x x 5)", "(rotr x 27)"},
		{"(fshr x y 5)", "(fshl x y 27)"},
		{"(or (shl x (and n 31)) (srl x (and (sub 0 n) 31)))", "(rotl x n)"},
		{"(or (shl x (and n 15)) (srl x (and (sub 0 n) 15)))"},

		{"(udiv x 10)", "(srl (mulhu x 0xcccccccd) 3)"},
		{"(udiv x 14)", "(srl (mulhu (srl x 1) 0x92492493) 2)"},
		{"(udiv x 7)", "(srl (add (mulhu x 0x24924925) (srl (sub x (mulhu x 0x24924925)) 1)) 2)"},
		{"(sdiv x 3)", "(add (mulhs x 0x55555556) (srl x 31))"},
		{"(sdiv x 2)", "(sra (add x (srl x 31)) 1)"},
		{"(sdiv.exact x 12)", "(mul (sra x 2) 0xaaaaaaab)"},
		{"(urem x 10)", "(sub x (mul (srl (mulhu x 0xcccccccd) 3) 10))"},
		{"(setcc (urem x 10) 0 eq)", "(setcc (rotr (mul x 0xcccccccd) 1) 429496729 ule)"},
		{"(zext (udiv.i16 (trunc.i16 x) 10))", "(srl (mul (and x 0xffff) 0xcccd) 19)"},

		{"(zext.i64 (trunc.i8 (zload8 p)))", "(zload8.i64 p)"},
		{"(sext.i64 (trunc.i16 (zload16 p)))", "(sload16.i64 p)"},
		{"(zext (trunc.i8 (sload8 p)))", "(zload8 p)"},
		{"(sext.i64 (load p))", "(sload32.i64 p)"},
		{"(and (srl (load (add p 4)) 8) 255)", "(zload8 (add p 5))"},
		{"(trunc (srl.i64 (load.i64 p) 32))", "(load (add p 4))"},
		{"(and (load.volatile p) 255)"},
		{"(or (shl (zload8 (add p 3)) 8) (zload8 (add p 2)))", "(zload16 (add p 2))"},
		{"(or (shl (zload8 p) 8) (zload8 (add p 1)))", "(srl (bswap (zload16 p)) 16)"},
		{"(or (shl (zload8 (add p 4)) 8) (zload8 (add p 2)))"},
		{"(store (trunc.i8 (and x 255)) p)", "(store8 x p)"},
		{"(store (trunc.i8 (and x 127)) p)", "(store8 (and x 127) p)"},
		{"(store 0x3f800000.f32 p)", "(store 0x3f800000 p)"},
		{"(store 1.f64 p)"},

		{"(store x p) (load p)", "x"},
		{"(store x p) (store y (add p 4)) (load p)", "x"},
		{"(store x p) (sload8 (add p 1))", "(sra (shl x 16) 24)"},
		{"(store16 x p) (zload16 p)", "(and x 0xffff)"},
		{"(store x.f32 p) (load p)", "(bitcast x.f32)"},
		{"(store x p) (store y q) (load p)"},
		{"(store x p) (store8 y (add p 3)) (load p)"},
		{"(store x p) (load (add p 1))"},
		{"(store x (add p 1)) (zload16 p)"},
		{"(store.volatile x p) (load p)"},
		{"(store x p) (load.volatile p)"},

		{"(xor (setcc x y slt) 1)", "(setcc x y sge)"},
		{"(setcc (sub x y) 0 ne)", "(setcc x y ne)"},
		{"(setcc (trunc.i8 (zload8 p)) -1 eq)", "(setcc (zload8 p) 255 eq)"},
		{"(setcc (and x 15) 16 ult)", "1"},
		{"(add y (setcc (and x 8) 0 ne))", "(add (and (srl x 3) 1) y)"},
		{"(brcond (setcc (and x 8) 0 ne))"},
		{"(select (setcc x y slt) y x)", "(smax x y)"},
		{"(select (setcc x -1 sgt) 0 7)", "(and (sra x 31) 7)"},
		{"(select (setcc x y eq) 0 1)", "(setcc x y ne)"},
		{"(freeze (setcc x 3 eq))", "(setcc (freeze x) 3 eq)"},
	} {
		expect(t, table.Setting{Natives: &allNatives}, nil, c[0], c[1])
	}
}

func TestSharedNodesStay(t *testing.T) {
	s := table.Setting{Natives: &allNatives}
	expect(t, s, nil, "(and (load p) 255)", "", "(load p)")
	expect(t, s, nil, "(add (add x 1) y)", "", "(add x 1)")
}

func TestSizeKeepsOnlyNativeDivision(t *testing.T) {
	expect(t, table.Setting{Natives: &allNatives, OptSize: true}, nil, "(urem x 10)", "")
	expect(t, table.Setting{Natives: &noNatives, OptSize: true}, nil, "(udiv x 10)", "(srl (mulhu x 0xcccccccd) 3)")
}

func TestTargetRulesComeFirst(t *testing.T) {
	target, err := patterns.Build(patterns.File{Name: "target.rules", Text: `format 1
		combine double  (mul x 2) => (add x x)
		combine forever (xor x y) => (xor y x)`})
	if err != nil {
		t.Fatal(err)
	}
	s := table.Setting{Natives: &allNatives}
	expect(t, s, target, "(mul (mul x 2) 4)", "(shl (add x x) 2)")
	expect(t, s, target, "(xor x y)", "")
}

func TestNarrowedLoadKeepsAlignment(t *testing.T) {
	var g dag.Graph
	g.Reset()
	load := g.Make(&dag.SDNode{Op: dag.Load, Type: dag.I64, Args: [3]dag.SDValue{parse(&g, "(add p 8)")}, Chain: g.State, Imm: 3})
	g.Roots = append(g.Roots, g.Unary(dag.Trunc, dag.I32, g.WithConst(dag.Srl, load, 32)))
	g.Count()
	new(Combiner).Run(&patterns.Applier{Graph: &g, Setting: &table.Setting{Natives: &noNatives}}, nil)
	if n := g.At(g.Roots[0]); n.Op != dag.Load || n.Imm != 2 {
		t.Errorf("got %s with the access %d, want a load aligned to 4 bytes", show(&g, g.Roots[0]), n.Imm)
	}
}

func TestEveryNarrowDivision(t *testing.T) {
	var g dag.Graph
	w := world{graph: &g, regs: map[int64]outcome{}}
	for _, op := range []dag.Op{dag.UDiv, dag.SDiv, dag.URem, dag.SRem} {
		for k := int64(-128); k < 128; k++ {
			text := "(" + op.String() + ".i8 x.i8 " + strconv.Itoa(int(k)) + ")"
			v := combined(&g, table.Setting{Natives: &noNatives}, nil, text)
			if k != 0 && (strings.Contains(show(&g, v), "div") || strings.Contains(show(&g, v), "rem")) {
				t.Fatalf("%s is still a division: %s", text, show(&g, v))
			}
			for x := int64(-128); x < 128; x++ {
				w.regs['x'] = outcome{bits: x}
				if want, defined := dag.Eval(op, dag.I8, dag.I8, x, k, 0); defined && w.eval(v) != (outcome{bits: want}) {
					t.Fatalf("%s is %s, which gives %v for %d", text, show(&g, v), w.eval(v), x)
				}
			}
		}
	}
}

// BenchmarkBlock combines a typical block, in which little changes.
func BenchmarkBlock(b *testing.B) {
	var g dag.Graph
	g.Reset()
	parse(&g, `(store (add (load (add p 8)) (zext (trunc.i8 (zload8 (add q (shl i 2)))))) (add p 16))
		(store (and (srl (load (add q 4)) 3) 7) q) (brcond (setcc (add i 1) 100 ult))`)
	g.Count()
	var c Combiner
	a := patterns.Applier{Graph: &g, Setting: &table.Setting{Natives: &allNatives}}
	for b.Loop() {
		c.Run(&a, nil)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(g.Nodes)), "ns/node")
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		table.Load(data)
	}
}
