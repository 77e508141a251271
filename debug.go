package llc

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/dwarf"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/srcmap"
)

// beginTrace asks the passes for notes on a function, if the module has debug information.
func (w *worker) beginTrace(f *ir.Func, body *debuginfo.Body) {
	if w.source.Debug == nil {
		return
	}
	if w.locator == nil {
		w.locator = srcmap.New(w.source.Debug, &w.family.Object)
	}
	w.machine.Trace = w.locator.Begin(f, w.verifier.Flow(), body)
}

// describe turns those notes into the debug information of the code at a place.
func (w *worker) describe(body, place int) {
	if w.machine.Trace == nil {
		return
	}
	w.enter("debug information")
	w.described[place] = w.locator.Finish(&w.code[place], w.frames.Plan())
	w.described[place].Body = body
	w.finished(locating)
}

// writeDebug returns the module's debug sections, or nil if it has none.
func (w *worker) writeDebug() *obj.Debug {
	if w.source.Debug == nil {
		return nil
	}
	return dwarf.Write(dwarf.Input{
		Module: w.source.Module, Debug: w.source.Debug, Machine: &w.family.Object, Code: w.code, Functions: w.described,
		Version: w.DWARFVersion, AsText: w.FileType == Assembly, Poll: w.poll,
	})
}
