package main

import (
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	llc "github.com/llc-go/llc-go"
)

func TestForeignFlags(t *testing.T) {
	c, err := parseCommand(strings.Fields("-asm-verbose=false -f --x86-asm-syntax att a.ll -regalloc=fast -dwarf-version 4 -o -f -addrsig"))
	if err != nil || c.output != "-f" || !reflect.DeepEqual(c.options, llc.Options{Name: "a.ll", DWARFVersion: 4}) {
		t.Errorf("got %+v, %v", c, err)
	}
	for line, want := range map[string]string{
		"-x86-asm-syntax=intel": "-x86-asm-syntax=intel is not supported",
		"-tailcallopt":          "-tailcallopt is not supported",
		"-asm-verbose=loud":     `"loud"`,
		"-regalloc":             "needs an argument",
	} {
		if _, err := parseCommand([]string{line}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestManualListsForeignFlags(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, flag := range foreignFlags {
		if !strings.Contains(string(manual), "| `-"+strings.ReplaceAll(flag.names, " ", "`, `-")+"` |") {
			t.Errorf("%s is missing", flag.names)
		}
	}
}

func TestVersion(t *testing.T) {
	info := &debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}, Settings: []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "abc"}}}
	if got, want := version(info), "llc-go version v1.2.3, commit abc\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
