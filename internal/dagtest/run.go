// Package dagtest interprets whole DAGs, so that tests can compare a graph with what a pass makes of it.
package dagtest

import (
	"fmt"
	"math/big"
	"math/rand/v2"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// Value is the bits of a value, unsigned, or nil for poison. It is never changed.
type Value = *big.Int

// Machine runs graphs. Two runs with the same Seed start from the same registers and memory.
type Machine struct {
	// Seed picks what registers and memory hold. A register has what its node knows of it,
	// and often a value at the edge of its range.
	Seed uint64

	// Garbage picks the value of each Undef, of frozen poison and of unspecified bits.
	Garbage uint64

	// Call returns what a PureCall of ref leaves in each register, given its Args in order.
	Call func(ref mir.Ref, args []Value) []Value
}

// Outcome is what can be seen of a run.
type Outcome struct {
	Roots    []Value
	Memory   map[uint64]Value // the bytes that were stored
	Volatile []Touch          // each byte of the volatile accesses, in order
	Branch   Value            // 1 if a BrCond is taken, or else 0

	// Undefined is set if an address or a branch's condition was poison.
	Undefined bool

	// Fault is the first claim of known bits or of alignment that the run found false.
	Fault error
}

// Touch is the load or the store of one byte.
type Touch struct {
	Address uint64
	Store   bool
}

type run struct {
	Machine
	Outcome
	g       *dag.Graph
	values  []Value
	results map[dag.SDValue][]Value
	stored  map[uint64][]storedByte
	times   []int // of each state, along the chain
}

// Run interprets the nodes in use of a counted graph. It panics at a call with side effects and the like.
func (m Machine) Run(g *dag.Graph) *Outcome {
	r := &run{
		Machine: m, g: g, values: make([]Value, len(g.Nodes)), times: make([]int, len(g.Nodes)),
		results: map[dag.SDValue][]Value{}, stored: map[uint64][]storedByte{},
		Outcome: Outcome{Memory: map[uint64]Value{}, Branch: zero},
	}
	r.values[0] = zero
	for v := dag.EntryState + 1; int(v) < len(g.Nodes); v++ {
		if g.At(v).Uses != 0 {
			r.values[v] = r.node(v)
			r.checkKnown(v)
		}
	}
	for _, v := range g.Roots {
		r.Roots = append(r.Roots, r.values[v])
	}
	return &r.Outcome
}

func (r *run) node(v dag.SDValue) Value {
	n := r.g.At(v)
	x, from := r.values[n.Args[0]], r.g.TypeOf(n.Args[0])
	if n.Op.HasChain() {
		r.times[v] = r.times[n.Chain] + 1
		return r.effect(v)
	}
	switch n.Op {
	case dag.Const:
		return wrap(n.Type, big.NewInt(n.Imm))
	case dag.WideConst:
		return wrap(n.Type, fromWords(r.g.Words(v)))
	case dag.Undef:
		return r.garbage(v)
	case dag.Reg:
		return r.register(n)
	case dag.Symbol, dag.GotSymbol, dag.Slot:
		return wrap(n.Type, new(big.Int).SetUint64(mix(r.Seed, uint64(n.Ref)<<8|uint64(n.Op))<<n.Imm))
	case dag.Freeze:
		if x == nil {
			return r.garbage(v)
		}
		return x
	case dag.AnyExt, dag.Part:
		if x == nil {
			return nil
		}
		low := int(n.Imm) * n.Type.Bits()
		return wrap(n.Type, or(shr(x, low), shl(r.garbage(v), max(from.Bits()-low, 0))))
	case dag.Pair:
		if y := r.values[n.Args[1]]; x != nil && y != nil {
			return wrap(n.Type, or(x, shl(signed(r.g.TypeOf(n.Args[1]), y), from.Bits())))
		}
		return nil
	case dag.Arg:
		return nil
	case dag.PureCall:
		var args []Value
		for list := r.g.At(n.Args[0]); list.Op == dag.Arg; list = r.g.At(list.Args[1]) {
			args = append(args, r.values[list.Args[0]])
		}
		r.results[v] = r.Call(n.Ref, args)
		return nil
	case dag.Result:
		return r.results[n.Args[0]][n.Imm]
	}
	return Compute(n, from, x, r.values[n.Args[1]], r.values[n.Args[2]])
}

// mix returns a number that looks random, and depends on both arguments.
func mix(a, b uint64) uint64 {
	var source rand.PCG
	source.Seed(a*0x9e3779b97f4a7c15+b, b*0xbf58476d1ce4e5b9+a)
	source.Uint64()
	return source.Uint64()
}

func (r *run) garbage(v dag.SDValue) Value {
	t := r.g.TypeOf(v)
	words := make([]uint64, (t.Bits()+63)/64)
	for i := range words {
		words[i] = mix(r.Garbage, uint64(v)<<16|uint64(i))
	}
	return wrap(t, fromWords(words))
}

func (r *run) register(n *dag.SDNode) Value {
	rng := rand.New(rand.NewPCG(r.Seed, mix(r.Seed, uint64(n.Imm))))
	v := Sample(rng, n.Type)
	if n.Type > dag.I64 {
		return v
	}
	k, top := v.Uint64(), uint64(1)<<(n.Type-1)
	k = k&^n.Zeros | n.Ones
	if signs := ^dag.LowMask(int(n.Type) - int(n.Signs)); k&top != 0 && n.Zeros&signs == 0 || n.Ones&signs != 0 {
		k |= signs
	} else {
		k &^= signs
	}
	return wrap(n.Type, new(big.Int).SetUint64(k))
}

func (r *run) checkKnown(v dag.SDValue) {
	n, value := r.g.At(v), r.values[v]
	if value == nil || n.Type > dag.I64 || r.Fault != nil {
		return
	}
	k := value.Uint64()
	if sign := n.Type.Wrap(int64(k)) >> (int(n.Type) - int(n.Signs)); k&n.Zeros != 0 || ^k&n.Ones != 0 || sign != sign>>63 {
		r.Fault = fmt.Errorf("node %d, %v.%v, is %#x, against what is known: %#x", v, n.Op, n.Type, k, n.Known)
	}
}
