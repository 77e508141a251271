package isel

import (
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
)

// selectParts selects the nodes that only take vectors apart and put them together, if the pieces are registers.
func (s *Selector) selectParts(v dag.SDValue) bool {
	g, n := &s.g, *s.g.At(v)
	x, size := n.Args[0], n.Type.Bits()/8
	switch isFloat := n.Type.Lane().IsFloat(); {
	case !s.target.Vectors.HasParts || !n.Type.IsVector() && (n.Op != dag.Extract || !isFloat):
		return false
	case n.Op == dag.Pair:
		s.join(v, x, n.Args[1])
	case n.Op == dag.Part:
		s.split(v, x, int(n.Imm)*size)
	case !isFloat:
		return false
	case n.Op == dag.Extract && g.TypeOf(x).Lanes() == 1, n.Op == dag.ToVector && n.Type.Lanes() == 1:
		s.add(mir.OpCopy, mir.DefOf(s.regOf(v)), mir.UseOf(s.use(x)))
	case n.Op == dag.Extract:
		s.split(v, x, int(g.At(n.Args[1]).Imm)*size)
	default:
		s.joinLanes(v, &n)
	}
	return true
}

// joinLanes selects a ToVector or an Insert of a float.
func (s *Selector) joinLanes(v dag.SDValue, n *dag.SDNode) {
	g := &s.g
	var room [dag.MaxBytes / 4]dag.SDValue
	lanes := room[:n.Type.Lanes()]
	for i := range lanes {
		switch source := g.At(n.Args[0]); {
		case n.Op == dag.ToVector && i == 0:
			lanes[i] = n.Args[0]
		case n.Op == dag.Insert && g.IsConst(n.Args[2], int64(i)):
			lanes[i] = n.Args[1]
		case n.Op == dag.ToVector || source.Op == dag.ToVector && i > 0:
			lanes[i] = g.Undef(n.Type.Lane())
		default:
			lanes[i] = g.Extract(n.Args[0], i)
		}
	}
	s.track()
	s.join(v, lanes...)
}

func (s *Selector) split(v, whole dag.SDValue, offset int) {
	part := mir.PartAt(offset, s.g.TypeOf(v).Bits()/8)
	s.add(mir.OpSplit, mir.DefOf(s.regOf(v)), mir.UseOf(s.use(whole)), mir.ImmOf(int64(part)))
}

// join selects v as the pieces, which are of one size.
func (s *Selector) join(v dag.SDValue, pieces ...dag.SDValue) {
	s.operands = append(s.operands[:0], mir.DefOf(s.regOf(v)))
	for i, piece := range pieces {
		if size := s.g.TypeOf(piece).Bits() / 8; s.g.At(piece).Op != dag.Undef {
			s.operands = append(s.operands, mir.Operand{Kind: mir.KindReg, Reg: s.use(piece), Imm: int64(mir.PartAt(i*size, size))})
		}
	}
	if len(s.operands) == 1 {
		s.add(mir.OpUndef, s.operands...)
	} else {
		s.add(mir.OpJoin, s.operands...)
	}
}
