package mopt

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
)

var seeds = flag.Uint64("seeds", 400, "how many random functions each property is checked on")

// forSeeds shares one Optimizer among all seeds, so that stale state would show.
func forSeeds(t *testing.T, check func(t *testing.T, o *Optimizer, seed uint64)) {
	var o Optimizer
	for seed := range *seeds {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { check(t, &o, seed) }) {
			return
		}
	}
}

func TestSSAKeepsBehaviourAndOrder(t *testing.T) {
	forSeeds(t, func(t *testing.T, o *Optimizer, seed uint64) {
		f := generateRepetitive(seed)
		if seed%2 == 0 {
			for i := range f.Edges {
				f.Edges[i].Prob = 0
			}
		}
		before := mirtest.CountInsts(f)
		optimize := seed%8 != 0
		checkPass(t, f, true, func() { o.SSA(f, optimize) })
		if after := mirtest.CountInsts(f); after > before {
			t.Errorf("%d instructions became %d", before, after)
		}
		checkOrder(t, f, optimize)
	})
}

// checkOrder holds f.Order to a fresh analysis, and the loops too if they were found.
func checkOrder(t *testing.T, f *mir.Func, withLoops bool) {
	var g flow
	fresh := cloned(f)
	g.analyse(fresh)
	placed := make([]bool, len(f.Blocks))
	for i, b := range f.Order {
		if got, want := f.Blocks[b].LoopDepth, fresh.Blocks[b].LoopDepth; withLoops && got != want {
			t.Fatalf("b%d has depth %d, want %d\n%s", b, got, want, f)
		}
		if b != 0 && !placed[g.IDom(int32(b))] {
			t.Fatalf("b%d comes before its dominator\n%s", b, f)
		}
		placed[b] = true
		if loop := g.loopOf(b); withLoops && g.header(loop) == b {
			for _, next := range f.Order[i : i+len(g.LoopNodes(loop))] {
				if !g.contains(loop, next) {
					t.Fatalf("b%d lies in the midst of the loop of b%d\n%s", next, b, f)
				}
			}
		}
	}
}

func TestFrequenciesBalance(t *testing.T) {
	forSeeds(t, func(t *testing.T, o *Optimizer, seed uint64) {
		f := mirtest.Generate(seed)
		o.SSA(f, true)
		var g flow
		g.analyse(f)
		inflow := make([]float64, len(f.Blocks))
		inflow[0] = 1
		for _, b := range f.Order {
			for _, e := range f.Succs(b) {
				if !g.isForward(b, e.To) && !g.dominates(e.To, b) {
					t.Skip("a cycle with several entries is only approximated")
				}
				inflow[e.To] += float64(f.Blocks[b].Freq * e.Prob)
			}
		}
		for _, b := range f.Order {
			if freq := float64(f.Blocks[b].Freq); math.Abs(inflow[b]/freq-1) > 2.0/maxTrips {
				t.Fatalf("b%d runs %v times, but is entered %v times\n%s", b, freq, inflow[b], f)
			}
		}
	})
}

func TestCleanMovesKeepsBehaviour(t *testing.T) {
	forSeeds(t, func(t *testing.T, o *Optimizer, seed uint64) {
		f := generateAllocated(seed)
		checkPass(t, f, false, func() { o.CleanMoves(f) })
	})
}

func TestLateKeepsBehaviour(t *testing.T) {
	forSeeds(t, func(t *testing.T, o *Optimizer, seed uint64) {
		f := generateAllocated(seed)
		checkPass(t, f, false, func() { o.Late(f, seed%7 != 0) })
	})
}

func TestOutputDoesNotDependOnEarlierFunctions(t *testing.T) {
	forSeeds(t, func(t *testing.T, used *Optimizer, seed uint64) {
		listing := func(o *Optimizer) string {
			early, late := generateRepetitive(seed), generateAllocated(seed)
			o.SSA(early, true)
			o.CleanMoves(late)
			o.Late(late, true)
			return early.String() + late.String()
		}
		if got, want := listing(used), listing(new(Optimizer)); got != want {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
	})
}

func TestWarmOptimizerTakesNoMemory(t *testing.T) {
	var o Optimizer
	var work mir.Func
	early := mirtest.Corpus(mirtest.NewTarget(), 50)
	var late []*mir.Func
	for seed := range uint64(50) {
		late = append(late, generateAllocated(seed))
	}
	runAll := func() {
		for i := range early {
			o.SSA(mirtest.Copy(&work, early[i]), true)
			o.CleanMoves(mirtest.Copy(&work, late[i]))
			o.Late(&work, true)
		}
	}
	if n := testing.AllocsPerRun(3, runAll); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
