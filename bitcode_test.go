package llc_test

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

func assembleIR(t *testing.T, text []byte) []byte {
	return read(t, produce(t, testtool.Need(t, "llvm-as-22", "llvm-22"), save(t, "input.ll", text)))
}

func sameOutput(t *testing.T, name string, text, bitcode []byte, o llc.Options) {
	for _, o.FileType = range []llc.FileType{llc.Assembly, llc.Object} {
		if !bytes.Equal(compile(t, bitcode, o), compile(t, text, o)) {
			t.Errorf("%s: the bitcode gives another output than the text", name)
		}
	}
}

// TestBitcode compiles each program from text and from bitcode.
func TestBitcode(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		for _, p := range tg.programs(t, modes[3]) {
			bitcode, text := assembleIR(t, p.ir), p.ir
			if !bytes.HasPrefix(text, []byte("; ModuleID")) { // llvm-as folds and reorders what LLVM did not print
				text = run(t, testtool.Need(t, "llvm-dis-22", "llvm-22"), "-o", "-", save(t, "input.bc", bitcode))
			}
			sameOutput(t, p.name, text, bitcode, tg.options(modes[3], llc.Object))
		}
	})
}

// TestClangsBitcode takes it from clang itself, with debug information; LLVM 14's has typed pointers and debug intrinsics.
func TestClangsBitcode(t *testing.T) {
	t.Parallel()
	for _, clang := range []string{"clang-14", "clang-22"} {
		for name, language := range map[string]string{"algorithms.c": "gnu17", "data.c": "gnu17", "unwind.cpp": "gnu++17"} {
			command := []string{testtool.Need(t, clang, clang), "--target=" + targets[0].triple, "-std=" + language}
			command = append(command, "-O2", "-g", "-emit-llvm", filepath.Join("testdata/programs", name))
			text, bitcode := read(t, produce(t, append(command, "-S")...)), read(t, produce(t, append(command, "-c")...))
			sameOutput(t, clang+" "+name, text, bitcode, targets[0].options(modes[3], llc.Object))
		}
	}
}

func TestErrorsInBitcode(t *testing.T) {
	bitcode := assembleIR(t, []byte(`define void @fine() { ret void }
		define void @"odd one"(ptr %f) { call void %f() [ "deopt"() ]  ret void }`))
	for want, src := range map[string][]byte{
		`a.bc: error: at byte \d+, in @"odd one": the operand bundle "deopt" is not supported`: bitcode,
		`a.bc: error: at byte \d+, in @f: the attribute safestack is not supported`:            assembleIR(t, []byte("define void @f() safestack { ret void }")),
		`a.bc: error: at byte \d+: the bitcode is cut off: .*`:                                 bitcode[:len(bitcode)/2],
	} {
		_, err := llc.Compile(t.Context(), src, llc.Options{Name: "a.bc", Triple: targets[0].triple})
		if fault, ok := errors.AsType[*llc.Error](err); !ok || fault.Source != "" || !regexp.MustCompile("^"+want+"$").MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Bitcode has no lines to quote, so an explanation shows the instructions as they were read.
func TestExplainBitcode(t *testing.T) {
	bitcode := assembleIR(t, []byte("define i32 @f(i32 %x) { %y = mul i32 %x, %x  ret i32 %y }"))
	out := compile(t, bitcode, llc.Options{Triple: targets[0].triple, Explain: "rejected"})
	if want := "%v1 = mul i32 %v0, %v0"; !strings.Contains(string(out), want) {
		t.Errorf("%q is not in\n%s", want, out)
	}
}
