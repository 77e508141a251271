package irbitcode

import (
	"encoding/binary"
	"math/bits"

	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/irread"
)

// The ids that start an entry of a block. Those from firstAbbreviation on start an abbreviated record.
const (
	endOfBlock = iota
	startOfBlock
	newAbbreviation
	plainRecord
	firstAbbreviation
)

// encoding is the way in which an abbreviation stores a field.
type encoding uint8

const (
	literal encoding = iota
	fixedWidth
	variableWidth
	array
	char6
	blob
)

// field is a part of an abbreviation. Its number is the value of a literal, or else a width in bits.
type field struct {
	encoding encoding
	number   uint64
}

// abbreviation is the layout of a record, starting with its code.
type abbreviation []field

const (
	maxWidth = 32
	// maxFields bounds what a record of a few bits can stand for. LLVM's abbreviations have a third as many.
	maxFields = 64

	char6Alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
)

// block is the place of a block's entries, in bits from the start of the file.
type block struct {
	id         uint64
	start, end uint64
	idWidth    uint64
}

func (b *block) exists() bool { return b.end != 0 }

// cursor goes through the entries of one block, and steps over the blocks inside it.
// It reports a fault by panicking with an *ir.Error.
type cursor struct {
	block
	src            []byte
	bit            uint64
	inherited, own []abbreviation

	// The entry at hand is a record, unless inner exists.
	pos    int // in bytes
	inner  block
	code   uint64
	layout abbreviation // of the operands; nil if the record is not abbreviated

	// These are filled in by read.
	ops     []uint64 // those that are not taken yet
	blob    []byte   // the last in the block so far
	storage []uint64
}

const damage = "the bitcode is damaged: "

// damaged reports what no writer of bitcode would have written.
func damaged(pos int, format string, args ...any) {
	irread.FailAt(pos, damage+format, args...)
}

// peek returns at least 57 bits. Past the end of the file they are zeros, so the end of a
// block needs checking only once for each entry, and before a loop whose count is in the file.
func (c *cursor) peek() uint64 {
	if i := c.bit / 8; i+8 <= uint64(len(c.src)) {
		return binary.LittleEndian.Uint64(c.src[i:]) >> (c.bit % 8)
	}
	return c.peekAtEnd()
}

func (c *cursor) peekAtEnd() uint64 {
	var last [8]byte
	copy(last[:], c.src[min(c.bit/8, uint64(len(c.src))):])
	return binary.LittleEndian.Uint64(last[:]) >> (c.bit % 8)
}

func (c *cursor) fixed(width uint64) uint64 {
	n := c.peek() & (1<<(width%64) - 1)
	c.bit += width
	return n
}

// variable reads a number in chunks of that width, whose top bits tell whether more follow.
func (c *cursor) variable(width uint64) (n uint64) {
	more := uint64(1) << ((width - 1) % 64)
	for shift := uint64(0); shift < 64; {
		window := c.peek()
		for used := width; used <= 57 && shift < 64; used += width {
			n |= window & (more - 1) << shift
			if c.bit += width; window&more == 0 {
				return n
			}
			window, shift = window>>(width%64), shift+width-1
		}
	}
	damaged(c.pos, "a number has more than 64 bits")
	return 0
}

func (c *cursor) alignToWord() { c.bit = (c.bit + 31) &^ 31 }

// need makes sure that the block has room for n more things of that many bits.
func (c *cursor) need(n, width uint64) {
	if high, total := bits.Mul64(n, width); high != 0 || c.bit > c.end || total > c.end-c.bit {
		c.overrun()
	}
}

func (c *cursor) overrun() {
	if c.id == wholeFile {
		irread.FailAt(c.pos, "the bitcode is cut off: the block that starts here goes past the end of the file")
	}
	damaged(c.pos, "an entry goes past the end of its block")
}

// next moves to the next record or block, and reports whether there is one. A record must then be read or skipped.
func (c *cursor) next() bool {
	for c.nextOrAbbreviation() {
		if c.layout == nil || c.code != definition {
			return true
		}
		c.own = append(c.own, c.layout)
	}
	return false
}

// definition is the code that nextOrAbbreviation gives to a new abbreviation, which is then in layout.
const definition = 1<<64 - 1

func (c *cursor) nextOrAbbreviation() bool {
	if c.bit >= c.end {
		c.overrun()
	}
	c.pos, c.inner.end, c.layout = int(c.bit/8), 0, nil
	window := c.peek()
	id := window & (1<<(c.idWidth%64) - 1)
	switch c.bit += c.idWidth; id {
	case endOfBlock:
		if c.alignToWord(); c.bit != c.end {
			damaged(c.pos, "a block ends at another place than its length says")
		}
		return false
	case startOfBlock:
		c.stepOverBlock()
	case newAbbreviation:
		c.code, c.layout = definition, c.abbreviation()
	case plainRecord:
		if window >>= c.idWidth % 64; window&0x20 == 0 {
			c.code, c.bit = window&31, c.bit+6
		} else if window&0x800 == 0 {
			c.code, c.bit = window&31|window>>6&31<<5, c.bit+12
		} else {
			c.code = c.variable(6)
		}
	default:
		var layout abbreviation
		switch i := id - firstAbbreviation; {
		case i < uint64(len(c.inherited)):
			layout = c.inherited[i]
		case i-uint64(len(c.inherited)) < uint64(len(c.own)):
			layout = c.own[i-uint64(len(c.inherited))]
		default:
			damaged(c.pos, "abbreviation %d is not defined", id)
		}
		if c.code, c.layout = layout[0].number, layout[1:]; layout[0].encoding != literal {
			c.code = c.scalar(layout[0])
		}
		if c.code == definition {
			damaged(c.pos, "a record has no code")
		}
	}
	return true
}

func (c *cursor) stepOverBlock() {
	id, idWidth := c.variable(8), c.variable(4)
	c.alignToWord()
	words := c.fixed(32)
	c.need(words, 32)
	if idWidth < 2 || idWidth > maxWidth || words == 0 {
		damaged(c.pos, "the header of a block is not valid")
	}
	c.inner = block{id: id, start: c.bit, end: c.bit + 32*words, idWidth: idWidth}
	c.bit = c.inner.end
}

func (c *cursor) abbreviation() abbreviation {
	n := c.variable(5)
	if n == 0 || n > maxFields {
		damaged(c.pos, "an abbreviation has %d fields", n)
	}
	layout := make(abbreviation, n)
	for i := range layout {
		f, valid := &layout[i], true
		if c.fixed(1) == 1 {
			f.number = c.variable(8)
		} else {
			switch f.encoding = encoding(c.fixed(3)); f.encoding {
			case fixedWidth, variableWidth:
				if f.number = c.variable(5); f.number == 0 {
					f.encoding = literal
				}
				valid = f.number <= maxWidth && *f != field{variableWidth, 1}
			case char6:
				f.number = 6
			case array:
				valid = i > 0 && i == len(layout)-2
			default:
				valid = f.encoding == blob && i > 0 && i == len(layout)-1
			}
		}
		// Every element of an array takes up bits, so that its length can be checked.
		if !valid || i > 0 && layout[i-1].encoding == array && (f.encoding == literal || f.encoding == blob) {
			damaged(c.pos, "field %d of an abbreviation is not valid", i)
		}
	}
	return layout
}

func (c *cursor) scalar(f field) uint64 {
	switch f.encoding {
	case fixedWidth:
		return c.fixed(f.number)
	case variableWidth:
		return c.variable(f.number)
	case char6:
		return uint64(char6Alphabet[c.fixed(6)])
	}
	return f.number
}

// length reads how many things follow, each of at least that many bits.
func (c *cursor) length(width uint64) int {
	n := c.peek() & 63
	if n < 32 {
		c.bit += 6
	} else {
		n = c.variable(6)
	}
	if n >= 1<<31 || c.bit+n*width > c.end {
		c.overrun()
	}
	return int(n)
}

// read reads the operands of the record at hand. Its loops keep the place in a local
// variable, and serve numbers of one or two chunks themselves, but near the end of the file.
func (c *cursor) read() {
	if c.layout == nil {
		n := c.length(6)
		c.ops = c.readArray(flat.Emptied(c.storage, n), n, field{variableWidth, 6})
	} else {
		c.ops = c.readFields(flat.Emptied(c.storage, maxFields))
	}
	if cap(c.ops) > cap(c.storage) {
		c.storage = c.ops
	}
	if c.bit > c.end {
		c.overrun()
	}
}

func (c *cursor) readFields(ops []uint64) []uint64 {
	src, bit := c.src, c.bit
	for i, f := range c.layout {
		if at := bit / 8; at+8 <= uint64(len(src)) && f.encoding-fixedWidth <= variableWidth-fixedWidth {
			top := uint64(1) << ((f.number - 1) % 64)
			if n := binary.LittleEndian.Uint64(src[at:]) >> (bit % 8) & (2*top - 1); n < top || f.encoding == fixedWidth {
				ops, bit = append(ops, n), bit+f.number
				continue
			}
		}
		switch c.bit = bit; f.encoding {
		case array:
			element := c.layout[i+1]
			n := c.length(element.number)
			return c.readArray(flat.Reserve(ops, n), n, element)
		case blob:
			c.readBlob()
		default:
			ops = append(ops, c.scalar(f))
		}
		bit = c.bit
	}
	c.bit = bit
	return ops
}

// readArray appends n elements to ops, which has room for them.
func (c *cursor) readArray(ops []uint64, n int, element field) []uint64 {
	src, bit, width := c.src, c.bit, element.number%64
	all, more := uint64(1)<<width-1, uint64(0)
	if element.encoding == variableWidth {
		more = all>>1 + 1
	}
	elements, isQuick := ops[len(ops):][:n], element.encoding == fixedWidth || more != 0 && width <= 16
	for i := range elements {
		if at := bit / 8; isQuick && at+8 <= uint64(len(src)) {
			window := binary.LittleEndian.Uint64(src[at:]) >> (bit % 8)
			if window&more == 0 {
				elements[i], bit = window&all, bit+width
				continue
			}
			if second := window >> width; second&more == 0 {
				elements[i], bit = window&(more-1)|second&all*more, bit+2*width
				continue
			}
		}
		c.bit = bit
		elements[i] = c.scalar(element)
		bit = c.bit
	}
	c.bit = bit
	return ops[:len(ops)+n]
}

func (c *cursor) readBlob() {
	n := c.length(8)
	c.alignToWord()
	c.need(uint64(n), 8)
	c.blob = c.src[c.bit/8:][:n]
	c.bit += 8 * uint64(n)
	c.alignToWord()
}

// skip moves past the operands of the record at hand. Debug information is mostly
// plain records, whose operands are counted by their last chunks, nine chunks at a time.
func (c *cursor) skip() {
	if c.layout != nil {
		c.read()
		return
	}
	const chunks, topBits = 9, 0x20820820820820
	for n := c.length(6); n > 0; {
		last := ^c.peek() & topBits
		if ended := bits.OnesCount64(last); ended < n {
			n, c.bit = n-ended, c.bit+6*chunks
			continue
		}
		for ; n > 1; n-- {
			last &= last - 1
		}
		n, c.bit = 0, c.bit+uint64(bits.TrailingZeros64(last))+1
	}
}

// nextRecord moves to the next record and reads it, or reports that there is none.
func (c *cursor) nextRecord() bool {
	for c.next() {
		if !c.inner.exists() {
			c.read()
			return true
		}
	}
	return false
}
