package llc_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
)

// Workers keep their storage, so this also shows that nothing leaks from one function to the next.
func TestOutputIgnoresWorkers(t *testing.T) {
	src, _ := randomir.Module(100, "f", 40)
	forEachTarget(t, func(t *testing.T, tg target) {
		for _, o := range []llc.Options{tg.options(modes[0], llc.Assembly), tg.options(modes[3], llc.Object)} {
			o.Workers, o.Verify = 1, false
			want := compile(t, src, o)
			for _, o.Workers = range []int{2, 5, 64} {
				if !bytes.Equal(compile(t, src, o), want) {
					t.Errorf("%+v: the output is not that of one worker", o)
				}
			}
		}
	})
}

// A block that comes again is recalled, not selected, unless a report is wanted.
func TestOutputIgnoresRecalledBlocks(t *testing.T) {
	var src []byte
	for _, prefix := range []string{"a", "b", "c", "d"} {
		text, _ := randomir.Module(7, prefix, 10)
		src = append(src, bytes.ReplaceAll(text, []byte("@callee"), []byte("@callee."+prefix))...)
	}
	forEachTarget(t, func(t *testing.T, tg target) {
		for _, m := range []mode{modes[0], modes[3]} {
			o := tg.options(m, llc.Assembly)
			o.Workers = 1
			recalled := compile(t, src, o)
			if o.Report = new(llc.Report); !bytes.Equal(compile(t, src, o), recalled) {
				t.Errorf("%s: recalling blocks changes the output", m.name)
			}
		}
	})
}

func TestEarliestErrorWins(t *testing.T) {
	// The first fault is found last: in the builder, at the end of a long function.
	var src strings.Builder
	src.WriteString("define void @slow(ptr %p) {\n" + strings.Repeat("  store volatile i32 0, ptr %p\n", 5000))
	src.WriteString("  call void asm \"nop\", \"I\"(i32 99)\n  ret void\n}\n")
	for i := range 20 {
		fmt.Fprintf(&src, "define void @quick%d() {\n  rett void\n}\n", i)
	}
	for _, workers := range []int{1, 2, 16} {
		_, err := llc.Compile(t.Context(), []byte(src.String()), llc.Options{Triple: targets[0].triple, Workers: workers})
		if fault, ok := errors.AsType[*llc.Error](err); !ok || fault.Line != 5002 {
			t.Errorf("%d workers: got %v, want the error on line 5002", workers, err)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := llc.Compile(ctx, []byte("define void @f() { ret void }"), llc.Options{Triple: targets[0].triple})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// TestRefusals reads cases whose names are the messages, and in which ▸ marks the place.
func TestRefusals(t *testing.T) {
	archive := txtar.Parse(read(t, "testdata/refused.txtar"))
	forEachTarget(t, func(t *testing.T, tg target) {
		for _, c := range archive.Files {
			before, after, _ := strings.Cut(string(c.Data), "▸")
			want := fmt.Sprintf("<input>:%d:%d: error: %s", strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"), c.Name)
			for _, m := range modes {
				if _, err := llc.Compile(t.Context(), []byte(before+after), tg.options(m, llc.Object)); fmt.Sprint(err) != want {
					t.Errorf("%s:\n got %v\nwant %s", m.name, err, want)
					break
				}
			}
		}
	})
}
