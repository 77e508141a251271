package mopt

import (
	"slices"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/mir/mirtest"
)

func TestLiveness(t *testing.T) {
	f := readListing(t, `
		b0:
			r0, r1, r5, r6, d0 = entry
			-> b1
		b1:
			cmp r0, sp
			r1 = const.eq 1 ; may leave r1 as it was
			r6 = const 2
			s0 = tosingle r1 ; half of d0
			r0 = bits d0
			branch ne
			-> b1, b2
		b2:
			call 0 ; overwrites r2
			r0 = xor r2, r5
			ret r0`)
	units := func(regs ...mir.Reg) (all mir.Units) {
		for _, r := range regs {
			all |= f.Target.Regs[r].Units
		}
		return all
	}
	around := units(mirtest.R0, mirtest.R0+1, mirtest.R0+5, mirtest.S0+1)
	var live Liveness
	live.Compute(f)
	for b, want := range [][2]mir.Units{{0, around}, {around, around}, {units(mirtest.R0 + 5), 0}} {
		if got := [2]mir.Units{live.LiveIn(mir.BlockID(b)), live.LiveOut(mir.BlockID(b))}; got != want {
			t.Errorf("b%d: live in and out are %#x, want %#x", b, got, want)
		}
	}
	var flags []bool
	for id, after := f.Blocks[1].Last, false; id != 0; id = f.Insts[id].Prev {
		after = FlagsLiveBefore(&f.Insts[id], after)
		flags = slices.Insert(flags, 0, after)
	}
	if want := []bool{false, true, true, true, true, true}; !slices.Equal(flags, want) {
		t.Errorf("the flags are live ahead of the loop's instructions: %v, want %v", flags, want)
	}
}

// Overwriting every register that is said to be dead must change nothing.
func TestDeadRegistersDoNotMatter(t *testing.T) {
	var live Liveness
	forSeeds(t, func(t *testing.T, o *Optimizer, seed uint64) {
		f := generateAllocated(seed)
		checkPass(t, f, false, func() {
			o.Late(f, true)
			live.Compute(f)
			for _, b := range f.Order {
				units := live.LiveOut(b)
				for id, prev := f.Blocks[b].Last, mir.InstID(0); id != 0; id = prev {
					prev, units = f.Insts[id].Prev, LiveBefore(f, &f.Insts[id], units)
					for r := firstReg; r < firstReg+numRegs; r++ {
						if f.Target.Regs[r].Units&units == 0 {
							f.Insert(b, id, f.NewInst(mir.OpUndef, 0, mir.DefOf(r)))
						}
					}
				}
				if units != live.LiveIn(b) {
					t.Errorf("b%d: stepping back gives %#x, but LiveIn %#x", b, units, live.LiveIn(b))
				}
			}
		})
	})
}
