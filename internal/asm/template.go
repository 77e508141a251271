package asm

import (
	"sort"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// expansion is a template with its operands written in.
type expansion struct {
	source *ir.AsmText
	text   []byte
	joints []joint
}

// joint is a place after which the text is a copy of the template.
type joint struct{ inText, inTemplate int }

// locate returns the place in the input that a byte of the text came from.
func (x *expansion) locate(offset int) ir.Pos {
	i := sort.Search(len(x.joints), func(i int) bool { return x.joints[i].inText > offset })
	if i > 0 {
		offset += x.joints[i-1].inTemplate - x.joints[i-1].inText
	}
	return x.source.At(offset)
}

// expand writes out a template, and then any text that the compiler has added after it.
// operand returns one by its number, or nil; id is what "${:uid}" stands for.
func (x *expansion) expand(t *Target, template string, intel bool, id string, operand func(n int) *Operand) {
	dialect, wanted := -1, int(truth(intel))
	fail := func(at int, message string) {
		panic(&ir.Error{Pos: x.source.At(at), Message: "in assembly: " + message})
	}
	for i := 0; i < len(template); {
		isShown := dialect < 0 || dialect == wanted
		if template[i] != '$' {
			if isShown {
				x.text = append(x.text, template[i])
			}
			i++
			continue
		}
		start := i
		reference, modifier, n := referenceAt(template[i+1:])
		i += 1 + n
		number, err := strconv.Atoi(reference)
		switch {
		case reference == "(":
			dialect = 0
		case reference == "|" && dialect >= 0:
			dialect++
		case reference == ")" && dialect >= 0:
			dialect = -1
		case !isShown:
		case reference == "$" && intel: // Intel's immediates have no mark
		case reference == "$", reference == "|":
			x.text = append(x.text, reference...)
		case reference == "" && modifier == "uid":
			x.text = append(x.text, id...)
		case reference == "" && modifier == "private":
			x.text = append(x.text, ".L"...)
		case reference == "" && modifier == "comment":
			x.text = append(x.text, t.Comment)
		case err != nil || operand(number) == nil:
			fail(start, quote(template[start:i])+" names no operand")
		default:
			op := operand(number)
			op.Modifier, op.Intel = modifier, intel
			var ok bool
			if x.text, ok = op.print(x.text, t); !ok {
				fail(start, "the modifier of "+quote(template[start:i])+" does not suit its operand")
			}
		}
		x.joints = append(x.joints, joint{len(x.text), i})
	}
}

// referenceAt reads what follows a dollar sign, and returns its length too.
func referenceAt(text string) (reference, modifier string, n int) {
	if inner, isBraced := strings.CutPrefix(text, "{"); isBraced {
		if inner, _, isClosed := strings.Cut(inner, "}"); isClosed {
			reference, modifier, _ = strings.Cut(inner, ":")
			return reference, modifier, len(inner) + 2
		}
	}
	n = min(max(len(text)-len(strings.TrimLeft(text, "0123456789")), 1), len(text))
	return text[:n], "", n
}

// print appends the operand. The modifiers that all targets share are served here.
func (op *Operand) print(text []byte, t *Target) ([]byte, bool) {
	switch {
	case len(op.Parts) == 0:
		return append(text, op.Symbol...), true
	case op.IsImmediate() && (op.Modifier == "c" || op.Modifier == "l"):
		return op.AppendValue(text), true
	case op.IsImmediate() && op.Modifier == "n" && op.Symbol == "":
		return strconv.AppendInt(text, -op.Parts[0].Imm, 10), true
	}
	return t.Print(text, op)
}

// AppendValue appends the symbol and the number of an immediate or an address.
func (op *Operand) AppendValue(text []byte) []byte {
	k := op.Parts[0].Imm
	if text = append(text, op.Symbol...); op.Symbol != "" && k > 0 {
		text = append(text, '+')
	}
	if op.Symbol == "" || k != 0 {
		text = strconv.AppendInt(text, k, 10)
	}
	return text
}
