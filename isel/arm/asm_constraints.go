package arm

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/asm/constraint"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/isel"
)

// constraints gives the meanings of constraints on a processor.
type constraints struct {
	instructionSet
	machine  *mir.Target
	mclass   bool
	reserved mir.Units
}

func (s instructionSet) constraints(t *isel.Target, mclass bool, reserved mir.Units) constraint.Set {
	c := constraints{s, &t.Machine, mclass, reserved}
	return constraint.Set{Code: c.code, Clobber: clobbered, NamedRegister: c.namedRegister}
}

// floatRegister returns the type of the VFP register for a value, and the letter of its name.
func floatRegister(t dag.Type) (dag.Type, string) {
	switch {
	case t.IsVector() && t.Bits() > 64:
		return t, "q"
	case t.IsVector():
		return t, "d"
	case t.Bits() > 32:
		return dag.F64, "d"
	}
	return dag.F32, "s"
}

// floatsBelow returns the meaning of a VFP register that lies within the first so many doubles.
func (c constraints) floatsBelow(t dag.Type, doubles int) (m constraint.Meaning) {
	var letter string
	m.Register, letter = floatRegister(t)
	for r, info := range c.machine.Regs {
		if _, ok := numbered(info.Name, letter, 8*doubles/(m.Register.Bits()/8)); ok {
			m.Choices = append(m.Choices, []mir.Reg{mir.Reg(r)})
		}
	}
	return m
}

func (c constraints) explicit(name string, t dag.Type) (m constraint.Meaning, ok bool) {
	if test, isFlag := strings.CutPrefix(name, "@cc"); isFlag {
		when, n := conditionAt(test)
		m.Register, m.Test = dag.I32, "mov $0, #0; it "+test+"; mov"+test+" $0, #1"
		return m, n == len(test) && when != cond.Always
	}
	if r := coreNamed(name); r != mir.NoReg && unit(r)&c.reserved != 0 {
		return constraint.Meaning{Register: dag.I32, Reserved: r}, r != pc
	} else if r != mir.NoReg {
		return constraint.Meaning{Register: dag.I32, Choices: [][]mir.Reg{{r, r + 1}}}, t.Bits() <= 32 || r < r12
	}
	var letter string
	m.Register, letter = floatRegister(t)
	r := slices.IndexFunc(c.machine.Regs, func(r mir.RegInfo) bool { return r.Name == name })
	if !strings.HasPrefix(name, letter) { // front ends name the unused results of a call in any size
		m.Register = map[string]dag.Type{"s": dag.F32, "d": dag.F64}[name[:min(1, len(name))]]
	}
	m.Choices = constraint.One(mir.Reg(r))
	return m, r > 0 && m.Register != 0
}

func (c constraints) code(code string, t dag.Type) (m constraint.Meaning, ok bool) {
	if name, isExplicit := constraint.Explicit(code); isExplicit {
		return c.explicit(name, t)
	}
	switch m.Register = dag.I32; code {
	case "r", "l":
		if t.Bits() > 32 { // LDRD and LDREXD need an even register and the next
			m.Choices = [][]mir.Reg{{r0, r0 + 1}, {r0 + 2, r0 + 3}, {r4, r4 + 1}, {r4 + 2, r4 + 3}}
		} else if code == "l" && c.thumb {
			m.Choices = constraint.One(appendRun(nil, r0, r8)...)
		}
	case "h":
		m.Choices = constraint.One(r12, lr, r8, r9+1)
	case "Te":
		m.Choices = constraint.One(r0, r0+2, r12, lr, r4, r4+2, r8)
	case "To":
		m.Choices = constraint.One(r0+1, r0+3, r4+1, r4+3)
	case "w":
		m.Register, _ = floatRegister(t)
	case "t":
		if m = c.floatsBelow(t, 16); m.Register == dag.F32 {
			m.Choices = nil
		}
	case "x":
		m = c.floatsBelow(t, 8)
	case "I":
		m = constraint.Signed(c.isImmediate)
	case "K":
		m = constraint.Signed(func(k int64) bool { return c.isImmediate(^k) })
	case "L":
		m = constraint.Signed(func(k int64) bool { return c.isImmediate(-k) })
	case "M":
		m = constraint.Signed(func(k int64) bool { return uint64(k) <= 32 || bits.OnesCount32(uint32(k)) == 1 })
	case "J":
		m = constraint.Range(-4095, 4095)
	case "j":
		m = constraint.Range(0, 0xffff)
	case "Q", "Um", "Un", "Uq", "Us", "Ut", "Uv", "Uy":
		m = constraint.Meaning{Memory: true}
	default:
		return constraint.Common(code)
	}
	return m, true
}

// clobbered returns the smallest registers that make up one.
func clobbered(name string) []mir.Reg {
	if r := coreNamed(name); r != mir.NoReg && r != sp && r != pc {
		return []mir.Reg{r}
	}
	for letter, words := range map[string]int{"s": 1, "d": 2, "q": 4} {
		if n, ok := numbered(name, letter, min(32, 64/words)); ok && n*words < 32 {
			return appendRun(nil, s0+mir.Reg(n*words), s0+mir.Reg((n+1)*words))
		} else if ok {
			return appendRun(nil, d0+mir.Reg(n*words/2), d0+mir.Reg((n+1)*words/2))
		}
	}
	return nil
}

// namedRegister serves core and system registers, and those of coprocessors as ACLE spells them: "cp15:0:c13:c0:3".
func (c constraints) namedRegister(name string, write bool) string {
	name = strings.ToLower(name)
	pick := func(read, written string) string { return map[bool]string{false: read, true: written}[write] }
	bank := map[bool]string{false: "status", true: "special"}[c.mclass]
	_, isStatus := systemRegister(name, bank)
	_, isControl := systemRegister(name, "control")
	switch f := strings.Split(strings.TrimPrefix(name, "c"), ":"); {
	case coreNamed(name) != mir.NoReg:
		return pick("mov $0, "+name, "mov "+name+", $0")
	case isStatus:
		return pick("mrs $0, "+name, "msr "+name+", $0")
	case isControl:
		return pick("vmrs $0, "+name, "vmsr "+name+", $0")
	case len(f) == 5:
		return pick("mrc ", "mcr ") + strings.Join(slices.Insert(f, 2, "$0"), ", ")
	case len(f) == 3:
		return pick("mrrc ", "mcrr ") + strings.Join(slices.Insert(f, 2, "${0:Q}", "${0:R}"), ", ")
	}
	return ""
}

func printForTemplate(text []byte, op *asm.Operand, regs []mir.RegInfo) ([]byte, bool) {
	first, modifier := &op.Parts[0], op.Modifier
	name := regs[first.Reg].Name
	switch {
	case op.IsImmediate() && (modifier == "B" || modifier == "L"):
		return strconv.AppendInt(text, map[string]int64{"B": ^first.Imm, "L": first.Imm & 0xffff}[modifier], 10), op.Symbol == ""
	case op.IsImmediate() && modifier == "a":
		return op.AppendValue(text), true
	case op.IsImmediate():
		if op.Symbol == "" {
			text = append(text, '#')
		}
		return op.AppendValue(text), modifier == ""
	case first.Kind == mir.KindAddress && modifier == "m":
	case first.Kind == mir.KindAddress || modifier == "a":
		return append(text, "["+name+"]"...), modifier == "" || modifier == "a" || modifier == "A"
	case modifier == "R" || modifier == "H":
		return append(text, regs[op.Parts[len(op.Parts)-1].Reg].Name...), len(op.Parts) == 2
	case modifier == "M":
		var names []string
		for _, part := range op.Parts {
			names = append(names, regs[part.Reg].Name)
		}
		name = "{" + strings.Join(names, ", ") + "}"
	case modifier == "e" || modifier == "f":
		n, ok := numbered(name, "q", 16)
		return append(text, registers[d0+mir.Reg(2*n)+mir.Reg(flag(modifier == "f"))].Name...), ok
	case modifier == "y":
		n, ok := numbered(name, "s", 32)
		return append(text, registers[d0+mir.Reg(n/2)].Name+"["+strconv.Itoa(n%2)+"]"...), ok
	case !slices.Contains([]string{"", "Q", "P", "q"}, modifier):
		return text, false
	}
	return append(text, name...), true
}
