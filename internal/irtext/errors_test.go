package irtext_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/ir/irtest"
	"github.com/llc-go/llc-go/internal/irtext"
)

func TestInvalid(t *testing.T) { irtest.Run(t, "testdata/invalid/*.txtar", false) }

func TestRefused(t *testing.T) { irtest.Run(t, "testdata/refused/*.txtar", true) }

func TestValid(t *testing.T) { irtest.Run(t, "testdata/valid/*.txtar", true) }

func TestOtherKindsOfFile(t *testing.T) {
	for text, message := range map[string]string{
		"▸\x7FELF\x02\x01":        "this is an ELF file, not LLVM IR",
		"▸\xFF\xFE;\x00":          "this file is in UTF-16; save it as UTF-8",
		"@caf▸\xE9 = global i8 0": "unexpected byte 0xE9",
	} {
		irtest.NewCase(message, text).Check(t)
	}
}

// Each limit is tried from both sides.
func TestLimits(t *testing.T) {
	nest := func(n int, opening, core, closing string) string {
		return strings.Repeat(opening, n) + core + strings.Repeat(closing, n)
	}
	chain := func(n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("%%t%d = type { %%t%d }\n", i+1, i)
		}
		return "%t0 = type i8\n" + text
	}
	for _, c := range []struct{ message, within, past string }{
		{"this is nested past the limit of 256 levels",
			"%t = type " + nest(256, "{", "i8", "}"), "%t = type " + nest(256, "{", "▸{i8}", "}")},
		{"this is nested past the limit of 256 levels",
			"@g = global i8 " + nest(256, "xor (i8 1, i8 ", "1", ")"), "@g = global i8 " + nest(256, "xor (i8 1, i8 ", "▸xor (i8 1, i8 1)", ")")},
		{"this type is nested past the limit of 256 levels", chain(256), chain(256) + "%u = type ▸{ %t256 }"},
		{"this number is past the limit of 10000 digits",
			"@g = global i128 " + strings.Repeat("9", 10000), "@g = global i128 ▸" + strings.Repeat("9", 10001)},
		{"this number is past the limit of 18 digits",
			"@" + strings.Repeat("9", 18) + " = global i8 0", "▸@" + strings.Repeat("9", 19) + " = global i8 0"},
		{"this alignment is past the limit of 2^32", "@g = global i8 0, align 4294967296", "@g = global i8 0, align ▸8589934592"},
		{"this type is past the limit of 2^56 bytes",
			"@g = global [72057594037927936 x i8] zeroinitializer", "@g = global ▸[72057594037927937 x i8] zeroinitializer"},
	} {
		irtest.NewCase("within: "+c.message, c.within).Check(t)
		irtest.NewCase(c.message, c.past).Check(t)
	}
}

func TestLocate(t *testing.T) {
	for text, want := range map[string]string{
		"▸":              "1:1 ",
		"ab\nc▸d\ne":     "2:2 cd",
		"ab\r\nc▸d\r\ne": "2:2 cd",
		"ab\r\r▸cd\re":   "3:1 cd",
		"\uFEFFa▸b":      "1:2 ab",
		"é▸b":            "1:3 éb",
		"ab\ncd▸":        "2:3 cd",
	} {
		c := irtest.NewCase("", text)
		line, column, source := irtext.Locate(c.Text, c.Fault.Pos)
		if got := fmt.Sprintf("%d:%d %s", line, column, source); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLayoutErrorIsPassedOn(t *testing.T) {
	unknown := errors.New("unknown target")
	_, err := irtext.Read([]byte(`@g = global i8 0 target triple = "z80"`), func(triple string) (ir.Layout, error) {
		return ir.Layout{}, fmt.Errorf("%w %s", unknown, triple)
	}, nil)
	if !errors.Is(err, unknown) || err.Error() != "unknown target z80" {
		t.Errorf("got %v", err)
	}
}
