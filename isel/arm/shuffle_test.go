package arm

import (
	"fmt"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/shuffle/shuffletest"
	"github.com/llc-go/llc-go/isel"
)

func TestShuffles(t *testing.T) {
	family, err := New(isel.Config{Arch: "armv7", Features: "+neon"})
	if err != nil {
		t.Fatal(err)
	}
	target, err := family.TargetFor(&ir.Signature{})
	if err != nil {
		t.Fatal(err)
	}
	shuffletest.Check(t, &shuffletest.Hook{Target: target, ByteOf: byteOfLookUp})
}

// byteOfLookUp gives VTBL, whose mask is a value, and which therefore has no meaning.
func byteOfLookUp(op mir.Opcode, args []dag.Bytes, i int) byte {
	var table []byte
	switch op {
	case opVTBL1:
		table = args[0][:8]
	case opVTBL2:
		table = args[0][:16]
	case opVTBL4:
		table = slices.Concat(args[0][:16], args[1][:16])
	default:
		panic(fmt.Sprint("the opcode ", op, " has no meaning"))
	}
	return table[args[len(args)-1][i]]
}
