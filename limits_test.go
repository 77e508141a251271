package llc_test

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// numbered joins n copies of a text, with each one's number in place of "§".
func numbered(n int, text, between string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.ReplaceAll(text, "§", fmt.Sprint(i))
	}
	return strings.Join(copies, between)
}

func nested(n int, before, core, after string) string {
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

func inFunction(body string) string {
	return "define void @f(ptr %p, ptr addrspace(256) %gs) {\n" + body + "\nret void\n}"
}

// pastLimits has an input for each row of docs/limits.md.
func pastLimits() map[string]string {
	return map[string]string{
		"IR: the file":                   "",
		"IR: an integer":                 "@g = global i32768 0",
		"IR: a vector":                   "@g = global <8192 x i8> zeroinitializer",
		"IR: a vector in an initialiser": "@g = global <2049 x i32> <" + numbered(2049, "i32 §", ", ") + ">",
		"IR: the nodes of a block's DAG, with wide values taken apart":      inFunction("%v = load [65536 x <8191 x i8>], ptr %p\nstore [65536 x <8191 x i8>] %v, ptr null"),
		"IR: a vector with lanes such as `i9`, in memory, a call or a cast": inFunction("%v = load <8000 x i9>, ptr %p\n%w = bitcast <8000 x i9> %v to <4000 x i18>\nstore <4000 x i18> %w, ptr %p"),
		"IR: a type":                                                  "@g = external global [72057594037927937 x i8]",
		"IR: the nesting of types":                                    "@g = external global " + nested(257, "[1 x ", "i8", "]"),
		"IR: the nesting of constant expressions":                     "@g = global i64 " + nested(257, "xor (i64 ", "ptrtoint (ptr @g to i64)", ", i64 ptrtoint (ptr @h to i64))") + "\n@h = global i8 0",
		"IR: a value of aggregate type":                               inFunction("%v = load volatile [65537 x i8], ptr %p"),
		"IR: an alignment":                                            "@g = external global i8, align 8589934592",
		"IR: a function's fixed stack objects":                        inFunction("%a = alloca [1985 x [1048576 x i8]]\ncall void %p(ptr %a)"),
		"IR: a call's stack arguments":                                inFunction("call void %p(ptr byval([63 x [1048576 x i8]]) %p)"),
		"IR: an access to a segment on x86-64":                        inFunction("call void @llvm.memcpy(ptr %p, ptr addrspace(256) %gs, i64 4097, i1 false)"),
		"IR: a fixed-point number":                                    inFunction("%x = load i16384, ptr %p\n%y = call i16384 @llvm.smul.fix(i16384 %x, i16384 %x, i32 1)\nstore i16384 %y, ptr %p"),
		"IR: a carry-less product":                                    inFunction("%x = load i513, ptr %p\n%y = call i513 @llvm.clmul(i513 %x, i513 %x)\nstore i513 %y, ptr %p"),
		"IR: the operands of inline assembly":                         inFunction(`call void asm sideeffect "", "` + numbered(128, "i", ",") + `"(` + numbered(128, "i32 §", ", ") + ")"),
		"IR: the alignment of a stack argument on x86-64":             inFunction("call void %p(ptr byval(i8) align 8192 %p)"),
		"IR: the depth of `frameaddress` and `returnaddress`":         inFunction("%a = call ptr @llvm.frameaddress(i32 1001)\nstore ptr %a, ptr %p"),
		"IR: a function's operands, or the elements of its constants": inFunction(numbered(4200, "store <8191 x i16> splat (i16 1§), ptr %p", "\n")),

		"text: a number":              "@g = global i32767 " + strings.Repeat("1", 10001),
		"text: the number of a value": "@1234567890123456789 = global i8 0",

		"output: code and initialised data, with padding":                    "@g = global {[2147483648 x i8], i8} {[2147483648 x i8] zeroinitializer, i8 1}",
		"output: zero-initialised variables in a section, on 32-bit targets": `target triple = "riscv32"` + numbered(3, "\n@g§ = global [2000000000 x i8] zeroinitializer", ""),
		"output: the same on 64-bit targets":                                 numbered(3, "@g§ = global [36028797018963968 x i8] zeroinitializer", "\n"),
		"output: the alignment of a symbol":                                  "@g = global i8 0, align 4294967296",

		"assembly: statements, with macros and repetitions written out": ".rept 1100; .rept 1000; .text; .endr; .endr",
		"assembly: code and data":                              ".skip 1 << 26; nop",
		"assembly: the text of macros, written out":            `.macro twice x; twice \5Cx\5Cx; .endm; twice a`,
		"assembly: the nesting of expressions and definitions": ".byte " + nested(101, "(", "1", ")"),
		"assembly: the nesting of macros and conditions":       nested(101, ".if 1;", "nop;", ".endif;"),
		"assembly: an alignment":                               ".balign 131072",

		"rules: lines, with loops written out":                         nested(7, "for a in 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7\n", "feature\n", "end\n"),
		"rules: bytes, with loops written out":                         "for a in x\n" + nested(9, "for a in $a$a$a$a$a$a$a$a\n", "feature\n", "end\n") + "end",
		"rules: the nesting of loops":                                  nested(17, "for a in 0\n", "", "end\n"),
		"rules: the nesting of terms and expressions":                  "define my_f(x) = " + nested(101, "(", "x", ")"),
		"rules: the parts of a pattern, with the result's named nodes": "combine my_r " + nested(24, "(abs ", "x", ")") + " => x",
		"rules: the orders of the operands below one node":             "combine my_r (add (add (add (add a b) (add c d)) (add (add e f) (add g h))) i) => i",
		"rules: the operands of an instruction":                        "inst MY_I <- " + numbered(14, "x§:gr32", " ") + ` form "i" 0x90`,
		"rules: the terms and calls of a definition, written out":      "define my_f(x) = x + x\ndefine my_g(x) = " + nested(10, "my_f(", "x", ")"),
		"rules: features, with the target's":                           "feature " + numbered(64, "my_§", " "),
		"rules: kinds of operand, with the target's":                   numbered(255, "imm my_§", "\n"),
	}
}

// TestLimits goes past each limit of the manual, and looks for its figure and a place in the error.
func TestLimits(t *testing.T) {
	t.Parallel()
	inputs := pastLimits()
	rows := regexp.MustCompile(`(?m)^\| (\w+) \| (.*) \| ([\d,^]+).* \|$`).FindAllStringSubmatch(string(read(t, "docs/limits.md")), -1)
	if len(rows) != len(inputs) {
		t.Errorf("there are %d limits and %d inputs", len(rows), len(inputs))
	}
	for _, row := range rows {
		kind, name := row[1], row[1]+": "+row[2]
		figure := regexp.MustCompile(`(^| )` + regexp.QuoteMeta(strings.ReplaceAll(row[3], ",", "")) + `\b`)
		t.Run(name, func(t *testing.T) {
			if testing.Short() && strings.HasPrefix(name, "IR: the nodes") {
				t.Skip("it takes a gigabyte")
			}
			src, o := []byte(inputs[name]), llc.Options{FileType: llc.Object}
			if !strings.HasPrefix(inputs[name], "target") {
				o.Arch = "x86-64"
			}
			switch {
			case kind == "assembly":
				src = fmt.Appendf(nil, `module asm "%s"`, src)
			case kind == "rules":
				src, o.Patterns = nil, []llc.RuleFile{{Name: "past.rules", Text: append([]byte("format 1\n"), src...)}}
			case name == "IR: the file" && math.MaxInt > math.MaxInt32:
				src = make([]byte, min(1<<31, math.MaxInt)) // its other pages are never written
				src[0] = '\n'
			}
			refusal := func(src []byte) *llc.Error {
				_, err := llc.Compile(t.Context(), src, o)
				fault, ok := errors.AsType[*llc.Error](err)
				if !ok || !figure.MatchString(fault.Message) {
					t.Fatalf("got %.300v, want an error with %s", err, row[3])
				}
				return fault
			}
			if fault := refusal(src); fault.Line == 0 {
				t.Errorf("%v has no place", fault)
			}
			if kind == "IR" && !beyondBitcode.MatchString(name) {
				if fault := refusal(run(t, testtool.Need(t, "llvm-as-22", "llvm-22"), save(t, "past.ll", src), "-o", "-")); !strings.HasPrefix(fault.Message, "at byte ") {
					t.Errorf("%v has no place", fault)
				}
			}
		})
	}
}

// beyondBitcode has the limits whose input llvm-as refuses too, or that would take long to try twice.
var beyondBitcode = regexp.MustCompile(`: (the file|an alignment|a function's operands.*|the nodes.*)$`)
