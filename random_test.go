package llc_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
	"github.com/llc-go/llc-go/internal/testtool"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the random tests")
	seeds     = flag.Uint64("seeds", 2, "how many modules each of those tries on each target")
)

const functionsPerModule = 130

// TestRandomFunctions runs random functions beside what llc makes of them.
func TestRandomFunctions(t *testing.T) {
	forEachTarget(t, func(t *testing.T, tg target) {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
				t.Parallel()
				compareWithLLC(t, tg, seed)
			})
		}
	})
}

func compareWithLLC(t *testing.T, tg target, seed uint64) {
	src, size := randomir.Module(seed, "ours", functionsPerModule)
	if err := os.WriteFile(filepath.Join(t.ArtifactDir(), "ours.ll"), src, 0o666); err != nil {
		t.Fatal(err)
	}
	twin, _ := randomir.Module(seed, "reference", functionsPerModule)
	args := []string{testtool.Need(t, "llc-22", "llvm-22"), "-O0", "-mtriple", tg.triple, "-relocation-model=pic", "-filetype=obj"}
	reference := produce(t, append(append(args, tg.llvmFlags()...), save(t, "reference.ll", twin))...)
	driver := tg.cc(t, fmt.Sprint("-DCOUNT=", functionsPerModule), fmt.Sprint("-DOUTPUT=", size), "testdata/random/compare.c")
	for _, m := range modes {
		if m.pic != (seed%2 == 0) {
			continue
		}
		t.Run(m.name, func(t *testing.T) {
			object := save(t, "ours.o", compile(t, src, tg.options(m, llc.Object)))
			tg.execute(t, tg.link(t, "bfd", m, driver, reference, object), "passed")
			sameCode(t, object, tg.llvmAssemble(t, compile(t, src, tg.options(m, llc.Assembly))))
		})
	}
}
