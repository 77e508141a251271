package mir_test

import (
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

// loop returns a function whose instructions are numbered as they are listed, from 1.
func loop() *mir.Func {
	b := toy.NewBuilder()
	body, params := b.Block(toy.G64)
	exit, _ := b.Block()
	b.Edge(body, 1, b.Args[0])
	b.At = body
	x := b.Value(toy.Load, toy.G64, mir.Operand{Kind: mir.KindAddress, Reg: b.Args[1], Index: params[0], Shift: 3, Imm: 8})
	sum := b.Value(toy.Add, toy.G64, toy.Tied(params[0]), mir.UseOf(x))
	b.Inst(toy.Branch, toy.CondOf(cond.NE))
	b.Edge(body, 0.875, sum)
	b.Edge(exit, 0.125)
	b.At = exit
	b.Return(sum)
	return b.Finish()
}

func TestListing(t *testing.T) {
	const want = `b0:  ; freq 1
	%0:g64@r0, %1:g64@r1, %2:g64@r2 = entry
	-> b1(%0)
b1(%3:g64):  ; freq 8, depth 1
	%4:g64 = load [%1 + %3 lsl 3 + 8]
	%5:g64 = add %3=0, %4
	branch ne
	-> b1(%5), b2
b2:  ; freq 1
	ret %5@r0
`
	if got := loop().String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestVerifyNamesTheFault(t *testing.T) {
	if err := loop().Verify(true); err != nil {
		t.Fatal(err)
	}
	if err := loop().Verify(false); err == nil || !strings.Contains(err.Error(), "not allocated") {
		t.Errorf("virtual registers after allocation: got %v", err)
	}
	op := func(f *mir.Func, id, i int) *mir.Operand { return &f.Ops(&f.Insts[id])[i] }
	for want, damage := range map[string]func(f *mir.Func){
		"not first in order":           func(f *mir.Func) { f.Order = f.Order[1:] },
		"not in order":                 func(f *mir.Func) { f.Order = f.Order[:2] },
		"not linked":                   func(f *mir.Func) { f.Insts[3].Prev = 0 },
		"no terminator":                func(f *mir.Func) { f.Remove(4) },
		"reads flags":                  func(f *mir.Func) { f.Insts[3].Props = 0 },
		"two edges":                    func(f *mir.Func) { f.Edges[2] = f.Edges[1] },
		"passes 0 arguments":           func(f *mir.Func) { f.Edges[0].Args.Len = 0 },
		"shares its arguments":         func(f *mir.Func) { f.Edges[1].Args = f.Edges[0].Args },
		"cannot pass %5:g32":           func(f *mir.Func) { f.Classes[5] = toy.G32 },
		"defined twice":                func(f *mir.Func) { op(f, 3, 0).Reg = op(f, 2, 0).Reg },
		"dominates operand 1":          func(f *mir.Func) { op(f, 2, 1).Index = op(f, 3, 0).Reg },
		"dominates %5":                 func(f *mir.Func) { f.RegsIn(f.Edges[0].Args)[0] = op(f, 3, 0).Reg },
		"neither virtual nor reserved": func(f *mir.Func) { op(f, 3, 2).Reg = toy.R0 },
		"tied to no def":               func(f *mir.Func) { op(f, 3, 1).With = 2 },
	} {
		f := loop()
		damage(f)
		if err := f.Verify(true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
