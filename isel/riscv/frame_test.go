package riscv

import (
	"testing"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel"
)

// The allocator may move a register as any class of its bank, even one that no value of the function has.
func TestEveryClassMoves(t *testing.T) {
	for _, arch := range []string{"riscv32", "riscv64"} {
		family, err := New(isel.Config{Arch: arch, Features: "+d"})
		if err != nil {
			t.Fatal(err)
		}
		target, err := family.TargetFor(&ir.Signature{})
		if err != nil {
			t.Fatal(err)
		}
		for id, class := range target.Machine.Classes {
			for _, op := range []mir.Opcode{mir.OpCopy, mir.OpSpill, mir.OpReload} {
				in := mir.Inst{Op: op}
				target.Frame.Move(nil, &in, mir.ClassID(id))
				if in.Op < mir.FirstTargetOpcode || !target.Table.Inst(in.Op).Needs.MetBy(target.Features) {
					t.Errorf("%s has no %s for %s", arch, mir.SharedDescs[op].Name, class.Name)
				}
			}
		}
	}
}
