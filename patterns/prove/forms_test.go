package prove

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/table"
)

const samples = 24

// experiment is a claim whose operands are known. Some are literals, which fold
// in Go. The others are variables that are assumed to have their values, so that Z3 does the work.
type experiment struct {
	*claim
	*rand.Rand
}

func newExperiment(rng *rand.Rand) experiment { return experiment{newClaim(nil), rng} }

func (e experiment) operand(width int, k uint64, folds bool) term {
	if folds {
		return literal(width, k)
	}
	v := e.fresh(width)
	e.assume(e.equal(v, literal(width, k)))
	return v
}

func startAttempt(t *testing.T) *attempt {
	p := start(t)
	a := &attempt{Prover: p, z3: <-p.solvers, queries: math.MaxInt}
	p.solvers <- a.z3
	return a
}

// run returns Z3's values for all that was stated.
func (e experiment) run(t *testing.T, a *attempt, more ...term) model {
	t.Helper()
	q := question{exists: e.and(e.assumptions...), shown: slices.Concat(e.shown(), more, []term{e.fresh(1)})}
	answer, values := a.ask(e.claim, q)
	if answer != sat {
		t.Fatal(answer, a.err)
	}
	return modelOf(q.shown, values)
}

// promisesOf has the promises that the builder may put on each operation.
var promisesOf = map[dag.Op][]dag.Promise{
	dag.Add: {dag.NUW, dag.NSW}, dag.Sub: {dag.NUW, dag.NSW}, dag.Mul: {dag.NUW, dag.NSW}, dag.Shl: {dag.NUW, dag.NSW},
	dag.Trunc: {dag.NUW, dag.NSW}, dag.UDiv: {dag.Exact}, dag.SDiv: {dag.Exact}, dag.Srl: {dag.Exact}, dag.Sra: {dag.Exact},
	dag.Or: {dag.Disjoint}, dag.ZExt: {dag.NonNeg}, dag.UToF: {dag.NonNeg}, dag.FAdd: {dag.NoNaNs}, dag.FDiv: {dag.NoNaNs},
}

// randomNode returns a node that a DAG can have, and the types of its operands.
func randomNode(rng *rand.Rand, op dag.Op, ofVectors bool) (n dag.SDNode, types []dag.Type) {
	pick := func(all ...dag.Type) dag.Type { return all[rng.IntN(len(all))] }
	signature, promises := op.Info().Signature, append(slices.Clone(promisesOf[op]), 0)
	integers, floats := []dag.Type{1, 5, 8, 16, 32, 47, 64}, members(dag.SetFloat)
	if ofVectors {
		integers, floats = members(dag.SetIntVector|words), members(dag.SetFloatVector|dag.SetFloat)
	}
	either := slices.Concat(integers, floats)
	for {
		letters := map[byte]dag.Type{
			'i': pick(integers...), 'j': pick(integers...), 'l': pick(integers...), 'f': pick(floats...), 'g': pick(floats...),
			't': pick(either...), 'u': pick(either...), 'b': dag.Bool, 'c': dag.Cond, 'F': dag.Flags,
		}
		n, types = dag.SDNode{Op: op, Type: letters[signature[0]], Promises: promises[rng.IntN(len(promises))]}, nil
		fits := isNode(op, n.Type) && (!ofVectors || n.Type.IsVector() != (op == dag.Extract || op == dag.SignBits))
		for i := range uint8(len(signature) - 1) {
			types = append(types, letters[signature[i+1]])
			fits = fits && (isOperand(op, n.Type, i, types[i]) || op == dag.Extract && i == 1)
		}
		if fits && (types[0].IsVector() == ofVectors || op == dag.Splat || op == dag.ToVector || op == dag.Select) {
			return n, types
		}
	}
}

// sample returns operand i of op, or a lane of it.
func sample(rng *rand.Rand, op dag.Op, i int, types []dag.Type) uint64 {
	switch t := types[i].Lane(); {
	case t == dag.Cond && (op == dag.SetCC || op == dag.Compare):
		return uint64(cond.EQ) + rng.Uint64N(uint64(cond.ULE-cond.EQ+1))
	case t == dag.Cond && op != dag.Holds:
		return rng.Uint64N(uint64(cond.NumFloats))
	case t == dag.Cond:
		return rng.Uint64N(uint64(cond.NumCodes))
	case t == dag.Flags:
		return rng.Uint64N(1 << flagsWidth)
	case op == dag.Extract && i == 1, op == dag.Insert && i == 2:
		return rng.Uint64N(uint64(types[0].Lanes()))
	case op == dag.Shuffle && i == 2:
		return rng.Uint64N(2 * uint64(types[i].Lanes()))
	case op == dag.Blend && i == 0:
		return -rng.Uint64N(2)
	case i == 2 && op.Info().Signature[3] == 'b' && op != dag.FCmpFlags:
		return rng.Uint64N(2)
	case i == 1 && op >= dag.Shl && op <= dag.Sra:
		return rng.Uint64N(uint64(t) + 1)
	}
	return dagtest.Sample(rng, types[i].Lane()).Uint64()
}

func (e experiment) randomOperation(op dag.Op, ofVectors bool) {
	n, types := randomNode(e.Rand, op, ofVectors)
	args, folds := make([]value, len(types)), e.IntN(2) == 0
	for i, t := range types {
		lane := func(int) value {
			return defined(t.Lane(), e.operand(sizeOf(t.Lane()), sample(e.Rand, op, i, types), folds))
		}
		if args[i] = lane(0); t.IsVector() {
			args[i] = e.vectorOf(t, lane)
		}
	}
	e.node(op, n.Promises, n.Type, args)
}

// TestOperationsAgree compares the SMT form of each operation with the evaluator's.
func TestOperationsAgree(t *testing.T) {
	a, rng := startAttempt(t), rand.New(rand.NewPCG(1, 1))
	for op := dag.Add; op <= dag.SignBits; op++ {
		onScalars := op <= dag.Holds && op != dag.FRem && op != dag.Part
		onVectors := op > dag.Holds || op >= dag.Select && op <= dag.Bitcast || slices.Contains([]dag.Op{dag.Add, dag.Sra, dag.FNeg, dag.FToS}, op)
		for i := range samples {
			e := newExperiment(rng)
			e.side = &e.result
			if onScalars {
				e.randomOperation(op, false)
			}
			if onVectors && i%3 == 0 {
				e.randomOperation(op, true)
			}
			if err := e.confirm(e.run(t, a)); err != nil {
				t.Error(err)
			}
		}
	}
}

// TestOpenTypesAgree gives each operation an open type, with garbage past its width, and compares it with the fixed type.
func TestOpenTypesAgree(t *testing.T) {
	a, rng := startAttempt(t), rand.New(rand.NewPCG(1, 1))
	for op := dag.Add; op <= dag.UToF; op++ {
		for i := 0; i < samples && allowsOpenTypes(op); i++ {
			e := newExperiment(rng)
			n, types := randomNode(rng, op, false)
			opened := func(t dag.Type, letter byte) dag.Type {
				if !t.IsInt() || letter == 'b' {
					return t
				}
				open := firstOpenType + dag.Type(letter-'f')
				e.assume(e.equal(e.widthOf(open), word(t.Bits())))
				return open
			}
			var fixed, open []value
			for i, t := range types {
				k := sample(rng, op, i, types)
				fixed = append(fixed, defined(t, literal(sizeOf(t), k)))
				typ := opened(t, op.Info().Signature[i+1])
				open = append(open, defined(typ, literal(sizeOf(typ), k|rng.Uint64()<<sizeOf(t))))
			}
			e.side = &e.result
			want := e.node(op, n.Promises, n.Type, fixed)
			e.side = &e.pattern
			got := e.node(op, n.Promises, opened(n.Type, op.Info().Signature[0]), open)
			m, before, after := e.run(t, a), e.operations[0].undefined, e.operations[1].undefined
			differs := (m.of(got.bits)^m.of(want.bits))&n.Type.Mask()&^want.loose != 0 && m.of(want.poison) == 0 || m.of(got.poison) != m.of(want.poison)
			if m.of(before) != m.of(after) || m.of(before) == 0 && differs {
				t.Errorf("%s.%s with promises %#x, of %v, is %s and not %s", op, n.Type, n.Promises, fixed, m.show(got), m.show(want))
			}
		}
	}
}

// TestFunctionsAgree compares the SMT form of each function of guards with table.Apply.
func TestFunctionsAgree(t *testing.T) {
	a, rng := startAttempt(t), rand.New(rand.NewPCG(1, 1))
	number := func() int64 { return int64(dagtest.Sample(rng, dag.I64).Uint64()) }
	for f := table.Equal; f < table.NumFuncs; f++ {
		if f >= table.UDivShift && f <= table.Inverse {
			continue
		}
		e := newExperiment(rng)
		for i := range samples {
			x, y := number(), number()
			switch {
			case f >= table.Invert && f <= table.FloatSwap:
				x = int64(i) % int64(cond.NumCodes)
			case f == table.VfpImm:
				t := dag.F32 + dag.Type(i%2)
				x, y = dag.FloatBits(t, float64(rng.IntN(81)-40)/float64(int(1)<<rng.IntN(9))), int64(t.Bits())
			case f == table.ThumbImm && i%4 == 1:
				x = rng.Int64N(256) * [...]int64{0x00010001, 0x01000100, 0x01010101, 0x00010101}[rng.IntN(4)]
			case f >= table.ArmImm && f <= table.ThumbImmPart && i%4 != 0:
				x = rng.Int64N(256)<<rng.IntN(25) | rng.Int64N(256)<<rng.IntN(25)*rng.Int64N(2)
			case i%3 == 0:
				y = rng.Int64N(66)
			}
			for _, folds := range []bool{false, true} {
				first, second := e.operand(64, uint64(x), folds), e.operand(64, uint64(y), folds)
				e.calls = append(e.calls, call{f, first, second, e.call(f, first, second)})
			}
		}
		if err := e.confirm(e.run(t, a)); err != nil {
			t.Error(err)
		}
	}
}

func TestConfirmationCanFail(t *testing.T) {
	for _, typ := range []dag.Type{dag.I32, dag.Vector(dag.I16, 128)} {
		c := newClaim(nil)
		c.node(dag.Add, 0, typ, []value{c.splat(typ, word(5)), c.splat(typ, word(2))})
		if err := c.confirm(nil); err != nil {
			t.Error(err)
		}
		if c.operations[0].op = dag.Sub; c.confirm(nil) == nil {
			t.Errorf("5 - 2 is 7 in %s", typ)
		}
	}
}
