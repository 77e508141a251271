package mopt

import (
	"math"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
)

// checkPass fails unless pass leaves f valid, doing what it did, and with sound estimates.
func checkPass(t *testing.T, f *mir.Func, ssa bool, pass func()) {
	t.Helper()
	original := cloned(f)
	if err := f.Verify(ssa); err != nil {
		t.Fatalf("bad input: %v\n%s", err, f)
	}
	pass()
	if err := f.Verify(ssa); err != nil {
		t.Fatalf("%v\nbefore:\n%safter:\n%s", err, original, f)
	}
	runnable := withoutPredicatedReturns(f)
	for input := range uint64(6) {
		want, err := mirtest.Run(original, input)
		if err != nil {
			t.Fatalf("bad input: %v\n%s", err, original)
		}
		if got, err := mirtest.Run(runnable, input); err != nil || got != want {
			t.Fatalf("input %d has another outcome (error: %v)\nbefore:\n%safter:\n%s", input, err, original, f)
		}
	}
	checkEstimates(t, f)
	var g flow
	reachable := cloned(f)
	if g.analyse(reachable); len(reachable.Order) != len(f.Order) {
		t.Fatalf("unreachable blocks are left\nbefore:\n%safter:\n%s", original, f)
	}
}

func checkEstimates(t *testing.T, f *mir.Func) {
	t.Helper()
	for _, b := range f.Order {
		if freq := float64(f.Blocks[b].Freq); !(freq > 0) || math.IsInf(freq, 0) {
			t.Fatalf("b%d has the frequency %v\n%s", b, freq, f)
		}
		total := 0.0
		for _, e := range f.Succs(b) {
			total += float64(e.Prob)
		}
		if len(f.Succs(b)) > 0 && !(math.Abs(total-1) < 1e-3) {
			t.Fatalf("the probabilities of b%d add up to %v\n%s", b, total, f)
		}
	}
}

func cloned(f *mir.Func) *mir.Func { return mirtest.Copy(new(mir.Func), f) }

// withoutPredicatedReturns returns a copy of f that branches to each such return,
// since the interpreter leaves a block only at its end.
func withoutPredicatedReturns(f *mir.Func) *mir.Func {
	b := &mirtest.Builder{Func: cloned(f)}
	for _, block := range f.Order {
		for id := f.Blocks[block].Last; id != 0; id = f.Insts[id].Prev {
			if in := f.Insts[id]; in.Is(mir.IsReturn) && in.Pred != cond.Always {
				exit, rest := b.NewBlock(0), b.NewBlock(0)
				moveInsts(b.Func, b.Insts[id].Next, rest)
				moveInsts(b.Func, id, exit)
				b.At, b.Blocks[rest].Succs, b.Blocks[block].Succs = block, b.Blocks[block].Succs, mir.Span{}
				b.Inst(mirtest.Branch, mirtest.CondOf(in.Pred))
				b.Edge(exit, 0.5)
				b.Edge(rest, 0.5)
			}
		}
	}
	return b.Func
}
