package llc_test

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
	"github.com/llc-go/llc-go/internal/testtool"
)

// function wraps the lines of a body, which are joined by "; ".
func function(header, body string) []byte {
	return fmt.Appendf(nil, "define %s {\n  %s\n}\n", header, strings.ReplaceAll(body, "; ", "\n  "))
}

func loadAt(typ string, offset int) []byte {
	return function(typ+" @f(ptr %p)", fmt.Sprintf("%%a = getelementptr i8, ptr %%p, i32 %d; %%v = load %s, ptr %%a, align 4; ret %[2]s %%v", offset, typ))
}

func TestReasons(t *testing.T) {
	const thumb, arm, x86, riscv = "thumbv7-linux-gnueabihf", "armv7-linux-gnueabihf", "x86_64", "riscv64"
	scaled := func(typ string) []byte {
		return function("i8 @f(ptr %p, i64 %i)", "%a = getelementptr "+typ+", ptr %p, i64 %i; %v = load i8, ptr %a; ret i8 %v")
	}
	sum := func(load, rest string) []byte {
		return function("i32 @f(ptr %p, ptr %q, i32 %x)", "%v = "+load+" i32, ptr %p; "+rest)
	}
	for _, c := range []struct {
		triple    string
		src, near []byte // near differs only in that the reason does not hold
		reason    string
	}{
		{thumb, loadAt("i32", 4096), loadAt("i32", 4095), "imm12: offset 4096 is outside 0..4095"},
		{thumb, loadAt("i32", -256), loadAt("i32", -255), "imm8: offset -256 is outside -255..-1"},
		{arm, loadAt("i16", 256), loadAt("i16", 254), "am3: offset 256 is outside -255..255"},
		{arm, loadAt("float", 6), loadAt("float", 8), "am5: offset 6 is not a multiple of 4"},
		{riscv, loadAt("i32", 8192), loadAt("i32", 2044), "addr64: offset 8192 is outside -2048..2047"},
		{x86, scaled("i128"), scaled("i64"), "addr: the index's shift by 4 is outside 0..3"},
		{riscv, scaled("i32"), scaled("i128"), "SH2ADD64: needs +zba"},
		{riscv, function("i32 @f(i32 %x)", "%y = xor i32 %x, 5000; ret i32 %y"), function("i32 @f(i32 %x)", "%y = xor i32 %x, 500; ret i32 %y"),
			"simm12: 5000 is outside -2048..2047"},
		{x86, sum("load", "%y = mul i32 %v, %x; %z = xor i32 %y, %v; ret i32 %z"), sum("load", "%y = mul i32 %v, %x; ret i32 %y"), "the load has a second use"},
		{x86, sum("load", "store i32 0, ptr %q; %y = mul i32 %v, %x; ret i32 %y"), sum("load", "%y = mul i32 %v, %x; store i32 0, ptr %q; ret i32 %y"),
			"memory may change between the load and where its value is needed"},
	} {
		o := llc.Options{Triple: c.triple, Explain: "rejected"}
		if got := string(compile(t, c.src, o)); !strings.Contains(got, c.reason) {
			t.Errorf("%s: want %q in\n%s", c.triple, c.reason, got)
		}
		kind, _, _ := strings.Cut(c.reason, ":")
		if got := string(compile(t, c.near, o)); strings.Contains(got, "not "+kind) || strings.Contains(got, c.reason) {
			t.Errorf("%s: want no %q in\n%s", c.triple, kind, got)
		}
		if o.Explain = "chosen"; bytes.Contains(compile(t, c.src, o), []byte(c.reason)) {
			t.Errorf("%q is given unasked", c.reason)
		}
	}
}

func TestExplanationsChangeNoCode(t *testing.T) {
	src, _ := randomir.Module(102, "f", 4)
	src = append(src, "define i32 @odd(i32 %\"*/\\0A\x1b\") { %\"'\" = mul i32 %\"*/\\0A\x1b\", 77 ret i32 %\"'\" } ; \" \\\r\n"...)
	comment := regexp.MustCompile(`(?m)^\t[#@] .*\n| +[#@] .*$`)
	forEachTarget(t, func(t *testing.T, tg target) {
		for _, m := range []mode{modes[0], modes[3]} {
			o := tg.options(m, llc.Assembly)
			want := compile(t, src, o)
			o.Explain, o.Verbose = "rejected", llc.Verbose{Categories: []string{"all"}, Log: new(bytes.Buffer)}
			got := compile(t, src, o)
			if !bytes.Equal(comment.ReplaceAll(got, nil), want) {
				t.Errorf("%s: without its comments, the assembly differs", m.name)
			}
			if bare := regexp.MustCompile(`(?m)^\t[a-z][^\n]*$`).FindAll(got, -1); slices.ContainsFunc(bare, func(line []byte) bool { return !comment.Match(line) }) {
				t.Errorf("%s: an instruction has no comment", m.name)
			}
			if bytes.ContainsAny(got, "\x00\x1b\r") {
				t.Errorf("%s: a control character reached the assembly", m.name)
			}
			assemble := func(text []byte) []byte {
				mc := testtool.Need(t, "llvm-mc-22", "llvm-22")
				return run(t, append([]string{mc, "-triple=" + tg.triple, "-filetype=obj", "-o", "-", save(t, "f.s", text)}, tg.llvmFlags()...)...)
			}
			if !bytes.Equal(assemble(got), assemble(want)) {
				t.Errorf("%s: the comments change what is assembled", m.name)
			}
		}
	})
}

const logged = `
@table = constant [2 x ptr] [ptr @table, ptr @loop]
declare void @use(ptr)
define void @bump(ptr %p, i32 %x) {
  %field = getelementptr i32, ptr %p, i64 2
  %old = load i32, ptr %field
  %new = add i32 %old, %x
  store i32 %new, ptr %field
  ret void
}
define double @loop(i64 %n, i64 %k) {
entry:
  %buffer = alloca [40 x i8]
  br label %body
body:
  %i = phi i64 [0, %entry], [%next, %body]
  %step = mul i64 %k, %n
  call void @llvm.memset.p0.i64(ptr %buffer, i8 0, i64 %i, i1 false)
  %next = add i64 %i, %step
  %more = icmp ult i64 %next, %n
  br i1 %more, label %body, label %done
done:
  ret double 1.5
}
define i32 @scale(i32 %x) {
  %y = mul i32 %x, 8
  ret i32 %y
}
define void @gather(ptr %p, i32 %x) {
  %w = insertelement <4 x i32> zeroinitializer, i32 %x, i32 %x
  store <4 x i32> %w, ptr %p
  ret void
}`

func logOf(t *testing.T, src []byte, workers int, v llc.Verbose) string {
	var log bytes.Buffer
	v.Log = &log
	compile(t, src, llc.Options{Triple: "x86_64", Workers: workers, Verbose: v})
	return log.String()
}

func TestVerboseCategories(t *testing.T) {
	for category, want := range map[string]string{
		"status":      `@bump: .*\n.*@loop: compiling 3 blocks`,
		"fold":        `@scale: line 26: %y = mul i32 %x, 8: combined by \w+ \(dag/combine/\w+\.rules:\d+\)`,
		"addropt":     `@bump: line 8: store .*\[%\d \+ 8\]`,
		"rmw":         `@bump: line 8: .*loads, changes and stores in ADD32m`,
		"shufvec":     `@gather: line 30: .*no shuffle: \w`,
		"mem":         `@loop: line 18: call void @llvm.memset.*calls the library`,
		"loop":        `b1 heads a loop of depth 1(.*\n)+.*IMUL64.* moved out of the loop, from b1 to b0`,
		"live":        `@loop: b1: live on entry: %\d+ %\d+`,
		"regalloc":    `@bump: %\d is in rdi`,
		"orig":        `@bump: ADD32m .*: rsi holds %\d, an argument of the function`,
		"registers":   `@loop: written, and saved for the caller: .*rbx`,
		"frame":       `@loop: slot\d: local, 40 bytes`,
		"cpool":       `@loop: literal0: 8 bytes: 0x3ff8000000000000`,
		"global_init": `@table: at offset 8, 8 bytes hold @loop\+0`,
	} {
		got := logOf(t, []byte(logged), 1, llc.Verbose{Categories: []string{category}})
		if !regexp.MustCompile(want).MatchString(got) || strings.Count("\n"+got, "\n"+category+": @") != strings.Count(got, "\n") {
			t.Errorf("%s: want %s, and no other category, in\n%s", category, want, got)
		}
		if most := logOf(t, []byte(logged), 1, llc.Verbose{Categories: []string{"most"}}); strings.Contains("\n"+most, "\n"+category+":") == (category == "regalloc" || category == "global_init") {
			t.Errorf("most is wrong about %s", category)
		}
	}
	if got := logOf(t, []byte(logged), 1, llc.Verbose{Categories: []string{"all", "none"}}); got != "" {
		t.Errorf("none leaves\n%s", got)
	}
	got := logOf(t, []byte(logged), 1, llc.Verbose{Categories: []string{"status", "global_init"}, Focus: []string{"scale", "bump"}})
	if want := "status: @bump: compiling 1 block\nstatus: @scale: compiling 1 block\n"; got != want {
		t.Errorf("with a focus, got\n%s", got)
	}
}

func TestLogDoesNotDependOnWorkers(t *testing.T) {
	src, _ := randomir.Module(103, "f", 12)
	v := llc.Verbose{Categories: []string{"all"}}
	if logOf(t, src, 1, v) != logOf(t, src, 8, v) {
		t.Error("the logs differ")
	}
}

func TestLogEndsAtTheFault(t *testing.T) {
	var log bytes.Buffer
	src := strings.Replace(logged, "ret i32 %y", "ret i32 %nothing", 1)
	_, err := llc.Compile(t.Context(), []byte(src), llc.Options{Triple: "x86_64", Workers: 4, Verbose: llc.Verbose{Categories: []string{"status"}, Log: &log}})
	if _, isFault := errors.AsType[*llc.Error](err); !isFault || strings.Count(log.String(), "\n") != 2 {
		t.Errorf("got %v, and want the two functions before it in\n%s", err, &log)
	}
}
