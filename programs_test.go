package llc_test

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// program is a module of testdata/programs, which checks itself.
type program struct {
	name string
	ir   []byte
}

func programFiles(t testing.TB) []string {
	files, err := filepath.Glob("testdata/programs/*.*")
	if err != nil || len(files) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	return files
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// programs returns the IR of each program.
func (tg target) programs(t testing.TB, m mode, flags ...string) (list []program) {
	for _, path := range programFiles(t) {
		list = append(list, program{stem(path), tg.frontEnd(t, path, m, flags...)})
	}
	return list
}

func (tg target) frontEnd(t testing.TB, path string, m mode, flags ...string) []byte {
	return tg.frontEndOf(t, "clang-22", path, m, flags...)
}

// frontEndOf returns the IR of a file. A release of clang makes that of one in C, at the mode's level.
func (tg target) frontEndOf(t testing.TB, clang, path string, m mode, flags ...string) []byte {
	if filepath.Ext(path) == ".ll" {
		return read(t, path)
	}
	level := map[llc.Level]string{llc.O0: "-O0", llc.O2: "-O2"}[m.level]
	args := append([]string{testtool.Need(t, clang, clang), "--target=" + tg.triple, level, m.pick("-fno-pic", "-fPIC")}, flags...)
	if strings.HasPrefix(tg.triple, "thumb") { // without it, clang marks each function as ARM code
		args = append(args, "-mthumb")
	}
	if tg.cpu != "" {
		args = append(args, "-Xclang", "-target-cpu", "-Xclang", tg.cpu)
	}
	return run(t, append(args, "-fno-stack-protector", "-S", "-emit-llvm", "-o", "-", path)...)
}

// TestPrograms builds all the programs into one executable, in each way that there is, and runs it.
func TestPrograms(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		list := "-DPROGRAMS="
		for _, path := range programFiles(t) {
			list += "X(" + stem(path) + ")"
		}
		support := []string{tg.cc(t, list, "testdata/programs/support/main.c"), tg.cc(t, "testdata/programs/support/peer.c")}
		for _, m := range modes {
			t.Run(m.name, func(t *testing.T) { runPrograms(t, tg, m, support) })
		}
	})
}

// runPrograms gives the GNU tools one section of code, and LLVM's a section for each symbol.
// Only with those is the code the same, since an assembler shortens jumps within a section.
func runPrograms(t *testing.T, tg target, m mode, support []string) {
	var plain, gas, sectioned, mc []string
	for _, p := range tg.programs(t, m) {
		output := func(fileType llc.FileType, sections bool) []byte {
			o := tg.options(m, fileType)
			o.Name, o.FunctionSections, o.DataSections = p.name, sections, sections
			return compile(t, p.ir, o)
		}
		plain, gas = append(plain, save(t, p.name+".o", output(llc.Object, false))), append(gas, tg.gnuAssemble(t, output(llc.Assembly, false)))
		direct, assembled := save(t, p.name+".o", output(llc.Object, true)), tg.llvmAssemble(t, output(llc.Assembly, true))
		sectioned, mc = append(sectioned, direct), append(mc, assembled)
		if p.name != "assembly" { // as text, inline assembly has only a bound for its size
			t.Run("same-code/"+p.name, func(t *testing.T) { sameCode(t, direct, assembled) })
		}
	}
	for _, way := range []struct {
		name, linker string
		objects      []string
	}{{"object", "bfd", plain}, {"gas", "bfd", gas}, {"object", "lld", sectioned}, {"llvm-mc", "lld", mc}} {
		t.Run(way.name+"-"+way.linker, func(t *testing.T) {
			tg.execute(t, tg.link(t, way.linker, m, append(way.objects, support...)...), "passed")
		})
	}
}

func TestExample(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		object := compile(t, read(t, "examples/gcd.ll"), tg.options(modes[3], llc.Object))
		tg.execute(t, tg.link(t, "bfd", modes[3], save(t, "gcd.o", object)), "21")
	})
}

// A C library writes memcpy with memcpy.inline, so a call of it there would never end.
func TestInlineMemoryCallsNoLibrary(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		for _, m := range modes {
			f, err := elf.NewFile(bytes.NewReader(compile(t, read(t, "testdata/programs/inline_memory.ll"), tg.options(m, llc.Object))))
			if err != nil {
				t.Fatal(err)
			}
			symbols, err := f.Symbols()
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range symbols {
				if s.Section == elf.SHN_UNDEF && (strings.Contains(s.Name, "mem") || strings.Contains(s.Name, "unwind")) {
					t.Errorf("%s: the object needs %s", m.name, s.Name)
				}
			}
		}
	})
}
