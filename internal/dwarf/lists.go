package dwarf

import (
	dw "debug/dwarf"
	"math"

	"github.com/llc-go/llc-go/internal/obj"
)

// listKind has the codes of the entries in a list of version 5, which differ between ranges and places.
type listKind struct {
	section                 int32
	base, offsets, absolute byte
}

var (
	rangeLists = listKind{rangeSection, 5, 4, 6}
	placeLists = listKind{placeSection, 6, 4, 7}
)

const listsHeaderSize = 12

// beginLists writes the headers, which serve all units.
func (w *writer) beginLists() {
	for _, section := range [...]int{rangeSection, placeSection} {
		if b := &w.sections[section]; w.Version >= 5 {
			b.beginLength()
			b.fixed(uint64(w.Version), 2)
			b.bytes(byte(w.word), 0)
			b.fixed(0, 4) // no table of offsets
		}
	}
}

func (w *writer) endLists() {
	for _, section := range [...]int{rangeSection, placeSection} {
		if b := &w.sections[section]; len(b.data) > listsHeaderSize && w.Version >= 5 {
			b.endLength(4)
		} else if w.Version >= 5 {
			b.data = nil
		}
	}
}

// beginList starts one for a function. If no offset in that can change, one relocation serves the whole list.
func (w *writer) beginList(name dw.Attr, kind listKind, function int32) (hasBase bool) {
	b := &w.sections[kind.section]
	if w.next(name, kind.section); w.AsText || w.Machine.Relaxes() {
		return false
	}
	if w.Version >= 5 {
		b.bytes(kind.base)
	} else {
		b.fixed(math.MaxUint64, w.word)
	}
	w.address(b, function, 0)
	return true
}

func (w *writer) listEntry(kind listKind, function int32, r Range, hasBase bool) {
	b := &w.sections[kind.section]
	switch c := &w.Code[function]; {
	case !hasBase:
		if w.Version >= 5 {
			b.bytes(kind.absolute)
		}
		w.address(b, function, r.From)
		w.address(b, function, r.To)
	case w.Version >= 5:
		b.bytes(kind.offsets)
		b.unsigned(uint64(c.OffsetOf(r.From)))
		b.unsigned(uint64(c.OffsetOf(r.To)))
	default:
		b.fixed(uint64(c.OffsetOf(r.From)), w.word)
		b.fixed(uint64(c.OffsetOf(r.To)), w.word)
	}
}

func (w *writer) endList(kind listKind) {
	if b := &w.sections[kind.section]; w.Version >= 5 {
		b.bytes(0)
	} else {
		b.fixed(0, w.word)
		b.fixed(0, w.word)
	}
}

// codeRanges adds where the code of a scope is.
func (w *writer) codeRanges(function int32, s *Scope) {
	ranges := in(w.Functions[function].Ranges, s.Ranges)
	switch {
	case len(ranges) > 1:
		hasBase := w.beginList(dw.AttrRanges, rangeLists, function)
		for _, r := range ranges {
			w.listEntry(rangeLists, function, r, hasBase)
		}
		w.endList(rangeLists)
	case len(ranges) == 1:
		if w.address(w.attribute(dw.AttrLowpc, formAddress), function, ranges[0].From); w.Version >= 4 {
			w.distance(w.attribute(dw.AttrHighpc, formData4), function, ranges[0].From, ranges[0].To, 4)
		} else {
			w.address(w.attribute(dw.AttrHighpc, formAddress), function, ranges[0].To)
		}
	}
}

// unitRanges adds where the code of a unit is. Its base address is 0, so entries of lists without a base of their own are absolute.
func (w *writer) unitRanges(functions []int32) {
	if len(functions) == 0 {
		return
	}
	w.attribute(dw.AttrLowpc, formAddress).fixed(0, w.word)
	w.next(dw.AttrRanges, rangeSection)
	for _, i := range functions {
		if end := w.endOf(i); w.Code[i].OffsetOf(end) > 0 {
			w.listEntry(rangeLists, i, Range{obj.Spot(0), end}, false)
		}
	}
	w.endList(rangeLists)
}

func (w *writer) placeList(function int32, places []Place) {
	b, hasBase := &w.sections[placeSection], w.beginList(dw.AttrLocation, placeLists, function)
	for _, p := range places {
		if p.Expression.Len > math.MaxUint16 {
			continue
		}
		if w.listEntry(placeLists, function, p.Range, hasBase); w.Version >= 5 {
			b.unsigned(uint64(p.Expression.Len))
		} else {
			b.fixed(uint64(p.Expression.Len), 2)
		}
		b.bytes(in(w.Functions[function].Expressions, p.Expression)...)
	}
	w.endList(placeLists)
}
