package prove

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/table"
)

const samples = 24

// valuesOf has Z3 evaluate terms. It makes whatever is unspecified 0.
func valuesOf(t *testing.T, p *Prover, c *claim, terms ...term) []uint64 {
	t.Helper()
	answer, values, err := p.z3.check(c.script(yes, nil), c.closedAll(terms), time.Now().Add(time.Minute))
	if err != nil || answer != sat {
		t.Fatal(answer, err)
	}
	return values
}

// promisesOf has the promises that the builder may put on each integer operation.
var promisesOf = map[dag.Op][]dag.Promise{
	dag.Add: {dag.NUW, dag.NSW}, dag.Sub: {dag.NUW, dag.NSW}, dag.Mul: {dag.NUW, dag.NSW}, dag.Shl: {dag.NUW, dag.NSW},
	dag.Trunc: {dag.NUW, dag.NSW}, dag.UDiv: {dag.Exact}, dag.SDiv: {dag.Exact}, dag.Srl: {dag.Exact}, dag.Sra: {dag.Exact},
	dag.Or: {dag.Disjoint}, dag.ZExt: {dag.NonNeg}, dag.UToF: {dag.NonNeg}, dag.FAdd: {dag.NoNaNs}, dag.FDiv: {dag.NoNaNs},
}

// randomNode returns a node that a DAG can have, and its operands.
func randomNode(rng *rand.Rand, op dag.Op) (n dag.SDNode, types [3]dag.Type, args [3]dagtest.Value) {
	pick := func(all ...dag.Type) dag.Type { return all[rng.IntN(len(all))] }
	signature, promises := op.Info().Signature, append(slices.Clone(promisesOf[op]), 0)
	for {
		integer, float := func() dag.Type { return pick(1, 5, 8, 16, 32, 47, 64) }, func() dag.Type { return pick(dag.F32, dag.F64) }
		letters := map[byte]dag.Type{
			'i': integer(), 'j': integer(), 'f': float(), 'g': float(), 't': pick(integer(), float()), 'u': pick(integer(), float()),
			'b': dag.Bool, 'c': dag.Cond, 'F': dag.Flags,
		}
		n = dag.SDNode{Op: op, Type: letters[signature[0]], Promises: promises[rng.IntN(len(promises))]}
		if isNode(op, n.Type) && isOperand(op, n.Type, 0, letters[signature[1]]) {
			for i := range args {
				if args[i] = new(big.Int); i+1 < len(signature) {
					types[i] = letters[signature[i+1]]
					args[i] = randomOperand(rng, op, i, types[i])
				}
			}
			return n, types, args
		}
	}
}

func randomOperand(rng *rand.Rand, op dag.Op, i int, t dag.Type) dagtest.Value {
	switch {
	case t == dag.Cond && op == dag.SetCC:
		return big.NewInt(int64(cond.EQ) + rng.Int64N(int64(cond.ULE-cond.EQ+1)))
	case t == dag.Cond && op == dag.FSetCC:
		return big.NewInt(rng.Int64N(int64(cond.NumFloats)))
	case t == dag.Cond:
		return big.NewInt(rng.Int64N(int64(cond.NumCodes)))
	case t == dag.Flags:
		return big.NewInt(rng.Int64N(1 << flagsWidth))
	case i == 2 && op.Info().Signature[3] == 'b' && op != dag.FCmpFlags:
		return big.NewInt(rng.Int64N(2))
	case i == 1 && op >= dag.Shl && op <= dag.Sra:
		return big.NewInt(rng.Int64N(int64(t) + 1))
	}
	return dagtest.Sample(rng, t)
}

// TestOperationsAgree compares the SMT form of each operation with the interpreter's.
func TestOperationsAgree(t *testing.T) {
	p, rng := start(t), rand.New(rand.NewPCG(1, 1))
	for op := dag.Add; op <= dag.Holds; op++ {
		if op == dag.FRem || op == dag.Pair || op == dag.Part {
			continue
		}
		c := newClaim(nil)
		var shown []term
		var checks []func(bits, poison uint64)
		for range samples {
			n, types, args := randomNode(rng, op)
			// Each has its own definitions, which keeps the text short.
			one := newClaim(nil)
			one.declared, one.declarations = c.declared, c.declarations
			var operands []value
			for i := range len(op.Info().Signature) - 1 {
				operands = append(operands, defined(types[i], literal(widthOf(types[i]), args[i].Uint64())))
			}
			v := one.node(op, n.Promises, n.Type, operands)
			shown, c.declarations = append(shown, one.closed(v.bits), one.closed(one.or(append(one.pattern.undefined, v.poison)...))), one.declarations
			checks = append(checks, func(bits, poison uint64) {
				want := dagtest.Compute(&n, types[0], args[0], args[1], args[2])
				agrees := (want == nil) == (poison != 0)
				if agrees && want != nil {
					got, expected := dag.FloatOf(n.Type, int64(bits)), dag.FloatOf(n.Type, int64(want.Uint64()))
					agrees = (bits^want.Uint64())&dag.LowMask(widthOf(n.Type))&^v.loose == 0 || v.anyNaN && got != got && expected != expected
				}
				if !agrees {
					t.Errorf("%s.%s with promises %#x, of %s %#x, is %#x with poison %d, not %#x", op, n.Type, n.Promises, types[0], args, bits, poison, want)
				}
			})
		}
		values := valuesOf(t, p, c, shown...)
		for i, check := range checks {
			check(values[2*i], values[2*i+1])
		}
	}
}

// TestFunctionsAgree compares the SMT form of each function of guards with table.Apply.
func TestFunctionsAgree(t *testing.T) {
	p, rng := start(t), rand.New(rand.NewPCG(1, 1))
	number := func() int64 { return int64(dagtest.Sample(rng, dag.I64).Uint64()) }
	for f := table.Equal; f < table.NumFuncs; f++ {
		if f == table.UDivShift || f == table.SDivShift || f == table.Magic {
			continue
		}
		c := newClaim(nil)
		var shown []term
		var args [][2]int64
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
			one := newClaim(nil)
			one.declared, one.declarations = c.declared, c.declarations
			result := one.call(f, word(x), word(y))
			shown, args, c.declarations = append(shown, one.closed(result)), append(args, [2]int64{x, y}), one.declarations
		}
		for i, got := range valuesOf(t, p, c, shown...) {
			if want := table.Apply(f, args[i][0], args[i][1], 0); int64(got) != want {
				t.Errorf("%s of %#x is %#x, not %#x", table.FuncInfo[f].Name, args[i], int64(got), want)
			}
		}
	}
}
