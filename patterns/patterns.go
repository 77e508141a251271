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
// before it declare. An error starts with the file and line of the fault.
func Build(files ...File) (t *table.Table, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *fault:
			t, err = nil, r
		default:
			panic(r)
		}
	}()
	b := newBuilder()
	for _, f := range files {
		b.file(f)
	}
	b.resolveFlagForms()
	b.rank()
	return b.Table, nil
}

// position is a line of a rule file.
type position struct {
	file string
	line int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// fail gives up on the build.
func (p position) fail(format string, args ...any) { panic(&fault{p, fmt.Sprintf(format, args...)}) }

type fault struct {
	at      position
	message string
}

func (f *fault) Error() string { return f.at.String() + ": " + f.message }
