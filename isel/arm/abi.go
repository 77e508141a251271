package arm

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/abi"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	coreArguments   = 4
	singleArguments = 16

	// maxHomogeneous is the most floats that an aggregate can have and still go in VFP registers.
	maxHomogeneous = 4
)

// aapcs is the calling convention, in its base standard and its VFP variant.
type aapcs struct {
	hardFloat bool        // the variant is the default
	floats    dag.TypeSet // those that are legal
}

// placer places the scalars of one list.
type placer struct {
	*abi.List
	floats dag.TypeSet // those that go in VFP registers
	free   uint32      // the singles that are not taken
}

func (c aapcs) place(l *abi.List) {
	p := placer{List: l, free: 1<<singleArguments - 1}
	if !l.Variadic && (l.Conv == ir.ConvAAPCSVFP || c.hardFloat && l.Conv != ir.ConvAAPCS) {
		p.floats = c.floats
	}
	for i := 0; i < len(l.Scalars); {
		s, n := &l.Scalars[i], p.groupAt(i)
		switch {
		case s.Attrs.Flags&ir.Nest != 0:
			l.Parts = append(l.Parts, abi.Part{Scalar: int32(i), Type: dag.I32, Reg: r12})
		case s.Attrs.Flags&ir.ByVal != 0:
			p.placeBytes(i)
		case isCandidate(s) && p.floats != 0:
			p.placeFloats(i, n)
		default:
			p.placeWords(i, n)
		}
		i += n
	}
}

func (c aapcs) Arguments(l *abi.List) { c.place(l) }

func (c aapcs) Results(l *abi.List) bool {
	c.place(l)
	return l.Stack == 0
}

// isCandidate reports whether the VFP variant passes a scalar in its registers: a float, or a vector of 64 or 128 bits.
func isCandidate(s *abi.Scalar) bool {
	return s.Type.IsFloat() || s.Vector && (s.Type.Bits() == 64 || s.Type.Bits() == 128)
}

// isLike reports whether two scalars can be in one homogeneous aggregate. Vectors of one size can, whatever their lanes.
func isLike(a, b *abi.Scalar) bool {
	return a.Vector == b.Vector && (a.Type == b.Type || a.Vector && a.Type.Bits() == b.Type.Bits())
}

// groupAt returns how many scalars, from the i-th on, are placed as one argument. A front
// end passes a homogeneous aggregate as it is, and any other as an array of integers.
func (p *placer) groupAt(i int) int {
	first := &p.Scalars[i]
	if first.Leaves <= 1 {
		return 1
	}
	for j := range int(first.Leaves) {
		if !isLike(&p.Scalars[i+j], first) {
			return 1
		}
	}
	if isCandidate(first) && first.Leaves <= maxHomogeneous || first.Type.IsInt() && first.Whole.Kind() == ir.KindArray {
		return int(first.Leaves)
	}
	return 1
}

// alignmentOf returns that of an argument in registers and on the stack, which is 4 or 8.
func alignmentOf(s *abi.Scalar) int64 {
	if s.Whole.Kind() == ir.KindFP128 {
		return 4 // the AAPCS has no such type, and LLVM passes it as four words
	}
	if s.Type.Bits() > 32 || s.Attrs.StackAlign > 2 || s.Attrs.Flags&ir.ByVal != 0 && s.Attrs.Align > 2 {
		return 8
	}
	return 4
}

// takeCore returns the first register of an argument, and how many of its words go in registers. The
// rest go on the stack at p.Stack. An argument is split only if nothing is on the stack yet.
func (p *placer) takeCore(words, align int64) (first mir.Reg, inRegisters int64) {
	start := abi.AlignUp(int64(p.Ints), align/4)
	if inRegisters = min(words, coreArguments-start); inRegisters < words {
		if p.Stack != 0 {
			start, inRegisters = coreArguments, 0
		}
		p.Stack = abi.AlignUp(p.Stack, align)
	}
	p.Ints = int(start + inRegisters)
	return r0 + mir.Reg(start), inRegisters
}

func (p *placer) placeWords(first, n int) {
	words := int32(p.Scalars[first].Type.Bits()+31) / 32
	reg, left := p.takeCore(int64(n)*int64(words), alignmentOf(&p.Scalars[first]))
	for i := first; i < first+n; i++ {
		for index := range words {
			part := abi.Part{Scalar: int32(i), Index: index, Type: dag.I32, Extend: abi.Extension(p.Scalars[i].Attrs), Trusted: true}
			if left > 0 {
				part.Reg, reg, left = reg, reg+1, left-1
			} else {
				part.Offset, p.Stack = p.Stack, p.Stack+4
			}
			p.Parts = append(p.Parts, part)
		}
	}
}

// placeBytes places a byval argument. A callee pushes its registers just below the rest of it.
func (p *placer) placeBytes(i int) {
	words := abi.AlignUp(p.Scalars[i].Attrs.Size, 4) / 4
	reg, inRegisters := p.takeCore(words, alignmentOf(&p.Scalars[i]))
	part := abi.Part{Scalar: int32(i), Type: dag.I32, Offset: p.Stack}
	p.Stack += 4 * (words - inRegisters)
	if p.Callee != nil {
		if inRegisters > 0 {
			part.Offset = pushFrom(p.Callee, int(reg-r0))
		}
		p.Parts = append(p.Parts, part)
		return
	}
	for ; int64(part.Index) < inRegisters; part.Index++ {
		p.Parts = append(p.Parts, abi.Part{Scalar: part.Scalar, Index: part.Index, Type: dag.I32, Reg: reg + mir.Reg(part.Index)})
	}
	if inRegisters < words {
		p.Parts = append(p.Parts, part)
	}
}

// pushFrom has the prologue push the argument registers from that number on, and returns the offset of the first.
func pushFrom(f *mir.Func, number int) int64 {
	size := 4 * int64(coreArguments-number)
	f.Frame.Pushed = max(f.Frame.Pushed, size)
	return -size
}

// placeFloats gives floats of one type the lowest run of registers that is free, which may be a
// hole that a double left. Once some have gone on the stack, all later ones do.
func (p *placer) placeFloats(first, n int) {
	s := &p.Scalars[first]
	width := s.Type.Bits() / 32
	run, single := uint32(1)<<(n*width)-1, 0
	for ; single < singleArguments && p.free>>single&run != run; single += width {
	}
	if p.free &^= run << single; single == singleArguments {
		p.free, p.Stack = 0, abi.AlignUp(p.Stack, alignmentOf(s))
	}
	// A unit that cannot compute with doubles or with vectors still has them passed in its registers.
	t, step := s.Type, width
	switch {
	case t.IsVector():
	case p.floats&dag.SetF64 == 0:
		t, step = dag.F32, 1
	case width > 1:
		t, step = dag.F64, 2
	}
	for at := 0; at < n*width; at += step {
		part := abi.Part{Scalar: int32(first + at/width), Index: int32(at % width / step), Type: t}
		switch {
		case single == singleArguments:
			part.Offset, p.Stack = p.Stack, p.Stack+4*int64(step)
		case step == 1:
			part.Reg = s0 + mir.Reg(single+at)
		case step == 2:
			part.Reg = d0 + mir.Reg(single+at)/2
		default:
			part.Reg = q0 + mir.Reg(single+at)/4
		}
		if t.IsVector() {
			part.Type = p.Scalars[part.Scalar].Type
		}
		p.Parts = append(p.Parts, part)
	}
}

func (aapcs) UnnamedRegisters(params *abi.List) []abi.Part {
	return abi.Registers(dag.I32, r0+mir.Reg(params.Ints), r0+coreArguments)
}

func (aapcs) StartVarArgs(m abi.Memory, params *abi.List, list dag.SDValue) {
	f, offset := params.Callee, params.Stack
	if params.Ints < coreArguments {
		offset = pushFrom(f, params.Ints)
	}
	m.Store(m.SlotAddress(f.NewSlot(mir.Slot{Kind: mir.SlotIncoming, Offset: offset, Align: 2})), list, 0)
}

func (aapcs) NextVarArg(m abi.Memory, list dag.SDValue, t dag.Type) dag.SDValue {
	return abi.NextInArray(m, list, t, dag.I32)
}
