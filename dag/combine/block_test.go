package combine

import (
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// block makes random blocks, in which rules meet each other, shared nodes and memory.
type block struct {
	*instance
	types  []dag.Type
	values []dag.SDValue
}

func (b *block) address() dag.SDValue {
	base := b.graph.Reg(dag.I32, mir.Reg(b.IntN(8)/7), dag.Unknown)
	return b.graph.WithConst(dag.Add, base, int64(b.IntN(10)-2))
}

func (b *block) value(t dag.Type, depth int) dag.SDValue {
	v := b.fresh(t, depth)
	if b.IntN(8) == 0 && len(b.values) > 0 {
		if old := pick(b.Rand, b.values...); b.graph.TypeOf(old) == t {
			return old
		}
	}
	b.values = append(b.values, v)
	return v
}

func (b *block) fresh(t dag.Type, depth int) dag.SDValue {
	g, other := &b.graph, pick(b.Rand, b.types...)
	operand := func(t dag.Type) dag.SDValue {
		if b.IntN(2) == 0 {
			return g.Const(t, b.number(t))
		}
		return b.value(t, depth-1)
	}
	test := func() dag.SDValue {
		return g.SetCC(b.value(other, depth-1), operand(other), cond.EQ+cond.Code(b.IntN(10)))
	}
	switch choice := b.IntN(12); {
	case depth == 0 && choice < 6 && t%8 == 0:
		load := dag.SDNode{Op: dag.Load, Type: t, Args: [3]dag.SDValue{b.address()}, Chain: g.State}
		if t >= dag.I32 {
			load.Op = pick(b.Rand, dag.Load, dag.Load, dag.ZLoad8, dag.ZLoad16, dag.SLoad8, dag.SLoad16)
		}
		return g.Make(&load)
	case depth == 0:
		return g.Reg(t, mir.Reg(2*int(t)+b.IntN(2)), dag.Unknown)
	case choice < 2:
		return g.Unary(pick(b.Rand, dag.ZExt, dag.SExt), t, b.value(other, depth-1))
	case choice < 3:
		return g.Unary(dag.ZExt, t, test())
	case choice < 4:
		return g.Select(test(), operand(t), operand(t))
	case choice < 5:
		return g.WithConst(pick(b.Rand, dag.UDiv, dag.SDiv, dag.URem, dag.SRem), b.value(t, depth-1), max(b.number(t), 1))
	case choice < 8:
		amount := pick(b.Rand, b.IntN(int(t)), b.IntN(int(t))&^7)
		return g.WithConst(pick(b.Rand, dag.Shl, dag.Srl, dag.Sra), b.value(t, depth-1), int64(amount))
	}
	return g.Binary(pick(b.Rand, dag.Add, dag.Sub, dag.Mul, dag.And, dag.And, dag.Or, dag.Xor, dag.Rotl), b.value(t, depth-1), operand(t))
}

func (b *block) build() {
	g := &b.graph
	g.Reset()
	b.values = b.values[:0]
	for range 5 {
		t := pick(b.Rand, b.types...)
		v := b.value(t, b.IntN(5))
		if t%8 != 0 || b.IntN(3) == 0 {
			g.Roots = append(g.Roots, v)
			continue
		}
		store := dag.SDNode{Op: dag.Store, Type: dag.State, Args: [3]dag.SDValue{v, b.address()}, Chain: g.State}
		if t == dag.I32 {
			store.Op = pick(b.Rand, dag.Store, dag.Store8, dag.Store16)
		}
		g.State = g.Make(&store)
	}
	g.Count()
}

func TestRandomBlocks(t *testing.T) {
	t.Parallel()
	b := block{instance: newInstance(Rules(), 1)}
	var c Combiner
	a := patterns.Applier{Graph: &b.graph, Setting: &b.setting}
	for i := range 30 * *numInstances {
		b.types = [][]dag.Type{{1, 8, 16, 32, 64}, {8, 16, 32}, {5, 24, 32, 40}, {32}, {32, 64}}[i%5]
		b.setting = table.Setting{Natives: pick(b.Rand, &noNatives, &allNatives), Late: i%5 >= 3}
		b.build()
		g, machines := &b.graph, []dagtest.Machine{{Seed: uint64(i), Garbage: 1}, {Seed: ^uint64(i), Garbage: 2}}
		original, types := dag.Graph{Nodes: append([]dag.SDNode(nil), g.Nodes...), Roots: append([]dag.SDValue(nil), g.Roots...)}, g.Live
		c.Run(&a, nil)
		for _, m := range machines {
			if err := m.Run(g).Refines(m.Run(&original)); err != nil {
				t.Fatalf("block %d: %v\n%s\nbecame\n%s", i, err, dagtest.Listing(&original), dagtest.Listing(g))
			}
		}
		if b.setting.Late && g.Live&^types&^(dag.SetI32|dag.SetCond) != 0 {
			t.Fatalf("block %d has a new type:\n%s", i, dagtest.Listing(g))
		}
	}
}
