package regalloc

import "github.com/llc-go/llc-go/internal/flat"

// network finds the set of nodes with the greatest gain, less the costs of the arcs
// that leave it: a minimum cut. Gains flow along arcs to the nodes with losses, and the
// set is what the gains that are left can still reach.
type network struct {
	nodes []node
	arcs  []arc // in pairs, from 2
	tree  []int32
}

type node struct {
	gain       int64
	offer, ask int64 // in a round: the most that can reach it, and what it and its subtree can take
	arcs       int32
	from       int32 // the arc that reached it, or 0 for a root
	reached    bool
}

type arc struct {
	room     int64
	to, next int32
}

const (
	forbidden = -1 << 61 // the gain of a node that must stay out
	maxPushes = 12       // after so many rounds the cut is valid, but may not be the least
)

func (n *network) reset(nodes int) {
	n.nodes, n.arcs = flat.Zeroed(n.nodes, nodes), flat.Emptied(n.arcs, 4*nodes+2)[:2]
}

// connect adds the cost of having x in the set without y, and that of y without x.
func (n *network) connect(x, y int32, onlyX, onlyY int64) {
	if x != y {
		n.arcs = append(n.arcs, arc{onlyX, y, n.nodes[x].arcs}, arc{onlyY, x, n.nodes[y].arcs})
		n.nodes[x].arcs, n.nodes[y].arcs = int32(len(n.arcs)-2), int32(len(n.arcs)-1)
	}
}

func (n *network) contains(x int32) bool { return n.nodes[x].reached && n.nodes[x].gain >= 0 }

// solve returns the gain of the best set, and the work that it took.
func (n *network) solve() (gain int64, work int) {
	n.tree = n.tree[:0]
	for i := range n.nodes {
		if n.nodes[i].gain > 0 {
			n.tree = append(n.tree, int32(i))
		}
	}
	for round := 0; n.search() && round < maxPushes; round++ {
		work += len(n.tree)
		n.push()
	}
	for _, x := range n.tree {
		gain += max(n.nodes[x].gain, 0)
	}
	return gain, work + len(n.tree)
}

// search grows a forest from the nodes with gains, and reports whether it met a loss.
// It does not go past a loss that takes all that can reach it.
func (n *network) search() (metLoss bool) {
	tree := n.tree[:0]
	for _, x := range n.tree {
		v := &n.nodes[x]
		if v.reached = v.gain > 0; v.reached {
			v.offer, v.ask, v.from = v.gain, 0, 0
			tree = append(tree, x)
		}
	}
	for i := 0; i < len(tree); i++ {
		v := &n.nodes[tree[i]]
		offer := v.offer - v.ask
		if metLoss = metLoss || v.ask > 0; offer <= 0 {
			continue
		}
		for e := v.arcs; e != 0; e = n.arcs[e].next {
			if arc := &n.arcs[e]; arc.room > 0 && !n.nodes[arc.to].reached {
				w := &n.nodes[arc.to]
				w.reached, w.from, w.offer, w.ask = true, e, min(offer, arc.room), -w.gain
				tree = append(tree, arc.to)
			}
		}
	}
	n.tree = tree
	return metLoss
}

// push moves as much as the forest can carry from its roots to its losses.
func (n *network) push() {
	for i := len(n.tree) - 1; n.nodes[n.tree[i]].from != 0; i-- {
		v := &n.nodes[n.tree[i]]
		v.ask = min(v.ask, n.arcs[v.from].room)
		n.nodes[n.arcs[v.from^1].to].ask += v.ask
	}
	for _, x := range n.tree {
		if v := &n.nodes[x]; v.from != 0 && v.ask > 0 {
			parent := &n.nodes[n.arcs[v.from^1].to]
			flow := min(v.ask, max(parent.gain, 0))
			parent.gain -= flow
			v.gain += flow
			n.arcs[v.from].room -= flow
			n.arcs[v.from^1].room += flow
		}
	}
}
