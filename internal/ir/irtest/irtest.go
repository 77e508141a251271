// Package irtest runs the cases that test the reader and the verifier.
//
// A file of cases is a txtar archive. Each member is a module, unless the archive's
// comment has a line "{case}": then the comment is the module, and the member stands
// in that line's place. A member with a fault has the mark ▸ at the fault's place,
// and the message as its name.
package irtest

import (
	"bytes"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irtext"
	"github.com/llc-go/llc-go/internal/irverify"
	"github.com/llc-go/llc-go/internal/testtool"
)

const mark = "▸"

// The layouts of a 64-bit and a 32-bit target.
var (
	X86 = ir.Layout{PointerSize: 8, MaxIntAlign: 16, FP128Align: 16, Segments: true}
	ARM = ir.Layout{PointerSize: 4, MaxIntAlign: 8, MaxVectorAlign: 8, FP128Align: 16}
)

// Read reads a module for ARM if its triple says so, and otherwise for x86-64.
func Read(src []byte) (*irtext.Source, error) {
	return irtext.Read(src, func(triple string) (ir.Layout, error) {
		if strings.HasPrefix(triple, "arm") {
			return ARM, nil
		}
		return X86, nil
	}, nil)
}

// Load reads and verifies a module, and shows each function to visit.
func Load(src []byte, visit func(*ir.Func)) (*ir.Module, error) {
	source, err := Read(src)
	if err != nil {
		return nil, err
	}
	parser, verifier := source.NewParser(), irverify.Verifier{}
	for i := range source.Bodies {
		f, err := parser.Parse(i)
		if err != nil {
			return nil, err
		}
		if err := verifier.Check(f); err != nil {
			return nil, err
		}
		visit(f)
	}
	return source.Module, nil
}

// Case is a module, and the fault in it if it has one.
type Case struct {
	Name  string
	Text  []byte
	Fault *ir.Error
}

// NewCase takes the mark, if there is one, out of text.
func NewCase(name, text string) Case {
	before, after, marked := strings.Cut(text, mark)
	c := Case{Name: name, Text: []byte(before + after)}
	if marked {
		c.Fault = &ir.Error{Pos: ir.Pos(len(before)), Message: name}
	}
	return c
}

// Cases returns the cases in the archives that match a pattern.
func Cases(t testing.TB, pattern string) (cases []Case) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		before, after, framed := strings.Cut(string(archive.Comment), "{case}\n")
		if !framed {
			before = ""
		}
		for _, member := range archive.Files {
			cases = append(cases, NewCase(member.Name, before+string(member.Data)+after))
		}
	}
	return cases
}

// Check fails the test unless the module loads, or gives its fault at its place.
func (c Case) Check(t testing.TB) {
	t.Helper()
	_, err := Load(c.Text, func(*ir.Func) {})
	var got *ir.Error
	switch {
	case err == nil && c.Fault == nil:
	case !errors.As(err, &got):
		t.Errorf("%s: got the error %v in\n%.2000s", c.Name, err, c.Text)
	case c.Fault == nil || *got != *c.Fault:
		_, column, line := irtext.Locate(c.Text, got.Pos)
		t.Errorf("%s:\n\tgot %q at\n\t%.200s%s%.200s", c.Name, got.Message, line[:column-1], mark, line[column-1:])
	}
}

// Run checks every case that matches a pattern. So that no case rests on a wrong
// idea of the language, it also asks LLVM whether each is valid.
func Run(t *testing.T, pattern string, valid bool) {
	t.Helper()
	cases := Cases(t, pattern)
	for _, c := range cases {
		c.Check(t)
	}
	t.Run("LLVM agrees", func(t *testing.T) {
		assembler := testtool.Need(t, "llvm-as-22", "llvm-22")
		for _, c := range cases {
			command := exec.Command(assembler, "-disable-output")
			command.Stdin = bytes.NewReader(c.Text)
			if said, err := command.CombinedOutput(); (err == nil) != valid {
				t.Errorf("%s: llvm-as gives the error %v\n%s%s", c.Name, err, said, c.Text)
			}
		}
	})
}
