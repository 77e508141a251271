package regalloc

import (
	"flag"
	"fmt"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

var seeds = flag.Uint64("seeds", 300, "how many random functions each property test takes")

// rig allocates one function after another, as a worker does.
type rig struct {
	Allocator
	checker Checker
}

// allocate holds an allocation to the checker, to the interpreter and to the units that it reports.
func (r *rig) allocate(f *mir.Func, optimize bool) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	if err := f.Verify(true); err != nil {
		return fmt.Errorf("the input: %w", err)
	}
	var want [3]toy.Outcome
	for seed := range want {
		if want[seed], err = toy.Run(f, uint64(seed)); err != nil {
			return fmt.Errorf("the input: %w", err)
		}
	}
	r.checker.Before(f)
	used := r.Run(f, optimize)
	if err := r.checker.After(f); err != nil {
		return err
	}
	for seed := range want {
		if got, err := toy.Run(f, uint64(seed)); err != nil || got != want[seed] {
			return fmt.Errorf("the checker accepts it, but run %d differs (error: %v)", seed, err)
		}
	}
	for _, id := range instructions(f) {
		if units := r.unitsIn(id, true); units&^f.Reserved&^used != 0 {
			return fmt.Errorf("%s writes a unit that Run did not report", f.InstString(id))
		}
	}
	return nil
}

func instructions(f *mir.Func) (ids []mir.InstID) {
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			ids = append(ids, id)
		}
	}
	return ids
}

// mode is a way to allocate a random function.
type mode struct {
	name    string
	quick   bool // do not optimize
	starved bool // run out of budget somewhere
	adjust  func(f *mir.Func)
}

var modes = []mode{
	{name: "optimized"},
	{name: "unoptimized", quick: true},
	{name: "starved", starved: true},
	{name: "for size", adjust: func(f *mir.Func) { f.OptSize = true }},
	{name: "returns twice", adjust: func(f *mir.Func) { f.Frame.ReturnsTwice = true }},
	{name: "few registers", adjust: func(f *mir.Func) {
		for _, r := range []mir.Reg{toy.R0 + 4, toy.R0 + 6, toy.R0 + 7, toy.D0 + 3, toy.D0 + 4} {
			f.Reserved |= f.Target.Regs[r].Units
		}
	}},
	{name: "no callee saves", adjust: func(f *mir.Func) {
		for _, r := range f.Target.Regs {
			f.Target.CallClobbers |= r.Units &^ f.Reserved
		}
	}},
	{name: "no frequencies", adjust: func(f *mir.Func) {
		for i := range f.Blocks {
			f.Blocks[i].Freq = 0
		}
		for i := range f.Edges {
			f.Edges[i].Prob = 0
		}
	}},
}

func generate(seed uint64) *mir.Func {
	if seed%2 == 0 {
		return toy.Generate(seed)
	}
	return toy.GenerateAwkward(seed)
}

func TestRandomFunctionsKeepTheirMeaning(t *testing.T) {
	for i, mode := range modes {
		t.Run(mode.name, func(t *testing.T) {
			var r rig
			failures, shortest := 0, ""
			for seed := uint64(i) * *seeds; seed < uint64(i+1)**seeds; seed++ {
				f := generate(seed)
				if mode.adjust != nil {
					mode.adjust(f)
				}
				if mode.starved {
					r.maxFuel = 1 << (seed / 2 % 11)
				}
				if err := r.allocate(f, !mode.quick); err != nil {
					report := fmt.Sprintf("seed %d: %v\n%s\n%s", seed, err, generate(seed), f)
					if r, failures = (rig{}), failures+1; failures == 1 || len(report) < len(shortest) {
						shortest = report
					}
				}
			}
			if failures > 0 {
				t.Errorf("%d functions fail; the shortest is %s", failures, shortest)
			}
		})
	}
}
