package llc

import (
	"fmt"
	"runtime/debug"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/regalloc"
	"github.com/llc-go/llc-go/isel"
)

// InternalError is a fault in the compiler, or a panic in a function that Options gave it.
type InternalError struct {
	Function string // "" if the work was on the whole module
	Stage    string // such as "register allocation"
	Message  string
	Trace    string // the stack, and the machine code if there is any
}

// Error names the function and the stage, and says how to report the fault.
func (e *InternalError) Error() string {
	place := "the module"
	if e.Function != "" {
		place = fmt.Sprintf("the function %q", e.Function)
	}
	return fmt.Sprintf("internal error in %s, during %s: %s; please report it to llc-go's maintainers with the input, the options and the version",
		place, e.Stage, e.Message)
}

// abandon is the panic that carries an error of the caller's out of a stage.
type abandon struct{ error }

// enter starts a stage, unless the compilation is cancelled.
func (w *worker) enter(stage string) {
	w.stage = stage
	w.poll()
}

func (c *compilation) poll() {
	if err := c.ctx.Err(); err != nil {
		panic(abandon{err})
	}
}

// catch is deferred, and turns any panic into an error.
func (w *worker) catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *ir.Error:
		*err = r
	case abandon:
		*err = r.error
	case dag.TooLarge:
		*err = &ir.Error{Pos: w.function.Insts[r.Src].Pos, Message: r.Error()}
	case isel.Endless:
		*err = &ir.Error{Pos: w.function.Insts[r.Src].Pos, Message: r.Error()}
	case regalloc.OutOfRegisters:
		*err = &ir.Error{Pos: w.function.Insts[r.Src].Pos, Message: r.Error()}
	default:
		*err = &InternalError{Stage: w.stage, Message: fmt.Sprint(r), Trace: string(debug.Stack()) + w.machineText()}
	}
}

// machineText returns the function's machine code, or "" if there is none that can be printed.
func (w *worker) machineText() string {
	defer func() { _ = recover() }() // a stage that failed may have left it broken
	if w.function == nil || w.stage == "verification" {
		return ""
	}
	return w.machine.String()
}
