package arm

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/shuffle"
)

// plan is a way to do a shuffle of whole registers. Its cost counts instructions, and a literal as half of one.
type plan struct {
	kind  planKind
	cost  int
	steps [3]step        // the last, and then those that make its two operands
	base  shuffle.Source // the operand into which lanes are moved
}

type planKind uint8

const (
	oneStep planKind = iota
	sequence
	laneMoves
	lookUp // VTBL; or for a Q register, each half by a plan of its own
	blend
)

const (
	instructionCost = 2
	lookUpCost      = 2*instructionCost + 1
	blendCost       = 3*instructionCost + 2
)

func (p *plan) consider(other plan) {
	if other.cost < p.cost {
		*p = other
	}
}

func lowerShuffle(g *dag.Graph, v dag.SDValue) dag.SDValue {
	n, m := *g.At(v), laned{Mask: shuffle.Of(g, v)}.widest()
	x, y := n.Args[0], n.Args[1]
	if n.Type.Bits() == 64 {
		p := planFor(&m, lookUpCost)
		return g.As(n.Type, p.build(g, &m, x, y))
	}
	// An operand that is made of halves may as well stay so.
	joining := 0
	for _, operand := range [...]dag.SDValue{x, y} {
		if pair := g.At(operand); pair.Op == dag.Pair {
			joining++
		}
	}
	p := planFor(&m, 2*lookUpCost)
	if p.cost > instructionCost || joining > 0 && p.steps[0].kind != repeat {
		halves := [2]half{planHalf(&m, 0), planHalf(&m, 1)}
		if cost := costOfHalves(&halves); p.kind == lookUp || cost < p.cost+joining*instructionCost {
			return g.Node(dag.Pair, n.Type, halves[0].build(g, x, y), halves[1].build(g, x, y), 0)
		}
	}
	return g.As(n.Type, p.build(g, &m, x, y))
}

// planFor returns the cheapest plan, which is a look-up if no other costs less than limit.
func planFor(m *laned, limit int) plan {
	if s := single(m); s.kind != noStep {
		return plan{kind: oneStep, cost: instructionCost * s.cost(), steps: [3]step{s}}
	}
	best := plan{kind: lookUp, cost: limit}
	if m.lane == 2 {
		for base := range shuffle.Y + 1 {
			moves := plan{kind: laneMoves, base: base}
			for i := range m.Lanes {
				if !isInPlace(m, i, base) {
					moves.cost += instructionCost
				}
			}
			best.consider(moves)
		}
	}
	if m.Lanes == 4 && best.cost > 2*instructionCost {
		for i := range lastSteps {
			last := laned{shuffle.Mask{Lanes: 4}, m.lane}
			copy(last.From[:], lastSteps[i][:])
			best.consider(planSequence(m, &last))
		}
	} else if m.Lanes<<m.lane == 16 {
		best.consider(planSequence(m, &laned{shuffle.New(m.Lanes, func(i int) int { return i ^ m.Lanes/2 }), m.lane}))
	}
	if m.Lanes<<m.lane == 16 && m.IsBlend() {
		best.consider(plan{kind: blend, cost: blendCost})
	}
	return best
}

func isInPlace(m *laned, i int, base shuffle.Source) bool {
	return m.At(i) == shuffle.Any || m.At(i) == i+int(base)*m.Lanes
}

// lastSteps has the masks of four lanes with which a sequence can end.
var lastSteps = [...][4]int8{
	{1, 0, 3, 2}, {1, 2, 3, 0}, {2, 3, 0, 1}, {3, 0, 1, 2}, {1, 2, 3, 4}, {2, 3, 4, 5}, {3, 4, 5, 6},
	{0, 4, 2, 6}, {1, 5, 3, 7}, {0, 2, 4, 6}, {1, 3, 5, 7}, {0, 4, 1, 5}, {2, 6, 3, 7},
}

// planSequence returns the plan that makes each operand of a last step by one step.
func planSequence(m, last *laned) plan {
	p := plan{kind: sequence}
	x, y := m.Before(&last.Mask)
	for i, mask := range [...]*shuffle.Mask{&x, &y, &last.Mask} {
		wide := laned{*mask, m.lane}.widest()
		s := single(&wide)
		if p.steps[(i+1)%3], p.cost = s, p.cost+instructionCost*s.cost(); s.kind == noStep {
			break
		}
		// What it overwrites is likely to be needed again.
		if s.overwrites() && i < 2 {
			p.cost++
		}
	}
	return p
}

func (p *plan) build(g *dag.Graph, m *laned, x, y dag.SDValue) dag.SDValue {
	t := g.TypeOf(x).WithLanes(dag.I8)
	switch p.kind {
	case oneStep:
		return p.steps[0].build(g, x, y)
	case sequence:
		return p.steps[0].build(g, p.steps[1].build(g, x, y), p.steps[2].build(g, x, y))
	case laneMoves:
		// As floats, the lanes are registers.
		floats := t.WithLanes(dag.F32)
		operands := [...]dag.SDValue{g.As(floats, x), g.As(floats, y)}
		v := operands[p.base]
		for i := range m.Lanes {
			if !isInPlace(m, i, p.base) {
				v = g.Insert(v, g.Extract(operands[m.SourceOf(i)], m.At(i)%m.Lanes), i)
			}
		}
		return v
	case blend:
		var first dag.Bytes
		for i := range t.Lanes() {
			if m.SourceOf(i>>m.lane) == shuffle.X {
				first[i] = 0xff
			}
		}
		return g.Pure(t, opVBSLq, g.VectorConst(t, first), g.As(t, x), g.As(t, y))
	}
	if !m.Uses(shuffle.Y) {
		return g.Pure(t, opVTBL1, x, places(g, m))
	}
	x, y, table := inLikelyOrder(g, x, y, *m, m.Lanes)
	return g.Pure(t, opVTBL2, g.Node(dag.Pair, dag.Vector(dag.I8, 128), x, y, 0), places(g, &table))
}

// inLikelyOrder returns two operands of so many lanes in the order in which their registers are likelier to lie, and the mask for that.
func inLikelyOrder(g *dag.Graph, x, y dag.SDValue, m laned, lanes int) (_, _ dag.SDValue, _ laned) {
	if first, second := g.At(x), g.At(y); first.Op == dag.Part && second.Op == dag.Part && first.Imm < second.Imm || x < y && first.Op != dag.Part {
		return x, y, m
	}
	return y, x, laned{m.Map(func(_, from int) int { return from ^ lanes }), m.lane}
}

// places returns the constant with which VTBL makes the 8 bytes of a mask.
func places(g *dag.Graph, m *laned) dag.SDValue {
	var content dag.Bytes
	for i, from := range m.Split(1 << m.lane).From {
		content[i] = byte(max(from, 0))
	}
	return g.VectorConst(dag.Vector(dag.I8, 64), content)
}

// half is the plan for one half of a Q register.
type half struct {
	plan
	mask    laned  // of the two sources; for a look-up, of both whole operands
	sources [2]int // each counts the four halves of the operands
}

func planHalf(whole *laned, which int) half {
	lanes := whole.Lanes / 2
	h := half{plan: plan{kind: lookUp, cost: lookUpCost}, mask: laned{shuffle.Mask{Lanes: lanes}, whole.lane}}
	copy(h.mask.From[:], whole.From[which*lanes:][:lanes])
	var used [4]bool
	for _, from := range h.mask.From[:lanes] {
		if from >= 0 {
			used[int(from)/lanes] = true
		}
	}
	n := 0
	for source, isUsed := range used {
		if isUsed && n == len(h.sources) {
			h.sources = [2]int{0, 3}
			return h
		} else if isUsed {
			h.sources[n], h.sources[1], n = source, source, n+1
		}
	}
	own := laned{h.mask.Map(func(_, from int) int { return from%lanes + lanes*int(flag(from/lanes != h.sources[0])) }), whole.lane}.widest()
	if p := planFor(&own, lookUpCost); p.kind != lookUp {
		h.plan, h.mask = p, own
	}
	// A half that is kept must still be moved, unless it is in place; and one that is overwritten is likely to need a copy.
	if s := h.steps[0]; s.kind == keep && h.sources[0]%2 != which && n > 0 {
		h.cost += instructionCost
	} else if s.kind == keep && n > 0 || s.overwrites() || h.kind == laneMoves {
		h.cost++
	}
	return h
}

func costOfHalves(halves *[2]half) int {
	low, high := &halves[0], &halves[1]
	other := high.steps[0]
	if other.k ^= 1; low.kind == oneStep && high.kind == oneStep && other.overwrites() && other == low.steps[0] && low.sources == high.sources {
		return instructionCost * other.cost()
	}
	return low.cost + high.cost
}

func (h *half) build(g *dag.Graph, x, y dag.SDValue) dag.SDValue {
	t, operands := dag.Vector(dag.I8, 64), [...]dag.SDValue{x, y}
	switch first, last := h.sources[0]/2, h.sources[1]/2; {
	case h.kind != lookUp:
		return h.plan.build(g, &h.mask, g.Part(t, operands[first], h.sources[0]%2), g.Part(t, operands[last], h.sources[1]%2))
	case first != last:
		x, y, table := inLikelyOrder(g, x, y, h.mask, 2*h.mask.Lanes)
		return g.Pure(t, opVTBL4, x, y, places(g, &table))
	default:
		within := laned{h.mask.Map(func(_, from int) int { return from % (2 * h.mask.Lanes) }), h.mask.lane}
		return g.Pure(t, opVTBL2, operands[first], places(g, &within))
	}
}
