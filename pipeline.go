package llc

import (
	"fmt"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/build"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/frame"
	"github.com/llc-go/llc-go/internal/inspect"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irverify"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mopt"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/regalloc"
	"github.com/llc-go/llc-go/internal/srcmap"
	"github.com/llc-go/llc-go/isel"
)

// worker compiles one function at a time, and keeps its storage from each to the next.
type worker struct {
	*compilation
	meter

	verifier  irverify.Verifier
	selector  isel.Selector
	optimizer mopt.Optimizer
	allocator regalloc.Allocator
	checker   regalloc.Checker
	frames    frame.Builder
	emitter   emit.Emitter
	assembler asm.Assembler
	locator   *srcmap.Locator // nil unless the module has debug information

	stage    string // what it is doing, for an internal error
	function *ir.Func
	target   *isel.Target
	machine  mir.Func
	record   *inspect.Function // of that function, if there is an inspection
}

func (c *compilation) newWorker() *worker {
	w := &worker{compilation: c}
	w.emitter.Assemble = w.assemble
	if c.ctx.Done() != nil {
		w.machine.Poll.Ask = c.poll
	}
	if c.Report != nil {
		w.start()
		w.selector.Observe = w.observe
	}
	if c.inspection != nil {
		w.startInspecting()
	}
	if len(c.Patterns) > 0 {
		w.selector.GuardAgainstCycles()
	}
	return w
}

// pipeline takes a function from verified IR to code.
func (w *worker) pipeline(f *ir.Func, t *isel.Target, place int) obj.Code {
	m, optimize := &w.machine, w.Level > O0 && f.Global().Sig.Attrs&ir.OptNone == 0

	w.enter("instruction selection")
	w.selector.Function(f, m, t, build.Options{Flow: w.verifier.Flow(), Optimize: optimize, FramePointer: ir.FramePointer(w.FramePointer)})
	w.countSelected(m)
	w.after(building)
	w.reached(inspect.Selected)

	w.enter("machine optimisation")
	w.optimizer.SSA(m, optimize)
	if optimize && t.Merge != nil {
		t.Merge(m)
	}
	w.after(optimizing)
	w.reached(inspect.Optimized)

	w.enter("register allocation")
	used := w.allocator.Run(m, optimize)
	w.after(allocating)
	w.allocator.NameParts()
	w.reached(inspect.Allocated)

	if optimize && mopt.RepaysCleaning(m) {
		w.enter("move clean-up")
		w.optimizer.CleanMoves(m)
		w.after(cleaning)
	}
	if w.enter("frame layout"); m.Trace != nil {
		w.locator.BeforeFrame(m)
	}
	w.frames.Run(m, t.Frame, used, optimize)
	w.after(framing)
	w.reached(inspect.Framed)

	w.enter("block placement")
	if w.optimizer.Late(m, optimize); optimize && !m.OptSize && m.Target.RunsInOrder {
		w.optimizer.FillStalls(m)
	}
	w.after(placing)
	if t.Finish != nil {
		t.Finish(m)
	}
	w.reached(inspect.Placed)

	w.enter("encoding")
	var names *obj.Names
	if w.FileType == Assembly {
		names = w.names
	}
	defer w.finished(emitting)
	return w.emitter.Function(m, &t.Emit, w.selector.Setting(), names, place)
}

// compile compiles a body to its place in w.code.
func (w *worker) compile(parser parser, body, place int) (err error) {
	defer w.catch(&err)
	w.function = nil
	w.enter("parsing")
	w.restartClock()
	f, err := parser.Parse(body)
	if err != nil {
		return err
	}
	w.finished(parsing)
	w.function = f
	w.enter("verification")
	if err := w.verifier.Check(f); err != nil {
		return err
	}
	w.finished(verifying)
	global := f.Global()
	if global.Linkage == ir.AvailableExternally {
		return nil
	}
	t, err := w.family.TargetFor(global.Sig)
	if err != nil {
		return &ir.Error{Pos: global.Pos, Message: err.Error()}
	}
	w.target = t
	if w.inspection != nil {
		w.beginRecord(t, body)
		defer w.endRecord(place, &err)
		defer w.catch(&err) // first, for the record must know of a failure
	}
	w.beginTrace(f, parser.Debug())
	w.code[place] = w.pipeline(f, t, place)
	w.code[place].Global = f.ID
	w.describe(body, place)
	return nil
}

// after ends a pass that leaves machine code, and checks that code if asked.
func (w *worker) after(p pass) {
	if w.finished(p); !w.Verify {
		return
	}
	err := w.machine.Verify(p < allocating)
	if err == nil && p == optimizing {
		w.checker.Before(&w.machine)
	} else if err == nil && p == allocating {
		err = w.checker.After(&w.machine)
	}
	if err != nil {
		panic(fmt.Sprintf("bad machine code after %s: %v", passNames[p], err))
	}
	w.finished(checking)
}
