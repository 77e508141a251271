// Command llc-patterns checks, lists, measures and proves rules. docs/user-rules.md describes it.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	llc "github.com/llc-go/llc-go"
)

// subcommand defines its flags, and returns what runs with the other arguments.
type subcommand struct {
	name, arguments, summary string
	define                   func(flags *pflag.FlagSet) func(out io.Writer, args []string) error
}

var subcommands = []subcommand{
	{"check", "FILE.rules...", "check rule files as llc-go -patterns does", check},
	{"list", "[FILE.rules...]", "list the built-in rules, and those of the files", list},
	{"coverage", "FILE.ll...", "name the rules that compiling the files never applies", coverage},
	{"prove", "[FILE.rules...]", "prove the built-in rules with Z3, or else those of the files", proveRules},
}

func main() {
	err := run(os.Stdout, os.Args[1:])
	if fault, ok := errors.AsType[*llc.Error](err); ok {
		fmt.Fprintln(os.Stderr, fault)
	} else if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "llc-patterns: error:", err)
	}
	if err != nil {
		os.Exit(1)
	}
}

func run(out io.Writer, args []string) error {
	if len(args) == 0 {
		return errors.New("no subcommand; -help lists them")
	}
	i := slices.IndexFunc(subcommands, func(s subcommand) bool { return s.name == args[0] })
	if slices.Contains([]string{"help", "h"}, strings.TrimLeft(args[0], "-")) {
		return usage(out, subcommands...)
	} else if i < 0 {
		return fmt.Errorf("unknown subcommand %q; -help lists them", args[0])
	}
	flags := pflag.NewFlagSet(args[0], pflag.ContinueOnError)
	flags.Usage = func() {}
	do := subcommands[i].define(flags)
	if err := flags.Parse(withTwoDashes(flags, args[1:])); errors.Is(err, pflag.ErrHelp) {
		return usage(out, subcommands[i])
	} else if err != nil {
		return err
	}
	return do(out, flags.Args())
}

// withTwoDashes lets flags take one dash, as llc-go's do. To pflag that starts a run of short flags.
func withTwoDashes(flags *pflag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if word := strings.TrimLeft(args[i], "-"); word != args[i] && len(word) > 1 {
			args[i] = "--" + word
			if flag := flags.Lookup(word); flag != nil && flag.NoOptDefVal == "" {
				i++ // its value, which may start with a dash
			}
		}
	}
	return args
}

func usage(out io.Writer, of ...subcommand) error {
	var text strings.Builder
	for _, s := range of {
		flags := pflag.NewFlagSet(s.name, pflag.ContinueOnError)
		s.define(flags)
		fmt.Fprintf(&text, "llc-patterns %s [flags] %s\n    %s\n%s\n", s.name, s.arguments, s.summary, strings.ReplaceAll(flags.FlagUsages(), "--", "-"))
	}
	_, err := io.WriteString(out, text.String())
	return err
}
