package irread

import (
	"slices"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
)

// DebugModule returns the debug information of a module whose flags are read, or nil. As in LLVM, it has
// none unless it says that its metadata has today's form, and lists a unit that is for more than the optimiser.
func DebugModule(m *ir.Module, units []debuginfo.ID, nodes int, attached []debuginfo.Attachment, newReader func() debuginfo.Reader) *debuginfo.Module {
	const todaysForm = 3
	if len(units) == 0 || m.DebugInfoVersion != todaysForm {
		return nil
	}
	reader, unit := newReader(), new(debuginfo.Node)
	if !slices.ContainsFunc(units, func(id debuginfo.ID) bool {
		reader.Read(id, unit)
		return unit.Kind != debuginfo.CompileUnit || unit.Number(debuginfo.Emission) != debuginfo.EmitsNothing
	}) {
		return nil
	}
	d := &debuginfo.Module{Shared: debuginfo.ID(nodes), Units: units, NewReader: newReader}
	for _, a := range attached {
		if m.Globals[a.Global].Kind == ir.Variable {
			d.Attached = append(d.Attached, a)
		}
	}
	return d
}

// AddExpression keeps the words of a record's expression.
func AddExpression(b *debuginfo.Body, n *debuginfo.Node) ir.Span {
	if n.Kind != debuginfo.Expression {
		FailAt(int(n.Pos), "this node must be a !DIExpression")
	}
	b.Words = append(b.Words, n.Parts...)
	return Span(len(b.Words)-len(n.Parts), len(b.Words))
}

// DebugRecord returns the kind of record that a call of k stands for, if there is one.
func (k *Intrinsic) DebugRecord() (debuginfo.RecordKind, bool) {
	return debuginfo.KindOfRecord(k.record)
}
