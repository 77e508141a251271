package dwarf

import (
	dw "debug/dwarf"
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// entryID is an index into tree.entries, or 0 for none.
type entryID int32

const root entryID = 1

// entry is a debugging information entry. It can be referred to before it is written or has a parent.
type entry struct {
	data, fields              ir.Span // in tree.attributes
	shape                     int32
	parent, first, last, next entryID
	offset                    uint32 // in its unit, once that is laid out
}

// tree holds the entries of a unit. One at a time is open, from begin to end.
type tree struct {
	entries    []entry
	attributes buffer
	references []obj.DebugField // while a unit is laid out

	open   entryID
	shape  []byte            // of that entry: its tag, and the name and form of each attribute
	shapes debuginfo.Strings // of all units
	codes  [][2]uint32       // the abbreviation of each shape, without and with children, or 0
	coded  uint32
}

// toEntry is the kind of a field that refers to the entry Target. It never leaves this package.
const toEntry obj.DebugFieldKind = 0xff

// The forms of attributes.
const (
	formAddress    = 0x01
	formData2      = 0x05
	formData4      = 0x06
	formData8      = 0x07
	formString     = 0x08
	formBlock      = 0x09
	formData1      = 0x0b
	formFlag       = 0x0c
	formSigned     = 0x0d
	formPooled     = 0x0e
	formUnsigned   = 0x0f
	formReference  = 0x13
	formOffset     = 0x17 // these three came with version 4
	formExpression = 0x18
	formPresent    = 0x19
)

func (t *tree) newEntry() entryID {
	t.entries = append(flat.Reserve(t.entries, 1), entry{})
	return entryID(len(t.entries) - 1)
}

// begin opens an entry, and makes it the last child of parent.
func (t *tree) begin(e, parent entryID, tag dw.Tag) {
	if p := &t.entries[parent]; p.last == 0 {
		p.first, p.last = e, e
	} else {
		t.entries[p.last].next, p.last = e, e
	}
	own := &t.entries[e]
	own.parent, own.data.Start, own.fields.Start = parent, int32(len(t.attributes.data)), int32(len(t.attributes.fields))
	t.open, t.shape = e, binary.AppendUvarint(t.shape[:0], uint64(tag))
}

// beginNew is begin for a new entry.
func (t *tree) beginNew(parent entryID, tag dw.Tag) entryID {
	t.begin(t.newEntry(), parent, tag)
	return t.open
}

func (t *tree) end() {
	e := &t.entries[t.open]
	e.data.Len, e.fields.Len = int32(len(t.attributes.data))-e.data.Start, int32(len(t.attributes.fields))-e.fields.Start
	if e.shape = int32(t.shapes.Add(t.shape)); int(e.shape) == len(t.codes) {
		t.codes = append(t.codes, [2]uint32{})
	}
}

// attribute starts one of the open entry, and returns where its value goes.
func (t *tree) attribute(name dw.Attr, form byte) *buffer {
	t.shape = append(binary.AppendUvarint(t.shape, uint64(name)), form)
	return &t.attributes
}

func (t *tree) number(name dw.Attr, n uint64) { t.attribute(name, formUnsigned).unsigned(n) }

// nonzero adds a number, unless it is 0.
func (t *tree) nonzero(name dw.Attr, n uint64) {
	if n != 0 {
		t.number(name, n)
	}
}

// link adds a reference to an entry, unless that is 0.
func (t *tree) link(name dw.Attr, to entryID) {
	if to != 0 {
		t.attribute(name, formReference).field(obj.DebugField{Kind: toEntry, Size: 4, Target: int32(to)})
	}
}

func (w *writer) flag(name dw.Attr, isSet bool) {
	if isSet && w.Version >= 4 {
		w.attribute(name, formPresent)
	} else if isSet {
		w.attribute(name, formFlag).bytes(1)
	}
}

// text adds a string, unless it is empty.
func (w *writer) text(name dw.Attr, text []byte) {
	const shorterThanOffset = 3
	switch text = beforeZero(text); {
	case len(text) > shorterThanOffset:
		w.attribute(name, formPooled).offset(stringSection, int(w.strings.Start(w.strings.Add(text))))
	case len(text) > 0:
		w.attribute(name, formString).text(text)
	}
}

// beginExpression starts an attribute that is an expression of so many bytes.
func (w *writer) beginExpression(name dw.Attr, size int) *buffer {
	form := byte(formExpression)
	if w.Version < 4 {
		form = formBlock
	}
	w.attribute(name, form).unsigned(uint64(size))
	return &w.attributes
}

func (w *writer) expression(name dw.Attr, code ...byte) {
	w.beginExpression(name, len(code)).bytes(code...)
}

// next adds a reference to what is written next in another section.
func (w *writer) next(name dw.Attr, section int32) {
	form := byte(formOffset)
	if w.Version < 4 {
		form = formData4
	}
	w.attribute(name, form).offset(section, len(w.sections[section].data))
}

// layOut moves the entries into a unit that starts at that place of .debug_info. It reports whether all are in the tree.
func (w *writer) layOut(start int) bool {
	info, placed := &w.sections[infoSection], 0
	w.references = w.references[:0]
	for id := root; id != 0; placed++ {
		e := &w.entries[id]
		e.offset = uint32(len(info.data) - start)
		info.unsigned(uint64(w.abbreviate(e)))
		shift := uint32(len(info.data)) - uint32(e.data.Start)
		info.data = append(flat.Reserve(info.data, int(e.data.Len)), in(w.attributes.data, e.data)...)
		for _, f := range in(w.attributes.fields, e.fields) {
			if f.At += shift; f.Kind == toEntry {
				w.references = append(flat.Reserve(w.references, 1), f)
			} else {
				info.fields = append(flat.Reserve(info.fields, 1), f)
			}
		}
		if id = e.first; id != 0 {
			continue
		}
		for ; e.next == 0 && e.parent != 0; e = &w.entries[e.parent] {
			info.bytes(0)
		}
		id = e.next
	}
	for _, f := range w.references {
		le.PutUint32(info.data[f.At:], w.entries[f.Target].offset)
	}
	return placed == len(w.entries)-1
}

// abbreviate returns the code of an entry's abbreviation, which it writes if it is new.
func (w *writer) abbreviate(e *entry) uint32 {
	hasChildren := byte(min(e.first, 1))
	code := &w.codes[e.shape][hasChildren]
	if *code == 0 {
		w.coded++
		*code = w.coded
		b, shape := &w.sections[abbreviationSection], w.shapes.At(int(e.shape))
		tag, n := binary.Uvarint(shape)
		b.unsigned(uint64(*code))
		b.unsigned(tag)
		b.data = append(append(append(b.data, hasChildren), shape[n:]...), 0, 0)
	}
	return *code
}
