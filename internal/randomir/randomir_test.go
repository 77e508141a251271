package randomir

import (
	"bytes"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
)

func TestModuleCallsEveryIntrinsicThatComputes(t *testing.T) {
	text, _ := Module(1, "f", 130)
	for id := ir.Abs; id < ir.NumIntrinsics; id++ {
		if !bytes.Contains(text, []byte("@"+id.String()+"(")) {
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
