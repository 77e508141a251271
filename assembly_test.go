package llc_test

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

func moduleAssembly(text []byte) (src []byte) {
	for line := range strings.Lines(string(text)) {
		src = fmt.Appendf(src, "module asm \"%s\"\n", strings.NewReplacer(`\`, `\5C`, `"`, `\22`, "\n", "").Replace(line))
	}
	return src
}

// linkedImage describes the sections and the named symbols of some objects, once they are linked.
func linkedImage(t *testing.T, objects ...string) (lines []string) {
	script := "SECTIONS { . = 0x10000; .text : { *(.text*) } . = 0x20000; .data : { *(.rodata*) *(.data*) } .bss : { *(.bss) *(COMMON) }" +
		" /DISCARD/ : { *(.ARM.exidx*) } }"
	lld := []string{testtool.Need(t, "ld.lld-22", "lld-22"), "-e0", "--no-relax", "-T", save(t, "script", []byte(script))}
	f, symbols := readELF(t, produce(t, append(lld, objects...)...))
	for _, s := range f.Sections {
		if data, err := s.Data(); err == nil && s.Flags&elf.SHF_ALLOC != 0 {
			for chunk := range slices.Chunk(data, 8) {
				lines = append(lines, fmt.Sprintf("%s % x", s.Name, chunk))
			}
		}
	}
	slices.SortFunc(symbols, func(x, y elf.Symbol) int { return strings.Compare(x.Name, y.Name) })
	for _, s := range symbols {
		if s.Name != "" && !strings.ContainsAny(s.Name[:1], "$.") {
			lines = append(lines, fmt.Sprintf("%s at %#x, of %d bytes, %v %v", s.Name, s.Value, s.Size, elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info)))
		}
	}
	return lines
}

// TestModuleAssembly compares the assembler's labels, directives and spellings with llvm-mc's.
func TestModuleAssembly(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		outside := save(t, "outside.o", compile(t, []byte("define void @outside() nounwind align 16 { ret void }"), tg.options(modes[2], llc.Object)))
		for _, c := range txtar.Parse(read(t, tg.assemblyCases())).Files {
			if c.Name == "vectors" && tg.mixesProfiles {
				continue
			}
			src := moduleAssembly(c.Data)
			ours := linkedImage(t, save(t, "ours.o", compile(t, src, tg.options(modes[2], llc.Object))), outside)
			theirs := linkedImage(t, tg.llvmAssemble(t, compile(t, src, tg.options(modes[2], llc.Assembly))), outside)
			at := 0
			for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
				at++
			}
			if len(ours) == 0 || !slices.Equal(ours, theirs) {
				t.Errorf("%s, at item %d:\n   ours %q\nllvm-mc %q", c.Name, at, ours[at:min(at+3, len(ours))], theirs[at:min(at+3, len(theirs))])
			}
		}
	})
}

func TestAssemblyFaults(t *testing.T) {
	for _, c := range txtar.Parse(read(t, "internal/asm/testdata/refused.txtar")).Files {
		name, message, _ := strings.Cut(c.Name, ": ")
		tg := targets[slices.IndexFunc(targets, func(tg target) bool { return tg.name == name })]
		before, after, _ := strings.Cut(string(c.Data), "▸")
		want := fmt.Sprintf("<input>:%d:%d: error: %s", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"), message)
		if _, err := llc.Compile(t.Context(), []byte(before+after), tg.options(modes[2], llc.Object)); fmt.Sprint(err) != want {
			t.Errorf("\n got %v\nwant %s", err, want)
		}
	}
}

// TestFirmware boots the example on an emulated Cortex-M3 board, from an object and from assembly.
func TestFirmware(t *testing.T) {
	board := target{triple: "thumbv7m-none-eabi", gnu: "arm-linux-gnueabihf"}
	emulator, src := testtool.Need(t, "qemu-system-arm", "qemu-system-arm"), read(t, "examples/firmware/ticks.ll")
	for _, m := range []mode{modes[0], modes[2]} {
		direct := save(t, "ticks.o", compile(t, src, board.options(m, llc.Object)))
		for _, object := range []string{direct, board.gnuAssemble(t, compile(t, src, board.options(m, llc.Assembly)))} {
			image := produce(t, testtool.Need(t, "ld.lld-22", "lld-22"), "-T", "examples/firmware/board.ld", object)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			out, err := exec.CommandContext(ctx, emulator, "-M", "mps2-an385", "-nographic", "-semihosting", "-kernel", image).CombinedOutput()
			if cancel(); err != nil || !bytes.HasSuffix(out, []byte("tick tick tick: awake\n")) {
				t.Errorf("%s: %v\n%s", m.name, err, out)
			}
		}
	}
}

// TestDamagedAssembly changes a few bytes of valid statements and constraints. Each must compile, or be refused with its cause.
func TestDamagedAssembly(t *testing.T) {
	const tries, marks = 2500, "\t ,;:()[]{}#$%@!*+-=.'\"\\01rq"
	constraints := strings.Fields(`=r,0 =&r,r =r,m =r,i =r,X =w,t =x,0 =f,f =t,0 =A,Q =r|m,0|r ={r0},{r0} ={ax},{xmm0} ={a0},{t0} ={@cceq},I =r,r,~{q1},~{st}`)
	types := []string{"i1", "i8", "i32", "i64", "i128", "ptr", "half", "float", "double", "<2 x i32>", "<4 x float>", "<3 x i8>", "[2 x i8]"}
	forEachTarget(t, func(t *testing.T, tg target) {
		random, lines := rand.New(rand.NewPCG(1, 2)), strings.Split(string(read(t, tg.assemblyCases())), "\n")
		pick := func(texts []string) string { return texts[random.IntN(len(texts))] }
		damage := func(text string, times int) string {
			for range times {
				at, mark := random.IntN(len(text)+1), random.IntN(len(marks))
				text = text[:at] + marks[mark:mark+random.IntN(2)] + text[min(at+random.IntN(2)*random.IntN(9), len(text)):]
			}
			return strings.NewReplacer(`\`, `\5C`, `"`, `\22`).Replace(text)
		}
		for i := range tries {
			src := fmt.Sprintf("module asm \"%s%s\"", pick([]string{"", "", ".intel_syntax; "}[:2+strings.Count(tg.name, "x86")]), damage(pick(lines), 1+random.IntN(2)))
			if result, argument := pick(types), pick(types); i%3 == 0 {
				src = fmt.Sprintf("define %s @f(%s %%x) {\n%%y = call %[1]s asm \"/* %[3]s */\", \"%s\"(%[2]s %%x)\nret %[1]s %%y\n}",
					result, argument, damage("${0:"+pick(strings.Fields("b h a H Q e y z N c"))+"} $1", i%2), damage(pick(constraints), i%2))
			}
			if _, err := llc.Compile(t.Context(), []byte(src), tg.options(modes[2], llc.Object)); strings.Contains(fmt.Sprint(err), "internal error") {
				t.Errorf("%v in %s", err, src)
			}
		}
	})
}

func (tg target) assemblyCases() string {
	family := map[string]string{"x86-64-v3": "x86-64", "thumb2": "arm", "cortex-m4f": "arm"}[tg.name]
	return "internal/asm/testdata/" + cmp.Or(family, tg.name) + ".txtar"
}
