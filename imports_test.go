package llc_test

import (
	"errors"
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/llc-go/llc-go"

// layers is the order of imports: a package may import only those of earlier layers. The stages
// of the pipeline share a layer wherever they can, so that none imports another.
var layers = []string{
	"internal/flat internal/poll",
	"internal/cond internal/cfg internal/ir",
	"internal/debuginfo",
	"internal/irread",
	"internal/mir internal/irtext internal/irbitcode internal/irverify internal/obj",
	"dag internal/dwarf internal/sched internal/mopt internal/regalloc",
	"internal/table internal/abi internal/shuffle addrmode",
	"internal/asm/constraint",
	"patterns internal/build internal/frame internal/emit internal/dagdump",
	"dag/combine dag/legalize internal/explain internal/rulefiles internal/asm internal/srcmap",
	"isel",
	"isel/thumb2",
	"isel/*",
	"internal/inspect",
	".",
	"cmd/llc-go",
}

// slowLibraries are those that are built on maps, with the packages that may import them.
var slowLibraries = map[string][]string{"github.com/dominikbraun/graph": {"internal/dagdump", "patterns", "."}}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.ContainsFunc(strings.Fields(layer), func(pattern string) bool {
			matches, _ := filepath.Match(pattern, dir)
			return matches
		})
	})
}

// TestImportOrder checks the packages of the compiler. Those outside the layers serve tests and generators.
func TestImportOrder(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || layerOf(dir) < 0 {
			return err
		}
		pkg, err := build.ImportDir(dir, 0)
		if _, isEmpty := errors.AsType[*build.NoGoError](err); isEmpty {
			return nil
		} else if err != nil {
			return err
		}
		checked++
		for _, path := range pkg.Imports {
			if fault := importFault(dir, path); fault != "" {
				t.Errorf("%s imports %s: %s", dir, path, fault)
			}
		}
		return nil
	})
	if want := len(strings.Fields(strings.Join(layers, " "))); err != nil || checked < want {
		t.Errorf("found %d packages of at least %d: %v", checked, want, err)
	}
}

func importFault(dir, path string) string {
	rest, isOurs := strings.CutPrefix(path, module)
	imported := filepath.Clean("." + rest)
	switch allowed, isSlow := slowLibraries[path]; {
	case path == "C" || path == "os/exec" && dir != "cmd/llc-go":
		return "the compiler is pure Go, and runs no other program; only the command runs Graphviz"
	case isSlow && !slices.Contains(allowed, dir):
		return "it is too slow for the compile path"
	case !isOurs:
	case layerOf(imported) < 0:
		return "it has no layer"
	case dir == "cmd/llc-go" && imported != ".":
		return "the command uses the library alone"
	case layerOf(imported) >= layerOf(dir):
		return "it is not of an earlier layer"
	}
	return ""
}

func TestImportFaults(t *testing.T) {
	for dir, path := range map[string]string{
		".": "os/exec", "dag": module + "/patterns", "isel": module + "/isel/x86", "cmd/llc-go": module + "/isel",
		"internal/build": module + "/internal/randomir", "isel/x86": "github.com/dominikbraun/graph",
	} {
		if importFault(dir, path) == "" {
			t.Errorf("%s may import %s", dir, path)
		}
	}
}
