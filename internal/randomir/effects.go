package randomir

import (
	"fmt"
	"strings"
)

// scratch returns an address in the first half of the scratch area. Many are near each other, so that accesses overlap.
func (g *generator) scratch() string {
	address := g.emit("getelementptr i8, ptr %%out, i32 %d", g.IntN(12))
	if g.oneIn(2) {
		return address
	}
	t := valueType{bits: 8 << g.IntN(4)}
	index := g.emit("and %s %s, 7", t, g.operand(t))
	return g.emit("getelementptr [%d x i8], ptr %s, %s %s", pick(g, []int{1, 2, 3, 4, 8, 12}), address, t, index)
}

func (g *generator) access() {
	t := g.integer(0)
	switch size := g.IntN(70) >> g.IntN(3); g.IntN(9) {
	case 0, 1, 2:
		g.offer(t, g.load(t, g.scratch(), 1))
	case 3, 4:
		g.store(t, g.operand(t), g.scratch(), 1)
	case 5, 6:
		address := g.scratch()
		old := g.load(t, address, 1)
		g.store(t, g.emit("%s %s %s, %s", pick(g, []string{"add", "sub", "and", "or", "xor"}), t, old, g.operand(t)), address, 1)
	case 7:
		g.line("  call void @llvm.memmove(ptr %s, ptr %s, i32 %d, i1 false)", g.scratch(), g.scratch(), size)
	default:
		g.line("  call void @llvm.memset(ptr %s, i8 %s, i32 %d, i1 false)", g.scratch(), g.operand(valueType{bits: 8}), size)
	}
}

// call passes many values to a new function, which returns some of them.
func (g *generator) call() {
	var types []valueType
	var params, args []string
	for i := range 1 + g.IntN(14) {
		t, extension := g.scalar(), ""
		if t.bits < 32 {
			extension = pick(g, []string{"", " zeroext", " signext"})
		}
		types = append(types, t)
		params = append(params, fmt.Sprintf("%s%s %%p%d", t, extension, i))
		args = append(args, fmt.Sprintf("%s%s %s", t, extension, g.operand(t)))
	}
	first, second, name := g.IntN(len(types)), g.IntN(len(types)), g.name("@callee")
	pair, convention := fmt.Sprintf("{ %s, %s }", types[first], types[second]), pick(g, []string{"ccc", "fastcc"})
	g.callees = append(g.callees,
		fmt.Sprintf("define internal %s %s %s(%s) {", convention, pair, name, strings.Join(params, ", ")),
		fmt.Sprintf("  %%a = insertvalue %s poison, %s %%p%d, 0", pair, types[first], first),
		fmt.Sprintf("  %%b = insertvalue %s %%a, %s %%p%d, 1", pair, types[second], second),
		fmt.Sprintf("  ret %s %%b\n}", pair))
	result := g.emit("call %s %s %s(%s)", convention, pair, name, strings.Join(args, ", "))
	g.offer(types[first], g.emit("extractvalue %s %s, 0", pair, result))
	g.offer(types[second], g.emit("extractvalue %s %s, 1", pair, result))
}

func (g *generator) label(name string) {
	g.block = name
	g.line("%s:", name)
}

// phi is one that is still gathering its inputs.
type phi struct {
	valueType
	inputs []string
}

func (p phi) String() string {
	return fmt.Sprintf("phi %s %s", p.valueType, strings.Join(p.inputs, ", "))
}

func (g *generator) newPhis() []phi {
	phis := make([]phi, 1+g.IntN(4))
	for i := range phis {
		phis[i].valueType = g.variables()[pick(g, []byte("TTTFB"))]
	}
	return phis
}

// feed gives each phi an input from the current block.
func (g *generator) feed(phis []phi) {
	for i := range phis {
		phis[i].inputs = append(phis[i].inputs, fmt.Sprintf("[ %s, %%%s ]", g.operand(phis[i].valueType), g.block))
	}
}

// branch makes an if, with or without an else, or a switch.
func (g *generator) branch(depth int) {
	phis, join, arms := g.newPhis(), g.name("join"), []string{g.name("arm"), g.name("arm")}
	switch g.IntN(3) {
	case 0:
		g.feed(phis)
		arms = arms[:1]
		g.line("  br i1 %s, label %%%s, label %%%s", g.operand(i1), arms[0], join)
	case 1:
		g.line("  br i1 %s, label %%%s, label %%%s", g.operand(i1), arms[0], arms[1])
	default:
		arms = g.switchOf(arms)
	}
	for _, arm := range arms {
		g.label(arm)
		g.scope(func() {
			g.statements(g.IntN(4), depth)
			g.feed(phis)
		})
		g.line("  br label %%%s", join)
	}
	g.label(join)
	for _, p := range phis {
		g.offer(p.valueType, g.emit("%s", p))
	}
}

// switchOf ends the block with a switch, and returns its targets. The key is kept near the cases.
func (g *generator) switchOf(arms []string) []string {
	t, low := valueType{bits: pick(g, []int{8, 16, 32, 33, 64})}, g.IntN(60)-30
	key := g.emit("add %s %s, %d", t, g.emit("and %s %s, %d", t, g.operand(t), 16<<g.IntN(3)-1), low)
	for range g.IntN(4) {
		arms = append(arms, g.name("arm"))
	}
	cases, k, gap := "", low, 1+g.IntN(4)
	for i := range len(arms) + g.IntN(10) {
		arm := pick(g, arms)
		if i < len(arms) {
			arm = arms[i]
		}
		k += 1 + g.IntN(gap)
		cases += fmt.Sprintf(" %s %d, label %%%s", t, k, arm)
	}
	g.line("  switch %s %s, label %%%s [%s ]", t, key, arms[0], cases)
	return arms
}

func (g *generator) loop(depth int) {
	phis, header, exit := g.newPhis(), g.name("loop"), g.name("exit")
	g.feed(phis)
	counter := phi{i32, []string{fmt.Sprintf("[ %s, %%%s ]", g.emit("and i32 %s, 3", g.operand(i32)), g.block)}}
	g.line("  br label %%%s", header)
	g.label(header)
	start, left := len(g.lines), g.emit("")
	g.offer(i32, left)
	for _, p := range phis {
		g.offer(p.valueType, g.emit(""))
	}
	g.statements(1+g.IntN(8), depth)
	g.feed(phis)
	counter.inputs = append(counter.inputs, fmt.Sprintf("[ %s, %%%s ]", g.emit("add i32 %s, -1", left), g.block))
	for i, p := range append([]phi{counter}, phis...) {
		g.lines[start+i] += p.String()
	}
	g.line("  br i1 %s, label %%%s, label %%%s", g.emit("icmp ne i32 %s, 0", left), header, exit)
	g.label(exit)
}
