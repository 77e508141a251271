package arm

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/shuffle"
)

// step is a shuffle that takes at most one instruction.
type step struct {
	kind     stepKind
	operands shuffle.Operands
	lane     int8 // log2 of the bytes in a lane
	k        int8 // the lane to repeat; log2 of the lanes in a group to reverse; the first byte of a window; or the output
}

type stepKind uint8

const (
	noStep stepKind = iota
	keep
	repeat
	reverse
	window
	transpose
	unzip
	zip
)

// The instructions, by log2 of the bytes in a lane. Those that reverse are first by that of a group, from 2 bytes.
var (
	repeats  = [3]sized{{opVDUPLANE8d, opVDUPLANE8q}, {opVDUPLANE16d, opVDUPLANE16q}, {opVDUPLANE32d, opVDUPLANE32q}}
	reverses = [3][3]sized{
		{{opVREV16x8d, opVREV16x8q}},
		{{opVREV32x8d, opVREV32x8q}, {opVREV32x16d, opVREV32x16q}},
		{{opVREV64x8d, opVREV64x8q}, {opVREV64x16d, opVREV64x16q}, {opVREV64x32d, opVREV64x32q}},
	}
	permutes = [...][3]sized{
		transpose: {{opVTRN8d, opVTRN8q}, {opVTRN16d, opVTRN16q}, {opVTRN32d, opVTRN32q}},
		unzip:     {{opVUZP8d, opVUZP8q}, {opVUZP16d, opVUZP16q}, {opVTRN32d, opVUZP32q}},
		zip:       {{opVZIP8d, opVZIP8q}, {opVZIP16d, opVZIP16q}, {opVTRN32d, opVZIP32q}},
	}
)

// laned is a mask with the size of its lanes.
type laned struct {
	shuffle.Mask
	lane int // log2 of the bytes
}

// widest returns the mask in the widest lanes that it keeps whole, of up to 8 bytes, or in which it repeats one.
func (m laned) widest() laned {
	for m.lane < 3 {
		wider, ok := m.Widen(2)
		if _, repeats := m.Splat(); !ok || repeats {
			break
		}
		m = laned{wider, m.lane + 1}
	}
	return m
}

// single returns the one step that does a shuffle, if there is one. m must be in its widest lanes.
func single(m *laned) step {
	s := step{lane: int8(m.lane)}
	found := func(kind stepKind, k int, operands shuffle.Operands) step {
		s.kind, s.k, s.operands = kind, int8(k), operands
		return s
	}
	start, windowed, isWindow := m.Window()
	if isWindow && start == 0 || m.First() < 0 {
		return found(keep, 0, windowed)
	}
	if from, ok := m.Splat(); ok && m.lane < 3 {
		return found(repeat, from&(m.Lanes-1), shuffle.Operands{m.SourceOf(m.First()), shuffle.None})
	}
	for group := 1; group+m.lane <= 3; group++ {
		if operands, ok := m.Reverse(1 << group); ok {
			return found(reverse, group, operands)
		}
	}
	if isWindow {
		return found(window, start<<m.lane, windowed)
	}
	for output := 0; output < 2 && m.lane < 3; output++ {
		if operands, ok := m.Transpose(output); ok {
			return found(transpose, output, operands)
		} else if operands, ok = m.Unzip(output); ok {
			return found(unzip, output, operands)
		} else if operands, ok = m.Zip(output); ok {
			return found(zip, output, operands)
		}
	}
	return s
}

// impossible is a cost that no sum of real ones reaches.
const impossible = 100

// cost counts instructions, with the copy of an operand that is overwritten in two registers.
func (s step) cost() int {
	switch {
	case s.kind == noStep:
		return impossible
	case s.kind == keep:
		return 0
	case s.overwrites() && s.operands[0] == s.operands[1]:
		return 2
	}
	return 1
}

func (s step) overwrites() bool { return s.kind >= transpose }

// build returns the step's result, as bytes. x and y have its size.
func (s step) build(g *dag.Graph, x, y dag.SDValue) dag.SDValue {
	size := g.TypeOf(x).Bits()
	t := dag.Vector(dag.I8, size)
	operand := func(i int) dag.SDValue {
		switch source := s.operands[i]; {
		case source == shuffle.None && s.kind == window:
			return g.BeneathCasts([...]dag.SDValue{x, y}[s.operands[1-i]])
		case source == shuffle.None:
			return g.Undef(t)
		default:
			return g.BeneathCasts([...]dag.SDValue{x, y}[source])
		}
	}
	switch k := int(s.k); s.kind {
	case keep:
		return g.As(t, operand(0))
	case repeat:
		half, each := operand(0), 8>>s.lane
		if size == 128 {
			half = g.Part(t.Half(), half, k/each)
		}
		return repeats[s.lane].make(g, t, half, g.Const(dag.I32, int64(k%each)))
	case reverse:
		return reverses[k+int(s.lane)-1][s.lane].make(g, t, operand(0))
	case window:
		return sized{opVEXTd, opVEXTq}.make(g, t, operand(0), operand(1), g.Const(dag.I32, int64(k)))
	}
	// The selector gives both outputs of one instruction to the nodes that differ only in that.
	return g.Instruction(dag.Instruction, t, permutes[s.kind][s.lane][size/128], int(s.k), 0, operand(0), operand(1))
}
