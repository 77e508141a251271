// Command gentables checks the built-in rules and writes their tables. go generate runs
// it at the module's root. With arguments, it does only those packages.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/llc-go/llc-go/internal/rulefiles"
	"github.com/llc-go/llc-go/internal/rulegen"
)

func main() {
	dirs := os.Args[1:]
	if len(dirs) == 0 {
		dirs = slices.Sorted(maps.Keys(rulefiles.Sources))
	}
	for _, dir := range dirs {
		if err := generate(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

func generate(dir string) error {
	files, err := rulegen.Generate(".", dir)
	if err != nil {
		return err
	}
	for path, data := range files {
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
