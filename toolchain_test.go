package llc_test

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

// target is a processor that the tests compile for.
type target struct {
	name, triple       string
	cpu, features, abi string // if not the triple's own
	gnu                string // the prefix of its GNU tools, if not the triple
	emulator           string // with its flags, or "" to run natively on x86-64
	mixesProfiles      bool   // its code runs with the C library of another ARM profile, which build attributes would forbid
}

var targets = []target{
	{name: "x86-64", triple: "x86_64-linux-gnu"},
	{name: "x86-64-v3", triple: "x86_64-linux-gnu", cpu: "x86-64-v3", emulator: "qemu-x86_64 -cpu max"},
	{name: "arm", triple: "armv7-linux-gnueabihf", gnu: "arm-linux-gnueabihf", emulator: "qemu-arm -L /usr/arm-linux-gnueabihf"},
	{name: "thumb2", triple: "thumbv7-linux-gnueabihf", gnu: "arm-linux-gnueabihf", emulator: "qemu-arm -L /usr/arm-linux-gnueabihf"},
	{
		name: "cortex-m4f", triple: "thumbv7em-linux-gnueabihf", cpu: "cortex-m4", mixesProfiles: true,
		gnu: "arm-linux-gnueabihf", emulator: "qemu-arm -L /usr/arm-linux-gnueabihf",
	},
	{name: "riscv64", triple: "riscv64-linux-gnu", features: "+m,+a,+f,+d,+c", abi: "lp64d", emulator: "qemu-riscv64 -L /usr/riscv64-linux-gnu"},
}

// llvmFlags returns what llc and llvm-mc need besides the triple.
func (tg target) llvmFlags() []string {
	return []string{"-mcpu=" + tg.cpu, "-mattr=" + tg.features, "-target-abi=" + tg.abi}
}

func forEachTarget(t *testing.T, test func(*testing.T, target)) {
	t.Parallel()
	for _, tg := range targets {
		t.Run(tg.name, func(t *testing.T) {
			t.Parallel()
			test(t, tg)
		})
	}
}

// mode is a level and a relocation model.
type mode struct {
	name  string
	level llc.Level
	pic   bool
}

var modes = []mode{{"O0-static", llc.O0, false}, {"O0-pic", llc.O0, true}, {"O2-static", llc.O2, false}, {"O2-pic", llc.O2, true}}

func (m mode) pick(static, pic string) string {
	if m.pic {
		return pic
	}
	return static
}

func (tg target) options(m mode, fileType llc.FileType) llc.Options {
	return llc.Options{
		Triple: tg.triple, CPU: tg.cpu, Features: tg.features, TargetABI: tg.abi,
		Level: m.level, PIC: m.pic, FileType: fileType, Verify: true,
	}
}

func compile(t testing.TB, src []byte, o llc.Options) []byte {
	t.Helper()
	out, err := llc.Compile(t.Context(), src, o)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// run returns a command's output. It fails the test if the command fails, or so much as warns.
func run(t testing.TB, args ...string) []byte {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%.3000s%.3000s", strings.Join(args, " "), err, out, &stderr)
	}
	return out
}

// save returns the path of a new file that lasts as long as the test.
func save(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// produce runs a command that takes -o, and returns the path of its output.
func produce(t testing.TB, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	run(t, append(args, "-o", path)...)
	return path
}

func (tg target) gnuTool(t testing.TB, name, debianPackage string) string {
	prefix := cmp.Or(tg.gnu, tg.triple)
	return testtool.Need(t, prefix+"-"+name, debianPackage+"-"+strings.ReplaceAll(prefix, "_", "-"))
}

// cc compiles a C file with the system's compiler.
func (tg target) cc(t testing.TB, args ...string) string {
	t.Helper()
	return produce(t, append([]string{tg.gnuTool(t, "gcc", "gcc"), "-O1", "-fPIE", "-c"}, args...)...)
}

func (tg target) gnuAssemble(t testing.TB, text []byte) string {
	t.Helper()
	return produce(t, tg.gnuTool(t, "as", "binutils"), save(t, "in.s", text))
}

func (tg target) llvmAssemble(t testing.TB, text []byte) string {
	t.Helper()
	args := []string{testtool.Need(t, "llvm-mc-22", "llvm-22"), "-filetype=obj", "-triple", tg.triple, save(t, "in.s", text)}
	return produce(t, append(args, tg.llvmFlags()...)...)
}

// link makes a program with the linker "bfd" or "lld".
func (tg target) link(t testing.TB, linker string, m mode, objects ...string) string {
	t.Helper()
	args := []string{tg.gnuTool(t, "gcc", "gcc"), "-fuse-ld=" + linker, m.pick("-no-pie", "-pie"), "-Wl,-z,text"}
	if tg.mixesProfiles {
		objects = slices.Clone(objects)
		for i, object := range objects {
			objects[i] = filepath.Join(t.TempDir(), "bare.o")
			run(t, tg.gnuTool(t, "objcopy", "binutils"), "--remove-section=.ARM.attributes", object, objects[i])
		}
	}
	if linker == "lld" { // gcc looks for it by the target's prefix, or by its bare name among its own programs
		dir := t.TempDir()
		if err := os.Symlink(testtool.Need(t, "ld.lld-22", "lld-22"), filepath.Join(dir, "ld.lld")); err != nil {
			t.Fatal(err)
		}
		args = append(args, "-B", dir)
	}
	return produce(t, slices.Concat(args, objects, []string{"-lm", "-latomic", "-lstdc++"})...)
}

// execute runs a program, whose output must end in a line.
func (tg target) execute(t testing.TB, program, lastLine string) {
	t.Helper()
	command := strings.Fields(tg.emulator)
	if len(command) > 0 {
		command[0] = testtool.Need(t, command[0], "qemu-user")
	} else if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("this target's programs run natively, on Linux for x86-64")
	}
	if out := run(t, append(command, program)...); !bytes.HasSuffix(out, []byte(lastLine+"\n")) {
		t.Fatalf("the output does not end in %q:\n%s", lastLine, out)
	}
}

// sameCode compares the functions of two objects. They may spell a relocation
// differently, so each is linked by itself first.
func sameCode(t testing.TB, direct, assembled string) {
	t.Helper()
	ours, theirs := linkedFunctions(t, direct), linkedFunctions(t, assembled)
	if len(ours) == 0 || len(ours) != len(theirs) {
		t.Fatalf("the object has %d functions, and the assembly %d", len(ours), len(theirs))
	}
	names := slices.Sorted(maps.Keys(ours))
	for _, name := range names { // first, as another size would change the calls that pass over it
		if len(ours[name]) != len(theirs[name]) {
			t.Fatalf("%s has %d bytes in the object, but llvm-mc made %d of the assembly", name, len(ours[name]), len(theirs[name]))
		}
	}
	for _, name := range names {
		x, y, at := ours[name], theirs[name], 0
		for at < min(len(x), len(y)) && x[at] == y[at] {
			at++
		}
		if at = max(at-4, 0); !bytes.Equal(x, y) {
			t.Fatalf("at %s+%#x the object has % .16x, but llvm-mc made % .16x of the assembly", name, at, x[at:], y[at:])
		}
	}
}

func readELF(t testing.TB, path string) (*elf.File, []elf.Symbol) {
	t.Helper()
	f, err := elf.NewFile(bytes.NewReader(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	return f, symbols
}

func linkedFunctions(t testing.TB, object string) map[string][]byte {
	t.Helper()
	var order []string // of the symbols, which the global offset table follows
	_, symbols := readELF(t, object)
	for _, s := range symbols {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL {
			order = append(order, "--undefined="+s.Name)
		}
	}
	slices.Sort(order)
	lld := []string{testtool.Need(t, "ld.lld-22", "lld-22"), "-e0", "-zseparate-code", "--unresolved-symbols=ignore-all"}
	// An assembler may make unwind tables of another size.
	lld = append(lld, "-T", save(t, "script", []byte("SECTIONS { /DISCARD/ : { *(.ARM.ex* .eh_frame .gcc_except_table*) } } INSERT AFTER .text")))
	f, symbols := readELF(t, produce(t, slices.Concat(lld, order, []string{object})...))
	text := f.Section(".text")
	code, err := text.Data()
	if err != nil {
		t.Fatal(err)
	}
	functions := map[string][]byte{}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 {
			if f.Machine == elf.EM_ARM {
				s.Value &^= 1 // the mark of Thumb code
			}
			functions[s.Name] = code[s.Value-text.Addr:][:s.Size]
		}
	}
	return functions
}
