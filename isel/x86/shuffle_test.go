package x86

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/shuffle/shuffletest"
	"github.com/llc-go/llc-go/isel"
)

func TestShuffles(t *testing.T) {
	for _, level := range []string{"sse2", "ssse3", "sse4.1", "avx", "avx2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			shuffletest.Check(t, hookAt(t, level))
		})
	}
}

// Which words each half needs decides whether SSE2's strategies apply, so every pair of sets is tried.
func TestEverySetOfWords(t *testing.T) {
	hook, random := hookAt(t, "sse2"), rand.New(rand.NewPCG(1, 2))
	var sets [][]int
	for bits := range 256 {
		var set []int
		for _, word := range random.Perm(8) {
			if bits>>word&1 != 0 {
				set = append(set, word)
			}
		}
		if len(set) == 4 {
			sets = append(sets, set)
		}
	}
	for _, low := range sets {
		for _, high := range sets {
			hook.Try(t, dag.Vector(dag.I16, 128), append(low[:4:4], high...), shuffletest.Value)
		}
	}
}

func hookAt(t *testing.T, level string) *shuffletest.Hook {
	family, err := New(isel.Config{Features: "+" + level})
	if err != nil {
		t.Fatal(err)
	}
	target, err := family.TargetFor(&ir.Signature{})
	if err != nil {
		t.Fatal(err)
	}
	return &shuffletest.Hook{Target: target, ByteOf: byteOfVariableShuffle}
}

// byteOfVariableShuffle gives the instructions whose masks are values, and which therefore have no meaning.
func byteOfVariableShuffle(op mir.Opcode, args []dag.Bytes, i int) byte {
	switch x, y := &args[0], &args[1]; op {
	case opPSHUFB128, opPSHUFB256:
		return x[i&16+int(y[i]&15)] &^ byte(int8(y[i])>>7)
	case opPERMILPSV256:
		return x[i&16+int(y[i&^3]&3)*4+i&3]
	case opPERMD, opPERMPS:
		return y[int(x[i&^3]&7)*4+i&3]
	}
	panic(fmt.Sprint("the opcode ", op, " has no meaning"))
}
