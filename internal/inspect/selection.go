package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/internal/explain"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/sched"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

// block is what was seen of one DAG.
type block struct {
	id       mir.BlockID
	name     string
	pictures []picture
	nodes    map[dag.SDValue]*node // those in use at any stage, if the page or the log needs them
}

type picture struct {
	*dagdump.Picture
	stage isel.Stage
}

type node struct {
	src     int32
	moves   bool    // it is a shuffle, or an instruction that a hook made
	shuffle string  // its text, if it is one
	lines   []int   // of the IR that it stands for
	units   []*unit // that compute or absorb it
}

// unit is the instructions that one rule or hook made.
type unit struct {
	index      int
	first, end mir.InstID
	sources    []int32 // the IR instructions of the nodes that it covers
	lines      []int
	rule       *table.NamedRule // or nil
	hook       string
	record     *table.Inst // of an instruction that was a node
	moves      bool        // as for a node
	rejected   []explain.Rejection

	updates   bool // it stores what was made from a load of the same address
	inOneStep bool // and it absorbed that load
}

// chooser names the rule or the hook that chose u.
func (u *unit) chooser() string {
	if u.rule == nil && u.record != nil {
		return fmt.Sprintf("hook for %s, to %s (%s)", u.hook, u.record.Name, u.record.Position)
	} else if u.rule == nil {
		return "hook for " + u.hook
	}
	return "rule " + cite(u.rule)
}

func cite(r *table.NamedRule) string {
	return dagdump.Printable(fmt.Sprintf("%s (%s)", r.Name, r.Position))
}

// instKey is what a pass keeps when it repeats an instruction.
type instKey struct {
	src int32
	op  mir.Opcode
}

// firing is a use of a combine, an expansion or an intrinsic's rule.
type firing struct {
	table *table.Table
	rule  *table.NamedRule
	src   int32
}

// remark is something to say of an IR instruction.
type remark struct {
	src  int32
	text string
}

// RuleFired is the Selector's Watch.
func (f *Function) RuleFired(t *table.Table, rule int32) {
	if f.wantsChoices() {
		f.firings = append(f.firings, firing{t, t.Named(rule), f.Selector.Selection().Graph.Src})
	}
	if f.Fired != nil {
		f.Fired(t.Named(rule))
	}
}

// Observe is the Selector's.
func (f *Function) Observe(stage isel.Stage, id mir.BlockID) error {
	if stage == isel.Built {
		f.blocks = append(f.blocks, &block{id: id, name: f.printer(f.Machine, id).Name(), nodes: map[dag.SDValue]*node{}})
	}
	b := f.blocks[len(f.blocks)-1]
	if err := f.dump(b, stage); err != nil {
		return err
	}
	if f.wantsPage() || f.Categories&Shufvec != 0 {
		f.noteNodes(b)
	}
	if s := f.Selector.Selection(); stage == isel.Combined && f.wantsReasons() && int(s.FirstUserRule) < len(s.Table.Rules) {
		for v, n := range s.Graph.Nodes {
			if n.Uses > 0 {
				for _, r := range s.NotCombined(dag.SDValue(v)) {
					f.notCombined = append(f.notCombined, remark{n.Src, "not " + r.String()})
				}
			}
		}
	}
	// The search for reasons adds nodes, so it comes after the last picture.
	if stage == isel.Scheduled && f.wantsChoices() {
		for _, u := range slices.SortedFunc(slices.Values(f.Selector.Units().Units), inSourceOrder) {
			f.addUnit(b, u)
		}
	}
	return nil
}

func inSourceOrder(x, y sched.Unit) int { return int(cmp.Or(x.Src-y.Src, x.Tie-y.Tie)) }

func (f *Function) noteNodes(b *block) {
	printer := f.printer(f.Machine, b.id)
	for i, n := range printer.Graph.Nodes {
		if v := dag.SDValue(i); n.Uses > 0 && v != 0 && b.nodes[v] == nil {
			if b.nodes[v] = (&node{src: n.Src, moves: f.movesLanes(&n)}); n.Op == dag.Shuffle {
				b.nodes[v].shuffle, _, _ = strings.Cut(printer.Tree(v), " (")
			}
		}
	}
}

func (f *Function) addUnit(b *block, made sched.Unit) {
	s, root := f.Selector.Selection(), dag.SDValue(made.Tie)
	n := *s.Graph.At(root)
	u := &unit{index: len(f.units), first: made.First, end: made.End, moves: f.movesLanes(&n), hook: n.Op.String()}
	f.units = append(f.units, u)
	covered := f.covered(made)
	for _, v := range covered {
		if b.nodes[v] == nil {
			b.nodes[v] = &node{src: s.Graph.At(v).Src}
		}
		// A constant is shared by all its users, and has the source of the first.
		if b.nodes[v].units = append(b.nodes[v].units, u); v == root || s.Graph.At(v).Op > dag.Slot {
			u.sources = append(u.sources, s.Graph.At(v).Src)
		}
	}
	if load := updatedLoad(s.Graph, root); load != 0 {
		u.updates, u.inOneStep = true, slices.Contains(covered, load)
	}
	for id := made.First; id < made.End; id++ {
		f.unitOf[id], f.alike[instKey{f.Machine.Insts[id].Src, f.Machine.Insts[id].Op}] = u, u
	}
	if n.Op.IsInstruction() {
		op, _ := n.Opcode()
		u.rule, u.hook, u.record = f.makerOf(&n), "lowering", s.Table.Inst(op)
	} else if rule := int32(f.Machine.Insts[made.End-1].Rule) - 1; made.End > made.First && rule >= 0 {
		if u.rule = s.Table.Named(rule); f.Fired != nil {
			f.Fired(u.rule)
		}
		if f.wantsReasons() {
			u.rejected = s.Rejected(root, rule)
		}
	}
}

// covered returns the root of a unit, and the nodes below it that it does not get from another unit or block.
func (f *Function) covered(u sched.Unit) []dag.SDValue {
	g, deps := f.Selector.Selection().Graph, map[int32]bool{}
	for _, dep := range f.Selector.Units().Deps[u.Deps.Start:][:u.Deps.Len] {
		deps[dep] = true
	}
	nodes, seen := []dag.SDValue{dag.SDValue(u.Tie)}, map[dag.SDValue]bool{0: true}
	for i := 0; i < len(nodes); i++ {
		for _, arg := range g.At(nodes[i]).Args {
			if !seen[arg] && g.At(arg).Op != dag.Reg && !deps[f.Selector.UnitOf(arg)] {
				nodes, seen[arg] = append(nodes, arg), true
			}
		}
	}
	return nodes
}

// updatedLoad returns the load of a store's own address that the stored value is an operation on, or 0.
func updatedLoad(g *dag.Graph, store dag.SDValue) dag.SDValue {
	if n := g.At(store); n.Op.IsStore() {
		for _, arg := range g.At(n.Args[0]).Args {
			if load := g.At(arg); load.Op.IsLoad() && load.Address() == n.Address() {
				return arg
			}
		}
	}
	return 0
}

func (f *Function) movesLanes(n *dag.SDNode) bool {
	return n.Op == dag.Shuffle || n.Op == dag.Instruction && f.makerOf(n) == nil
}

// makerOf returns the rule that made a node that already names its instruction, or nil if a hook did.
func (f *Function) makerOf(n *dag.SDNode) *table.NamedRule {
	const lookBack = 4096 // keeps a huge block from taking quadratic time
	opcode, _ := n.Opcode()
	record := f.Target.Table.Inst(opcode)
	for _, fired := range slices.Backward(f.firings[max(len(f.firings)-lookBack, 0):]) {
		if fired.src == n.Src && slices.Contains(explain.Instructions(fired.table, &fired.table.Variants[fired.rule.Variants.Start]), record) {
			return fired.rule
		}
	}
	return nil
}

// remarks returns, for each line, the rules that were applied to its nodes
// before selection, and if withReasons the user's combines that were not.
func (f *Function) remarks(withReasons bool) map[int][]string {
	byLine := map[int][]string{}
	add := func(r remark) {
		if line := f.lineOf(r.src); !slices.Contains(byLine[line], r.text) {
			byLine[line] = append(byLine[line], r.text)
		}
	}
	for _, fired := range f.firings {
		add(remark{fired.src, "rewritten by " + cite(fired.rule)})
	}
	for _, r := range f.notCombined {
		if withReasons {
			add(r)
		}
	}
	return byLine
}
