package obj

import (
	"strconv"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
)

// Point is a place in a function's code: for assembly a label, and for an object an offset.
type Point struct {
	Label  int32
	Offset uint32
}

// fragment is data that a writer makes about code, such as an unwind table. It is
// built as text if it has names, and otherwise as bytes with relocations.
type fragment struct {
	names  *Names
	data   []byte
	relocs []fragmentReloc
}

// fragmentReloc points at a place if that has a section, or else at a library's symbol if it has a name, or else at a global.
type fragmentReloc struct {
	offset, kind uint32
	place
	name   string
	global ir.GlobalID
}

func (l *layout) newFragment() *fragment {
	if l.asText {
		return &fragment{names: l.names}
	}
	return &fragment{}
}

// placeFragment adds a finished fragment to a section.
func (l *layout) placeFragment(key sectionKey, f *fragment, align uint8) place {
	l.fragments = append(l.fragments, f)
	return l.add(key, item{kind: fragmentItem, index: int32(len(l.fragments) - 1), align: align}, int64(len(f.data)), 0)
}

func (f *fragment) text(s string) { f.data = append(f.data, s...) }

func (f *fragment) bytes(values ...byte) {
	if f.names == nil {
		f.data = append(f.data, values...)
		return
	}
	separator := dataDirectives[1]
	for _, c := range values {
		f.data, separator = appendByte(append(f.data, separator...), c), ", "
	}
	if len(values) > 0 {
		f.text("\n")
	}
}

// appendByte appends a number. Debug information has millions, which strconv would take a twentieth of the run to write.
func appendByte(dst []byte, c byte) []byte {
	switch {
	case c < 10:
		return append(dst, '0'+c)
	case c < 100:
		return append(dst, '0'+c/10, '0'+c%10)
	}
	return append(dst, '0'+c/100, '0'+c/10%10, '0'+c%10)
}

func (f *fragment) word(value uint32) {
	if f.names == nil {
		f.data = le.AppendUint32(f.data, value)
	} else {
		f.data = append(strconv.AppendUint(append(f.data, dataDirectives[4]...), uint64(value), 10), '\n')
	}
}

// relocate makes r apply to what is written next.
func (f *fragment) relocate(r fragmentReloc) {
	r.offset = uint32(len(f.data))
	f.relocs = append(flat.Reserve(f.relocs, 1), r)
}

// relocatedWord writes four bytes that r fills in.
func (f *fragment) relocatedWord(r fragmentReloc) {
	f.relocate(r)
	f.word(0)
}

func (p place) plus(offset uint32) place { return place{p.section, p.offset + int64(offset)} }

// distance writes how far it is from one point of a function to another, in four bytes.
func (l *layout) distance(f *fragment, function int32, from, to Point) {
	switch at := l.functions[function]; {
	case f.names != nil:
		f.data = f.names.AppendLabel(append(f.data, dataDirectives[4]...), int(function), int(to.Label))
		f.data = append(f.names.AppendLabel(append(f.data, '-'), int(function), int(from.Label)), '\n')
	case l.machine.MayShrinkBetween(&l.code[function], from.Offset, to.Offset):
		add, subtract := l.machine.Difference32()
		f.relocate(fragmentReloc{kind: add, place: at.plus(to.Offset)})
		f.relocatedWord(fragmentReloc{kind: subtract, place: at.plus(from.Offset)})
	default:
		f.word(to.Offset - from.Offset)
	}
}

// pointerSection holds addresses for tables that the loader cannot write to.
var pointerSection = sectionKey{name: relroSection.name + ".unwind", kind: relroSection.kind, flags: relroSection.flags}

// pointerTo returns the place of a word that holds a global's address. In assembly it has the label of appendPointer.
func (l *layout) pointerTo(id ir.GlobalID) place {
	at, ok := l.pointers[id]
	if !ok {
		f, size := l.newFragment(), l.machine.PointerSize
		switch {
		case l.asText:
			f.data = append(l.names.appendPointer(nil, id), ":\n"+dataDirectives[size]...)
			f.data = append(l.names.AppendGlobal(f.data, id), '\n')
		case size == 4:
			f.relocatedWord(fragmentReloc{kind: l.machine.Abs32, global: id})
		default:
			f.relocatedWord(fragmentReloc{kind: l.machine.Abs64, global: id})
			f.word(0)
		}
		at = l.placeFragment(pointerSection, f, log2(size))
		l.pointers[id] = at
	}
	return at
}

func (n *Names) appendPointer(dst []byte, id ir.GlobalID) []byte {
	return append(strconv.AppendInt(append(append(dst, n.stem...), globalTag...), int64(id), 10), ".address"...)
}

func (r *relocator) addFragment(f *fragment, at place) {
	clear(r.labels)
	for _, in := range f.relocs {
		out := relocation{offset: uint32(at.offset) + in.offset, kind: in.kind}
		switch {
		case in.section != nil:
			out.symbol, out.addend = r.pointAt(in.place, 0)
		case in.name != "":
			out.symbol = r.extern(in.name)
		default:
			out.symbol = r.global(in.global)
		}
		r.all = append(r.all, out)
	}
}
