package sched

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

// units makes a block of the toy target with one instruction in each unit. An instruction's Src is its unit.
type units struct {
	*toy.Builder
	Block
	writer map[mir.Reg]int32
}

func newUnits() *units {
	return &units{toy.NewBuilder(), Block{First: None, Last: None}, map[mir.Reg]int32{}}
}

// add appends a unit that reads flags, unless that is None, and the registers among its operands.
func (b *units) add(op mir.Opcode, flags int32, operands ...mir.Operand) int32 {
	id, start := int32(len(b.Units)), int32(len(b.Deps))
	for _, o := range operands {
		if dep, inBlock := b.writer[o.Reg]; inBlock {
			b.Deps = append(b.Deps, dep)
		} else if o.Role.IsDef() {
			b.writer[o.Reg] = id
		}
	}
	if flags != None {
		b.Deps = append(b.Deps, flags)
	}
	inst := b.NewInst(op, id, operands...)
	b.Units = append(b.Units, Unit{
		First: inst, End: inst + 1, Src: id, Before: None, FlagsFrom: flags,
		Deps: mir.Span{Start: start, Len: int32(len(b.Deps)) - start},
	})
	return id
}

func (b *units) value(op mir.Opcode, flags int32, uses ...mir.Operand) mir.Operand {
	d := b.NewReg(toy.G64)
	b.add(op, flags, append([]mir.Operand{mir.DefOf(d)}, uses...)...)
	return mir.UseOf(d)
}

func (b *units) schedule() (placed []*mir.Inst) {
	block := b.NewBlock(0)
	new(Scheduler).Run(b.Func, block, &b.Block)
	for id := b.Blocks[block].First; id != 0; id = b.Insts[id].Next {
		placed = append(placed, &b.Insts[id])
	}
	return placed
}

func randomUnits(r *rand.Rand) *units {
	b := newUnits()
	values, flags := []mir.Operand{b.value(toy.Const, None, mir.ImmOf(0))}, []int32{}
	operand := func() mir.Operand { return values[r.IntN(len(values))] }
	for range r.IntN(40) {
		switch choice := r.IntN(5); {
		case choice == 0:
			flags = append(flags, b.add(toy.Cmp, None, operand(), operand()))
		case choice == 1:
			values = append(values, b.value(toy.Sub, None, operand(), operand()))
			flags = append(flags, int32(len(b.Units)-1))
		case choice == 2 && len(flags) > 0:
			values = append(values, b.value(toy.Select, flags[r.IntN(len(flags))], operand(), operand(), toy.CondOf(cond.EQ)))
		default:
			values = append(values, b.value(toy.Lea, None, operand(), mir.ImmOf(1)))
		}
	}
	b.First, b.Last = 0, b.add(toy.Ret, None, operand())
	for i := int32(1); i < b.Last; i++ {
		if b.Units[i].Src = r.Int32N(20); r.IntN(4) == 0 {
			b.Units[i].Before, b.Units[i].Pinned = i+1+r.Int32N(b.Last-i), true
		}
	}
	return b
}

func TestRandomBlocksKeepTheirOrder(t *testing.T) {
	for seed := range uint64(2000) {
		b := randomUnits(rand.New(rand.NewPCG(seed, 0)))
		placed := b.schedule()
		done, defined, flags := map[int32]bool{}, map[mir.Reg]bool{}, int32(None)
		for _, in := range placed {
			u := b.Units[in.Src]
			if u.FlagsFrom != None && u.FlagsFrom != flags {
				t.Fatalf("seed %d: unit %d reads the flags of %d, not of %d", seed, in.Src, flags, u.FlagsFrom)
			}
			if !done[in.Src] && done[u.Before] {
				t.Fatalf("seed %d: unit %d comes after %d", seed, in.Src, u.Before)
			}
			for _, op := range slices.Backward(b.Ops(in)) {
				if op.Kind == mir.KindReg && defined[op.Reg] == op.Role.IsDef() {
					t.Fatalf("seed %d: unit %d reads a register too soon, or writes one again", seed, in.Src)
				}
				defined[op.Reg] = true
			}
			if done[in.Src] = true; in.Is(mir.WritesFlags) {
				flags = in.Src
			}
		}
		if len(done) != len(b.Units) || placed[0].Src != b.First || placed[len(placed)-1].Src != b.Last {
			t.Fatalf("seed %d: a unit is missing, or the first or the last has moved", seed)
		}
	}
}

func TestChoices(t *testing.T) {
	branchOn := func(b *units, v mir.Operand) {
		test := b.add(toy.Cmp, None, v, mir.ImmOf(0))
		b.Units[test].Tested = v.Reg
		b.Last = b.add(toy.Branch, test, toy.CondOf(cond.EQ))
	}
	for want, fill := range map[string]func(b *units, x, y mir.Operand){
		"mix mix const ret": func(b *units, x, y mir.Operand) { // a constant waits for its user
			k := b.value(toy.Const, None, mir.ImmOf(1))
			b.Last = b.add(toy.Ret, None, k, b.value(toy.Mix, None, b.value(toy.Mix, None, x, y), y))
		},
		"add cmp branch": func(b *units, x, y mir.Operand) { // flags wait for their reader
			test := b.add(toy.Cmp, None, x, y)
			b.value(toy.Add, None, x, y)
			b.Last = b.add(toy.Branch, test, toy.CondOf(cond.EQ))
		},
		"xors branch":    func(b *units, x, y mir.Operand) { branchOn(b, b.value(toy.Xor, None, x, y)) },
		"mix cmp branch": func(b *units, x, y mir.Operand) { branchOn(b, b.value(toy.Mix, None, x, y)) },
	} {
		b := newUnits()
		fill(b, mir.UseOf(b.Args[0]), mir.UseOf(b.Args[1]))
		var names []string
		for _, in := range b.schedule() {
			names = append(names, b.Target.Descs[in.Op].Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCyclePanics(t *testing.T) {
	b := newUnits()
	user := b.add(toy.Emit, None, b.value(toy.Const, None, mir.ImmOf(0)))
	b.Units[user].Before = 0
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "cycle") {
			t.Errorf("got %q", message)
		}
	}()
	b.schedule()
}
