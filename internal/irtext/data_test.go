package irtext_test

import (
	"bytes"
	"debug/elf"
	"os/exec"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
	"github.com/llc-go/llc-go/internal/testtool"
)

// The sizes and bytes of variables must be those that llc writes, for both layouts.
func TestDataAgainstLLC(t *testing.T) {
	llc := testtool.Need(t, "llc-22", "llvm-22")
	for _, triple := range []string{"x86_64-linux-gnu", "armv7-linux-gnueabihf"} {
		src := append([]byte(`target triple = "`+triple+"\"\n"), readFile(t, "testdata/data.ll")...)
		source, err := irtest.Read(src)
		if err != nil {
			t.Fatal(err)
		}
		command := exec.Command(llc, "-filetype=obj", "-data-sections")
		command.Stdin = bytes.NewReader(src)
		image, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		object, err := elf.NewFile(bytes.NewReader(image))
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range source.Module.Globals {
			section := object.Section(".data." + g.Name)
			if section == nil {
				t.Fatalf("%s: llc wrote no data for %s", triple, g.Name)
			}
			want, err := section.Data()
			if got := flatten(g); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s: %s:\n got % x\nwant % x (%v)", triple, g.Name, got, want, err)
			}
			if got := uint64(1) << g.Align; got < section.Addralign {
				t.Errorf("%s: %s is aligned to %d, and by llc to %d", triple, g.Name, got, section.Addralign)
			}
		}
	}
}

func flatten(g ir.Global) []byte {
	content := make([]byte, g.Size)
	for _, chunk := range g.Init.Chunks {
		copy(content[chunk.Offset:], chunk.Bytes)
	}
	return content
}
