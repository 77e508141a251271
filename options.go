package llc

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/llc-go/llc-go/internal/inspect"
)

// Options tell Compile what to make. The zero value asks for static assembly at
// O2, for the module's own target.
type Options struct {
	Name string // of the input, for messages

	Triple    string // such as "armv7-linux-gnueabihf"; overrides the module's
	Arch      string // such as "x86-64"; overrides the triple's architecture
	CPU       string // "help" makes Compile return the target's processors and features, in place of code
	Features  string // such as "+neon,-d32"; of two that disagree the later wins
	FloatABI  string // "soft" or "hard"; "" and "default" leave it to the triple
	TargetABI string // such as "lp64d"
	CodeModel string // "small", or on RISC-V also "medium"; "" leaves it to the module

	Level            Level
	PIC              bool // make position-independent code
	FileType         FileType
	FunctionSections bool // give each function a section of its own
	StackSizeSection bool // record the size of each frame that has a fixed one in .stack_sizes
	DataSections     bool // likewise each variable
	FramePointer     FramePointer

	// DWARFVersion is 2 to 5, or 0 to leave it to the module. It matters only if the module has debug information.
	DWARFVersion int

	// Patterns adds instructions and rules to the target's own.
	Patterns []RuleFile

	// Explain adds comments to assembly: "chosen" names the IR and the rule of
	// each instruction, and "rejected" also says why others lost. "" adds none.
	Explain string
	Verbose Verbose

	// RuleApplied, if it is not nil, hears of each use of a rule, one call at a time. position is "file:line".
	RuleApplied func(name, position string)

	Verify  bool // check the machine code between passes
	Workers int  // functions compiled at once, or 0 for GOMAXPROCS; the output does not depend on it
	Dump    Dump
	Report  *Report // if not nil, Compile fills it in
}

// Level is an optimisation level. Levels compare in order, and the zero value is O2.
type Level int8

// The optimisation levels.
const (
	O0 Level = iota - 2
	O1
	O2
	O3
)

// FileType is the kind of output.
type FileType uint8

// The kinds of output.
const (
	Assembly FileType = iota
	Object            // a relocatable ELF file
	Null              // none, though all the code is compiled
)

// FramePointer says which functions keep a frame pointer, of those that have no
// frame-pointer attribute to say it.
type FramePointer uint8

// The choices of frame pointer.
const (
	FramePointerUnset FramePointer = iota
	FramePointerNone
	FramePointerNonLeaf
	FramePointerAll
)

// RuleFile is a file in the language that docs/rules.md describes.
type RuleFile struct {
	Name string // for messages
	Text []byte
}

// Dump asks for pictures of the selection DAGs.
type Dump struct {
	Stages []string // "built", "combined", "legalized", "selected", "scheduled", or "all"
	Format string   // "text", "dot", "svg", or "html" for one page with all of a function; "" means "text"
	Func   string   // if not "", only the function of this name
	Block  string   // if not "", only the blocks with this label in the IR, or the machine block such as "b3"

	// Write receives each dump with a bare file name for it, one call at a time and in the order of the functions.
	// An error from it ends the compilation.
	Write func(name string, data []byte) error

	// Graph receives each DAG as Write receives its picture. Either may be nil.
	Graph func(DAG) error

	// Layout serves "svg" and "html". It returns what "dot -Tsvg" prints, given
	// one graph or several. Workers may call it at once.
	Layout func(dot []byte) ([]byte, error)
}

// Verbose asks for a log of what the passes did. Its wording may change from release to release.
type Verbose struct {
	Categories []string  // as docs/explaining.md lists them
	Focus      []string  // if there are any, only the functions of these names
	Log        io.Writer // receives whole lines, in the order of the functions
}

// Report tells where a compilation's time went and what it did. The names in it
// may change from release to release.
type Report struct {
	Passes   []Pass
	Counters []Counter
}

// Pass is the time that one pass took, summed over all functions.
type Pass struct {
	Name     string
	Duration time.Duration
}

// Counter is the number of times that something happened.
type Counter struct {
	Name  string
	Value int64
}

// check refuses the values that are wrong for every target.
func (o *Options) check() error {
	switch {
	case o.Level < O0 || o.Level > O3:
		return badOption("Level", "unknown Level %d: use one of the constants O0 to O3", o.Level)
	case o.FileType > Null:
		return badOption("FileType", "unknown FileType %d", o.FileType)
	case o.FramePointer > FramePointerAll:
		return badOption("FramePointer", "unknown FramePointer %d", o.FramePointer)
	case o.DWARFVersion != 0 && (o.DWARFVersion < 2 || o.DWARFVersion > 5):
		return badOption("DWARFVersion", "unknown DWARF version %d: want 2 to 5", o.DWARFVersion)
	case o.Workers < 0:
		return badOption("Workers", "the number of workers, %d, is negative", o.Workers)
	case !slices.Contains([]string{"", "default", "soft", "hard"}, o.FloatABI):
		return badOption("FloatABI", "unknown float ABI %q: want default, soft or hard", o.FloatABI)
	case !slices.Contains([]string{"", "chosen", "rejected"}, o.Explain):
		return badOption("Explain", "unknown explanation %q: want chosen or rejected", o.Explain)
	case len(o.Verbose.Categories) > 0 && o.Verbose.Log == nil:
		return badOption("Verbose.Log", "a Verbose with Categories needs a Log")
	}
	return o.Dump.check()
}

func (d *Dump) check() error {
	for _, stage := range d.Stages {
		if stage != "all" && !slices.Contains(inspect.StageNames, stage) {
			return badOption("Dump.Stages", "unknown DAG stage %q: want %s or all", stage, strings.Join(inspect.StageNames, ", "))
		}
	}
	if !slices.Contains([]string{"", "text", "dot", "svg", "html"}, d.Format) {
		return badOption("Dump.Format", "unknown dump format %q: want text, dot, svg or html", d.Format)
	}
	if len(d.Stages) > 0 && (d.Format == "svg" || d.Format == "html") && d.Layout == nil {
		return badOption("Dump.Layout", "a Dump in the format %s needs a Layout function", d.Format)
	}
	if len(d.Stages) > 0 && d.Write == nil && (d.Graph == nil || d.Format != "") {
		return badOption("Dump.Write", "a Dump with Stages needs a Write function, or a Graph function and no Format")
	}
	return nil
}
