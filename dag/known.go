package dag

import "math/bits"

// Known is what is certain of an integer of at most 64 bits, or of each lane of a vector, unless it is poison.
// It is worked out once, when a node is made, from its operands alone. It never
// rests on a promise, since a node loses those that an equal node does not make.
type Known struct {
	Zeros, Ones uint64 // within its width
	Signs       uint8  // how many of its top bits are equal, at least 1
}

// Unknown says nothing.
var Unknown = Known{Signs: 1}

// Meet returns what holds of a value of which either k or other is known.
func (k Known) Meet(other Known) Known {
	return Known{k.Zeros & other.Zeros, k.Ones & other.Ones, min(k.Signs, other.Signs)}
}

func knownConst(t Type, k int64) Known {
	if t = t.Lane(); t > I64 {
		return Unknown
	}
	unused := -int(t) & 63
	mask := ^uint64(0) >> unused
	return Known{^uint64(k) & mask, uint64(k) & mask, uint8(bits.LeadingZeros64(uint64(k^k>>63)) - unused)}
}

func (k *Known) lowZeros() int { return bits.TrailingZeros64(^k.Zeros) }

// length returns how many low bits of a value of that width may be set.
func (k *Known) length(width int) int { return bits.Len64(^k.Zeros & LowMask(width)) }

// within returns the zeros of a value whose ones are all from bit low up to, but not at, bit high.
func within(low, high int) uint64 { return LowMask(low) | ^LowMask(max(high, 0)) }

func (g *Graph) known(n *SDNode) Known {
	if n.Type > I64 || n.Op == Load {
		return Unknown
	}
	return g.knownInt(n, int(n.Type))
}

func (g *Graph) knownInt(n *SDNode, width int) Known {
	zeros, ones, signs := g.knownParts(n, width)
	unused := -width & 63
	zeros, ones = zeros<<unused, ones<<unused
	top := bits.LeadingZeros64(min(^zeros, ^ones))
	return Known{zeros >> unused, ones >> unused, uint8(min(max(signs, top, 1), width))}
}

// knownParts may return bits past the width, and too few signs.
func (g *Graph) knownParts(n *SDNode, width int) (zeros, ones uint64, signs int) {
	x, y := &g.Nodes[n.Args[0]], &g.Nodes[n.Args[1]]
	least := int(min(x.Signs, y.Signs))
	switch n.Op {
	case Add:
		high := max(x.length(width), y.length(width))
		if ^(x.Zeros|y.Zeros)&LowMask(width) == 0 {
			return x.Zeros & y.Zeros, x.Ones | y.Ones, 0
		}
		return within(min(x.lowZeros(), y.lowZeros()), high+1), 0, least - 1
	case Sub:
		zeros = LowMask(min(x.lowZeros(), y.lowZeros()))
		if x.Ones >= ^y.Zeros&LowMask(width) {
			zeros |= within(0, x.length(width))
		}
		if x.Op == Const && x.Imm == 0 {
			return zeros, 0, max(width-y.length(width), least-1)
		}
		return zeros, 0, least - 1
	case Mul:
		return within(x.lowZeros()+y.lowZeros(), x.length(width)+y.length(width)), 0, int(x.Signs) + int(y.Signs) - width - 1
	case MulHU:
		return within(0, x.length(width)+y.length(width)-width), 0, 0
	case UDiv:
		return within(0, x.length(width)-max(bits.Len64(y.Ones)-1, 0)), 0, 0
	case URem, UMin:
		return within(0, min(x.length(width), y.length(width))), 0, 0
	case SRem:
		return within(0, x.length(width)), 0, int(max(x.Signs, y.Signs))
	case BSwap:
		return bits.ReverseBytes64(x.Zeros) >> (64 - width), bits.ReverseBytes64(x.Ones) >> (64 - width), 0
	case Fshl:
		if k := &g.Nodes[n.Args[2]]; k.Op == Const && uint64(k.Imm) < uint64(width) {
			rest := int64(width) - k.Imm
			return x.Zeros<<k.Imm | y.Zeros>>rest, x.Ones<<k.Imm | y.Ones>>rest, 0
		}
	case And:
		return x.Zeros | y.Zeros, x.Ones & y.Ones, least
	case Or:
		return x.Zeros & y.Zeros, x.Ones | y.Ones, least
	case Xor:
		return x.Zeros&y.Zeros | x.Ones&y.Ones, x.Zeros&y.Ones | x.Ones&y.Zeros, least
	case Shl, Srl, Sra:
		return knownShift(n, x, y)
	case SMax:
		return x.Zeros&y.Zeros | (x.Zeros|y.Zeros)&(1<<(width-1)), x.Ones & y.Ones, least
	case SMin, UMax:
		return x.Zeros & y.Zeros, x.Ones & y.Ones, least
	case Select:
		k := y.Meet(g.Nodes[n.Args[2]].Known)
		return k.Zeros, k.Ones, int(k.Signs)
	case Ctlz, Cttz, Ctpop:
		return within(0, bits.Len(uint(width))), 0, 0
	case CtlzNZ, CttzNZ:
		return within(0, bits.Len(uint(width-1))), 0, 0
	case SetCC, Carry, Borrow, SBorrow, SAddO, SSubO, UMulO, SMulO, FSetCC, Holds:
		return ^uint64(1), 0, 0
	case ZExt:
		return x.Zeros | ^x.Type.Mask(), x.Ones, 0
	case SExt:
		return uint64(x.Type.Wrap(int64(x.Zeros))), uint64(x.Type.Wrap(int64(x.Ones))), int(x.Signs) + width - x.Type.laneBits()
	case AnyExt:
		return x.Zeros, x.Ones, 0
	case Trunc:
		return x.Zeros, x.Ones, int(x.Signs) + width - int(x.Type)
	case Pair:
		return x.Zeros | y.Zeros<<x.Type, x.Ones | y.Ones<<x.Type, int(y.Signs) + width - int(x.Type+y.Type)
	case ZLoad8, ZLoad16, ZLoad32:
		return within(0, n.Op.MemoryBits(n.Type)), 0, 0
	case SLoad8, SLoad16, SLoad32:
		return 0, 0, width - n.Op.MemoryBits(n.Type) + 1
	case Slot, Symbol:
		return LowMask(int(n.Imm)), 0, 0
	}
	return 0, 0, 0
}

func knownShift(n, x, y *SDNode) (zeros, ones uint64, signs int) {
	width, k := n.Type.laneBits(), uint(y.Imm)
	switch {
	case y.Op != Const && n.Op == Shl:
		return LowMask(x.lowZeros()), 0, 0
	case y.Op != Const && n.Op == Srl:
		return within(0, x.length(width)), 0, 0
	case y.Op != Const:
		return within(0, x.length(width)), 0, int(x.Signs)
	case n.Op == Shl:
		return x.Zeros<<k | LowMask(int(k)), x.Ones << k, int(x.Signs) - int(k)
	case n.Op == Srl:
		return x.Zeros>>k | ^LowMask(width-int(k)), x.Ones >> k, 0
	}
	return uint64(n.Type.Wrap(int64(x.Zeros)) >> k), uint64(n.Type.Wrap(int64(x.Ones)) >> k), int(x.Signs) + int(k)
}
