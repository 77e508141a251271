package srcmap

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/dwarf"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// scoper finds the tree of a function's scopes, and the code of each.
type scoper struct {
	nodes      debuginfo.Table[nodeFacts]
	node       debuginfo.Node
	subprogram debuginfo.Node // the function's own

	scopeNumbers instances
	scopes       []scope // the first is the function's, and parents come first
	pending      []pendingScope
	current      int32 // the innermost that is open

	closed, ranges []scopeRange // the second by scope
	rangesOf       []ir.Span
}

// nodeFacts is what matters here about a scope, a variable or a label.
type nodeFacts struct {
	scope, file debuginfo.ID
	argument    uint16
	kind        debuginfo.Kind
	isRead      bool
}

type scope struct {
	dwarf.Scope
	depth  int32
	opened obj.Spot
	size   int32 // in steps; 0 if it has no code
	number int32 // in the output
}

type pendingScope struct {
	instance
	kind debuginfo.Kind
	call dwarf.Call
}

type scopeRange struct {
	dwarf.Range
	scope int32
}

func (l *Locator) factsOf(id debuginfo.ID) nodeFacts {
	facts := l.nodes.At(id)
	if n := &l.node; !facts.isRead && id != 0 {
		l.body.Reader.Read(id, n)
		*facts = nodeFacts{n.Ref(debuginfo.Scope), n.Ref(debuginfo.File), uint16(n.Number(debuginfo.Argument)), n.Kind, true}
	}
	return *facts
}

func (l *Locator) beginScopes() {
	n := &l.subprogram
	if l.body.Reader.Read(l.body.Subprogram, n); n.Kind != debuginfo.Subprogram {
		panic(&ir.Error{Pos: n.Pos, Message: "this node must be a !DISubprogram"})
	}
	l.nodes.Leave()
	l.lastLocation = debuginfo.Location{}
	l.scopeNumbers.reset(len(l.steps) / 8)
	l.scopes = append(l.scopes[:0], scope{Scope: dwarf.Scope{Node: l.body.Subprogram}})
	l.out.Unit, l.current, l.closed = n.Ref(debuginfo.Unit), 0, l.closed[:0]
}

// scopeOf returns the number of a scope, which it adds with those around it if it is new.
// Whatever is neither inlined nor a block counts as the function itself.
func (l *Locator) scopeOf(key instance) int32 {
	number := l.scopeNumbers.find(key)
	for l.pending = l.pending[:0]; number == none; number = l.scopeNumbers.find(key) {
		facts := l.factsOf(key.node)
		p := pendingScope{instance: key, kind: facts.kind}
		if facts.kind == debuginfo.Block || facts.kind == debuginfo.BlockFile {
			key.node = facts.scope
		} else if facts.kind == debuginfo.Subprogram && key.inlinedAt != 0 {
			call := l.body.Reader.Location(key.inlinedAt)
			p.call, key = dwarf.Call{File: l.factsOf(call.Scope).file, Line: call.Line, Column: call.Column}, instance{call.Scope, call.InlinedAt}
		} else {
			l.scopeNumbers.add(key, 0)
			continue
		}
		if l.pending = append(l.pending, p); len(l.pending) > debuginfo.MaxScopeDepth {
			l.body.Reader.Read(p.node, &l.node)
			panic(debuginfo.TooDeep(l.node.Pos))
		}
	}
	for i := len(l.pending) - 1; i >= 0; i-- {
		p := &l.pending[i]
		if p.kind != debuginfo.BlockFile {
			s := dwarf.Scope{Node: p.node, Parent: number, IsBlock: p.kind == debuginfo.Block, Call: p.call}
			l.scopes = append(flat.Reserve(l.scopes, 1), scope{Scope: s, depth: l.scopes[number].depth + 1})
			number = int32(len(l.scopes) - 1)
		}
		l.scopeNumbers.add(p.instance, number)
	}
	return number
}

// commonScope returns the innermost that holds both.
func (l *Locator) commonScope(a, b int32) int32 {
	for a != b {
		if l.scopes[a].depth < l.scopes[b].depth {
			a, b = b, a
		}
		a = l.scopes[a].Parent
	}
	return a
}

// enterScope says that the code from a spot on belongs to a scope.
func (l *Locator) enterScope(number int32, at obj.Spot) {
	common := l.commonScope(l.current, number)
	for ; l.current != common; l.current = l.scopes[l.current].Parent {
		l.closeScope(l.current, at)
	}
	for l.current = number; number != common; number = l.scopes[number].Parent {
		l.scopes[number].opened = at
	}
}

func (l *Locator) closeScope(number int32, at obj.Spot) {
	s := &l.scopes[number]
	if r := (dwarf.Range{From: s.opened, To: at}); !l.isEmpty(r) {
		l.closed, s.size = append(flat.Reserve(l.closed, 1), scopeRange{r, number}), s.size+int32(r.To-r.From)/2
	}
}

func (l *Locator) endScopes() {
	end := spotOf(len(l.steps))
	l.enterScope(0, end)
	l.closeScope(0, end)
	l.rangesOf = flat.Zeroed(l.rangesOf, len(l.scopes))
	l.ranges = group(l.ranges, l.closed, l.rangesOf, func(r *scopeRange) int32 { return r.scope })
}

// exportScopes leaves out the scopes without code, and the blocks without variables.
func (l *Locator) exportScopes() {
	o := &l.out
	for i := range l.scopes {
		s := &l.scopes[i]
		if s.number = l.scopes[s.Parent].number; i > 0 && (s.size == 0 || s.IsBlock && s.Variables.Len == 0) {
			continue
		}
		kept := s.Scope
		kept.Parent, kept.Ranges = s.number, ir.Span{Start: int32(len(o.Ranges)), Len: l.rangesOf[i].Len}
		for _, r := range in(l.ranges, l.rangesOf[i]) {
			o.Ranges = append(o.Ranges, r.Range)
		}
		s.number, o.Scopes = int32(len(o.Scopes)), append(o.Scopes, kept)
	}
}
