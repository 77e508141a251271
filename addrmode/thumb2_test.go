package addrmode

import (
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

var thumbModes = map[string]func(*dag.Graph, dag.SDValue) (Operand, bool){"imm12": imm12, "imm8": imm8, "soreg": soReg}

// only checks that one mode takes v and the others decline it.
func (g *armGraph) only(t *testing.T, mode string, v dag.SDValue, want Operand) {
	t.Helper()
	want.Kind = mir.KindAddress
	for name, match := range thumbModes {
		if got, ok := match(&g.Graph, v); ok != (name == mode) || ok && got != want {
			t.Fatalf("%s gives %+v and %v, but %s should give %+v", name, got, ok, mode, want)
		}
	}
	if got := Thumb2(&g.Graph, v); want.Ref == 0 {
		g.expect(t, v, got, want)
	} else if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestThumbOffsets(t *testing.T) {
	g, offsets := newARMGraph(), []int64{-1 << 31, 1<<31 - 1}
	for k := int64(-4200); k <= 4200; k++ {
		offsets = append(offsets, k)
	}
	for _, k := range offsets {
		switch v := g.WithConst(dag.Add, g.x, k); {
		case k >= 0 && k <= 4095:
			g.only(t, "imm12", v, Operand{Base: g.x, Offset: k})
		case k >= -255 && k < 0:
			g.only(t, "imm8", v, Operand{Base: g.x, Offset: k})
		default:
			g.only(t, "soreg", v, Operand{Base: g.x, Index: g.Const(dag.I32, k)})
		}
		g.only(t, "imm12", g.WithConst(dag.Add, g.slot(), k), Operand{Ref: g.At(g.slot()).Ref, Offset: k})
	}
}

func TestThumbIndexes(t *testing.T) {
	g := newARMGraph()
	g.only(t, "soreg", g.Binary(dag.Add, g.x, g.y), Operand{Base: g.x, Index: g.y})
	difference := g.Binary(dag.Sub, g.x, g.y)
	g.only(t, "imm12", difference, Operand{Base: difference})
	for op := range armShifts {
		for n := int64(1); n < 32; n++ {
			index := g.WithConst(op, g.y, n)
			for _, v := range []dag.SDValue{g.Binary(dag.Add, g.x, index), g.Binary(dag.Add, index, g.x)} {
				want := Operand{Base: g.At(v).Args[0], Index: g.At(v).Args[1]}
				if op == dag.Shl && n <= 3 {
					want = Operand{Base: g.x, Index: g.y, Shift: mir.LSL | mir.Shift(n)}
				}
				g.only(t, "soreg", v, want)
			}
			difference = g.Binary(dag.Sub, g.x, index)
			g.only(t, "imm12", difference, Operand{Base: difference})
		}
	}
}

// imm12 is what Thumb2 gives where the other two modes decline.
func imm12(g *dag.Graph, v dag.SDValue) (Operand, bool) {
	a := Thumb2(g, v)
	return a, a.Index == 0 && (a.Offset >= 0 || a.Ref != 0)
}
