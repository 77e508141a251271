package meanings

import (
	"flag"
	"math"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
)

var (
	seed    = flag.Uint64("seed", 1, "picks the operands and their values")
	perForm = flag.Int("instances", 24, "how many sets of operands to try for each form")
)

// These bound the search for operands that reach a rare form.
const (
	triesPerInstance = 100
	triesForFirst    = 30000
)

// layout places the two successors of a branch. One returns, and the other traps.
type layout struct {
	gap      int  // how many traps lie between the branch and the return
	backward bool // the branch comes last
	inverted bool // successor 0 is the one that traps
}

// moduleNames is an empty module, and an emitter for the functions that tests add to it.
type moduleNames struct {
	*obj.Names
	module   *ir.Module
	emitter  emit.Emitter
	function mir.Func
}

func newModuleNames() *moduleNames {
	m := &ir.Module{}
	return &moduleNames{Names: obj.NewNames(m), module: m}
}

func (in *instance) machineOperands() (ops []mir.Operand) {
	for i, o := range in.operands {
		if o.Place >= 0 {
			ops = append(ops, in.ops[i])
		}
	}
	return ops
}

// build makes a function that runs an instance and returns.
func (t *target) build(in *instance) *mir.Func {
	f := &t.names.function
	f.Reset(&t.Machine)
	f.Externs, f.Literals = append(f.Externs, "symbol"), append(f.Literals, in.literals...)
	ops := in.machineOperands()
	add := func(b mir.BlockID, op mir.Opcode, ops ...mir.Operand) *mir.Inst {
		id := f.NewInst(op, 0, ops...)
		f.Insert(b, 0, id)
		return &f.Insts[id]
	}
	entry := f.NewBlock(0)
	if !t.hasLabel(in.record) {
		add(entry, in.opcode, ops...).Pred = in.pred
		add(entry, t.Return)
		f.Order = append(f.Order, entry)
		return f
	}
	branch, traps, exit := f.NewBlock(0), f.NewBlock(0), f.NewBlock(0)
	if f.Order = append(f.Order, entry, branch, traps, exit); in.layout.backward {
		slices.Reverse(f.Order[1:])
	}
	f.Edges = append(f.Edges, mir.Edge{To: branch}, mir.Edge{To: exit}, mir.Edge{To: traps})
	f.Blocks[entry].Succs, f.Blocks[branch].Succs = mir.Span{Len: 1}, mir.Span{Start: 1, Len: 1}
	if in.opcode != t.Emit.Jump { // which the emitter adds by itself
		add(branch, in.opcode, ops...)
		if f.Blocks[branch].Succs.Len = 2; in.layout.inverted {
			slices.Reverse(f.Edges[1:])
		}
	}
	trap := slices.IndexFunc(t.Table.Insts, func(r table.Inst) bool { return t.effect(&r) == dag.Trap })
	for range in.layout.gap {
		add(traps, mir.FirstTargetOpcode+mir.Opcode(trap))
	}
	add(exit, t.Return)
	return f
}

// emit returns an instance's function as bytes, or as text.
func (t *target) emit(in *instance, asText bool, index int) obj.Code {
	var names *obj.Names
	if asText {
		names = t.names.Names
	}
	f := t.build(in)
	if t.Finish != nil {
		t.Finish(f)
		for i := range f.Insts { // a run compares the flags, so they are not dead
			if inst := &f.Insts[i]; !in.loose {
				inst.Props = inst.Props&^mir.WritesFlags | t.Machine.Descs[inst.Op].Props
			}
		}
	}
	return t.names.emitter.Function(f, &t.Emit, &t.setting, names, index)
}

// describe returns the first lines of an instance's text.
func (t *target) describe(in *instance) string {
	lines := strings.Split(strings.TrimSpace(string(t.emit(in, true, 0).Text)), "\n")
	return strings.Join(strings.Fields(strings.Join(lines[:min(len(lines), 4)], "; ")), " ")
}

// formOf returns the form that an instance takes. It asks after emitting, which settles a label's distance.
func (t *target) formOf(in *instance) int {
	t.emit(in, false, 0)
	f := &t.names.function
	ops := in.machineOperands() // should the last pass have replaced it
	for i := len(f.Insts) - 1; i > 0; i-- {
		if f.Insts[i].Op == in.opcode {
			ops, t.names.emitter.Inst = f.Ops(&f.Insts[i]), &f.Insts[i]
		}
	}
	env := table.Env{Terms: t.Table.Terms, Setting: &t.setting, Machine: &table.MachineEnv{Encoder: t.Emit.NewEncoder(&t.names.emitter)}}
	for slot, o := range in.operands {
		if o.Place < 0 {
			continue
		}
		op := &ops[o.Place]
		if env.Machine.Operands[slot], env.Values[slot] = op, op.Imm; op.Kind == mir.KindReg {
			env.Values[slot] = int64(t.Machine.Regs[op.Reg].Number)
		}
	}
	return slices.IndexFunc(in.forms, func(form table.Form) bool { return env.Holds(form.Guard) })
}

// skipped stands for the count of a form that the features rule out, or that goes too far.
const skipped = math.MaxInt

// instances offers random instances of a record to accept, until it has taken enough of each form.
// It returns how many it took of each.
func (c *chooser) instances(r *record, accept func(*instance) bool) []int {
	counts, enough := make([]int, len(r.forms)), *perForm
	shadowed := false
	for i, form := range r.forms {
		if shadowed || c.isFalse(form.Guard) || i >= len(r.forms)-c.farForms[r.Name] || c.toRun && i+1 == c.stackForms[r.Name] {
			counts[i] = skipped
		}
		shadowed = shadowed || c.isConstant(c.Table.Terms[form.Guard]) && !c.isFalse(form.Guard)
	}
	for try := 0; slices.Min(counts) < enough && try < triesPerInstance*enough || slices.Min(counts) == 0 && try < triesForFirst; try++ {
		if in := c.instance(r); in != nil {
			if form := c.formOf(in); counts[form] < enough && accept(in) {
				counts[form]++
			}
		}
	}
	return counts
}

// isFalse reports whether a guard has a constant part that rules it out, as in a loop of which only some rows have the form.
func (t *target) isFalse(guard table.TermID) bool {
	term := &t.Table.Terms[guard]
	if first := table.TermID(term.Args.Start); term.Kind == table.Call && table.Func(term.Code) == table.AndAlso {
		return t.isFalse(first) || t.isFalse(first+1)
	}
	return t.isConstant(*term) && !(&table.Env{Terms: t.Table.Terms, Setting: &t.setting}).Holds(guard)
}

// isConstant reports whether a term depends on nothing but the features.
func (t *target) isConstant(term table.Term) bool {
	f := table.Func(term.Code)
	return term.Kind == table.Number || term.Kind == table.Call && (f >= table.Equal || f == table.Has) &&
		!slices.ContainsFunc(table.In(t.Table.Terms, term.Args), func(arg table.Term) bool { return !t.isConstant(arg) })
}
