package prove

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/dagtest"
	"github.com/llc-go/llc-go/internal/meanings"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
)

// TestStatementsAgree compares the SMT form of each built-in `meaning` statement with the evaluator that is run against the processors.
func TestStatementsAgree(t *testing.T) {
	a, rng, stated := startAttempt(t), rand.New(rand.NewPCG(1, 1)), 0
	bases := isel.Tables()
	for _, name := range slices.Sorted(maps.Keys(bases)) {
		rules, err := meanings.Extend(bases[name])
		if err != nil {
			t.Fatal(err)
		}
		for _, op := range slices.Sorted(maps.Keys(rules.Meanings.Of)) {
			for _, output := range rules.Meanings.Of[op].Outputs {
				if e := (experiment{newClaim(rules), rng}); e.compareStatement(t, a, op, output) {
					stated++
				}
			}
		}
	}
	if t.Logf("%d outputs have an SMT form", stated); stated < 250 {
		t.Error("that is too few")
	}
}

// inputsOf gives random values to a record's inputs, in both forms.
func (e experiment) inputsOf(record *table.Inst, evaluator *meanings.Evaluator) *scope {
	inputs, env := &scope{}, table.Env{Terms: e.table.Terms, Setting: &table.Setting{}}
	operands := table.In(e.table.Operands, record.Operands)
	for fits := false; !fits; fits = fits && env.Holds(record.Where) {
		fits = true
		for i, o := range operands {
			if kind := &e.table.Kinds[o.Kind]; kind.Sort == table.Imm {
				env.Values[i] = e.Int64N(1 << e.IntN(9))
				fits = fits && (&table.Env{Terms: env.Terms, Setting: env.Setting, Values: [table.MaxSlots]int64{env.Values[i]}}).Holds(kind.Guard)
			}
		}
	}
	for i, o := range operands {
		switch {
		case e.table.Kinds[o.Kind].Sort == table.Imm:
			evaluator.Numbers[i] = env.Values[i]
		case o.Type.IsVector():
			t := o.Type.WithLanes([]dag.Type{dag.I8, dag.I32, dag.F32, dag.F64}[e.IntN(4)])
			inputs.values[i] = e.vectorOf(t, func(j int) value {
				k := dagtest.Sample(e.Rand, t.Lane()).Uint64()
				evaluator.Vectors[i].SetLane(t, j, int64(k))
				return defined(t.Lane(), literal(t.Lane().Bits(), k))
			})
		case o.Type != 0:
			evaluator.Numbers[i] = o.Type.Wrap(int64(dagtest.Sample(e.Rand, o.Type).Uint64()))
		}
		inputs.numbers[i] = word(evaluator.Numbers[i])
	}
	return inputs
}

// compareStatement reports whether an output has an SMT form. Bits that the evaluator leaves unspecified are not compared.
func (e experiment) compareStatement(t *testing.T, a *attempt, op mir.Opcode, output table.Assignment) bool {
	defer func() {
		if r := recover(); r != nil {
			if _, gaveUp := r.(inexpressible); !gaveUp {
				panic(r)
			}
		}
	}()
	record, evaluator := e.table.Inst(op), meanings.Evaluator{Terms: e.table.Terms}
	typ := table.In(e.table.Operands, record.Operands)[output.To].Type
	e.side = &e.result
	e.result.value = e.described(record.Name, e.table.Meanings.Of[op], e.inputsOf(record, &evaluator), output.To, typ)
	want := evaluator.Assign(output, typ.Bits())
	evaluator.Garbage = -1
	other := evaluator.Assign(output, typ.Bits())

	var m model
	if lanes := e.result.value.asLanes(); slices.ContainsFunc(lanes, func(v value) bool { return !v.bits.isLiteral() }) {
		e.operations, e.calls = nil, nil
		m = e.run(t, a)
	}
	var got dag.Bytes
	for i, lane := range e.result.value.asLanes() {
		got.SetLane(typ, i, int64(m.of(lane.bits)))
	}
	for i := range (sizeOf(typ) + 7) / 8 {
		// The SMT form lets a NaN be a signalling one.
		if differs := (got[i] ^ want[i]) &^ (want[i] ^ other[i]); differs != 0 && (want[i] == other[i] || differs != 0x40 && differs != 0x08) {
			t.Errorf("%s gives %x in SMT, and %x in the evaluator", record.Name, got, want)
			break
		}
	}
	return true
}
