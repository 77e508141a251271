package legalize

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

var rounds = flag.Int("rounds", 36, "how many made-up targets the random test tries")

// randomMachine goes through the word sizes and kinds of float, with few, many or random native operations.
func randomMachine(round int) *machine {
	rng := rand.New(rand.NewPCG(uint64(round), 0))
	native := [...]func(dag.Op) bool{
		only(),
		only(dag.Mul, dag.UDiv, dag.SDiv, dag.Ctlz, dag.Rotr, dag.FAdd, dag.FSub, dag.FMul, dag.FToS, dag.SToF),
		func(op dag.Op) bool { return rng.IntN(2) == 0 },
		func(op dag.Op) bool { return rng.IntN(2) == 0 },
		func(op dag.Op) bool { return op != dag.FToU && op != dag.UToF && rng.IntN(3) != 0 },
		func(op dag.Op) bool { return rng.IntN(4) == 0 },
	}[round/6%6]
	m := newMachine(dag.I32<<(round%2), [...]dag.TypeSet{dag.SetFloat, dag.SetF32, 0}[round/2%3], native)
	m.AlignedFloats = rng.IntN(2) == 0
	return m
}

func TestRandomGraphsKeepTheirMeaning(t *testing.T) {
	fired := make([]bool, len(Rules().Rules))
	seed, poison, compared := uint64(0), 0, 0
	for round := range *rounds {
		m := randomMachine(round)
		m.applier.Fired = func(_ *table.Table, rule int32) { fired[rule] = true }
		for op := dag.Add; op <= dag.UToF; op++ {
			for try := range 12 {
				seed++
				b := newGenerator(m, seed)
				v := dag.SDValue(0)
				for v == 0 {
					v = b.operation(op, [...]dag.Type{b.intType(), b.intType(), b.floatType()}[b.IntN(3)], try%3/2)
				}
				if b.observe(v); try%4 == 0 {
					b.store(v)
					b.observe(b.load(b.intType()))
				}
				some, all, err := m.verify(3)
				if err != nil {
					t.Fatalf("round %d, %v, seed %d: %v", round, op, seed, err)
				}
				poison, compared = poison+some, compared+all
			}
		}
	}
	if poison*5 > compared {
		t.Errorf("%d of %d results are poison, which any value matches", poison, compared)
	}
	for i, rule := range Rules().AllRules {
		// The graphs here are scalar. TestVectorOperations, at the root, runs the rules for vectors.
		if !fired[i] && !strings.HasPrefix(rule.Name, "vector_") {
			t.Errorf("%s: %s never applied", rule.Position, rule.Name)
		}
	}
}
