package frame

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/internal/mir"
	toy "github.com/llc-go/llc-go/internal/mir/mirtest"
)

// toyFrames keeps its slots at the stack pointer, and its incoming arguments 16 bytes above R0.
type toyFrames struct{ locals int64 }

func (*toyFrames) Reserved(*mir.Func) mir.Units { return 0 }
func (*toyFrames) Finish(*mir.Func, *Plan)      {}

func (t *toyFrames) Plan(_ *mir.Func, p *Plan) {
	t.locals, p.Slots, p.Outgoing, p.Incoming = p.Locals, Place{toy.SP, 0}, Place{toy.SP, 0}, Place{toy.R0, 16}
}

func (*toyFrames) Move(_ *mir.Func, in *mir.Inst, _ mir.ClassID) {
	in.Op = map[mir.Opcode]mir.Opcode{mir.OpCopy: toy.Extend, mir.OpSpill: toy.Store, mir.OpReload: toy.Load}[in.Op]
}

// touch loads from a slot, and returns a function that tells where from once the frame is made.
func touch(b *toy.Builder, slot int) func() Place {
	id := b.Inst(toy.Load, mir.DefOf(toy.R0), mir.SlotAddress(slot))
	return func() Place { op := b.Ops(&b.Insts[id])[1]; return Place{op.Reg, op.Imm} }
}

func TestSlotsAreAlignedAndApart(t *testing.T) {
	var frames Builder // for all the functions, as a worker's is
	for seed := range uint64(500) {
		r, b, target := rand.New(rand.NewPCG(seed, 0)), toy.NewBuilder(), new(toyFrames)
		b.Frame.Outgoing = 4 * r.Int64N(4)
		places := map[int]func() Place{}
		for range r.IntN(20) {
			slot := b.NewSlot(mir.Slot{Kind: mir.SlotKind(r.IntN(2)), Size: 1 + r.Int64N(20)>>r.IntN(4), Align: uint8(r.IntN(5))})
			for range r.IntN(4) {
				places[slot] = touch(b, slot)
			}
		}
		frames.Run(b.Finish(), target, 0, true)
		taken, room := make([]bool, target.locals), b.Frame.Outgoing
		for slot, place := range places {
			s, at := b.Frame.Slots[slot], place().Offset
			if at%(1<<s.Align) != 0 || at < b.Frame.Outgoing || at+s.Size > target.locals || slices.Contains(taken[at:at+s.Size], true) {
				t.Fatalf("seed %d: %+v is misplaced at %d in %d bytes", seed, s, at, target.locals)
			}
			copy(taken[at:], slices.Repeat([]bool{true}, int(s.Size)))
			room += s.Size + 1<<s.Align - 1
		}
		if target.locals > room {
			t.Fatalf("seed %d: %d bytes for slots that need at most %d", seed, target.locals, room)
		}
	}
}

func TestPlaces(t *testing.T) {
	b := toy.NewBuilder()
	b.Frame.Outgoing = 4
	array, unused := b.NewSlot(mir.Slot{Size: 1000, Align: 3}), b.NewSlot(mir.Slot{Size: 64})
	busy, filler := b.NewSlot(mir.Slot{Size: 8, Align: 3}), b.NewSlot(mir.Slot{Size: 4, Align: 2})
	touch(b, busy)
	touch(b, busy)
	places := []func() Place{touch(b, array), touch(b, busy), touch(b, filler), touch(b, b.NewSlot(mir.Slot{Kind: mir.SlotIncoming, Offset: 8}))}
	var frames Builder
	frames.Run(b.Finish(), new(toyFrames), 0, true)
	for i, want := range []Place{{toy.SP, 16}, {toy.SP, 8}, {toy.SP, 4}, {toy.R0, 24}} {
		if got := places[i](); got != want {
			t.Errorf("slot %d: got %v, want %v", i, got, want)
		}
	}
	if frames.plan.IsPlaced(unused) {
		t.Error("a slot that nothing names has a place")
	}
}

func TestNoSharedOpcodeIsLeft(t *testing.T) {
	b, class := toy.NewBuilder(), mir.ImmOf(int64(toy.G64))
	slot := mir.SlotAddress(b.NewSlot(mir.Slot{Kind: mir.SlotSpill, Size: 8}))
	b.Inst(mir.OpUndef, mir.DefOf(toy.R0))
	b.Inst(mir.OpCopy, mir.DefOf(toy.R0), mir.UseOf(toy.R0), class)
	b.Inst(mir.OpCopy, mir.DefOf(toy.R0+1), mir.UseOf(toy.R0), class)
	b.Inst(mir.OpSpill, mir.UseOf(toy.R0), slot, class)
	b.Inst(mir.OpKeep)
	b.Inst(mir.OpReload, mir.DefOf(toy.R0), slot, class)
	new(Builder).Run(b.Finish(), new(toyFrames), 0, false)
	if got, want := b.String(), "b0:  ; freq 1\n\tr1 = extend r0\n\tstore r0, [sp]\n\tr0 = load [sp]\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
