package llc_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// debug runs a static program up to a place, and returns what gdb prints for some commands there.
func (tg target) debug(t testing.TB, program, place string, commands ...string) string {
	t.Helper()
	gdb := []string{testtool.Need(t, "gdb-multiarch", "gdb-multiarch"), "-batch", "-nx", "-iex=set auto-load off", program}
	start := []string{"set backtrace past-main", "break " + place, "run"}
	if tg.emulator != "" {
		start = append(start[:2], "target remote "+tg.awaitDebugger(t, program), "continue")
	} else if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("this target's programs run natively, on Linux for x86-64")
	}
	for _, c := range append(start, commands...) {
		gdb = append(gdb, "-ex="+c)
	}
	out, err := exec.CommandContext(t.Context(), gdb[0], gdb[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("gdb: %v\n%s", err, out[max(len(out)-2000, 0):])
	}
	return string(out)
}

// awaitDebugger starts a program under QEMU, and returns the socket on which that waits.
func (tg target) awaitDebugger(t testing.TB, program string) string {
	dir, err := os.MkdirTemp("", "gdb") // the name of a socket must be short
	if err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(dir, "socket")
	qemu := exec.Command(testtool.Need(t, strings.Fields(tg.emulator)[0], "qemu-user"), "-g", socket, program)
	if err := qemu.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = qemu.Process.Kill(), qemu.Wait(), os.RemoveAll(dir) })
	for range 1000 {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return socket
}

// debuggee links a module with GNU ld, which on RISC-V shortens its calls.
func (tg target) debuggee(t testing.TB, ir []byte, o llc.Options) string {
	out := compile(t, ir, o)
	if o.FileType == llc.Assembly {
		return tg.link(t, "bfd", modes[0], "-static", tg.gnuAssemble(t, out))
	}
	return tg.link(t, "bfd", modes[0], "-static", save(t, "debuggee.o", out))
}

func forEachDebuggable(t *testing.T, test func(*testing.T, target)) {
	forEachTarget(t, func(t *testing.T, tg target) {
		if tg.cpu != "" {
			t.Skip("its debug information is that of the plain processor")
		}
		test(t, tg)
	})
}

// TestDebuggerPrints checks types, globals and scopes by the comments of the programs.
func TestDebuggerPrints(t *testing.T) {
	pattern := regexp.MustCompile(`(?m)(?://|;) (up$|(?:print|whatis).* )(?:-> (.*))?$`)
	forEachDebuggable(t, func(t *testing.T, tg target) {
		for i, way := range []struct {
			name     string
			m        mode
			version  int
			fileType llc.FileType
		}{
			{"types.cpp", modes[0], 5, llc.Object}, {"types.cpp", modes[0], 4, llc.Assembly}, {"types.cpp", modes[0], 2, llc.Object},
			{"variants.ll", modes[2], 4, llc.Object}, {"variants.ll", modes[2], 5, llc.Assembly},
		} {
			path, commands, want := filepath.Join("testdata/debug", way.name), []string(nil), []string(nil)
			for _, line := range pattern.FindAllStringSubmatch(string(read(t, path)), -1) {
				command, value, _ := strings.Cut(strings.TrimLeft(line[0], "/; "), " -> ")
				if commands = append(commands, command); value != "" {
					want = append(want, value)
				}
			}
			o := tg.options(way.m, way.fileType)
			o.DWARFVersion = way.version
			out, got := tg.debug(t, tg.debuggee(t, tg.frontEnd(t, path, way.m, "-g"), o), "stop", commands...), []string(nil)
			for _, line := range regexp.MustCompile(`(?m)^(?:\$\d+|type) = (.*)$`).FindAllStringSubmatch(out, -1) {
				got = append(got, line[1])
			}
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("way %d: want %q, but gdb printed\n%s", i, want, out)
			}
		}
	})
}

// sighting is a variable that the debugger has read, at a line and in a turn of testdata/debug/steps.c.
type sighting struct{ function, variable, line, turn string }

// stepping is a run of steps.c: the values of each variable at each instruction, and the chains of calls.
type stepping struct {
	values map[sighting]map[string]int
	after  map[sighting]map[string]int // those one instruction later
	calls  map[string]bool
}

func (tg target) step(t *testing.T, m mode, fileType llc.FileType, clang string, flags ...string) stepping {
	ir := tg.frontEndOf(t, clang, "testdata/debug/steps.c", m, append(flags, "-g")...)
	out := tg.debug(t, tg.debuggee(t, ir, tg.options(m, fileType)), "*main", "source testdata/debug/steps.py")
	s, last := stepping{map[sighting]map[string]int{}, map[sighting]map[string]int{}, map[string]bool{}}, map[sighting]sighting{}
	for line := range strings.Lines(out) {
		switch words := strings.Fields(line); {
		case strings.HasPrefix(line, "calls "):
			s.calls[strings.Join(words[2:], " ")] = true
		case strings.HasPrefix(line, "value "):
			at, variable := sighting{words[1], words[2], words[3], words[4]}, sighting{function: words[1], variable: words[2]}
			if s.values[at] == nil {
				s.values[at], s.after[at] = map[string]int{}, map[string]int{}
			}
			if before, ok := last[variable]; ok && words[5] != "unset" {
				s.after[before][words[5]]++
			}
			s.values[at][words[5]]++
			last[variable] = at
		case strings.HasPrefix(line, "Traceback"), strings.HasPrefix(line, "Python Exception"):
			t.Fatalf("the script failed:\n%s", out[max(len(out)-2000, 0):])
		}
	}
	return s
}

// TestDebuggerSteps stops at every instruction. The callers must be right, and a variable must be lost or have
// a value that it has there without optimisation, where it simply lies in its slot.
func TestDebuggerSteps(t *testing.T) {
	plain := targets[0].step(t, modes[0], llc.Object, "clang-22")
	truth := map[sighting]map[string]int{}
	for at, values := range plain.values {
		for _, key := range []sighting{at, {at.function, at.variable, at.line, ""}, {at.function, at.variable, "", at.turn}} {
			if truth[key] == nil {
				truth[key] = map[string]int{}
			}
			maps.Copy(truth[key], values)
			maps.Copy(truth[key], plain.after[at])
		}
	}
	if sums := truth[sighting{"loop", "sum", "37", ""}]; len(sums) != 1 || sums["2452"] == 0 || !plain.calls["mix crowd main start"] {
		t.Fatalf("without optimisation, loop's sum ends as %v, and the calls are %v", sums, plain.calls)
	}
	forEachDebuggable(t, func(t *testing.T, tg target) {
		t.Run("records", func(t *testing.T) { checkSteps(t, tg.step(t, modes[2], llc.Object, "clang-22"), plain, truth) })
		t.Run("intrinsics", func(t *testing.T) {
			checkSteps(t, tg.step(t, modes[2], llc.Assembly, "clang-14", "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"), plain, truth)
		})
	})
}

func checkSteps(t *testing.T, s, plain stepping, truth map[sighting]map[string]int) {
	for calls := range s.calls {
		if !plain.calls[calls] {
			t.Errorf("the calls %q never happen", calls)
		}
	}
	var wrong []string
	known, all := 0, 0
	for at, values := range s.values {
		// An instruction may have moved to another turn, or may stand for several lines.
		possible := truth[at]
		if possible == nil {
			possible = map[string]int{}
			maps.Copy(possible, truth[sighting{at.function, at.variable, at.line, ""}])
			maps.Copy(possible, truth[sighting{at.function, at.variable, "", at.turn}])
		}
		for value, n := range values {
			if all += n; value == "lost" {
				continue
			}
			if known += n; possible[value]+possible["unset"] == 0 {
				wrong = append(wrong, fmt.Sprintf("%v is %s, not one of %v", at, value, slices.Sorted(maps.Keys(possible))))
			}
		}
	}
	if slices.Sort(wrong); len(wrong) > 0 {
		t.Errorf("wrong values:\n%s", strings.Join(wrong, "\n"))
	}
	if t.Logf("%d of %d values are known", known, all); 2*known <= all {
		t.Error("most values are lost")
	}
}
