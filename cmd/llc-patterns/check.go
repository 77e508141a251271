package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/llc-go/llc-go/isel"
)

func check(flags *pflag.FlagSet) func(io.Writer, []string) error {
	name := flags.String("target", "", "the `TARGET` that the files add to: "+targetNames())
	return func(out io.Writer, paths []string) error {
		if len(paths) == 0 {
			return errors.New("no file to check")
		}
		tables, err := load(*name, paths)
		if err != nil {
			return err
		}
		t, base := tables[0], isel.Tables()[targets[*name].table]
		var notes string
		for i, rule := range t.AllRules {
			if int(i) < len(base.Rules) && rule.Variants.Len == 0 {
				notes += fmt.Sprintf("%s: note: a rule of these files replaces %s\n", rule.Position, rule.Name)
			}
		}
		_, err = fmt.Fprintf(out, "%sok: instructions: %d, rules: %d\n", notes, len(t.Insts)-len(base.Insts), len(t.Rules)-len(base.Rules))
		return err
	}
}
