package llc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// Each template computes the type before its colon from %x, %y and %z. $T is their type, $B has lanes of i1, $N is the
// bits of a lane, $R has the lanes 1, 2, 3 and so on, and $K(V) has V in each lane. [a|b] makes a template of each choice.
var intTemplates = []string{
	"$T: [add|sub|mul|and|or|xor] $T %x, [%y|$K(3)|$K(16)|$R]",
	"$T: call $T @llvm.[smin|smax|umin|umax|sadd.sat|uadd.sat|ssub.sat|usub.sat]($T %x, $T [%y|$K(100)])",
	"$T: call $T @llvm.[abs|ctlz|cttz]($T %x, i1 false)",
	"$T: call $T @llvm.[ctpop|bitreverse]($T %x)",
	"$T: %n = and $T %y, $K(7); %c = and $T $R, $K(7); [shl|lshr|ashr] $T %x, [%n|%c|$K(1)|$K(5)]",
	"$T: %top = sub $T $K($N), $K(1); %n = and $T %y, %top; %s = shufflevector $T %n, $T poison, <$n x i32> zeroinitializer; [shl|lshr|ashr] $T %x, [%n|%s|%top]",
	"$T: %e = extractelement $T %y, i32 1; %n = urem i$N %e, $N; %i = insertelement $T poison, i$N %n, i32 0; " +
		"%s = shufflevector $T %i, $T poison, <$n x i32> zeroinitializer; [shl|lshr|ashr] $T %x, %s",
	"$T: %e = extractelement $T %y, i32 1; %i = insertelement $T poison, i$N %e, i32 0; " +
		"%s = shufflevector $T %i, $T poison, <$n x i32> zeroinitializer; call $T @llvm.fshl($T %x, $T %x, $T %s)",
	"$T: mul $T %x, $K([-1|96|-128])",
	"$T: %c = icmp slt $T %x, %y; %d = xor $B %c, splat (i1 true); %e = zext $B [%c|%d] to $T; [add|sub] $T %z, %e",
	"$T: call $T @llvm.[fshl|fshr]($T %x, $T [%x|%y], $T [%z|$K(3)|$K(8)|$K(16)])",
	"$T: [udiv|sdiv|urem|srem] $T %x, $K([3|7|8|-5|100])",
	"$T: %c = icmp [eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge] $T %x, [%y|$K(0)|$K(2)]; select $B %c, $T %y, $T %z",
	"$T: %c = icmp sgt $T %x, %y; %s = [add|sub|xor] $T %x, %z; select $B %c, $T [%s|$K(0)|$K(-1)], $T [%x|$K(0)]",
	"i$n: %c = icmp ult $T %x, %y; bitcast $B %c to i$n",
	"i$N: call i$N @llvm.vector.reduce.[add|mul|xor|smax|umin]($T %x)",
	"$T: %e = extractelement $T %y, i32 [0|1]; insertelement $T [%x|zeroinitializer], i$N %e, i32 [0|1]",
	"<$n x float>: [sitofp|uitofp] $T %x to <$n x float>",
	"<$n x double>: [sitofp|uitofp] $T %x to <$n x double>",
}

// These also have $W, whose lanes are wider and which has $b bytes, and $L(V), which is its $K.
var wideningTemplates = []string{
	"$W: [zext|sext] $T %x to $W",
	"$W: %a = [zext|sext] $T %x to $W; %b = [zext|sext] $T %y to $W; mul $W %a, %b",
	"$T: %a = [zext|sext] $T %x to $W; %b = [zext|sext] $T %y to $W; %p = mul $W %a, %b; %h = [lshr|ashr] $W %p, $L([3|$N]); trunc $W %h to $T",
	"$T: %a = zext $T %x to $W; %b = zext $T %y to $W; %s = add $W %a, %b; %t = add $W %s, $L(1); %h = lshr $W %t, $L(1); trunc $W %h to $T",
	"$T: %w = load $W, ptr %in, align 8; %a = call $W @llvm.smax($W %w, $W $L([0|-128|-32768])); " +
		"%b = call $W @llvm.smin($W %a, $W $L([127|255|32767])); trunc $W %b to $T",
	"$W: %h = lshr $T %x, $K(1); %a = [zext|sext] $T %h to $W; %b = shl $W %a, $L($N); mul $W %b, [%a|%b]",
	"$W: %w = load $W, ptr %in, align 8; %a = bitcast $W %w to <$b x i8>; %k = bitcast $W $L([-256|255]) to <$b x i8>; %m = and <$b x i8> %a, %k; " +
		"%b = bitcast <$b x i8> %m to $W; %c = zext $T %x to $W; mul $W %b, %c",
	"$W: %c = icmp slt $T %x, %y; [zext|sext] $B %c to $W",
}

var floatTemplates = []string{
	"$T: [fadd|fsub|fmul|fdiv] $T %x, [%y|$K(2.0)]",
	"$T: fneg $T %x",
	"$T: call $T @llvm.[fabs|sqrt|floor|ceil|trunc|rint]($T %x)",
	"$T: call $T @llvm.copysign($T %x, $T %y)",
	"$T: %m = call $T @llvm.[minnum|maxnum]($T %x, $T [%y|$K(1.0)]); fadd $T %m, $K(0.0)",
	"$T: %a = fneg $T %x; %c = fneg $T %z; call $T @llvm.fma($T [%x|%a], $T %y, $T [%z|%c])",
	"$T: %c = fcmp [oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno] $T %x, %y; select $B %c, $T [%x|%z], $T %y",
	"$T: %e = extractelement $T %y, i32 [0|1]; %f = fadd $F %e, %e; insertelement $T %x, $F %f, i32 [0|1]",
	"<$n x i32>: %a = call $T @llvm.fabs($T %x); %c = fcmp olt $T %a, $K(4294967296.0); %b = select $B %c, $T %a, $T $K(1.0); fptoui $T %b to <$n x i32>",
	"<$n x i32>: %a = call $T @llvm.fabs($T %x); %c = fcmp olt $T %a, $K(2147483648.0); %b = select $B %c, $T %x, $T $K(1.0); fptosi $T %b to <$n x i32>",
}

// choices returns a template with each combination of its choices.
func choices(template string) (all []string) {
	before, rest, found := strings.Cut(template, "[")
	if !found {
		return []string{template}
	}
	list, after, _ := strings.Cut(rest, "]")
	for choice := range strings.SplitSeq(list, "|") {
		all = append(all, choices(before+choice+after)...)
	}
	return all
}

// vectorBodies returns the body of a function for each template, and each type of those sizes.
func vectorBodies(sizes ...int) (bodies []string) {
	add := func(templates []string, lane string, bits, wider, lanes, offset int) {
		if lanes == 1 {
			return // the templates name a second lane
		}
		var ramp []string
		for i := range lanes {
			ramp = append(ramp, fmt.Sprint(lane, " ", i+1))
		}
		vector := func(lane string) string { return fmt.Sprintf("<%d x %s>", lanes, lane) }
		spell := strings.NewReplacer("$T", vector(lane), "$B", vector("i1"), "$W", vector(fmt.Sprint("i", wider)), "$F", lane,
			"$N", fmt.Sprint(bits), "$n", fmt.Sprint(lanes), "$b", fmt.Sprint(lanes*wider/8), "$R", "<"+strings.Join(ramp, ", ")+">",
			"$K(", "splat ("+lane+" ", "$L(", fmt.Sprint("splat (i", wider, " "))
		loads := ""
		for i, name := range []string{"x", "y", "z"} {
			loads += fmt.Sprintf("%%p%s = getelementptr i8, ptr %%in, i32 %d; %%%[1]s = load $T, ptr %%p%[1]s, align 8; ", name, offset+40*i)
		}
		for _, template := range templates {
			for _, choice := range choices(template) {
				result, steps, _ := strings.Cut(choice, ": ")
				last := strings.LastIndex("; "+steps, "; ")
				steps, stored := steps[:last]+"%r = "+steps[last:], "%r"
				if offset != 0 && result == "$T" { // the bits of a NaN are unspecified
					steps, stored = steps+"; %nan = fcmp uno $T %r, %r; %plain = select $B %nan, $T $K(7.0), $T %r", "%plain"
				}
				bodies = append(bodies, spell.Replace(fmt.Sprintf("%s%s; store %s %s, ptr %%out, align 8", loads, steps, result, stored)))
			}
		}
	}
	for _, size := range sizes {
		for bits := 8; bits <= 64; bits *= 2 {
			add(intTemplates, fmt.Sprint("i", bits), bits, 0, size/bits, 0)
			for wider := 2 * bits; wider <= 64; wider *= 2 {
				add(wideningTemplates, fmt.Sprint("i", bits), bits, wider, size/wider, 0)
				add(wideningTemplates, fmt.Sprint("i", bits), bits, wider, size/bits, 0)
			}
		}
		add(floatTemplates, "float", 32, 0, size/32, 256)
		add(floatTemplates, "double", 64, 0, size/64, 512)
	}
	return bodies
}

func vectorModule(name string, bodies []string) []byte {
	var text strings.Builder
	var names []string
	for i, body := range bodies {
		names = append(names, fmt.Sprint("ptr @", name, i))
		fmt.Fprintf(&text, "define void @%s%d(ptr %%in, ptr %%out) nounwind {\n%s\nret void\n}\n", name, i, strings.ReplaceAll(body, "; ", "\n"))
	}
	return fmt.Appendf(nil, "%s@%s = constant [%d x ptr] [%s]\n", &text, name, len(names), strings.Join(names, ", "))
}

// TestVectorOperations runs each operation at each type of vector beside what llc makes of it. That reaches the
// rules for vectors, which the prover cannot state, at each level of x86's features.
func TestVectorOperations(t *testing.T) {
	t.Parallel()
	bodies, m, base := vectorBodies(128, 256), modes[3], targets[0]
	src := vectorModule("ours", bodies)
	if err := os.WriteFile(filepath.Join(t.ArtifactDir(), "ours.ll"), src, 0o666); err != nil {
		t.Fatal(err)
	}
	reference := produce(t, testtool.Need(t, "llc-22", "llvm-22"), "-O0", "-mtriple", base.triple, "-relocation-model=pic", "-filetype=obj",
		save(t, "reference.ll", vectorModule("reference", bodies)))
	driver := base.cc(t, fmt.Sprint("-DCOUNT=", len(bodies)), "-DOUTPUT=256", "testdata/random/compare.c")
	for _, level := range []string{"sse2", "ssse3", "sse4.1", "sse4.2", "avx", "avx2,+fma"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			tg := base
			if tg.features = "+" + level; level != "sse2" {
				tg.emulator = "qemu-x86_64 -cpu max"
			}
			object := save(t, "ours.o", compile(t, src, tg.options(m, llc.Object)))
			tg.execute(t, tg.link(t, "bfd", m, driver, reference, object), "passed")
		})
	}
}

// TestX86Intrinsics runs the intrinsics beside what clang makes of them, in SSE's encodings and in VEX's.
func TestX86Intrinsics(t *testing.T) {
	t.Parallel()
	for _, cpu := range []string{"x86-64-v2", "x86-64-v3"} {
		tg, m := targets[0], modes[3] // run natively, since QEMU 7.2 gets some gathers wrong
		tg.cpu = cpu
		clang := func(flags ...string) string {
			args := []string{testtool.Need(t, "clang-22", "clang-22"), "--target=" + tg.triple, "-march=" + cpu, "-fPIC", "testdata/intrinsics/x86.c"}
			return produce(t, append(args, flags...)...)
		}
		reference, driver := clang("-DNAME=reference", "-DOTHER=ours", "-c"), tg.cc(t, "-DCOUNT=3", "-DOUTPUT=8192", "testdata/random/compare.c")
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(cpu+level, func(t *testing.T) {
				src := read(t, clang("-DNAME=ours", "-DOTHER=reference", level, "-S", "-emit-llvm"))
				object := save(t, "ours.o", compile(t, src, tg.options(m, llc.Object)))
				tg.execute(t, tg.link(t, "bfd", m, driver, reference, object), "passed")
				tg.gnuAssemble(t, compile(t, src, tg.options(m, llc.Assembly)))
			})
		}
	}
}
