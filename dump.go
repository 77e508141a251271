package llc

import (
	"fmt"
	"slices"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/irtext"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel"
)

// dumpFailure is the panic that carries an error from a dump out of selection.
type dumpFailure struct{ error }

// checkFunc refuses a name that would dump nothing.
func (d *Dump) checkFunc(source *irtext.Source) error {
	if d.Func == "" || slices.ContainsFunc(source.Bodies, func(b irtext.Body) bool { return source.Module.Globals[b.Global].Name == d.Func }) {
		return nil
	}
	return fmt.Errorf("the function to dump, %q, is not defined in the module", d.Func)
}

// observeAndDump is observe for a compilation with dumps, whose time counts for no pass.
func (w *worker) observeAndDump(stage isel.Stage, block mir.BlockID) {
	w.observe(stage, block)
	d := &w.Dump
	wanted := slices.Contains(d.Stages, dumpStages[stage]) || slices.Contains(d.Stages, "all")
	if wanted && (d.Func == "" || d.Func == w.function.Global().Name) {
		if err := w.dump(stage, block); err != nil {
			panic(dumpFailure{err})
		}
	}
	w.restartClock()
}

func (w *worker) dump(stage isel.Stage, block mir.BlockID) error {
	picture, err := w.selector.Picture(stage, dumpStages[stage], block)
	if err != nil {
		return err
	}
	write, suffix := picture.Text, "txt"
	if w.Dump.Format == "dot" {
		write, suffix = picture.DOT, "dot"
	}
	data, err := write()
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s.b%d.%d-%s.%s", dagdump.FileStem(w.function.Global()), block, stage+1, dumpStages[stage], suffix)
	return w.Dump.Write(name, data)
}
