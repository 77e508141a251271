// Package randomir writes random functions of LLVM IR whose results are fully defined, for differential tests.
//
// Each is void (ptr in, ptr out). The input is 256 bytes, then 64 floats, then 64 doubles, none
// a signalling NaN. The output starts with Scratch bytes that the function loads and stores at
// will, and goes on with a Slot for each value that it shows.
package randomir

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// The sizes of the output's parts, in bytes.
const (
	Scratch = 256
	Slot    = 32
)

// Module returns count functions named prefix and a number, and the most bytes that one of them writes.
// The array of their addresses is named prefix alone. Nothing but the names depends on prefix.
func Module(seed uint64, prefix string, count int) (text []byte, outputSize int) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), turns: map[string]int{}}
	var table []string
	for i := range count {
		name := fmt.Sprintf("@%s%d", prefix, i)
		g.function(name)
		table, outputSize = append(table, "ptr "+name), max(outputSize, g.written)
	}
	g.line("@%s = constant [%d x ptr] [%s]", prefix, count, strings.Join(table, ", "))
	return []byte(strings.Join(slices.Concat(g.lines, g.callees), "\n") + "\n"), outputSize
}

type generator struct {
	*rand.Rand
	lines, callees []string
	names          int
	rares          int
	turns          map[string]int // how often each choice of a rare operation was made

	block   string
	values  []value // that dominate the next instruction
	favored []int   // widths that the function mostly keeps to, so that its values feed each other
	written int
}

type value struct {
	name string
	valueType
	used bool
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) line(format string, args ...any) {
	g.lines = append(g.lines, fmt.Sprintf(format, args...))
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) emit(format string, args ...any) string {
	name := g.name("%v")
	g.line("  %s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) offer(t valueType, name string) {
	g.values = append(g.values, value{name, t, false})
}

func (g *generator) function(name string) {
	g.values, g.written, g.favored = nil, Scratch, []int{32, pick(g, scalarWidths), pick(g, scalarWidths)}
	g.line("define void %s(ptr %%in, ptr %%out) {", name)
	g.label("entry")
	g.scope(func() { g.statements(10+g.IntN(30), 2) })
	g.line("  ret void\n}")
}

func (g *generator) integer(lanes int) valueType {
	switch {
	case lanes > 0:
		return valueType{bits: pick(g, laneWidths), lanes: lanes}
	case g.oneIn(5):
		return valueType{bits: pick(g, scalarWidths)}
	}
	return valueType{bits: pick(g, g.favored)}
}

func (g *generator) float(lanes int) valueType { return valueType{32 << g.IntN(2), true, lanes} }

func (g *generator) scalar() valueType {
	if g.oneIn(4) {
		return g.float(0)
	}
	return g.integer(0)
}

// operand returns a value of a type: most often a recent one.
func (g *generator) operand(t valueType) string {
	if g.oneIn(5) {
		return g.constant(t)
	}
	for i := len(g.values) - 1; i >= 0; i-- {
		if v := &g.values[i]; v.valueType == t && (!v.used && !g.oneIn(4) || g.oneIn(4)) {
			v.used = true
			return v.name
		}
	}
	if t.scalar() == i1 && !g.oneIn(4) {
		from := g.integer(t.lanes)
		return g.emit("icmp %s %s %s, %s", pick(g, strings.Split(strings.Trim(intTest, "[]"), "|")), from, g.input(from), g.operand(from))
	}
	return g.input(t)
}

// input loads a value from the input.
func (g *generator) input(t valueType) string {
	offset := g.IntN(24) * 8
	if t.float {
		offset = (64 + g.IntN(60)) * 4
		if t.bits == 64 {
			offset *= 2
		}
	}
	name := g.load(t, g.emit("getelementptr i8, ptr %%in, i32 %d", offset), 4)
	g.values = append(g.values, value{name, t, true})
	return name
}

func (g *generator) load(t valueType, address string, align int) string {
	name := g.emit("load %s, ptr %s, align %d", t.stored(), address, align)
	if t != t.stored() {
		return g.emit("trunc %s %s to %s", t.stored(), name, t)
	}
	return name
}

func (g *generator) store(t valueType, name, address string, align int) {
	if t.float {
		isNaN := g.emit("fcmp uno %s %s, %[2]s", t, name)
		name = g.emit("select %s %s, %s %s, %[3]s %[5]s", valueType{bits: 1, lanes: t.lanes}, isNaN, t, t.splat("12345.0"), name)
	} else if t != t.stored() {
		name = g.emit("%s %s %s to %s", pick(g, []string{"zext", "sext"}), t, name, t.stored())
	}
	g.line("  store %s %s, ptr %s, align %d", t.stored(), name, address, align)
}

// scope shows the values that body left unused, and some others, and then forgets them all.
func (g *generator) scope(body func()) {
	outer := len(g.values)
	body()
	for _, v := range g.values[outer:] {
		if !v.used || g.oneIn(5) {
			g.store(v.valueType, v.name, g.emit("getelementptr i8, ptr %%out, i32 %d", g.written), 8)
			g.written += Slot
		}
	}
	g.values = g.values[:outer]
}

func (g *generator) statements(n, depth int) {
	for range n {
		switch roll := g.IntN(100); {
		case roll < 55:
			g.operation(pick(g, common), func(choices []string) string { return pick(g, choices) })
		case roll < 78:
			g.rareOperation()
		case roll < 90 || depth == 0:
			g.access()
		case roll < 93:
			g.call()
		case roll < 98:
			g.branch(depth - 1)
		default:
			g.loop(depth - 1)
		}
	}
}

// rareOperation takes the rare operations, and the choices in each, in turn, so that a module has them all.
func (g *generator) rareOperation() {
	op := rare[g.rares%len(rare)]
	g.rares++
	g.operation(op, func(choices []string) string {
		key := op.text + strings.Join(choices, "")
		g.turns[key]++
		return choices[g.turns[key]%len(choices)]
	})
}

func (g *generator) variables() variables {
	lanes := 0
	if g.oneIn(10) {
		lanes = pick(g, laneCounts)
	}
	t, f := g.integer(lanes), g.float(lanes)
	return variables{
		'T': t, 'U': g.integer(lanes), 'F': f, 'G': g.float(lanes), 'B': {bits: 1, lanes: lanes},
		'S': t.scalar(), 'L': f.scalar(), 'I': {bits: f.bits, lanes: lanes}, 'W': i32,
	}
}

var (
	choicePattern = regexp.MustCompile(`\[[^]]*]`)
	holePattern   = regexp.MustCompile(`\$\w|%\w\b|\(\w:[^)]+\)`)
)

func (g *generator) operation(op operation, choose func([]string) string) {
	v := g.variables()
	for op.needs != nil && !op.needs(v) {
		v = g.variables()
	}
	text := choicePattern.ReplaceAllStringFunc(op.text, func(list string) string {
		return choose(strings.Split(list[1:len(list)-1], "|"))
	})
	suffix := g.name(".")
	text = holePattern.ReplaceAllStringFunc(text, func(hole string) string {
		t := v[hole[1]&^('a'-'A')]
		switch {
		case hole[0] == '%':
			return hole + suffix
		case hole == "$v":
			return g.input(v['F'])
		case hole[0] == '$' && hole[1] >= 'a':
			return g.operand(t)
		case hole[0] == '$':
			return t.String()
		case hole[3] == '<':
			return t.splat(g.IntN(t.bits))
		case hole[3] == 'w':
			return t.splat(t.bits)
		}
		return t.splat(hole[3 : len(hole)-1])
	})
	instructions := strings.Split(text, "; ")
	for _, in := range instructions[:len(instructions)-1] {
		g.line("  %s", in)
	}
	g.offer(v[op.result], g.emit("%s", instructions[len(instructions)-1]))
}
