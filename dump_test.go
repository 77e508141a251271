package llc_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/internal/randomir"
	"github.com/llc-go/llc-go/internal/testtool"
)

// dumps returns the output, and the dumps by name.
func dumps(t *testing.T, src string, o llc.Options, d llc.Dump) ([]byte, map[string]string) {
	t.Helper()
	files := map[string]string{}
	d.Write = func(name string, data []byte) error {
		if _, exists := files[name]; exists {
			t.Errorf("%s is written twice", name)
		}
		files[name] = string(data)
		return nil
	}
	o.Dump = d
	return compile(t, []byte(src), o), files
}

var plain = llc.Options{Triple: targets[0].triple, FileType: llc.Object}

func TestDumpsRepeatAndChangeNothing(t *testing.T) {
	src, _ := randomir.Module(101, "f", 5)
	forEachTarget(t, func(t *testing.T, tg target) {
		for format, m := range map[string]mode{"text": modes[0], "dot": modes[3]} {
			o, d := tg.options(m, llc.Object), llc.Dump{Stages: []string{"all"}, Format: format}
			out, first := dumps(t, string(src), o, d)
			o.Workers = 8
			if _, second := dumps(t, string(src), o, d); len(first) < 25 || !maps.Equal(first, second) {
				t.Errorf("%s: the %d dumps are too few, or do not repeat", format, len(first))
			}
			if !bytes.Equal(out, compile(t, src, o)) {
				t.Errorf("%s: dumping changed the code", format)
			}
		}
	})
}

const twoFunctions = `
define i32 @f(i32 %x, ptr %p) {
  %twice = add i32 %x, %x
  store i32 %twice, ptr %p
  %small = icmp ult i32 %x, 9
  br i1 %small, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 %x
}
define void @g() {
  ret void
}`

func TestDumpFileNames(t *testing.T) {
	for want, d := range map[string]llc.Dump{
		"f.b0.3-legalized.dot f.b1.3-legalized.dot f.b2.3-legalized.dot g.b0.3-legalized.dot": {Stages: []string{"legalized"}, Format: "dot"},
		"g.b0.1-built.txt g.b0.5-scheduled.txt":                                               {Stages: []string{"scheduled", "built", "built"}, Func: "g"},
	} {
		_, files := dumps(t, twoFunctions, plain, d)
		if got := strings.Join(slices.Sorted(maps.Keys(files)), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDOTEdges(t *testing.T) {
	_, files := dumps(t, twoFunctions, plain, llc.Dump{Stages: []string{"all"}, Format: "dot"})
	built, selected := files["f.b0.1-built.dot"], files["f.b0.4-selected.dot"]
	sum := regexp.MustCompile(`i32 = add t\d+, t\d+\\l.*\n\t(t\d+ -> t\d+) \[label="0"];\n\t(t\d+ -> t\d+) \[label="1"];`).FindStringSubmatch(built)
	if sum == nil || sum[1] != sum[2] {
		t.Errorf("add x, x does not have two edges to x:\n%s", built)
	}
	if strings.Count(built, "style=dashed") != 2 || strings.Count(selected, "color=red") != 1 {
		t.Errorf("want a chain for the store and the branch, and once selected an edge for flags:\n%s%s", built, selected)
	}
}

// Each name is as IR spells it, and Graphviz must show just that.
var oddNames = []string{`"../up"`, `"a\22b\5CN\0A"`, `"&amp;<b>{x|y}"`, `"\FF\1B[2J"`, `-rf`, `"a b"`, `"a%20b"`, `0`}

func oddModule(names []string) (src string) {
	for _, name := range names {
		src += fmt.Sprintf("define ptr @%s() {\n%[1]s:\n  ret ptr @%[1]s\n}\n", name)
	}
	return src
}

func TestOddNamesInFileNames(t *testing.T) {
	long := strings.Repeat("n", 300)
	names := append([]string{`"0"`, long + "1", long + "2"}, oddNames...)
	_, files := dumps(t, oddModule(names), plain, llc.Dump{Stages: []string{"scheduled"}})
	if len(files) != len(names) {
		t.Errorf("%d files for %d functions", len(files), len(names))
	}
	safe, printable := regexp.MustCompile(`^[\w%@][\w%+.-]{1,254}$`), regexp.MustCompile(`^[ -~\n]+$`)
	for name, text := range files {
		if !safe.MatchString(name) || !printable.MatchString(text) {
			t.Errorf("%q is not safe, or has a control character in %q", name, text)
		}
	}
}

func TestOddNamesStayTextInGraphviz(t *testing.T) {
	t.Parallel()
	dot := testtool.Need(t, "dot", "graphviz")
	for _, name := range oddNames {
		_, files := dumps(t, oddModule([]string{name}), plain, llc.Dump{Stages: []string{"selected"}, Format: "dot"})
		var svg struct {
			Title []string `xml:"g>text"`
			Lines []string `xml:"g>g>text"`
		}
		source := strings.Join(slices.Collect(maps.Values(files)), "")
		if err := xml.Unmarshal(run(t, dot, "-Tsvg", save(t, "dump.dot", []byte(source))), &svg); err != nil {
			t.Fatal(err)
		}
		if want := []string{fmt.Sprintf("selected DAG of @%s, block b0 (%%%[1]s)", name)}; !reflect.DeepEqual(svg.Title, want) {
			t.Errorf("got the title %q, want %q", svg.Title, want)
		}
		if !strings.Contains(strings.Join(svg.Lines, "\n"), "@"+name) {
			t.Errorf("no node names @%s: %q", name, svg.Lines)
		}
	}
}

func TestDumpErrors(t *testing.T) {
	full, calls, o := errors.New("the disk is full"), 0, plain
	o.Dump = llc.Dump{Stages: []string{"all"}, Write: func(string, []byte) error { calls++; return full }}
	if _, err := llc.Compile(t.Context(), []byte(twoFunctions), o); !errors.Is(err, full) || calls != 1 {
		t.Errorf("got %v after %d calls, want the writer's error after one", err, calls)
	}
	o.Dump.Func = "h"
	if _, err := llc.Compile(t.Context(), []byte(twoFunctions), o); err == nil || !strings.Contains(err.Error(), `"h", is not defined`) {
		t.Errorf("got %v for a function that does not exist", err)
	}
}
