package cfg

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// reaches reports whether a path that does not meet avoid leads from one node to the other.
func reaches(g *Graph, from, to, avoid int32) bool {
	seen := map[int32]bool{avoid: true}
	for work := []int32{from}; len(work) > 0; work = work[1:] {
		if n := work[0]; !seen[n] {
			if n == to {
				return true
			}
			seen[n] = true
			work = append(work, g.Succs(n)...)
		}
	}
	return false
}

func TestRandomGraphsMatchTheDefinitions(t *testing.T) {
	var g Graph
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		nodes := 1 + r.Int32N(14)
		g.Reset(int(nodes))
		for n := range nodes {
			for range r.IntN(3) {
				g.AddEdge(n, r.Int32N(nodes))
			}
			if n+1 < nodes && r.IntN(4) > 0 {
				g.AddEdge(n, n+1)
			}
		}
		g.Finish()
		g.Loops()
		for n := range nodes {
			checkDominators(t, &g, n)
			checkLoops(t, &g, n)
		}
		if t.Failed() {
			t.Fatalf("seed %d: edges %v", seed, g.edges)
		}
	}
}

func checkDominators(t *testing.T, g *Graph, n int32) {
	if want := reaches(g, 0, n, None); g.Reachable(n) != want || slices.Contains(g.RPO(), n) != want {
		t.Errorf("node %d: reachable should be %v", n, want)
	}
	for a := range int32(g.nodes()) {
		want := !reaches(g, 0, n, a)
		if g.Dominates(a, n) != want {
			t.Errorf("Dominates(%d, %d) should be %v", a, n, want)
		}
		if a != n && g.Reachable(n) && want != (n != 0 && g.Dominates(a, g.IDom(n))) {
			t.Errorf("IDom(%d) = %d disagrees about %d", n, g.IDom(n), a)
		}
	}
}

func checkLoops(t *testing.T, g *Graph, n int32) {
	if !g.Reachable(n) {
		return
	}
	loops, depth := g.Loops(), int32(0)
	for _, header := range g.RPO() {
		want := slices.ContainsFunc(g.Preds(header), func(p int32) bool {
			return g.Reachable(p) && g.Dominates(header, p) && (n == header || reaches(g, n, p, header))
		})
		loop := g.LoopOf(header)
		isHeader := loop != 0 && loops[loop].Header == header
		if want != (isHeader && g.Contains(loop, n)) || want != (isHeader && slices.Contains(g.LoopNodes(loop), n)) {
			t.Errorf("node %d in the loop of %d should be %v", n, header, want)
		}
		if want {
			depth++
		}
	}
	if got := loops[g.LoopOf(n)].Depth; got != depth {
		t.Errorf("node %d has depth %d, want %d", n, got, depth)
	}
	for _, s := range g.Succs(n) {
		forward := slices.Index(g.RPO(), n) < slices.Index(g.RPO(), s)
		if forward && g.Position(n) >= g.Position(s) || !forward && !reaches(g, s, n, None) {
			t.Errorf("edge %d -> %d leads backwards", n, s)
		}
	}
}

func nestedLoops(g *Graph, depth int32) {
	g.Reset(int(2*depth + 2))
	for n := range 2*depth + 1 {
		g.AddEdge(n, n+1)
		if n > depth {
			g.AddEdge(n, 2*depth+1-n)
		}
	}
	g.Finish()
}

func TestDeepNest(t *testing.T) {
	const depth = 100_000
	var g Graph
	nestedLoops(&g, depth)
	if got := g.Loops()[g.LoopOf(depth)].Depth; got != depth {
		t.Errorf("depth %d, want %d", got, depth)
	}
}

func BenchmarkNestedLoops(b *testing.B) {
	for _, depth := range []int32{10, 100_000} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			var g Graph
			for b.Loop() {
				nestedLoops(&g, depth)
				g.Loops()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*g.nodes()), "ns/node")
		})
	}
}
