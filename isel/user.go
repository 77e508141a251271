package isel

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/rulefiles"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// A user's rules rank among the built-in ones and use their names, so a table is built from the text of both.
//
//go:embed */*.rules */rules.bin
var builtIn embed.FS

// Tables returns the built-in table of each target, by the name of its package.
func Tables() map[string]*table.Table {
	tables := map[string]*table.Table{}
	names, _ := fs.Glob(builtIn, "*/rules.bin")
	for _, name := range names {
		data, _ := builtIn.ReadFile(name)
		tables[path.Dir(name)] = table.Load(string(data))
	}
	return tables
}

// Extension is a built-in table with a user's files added.
type Extension struct {
	Base, Table *table.Table
}

// Extend adds a user's files to a built-in table. registers, which may be nil, are its target's.
func Extend(base *table.Table, registers *mir.RegFile, files []patterns.File) (Extension, error) {
	own, err := rulefiles.Read(builtIn, "isel/", path.Dir(base.Insts[0].Position))
	if err != nil {
		return Extension{}, err
	}
	t, err := patterns.Extend(own, files, func(class uint8, name string) bool {
		return registers == nil || slices.ContainsFunc(registers.Classes[class].Order, func(r mir.Reg) bool { return registers.Regs[r].Name == name })
	})
	return Extension{base, t}, err
}

// Declares reports whether a word of -mattr names a feature of the user's.
func (x Extension) Declares(word string) bool {
	return x.features(map[string]bool{strings.TrimLeft(word, "+-"): true}) != 0
}

func (x Extension) features(on map[string]bool) table.Features {
	return TableFeatures(x.Table, on) &^ (1<<len(x.Base.Features) - 1)
}

// Use makes the family select with an extended table. The user's features are
// turned on and off by a function's attribute, and then by the list given here.
func (f *Family) Use(x Extension, features string) {
	newTarget := f.NewTarget
	f.NewTarget = func(sig *ir.Signature) (*Target, error) {
		t, err := newTarget(sig)
		if err != nil {
			return nil, err
		}
		on := map[string]bool{}
		for word := range strings.SplitSeq(sig.Features+","+features, ",") {
			name, off := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
			on[name] = !off
		}
		// A target may have changed the roles in its records to suit the processor.
		own := *x.Table
		own.Operands = slices.Concat(t.Table.Operands, own.Operands[len(t.Table.Operands):])
		t.Table, t.Features, t.userRules = &own, t.Features|x.features(on), len(x.Table.Rules)-len(x.Base.Rules)
		return t, nil
	}
}
