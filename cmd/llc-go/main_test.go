package main

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	llc "github.com/llc-go/llc-go"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"llc-go": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata"})
}

func TestFlagsReachOptions(t *testing.T) {
	for line, want := range map[string]llc.Options{
		"":                                {},
		"-O0":                             {Level: llc.O0},
		"-O=1":                            {Level: llc.O1},
		"-O 3":                            {Level: llc.O3},
		"-O0 --O2":                        {Level: llc.O2},
		"-mtriple a --march=b --mcpu c":   {Triple: "a", Arch: "b", CPU: "c"},
		"-mattr -a -mattr= -mattr=+b,-c":  {Features: "-a,+b,-c"},
		"-mcpu -O0 -mattr -- -O1":         {CPU: "-O0", Features: "--", Level: llc.O1},
		"-float-abi=hard -target-abi abi": {FloatABI: "hard", TargetABI: "abi"},
		"-relocation-model pic":           {PIC: true},
		"-filetype=obj -workers 3":        {FileType: llc.Object, Workers: 3},
		"-frame-pointer=non-leaf":         {FramePointer: llc.FramePointerNonLeaf},
		"-function-sections -O0":          {FunctionSections: true, Level: llc.O0},
		"-verify-machineinstrs -stats":    {Verify: true, Report: &llc.Report{}},

		"-function-sections=false -data-sections":                         {DataSections: true},
		"-dump-dag=built,selected -dump-format dot -dump-func=f":          {Dump: llc.Dump{Stages: []string{"built", "selected"}, Format: "dot", Func: "f"}},
		"-relocation-model=pic -relocation-model=static -filetype=null -": {FileType: llc.Null},
	} {
		want.Name = "<stdin>"
		if c, err := parseCommand(strings.Fields(line)); err != nil {
			t.Errorf("%s: %v", line, err)
		} else if !reflect.DeepEqual(c.options, want) {
			t.Errorf("%s: got %+v, want %+v", line, c.options, want)
		}
	}
}

func TestOutputNames(t *testing.T) {
	for line, want := range map[string]string{
		"":                   "-",
		"-filetype=obj -":    "-",
		"d.ll/a.b.ll":        "d.ll/a.b.s",
		"a.bc -filetype=obj": "a.o",
		"a.txt":              "a.txt.s",
		"-- -O0.ll":          "-O0.s",
		"a.ll -o -x":         "-x",
		"-o=b a.ll":          "b",
	} {
		if c, err := parseCommand(strings.Fields(line)); err != nil {
			t.Errorf("%s: %v", line, err)
		} else if c.output != want {
			t.Errorf("%s: got %q, want %q", line, c.output, want)
		}
	}
}

func TestManualListsEveryFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command-line.md")
	if err != nil {
		t.Fatal(err)
	}
	var c command
	c.defineFlags()
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(string(manual), "| `-"+flag.Name) {
			t.Errorf("-%s is missing", flag.Name)
		}
	})
}

func TestDescribeError(t *testing.T) {
	a, space := func(n int) string { return strings.Repeat("a", n) }, func(n int) string { return strings.Repeat(" ", n) }
	for _, c := range []struct {
		source string
		column int
		want   string
	}{
		{"", 1, ""},
		{"\té x", 5, "\té x\n\t  ^\n"},
		{"ab", 9, "ab\n  ^\n"},
		{"\x1b[2J\xff\u202ex", 9, "\ufffd[2J\ufffd\ufffdx\n      ^\n"},
		{"x" + a(999), 1, "x" + a(159) + "...\n^\n"},
		{a(999) + "x", 1000, "..." + a(159) + "x\n" + space(162) + "^\n"},
		{a(500) + "é" + a(79) + "x" + a(78) + "é" + a(500), 582, "...é" + a(79) + "x" + a(78) + "...\n" + space(83) + "^\n"},
	} {
		got := describeError(&llc.Error{File: "f", Line: 1, Column: c.column, Message: "two\rlines", Source: c.source})
		if first, rest, _ := strings.Cut(got, "\n"); !strings.HasSuffix(first, ": error: two\ufffdlines") || rest != c.want {
			t.Errorf("%q at %d: got\n%swant\n%s", c.source, c.column, got, c.want)
		}
	}
	if got, want := describeError(errors.New("bad\a")), "llc-go: error: bad\ufffd\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDescribePasses(t *testing.T) {
	got := describePasses([]llc.Pass{{Name: "read", Duration: time.Millisecond / 2}, {Name: "write", Duration: 3 * time.Millisecond / 2}})
	if want := "     0.500 ms  25.0%  read\n     1.500 ms  75.0%  write\n     2.000 ms 100.0%  total\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDumpsStayInTheirFolder(t *testing.T) {
	dir := t.TempDir()
	write := dumpWriter(dir + "/new")
	if err := write("../stray", nil); err == nil {
		t.Error("wrote outside the folder")
	}
	if err := write("f.dot", []byte("dump")); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(dir + "/new/f.dot"); string(got) != "dump" {
		t.Errorf("got %q, %v", got, err)
	}
}
