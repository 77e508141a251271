package llc_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// neonTargets returns ARM and Thumb with NEON.
func neonTargets() (all []target) {
	for _, tg := range targets {
		if tg.features = "+neon,+vfp4"; tg.name == "arm" || tg.name == "thumb2" {
			all = append(all, tg)
		}
	}
	return all
}

// TestNEONOperations is TestVectorOperations for NEON. The reference has none, so that it keeps subnormals.
func TestNEONOperations(t *testing.T) {
	t.Parallel()
	bodies, base := vectorBodies(64, 128), neonTargets()[0]
	reference := produce(t, testtool.Need(t, "llc-22", "llvm-22"), "-O0", "-mtriple", base.triple, "-mattr=+vfp4,-neon", "-relocation-model=pic",
		"-filetype=obj", save(t, "reference.ll", vectorModule("reference", bodies)))
	driver := base.cc(t, fmt.Sprint("-DCOUNT=", len(bodies)), "-DOUTPUT=256", "testdata/random/compare.c")
	for i, tg := range neonTargets() {
		m := modes[3-2*i]
		t.Run(tg.name+"/"+m.name, func(t *testing.T) {
			t.Parallel()
			object := save(t, "ours.o", compile(t, vectorModule("ours", bodies), tg.options(m, llc.Object)))
			tg.execute(t, tg.link(t, "bfd", m, driver, reference, object), "passed")
		})
	}
}

var (
	neonFunction = regexp.MustCompile(`target\("neon"\)\)\) (\w+) (v\w+)\((.*)\) \{`)
	neonMacro    = regexp.MustCompile(`(?m)^#define (v\w+)\((.*?)\) __extension__ \(\{ (?:(\w+) __ret\w*; )?(.*)`)
	neonLater    = regexp.MustCompile(`f16|p64|p128|mf8|^v(bf|s?u?s?dot|cmla|qrdml|ld[234]q_dup_.64)`) // than ARMv7, or about halves
)

// neonCall returns a function that calls an intrinsic. A parameter with no type is a constant, or the address of an access.
func neonCall(name, result string, params []string) string {
	var text strings.Builder
	source := "(const char *)in->words"
	var args []string
	for i, typ := range params {
		arg := fmt.Sprint("a", i)
		if strings.HasPrefix(typ, "float") {
			source = "(const char *)reals"
		}
		switch isAddress := i == 0 && (strings.HasPrefix(name, "vld") || strings.HasPrefix(name, "vst")); {
		case isAddress && result == "":
			arg = "(void *)out"
		case isAddress:
			arg = "(const void *)in->words"
		case typ == "" && strings.Contains(name, "_n_"):
			arg = "3"
		case typ == "" && strings.Contains(name, "64"):
			arg = "0"
		case typ == "":
			arg = "1"
		default:
			fmt.Fprintf(&text, "%s %s; __builtin_memcpy(&%[2]s, %s + %d, sizeof %[2]s); ", typ, arg, source, 32*i)
		}
		args = append(args, arg)
	}
	if call := name + "(" + strings.Join(args, ", ") + ")"; result == "" {
		text.WriteString(call + ";")
	} else {
		fmt.Fprintf(&text, "%s r = %s; __builtin_memcpy(out, &r, sizeof r);", result, call)
	}
	return fmt.Sprintf("static void call_%s(const struct input *in, unsigned char *out) { %s }\n", name, &text)
}

// neonProgram returns C that calls each intrinsic of a preprocessed arm_neon.h, and how many those are.
func neonProgram(header string) (string, int) {
	var text strings.Builder
	var names []string
	add := func(name, result string, params []string) {
		if !neonLater.MatchString(name) {
			text.WriteString(neonCall(name, result, params))
			names = append(names, "call_"+name)
		}
	}
	for _, m := range neonFunction.FindAllStringSubmatch(header, -1) {
		add(m[2], m[1], strings.Fields(regexp.MustCompile(` __p\d,?`).ReplaceAllString(m[3], "")))
	}
	for _, m := range neonMacro.FindAllStringSubmatch(header, -1) {
		params, words := strings.Split(strings.ReplaceAll(m[2], " ", ""), ","), strings.Fields(m[4])
		for i, param := range params {
			if params[i] = ""; slices.Index(words, param+";") >= 3 { // as in: int8x8_t __s0 = __p0;
				params[i] = words[slices.Index(words, param+";")-3]
			}
		}
		add(m[1], m[3], params)
	}
	// The floats are such that no result is subnormal or a NaN, on which VFP and NEON differ.
	return `#include <arm_neon.h>
		struct input { uint64_t words[32]; };
		float reals[64] __attribute__((weak)) = {1.5, 2.25, 900, 0.1, 3, 0.5, 7.75, 100, -4, 2.25, 0.3, -17, 5, -0.5, 8, 1, 6, -7, 0.25, 11, -3, 2, 9, 13};
		` + text.String() + "void (*const NAME[])(const struct input *, unsigned char *) = {" + strings.Join(names, ", ") + "};\n", len(names)
}

// TestNEONIntrinsics runs each intrinsic that clang's arm_neon.h has for ARMv7 beside what clang makes of it.
func TestNEONIntrinsics(t *testing.T) {
	t.Parallel()
	base := neonTargets()[0]
	clang := func(tg target, flags ...string) string {
		args := []string{testtool.Need(t, "clang-22", "clang-22"), "--target=" + tg.triple, "-mfpu=neon-vfpv4", "-ffreestanding", "-fPIC"}
		return produce(t, append(args, flags...)...)
	}
	program, count := neonProgram(string(read(t, clang(base, "-E", "-dD", save(t, "header.c", []byte("#include <arm_neon.h>\n"))))))
	if count < 1800 {
		t.Fatalf("found only %d intrinsics", count)
	}
	path := save(t, "neon.c", []byte(program))
	reference := clang(base, "-DNAME=reference", "-c", path)
	driver := base.cc(t, fmt.Sprint("-DCOUNT=", count), "-DOUTPUT=256", "testdata/random/compare.c")
	for i, tg := range neonTargets() {
		level, m := []string{"-O2", "-O0"}[i], modes[3]
		t.Run(tg.name+level, func(t *testing.T) {
			t.Parallel()
			src := read(t, clang(tg, "-DNAME=ours", level, "-S", "-emit-llvm", path))
			object := save(t, "ours.o", compile(t, src, tg.options(m, llc.Object)))
			tg.execute(t, tg.link(t, "bfd", m, driver, reference, object), "passed")
			tg.gnuAssemble(t, compile(t, src, tg.options(m, llc.Assembly)))
		})
	}
}
