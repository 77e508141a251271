package llc

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/isel/arm"
	"github.com/llc-go/llc-go/isel/riscv"
	"github.com/llc-go/llc-go/isel/x86"
)

// families has each target by the names that a triple or -march may give it. A final * stands for any version.
var families = []struct {
	names []string
	new   func(isel.Config) (*isel.Family, error)
}{
	{[]string{"x86_64", "x86-64", "amd64"}, x86.New},
	{[]string{"arm*", "thumb*"}, arm.New},
	{[]string{"riscv32", "riscv64"}, riscv.New},
}

// otherSystems are the parts of a triple that ask for another object format or ABI than ELF's.
var otherSystems = []string{"apple", "darwin", "macos", "ios", "windows", "win32", "mingw", "cygwin", "msvc", "uefi", "macho", "coff", "aix"}

// hostTriple is the target of a module that names none.
func hostTriple() string {
	if runtime.GOARCH == "arm" {
		return "armv7-linux-gnueabihf"
	}
	return runtime.GOARCH + "-linux-gnu"
}

// family returns the target that the options, or else a module's triple, ask for.
func (o *Options) family(moduleTriple string) (*isel.Family, error) {
	triple := cmp.Or(o.Triple, moduleTriple, hostTriple())
	parts := strings.Split(triple, "-")
	if strings.HasPrefix(triple, "x86-64") {
		parts = parts[1:]
		parts[0] = "x86_64"
	}
	c := isel.Config{
		Arch: parts[0], Environment: parts[len(parts)-1], CPU: o.CPU, Features: o.Features, ABI: o.TargetABI,
		CodeModel: o.CodeModel, PIC: o.PIC, IsLinux: slices.Contains(parts, "linux"),
	}
	if o.Arch != "" && !strings.HasPrefix(c.Arch, o.Arch+"v") {
		c.Arch = o.Arch
	}
	if o.FloatABI != "default" {
		c.FloatABI = o.FloatABI
	}
	for _, part := range parts[1:] {
		if slices.ContainsFunc(otherSystems, func(system string) bool { return strings.HasPrefix(part, system) }) {
			return nil, fmt.Errorf("the target %q is not supported: llc-go writes only ELF", triple)
		}
	}
	namesArch := func(name string) bool {
		stem, anyVersion := strings.CutSuffix(name, "*")
		return c.Arch == name || anyVersion && strings.HasPrefix(c.Arch, stem)
	}
	for _, f := range families {
		if slices.ContainsFunc(f.names, namesArch) {
			family, err := f.new(c)
			if err == nil && o.CodeModel != "" && o.CodeModel != "small" && !slices.Contains(family.CodeModels, o.CodeModel) {
				served := strings.Join(append([]string{"small"}, family.CodeModels...), " or ")
				return nil, fmt.Errorf("the code model %q is not supported on %s: want %s", o.CodeModel, c.Arch, served)
			}
			return family, err
		}
	}
	return nil, fmt.Errorf("the target %q is not supported: want x86_64, armv7, thumbv7, riscv32 or riscv64", cmp.Or(o.Arch, triple))
}
