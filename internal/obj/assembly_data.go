package obj

import (
	"bytes"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
)

// initialiser writes the bytes and addresses of a variable that lies at at.
func (w *assemblyWriter) initialiser(g *ir.Global, at place) {
	chunks := g.Init.Chunks
	var done int64
	for i := range g.Init.Relocs {
		r := &g.Init.Relocs[i]
		chunks = w.span(chunks, done, r.Offset)
		done = r.Offset + w.address(r, at, g.Pos)
	}
	w.span(chunks, done, g.Size)
}

// span writes the bytes from start up to end, and returns the chunks that reach beyond end.
func (w *assemblyWriter) span(chunks []ir.Chunk, start, end int64) []ir.Chunk {
	for len(chunks) > 0 && chunks[0].Offset < end {
		chunk := &chunks[0]
		chunkEnd := chunk.Offset + int64(len(chunk.Bytes))
		if from, to := max(start, chunk.Offset), min(end, chunkEnd); from < to {
			w.zeros(from - start)
			start = from + w.run(chunk.Bytes[from-chunk.Offset:to-chunk.Offset], end-from)
		}
		if chunkEnd > end {
			break
		}
		chunks = chunks[1:]
	}
	w.zeros(end - start)
	return chunks
}

// run writes the start of data, in the form that reads best, and returns how many
// bytes it wrote; those it left are zeros. Text takes in the zero that ends it, if
// that is the last of the room bytes.
func (w *assemblyWriter) run(data []byte, room int64) int64 {
	text := bytes.TrimRight(data, "\x00")
	switch {
	case len(text) == 0:
		return 0
	case !looksLikeText(text):
		data = data[:min(len(data), (len(text)+3)&^3)]
		w.words(data)
		return int64(len(data))
	case int64(len(text))+1 == room:
		w.put("\t.asciz\t")
	default:
		w.put("\t.ascii\t")
		room = int64(len(text))
	}
	w.out = append(appendString(w.out, text), '\n')
	return room
}

// looksLikeText reports whether data is free of control bytes and mostly ASCII.
// A lone byte is more often a small number.
func looksLikeText(data []byte) bool {
	high := 0
	for _, c := range data {
		if c < ' ' && c != '\n' && c != '\t' && c != '\r' {
			return false
		}
		high += int(c >> 7)
	}
	return len(data) > 1 && 2*high < len(data)
}

// appendString appends data as a string, with escapes for all but printable ASCII.
func appendString(dst, data []byte) []byte {
	dst = append(dst, '"')
	for _, c := range data {
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ' || c > '~':
			dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// words writes data as 32-bit numbers, and any bytes that are left over.
func (w *assemblyWriter) words(data []byte) {
	const wordsInLine = 8
	for len(data) >= 4 {
		separator := "\t.long\t"
		for range min(len(data)/4, wordsInLine) {
			w.out = strconv.AppendUint(append(w.out, separator...), uint64(le.Uint32(data)), 10)
			data, separator = data[4:], ", "
		}
		w.put("\n")
	}
	for _, c := range data {
		w.put("\t.byte\t")
		w.number(int64(c))
		w.put("\n")
	}
}

func (w *assemblyWriter) zeros(n int64) {
	if n > 0 {
		w.put("\t.zero\t")
		w.number(n)
		w.put("\n")
	}
}

var dataDirectives = [...]string{1: "\t.byte\t", 2: "\t.short\t", 4: "\t.long\t", 8: "\t.quad\t"}

// address writes a field of the initialiser that lies at at, and returns its size.
func (w *assemblyWriter) address(r *ir.Reloc, at place, pos ir.Pos) int64 {
	f := w.field(r, at, pos)
	if w.err != nil {
		return int64(r.Size)
	}
	w.put(dataDirectives[f.size])
	w.out = w.names.AppendGlobal(w.out, r.Target)
	if r.ViaPLT && f.reloc != 0 && f.reloc == w.machine.PLT32 {
		w.put("@PLT") // which assemblers take to be relative to the field
		w.addend(f.value)
		w.put("\n")
		return int64(f.size)
	}
	if r.Minus != ir.NoGlobal {
		w.out = w.names.AppendGlobal(append(w.out, '-'), r.Minus)
	}
	// Assemblers refuse an addend that does not fit, where the IR wraps around.
	unused := 64 - 8*f.size
	w.addend(r.Addend << unused >> unused)
	w.put("\n")
	return int64(f.size)
}

func (w *assemblyWriter) addend(n int64) {
	if n > 0 {
		w.put("+")
	}
	if n != 0 {
		w.number(n)
	}
}
