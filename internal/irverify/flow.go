package irverify

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
)

func (v *Verifier) buildGraph() *ir.Error {
	f := v.f
	v.graph.Reset(len(f.Blocks))
	for b := range ir.BlockID(len(f.Blocks)) {
		for succs, i := f.Blocks[b].Succs, int32(0); i < succs.Len; i++ {
			s := &f.Succs[succs.Start+i]
			if s.To == 0 {
				return fault(f.Terminator(b).Pos, "a branch cannot lead to the entry block")
			}
			v.graph.AddEdge(int32(b), int32(s.To))
		}
	}
	v.graph.Finish()
	v.graph.Dominators()
	v.edges = append(v.edges[:0], make([]edgeTally, len(f.Blocks))...)
	return nil
}

// uses checks that the operands of the instruction self are defined on every path to it.
// Its block starts at first.
func (v *Verifier) uses(in *ir.Inst, first, self ir.Value) *ir.Error {
	for n := range in.Args.Len {
		arg := v.f.Operands[in.Args.Start+n]
		if arg.IsConst() || uint32(arg-first) < uint32(self-first) {
			continue
		}
		switch home := v.f.Insts[arg].Block; {
		case arg == self:
			return fault(in.Pos, "only a phi can use its own result")
		case home == in.Block && arg > self, home != in.Block && home != 0 && !v.graph.Dominates(int32(home), int32(in.Block)),
			v.isInvoked(arg) && !v.followsReturn(home, in.Block):
			return fault(in.Pos, "the definition of operand %d does not dominate this use", n+1)
		}
	}
	return nil
}

// edgeTally follows the edges from one block into a phi's.
type edgeTally struct {
	unmatched int32
	seen      bool
	value     ir.Value // once seen
	wayIn     uint8    // what followsReturn has found out about the block's invoke
}

// phi checks that in has one value for each edge into its block, available on that edge.
func (v *Verifier) phi(in *ir.Inst) *ir.Error {
	f, preds := v.f, v.graph.Preds(int32(in.Block))
	for _, p := range preds {
		v.edges[p].unmatched++
	}
	for i, arg := range f.Args(in) {
		from := f.Incoming(in, i)
		e, def := &v.edges[from], f.Def(arg)
		switch {
		case def.Type != in.Type:
			return v.cannotTake(in)
		case e.unmatched == 0 && e.seen:
			return fault(in.Pos, "the phi has more values than edges from %s", v.blockName(from))
		case e.unmatched == 0:
			return fault(in.Pos, "the phi has a value for %s, which is not a predecessor", v.blockName(from))
		case e.seen && !v.equal(e.value, arg):
			return fault(in.Pos, "the phi has different values for %s", v.blockName(from))
		case def.Block != 0 && !v.graph.Dominates(int32(def.Block), int32(from)),
			v.isInvoked(arg) && (from != def.Block || f.Successors(from)[0].To != in.Block) && !v.followsReturn(def.Block, from):
			return fault(in.Pos, "the definition of the value for %s does not dominate that block", v.blockName(from))
		}
		e.unmatched, e.seen, e.value = e.unmatched-1, true, arg
	}
	for _, p := range preds {
		if v.edges[p].unmatched != 0 {
			return fault(in.Pos, "the phi lacks a value for the edge from %s", v.blockName(ir.BlockID(p)))
		}
		v.edges[p].seen = false
	}
	return nil
}

func (v *Verifier) blockName(b ir.BlockID) string {
	switch name := v.f.Blocks[b].Name; {
	case len(name) != 0:
		return "block " + strconv.Quote(string(name))
	case b == 0:
		return "the entry block"
	}
	return "a block without a label"
}

// equal reports whether x and y are one value, or constants that are equal without any arithmetic.
func (v *Verifier) equal(x, y ir.Value) bool {
	if x == y || !x.IsConst() || !y.IsConst() {
		return x == y
	}
	f := v.f
	a, b := f.Def(x), f.Def(y)
	switch {
	case a.Op == ir.Aggregate && b.Op != ir.Aggregate:
		return v.filledWith(a, b.Op)
	case b.Op == ir.Aggregate && a.Op != ir.Aggregate:
		return v.filledWith(b, a.Op)
	case a.Op != b.Op || a.Type != b.Type || !slices.EqualFunc(f.Args(a), f.Args(b), v.equal):
		return false
	case a.Op == ir.ShuffleVector:
		return slices.Equal(f.Masks[a.Imm:][:a.Type.Lanes()], f.Masks[b.Imm:][:a.Type.Lanes()])
	}
	return v.compareBits(a, b) == 0
}

// filledWith reports whether the constant c is a long way to write filler: zero, undef or poison.
func (v *Verifier) filledWith(c *ir.Inst, filler ir.Op) bool {
	switch f := v.f; c.Op {
	case ir.Aggregate:
		return !slices.ContainsFunc(f.Args(c), func(x ir.Value) bool { return !v.filledWith(f.Def(x), filler) })
	case ir.ConstInt, ir.ConstFloat:
		return filler == ir.Zero && c.Imm == 0
	case ir.ConstWide:
		return filler == ir.Zero && slices.Max(v.words(c)) == 0
	}
	return c.Op == filler && filler <= ir.Poison
}

func (v *Verifier) words(wide *ir.Inst) []uint64 {
	return v.f.Words[wide.Imm:][:(v.f.Types.Bits(wide.Type)+63)/64]
}

// compareBits orders constants of one operation and type by their immediate bits.
func (v *Verifier) compareBits(a, b *ir.Inst) int {
	if a.Op != ir.ConstWide {
		return cmp.Compare(a.Imm, b.Imm)
	}
	return slices.Compare(v.words(a), v.words(b))
}

func (v *Verifier) switchCases(in *ir.Inst) *ir.Error {
	f, args := v.f, v.f.Args(in)
	key := f.Def(args[0]).Type
	if !key.IsScalarInt() {
		return fault(in.Pos, "switch needs an integer, not %s", f.Types.String(key))
	}
	for _, c := range args[1:] {
		if def := f.Def(c); def.Type != key || def.Op != ir.ConstInt && def.Op != ir.ConstWide {
			return fault(def.Pos, "a case must be a number of type %s", f.Types.String(key))
		}
	}
	v.cases = append(v.cases[:0], args[1:]...)
	slices.SortFunc(v.cases, func(x, y ir.Value) int {
		return cmp.Or(v.compareBits(f.Def(x), f.Def(y)), cmp.Compare(f.Def(x).Pos, f.Def(y).Pos))
	})
	for i := 1; i < len(v.cases); i++ {
		if c := f.Def(v.cases[i]); v.compareBits(f.Def(v.cases[i-1]), c) == 0 {
			return fault(c.Pos, "the switch already has this case")
		}
	}
	return nil
}
