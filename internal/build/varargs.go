package build

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
)

// vaMemory is the abi.Memory of a Builder.
type vaMemory Builder

func (m *vaMemory) Graph() *dag.Graph                { return m.g }
func (m *vaMemory) SlotAddress(slot int) dag.SDValue { return (*Builder)(m).slotAddress(slot) }

func (m *vaMemory) Load(t dag.Type, base dag.SDValue, offset int64) dag.SDValue {
	return (*Builder)(m).load(t, base, offset, naturalAccess(t), false)
}

func (m *vaMemory) Store(v, base dag.SDValue, offset int64) {
	(*Builder)(m).store(v, base, offset, naturalAccess(m.g.TypeOf(v)))
}

func (b *Builder) varArg(in *ir.Inst) []dag.SDValue {
	if in.Type.IsAggregate() || in.Type.Lanes() != 0 || b.scalarType(in.Type).Bits() > 2*int(b.Word) {
		b.refuse("va_arg of %s is not supported", b.f.Types.String(in.Type))
	}
	t, passed := b.scalarType(in.Type), b.passedAs(in.Type)
	if in.Type.Kind() == ir.KindInt && t > b.Word {
		passed = 2 * b.Word // so that an i80 is not taken for an x86_fp80
	}
	address := b.Convention.NextVarArg((*vaMemory)(b), b.scalar(b.f.Args(in)[0]), passed)
	return b.one(b.load(t, address, 0, naturalAccess(b.Word), false))
}
