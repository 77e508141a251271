package prove

import (
	"math/rand/v2"
	"testing"
)

// These tests check the ways in which a goal is made easier, on random expressions of few bits.

var someOperators = []string{
	"bvadd", "bvsub", "bvmul", "bvmul", "bvand", "bvor", "bvxor", "bvshl", "bvlshr", "bvashr", "bvudiv", "bvurem", "bvsdiv", "bvsrem",
}

// randomTerm makes the same expression in two ways: by the formula's own methods, and as it is written.
func (e experiment) randomTerm(variables []term, width, depth int) (folded, plain term) {
	n := node{op: someOperators[e.IntN(len(someOperators))], width: width, arity: 2}
	widths := [3]int{width, width}
	switch choice := e.IntN(12); {
	case choice == 0 || depth == 0 && choice < 4:
		k := literal(width, e.IntN(6)-1)
		return k, k
	case depth == 0:
		x := e.resize(unsigned, variables[e.IntN(len(variables))], width)
		return x, x
	case choice == 1:
		n.op, n.arity = "bvnot", 1
	case choice < 4:
		n.op, n.arity, n.index = "extract", 1, e.IntN(3)
		widths[0] += n.index + e.IntN(3)
	case choice < 6 && width > 1:
		n.op, n.arity, widths[0] = string([]extension{signed, unsigned}[choice-4]), 1, 1+e.IntN(width-1)
	case choice == 6 && width > 1:
		n.op, widths[0] = "concat", 1+e.IntN(width-1)
		widths[1] -= widths[0]
	}
	written := n
	for i := range n.arity {
		n.args[i], written.args[i] = e.randomTerm(variables, widths[i], e.IntN(depth))
	}
	return e.make(n), e.intern(written)
}

func TestEasierGoalsMeanTheSame(t *testing.T) {
	a, rng := startAttempt(t), rand.New(rand.NewPCG(1, 1))
	identities := 0
	for range 400 {
		e := newExperiment(rng)
		variables, width := []term{e.fresh(3), e.fresh(3)}, 1+rng.IntN(4)
		x, plain := e.randomTerm(variables, width, 4)
		show := func(x term) string { return e.write(question{exists: e.isZero(x)}).script }
		if a.satisfy(e.claim, e.not(e.intern(node{op: "=", args: [3]term{x, plain}, arity: 2}))) != unsat {
			t.Fatalf("folding changes %s", show(plain))
		}
		// For known variables, there is one value that x cannot differ from.
		inputs := e.and(e.equal(variables[0], literal(3, rng.Int())), e.equal(variables[1], literal(3, rng.Int())))
		e.assume(inputs)
		k := literal(width, e.run(t, a, x).of(x))
		for _, other := range []term{k, e.bitXor(k, literal(width, 1<<rng.IntN(width)))} {
			goal, want := e.and(inputs, e.apply(opDiffers, x, other, like(x, -1))), []answer{sat, unsat}[truth(other == k).k]
			for name, easier := range map[string]term{"places": e.byPlaces(goal), "signs": e.withoutSigns(goal), "propagation": e.propagated(goal)} {
				if a.satisfy(e.claim, easier) != want {
					t.Fatalf("by %s, another answer for %s", name, show(x))
				}
			}
			if want == sat && a.satisfy(e.claim, e.withoutProducts(e.byPlaces(goal), true)) != sat {
				t.Fatalf("the laws of products deny a value of %s", show(x))
			}
		}
		for range 60 {
			y, _ := e.randomTerm(variables, width, 3)
			if x != y && (e.isIdentity(x, y, false) || e.isIdentity(x, y, true)) {
				if identities++; a.satisfy(e.claim, e.not(e.equal(x, y))) != unsat {
					t.Fatalf("algebra equates %s and %s", show(x), show(y))
				}
			}
		}
	}
	if a.err != nil || identities < 100 {
		t.Errorf("algebra found %d identities: %v", identities, a.err)
	}
}
