package legalize

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// vector is Rewrite for an operation on vectors. The builder makes only those that
// the target can select, lower or expand, so there is no library to fall back on.
func (l *Legalizer) vector(v dag.SDValue) dag.SDValue {
	n := *l.g.At(v)
	if n.Op.IsInstruction() || n.Op == dag.Bitcast {
		return v
	}
	if w := l.target.Lower(l.g, v); w != 0 && w != v {
		l.again = true
		return w
	}
	if w := l.applier.Apply(l.target.Rules, table.Expand, v, (*operationSweep)(l)); w != 0 {
		return w
	}
	if l.setting.Natives.Has(n.Op, n.Type, l.g.TypeOf(n.Args[0])) {
		return v
	}
	if w := l.expandByRule(v); w != 0 {
		return w
	}
	return v
}
