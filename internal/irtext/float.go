package irtext

import (
	"math"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
)

// floatFormat describes a format that is narrower than double.
type floatFormat struct{ exponentBits, fractionBits int }

var narrowFormats = [...]floatFormat{ir.KindHalf: {5, 10}, ir.KindBFloat: {8, 7}, ir.KindFloat: {8, 23}}

// hexFormats gives the type and the number of digits that go with the letter after 0x.
var hexFormats = [...]struct {
	letter byte
	kind   ir.Kind
	digits int
}{{'H', ir.KindHalf, 4}, {'R', ir.KindBFloat, 4}, {'K', ir.KindFP80, 20}, {'L', ir.KindFP128, 32}}

// floatBits returns the bits of the current token as a float of type t.
func (p *Parser) floatBits(t ir.Type) (low, high uint64) {
	text := p.raw()
	var double uint64
	switch {
	case p.tok == tFloat:
		value, _ := strconv.ParseFloat(string(text), 64) // the syntax is checked, and overflow gives an infinity
		double = math.Float64bits(value)
	case byteClass[text[2]]&isHex == 0:
		return p.letteredBits(t, text[2], text[3:])
	default:
		double = p.hexWord(text[2:])
	}
	if t == ir.Double {
		return double, 0
	}
	if t.Kind() > ir.KindDouble {
		p.expected("a constant of type " + p.Types.String(t) + " in its own hexadecimal form")
	}
	low, exact := narrowFormats[t.Kind()].fromDouble(double)
	if !exact {
		failAt(p.pos, "%s is not exactly a %s", p.spelling(p.pos), p.Types.String(t))
	}
	return low, 0
}

func (p *Parser) letteredBits(t ir.Type, letter byte, digits []byte) (low, high uint64) {
	for _, format := range hexFormats {
		if format.letter != letter || format.kind != t.Kind() || len(digits) == 0 || len(digits) > format.digits {
			continue
		}
		switch {
		case format.digits == 4:
			return p.hexWord(digits), 0
		case len(digits) < format.digits:
			failAt(p.pos, "a constant of type %s has %d digits", p.Types.String(t), format.digits)
		case format.kind == ir.KindFP80:
			return p.hexWord(digits[4:]), p.hexWord(digits[:4])
		}
		return p.hexWord(digits[:16]), p.hexWord(digits[16:]) // fp128 is written low half first
	}
	p.expected("a constant of type " + p.Types.String(t))
	return 0, 0
}

func (p *Parser) hexWord(digits []byte) uint64 {
	n, err := strconv.ParseUint(string(digits), 16, 64)
	if err != nil {
		failAt(p.pos, "%s is not a valid floating-point constant", p.spelling(p.pos))
	}
	return n
}

// fromDouble converts bits, and reports whether nothing was lost. A NaN keeps its
// payload and does not become quiet.
func (f floatFormat) fromDouble(double uint64) (narrow uint64, exact bool) {
	const doubleFraction, doubleBias, doubleTop = 52, 1023, 0x7FF
	exponent, fraction := int(double>>doubleFraction&doubleTop), double&(1<<doubleFraction-1)
	top, dropped := 1<<f.exponentBits-1, doubleFraction-f.fractionBits
	switch rebiased := exponent - doubleBias + top/2; {
	case exponent == doubleTop:
		exponent = top
	case exponent == 0:
		dropped = doubleFraction
	case rebiased >= top:
		return 0, false
	case rebiased <= 0:
		exponent, fraction, dropped = 0, fraction|1<<doubleFraction, dropped+1-rebiased
	default:
		exponent = rebiased
	}
	narrow = double>>63<<(f.exponentBits+f.fractionBits) | uint64(exponent)<<f.fractionBits | fraction>>dropped
	return narrow, fraction>>dropped<<dropped == fraction
}
