package dag

import (
	"testing"
	"unsafe"
)

// Compile time follows the size of a node.
func TestNodeSize(t *testing.T) {
	if size := unsafe.Sizeof(SDNode{}); size != 64 {
		t.Errorf("a node has %d bytes", size)
	}
}

func TestEveryOperationIsDescribed(t *testing.T) {
	seen := map[string]bool{}
	for op := range NumOps {
		info := op.Info()
		if info.name == "" || seen[info.name] || len(info.Signature) > 4 || info.Commutes && info.Signature[1] != info.Signature[2] {
			t.Errorf("operation %d: %+v", op, *info)
		}
		seen[info.name] = true
	}
}

func TestEqualNodesAreOne(t *testing.T) {
	var g Graph
	for _, length := range []int{3, 5000, 3, 700} { // the table grows, and is then reused
		g.Reset()
		build := func() SDValue {
			v := g.Reg(I64, 1, Unknown)
			for i := range int64(length) {
				v = g.WithConst(Mul, v, 2*i+3)
			}
			return v
		}
		if first, second := build(), build(); first != second || len(g.Nodes) != 3+2*length {
			t.Errorf("length %d: made %d and %d, in %d nodes", length, first, second, len(g.Nodes))
		}
	}
}

func TestIdentity(t *testing.T) {
	var g Graph
	g.Reset()
	x, y := g.Reg(I32, 1, Unknown), g.Reg(I32, 2, Unknown)
	base := SDNode{Op: Load, Type: I32, Args: [3]SDValue{x}, Chain: EntryState}
	store := g.Make(&SDNode{Op: Store, Type: State, Args: [3]SDValue{x, y}, Chain: EntryState})
	seen := map[SDValue]bool{}
	for i, change := range []func(*SDNode){
		func(*SDNode) {}, func(n *SDNode) { n.Op = ZLoad8 }, func(n *SDNode) { n.Type = F32 }, func(n *SDNode) { n.Args[0] = y },
		func(n *SDNode) { n.Chain = store }, func(n *SDNode) { n.Ref = 1 }, func(n *SDNode) { n.Imm = Volatile },
	} {
		n := base
		change(&n)
		v := g.Make(&n)
		if seen[v] {
			t.Errorf("change %d made no new node", i)
		}
		seen[v] = true
	}

	sum := g.Make(&SDNode{Op: Add, Type: I32, Args: [3]SDValue{x, y}, Promises: NSW | NUW})
	if again := g.Make(&SDNode{Op: Add, Type: I32, Args: [3]SDValue{x, y}, Promises: NSW}); again != sum || g.At(sum).Promises != NSW {
		t.Errorf("a shared node promises %b", g.At(sum).Promises)
	}
	g.Binary(Sub, x, y)
	if g.Find(SDNode{Op: Add, Type: I32, Args: [3]SDValue{y, x}}) != sum || g.Find(SDNode{Op: Sub, Type: I32, Args: [3]SDValue{y, x}}) != 0 {
		t.Error("Find must swap the operands that commute, and no others")
	}
}

type rewriteFunc func(SDValue) SDValue

func (f rewriteFunc) Rewrite(v SDValue) SDValue { return f(v) }

func TestSweep(t *testing.T) {
	var g Graph
	g.Reset()
	x, y := g.Reg(I32, 1, Unknown), g.Reg(I32, 2, Unknown)
	dead := g.Unary(ZExt, I64, x)
	g.Src = 7
	product := g.Binary(Mul, x, y)
	g.State = g.Make(&SDNode{Op: Store, Type: State, Args: [3]SDValue{g.Binary(Add, y, product), y}, Chain: EntryState})
	g.Roots = append(g.Roots, g.Make(&SDNode{Op: Load, Type: I32, Args: [3]SDValue{y}, Chain: g.State}))
	g.Src = 9
	if g.Count(); g.At(y).Uses != 4 || g.At(x).Uses != 1 || g.At(dead).Uses != 0 || g.Live != SetI32|SetState {
		t.Fatalf("counted %+v, with the types %b", g.Nodes, g.Live)
	}
	if g.Sweep(rewriteFunc(func(v SDValue) SDValue { return v })) {
		t.Error("nothing changed")
	}
	changed := g.Sweep(rewriteFunc(func(v SDValue) SDValue {
		switch v {
		case dead, x:
			t.Error("a dead node or a leaf was visited")
		case product:
			return g.Const(I32, 0)
		}
		return v
	}))
	store := g.At(g.State)
	if !changed || store.Args[0] != y || store.Src != 7 || g.At(g.Roots[0]).Chain != g.State || g.At(x).Uses != 0 {
		t.Errorf("swept to %+v", g.Nodes)
	}
}

func TestSweepPassesOnUses(t *testing.T) {
	var g Graph
	g.Reset()
	x := g.Reg(I32, 1, Unknown)
	twice := g.Unary(BSwap, I32, g.Unary(BSwap, I32, x))
	g.Roots = append(g.Roots, g.Unary(Abs, I32, twice))
	g.Count()
	var uses int32
	g.Sweep(rewriteFunc(func(v SDValue) SDValue {
		if uses = g.At(x).Uses; v == twice {
			return x
		}
		return v
	}))
	if uses != 1 {
		t.Errorf("the last node saw an operand with %d users", uses)
	}
}

func TestMovedAccess(t *testing.T) {
	var g Graph
	g.Reset()
	p, q := g.Reg(I32, 1, Unknown), g.Reg(I32, 2, Unknown)
	load := SDNode{Op: Load, Type: I64, Args: [3]SDValue{g.WithConst(Add, p, 4)}, Imm: Volatile | 3}
	for address, want := range map[SDValue]Access{load.Args[0]: 3, p: 2, g.WithConst(Add, p, 6): 1, g.WithConst(Add, p, 36): 3, q: 0} {
		if got := g.MovedAccess(&load, address); got != Volatile|want {
			t.Errorf("at %+v: got %d, want %d", *g.At(address), got, Volatile|want)
		}
	}
}
