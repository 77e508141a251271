package explain

import (
	"fmt"
	"math"
	"sort"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// An address mode is a hook, which gives no reasons. They are found by asking it about other
// addresses, so every mode has them, and they cannot drift from what the hook does.

// probe asks one mode about addresses like one that it has seen.
type probe struct {
	*dag.Graph
	name  string // of the mode, or of the part of it that a reason is about
	match func(v dag.SDValue) (addrmode.Operand, bool)
}

func (w *walk) mode(k *table.Kind, v dag.SDValue) miss {
	p := &probe{w.Graph, k.Name, func(v dag.SDValue) (addrmode.Operand, bool) { return w.Mode(k.Index, w.Graph, v) }}
	a, ok := p.match(v)
	if !ok {
		return p.whyDeclined(v)
	} else if a.Base == w.root || a.Index == w.root {
		return miss{otherShape, "it takes no part of the operation"}
	}
	if a.Kind == mir.KindAddress {
		reason := p.whyNoMore(v, a)
		w.decline(p.name, reason)
	}
	return miss{}
}

// ifAlone returns what the mode would make of v if it and its first operand had no other use.
func (p *probe) ifAlone(v dag.SDValue) (a addrmode.Operand, ok bool, shared dag.SDValue) {
	for _, part := range [...]dag.SDValue{v, p.At(v).Args[0]} {
		if uses := p.At(part).Uses; part != 0 && uses > 1 {
			p.At(part).Uses = 1
			defer func() { p.At(part).Uses = uses }()
			if shared == 0 {
				shared = part
			}
		}
	}
	a, ok = p.match(v)
	return a, ok, shared
}

func (p *probe) whyDeclined(v dag.SDValue) miss {
	if _, ok, shared := p.ifAlone(v); ok && shared != 0 {
		return miss{near, describe(p.Graph, shared) + " has a second use"}
	}
	if base, offset := p.Offset(v); offset != 0 {
		if reason := p.whyNotOffset(base, offset); reason != "" {
			return miss{near, reason}
		}
	}
	return miss{otherValue, "it does not take " + describe(p.Graph, v)}
}

// whyNoMore returns why a part of the address v is left to other instructions, or "" if no part could be an address's.
func (p *probe) whyNoMore(v dag.SDValue, a addrmode.Operand) string {
	if alone, _, shared := p.ifAlone(v); alone != a {
		return describe(p.Graph, shared) + " has a second use, so it stays in a register"
	}
	if p.InLoop {
		p.InLoop = false
		outside, _, _ := p.ifAlone(v)
		if p.InLoop = true; outside != a {
			return "the block is in a loop, so the address stays in a register"
		}
	}
	base, index := *p.At(a.Base), *p.At(a.Index)
	rest, offset := p.Offset(a.Base)
	amount, byConstant := p.ConstOf(index.Args[1])
	switch {
	case index.Op == dag.Const && a.Shift == 0 && a.Base != 0:
		return p.whyNotOffset(a.Base, index.Imm+a.Offset)
	case index.Op == dag.Shl && byConstant && a.Base != 0:
		return p.whyNotScale(a.Base, index.Args[0], amount)
	case offset != 0 && a.Index != 0:
		return fmt.Sprintf("offset %d cannot go with an index register", offset)
	case offset != 0:
		return p.whyNotOffset(rest, offset+a.Offset)
	case base.Op == dag.Add && a.Index != 0:
		return "the address is a sum of more than two registers"
	case base.Op == dag.Add:
		if indexed, _ := p.match(a.Base); indexed.Index == 0 {
			return "it cannot add two registers"
		}
		return fmt.Sprintf("offset %d cannot go with an index register", a.Offset)
	}
	return ""
}

// sum returns a node that nothing uses.
func (p *probe) sum(x, y dag.SDValue) dag.SDValue { return p.Binary(dag.Add, x, y) }

func (p *probe) whyNotOffset(base dag.SDValue, offset int64) string {
	takes := func(k int64) bool {
		a, ok := p.match(p.sum(base, p.Const(p.TypeOf(base), k)))
		return ok && a.Offset == k
	}
	if takes(offset) {
		return ""
	}
	const maxStep = 16
	step := int64(1)
	for ; !takes(step) && !takes(-step); step *= 2 {
		if step == maxStep {
			return "it takes no offset"
		}
	}
	reach := func(step int64) int64 {
		return step * int64(sort.Search(math.MaxInt32, func(i int) bool { return !takes(step * (int64(i) + 1)) }))
	}
	if r := (addrmode.Reach{Min: reach(-step), Max: reach(step), Step: step}); offset < r.Min || offset > r.Max {
		if name, part, ok := r.PartNearest(offset); ok {
			p.name, r = name, part
		}
		return fmt.Sprintf("offset %d is outside %d..%d", offset, r.Min, r.Max)
	}
	return fmt.Sprintf("offset %d is not a multiple of %d", offset, step)
}

func (p *probe) whyNotScale(base, index dag.SDValue, amount int64) string {
	takes := func(k int64) bool {
		a, _ := p.match(p.sum(base, p.WithConst(dag.Shl, index, k)))
		return a.Index != 0 && int64(a.Shift.Amount()) == k
	}
	switch most := sort.Search(31, func(i int) bool { return !takes(int64(i) + 1) }); {
	case takes(amount):
		return ""
	case most == 0:
		return "it cannot shift its index"
	default:
		return fmt.Sprintf("the index's shift by %d is outside 0..%d", amount, most)
	}
}
