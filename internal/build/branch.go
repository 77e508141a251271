package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// terminator builds the end of an IR block, which may take several machine blocks, and ends the last.
func (b *Builder) terminator(in *ir.Inst) {
	b.indexInputs()
	switch succs := b.f.Successors(b.irBlock); in.Op {
	case ir.Ret:
		if b.protected {
			b.checkCanary()
		}
		b.ret(in)
		b.end()
	case ir.Br, ir.CallBr, ir.Invoke: // it has no labels, or its call is no ordinary one and cannot throw
		b.jump(mir.BlockID(succs[0].To))
	case ir.CondBr:
		prob := float32(0)
		if succs[0].Weight != 0 {
			prob = float32(succs[0].Weight) / (float32(succs[0].Weight) + float32(succs[1].Weight))
		}
		yes, no := mir.BlockID(succs[0].To), mir.BlockID(succs[1].To)
		if p := b.planOf(b.irBlock); p != nil && p.latch == b.irBlock && p.exit != keepsTest {
			b.closeLoop(p, yes, no, prob)
		} else {
			b.branchOn(b.f.Args(in)[0], yes, no, prob)
		}
	case ir.Switch:
		b.lowerSwitch(in)
	case ir.IndirectBr:
		b.indirectBranch(in)
	default:
		if in.Op == ir.Resume {
			b.resume(in)
		}
		b.out.Blocks[b.block].Cold = true
		b.end()
	}
}

// indexInputs tells each successor where its share of the current block's inputs starts.
func (b *Builder) indexInputs() {
	inputs := b.phiInputs(b.irBlock)
	for i := len(inputs) - 1; i >= 0; i-- {
		b.blocks[b.f.Insts[inputs[i].phi].Block].first = int32(i)
	}
}

// addEdge adds a successor to the current block. Its arguments must be passed next.
func (b *Builder) addEdge(to mir.BlockID, prob float32) {
	args := mir.Span{Start: int32(len(b.out.Regs)), Len: b.out.Blocks[to].Params.Len}
	b.out.Edges = append(b.out.Edges, mir.Edge{To: to, Prob: prob, Args: args})
	b.out.Blocks[b.block].Succs.Len++
}

// edge adds a successor to the current block, and passes it the values of its phis.
func (b *Builder) edge(to mir.BlockID, prob float32) {
	if b.addEdge(to, prob); int(to) < len(b.blocks) {
		b.blocks[to].edgesSeen++
	}
	if b.out.Blocks[to].Params.Len == 0 || b.f.Insts[b.f.Blocks[to].Insts.Start].Op != ir.Phi {
		return
	}
	// An edge that closes a cycle comes too late to say anything of the parameters.
	settled := b.blocks[to].begun
	for _, input := range b.phiInputs(b.irBlock)[b.blocks[to].first:] {
		if mir.BlockID(b.f.Insts[input.phi].Block) != to {
			break
		}
		if state := &b.values[input.phi]; state.flags&dead == 0 {
			pieces := b.lanes(input.value)
			if state.shuffle != 0 && b.isShuffledPhi(input.phi) {
				pieces = b.shuffled(&b.f.Insts[state.shuffle], b.definedLanes(input.value))
			}
			b.pass(b.toUnits(b.f.Insts[input.phi].Type, pieces), state.home, settled)
		}
	}
	if p := b.planOf(ir.BlockID(to)); p != nil && p.header == ir.BlockID(to) {
		b.passLoopArgs(p)
	}
}

// pass makes pieces the next arguments of an edge, for the parameters whose exports start at param.
func (b *Builder) pass(pieces []dag.SDValue, param int32, settled bool) {
	for _, v := range pieces {
		t := b.g.TypeOf(v)
		legal, n := b.partsOf(t)
		for i := range n {
			root := pendingRoot{index: int32(len(b.out.Regs)), param: param, isArg: true, settled: settled}
			b.out.Regs = append(b.out.Regs, mir.NoReg)
			if part := b.part(v, legal, i, extensionOf(t)); b.g.At(part).Op != dag.Undef {
				b.addRoot(part, root)
			} else if !settled {
				b.exports[param].Known = dag.Unknown
			}
			param++
		}
	}
}

func (b *Builder) jump(to mir.BlockID) {
	b.edge(to, 1)
	b.end()
}

// branch ends the block with a test. prob is the chance that it holds, or 0 if that is not known.
func (b *Builder) branch(test dag.SDValue, yes, no mir.BlockID, prob float32) {
	if yes == no {
		b.jump(yes)
		return
	}
	b.edge(yes, prob)
	if prob != 0 {
		prob = 1 - prob
	}
	b.edge(no, prob)
	b.effect(dag.SDNode{Op: dag.BrCond, Args: [3]dag.SDValue{test}})
	b.end()
}

// branchOn branches on a truth value. An and or an or of tests becomes a branch on each.
func (b *Builder) branchOn(v ir.Value, yes, no mir.BlockID, prob float32) {
	in := b.f.Def(v)
	if v.IsConst() || b.values[v].flags&splitTest == 0 {
		if prob == 0 {
			prob = b.guess(in)
		}
		b.branch(b.toBool(b.scalar(v)), yes, no, prob)
		return
	}
	// Each half is taken to decide the matter equally often.
	x, y, isOr, _ := b.logicalParts(in)
	second := b.newBlock()
	switch {
	case isOr:
		b.branchOn(x, yes, second, prob/2)
		prob /= 2 - prob
	case prob == 0:
		b.branchOn(x, second, no, 0)
	default:
		b.branchOn(x, second, no, (1+prob)/2)
		prob = 2 * prob / (1 + prob)
	}
	b.begin(second)
	b.branchOn(y, yes, no, prob)
}

// unlikely is the guess for a test that mostly fails. The machine passes weigh it against loops and cold blocks.
const unlikely = 0.375

// guess returns the chance that a test holds: pointers and floats are seldom equal, and integers seldom 0, -1 or negative.
func (b *Builder) guess(in *ir.Inst) float32 {
	holds := func(seldom bool) float32 {
		if seldom {
			return unlikely
		}
		return 1 - unlikely
	}
	args := b.f.Args(in)
	if f := cond.Float(in.Imm); in.Op == ir.FCmp && (f == cond.Equal || f.Invert() == cond.Equal || f == cond.Unordered) {
		return holds(f.Invert() != cond.Equal)
	}
	if in.Op != ir.ICmp {
		return 0
	}
	zero, minusOne := b.isConstInt(args[1], 0), b.isConstInt(args[1], -1)
	switch c := cond.Code(in.Imm); {
	case c.Equality() && (zero || minusOne || b.f.Def(args[0]).Type == ir.Ptr):
		return holds(c == cond.EQ)
	case c == cond.SLT && (zero || b.isConstInt(args[1], 1)), c == cond.SGT && (zero || minusOne):
		return holds(c == cond.SLT)
	}
	return 0
}
