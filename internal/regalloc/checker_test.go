package regalloc

import (
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

// faults are mistakes that an allocator could make at an instruction. Each reports whether it applies there.
var faults = map[string]func(f *mir.Func, id mir.InstID, r *rand.Rand) bool{
	"lost move": func(f *mir.Func, id mir.InstID, _ *rand.Rand) bool {
		if !isMove(&f.Insts[id]) {
			return false
		}
		f.Remove(id)
		return true
	},
	"late move": func(f *mir.Func, id mir.InstID, _ *rand.Rand) bool {
		in := f.Insts[id]
		if !isMove(&in) || in.Next == 0 || f.Insts[in.Next].Is(mir.Terminator) {
			return false
		}
		f.Remove(id)
		f.Insert(in.Block, f.Insts[in.Next].Next, id)
		return true
	},
	"narrow move": func(f *mir.Func, id mir.InstID, _ *rand.Rand) bool {
		in := &f.Insts[id]
		if !isMove(in) || f.Ops(in)[2].Imm != int64(toy.G64) {
			return false
		}
		f.Ops(in)[2].Imm = int64(toy.G32)
		return true
	},
	"wrong slot": func(f *mir.Func, id mir.InstID, r *rand.Rand) bool {
		in := &f.Insts[id]
		if in.Op != mir.OpSpill && in.Op != mir.OpReload {
			return false
		}
		f.Ops(in)[1] = mir.SlotAddress(r.IntN(len(f.Frame.Slots)))
		return true
	},
	"wrong register": func(f *mir.Func, id mir.InstID, r *rand.Rand) bool {
		ops := f.Ops(&f.Insts[id])
		if len(ops) == 0 {
			return false
		}
		op := &ops[r.IntN(len(ops))]
		if op.Reg < toy.R0 || op.Reg >= toy.SP {
			return false
		}
		op.Reg = toy.R0 + mir.Reg(r.IntN(int(toy.SP-toy.R0)))
		return true
	},
}

func isMove(in *mir.Inst) bool {
	return in.Op == mir.OpCopy || in.Op == mir.OpSpill || in.Op == mir.OpReload
}

// A fault may be harmless, so the interpreter decides which ones the checker has to reject.
func TestCheckerRejectsFaultsThatChangeARun(t *testing.T) {
	for name, inject := range faults {
		t.Run(name, func(t *testing.T) {
			var r rig
			var broken mir.Func
			harmful := 0
			for seed := range *seeds / 3 {
				f, random := generate(seed), rand.New(rand.NewPCG(seed, 1))
				want, err := toy.Run(f, 0)
				if err != nil {
					t.Fatal(err)
				}
				r.checker.Before(f)
				r.Run(f, true)
				ids := instructions(f)
				for range 30 {
					id := ids[random.IntN(len(ids))]
					if !inject(toy.Copy(&broken, f), id, random) {
						continue
					}
					if got, err := toy.Run(&broken, 0); err == nil && got == want {
						continue
					}
					if harmful++; r.checker.After(&broken) == nil {
						t.Fatalf("seed %d: the checker accepts a fault at %s in\n%s", seed, f.InstString(id), &broken)
					}
				}
			}
			if harmful == 0 {
				t.Error("no fault changed a run")
			}
		})
	}
}
