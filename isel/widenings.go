package isel

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// widenings finds the instructions that only fill the upper half of a register with what it
// holds already, zeros or copies of bit 31, and turns them into copies.
//
// A register's upper half follows from the instruction that writes it, or from other registers:
// the arguments of a block's parameter, or the inputs of a copy or of an instruction that keeps the
// sign. Those start out as filled in every way, and lose what any of their sources lacks.
type widenings struct {
	// extended has the registers whose known bits show 33 equal bits at the top, as an ABI may promise.
	// A target that relies on this must select nothing that breaks the known bits of a poison value.
	extended []mir.Reg

	regs       []upperHalf // for each virtual register
	links      []link      // links[0] is unused
	candidates []mir.InstID
	work       []mir.Reg
}

// anyFill has the traits that say what an upper half holds.
const anyFill = table.ClearsUpper | table.ExtendsSign

type upperHalf struct {
	def            mir.InstID // that has an extending form, or 0
	sources, users int32      // the first of each in links
	own, fill      table.Traits
	relied         table.Traits // the fills that a dropped instruction counts on
}

// link says that the upper half of one register follows from that of another.
type link struct {
	source, user         mir.Reg
	nextSource, nextUser int32
}

func (w *widenings) of(r mir.Reg) *upperHalf { return &w.regs[r-mir.FirstVirtual] }

func (w *widenings) drop(f *mir.Func, t *Target) {
	if t.Build.Word.Bits() == 32 {
		return
	}
	w.regs = slices.Grow(w.regs[:0], len(f.Classes))[:len(f.Classes)]
	clear(w.regs)
	w.links, w.candidates = append(w.links[:0], link{}), w.candidates[:0]
	for _, r := range w.extended {
		*w.of(r) = upperHalf{own: table.ExtendsSign, fill: table.ExtendsSign}
	}
	for _, b := range f.Order {
		for id := f.Blocks[b].First; id != 0; id = f.Insts[id].Next {
			w.survey(f, t, id)
		}
	}
	if len(w.candidates) == 0 {
		return
	}
	for _, b := range f.Order {
		for _, e := range f.Succs(b) {
			for i, param := range f.RegsIn(f.Blocks[e.To].Params) {
				w.follow(param, f.RegsIn(e.Args)[i], anyFill)
			}
		}
	}
	w.solve()
	for _, id := range w.candidates {
		in := &f.Insts[id]
		ops, wanted := f.Ops(in), table.ClearsUpper
		if t.Table.Inst(in.Op).Traits&table.ExtendsSign != 0 {
			wanted = table.ExtendsSign
		}
		if w.of(ops[1].Reg).fill&wanted != 0 {
			w.rely(f, t, ops[1].Reg, wanted, f.ClassOf(ops[0].Reg))
			in.Op, in.Props, ops[1].Role = mir.OpCopy, 0, mir.Use
		}
	}
}

// survey notes what an instruction leaves in the upper half of its first output.
func (w *widenings) survey(f *mir.Func, t *Target, id mir.InstID) {
	in := &f.Insts[id]
	ops := f.Ops(in)
	if in.Op == mir.OpCopy && ops[0].Reg.IsVirtual() {
		w.follow(ops[0].Reg, ops[1].Reg, anyFill)
	}
	if in.Op < mir.FirstTargetOpcode {
		return
	}
	traits := t.Table.Inst(in.Op).Traits
	if int(in.Op) < len(t.ExtendingForm) && t.ExtendingForm[in.Op] != mir.OpNone {
		w.of(ops[0].Reg).def, traits = id, traits|table.ExtendsSign
	}
	if traits&anyFill != 0 {
		half := w.of(ops[0].Reg)
		half.own, half.fill = half.own|traits&anyFill, half.fill|traits&anyFill
	}
	if traits&table.KeepsSign != 0 {
		for _, op := range ops[1:min(len(ops), 3)] {
			if op.Kind == mir.KindReg {
				w.follow(ops[0].Reg, op.Reg, table.ExtendsSign)
			}
		}
	}
	if traits&table.Widens != 0 && ops[1].Kind == mir.KindReg {
		w.candidates = append(w.candidates, id)
	}
}

// follow makes source, which may be undefined or physical, one of the registers from which user may have some fills.
func (w *widenings) follow(user, source mir.Reg, fills table.Traits) {
	half, l := w.of(user), link{source: source, user: user}
	if half.sources == 0 {
		half.fill |= fills
	}
	l.nextSource, half.sources = half.sources, int32(len(w.links))
	if source.IsVirtual() {
		l.nextUser, w.of(source).users = w.of(source).users, half.sources
	} else {
		half.fill = half.own
	}
	w.links = append(w.links, l)
}

// solve takes from each register the fills that one of its sources lacks. Each loses at most two.
func (w *widenings) solve() {
	work := w.work[:0]
	meet := func(l *link) {
		user := w.of(l.user)
		if left := user.fill & (user.own | w.of(l.source).fill); left != user.fill {
			user.fill, work = left, append(work, l.user)
		}
	}
	for i := 1; i < len(w.links); i++ {
		if w.links[i].source.IsVirtual() {
			meet(&w.links[i])
		}
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		work = work[:len(work)-1]
		for i := w.of(r).users; i != 0; i = w.links[i].nextUser {
			meet(&w.links[i])
		}
	}
	w.work = work
}

// rely makes a fill of r certain: all registers that it comes through get a class that keeps
// the upper half in moves and spills, and the instructions that write it get their extending forms.
func (w *widenings) rely(f *mir.Func, t *Target, r mir.Reg, fill table.Traits, class mir.ClassID) {
	work := append(w.work[:0], r)
	for len(work) > 0 {
		r, work = work[len(work)-1], work[:len(work)-1]
		half := w.of(r)
		if half.relied&fill != 0 {
			continue
		}
		half.relied, f.Classes[r-mir.FirstVirtual] = half.relied|fill, class
		if half.def != 0 {
			in := &f.Insts[half.def]
			in.Op, half.def = t.ExtendingForm[in.Op], 0
		}
		for i := half.sources; i != 0 && half.own&fill == 0; i = w.links[i].nextSource {
			work = append(work, w.links[i].source)
		}
	}
	w.work = work
}
