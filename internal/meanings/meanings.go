// Package meanings says what the instructions do that no pattern can describe, in rule files that the compiler never loads.
// Its tests check each target's records against the world: a meaning by running the instruction, and an encoding by
// assembling its text with llvm-mc. docs/proofs.md says what they cover, and what a new target must add.
package meanings

import (
	"embed"
	"io/fs"
	"path"

	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/patterns"
)

//go:embed *.rules
var files embed.FS

// Extend returns a target's built-in table with all its meanings, and then a user's files.
func Extend(base *table.Table, user ...patterns.File) (*table.Table, error) {
	target := path.Base(path.Dir(base.Insts[0].Position))
	names, err := fs.Glob(files, target+"*.rules")
	if err != nil {
		return nil, err
	}
	var all []patterns.File
	for _, name := range append([]string{"shared.rules"}, names...) {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		all = append(all, patterns.File{Name: "internal/meanings/" + name, Text: string(text)})
	}
	x, err := isel.Extend(base, nil, append(all, user...))
	return x.Table, err
}
