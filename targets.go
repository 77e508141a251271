package llc

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/isel/x86"
)

// families has each target by the names that a triple or -march may give it.
var families = []struct {
	names []string
	new   func(isel.Config) (*isel.Family, error)
}{
	{[]string{"x86_64", "x86-64", "amd64"}, x86.New},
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
		Arch: parts[0], Environment: parts[len(parts)-1], CPU: o.CPU, Features: o.Features, ABI: o.TargetABI, PIC: o.PIC,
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
	for _, f := range families {
		if slices.Contains(f.names, c.Arch) {
			return f.new(c)
		}
	}
	return nil, fmt.Errorf("the target %q is not supported: want x86_64 or armv7", cmp.Or(o.Arch, triple))
}
