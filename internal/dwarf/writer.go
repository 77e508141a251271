package dwarf

import (
	"cmp"
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Input is a compiled module that has debug information.
type Input struct {
	Module    *ir.Module
	Debug     *debuginfo.Module
	Machine   *obj.Machine
	Code      []obj.Code
	Functions []Function // for the first so many of Code
	Version   int        // 2 to 5, or 0 for the module's
	AsText    bool
	Poll      func() // is called now and then, and may panic
}

// The sections, in their order in the output.
const (
	infoSection = iota
	abbreviationSection
	stringSection
	lineSection
	rangeSection
	placeSection
	frameSection
	numSections
)

var sectionNames = [numSections][2]string{
	infoSection: {".debug_info"}, abbreviationSection: {".debug_abbrev"}, stringSection: {".debug_str"}, lineSection: {".debug_line"},
	rangeSection: {".debug_ranges", ".debug_rnglists"}, placeSection: {".debug_loc", ".debug_loclists"}, frameSection: {".debug_frame"},
}

type writer struct {
	Input
	reader   debuginfo.Reader
	word     int // bytes in an address
	sections [numSections]buffer
	strings  debuginfo.Strings
	out      obj.Debug

	// leavesLines is set if the assembler makes the line table, which it can do for only one unit.
	leavesLines bool

	globalOf map[debuginfo.ID]ir.GlobalID // by the node that is attached to it

	tree
	unit
}

// Write returns the debug sections. It panics with an *ir.Error if the metadata is malformed.
func Write(in Input) *obj.Debug {
	const defaultVersion = 4
	in.Version = cmp.Or(in.Version, int(min(max(cmp.Or(in.Module.DWARFVersion, defaultVersion), 2), 5)))
	w := &writer{Input: in, reader: in.Debug.NewReader(), word: in.Machine.PointerSize, globalOf: map[debuginfo.ID]ir.GlobalID{}}
	w.states = debuginfo.NewTable[nodeState](in.Debug)
	for _, a := range in.Debug.Attached {
		w.globalOf[a.Node] = a.Global
	}
	units, functions := w.sortIntoUnits()
	w.leavesLines = w.AsText && len(units) == 1 && len(functions[units[0]]) > 0
	w.reserve()
	w.beginLists()
	for _, id := range units {
		w.writeUnit(id, functions[id])
	}
	w.endLists()
	w.writeFrames()
	return w.finish()
}

// sortIntoUnits returns the units, each once, and the functions of each.
func (w *writer) sortIntoUnits() (units []debuginfo.ID, functions map[debuginfo.ID][]int32) {
	functions = map[debuginfo.ID][]int32{}
	add := func(id debuginfo.ID) {
		if _, known := functions[id]; !known {
			units, functions[id] = append(units, id), nil
		}
	}
	for _, id := range w.Debug.Units {
		add(id)
	}
	for i := range w.Functions {
		if f := &w.Functions[i]; len(f.Scopes) > 0 {
			id := cmp.Or(f.Unit, units[0])
			add(id)
			functions[id] = append(functions[id], int32(i))
		}
	}
	return units, functions
}

// reserve gives the large buffers room that they seldom pass. What stays unused is never touched, whereas growing would copy.
func (w *writer) reserve() {
	entries, lines, places, ranges := 0, 0, 0, 0
	for i := range w.Functions {
		f := &w.Functions[i]
		entries, lines = entries+len(f.Scopes)+len(f.Variables), lines+len(f.Lines)
		places, ranges = places+len(f.Places), ranges+len(f.Ranges)
	}
	entries += int(w.Debug.Shared) / 4
	w.entries = make([]entry, 0, entries)
	w.attributes.reserve(24*entries, 3*entries)
	w.sections[infoSection].reserve(24*entries, 2*entries)
	w.sections[lineSection].reserve(8*lines, 0)
	w.sections[placeSection].reserve(32*places, places)
	w.sections[rangeSection].reserve(32*ranges, ranges)
	w.strings.Data = make([]byte, 0, 32*entries)
}

func (w *writer) finish() *obj.Debug {
	if w.sections[stringSection].data = w.strings.Data; len(w.sections[infoSection].data) > 0 {
		w.sections[abbreviationSection].bytes(0)
	}
	w.out.Sections = make([]obj.DebugSection, numSections)
	for i, b := range w.sections {
		if len(b.data) == 0 && (i != lineSection || len(w.out.Files) == 0) {
			continue
		}
		s := obj.DebugSection{Name: sectionNames[i][0], HoldsStrings: i == stringSection, Data: b.data, Fields: b.fields}
		if w.Version >= 5 {
			s.Name = cmp.Or(sectionNames[i][1], s.Name)
		}
		w.out.Sections[i] = s
	}
	return &w.out
}

// knowsDistance reports whether neither assembler nor linker can change the distance between two spots.
func (w *writer) knowsDistance(function int32, from, to obj.Spot) bool {
	c := &w.Code[function]
	return !w.AsText && !w.Machine.MayShrinkBetween(c, c.OffsetOf(from), c.OffsetOf(to))
}

// distance writes one in so many bytes.
func (w *writer) distance(b *buffer, function int32, from, to obj.Spot, size int) {
	if c := &w.Code[function]; w.knowsDistance(function, from, to) {
		b.fixed(uint64(c.OffsetOf(to)-c.OffsetOf(from)), size)
	} else {
		b.field(obj.DebugField{Kind: obj.CodeDistance, Size: uint8(size), Target: function, From: from, To: to})
	}
}

func (w *writer) address(b *buffer, function int32, at obj.Spot) {
	b.field(obj.DebugField{Kind: obj.CodeAddress, Size: uint8(w.word), Target: function, To: at})
}

func (w *writer) endOf(function int32) obj.Spot {
	return obj.Spot(2 * (len(w.Code[function].Steps) - 1))
}

// buffer is bytes with fields.
type buffer struct {
	data   []byte
	fields []obj.DebugField
}

var le = binary.LittleEndian

func (b *buffer) reserve(bytes, fields int) {
	b.data, b.fields = flat.Reserve(b.data, bytes), flat.Reserve(b.fields, fields)
}

func (b *buffer) bytes(values ...byte) { b.data = append(b.data, values...) }
func (b *buffer) unsigned(n uint64)    { b.data = binary.AppendUvarint(b.data, n) }
func (b *buffer) signed(n int64)       { b.data = AppendLEB(b.data, n) }
func (b *buffer) text(text []byte)     { b.data = append(append(b.data, text...), 0) }

func (b *buffer) fixed(n uint64, size int) { b.data = le.AppendUint64(b.data, n)[:len(b.data)+size] }

func (b *buffer) field(f obj.DebugField) {
	f.At = uint32(len(b.data))
	b.fields = append(flat.Reserve(b.fields, 1), f)
	b.fixed(0, int(f.Size))
}

func (b *buffer) offset(section int32, offset int) {
	b.field(obj.DebugField{Kind: obj.SectionOffset, Size: 4, Target: section, To: uint32(offset)})
}

// beginLength leaves room for the length of what follows, which endLength fills in.
func (b *buffer) beginLength() (start int) {
	b.fixed(0, 4)
	return len(b.data)
}

func (b *buffer) endLength(start int) { le.PutUint32(b.data[start-4:], uint32(len(b.data)-start)) }
