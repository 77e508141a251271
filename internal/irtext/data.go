package irtext

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// maxGap is the longest run of zeros that is stored to keep two runs of bytes in one chunk.
const maxGap = 32

// dataWriter builds an ir.Data from writes at rising offsets.
type dataWriter struct {
	data  ir.Data
	start int64 // of the open chunk
	open  []byte
}

func (w *dataWriter) write(offset int64, content []byte) {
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

func (w *dataWriter) closeChunk() {
	if len(w.open) > 0 {
		w.data.Chunks = append(w.data.Chunks, ir.Chunk{Offset: w.start, Bytes: slices.Clone(w.open)})
		w.open = w.open[:0]
	}
}

func (w *dataWriter) finish() ir.Data {
	w.closeChunk()
	data := w.data
	w.data = ir.Data{}
	return data
}

// initialiser reads a constant of type t and lays it out.
func (r *reader) initialiser(t ir.Type) ir.Data {
	r.layOut(t, 0)
	return r.data.finish()
}

// layOut reads a constant that lies at offset. Aggregates go straight into bytes;
// only a scalar or a vector is ever held as a constant.
func (r *reader) layOut(t ir.Type, offset int64) {
	switch pos := r.pos; {
	case r.accept(tFiller):
	case r.tok == tBytes:
		r.data.write(offset, r.byteString(t))
	case t.IsAggregate():
		r.enter()
		for i := 0; r.nextElement(t, i, pos); i++ {
			r.layOut(r.types.Elem(t, i), offset+r.types.Offset(t, i))
		}
		r.leave()
	default:
		r.leafPos = pos
		r.dropConstants()
		r.layOutLeaf(r.f.Def(r.constant(t)), offset)
	}
}

func (r *reader) layOutLeaf(c *ir.Inst, offset int64) {
	width := r.types.Bits(c.Type.Scalar())
	switch c.Op {
	case ir.ConstInt, ir.ConstFloat:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], uint64(c.Imm)&(1<<width-1))
		r.data.write(offset, word[:])
		return
	case ir.Zero:
		return
	case ir.GlobalAddr:
		r.addReloc(offset, ir.GlobalID(c.Imm), ir.NoGlobal, 0, width)
		return
	case ir.GEP: // tables of these are long, and the evaluator is slow
		if args := r.f.Args(c); len(args) == 1 && r.f.Def(args[0]).Op == ir.GlobalAddr {
			r.addReloc(offset, ir.GlobalID(r.f.Def(args[0]).Imm), ir.NoGlobal, c.Imm, width)
			return
		}
	}
	lanes := evaluator{&r.f}.evaluate(c)
	for i, lane := range lanes {
		if lane.isNumber() {
			continue
		}
		size := lane.addressBits
		if lane.target == ir.NoGlobal || width%8 != 0 || !slices.Contains([]int{8, 16, 32, 64}, size) {
			cannotEvaluate(c)
		}
		r.addReloc(offset+int64(i*width/8), lane.target, lane.minus, signExtend(wordsOf(lane.bits, 64)[0], size), size)
		lanes[i] = number(new(big.Int))
	}
	content := joinLanes(c, lanes, width).Bytes()
	slices.Reverse(content)
	r.data.write(offset, content)
}

func (r *reader) addReloc(offset int64, target, minus ir.GlobalID, addend int64, width int) {
	reloc := ir.Reloc{Offset: offset, Addend: addend, Target: target, Minus: minus, Size: uint8(width / 8)}
	reloc.ViaPLT = minus != ir.NoGlobal && r.equivalentPos > r.leafPos
	r.data.data.Relocs = append(r.data.data.Relocs, reloc)
}
