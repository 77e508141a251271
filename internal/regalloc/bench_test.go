//go:build unix

package regalloc

import (
	"fmt"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

func BenchmarkRandom(b *testing.B) {
	b.Run("8 registers", func(b *testing.B) { measure(b, toy.Corpus(toy.NewTarget(), 300)...) })
	b.Run("15 registers", func(b *testing.B) { measure(b, toy.Corpus(toy.NewRoomyTarget(), 300)...) })
}

// BenchmarkShapes takes each shape in two sizes, whose figures are alike if allocation is linear.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{shape.large / 10, shape.large} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				measure(b, build(func(w writer) mir.Reg { return shape.write(w, n) }))
			})
		}
	}
}

// measure also reports the growth: by what factor allocation raises the instructions that a function runs.
func measure(b *testing.B, funcs ...*mir.Func) {
	for _, optimize := range []bool{true, false} {
		b.Run(fmt.Sprint("optimize=", optimize), func(b *testing.B) {
			var a Allocator
			toy.Measure(b, func(f *mir.Func) { a.Run(f, optimize) }, toy.CountInsts(funcs...), funcs...)
			var work mir.Func
			growth := 0.0
			for _, f := range funcs {
				a.Run(toy.Copy(&work, f), optimize)
				growth += runs(&work) / runs(f)
			}
			b.ReportMetric(growth/float64(len(funcs)), "growth")
		})
	}
}

// runs returns the instructions that a run of f executes, going by its frequencies.
func runs(f *mir.Func) (total float64) {
	for _, id := range instructions(f) {
		total += float64(f.Blocks[f.Insts[id].Block].Freq)
	}
	return total
}
