package obj

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// Handlers is a function's language-specific data, in the format of GCC's personality routines.
type Handlers struct {
	Personality ir.GlobalID
	Label       int32 // for the data itself
	Start       Point // of the function
	Sites       []CallSite

	Actions []byte
	Types   []int32 // globals, or -1 for any type
	Filters []byte
	Listed  []int32 // under the EHABI, the type for each 1 in Filters
}

// CallSite is a stretch of code from the end of the one before. An exception from a call outside all ends the program.
type CallSite struct {
	End    Point
	Pad    Point // or Handlers.Start if it has none
	Action uint32
}

// sideSection returns a section for data that the linker must be able to drop along with a function.
func (l *layout) sideSection(prefix string, function int32) sectionKey {
	code := l.functions[function].section
	key := sectionKey{name: prefix, group: code.group, kind: elf.SHT_PROGBITS, flags: flagsReadOnly}
	if code.name != textSection.name && canSpellSection(code.name) {
		key.name += code.name
	}
	return key
}

func (l *layout) placeHandlers(function int32) place {
	f := l.newFragment()
	if l.asText {
		f.data = append(l.names.AppendLabel(nil, int(function), int(l.code[function].Frame.Handlers.Label)), ":\n"...)
	}
	l.writeHandlers(f, function)
	return l.placeFragment(l.sideSection(".gcc_except_table", function), f, 2)
}

// writeHandlers writes the data, from a multiple of four bytes on. Distances in code have
// four bytes, since no assembler can shorten them where the linker relaxes.
func (l *layout) writeHandlers(f *fragment, function int32) {
	h := l.code[function].Frame.Handlers
	sitesSize := 0
	for _, site := range h.Sites {
		sitesSize += 12 + len(binary.AppendUvarint(nil, uint64(site.Action)))
	}
	sitesHead := binary.AppendUvarint([]byte{encodingWord}, uint64(sitesSize))
	padding := 0
	if f.bytes(encodingOmitted); len(h.Actions) == 0 {
		f.bytes(encodingOmitted)
	} else {
		// The distance to the end of the types always takes four bytes, so that it does not depend on their padding.
		size := len(sitesHead) + sitesSize + len(h.Actions)
		padding = -(6 + size) & 3
		size += padding + 4*len(h.Types)
		encoding := byte(encodingIndirect)
		if l.machine.EHABI {
			encoding = 0
		}
		f.bytes(encoding, byte(size)|0x80, byte(size>>7)|0x80, byte(size>>14)|0x80, byte(size>>21))
	}
	f.bytes(sitesHead...)
	from := h.Start
	for _, site := range h.Sites {
		l.distance(f, function, h.Start, from)
		l.distance(f, function, from, site.End)
		l.distance(f, function, h.Start, site.Pad)
		f.bytes(binary.AppendUvarint(nil, uint64(site.Action))...)
		from = site.End
	}
	if len(h.Actions) == 0 {
		return
	}
	f.bytes(h.Actions...)
	f.bytes(make([]byte, padding)...)
	for _, id := range slices.Backward(h.Types) {
		l.writeType(f, ir.GlobalID(id))
	}
	if !l.machine.EHABI {
		f.bytes(h.Filters...)
		return
	}
	listed := h.Listed
	for _, entry := range h.Filters {
		id := ir.NoGlobal
		if entry != 0 {
			id, listed = ir.GlobalID(listed[0]), listed[1:]
		}
		l.writeType(f, id)
	}
}

func (l *layout) writeType(f *fragment, id ir.GlobalID) {
	switch {
	case id == ir.NoGlobal:
		f.word(0)
	case l.machine.EHABI && l.asText:
		f.data = append(l.names.AppendGlobal(append(f.data, dataDirectives[4]...), id), "(target2)\n"...)
	case l.machine.EHABI:
		f.relocatedWord(fragmentReloc{kind: uint32(elf.R_ARM_TARGET2), global: id})
	case l.asText:
		l.pointerTo(id)
		f.data = append(l.names.appendPointer(append(f.data, dataDirectives[4]...), id), "-.\n"...)
	default:
		f.relocatedWord(fragmentReloc{kind: l.machine.Rel32, place: l.pointerTo(id)})
	}
}
