package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// listing returns the instructions of some units, as they were selected.
func (f *Function) listing(units ...*unit) string {
	var texts []string
	for _, u := range units {
		for id := u.first; id < u.end; id++ {
			texts = append(texts, f.printer(f.code[Selected], 0).Instruction(id))
		}
	}
	return strings.Join(texts, "; ")
}

func (f *Function) own(u *unit) *irLine { return &f.lines[f.lineOf(u.sources[0])] }

// unitsByLine returns the units that cover each line.
func (f *Function) unitsByLine() map[int][]*unit {
	units := map[int][]*unit{}
	for _, u := range f.units {
		for _, line := range u.lines {
			units[line] = append(units[line], u)
		}
	}
	return units
}

func (f *Function) logFolds(say say) {
	for _, fired := range f.firings {
		verb := map[table.Stage]string{table.Combine: "combined", table.Expand: "expanded", table.Intrinsic: "built"}[fired.rule.Stage]
		say("%s: %s by %s", &f.lines[f.lineOf(fired.src)], verb, cite(fired.rule))
	}
	for _, r := range f.notCombined {
		say("%s: %s", &f.lines[f.lineOf(r.src)], r.text)
	}
	for _, u := range f.units {
		for _, i := range u.lines {
			if line := &f.lines[i]; line != f.own(u) && u.end > u.first {
				say("%s: folded into %s", line, f.listing(u))
			}
		}
	}
}

func (f *Function) logAddresses(say say) {
	m := f.code[Selected]
	for _, u := range f.units {
		for id := u.first; id < u.end; id++ {
			if !slices.ContainsFunc(m.Ops(&m.Insts[id]), func(op mir.Operand) bool { return op.Kind == mir.KindAddress }) {
				continue
			}
			text := f.printer(m, 0).Instruction(id)
			for _, r := range u.rejected {
				if r.Position == "" {
					text += "; not " + r.String()
				}
			}
			say("%s: %s", f.own(u), text)
		}
	}
}

func (f *Function) logUpdates(say say) {
	for _, u := range f.units {
		switch {
		case u.inOneStep:
			say("%s: loads, changes and stores in %s", f.own(u), f.listing(u))
		case u.updates:
			reason := "no instruction does that operation on memory"
			for _, r := range slices.Backward(u.rejected) {
				if r.Position != "" {
					reason = r.String()
				}
			}
			say("%s: stays apart from its load: %s", f.own(u), reason)
		}
	}
}

func (f *Function) logMemory(say say) {
	m, byLine := f.code[Selected], f.unitsByLine()
	for i := range f.Source.Insts {
		in := &f.Source.Insts[i]
		isBulk := in.Op == ir.CallIntrinsic && slices.Contains([]ir.Intrinsic{ir.MemCpy, ir.MemMove, ir.MemSet}, ir.Intrinsic(in.Imm))
		if in.Op != ir.Load && in.Op != ir.Store && !isBulk {
			continue
		}
		line := f.lineOf(int32(i))
		var loads, stores, calls int
		for _, u := range byLine[line] {
			for _, made := range m.Insts[u.first:u.end] {
				if made.Is(mir.IsCall) {
					calls++
					continue
				}
				if made.Is(mir.MayLoad) {
					loads++
				}
				if made.Is(mir.MayStore) {
					stores++
				}
			}
		}
		switch {
		case isBulk && calls > 0:
			say("%s: calls the library", &f.lines[line])
		case in.Op == ir.Load && loads == 0:
			say("%s: needs no access, since its value is known or unused", &f.lines[line])
		default:
			say("%s: %s and %s", &f.lines[line], count(loads, "load"), count(stores, "store"))
		}
	}
}

// logShuffles tells of each shufflevector, and of each chain of insertelements, which may be a shuffle in disguise.
func (f *Function) logShuffles(say say) {
	found, byLine := map[int][]string{}, f.unitsByLine()
	for _, b := range f.blocks {
		for _, v := range slices.Sorted(maps.Keys(b.nodes)) {
			for _, line := range b.nodes[v].lines {
				if text := b.nodes[v].shuffle; text != "" {
					found[line] = append(found[line], text)
				}
			}
		}
	}
	continued := map[ir.Value]bool{}
	for i := range f.Source.Insts {
		if in := &f.Source.Insts[i]; in.Op == ir.InsertElement {
			continued[f.Source.Args(in)[0]] = true
		}
	}
	for i := range f.Source.Insts {
		in := &f.Source.Insts[i]
		if in.Op != ir.ShuffleVector && (in.Op != ir.InsertElement || continued[ir.Value(i)]) {
			continue
		}
		line := f.lineOf(int32(i))
		if shuffles := found[line]; shuffles != nil {
			lowered := slices.DeleteFunc(slices.Clone(byLine[line]), func(u *unit) bool { return u.rule == nil && u.hook != "lowering" })
			say("%s: found %s, which became: %s", &f.lines[line], shuffles[len(shuffles)-1], f.listing(lowered...))
		} else {
			say("%s: no shuffle: %s", &f.lines[line], f.whyNoShuffle(in))
		}
	}
}

func (f *Function) whyNoShuffle(in *ir.Inst) string {
	if f.Target.Build.MaxVector == 0 {
		return "the processor has no vector registers that are used here; on ARM those need +neon"
	}
	src, vectors := f.Source, map[ir.Value]bool{}
	for ; in.Op == ir.InsertElement; in = src.Def(src.Args(in)[0]) {
		element, lane := src.Def(src.Args(in)[1]), src.Def(src.Args(in)[2])
		switch {
		case lane.Op != ir.ConstInt:
			return "the number of a lane is not a constant"
		case element.Op != ir.ExtractElement:
			return fmt.Sprintf("lane %d does not come from a vector", lane.Imm)
		case !src.Args(element)[1].IsConst():
			return fmt.Sprintf("lane %d comes from a lane whose number is not a constant", lane.Imm)
		}
		vectors[src.Args(element)[0]] = true
	}
	if len(vectors) > 2 {
		return fmt.Sprintf("its lanes come from %d vectors", len(vectors))
	}
	return "its users take the lanes from where they are"
}
