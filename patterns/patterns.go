// Package patterns reads the language in which instructions, selection rules, combines
// and expansions are written, compiles it to a table, and matches that table against a
// DAG. docs/rules.md describes the language.
package patterns

import (
	"fmt"

	"github.com/llc-go/llc-go/internal/table"
)

// formatVersion is the version of the language, which each file states first.
const formatVersion = 1

// File is a rule file.
type File struct {
	Name string
	Text string
}

// Build checks rule files and compiles them to one table. A file may use what those
// before it declare. A fault is an *Error.
func Build(files ...File) (*table.Table, error) { return Extend(files, nil, nil) }

// Extend is Build for the files of a built-in table and then a user's. What the built-in files declare keeps its number.
// hasRegister, if it is not nil, tells whether a class has the register in which one of the user's records fixes an operand.
func Extend(builtIn, user []File, hasRegister func(class uint8, name string) bool) (t *table.Table, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			t, err = nil, r
		default:
			panic(r)
		}
	}()
	b := newBuilder()
	for _, f := range builtIn {
		b.file(f)
	}
	b.user = &userFiles{int32(len(b.Rules)), hasRegister}
	for _, f := range user {
		b.file(f)
	}
	b.resolveFlagForms()
	b.rank()
	return b.Table, nil
}

// position is a place in a rule file.
type position struct {
	file         string
	line, column int
}

// String leaves out the column, as a table does.
func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// fail gives up on the build.
func (p position) fail(format string, args ...any) {
	panic(&Error{p.file, p.line, p.column, fmt.Sprintf(format, args...)})
}

// Error is a fault in a rule file.
type Error struct {
	File         string
	Line, Column int // from 1; a column is a byte
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}
