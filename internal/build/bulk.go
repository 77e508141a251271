package build

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// Runs of bytes are copied and filled in line if they are short, and otherwise by a call.

// chunks splits a run of bytes into accesses. The last may overlap the one before.
type chunks struct {
	size, width int64
	word        int64 // if not 0, a wider access is a vector
	overlap     bool
}

func (b *Builder) chunksOf(size int64, access dag.Access) chunks {
	c := chunks{size: size, width: int64(b.Word) / 8, overlap: b.Unaligned && access&dag.Volatile == 0}
	if b.MaxVector != 0 && b.Unaligned && size >= int64(b.MinVector/8) {
		c.width, c.word = int64(b.MaxVector/8), c.width
	}
	if !b.Unaligned {
		c.width = min(c.width, 1<<(access&dag.AlignMask))
	}
	return c
}

// next returns the access that covers the byte at an offset.
func (c chunks) next(offset int64) (start int64, t dag.Type) {
	left := c.size - offset
	width := min(c.width, 1<<(bits.Len64(uint64(left))-1))
	if c.overlap && offset > 0 && width < left && width < c.width {
		offset, width = c.size-2*width, 2*width
	}
	if c.word != 0 && width > c.word {
		return offset, dag.Vector(dag.I8, int(8*width))
	}
	return offset, dag.Type(8 * width)
}

// inlineSize returns the length of a copy or a fill, if that is short enough to be done in line.
func (b *Builder) inlineSize(length dag.SDValue, access dag.Access) (chunks, bool) {
	limit := int64(b.MaxInlineMoves)
	if b.out.OptSize {
		limit /= 2
	}
	return b.chunksWithin(length, access, limit)
}

func (b *Builder) chunksWithin(length dag.SDValue, access dag.Access, moves int64) (chunks, bool) {
	size, isConst := b.g.ConstOf(length)
	c := b.chunksOf(size, access)
	return c, isConst && size >= 0 && size <= moves*c.width
}

// copyBytes copies memory. If the two ranges may overlap, it reads all before it writes any.
func (b *Builder) copyBytes(to, from, length dag.SDValue, access dag.Access, mayOverlap bool) {
	length = b.g.Unary(dag.ZExt, b.Word, length)
	c, inline := b.inlineSize(length, access)
	if name := "memcpy"; !inline {
		if mayOverlap {
			name = "memmove"
		}
		b.callExtern(name, 0, to, from, length)
		return
	}
	b.copyChunks(to, from, c, access, mayOverlap)
}

func (b *Builder) copyChunks(to, from dag.SDValue, c chunks, access dag.Access, mayOverlap bool) {
	first := len(b.pieces)
	for offset := int64(0); offset < c.size; {
		start, t := c.next(offset)
		if v := b.load(t, from, start, access, false); mayOverlap {
			b.one(v)
		} else {
			b.store(v, to, start, access)
		}
		offset = start + int64(t.Bits())/8
	}
	offset := int64(0)
	for _, v := range b.pieces[first:] {
		start, t := c.next(offset)
		b.store(v, to, start, access)
		offset = start + int64(t.Bits())/8
	}
}

func (b *Builder) fillBytes(to, value, length dag.SDValue, access dag.Access) {
	g := b.g
	length = g.Unary(dag.ZExt, b.Word, length)
	c, inline := b.inlineSize(length, access)
	if !inline {
		b.callExtern("memset", 0, to, g.Unary(dag.ZExt, dag.I32, value), length)
		return
	}
	b.fillChunks(to, value, c, access)
}

// inEachByte returns a word that repeats a byte.
func (b *Builder) inEachByte(value dag.SDValue) dag.SDValue {
	return b.g.WithConst(dag.Mul, b.g.Unary(dag.ZExt, b.Word, value), 0x0101010101010101)
}

func (b *Builder) fillChunks(to, value dag.SDValue, c chunks, access dag.Access) {
	g, word := b.g, b.inEachByte(value)
	for offset := int64(0); offset < c.size; {
		start, t := c.next(offset)
		if t.IsVector() {
			b.store(g.Unary(dag.Splat, t, b.inLane(value)), to, start, access)
		} else {
			b.store(g.Unary(dag.Trunc, t, word), to, start, access)
		}
		offset = start + int64(t.Bits())/8
	}
}

// maxUnrolledMoves is the most stores that an ir.NoLibrary copy or fill becomes.
const maxUnrolledMoves = 256

// withoutLibrary builds a memcpy or a memset that calls nothing outside the module. source is an address or a byte.
func (b *Builder) withoutLibrary(id ir.Intrinsic, to, source, length dag.SDValue, access dag.Access) {
	g := b.g
	length = g.Unary(dag.ZExt, b.Word, length)
	c, inline := b.chunksWithin(length, access, maxUnrolledMoves)
	step, align := b.Word, naturalAccess(b.Word)
	if access&dag.AlignMask < align || ^g.At(length).Zeros&(1<<align-1) != 0 {
		step = dag.I8
	}
	switch {
	case inline && id == ir.MemCpy:
		b.copyChunks(to, source, c, access, false)
	case inline:
		b.fillChunks(to, source, c, access)
	case id == ir.MemCpy:
		b.callSupport(Routine{"memcpy", step.Bits()}, 0, to, source, g.Binary(dag.Add, to, length))
	default:
		b.callSupport(Routine{"memset", step.Bits()}, 0, to, b.inEachByte(source), g.Binary(dag.Add, to, length))
	}
}
