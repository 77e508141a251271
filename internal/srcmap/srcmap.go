// Package srcmap relates a function's finished code to its source: lines, scopes, and the places of variables.
//
// No pass carries debug information along, so none can be swayed by it. They only leave notes in a mir.Trace.
// Each instruction stands for the point of the IR that it came from; the debug records that reach that point say
// which value a variable has; and an analysis of the final code says where that value is. Whatever is in doubt is left out.
package srcmap

import (
	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/dwarf"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Locator serves one function at a time: Begin comes before selection, BeforeFrame after allocation, and Finish after layout.
type Locator struct {
	machine *obj.Machine
	trace   mir.Trace

	source *ir.Func
	flow   *cfg.Graph      // of source
	body   *debuginfo.Body // or nil
	f      *mir.Func
	plan   *frame.Plan
	steps  []mir.Step // without the end

	insts  []instState
	framed mir.InstID // instructions from this one on came with the frame, or later
	fuel   int        // the work that variables may still cost

	out  dwarf.Function
	kept struct {
		steps       flat.Store[obj.Step]
		lines       flat.Store[obj.SourceLine]
		scopes      flat.Store[dwarf.Scope]
		ranges      flat.Store[dwarf.Range]
		variables   flat.Store[dwarf.Variable]
		places      flat.Store[dwarf.Place]
		expressions flat.Store[byte]
	}

	scoper
	liner
	binder
	tracker
	placer
}

// instState is what is known of a machine instruction.
type instState struct {
	origin   mir.InstID // that it is a copy of, or 0
	merged   int32      // 1 + its index in liner.shared, if it stands for several
	births   int32      // 1 + the first of those in the Trace that come with it
	slot     int32      // of a spill or a reload
	move     mir.Opcode // OpCopy, OpSpill or OpReload, if it was one
	size     uint8      // of what that moves
	isAstray bool       // its Src tells nothing about where it runs
	opens    bool       // the parameters of a block start ahead of it
}

// New returns a Locator for the functions of a module.
func New(m *debuginfo.Module, machine *obj.Machine) *Locator {
	l := &Locator{machine: machine}
	l.nodes = debuginfo.NewTable[nodeFacts](m)
	l.out.Expressions = []byte{} // since nil stands for a failure
	return l
}

// Begin returns the Trace for a function, or nil if that needs no description. body may be nil.
func (l *Locator) Begin(f *ir.Func, flow *cfg.Graph, body *debuginfo.Body) *mir.Trace {
	if body == nil && !l.needsFrame(f) {
		return nil
	}
	l.source, l.flow, l.body = f, flow, body
	if l.trace.Reset(); body != nil && len(body.Operands) > 0 {
		l.trace.Homes = flat.Zeroed(l.trace.Homes, len(f.Insts))
		for _, o := range body.Operands {
			if o.Kind == debuginfo.Local {
				v, _ := l.inAlloca(ir.Value(o.Bits))
				l.trace.Homes[v].Kind = mir.Homeless
			}
		}
	}
	return &l.trace
}

// needsFrame reports whether .eh_frame has nothing on a function.
func (l *Locator) needsFrame(f *ir.Func) bool {
	return l.machine.EHABI || !f.Global().Sig.MayBeUnwound()
}

// BeforeFrame looks at the code while it still has slots, and moves that are the same for all targets.
func (l *Locator) BeforeFrame(f *mir.Func) {
	l.f, l.framed = f, mir.InstID(len(f.Insts))
	if l.body != nil {
		l.insts = flat.Zeroed(l.insts, len(f.Insts))
		l.noteBirthsAndMoves()
	}
}

// Finish describes the function, and gives its code its Steps. It panics with an *ir.Error if the metadata is malformed.
func (l *Locator) Finish(code *obj.Code, plan *frame.Plan) dwarf.Function {
	l.plan, l.steps = plan, l.trace.Steps[:len(l.trace.Steps)-1]
	l.codeSteps = flat.Resized(l.codeSteps, len(l.trace.Steps))
	for i, s := range l.trace.Steps {
		l.codeSteps[i] = obj.Step{Offset: s.Offset, Text: s.Text}
	}
	code.Steps = l.kept.steps.Clone(l.codeSteps)
	var described dwarf.Function
	if l.body != nil {
		described = l.describe()
	}
	if l.needsFrame(l.source) {
		described.Frame = l.describeFrame()
	}
	return described
}

func (l *Locator) describe() dwarf.Function {
	const fuelForStep, baseFuel = 400, 100_000
	o, k := &l.out, &l.kept
	*o = dwarf.Function{
		Lines: o.Lines[:0], Scopes: o.Scopes[:0], Ranges: o.Ranges[:0], Variables: o.Variables[:0], Places: o.Places[:0], Expressions: o.Expressions[:0],
	}
	l.fuel = baseFuel + fuelForStep*len(l.steps)
	l.beginScopes()
	l.followChanges()
	l.findPoints()
	l.findLines()
	l.endScopes()
	l.gatherVariables()
	l.trackValues()
	l.placeVariables()
	l.exportScopes()
	return dwarf.Function{
		Unit: o.Unit, Lines: k.lines.Clone(o.Lines), Scopes: k.scopes.Clone(o.Scopes), Ranges: k.ranges.Clone(o.Ranges),
		Variables: k.variables.Clone(o.Variables), Places: k.places.Clone(o.Places), Expressions: k.expressions.Clone(o.Expressions),
	}
}

func (l *Locator) describeFrame() *obj.Frame {
	described, state := emit.FrameOf(l.f), uint8(0)
	for i, s := range l.steps {
		if s.State != state {
			state = s.State
			described.Steps = append(described.Steps, obj.FrameStep{At: spotOf(i), FrameState: emit.FrameState(l.f, state)})
		}
	}
	return described
}

// followChanges completes l.insts.
func (l *Locator) followChanges() {
	l.insts = flat.Reserve(l.insts, len(l.f.Insts)-len(l.insts))[:len(l.f.Insts)]
	clear(l.insts[l.framed:])
	l.shared = l.shared[:0]
	for _, c := range l.trace.Changes {
		switch own := &l.insts[c.Inst]; c.Kind {
		case mir.Hoisted:
			own.isAstray = true
		case mir.Cloned:
			other := &l.insts[c.Other]
			own.origin, own.merged = l.originOf(c.Other), other.merged
			own.isAstray = other.isAstray || c.Inst < l.framed // the allocator repeats a constant wherever it is needed
		case mir.Merged:
			l.shared = append(l.shared, l.commonPlace(l.placeOfInst(c.Inst), l.placeOfInst(c.Other)))
			own.merged = int32(len(l.shared))
		}
	}
}

// originOf returns the instruction that id is a copy of, or else id. What the allocator made counts as an original.
func (l *Locator) originOf(id mir.InstID) mir.InstID {
	if origin := l.insts[id].origin; origin != 0 && id >= l.framed {
		return origin
	}
	return id
}

func spotOf(step int) obj.Spot { return obj.Spot(2 * step) }

// isEmpty reports whether a range has no bytes.
func (l *Locator) isEmpty(r dwarf.Range) bool {
	return l.trace.Steps[r.From/2].Offset+r.From%2 >= l.trace.Steps[r.To/2].Offset+r.To%2
}

func in[T any](all []T, s ir.Span) []T { return all[s.Start : s.Start+s.Len] }

// group puts items into sorted, by a number that gives each its span. Those of one span keep their order.
// The spans must be empty at first.
func group[T any](sorted, items []T, spans []ir.Span, key func(*T) int32) []T {
	for i := range items {
		spans[key(&items[i])].Len++
	}
	total := int32(0)
	for i, s := range spans {
		spans[i], total = ir.Span{Start: total}, total+s.Len
	}
	sorted = flat.Resized(sorted, len(items))
	for i := range items {
		s := &spans[key(&items[i])]
		sorted[s.Start+s.Len] = items[i]
		s.Len++
	}
	return sorted
}
