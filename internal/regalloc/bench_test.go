//go:build unix

package regalloc

import (
	"fmt"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

// BenchmarkRandom takes random functions, most of which are short of registers, and then just those that are not.
func BenchmarkRandom(b *testing.B) {
	b.Run("8 registers", func(b *testing.B) { measure(b, toy.Corpus(toy.NewTarget(), 300)...) })
	b.Run("15 registers", func(b *testing.B) { measure(b, toy.Corpus(toy.NewRoomyTarget(), 300)...) })
	b.Run("few spills", func(b *testing.B) {
		measure(b, slices.DeleteFunc(toy.Corpus(toy.NewRoomyTarget(), 1000), spillsMuch)...)
	})
}

// spillsMuch reports whether allocation adds more than one spill or reload for every ten instructions.
func spillsMuch(original *mir.Func) bool {
	f, spills := toy.Copy(new(mir.Func), original), 0
	new(Allocator).Run(f, true)
	for _, id := range instructions(f) {
		if op := f.Insts[id].Op; op == mir.OpSpill || op == mir.OpReload {
			spills++
		}
	}
	return 10*spills > toy.CountInsts(original)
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
