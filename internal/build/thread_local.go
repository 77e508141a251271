package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// docs/atomics.md lists the rules that a target gives for thread-local variables.

// foundAddress is an address that a call has found in the DAG with that stamp.
type foundAddress struct {
	global  ir.GlobalID // or NoGlobal for the module's block
	stamp   int32
	address dag.SDValue
}

// modelOf returns the fastest model that is right for a variable, or its own if that is faster.
func (b *Builder) modelOf(g *ir.Global) ir.TLSModel {
	model := ir.InitialExec
	if b.PIC && !b.f.Module.PIE {
		model = ir.GeneralDynamic
	}
	if g.DSOLocal && g.Linkage != ir.ExternWeak {
		model++
	}
	return max(model, g.TLS)
}

// threadLocal returns the address of a variable in the running thread.
func (b *Builder) threadLocal(id ir.GlobalID) dag.SDValue {
	symbol := b.g.Make(&dag.SDNode{Op: dag.Symbol, Type: b.Word, Ref: mir.MakeRef(mir.RefGlobal, int(id))})
	switch model := b.modelOf(&b.f.Module.Globals[id]); {
	case model == ir.LocalExec:
		return b.mustFit(b.byRule("tls.local_exec", b.Word, symbol, b.threadPointer()))
	case model == ir.InitialExec:
		return b.mustFit(b.byRule("tls.initial_exec", b.Word, symbol, b.threadPointer()))
	case model == ir.LocalDynamic && b.selector.HasIntrinsic("tls.in_module"):
		return b.mustFit(b.byRule("tls.in_module", b.Word, symbol, b.findAddress(ir.NoGlobal, symbol, "tls.module_call", "tls.module_index")))
	}
	return b.findAddress(id, symbol, "tls.general_call", "tls.general_index")
}

// findAddress calls __tls_get_addr, by the rule for the whole call or else with the argument from the other.
func (b *Builder) findAddress(id ir.GlobalID, symbol dag.SDValue, call, index string) dag.SDValue {
	const routine = "__tls_get_addr"
	found := &b.found[int(id+1)%len(b.found)]
	if found.stamp == b.stamp && found.global == id {
		return found.address
	}
	address := b.byRule(call, b.Word, symbol, b.g.Make(&dag.SDNode{Op: dag.Symbol, Type: b.Word, Ref: b.extern(routine)}))
	if address == 0 {
		address = b.callPure(routine, b.Word, b.mustFit(b.byRule(index, b.Word, symbol)))
	}
	*found = foundAddress{id, b.stamp, address}
	return address
}

func (b *Builder) threadPointer() dag.SDValue {
	if pointer := b.byRule("tls.pointer", b.Word); pointer != 0 {
		return pointer
	}
	return b.callPure(b.ThreadPointerRoutine, b.Word)
}
