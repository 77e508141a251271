package irbitcode_test

import (
	"flag"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
	"github.com/llc-go/llc-go/internal/randomir"
)

var input = flag.String("input", "", "the `file` of bitcode that the benchmark reads, in place of a random module")

// BenchmarkInput reads and verifies a module in both of its forms.
func BenchmarkInput(b *testing.B) {
	var bitcode []byte
	if *input != "" {
		bitcode = readFile(b, *input)
	} else {
		text, _ := randomir.Module(1, "f", 500)
		bitcode = assemble(b, 22, text)
	}
	text, err := llvm(b, "dis", 22, bitcode)
	if err != nil {
		b.Fatal(err)
	}
	for i, loader := range []func([]byte, func(*ir.Func)) (*ir.Module, error){irtest.Load, load} {
		b.Run([]string{"text", "bitcode"}[i], func(b *testing.B) {
			instructions := 0
			for b.Loop() {
				if _, err := loader([][]byte{text, bitcode}[i], func(f *ir.Func) { instructions += len(f.Insts) }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(instructions), "ns/inst")
		})
	}
}
