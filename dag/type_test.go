package dag

import "testing"

func TestSetsOfTypes(t *testing.T) {
	for typ, want := range map[Type]TypeSet{
		I1: SetOdd, I8: SetI8, I16: SetI16, 24: SetOdd, I32: SetI32, 63: SetOdd, I64: SetI64, 65: SetWide, 256 + I32: SetWide, F32 - 1: SetWide,
		F32: SetF32, F64: SetF64, Flags: SetFlags, Cond: SetCond, State: SetState, List: SetList,
		Vector(I8, 64): firstVectorSet, Vector(F64, 256): firstVectorSet << 17,
	} {
		if got := typ.Set(); got != want {
			t.Errorf("%s is in %#x, not %#x", typ, got, want)
		}
	}
}
