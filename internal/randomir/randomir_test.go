package randomir

import (
	"bytes"
	"os"
	"regexp"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
)

// The rarest intrinsics are left to two test programs, which state their results.
func TestModuleCallsEveryIntrinsicThatComputes(t *testing.T) {
	text, _ := Module(1, "f", 130)
	for _, name := range []string{"fixed.ll", "float_intrinsics.ll"} {
		program, err := os.ReadFile("../../testdata/programs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		text = append(text, program...)
	}
	for id := ir.Abs; id < ir.NumIntrinsics; id++ {
		if !regexp.MustCompile("@" + regexp.QuoteMeta(id.String()) + `(\.[a-z]+\d\w*)*\(`).Match(text) {
			t.Errorf("%s is missing", id)
		}
	}
}

func TestPrefixChangesOnlyNames(t *testing.T) {
	first, _ := Module(2, "first", 10)
	second, _ := Module(2, "second", 10)
	if !bytes.Equal(bytes.ReplaceAll(first, []byte("@first"), []byte("@second")), second) {
		t.Error("the modules differ")
	}
}
