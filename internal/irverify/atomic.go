package irverify

import "github.com/llc-go/llc-go/internal/ir"

func (v *Verifier) atomic(in *ir.Inst) *ir.Error {
	f, a, args := v.f, in.Atomic(), v.f.Args(in)
	releases := func(o ir.Ordering) bool { return o == ir.Release || o == ir.AcqRel }
	switch {
	case in.Op == ir.Fence && a.Order == ir.Monotonic, in.Op == ir.AtomicLoad && releases(a.Order), releases(a.Failure),
		in.Op == ir.AtomicStore && (a.Order == ir.Acquire || a.Order == ir.AcqRel):
		return fault(in.Pos, "%s cannot have this ordering", in.Op)
	case in.Op == ir.Fence:
		return nil
	}
	t := f.AccessedType(in)
	valid := f.Def(args[0]).Type == ir.Ptr && t.Kind() <= ir.KindFP128
	switch {
	case in.Op == ir.CmpXchg:
		valid = valid && (t.IsScalarInt() || t == ir.Ptr) && f.Def(args[2]).Type == t
	case a.Update >= ir.UpdateFAdd:
		valid = valid && t.IsFloat()
	case a.Update != ir.UpdateXchg:
		valid = valid && t.IsScalarInt()
	}
	if !valid && in.Op == ir.AtomicLoad {
		return fault(in.Pos, "%s cannot take %s and return %s", in.Op, f.OperandTypes(in), f.Types.String(t))
	} else if !valid {
		return v.cannotTake(in)
	}
	if bits := f.Types.Bits(t); bits < 8 || bits&(bits-1) != 0 {
		return fault(in.Pos, "%s needs a size that is a power of two in bytes, unlike that of %s", in.Op, f.Types.String(t))
	}
	return nil
}
