package x86

import (
	"github.com/llc-go/llc-go/internal/shuffle"
	"github.com/llc-go/llc-go/internal/table"
)

// knownPlans has the plans that were found lately, since a program uses few masks many times.
// The search reads nothing of the graph but what the steps of the operands say.
type knownPlans struct {
	table *table.Table
	plans map[problem]plan
}

const maxKnownPlans, maxOperandSteps = 1024, 8

type problem struct {
	mask     shuffle.Mask
	features table.Features
	operands [maxOperandSteps]operandStep
	floats   bool
}

type operandStep struct {
	kind             stepKind
	size, rank, x, y uint8
	isLoad           bool
}

// plan is the steps that follow those of the operands.
type plan struct {
	steps  []step
	result value
}

// recall is solve, for the two operands that all steps so far make.
func (p *planner) recall(m shuffle.Mask, x, y value) value {
	given := len(p.steps)
	if given > maxOperandSteps {
		return p.solve(m, x, y)
	}
	key := problem{mask: m, features: p.features, floats: p.floats}
	for i := range p.steps {
		s := &p.steps[i]
		key.operands[i] = operandStep{s.kind, s.size, s.rank, uint8(s.x), uint8(s.y), s.isLoad}
	}
	if p.known.table != p.table || len(p.known.plans) == maxKnownPlans {
		p.known = knownPlans{p.table, map[problem]plan{}}
	}
	found, ok := p.known.plans[key]
	if !ok {
		found = p.extract(p.solve(m, x, y), value(given))
		p.known.plans[key] = found
	}
	p.steps = append(p.steps[:given], found.steps...)
	return found.result
}

// extract returns the steps from first on that a result needs.
func (p *planner) extract(result, first value) (kept plan) {
	moved := map[value]value{}
	var keep func(v value) value
	keep = func(v value) value {
		if v < first {
			return v
		}
		if moved[v] == 0 {
			s := p.steps[v]
			s.x, s.y, s.z = keep(s.x), keep(s.y), keep(s.z)
			moved[v], kept.steps = first+value(len(kept.steps)), append(kept.steps, s)
		}
		return moved[v]
	}
	kept.result = keep(result)
	return kept
}
