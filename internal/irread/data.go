package irread

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// maxGap is the longest run of zeros that is stored to keep two runs of bytes in one chunk.
const maxGap = 32

// DataWriter builds an ir.Data from writes at rising offsets.
type DataWriter struct {
	data  ir.Data
	start int64 // of the open chunk
	open  []byte

	hasEquivalent bool // the leaf at hand
}

// Write adds bytes.
func (w *DataWriter) Write(offset int64, content []byte) {
	if content = bytes.TrimRight(content, "\x00"); len(content) == 0 {
		return
	}
	if gap := offset - w.start - int64(len(w.open)); len(w.open) == 0 || gap > maxGap {
		w.closeChunk()
		w.start = offset
	} else {
		w.open = append(w.open, make([]byte, gap)...)
	}
	w.open = append(w.open, content...)
}

func (w *DataWriter) closeChunk() {
	if len(w.open) > 0 {
		w.data.Chunks = append(w.data.Chunks, ir.Chunk{Offset: w.start, Bytes: slices.Clone(w.open)})
		w.open = w.open[:0]
	}
}

// Finish returns the initialiser, and leaves w ready for the next.
func (w *DataWriter) Finish() ir.Data {
	w.closeChunk()
	data := w.data
	w.data = ir.Data{}
	return data
}

// WriteLeaf adds a scalar or a vector that is a constant of f. If it has a dso_local_equivalent in it, a stub will do for the target of a distance.
func (w *DataWriter) WriteLeaf(f *ir.Func, c *ir.Inst, offset int64, hasEquivalent bool) {
	w.hasEquivalent = hasEquivalent
	width := f.Types.Bits(c.Type.Scalar())
	switch c.Op {
	case ir.ConstInt, ir.ConstFloat:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], uint64(c.Imm)&(1<<width-1))
		w.Write(offset, word[:])
		return
	case ir.Zero:
		return
	case ir.GlobalAddr:
		w.addReloc(offset, ir.GlobalID(c.Imm), ir.NoGlobal, 0, width)
		return
	case ir.GEP: // tables of these are long, and the evaluator is slow
		if args := f.Args(c); len(args) == 1 && f.Def(args[0]).Op == ir.GlobalAddr {
			w.addReloc(offset, ir.GlobalID(f.Def(args[0]).Imm), ir.NoGlobal, c.Imm, width)
			return
		}
	}
	lanes := evaluator{f}.evaluate(c)
	for i, lane := range lanes {
		if lane.isNumber() {
			continue
		}
		size := lane.addressBits
		if lane.target == ir.NoGlobal || width%8 != 0 || !slices.Contains([]int{8, 16, 32, 64}, size) {
			cannotEvaluate(c)
		}
		w.addReloc(offset+int64(i*width/8), lane.target, lane.minus, SignExtend(WordsOf(lane.bits, 64)[0], size), size)
		lanes[i] = number(new(big.Int))
	}
	content := joinLanes(c, lanes, width).Bytes()
	slices.Reverse(content)
	w.Write(offset, content)
}

func (w *DataWriter) addReloc(offset int64, target, minus ir.GlobalID, addend int64, width int) {
	reloc := ir.Reloc{Offset: offset, Addend: addend, Target: target, Minus: minus, Size: uint8(width / 8)}
	reloc.ViaPLT = minus != ir.NoGlobal && w.hasEquivalent
	w.data.Relocs = append(w.data.Relocs, reloc)
}
