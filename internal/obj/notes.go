package obj

import (
	"debug/elf"
	"encoding/binary"
	"strconv"
)

// propertySection tells the linker what all the code is fit for. A program has a property only if all its objects do.
var propertySection = sectionKey{name: ".note.gnu.property", kind: elf.SHT_NOTE, flags: flagsReadOnly}

// Property is an entry of that section: a set of features.
type Property struct{ Type, Bits uint32 }

func (l *layout) placeProperty() {
	const gnuPropertyNote, owner = 5, "GNU\x00"
	p, size := l.machine.Property, uint32(l.machine.PointerSize)
	if p.Bits == 0 {
		return
	}
	f := l.newFragment()
	for _, word := range []uint32{uint32(len(owner)), 8 + size, gnuPropertyNote, le.Uint32([]byte(owner)), p.Type, 4, p.Bits} {
		f.word(word)
	}
	if size == 8 {
		f.word(0)
	}
	l.placeFragment(propertySection, f, log2(int(size)))
}

// placeStackSizes records the address and the size of each frame that has a fixed one, in a
// section for each section of code, which the linker drops along with it.
func (l *layout) placeStackSizes() {
	for i := range l.code {
		at := l.functions[i]
		if at.section == nil || !l.code[i].HasFixedFrame {
			continue
		}
		f, size := l.newFragment(), l.machine.PointerSize
		if l.asText {
			f.text(dataDirectives[size] + l.names.start(i) + "\n")
		} else {
			f.relocate(fragmentReloc{kind: bySize(uint8(size), l.machine.Abs32, l.machine.Abs64), place: at})
			f.bytes(make([]byte, size)...)
		}
		f.bytes(binary.AppendUvarint(nil, uint64(l.code[i].FrameSize))...)
		l.placeFragment(sectionKey{name: ".stack_sizes", group: at.section.group, kind: elf.SHT_PROGBITS, flags: elf.SHF_LINK_ORDER, link: at.section}, f, 0)
	}
}

// start returns the label of a function's first byte, which unlike its symbol is local and even.
func (n *Names) start(function int) string {
	return n.stem + blockTag + strconv.Itoa(function) + "_start"
}

// anchor returns a label in a section of code, by which another can be linked to it.
func (l *layout) anchor(s *section) string {
	for _, it := range s.items {
		if it.kind == functionItem && l.code[it.index].HasFixedFrame {
			return l.names.start(int(it.index))
		}
	}
	panic("a section is linked to one without a function")
}
