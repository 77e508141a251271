package dag

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// grower adds random nodes to a graph, and keeps the value of each for one choice of registers.
type grower struct {
	*rand.Rand
	g      Graph
	widths []Type
	values []SDValue // that are defined
	regs   []int64
}

// eval returns the value of v, and false if it is poison. The new bits of an AnyExt are zeros.
func (gr *grower) eval(v SDValue) (int64, bool) {
	switch n := gr.g.At(v); n.Op {
	case NoOp, Const:
		return n.Imm, true
	case Reg:
		return gr.regs[n.Imm], true
	case Undef:
		return 0, false
	default:
		return gr.evalNode(n)
	}
}

func (gr *grower) evalNode(n *SDNode) (int64, bool) {
	var args [3]int64
	for i, arg := range n.Args {
		var defined bool
		if args[i], defined = gr.eval(arg); !defined {
			return 0, false
		}
	}
	return Eval(n.Op, n.Type, gr.g.TypeOf(n.Args[0]), args[0], args[1], args[2])
}

func (gr *grower) operand(t Type) SDValue {
	for range 8 {
		if len(gr.values) > 0 {
			if v := gr.values[gr.IntN(len(gr.values))]; gr.g.TypeOf(v) == t && gr.IntN(3) != 0 {
				return v
			}
		}
	}
	k := randomNumber(gr.Rand, t)
	if gr.IntN(2) == 0 {
		return gr.g.Const(t, k)
	}
	known, told := knownConst(t, k), uint64(randomNumber(gr.Rand, t))
	gr.regs = append(gr.regs, k)
	return gr.g.Reg(t, mir.Reg(len(gr.regs)-1), Known{known.Zeros & told, known.Ones & told, uint8(1 + gr.IntN(int(known.Signs)))})
}

func (gr *grower) node() SDNode {
	n := SDNode{Op: Add + Op(gr.IntN(int(Part-Add)))}
	types := map[byte]Type{'i': gr.widths[gr.IntN(3)], 'j': gr.widths[gr.IntN(3)], 'b': Bool}
	switch n.Op {
	case AnyExt: // its new bits have no one value
		n.Op = Trunc
		fallthrough
	case Trunc:
		types['i'], types['j'] = min(types['i'], types['j']), max(types['i'], types['j'])
	case Pair:
		types['j'], types['l'], types['i'] = min(types['j'], 32), 8, min(types['j'], 32)+8
	case BSwap:
		types['i'] = (types['i'] + 15) &^ 15
	}
	types['t'] = types['i']
	signature := n.Op.Info().Signature
	n.Type = types[signature[0]]
	for i, letter := range []byte(signature[1:]) {
		if letter == 'c' {
			n.Args[i] = gr.g.Const(Cond, int64(cond.EQ)+int64(gr.IntN(10)))
		} else if n.Args[i] = gr.operand(types[letter]); letter == 'b' && i == 2 {
			n.Args[i] = gr.g.WithConst(And, n.Args[i], 1)
		}
	}
	return n
}

func TestFoldingAndKnownBitsAgreeWithEval(t *testing.T) {
	gr := grower{Rand: rand.New(rand.NewPCG(2, 2))}
	folded := 0
	for range 30_000 {
		gr.g.Reset()
		gr.values, gr.regs, gr.widths = gr.values[:0], gr.regs[:0], gr.widths[:0]
		for range 3 {
			gr.widths = append(gr.widths, testWidths[gr.IntN(len(testWidths))])
		}
		for range 10 {
			n := gr.node()
			want, defined := gr.evalNode(&n)
			scratch := n
			v := gr.g.Make(&scratch)
			if !defined {
				continue
			}
			made := gr.g.At(v)
			if got, ok := gr.eval(v); !ok || got != want || made.Type != n.Type {
				t.Fatalf("%+v is %d, but became %+v, which is %d, in %+v", n, want, *made, got, gr.g.Nodes)
			}
			signs := bits.LeadingZeros64(uint64(want^want>>63)) - (64 - int(n.Type))
			if made.Zeros&uint64(want) != 0 || made.Ones&^uint64(want) != 0 || (made.Zeros|made.Ones)&^n.Type.Mask() != 0 ||
				made.Signs == 0 || int(made.Signs) > signs {
				t.Fatalf("%v is %#x, but %#x is known, in %+v", made.Op, want, made.Known, gr.g.Nodes)
			}
			folded += int(truth(made.Op != n.Op))
			gr.values = append(gr.values, v)
		}
	}
	if folded < 10_000 {
		t.Errorf("only %d nodes were folded", folded)
	}
}

func TestFolds(t *testing.T) {
	var g Graph
	g.Reset()
	x, y, small := g.Reg(I32, 1, Unknown), g.Reg(I32, 2, Unknown), g.Reg(I32, 3, Known{Zeros: 0xffffff00, Signs: 24})
	one, undef, low := g.Const(I32, 1), g.Undef(I32), g.Unary(Trunc, I8, x)
	triple, wide := g.Join(96, []SDValue{x, y, small}), g.WideConst(128, []uint64{1, 7 << 32})
	for name, c := range map[string][2]SDValue{
		"constant second":     {g.Binary(Add, one, x), g.Binary(Add, x, one)},
		"swapped comparison":  {g.SetCC(one, x, cond.SLT), g.SetCC(x, one, cond.SGT)},
		"swapped float test":  {g.FSetCC(g.Const(F32, 0), g.Undef(F32), cond.Equal), one},
		"needless mask":       {g.WithConst(And, small, 0xfff), small},
		"all bits known":      {g.WithConst(Srl, small, 8), g.Const(I32, 0)},
		"shift too far":       {g.WithConst(Shl, x, 32), undef},
		"undef in a sum":      {g.Binary(Add, x, undef), undef},
		"undef in an or":      {g.Binary(Or, x, undef), x},
		"frozen undef":        {g.Unary(Freeze, I32, undef), g.Const(I32, 0)},
		"no carry":            {g.Node(AddC, I32, x, y, g.Const(Bool, 0)), g.Binary(Add, x, y)},
		"zext of trunc":       {g.Unary(ZExt, I32, g.Unary(Trunc, I8, small)), small},
		"anyext of trunc":     {g.Unary(AnyExt, I32, low), x},
		"zext that truncates": {g.Unary(ZExt, I8, x), low},
		"trunc that extends":  {g.Unary(Trunc, I64, x), g.Unary(AnyExt, I64, x)},
		"bitcast and back":    {g.Unary(Bitcast, I32, g.Unary(Bitcast, F32, x)), x},
		"first part":          {g.Part(I32, triple, 0), x},
		"middle part":         {g.Part(I32, triple, 1), y},
		"last part":           {g.Part(I32, triple, 2), small},
		"part of a constant":  {g.Part(I32, wide, 3), g.Const(I32, 7)},
		"part of a sign":      {g.Part(I32, g.Const(128, -2), 3), g.Const(I32, -1)},
		"small wide constant": {g.WideConst(65, []uint64{1<<64 - 5, 1}), g.Const(65, -5)},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %+v, want %+v", name, *g.At(c[0]), *g.At(c[1]))
		}
	}
	if v := g.Unary(ZExt, 128, g.Const(I64, -1)); g.At(v).Op == Const {
		t.Errorf("2^64 - 1 became the constant %d", g.At(v).Imm)
	}
}

func TestMayBePoison(t *testing.T) {
	var g Graph
	g.Reset()
	x := g.Reg(I32, 1, Unknown)
	safe := g.Unary(Freeze, I32, x)
	deep := safe
	for range poisonDepth + 1 {
		deep = g.Binary(Mul, deep, safe)
	}
	for name, c := range map[string]struct {
		v    SDValue
		want bool
	}{
		"constant":       {g.Const(I32, 1), false},
		"freeze":         {safe, false},
		"sum":            {g.WithConst(Add, safe, 1), false},
		"constant shift": {g.WithConst(Shl, safe, 3), false},
		"register":       {x, true},
		"undef":          {g.Undef(I32), true},
		"second operand": {g.Binary(Add, safe, x), true},
		"third operand":  {g.Select(safe, safe, x), true},
		"variable shift": {g.Binary(Shl, safe, safe), true},
		"promise":        {g.Make(&SDNode{Op: Add, Type: I32, Promises: NSW, Args: [3]SDValue{safe, safe}}), true},
		"anyext":         {g.Unary(AnyExt, I64, safe), true},
		"load":           {g.Make(&SDNode{Op: Load, Type: I32, Chain: EntryState, Args: [3]SDValue{safe}}), true},
		"too deep":       {deep, true},
	} {
		if got := g.MayBePoison(c.v); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
		if kept := g.Unary(Freeze, g.TypeOf(c.v), c.v) != c.v; kept != c.want {
			t.Errorf("%s: a freeze changes it: %v", name, kept)
		}
	}
}
