package patterns

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/table"
)

// bench is a graph with some leaves.
type bench struct {
	dag.Graph
	x, y, long dag.SDValue
	setting    table.Setting
}

func newBench() *bench {
	b := new(bench)
	b.Reset()
	b.x, b.y, b.long = b.Reg(dag.I32, 1, dag.Unknown), b.Reg(dag.I32, 2, dag.Unknown), b.Reg(dag.I64, 3, dag.Unknown)
	return b
}

func (b *bench) load(address, chain dag.SDValue, access dag.Access) dag.SDValue {
	return b.Make(&dag.SDNode{Op: dag.Load, Type: dag.I32, Args: [3]dag.SDValue{address}, Chain: chain, Imm: access})
}

// matches names the rules that match v, best first, each with the kinds that its operands must have.
func (b *bench) matches(t *table.Table, stage table.Stage, v dag.SDValue, alsoUsed ...dag.SDValue) string {
	b.Roots = append(alsoUsed, v)
	b.Count()
	var m Matcher
	m.Use(t, &b.Graph, &b.setting)
	var names []string
	for _, leaf := range Candidates(t, stage, &b.Graph, v) {
		if variant := &t.Variants[leaf.Variant]; m.Match(variant, v) {
			name := t.RuleName(variant.Rule)
			for _, arg := range table.In(t.Terms, t.Terms[variant.Result].Args) {
				if arg.Only != 0 {
					name += ":" + t.Kinds[arg.Only].Name
				}
			}
			if variant.Paired {
				name += "+"
			}
			names = append(names, name)
		}
	}
	return strings.Join(slices.Compact(names), " ")
}

func TestSelection(t *testing.T) {
	built, b := mustBuild(t, toy), newBench()
	check := func(v dag.SDValue, want string) {
		t.Helper()
		same(t, b.At(v).Op.String(), b.matches(built, table.Select, v), want)
	}
	shifted := b.WithConst(dag.Shl, b.y, 2)
	check(b.Binary(dag.Add, b.x, b.y), "ADDS+ ADD")
	check(b.WithConst(dag.Add, b.x, 1), "ADDS+ ADD:u8 ADD")
	check(b.Binary(dag.Add, shifted, b.x), "ADDS+ ADD:shifted ADD")
	check(b.Binary(dag.Sub, shifted, b.x), "SUB")
	check(b.Binary(dag.Sub, b.x, b.load(b.y, dag.EntryState, 0)), "SUB:m32 SUB")
	check(b.Binary(dag.Add, b.long, b.long), "")
	check(b.Node(dag.AddFlags, dag.Flags, b.x, b.y, 0), "ADDS+ ADDS")
	check(shifted, "SHL")
	check(b.Binary(dag.Shl, b.x, b.y), "")
	check(b.Const(dag.I32, 7), "MOVI")
	check(b.WithConst(dag.And, b.x, 15), "field")
	check(b.WithConst(dag.And, b.x, 14), "")
	check(b.WithConst(dag.Mul, b.x, 2), "double")
	b.setting.Features = 1
	check(b.WithConst(dag.Mul, b.x, 2), "double MUL")
	check(b.Binary(dag.Mul, b.x, b.x), "slow_square MUL")
	b.setting.Features = 3
	check(b.Binary(dag.Mul, b.x, b.x), "MUL")
}

func TestRanking(t *testing.T) {
	built, b := mustBuild(t, `format 1
		combine small   (sub x y)            => (add x y)
		combine guarded (sub x y) if once(x) => (or x y)
		combine cheap   (sub x y) if once(y) => x
		combine tied    (sub x y) if once(y) => y
		combine const   (sub x #k)           => x
		combine literal (sub x 5)            => x
		combine large   (sub (abs x) y)      => x`), newBench()
	v := b.WithConst(dag.Sub, b.Unary(dag.Abs, dag.I32, b.x), 5)
	same(t, "order", b.matches(built, table.Combine, v), "large literal const cheap tied guarded small")
}

func TestPatterns(t *testing.T) {
	b := newBench()
	x, y := b.x, b.y
	sum, first := b.Binary(dag.Add, x, y), b.load(x, dag.EntryState, 2)
	store := b.Make(&dag.SDNode{Op: dag.Store, Type: dag.State, Args: [3]dag.SDValue{x, y}, Chain: dag.EntryState})
	wide := b.Unary(dag.ZExt, 128, x)
	for _, c := range []struct {
		rule     string
		yes, no  dag.SDValue
		alsoUsed dag.SDValue // with no
	}{
		{"(and (add x y) y) => x", b.Binary(dag.And, x, sum), b.Binary(dag.And, sum, first), 0},
		{"(add x y) if is_const(x) => x", b.WithConst(dag.Add, x, 1), sum, 0},
		{"(abs (add! x y)) => x", b.Unary(dag.Abs, dag.I32, sum), b.Unary(dag.Abs, dag.I32, sum), sum},
		{"(sub.nsw x y) => x", b.Make(&dag.SDNode{Op: dag.Sub, Type: dag.I32, Args: [3]dag.SDValue{x, y}, Promises: dag.NSW | dag.NUW}), b.Binary(dag.Sub, y, x), 0},
		{"(xor x 0xffffffff) => x", b.WithConst(dag.Xor, x, -1), b.WithConst(dag.Xor, b.long, -1), 0},
		{"(srl x #(width(x) - 1)) => x", b.WithConst(dag.Srl, b.long, 63), b.WithConst(dag.Srl, b.long, 31), 0},
		{"(setcc x _ slt) => 0", b.SetCC(x, y, cond.SLT), b.SetCC(x, y, cond.ULT), 0},
		{"(setcc x y c) => x", b.SetCC(x, y, cond.EQ), b.SetCC(b.long, b.long, cond.EQ), 0},
		{"(sext (trunc x)) => x", b.Unary(dag.SExt, dag.I32, b.Unary(dag.Trunc, 8, x)), b.Unary(dag.SExt, dag.I64, b.Unary(dag.Trunc, 8, x)), 0},
		{"(trunc.odd x) => 0", b.Unary(dag.Trunc, 7, x), b.Unary(dag.Trunc, 8, x), 0},
		{"(zext x) => 0", b.Unary(dag.ZExt, dag.I64, x), wide, 0},
		{"(zext.wide x) => 0", wide, b.Unary(dag.ZExt, dag.I64, x), 0},
		{"x=(load a) if align(x) == 4 => 0", first, b.load(x, dag.EntryState, 2|dag.Volatile), 0},
		{"(abs (load a)) => 0", b.Unary(dag.Abs, dag.I32, first), b.Unary(dag.Abs, dag.I32, first), first},
		{"(or (load a) (load b)) => 0", b.Binary(dag.Or, first, b.load(y, dag.EntryState, 0)), b.Binary(dag.Or, first, b.load(y, store, 0)), 0},
	} {
		built := mustBuild(t, "format 1\ncombine it "+c.rule)
		same(t, c.rule, b.matches(built, table.Combine, c.yes), "it")
		same(t, c.rule, b.matches(built, table.Combine, c.no, c.alsoUsed), "")
		same(t, c.rule, b.matches(built, table.Expand, c.yes), "")
	}
}

// The tree may only leave out the variants that do not match.
func TestTreeLosesNoMatch(t *testing.T) {
	r, ops := rand.New(rand.NewPCG(3, 3)), []dag.Op{dag.Add, dag.Sub, dag.SMin}
	var pattern func(depth int) string
	pattern = func(depth int) string {
		if depth == 3 || depth > 0 && r.IntN(2) == 0 {
			return []string{"_", "_", "_", "#_"}[r.IntN(4)]
		}
		return "(" + ops[r.IntN(3)].String() + " " + pattern(depth+1) + " " + pattern(depth+1) + ")"
	}
	text := "format 1\n"
	for i := range 52 {
		text += "combine r" + strings.Repeat("x", i) + " " + pattern(0) + " if !late() => 0\n"
	}
	built, b := mustBuild(t, text), newBench()
	var m Matcher
	m.Use(built, &b.Graph, &b.setting)
	values, found := []dag.SDValue{b.x, b.y, b.Const(dag.I32, 5)}, 0
	for range 400 {
		v := b.Binary(ops[r.IntN(3)], values[r.IntN(len(values))], values[r.IntN(1+r.IntN(len(values)))])
		values = append(values, v)
		for i := range built.Variants {
			if m.Match(&built.Variants[i], v) {
				admitted := func(l table.Leaf) bool { return l.Variant == int32(i) && table.SketchOf(&b.Graph, v).Admits(l) }
				if found++; !slices.ContainsFunc(Candidates(built, table.Combine, &b.Graph, v), admitted) {
					t.Fatalf("the tree loses %s", built.Named(built.Variants[i].Rule).Position)
				}
			}
		}
	}
	if found < 400 {
		t.Errorf("only %d matches were tried", found)
	}
}

type rewriteFunc func(dag.SDValue) dag.SDValue

func (f rewriteFunc) Rewrite(v dag.SDValue) dag.SDValue { return f(v) }

func TestApply(t *testing.T) {
	built, b := mustBuild(t, toy, `format 1
		combine next (abs (load a)) => (load (add a 2))
		combine branch (brcond (abs c)) => (brcond c)
		combine forever (xor x y) => (xor y x)`), newBench()
	var fired []string
	a := Applier{Graph: &b.Graph, Setting: &b.setting, Fired: func(t *table.Table, rule int32) { fired = append(fired, t.RuleName(rule)) }}

	var made []dag.Op
	got := a.Apply(built, table.Expand, b.Unary(dag.Abs, dag.I64, b.long), rewriteFunc(func(v dag.SDValue) dag.SDValue {
		made = append(made, b.At(v).Op)
		return v
	}))
	sign := b.WithConst(dag.Sra, b.long, 63)
	same(t, "abs", []any{got, made, fired}, []any{b.Binary(dag.Sub, b.Binary(dag.Xor, b.long, sign), sign), "[sra xor sub]", "[abs]"})
	same(t, "no rule", a.Apply(built, table.Combine, sign, nil), 0)

	store := b.Make(&dag.SDNode{Op: dag.Store, Type: dag.State, Args: [3]dag.SDValue{b.x, b.y}, Chain: dag.EntryState})
	got = a.Apply(built, table.Combine, b.Unary(dag.Abs, dag.I32, b.load(b.x, store, 2)), nil)
	same(t, "load", got, b.load(b.WithConst(dag.Add, b.x, 2), store, 1))

	branch := func(c dag.SDValue) dag.SDValue {
		return b.Make(&dag.SDNode{Op: dag.BrCond, Type: dag.State, Args: [3]dag.SDValue{c}, Chain: store})
	}
	n := b.At(a.Apply(built, table.Combine, branch(b.Unary(dag.Abs, dag.I32, b.x)), nil))
	same(t, "branch", []any{n.Op, n.Args[0], n.Chain}, []any{dag.BrCond, b.x, store})

	var again rewriteFunc
	again = func(v dag.SDValue) dag.SDValue { return max(v, a.Apply(built, table.Combine, v, again)) }
	fired = nil
	again(b.Binary(dag.Xor, b.x, b.y))
	same(t, "endless rule", []int{len(fired), a.Depth()}, []int{maxDepth, 0})
}

func TestFindMakesNothing(t *testing.T) {
	built, b := mustBuild(t, "format 1\ncombine it (sub x y) => (add (shl y 3) x)"), newBench()
	var m Matcher
	m.Use(built, &b.Graph, &b.setting)
	variant := &built.Variants[0]
	same(t, "match", m.Match(variant, b.Binary(dag.Sub, b.x, b.y)), true)
	same(t, "absent", m.Find(variant.Result), 0)
	want := b.Binary(dag.Add, b.x, b.WithConst(dag.Shl, b.y, 3))
	same(t, "present", m.Find(variant.Result), want)
}
