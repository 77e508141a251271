package dwarf

import (
	"math"

	"github.com/llc-go/llc-go/internal/obj"
)

// writeFrames writes .debug_frame. It does so for assembly too, where directives would choose one section for all functions.
func (w *writer) writeFrames() {
	const version, noAugmentation = 1, 0
	b := &w.sections[frameSection]
	for i := range w.Functions {
		if w.Functions[i].Frame == nil {
			continue
		}
		if len(b.data) == 0 {
			start := b.beginLength()
			b.fixed(math.MaxUint32, 4) // the mark of a CIE
			b.data = w.Machine.AppendEntryRules(w.Machine.AppendFactors(append(b.data, version, noAugmentation)))
			w.endFrameEntry(b, start)
		}
		w.frameEntry(b, int32(i))
	}
}

func (w *writer) frameEntry(b *buffer, function int32) {
	const advanceShort, mostShort, advance4 = 0x40, 0x3f, 0x04
	c, frame, start := &w.Code[function], w.Functions[function].Frame, b.beginLength()
	b.offset(frameSection, 0)
	w.address(b, function, 0)
	w.distance(b, function, 0, w.endOf(function), w.word)
	last := obj.FrameStep{FrameState: w.Machine.EntryState()}
	for _, step := range frame.Steps {
		if distance := c.OffsetOf(step.At) - c.OffsetOf(last.At); distance <= mostShort && w.knowsDistance(function, last.At, step.At) {
			b.bytes(advanceShort | byte(distance))
		} else {
			b.bytes(advance4)
			w.distance(b, function, last.At, step.At, 4)
		}
		b.data, last = frame.EncodeChange(b.data, last.FrameState, step.FrameState), step
	}
	w.endFrameEntry(b, start)
}

func (w *writer) endFrameEntry(b *buffer, start int) {
	b.fixed(0, -len(b.data)&(w.word-1))
	b.endLength(start)
}
