//go:build unix

package mopt

import (
	"fmt"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
	"github.com/llc-go/llc-go/internal/regalloc"
)

func BenchmarkRandom(b *testing.B) {
	measureStages(b, mirtest.Corpus(mirtest.NewRoomyTarget(), 300)...)
}

// BenchmarkShapes takes each shape in two sizes, whose figures are alike if the passes are linear.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{shape.size / 10, shape.size} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) { measureStages(b, buildShape(shape.build, n)) })
		}
	}
}

// measureStages gives each stage's figures for an instruction of the selected code, so they add up.
func measureStages(b *testing.B, funcs ...*mir.Func) {
	size := mirtest.CountInsts(funcs...)
	stage := func(name string, pass func(*Optimizer, *mir.Func)) {
		b.Run(name, func(b *testing.B) {
			var o Optimizer
			mirtest.Measure(b, func(f *mir.Func) { pass(&o, f) }, size, funcs...)
		})
		var o Optimizer
		for _, f := range funcs {
			pass(&o, f)
		}
	}
	stage("SSA", func(o *Optimizer, f *mir.Func) { o.SSA(f, true) })
	var allocator regalloc.Allocator
	for _, f := range funcs {
		allocator.Run(f, true)
	}
	stage("CleanMoves", (*Optimizer).CleanMoves)
	stage("Late", func(o *Optimizer, f *mir.Func) { o.Late(f, true) })
}
