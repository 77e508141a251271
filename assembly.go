package llc

import (
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// assembleModule returns the code of the module's own assembly, if it has any.
func (w *worker) assembleModule(m *ir.Module) (code []obj.Code, err error) {
	if len(m.Asm) == 0 {
		return nil, nil
	}
	t, err := w.family.TargetFor(&ir.Signature{})
	if err != nil {
		return nil, &ir.Error{Pos: m.Asm[0].Pos, Message: err.Error()}
	}
	w.enter("module assembly")
	assembled, shared := w.assembler.Module(t.Assembler(), m.Asm, w.FileType == Assembly)
	w.sharedAssembly = shared
	return []obj.Code{*assembled}, nil
}

// assemble reads inline assembly for the emitter.
func (w *worker) assemble(site *emit.AsmSite) emit.Assembly {
	return w.assembler.Inline(w.target.Assembler(), &w.sharedAssembly, w.names, site)
}
