package obj

import (
	"debug/elf"
	"encoding/binary"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
)

// Unwinding is what unwinders assume of a machine. Registers have DWARF's numbers here.
type Unwinding struct {
	StackPointer, ReturnAddress uint16
	CallPushes                  int64 // the bytes of a return address that a call leaves on the stack
	EHABI                       bool  // the tables are ARM's, and not .eh_frame
}

// Frame tells how to unwind a function. Offsets are from the CFA: the stack pointer before the call.
type Frame struct {
	Saves    []Save
	Body     FrameState // holds at every call
	Steps    []FrameStep
	Handlers *Handlers // or nil if it has no landing pad
}

// Save is where a register's value at the entry lies.
type Save struct {
	Reg    uint16
	Offset int64
}

// FrameState says that the CFA is Base + Offset, and how many of the Saves hold.
type FrameState struct {
	Base   uint16
	Saved  int16
	Offset int64
}

// FrameStep is a state that holds from an offset in the code on. Assembly has directives in their place.
type FrameStep struct {
	At uint32
	FrameState
}

// The call-frame instructions of DWARF. The first three have an operand in their low six bits.
const (
	cfaAdvance      = 0x40
	cfaOffset       = 0x80
	cfaRestore      = 0xc0
	cfaAdvance1     = 0x02 // the next two take two bytes and four
	cfaOffsetFar    = 0x05
	cfaRestoreFar   = 0x06
	cfaDefine       = 0x0c
	cfaDefineOffset = 0x0e

	dataAlignment = -4
)

// AppendChange appends the directives that take an unwinder from one state to another.
func (f *Frame) AppendChange(dst []byte, from, to FrameState) []byte {
	directive := func(name string, operands ...int64) {
		dst = append(append(dst, "\t.cfi_"...), name...)
		for i, n := range operands {
			dst = strconv.AppendInt(append(dst, [...]string{"\t", ", "}[i]...), n, 10)
		}
		dst = append(dst, '\n')
	}
	if from.Base != to.Base {
		directive("def_cfa", int64(to.Base), to.Offset)
	} else if from.Offset != to.Offset {
		directive("def_cfa_offset", to.Offset)
	}
	for i := from.Saved; i < to.Saved; i++ {
		directive("offset", int64(f.Saves[i].Reg), f.Saves[i].Offset)
	}
	for i := to.Saved; i < from.Saved; i++ {
		directive("restore", int64(f.Saves[i].Reg))
	}
	return dst
}

// EncodeChange is AppendChange in bytes.
func (f *Frame) EncodeChange(dst []byte, from, to FrameState) []byte {
	if from.Base != to.Base {
		dst = binary.AppendUvarint(append(dst, cfaDefine, byte(to.Base)), uint64(to.Offset))
	} else if from.Offset != to.Offset {
		dst = binary.AppendUvarint(append(dst, cfaDefineOffset), uint64(to.Offset))
	}
	for i := from.Saved; i < to.Saved; i++ {
		dst = binary.AppendUvarint(appendRule(dst, cfaOffset, cfaOffsetFar, f.Saves[i].Reg), uint64(f.Saves[i].Offset/dataAlignment))
	}
	for i := to.Saved; i < from.Saved; i++ {
		dst = appendRule(dst, cfaRestore, cfaRestoreFar, f.Saves[i].Reg)
	}
	return dst
}

// appendRule appends an instruction for a register, in its short form if that has room.
func appendRule(dst []byte, short, far byte, reg uint16) []byte {
	if reg < 1<<6 {
		return append(dst, short|byte(reg))
	}
	return binary.AppendUvarint(append(dst, far), uint64(reg))
}

// EntryState returns the state at a function's first instruction.
func (u *Unwinding) EntryState() FrameState {
	return FrameState{Base: u.StackPointer, Offset: u.CallPushes}
}

// AppendFactors appends the fields of a CIE between its augmentation and the data for that.
func (u *Unwinding) AppendFactors(dst []byte) []byte {
	const codeAlignment = 1
	return append(dst, codeAlignment, dataAlignment&0x7f, byte(u.ReturnAddress))
}

// AppendEntryRules appends the instructions of a CIE.
func (u *Unwinding) AppendEntryRules(dst []byte) []byte {
	if dst = append(dst, cfaDefine, byte(u.StackPointer), byte(u.CallPushes)); u.CallPushes != 0 {
		dst = append(dst, cfaOffset|byte(u.ReturnAddress), byte(-u.CallPushes/dataAlignment))
	}
	return dst
}

// How the tables hold addresses.
const (
	encodingOmitted  = 0xff
	encodingWord     = 0x03
	encodingRelative = 0x1b // four bytes, from the field itself
	encodingIndirect = 0x9b // likewise, to a word that has the address
)

var frameSection = sectionKey{name: ".eh_frame", kind: elf.SHT_PROGBITS, flags: flagsReadOnly}

// placeUnwindTables adds the tables of all functions, which must have their places.
func (l *layout) placeUnwindTables() {
	if l.machine.EHABI {
		l.placeIndex()
		return
	}
	entries, common := new(fragment), map[ir.GlobalID]int{}
	for i := range int32(len(l.code)) {
		frame := l.code[i].Frame
		if frame == nil || l.functions[i].section == nil {
			continue
		}
		personality, handlers := ir.NoGlobal, place{}
		if frame.Handlers != nil {
			personality, handlers = frame.Handlers.Personality, l.placeHandlers(i)
			l.pointerTo(personality)
		}
		if l.asText {
			continue
		}
		start, ok := common[personality]
		if !ok {
			start, common[personality] = len(entries.data), len(entries.data)
			l.commonEntry(entries, personality)
		}
		l.frameEntry(entries, i, start, handlers)
	}
	if len(entries.data) > 0 {
		l.placeFragment(frameSection, entries, log2(l.machine.PointerSize))
	}
}

// endEntry pads the entry that began at start, and fills in its length.
func (l *layout) endEntry(f *fragment, start int) {
	for len(f.data)%l.machine.PointerSize != 0 {
		f.bytes(0)
	}
	le.PutUint32(f.data[start:], uint32(len(f.data)-start-4))
}

// commonEntry writes a CIE.
func (l *layout) commonEntry(f *fragment, personality ir.GlobalID) {
	const version = 1
	m, start := l.machine, len(f.data)
	f.word(0)
	f.word(0)
	if f.bytes(version, 'z'); personality != ir.NoGlobal {
		f.text("PL")
	}
	if f.data = m.AppendFactors(append(f.data, 'R', 0)); personality == ir.NoGlobal {
		f.bytes(1)
	} else {
		f.bytes(7, encodingIndirect)
		f.relocatedWord(fragmentReloc{kind: m.Rel32, place: l.pointerTo(personality)})
		f.bytes(encodingRelative)
	}
	f.data = m.AppendEntryRules(append(f.data, encodingRelative))
	l.endEntry(f, start)
}

// frameEntry writes a function's FDE, whose CIE starts at common.
func (l *layout) frameEntry(f *fragment, function int32, common int, handlers place) {
	c, start := &l.code[function], len(f.data)
	f.word(0)
	f.word(uint32(len(f.data) - common))
	f.relocatedWord(fragmentReloc{kind: l.machine.Rel32, place: l.functions[function]})
	l.distance(f, function, Point{}, Point{Offset: uint32(len(c.Bytes))})
	if handlers.section == nil {
		f.bytes(0)
	} else {
		f.bytes(4)
		f.relocatedWord(fragmentReloc{kind: l.machine.Rel32, place: handlers})
	}
	last := FrameStep{FrameState: l.machine.EntryState()}
	for _, step := range c.Frame.Steps {
		if int(step.At) < len(c.Bytes) {
			l.advance(f, function, last.At, step.At)
			f.data, last = c.Frame.EncodeChange(f.data, last.FrameState, step.FrameState), step
		}
	}
	l.endEntry(f, start)
}

// advance moves an FDE's place in the code.
func (l *layout) advance(f *fragment, function int32, from, to uint32) {
	if from == to {
		return
	}
	form, distance := 0, to-from
	for form < 3 && distance >= [...]uint32{1 << 6, 1 << 8, 1 << 16}[form] {
		form++
	}
	if form > 0 {
		f.bytes(cfaAdvance1 + byte(form-1))
	}
	if at := l.functions[function]; l.machine.MayShrinkBetween(&l.code[function], from, to) {
		f.relocate(fragmentReloc{kind: uint32(advanceRelocs[form][0]), place: at.plus(to)})
		f.relocate(fragmentReloc{kind: uint32(advanceRelocs[form][1]), place: at.plus(from)})
		distance = 0
	}
	if form == 0 {
		f.bytes(cfaAdvance | byte(distance))
	} else {
		f.data = le.AppendUint32(f.data, distance)[:len(f.data)+1<<(form-1)]
	}
}

// beginFrame and endFrame stand around the text of a function.
func (w *assemblyWriter) beginFrame(function int32) {
	frame := w.code[function].Frame
	switch {
	case w.machine.EHABI && w.indexed[w.functions[function].section]:
		w.put("\t.fnstart\n")
	case frame != nil:
		w.put("\t.cfi_startproc\n")
		if h := frame.Handlers; h != nil {
			w.put("\t.cfi_personality\t" + strconv.Itoa(encodingIndirect) + ", ")
			w.out = w.names.appendPointer(w.out, h.Personality)
			w.put("\n\t.cfi_lsda\t" + strconv.Itoa(encodingRelative) + ", ")
			w.out = append(w.names.AppendLabel(w.out, int(function), int(h.Label)), '\n')
		}
	}
}

func (w *assemblyWriter) endFrame(function int32) {
	switch {
	case w.machine.EHABI && w.indexed[w.functions[function].section]:
		w.indexDirectives(function)
	case w.code[function].Frame != nil:
		w.put("\t.cfi_endproc\n")
	}
}
