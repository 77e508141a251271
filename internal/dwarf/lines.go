package dwarf

import "github.com/llc-go/llc-go/internal/obj"

// The operations of a line program.
const (
	lineExtended     = 0
	lineAdvance      = 2
	lineAdvanceLine  = 3
	lineSetFile      = 4
	lineSetColumn    = 5
	lineNegate       = 6
	lineAdvanceFixed = 9
	lineEndPrologue  = 10
	firstSpecial     = 13

	extendedEnd     = 1
	extendedAddress = 2

	// A special operation adds a row, after moving by one of lineRange lines from lineBase on, and by some bytes.
	lineBase  = -5
	lineRange = 14
)

// writeLines writes the unit's line table, or leaves its parts for the assembler.
func (w *writer) writeLines(functions []int32) {
	if w.leavesLines {
		w.out.FirstFile, w.out.Directory = int(w.firstFile()), w.directory
		for i := range w.files.Len() {
			w.out.Files = append(w.out.Files, w.files.At(i))
		}
		for _, i := range functions {
			w.Code[i].Lines = w.Functions[i].Lines
		}
		return
	}
	b := &w.sections[lineSection]
	start := b.beginLength()
	w.linesHeader(b)
	for _, i := range functions {
		if len(w.Functions[i].Lines) > 0 {
			w.sequence(b, i)
		}
	}
	b.endLength(start)
}

func (w *writer) linesHeader(b *buffer) {
	const instructionUnit, operationsInEach, startsAsStatement, contentPath = 1, 1, 1, 1
	if b.fixed(uint64(w.Version), 2); w.Version >= 5 {
		b.bytes(byte(w.word), 0)
	}
	start := b.beginLength()
	if b.bytes(instructionUnit); w.Version >= 4 {
		b.bytes(operationsInEach)
	}
	b.bytes(startsAsStatement, lineBase&0xff, lineRange, firstSpecial)
	b.bytes(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1) // the operands of each standard operation
	if w.Version >= 5 {
		const contentDirectory = 2
		b.bytes(1, contentPath, formString, 1)
		b.text(w.directory)
		b.bytes(2, contentPath, formString, contentDirectory, formUnsigned)
		b.unsigned(uint64(w.files.Len()))
	} else {
		b.bytes(0) // no directory but the unit's
	}
	for i := range w.files.Len() {
		b.text(w.files.At(i))
		if b.bytes(0); w.Version < 5 {
			b.bytes(0, 0) // its time and size
		}
	}
	if w.Version < 5 {
		b.bytes(0)
	}
	b.endLength(start)
}

// sequence writes the rows of a function.
func (w *writer) sequence(b *buffer, function int32) {
	last := obj.SourceLine{File: 1, Line: 1, IsStatement: true}
	w.setAddress(b, function, 0)
	for _, row := range w.Functions[function].Lines {
		if row.File != last.File {
			b.bytes(lineSetFile)
			b.unsigned(uint64(row.File))
		}
		if row.Column != last.Column {
			b.bytes(lineSetColumn)
			b.unsigned(uint64(row.Column))
		}
		if row.IsStatement != last.IsStatement {
			b.bytes(lineNegate)
		}
		if row.EndsPrologue {
			b.bytes(lineEndPrologue)
		}
		lines := int64(row.Line) - int64(last.Line)
		if lines < lineBase || lines >= lineBase+lineRange {
			b.bytes(lineAdvanceLine)
			b.signed(lines)
			lines = 0
		}
		special := uint32(firstSpecial + lines - lineBase)
		b.bytes(byte(special + lineRange*w.advance(b, function, last.At, row.At, (0xff-special)/lineRange)))
		last = row
	}
	w.advance(b, function, last.At, w.endOf(function), 0)
	b.bytes(lineExtended, 1, extendedEnd)
}

// advance moves on in the code. It leaves a known distance up to most to its caller, and returns that.
func (w *writer) advance(b *buffer, function int32, from, to obj.Spot, most uint32) uint32 {
	const surelyShort = 1 << 14 // an assembler may choose longer instructions
	switch distance := w.Code[function].OffsetOf(to) - w.Code[function].OffsetOf(from); {
	case from == to:
	case w.knowsDistance(function, from, to):
		if distance <= most {
			return distance
		}
		b.bytes(lineAdvance)
		b.unsigned(uint64(distance))
	case distance < surelyShort:
		b.bytes(lineAdvanceFixed)
		w.distance(b, function, from, to, 2)
	default:
		w.setAddress(b, function, to)
	}
	return 0
}

func (w *writer) setAddress(b *buffer, function int32, at obj.Spot) {
	b.bytes(lineExtended, byte(1+w.word), extendedAddress)
	w.address(b, function, at)
}
