package llc_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
)

const loopsPerModule = 300

// TestRandomLoops runs loops of the kinds that strength reduction changes beside their optnone twins.
func TestRandomLoops(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		main, word := tg.cc(t, "-DPROGRAMS=X(loops)", "testdata/programs/support/main.c"), 32
		if strings.Contains(tg.triple, "64") {
			word = 64
		}
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			m := modes[2+seed%2]
			object := compile(t, loopProgram(seed, word), tg.options(m, llc.Object))
			tg.execute(t, tg.link(t, "bfd", m, main, save(t, "loops.o", object)), "passed")
		}
	})
}

// loopSupport has @outcome, which runs a loop on fresh memory and sums up its result and what it stored.
const loopSupport = `
declare void @expect64(i64, i64)
@memory = internal global [32768 x i8] zeroinitializer, align 16
define internal void @nothing() noinline {
  ret void
}
define internal i64 @outcome(ptr %loop, WORD %bias, WORD %trips) noinline optnone {
entry:
  br label %fill
fill:
  %i = phi i32 [0, %entry], [%j, %fill]
  %p = getelementptr i32, ptr @memory, i32 %i
  %noise = mul i32 %i, 40503
  store i32 %noise, ptr %p
  %j = add i32 %i, 1
  %full = icmp eq i32 %j, 8192
  br i1 %full, label %run, label %fill
run:
  %r = call i64 %loop(ptr getelementptr (i8, ptr @memory, i32 16384), WORD %bias, WORD %trips, WORD 3, i32 -2)
  br label %sum
sum:
  %k = phi i32 [0, %run], [%l, %sum]
  %h = phi i64 [%r, %run], [%g, %sum]
  %q = getelementptr i64, ptr @memory, i32 %k
  %v = load i64, ptr %q
  %m = mul i64 %h, 31
  %g = add i64 %m, %v
  %l = add i32 %k, 1
  %done = icmp eq i32 %l, 4096
  br i1 %done, label %exit, label %sum
exit:
  ret i64 %g
}
`

func loopProgram(seed uint64, word int) []byte {
	var text, calls strings.Builder
	for i := range loopsPerModule {
		w := loopWriter{Rand: rand.New(rand.NewPCG(seed, uint64(i))), word: word}
		w.loop()
		const params = "(ptr %base, WORD %bias, WORD %trips, WORD %a, i32 %b)"
		fmt.Fprintf(&text, "define i64 @loop%d%s {\n%s}\ndefine i64 @twin%[1]d%[2]s noinline optnone {\n%[3]s}\n", i, params, &w.text)
		// The counters start near 0, and near the places where they wrap.
		for j, bias := range []int64{0, -3, 1<<31 - 3, 1<<(word-1) - 1 - 3} {
			fmt.Fprintf(&calls, `  %%got%d.%d = call i64 @outcome(ptr @loop%[1]d, WORD %[3]d, WORD %[4]d)
  %%want%[1]d.%[2]d = call i64 @outcome(ptr @twin%[1]d, WORD %[3]d, WORD %[4]d)
  call void @expect64(i64 %%got%[1]d.%[2]d, i64 %%want%[1]d.%[2]d)
`, i, j, bias, 1+2*j)
		}
	}
	all := loopSupport + text.String() + "define void @test_loops() {\n" + calls.String() + "  ret void\n}\n"
	return []byte(strings.ReplaceAll(all, "WORD", fmt.Sprint("i", word)))
}

// loopWriter writes a loop of at most eight trips, whose addresses stay within 16 KiB of %base.
type loopWriter struct {
	*rand.Rand
	word  int
	text  strings.Builder
	names int
	sum   string // of what has been loaded
	last  string // the latest address
}

func oneOf[T any](w *loopWriter, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *loopWriter) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

func (w *loopWriter) value(format string, args ...any) string {
	w.names++
	w.line("  %%v%d = %s", w.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", w.names)
}

// index returns an affine word. At depth 0 it is at most 64 in size, and each level may make it four times that.
func (w *loopWriter) index(depth int) string {
	if depth == 0 {
		return oneOf(w, "%distance", "%distance", "%distance", "%other", "%a")
	}
	x := w.index(depth - 1)
	switch w.IntN(8) {
	case 0:
		return w.value("add WORD %s, %d", x, w.IntN(9)-4)
	case 1:
		return w.value("%s WORD %s, %s", oneOf(w, "add", "sub"), x, w.index(depth-1))
	case 2:
		return w.value("mul WORD %s, %s", x, oneOf(w, "3", "-2", "%a"))
	case 3:
		return w.value("or disjoint WORD %s, 1", w.value("shl WORD %s, 1", x))
	case 4:
		return w.value("xor WORD %s, -1", x)
	}
	return x
}

func (w *loopWriter) access() {
	t := oneOf(w, "i8", "i16", "i32", "i32", "i64", "float", "double", "<4 x i32>")
	base := oneOf(w, "%base", "%base", "%pointer", "getelementptr (i8, ptr @memory, i32 16400)")
	depth := w.IntN(3)
	if t[0] == '<' {
		depth = min(depth, 1)
	}
	if w.last = "%pointer"; w.IntN(6) != 0 {
		w.last = w.value("getelementptr %s, ptr %s, WORD %s", t, base, w.index(depth))
	}
	if w.IntN(4) == 0 {
		w.last = w.value("getelementptr %s, ptr %s, %s", t, w.last, oneOf(w, "i32 %b", "i32 1", "WORD %a"))
	}
	v := w.value("load %s, ptr %s", t, w.last)
	if w.IntN(2) == 0 {
		w.line("  store %s %s, ptr %s", t, v, w.value("getelementptr %s, ptr %%base, WORD %s", t, w.index(depth)))
	}
	switch t {
	case "float":
		v = w.value("zext i32 %s to i64", w.value("bitcast float %s to i32", v))
	case "double":
		v = w.value("bitcast double %s to i64", v)
	case "<4 x i32>":
		v = w.value("zext i32 %s to i64", w.value("extractelement %s %s, i32 1", t, v))
	case "i64":
	default:
		v = w.value("sext %s %s to i64", t, v)
	}
	w.sum = w.value("add i64 %s, %s", w.value("mul i64 %s, 3", w.sum), v)
}

func (w *loopWriter) loop() {
	step, lead := oneOf(w, 1, 1, 1, -1, 2, 3, 4, -8), w.IntN(3)
	leavesEarly, narrow, fixed := w.IntN(3) == 0, w.word == 64 && w.IntN(3) == 0, w.IntN(4) == 0
	w.line("entry:")
	start, trips := "%bias", "%trips"
	if fixed {
		start, trips = "5", "6"
	}
	// The tested value is lead steps ahead of the counter.
	limit := w.value("add WORD %s, %s", start, w.value("mul WORD %s, %d", w.value("add WORD %s, %d", trips, lead-1), step))
	if fixed {
		limit = fmt.Sprint(5 + (5+lead)*step)
	}
	if leavesEarly && !narrow && w.IntN(2) == 0 { // a limit so far away that a pointer would wrap
		limit = w.value("add WORD %s, %d", limit, int64(1)<<(w.word-1-w.IntN(3)))
	}
	tested, shortStart := "WORD", "0"
	if narrow {
		tested, limit, shortStart = "i32", w.value("trunc WORD %s to i32", limit), w.value("trunc WORD %s to i32", start)
	}
	w.line("  br i1 %s, label %%header, label %%none", oneOf(w, "true",
		w.value("or i1 %s, %s", w.value("icmp eq WORD %%trips, 3"), w.value("icmp slt i32 %%b, 0"))))
	w.line("none:\n  ret i64 0\nheader:")
	w.line("  %%counter = phi WORD [%s, %%entry], [%%next, %%latch]", start)
	w.line("  %%short = phi i32 [%s, %%entry], [%%short.next, %%latch]", shortStart)
	w.line("  %%other = phi WORD [%%other.next, %%latch], [2, %%entry]")
	w.line("  %%pointer = phi ptr [%%base, %%entry], [%%pointer.next, %%latch]")
	w.line("  %%left = phi i8 [8, %%entry], [%%fewer, %%latch]")
	w.line("  %%sum = phi i64 [0, %%entry], [%%total, %%latch]")
	w.line("  %%distance = sub WORD %%counter, %s\n  %%fewer = sub i8 %%left, 1", start)
	w.sum, w.last = "%sum", "%pointer"
	for range w.IntN(3) {
		w.access()
	}
	early, address := w.sum, w.last
	if leavesEarly {
		w.line("  br i1 %s, label %%exit, label %%body\nbody:", w.value("icmp eq i8 %%fewer, 0"))
	} else {
		w.line("  br label %%body\nbody:")
	}
	w.line("  br i1 %s, label %%sometimes, label %%latch\nsometimes:", w.value("trunc i8 %%left to i1"))
	before := w.sum
	if w.IntN(3) == 0 {
		w.access()
	} else if w.IntN(5) == 0 {
		w.line("  call void @nothing()")
	}
	w.line("  br label %%latch\nlatch:")
	w.sum = w.value("phi i64 [%s, %%body], [%s, %%sometimes]", before, w.sum)
	for range w.IntN(3) {
		w.access()
	}
	w.line("  %%total = add i64 %s, 1\n  %%next = add WORD %%counter, %d", w.sum, step)
	w.line("  %%other.next = add WORD %%other, %s", oneOf(w, "1", "-2", "%a"))
	w.line("  %%pointer.next = getelementptr <4 x i32>, ptr %%pointer, WORD %s", oneOf(w, "1", "-1", "%a"))
	x := []string{"%counter", "%next", w.value("add WORD %%next, %d", step)}[lead]
	w.line("  %%short.next = add i32 %%short, %d", step)
	if narrow && w.IntN(2) == 0 {
		x = w.value("add i32 %%short.next, %d", (lead-1)*step)
	} else if narrow {
		x = w.value("trunc WORD %s to i32", x)
	}
	if w.IntN(2) == 0 {
		w.line("  br i1 %s, label %%exit, label %%header", w.value("icmp eq %s %s, %s", tested, x, limit))
	} else {
		w.line("  br i1 %s, label %%header, label %%exit", w.value("icmp ne %s %s, %s", tested, x, limit))
	}
	w.line("exit:")
	result := "%total"
	if leavesEarly {
		result = w.value("phi i64 [%s, %%header], [%%total, %%latch]", early)
		address = w.value("phi ptr [%s, %%header], [%%base, %%latch]", oneOf(w, "%base", address))
	}
	if w.IntN(5) == 0 {
		result = w.value("add i64 %s, %s", result, w.value("zext i8 %s to i64", w.value("load i8, ptr %s", address)))
	}
	w.line("  ret i64 %s", result)
}
