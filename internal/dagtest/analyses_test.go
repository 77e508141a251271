package dagtest

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// These tests hold the analyses that guards rely on against the evaluator.

const widest dag.Type = 4

func isTrueOf(k dag.Known, t dag.Type, v int64) bool {
	signs := bits.LeadingZeros64(uint64(v^v>>63)) - (64 - t.Lane().Bits())
	return uint64(v)&k.Zeros == 0 && ^uint64(v)&k.Ones == 0 && k.Signs >= 1 && int(k.Signs) <= signs
}

// operand is a register of which something is known, or a constant, with all the values that it may have.
type operand struct {
	typ     dag.Type
	known   dag.Known
	values  []int64
	isConst bool
}

func valuesOf(t dag.Type) (all []int64) {
	for v := range int64(1) << t {
		all = append(all, t.Wrap(v))
	}
	return all
}

func constants(t dag.Type, values ...int64) (all []operand) {
	for _, v := range values {
		all = append(all, operand{typ: t, values: []int64{v}, isConst: true})
	}
	return all
}

// operandsOf returns each constant of a type, and a register for everything that can be known.
func operandsOf(t dag.Type) []operand {
	all := constants(t, valuesOf(t)...)
	for facts := range uint64(t) << (2 * t) {
		o := operand{typ: t, known: dag.Known{Zeros: facts & t.Mask(), Ones: facts >> t & t.Mask(), Signs: uint8(facts>>(2*t) + 1)}}
		for _, v := range valuesOf(t) {
			if isTrueOf(o.known, t, v) {
				o.values = append(o.values, v)
			}
		}
		if len(o.values) > 1 {
			all = append(all, o)
		}
	}
	return all
}

// forEachNode visits each operation on integers, with each type and each choice of operands.
func forEachNode(limit dag.Type, visit func(op dag.Op, t dag.Type, args [3]operand)) {
	var sized [widest + 1][]operand
	for t := dag.I1; t <= limit; t++ {
		sized[t] = operandsOf(t)
	}
	truths := append(constants(dag.Bool, 0, 1), operand{typ: dag.Bool, known: dag.Known{Zeros: 0xfffffffe, Signs: 31}, values: []int64{0, 1}})
	var tests []operand
	for c := cond.EQ; c <= cond.ULE; c++ {
		tests = append(tests, constants(dag.Cond, int64(c))...)
	}
	for op := dag.Add; op <= dag.Trunc; op++ {
		signature := op.Info().Signature
		for i := dag.I1; i <= limit && op != dag.BSwap && (len(signature) < 4 || i < widest); i++ {
			for j := dag.I1; j <= limit && (j == dag.I1 || signature[1] == 'j'); j++ {
				none := constants(0, 0)
				choices := [3][]operand{none, none, none}
				for n, letter := range []byte(signature[1:]) {
					choices[n] = map[byte][]operand{'i': sized[i], 't': sized[i], 'j': sized[j], 'b': truths, 'c': tests}[letter]
				}
				t := i
				if signature[0] == 'b' {
					t = dag.Bool
				}
				for _, x := range choices[0] {
					for _, y := range choices[1] {
						for _, z := range choices[2] {
							visit(op, t, [3]operand{x, y, z})
						}
					}
				}
			}
		}
	}
}

func forEachValue(args [3]operand, visit func(x, y, z int64)) {
	for _, x := range args[0].values {
		for _, y := range args[1].values {
			for _, z := range args[2].values {
				visit(x, y, z)
			}
		}
	}
}

// makeNode starts a graph with one node. With frozen, its registers cannot be poison.
func makeNode(g *dag.Graph, n dag.SDNode, args [3]operand, frozen bool) dag.SDValue {
	g.Reset()
	for i, o := range args {
		switch {
		case o.typ == 0:
		case o.isConst:
			n.Args[i] = g.Const(o.typ, o.values[0])
		case frozen:
			n.Args[i] = g.Unary(dag.Freeze, o.typ, g.Reg(o.typ, mir.Reg(i+1), o.known))
		default:
			n.Args[i] = g.Reg(o.typ, mir.Reg(i+1), o.known)
		}
	}
	return g.Make(&n)
}

func TestKnownBitsOfEveryNarrowNode(t *testing.T) {
	var g dag.Graph
	informative := 0
	forEachNode(widest, func(op dag.Op, typ dag.Type, args [3]operand) {
		known := g.At(makeNode(&g, dag.SDNode{Op: op, Type: typ}, args, false)).Known
		if known != dag.Unknown {
			informative++
		}
		forEachValue(args, func(x, y, z int64) {
			v, isDefined := dag.Eval(op, typ, args[0].typ, x, y, z)
			other := v
			if (op == dag.AnyExt || op == dag.Trunc) && typ > args[0].typ && !args[0].isConst {
				other ^= -1 << args[0].typ // the new bits may be any
			}
			if isDefined && (!isTrueOf(known, typ, v) || !isTrueOf(known, typ, other)) {
				t.Fatalf("%s.%s of %d, %d and %d is %d, but %#x is known, given %v", op, typ, x, y, z, v, known, args)
			}
		})
	})
	if informative < 100_000 {
		t.Errorf("something was known of only %d nodes", informative)
	}
}

func TestPoisonOfEveryNarrowNode(t *testing.T) {
	var g dag.Graph
	cleared := 0
	forEachNode(widest-1, func(op dag.Op, typ dag.Type, args [3]operand) {
		for _, o := range args {
			if !o.isConst && o.typ != dag.Bool && o.known != dag.Unknown {
				return // nothing is known of what is frozen
			}
		}
		for _, promise := range []dag.Promise{0, map[dag.Op]dag.Promise{dag.Add: dag.NSW, dag.Shl: dag.NUW, dag.Srl: dag.Exact, dag.Or: dag.Disjoint}[op]} {
			n := dag.SDNode{Op: op, Type: typ, Promises: promise}
			if v := makeNode(&g, n, args, false); !g.MayBePoison(v) && g.At(v).Op != dag.Const && op != dag.Freeze {
				t.Fatalf("%s.%s of %v cannot be poison, though a register can", op, typ, args)
			}
			// A constant may stand for poison, and a division that fails is undefined instead.
			if v := makeNode(&g, n, args, true); g.MayBePoison(v) || g.At(v).Op != op || op >= dag.UDiv && op <= dag.SRem {
				continue
			}
			cleared++
			forEachValue(args, func(x, y, z int64) {
				if Compute(&n, args[0].typ, wrap(args[0].typ, big.NewInt(x)), wrap(args[1].typ, big.NewInt(y)), wrap(args[2].typ, big.NewInt(z))) == nil {
					t.Fatalf("%s.%s with promises %#x, of %d, %d and %d, is poison", op, typ, promise, x, y, z)
				}
			})
		}
	})
	if cleared < 1000 {
		t.Errorf("only %d nodes could not be poison", cleared)
	}
}

// TestKnownBitsOfVectors makes a node of registers, and again of constants that they may hold.
func TestKnownBitsOfVectors(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	ops := []dag.Op{
		dag.Add, dag.Sub, dag.Mul, dag.MulHU, dag.And, dag.Xor, dag.Shl, dag.Srl, dag.Sra, dag.SMax, dag.UMin, dag.Ctpop,
		dag.ZExt, dag.SExt, dag.Bitcast, dag.Compare, dag.Shuffle, dag.Extract, dag.SignBits,
	}
	var g dag.Graph
	for range 50_000 {
		g.Reset()
		op, from := ops[rng.IntN(len(ops))], dag.Vector(dag.I8<<rng.IntN(4), 128)
		n, other := dag.SDNode{Op: op, Type: from}, from.WithLanes(dag.I8<<rng.IntN(4))
		var folded [3]dag.SDValue
		for i := range min(len(op.Info().Signature)-1, 2) {
			var content dag.Bytes
			shift, ones := rng.IntN(from.Lane().Bits()), rng.Int64()*int64(rng.IntN(2))
			for lane := range from.Lanes() {
				content.SetLane(from, lane, from.Wrap(rng.Int64())>>shift^ones)
			}
			folded[i] = g.VectorConst(from, content)
			n.Args[i] = g.Reg(from, mir.Reg(i+1), g.At(folded[i]).Known)
		}
		fix := func(i int, v dag.SDValue) { n.Args[i], folded[i] = v, v }
		switch op {
		case dag.Shl, dag.Srl, dag.Sra:
			fix(1, g.Const(from, rng.Int64N(int64(from.Lane()))))
		case dag.ZExt, dag.SExt:
			if n.Type = other; other <= from {
				continue
			}
		case dag.Bitcast:
			n.Type = other
		case dag.Compare:
			fix(2, g.Const(dag.Cond, int64(cond.SLT)))
		case dag.Shuffle:
			mask, size := dag.NewMask(16), 1<<rng.IntN(4)
			for lane := range 16 / size {
				mask.SetLane(size, lane, rng.IntN(32/size))
			}
			var content dag.Bytes
			for i, place := range mask.From {
				content[i] = byte(place)
			}
			if fix(2, g.VectorConst(from.WithLanes(dag.I8), content)); rng.IntN(2) == 0 {
				fix(1, g.Const(from, 0))
			}
			n.Type = other
		case dag.Extract:
			n.Type = max(from.Lane(), dag.I32)
			fix(1, g.Const(dag.I32, rng.Int64N(int64(from.Lanes()))))
		case dag.SignBits:
			n.Type = dag.I32
		}
		constant := dag.SDNode{Op: op, Type: n.Type, Args: folded}
		typ, known := n.Type, g.At(g.Make(&n)).Known
		content, isConst := g.BytesOf(g.Make(&constant))
		for lane := range typ.Lanes() {
			if !isConst || !isTrueOf(known, typ, content.Lane(typ, lane)) {
				t.Fatalf("%s.%s of %s is %x, but %#x is known", op, typ, from, content, known)
			}
		}
	}
}
