package arm_test

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/testtool"
)

const triple = "armv7-linux-gnueabihf"

func TestRefusedTargets(t *testing.T) {
	for want, o := range map[string]llc.Options{
		`"armv7eb" is not supported: it is big-endian`:   {Triple: "armv7eb-linux-gnueabi"},
		`"armeb" is not supported: it is big-endian`:     {Triple: "armeb-none-eabi"},
		`"thumbebv7" is not supported: it is big-endian`: {Triple: "thumbebv7-none-eabi"},
		`"thumbv6m" is not supported`:                    {Triple: "thumbv6m-none-eabi"},
		`"-thumb-mode" asks for ARM code`:                {Triple: "thumbv7m-none-eabi", Features: "-thumb-mode"},
		`"armv6" is not supported`:                       {Triple: "armv6-linux-gnueabihf"},
		`"arm64" is not supported`:                       {Triple: "arm64-linux-gnu"},
		`the ABI "apcs-gnu" is not supported`:            {Triple: triple, TargetABI: "apcs-gnu"},
		`"armv5te" asks for an architecture before`:      {Triple: triple, Features: "+armv5te"},
		`"execute-only" asks for code that holds no`:     {Triple: triple, Features: "+execute-only"},
	} {
		if _, err := llc.Compile(t.Context(), nil, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func run(t *testing.T, program, debianPackage string, args ...string) []byte {
	t.Helper()
	out, err := exec.Command(testtool.Need(t, program, debianPackage), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", program, err, out)
	}
	return out
}

// objects returns the paths of a module's object as llc-go writes it, and as each assembler makes it of the text.
func objects(t *testing.T, src string, o llc.Options) (direct string, assembled []string) {
	t.Helper()
	dir := t.TempDir()
	save := func(name string, fileType llc.FileType) string {
		o.FileType = fileType
		out, err := llc.Compile(t.Context(), []byte(src), o)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), out, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	text, assembled := save("in.s", llc.Assembly), []string{filepath.Join(dir, "mc.o"), filepath.Join(dir, "gas.o")}
	run(t, "llvm-mc-22", "llvm-22", "-triple", o.Triple, "-filetype=obj", text, "-o", assembled[0])
	run(t, "arm-linux-gnueabihf-as", "binutils-arm-linux-gnueabihf", "--fatal-warnings", text, "-o", assembled[1])
	return save("direct.o", llc.Object), assembled
}

// code returns an object's text, and the places at which its mapping symbols change between code and data.
func code(t *testing.T, path string) (text []byte, marks []string) {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	text, err = f.Section(".text").Data()
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range symbols {
		if strings.HasPrefix(s.Name, "$") && f.Sections[s.Section].Name == ".text" {
			marks = append(marks, fmt.Sprintf("%08x %.2s", s.Value, s.Name))
		}
	}
	slices.Sort(marks)
	return text, marks
}

// TestPools needs entries of both reaches in long straight code, and then a table that is longer than either reach.
func TestPools(t *testing.T) {
	var src strings.Builder
	src.WriteString("@far = external global i32\ndefine void @f(ptr %p, i32 %x) {\n")
	for i := range 900 {
		fmt.Fprintf(&src, "store volatile double %d.1, ptr %%p\n", i%300)
		if i%3 == 0 {
			fmt.Fprintf(&src, "store volatile ptr @g%d, ptr %%p\nstore volatile ptr @far, ptr %%p\n", i)
		}
	}
	src.WriteString("switch i32 %x, label %end0 [\n")
	for i := range 1200 {
		fmt.Fprintf(&src, "i32 %d, label %%end%d\n", i, i%7)
	}
	src.WriteString("]\n")
	for i := range 7 {
		fmt.Fprintf(&src, "end%d: store volatile double %d.7, ptr %%p\nret void\n", i, i)
	}
	src.WriteString("}\n")
	for i := 0; i < 900; i += 3 {
		fmt.Fprintf(&src, "@g%d = external hidden global i32\n", i)
	}
	for _, level := range []llc.Level{llc.O0, llc.O2} {
		direct, assembled := objects(t, src.String(), llc.Options{Triple: triple, PIC: true, Level: level, Verify: true})
		text, marks := code(t, direct)
		if len(marks) < 10 {
			t.Errorf("there are too few pools: %v", marks)
		}
		for _, path := range assembled {
			if theirText, theirMarks := code(t, path); !bytes.Equal(text, theirText) || !slices.Equal(marks, theirMarks) {
				t.Errorf("level %d: the code or the mapping symbols of %s differ from the object's", level, filepath.Base(path))
			}
		}
	}
}

// TestAttributes compares all but the processor's name, which assemblers add.
func TestAttributes(t *testing.T) {
	tag := regexp.MustCompile(`Tag_(?:CPU_arch|[^C]).*`)
	attributes := func(path string) []string {
		return tag.FindAllString(string(run(t, "arm-linux-gnueabihf-readelf", "binutils-arm-linux-gnueabihf", "-A", path)), -1)
	}
	for want, o := range map[string]llc.Options{
		"Tag_ABI_VFP_args: VFP registers":       {},
		"Tag_ABI_PCS_GOT_use: GOT-indirect":     {PIC: true, FloatABI: "soft"},
		"Tag_FP_arch: VFPv3-D16":                {Features: "-d32"},
		"Tag_ABI_HardFP_use: SP only":           {Features: "+vfp4d16sp,-fp64,-d32"},
		"Tag_CPU_arch_profile: Realtime":        {CPU: "cortex-r5"},
		"Tag_CPU_arch_profile: Microcontroller": {Triple: "thumbv7m-none-eabi"},
		"Tag_CPU_arch: v7E-M":                   {Triple: "thumbv7m-none-eabi", CPU: "cortex-m4"},
		"Tag_FP_arch: VFPv4-D16":                {Triple: "thumbv7em-none-eabihf", CPU: "cortex-m7"},
		"Tag_FP_arch: VFPv4":                    {CPU: "cortex-a15"},
	} {
		o.Triple = cmp.Or(o.Triple, triple)
		direct, assembled := objects(t, "define void @f() { ret void }", o)
		ours := attributes(direct)
		if !slices.Contains(ours, want) {
			t.Errorf("%q is not among %q", want, ours)
		}
		for _, path := range assembled {
			if theirs := attributes(path); !slices.Equal(ours, theirs) {
				t.Errorf("%s has %q, but the object has %q", filepath.Base(path), theirs, ours)
			}
		}
	}
}
