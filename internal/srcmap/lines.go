package srcmap

import (
	"cmp"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// liner finds what each step stands for.
type liner struct {
	points    []point // by step
	shared    []place // of instructions that stand for several
	prologue  int     // its steps
	codeSteps []obj.Step

	lastLocation debuginfo.Location // since neighbours often have the same
	lastPlace    place
}

// point is the moment of the source that a step stands for: that before an instruction of the IR.
type point struct {
	src      int32 // or none
	merged   int32 // as in instState
	inDoubt  bool  // the program may be elsewhere, so the variables at src may be others
	isLoaned bool  // it is that of a neighbour
}

// place is a location in one instance of its scope.
type place struct {
	scope        int32 // or none if there is no location
	file         debuginfo.ID
	line, column uint32
}

var nowhere = place{scope: none}

func (l *Locator) placeOf(p point) place {
	switch {
	case p.merged != 0:
		return l.shared[p.merged-1]
	case uint(p.src) >= uint(len(l.body.Locations)) || l.body.Locations[p.src].Scope == 0:
		return nowhere
	}
	at, last := &l.body.Locations[p.src], &l.lastLocation
	if at.Scope != last.Scope || at.InlinedAt != last.InlinedAt {
		*last, l.lastPlace = *at, place{scope: l.scopeOf(instance{at.Scope, at.InlinedAt}), file: l.factsOf(at.Scope).file}
	}
	return place{l.lastPlace.scope, l.lastPlace.file, at.Line, at.Column}
}

func (l *Locator) placeOfInst(id mir.InstID) place {
	if own := &l.insts[id]; own.merged != 0 || !own.isAstray {
		return l.placeOf(point{src: l.f.Insts[id].Src, merged: own.merged})
	}
	return nowhere
}

// commonPlace returns what is true of both.
func (l *Locator) commonPlace(a, b place) place {
	switch {
	case a == b:
	case a.scope == none || b.scope == none:
		return nowhere
	case a.scope == b.scope && a.file == b.file && a.line == b.line:
		a.column = 0
	default:
		return place{scope: l.commonScope(a.scope, b.scope), file: a.file}
	}
	return a
}

// findPoints gives each step its point. One that came from no instruction of the IR, or has left
// it far behind, goes with the next if it serves that, and otherwise with the one before.
func (l *Locator) findPoints() {
	f, unknown := l.f, point{src: none, inDoubt: true}
	l.points = flat.Resized(l.points, len(l.steps))
	next := unknown
	for i := len(l.steps) - 1; i >= 0; i-- {
		id := l.steps[i].Inst
		if l.trace.Steps[i+1].Block != l.steps[i].Block {
			next = unknown
		}
		switch in, own, p := &f.Insts[id], &l.insts[id], &l.points[i]; {
		case own.merged != 0:
			*p = point{src: in.Src, merged: own.merged, inDoubt: true}
			next = *p
		case id != 0 && !own.isAstray && l.originOf(id) < l.trace.Selected:
			*p = point{src: in.Src, inDoubt: in.Pred != cond.Always && own.origin != 0}
			next = *p
		case next.src == none && !own.isAstray && in.Src != 0:
			*p = point{src: in.Src, isLoaned: true}
		case next.src == none && !l.plan.Optimize && id != 0 && l.endsInJump(l.steps[i].Block):
			span := l.source.Blocks[f.Blocks[l.steps[i].Block].Src].Insts
			*p = point{src: span.Start + span.Len - 1}
		default:
			*p = next
			p.isLoaned = next.src == none || in.Src != next.src && (!own.isAstray || own.origin == 0)
		}
	}
	first := point{src: l.source.Blocks[0].Insts.Start}
	for l.prologue = 0; l.prologue < len(l.steps) && l.isOfPrologue(&l.steps[l.prologue]); l.prologue++ {
		l.points[l.prologue] = first
	}
	for i := l.prologue; i < len(l.steps); i++ {
		if p := &l.points[i]; p.isLoaned && !l.opensBlock(i) {
			*p = l.points[i-1]
		} else if p.src != none {
			p.src = max(p.src, first.src) // and not a parameter
		}
	}
}

// endsInJump reports whether a block is the whole of one in the IR that just goes on to another.
func (l *Locator) endsInJump(b mir.BlockID) bool {
	return int(b) < len(l.source.Blocks) && l.source.Terminator(ir.BlockID(b)).Op == ir.Br && l.f.Blocks[b].Succs.Len == 1
}

func (l *Locator) isOfPrologue(s *mir.Step) bool {
	in, body := &l.f.Insts[s.Inst], l.f.Frame.Body
	isOfEpilogue := s.State == body && in.ChangesFrame() && in.State != body
	return s.Block == 0 && s.Inst >= l.framed && l.insts[s.Inst].origin == 0 && in.Is(mir.SideEffects) && !isOfEpilogue
}

// opensBlock reports whether a step is the first of a block, or of a copy of one that has parameters.
func (l *Locator) opensBlock(step int) bool {
	return step == 0 || l.steps[step].Block != l.steps[step-1].Block || l.insts[l.originOf(l.steps[step].Inst)].opens
}

// findLines makes the rows of the line table, and the ranges of the scopes.
func (l *Locator) findLines() {
	n := &l.subprogram
	last := place{file: n.Ref(debuginfo.File), line: uint32(cmp.Or(n.Number(debuginfo.ScopeLine), n.Number(debuginfo.Line)))}
	statement, inPrologue := last, true
	if len(l.steps) > 0 {
		l.out.Lines = append(flat.Reserve(l.out.Lines, 1+len(l.steps)), obj.SourceLine{File: uint32(last.file), Line: last.line, IsStatement: true})
	}
	for i := l.prologue; i < len(l.steps); i++ {
		at, isFirst := l.placeOf(l.points[i]), i > 0 && l.steps[i].Block != l.steps[i-1].Block
		if at.scope == none && isFirst {
			at = l.firstPlace(i, last)
		}
		if at.scope == none {
			continue
		}
		if at.scope != last.scope {
			l.enterScope(at.scope, spotOf(i))
		}
		endsPrologue := inPrologue && at.line != 0
		if at.line != last.line || at.column != last.column || at.file != last.file || endsPrologue {
			row := obj.SourceLine{At: spotOf(i), File: uint32(at.file), Line: at.line, Column: at.column, EndsPrologue: endsPrologue}
			if at.line != 0 && (at.line != statement.line || at.file != statement.file || isFirst || endsPrologue) {
				row.IsStatement, statement = true, at
			}
			l.out.Lines, inPrologue = append(l.out.Lines, row), inPrologue && !endsPrologue
		}
		last = at
	}
}

// firstPlace returns the first in the block that starts at a step, which must not pass for the end of the block before it.
func (l *Locator) firstPlace(start int, last place) place {
	for i := start; i < len(l.steps) && l.steps[i].Block == l.steps[start].Block; i++ {
		if at := l.placeOf(l.points[i]); at.scope != none {
			return at
		}
	}
	return place{file: last.file}
}
