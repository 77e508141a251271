package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// What strength reduction planned is built here. What is computed before a loop and does not change is a
// parameter too, since one IR branch may become several edges into the loop. If there is one, the machine passes remove it.

// planOf returns the plan of the loop that a block begins or closes, or nil.
func (b *Builder) planOf(block ir.BlockID) *loopPlan {
	if i := b.blocks[block].plan; i != 0 {
		return &b.strength.plans[i-1]
	}
	return nil
}

// exitType is the type of the parameter for a loop's test.
func (b *Builder) exitType(p *loopPlan) dag.Type {
	if p.exit == countsDown {
		return b.scalarType(b.f.Def(p.limit).Type)
	}
	return b.Word
}

func (b *Builder) makeLoopParams(p *loopPlan) {
	add := func(t dag.Type) int32 {
		reg := b.selector.NewReg(t)
		b.exports, b.out.Regs = append(b.exports, export{reg, dag.Unknown}), append(b.out.Regs, reg)
		b.out.Blocks[p.header].Params.Len++
		return int32(len(b.exports) - 1)
	}
	for i := range b.strength.pointersOf(p) {
		if q := &b.strength.pointersOf(p)[i]; q.chosen {
			if q.export = add(b.Word); !b.strength.terms[q.term].fixed {
				add(b.Word)
			}
		}
	}
	if p.exit != keepsTest {
		p.export = add(b.exitType(p))
	}
}

func (b *Builder) loopParam(t dag.Type, export int32) dag.SDValue {
	return b.importPart(t, &b.exports[export])
}

// steppedAddress builds an address that a pointer stands for.
func (b *Builder) steppedAddress(state *valueState) dag.SDValue {
	a := b.strength.addresses[state.home]
	q := &b.strength.pointers[a.pointer]
	base := b.loopParam(b.Word, q.export)
	if q.scale != 0 {
		base = b.indexed(base, b.scalar(b.strength.counters[q.index].phi), q.scale)
	}
	return b.offset(base, a.offset)
}

// nextPointer builds a pointer's value in the next trip.
func (b *Builder) nextPointer(q *loopPointer) dag.SDValue {
	switch t := &b.strength.terms[q.term]; {
	case !q.chosen:
		return b.scalar(b.strength.counters[t.k].next)
	case q.scale != 0:
		return b.loopParam(b.Word, q.export)
	case t.fixed:
		return b.offset(b.loopParam(b.Word, q.export), t.step)
	}
	return b.g.Binary(dag.Add, b.loopParam(b.Word, q.export), b.loopParam(b.Word, q.export+1))
}

// stride is the size of the tested counter's step.
func (b *Builder) stride(p *loopPlan) int64 {
	step := b.strength.terms[p.tested.term].step
	return max(step, -step)
}

func (b *Builder) nextCount(p *loopPlan) dag.SDValue {
	return b.offset(b.loopParam(b.exitType(p), p.export), -b.stride(p))
}

// firstForExit builds the count for the first trip, or the pointer's value after the last.
func (b *Builder) firstForExit(p *loopPlan) dag.SDValue {
	g, s, limit := b.g, &b.strength, b.scalar(p.limit)
	from, to := g.Unary(dag.Trunc, g.TypeOf(limit), b.firstValue(p.tested)), limit
	if s.terms[p.tested.term].step < 0 {
		from, to = to, from
	}
	distance := g.Binary(dag.Sub, to, from)
	if p.exit == countsDown {
		return b.offset(distance, b.stride(p))
	}
	q := &s.pointers[p.pointer]
	start, step := q.affine, s.terms[q.term].step
	if !q.chosen {
		start.offset = 0
	}
	span := g.WithConst(dag.Mul, b.offset(g.Unary(dag.ZExt, b.Word, distance), b.stride(p)), step/b.stride(p))
	return g.Binary(dag.Add, b.firstValue(start), span)
}

// passLoopArgs ends the arguments of an edge to a loop's header.
func (b *Builder) passLoopArgs(p *loopPlan) {
	pass := func(v dag.SDValue, export int32) { b.pass(b.one(v), export, true) }
	entering := b.irBlock != p.latch
	for i := range b.strength.pointersOf(p) {
		switch q := &b.strength.pointersOf(p)[i]; {
		case !q.chosen:
		case entering && q.scale != 0:
			start := b.scalar(b.strength.counters[q.index].start)
			pass(b.g.Binary(dag.Sub, b.firstValue(q.affine), b.g.WithConst(dag.Mul, start, q.scale)), q.export)
		case entering:
			if pass(b.firstValue(q.affine), q.export); !b.strength.terms[q.term].fixed {
				pass(b.growth(q.term), q.export+1)
			}
		default:
			if pass(b.nextPointer(q), q.export); !b.strength.terms[q.term].fixed {
				pass(b.loopParam(b.Word, q.export+1), q.export+1)
			}
		}
	}
	switch {
	case p.exit == keepsTest:
	case entering:
		pass(b.firstForExit(p), p.export)
	case p.exit == countsDown:
		pass(b.nextCount(p), p.export)
	default:
		pass(b.loopParam(b.Word, p.export), p.export)
	}
}

// closeLoop ends a latch with the test that replaces its own.
func (b *Builder) closeLoop(p *loopPlan, yes, no mir.BlockID, prob float32) {
	code := cond.Code(b.f.Insts[p.test].Imm)
	if prob == 0 {
		prob = b.guess(&b.f.Insts[p.test])
	}
	if p.exit == countsDown {
		b.branch(b.g.SetCC(b.nextCount(p), b.g.Const(b.exitType(p), 0), code), yes, no, prob)
		return
	}
	b.branch(b.g.SetCC(b.nextPointer(&b.strength.pointers[p.pointer]), b.loopParam(b.Word, p.export), code), yes, no, prob)
}
