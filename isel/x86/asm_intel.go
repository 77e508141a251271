package x86

import (
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/asm"
)

// Records are in AT&T's syntax, so Intel's is translated.

// sizeWords has, for each, the suffixes of an integer instruction, an x87 one, and an x87 one for integers.
var sizeWords = map[string][3]string{
	"byte": {"b"}, "word": {"w", "", "s"}, "dword": {"l", "s", "l"}, "qword": {"q", "l", "ll"},
	"tbyte": {1: "t"}, "xword": {1: "t"}, "xmmword": {}, "oword": {}, "ymmword": {},
}

func (p *parser) fromIntel(mnemonic string, parts []string) (string, []string) {
	isJump := mnemonic[0] == 'j' || mnemonic == "call" || mnemonic == "xbegin" || strings.HasPrefix(mnemonic, "loop")
	var sizes [3]string
	for i, part := range parts {
		s := asm.Scanner{Rest: part}
		if found, isSize := sizeWords[s.Word()]; isSize && s.Accept("ptr") {
			sizes, part = found, strings.TrimSpace(s.Rest)
			if !strings.Contains(part, "[") {
				segment := part[:strings.IndexByte(part, ':')+1]
				part = segment + "[" + part[len(segment):] + "]"
			}
		}
		parts[i] = p.intelOperand(part, isJump)
	}
	if mnemonic != "enter" {
		slices.Reverse(parts)
	}
	if p.size = sizes[0]; mnemonic[0] != 'f' {
		// A string instruction's operands only give its size.
		if slices.Contains([]string{"movs", "cmps", "stos", "lods", "scas"}, mnemonic) {
			return mnemonic + p.size, nil
		}
		return mnemonic, parts
	}
	stem := strings.TrimRight(mnemonic, "rp")
	switch {
	case (stem == "fsub" || stem == "fdiv") && (len(parts) == 0 || strings.HasSuffix(mnemonic, "p") || len(parts) == 2 && stackDepth(strings.TrimPrefix(parts[1], "%")) > 0):
		if rest, isReversed := strings.CutPrefix(mnemonic[4:], "r"); isReversed {
			return stem + rest, parts
		}
		return stem + "r" + mnemonic[4:], parts
	case strings.HasPrefix(mnemonic, "fi"):
		return mnemonic + sizes[2], parts
	}
	return mnemonic + sizes[1], parts
}

// isRegister reports whether Intel's syntax takes a name for one.
func isRegister(name string) bool {
	name = strings.ToLower(name)
	_, isPlain := namedRegisters()[name]
	return isPlain || name == "rip" || stackDepth(name) >= 0 || slices.Contains(segments, name)
}

func (p *parser) intelOperand(text string, isJump bool) string {
	s, star := asm.Scanner{Rest: text}, ""
	if isJump {
		star = "*"
	}
	switch word := s.Word(); {
	case isRegister(text):
		return star + "%" + text
	case word == "offset":
		s.Accept("flat:")
		return "$" + s.Rest
	case word == "short" && isJump:
		return s.Rest
	case slices.Contains(segments, word) && s.Accept(":"):
		return star + "%" + word + ":" + intelAddress(s.Rest)
	case strings.Contains(text, "["):
		return star + intelAddress(text)
	}
	if v, _ := p.Evaluate(text); !isJump && v.IsConstant() {
		return "$" + text
	}
	return text
}

// intelAddress translates a sum of registers, scaled ones and others, in any brackets.
func intelAddress(text string) string {
	var displacement, base, index, segment string
	text = strings.NewReplacer("[", "+", "]", "").Replace(text) + "+"
	for start, depth, i := 0, 0, 0; i < len(text); i++ {
		if c := text[i]; c == '(' || c == ')' {
			depth += map[byte]int{'(': 1, ')': -1}[c]
		}
		term := strings.TrimSpace(strings.TrimPrefix(text[start:i], "+"))
		if depth != 0 || text[i] != '+' && text[i] != '-' || strings.HasSuffix(term, "*") {
			continue
		}
		if name, rest, ok := strings.Cut(term, ":"); ok {
			segment, term = "%"+name+":", strings.TrimSpace(rest)
		}
		left, right, isProduct := strings.Cut(term, "*")
		left, right, start = strings.TrimSpace(left), strings.TrimSpace(right), i
		switch {
		case isRegister(term) && base == "":
			base = "%" + term
		case isRegister(term) && strings.EqualFold(term, "rsp"): // which cannot be an index
			base, index = "%rsp", index+","+base
		case isRegister(term):
			index += ",%" + term
		case isProduct && isRegister(left):
			index += ",%" + left + "," + right
		case isProduct && isRegister(right):
			index += ",%" + right + "," + left
		case term != "":
			displacement += "+" + term
		}
	}
	if base+index == "" {
		return segment + displacement
	}
	return segment + displacement + "(" + base + index + ")"
}
