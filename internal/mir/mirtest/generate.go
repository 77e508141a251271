package mirtest

import (
	"math/rand/v2"
	"slices"

	"github.com/llc-go/llc-go/internal/cfg"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
)

// Generate returns a random function in SSA form that ends, ready for register
// allocation. The seed also chooses its size, its register pressure, and how much it calls.
func Generate(seed uint64) *mir.Func { return generate(seed, false) }

// GenerateAwkward is like Generate, and adds what only an allocator finds hard: any
// mix of roles in one instruction, reserved registers, and branches that name registers.
func GenerateAwkward(seed uint64) *mir.Func { return generate(seed, true) }

func generate(seed uint64, awkward bool) *mir.Func {
	g := generator{Builder: NewBuilder(), Rand: rand.New(rand.NewPCG(seed, 0)), awkward: awkward}
	g.reach, g.length, g.callOdds = 2+g.IntN(40), 1+g.IntN(14), 1+g.IntN(6)
	succs := g.shape(1 + g.IntN(24))
	var graph cfg.Graph
	graph.Reset(len(succs))
	for from := range succs {
		for _, to := range succs[from] {
			graph.AddEdge(int32(from), int32(to))
		}
	}
	graph.Finish()
	graph.Dominators()
	atEnd := make([][]mir.Reg, len(succs))
	for _, n := range graph.RPO() {
		g.At, g.values = mir.BlockID(n), slices.Clone(g.Args)
		if n != 0 {
			g.values = slices.Clone(atEnd[graph.IDom(n)])
		}
		g.body()
		g.exit(succs[n])
		atEnd[n] = g.values
	}
	return g.Finish()
}

type generator struct {
	*Builder
	*rand.Rand
	awkward                 bool
	reach, length, callOdds int
	values                  []mir.Reg // those that dominate this place, oldest first
	undefined               []mir.Reg // parameters that may be undefined, so that only OpKeep reads them
}

// shape makes n blocks and returns their successors. A block reaches the next
// one or a later one; an edge that leads back is the first of two.
func (g *generator) shape(n int) [][]mir.BlockID {
	succs, reached := make([][]mir.BlockID, n), make([]bool, n+1)
	for i := range n - 1 {
		add := func(to int) {
			if !slices.Contains(succs[i], mir.BlockID(to)) {
				succs[i], reached[to] = append(succs[i], mir.BlockID(to)), true
			}
		}
		ahead := func() int { return i + 1 + g.IntN(min(n-1-i, 5)) }
		count := [...]int{0, 1, 1, 2, 2, 2, 2, 5}[g.IntN(8)]
		if i > 0 && g.IntN(4) == 0 {
			add(i - g.IntN(min(i, 6)))
			count = 1
		}
		if !reached[i+1] {
			add(i + 1)
			count--
		}
		for range count {
			add(ahead())
		}
		var classes []mir.ClassID
		for range g.IntN(2) * g.IntN(2+g.reach/3) {
			classes = append(classes, [...]mir.ClassID{G64, G64, G64, G64, G32, Low, Single, Double}[g.IntN(8)])
		}
		if _, params := g.Block(classes...); len(params) > 0 && g.IntN(6) == 0 {
			g.undefined = append(g.undefined, params[0])
		}
	}
	return succs
}

// pick returns a recent value that can be read as the class.
func (g *generator) pick(class mir.ClassID) mir.Reg {
	want := g.Target.Classes[class]
	for range 12 {
		r := g.values[len(g.values)-1-g.IntN(min(len(g.values), g.reach))]
		if have := g.Target.Classes[g.ClassOf(r)]; have.Bank == want.Bank && have.Size >= want.Size {
			return r
		}
	}
	switch class {
	case Single:
		return g.Value(ToSingle, class, g.use(G32))
	case Double:
		return g.Value(ToDouble, class, g.use(G64))
	}
	return g.Args[g.IntN(len(g.Args))]
}

func (g *generator) use(class mir.ClassID) mir.Operand { return mir.UseOf(g.pick(class)) }

func (g *generator) define(op mir.Opcode, class mir.ClassID, uses ...mir.Operand) {
	g.values = append(g.values, g.Value(op, class, uses...))
}

func (g *generator) fixedDef(class mir.ClassID, at mir.Reg) mir.Operand {
	r := g.NewReg(class)
	g.values = append(g.values, r)
	return Fixed(mir.DefFixed, r, at)
}

func (g *generator) body() {
	for _, p := range g.RegsIn(g.Blocks[g.At].Params) {
		if slices.Contains(g.undefined, p) {
			g.Inst(mir.OpKeep, mir.UseOf(p))
		} else {
			g.values = append(g.values, p)
		}
	}
	for range g.IntN(g.length * (1 + g.IntN(3))) {
		if g.awkward && g.IntN(4) == 0 {
			g.awkwardInstruction()
		} else {
			g.instruction()
		}
	}
}

func (g *generator) condition() mir.Operand {
	x, y := g.use(G64), g.use(G64)
	if g.IntN(3) == 0 {
		y = mir.ImmOf(0)
	}
	g.Inst(Cmp, x, y)
	return CondOf(cond.EQ + cond.Code(g.IntN(int(cond.ULE-cond.EQ+1))))
}

func (g *generator) address() mir.Operand {
	address := mir.AddressOf(g.pick(G64), int64(g.IntN(4)))
	if g.IntN(2) == 0 {
		address.Index, address.Shift = g.pick(G64), mir.Shift(g.IntN(3))
	}
	return address
}

func (g *generator) instruction() {
	switch g.IntN(26) {
	case 0, 1:
		g.define(Const+mir.Opcode(g.IntN(2)), G64, mir.ImmOf(g.Int64N(1000)))
	case 2, 3, 4, 5:
		g.define(Add+mir.Opcode(g.IntN(2)), G64, Tied(g.pick(G64)), g.use(G64))
	case 6:
		g.define(Add32, G32, Tied(g.pick(G32)), g.use(G32))
	case 7, 8:
		g.define(Xor, [...]mir.ClassID{G64, G64, Low}[g.IntN(3)], g.use(G64), g.use(G64))
	case 9:
		g.define(Lea, G64, mir.Operand{Kind: mir.KindReg, Role: mir.UseHinted, Reg: g.pick(G64)}, g.use(G64))
	case 10:
		g.define(Mix, G64, g.use(G64), g.use(G64))
		g.Ops(&g.Insts[g.Blocks[g.At].Last])[0].Role = mir.DefEarly
	case 11:
		g.define(Shl, G64, Tied(g.pick(G64)), Fixed(mir.UseFixed, g.pick(G32), R0+1))
	case 12:
		x, y := g.pick(G64), g.use(G64)
		g.Inst(Div, g.fixedDef(G64, R0), g.fixedDef(G64, R0+2), Fixed(mir.UseFixed, x, R0), y)
	case 13:
		g.define(Extend, G64, g.use(G32))
	case 14:
		x, y := Tied(g.pick(G64)), g.use(G64)
		g.define(Select, G64, x, y, g.condition())
	case 15:
		g.define(Load, G64, g.address())
	case 16:
		g.Inst(Store, g.use(G64), g.address())
	case 17:
		g.Inst(Emit, g.use(G64))
	case 18:
		class := mir.ClassID(g.IntN(len(g.Target.Classes)))
		g.define(mir.OpCopy, class, g.use(class))
	case 19:
		g.define(AddS, Single, g.use(Single), g.use(Single))
	case 20:
		g.define(AddD, Double, g.use(Double), g.use(Double))
	case 21:
		g.define(Join, Double, g.use(Single), g.use(Single))
	case 22:
		g.define(Bits, G64, g.use(Double))
	case 23:
		g.define(mir.OpKeep, G64, Tied(g.pick(G64)))
	default:
		if g.IntN(g.callOdds) == 0 {
			g.call()
		}
	}
}

func (g *generator) call() {
	uses := []mir.Operand{mir.ImmOf(g.Int64N(100))}
	for i := range mir.Reg(g.IntN(5)) {
		uses = append(uses, Fixed(mir.UseFixed, g.pick(G64), R0+i))
	}
	for pair := range mir.Reg(g.IntN(2) * g.IntN(3)) {
		if g.IntN(2) == 0 {
			uses = append(uses, Fixed(mir.UseFixed, g.pick(Double), D0+pair))
		} else {
			uses = append(uses, Fixed(mir.UseFixed, g.pick(Single), S0+2*pair), Fixed(mir.UseFixed, g.pick(Single), S0+2*pair+1))
		}
	}
	var defs []mir.Operand
	switch g.IntN(6) {
	case 0:
		defs = append(defs, g.fixedDef(Double, D0))
	case 1:
		defs = append(defs, g.fixedDef(G64, R0), g.fixedDef(G64, R0+1), g.fixedDef(Single, S0))
	case 2:
		// A callee in a register, and a result in any. The arguments may take all of Low.
		uses[0] = mir.UseOf(g.Value(mir.OpCopy, G64, g.use(G64)))
		g.values = append(g.values, g.NewReg(G64))
		defs = append(defs, mir.DefOf(g.values[len(g.values)-1]))
	default:
		defs = append(defs, g.fixedDef(G64, R0))
	}
	g.Inst(Call, append(defs, uses...)...)
	g.Frame.HasCalls = true
}

func (g *generator) exit(succs []mir.BlockID) {
	args := make([][]mir.Reg, len(succs))
	for i, to := range succs {
		for _, p := range g.RegsIn(g.Blocks[to].Params) {
			arg := g.pick(g.ClassOf(p))
			if slices.Contains(g.undefined, p) && g.IntN(2) == 0 {
				arg = mir.NoReg
			}
			args[i] = append(args[i], arg)
		}
	}
	probs := []float32{1, 1, 1, 1, 1, 1}
	switch {
	case len(succs) == 0:
		for range g.reach / 2 {
			g.Inst(Emit, g.use(G64))
		}
		g.Return(g.pick(G64))
	case succs[0] <= g.At:
		g.Inst(Tick)
		g.Inst(Branch, CondOf(cond.NE))
		probs[0] = 7
	case len(succs) == 2:
		if g.awkward && g.IntN(2) == 0 {
			g.compareAndBranch()
		} else {
			g.Inst(Branch, g.condition())
		}
		probs[g.IntN(2)] = [...]float32{1, 2, 100}[g.IntN(3)]
	case len(succs) > 2:
		g.Switch(g.pick(G64), len(succs))
	}
	var total float32
	for i := range succs {
		total += probs[i]
	}
	for i, to := range succs {
		g.Edge(to, probs[i]/total, args[i]...)
	}
}
