package regalloc

import (
	"slices"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

// writer adds to the toy's builder what the tests here repeat.
type writer struct{ *toy.Builder }

func newWriter() writer { return writer{toy.NewBuilder()} }

func (w writer) add(x, y mir.Reg) mir.Reg {
	return w.Value(toy.Add, toy.G64, toy.Tied(x), mir.UseOf(y))
}

func (w writer) xor(x, y mir.Reg) mir.Reg {
	return w.Value(toy.Xor, toy.G64, mir.UseOf(x), mir.UseOf(y))
}

func (w writer) loads(n int) (values []mir.Reg) {
	for i := range n {
		values = append(values, w.Value(toy.Load, toy.G64, mir.AddressOf(w.Args[0], int64(i))))
	}
	return values
}

func (w writer) sum(x mir.Reg, values ...mir.Reg) mir.Reg {
	for _, v := range values {
		x = w.add(x, v)
	}
	return x
}

func (w writer) blockOf(params int) (mir.BlockID, []mir.Reg) {
	return w.Block(slices.Repeat([]mir.ClassID{toy.G64}, params)...)
}

// diamond returns what one of two arms makes of x. The first has the probability prob.
func (w writer) diamond(x mir.Reg, prob float32, arms ...func() mir.Reg) mir.Reg {
	first, _ := w.Block()
	second, _ := w.Block()
	join, params := w.blockOf(1)
	w.Inst(toy.Cmp, mir.UseOf(x), mir.ImmOf(0))
	w.Inst(toy.Branch, toy.CondOf(cond.SLT))
	w.Edge(first, prob)
	w.Edge(second, 1-prob)
	for i, b := range []mir.BlockID{first, second} {
		w.At = b
		w.Edge(join, 1, arms[i]())
	}
	w.At = join
	return params[0]
}

// loop runs body on what it last returned, at first on start, and returns what it returns in the end.
func (w writer) loop(start []mir.Reg, body func(carried []mir.Reg) []mir.Reg) []mir.Reg {
	head, params := w.blockOf(len(start))
	exit, _ := w.Block()
	w.Edge(head, 1, start...)
	w.At = head
	next := body(params)
	w.Inst(toy.Tick)
	w.Inst(toy.Branch, toy.CondOf(cond.NE))
	w.Edge(head, 0.875, next...)
	w.Edge(exit, 0.125)
	w.At = exit
	return next
}

// shapes are the functions that would show a stage to be quadratic. Each returns its result.
var shapes = []struct {
	name  string
	large int
	write func(w writer, n int) mir.Reg
}{
	{"chain", 150_000, func(w writer, n int) mir.Reg {
		x, y := w.Args[0], w.Args[1]
		for range n / 2 {
			x, y = w.add(y, w.Args[2]), w.xor(x, y)
		}
		return x
	}},
	{"pressure", 150_000, func(w writer, n int) mir.Reg {
		values := w.loads(20)
		for i := range n {
			values[i%20] = w.add(values[i%20], values[(7*i+3)%20])
		}
		return w.sum(w.Args[1], values...)
	}},
	{"calls", 50_000, func(w writer, n int) mir.Reg {
		values, x := w.loads(10), w.Args[1]
		for i := range n {
			x = w.Call(x, values[i%10])
		}
		return x
	}},
	{"live", 30_000, func(w writer, n int) mir.Reg {
		values := w.loads(n)
		return w.sum(w.Call(), values...)
	}},
	{"diamonds", 15_000, func(w writer, n int) mir.Reg {
		values, x := w.loads(10), w.Args[1]
		for i := range n {
			x = w.diamond(x, 0.5, func() mir.Reg { return w.add(x, values[i%10]) }, func() mir.Reg { return w.Call(x) })
		}
		return x
	}},
	{"live through diamonds", 10_000, func(w writer, n int) mir.Reg {
		values, x := w.loads(n), w.Args[1]
		for range n {
			x = w.diamond(x, 0.5, func() mir.Reg { return w.add(x, w.Args[2]) }, func() mir.Reg { return w.Call(x) })
		}
		return w.sum(x, values...)
	}},
	{"loops", 10_000, func(w writer, n int) mir.Reg {
		values, x := w.loads(12), w.Args[1]
		for i := range n {
			x = w.loop([]mir.Reg{x}, func(x []mir.Reg) []mir.Reg { return []mir.Reg{w.sum(x[0], values[i%10:][:3]...)} })[0]
		}
		return x
	}},
	{"rotation", 30_000, func(w writer, n int) mir.Reg {
		return w.sum(w.Args[1], w.loop(w.loads(n), func(x []mir.Reg) []mir.Reg { return append(slices.Clone(x[1:]), x[0]) })...)
	}},
	{"interpreter", 15_000, func(w writer, n int) mir.Reg {
		return w.sum(w.Args[1], w.loop(w.loads(10), func(state []mir.Reg) []mir.Reg {
			join, next := w.blockOf(len(state))
			w.Switch(state[0], n)
			for range n {
				b, _ := w.Block()
				w.Edge(b, 1/float32(n))
			}
			for i, e := range w.Succs(w.At) {
				w.At = e.To
				args := slices.Clone(state)
				args[0], args[1+i%9] = w.add(state[0], state[1+i%7]), w.Call(state[i%10])
				w.Edge(join, 1, args...)
			}
			w.At = join
			return next
		})...)
	}},
}

func build(write func(w writer) mir.Reg) *mir.Func {
	w := newWriter()
	w.Return(write(w))
	return w.Finish()
}

func TestShapesStayLinearInSpace(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			for _, optimize := range []bool{true, false} {
				var r rig
				f := build(func(w writer) mir.Reg { return shape.write(w, shape.large/20) })
				size := len(f.Insts) + len(f.Regs) + len(f.Blocks)
				if err := r.allocate(f, optimize); err != nil {
					t.Fatal(err)
				}
				if made := len(f.Insts) + len(r.segs) + len(r.ranges) + len(r.refLists) + len(r.tenants); made > 100*size {
					t.Errorf("optimize %v: %d records for a function of size %d", optimize, made, size)
				}
			}
		})
	}
}
