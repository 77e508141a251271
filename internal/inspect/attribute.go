package inspect

import (
	"maps"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
)

// A node knows one IR instruction: that which was being built, or whose node was being rewritten, when it was made.
// This file finds the others that it stands for.

// attributeFolded gives units and nodes their lines. An IR instruction that is left with no node goes with its users.
func (f *Function) attributeFolded() {
	hasUnit, isRoot, stays := map[int32]bool{}, map[int32]bool{}, map[int32]bool{}
	claim := func(u *unit) {
		for _, src := range u.sources {
			hasUnit[src] = true
		}
		isRoot[u.sources[0]] = true
	}
	for _, u := range f.units {
		claim(u)
		stays[u.sources[0]] = stays[u.sources[0]] || !u.moves
	}
	var moved []*unit
	for _, u := range f.units {
		if u.moves && stays[u.sources[0]] {
			u.sources[0], moved = f.moverBehind(u.sources[0], hasUnit), append(moved, u)
		}
	}
	for _, u := range moved {
		claim(u)
	}
	for _, u := range f.units {
		own := slices.DeleteFunc(slices.Clone(u.sources), func(src int32) bool { return isRoot[src] && src != u.sources[0] })
		u.lines = f.linesOf(append(f.withFolded(own, hasUnit), u.sources...))
	}
	f.attributeNodes()
}

func (f *Function) attributeNodes() {
	var nodes []*node
	for _, b := range f.blocks {
		nodes = slices.AppendSeq(nodes, maps.Values(b.nodes))
	}
	sources := func() map[int32]bool {
		set := map[int32]bool{}
		for _, n := range nodes {
			set[n.src] = true
		}
		return set
	}
	hasNode := sources()
	for _, n := range nodes {
		if n.moves {
			n.src = f.moverBehind(n.src, hasNode)
		}
	}
	hasNode = sources()
	for _, n := range nodes {
		n.lines = f.linesOf(f.withFolded([]int32{n.src}, hasNode))
	}
}

// moverBehind returns the IR instruction that a shuffle made for user is owed to. The builder
// makes nothing of those that move lanes until one that needs the lanes in place.
func (f *Function) moverBehind(user int32, isKept map[int32]bool) int32 {
	folded := f.withFolded([]int32{user}, isKept)
	movers := slices.DeleteFunc(folded, func(src int32) bool {
		op := f.Source.Insts[src].Op
		return op != ir.ShuffleVector && op != ir.InsertElement
	})
	// Of several operands that are shuffles, nothing tells which this one is. It then stays with the user, which lists them all.
	isOperand := func(src int32) bool { return slices.Contains(f.Source.Args(&f.Source.Insts[user]), ir.Value(src)) }
	if len(movers) == 0 || len(movers) > 1 && isOperand(movers[1]) {
		return user
	}
	return movers[0]
}

// maxFolded bounds how many IR instructions are found to have vanished into one other.
const maxFolded = 64

// withFolded adds to some IR instructions the operands that vanished into them: those that isKept does not claim.
func (f *Function) withFolded(sources []int32, isKept map[int32]bool) []int32 {
	all := slices.Clone(sources)
	for i := 0; i < len(all) && len(all) < len(sources)+maxFolded; i++ {
		if in := &f.Source.Insts[all[i]]; in.Op != ir.Phi {
			for _, arg := range f.Source.Args(in) {
				if op := f.Source.Def(arg).Op; !arg.IsConst() && op != ir.Param && op != ir.Phi && !isKept[int32(arg)] && !slices.Contains(all, int32(arg)) {
					all = append(all, int32(arg))
				}
			}
		}
	}
	return all
}
