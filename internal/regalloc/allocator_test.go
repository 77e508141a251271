package regalloc

import (
	"slices"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

func TestOutputDoesNotDependOnEarlierFunctions(t *testing.T) {
	var used Allocator
	for seed := range *seeds / 3 {
		got, want := generate(seed), generate(seed)
		if used.Run(got, seed%5 != 0) != new(Allocator).Run(want, seed%5 != 0) || got.String() != want.String() {
			t.Fatalf("seed %d: got\n%swant\n%s", seed, got, want)
		}
	}
}

func TestWarmAllocatorTakesNoMemory(t *testing.T) {
	var a Allocator
	var work mir.Func
	funcs := toy.Corpus(toy.NewTarget(), 50)
	runAll := func() {
		for _, f := range funcs {
			a.Run(toy.Copy(&work, f), true)
		}
	}
	runAll()
	if n := testing.AllocsPerRun(3, runAll); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestTooManyOperandsNameTheirInstruction(t *testing.T) {
	const src = 7
	f := build(func(w writer) mir.Reg {
		var uses []mir.Operand
		for _, v := range w.loads(len(w.Target.Classes[toy.G64].Order) + 1) {
			uses = append(uses, mir.UseOf(v))
		}
		id := w.Inst(toy.Asm, uses...)
		w.Insts[id].Src = src
		return w.Args[0]
	})
	defer func() {
		if got, want := recover(), (OutOfRegisters{src}); got != want {
			t.Errorf("Run panics with %#v, want %#v", got, want)
		}
	}()
	new(Allocator).Run(f, true)
}

func TestAConstantIsMadeAgainOnlyFarFromItsLastUse(t *testing.T) {
	for distance, want := range map[int]int{farApart / 4: 1, 8 * farApart: 2} {
		f := build(func(w writer) mir.Reg {
			k, x := w.Value(toy.BigConst, toy.G64, mir.ImmOf(1<<40)), w.loads(1)[0]
			x = w.xor(x, k)
			for range distance {
				x = w.xor(x, x)
			}
			return w.xor(x, k)
		})
		if err := new(rig).allocate(f, true); err != nil {
			t.Fatal(err)
		}
		made := slices.DeleteFunc(instructions(f), func(id mir.InstID) bool { return f.Insts[id].Op != toy.BigConst })
		if len(made) != want {
			t.Errorf("with %d instructions between its uses, it is made %d times, want %d", distance, len(made), want)
		}
	}
}
