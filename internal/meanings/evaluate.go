package meanings

import (
	"math"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/table"
)

// Evaluator computes the terms of a table.Meaning. It adds lanes, loops and state to table.Apply and dag.Eval.
type Evaluator struct {
	Terms   []table.Term
	Numbers [table.NumMeaningSlots]int64 // first the inputs that are scalars, sign-extended
	Vectors [table.MaxOperands]dag.Bytes // and the others
	Garbage int64                        // fills the bits that are unspecified

	State func(index int) int64
	Load  func(t dag.Type, address uint64) int64
	Store func(t dag.Type, address uint64, bits int64)

	Errors [dag.MaxBytes / 4]float64 // for each lane that is an estimate, the share by which it may be off
}

// Assign returns the value of something that has so many bits.
func (e *Evaluator) Assign(a table.Assignment, size int) (content dag.Bytes) {
	width := size
	if a.Width != 0 {
		width = int(e.Eval(a.Width))
	}
	for i := range size / width {
		e.Numbers[table.LaneSlot] = int64(i)
		bits := uint64(e.Eval(a.Value)) & dag.LowMask(width)
		for at := 0; at < width; at += 8 {
			content[(i*width+at)/8] |= byte(bits >> at << (i * width % 8))
		}
	}
	return content
}

// Eval returns the value of a term.
func (e *Evaluator) Eval(id table.TermID) int64 {
	t := &e.Terms[id]
	first := table.TermID(t.Args.Start)
	switch t.Kind {
	case table.Number:
		return t.Value
	case table.Read:
		return e.Numbers[t.Slot]
	case table.ReadState:
		return e.State(int(t.Value))
	case table.Let:
		e.Numbers[t.Slot] = e.Eval(first)
		return e.Eval(first + 1)
	case table.When:
		if e.Eval(first) != 0 {
			return e.Eval(first + 1)
		}
		return e.Eval(first + 2)
	case table.Fold:
		count, value := e.Eval(first), e.Eval(first+1)
		for turn := range count {
			e.Numbers[t.Slot], e.Numbers[t.Slot+1] = turn, value
			value = e.Eval(first + 2)
		}
		return value
	case table.Element:
		return e.element(t)
	}
	var args [3]int64
	for i := range table.TermID(t.Args.Len) {
		args[i] = e.Eval(first + i)
	}
	switch f := table.Func(t.Code); {
	case t.Kind == table.Estimate:
		e.Errors[e.Numbers[table.LaneSlot]] = math.Ldexp(float64(args[1]), -24)
		return args[0]
	case t.Kind == table.Operation:
		return e.operation(dag.Op(t.Code), t.Type, dag.Type(t.Value), args)
	case f == table.OrElse:
		return table.Apply(table.NotEqual, args[0]|args[1], 0, 0)
	case f == table.AndAlso:
		return int64(min(uint64(args[0]), uint64(args[1]), 1))
	default:
		return table.Apply(f, args[0], args[1], args[2])
	}
}

// element returns a lane of a number or a vector. Past the end there are zeros.
func (e *Evaluator) element(t *table.Term) int64 {
	first := table.TermID(t.Args.Start)
	width, index := e.Eval(first+1), e.Eval(first+2)
	at, bits := uint64(width*index), uint64(0)
	if of := &e.Terms[first]; of.Kind != table.Variable {
		bits = uint64(e.Eval(first)) >> at
	} else if at < uint64(of.Type.Bits()) {
		bits = uint64(e.Vectors[of.Slot].Lane(of.Type.WithLanes(dag.I64), int(at/64))) >> (at % 64)
	}
	if t.Value != 0 {
		return table.Apply(table.SignExtend, int64(bits), width, 0)
	}
	return int64(bits) & table.Apply(table.Mask, width, 0, 0)
}

func (e *Evaluator) operation(op dag.Op, t, from dag.Type, args [3]int64) int64 {
	switch op {
	case dag.Undef:
		return t.Wrap(e.Garbage)
	case dag.Load:
		return e.Load(t, uint64(args[0]))
	case dag.Store:
		e.Store(t, uint64(args[1]), args[0])
		return 0
	}
	bits, defined := dag.Eval(op, t, from, from.Wrap(args[0]), from.Wrap(args[1]), from.Wrap(args[2]))
	if !defined {
		return t.Wrap(e.Garbage)
	}
	return loosenNaN(op, t, bits, e.Garbage)
}

// loosenNaN fills the sign and the payload of a NaN that arithmetic gives. It stays a quiet NaN for the operations that follow.
func loosenNaN(op dag.Op, t dag.Type, bits, garbage int64) int64 {
	isArithmetic := op >= dag.FAdd && op <= dag.UToF && op != dag.FNeg && op != dag.FAbs && op != dag.CopySign
	if isArithmetic && t.IsFloat() && math.IsNaN(dag.FloatOf(t, bits)) {
		return t.Wrap(bits | garbage)
	}
	return bits
}
