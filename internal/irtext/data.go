package irtext

import (
	"github.com/llc-go/llc-go/internal/ir"
)

// initialiser reads a constant of type t and lays it out.
func (r *reader) initialiser(t ir.Type) ir.Data {
	r.layOut(t, 0)
	return r.data.Finish()
}

// layOut reads a constant that lies at offset. Aggregates go straight into bytes;
// only a scalar or a vector is ever held as a constant.
func (r *reader) layOut(t ir.Type, offset int64) {
	r.Poll.Step()
	switch pos := r.pos; {
	case r.accept(tFiller):
	case r.tok == tBytes:
		r.data.Write(offset, r.byteString(t))
	case t.IsAggregate():
		r.enter()
		for i := 0; r.nextElement(t, i, pos); i++ {
			r.layOut(r.Types.Elem(t, i), offset+r.Types.Offset(t, i))
		}
		r.leave()
	default:
		r.DropConstants()
		leaf := r.F.Def(r.constant(t))
		r.data.WriteLeaf(&r.F, leaf, offset, r.equivalentPos > pos)
	}
}
