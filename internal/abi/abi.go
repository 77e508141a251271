// Package abi is how the DAG builder asks a target where arguments and results go.
// A Convention is shared by all workers, so what it works out goes in the List, or in the callee's frame.
package abi

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// Scalar is an argument or a result, or one leaf of one that is an aggregate.
// A pointer is an integer here. A vector is a scalar for each of its registers; if the target
// has none for it, it is an integer, or a double if it has 64 bits.
type Scalar struct {
	Type    dag.Type
	Attrs   ir.ParamAttrs
	Whole   ir.Type // the IR type of the argument that it is part of; Void in a library call
	Align   uint8   // log2 of that argument's alignment
	Leaves  int32   // in that argument, if this is the first of them; or else 0
	Vector  bool    // it holds lanes, whatever its type
	Unnamed bool    // it is among the variadic arguments
	X87     bool    // it is an x86_fp80, and no integer
}

// NoScalar is the Scalar of a Part that passes the constant Offset.
const NoScalar = -1

// Part is a register or a piece of the stack that holds some of a scalar.
//
// A byval scalar stands for the bytes that it points to. A caller passes word Index of
// them in each register part, and all from word Index on in a last, stack part. A callee
// gets just one part, the Offset at which its prologue leaves them whole.
type Part struct {
	Scalar int32
	Index  int32    // which piece of the scalar, counted in the width of Type
	Type   dag.Type // a legal one
	Reg    mir.Reg  // or NoReg for the stack
	Offset int64    // from the stack pointer at the call

	// Indirect is set if it is the scalar's only part, and holds the address of a copy that the caller makes.
	Indirect bool

	// OnX87 is set for a result that is on the x87's stack, below those before it.
	OnX87 bool

	Extend  dag.Op // ZExt or SExt if the sender must fill the bits above the scalar, or else NoOp
	Trusted bool   // the receiver may rely on that
}

// List is the arguments or the results of a call.
type List struct {
	Conv     ir.CallConv
	Variadic bool
	Callee   *mir.Func // the function whose own parameters or results these are, or nil
	Types    *ir.Types
	Scalars  []Scalar

	// The convention fills in the rest. Parts are in the order of their scalars and indices.
	Parts        []Part
	Stack        int64 // bytes of arguments on the stack
	Indirect     bool  // some part is
	Ints, Floats int   // registers taken
	X87          int   // parts that are OnX87
}

// Memory lets a convention read and write a va_list. Each access is aligned to its size.
type Memory interface {
	Graph() *dag.Graph
	Load(t dag.Type, base dag.SDValue, offset int64) dag.SDValue
	Store(v, base dag.SDValue, offset int64)
	SlotAddress(slot int) dag.SDValue
}

// Convention is a target's calling conventions.
type Convention interface {
	// Arguments places arguments. For a callee it also notes in the frame what the prologue must store.
	Arguments(l *List)

	// Results places results in registers, and reports whether they fit.
	Results(l *List) bool

	// UnnamedRegisters returns those in which a function with the given parameters may get variable arguments.
	UnnamedRegisters(params *List) []Part

	// StartVarArgs fills the va_list at an address, in the function with the given parameters.
	StartVarArgs(m Memory, params *List, list dag.SDValue)

	// NextVarArg advances a va_list, and returns the address of the argument that it passed.
	// The type i80 stands for an x86_fp80.
	NextVarArg(m Memory, list dag.SDValue, t dag.Type) dag.SDValue
}

// Routine is a library function that stands in for an operation.
type Routine struct {
	Name   string
	Conv   ir.CallConv
	Second bool      // it returns two values, of which the second is wanted
	Test   cond.Code // for a comparison: how its result compares with 0 if the test holds
}

// Extension returns the operation that a parameter's attributes ask for, or NoOp.
func Extension(attrs ir.ParamAttrs) dag.Op {
	switch {
	case attrs.Flags&ir.ZeroExt != 0:
		return dag.ZExt
	case attrs.Flags&ir.SignExt != 0:
		return dag.SExt
	}
	return dag.NoOp
}

// Registers returns a part of one type for each register from first up to end.
func Registers(t dag.Type, first, end mir.Reg) (parts []Part) {
	for r := first; r < end; r++ {
		parts = append(parts, Part{Type: t, Reg: r})
	}
	return parts
}

// AlignUp rounds n up to a multiple of a power of two.
func AlignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// NextInArray is NextVarArg for a va_list that is one pointer into an array of words,
// in which an argument of two words is aligned to its size.
func NextInArray(m Memory, list dag.SDValue, t, word dag.Type) dag.SDValue {
	g, size := m.Graph(), AlignUp(int64(t.Bits()), int64(word))/8
	address := m.Load(word, list, 0)
	if align := int64(word) / 4; size >= align {
		address = g.WithConst(dag.And, g.WithConst(dag.Add, address, align-1), -align)
	}
	m.Store(g.WithConst(dag.Add, address, size), list, 0)
	return address
}
