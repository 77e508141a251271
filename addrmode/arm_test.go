package addrmode

import (
	"math/bits"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// armGraph has two registers to make addresses of.
type armGraph struct {
	dag.Graph
	x, y dag.SDValue
}

func newARMGraph() *armGraph {
	g := &armGraph{}
	g.Reset()
	g.x, g.y = g.Reg(dag.I32, mir.FirstVirtual, dag.Unknown), g.Reg(dag.I32, mir.FirstVirtual+1, dag.Unknown)
	return g
}

func (g *armGraph) slot() dag.SDValue {
	return g.Make(&dag.SDNode{Op: dag.Slot, Type: dag.I32, Ref: mir.MakeRef(mir.RefSlot, 3), Imm: 3})
}

// value computes a node, with a value in each register that no shift leaves alone.
func (g *armGraph) value(v dag.SDValue) uint32 {
	switch n := g.At(v); {
	case v == 0:
		return 0
	case v == g.x:
		return 0x9e3779b9
	case v == g.y:
		return 0xc2b2ae35
	case n.Op == dag.Const:
		return uint32(n.Imm)
	default:
		k, _ := dag.Eval(n.Op, dag.I32, dag.I32, int64(int32(g.value(n.Args[0]))), int64(int32(g.value(n.Args[1]))), 0)
		return uint32(k)
	}
}

// shifted is what the processor makes of an encoded shift, in which an amount of 0 is 32 or RRX unless it is LSL.
func shifted(t *testing.T, x uint32, s mir.Shift) uint32 {
	switch n := s.Amount(); {
	case s.Op() == mir.LSL:
		return x << n
	case n == 0:
		t.Fatalf("the shift %#x has no amount", s)
	case s.Op() == mir.LSR:
		return x >> n
	case s.Op() == mir.ASR:
		return uint32(int32(x) >> n)
	}
	return bits.RotateLeft32(x, -int(s.Amount()))
}

// expect checks that an address is as wanted, and that it computes v.
func (g *armGraph) expect(t *testing.T, v dag.SDValue, got, want Operand) {
	t.Helper()
	if want.Kind = mir.KindAddress; got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	index := shifted(t, g.value(got.Index), got.Shift)
	if got.Shift&mir.Negate != 0 {
		index = -index
	}
	if sum := g.value(got.Base) + index + uint32(got.Offset); sum != g.value(v) {
		t.Fatalf("%+v computes %#x, want %#x", got, sum, g.value(v))
	}
}

var armModes = []struct {
	name        string
	match       func(*dag.Graph, dag.SDValue) Operand
	limit, step int64
	indexed     bool
}{{"AM2", AM2, 4095, 1, true}, {"AM3", AM3, 255, 1, true}, {"AM5", AM5, 1020, 4, false}}

var armShifts = map[dag.Op]mir.Shift{dag.Shl: mir.LSL, dag.Srl: mir.LSR, dag.Sra: mir.ASR, dag.Rotr: mir.ROR}

func TestARMOffsets(t *testing.T) {
	offsets := []int64{-1 << 31, 1<<31 - 1}
	for k := int64(-4200); k <= 4200; k++ {
		offsets = append(offsets, k)
	}
	for _, m := range armModes {
		t.Run(m.name, func(t *testing.T) {
			g := newARMGraph()
			for _, k := range offsets {
				v := g.WithConst(dag.Add, g.x, k)
				want := Operand{Base: v}
				if max(k, -k) <= m.limit && k%m.step == 0 {
					want = Operand{Base: g.x, Offset: k}
				} else if m.indexed {
					want = Operand{Base: g.x, Index: g.Const(dag.I32, k)}
				}
				g.expect(t, v, m.match(&g.Graph, v), want)

				want = Operand{Kind: mir.KindAddress, Ref: g.At(g.slot()).Ref, Offset: k}
				if got := m.match(&g.Graph, g.WithConst(dag.Add, g.slot(), k)); got != want {
					t.Fatalf("a slot plus %d: got %+v", k, got)
				}
			}
		})
	}
}

func TestARMIndexes(t *testing.T) {
	g := newARMGraph()
	for op, sign := range map[dag.Op]mir.Shift{dag.Add: 0, dag.Sub: mir.Negate} {
		v := g.Binary(op, g.x, g.y)
		g.expect(t, v, AM2(&g.Graph, v), Operand{Base: g.x, Index: g.y, Shift: sign})
		g.expect(t, v, AM3(&g.Graph, v), Operand{Base: g.x, Index: g.y, Shift: sign})
		g.expect(t, v, AM5(&g.Graph, v), Operand{Base: v})
		for shiftOp, shift := range armShifts {
			for n := range int64(31) {
				s := g.WithConst(shiftOp, g.y, n+1)
				folded := Operand{Base: g.x, Index: g.y, Shift: sign | shift | mir.Shift(n+1)}
				v = g.Binary(op, g.x, s)
				g.expect(t, v, AM2(&g.Graph, v), folded)
				g.expect(t, v, AM3(&g.Graph, v), Operand{Base: g.x, Index: s, Shift: sign})

				// Only a sum can take its shift from the left.
				if v = g.Binary(op, s, g.x); op == dag.Sub {
					folded = Operand{Base: s, Index: g.x, Shift: sign}
				}
				g.expect(t, v, AM2(&g.Graph, v), folded)
			}
			s := g.Binary(shiftOp, g.y, g.WithConst(dag.And, g.x, 31))
			v = g.Binary(op, g.x, s)
			g.expect(t, v, AM2(&g.Graph, v), Operand{Base: g.x, Index: s, Shift: sign})
		}
	}
}

func TestARMOrIsASumOnlyWithoutCommonBits(t *testing.T) {
	g := newARMGraph()
	base := g.WithConst(dag.Shl, g.x, 3)
	for _, m := range armModes {
		v := g.WithConst(dag.Or, base, 4)
		g.expect(t, v, m.match(&g.Graph, v), Operand{Base: base, Offset: 4})
		v = g.WithConst(dag.Or, base, 8)
		g.expect(t, v, m.match(&g.Graph, v), Operand{Base: v})
	}
}

func TestARMShifted(t *testing.T) {
	for op, shift := range armShifts {
		g := newARMGraph()
		for n := range int64(65) {
			v := g.WithConst(op, g.x, n)
			got, ok := Shifted(&g.Graph, v, true)
			if ok != (n > 0 && n < 32) || ok && (got.Base != g.x || got.Index != 0 || shifted(t, g.value(g.x), got.Shift) != g.value(v)) {
				t.Errorf("%s by %d: got %+v, %t", op, n, got, ok)
			}
		}
		v := g.Binary(op, g.x, g.y)
		for users := 1; users <= 2; users++ {
			g.Roots = append(g.Roots, v)
			g.Count()
			got, ok := Shifted(&g.Graph, v, true)
			if ok != (users == 1) || ok && got != (Operand{Kind: mir.KindShifted, Base: g.x, Index: g.y, Shift: shift}) {
				t.Errorf("%s by a register, with %d users: got %+v, %t", op, users, got, ok)
			}
			if _, ok := Shifted(&g.Graph, v, false); ok {
				t.Errorf("%s by a register was not allowed", op)
			}
		}
	}
}

func TestARMSteps(t *testing.T) {
	g := newARMGraph()
	for k := int64(-257); k <= 257; k++ {
		v := g.Const(dag.I32, k)
		want := Operand{Offset: k}
		if max(k, -k) > 255 {
			want = Operand{Index: v}
		}
		g.expect(t, v, Step(&g.Graph, v, ReachAM3, false), want)
	}
	s := g.WithConst(dag.Sra, g.y, 31)
	v := g.Binary(dag.Sub, g.Const(dag.I32, 0), s)
	g.expect(t, v, Step(&g.Graph, v, ReachAM2, true), Operand{Index: g.y, Shift: mir.Negate | mir.ASR | 31})
	g.expect(t, v, Step(&g.Graph, v, ReachAM3, false), Operand{Index: s, Shift: mir.Negate})
}
