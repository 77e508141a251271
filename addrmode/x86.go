package addrmode

import (
	"math/bits"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

const (
	x86Depth = 5

	// x86RefOffset bounds the offset from a symbol or a slot. The small code model keeps
	// symbols 16 MiB below 2 GiB, and a frame is smaller still.
	x86RefOffset = 1 << 24
)

// X86 returns v as base + index * 1, 2, 4 or 8 + a displacement of 32 bits, which may include a symbol.
// A frame slot takes the place of the base. With pic, a symbol is relative to RIP and allows no register.
// It never fails: at worst, v is the base.
func X86(g *dag.Graph, v dag.SDValue, pic bool) Operand {
	m := x86Matcher{g: g, pic: pic, Operand: Operand{Kind: mir.KindAddress}}
	m.add(v, x86Depth)
	if m.Index != 0 && m.Shift <= 1 && m.baseIsFree() {
		// Without a base, the displacement would take four bytes.
		if m.Base = m.Index; m.Shift == 0 {
			m.Index = 0
		}
		m.Shift = 0
	}
	return m.Operand
}

type x86Matcher struct {
	Operand
	g   *dag.Graph
	pic bool
}

func (m *x86Matcher) isRelative() bool  { return m.pic && m.Ref != 0 && m.Ref.Kind() != mir.RefSlot }
func (m *x86Matcher) indexIsFree() bool { return m.Index == 0 && !m.isRelative() }
func (m *x86Matcher) baseIsFree() bool {
	return m.Base == 0 && m.Ref.Kind() != mir.RefSlot && !m.isRelative()
}

// displace adds k * scale to the displacement, if that fits.
func (m *x86Matcher) displace(k, scale int64, t dag.Type) bool {
	sum := t.Wrap(m.Offset + k*scale)
	if sum != int64(int32(sum)) || m.Ref != 0 && max(sum, -sum) >= x86RefOffset {
		return false
	}
	m.Offset = sum
	return true
}

// add makes v one more term of the address. If it cannot, it changes nothing.
func (m *x86Matcher) add(v dag.SDValue, depth int) bool {
	n := m.g.At(v)
	k, byConst := m.g.ConstOf(n.Args[1])
	switch {
	case n.Op == dag.Const && m.displace(n.Imm, 1, n.Type):
		return true
	case n.Op == dag.Slot && (m.Base == 0 || m.Index == 0), n.Op == dag.Symbol && (!m.pic || m.Base == 0 && m.Index == 0):
		if m.Ref == 0 && max(m.Offset, -m.Offset) < x86RefOffset {
			if m.Ref = n.Ref; n.Op == dag.Slot && m.Base != 0 {
				m.Base, m.Index = 0, m.Base
			}
			return true
		}
	case n.Op == dag.Shl && byConst && k <= 3 && m.indexIsFree():
		m.Index, m.Shift = m.scaled(n.Args[0], 1<<k), mir.Shift(k)
		return true
	case n.Op == dag.Mul && byConst && (k == 3 || k == 5 || k == 9) && m.indexIsFree() && m.baseIsFree():
		m.Base = m.scaled(n.Args[0], k)
		m.Index, m.Shift = m.Base, mir.Shift(bits.TrailingZeros64(uint64(k-1)))
		return true
	case depth > 0 && isSum(m.g, n) && m.addSum(n, depth):
		return true
	}
	return m.addRegister(v)
}

func (m *x86Matcher) addSum(n *dag.SDNode, depth int) bool {
	x, y, before := n.Args[0], n.Args[1], m.Operand
	if m.add(x, depth-1) && m.add(y, depth-1) {
		return true
	}
	if m.Operand = before; m.add(y, depth-1) && m.add(x, depth-1) {
		return true
	}
	if m.Operand = before; m.addRegister(x) && m.addRegister(y) {
		return true
	}
	m.Operand = before
	return false
}

func (m *x86Matcher) addRegister(v dag.SDValue) bool {
	switch {
	case m.baseIsFree():
		m.Base = v
	case m.indexIsFree():
		m.Index = v
	default:
		return false
	}
	return true
}

// scaled moves a constant that is added to v into the displacement, and returns what is left.
func (m *x86Matcher) scaled(v dag.SDValue, scale int64) dag.SDValue {
	if rest, k := splitOffset(m.g, v); m.displace(k, scale, m.g.TypeOf(v)) {
		return rest
	}
	return v
}
