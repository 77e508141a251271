package thumb2

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

// Renumber exchanges registers that the prologue saves, so that those which the code names most are the
// low ones. The allocator serves long ranges first, and so tends to give them what the busy ones could use better.
// saved is those that it used; a bit's place is its register's number.
func Renumber(f *mir.Func, saved mir.Units) {
	const numCore = 16
	if saved>>lowRegisters == 0 {
		return
	}
	var mentions [mir.FirstVirtual]int32
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			ops := f.Ops(&f.Insts[id])
			for i := range ops {
				op := &ops[i]
				if mentions[op.Reg]++; op.Index != mir.NoReg {
					mentions[op.Index]++
				}
				if op.Role == mir.UseFixed || op.Role == mir.DefFixed {
					saved &^= f.Target.Regs[op.Reg].Units
				}
			}
		}
	}
	var room [2][numCore]mir.Reg
	var renamed [mir.FirstVirtual]mir.Reg
	byNumber := room[0][:0]
	for r := range f.Target.Regs {
		if renamed[r] = mir.Reg(r); f.Target.Regs[r].Units&saved != 0 {
			byNumber = append(byNumber, mir.Reg(r))
		}
	}
	byUse := append(room[1][:0], byNumber...)
	slices.SortStableFunc(byUse, func(x, y mir.Reg) int { return int(mentions[y] - mentions[x]) })
	for i, r := range byUse {
		renamed[r] = byNumber[i]
	}
	if slices.Equal(byUse, byNumber) {
		return
	}
	if f.Trace != nil {
		f.Trace.Renamed = append(f.Trace.Renamed, renamed[:]...)
	}
	// Only the operands of removed instructions can still be virtual.
	for i, all := 0, f.Operands; i < len(all); i++ {
		if op := &all[i]; op.Reg|op.Index < mir.FirstVirtual {
			op.Reg, op.Index = renamed[op.Reg], renamed[op.Index]
		}
	}
}
