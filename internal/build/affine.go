package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// A term is a function of a loop's invariants and induction variables that grows by the same amount in each trip.
// Its arithmetic wraps and makes no promise, so it is right even after a trip in which the IR's would be poison.
type term struct {
	termShape

	counters uint8 // a bit for each induction variable in it
	size     uint8 // as a tree
	fixed    bool  // it grows by a constant, which is step
	step     int64
	value    ir.Value // of an invariant
}

// termShape is the identity of a term.
type termShape struct {
	op   termOp
	x, y termID
	k    int64
}

type termOp uint8

const (
	constantTerm  termOp = iota // k
	invariantTerm               // the instruction k
	globalTerm                  // the address of the global k
	counterTerm                 // the induction variable k
	sumTerm                     // x + y
	multipleTerm                // x * k
	productTerm                 // x * y, where y does not vary
)

// termID is an index into affineValues.terms.
type termID int32

const (
	zeroTerm termID = 0
	noTerm   termID = -1

	maxTermSize  = 24
	maxLoopTerms = 128
	maxCounters  = 8
)

// affine is a term plus a constant, so that neighbouring addresses have the same term.
type affine struct {
	term   termID
	offset int64
}

var notAffine = affine{term: noTerm}

// counter is an induction variable: a phi to which each trip adds an invariant.
type counter struct {
	phi, start, next ir.Value
	step             affine
}

// affineValues finds the terms of a loop's values.
type affineValues struct {
	terms    []term
	counters []counter

	// Of the loop at hand.
	loop                    int32
	firstTerm, firstCounter int
	varying                 []varyingValue // definitions before their uses
}

type varyingValue struct {
	affine
	value  ir.Value
	needed bool // it is computed even if every address comes from a pointer
	priced bool
}

func (a *affineValues) intern(t term) termID {
	for id := a.firstTerm; id < len(a.terms); id++ {
		if a.terms[id].termShape == t.termShape {
			return termID(id)
		}
	}
	if t.size += a.terms[t.x].size + a.terms[t.y].size + 1; t.size > maxTermSize || len(a.terms)-a.firstTerm >= maxLoopTerms {
		return noTerm
	}
	t.counters |= a.terms[t.x].counters | a.terms[t.y].counters
	t.fixed = t.fixed || t.counters == 0
	a.terms = append(a.terms, t)
	return termID(len(a.terms) - 1)
}

func (a *affineValues) sum(x, y affine) affine {
	switch {
	case x.term == noTerm || y.term == noTerm:
		return notAffine
	case x.term == zeroTerm || y.term == zeroTerm:
		return affine{x.term + y.term, x.offset + y.offset}
	}
	p, q := &a.terms[x.term], &a.terms[y.term]
	t := term{termShape: termShape{op: sumTerm, x: x.term, y: y.term}, fixed: p.fixed && q.fixed, step: p.step + q.step}
	return affine{a.intern(t), x.offset + y.offset}
}

func (a *affineValues) multiple(x affine, k int64) affine {
	if x.term <= zeroTerm || k == 1 {
		return affine{x.term, x.offset * k}
	}
	p := &a.terms[x.term]
	t := term{termShape: termShape{op: multipleTerm, x: x.term, k: k}, fixed: p.fixed, step: p.step * k}
	return affine{a.intern(t), x.offset * k}
}

func (a *affineValues) product(x, y affine) affine {
	if x.term == noTerm || y.term == noTerm {
		return notAffine
	} else if y.term == zeroTerm {
		return a.multiple(x, y.offset)
	}
	p, q := a.whole(x), a.whole(y)
	if p == noTerm || q == noTerm || a.terms[p].counters != 0 && a.terms[q].counters != 0 {
		return notAffine
	} else if a.terms[q].counters != 0 {
		p, q = q, p
	}
	return affine{term: a.intern(term{termShape: termShape{op: productTerm, x: p, y: q}})}
}

// whole returns one term for a term and its constant.
func (a *affineValues) whole(x affine) termID {
	if x.offset == 0 {
		return x.term
	}
	return a.sum(affine{term: x.term}, affine{term: a.intern(term{termShape: termShape{k: x.offset}})}).term
}

func (b *Builder) isWord(t ir.Type) bool {
	return t == ir.Ptr || t.IsScalarInt() && dag.Type(t.IntBits()) == b.Word
}

func (b *Builder) isInvariant(v ir.Value) bool {
	return v.IsConst() || b.flow.LoopOf(int32(b.f.Insts[v].Block)) != b.strength.loop
}

// varyingOf returns what is known of a value of the loop at hand, or nil if it is not affine.
func (b *Builder) varyingOf(v ir.Value) *varyingValue {
	if b.isInvariant(v) || b.values[v].flags&isAffine == 0 {
		return nil
	}
	return &b.strength.varying[b.values[v].first]
}

func (b *Builder) addVarying(v ir.Value, x affine) {
	if s := &b.strength; x.term != noTerm {
		b.values[v].flags |= isAffine
		b.values[v].first, s.varying = int32(len(s.varying)), append(s.varying, varyingValue{affine: x, value: v})
	}
}

// affineOf describes an operand of an instruction in the loop. An invariant stands for its value as a signed word.
func (b *Builder) affineOf(v ir.Value) affine {
	s, in := &b.strength, b.f.Def(v)
	switch {
	case in.Op == ir.ConstInt:
		return affine{offset: in.Imm}
	case in.Op == ir.GlobalAddr && b.f.Module.Globals[in.Imm].TLS == ir.NotThreadLocal:
		return affine{term: s.intern(term{termShape: termShape{op: globalTerm, k: in.Imm}, value: v})}
	case v.IsConst():
		if in.Op == ir.GEP && in.Args.Len == 1 && b.f.Def(b.f.Args(in)[0]).Op == ir.GlobalAddr {
			return b.affineOperation(in)
		}
	case b.isInvariant(v):
		if in.Type == ir.Ptr || dag.Type(in.Type.IntBits()) <= b.Word {
			return affine{term: s.intern(term{termShape: termShape{op: invariantTerm, k: int64(v)}, value: v})}
		}
	case b.values[v].flags&isAffine != 0 && b.isWord(in.Type):
		return b.varyingOf(v).affine
	}
	return notAffine
}

// affineOperation describes an instruction whose result is a word.
func (b *Builder) affineOperation(in *ir.Inst) affine {
	s, args := &b.strength, b.f.Args(in)
	switch {
	case in.Op == ir.GEP:
		x := b.affineOf(args[0])
		for i := 1; i < len(args) && x.term != noTerm; i += 2 {
			x = s.sum(x, s.multiple(b.affineOf(args[i]), b.f.Def(args[i+1]).Imm))
		}
		return affine{x.term, x.offset + in.Imm}
	case in.Op == ir.Add, in.Op == ir.Or && in.Flags&ir.Disjoint != 0:
		return s.sum(b.affineOf(args[0]), b.affineOf(args[1]))
	case in.Op == ir.Sub:
		return s.sum(b.affineOf(args[0]), s.multiple(b.affineOf(args[1]), -1))
	case in.Op == ir.Xor && b.isConstInt(args[1], -1):
		return s.sum(s.multiple(b.affineOf(args[0]), -1), affine{offset: -1})
	case in.Op == ir.Mul:
		return s.product(b.affineOf(args[0]), b.affineOf(args[1]))
	case in.Op == ir.Shl:
		if by := b.f.Def(args[1]); by.Op == ir.ConstInt && uint64(by.Imm) < uint64(b.Word) {
			return s.multiple(b.affineOf(args[0]), 1<<by.Imm)
		}
	}
	return notAffine
}

// stepOf returns what next adds to phi.
func (b *Builder) stepOf(phi, next ir.Value) affine {
	const maxLinks = 8
	s, step := &b.strength, affine{}
	for range maxLinks {
		if next == phi {
			return step
		} else if b.isInvariant(next) {
			break
		}
		in := &b.f.Insts[next]
		switch args := b.f.Args(in); {
		case in.Op == ir.Add && b.isInvariant(args[1]):
			step = s.sum(step, b.affineOf(args[1]))
		case in.Op == ir.GEP && len(args) == 1:
			step.offset += in.Imm
		case in.Op == ir.GEP && len(args) == 3 && b.isInvariant(args[1]):
			step = s.sum(step, s.multiple(b.affineOf(args[1]), b.f.Def(args[2]).Imm))
			step.offset += in.Imm
		default:
			return notAffine
		}
		next = b.f.Args(in)[0]
	}
	return notAffine
}

// findCounters enters the induction variables among a header's phis.
func (b *Builder) findCounters(header, latch ir.BlockID) {
	s := &b.strength
	for v := ir.Value(b.f.Blocks[header].Insts.Start); b.f.Insts[v].Op == ir.Phi && len(s.counters)-s.firstCounter < maxCounters; v++ {
		phi := &b.f.Insts[v]
		if b.values[v].flags&dead != 0 || phi.Args.Len != 2 || !b.isWord(phi.Type) && phi.Type != ir.I32 {
			continue
		}
		c := counter{phi: v, start: b.f.Args(phi)[0], next: b.f.Args(phi)[1]}
		if b.f.Incoming(phi, 0) == latch {
			c.start, c.next = c.next, c.start
		}
		if c.step = b.stepOf(v, c.next); c.step.term == noTerm || b.f.Def(c.start).Op == ir.Undef {
			continue
		}
		t := term{termShape: termShape{op: counterTerm, k: int64(len(s.counters))}, counters: 1 << (len(s.counters) - s.firstCounter)}
		t.fixed, t.step, s.counters = c.step.term == zeroTerm, c.step.offset, append(s.counters, c)
		b.addVarying(v, affine{term: s.intern(t)})
	}
}

// findAffine enters an instruction of the loop if it is affine. Below a word's width that is only a counter plus a constant.
func (b *Builder) findAffine(v ir.Value, in *ir.Inst) {
	if b.isWord(in.Type) {
		b.addVarying(v, b.affineOperation(in))
	} else if args := b.f.Args(in); in.Type == ir.I32 && (in.Op == ir.Trunc || in.Op == ir.Add && b.f.Def(args[1]).Op == ir.ConstInt) {
		if x := b.varyingOf(args[0]); x != nil && in.Op == ir.Trunc {
			b.addVarying(v, x.affine)
		} else if x != nil {
			b.addVarying(v, affine{x.term, x.offset + b.f.Def(args[1]).Imm})
		}
	}
}

// firstValue builds what x is in the first trip. It belongs in the block that enters the loop, as does growth.
func (b *Builder) firstValue(x affine) dag.SDValue {
	g, t := b.g, &b.strength.terms[x.term]
	var v dag.SDValue
	switch t.op {
	case constantTerm:
		v = g.Const(b.Word, t.k)
	case invariantTerm, globalTerm:
		v = g.Unary(dag.SExt, b.Word, b.scalar(t.value))
	case counterTerm:
		v = g.Unary(dag.SExt, b.Word, b.scalar(b.strength.counters[t.k].start))
	case sumTerm:
		v = g.Binary(dag.Add, b.firstValue(affine{term: t.x}), b.firstValue(affine{term: t.y}))
	case multipleTerm:
		v = g.WithConst(dag.Mul, b.firstValue(affine{term: t.x}), t.k)
	case productTerm:
		v = g.Binary(dag.Mul, b.firstValue(affine{term: t.x}), b.firstValue(affine{term: t.y}))
	}
	return b.offset(v, x.offset)
}

// growth builds what each trip adds to a term.
func (b *Builder) growth(id termID) dag.SDValue {
	switch g, t := b.g, &b.strength.terms[id]; {
	case t.fixed:
		return g.Const(b.Word, t.step)
	case t.op == counterTerm:
		return b.firstValue(b.strength.counters[t.k].step)
	case t.op == sumTerm:
		return g.Binary(dag.Add, b.growth(t.x), b.growth(t.y))
	case t.op == multipleTerm:
		return g.WithConst(dag.Mul, b.growth(t.x), t.k)
	default:
		return g.Binary(dag.Mul, b.growth(t.x), b.firstValue(affine{term: t.y}))
	}
}
