package obj

import (
	"bytes"
	"debug/elf"
	"slices"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
)

// Debug is a module's debug information: bytes, with fields that the writers fill in.
type Debug struct {
	Sections []DebugSection

	// If there are Files, the assembler makes the line table of them and of each Code's Lines.
	// They count from FirstFile. If that is 0, the first is the unit's own, and is in Directory.
	Files     [][]byte
	FirstFile int
	Directory []byte
}

// DebugSection is a section of debug information. One without a name is left out.
type DebugSection struct {
	Name         string
	HoldsStrings bool // which the linker may merge
	Data         []byte
	Fields       []DebugField // in order
}

// DebugFieldKind tells what a field holds.
type DebugFieldKind uint8

// The kinds of field.
const (
	SectionOffset DebugFieldKind = iota // To, in the section Target of Debug.Sections
	CodeAddress                         // of the Spot To, in the function Target
	CodeDistance                        // there, from the Spot From to the Spot To
	GlobalAddress                       // of the global Target
	ThreadOffset                        // of the global Target, in its module's thread-local storage
)

// DebugField is bytes of debug information that depend on addresses. They are zeros in Data.
type DebugField struct {
	At       uint32
	Kind     DebugFieldKind
	Size     uint8
	Target   int32
	From, To uint32
}

// Spot is a place in a function: twice an index into Code.Steps. If it is odd, it is one byte
// further on: the step has begun, and may have overwritten its results.
type Spot = uint32

// Step is where an instruction starts in Code.Bytes, and in Code.Text.
type Step struct{ Offset, Text uint32 }

// OffsetOf returns a spot's offset. For assembly it is an estimate.
func (c *Code) OffsetOf(s Spot) uint32 { return c.Steps[s/2].Offset + s%2 }

// SourceLine is a row of a line table.
type SourceLine struct {
	At                 Spot
	File, Line, Column uint32
	IsStatement        bool
	EndsPrologue       bool
}

// ThreadOffsets is how debug information names a thread-local variable. A machine may have no way.
type ThreadOffsets struct {
	Reloc  uint32
	Suffix string // of the symbol, in assembly
}

// HasAddress reports whether the output has room for a variable.
func HasAddress(g *ir.Global) bool {
	return isEmitted(g) && g.Section != metadataSection && g.Linkage != ir.Appending
}

func (l *layout) placeDebug() {
	sections := l.options.Debug.Sections
	l.debug = make([]place, len(sections))
	for i, s := range sections {
		key := sectionKey{name: s.Name, kind: elf.SHT_PROGBITS}
		if s.HoldsStrings {
			key.flags, key.entrySize = elf.SHF_MERGE|elf.SHF_STRINGS, 1
		}
		if s.Name != "" {
			l.debug[i] = l.add(key, item{kind: debugItem, index: int32(i)}, int64(len(s.Data)), 0)
		}
	}
}

// addDebug adds the relocations of a section of debug information, which lies at at.
func (r *relocator) addDebug(s *DebugSection, at place) {
	m := r.machine
	for i := range s.Fields {
		f := &s.Fields[i]
		out := relocation{offset: uint32(at.offset) + f.At, kind: bySize(f.Size, m.Abs32, m.Abs64)}
		switch f.Kind {
		case SectionOffset:
			out.symbol, out.addend = r.sectionStart(r.debug[f.Target].section), r.debug[f.Target].offset+int64(f.To)
		case CodeAddress:
			out.symbol, out.addend = r.spot(f.Target, f.To)
		case CodeDistance:
			add, subtract := m.Difference(int(f.Size))
			out.kind = add
			out.symbol, out.addend = r.spot(f.Target, f.To)
			r.all, out.kind = append(r.all, out), subtract
			out.symbol, out.addend = r.spot(f.Target, f.From)
		case ThreadOffset:
			out.kind = m.ThreadOffsets.Reloc
			fallthrough
		case GlobalAddress:
			out.symbol = r.global(f.global())
		}
		if !m.Rela {
			le.PutUint32(s.Data[f.At:], uint32(out.addend))
		}
		r.all = append(r.all, out)
	}
}

// spot returns a symbol and an addend for a place in a function.
func (r *relocator) spot(function int32, s Spot) (symbolRef, int64) {
	c, at := &r.code[function], r.functions[function]
	if !r.machine.Relaxes() {
		return r.sectionStart(at.section), at.offset + int64(c.OffsetOf(s))
	}
	if r.stepLabels == nil {
		r.stepLabels = make([][]symbolRef, len(r.code))
	}
	if r.stepLabels[function] == nil {
		r.stepLabels[function] = make([]symbolRef, len(c.Steps))
	}
	ref := &r.stepLabels[function][s/2]
	if *ref == 0 {
		*ref = r.label(labelName, at.section, at.offset+int64(c.Steps[s/2].Offset))
	}
	return *ref, int64(s % 2)
}

// beginDebug names the source files, and finds the steps that need labels.
func (w *assemblyWriter) beginDebug() {
	d := w.options.Debug
	for i, name := range d.Files {
		w.put("\t.file\t")
		w.number(int64(d.FirstFile + i))
		if d.FirstFile+i == 0 {
			w.out = appendString(append(w.out, ' '), d.Directory)
		}
		w.out = append(appendString(append(w.out, ' '), name), '\n')
	}
	w.labelled, w.isStatement = make([][]bool, len(w.code)), true
	for i := range w.code {
		w.labelled[i] = make([]bool, len(w.code[i].Steps))
	}
	for _, s := range d.Sections {
		for _, f := range s.Fields {
			if f.Kind == CodeAddress || f.Kind == CodeDistance {
				w.labelled[f.Target][f.From/2], w.labelled[f.Target][f.To/2] = true, true
			}
		}
	}
}

// textWithSteps writes a function's text, with the labels and the .loc directives of its steps.
func (w *assemblyWriter) textWithSteps(function int32) {
	c := &w.code[function]
	lines, done := c.Lines, uint32(0)
	for i, step := range c.Steps {
		w.out, done = append(w.out, c.Text[done:step.Text]...), step.Text
		if w.labelled[function][i] {
			w.spot(function, Spot(2*i))
			w.put(":\n")
		}
		for ; len(lines) > 0 && lines[0].At == Spot(2*i); lines = lines[1:] {
			w.sourceLine(&lines[0])
		}
	}
}

func (w *assemblyWriter) sourceLine(l *SourceLine) {
	separator := "\t.loc\t"
	for _, n := range [...]uint32{l.File, l.Line, l.Column} {
		w.out, separator = strconv.AppendUint(append(w.out, separator...), uint64(n), 10), " "
	}
	if l.EndsPrologue {
		w.put(" prologue_end")
	}
	if l.IsStatement && !w.isStatement {
		w.put(" is_stmt 1")
	} else if !l.IsStatement && w.isStatement {
		w.put(" is_stmt 0")
	}
	w.isStatement = l.IsStatement
	w.put("\n")
}

func (w *assemblyWriter) spot(function int32, s Spot) {
	w.out = w.names.appendNumbered(w.out, blockTag+"at", int(function), int(s/2))
	w.addend(int64(s % 2))
}

func (w *assemblyWriter) debugLabel(section int32, offset uint32) {
	w.out = w.names.appendNumbered(w.out, blockTag+"debug", int(section), int(offset))
}

func (w *assemblyWriter) debugSection(index int32) {
	s, done := &w.options.Debug.Sections[index], uint32(0)
	if s.HoldsStrings { // each has a label, for an offset from another would not follow it in a merge
		for text := range bytes.SplitSeq(s.Data[:len(s.Data)-1], []byte{0}) {
			w.debugLabel(index, done)
			w.out, done = append(appendString(append(w.out, ":\t.asciz\t"...), text), '\n'), done+uint32(len(text))+1
		}
		return
	}
	w.debugLabel(index, 0)
	w.put(":\n")
	for i := range s.Fields {
		f := &s.Fields[i]
		w.byteLines(s.Data[done:f.At])
		w.debugField(f)
		done = f.At + uint32(f.Size)
	}
	w.byteLines(s.Data[done:])
}

func (w *assemblyWriter) byteLines(data []byte) {
	const bytesInLine = 24
	text := fragment{names: w.names, data: w.out}
	for line := range slices.Chunk(data, bytesInLine) {
		text.bytes(line...)
	}
	w.out = text.data
}

func (w *assemblyWriter) debugField(f *DebugField) {
	switch w.put(dataDirectives[f.Size]); f.Kind {
	case SectionOffset:
		if w.options.Debug.Sections[f.Target].HoldsStrings {
			w.debugLabel(f.Target, f.To)
		} else {
			w.debugLabel(f.Target, 0)
			w.addend(int64(f.To))
		}
	case CodeAddress:
		w.spot(f.Target, f.To)
	case CodeDistance:
		w.spot(f.Target, f.To)
		w.put("-")
		w.spot(f.Target, f.From)
	case GlobalAddress:
		w.out = w.names.AppendGlobal(w.out, f.global())
	case ThreadOffset:
		w.out = append(w.names.AppendGlobal(w.out, f.global()), w.machine.ThreadOffsets.Suffix...)
	}
	w.put("\n")
}

func (f *DebugField) global() ir.GlobalID { return ir.GlobalID(f.Target) }
