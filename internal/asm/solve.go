package asm

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// A form's text need not show each operand as it is. This file finds those that it computes with, or leaves out.

// equation says that a hole with an expression was written as a number.
type equation struct {
	term  table.TermID
	value int64
}

// The results of unknownIn that are no slot.
const (
	allKnown    = -1
	notSolvable = -2
)

// unknownIn returns a slot that a term reads and that has no operand yet. It loads those that have one.
func (a *attempt) unknownIn(term *table.Term) int {
	switch {
	case term.Kind == table.Read:
		op := &a.ops[term.Slot]
		if a.env.Values[term.Slot] = op.Imm; op.Kind == mir.KindNone {
			return int(term.Slot)
		} else if op.Kind == mir.KindReg {
			a.env.Values[term.Slot] = int64(a.Machine().Regs[op.Reg].Number)
		}
	case term.Kind == table.Number:
	case term.Kind != table.Call || table.Func(term.Code) < table.Equal:
		return notSolvable
	default:
		for i := range term.Args.Len {
			if slot := a.unknownIn(&a.Terms[term.Args.Start+i]); slot != allKnown {
				return slot
			}
		}
	}
	return allKnown
}

// smallNumbers is how many are tried for an immediate, besides those near the value.
const smallNumbers = 65

// solve meets the equations from the n-th on, and then encodes. Their terms are simple and their unknowns few, so it searches.
func (a *attempt) solve(n int) bool {
	if n == len(a.equations) {
		choice, before := a.parser.Choice(), a.ops
		if n > 0 { // another form may mean something else by those operands
			choice = FirstIfAlike
		}
		found := a.tie() && a.complete(0, choice)
		a.ops = before
		return found
	}
	e := a.equations[n]
	slot := a.unknownIn(&a.Terms[e.term])
	if slot < 0 {
		return slot == allKnown && a.env.Eval(e.term) == e.value && a.solve(n+1)
	}
	o, op := &a.operands[slot], &a.ops[slot]
	defer func() { *op = mir.Operand{} }()
	if kind := &a.Kinds[o.Kind]; kind.Sort == table.Class {
		return slices.ContainsFunc(a.Machine().Classes[kind.Index].Order, func(r mir.Reg) bool {
			*op = mir.UseOf(r)
			return a.solve(n)
		})
	}
	near := [...]int64{e.value, -e.value, ^e.value, e.value - 1, e.value + 1}
	for i := -len(near); i < smallNumbers; i++ {
		k := int64(i)
		if i < 0 {
			k = near[len(near)+i]
		}
		if *op = mir.ImmOf(k); a.admits(o.Kind, k) && a.solve(n) {
			return true
		}
	}
	return false
}

// tie fills in the registers that the text leaves out since their roles imply them.
func (a *attempt) tie() bool {
	for i, o := range a.operands {
		switch op := &a.ops[i]; {
		case o.Fixed.Len > 0 && op.Kind == mir.KindNone:
			*op = mir.UseOf(mir.Reg(slices.IndexFunc(a.set().Machine.Regs, func(r mir.RegInfo) bool { return r.Name == a.Text(o.Fixed) })))
		case o.Fixed.Len > 0 && a.record.Props&(mir.IsCall|mir.IsReturn) == 0: // its form may rely on the register
			if op.Kind == mir.KindReg && a.Machine().Regs[op.Reg].Name != a.Text(o.Fixed) {
				return false
			}
		case o.Role == mir.UseTied:
			output := a.outputAt(o.With)
			if op.Kind == mir.KindNone {
				*op = *output
			} else if output.Kind != mir.KindNone && *output != *op {
				return false
			}
			*output = *op
		}
	}
	return true
}

func (a *attempt) outputAt(place uint8) *mir.Operand {
	return &a.ops[slices.IndexFunc(a.operands, func(o table.Operand) bool { return o.Place == int8(place) })]
}

// impliedNumbers are those that guards single out for a text of their own, as that of "inc".
var impliedNumbers = [...]int64{0, 1, -1}

// complete encodes the instruction, with guesses for the operands from slot on that its text leaves out.
func (a *attempt) complete(slot int, choice Choice) bool {
	for slot < len(a.operands) && (a.ops[slot].Kind != mir.KindNone || a.operands[slot].Place < 0) {
		slot++
	}
	if slot == len(a.operands) {
		return a.encode(choice)
	}
	o, op := &a.operands[slot], &a.ops[slot]
	defer func() { *op = mir.Operand{} }()
	if o.Role.IsDef() {
		return false
	}
	if o.Role == mir.UseHinted {
		if *op = *a.outputAt(o.With); a.complete(slot+1, min(choice, FirstAlike)) {
			return true
		}
	} else if *op = a.ops[0]; o.Class != 0 && op.Kind == mir.KindReg && a.complete(slot+1, FirstIfAlike) {
		return true
	}
	for _, k := range impliedNumbers {
		if *op = mir.ImmOf(k); a.admits(o.Kind, k) && a.complete(slot+1, FirstIfAlike) {
			return true
		}
	}
	return false
}
