package llc

import (
	"cmp"
	"slices"
	"sync"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/inspect"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

// inspection serves the options that show the work: dumps, explanations and the log.
// It passes on what the workers have to tell, in the order of the functions.
type inspection struct {
	categories inspect.Categories
	text       *inspect.Text

	mutex        sync.Mutex
	turn         int              // the first body that has not ended well; it writes at once
	waiting      [][]func() error // the writes of each later body
	ended        []bool
	failure      error // of a write, after which there are no more
	dumpedBlocks int
}

func newInspection(o *Options) (*inspection, error) {
	categories, err := inspect.ParseCategories(o.Verbose.Categories)
	if err != nil {
		return nil, badOption("Verbose.Categories", "%v", err)
	} else if categories == 0 && len(o.Dump.Stages) == 0 && o.Explain == "" && o.RuleApplied == nil {
		return nil, nil
	}
	return &inspection{categories: categories}, nil
}

// begin refuses the name of a function that would show nothing.
func (in *inspection) begin(c *compilation, src []byte) error {
	isMissing := func(name string) bool {
		return !slices.ContainsFunc(c.source.Bodies, func(b body) bool { return c.source.Module.Globals[b.Global].Name == name })
	}
	if c.Dump.Func != "" && isMissing(c.Dump.Func) {
		return badOption("Dump.Func", "the function to dump, %q, is not defined in the module", c.Dump.Func)
	}
	if i := slices.IndexFunc(c.Verbose.Focus, isMissing); i >= 0 {
		return badOption("Verbose.Focus", "the function to log, %q, is not defined in the module", c.Verbose.Focus[i])
	}
	if in != nil {
		in.waiting, in.ended = make([][]func() error, len(c.source.Bodies)), make([]bool, len(c.source.Bodies))
		if c.source.bitcode == nil {
			in.text = inspect.NewText(src)
		}
	}
	return nil
}

// tell does a write for a body, now or once all before it have ended.
func (in *inspection) tell(body int, write func() error) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if body > in.turn {
		in.waiting[body] = append(in.waiting[body], write)
	} else if in.failure == nil {
		in.failure = write()
	}
}

// endBody returns the outcome of a body, or the failure of a write. Nothing is told of the bodies after one that failed.
func (in *inspection) endBody(body int, outcome error) error {
	if in == nil {
		return outcome
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for in.ended[body] = outcome == nil; in.turn < len(in.ended); in.turn++ {
		for _, write := range in.waiting[in.turn] {
			if in.failure == nil {
				in.failure = write()
			}
		}
		if in.waiting[in.turn] = nil; !in.ended[in.turn] {
			break
		}
	}
	return cmp.Or(outcome, in.failure)
}

func (in *inspection) end(c *compilation) error {
	switch {
	case in == nil:
		return nil
	case in.failure != nil:
		return in.failure
	case len(c.Dump.Stages) > 0 && c.Dump.Block != "" && in.dumpedBlocks == 0:
		return badOption("Dump.Block", "no function that is dumped has the block %q", c.Dump.Block)
	case in.categories&inspect.GlobalInit != 0 && len(c.Verbose.Focus) == 0:
		_, err := c.Verbose.Log.Write(inspect.LogGlobals(c.source.Module))
		return err
	}
	return nil
}

// startInspecting has the selector report to the record. The time that takes counts for no pass.
func (w *worker) startInspecting() {
	w.selector.Watch(func(t *table.Table, rule int32) { w.record.RuleFired(t, rule) })
	w.selector.Observe = func(stage isel.Stage, block mir.BlockID) {
		w.observe(stage, block)
		if err := w.record.Observe(stage, block); err != nil {
			panic(abandon{err})
		}
		w.restartClock()
	}
}

func (w *worker) beginRecord(t *isel.Target, body int) {
	in, name := w.inspection, w.function.Global().Name
	r := inspect.Request{Comments: w.Explain != "" && w.FileType == Assembly, Rejected: w.Explain == "rejected"}
	if d := &w.Dump; d.Func == "" || d.Func == name {
		r.Stages, r.Format, r.Block, r.Layout = d.Stages, d.Format, d.Block, d.Layout
		if d.Graph != nil {
			r.Visit = func(stage, block string, p *dagdump.Picture) {
				in.tell(body, func() error { return d.tellGraph(name, block, stage, p) })
			}
		}
		if d.Write != nil {
			r.Write = func(name string, data []byte) { in.tell(body, func() error { return d.Write(name, data) }) }
		}
	}
	if v := &w.Verbose; len(v.Focus) == 0 || slices.Contains(v.Focus, name) {
		r.Categories = in.categories
		r.Log = func(lines []byte) { in.tell(body, func() error { _, err := v.Log.Write(lines); return err }) }
	}
	if w.RuleApplied != nil {
		r.Fired = func(rule *table.NamedRule) {
			in.tell(body, func() error { w.RuleApplied(rule.Name, rule.Position); return nil })
		}
	}
	w.record = &inspect.Function{Request: r, Source: w.function, Target: t, Selector: &w.selector, Machine: &w.machine}
	if w.function.Module == w.source.Module { // and is no support routine
		w.record.Text = in.text
	}
	w.record.Begin()
}

func (w *worker) reached(p inspect.Point) {
	if w.record != nil {
		w.record.Reached(p)
		w.restartClock()
	}
}

// endRecord tells what there is of a function, even if it failed.
func (w *worker) endRecord(place int, err *error) {
	defer w.catch(err)
	code := &w.code[place]
	if *err != nil {
		code = nil
	}
	*err = cmp.Or(*err, w.record.End(code, w.names, place, w.assemble))
	w.inspection.mutex.Lock()
	defer w.inspection.mutex.Unlock()
	w.inspection.dumpedBlocks += w.record.DumpedBlocks
}
