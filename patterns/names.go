package patterns

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
)

// condNames has the names of the integer tests, and those of the float tests after "f_".
var condNames = func() map[string]int64 {
	names := map[string]int64{}
	for c := range cond.NumCodes {
		names[c.String()] = int64(c)
	}
	for f := range cond.NumFloats {
		names["f_"+f.String()] = int64(f)
	}
	return names
}()

var opNames = func() map[string]dag.Op {
	names := map[string]dag.Op{}
	for op := dag.Undef; op <= dag.BrTable; op++ {
		names[op.String()] = op
	}
	return names
}()

// anyType is every type, and usualTypes those that a value may have unless a suffix says otherwise.
const (
	anyType    = dag.SetWide<<1 - 1
	usualTypes = anyType &^ dag.SetWide
)

var typeNames = map[string]dag.TypeSet{
	"i8": dag.SetI8, "i16": dag.SetI16, "i32": dag.SetI32, "i64": dag.SetI64, "f32": dag.SetF32, "f64": dag.SetF64,
	"odd": dag.SetOdd, "wide": dag.SetWide, "int": dag.SetInt, "float": dag.SetFloat,
}

// letterTypes gives the meaning of the letters of dag.OpInfo.Signature.
var letterTypes = map[byte]dag.TypeSet{
	'i': dag.SetInt, 'j': dag.SetInt, 'f': dag.SetFloat, 'g': dag.SetFloat,
	't': dag.SetInt | dag.SetFloat, 'u': dag.SetInt | dag.SetFloat,
	'b': dag.Bool.Set(), 'c': dag.SetCond, 'F': dag.SetFlags, 's': dag.SetState, 'l': anyType,
}

// onlyType returns the one type in a set, or 0 if there are several.
func onlyType(set dag.TypeSet) dag.Type {
	for _, t := range []dag.Type{dag.I8, dag.I16, dag.I32, dag.I64, dag.F32, dag.F64, dag.Flags, dag.Cond, dag.State} {
		if t.Set() == set {
			return t
		}
	}
	return 0
}

func promiseNamed(name string) dag.Promise {
	if i := slices.Index(dag.PromiseNames[:], name); i >= 0 {
		return 1 << i
	}
	return 0
}
