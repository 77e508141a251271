package irread

import "github.com/llc-go/llc-go/internal/ir"

// FirstForward is past every value and block. Until a body ends, an operand or a
// successor that is used before its definition holds this plus the index of its Forward.
const FirstForward = 1 << 30

// Forward is a use of a value or a block before its definition.
type Forward struct {
	// ID is the reader's own number for the name. At the body's end, the reader puts the value or the block in its place.
	ID   uint32
	Type ir.Type
	Pos  ir.Pos
}

// Forwards are those of one body.
type Forwards []Forward

// Add records a use, and returns what stands for it.
func (all *Forwards) Add(id uint32, t ir.Type, pos int) ir.Value {
	*all = append(*all, Forward{id, t, ir.Pos(pos)})
	return ir.Value(FirstForward + len(*all) - 1)
}

// PatchOperands gives f the values that are now in each ID.
func (all Forwards) PatchOperands(f *ir.Func) {
	for i, v := range f.Operands {
		if v >= FirstForward {
			f.Operands[i] = ir.Value(all[v-FirstForward].ID)
		}
	}
}

// PatchSuccessors gives f the blocks that are now in each ID.
func (all Forwards) PatchSuccessors(f *ir.Func) {
	for i := range f.Succs {
		if s := &f.Succs[i]; s.To >= FirstForward {
			s.To = ir.BlockID(all[s.To-FirstForward].ID)
		}
	}
}
