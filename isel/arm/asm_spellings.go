package arm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// The unified syntax has many ways to write one instruction. This file turns them into those that records have.

func assemble(s *asm.Statement, hasD32 bool) {
	p := &parser{Statement: s, hasD32: hasD32, thumb: s.State.Set == thumbSet}
	s.Next.Block = advanceIT(s.State.Block)
	mnemonic := s.Mnemonic
	for i, qualifier := range []string{".n", ".w"} {
		if before, after, found := strings.Cut(mnemonic, qualifier); found && (after == "" || after[0] == '.') {
			if mnemonic = before + after; p.thumb {
				s.Width = 2 << i
			}
		}
	}
	if pattern, isIT := strings.CutPrefix(mnemonic, "it"); isIT && len(pattern) < 4 && strings.Trim(pattern, "te") == "" {
		p.openBlock(pattern)
		return
	}
	if rest, isBranch := strings.CutPrefix(mnemonic, "b"); isBranch && s.State.Block != 0 {
		if c, n := conditionAt(rest); n == len(rest) && conditions[c].number == int64(s.State.Block>>4) {
			mnemonic, p.isBlockBranch = "b", true
		}
	}
	if !p.respell(mnemonic, asm.Split(s.Operands), maxRespellings) && p.isMispredicated {
		s.Problem = "the condition is not that of an IT block"
	}
}

// openBlock assembles IT, which in ARM code is nothing.
func (p *parser) openBlock(pattern string) {
	p.Rest = p.Operands
	name := p.Word()
	c, n := conditionAt(name)
	if n == 0 || n < len(name) || !p.Done() || p.State.Block != 0 {
		p.Problem = "IT takes a condition, and cannot be in another's block"
		return
	}
	if p.Code = []byte{}; !p.thumb {
		return
	}
	first := uint8(conditions[c].number)
	state := first<<4 | 8>>len(pattern)
	for i, letter := range pattern {
		state |= (first&1 ^ flag(letter == 'e')) << (3 - i)
	}
	p.Code, p.Next.Block = []byte{state, 0xbf}, state
}

// conditionAt returns the condition whose suffix starts a text, and the length of that.
func conditionAt(text string) (cond.Code, int) {
	name := text[:min(2, len(text))]
	switch name {
	case "":
		return cond.Always, 0
	case "al":
		return cond.Always, 2
	case "cs":
		return cond.UGE, 2
	case "cc":
		return cond.ULT, 2
	}
	for c := range conditions {
		if conditions[c].suffix == name {
			return cond.Code(c), 2
		}
	}
	return cond.Always, 0
}

// cutStem returns which of some stems a mnemonic has, and the rest: perhaps "s", a condition, and a type.
func cutStem(mnemonic string, stems string) (stem, rest string) {
	for stem := range strings.FieldsSeq(stems) {
		rest, ok := strings.CutPrefix(mnemonic, stem)
		if !ok {
			continue
		}
		suffix, _, _ := strings.Cut(strings.TrimPrefix(rest, "s"), ".")
		if _, n := conditionAt(suffix); n == len(suffix) {
			return stem, rest
		}
	}
	return "", ""
}

// respelling gives other texts for the instructions with some stems and so many operands, or any number if that is -1.
// In a text, "*" is the stem, "+" the rest of the mnemonic, "$0" to "$9" the operands and "$*" all of them.
type respelling struct {
	stems    string
	operands int
	text     string
}

var respellings = []respelling{
	{"add adc sub sbc rsb rsc and orr orn eor bic lsl lsr asr ror sdiv udiv addw subw vadd vsub vmul vdiv vand vorr veor", 2, "*+ $0,$0,$1"},
	{"mul", 2, "*+ $0,$1,$0"}, {"neg", 2, "rsb+ $0,$1,#0"}, {"cpy", 2, "mov+ $*"},
	{"add sub", 3, "*w+ $*"}, {"lsl lsr asr ror", 3, "mov+ $0,$1,* $2"}, {"rrx", 2, "mov+ $0,$1,rrx"},
	{"mov", 2, "mvn+ $0,#~($1)"}, {"mvn", 2, "mov+ $0,#~($1)"}, {"pkhbt", 3, "*+ $*,lsl #0"}, {"pkhtb", 3, "pkhbt+ $0,$2,$1"},
	{"ldmia ldmfd", -1, "ldm+ $*"}, {"stmia stmea", -1, "stm+ $*"}, {"ldmea", -1, "ldmdb+ $*"}, {"stmfd", -1, "stmdb+ $*"},
	{"ldmfa", -1, "ldmda+ $*"}, {"stmed", -1, "stmda+ $*"}, {"ldmed", -1, "ldmib+ $*"}, {"stmfa", -1, "stmib+ $*"},
	{"push", 1, "stmdb+ sp!,$0"}, {"pop", 1, "ldm+ sp!,$0"}, {"vpush", 1, "vstmdb+ sp!,$0"}, {"vpop", 1, "vldm+ sp!,$0"},
	{"vldmia", 2, "vldm+ $*"}, {"vstmia", 2, "vstm+ $*"}, {"fmstat", 0, "vmrs+ APSR_nzcv,fpscr"}, {"fmrx", 2, "vmrs+ $*"}, {"fmxr", 2, "vmsr+ $*"},
	{"swi", 1, "svc+ $0"}, {"bkpt udf", 0, "*+ #0"}, {"dmb dsb isb", 0, "*+ #15"}, {"sevl", 0, "hint+ #5"}, {"csdb", 0, "hint+ #20"}, {"nop", 0, "hint+ #0"},
	{"mrc mcr", 5, "*+ $*,#0"}, {"ldrt strt ldrbt strbt", 2, "*+ $*,#0"}, {"blx", 1, "bl+ $0"}, {"vmov", 2, "vmov+.f32 $*"}, {"vmov", 2, "vmov+.f64 $*"},
	{"vmov", 2, "vmov+.32 $*"}, {"vmov", 2, "vorr $*,$1"},
}

const maxRespellings = 3

// respell assembles an instruction as it is written, or else in some other spelling.
func (p *parser) respell(mnemonic string, parts []string, depth int) bool {
	mnemonic, parts, ok := p.normalise(mnemonic, slices.Clone(parts))
	operands := strings.Join(parts, ",")
	if !ok || p.match(mnemonic, operands) || p.thumb && p.match(mnemonic+".w", operands) {
		return ok
	}
	if slices.ContainsFunc(vaguerTypes(mnemonic), func(other string) bool { return p.match(other, operands) }) {
		return true
	}
	for _, r := range respellings {
		if r.operands >= 0 && r.operands != len(parts) || depth == 0 {
			continue
		}
		if stem, rest := cutStem(mnemonic, r.stems); stem != "" {
			pairs := []string{"$*", operands, "*", stem, "+", rest}
			for i, part := range parts {
				if strings.Contains(r.text, "#~") {
					part = strings.TrimPrefix(part, "#")
				}
				pairs = append(pairs, "$"+strconv.Itoa(i), part)
			}
			other, text, _ := strings.Cut(strings.NewReplacer(pairs...).Replace(r.text), " ")
			if p.respell(other, asm.Split(text), depth-1) {
				return true
			}
		}
	}
	return false
}

// barrierOptions are in the order of their numbers.
var barrierOptions = []string{1: "oshld", "oshst", "osh", 5: "nshld", "nshst", "nsh", 9: "ishld", "ishst", "ish", 13: "ld", "st", "sy"}

// normalise rewrites the operands that no record takes as they are written.
func (p *parser) normalise(mnemonic string, parts []string) (string, []string, bool) {
	last := len(parts) - 1
	if last < 0 {
		return mnemonic, parts, true
	}
	stem, rest := cutStem(mnemonic, `mov adr dmb dsb isb mrc mcr mrrc mcrr vldr vstr vpush vpop vcmp vcmpe
		ldr ldrb ldrh ldrsb ldrsh ldrd strd ldrexd strexd ldrt strt ldrbt strbt ldrht strht`)
	switch stem {
	case "mov":
		if shift := strings.ToLower(parts[last][:min(3, len(parts[last]))]); p.thumb && last == 2 && slices.Contains(shiftNames[:], shift) &&
			p.match(shift+rest, parts[0]+","+parts[1]+","+parts[2][3:]) {
			p.Code = nil
			return shift + rest, []string{parts[0], parts[1], parts[2][3:]}, true
		}
	case "dmb", "dsb", "isb":
		if n := slices.Index(barrierOptions, strings.ToLower(parts[0])); n > 0 {
			parts[0] = strconv.Itoa(n)
		}
	case "mrc", "mcr", "mrrc", "mcrr":
		for i := range parts {
			parts[i] = strings.NewReplacer("cr", "c", "APSR_nzcv", "pc", "apsr_nzcv", "pc").Replace(parts[i])
		}
	case "vldr", "vstr", "vpush", "vpop":
		mnemonic, _, _ = strings.Cut(mnemonic, ".")
	case "vcmp", "vcmpe":
		parts[last] = strings.TrimSuffix(parts[last], ".0")
	case "ldrt", "strt", "ldrbt", "strbt", "ldrht", "strht":
		if p.thumb && !strings.Contains(parts[last], ",") {
			parts[last] = strings.Replace(parts[last], "]", ",#0]", 1)
		}
	case "ldrd", "strd", "ldrexd", "strexd":
		// The second register may be left out.
		if at := int(flag(stem == "strexd")); at < last && coreNamed(strings.ToLower(parts[at+1])) == mir.NoReg {
			parts = slices.Insert(parts, at+1, registers[coreNamed(strings.ToLower(parts[at]))+1].Name)
		}
	}
	isLoad := stem == "vldr" || strings.HasPrefix(stem, "ldr")
	if stem != "adr" && !isLoad || slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, "[") }) {
		return mnemonic, parts, true
	}
	return p.fromPC(stem, rest, parts)
}

// fromPC rewrites a reference to a label or a literal as one relative to the PC.
func (p *parser) fromPC(stem, rest string, parts []string) (string, []string, bool) {
	last := len(parts) - 1
	text, isLiteral := strings.CutPrefix(parts[last], "=")
	v, ok := p.Evaluate(text)
	if isLiteral && stem == "ldr" {
		if ok && v.IsConstant() && !p.IsDependent() && p.respell("mov"+rest, []string{parts[0], text}, 0) {
			p.Code = nil
			return "mov" + rest, []string{parts[0], text}, true
		}
		v, ok = p.Literal(text), true
	} else if isLiteral {
		return "", nil, false
	}
	distance, isNear := p.Distance(v, true)
	if !ok || !isNear {
		p.Problem = "the operand is no label of this section and this piece of assembly"
		return "", nil, false
	}
	if p.RequireAlignment(4); p.thumb {
		distance += p.Address()&2 - 4
	} else {
		distance -= 8
	}
	if stem == "adr" {
		return "add" + rest, []string{parts[0], "pc", strconv.FormatInt(distance|p.ThumbBit(v), 10)}, last == 1
	}
	parts[last] = "[pc,#" + strconv.FormatInt(distance, 10) + "]"
	return stem + strings.Split(rest, ".")[0], parts, true
}
