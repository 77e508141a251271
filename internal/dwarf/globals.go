package dwarf

import (
	"cmp"
	dw "debug/dwarf"
	"slices"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// piece is all of a global variable, or a fragment that the optimiser has split off.
type piece struct {
	Fragment
	global ir.GlobalID // whose address the code starts from, or ir.NoGlobal
	code   []byte
}

// variableOf returns the variable of an element of a unit's globals.
func (w *writer) variableOf(id debuginfo.ID) debuginfo.ID {
	if n := w.look(id); n.Kind == debuginfo.GlobalExpression {
		return n.Ref(debuginfo.Entity)
	}
	return id
}

// gatherPieces finds where the variables in a unit's list are.
func (w *writer) gatherPieces(list debuginfo.ID) {
	w.pieces = map[debuginfo.ID][]piece{}
	w.each(list, func(_ int, id debuginfo.ID) {
		variable := w.variableOf(id)
		words, fragment, ok := CutFragment(w.look(w.aside.Ref(debuginfo.Computation)).Parts)
		p := piece{Fragment: fragment, global: ir.NoGlobal}
		if len(words) == 3 && (words[0] == OpUnsigned || words[0] == OpSigned) && words[2] == OpStackValue {
			p.code = AppendWide(nil, words[1])
		} else if global, isAttached := w.globalOf[id]; ok && isAttached && w.hasAddress(&w.Module.Globals[global]) {
			p.global = global
			p.code, ok = appendWords(nil, words)
		} else {
			ok = false
		}
		if ok {
			w.pieces[variable] = append(w.pieces[variable], p)
		}
	})
}

func (w *writer) hasAddress(g *ir.Global) bool {
	return obj.HasAddress(g) && (g.TLS == ir.NotThreadLocal || w.Machine.ThreadOffsets.Reloc != 0)
}

func (w *writer) globalVariable(id debuginfo.ID, n *debuginfo.Node) {
	if declaration := n.Ref(debuginfo.Declaration); declaration != 0 {
		w.refer(dw.AttrSpecification, declaration)
		w.refer(dw.AttrType, n.Ref(debuginfo.Type)) // which may be more complete
	} else {
		w.basics(n)
		w.flag(dw.AttrExternal, n.Number(debuginfo.IsLocal) == 0)
	}
	w.flag(dw.AttrDeclaration, n.Number(debuginfo.IsDefinition) == 0)
	w.linkageName(n)

	pieces := w.pieces[id]
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.From, b.From) })
	var location buffer
	done := uint32(0)
	for _, p := range pieces {
		if p.From < done || p.To == 0 && done != 0 {
			continue
		}
		if p.From > done {
			location.data = AppendPiece(location.data, p.From-done)
		}
		if w.globalAddress(&location, p.global); p.To == 0 {
			location.bytes(p.code...)
			break
		}
		location.data, done = AppendPiece(append(location.data, p.code...), p.To-p.From), p.To
	}
	if len(location.data) > 0 {
		b := w.beginExpression(dw.AttrLocation, len(location.data))
		for _, f := range location.fields {
			f.At += uint32(len(b.data))
			b.fields = append(b.fields, f)
		}
		b.bytes(location.data...)
	}
}

// globalAddress writes what pushes the address of a global, if there is one.
func (w *writer) globalAddress(b *buffer, id ir.GlobalID) {
	switch f := (obj.DebugField{Kind: obj.GlobalAddress, Size: uint8(w.word), Target: int32(id)}); {
	case id == ir.NoGlobal:
	case w.Module.Globals[id].TLS == ir.NotThreadLocal:
		b.bytes(opAddress)
		b.field(f)
	default:
		f.Kind = obj.ThreadOffset
		b.bytes([...]byte{4: opConst4, 8: opConst8}[w.word])
		b.field(f)
		b.bytes(opThreadLocal)
	}
}
