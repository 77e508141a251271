package table

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"github.com/llc-go/llc-go/dag"
)

// fill gives every field a value that is not zero, so that the codec cannot skip one unseen.
func fill(r *rand.Rand, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() && field.Type() != reflect.TypeFor[Meanings]() { // which is not stored
				fill(r, field)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(r, v.Index(i))
		}
	case reflect.String:
		v.SetString("é\x00" + strconv.Itoa(r.Int()))
	case reflect.Bool:
		v.SetBool(true)
	default:
		if k := int64(r.Uint64())>>r.IntN(64) | 1; v.CanInt() {
			v.SetInt(k)
		} else {
			v.SetUint(uint64(k))
		}
	}
}

func TestLoadReadsWhatMarshalWrote(t *testing.T) {
	for seed := range uint64(20) {
		var want Table
		if seed > 0 {
			fill(rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(&want).Elem())
		}
		got := reflect.ValueOf(Load(string(want.Marshal()))).Elem()
		for field, value := range reflect.ValueOf(want).Fields() {
			if loaded := got.FieldByName(field.Name); !reflect.DeepEqual(loaded.Interface(), value.Interface()) {
				t.Fatalf("%s: wrote %+v, but read %+v", field.Name, value, loaded)
			}
		}
	}
}

func TestDemand(t *testing.T) {
	d := Demand{With: 0b011, Without: 0b100}
	for f := range Features(16) {
		if want := f&7 == 3; d.MetBy(f) != want {
			t.Errorf("%04b: want %v", f, want)
		}
	}
}

func TestOnlyLegalTypesAreNative(t *testing.T) {
	var n Natives
	n[dag.Add][0] = dag.SetInt
	if !n.Has(dag.Add, dag.I32, dag.I32) || n.Has(dag.Add, dag.I8, dag.I8) || n.Has(dag.Add, dag.I64, dag.I64) {
		t.Error("only the sum of i32 should be native")
	}
}
