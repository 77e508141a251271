package x86

import (
	"debug/elf"
	_ "embed" // for the table
	"slices"
	"strings"
	"sync"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

//go:embed asm.bin
var compiledAssembly string

var assemblyRules = sync.OnceValue(func() *table.Table { return table.Load(compiledAssembly) })

// The instruction sets. As with other assemblers, the processor's features play no part.
const (
	legacySet = iota
	vexSet
)

func assembler(t *isel.Target) *asm.Target {
	out := &asm.Target{
		Comment: '#', WordSize: 2, HasDialects: true,
		Instruction: assemble, Directive: directive, DataRelocation: dataRelocation, Print: printForTemplate,
	}
	for _, avx := range []bool{legacySet: false, vexSet: true} {
		features, start := ^table.Features(0), "v"
		if !avx {
			features, start = ^(featureAvx | featureAvx2 | featureFma | featureF16c), ""
		}
		set := &asm.InstructionSet{
			Emit: t.Emit, Machine: &t.Machine,
			Tables:   func() [2]*table.Table { return [2]*table.Table{assemblyRules(), rules[avx]()} },
			Features: func(*table.Table, bool) table.Features { return features },
			Spell: func(record *table.Inst, modifier string) (string, bool) {
				if modifier != "op" {
					return start, modifier == "v"
				}
				name, _, _ := strings.Cut(record.Name, "_")
				return start + strings.ToLower(name), true
			},
		}
		set.Emit.NewEncoder = func(e *emit.Emitter) emit.Encoder { return &encoder{e, avx} }
		out.Sets = append(out.Sets, set)
	}
	return out
}

func dataRelocation(variant string, size int) uint32 {
	return uint32(map[int]map[string]elf.R_X86_64{
		4: {"gotpcrel": elf.R_X86_64_GOTPCREL, "tpoff": elf.R_X86_64_TPOFF32, "dtpoff": elf.R_X86_64_DTPOFF32, "size": elf.R_X86_64_SIZE32},
		8: {"gotoff": elf.R_X86_64_GOTOFF64, "tpoff": elf.R_X86_64_TPOFF64, "dtpoff": elf.R_X86_64_DTPOFF64, "size": elf.R_X86_64_SIZE64},
	}[size][variant])
}

func directive(s *asm.Statement) bool {
	switch s.Mnemonic {
	case ".intel_syntax", ".att_syntax":
		s.Next.Intel, s.Rest = s.Mnemonic == ".intel_syntax", ""
	case ".code64", ".arch":
		s.Rest = ""
	default:
		return false
	}
	return true
}

var prefixes = map[string]byte{
	"lock": 0xf0, "rep": 0xf3, "repe": 0xf3, "repz": 0xf3, "repne": 0xf2, "repnz": 0xf2, "xacquire": 0xf2, "xrelease": 0xf3,
	"data16": 0x66, "addr32": 0x67, "rex64": 0x48, "notrack": 0x3e,
	"es": 0x26, "cs": 0x2e, "ss": 0x36, "ds": 0x3e, "fs": 0x64, "gs": 0x65,
}

func assemble(s *asm.Statement) {
	var before []byte
	mnemonic := s.Mnemonic
	for s.Rest = s.Operands; prefixes[mnemonic] != 0; mnemonic = s.Word() {
		before = append(before, prefixes[mnemonic])
	}
	if mnemonic == "" {
		if s.Done() {
			s.Code = before
		}
		return
	}
	p, parts := &parser{Statement: s}, asm.Split(s.Rest)
	if s.State.Intel {
		mnemonic, parts = p.fromIntel(mnemonic, parts)
	}
	if p.respell(mnemonic, parts) {
		p.finish(before)
	}
}

// renamed has the mnemonics that are only other names.
var renamed = func() map[string]string {
	names := map[string]string{}
	for pair := range strings.FieldsSeq(`cbw:cbtw cwde:cwtl cdqe:cltq cwd:cwtd cdq:cltd cqo:cqto movsxd:movslq movabs:movabsq wait:fwait
		ud2a:ud2 xlat:xlatb loopz:loope loopnz:loopne leaveq:leave fildq:fildll fistpq:fistpll fisttpq:fisttpll fucompi:fucomip fcompi:fcomip
		sal:shl salb:shlb salw:shlw sall:shll salq:shlq stosd:stosl lodsd:lodsl scasd:scasl insd:insl outsd:outsl jmpq:jmp
		fxsaveq:fxsave64 fxrstorq:fxrstor64`) {
		from, to, _ := strings.Cut(pair, ":")
		names[from] = to
	}
	return names
}()

// respell assembles an instruction in AT&T's syntax, which lets much be left out or written otherwise.
func (p *parser) respell(mnemonic string, parts []string) bool {
	if other := renamed[mnemonic]; other != "" {
		mnemonic = other
	}
	if slices.Contains([]string{"fstsw", "fstcw", "fstenv", "fsave", "finit", "fclex"}, mnemonic) {
		mnemonic, p.waits = "fn"+mnemonic[1:], true
	}
	if strings.HasPrefix(mnemonic, "v") && !strings.HasPrefix(mnemonic, "vmc") && mnemonic != "vmmcall" {
		p.State.Set = vexSet
	}
	if p.sized(mnemonic, parts) {
		return true
	}
	for _, other := range otherSpellings(mnemonic, parts) {
		if p.Problem == "" && p.sized(other[0], other[1:]) {
			return true
		}
	}
	return false
}

// comparisons are in the order of their immediates.
var comparisons = strings.Fields("eq lt le unord neq nlt nle ord")

// otherSpellings returns instructions that mean the same, each as its mnemonic and its operands.
func otherSpellings(mnemonic string, parts []string) (others [][]string) {
	add := func(words ...string) { others = append(others, words) }
	is := func(stems ...string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool {
			suffix, ok := strings.CutPrefix(mnemonic, stem)
			return ok && len(suffix) <= 1 && strings.Contains("bwlq", suffix)
		})
	}
	n, isX87 := len(parts), strings.HasPrefix(mnemonic, "f")
	isTop := func(part string) bool { return stackDepth(strings.ToLower(strings.TrimPrefix(part, "%"))) == 0 }
	switch {
	case n == 0 && (mnemonic == "movsd" || mnemonic == "cmpsd"):
		add(mnemonic[:4] + "l")
	case n == 0 && mnemonic == "fnstsw":
		add(mnemonic, "%ax")
	case n == 0 && isX87:
		add(mnemonic+"p", "%st(1)")
		if strings.HasSuffix(mnemonic, "p") || strings.Contains(mnemonic, "com") || mnemonic == "fxch" {
			others[0][0] = mnemonic
		}
	case n == 2 && isX87 && isTop(parts[1]):
		add(mnemonic, parts[0])
		add(mnemonic, parts[0], "%st")
	case n == 2 && isX87 && isTop(parts[0]):
		add(mnemonic, "%st", parts[1])
		if strings.HasSuffix(mnemonic, "p") {
			add(mnemonic, parts[1])
		}
	case n == 1 && is("shl", "shr", "sar", "rol", "ror", "rcl", "rcr"):
		add(mnemonic, "$1", parts[0])
	case n == 2 && is("shld", "shrd"):
		add(mnemonic, "%cl", parts[0], parts[1])
	case n == 2 && is("imul"):
		add(mnemonic, parts[0], parts[1], parts[1])
	case n == 2 && is("xchg", "test"):
		add(mnemonic, parts[1], parts[0])
	case n == 2 && is("in", "out"):
		add(mnemonic, strings.Trim(parts[0], "()"), strings.Trim(parts[1], "()"))
	case n == 2 && is("mov") && strings.HasPrefix(parts[0], "$"):
		add("movabsq", parts[0], parts[1])
	case n == 2 && mnemonic == "movd":
		add("movq", parts[0], parts[1])
	case n == 3 && mnemonic == "sha256rnds2" && parts[0] == "%xmm0":
		add(mnemonic, parts[1], parts[2])
	case n > 0 && (strings.HasPrefix(mnemonic, "set") || strings.Contains(mnemonic, "2si") || strings.HasSuffix(mnemonic, "dtq")):
		add(append([]string{mnemonic[:len(mnemonic)-1] + strings.TrimRight(mnemonic[len(mnemonic)-1:], "blq")}, parts...)...)
	}
	if start, rest, ok := strings.Cut(mnemonic, "cmp"); ok && len(rest) > 2 && len(start) <= 1 {
		if k := slices.Index(comparisons, rest[:len(rest)-2]); k >= 0 {
			add(append([]string{start + "cmp" + rest[len(rest)-2:], "$" + string(rune('0'+k))}, parts...)...)
		}
	}
	return others
}

// sized assembles an instruction whose mnemonic may lack the suffix for its size.
func (p *parser) sized(mnemonic string, parts []string) bool {
	operands := strings.Join(parts, ",")
	if p.match(mnemonic, operands) {
		return true
	}
	suffixes := []string{"q", "l", "w", "b"}
	switch {
	case mnemonic == "movzx" || mnemonic == "movsx":
		mnemonic, suffixes = mnemonic[:4], []string{"bw", "bl", "bq", "wl", "wq", "lq"}
	case strings.HasPrefix(mnemonic, "f"):
		suffixes = nil
	}
	if p.size != "" {
		suffixes = slices.DeleteFunc(suffixes, func(suffix string) bool { return suffix[:1] != p.size })
	}
	found := ""
	for _, suffix := range suffixes {
		if !p.match(mnemonic+suffix, operands) {
			continue
		}
		if p.Code = nil; found != "" {
			p.Problem = "the size of the operands is not clear"
			return false
		}
		found = mnemonic + suffix
	}
	return found != "" && p.match(found, operands)
}
