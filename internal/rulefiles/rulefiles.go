// Package rulefiles knows which rule files make up each built-in table.
// Their order matters: a name is declared before its use, and of two rules that rank alike the first wins.
package rulefiles

import (
	"io/fs"
	"strings"

	"github.com/llc-go/llc-go/patterns"
)

// Sources lists, for each package that has a table, its rule files in order. Paths are from the module's root.
var Sources = map[string][]string{
	"dag/combine":  {"dag/combine/*.rules"},
	"dag/legalize": {"dag/legalize/*.rules"},
	"isel/arm": {
		"isel/arm/operands.rules", "isel/arm/insts*.rules", "isel/thumb2/insts.rules", "isel/thumb2/encode*.rules",
		"isel/arm/select*.rules", "isel/thumb2/select.rules",
	},
	"isel/riscv": {"isel/riscv/operands.rules", "isel/riscv/insts*.rules", "isel/riscv/select*.rules"},
	"isel/x86":   {"isel/x86/operands.rules", "isel/x86/insts*.rules", "isel/x86/select*.rules"},
}

// Read returns the rule files of the package in dir. folder holds what the module has at the prefix.
func Read(folder fs.FS, prefix, dir string) ([]patterns.File, error) {
	var files []patterns.File
	for _, pattern := range Sources[dir] {
		paths, err := fs.Glob(folder, strings.TrimPrefix(pattern, prefix))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			text, err := fs.ReadFile(folder, path)
			if err != nil {
				return nil, err
			}
			files = append(files, patterns.File{Name: prefix + path, Text: string(text)})
		}
	}
	return files, nil
}
