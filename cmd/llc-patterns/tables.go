package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	llc "github.com/llc-go/llc-go"
	"github.com/llc-go/llc-go/dag/combine"
	"github.com/llc-go/llc-go/dag/legalize"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/patterns"
)

// target is a value of -target: an architecture, with the name of the table that serves it.
type target struct{ table, triple string }

var targets = map[string]target{
	"arm": {"arm", "armv7"}, "thumb2": {"arm", "thumbv7"}, "x86-64": {"x86", "x86_64"}, "riscv32": {"riscv", "riscv32"}, "riscv64": {"riscv", "riscv64"},
}

// shared is the -target for the rules that serve all.
const shared = "shared"

func targetNames() string { return strings.Join(slices.Sorted(maps.Keys(targets)), ", ") }

func readRuleFiles(names []string) (files []llc.RuleFile, err error) {
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, llc.RuleFile{Name: name, Text: text})
	}
	return files, nil
}

// extend returns a built-in table with a user's files, if there are any.
func extend(t *table.Table, files []llc.RuleFile) (*table.Table, error) {
	if len(files) == 0 {
		return t, nil
	}
	x, err := isel.Extend(t, nil, textsOf(files))
	return x.Table, err
}

func textsOf(files []llc.RuleFile) (texts []patterns.File) {
	for _, f := range files {
		texts = append(texts, patterns.File{Name: f.Name, Text: string(f.Text)})
	}
	return texts
}

// load returns the tables that a -target names, or all for "", with the user's files added to a target's.
func load(name string, paths []string) ([]*table.Table, error) {
	tg, known := targets[name]
	switch {
	case !known && len(paths) > 0:
		return nil, errors.New("rule files need the target that they are for: -target=" + strings.ReplaceAll(targetNames(), ", ", "|"))
	case name == shared:
		return sharedTables(), nil
	case name == "":
		tables := isel.Tables()
		all := sharedTables()
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			all = append(all, tables[name])
		}
		return all, nil
	case !known:
		return nil, fmt.Errorf("unknown target %q: want %s or %s", name, targetNames(), shared)
	}
	files, err := readRuleFiles(paths)
	if err != nil {
		return nil, err
	}
	// Only the compiler knows a target's registers, so it is the judge of the files.
	_, fault := llc.Compile(context.Background(), nil, llc.Options{Triple: tg.triple, Patterns: files, FileType: llc.Null})
	t, err := extend(isel.Tables()[tg.table], files)
	return []*table.Table{t}, cmp.Or(fault, err)
}

func sharedTables() []*table.Table { return []*table.Table{combine.Rules(), legalize.Rules()} }
