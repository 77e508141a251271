package asm

import (
	"strconv"
	"strings"
)

// Value is a number, plus the address of one symbol and less that of another.
type Value struct {
	Number      int64
	Variant     string // in lower case, what follows the symbol after "@"
	plus, minus *symbol
}

// IsConstant reports whether v is only its Number.
func (v Value) IsConstant() bool { return v.plus == nil && v.minus == nil }

// IsAddress reports whether v is a symbol plus its Number.
func (v Value) IsAddress() bool { return v.plus != nil && v.minus == nil }

// operators has the binary operators by how tightly they bind, which in GNU's syntax is not as in C.
var operators = [...][]string{
	{"||"}, {"&&"}, {"==", "!=", "<>", "<=", ">=", "<", ">"}, {"+", "-"}, {"|", "&", "^"}, {"*", "/", "%", "<<", ">>"},
}

// maxDepth bounds the nesting of expressions, equates and macros.
const maxDepth = 100

// Expression reads one.
func (s *Statement) Expression() (Value, bool) { return s.binary(0) }

// Constant reads an expression that needs no relocation.
func (s *Statement) Constant() (int64, bool) {
	v, ok := s.Expression()
	return v.Number, ok && v.IsConstant()
}

// operator returns the longest operator that comes next, and its level.
func (s *Statement) operator() (longest string, level int) {
	if c := s.Peek(); c == 0 || c == ',' {
		return "", 0
	}
	for i, row := range operators {
		for _, op := range row {
			if len(op) > len(longest) && strings.HasPrefix(s.Rest, op) {
				longest, level = op, i
			}
		}
	}
	return longest, level
}

func (s *Statement) binary(least int) (Value, bool) {
	x, ok := s.unary()
	for ok {
		op, level := s.operator()
		if op == "" || level < least {
			break
		}
		s.Rest = s.Rest[len(op):]
		var y Value
		if y, ok = s.binary(level + 1); ok {
			x, ok = apply(op, x, y)
		}
	}
	return x, ok
}

func apply(op string, x, y Value) (Value, bool) {
	if op == "-" {
		op, y = "+", Value{Number: -y.Number, plus: y.minus, minus: y.plus}
	}
	if op == "+" {
		return sum(x, y)
	}
	a, b := x.Number, y.Number
	if !x.IsConstant() || !y.IsConstant() || b == 0 && (op == "/" || op == "%") {
		return x, false
	}
	switch op {
	case "*":
		a *= b
	case "/":
		a /= b
	case "%":
		a %= b
	case "<<":
		a <<= uint64(b)
	case ">>":
		a = int64(uint64(a) >> uint64(b))
	case "|":
		a |= b
	case "&":
		a &= b
	case "^":
		a ^= b
	case "||":
		a = truth(a != 0 || b != 0)
	case "&&":
		a = truth(a != 0 && b != 0)
	default: // a comparison that holds is -1
		a = -truth(a < b && (op[0] == '<' || op == "!=") || a > b && (strings.Contains(op, ">") || op == "!=") || a == b && op[len(op)-1] == '=' && op != "!=")
	}
	return Value{Number: a}, true
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// sum adds values. Two labels of one section cancel.
func sum(x, y Value) (Value, bool) {
	x.Number, x.Variant = x.Number+y.Number, x.Variant+y.Variant
	for _, plus := range [...]**symbol{&x.plus, &y.plus} {
		for _, minus := range [...]**symbol{&x.minus, &y.minus} {
			if p, m := *plus, *minus; p != nil && m != nil && p.section != nil && p.section == m.section && x.Variant == "" {
				x.Number, *plus, *minus = x.Number+p.address()-m.address(), nil, nil
			}
		}
	}
	ok := (x.plus == nil || y.plus == nil) && (x.minus == nil || y.minus == nil)
	if y.plus != nil {
		x.plus = y.plus
	}
	if y.minus != nil {
		x.minus = y.minus
	}
	return x, ok
}

func (s *Statement) unary() (v Value, ok bool) {
	if s.depth++; s.depth > maxDepth {
		s.unit.fail(s.pos, "an expression or a definition is nested more than %d deep", maxDepth)
	}
	defer func() { s.depth-- }()
	switch c := s.Peek(); {
	case c == '+' || c == '-' || c == '~' || c == '!':
		s.Rest = s.Rest[1:]
		if v, ok = s.unary(); c == '~' {
			return Value{Number: ^v.Number}, ok && v.IsConstant()
		} else if c == '!' {
			return Value{Number: truth(v.Number == 0)}, ok && v.IsConstant()
		} else if ok {
			return apply(string(c), Value{}, v)
		}
		return v, false
	case s.Accept("("):
		v, ok = s.Expression()
		return v, ok && s.Accept(")")
	case c == '\'' && len(s.Rest) > 1:
		s.Rest = s.Rest[1:]
		v.Number = int64(s.character())
		s.Rest = strings.TrimPrefix(s.Rest, "'")
		return v, true
	case isDigit(c):
		return s.numeral(s.Word())
	case c == '$':
		return v, false
	}
	name := s.symbolName()
	if name == "" {
		return v, false
	}
	v, ok = s.valueOf(name)
	if strings.HasPrefix(s.Rest, "@") {
		s.Rest = s.Rest[1:]
		v.Variant = s.Word()
	}
	return v, ok
}

// numeral returns the value of a number, or of a reference to a numeric label.
func (s *Statement) numeral(word string) (Value, bool) {
	base, digits, last := 0, word[:len(word)-1], word[len(word)-1]
	if (last == 'b' || last == 'f') && strings.Trim(digits, "0123456789") == "" {
		return s.numericLabel(digits, last == 'f')
	}
	if last == 'h' && s.State.Intel {
		base, word = 16, digits
	}
	n, err := strconv.ParseUint(strings.TrimRight(word, "ul"), base, 64)
	return Value{Number: int64(n)}, err == nil && !strings.Contains(word, "_")
}
