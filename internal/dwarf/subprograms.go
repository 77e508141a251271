package dwarf

import (
	dw "debug/dwarf"
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
)

// writtenScope is what became of a Scope.
type writtenScope struct {
	entry     entryID // its own, or that of the nearest scope around it which has one
	hasOrigin bool    // it is an instance of an abstract entry, which has the names and types
}

// prepareFunctions settles, before anything refers to a subprogram, whether that means a function's entry or an abstract one.
// What belongs to one body waits until that is entered.
func (w *writer) prepareFunctions(functions []int32) {
	for _, i := range functions {
		w.markInlined(&w.Functions[i], false)
	}
	for _, i := range functions {
		if id := w.Functions[i].Scopes[0].Node; !w.Debug.BelongsToBody(id) {
			w.reserveFunction(id)
		}
	}
}

func (w *writer) markInlined(f *Function, ofBody bool) {
	for i := 1; i < len(f.Scopes); i++ {
		if s := &f.Scopes[i]; !s.IsBlock && w.Debug.BelongsToBody(s.Node) == ofBody {
			w.state(s.Node).isInlined = true
		}
	}
}

func (w *writer) reserveFunction(id debuginfo.ID) {
	if s := w.state(id); !s.isInlined && s.entry == 0 {
		s.entry, s.isReserved = w.newEntry(), true
	}
}

func (w *writer) writeFunction(index int32) {
	f := &w.Functions[index]
	w.reader.Enter(f.Body)
	w.markInlined(f, true)
	if id := f.Scopes[0].Node; w.Debug.BelongsToBody(id) {
		w.reserveFunction(id)
	}
	// Abstract entries come first, so that their parameters are in order whichever of them an instance names.
	for i := range f.Scopes {
		if s := &f.Scopes[i]; !s.IsBlock {
			w.entryOf(s.Node)
		}
	}
	w.drain()
	w.scopes = flat.Resized(w.scopes, len(f.Scopes))
	w.ownScope(index)
	for i := 1; i < len(f.Scopes); i++ {
		w.scopes[i] = w.innerScope(index, &f.Scopes[i])
	}
	w.drain()
	last, number := debuginfo.ID(0), w.fileNumber(0)
	for i := range f.Lines {
		if id := debuginfo.ID(f.Lines[i].File); id != last {
			last, number = id, w.fileNumber(id)
		}
		f.Lines[i].File = number
	}
	w.states.Leave()
}

func (w *writer) ownScope(function int32) {
	s := &w.Functions[function].Scopes[0]
	n, state := w.enter(s.Node), w.state(s.Node)
	own := writtenScope{state.entry, !state.isReserved}
	var types debuginfo.ID
	if state.isReserved = false; own.hasOrigin {
		own.entry = w.beginNew(root, dw.TagSubprogram)
		w.refer(dw.AttrAbstractOrigin, s.Node)
	} else {
		w.begin(own.entry, w.contextOf(n), dw.TagSubprogram)
		types = w.subprogram(n)
	}
	w.codeRanges(function, s)
	w.expression(dw.AttrFrameBase, opFrame)
	w.end()
	if w.variables(function, s, own); !own.hasOrigin {
		w.parameterTypes(own.entry, types, false)
		w.elements(own.entry, n.Ref(debuginfo.Templates))
		w.each(n.Ref(debuginfo.Elements), func(_ int, id debuginfo.ID) {
			if id == 0 || w.state(id).entry != 0 {
				return
			}
			if kind := w.look(id).Kind; kind != debuginfo.LocalVariable && kind != debuginfo.SourceLabel {
				w.entryOf(id)
			}
		})
	}
	w.scopes[0] = own
	w.depth--
}

// innerScope writes an inlined call or a block.
func (w *writer) innerScope(function int32, s *Scope) writtenScope {
	own := w.scopes[s.Parent]
	switch {
	case !s.IsBlock:
		own = writtenScope{w.beginNew(own.entry, dw.TagInlinedSubroutine), true}
		w.refer(dw.AttrAbstractOrigin, s.Node)
		w.number(dw.AttrCallFile, uint64(w.fileNumber(s.Call.File)))
		w.number(dw.AttrCallLine, uint64(s.Call.Line))
		w.nonzero(dw.AttrCallColumn, uint64(s.Call.Column))
	case own.hasOrigin:
		own.entry = w.beginNew(own.entry, dw.TagLexDwarfBlock)
		w.refer(dw.AttrAbstractOrigin, s.Node)
	default:
		own.entry = w.beginOwn(s.Node, own.entry, dw.TagLexDwarfBlock)
	}
	w.codeRanges(function, s)
	w.end()
	w.variables(function, s, own)
	return own
}

// beginOwn opens a new entry, which is the one that references to the node mean, unless it has another.
func (w *writer) beginOwn(id debuginfo.ID, parent entryID, tag dw.Tag) entryID {
	e := w.beginNew(parent, tag)
	if s := w.state(id); s.entry == 0 {
		s.entry = e
	}
	return e
}

func (w *writer) variables(function int32, s *Scope, scope writtenScope) {
	f := &w.Functions[function]
	for _, v := range in(f.Variables, s.Variables) {
		if scope.hasOrigin && v.Places.Len == 0 && v.Tag != dw.TagFormalParameter {
			continue // debuggers take it from the origin
		}
		if scope.hasOrigin {
			w.beginNew(scope.entry, v.Tag)
			w.refer(dw.AttrAbstractOrigin, v.Node)
		} else {
			w.beginOwn(v.Node, scope.entry, v.Tag)
			w.basics(w.enter(v.Node))
			w.depth--
		}
		switch places := in(f.Places, v.Places); {
		case len(places) == 0:
		case v.Tag == dw.TagLabel:
			w.address(w.attribute(dw.AttrLowpc, formAddress), function, places[0].From)
		case v.IsFixed:
			w.expression(dw.AttrLocation, in(f.Expressions, places[0].Expression)...)
		default:
			w.placeList(function, places)
		}
		w.end()
	}
}

// subprogram adds the attributes of one, and returns the tuple of its types.
func (w *writer) subprogram(n *debuginfo.Node) (types debuginfo.ID) {
	signature := w.look(n.Ref(debuginfo.Type))
	types, convention := signature.Ref(debuginfo.Elements), signature.Number(debuginfo.Convention)
	w.linkageName(n)
	w.declared(n)
	w.refer(dw.AttrType, w.resultOf(types))
	if declaration := n.Ref(debuginfo.Declaration); declaration != 0 {
		w.refer(dw.AttrSpecification, declaration)
		return types
	}
	flags := n.Number(debuginfo.SubprogramFlags)
	w.text(dw.AttrName, n.Text(debuginfo.Name))
	w.flags(n.Number(debuginfo.Flags) &^ (debuginfo.FlagStaticMember | debuginfo.FlagDeclaration))
	w.flag(dw.AttrExternal, flags&debuginfo.SubprogramLocal == 0)
	w.flag(dw.AttrDeclaration, flags&debuginfo.SubprogramDefinition == 0)
	w.flag(dw.AttrMainSubprogram, flags&debuginfo.SubprogramMain != 0)
	w.flag(dw.AttrDeleted, flags&debuginfo.SubprogramDeleted != 0)
	w.flag(dw.AttrPure, flags&debuginfo.SubprogramPure != 0)
	w.flag(dw.AttrElemental, flags&debuginfo.SubprogramElemental != 0)
	w.flag(dw.AttrRecursive, flags&debuginfo.SubprogramRecursive != 0)
	if w.nonzero(dw.AttrCalling, convention); flags&debuginfo.SubprogramVirtuality != 0 {
		w.number(dw.AttrVirtuality, flags&debuginfo.SubprogramVirtuality)
		w.scratch = binary.AppendUvarint(append(w.scratch[:0], OpUnsigned), n.Number(debuginfo.VirtualIndex))
		w.expression(dw.AttrVtableElemLoc, w.scratch...)
		w.refer(dw.AttrContainingType, n.Ref(debuginfo.Holder))
	}
	return types
}

// subprogramWithoutCode ends the open entry, which is a declaration or is abstract, and writes its children.
func (w *writer) subprogramWithoutCode(e entryID, id debuginfo.ID, n *debuginfo.Node) {
	const inlined = 1
	types := w.subprogram(n)
	if w.state(id).isInlined {
		w.number(dw.AttrInline, inlined)
	}
	w.end()
	w.parameterTypes(e, types, n.Number(debuginfo.SubprogramFlags)&debuginfo.SubprogramDefinition == 0)
	w.elements(e, n.Ref(debuginfo.Templates))
	w.each(n.Ref(debuginfo.Elements), w.mention)
}
