package irbitcode

import (
	"encoding/binary"
	"math"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// The kinds of value, beside the codes of the records of constants.
const (
	localValue    = 0   // a parameter or an instruction; n is its ir.Value
	globalValue   = 255 // n is its GlobalID
	reservedValue = 254 // likewise, for a name that starts with "llvm."
)

// value is what a number in a record stands for. Numbers, floats too, have the kind constInteger, with their bits in n,
// or else constWide; strings have the kind constData. For those two and other constants, n is a place in a valueTable.
type value struct {
	valueType
	n      uint64
	length uint32
	kind   uint8
}

// valueTable holds the values of a module or of a function.
type valueTable struct {
	entries []value
	words   []uint64 // the operands of their records
	bytes   []byte   // the elements of strings and arrays of numbers, as they lie in memory
}

func (t *valueTable) wordsOf(c *value) []uint64 { return t.words[c.n:][:c.length] }
func (t *valueTable) bytesOf(c *value) []byte   { return t.bytes[c.n:][:c.length] }

func (t *valueTable) keep(c *value, words ...uint64) {
	c.n, c.length = uint64(len(t.words)), uint32(len(words))
	t.words = append(t.words, words...)
}

// lookUp returns a value that is already defined. A function's values follow the module's.
func (p *Parser) lookUp(id uint64) (*value, *valueTable) {
	shared := &p.s.values
	if id < uint64(len(shared.entries)) {
		return &shared.entries[id], shared
	}
	i := id - uint64(len(shared.entries))
	if i >= uint64(len(p.locals.entries)) {
		p.undefined("value", id)
	}
	return &p.locals.entries[i], &p.locals
}

// readConstants adds a block's constants to a table. They may refer to later ones, so each is made only where it is used.
func (p *Parser) readConstants(in *cursor, b block, table *valueTable) {
	t := valueType{Type: ir.I32}
	for p.open(in, b); in.exists() && in.nextRecord(); {
		p.Poll.Step()
		c, valid := value{valueType: t, kind: uint8(in.code)}, true
		switch in.code {
		case constType:
			t = entry(in, p.s.types, in.take(), "type").valueType
			continue
		case constNull:
			if t.Lanes() == 0 && (t.Kind() == ir.KindInt || t.IsFloat()) {
				c.kind = constInteger
			}
		case constUndef, constPoison:
		case constInteger:
			c.n, valid = signed(in.take()), t.Kind() == ir.KindInt
		case constWide:
			valid = t.Kind() == ir.KindInt && table.keepWide(&c, in.ops)
		case constFloat:
			valid = t.IsFloat()
			table.keepFloat(&c, in)
		case constString, constCString, constData:
			valid = p.keepData(table, &c, in)
		case constAggregate:
			valid = (t.IsAggregate() || t.Lanes() != 0) && p.Types.Sized(t.Type) && p.Types.Len(t.Type) == len(in.ops)
			table.keep(&c, in.ops...)
		default:
			if in.code < constBinary || in.code > constSignedLater {
				p.unknown(in.pos, "the kind of constant", in.code)
			}
			table.keep(&c, in.ops...)
		}
		if !valid {
			damaged(in.pos, "this is no constant of type %s", p.Types.String(t.Type))
		}
		table.entries = append(table.entries, c)
	}
}

func (t *valueTable) keepWide(c *value, words []uint64) (valid bool) {
	width := c.IntBits()
	if len(words) == 0 || len(words) > (width+63)/64 {
		return false
	}
	for i := range words {
		words[i] = signed(words[i])
	}
	if 64*len(words) > width {
		words[len(words)-1] &= 1<<(width%64) - 1
	}
	t.keep(c, words...)
	return true
}

func (t *valueTable) keepFloat(c *value, in *cursor) {
	switch first := in.take(); c.Kind() {
	case ir.KindFP80: // the sign, the exponent and the top of the fraction come first
		c.kind = constWide
		t.keep(c, first<<16|in.take()&0xFFFF, first>>48)
	case ir.KindFP128:
		c.kind = constWide
		t.keep(c, first, in.take())
	case ir.KindDouble:
		c.kind, c.n = constInteger, first
	case ir.KindFloat:
		c.kind, c.n = constInteger, uint64(uint32(first))
	default:
		c.kind, c.n = constInteger, uint64(uint16(first))
	}
}

func (p *Parser) keepData(table *valueTable, c *value, in *cursor) (valid bool) {
	if c.Kind() != ir.KindArray && c.Lanes() == 0 {
		return false
	}
	element, n := p.Types.Elem(c.Type, 0), len(in.ops)
	if in.code == constCString {
		n++
	}
	width := p.Types.Bits(element)
	if n != p.Types.Len(c.Type) || element.Lanes() != 0 || element == ir.Ptr || in.code != constData && element != ir.I8 ||
		width != 8 && width != 16 && width != 32 && width != 64 {
		return false
	}
	if int64(n)*int64(width/8) > math.MaxInt32 {
		irread.FailAt(in.pos, "this constant is past the limit of 2 GiB")
	}
	c.kind, c.n, c.length = constData, uint64(len(table.bytes)), uint32(n*(width/8))
	if width == 8 {
		table.bytes = appendBytes(table.bytes, in.ops)
	} else {
		for _, word := range in.ops {
			table.bytes = binary.LittleEndian.AppendUint64(table.bytes, word)[:len(table.bytes)+width/8]
		}
	}
	if in.code == constCString {
		table.bytes = append(table.bytes, 0)
	}
	return true
}
