package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/mir"
)

func flowOf(m *mir.Func) *cfg.Graph {
	g := new(cfg.Graph)
	g.Reset(len(m.Blocks))
	for id := range m.Blocks {
		for _, e := range m.Succs(mir.BlockID(id)) {
			g.AddEdge(int32(id), int32(e.To))
		}
	}
	g.Finish()
	return g
}

// list joins the names of some things, or says that there are none.
func list[T any](things []T, name func(T) string) string {
	if len(things) == 0 {
		return "none"
	}
	names := make([]string, len(things))
	for i, thing := range things {
		names[i] = name(thing)
	}
	return strings.Join(names, " ")
}

func (f *Function) logLoops(say say) {
	before, m := f.code[Selected], f.code[Optimized]
	g := flowOf(m)
	loops := g.Loops()
	for i := 1; i < len(loops); i++ {
		header := &m.Blocks[loops[i].Header]
		blocks := slices.Sorted(slices.Values(g.LoopNodes(int32(i))))
		say("b%d heads a loop of depth %d, with a frequency of %.3g and the blocks %s", loops[i].Header, loops[i].Depth, header.Freq,
			list(blocks, func(b int32) string { return fmt.Sprint("b", b) }))
	}
	for id, in := range instructions(m) {
		if int(id) >= len(before.Insts) {
			continue
		}
		if from := before.Insts[id].Block; g.Reachable(int32(from)) && !g.Contains(g.LoopOf(int32(from)), int32(in.Block)) {
			say("%s moved out of the loop, from b%d to b%d", f.printer(m, 0).Instruction(id), from, in.Block)
		}
	}
}

// registersOf yields each register that an instruction names, and whether it is written.
func registersOf(m *mir.Func, in *mir.Inst) func(yield func(mir.Reg, bool) bool) {
	return func(yield func(mir.Reg, bool) bool) {
		for _, op := range m.Ops(in) {
			if op.Reg != mir.NoReg && !yield(op.Reg, op.Role.IsDef()) || op.Index != mir.NoReg && !yield(op.Index, false) {
				return
			}
		}
	}
}

// definition is the instruction that writes a virtual register, or 0 for a parameter of the block.
type definition struct {
	block mir.BlockID
	inst  mir.InstID
}

func definitions(m *mir.Func) map[mir.Reg]definition {
	defs := map[mir.Reg]definition{}
	for _, b := range m.Order {
		for _, r := range m.RegsIn(m.Blocks[b].Params) {
			defs[r] = definition{block: b}
		}
	}
	for id, in := range instructions(m) {
		for r, isDef := range registersOf(m, in) {
			if isDef {
				defs[r] = definition{in.Block, id}
			}
		}
	}
	return defs
}

// logLiveness follows each use back to its one definition.
func (f *Function) logLiveness(say say) {
	m := f.code[Optimized]
	g, defs, liveIn := flowOf(m), definitions(m), make([]map[mir.Reg]bool, len(m.Blocks))
	for _, b := range m.Order {
		liveIn[b] = map[mir.Reg]bool{}
	}
	use := func(r mir.Reg, b mir.BlockID) {
		for work := []int32{int32(b)}; len(work) > 0 && r.IsVirtual(); {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; defs[r].block != mir.BlockID(b) && liveIn[b] != nil && !liveIn[b][r] {
				liveIn[b][r], work = true, append(work, g.Preds(b)...)
			}
		}
	}
	for _, in := range instructions(m) {
		for r := range registersOf(m, in) {
			use(r, in.Block)
		}
	}
	for _, b := range m.Order {
		for _, e := range m.Succs(b) {
			for _, r := range m.RegsIn(e.Args) {
				use(r, b)
			}
		}
	}
	for _, b := range m.Order {
		say("b%d: live on entry: %s; parameters: %s", b, list(slices.Sorted(maps.Keys(liveIn[b])), m.RegName), list(m.RegsIn(m.Blocks[b].Params), m.RegName))
	}
}

// assignments yields, for each instruction that the allocator kept, each virtual register with the physical one in its place.
func (f *Function) assignments(yield func(id mir.InstID, virtual, physical mir.Reg, isDef bool)) {
	before, after := f.code[Optimized], f.code[Allocated]
	for id, in := range instructions(after) {
		if int(id) >= len(before.Insts) {
			continue
		}
		old, ops := before.Ops(&before.Insts[id]), after.Ops(in)
		for i := range min(len(old), len(ops)) {
			if old[i].Kind != ops[i].Kind { // it is now read from its slot
				continue
			}
			if old[i].Reg.IsVirtual() && ops[i].Reg != mir.NoReg {
				yield(id, old[i].Reg, ops[i].Reg, old[i].Role.IsDef())
			}
			if old[i].Index.IsVirtual() && ops[i].Index != mir.NoReg {
				yield(id, old[i].Index, ops[i].Index, false)
			}
		}
	}
}

func (f *Function) logAllocation(say say) {
	m, homes := f.code[Allocated], map[mir.Reg][]mir.Reg{}
	f.assignments(func(_ mir.InstID, virtual, physical mir.Reg, _ bool) {
		if !slices.Contains(homes[virtual], physical) {
			homes[virtual] = append(homes[virtual], physical)
		}
	})
	for _, r := range slices.Sorted(maps.Keys(homes)) {
		say("%s is in %s", m.RegName(r), list(homes[r], m.RegName))
	}
	for id, in := range instructions(m) {
		if int(id) >= len(f.code[Optimized].Insts) {
			say("b%d: added %s", in.Block, f.printer(m, 0).Instruction(id))
		}
	}
}

// logOrigins names the values that the allocator says an instruction's registers hold.
func (f *Function) logOrigins(say say) {
	before, m := f.code[Optimized], f.code[Allocated]
	defs := definitions(before)
	f.assignments(func(id mir.InstID, virtual, physical mir.Reg, isDef bool) {
		if isDef {
			return
		}
		def := defs[virtual]
		from := fmt.Sprintf("a parameter of b%d", def.block)
		if in := &before.Insts[def.inst]; in.Op == mir.OpEntry {
			from = "an argument of the function"
		} else if def.inst != 0 {
			from = fmt.Sprintf("from %s for %s", before.Target.Descs[in.Op].Name, &f.lines[f.lineOf(in.Src)])
		}
		say("%s: %s holds %s, %s", f.printer(m, 0).Instruction(id), m.RegName(physical), m.RegName(virtual), from)
	})
}

func (f *Function) logRegisters(say say) {
	m, named := f.code[Allocated], map[mir.Reg]bool{}
	for _, in := range instructions(m) {
		for r, isDef := range registersOf(m, in) {
			named[r] = named[r] || isDef && in.Op != mir.OpEntry
		}
	}
	var saved, reserved []mir.Reg
	for i, info := range m.Target.Regs {
		if r := mir.Reg(i); info.Units&m.Reserved != 0 {
			reserved = append(reserved, r)
		} else if named[r] && info.Units&^m.Target.CallClobbers != 0 {
			saved = append(saved, r)
		}
	}
	say("used: %s", list(slices.Sorted(maps.Keys(named)), m.RegName))
	say("written, and saved for the caller: %s", list(saved, m.RegName))
	say("reserved: %s", list(reserved, m.RegName))
}

func (f *Function) logFrame(say say) {
	m, inUse := f.code[Framed], map[int]bool{}
	for _, in := range instructions(f.code[Allocated]) {
		for _, op := range f.code[Allocated].Ops(in) {
			inUse[op.Ref.Index()] = inUse[op.Ref.Index()] || op.Ref.Kind() == mir.RefSlot
		}
	}
	say("frame pointer: %t; calls: %t; dynamic size: %t; outgoing arguments: %s",
		m.Frame.FramePointer, m.Frame.HasCalls, m.Frame.Dynamic, count(int(m.Frame.Outgoing), "byte"))
	kinds := map[mir.SlotKind]string{mir.SlotLocal: "local", mir.SlotSpill: "spill", mir.SlotIncoming: "incoming argument", mir.SlotOutgoing: "outgoing arguments"}
	for i, s := range m.Frame.Slots {
		if inUse[i] {
			say("slot%d: %s, %s at offset %d, aligned to %d", i, kinds[s.Kind], count(int(s.Size), "byte"), s.Offset, int64(1)<<s.Align)
		}
	}
	for id, in := range instructions(m) {
		if int(id) >= len(f.code[Allocated].Insts) {
			say("b%d: added %s", in.Block, f.printer(m, 0).Instruction(id))
		}
	}
}

func (f *Function) logConstants(say say) {
	m := f.code[Placed]
	for i, l := range m.Literals {
		words := append([]uint64{l.Bits}, l.Rest[:max(int(l.Size)/8-1, 0)]...)
		say("literal%d: %s: %s", i, count(int(l.Size), "byte"), list(words, func(w uint64) string { return fmt.Sprintf("%#x", w) }))
	}
	for i, t := range m.Tables {
		say("table%d: a jump table of %s", i, count(int(t.Len), "case"))
	}
	for _, line := range f.assembly {
		if directive, value, _ := strings.Cut(strings.TrimSpace(line.text), "\t"); directive == ".long" || directive == ".word" || directive == ".quad" {
			say("among the code: %s %s", directive, value)
		}
	}
}
