// Command llc-go compiles LLVM IR to assembly or to an ELF object. Its flags are
// spelled as llc's are; docs/command-line.md describes them.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	llc "github.com/llc-go/llc-go"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprint(os.Stderr, describeError(err))
		os.Exit(1)
	}
}

func run(args []string) error {
	c, err := parseCommand(args)
	switch {
	case err != nil:
		return err
	case c.help:
		return writeOutput(standardStream, []byte(c.usage()))
	case c.version:
		info, _ := debug.ReadBuildInfo()
		return writeOutput(standardStream, []byte(version(cmp.Or(info, new(debug.BuildInfo)))))
	case c.options.CPU == "help", c.options.Features == "help":
		names, err := llc.Compile(context.Background(), nil, c.options)
		if err != nil {
			return err
		}
		return writeOutput(standardStream, names)
	}
	var src []byte
	if c.input == standardStream {
		src, err = io.ReadAll(os.Stdin)
	} else {
		src, err = readInput(c.input)
	}
	if err != nil {
		return err
	}
	prepareHeap(len(src))
	for _, name := range c.patterns {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		c.options.Patterns = append(c.options.Patterns, llc.RuleFile{Name: name, Text: text})
	}
	c.options.Dump.Write, c.options.Dump.Layout, c.options.Verbose.Log = dumpWriter(c.dumpDir), layOut, os.Stderr
	out, err := llc.Compile(context.Background(), src, c.options)
	if fault, ok := errors.AsType[*llc.InternalError](err); ok && c.printTrace {
		fmt.Fprint(os.Stderr, fault.Trace)
	}
	if err != nil {
		return err
	}
	if c.options.FileType != llc.Null {
		if err := writeOutput(c.output, out); err != nil {
			return err
		}
	}
	if c.timePasses {
		fmt.Fprint(os.Stderr, describePasses(c.options.Report.Passes))
	}
	if c.stats {
		fmt.Fprint(os.Stderr, describeCounters(c.options.Report.Counters))
	}
	return nil
}

// version names the module's version and, if it was built in a checkout, the commit.
func version(info *debug.BuildInfo) string {
	text := "llc-go version " + cmp.Or(info.Main.Version, "(unknown)")
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			text += ", commit " + setting.Value
		}
	}
	return text + "\n"
}
