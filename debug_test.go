package llc_test

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// withoutDebugInfo renames the flag that makes a module's metadata count.
func withoutDebugInfo(ir []byte) []byte {
	return bytes.ReplaceAll(ir, []byte(`"Debug Info Version"`), []byte(`"Other Info Version"`))
}

func dwarfdump(t *testing.T, args ...string) string {
	return string(run(t, append([]string{testtool.Need(t, "llvm-dwarfdump-22", "llvm-22")}, args...)...))
}

// loaded returns the bytes of an object's sections that reach memory.
func loaded(t *testing.T, object string) (all []byte) {
	f, _ := readELF(t, object)
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS {
			data, err := s.Data()
			if err != nil {
				t.Fatal(err)
			}
			all = append(fmt.Appendf(all, "%s:", s.Name), data...)
		}
	}
	return all
}

// TestDebugInfo builds each program with -g. The DWARF must be valid in all forms, and the code that of the module without it.
func TestDebugInfo(t *testing.T) {
	forEachDebuggable(t, func(t *testing.T, tg target) {
		for version, m := range map[int]mode{4: modes[1], 5: modes[3]} {
			for _, p := range tg.programs(t, m, fmt.Sprint("-gdwarf-", version)) {
				if !bytes.Contains(p.ir, []byte("!llvm.dbg.cu")) {
					continue
				}
				t.Run(m.name+"/"+p.name, func(t *testing.T) {
					o := tg.options(m, llc.Object)
					object := save(t, "with.o", compile(t, p.ir, o))
					if !bytes.Equal(loaded(t, object), loaded(t, save(t, "without.o", compile(t, withoutDebugInfo(p.ir), o)))) {
						t.Error("the code is not that of the module without debug information")
					}
					text := compile(t, p.ir, tg.options(m, llc.Assembly))
					for _, path := range []string{object, tg.gnuAssemble(t, text), tg.llvmAssemble(t, text)} {
						// llvm-dwarfdump cannot apply ARM's relocation for a thread-local variable.
						path = produce(t, testtool.Need(t, "ld.lld-22", "lld-22"), "-e0", "--unresolved-symbols=ignore-all", path)
						dwarfdump(t, "--verify", path)
						if dump := dwarfdump(t, "--name=test_"+p.name, path); !strings.Contains(dump, "DW_AT_low_pc") {
							t.Errorf("the test's function has no code:\n%s", dump)
						}
					}
				})
			}
		}
	})
}

// TestLinesAfterLinking compares our line table with an assembler's, once a linker has shortened RISC-V's calls.
func TestLinesAfterLinking(t *testing.T) {
	forEachDebuggable(t, func(t *testing.T, tg target) {
		ir := tg.frontEnd(t, "testdata/debug/steps.c", modes[2], "-g")
		rows := func(object string) (all []string) {
			f, _ := readELF(t, tg.link(t, "lld", modes[0], object))
			data, err := f.DWARF()
			if err != nil {
				t.Fatal(err)
			}
			for units := data.Reader(); ; units.SkipChildren() {
				unit, err := units.Next()
				if err != nil || unit == nil {
					t.Fatalf("the unit is missing: %v", err)
				}
				if unit.Val(dwarf.AttrName) != "testdata/debug/steps.c" {
					continue
				}
				lines, err := data.LineReader(unit)
				for row := new(dwarf.LineEntry); err == nil; {
					if err = lines.Next(row); err == nil && !row.EndSequence {
						all = append(all, fmt.Sprintf("%x %s:%d:%d %t %t", row.Address-f.Section(".text").Addr, row.File.Name, row.Line, row.Column, row.IsStmt, row.PrologueEnd))
					}
				}
				return all
			}
		}
		o := tg.options(modes[2], llc.Object)
		o.FunctionSections = true
		ours := rows(save(t, "ours.o", compile(t, ir, o)))
		o.FileType = llc.Assembly
		theirs := rows(tg.llvmAssemble(t, compile(t, ir, o)))
		if len(ours) < 100 || len(ours) != len(theirs) {
			t.Fatalf("the object has %d rows, and the assembly %d", len(ours), len(theirs))
		}
		for i := range ours {
			if ours[i] != theirs[i] {
				t.Fatalf("the object has the row %s, but llvm-mc made %s", ours[i], theirs[i])
			}
		}
	})
}

// Without optimisation each statement has code, even one that only jumps.
func TestEachLineHasCode(t *testing.T) {
	t.Parallel()
	source := "void f(int n) {\nfor (;;) {\nif (n == 1)\nbreak;\nif (n-- == 2)\ncontinue;\nif (n == 3)\nreturn;\n}\nif (n)\ngoto end;\nn++;\nend:;}\n"
	text := compile(t, targets[0].frontEnd(t, save(t, "a.c", []byte(source)), modes[0], "-g"), targets[0].options(modes[0], llc.Assembly))
	for _, line := range []int{1, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13} {
		if !regexp.MustCompile(fmt.Sprintf(`\.loc\t\d+ %d `, line)).Match(text) {
			t.Errorf("the line %d has no code", line)
		}
	}
}

func TestExplainWithDebugInfo(t *testing.T) {
	forEachDebuggable(t, func(t *testing.T, tg target) {
		ir, o := tg.frontEnd(t, "testdata/debug/steps.c", modes[2], "-g"), tg.options(modes[2], llc.Assembly)
		plain := read(t, tg.llvmAssemble(t, compile(t, ir, o)))
		if o.Explain = "chosen"; !bytes.Equal(read(t, tg.llvmAssemble(t, compile(t, ir, o))), plain) {
			t.Error("the comments change the object")
		}
	})
}

// TestUntidyDebugInfo spaces the text in a way that LLVM does not, which the reader's quick ways decline.
func TestUntidyDebugInfo(t *testing.T) {
	t.Parallel()
	spaced := strings.NewReplacer(", !", " ,  !", " = !", "  = !", " = distinct", "  = distinct", ": ", ":\t", "\n", "\r\n")
	for _, name := range []string{"steps.c", "types.cpp"} {
		ir, o := targets[0].frontEnd(t, "testdata/debug/"+name, modes[2], "-g"), targets[0].options(modes[2], llc.Object)
		if !bytes.Equal(compile(t, ir, o), compile(t, []byte(spaced.Replace(string(ir))), o)) {
			t.Errorf("%s gives another object", name)
		}
	}
}

const smallUnit = `
	@counter = thread_local global i32 0, !dbg !7
	define void @f() nounwind !dbg !3 {
		br label %again, !dbg !4
	again:
		#dbg_label(!6, !4)
		call void @g(), !dbg !4
		br label %again, !dbg !4
	}
	define void @plain() uwtable { ret void }
	declare void @g()
	!llvm.dbg.cu = !{!1}
	!llvm.module.flags = !{!0, !10}
	!0 = !{i32 2, !"Debug Info Version", i32 3}
	!10 = !{i32 7, !"Dwarf Version", i32 3}
	!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, globals: !{!7})
	!2 = !DIFile(filename: "a.c", directory: "")
	!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
	!4 = !DILocation(line: 2, scope: !5)
	!5 = distinct !DILexicalBlock(scope: !3, file: !2)
	!6 = !DILabel(scope: !5, name: "again", file: !2, line: 2)
	!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
	!8 = distinct !DIGlobalVariable(name: "counter", scope: !1, type: !9)
	!9 = !DIDerivedType(tag: DW_TAG_typedef, name: "word", scope: null, baseType: null)
`

func TestDWARFVersions(t *testing.T) {
	for asked, want := range map[int]uint16{0: 3, 2: 2, 3: 3, 4: 4, 5: 5} {
		o := targets[0].options(modes[0], llc.Object)
		o.DWARFVersion = asked
		object := save(t, "a.o", compile(t, []byte(smallUnit), o))
		f, _ := readELF(t, object)
		for _, name := range []string{".debug_info", ".debug_line"} {
			if data, err := f.Section(name).Data(); err != nil || binary.LittleEndian.Uint16(data[4:]) != want {
				t.Errorf("with the version %d, %s starts with % .6x: %v", asked, name, data, err)
			}
		}
		dwarfdump(t, "--verify", object)
		dump := dwarfdump(t, "--debug-info", "--debug-frame", object)
		for _, pattern := range []string{
			`DW_TAG_label\n(.*\n){3}.*DW_AT_low_pc\s\(0x0+1\)`, `DW_OP_const8u 0x0, DW_OP_GNU_push_tls_address`,
			`(?s)\.debug_frame contents[^.]*CIE[^.]*FDE[^.]*\.\.\.[^.]*0x1: CFA=RSP\+16[^.]*\.eh_frame contents[^.]*CIE[^.]*FDE[^.]*\.\.\.[^.]*$`, // one function in each
		} {
			if !regexp.MustCompile(pattern).MatchString(dump) {
				t.Fatalf("with the version %d, nothing matches %s in\n%s", asked, pattern, dump)
			}
		}
	}
}

func TestNoDebugSectionsUnasked(t *testing.T) {
	for _, ir := range [][]byte{withoutDebugInfo([]byte(smallUnit)), []byte(strings.Replace(smallUnit, "FullDebug", "NoDebug", 1))} {
		if out := compile(t, ir, targets[0].options(modes[0], llc.Assembly)); bytes.Contains(out, []byte(".debug_")) || bytes.Contains(out, []byte(".loc")) {
			t.Errorf("there is debug information in\n%s", out)
		}
	}
}

// TestScrambledDebugInfo makes references to nodes, values and words mean others. The result is an object or an error with a place.
func TestScrambledDebugInfo(t *testing.T) {
	t.Parallel()
	o, random := targets[0].options(modes[2], llc.Object), rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"steps.c", "types.cpp", "variants.ll"} {
		ir := targets[0].frontEnd(t, "testdata/debug/"+name, modes[2], "-g")
		var kinds [][][]int
		for _, pattern := range []string{`[ ({](!\d+)[,)}\n]`, `(DW_TAG_\w+)`, `#dbg_\w+\((\w+ [%\w]+)`, `(!DIExpression\([^)]*\))`, ` (\w+): `, `= (?:distinct )?(!DI\w+)`} {
			kinds = append(kinds, regexp.MustCompile(pattern).FindAllSubmatchIndex(ir, -1))
		}
		for round := range 400 {
			places := kinds[max(random.IntN(len(kinds)+3)-3, 0)]
			to, from := places[random.IntN(len(places))], places[random.IntN(len(places))]
			_, err := llc.Compile(t.Context(), slices.Concat(ir[:to[2]], ir[from[2]:from[3]], ir[to[3]:]), o)
			if _, isFault := errors.AsType[*llc.Error](err); err != nil && !isFault {
				t.Fatalf("%s, round %d, with %s for %s: %v", name, round, ir[from[2]:from[3]], ir[to[0]:to[1]], err)
			}
		}
	}
}

func TestMalformedDebugInfo(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"DILexicalBlock(scope: !3", "DILexicalBlock(scope: !5", "20:16: error: the scopes around this node lie within themselves"},
		{"scope: null", "scope: !9", "16:16: error: some scopes of this unit lie within themselves"},
		{"!DIDerivedType(tag: DW_TAG_typedef", "!DIDerivedType(elements: !{!9}, tag: DW_TAG_member", ""},
		{"nounwind !dbg !3", "nounwind !dbg !2", "17:7: error: this node must be a !DISubprogram"},
		{"@g(), !dbg !4", "@g(), !dbg !5", "20:16: error: this node must be a !DILocation"},
		{"!{!1}", "!{!2}", "17:7: error: this node must be a !DICompileUnit"},
		{"type: !9", "type: !99", "23:68: error: metadata !99 is not defined"},
		{"DW_TAG_typedef", "DW_TAG_novelty", "24:27: error: expected a number, or a word of debug information that is known"},
	} {
		o := targets[0].options(modes[0], llc.Object)
		_, err := llc.Compile(t.Context(), []byte(strings.Replace(smallUnit, c.old, c.new, 1)), o)
		if _, isFault := errors.AsType[*llc.Error](err); c.want == "" && err != nil || c.want != "" && (!isFault || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("with %s: got %v, want %s", c.new, err, c.want)
		}
	}
}
