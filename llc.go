// Package llc compiles LLVM IR to assembly or to ELF objects.
//
// Calls may run at once. They never print, exit or panic, and their output does not depend on the number of workers.
package llc

//go:generate go run ./internal/gentables

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/build"
	"github.com/llc-go/llc-go/internal/dwarf"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irtext"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/isel"
)

// Compile compiles a module, given as text or as bitcode. A fault in it is reported as an *Error,
// one in o as an *OptionError, one in the compiler as an *InternalError, and cancellation as ctx.Err().
// Calls may run at once, and keep neither src nor o.
func Compile(ctx context.Context, src []byte, o Options) ([]byte, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	c := &compilation{Options: o, ctx: ctx}
	out, err := c.run(src)
	if names, ok := errors.AsType[isel.Listing](err); ok {
		return []byte(names), nil
	}
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		return nil, c.locate(fault, src)
	}
	return out, err
}

// compilation is what the workers on one module share.
type compilation struct {
	Options
	ctx    context.Context
	family *isel.Family
	source *source
	names  *obj.Names
	code   []obj.Code

	described []dwarf.Function // for each of code, if the module has debug information

	sharedAssembly asm.Shared

	inspection *inspection // nil unless an option asks to see the work
}

func (c *compilation) run(src []byte) (out []byte, err error) {
	if c.inspection, err = newInspection(&c.Options); err != nil {
		return nil, err
	}
	w := c.newWorker()
	defer w.catch(&err)
	w.enter("reading")
	c.source, err = readSource(src, c.inspection != nil, c.poll, func(triple string) (ir.Layout, error) {
		if c.family, err = c.familyWithPatterns(triple); err != nil {
			return ir.Layout{}, badTarget(err)
		}
		return c.family.Layout, nil
	})
	if err != nil {
		return nil, err
	}
	if err := c.inspection.begin(c, src); err != nil {
		return nil, err
	}
	m := c.source.Module
	if m.TracksBranches != 0 && !c.family.TracksBranches {
		return nil, &ir.Error{Pos: m.TracksBranches, Message: `the module flag "cf-protection-branch" is not supported on this target`}
	}
	if c.family.Begin != nil {
		if err := c.family.Begin(m); err != nil {
			return nil, badTarget(err)
		}
	}
	c.names = obj.NewNames(m)
	assembled, err := w.assembleModule(m)
	if err != nil {
		return nil, err
	}
	w.finished(reading)
	workers, err := c.compileBodies(w)
	if err != nil {
		return nil, err
	}
	if err := c.addRoutines(workers); err != nil {
		return nil, err
	}
	w.function = nil
	w.enter("writing")
	if err := c.inspection.end(c); err != nil {
		return nil, err
	}
	c.code = append(c.code, assembled...)
	w.restartClock()
	o := obj.Options{PIC: c.PIC, FunctionSections: c.FunctionSections, DataSections: c.DataSections, StackSizes: c.StackSizeSection}
	switch o.Debug = w.writeDebug(); c.FileType {
	case Assembly:
		out, err = obj.WriteAssembly(m, c.names, &c.family.Object, o, c.code)
	case Object:
		out, err = obj.WriteELF(m, c.names, &c.family.Object, o, c.code)
	}
	w.finished(writing)
	c.report(workers)
	return out, err
}

// compileBodies fills c.code, and returns the workers that did. The largest bodies go first: no
// worker is then left with one at the end, and each sizes its storage once. A failure cancels only
// the bodies after it, so the earliest error is always found.
func (c *compilation) compileBodies(first *worker) ([]*worker, error) {
	bodies := c.source.Bodies
	places, n := make([]int, len(bodies)), 0
	for i, body := range bodies {
		if places[i] = n; c.source.Module.Globals[body.Global].Linkage != ir.AvailableExternally {
			n++
		}
	}
	if c.code = make([]obj.Code, n); c.source.Debug != nil {
		c.described = make([]dwarf.Function, n)
	}
	workers := []*worker{first}
	for len(workers) < min(cmp.Or(c.Workers, runtime.GOMAXPROCS(0)), len(bodies)) {
		workers = append(workers, c.newWorker())
	}
	order := make([]int, len(bodies))
	for i := range order {
		order[i] = i
	}
	if c.inspection == nil { // or what it writes would wait for the smallest function
		slices.SortFunc(order, func(x, y int) int { return cmp.Or(bodies[y].Size-bodies[x].Size, x-y) })
	}
	var next, failed atomic.Int64
	var group sync.WaitGroup
	failed.Store(int64(len(bodies)))
	faults := make([]error, len(bodies))
	work := func(w *worker) {
		parser := c.source.NewParser()
		for turn := next.Add(1) - 1; turn < int64(len(bodies)) && c.ctx.Err() == nil; turn = next.Add(1) - 1 {
			if i := order[turn]; int64(i) < failed.Load() {
				if faults[i] = w.compileBody(parser, i, places[i]); faults[i] != nil {
					failed.Store(int64(i))
				}
			}
		}
	}
	for _, w := range workers[1:] {
		group.Go(func() { work(w) })
	}
	work(first)
	group.Wait()
	return workers, cmp.Or(c.ctx.Err(), cmp.Or(faults...))
}

// compileBody also guards the caller's functions that the end of a body may run, as they may be on a goroutine of ours.
func (w *worker) compileBody(parser parser, body, place int) (err error) {
	defer w.catch(&err)
	err = w.compile(parser, body, place)
	if fault, ok := errors.AsType[*InternalError](err); ok {
		fault.Function = w.source.Module.Globals[w.source.Bodies[body].Global].Name
	}
	return w.inspection.endBody(body, err)
}

// addRoutines compiles the support routines that the module's functions call.
func (c *compilation) addRoutines(workers []*worker) error {
	var routines []build.Routine
	for _, w := range workers {
		routines = append(routines, w.selector.Builder.Routines...)
	}
	slices.SortFunc(routines, func(x, y build.Routine) int { return cmp.Compare(x.Name(), y.Name()) })
	for _, r := range slices.Compact(routines) {
		source, err := irtext.Read([]byte(r.Source()), func(string) (ir.Layout, error) { return c.family.Layout, nil }, nil)
		if err != nil {
			return err
		}
		if c.code = append(c.code, obj.Code{}); c.source.Debug != nil {
			c.described = append(c.described, dwarf.Function{})
		}
		if err := workers[0].compile(source.NewParser(), 0, len(c.code)-1); err != nil {
			return err
		}
		code := &c.code[len(c.code)-1]
		code.Global, code.Name = ir.NoGlobal, r.Name()
	}
	return nil
}
