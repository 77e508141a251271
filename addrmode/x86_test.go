package addrmode

import (
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// x86Sums makes the values that addresses are made of, and evaluates them.
type x86Sums struct {
	*rand.Rand
	g dag.Graph
	t dag.Type
}

var (
	x86Symbol    = mir.MakeRef(mir.RefGlobal, 1)
	x86Slot      = mir.MakeRef(mir.RefSlot, 1)
	x86Constants = []int64{1, -1, 3, 8, 100, 1<<24 - 1, 1 << 24, -1 << 24, 1<<31 - 1, -1 << 31, 1 << 31, 1 << 61, -1 << 63}
)

func (s *x86Sums) reg(i int) dag.SDValue {
	return s.g.Reg(s.t, mir.FirstVirtual+mir.Reg(i), dag.Unknown)
}

func (s *x86Sums) ref(op dag.Op, ref mir.Ref) dag.SDValue {
	return s.g.Make(&dag.SDNode{Op: op, Type: s.t, Ref: ref, Imm: 4})
}

func (s *x86Sums) random(depth int) dag.SDValue {
	switch choice := s.IntN(11); {
	case depth > 0 && choice < 5:
		return s.g.Binary([]dag.Op{dag.Add, dag.Add, dag.Add, dag.Or, dag.Sub}[choice], s.random(depth-1), s.random(depth-1))
	case depth > 0 && choice < 7:
		return s.g.WithConst(dag.Shl, s.random(depth-1), s.Int64N(5))
	case depth > 0 && choice < 8:
		return s.g.WithConst(dag.Mul, s.random(depth-1), s.Int64N(10))
	}
	switch choice := s.IntN(8); {
	case choice == 0 && s.t == dag.I64:
		return s.ref(dag.Symbol, x86Symbol)
	case choice == 1 && s.t == dag.I64:
		return s.ref(dag.Slot, x86Slot)
	case choice < 5:
		return s.g.Const(s.t, x86Constants[s.IntN(len(x86Constants))])
	}
	return s.reg(s.IntN(3))
}

// evaluate returns the value of each node, and the address of each Ref. Both are 0 for none.
func (s *x86Sums) evaluate() ([]int64, map[mir.Ref]int64) {
	values, refs := make([]int64, len(s.g.Nodes)), map[mir.Ref]int64{x86Symbol: s.Int64() << 4, x86Slot: s.Int64() << 4}
	for v := dag.EntryState + 1; int(v) < len(values); v++ {
		switch n := s.g.At(v); n.Op {
		case dag.Const:
			values[v] = n.Imm
		case dag.Reg:
			values[v] = s.t.Wrap(int64(s.Uint64()))
		case dag.Symbol, dag.Slot:
			values[v] = refs[n.Ref]
		default:
			values[v], _ = dag.Eval(n.Op, s.t, s.t, values[n.Args[0]], values[n.Args[1]], 0)
		}
	}
	return values, refs
}

func TestX86ComputesItsValue(t *testing.T) {
	s := &x86Sums{Rand: rand.New(rand.NewPCG(1, 2))}
	for i := range 40000 {
		s.g.Reset()
		s.t = []dag.Type{dag.I64, dag.I64, dag.I32}[i%3]
		v, pic := s.random(4), i%2 == 0
		a := X86(&s.g, v, pic)
		values, refs := s.evaluate()
		switch got := s.t.Wrap(values[a.Base] + values[a.Index]<<a.Shift + refs[a.Ref] + a.Offset); {
		case got != values[v]:
			t.Fatalf("case %d: %+v is %#x, want %#x", i, a, got, values[v])
		case a.Shift > 3 || a.Offset != int64(int32(a.Offset)):
			t.Fatalf("case %d: %+v cannot be encoded", i, a)
		case a.Ref != 0 && (a.Offset >= 1<<24 || a.Offset <= -1<<24):
			t.Fatalf("case %d: %+v is too far from its symbol", i, a)
		case a.Ref == x86Slot && a.Base != 0, a.Ref == x86Symbol && pic && a.Base|a.Index != 0:
			t.Fatalf("case %d: %+v has a register too many", i, a)
		}
	}
}

func TestX86UsesEveryPart(t *testing.T) {
	s := &x86Sums{t: dag.I64}
	g := &s.g
	g.Reset()
	x, y, symbol := s.reg(0), s.reg(1), s.ref(dag.Symbol, x86Symbol)
	element := g.WithConst(dag.Shl, g.WithConst(dag.Add, y, 2), 3)
	for name, c := range map[string]struct {
		v    dag.SDValue
		pic  bool
		want Operand
	}{
		"x + (y+2)*8":  {g.Binary(dag.Add, x, element), false, Operand{Base: x, Index: y, Shift: 3, Offset: 16}},
		"x*9":          {g.WithConst(dag.Mul, x, 9), false, Operand{Base: x, Index: x, Shift: 3}},
		"x*2":          {g.WithConst(dag.Shl, x, 1), false, Operand{Base: x, Index: x}},
		"x*4 | 3":      {g.WithConst(dag.Or, g.WithConst(dag.Shl, x, 2), 3), false, Operand{Index: x, Shift: 2, Offset: 3}},
		"array":        {g.Binary(dag.Add, symbol, element), false, Operand{Ref: x86Symbol, Index: y, Shift: 3, Offset: 16}},
		"array in PIC": {g.Binary(dag.Add, symbol, element), true, Operand{Base: symbol, Index: y, Shift: 3, Offset: 16}},
		"field in PIC": {g.WithConst(dag.Add, symbol, 4), true, Operand{Ref: x86Symbol, Offset: 4}},
		"slot + x":     {g.Binary(dag.Add, x, s.ref(dag.Slot, x86Slot)), true, Operand{Ref: x86Slot, Index: x}},
	} {
		if c.want.Kind = mir.KindAddress; X86(g, c.v, c.pic) != c.want {
			t.Errorf("%s: got %+v, want %+v", name, X86(g, c.v, c.pic), c.want)
		}
	}
}
