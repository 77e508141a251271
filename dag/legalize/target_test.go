package legalize

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/patterns"
)

// machine is a made-up target, with its graph and its library.
type machine struct {
	Target
	Legalizer
	graph    dag.Graph
	applier  patterns.Applier
	routines []routine // by Ref
}

type routine struct {
	op       dag.Op
	to, from dag.Type
	test     cond.Float
}

// newMachine returns a target on which, beyond what all have, the operations that native accepts are native.
func newMachine(word dag.Type, floats dag.TypeSet, native func(dag.Op) bool) *machine {
	m := &machine{Target: Target{Word: word, Legal: dag.SetI32 | dag.SetFlags | dag.SetCond | dag.SetState | dag.SetList | word.Set() | floats}}
	var natives table.Natives
	for op := dag.Add; op <= dag.UToF; op++ {
		if op != dag.Pair && op != dag.Part && native(op) {
			for column, set := range [...]dag.TypeSet{dag.SetI32, dag.SetI64, dag.SetF32, dag.SetF64} {
				if set&m.Legal != 0 {
					natives[op][column] = m.Legal
				}
			}
		}
	}
	m.applier = patterns.Applier{Graph: &m.graph, Setting: &table.Setting{Natives: &natives}}
	m.graph.Reset()
	return m
}

func everything(dag.Op) bool { return true }

func only(ops ...dag.Op) func(dag.Op) bool {
	return func(op dag.Op) bool { return slices.Contains(ops, op) }
}

func (m *machine) types() bool { return m.Types(&m.applier, &m.Target, m) }
func (m *machine) operations() { m.Operations(&m.applier, &m.Target, m) }

func (m *machine) has(t dag.Type) bool { return t.Set()&m.Legal != 0 }

// registers returns the type and the number of the registers that hold a value.
func (m *machine) registers(t dag.Type) (dag.Type, int) {
	switch {
	case m.has(t):
		return t, 1
	case t.Bits() <= 32:
		return dag.I32, 1
	}
	return m.Word, (t.Bits() + int(m.Word) - 1) / int(m.Word)
}

// input returns a value of any type that is made of legal ones, as the builder makes it.
func (m *machine) input(t dag.Type, piece func(t dag.Type, i int) dag.SDValue) dag.SDValue {
	limb, count := m.registers(t)
	if limb == t {
		return piece(t, 0)
	}
	var parts []dag.SDValue
	for i := range count {
		parts = append(parts, piece(limb, i))
	}
	return m.graph.Unary(dag.Bitcast, t, m.graph.Join(dag.Type(t.Bits()), parts))
}

// output returns the legal pieces of a value, with no bit unspecified.
func (m *machine) output(v dag.SDValue) (pieces []dag.SDValue) {
	g := &m.graph
	t := g.TypeOf(v)
	limb, count := m.registers(t)
	if limb == t {
		return []dag.SDValue{v}
	}
	v = g.Unary(dag.ZExt, limb*dag.Type(count), g.Unary(dag.Bitcast, dag.Type(t.Bits()), v))
	for i := range count {
		pieces = append(pieces, g.Part(limb, v, i))
	}
	return pieces
}

// serves reports whether a library must have the routine.
func (m *machine) serves(r routine) bool {
	whole := func(t dag.Type) bool { return t == dag.I32 || t == dag.I64 || t == 2*m.Word }
	switch r.op {
	case dag.Mul, dag.UDiv, dag.SDiv, dag.URem, dag.SRem, dag.FToS, dag.FToU:
		return whole(r.to)
	case dag.SToF, dag.UToF:
		return whole(r.from)
	case dag.FSetCC:
		return slices.Contains([]string{"oeq", "olt", "ole", "ogt", "oge", "uno"}, r.test.String())
	}
	return only(dag.FAdd, dag.FSub, dag.FMul, dag.FDiv, dag.FRem, dag.FSqrt, dag.FMA, dag.FExt, dag.FTrunc)(r.op)
}

func (m *machine) Call(n dag.SDNode) dag.SDValue {
	g := &m.graph
	r := routine{op: n.Op, to: n.Type, from: g.TypeOf(n.Args[0])}
	if n.Op == dag.FSetCC {
		r.test, n.Args[2] = cond.Float(g.At(n.Args[2]).Imm), 0
	}
	if !m.serves(r) {
		panic(fmt.Sprintf("no library has %+v", r))
	}
	if !slices.Contains(m.routines, r) {
		m.routines = append(m.routines, r)
	}
	var list dag.SDValue
	for _, operand := range slices.Backward(n.Args[:]) {
		if operand != 0 {
			for _, piece := range slices.Backward(m.output(operand)) {
				list = g.Node(dag.Arg, dag.List, piece, list, 0)
			}
		}
	}
	call := g.Make(&dag.SDNode{Op: dag.PureCall, Type: dag.List, Args: [3]dag.SDValue{list}, Ref: mir.Ref(slices.Index(m.routines, r))})
	return m.input(n.Type, func(t dag.Type, i int) dag.SDValue {
		return g.Make(&dag.SDNode{Op: dag.Result, Type: t, Args: [3]dag.SDValue{call}, Imm: int64(i)})
	})
}

// runRoutine is what the library's routines do.
func (m *machine) runRoutine(ref mir.Ref, args []dagtest.Value) []dagtest.Value {
	r := m.routines[ref]
	limb, count := m.registers(r.to)
	results := make([]dagtest.Value, count)
	if slices.Contains(args, nil) {
		return results
	}
	operands := [3]dagtest.Value{new(big.Int), new(big.Int), big.NewInt(int64(r.test))}
	argLimb, argCount := m.registers(r.from)
	for i, arg := range args {
		operands[i/argCount].Or(operands[i/argCount], new(big.Int).Lsh(arg, uint(i%argCount*argLimb.Bits())))
	}
	if v := dagtest.Compute(&dag.SDNode{Op: r.op, Type: r.to}, r.from, operands[0], operands[1], operands[2]); v != nil {
		for i := range results {
			results[i] = new(big.Int).Rsh(v, uint(i*limb.Bits()))
			results[i].And(results[i], new(big.Int).SetUint64(limb.Mask()))
		}
	}
	return results
}

func (m *machine) run(seed, garbage uint64) *dagtest.Outcome {
	return dagtest.Machine{Seed: seed, Garbage: garbage, Call: m.runRoutine}.Run(&m.graph)
}

// movesHalves reports whether n is one of the ways in which an f64 meets 32-bit integers.
func (m *machine) movesHalves(n *dag.SDNode) bool {
	x, y := m.graph.At(n.Args[0]), m.graph.At(n.Args[1])
	switch {
	case m.has(dag.I64) || !m.has(dag.F64):
		return false
	case n.Op == dag.Pair:
		return n.Type == dag.I64 && x.Type == dag.I32 && y.Type == dag.I32
	case n.Op == dag.Bitcast:
		return n.Type == dag.F64 && x.Op == dag.Pair || x.Type == dag.F64
	}
	return n.Type == dag.I32 && x.Op == dag.Bitcast && x.Type == dag.I64 && (n.Op == dag.Trunc || n.Op == dag.Part && n.Imm == 1)
}

// hasTypesOf reports whether n has only legal types.
func (m *machine) hasTypesOf(n *dag.SDNode) bool {
	return m.movesHalves(n) || m.has(n.Type) && !slices.ContainsFunc(n.Args[:], func(v dag.SDValue) bool { return v != 0 && !m.has(m.graph.TypeOf(v)) })
}

// selects reports whether the target could select n.
func (m *machine) selects(n *dag.SDNode) bool {
	x := m.graph.At(n.Args[0])
	switch {
	case !m.hasTypesOf(n):
		return false
	case n.Op == dag.After:
		return x.Op.IsLoad() && x.Imm&dag.Volatile != 0
	case n.Op == dag.Load && n.Type.IsFloat(), n.Op == dag.Store && x.Type.IsFloat():
		return !m.AlignedFloats || n.Imm&dag.AlignMask >= 2
	case n.Op == dag.ZExt, n.Op == dag.SExt, n.Op == dag.AnyExt:
		return x.Type < n.Type
	}
	return n.Op < dag.Add || n.Op > dag.UToF || m.movesHalves(n) || m.applier.Setting.Natives.Has(n.Op, n.Type, x.Type) ||
		only(dag.Add, dag.Sub, dag.And, dag.Or, dag.Xor, dag.Shl, dag.Srl, dag.Sra, dag.SetCC, dag.FSetCC, dag.Select, dag.Freeze, dag.Trunc, dag.Bitcast)(n.Op)
}

// verify runs both legalisers on the graph, and checks after each that it is legal and means the same.
// It returns how many of the values that it compared were poison, and how many there were.
func (m *machine) verify(runs int) (poison, all int, err error) {
	g := &m.graph
	g.Count()
	original := *g
	original.Nodes, original.Roots = slices.Clone(g.Nodes), slices.Clone(g.Roots)
	var before []*dagtest.Outcome
	for run := range runs {
		before = append(before, m.run(uint64(len(g.Nodes)*runs+run), 0))
		for _, v := range before[run].Roots {
			if all++; v == nil {
				poison++
			}
		}
	}
	check := func(stage string, allowed func(*dag.SDNode) bool) (err error) {
		for i := range g.Nodes[1:] {
			if n := &g.Nodes[1+i]; n.Uses != 0 && !allowed(n) {
				err = fmt.Errorf("t%d is left", 1+i)
			}
		}
		for run := 0; run < runs && err == nil; run++ {
			err = m.run(uint64(len(original.Nodes)*runs+run), uint64(run+1)).Refines(before[run])
		}
		if err != nil {
			err = fmt.Errorf("%s: %w\nbefore:\n%safter:\n%s", stage, err, dagtest.Listing(&original), dagtest.Listing(g))
		}
		return err
	}
	m.types()
	if err = check("types", m.hasTypesOf); err == nil {
		m.operations()
		err = check("operations", m.selects)
	}
	return poison, all, err
}
