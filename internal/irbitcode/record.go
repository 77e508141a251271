package irbitcode

import "github.com/llc-go/llc-go/internal/ir"

// take returns the next operand of the record at hand.
func (c *cursor) take() uint64 {
	if len(c.ops) == 0 {
		panic(c.tooShort())
	}
	n := c.ops[0]
	c.ops = c.ops[1:]
	return n
}

// tooShort calls nothing, so that take is inlined.
func (c *cursor) tooShort() *ir.Error {
	return &ir.Error{Pos: ir.Pos(c.pos), Message: damage + "a record has too few operands"}
}

// optional returns the next operand, or 0 if the record ends before it.
func (c *cursor) optional() uint64 {
	if len(c.ops) == 0 {
		return 0
	}
	return c.take()
}

// takeMany returns the next n operands.
func (c *cursor) takeMany(n uint64) []uint64 {
	if n > uint64(len(c.ops)) {
		panic(c.tooShort())
	}
	taken := c.ops[:n]
	c.ops = c.ops[n:]
	return taken
}

// skipRange moves past the two bounds of a range of integers of that width.
func (c *cursor) skipRange(width uint64) {
	if width <= 64 {
		c.takeMany(2)
		return
	}
	words := c.take() // of each bound
	c.takeMany(words>>32 + words&(1<<32-1))
}

// text returns operands that are characters.
func text(ops []uint64) string { return string(appendBytes(make([]byte, 0, len(ops)), ops)) }

func appendBytes(bytes []byte, ops []uint64) []byte {
	for _, c := range ops {
		bytes = append(bytes, byte(c))
	}
	return bytes
}

// signed decodes a number whose sign is its lowest bit. Minus zero stands for the least number.
func signed(n uint64) uint64 {
	switch {
	case n&1 == 0:
		return n >> 1
	case n == 1:
		return 1 << 63
	}
	return -(n >> 1)
}

// entry returns the entry of a table that a number in the file selects.
func entry[T any](c *cursor, table []T, i uint64, what string) *T {
	if i >= uint64(len(table)) {
		c.undefined(what, i)
	}
	return &table[i]
}

//go:noinline
func (c *cursor) undefined(what string, i uint64) { damaged(c.pos, "there is no %s %d", what, i) }
