// Package shuffletest checks a target's hook for shuffles, by evaluating the instructions that it builds.
package shuffletest

import (
	"math/rand/v2"
	"testing"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
	"github.com/llc-go/llc-go/isel"
	"github.com/llc-go/llc-go/patterns"
)

// Hook is a target whose shuffles are checked.
type Hook struct {
	Target *isel.Target

	// ByteOf returns byte i of the result of an instruction that has no meaning.
	ByteOf func(op mir.Opcode, args []dag.Bytes, i int) byte

	g      dag.Graph
	leaves [2]dag.Bytes
}

// Second is the kind of a shuffle's second operand.
type Second int

// The kinds.
const (
	Value Second = iota
	Zeros
	SomeZeros // a constant whose even lanes are 0
	Halves    // a value; and each operand is a Pair, if the target has vectors of half its size
	numKinds
)

const randomMasks = 300

// Check tries every mask of up to four lanes, and random longer ones, at each type.
func Check(t *testing.T, h *Hook) {
	random := rand.New(rand.NewPCG(1, 1))
	for size := h.Target.Build.MinVector; size <= h.Target.Build.MaxVector; size *= 2 {
		for _, lane := range []dag.Type{dag.I8, dag.I16, dag.I32, dag.I64, dag.F32, dag.F64} {
			typ := dag.Vector(lane, size)
			mask := make([]int, typ.Lanes())
			if len(mask) <= 4 {
				h.tryAll(t, typ, mask, 0, random)
				continue
			}
			for range randomMasks {
				fill(mask, random)
				for kind := range numKinds {
					h.Try(t, typ, mask, kind)
				}
			}
		}
	}
}

func (h *Hook) tryAll(t *testing.T, typ dag.Type, mask []int, i int, random *rand.Rand) {
	if i == len(mask) {
		h.Try(t, typ, mask, Value)
		h.Try(t, typ, mask, 1+Second(random.IntN(int(numKinds-1))))
		return
	}
	for mask[i] = dag.AnyByte; mask[i] < 2*len(mask); mask[i]++ {
		h.tryAll(t, typ, mask, i+1, random)
	}
}

// fill makes a mask that often has a regular shape, since only such masks reach most of a hook.
func fill(mask []int, random *rand.Rand) {
	n := len(mask)
	group, start, step, flip := max(n>>random.IntN(4), 2), random.IntN(2*n), random.IntN(5), random.IntN(n)
	unit, local := 1<<random.IntN(3), random.Perm(2*n)
	shapes := []func(i int) int{
		func(int) int { return random.IntN(2 * n) },
		func(i int) int { return start + i*step },
		func(i int) int { return i ^ flip },
		func(i int) int { return i + random.IntN(2)*n },
		func(i int) int { return i&-group + local[i%group]%group + local[i%group]/n*n },
		func(i int) int { return i&-group + (i%group+step)%group + (i%group+step)/group%2*n },
		func(i int) int { return i&-group + i%group/2 + start%2*group/2 + i%2*n },
		func(i int) int { return i/group + min(i%group, 1)*n },
	}
	shape, sources, holes := shapes[random.IntN(len(shapes))], 1+min(random.IntN(3), 1), random.IntN(3)*random.IntN(5)
	for i := 0; i < n; i += unit {
		from := shape(i / unit)
		for j := range unit {
			if mask[i+j] = (from%n*unit%n + j + from/n*n) % (sources * n); random.IntN(10) < holes {
				mask[i+j] = dag.AnyByte
			}
		}
	}
}

// Try checks one mask of lanes.
func (h *Hook) Try(t *testing.T, typ dag.Type, lanes []int, second Second) {
	g, size := &h.g, typ.Bits()/8
	g.Reset()
	mask, width := dag.NewMask(size), size/len(lanes)
	for i, from := range lanes {
		mask.SetLane(width, i, from)
	}
	var operands [2]dag.SDValue
	for which := range operands {
		for i := range size {
			// The bytes all differ, and have either sign.
			if h.leaves[which][i] = byte(1 + 73*(which*size+i)%255); which == 1 && (second == Zeros || second == SomeZeros && i/width%2 == 0) {
				h.leaves[which][i] = 0
			}
		}
		leaf := func(t dag.Type, offset int) dag.SDValue {
			return g.Reg(t, mir.Reg(which*dag.MaxBytes+offset), dag.Unknown)
		}
		switch {
		case which == 1 && (second == Zeros || second == SomeZeros):
			operands[which] = g.VectorConst(typ, h.leaves[which])
		case second == Halves && typ.Bits() > h.Target.Build.MinVector:
			operands[which] = g.Node(dag.Pair, typ, leaf(typ.Half(), 0), leaf(typ.Half(), size/2), 0)
		default:
			operands[which] = leaf(typ, 0)
		}
	}
	defer func() {
		if fault := recover(); fault != nil {
			t.Fatalf("%s %v, kind %d: %v", typ, lanes, second, fault)
		}
	}()
	got, _ := g.BytesOf(h.evaluate(g.Shuffle(typ, operands[0], operands[1], mask)))
	for i, from := range mask.From[:size] {
		if from != dag.AnyByte && got[i] != h.leaves[int(from)/size][int(from)%size] {
			t.Fatalf("%s %v, kind %d: byte %d of %x is wrong", typ, lanes, second, i, got[:size])
		}
	}
}

// evaluate returns the constant that a value comes to.
func (h *Hook) evaluate(v dag.SDValue) dag.SDValue {
	g, n := &h.g, *h.g.At(v)
	switch n.Op {
	case dag.NoOp, dag.Const, dag.VectorConst:
		return v
	case dag.Undef:
		return g.Const(n.Type, -0x1111111111111112)
	case dag.Reg:
		var content dag.Bytes
		copy(content[:], h.leaves[n.Imm/dag.MaxBytes][n.Imm%dag.MaxBytes:])
		return g.VectorConst(n.Type, content)
	case dag.Shuffle:
		return h.evaluate(h.Target.Vectors.Lower(g, v))
	case dag.Instruction:
		return h.instruction(v)
	}
	for i, arg := range n.Args {
		n.Args[i] = h.evaluate(arg)
	}
	return g.Make(&n)
}

func (h *Hook) instruction(v dag.SDValue) dag.SDValue {
	g, rules, typ := &h.g, h.Target.Table, h.g.TypeOf(v)
	op, output := g.At(v).Opcode()
	record, args := rules.Inst(op), g.AppendArguments(nil, v)
	operands, contents := table.In(rules.Operands, record.Operands), make([]dag.Bytes, len(args))
	var m patterns.Matcher
	m.Use(rules, g, &table.Setting{Features: h.Target.Features})
	for i, arg := range args {
		slot := int(record.NumOutputs) + i
		arg = h.evaluate(arg)
		if t := g.TypeOf(arg); t.IsVector() && t.Set()&rules.Kinds[operands[slot].Kind].Types == 0 {
			panic("an operand of " + record.Name + " has the wrong size")
		}
		m.Nodes[slot], m.Values[slot] = arg, g.At(arg).Imm
		contents[i], _ = g.BytesOf(arg)
	}
	if !record.Needs.MetBy(h.Target.Features) || !m.Holds(record.Where) {
		panic(record.Name + " is not allowed")
	}
	if meaning := operands[output].Term; meaning != 0 {
		return g.As(typ, Meaning(&m, meaning))
	}
	var result dag.Bytes
	for i := range typ.Bits() / 8 {
		result[i] = h.ByteOf(op, contents, i)
	}
	return g.VectorConst(typ, result)
}

// Meaning returns the constant that a meaning comes to, given constants in the matcher's slots.
// A vector there may have any lanes, as a register does.
func Meaning(m *patterns.Matcher, id table.TermID) dag.SDValue {
	g, t := m.Graph, &m.Terms[id]
	switch t.Kind {
	case table.Variable:
		if v := m.Nodes[t.Slot]; t.Type.IsVector() {
			return g.As(t.Type, v)
		}
	case table.Node:
		n := dag.SDNode{Op: dag.Op(t.Code), Type: m.TypeOf(t)}
		for i := range table.TermID(t.Args.Len) {
			n.Args[i] = Meaning(m, table.TermID(t.Args.Start)+i)
		}
		return g.Make(&n)
	}
	return m.Make(id, nil)
}
