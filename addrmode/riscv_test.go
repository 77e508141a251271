package addrmode

import (
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// riscvGraph makes addresses of one width.
type riscvGraph struct {
	dag.Graph
	t dag.Type
}

var riscvRefs = map[dag.Op]mir.Ref{dag.Slot: mir.MakeRef(mir.RefSlot, 2), dag.Symbol: mir.MakeRef(mir.RefGlobal, 5)}

// leaf empties the graph, and returns a register, or a slot or a symbol that is aligned to 16.
func (g *riscvGraph) leaf(op dag.Op) dag.SDValue {
	if g.Reset(); op == dag.Reg {
		return g.Reg(g.t, mir.FirstVirtual, dag.Unknown)
	}
	return g.Make(&dag.SDNode{Op: op, Type: g.t, Ref: riscvRefs[op], Imm: 4})
}

// check matches v, which has one use besides those of others.
func (g *riscvGraph) check(t *testing.T, v dag.SDValue, want Operand, others ...dag.SDValue) {
	t.Helper()
	g.Roots, want.Kind = append(others, v), mir.KindAddress
	g.Count()
	if got := RISCV(&g.Graph, v); got != want {
		t.Fatalf("%+v is %+v, want %+v", *g.At(v), got, want)
	}
}

func forRISCVWidths(t *testing.T, test func(*testing.T, *riscvGraph)) {
	for _, width := range []dag.Type{dag.I32, dag.I64} {
		t.Run(width.String(), func(t *testing.T) { test(t, &riscvGraph{t: width}) })
	}
}

func TestRISCVOffsets(t *testing.T) {
	forRISCVWidths(t, func(t *testing.T, g *riscvGraph) {
		for k := int64(-4200); k <= 4200; k++ {
			x := g.leaf(dag.Reg)
			if v := g.WithConst(dag.Add, x, k); k >= -2048 && k < 2048 {
				g.check(t, v, Operand{Base: x, Offset: k})
			} else {
				g.check(t, v, Operand{Base: v})
			}
		}
	})
}

func TestRISCVTakesOnlySums(t *testing.T) {
	forRISCVWidths(t, func(t *testing.T, g *riscvGraph) {
		for k := int64(1); k < 64; k++ {
			scaled := g.WithConst(dag.Shl, g.leaf(dag.Reg), 4)
			if v := g.WithConst(dag.Or, scaled, k); k < 16 {
				g.check(t, v, Operand{Base: scaled, Offset: k})
			} else {
				g.check(t, v, Operand{Base: v})
			}
		}
		indexed := g.Binary(dag.Add, g.leaf(dag.Reg), g.Reg(g.t, mir.FirstVirtual+1, dag.Unknown))
		g.check(t, indexed, Operand{Base: indexed})
	})
}

func TestRISCVReferences(t *testing.T) {
	forRISCVWidths(t, func(t *testing.T, g *riscvGraph) {
		for op, ref := range riscvRefs {
			for _, k := range []int64{0, 1, -1, 2047, 2048, -2048, -2049, 1<<24 - 1, 1 - 1<<24} {
				g.check(t, g.WithConst(dag.Add, g.leaf(op), k), Operand{Ref: ref, Offset: k})
			}
			for _, k := range []int64{1 << 24, -1 << 24, 1<<31 - 1, -1 << 31} {
				v := g.WithConst(dag.Add, g.leaf(op), k)
				g.check(t, v, Operand{Base: v})
			}
		}
		entry := g.WithConst(dag.Add, g.leaf(dag.GotSymbol), 8)
		g.check(t, entry, Operand{Base: g.At(entry).Args[0], Offset: 8})
	})
}

// A symbol that something else needs too, or that a loop could keep, stays in a register. A slot never does.
func TestRISCVSharedReferences(t *testing.T) {
	forRISCVWidths(t, func(t *testing.T, g *riscvGraph) {
		for op, ref := range riscvRefs {
			for _, reason := range []string{"base", "sum", "loop"} {
				base := g.leaf(op)
				v, want := g.WithConst(dag.Add, base, 8), Operand{Base: base, Offset: 8}
				if g.InLoop = reason == "loop"; op == dag.Slot {
					want = Operand{Ref: ref, Offset: 8}
				}
				g.check(t, v, want, map[string][]dag.SDValue{"base": {base}, "sum": {v}}[reason]...)
			}
		}
	})
}

// A constant needs no register within 12 bits. Beyond, LUI must be able to make the rest without changing its sign.
func TestRISCVConstants(t *testing.T) {
	forRISCVWidths(t, func(t *testing.T, g *riscvGraph) {
		for _, edge := range []int64{-1 << 31, -2048, 2048, 1<<31 - 2048} {
			for k := edge - 3; k < edge+3; k++ {
				for _, inLoop := range []bool{false, true} {
					g.Reset()
					v, k := g.Const(g.t, k), g.t.Wrap(k)
					upper := (k + 0x800) &^ 0xfff
					if g.InLoop = inLoop; upper == 0 || !inLoop && upper == int64(int32(upper)) && k == int64(int32(k)) {
						g.check(t, v, Operand{Offset: k})
					} else {
						g.check(t, v, Operand{Base: v})
					}
				}
			}
		}
	})
}
