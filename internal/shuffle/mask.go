// Package shuffle analyses the masks of shuffles, for the targets' hooks that turn them into instructions.
// It knows no target, and makes no nodes.
package shuffle

import "github.com/llc-go/llc-go/dag"

// Mask says where each lane of a result comes from: a lane of the first operand, one of
// the second counted on from there, Any or Zero. Its lanes have no particular size.
type Mask struct {
	From  [dag.MaxBytes]int8
	Lanes int // a power of two
}

// The lanes that come from neither operand.
const (
	Any  = dag.AnyByte
	Zero = -2
)

// New returns the mask whose lane i comes from from(i).
func New(lanes int, from func(i int) int) Mask {
	m := Mask{Lanes: lanes}
	for i := range lanes {
		m.From[i] = int8(from(i))
	}
	return m
}

// Unspecified returns a mask of which every lane is Any.
func Unspecified(lanes int) Mask { return New(lanes, func(int) int { return Any }) }

// Of returns the mask of the Shuffle v, in lanes of one byte. None is Zero.
func Of(g *dag.Graph, v dag.SDValue) Mask {
	m := g.MaskOf(v)
	return Mask{m.From, m.Size}
}

// WithZeros is Of, but with Zero for each byte that comes from a zero of a constant.
func WithZeros(g *dag.Graph, v dag.SDValue) Mask {
	m := Of(g, v)
	content, isConst := g.BytesOf(g.At(v).Args[1])
	if !isConst {
		return m
	}
	return m.Map(func(_, from int) int {
		if from >= m.Lanes && content[from-m.Lanes] == 0 {
			return Zero
		}
		return from
	})
}

// At returns where lane i comes from.
func (m *Mask) At(i int) int { return int(m.From[i]) }

// Map returns the mask with f(i, from) in each lane that comes from an operand.
func (m Mask) Map(f func(i, from int) int) Mask {
	for i, from := range m.From[:m.Lanes] {
		if from >= 0 {
			m.From[i] = int8(f(i, int(from)))
		}
	}
	return m
}

// All reports whether f(i, from) holds of each lane that comes from an operand.
func (m *Mask) All(f func(i, from int) bool) bool {
	for i, from := range m.From[:m.Lanes] {
		if from >= 0 && !f(i, int(from)) {
			return false
		}
	}
	return true
}

// First returns the lowest lane that comes from an operand, or -1.
func (m *Mask) First() int {
	for i, from := range m.From[:m.Lanes] {
		if from >= 0 {
			return i
		}
	}
	return -1
}

// Source is what a lane comes from.
type Source int8

// The sources.
const (
	X     Source = iota // the first operand
	Y                   // the second
	Zeros               // a vector of zeros
	None
)

// SourceOf returns what lane i comes from.
func (m *Mask) SourceOf(i int) Source {
	switch from := m.At(i); {
	case from == Any:
		return None
	case from == Zero:
		return Zeros
	case from < m.Lanes:
		return X
	}
	return Y
}

// Uses reports whether any lane comes from s.
func (m *Mask) Uses(s Source) bool {
	for i := range m.Lanes {
		if m.SourceOf(i) == s {
			return true
		}
	}
	return false
}

// Only returns the mask of one operand's share, for that operand alone. The other's lanes become rest, which is Any or Zero.
func (m Mask) Only(s Source, rest int) Mask {
	return m.Map(func(_, from int) int {
		if from >= m.Lanes != (s == Y) {
			return rest
		}
		return from & (m.Lanes - 1)
	})
}

// WithoutZeros returns the mask with Any for each Zero.
func (m Mask) WithoutZeros() Mask {
	for i, from := range m.From[:m.Lanes] {
		m.From[i] = max(from, Any)
	}
	return m
}

// Widen returns the mask in lanes that are factor times as wide, if it keeps those whole. factor is a power of two.
func (m Mask) Widen(factor int) (Mask, bool) {
	for ; factor > 1; factor /= 2 {
		m.Lanes /= 2
		for i := range m.Lanes {
			switch low, high := m.From[2*i], m.From[2*i+1]; {
			case low < 0 && high < 0:
				m.From[i] = min(low, high)
			case low == Any && high&1 == 1, low >= 0 && low&1 == 0 && (high == Any || high == low+1):
				m.From[i] = max(low, high) / 2
			default:
				return m, false
			}
		}
	}
	return m, true
}

// Split is the reverse of Widen.
func (m *Mask) Split(factor int) Mask {
	split := Mask{Lanes: m.Lanes * factor}
	for i, from := range m.From[:m.Lanes] {
		for j := range factor {
			if split.From[i*factor+j] = from; from >= 0 {
				split.From[i*factor+j] = from*int8(factor) + int8(j)
			}
		}
	}
	return split
}

// StaysIn reports whether each lane comes from its own group of that many lanes, in either operand.
func (m *Mask) StaysIn(group int) bool {
	return m.All(func(i, from int) bool { return (from^i)&(m.Lanes-group) == 0 })
}

// Repeated returns the mask of one group of lanes, if each group does the same within itself.
func (m *Mask) Repeated(group int) (Mask, bool) {
	if group == m.Lanes {
		return *m, true
	}
	one := Unspecified(group)
	for i, from := range m.From[:m.Lanes] {
		if from >= 0 {
			from = from&int8(group-1) + int8(m.SourceOf(i))*int8(group)
		}
		if old := &one.From[i&(group-1)]; *old == Any {
			*old = from
		} else if from != Any && from != *old {
			return one, false
		}
	}
	return one, m.StaysIn(group)
}
