package mopt

import (
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
	"github.com/llc-go/llc-go/internal/regalloc"
)

// shapes are functions that grow in one way. Each returns the value for the function to return.
var shapes = []struct {
	name  string
	size  int
	build func(b *mirtest.Builder, n int) mir.Reg
}{
	{"chain", 150_000, chain},
	{"diamonds", 15_000, diamonds},
	{"live", 30_000, liveValues},
	{"cases", 15_000, cases},
	{"nest", 5_000, nest},
}

func buildShape(build func(*mirtest.Builder, int) mir.Reg, n int) *mir.Func {
	b := mirtest.NewBuilder()
	b.Return(build(b, n))
	return b.Finish()
}

func plus(b *mirtest.Builder, x mir.Reg, n int) mir.Reg {
	return b.Value(mirtest.Lea, mirtest.G64, mir.UseOf(x), mir.ImmOf(int64(n)))
}

func mixed(b *mirtest.Builder, x, y mir.Reg) mir.Reg {
	return b.Value(mirtest.Mix, mirtest.G64, mir.UseOf(x), mir.UseOf(y))
}

func chain(b *mirtest.Builder, n int) mir.Reg {
	x := b.Args[0]
	for i := range n / 3 {
		x = mixed(b, b.Value(mir.OpCopy, mirtest.G64, mir.UseOf(x)), plus(b, x, i))
	}
	return x
}

func diamonds(b *mirtest.Builder, n int) mir.Reg {
	x := b.Args[0]
	for i := range n {
		left, _ := b.Block()
		right, _ := b.Block()
		join, params := b.Block(mirtest.G64)
		b.Inst(mirtest.Cmp, mir.UseOf(x), mir.UseOf(b.Args[1]))
		b.Inst(mirtest.Branch, mirtest.CondOf(cond.ULT))
		b.Edge(left, 0.5)
		b.Edge(right, 0.5)
		b.At = left
		b.Edge(join, 1, plus(b, x, i))
		b.At = right
		b.Edge(join, 1, mixed(b, x, b.Args[2]))
		b.At, x = join, params[0]
	}
	return x
}

// liveValues keeps n values live all around a loop.
func liveValues(b *mirtest.Builder, n int) mir.Reg {
	var values []mir.Reg
	for i := range n {
		values = append(values, plus(b, b.Args[0], i))
	}
	loop, params := b.Block(mirtest.G64)
	b.Edge(loop, 1, b.Args[1])
	b.At = loop
	x := params[0]
	for _, v := range values {
		x = mixed(b, x, v)
	}
	closeLoop(b, loop, x)
	return x
}

func closeLoop(b *mirtest.Builder, header mir.BlockID, args ...mir.Reg) {
	exit, _ := b.Block()
	b.Inst(mirtest.Tick)
	b.Inst(mirtest.Branch, mirtest.CondOf(cond.NE))
	b.Edge(header, 0.875, args...)
	b.Edge(exit, 0.125)
	b.At = exit
}

// cases is a switch whose ways all end alike.
func cases(b *mirtest.Builder, n int) mir.Reg {
	join, params := b.Block(mirtest.G64)
	b.Switch(b.Args[0], n)
	for range n {
		way, _ := b.Block()
		b.Edge(way, 1/float32(n))
	}
	for i, e := range b.Succs(0) {
		b.At = e.To
		b.Edge(join, 1, mixed(b, mixed(b, plus(b, b.Args[0], i%100), b.Args[1]), b.Args[2]))
	}
	b.At = join
	return params[0]
}

func nest(b *mirtest.Builder, n int) mir.Reg {
	var headers []mir.BlockID
	for i := range n {
		header, _ := b.Block()
		b.Edge(header, 1)
		b.At, headers = header, append(headers, header)
		b.Inst(mirtest.Emit, mir.UseOf(b.Value(mirtest.BigConst, mirtest.G64, mir.ImmOf(int64(i)))))
	}
	for i := range headers {
		closeLoop(b, headers[n-1-i])
	}
	return b.Args[0]
}

// checkAllStages takes f through the passes and the allocator.
func checkAllStages(t *testing.T, o *Optimizer, f *mir.Func, optimize bool) {
	checkPass(t, f, true, func() { o.SSA(f, optimize) })
	new(regalloc.Allocator).Run(f, optimize)
	checkPass(t, f, false, func() { o.CleanMoves(f) })
	checkPass(t, f, false, func() { o.Late(f, optimize) })
	checkPass(t, f, false, func() { o.FillStalls(f) })
}

func TestStagesAroundTheAllocator(t *testing.T) {
	forSeeds(t, func(t *testing.T, o *Optimizer, seed uint64) {
		checkAllStages(t, o, generateRepetitive(seed), seed%8 != 0)
	})
}

func TestLargeShapes(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			checkAllStages(t, new(Optimizer), buildShape(shape.build, shape.size/10), true)
		})
	}
}
