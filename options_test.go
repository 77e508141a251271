package llc

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestOptionErrors(t *testing.T) {
	const src = `target triple = "riscv64"
define void @f() { ret void }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"target-abi", !"lp64"}`
	write, all := func(string, []byte) error { return nil }, []string{"all"}
	for _, o := range []Options{{}, {Level: O0, FloatABI: "hard", Dump: Dump{Stages: []string{"all", "built"}, Format: "dot", Write: write}}} {
		if _, err := Compile(t.Context(), []byte(src), o); err != nil {
			t.Errorf("%+v: %v", o, err)
		}
	}
	for _, test := range []struct {
		field, message string
		Options
	}{
		{"Level", "Level 2", Options{Level: 2}},
		{"FileType", "FileType 3", Options{FileType: 3}},
		{"FramePointer", "FramePointer 4", Options{FramePointer: 4}},
		{"DWARFVersion", "version 6", Options{DWARFVersion: 6}},
		{"Workers", "workers, -1", Options{Workers: -1}},
		{"FloatABI", `"firm"`, Options{FloatABI: "firm"}},
		{"Explain", `"why"`, Options{Explain: "why"}},
		{"Verbose.Log", "needs a Log", Options{Verbose: Verbose{Categories: all}}},
		{"Verbose.Categories", `"loud"`, Options{Verbose: Verbose{Categories: []string{"loud"}, Log: io.Discard}}},
		{"Verbose.Focus", `"g"`, Options{Verbose: Verbose{Focus: []string{"g"}}}},
		{"Dump.Stages", `"baked"`, Options{Dump: Dump{Stages: []string{"baked"}, Write: write}}},
		{"Dump.Format", `"png"`, Options{Dump: Dump{Format: "png"}}},
		{"Dump.Write", "Write", Options{Dump: Dump{Stages: all}}},
		{"Dump.Layout", "Layout", Options{Dump: Dump{Stages: all, Format: "svg", Write: write}}},
		{"Dump.Func", `"g"`, Options{Dump: Dump{Func: "g"}}},
		{"Dump.Block", `"exit"`, Options{Dump: Dump{Stages: all, Block: "exit", Write: write}}},
		{"", `"z80"`, Options{Triple: "z80"}},
		{"", `"rockit"`, Options{CPU: "rockit"}},
		{"", `"zzz"`, Options{Features: "+zzz"}},
		{"", `"zzz"`, Options{Features: "+zzz", Patterns: []RuleFile{{Text: []byte("format 1")}}}},
		{"", `"large"`, Options{CodeModel: "large"}},
		{"", `the module is for "lp64"`, Options{Features: "+d", TargetABI: "lp64d"}},
	} {
		_, err := Compile(t.Context(), []byte(src), test.Options)
		if fault, ok := errors.AsType[*OptionError](err); !ok || fault.Field != test.field || !strings.Contains(err.Error(), test.message) {
			t.Errorf("got %#v, want an OptionError for %q with %s", err, test.field, test.message)
		}
	}
}
