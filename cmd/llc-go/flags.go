package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	llc "github.com/llc-go/llc-go"
)

// standardStream, as a file name, is standard input or output.
const standardStream = "-"

// command is what a command line asks for.
type command struct {
	options                          llc.Options
	input, output, dumpDir           string
	help, version, timePasses, stats bool
	printTrace                       bool

	flags    *pflag.FlagSet
	features []string // each -mattr
	patterns []string // each -patterns
}

func parseCommand(args []string) (*command, error) {
	c := &command{input: standardStream}
	c.defineFlags()
	args, err := c.respell(args)
	if err != nil {
		return nil, err
	}
	if err := c.flags.Parse(args); err != nil {
		return nil, err
	}
	if inputs := c.flags.Args(); len(inputs) > 1 {
		return nil, fmt.Errorf("more than one input: %q and %q", inputs[0], inputs[1])
	} else if len(inputs) == 1 {
		c.input = inputs[0]
	}
	c.options.Name = c.input
	if c.input == standardStream {
		c.options.Name = "<stdin>"
	}
	if c.output == "" {
		c.output = defaultOutput(c.input, c.options.FileType)
	}
	c.options.Features = strings.Join(slices.DeleteFunc(c.features, func(list string) bool { return list == "" }), ",")
	if d := &c.options.Dump; d.Stages == nil && (d.Format != "" || d.Func != "" || d.Block != "") {
		d.Stages = []string{"all"}
	}
	if c.timePasses || c.stats {
		c.options.Report = new(llc.Report)
	}
	return c, nil
}

// defineFlags lists the flags in the order of the help. A word in backquotes names the value there.
func (c *command) defineFlags() {
	f, o := pflag.NewFlagSet("llc-go", pflag.ContinueOnError), &c.options
	c.flags, f.SortFlags = f, false

	f.StringVar(&c.output, "o", "", "write to `FILE`, or - for standard output")
	f.Var(choose(&o.FileType, []string{"asm", "obj", "null"}, llc.Assembly, llc.Object, llc.Null),
		"filetype", "write assembly (the default), an ELF object or nothing")
	f.Var(choose(&o.Level, []string{"0", "1", "2", "3"}, llc.O0, llc.O1, llc.O2, llc.O3),
		"O", "optimisation level, also as in -O0 (default 2)")

	f.StringVar(&o.Triple, "mtriple", "", "compile for `TRIPLE`, not for the module's own")
	f.StringVar(&o.Arch, "march", "", "replace the triple's architecture with `ARCH`")
	f.StringVar(&o.CPU, "mcpu", "", "use the instructions that `CPU` has")
	f.StringArrayVar(&c.features, "mattr", nil, "turn `FEATURES` on and off, as in +neon,-d32; may be repeated")
	f.StringVar(&o.FloatABI, "float-abi", "", "pass floats by `ABI`: soft, hard or default")
	f.StringVar(&o.TargetABI, "target-abi", "", "follow `ABI`, such as lp64d")
	f.Var(choose(&o.PIC, []string{"static", "pic", "dynamic-no-pic"}, false, true, false),
		"relocation-model", "pic makes position-independent code (default static)")
	f.StringVar(&o.CodeModel, "code-model", "", "place symbols as `MODEL` says: small, or on RISC-V medium")
	f.Var(choose(&o.FramePointer, []string{"none", "non-leaf", "all"}, llc.FramePointerNone, llc.FramePointerNonLeaf, llc.FramePointerAll),
		"frame-pointer", "which functions keep a frame pointer")
	f.BoolVar(&o.FunctionSections, "function-sections", false, "give each function its own section")
	f.BoolVar(&o.DataSections, "data-sections", false, "give each variable its own section")
	f.BoolVar(&o.StackSizeSection, "stack-size-section", false, "record the size of each frame in .stack_sizes")
	f.IntVar(&o.DWARFVersion, "dwarf-version", 0, "write debug information in DWARF version `N`, in place of the module's")

	f.IntVar(&o.Workers, "workers", 0, "compile `N` functions at once (default: one for each processor)")
	f.BoolVar(&o.Verify, "verify-machineinstrs", false, "check the machine code between passes")
	f.BoolVar(&c.timePasses, "time-passes", false, "print the time that each pass took")
	f.BoolVar(&c.stats, "stats", false, "print counts of what the passes did")
	f.StringSliceVar(&o.Dump.Stages, "dump-dag", nil, "dump the DAGs at `STAGES`: built,combined,legalized,selected,scheduled or all")
	f.StringVar(&o.Dump.Format, "dump-format", "", "dump in `FORMAT`: text (the default), dot, svg or html")
	f.StringVar(&c.dumpDir, "dump-dir", "", "dump to files in `DIR`, not to standard error")
	f.StringVar(&o.Dump.Func, "dump-func", "", "dump only the function `NAME`")
	f.StringVar(&o.Dump.Block, "dump-block", "", "dump only the block `NAME`: a label of the IR, or a machine block such as b3")
	f.Var(choose(&o.Explain, []string{"chosen", "rejected", "none"}, "chosen", "rejected", ""),
		"explain", "comment each instruction with its IR and its rule; rejected adds why others lost")
	f.Lookup("explain").NoOptDefVal = "chosen"
	f.StringSliceVar(&o.Verbose.Categories, "verbose", nil, "log the `CATEGORIES` to standard error: status,fold,addropt,rmw,shufvec,loop,"+
		"live,orig,regalloc,registers,frame,cpool,global_init,mem; all, most or none")
	f.StringSliceVar(&o.Verbose.Focus, "verbose-focus", nil, "log only the `FUNCTIONS` named")
	f.StringArrayVar(&c.patterns, "patterns", nil, "load more instructions and rules from `FILE`; may be repeated")
	f.BoolVar(&c.printTrace, "print-trace", false, "at an internal error, print the stack and the machine code")
	f.BoolVar(&c.version, "version", false, "print the version and the commit")
	f.BoolVarP(&c.help, "help", "h", false, "print this help")
}

// respell turns llc's spellings into pflag's, where one dash starts a run of short flags.
// It drops the flags of llc that have no effect.
func (c *command) respell(args []string) ([]string, error) {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(args[i], "-")
		if !isFlag || word == "" || word == "h" {
			continue
		}
		word = strings.TrimPrefix(word, "-")
		if len(word) > 1 && word[0] == 'O' && word[1] != '=' {
			word = "O=" + word[1:]
		}
		if name, _, _ := strings.Cut(word, "="); c.flags.Lookup(name) == nil {
			n, err := skipForeign(word, args[i+1:])
			if err != nil {
				return nil, err
			} else if n > 0 {
				args = slices.Delete(args, i, i+n)
				i--
				continue
			}
		}
		args[i] = "--" + word
		if flag := c.flags.Lookup(word); flag != nil && flag.NoOptDefVal == "" {
			i++ // its value, which may start with a dash
		}
	}
	return args, nil
}

func (c *command) usage() string {
	var text strings.Builder
	text.WriteString("Usage: llc-go [flags] [input.ll]\n\n" +
		"Compiles LLVM IR to input.s or input.o, or from standard input to standard output.\n" +
		"Flags take one dash or two, and their values follow a space or =.\n\n")
	c.flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		const width = 28
		spelling := strings.TrimSuffix("-"+flag.Name+"="+value, "=")
		if value != "" && flag.NoOptDefVal != "" {
			spelling = "-" + flag.Name + "[=" + value + "]"
		}
		if len(spelling) > width {
			spelling += "\n  " + strings.Repeat(" ", width)
		}
		fmt.Fprintf(&text, "  %-*s  %s\n", width, spelling, usage)
	})
	return text.String()
}

func defaultOutput(input string, fileType llc.FileType) string {
	if input == standardStream {
		return standardStream
	}
	if suffix := filepath.Ext(input); suffix == ".ll" || suffix == ".bc" {
		input = strings.TrimSuffix(input, suffix)
	}
	if fileType == llc.Object {
		return input + ".o"
	}
	return input + ".s"
}

// choice is a flag that takes one of a few words, each of which stands for a value.
type choice[T any] struct {
	result *T
	words  []string
	values []T
}

func choose[T any](result *T, words []string, values ...T) *choice[T] {
	return &choice[T]{result, words, values}
}

func (c *choice[T]) Set(word string) error {
	i := slices.Index(c.words, word)
	if i < 0 {
		return fmt.Errorf("want one of %s", strings.Join(c.words, ", "))
	}
	*c.result = c.values[i]
	return nil
}

func (c *choice[T]) String() string { return "" }

func (c *choice[T]) Type() string { return strings.Join(c.words, "|") }
