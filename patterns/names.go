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
	for op := dag.VectorConst; op <= dag.BrTable; op++ {
		if !op.IsInstruction() {
			names[op.String()] = op
		}
	}
	return names
}()

// anyType is every type, and usualTypes those that a value may have unless a suffix says otherwise.
const (
	anyType    = dag.SetWide<<1 - 1 | dag.SetVector
	usualTypes = anyType &^ dag.SetWide &^ dag.SetVector

	ints   = dag.SetInt | dag.SetIntVector
	floats = dag.SetFloat | dag.SetFloatVector
)

var typeNames = func() map[string]dag.TypeSet {
	names := map[string]dag.TypeSet{
		"odd": dag.SetOdd, "wide": dag.SetWide, "int": dag.SetInt, "float": dag.SetFloat, "vector": dag.SetVector,
		"v64": dag.VectorsOf(64), "v128": dag.VectorsOf(128), "v256": dag.VectorsOf(256), "state": dag.SetState,
	}
	for sets := (ints | floats) &^ (dag.SetOdd | dag.SetWide); sets != 0; sets &= sets - 1 {
		t := dag.OnlyType(sets & -sets)
		if names[t.String()] = t.Set(); t.IsVector() {
			names["v"+t.Lane().String()] |= t.Set()
		}
	}
	return names
}()

// letterTypes gives the meaning of the letters of dag.OpInfo.Signature.
var letterTypes = map[byte]dag.TypeSet{
	'i': ints, 'j': ints, 'f': floats, 'g': floats, 't': ints | floats, 'u': ints | floats,
	'b': dag.Bool.Set(), 'c': dag.SetCond, 'F': dag.SetFlags, 's': dag.SetState, 'l': anyType,
}

// registerType returns the one type in a set, or else its first if all are vectors of one size; or else 0.
func registerType(set dag.TypeSet) dag.Type {
	if first := dag.OnlyType(set & -set); first.IsVector() && set&^dag.VectorsOf(first.Bits()) == 0 {
		return first
	}
	return dag.OnlyType(set)
}

func promiseNamed(name string) dag.Promise {
	if i := slices.Index(dag.PromiseNames[:], name); i >= 0 {
		return 1 << i
	}
	return 0
}
