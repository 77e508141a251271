package llc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
)

func TestCancelInsideFunction(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stages []string
	o := llc.Options{Arch: "x86-64", Dump: llc.Dump{Stages: []string{"all"}, Graph: func(d llc.DAG) error {
		stages = append(stages, d.Stage)
		cancel()
		return nil
	}}}
	if _, err := llc.Compile(ctx, []byte(square), o); !errors.Is(err, context.Canceled) || !slices.Equal(stages, []string{"built"}) {
		t.Errorf("got %v after the stages %v", err, stages)
	}
}

// cancelledIn is a context that is cancelled once it is asked from within some function.
type cancelledIn struct {
	context.Context
	function string
	err      error
}

func (c *cancelledIn) Err() error {
	if bytes.Contains(debug.Stack(), []byte(c.function)) {
		c.err = context.Canceled
	}
	return c.err
}

func TestCancelInsidePasses(t *testing.T) {
	const n = 3000
	src := fmt.Appendf(nil, "@g = global [%d x i8] [i8 1%s]\ndefine i32 @f(i32 %%v0) {\n", n, strings.Repeat(", i8 1", n-1))
	for i := range n {
		src = fmt.Appendf(src, "%%w%d = mul i32 %%v%[1]d, %%v%[1]d\n%%v%d = xor i32 %%w%[1]d, %%v0\n", i, i+1)
	}
	src = fmt.Appendf(src, "ret i32 %%v%d\n}", n)
	for _, function := range []string{"irtext.Read", ".instructions(", ".Sweep(", ".coverBlock(", "mopt.", "regalloc.", "emit."} {
		ctx := &cancelledIn{Context: t.Context(), function: function}
		if _, err := llc.Compile(ctx, src, llc.Options{Arch: "x86-64"}); !errors.Is(err, context.Canceled) {
			t.Errorf("in %s: got %v", function, err)
		}
	}
}

func TestPanicsBecomeErrors(t *testing.T) {
	src := []byte(square + "\n" + strings.Replace(square, "square", "second", 1))
	for _, name := range []string{"square", "second"} {
		o := llc.Options{Arch: "x86-64", Workers: 1, Dump: llc.Dump{Stages: []string{"built"}, Func: name, Graph: func(llc.DAG) error { panic("boom") }}}
		_, err := llc.Compile(t.Context(), src, o)
		fault, ok := errors.AsType[*llc.InternalError](err)
		if !ok || fault.Function != name || fault.Stage != "instruction selection" || fault.Message != "boom" || !strings.Contains(fault.Trace, "library_test.go") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	o := llc.Options{Arch: "x86-64", Verbose: llc.Verbose{Categories: []string{"global_init"}, Log: panickingWriter{}}}
	_, err := llc.Compile(t.Context(), []byte("@g = global i32 1"), o)
	if fault, ok := errors.AsType[*llc.InternalError](err); !ok || fault.Function != "" || fault.Stage != "writing" {
		t.Errorf("outside a function: got %v", err)
	}
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("boom") }

func TestConcurrentCalls(t *testing.T) {
	src, _ := randomir.Module(3, "f", 4)
	const calls = 3
	outputs := make([][calls][]byte, len(targets))
	var group sync.WaitGroup
	for i, tg := range targets {
		for j := range calls {
			group.Go(func() {
				var err error
				if outputs[i][j], err = llc.Compile(t.Context(), src, tg.options(modes[3], llc.Object)); err != nil {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
	for i, tg := range targets {
		alone := compile(t, src, tg.options(modes[3], llc.Object))
		if slices.ContainsFunc(outputs[i][:], func(out []byte) bool { return !bytes.Equal(out, alone) }) {
			t.Errorf("%s: the output is not that of a call by itself", tg.name)
		}
	}
}

// BenchmarkSmallFunction times a whole call, once the tables are loaded.
func BenchmarkSmallFunction(b *testing.B) {
	for _, tg := range targets {
		b.Run(tg.name, func(b *testing.B) {
			o, src := tg.options(modes[3], llc.Object), read(b, "examples/gcd.ll")
			o.Verify = false
			compile(b, src, o)
			b.ReportAllocs()
			for b.Loop() {
				compile(b, src, o)
			}
		})
	}
}
