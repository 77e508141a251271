package x86

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

var (
	intArguments = []mir.Reg{rdi, rsi, rdx, rcx, r8, r9}
	intResults   = []mir.Reg{rax, rdx, rcx} // the third is LLVM's addition
)

const (
	floatArguments = 8
	floatResults   = 2
	vectorResults  = 4 // as in LLVM
	x87Results     = 2
	x87Size        = 16
)

const x87Type dag.Type = 80

// The fields of a va_list, and the layout of the registers that it points to.
const (
	intOffsetField   = 0
	floatOffsetField = 4
	stackField       = 8
	savedField       = 16

	savedIntsSize = 6 * 8
	savedSize     = savedIntsSize + floatArguments*16
)

// systemV is the calling convention. A front end has already split each aggregate into its eightbytes.
type systemV struct{ hardFloat bool }

// partsOf returns the type of the registers that a scalar takes, and their number.
func (c systemV) partsOf(t dag.Type) (dag.Type, int) {
	switch {
	case t.IsFloat() && c.hardFloat, t.IsVector():
		return t, 1
	case t.Bits() <= 32:
		return dag.I32, 1
	}
	return dag.I64, (t.Bits() + 63) / 64
}

func (c systemV) Arguments(l *abi.List) {
	for i := range l.Scalars {
		s := &l.Scalars[i]
		t, n := c.partsOf(s.Type)
		p := abi.Part{Scalar: int32(i), Type: t, Extend: abi.Extension(s.Attrs), Trusted: t == dag.I32}
		if s.Attrs.Flags&ir.ByVal != 0 {
			p.Offset = abi.AlignUp(l.Stack, 1<<s.Attrs.Align)
			l.Parts, l.Stack = append(l.Parts, p), p.Offset+abi.AlignUp(s.Attrs.Size, 8)
			continue
		}
		if s.X87 {
			p.Type, p.Offset = s.Type, abi.AlignUp(l.Stack, x87Size)
			l.Parts, l.Stack = append(l.Parts, p), p.Offset+x87Size
			continue
		}
		if s.Attrs.Flags&ir.Nest != 0 {
			p.Reg = r10
			l.Parts = append(l.Parts, p)
			continue
		}
		if l.Conv == ir.ConvPreserveMost && l.Callee != nil && t == dag.I32 && l.Ints < len(intArguments) {
			p.Type, p.Trusted = dag.I64, false // the whole register is read anyway, to be handed back
		}
		// An __int128 is never split between registers and the stack.
		onStack := s.Type == 128 && l.Ints+n > len(intArguments)
		if onStack {
			l.Stack = abi.AlignUp(l.Stack, 16)
		}
		for ; int(p.Index) < n; p.Index++ {
			switch {
			case !t.IsInt() && l.Floats < floatArguments && (t.Bits() < 256 || !s.Unnamed):
				p.Reg = xmm0 + mir.Reg(l.Floats)
				l.Floats++
			case t.IsInt() && l.Ints < len(intArguments) && !onStack:
				p.Reg = intArguments[l.Ints]
				l.Ints++
			default:
				size := max(int64(t.Bits())/8, 8)
				p.Reg, p.Offset = mir.NoReg, abi.AlignUp(l.Stack, size)
				l.Stack = p.Offset + size
			}
			l.Parts = append(l.Parts, p)
		}
	}
	if l.Variadic && l.Callee == nil {
		l.Parts = append(l.Parts, abi.Part{Scalar: abi.NoScalar, Type: dag.I32, Reg: rax, Offset: int64(l.Floats)})
	}
}

// StackAlignment is that of the most aligned argument on the stack, which va_arg finds by rounding its address up.
func (systemV) StackAlignment(l *abi.List) (align uint8) {
	for _, p := range l.Parts {
		switch {
		case p.Reg != mir.NoReg:
		case l.Scalars[p.Scalar].Attrs.Flags&ir.ByVal != 0:
			align = max(align, l.Scalars[p.Scalar].Attrs.Align)
		case p.Type.IsVector():
			align = max(align, uint8(bits.TrailingZeros(uint(p.Type.Bits()/8))))
		}
	}
	return align
}

func (c systemV) Results(l *abi.List) bool {
	if l.Callee != nil && len(l.Scalars) == 1 && l.Scalars[0].Type <= dag.I16 {
		if t := l.Scalars[0].Type; t == dag.I1 || t%8 == 0 {
			l.Callee.ResultBits = uint8(max(t, dag.I8))
		}
	}
	for i := range l.Scalars {
		t, n := c.partsOf(l.Scalars[i].Type)
		p := abi.Part{Scalar: int32(i), Type: t}
		if l.Scalars[i].X87 {
			if l.X87++; l.X87 > x87Results {
				return false
			}
			l.Parts = append(l.Parts, abi.Part{Scalar: int32(i), Type: x87Type, OnX87: true})
			continue
		}
		// The psABI leaves the bits above a narrow result undefined, but for the rest of a bool's byte.
		if width := l.Scalars[i].Type; width != dag.I8 && width != dag.I16 {
			p.Extend = abi.Extension(l.Scalars[i].Attrs)
		}
		for ; int(p.Index) < n; p.Index++ {
			switch {
			case t.IsFloat() && l.Floats < floatResults, t.IsVector() && l.Floats < vectorResults:
				p.Reg = xmm0 + mir.Reg(l.Floats)
				l.Floats++
			case t.IsInt() && l.Ints < len(intResults):
				p.Reg = intResults[l.Ints]
				l.Ints++
			default:
				return false
			}
			l.Parts = append(l.Parts, p)
		}
	}
	return true
}

// UnnamedRegisters has RAX among them, which counts the floats.
func (c systemV) UnnamedRegisters(params *abi.List) []abi.Part {
	parts := []abi.Part{{Type: dag.I32, Reg: rax}}
	for _, r := range intArguments[params.Ints:] {
		parts = append(parts, abi.Part{Type: dag.I64, Reg: r})
	}
	if c.hardFloat {
		parts = append(parts, abi.Registers(dag.Vector(dag.I8, 128), xmm0+mir.Reg(params.Floats), xmm0+floatArguments)...)
	}
	return parts
}

// preserveMost returns what that convention adds to the registers that a callee preserves: all but R11.
func preserveMost() []abi.Part {
	return append(abi.Registers(dag.I64, rax, rbx), abi.Registers(dag.I64, rsi, r11)...)
}

func (c systemV) StartVarArgs(m abi.Memory, params *abi.List, list dag.SDValue) {
	g, f := m.Graph(), params.Callee
	saved := &f.Frame.VarArgs
	if saved.Area == 0 {
		saved.Area = mir.MakeRef(mir.RefSlot, f.NewSlot(mir.Slot{Size: savedSize, Align: 4}))
		if saved.Ints, saved.Floats = params.Ints, params.Floats; !c.hardFloat {
			saved.Floats = floatArguments
		}
	}
	m.Store(g.Const(dag.I64, int64(8*params.Ints)|int64(savedIntsSize+16*params.Floats)<<32), list, intOffsetField)
	m.Store(m.SlotAddress(f.NewSlot(mir.Slot{Kind: mir.SlotIncoming, Offset: params.Stack, Align: 3})), list, stackField)
	m.Store(m.SlotAddress(saved.Area.Index()), list, savedField)
}

func (c systemV) NextVarArg(m abi.Memory, list dag.SDValue, t dag.Type) dag.SDValue {
	g, size := m.Graph(), abi.AlignUp(int64(t.Bits()), 64)/8
	field, step, end := int64(intOffsetField), size, int64(savedIntsSize)
	if t.IsFloat() && c.hardFloat || t.IsVector() {
		field, step, end = floatOffsetField, 16, savedSize
	}
	offset, stack := m.Load(dag.I32, list, field), m.Load(dag.I64, list, stackField)
	inRegister := g.SetCC(offset, g.Const(dag.I32, end-step), cond.ULE)
	if t == x87Type {
		inRegister = g.Const(dag.Bool, 0)
	}
	saved := g.Binary(dag.Add, m.Load(dag.I64, list, savedField), g.Unary(dag.ZExt, dag.I64, offset))
	passed := g.WithConst(dag.And, g.WithConst(dag.Add, stack, size-1), -size)
	m.Store(g.Select(inRegister, g.WithConst(dag.Add, offset, step), offset), list, field)
	m.Store(g.Select(inRegister, stack, g.WithConst(dag.Add, passed, size)), list, stackField)
	return g.Select(inRegister, saved, passed)
}
