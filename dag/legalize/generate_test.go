package legalize

import (
	"math/rand/v2"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/mir"
)

// The legal widths come several times, since most expansions are of those.
var widths = []dag.Type{1, 2, 7, 8, 16, 17, 24, 31, 32, 32, 32, 32, 33, 48, 56, 63, 64, 64, 64, 64, 65, 96, 127, 128, 128, 200, 256}

// generator makes random graphs whose meaning depends on no unspecified bit.
type generator struct {
	*machine
	*rand.Rand
	g         *dag.Graph
	registers mir.Reg
}

func newGenerator(m *machine, seed uint64) *generator {
	m.graph.Reset()
	return &generator{machine: m, Rand: rand.New(rand.NewPCG(seed, 1)), g: &m.graph}
}

func (b *generator) intType() dag.Type   { return widths[b.IntN(len(widths))] }
func (b *generator) floatType() dag.Type { return dag.F32 + dag.Type(b.IntN(2)) }

func (b *generator) observe(v dag.SDValue) { b.g.Roots = append(b.g.Roots, b.output(v)...) }

// variable returns a value that comes from registers of which nothing is known.
func (b *generator) variable(t dag.Type) dag.SDValue {
	return b.input(t, func(t dag.Type, _ int) dag.SDValue {
		b.registers++
		return b.g.Reg(t, b.registers, dag.Unknown)
	})
}

func (b *generator) constant(t dag.Type) dag.SDValue {
	return dagtest.Constant(b.g, t, dagtest.Sample(b.Rand, t))
}

// value returns a value with at most depth levels of operations.
func (b *generator) value(t dag.Type, depth int) dag.SDValue {
	switch kind := b.IntN(16); {
	case kind < 3:
		return b.constant(t)
	case kind == 3 && t.IsInt():
		return b.g.Const(t, int64(b.IntN(3)-1))
	case kind == 4:
		return b.load(t)
	case kind < 8 && t.IsInt():
		return b.g.Unary(dag.ZExt+dag.Op(b.IntN(2)), t, b.variable(b.intType()))
	case kind == 8 && t.IsInt():
		return b.input(t, func(t dag.Type, _ int) dag.SDValue {
			b.registers++
			known := [...]dag.Known{{Zeros: t.Mask(), Signs: uint8(t)}, {Zeros: t.Mask() &^ 0xff, Signs: uint8(t - 8)}, {Signs: uint8(t - 7)}, {Signs: uint8(t)}}
			return b.g.Reg(t, b.registers, known[b.IntN(len(known))])
		})
	case kind < 13 && depth > 0:
		for range 8 {
			if v := b.operation(dag.Add+dag.Op(b.IntN(int(dag.UToF-dag.Add)+1)), t, depth-1); v != 0 {
				return v
			}
		}
	}
	return b.variable(t)
}

// address returns a place in one of two small objects, and an Access that is true of it.
func (b *generator) address() (dag.SDValue, dag.Access) {
	slot := b.g.Make(&dag.SDNode{Op: dag.Slot, Type: b.Word, Ref: mir.Ref(b.IntN(2)), Imm: 4})
	access := int64(b.IntN(5))
	address := b.g.WithConst(dag.Add, slot, int64(b.IntN(4)-1)<<access)
	if b.IntN(3) == 0 {
		access |= dag.Volatile
	}
	return address, access
}

// narrowed returns whole, or one of the three accesses from byteOp on that suits t.
func (b *generator) narrowed(whole, byteOp dag.Op, t dag.Type) dag.Op {
	if op := byteOp + dag.Op(b.IntN(3)); t.IsInt() && op.MemoryBits(t) < t.Bits() && b.IntN(2) == 0 {
		return op
	}
	return whole
}

func (b *generator) load(t dag.Type) dag.SDValue {
	address, access := b.address()
	op := b.narrowed(dag.Load, dag.ZLoad8+dag.Op(3*b.IntN(2)), t)
	v := b.g.Make(&dag.SDNode{Op: op, Type: t, Args: [3]dag.SDValue{address}, Chain: b.g.State, Imm: access})
	if access&dag.Volatile != 0 {
		b.g.State = b.g.Make(&dag.SDNode{Op: dag.After, Type: dag.State, Args: [3]dag.SDValue{v}, Chain: b.g.State})
	}
	return v
}

func (b *generator) store(v dag.SDValue) {
	address, access := b.address()
	op := b.narrowed(dag.Store, dag.Store8, b.g.TypeOf(v))
	b.g.State = b.g.Make(&dag.SDNode{Op: op, Type: dag.State, Args: [3]dag.SDValue{v, address}, Chain: b.g.State, Imm: access})
}

func (b *generator) bit() dag.SDValue {
	if b.IntN(2) == 0 {
		return b.g.Const(dag.Bool, int64(b.IntN(3)/2))
	}
	return b.g.WithConst(dag.And, b.variable(dag.Bool), 1)
}

// amount returns a shift amount that is in range.
func (b *generator) amount(t dag.Type) dag.SDValue {
	if b.IntN(2) == 0 {
		return b.g.Const(t, int64(b.IntN(t.Bits())))
	}
	return b.g.Unary(dag.ZExt, t, b.g.WithConst(dag.URem, b.variable(dag.I32), int64(t)))
}

// operation returns op with a result of type t, or 0 if there is no such thing.
func (b *generator) operation(op dag.Op, t dag.Type, depth int) dag.SDValue {
	signature := op.Info().Signature
	types := map[byte]dag.Type{'i': b.intType(), 'j': b.intType(), 'f': b.floatType(), 'u': dag.Type(t.Bits()), 'b': dag.Bool}
	switch result := signature[0]; {
	case result == 'i' && !t.IsInt(), result == 'f' && !t.IsFloat(), result == 'b' && t != dag.Bool:
		return 0
	case op == dag.FExt && t != dag.F64, op == dag.FTrunc && t != dag.F32, op == dag.BSwap && t%16 != 0:
		return 0
	case op == dag.AnyExt || op == dag.Pair || op == dag.Part:
		return b.pieces(op, t, depth)
	case op == dag.Bitcast && (t == dag.I32 || t == dag.I64):
		types['u'] = dag.F32 + t/64
	case op == dag.Trunc:
		types['j'] = max(types['j'], t)
	}
	types[signature[0]], types['g'] = t, t^dag.F32^dag.F64
	if (op >= dag.UDiv && op <= dag.SRem || op >= dag.FToS) && types['i'] > 2*b.Word {
		return 0
	}
	n := dag.SDNode{Op: op, Type: t}
	for i, letter := range []byte(signature[1:]) {
		switch {
		case letter == 'c' && op == dag.SetCC:
			n.Args[i] = b.g.Const(dag.Cond, int64(cond.EQ)+int64(b.IntN(10)))
		case letter == 'c':
			n.Args[i] = b.g.Const(dag.Cond, int64(b.IntN(16)))
		case letter == 'b':
			n.Args[i] = b.bit()
		case i == 1 && op >= dag.Shl && op <= dag.Sra:
			n.Args[i] = b.amount(t)
		case i == 1 && op != dag.Select && b.IntN(8) == 0:
			n.Args[i] = n.Args[0]
		case op == dag.Freeze:
			n.Args[i] = b.variable(t) // frozen poison would be garbage
		default:
			n.Args[i] = b.value(types[letter], depth)
		}
	}
	if (op == dag.Add || op == dag.Sub || op == dag.Mul) && b.IntN(8) == 0 {
		n.Promises = dag.NUW << b.IntN(2)
	}
	// Only poison folds to Undef, and the interpreter would take that for garbage.
	if v := b.g.Make(&n); b.g.At(v).Op != dag.Undef {
		return v
	}
	return 0
}

// pieces returns an AnyExt, a Pair or a Part, with its unspecified bits cleared.
func (b *generator) pieces(op dag.Op, t dag.Type, depth int) dag.SDValue {
	g, from := b.g, b.intType()
	x := b.value(from, depth)
	if op == dag.Pair {
		if from >= t {
			return 0
		}
		return g.Node(op, t, x, b.value(max(t-from, b.intType()), depth), 0)
	}
	v := g.Unary(dag.AnyExt, t, x)
	if op == dag.Part {
		i := b.IntN((from.Bits() + t.Bits() - 1) / t.Bits())
		v, from = g.Part(t, x, i), from-dag.Type(i)*t
	}
	if from < t {
		v = g.Binary(dag.And, v, g.Unary(dag.ZExt, t, g.Const(from, -1)))
	}
	return v
}
