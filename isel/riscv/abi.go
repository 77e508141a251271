package riscv

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// resultRegs is how many registers of each bank return results.
const resultRegs = 2

// convention is the psABI's calling convention. A front end has already split each
// structure that goes in registers into scalars, and passes larger ones by address.
type convention struct{ *processor }

// inFloatReg reports whether a scalar takes the next float register, of that many.
func (c convention) inFloatReg(l *abi.List, s *abi.Scalar, limit int) bool {
	return s.Type.IsFloat() && int64(s.Type.Bits()) <= 8*c.abiFloat && !s.Unnamed && l.Floats < limit
}

// integerPart returns the first part of a scalar that goes in integer registers, and how many parts it has.
func (c convention) integerPart(l *abi.List, index int) (abi.Part, int) {
	s := &l.Scalars[index]
	p := abi.Part{Scalar: int32(index), Type: c.word(), Extend: abi.Extension(s.Attrs), Trusted: true}
	if s.Type.Bits() <= 32 && p.Extend == dag.NoOp {
		p.Type = dag.I32
	}
	return p, (s.Type.Bits() + p.Type.Bits() - 1) / p.Type.Bits()
}

func floatPart(l *abi.List, index int) abi.Part {
	l.Floats++
	return abi.Part{Scalar: int32(index), Type: l.Scalars[index].Type, Reg: fa0 + mir.Reg(l.Floats-1)}
}

func (c convention) Arguments(l *abi.List) {
	for i := range l.Scalars {
		s := &l.Scalars[i]
		if s.Attrs.Flags&ir.Nest != 0 {
			l.Parts = append(l.Parts, abi.Part{Scalar: int32(i), Type: c.word(), Reg: t2})
			continue
		}
		if c.inFloatReg(l, s, argumentRegs) {
			l.Parts = append(l.Parts, floatPart(l, i))
			continue
		}
		p, n := c.integerPart(l, i)
		if n > 2 || s.Attrs.Flags&ir.ByVal != 0 {
			p, n, l.Indirect = abi.Part{Scalar: p.Scalar, Type: c.word(), Indirect: true}, 1, true
		}
		// A pair of words that is aligned to its size stays so on the stack, and if it is variadic in registers too.
		if n == 2 && s.Leaves != 0 && 1<<s.Align >= 2*c.wordSize {
			if s.Unnamed {
				l.Ints += l.Ints % 2
			}
			if l.Ints == argumentRegs {
				l.Stack = abi.AlignUp(l.Stack, 2*c.wordSize)
			}
		}
		for ; int(p.Index) < n; p.Index++ {
			if l.Ints < argumentRegs {
				p.Reg, l.Ints = a0+mir.Reg(l.Ints), l.Ints+1
			} else {
				p.Reg, p.Offset, l.Stack = mir.NoReg, l.Stack, l.Stack+c.wordSize
			}
			if p.Reg == mir.NoReg && l.Callee != nil && s.Type.Bits() <= 32 {
				p.Type = dag.I32 // whose load extends the sign
			}
			l.Parts = append(l.Parts, p)
		}
	}
}

func (c convention) Results(l *abi.List) bool {
	for i := range l.Scalars {
		if c.inFloatReg(l, &l.Scalars[i], resultRegs) {
			l.Parts = append(l.Parts, floatPart(l, i))
			continue
		}
		p, n := c.integerPart(l, i)
		if l.Ints+n > resultRegs {
			return false
		}
		for ; int(p.Index) < n; p.Index++ {
			p.Reg, l.Ints = a0+mir.Reg(l.Ints), l.Ints+1
			l.Parts = append(l.Parts, p)
		}
	}
	return true
}

func (c convention) UnnamedRegisters(params *abi.List) []abi.Part {
	return abi.Registers(c.word(), a0+mir.Reg(params.Ints), a0+argumentRegs)
}

// StartVarArgs has the prologue store the unnamed registers just below the arguments on the stack.
func (c convention) StartVarArgs(m abi.Memory, params *abi.List, list dag.SDValue) {
	f := params.Callee
	f.Frame.Pushed = int64(argumentRegs-params.Ints) * c.wordSize
	first := mir.Slot{Kind: mir.SlotIncoming, Offset: params.Stack - f.Frame.Pushed, Align: 2}
	m.Store(m.SlotAddress(f.NewSlot(first)), list, 0)
}

func (c convention) NextVarArg(m abi.Memory, list dag.SDValue, t dag.Type) dag.SDValue {
	return abi.NextInArray(m, list, t, c.word())
}
