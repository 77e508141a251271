package prove

import (
	"fmt"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// value is the value of a node. That of a side effect is what it stores, or the way that it branches.
type value struct {
	typ          dag.Type
	bits, poison term
	lanes        []value // of a vector, in place of those

	isConst bool    // it is a constant of the pattern
	loose   uint64  // the bits that its own operation leaves unspecified
	choice  term    // the variable that gives those bits, or all of them in place of poison
	anyNaN  bool    // if it is a NaN, it may be any
	factors []value // of a product that may be contracted

	effect  dag.Op // Store for every store
	address term   // of a load or a store
}

func defined(t dag.Type, bits term) value { return value{typ: t, bits: bits} }

// asLanes returns the lanes of a vector, or a scalar alone.
func (v value) asLanes() []value {
	if v.lanes == nil {
		return []value{v}
	}
	return v.lanes
}

const (
	flagsWidth = 5
	condWidth  = 8
)

// An open type is an integer whose width is a variable, so that one query covers every width. Its
// values have 64 bits, of which those past the width mean nothing. Each slot of a pattern has its own.
const firstOpenType dag.Type = 1 << 14

func isOpen(t dag.Type) bool { return t >= firstOpenType && t < firstOpenType+table.MaxSlots }

// sizeOf returns how many bits the values of a type have here.
func sizeOf(t dag.Type) int {
	switch {
	case t == dag.Flags:
		return flagsWidth
	case t == dag.Cond:
		return condWidth
	case isOpen(t):
		return 64
	}
	return t.Bits()
}

// widthOf returns the width of a type, as a number of 64 bits.
func (c *claim) widthOf(t dag.Type) term {
	if isOpen(t) {
		return c.resize(unsigned, c.free(countWidth, fmt.Sprint("width ", t)), 64)
	}
	return word(t.Bits())
}

// maskOf returns the bits of a type's values that count.
func (c *claim) maskOf(t dag.Type) term {
	if isOpen(t) {
		return c.lowMask(c.widthOf(t))
	}
	return literal(sizeOf(t), -1)
}

// exact returns the bits of v, with those that mean nothing made an extension of the others.
func (c *claim) exact(how extension, v value) term {
	mask := c.maskOf(v.typ)
	switch {
	case !isOpen(v.typ), how == signed && v.isConst:
		return v.bits
	case how == unsigned:
		return c.bitAnd(v.bits, mask)
	}
	isNegative := c.isTrue(c.bitAnd(v.bits, c.bitXor(mask, c.apply("bvlshr", mask, word(1)))))
	return c.merge(mask, v.bits, c.ite(isNegative, word(-1), word(0)))
}

func (c *claim) asWord(how extension, v value) term { return c.resize(how, c.exact(how, v), 64) }

// unspecified returns bits that may be anything. A rule may pick those of its pattern, but not those of its result.
// What it should pick is mostly what the result has for the same cause.
func (c *claim) unspecified(width int, cause term) term {
	bits := c.fresh(width)
	if c.side == &c.pattern {
		c.choices = append(c.choices, choice{variable: bits, cause: cause})
		return bits
	}
	for i := range c.choices {
		if ch := &c.choices[i]; ch.cause == cause && ch.variable.width == bits.width && ch.guess == no {
			ch.guess = bits
		}
	}
	return bits
}

// choice is something that the pattern leaves unspecified.
type choice struct {
	variable, cause term
	guess           term // a good way to pick it, or no
}

// loosen makes some bits of v unspecified.
func (c *claim) loosen(v value, loose term) value {
	v.loose, v.choice = loose.k, c.unspecified(v.bits.size(), v.bits)
	v.bits = c.merge(loose, v.choice, v.bits)
	return v
}

func (c *claim) freeze(x value) value {
	key := [2]term{x.bits, x.poison}
	if x.poison == no {
		return x
	} else if frozen, known := c.frozen[key]; known {
		return frozen
	}
	// Nothing looks at the bits of a variable that is poison, so they can stand for what it is frozen to.
	frozen, isVariable := defined(x.typ, x.bits), slices.ContainsFunc(c.operands, func(v value) bool { return key == [2]term{v.bits, v.poison} })
	if !isVariable || c.side == &c.pattern {
		frozen.choice = c.unspecified(x.bits.size(), x.bits)
		if frozen.bits = c.ite(x.poison, frozen.choice, x.bits); isVariable {
			c.choices[len(c.choices)-1].guess = x.bits
		}
	}
	c.frozen[key] = frozen
	return frozen
}
