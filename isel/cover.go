package isel

import (
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/sched"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// cover is the state of covering one DAG with instructions. A node is selected when an
// instruction first needs its value, so one that all its users absorb never is.
type cover struct {
	nodes  []nodeState
	epochs []dag.SDValue // for the nodes so far, the latest state of memory that each depends on
	inUse  [1 << 8]bool  // the operations of the nodes in use, and NoOp
	work   []dag.SDValue // needed, and perhaps not yet selected
	block  sched.Block   // until the end, its Deps, Before and FlagsFrom are nodes

	// The unit that is being made.
	root    dag.SDValue
	unit    *sched.Unit    // the last of the block's
	claimed []dag.SDValue  // the other nodes that it computes
	variant *table.Variant // or nil in a hook

	rule, record patterns.Matcher
	operands     []mir.Operand // of a call
	verdicts     [256]verdict
	literals     map[mir.Literal]int
}

type nodeState struct {
	reg      mir.Reg
	unit     int32       // 1 + the unit that computes it, or 0
	holder   dag.SDValue // the node whose register holds it: freezing, truncating and regrouping lanes cost nothing
	producer dag.SDValue // the node whose unit computes it, or 0 if another block does
	next     dag.SDValue // of a state, the side effect that follows; of a Result, another of its call
	first    dag.SDValue // Result of a call
	_        [8]byte     // to a power of two, which is quicker to index
}

func (s *Selector) coverBlock(isEntry bool) {
	g := &s.g
	s.nodes, s.work, s.epochs = s.nodes[:0], s.work[:0], append(s.epochs[:0], 0)
	s.block = sched.Block{Units: s.block.Units[:0], Deps: s.block.Deps[:0], First: sched.None, Last: sched.None}
	clear(s.inUse[:dag.NumOps])
	s.inUse[dag.NoOp] = true
	s.track()
	n := len(g.Nodes) // seldom fewer than the instructions
	s.block.Units, s.block.Deps = flat.Reserve(s.block.Units, n), flat.Reserve(s.block.Deps, n)
	if isEntry {
		n = max(n, 2*len(s.source.Insts)) // with room for the moves and the frame
	}
	s.reserve(n)
	if isEntry || s.nodes[dag.EntryState].first != 0 {
		s.block.First = 0
		s.selectNode(dag.EntryState)
	}
	for _, root := range g.Roots {
		if s.regOf(root); s.nodes[root].producer != 0 {
			s.work = append(s.work, s.nodes[root].producer)
		}
	}
	if g.State != dag.EntryState {
		s.work = append(s.work, g.State)
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		if s.work = s.work[:len(s.work)-1]; s.nodes[v].unit == 0 {
			s.selectNode(v)
		}
		if len(s.block.Units) > maxUnitsPerNode*n {
			s.giveUpOnGrowth()
		}
	}
	if last := g.At(g.State); isTerminator(last.Op) || isInvoke(last) || s.endsBlock(last) {
		s.block.Last = s.nodes[g.State].unit - 1
	}
	for i, v := range s.block.Deps {
		s.block.Deps[i] = s.nodes[v].unit - 1
	}
	for i := range s.block.Units {
		u := &s.block.Units[i]
		u.Before, u.FlagsFrom = s.nodes[u.Before].unit-1, s.nodes[u.FlagsFrom].unit-1
	}
	if s.target.userRules > 0 {
		s.refuseCircularUnits()
	}
}

// reserve makes room for about so many more instructions.
func (s *Selector) reserve(n int) {
	s.f.Insts, s.f.Operands = flat.Reserve(s.f.Insts, n), flat.Reserve(s.f.Operands, 3*n)
}

func isTerminator(op dag.Op) bool {
	return op == dag.BrCond || op == dag.BrTable || op == dag.Return || op == dag.TailCall
}

// isInvoke reports whether n is a call that ends its block. Its Imm is then 1 + its action.
func isInvoke(n *dag.SDNode) bool { return n.Op == dag.Call && n.Imm != 0 }

// track gives a state to each node that has none yet.
func (s *Selector) track() {
	first, nodes := len(s.nodes), s.g.Nodes
	if first == len(nodes) {
		return
	}
	s.nodes = flat.Reserve(s.nodes, len(nodes)-first)[:len(nodes)]
	states := s.nodes[:len(nodes)]
	for i := uint(first); i < uint(len(nodes)); i++ {
		n, state, v := &nodes[i], &states[i], dag.SDValue(i)
		state.reg, state.unit, state.holder, state.producer, state.next, state.first = mir.NoReg, 0, v, v, 0, 0
		if n.Op < dag.Add {
			if n.Op == dag.Reg {
				state.reg, state.producer = mir.Reg(n.Imm), 0
			}
			continue
		}
		if n.Uses > 0 {
			s.inUse[n.Op] = true
		}
		switch {
		case n.Type == dag.State:
			if n.Uses > 0 && n.Chain != 0 {
				states[n.Chain].next = v
			}
		case n.Op == dag.Result:
			if state.producer = n.Args[0]; n.Uses > 0 {
				state.next, states[n.Args[0]].first = states[n.Args[0]].first, v
			}
		case n.Op == dag.Freeze, n.Op == dag.Trunc && nodes[n.Args[0]].Type <= s.target.Build.Word,
			n.Type.IsVector() && (n.Op == dag.Bitcast || n.Op == dag.Part && n.Imm == 0 && s.target.Vectors.LowPartIsFree):
			state.holder, state.producer = states[n.Args[0]].holder, states[n.Args[0]].producer
		}
	}
}

// epoch returns the latest state of memory that v depends on.
func (s *Selector) epoch(v dag.SDValue) dag.SDValue {
	epochs := s.epochs
	for next := dag.SDValue(len(epochs)); next <= v; next++ {
		n, epoch := s.g.At(next), next
		if n.Type != dag.State {
			epoch = max(n.Chain, epochs[n.Args[0]], epochs[n.Args[1]], epochs[n.Args[2]])
		}
		epochs = append(epochs, epoch)
	}
	s.epochs = epochs
	return epochs[v]
}

func (s *Selector) newReg(t dag.Type) mir.Reg {
	return s.f.NewReg(s.target.classOf[classColumn(t.Set())])
}

func (s *Selector) regOf(v dag.SDValue) mir.Reg {
	v = s.nodes[v].holder
	state := &s.nodes[v]
	if state.reg == mir.NoReg {
		n := s.g.At(v)
		if state.reg = s.newReg(n.Type); n.Signs > 32 {
			s.widenings.extended = append(s.widenings.extended, state.reg)
		}
	}
	return state.reg
}

// use returns the register of a value that the current unit reads.
func (s *Selector) use(v dag.SDValue) mir.Reg {
	state := &s.nodes[v]
	if state.producer != 0 {
		s.block.Deps = append(s.block.Deps, int32(state.producer))
	}
	if state.reg != mir.NoReg {
		return state.reg
	}
	return s.regOf(v)
}

// follow keeps the current unit after a state of memory and, unless it is the next side effect, ahead of that.
func (s *Selector) follow(state dag.SDValue) {
	if state != dag.EntryState {
		s.block.Deps = append(s.block.Deps, int32(state))
	}
	if s.unit.Pinned = true; s.nodes[state].next != s.root {
		s.unit.Before = int32(s.nodes[state].next)
	}
}

// start begins a unit for the root, or begins it again.
func (s *Selector) start(first mir.InstID, operands, deps int) {
	s.f.Insts, s.f.Operands, s.block.Deps = s.f.Insts[:first], s.f.Operands[:operands], s.block.Deps[:deps]
	u := s.unit
	*u = sched.Unit{}
	u.First, u.Src, u.Tie, u.Deps.Start = first, s.g.Src, int32(s.root), int32(deps)
	s.claimed = s.claimed[:0]
	if chain := s.g.At(s.root).Chain; chain != 0 {
		s.follow(chain)
	}
}

func (s *Selector) selectNode(v dag.SDValue) {
	s.f.Poll.Step()
	s.root, s.g.Src, s.variant = v, s.g.At(v).Src, nil
	first, operands, deps := mir.InstID(len(s.f.Insts)), len(s.f.Operands), len(s.block.Deps)
	s.block.Units = append(s.block.Units, sched.Unit{})
	s.unit = &s.block.Units[len(s.block.Units)-1]
	s.start(first, operands, deps)
	if !s.selectByHook(v) {
		s.selectByRule(first, operands, deps)
	}
	n, u := s.g.At(v), s.unit
	u.End, u.Deps.Len = mir.InstID(len(s.f.Insts)), int32(len(s.block.Deps)-deps)
	if n.Op.IsLoad() || n.Op.IsStore() {
		s.describeAccess(n.Imm)
	}
	if n.Op == dag.NZFlags && s.optimize && s.nodes[n.Args[0]].holder == n.Args[0] && !u.Pinned {
		u.Tested = s.testedRegister(n.Args[0])
	}
	s.nodes[v].unit = int32(len(s.block.Units))
	for _, sibling := range s.claimed {
		s.nodes[sibling].unit = s.nodes[v].unit
	}
	for _, dep := range s.block.Deps[deps:] {
		if s.nodes[dep].unit == 0 {
			s.work = append(s.work, dag.SDValue(dep))
		}
	}
}

// describeAccess gives the current unit, whose last instruction is a load or a store, what is known of that access.
func (s *Selector) describeAccess(access dag.Access) {
	insts := s.f.Insts[s.unit.First:]
	if access&dag.AlignMask >= 2 {
		insts[len(insts)-1].Props |= mir.WordAligned
	}
	if access&dag.Volatile != 0 {
		for i := range insts {
			insts[i].Props |= mir.SideEffects
		}
	}
}

// testedRegister returns the register of v if the current unit reads it and nothing else from the block.
func (s *Selector) testedRegister(v dag.SDValue) mir.Reg {
	deps := s.block.Deps[s.unit.Deps.Start:]
	if len(deps) == 0 || slices.ContainsFunc(deps, func(dep int32) bool { return dag.SDValue(dep) != v }) {
		return mir.NoReg
	}
	return s.nodes[v].reg
}

func (s *Selector) selectByRule(first mir.InstID, operands, deps int) {
	t := s.target.Table
	var sketch table.Sketch // made when a candidate first asks
	for _, leaf := range patterns.Candidates(t, table.Select, &s.g, s.root) {
		if leaf.Mask != 0 {
			if sketch == (table.Sketch{}) {
				sketch = table.SketchOf(&s.g, s.root)
			}
			if !sketch.Admits(leaf) {
				continue
			}
		}
		variant := &t.Variants[leaf.Variant]
		if !s.inUse[variant.Siblings[0]] && !s.inUse[variant.Siblings[1]] || !variant.Needs.MetBy(s.setting.Features) || !s.rule.Match(variant, s.root) {
			continue
		}
		s.variant = variant
		if memory := s.variant.Memory; memory < 0 || s.rule.Nodes[memory] == s.root || s.absorb(s.rule.Nodes[memory]) {
			if _, ok := s.instruction(s.variant.Result, true); ok {
				return
			}
		}
		s.start(first, operands, deps)
	}
	s.failToSelect()
}

// absorb makes a load part of the current unit, if the unit can stand where the load must.
func (s *Selector) absorb(load dag.SDValue) bool {
	n, root := s.g.At(load), s.g.At(s.root)
	if n.Uses != 1 || n.Imm&dag.Volatile != 0 || !s.optimize {
		return false
	}
	if root.Chain != 0 {
		return root.Chain == n.Chain
	}
	// Flags may be computed again for a later reader, when the memory must still be the same.
	next := s.nodes[n.Chain].next
	if effect := s.g.At(next); next != 0 && !isTerminator(effect.Op) && (root.Type == dag.Flags || effect.Src < root.Src) {
		return false
	}
	if s.epoch(s.root) != n.Chain || s.variant != nil && s.variant.Paired {
		return false
	}
	s.follow(n.Chain)
	return true
}
