package main

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	llc "github.com/llc-go/llc-go"
)

var update = flag.Bool("update", false, "rewrite what the selection tests expect")

const selectionTests = "../../testdata/"

var (
	flagsLine = regexp.MustCompile(`(?m)^flags:(.*)$`)

	// boilerplate is the directives that only the view "file" keeps.
	boilerplate = regexp.MustCompile(`(?m)^(\t\.(file|text|globl|type|size|p2align|syntax|arch\w*|fpu|cpu|arm|thumb|thumb_func|eabi_attribute|attribute|cfi_\w+|fnstart|fnend|cantunwind|v?save|pad|setfp|section\t"?\.note)\b.*)?\n`)
)

// TestSelection runs the archives that docs/testing.md describes.
func TestSelection(t *testing.T) {
	paths, err := filepath.Glob(selectionTests + "*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, selectionTests), ".txtar"), func(t *testing.T) { runArchive(t, path) })
	}
}

func runArchive(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	flags := flagsLine.FindSubmatch(archive.Comment)
	if flags == nil || len(archive.Files) < 2 {
		t.Fatal("an archive needs a line of flags, the input, and at least one view")
	}
	for i := range archive.Files[1:] {
		want := &archive.Files[1+i]
		kind, more, _ := strings.Cut(want.Name, " ")
		got := view(t, kind, string(flags[1])+" "+more, archive.Files[0].Data)
		if difference := diff.Diff("want", want.Data, "got", got); difference != nil && !*update {
			t.Errorf("%s (-update accepts this):\n%s", want.Name, difference)
		}
		want.Data = got
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func view(t *testing.T, kind, flags string, src []byte) []byte {
	c, err := parseCommand(strings.Fields(flags + " -verify-machineinstrs"))
	if err != nil {
		t.Fatal(err)
	}
	var dumps []byte
	c.options.Dump.Write = func(_ string, data []byte) error {
		dumps = append(dumps, data...)
		return nil
	}
	out, err := llc.Compile(t.Context(), src, c.options)
	if err != nil {
		t.Fatal(err)
	}
	shown := map[string][]byte{"file": out, "asm": boilerplate.ReplaceAll(out, nil), "dag": dumps}[kind]
	if len(shown) == 0 {
		t.Fatalf("the view %q is empty, or is not one of asm, file and dag", kind)
	}
	if kind != "dag" {
		checkExplained(t, src, c.options, out)
	}
	return shown
}

var explanation = regexp.MustCompile(`(?m)^\t[#@] .*\n| +[#@] [A-Za-z].*$`)

// checkExplained makes every selection test one of -explain and -verbose too, which must add only comments.
func checkExplained(t *testing.T, src []byte, o llc.Options, plain []byte) {
	o.Explain, o.Verbose = "rejected", llc.Verbose{Categories: []string{"all"}, Log: io.Discard}
	out, err := llc.Compile(t.Context(), src, o)
	if err != nil {
		t.Fatal("with -explain=rejected -verbose=all:", err)
	}
	if difference := diff.Diff("plain", explanation.ReplaceAll(plain, nil), "explained", explanation.ReplaceAll(out, nil)); difference != nil {
		t.Errorf("-explain changes the code:\n%s", difference)
	}
}

func TestManualShowsRealDump(t *testing.T) {
	const path = "../../docs/command-line.md"
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	parts := regexp.MustCompile("(?s)^(.* llc-go ([^\n]+) (examples/\\S+) -filetype=null\n\n```\n)(.*?)(```.*)").FindSubmatch(manual)
	if parts == nil {
		t.Fatal("the manual has no command that is followed by its dump")
	}
	src, err := os.ReadFile("../../" + string(parts[3]))
	if err != nil {
		t.Fatal(err)
	}
	got := view(t, "dag", string(parts[2]), src)
	if *update {
		if err := os.WriteFile(path, slices.Concat(parts[1], got, parts[5]), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if difference := diff.Diff("manual", parts[4], "got", got); difference != nil {
		t.Errorf("-update accepts this:\n%s", difference)
	}
}
