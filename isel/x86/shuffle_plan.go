package x86

import (
	"cmp"
	"math"
	"sync"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/shuffle"
)

// A shuffle is lowered by trying several plans, and making nodes of the cheapest. A step that the
// processor lacks is impossible, as is all that uses it, so a strategy need not ask about features.

// value is the result of a step.
type value int32

const (
	impossible value = 0
	absent     value = 1 // an operand that an instruction does not have
	noImm            = -1
)

type stepKind uint8

const (
	given stepKind = iota // node
	undefined
	constant
	instruction
	lowHalf  // of x
	highHalf // of x
	joined   // x below y
)

type step struct {
	kind    stepKind
	size    uint8 // in bytes
	op      mir.Opcode
	imm     int16
	cost    int16
	x, y, z value
	isLoad  bool
	rank    uint8       // of a given node, 1 + how many of those are older
	node    dag.SDValue // once it is made
	content dag.Bytes

	seen, overwritten int32 // the last weighing in which it was
}

// The costs of steps.
const (
	instructionCost = 4
	zeroCost        = 3
	literalCost     = 1 // as a memory operand
	crossingCost    = 1 // more, for an instruction that moves bytes between halves
)

type planner struct {
	*vectorUnit
	g        *dag.Graph
	floats   bool // the lanes are floats, whose instructions then spare a delay
	steps    []step
	weighing int32
	known    knownPlans
}

var planners = sync.Pool{New: func() any { return new(planner) }}

// lowerShuffle returns the instructions for the Shuffle v.
func (u *vectorUnit) lowerShuffle(g *dag.Graph, v dag.SDValue) dag.SDValue {
	n, m := *g.At(v), shuffle.WithZeros(g, v)
	if w := cmp.Or(zeroExtendedScalar(g, &n, &m), u.broadcastFromMemory(g, &n, &m)); w != 0 {
		return w
	}
	p := planners.Get().(*planner)
	defer planners.Put(p)
	p.vectorUnit, p.g, p.floats, p.steps, p.weighing = u, g, n.Type.Lane().IsFloat(), append(p.steps[:0], step{}, step{}), 0
	return g.As(n.Type, p.node(p.recall(m, p.operand(n.Args[0]), p.operand(n.Args[1])), n.Type.Lane()))
}

// zeroExtendedScalar returns the move from a general register, if that leaves all the zeros that are asked for.
func zeroExtendedScalar(g *dag.Graph, n *dag.SDNode, m *shuffle.Mask) dag.SDValue {
	x := g.At(n.Args[0])
	op := opMOVD32
	if x.Op != dag.ToVector || x.Type != dag.Vector(dag.I32, 128) && x.Type != dag.Vector(dag.I64, 128) {
		return 0
	} else if x.Type.Lane() == dag.I64 {
		op = opMOVQ64
	}
	for i := range m.Lanes {
		if from := m.At(i); from != shuffle.Any && (i < x.Type.Lane().Bits()/8 && from != i || i >= x.Type.Lane().Bits()/8 && from != shuffle.Zero) {
			return 0
		}
	}
	return g.Pure(n.Type, op, x.Args[0])
}

func (p *planner) add(s step) value {
	p.steps = append(p.steps, s)
	return value(len(p.steps) - 1)
}

func (p *planner) operand(v dag.SDValue) value {
	n := *p.g.At(v)
	if n.Op == dag.Pair && n.Uses <= 1 {
		return p.join(p.operand(n.Args[0]), p.operand(n.Args[1]))
	}
	s := step{size: uint8(n.Type.Bits() / 8), node: v, isLoad: n.Op == dag.Load, rank: 1}
	if n.Op == dag.Undef {
		s.kind = undefined
	}
	for i := range p.steps {
		if other := &p.steps[i]; other.node > v {
			other.rank++
		} else if other.node != 0 && other.node < v {
			s.rank++
		}
	}
	return p.add(s)
}

func (p *planner) undefined(size int) value { return p.add(step{kind: undefined, size: uint8(size)}) }

func (p *planner) isLoad(v value) bool { return p.steps[v].isLoad }

func (p *planner) zeros(size int) value {
	return p.add(step{kind: constant, size: uint8(size), cost: zeroCost})
}

// literal returns a constant that an instruction reads from memory.
func (p *planner) literal(size int, at func(i int) int) value {
	s := step{kind: constant, size: uint8(size), cost: literalCost}
	for i := range size {
		s.content[i] = byte(at(i))
	}
	return p.add(s)
}

// loaded is literal for an operand that must be a register.
func (p *planner) loaded(size int, at func(i int) int) value {
	v := p.literal(size, at)
	p.steps[v].cost += instructionCost
	return v
}

func (p *planner) half(v value, which int) value {
	if s := &p.steps[v]; s.kind == joined {
		return [...]value{s.x, s.y}[which]
	}
	return p.add(step{kind: lowHalf + stepKind(which), size: 16, x: v, cost: int16(which * (instructionCost + crossingCost))})
}

func (p *planner) join(low, high value) value {
	s := step{kind: joined, size: 32, x: low, y: high, cost: instructionCost + crossingCost}
	if low == impossible || high == impossible {
		return impossible
	} else if p.steps[high].kind == undefined {
		s.cost = 0
	}
	return p.add(s)
}

// sized is an instruction for 128 bits, and the same for 256. One that does not exist is 0.
type sized [2]mir.Opcode

func (p *planner) can(op mir.Opcode) bool { return op != 0 && p.table.Inst(op).Needs.MetBy(p.features) }

// do returns an instruction whose result has size bytes.
func (p *planner) do(ops sized, size int, x, y value, imm int) value {
	op := ops[size/32]
	if x == impossible || y == impossible || !p.can(op) {
		return impossible
	}
	return p.add(step{kind: instruction, size: uint8(size), op: op, x: x, y: y, imm: int16(imm), cost: instructionCost})
}

// cross is do for an instruction of 256 bits that moves bytes between halves.
func (p *planner) cross(op mir.Opcode, x, y value, imm int) value {
	v := p.do(sized{1: op}, 32, x, y, imm)
	p.steps[v].cost += crossingCost
	return v
}

// inDomain returns the form of an instruction for floats or for integers, as suits the lanes and the processor.
func (p *planner) inDomain(ints, floats sized, size int) sized {
	if p.floats && p.can(floats[size/32]) || !p.can(ints[size/32]) {
		return floats
	}
	return ints
}

func (p *planner) cost(v value) int {
	if v == impossible {
		return math.MaxInt
	}
	p.weighing++
	return p.weigh(v)
}

// weigh adds up the steps that have not been counted, and the copies that two-address instructions need.
func (p *planner) weigh(v value) int {
	s := &p.steps[v]
	if v <= absent || s.seen == p.weighing {
		return 0
	}
	s.seen = p.weighing
	cost := int(s.cost)
	if s.kind == instruction && p.table.Operands[p.table.Inst(s.op).Operands.Start+1].Role == mir.UseTied {
		if p.steps[s.x].overwritten == p.weighing {
			cost += instructionCost
		}
		p.steps[s.x].overwritten = p.weighing
	}
	return cost + p.weigh(s.x) + p.weigh(s.y) + p.weigh(s.z)
}

// cheaper returns the better of two plans, or the first if they are as good.
func (p *planner) cheaper(a, b value) value {
	if b != impossible && p.cost(b) < p.cost(a) {
		return b
	}
	return a
}

// node makes the nodes of a plan.
func (p *planner) node(v value, lane dag.Type) dag.SDValue {
	g, s := p.g, &p.steps[v]
	if v == impossible {
		panic("no plan for a shuffle")
	} else if s.node != 0 {
		return s.node
	}
	switch t := dag.Vector(lane, 8*int(s.size)); s.kind {
	case undefined:
		s.node = g.Undef(dag.Vector(dag.I8, 8*int(s.size)))
	case constant:
		s.node = g.VectorConst(t, s.content)
	case lowHalf, highHalf:
		whole, which := p.node(s.x, lane), int(s.kind-lowHalf)
		if s.node = g.Part(t, whole, which); g.At(whole).IsPlainLoad() && g.At(whole).Uses <= 1 {
			s.node = g.PartOfLoad(*g.At(whole), t, 16*which)
		}
	case joined:
		s.node = g.Node(dag.Pair, t, p.node(s.x, lane), p.node(s.y, lane), 0)
	default:
		args := make([]dag.SDValue, 0, 3)
		for _, arg := range [...]value{s.x, s.y, s.z} {
			if arg > absent {
				args = append(args, p.node(arg, lane))
			}
		}
		if s.imm != noImm {
			args = append(args, g.Const(dag.I32, int64(s.imm)))
		}
		s.node = g.Pure(t, s.op, args...)
	}
	return s.node
}
