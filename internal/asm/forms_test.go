package asm_test

import (
	"bytes"
	"encoding/hex"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/internal/testtool"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/isel/arm"
	"github.com/llc-go/llc-go/isel/riscv"
	"github.com/llc-go/llc-go/isel/x86"
)

var (
	seed    = flag.Uint64("seed", 1, "picks the operands")
	samples = flag.Int("samples", 6, "how many statements to compare for each form")
)

// processor has the texts that a person might write for each hole, by its modifier or else by its kind. "|" parts them.
type processor struct {
	name   string
	family func(isel.Config) (*isel.Family, error)
	config isel.Config
	llvm   string // flags for llvm-mc
	texts  map[string]string
}

const numbers = "0|1|2|3|4|5|7|8|12|15|16|24|31|32|33|63|64|127|128|255|256|508|1020|2047|2048|4095|4096|65535|0xff00|0x5a0000|0x7f000000|0x12ffff|0x12345|0x7fffffff|" +
	"0xffffffff|0xffffff00|-1|-2|-4|-8|-32|-128|-129|-255|-256|-2048|-4095"

func marked(mark, texts string) string { return mark + strings.ReplaceAll(texts, "|", "|"+mark) }

const (
	armCore  = "r0|r1|r2|r3|r4|r5|r7|r8|r9|ip|lr"
	armSteps = "#0|#4|#-4|#8|#124|#255|#-255|#256|#1020|#-1020|#4095|r1|r9|-r2|r3, lsl #2|r3, lsl #4|r4, asr #32|r5, rrx"
)

var armTexts = map[string]string{
	"gpr": armCore + "|" + armCore + "|sp", "core": "r0|r1|r2|r3|r8|r9", "spr": "s0|s1|s14|s31", "dpr": "d0|d7|d15|d16|d31", "vector": "d0|d7|d17|q0|q7|q15",
	"imm": marked("#", numbers), "": numbers, "p": "|||eq|cs|lt", "s": "s", "cc": "eq|hi", "back": "|!", "half": "#0|#0x1234|#65535|#:upper16:0x12345678",
	"shifted": "r1, lsl #1|r9, lsr #32|r2, asr #7|r3, ror #31|r4, rrx|r5, lsl r6", "step": armSteps,
	"mode": "[r0]|[sp, #8]|[r9]|" + strings.ReplaceAll(marked("[r1, ", armSteps), "|", "]|") + "]",
	"list": "{r0}|{r4-r7}|{r1, r8, lr}|{r0, r3, pc}|{r4, r5}", "slist": "{s1}|{s16-s31}", "dlist": "{d0}|{d8-d15}|{d16-d31}",
	"real": "#1.0|#-0.25|#31.0", "masks": "i|f|if", "control": "fpscr|fpexc", "status": "cpsr|spsr|apsr|cpsr_c|spsr_fsxc|APSR_nzcvq",
	"run": "{d0}|{d17}|{d1, d2}|{q8}|{d1, d3}|{d4-d6}|{d17, d19, d21}|{q0-q1}|{d0, d2, d4, d6}|{d3[1]}|{d3[1], d4[1]}|{d3[1], d5[1]}|{d1[0], d2[0], d3[0]}|" +
		"{d0[1], d1[1], d2[1], d3[1]}|{d7[]}|{d7[], d8[]}|{d0[], d2[], d4[]}|{d0[], d1[], d2[], d3[]}",
	"alignment": "|||:16|:32|:64|, :128|:256", "after": "|!|, r2", "wide": "#0xff0000ff00ffff00|#0",
	"special": "primask|basepri_max|msp|ipsr|control|apsr_nzcvq|xpsr",
}

const x86Addresses = "(%rax)|8(%rsp)|-129(%rbp)|(%r13)|4(%r12,%r9,8)|(,%rdx,2)|%fs:16|%gs:(%rdi)|(%eax,%r8d)|12(%rip)"

var riscvTexts = map[string]string{
	"gr32": "zero|ra|sp|a0|a0|s1|x15|t6", "gr64": "zero|sp|a0|a0|s1|t6", "fr32": "fa0|ft11|f8", "fr64": "fa0|ft11|f8", "zero": "zero",
	"imm": numbers + "|0x33|0x0b|0x13|0x123456789abcdef", "": numbers, "order": "|.aq|.rl|.aqrl", "accesses": "r|rw|iorw|o", "csr": "mstatus|fflags|0x7c0|pmpaddr17|satp",
	"mode": "(a0)|8(sp)|-2048(t6)|124(s0)|2047(a1)", "reach": "",
}

const riscvFeatures = "+m,+a,+f,+d,+c,+zba,+zbb,+zbs,+zbc,+zbkb,+zknh,+zicond,+zicbom,+zicboz,+zawrs,+zihintpause"

var processors = []processor{
	{"x86", x86.New, isel.Config{Arch: "x86_64"}, "-triple=x86_64", map[string]string{
		"b": "%al|%cl|%ah|%bh|%sil|%r9b", "w": "%ax|%si|%r9w", "l": "%eax|%ecx|%esp|%r13d", "q": "%rax|%rcx|%rbp|%r12", "gr64": "%rax|%rsp|%r12", "gr32": "%eax",
		"x": "%xmm0|%xmm7|%xmm9", "y": "%ymm0|%ymm7|%ymm9", "vx": "|%xmm2, |%xmm12, ", "vy": "%ymm2, |%ymm12, ", "vector": "%xmm0|%xmm7|%xmm9",
		"fr32": "%xmm1|%xmm10", "fr64": "%xmm1|%xmm10", "imm": marked("$", numbers+"|0x123456789"), "": numbers, "mode": x86Addresses,
		"cc": "e|nz|c|nbe|l|po", "st": "%st|%st(1)|%st(7)", "segment": "%ds|%fs", "control": "%cr0|%cr8", "debug": "%dr7",
	}},
	{"arm", arm.New, isel.Config{Arch: "armv8", Features: "+crc"}, "-triple=armv8 -mattr=+crc,+virtualization,+trustzone,+mp,+crypto", armTexts},
	{"thumb", arm.New, isel.Config{Arch: "thumbv8", Features: "+crc"}, "-triple=thumbv8 -mattr=+crc,+virtualization,+trustzone,+mp,+crypto", armTexts},
	{"cortex-m", arm.New, isel.Config{Arch: "thumbv7em", CPU: "cortex-m7"}, "-triple=thumbv7em -mcpu=cortex-m7", armTexts},
	{"rv64", riscv.New, isel.Config{Arch: "riscv64", Features: riscvFeatures}, "-triple=riscv64 -mattr=" + riscvFeatures, riscvTexts},
	{"rv32", riscv.New, isel.Config{Arch: "riscv32", Features: riscvFeatures}, "-triple=riscv32 -mattr=" + riscvFeatures, riscvTexts},
}

func (p *processor) open(t testing.TB) *asm.Target {
	family, err := p.family(p.config)
	if err != nil {
		t.Fatal(err)
	}
	target, err := family.TargetFor(&ir.Signature{})
	if err != nil {
		t.Fatal(err)
	}
	return target.Assembler()
}

// assemble returns the bytes of a text, or its fault.
func assemble(a *asm.Assembler, target *asm.Target, text string) (code []byte, fault *ir.Error) {
	defer func() {
		if r := recover(); r != nil {
			var isFault bool
			if fault, isFault = r.(*ir.Error); !isFault {
				panic(fmt.Sprintf("%q: %v", text, r))
			}
		}
	}()
	out, _ := a.Module(target, []ir.AsmText{{Text: text, Written: text}}, false)
	return out.Bytes, nil
}

// writer fills in the holes of forms at random.
type writer struct {
	*processor
	*table.Table
	set    *asm.InstructionSet
	random *rand.Rand
}

func (w *writer) pick(key string) (string, bool) {
	texts, ok := w.texts[key]
	choices := strings.Split(texts, "|")
	return choices[w.random.IntN(len(choices))], ok
}

func (w *writer) operand(kind *table.Kind, modifier string) (string, bool) {
	for len(kind.Parts) > 0 {
		kind = &w.Kinds[kind.Parts[w.random.IntN(len(kind.Parts))]]
	}
	_, hasModifier := w.texts[modifier]
	isSize := len(modifier) == 1 && kind.Sort != table.Class
	switch _, hasKind := w.texts[kind.Name]; {
	case hasModifier && modifier != "" && !isSize:
		return w.pick(modifier)
	case hasKind:
		return w.pick(kind.Name)
	}
	return w.pick(map[table.Sort]string{table.Imm: "imm", table.Mode: "mode", table.Class: "vector", table.Label: "label"}[kind.Sort])
}

func (w *writer) statement(record *table.Inst, form *table.Form) (text string, ok bool) {
	prefix := ""
	for _, piece := range table.In(w.Pieces, form.Pieces) {
		modifier, hole, isFixed := "", "", false
		if ok = true; piece.Modifier != 0 {
			modifier = w.Modifiers[piece.Modifier-1]
		}
		if w.set.Spell != nil {
			hole, isFixed = w.set.Spell(record, modifier)
		}
		switch term := w.Terms[piece.Term]; {
		case isFixed:
		case term.Kind == table.Read:
			hole, ok = w.operand(&w.Kinds[table.In(w.Operands, record.Operands)[term.Slot].Kind], modifier)
		case piece.Term != 0 || modifier != "":
			hole, ok = w.pick(modifier)
		default:
			hole = ""
		}
		if modifier == "p" && hole != "" && w.set.Emit.Thumb {
			prefix = "it " + hole + "; "
		}
		if text += w.Text(piece.Text) + hole; !ok || strings.Contains(text, ";") || modifier == "far" || modifier == "symbol" || modifier == "target" {
			return "", false
		}
	}
	return prefix + text, true
}

type sample struct {
	text, record string
	code         []byte
	byHand       bool
}

// sampleForms returns statements that the assembler takes, made from the text of each form.
func (p *processor) sampleForms(t *testing.T) (all []sample) {
	const triesPerSample, triesForFirst = 20, 2000
	target, seen := p.open(t), map[string]bool{}
	var assembler asm.Assembler
	for n, set := range target.Sets {
		for i, records := range set.Tables() {
			w := writer{p, records, set, rand.New(rand.NewPCG(*seed, 0))}
			features := set.Features(records, false)
			for r := 0; r < len(records.Insts) && (n == target.Start.Set || target.HasDialects); r++ {
				record := &records.Insts[r]
				for _, form := range records.FormsOf(record, features) {
					found, written := 0, false
					for try := 0; record.Needs.MetBy(features) && found < *samples && (try < triesPerSample**samples || i == 0 && found == 0 && try < triesForFirst); try++ {
						text, ok := w.statement(record, &form)
						if written = written || ok; !ok {
							continue
						}
						if code, fault := assemble(&assembler, target, text); fault == nil {
							if found++; !seen[text] || i == 0 {
								all, seen[text] = append(all, sample{text, record.Name, code, i == 0}), true
							}
						} else if i > 0 {
							try += 4 // many of the compiler's forms are not for people
						}
					}
					if i == 0 && written && found == 0 {
						t.Errorf("%s: no statement reaches a form of %s", record.Position, record.Name)
					}
				}
			}
		}
	}
	return all
}

// otherEncodings matches the statements that have two encodings of one meaning, of which llvm-mc picks the other.
var otherEncodings = regexp.MustCompile(strings.Join([]string{
	`^vmov(q|apd|up[sd]|dq[au]|s[sd]) %.mm9,`,             // it turns a move round for a shorter prefix
	`(add|sub|cm[np])s?(eq|cs|lt)? .*#(-\d+|0xffffff..)$`, // it does not always take a short twin for a negative number
	`mov(eq|cs|lt)? \w+, #(508|1020|2048|4096|0xff00)$`, `add(eq|cs|lt)? \w+, pc,`, `(ls[lr]|asr|ror)s?(eq|cs|lt)? .*#(0|32)$`,
	`%.s:\(%eax|^notrack .*%.s:`, // the order of prefixes
	`(ldm|stm).*!, \{r0\}`, `(add|sub)s?(eq|cs|lt)? r\d, r\d, #[0-7]$`, `and(eq|cs|lt)? .*#255$`,
}, "|"))

var encodingLine = regexp.MustCompile(`(?m)^s(\d+):|encoding: \[(.*)\]`)

// encodings returns what llvm-mc makes of each sample, or nil if it refuses that.
func (p *processor) encodings(t *testing.T, all []sample) [][]byte {
	var input, messages bytes.Buffer
	for i, s := range all {
		fmt.Fprintf(&input, "s%d: %s\n", i, s.text)
		if strings.HasPrefix(s.text, "it ") { // a refused instruction would leave its block open
			input.WriteString(".section .other; " + strings.Replace(s.text[:5], "it ", "nop", 1) + "; .text\n")
		} else {
			input.WriteString("\n")
		}
	}
	command := exec.Command(testtool.Need(t, "llvm-mc-22", "llvm-22"), append(strings.Fields(p.llvm), "-show-encoding")...)
	command.Stdin, command.Stderr = &input, &messages
	out, _ := command.Output() // it fails if it refuses any
	codes, current := make([][]byte, len(all)), 0
	for _, m := range encodingLine.FindAllSubmatch(out, -1) {
		if m[1] != nil {
			current, _ = strconv.Atoi(string(m[1]))
			continue
		}
		code, _ := hex.DecodeString(strings.NewReplacer("0x", "", ",", "").Replace(string(m[2])))
		codes[current] = append(codes[current], code...)
	}
	for _, m := range regexp.MustCompile(`<stdin>:(\d+):\d+: error`).FindAllStringSubmatch(messages.String(), -1) {
		if n, _ := strconv.Atoi(m[1]); n%2 == 1 {
			codes[n/2] = nil
		}
	}
	return codes
}

// TestFormsAgainstLLVM fills the holes of every form with operands, many of them at or past their limits.
// Whatever both assemblers take must have the same bytes, and each record for people must have such a statement.
func TestFormsAgainstLLVM(t *testing.T) {
	for _, p := range processors {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			all, agreed, reported, refused := p.sampleForms(t), map[string]bool{}, map[string]bool{}, 0
			for i, theirs := range p.encodings(t, all) {
				switch s := all[i]; {
				case theirs == nil:
					if refused++; testing.Verbose() && !reported["only "+s.record] {
						t.Logf("only we take %s", s.text)
					}
					reported["only "+s.record] = true
				case bytes.Equal(s.code, theirs):
					agreed[s.record] = true
				case !reported[s.record] && !otherEncodings.MatchString(s.text):
					reported[s.record] = true
					t.Errorf("%s is % x, but llvm-mc makes % x", s.text, s.code, theirs)
				}
			}
			for _, s := range all {
				if s.byHand && !agreed[s.record] {
					agreed[s.record] = true
					t.Errorf("llvm-mc agrees with no statement of %s, such as %s", s.record, s.text)
				}
			}
			t.Logf("%d statements, of which llvm-mc refuses %d", len(all), refused)
		})
	}
}
