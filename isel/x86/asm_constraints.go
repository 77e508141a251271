package x86

import (
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/addrmode"
	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/asm/constraint"
	"github.com/llc-go/llc-go/internal/mir"
)

func constraints(pic bool) constraint.Set {
	return constraint.Set{
		Code: meaningOf, Clobber: clobbered, NamedRegister: moveNamed,
		Address: func(g *dag.Graph, v dag.SDValue) addrmode.Operand { return addrmode.X86(g, v, pic) },
	}
}

// registerTypes returns those of a general register and of an SSE one that hold a value.
func registerTypes(t dag.Type) (general, sse dag.Type) {
	switch {
	case t.IsVector():
		return dag.I64, t
	case t.Bits() > 32:
		return dag.I64, dag.F64
	}
	return dag.I32, dag.F32
}

func explicit(name string, t dag.Type) (m constraint.Meaning, ok bool) {
	general, sse := registerTypes(t)
	if test, isFlag := strings.CutPrefix(name, "@cc"); isFlag {
		_, n := conditionAt(test)
		return constraint.Meaning{Register: general, Test: "set" + test + " ${0:b}"}, n > 0 && n == len(test)
	}
	if depth := stackDepth(name); depth >= 0 {
		return constraint.Meaning{Stack: depth + 1}, true
	}
	r := namedRegisters()[strings.Replace(name, "zmm", "xmm", 1)]
	if r.reg == rsp {
		return constraint.Meaning{Register: dag.I64, Reserved: rsp}, len(r.modifier) == 1
	}
	if m.Register, m.Choices = general, constraint.One(r.reg); r.reg >= xmm0 {
		m.Register = sse
	}
	return m, len(r.modifier) == 1 && r.modifier != "h"
}

func meaningOf(code string, t dag.Type) (m constraint.Meaning, ok bool) {
	if name, isExplicit := constraint.Explicit(code); isExplicit {
		return explicit(name, t)
	}
	general, sse := registerTypes(t)
	switch m.Register = general; code {
	case "r", "q", "l":
	case "a", "c", "d", "b", "S", "D":
		m.Choices = constraint.One(rax + mir.Reg(strings.Index("acdb  SD", code)))
	case "Q":
		m.Choices = constraint.One(rax, rcx, rdx, rbx)
	case "R":
		m.Choices = constraint.One(rax, rcx, rdx, rsi, rdi, rbx)
	case "A":
		m.Choices = [][]mir.Reg{{rax, rdx}}
	case "x", "v", "Yi", "Yt", "Y2":
		m.Register = sse
	case "Yz":
		m.Register, m.Choices = sse, constraint.One(xmm0)
	case "t", "u":
		m = constraint.Meaning{Stack: 1 + strings.Index("tu", code)}
	case "f":
		m = constraint.Meaning{Stack: constraint.AnyDepth}
	case "I", "J", "M", "N", "O", "Z":
		m = constraint.Range(0, map[string]int64{"I": 31, "J": 63, "M": 3, "N": 255, "O": 127, "Z": 1<<32 - 1}[code])
	case "K":
		m = constraint.Range(-128, 127)
	case "e":
		m = constraint.Range(-1<<31, 1<<31-1)
	case "L":
		m = constraint.Meaning{Number: func(k int64, bits int) (int64, bool) {
			k &= int64(dag.LowMask(bits))
			return k, k == 0xff || k == 0xffff || k == 0xffffffff
		}}
	case "Ws":
		m = constraint.Meaning{Symbol: true}
	default:
		return constraint.Common(code)
	}
	return m, true
}

func clobbered(name string) []mir.Reg {
	if r := namedRegisters()[strings.Replace(name, "zmm", "xmm", 1)]; len(r.modifier) == 1 && r.reg != rsp {
		return []mir.Reg{r.reg}
	}
	return nil
}

func moveNamed(name string, write bool) string {
	switch r := namedRegisters()[name]; {
	case r.modifier != "q" && r.modifier != "l":
		return ""
	case write:
		return "mov $0, %" + name
	}
	return "mov %" + name + ", $0"
}

func printForTemplate(text []byte, op *asm.Operand) ([]byte, bool) {
	first, modifier := op.Parts[0], op.Modifier
	mark := func(c string) {
		if !op.Intel {
			text = append(text, c...)
		}
	}
	switch {
	case modifier == "z":
		return append(text, map[int]string{8: "b", 16: "w", 32: "l", 64: "q"}[op.Bits]...), op.Bits != 0
	case modifier == "A":
		mark("*")
		modifier = ""
	case modifier == "a" && first.Kind == mir.KindReg:
		return appendAddress(text, &asm.Operand{Parts: []mir.Operand{mir.AddressOf(first.Reg, 0)}, Intel: op.Intel}), true
	case modifier == "a", modifier == "H" && first.Kind == mir.KindAddress:
		if modifier == "H" {
			first.Imm += 8
		}
		return appendAddress(text, &asm.Operand{Parts: []mir.Operand{first}, Symbol: op.Symbol, Intel: op.Intel}), true
	case (modifier == "P" || modifier == "p") && first.Reg == mir.NoReg && first.Index == mir.NoReg:
		return op.AppendValue(text), true
	}
	isKnown := len(modifier) <= 1 && strings.Contains("bhwkqVxtPp", modifier)
	switch {
	case first.Kind == mir.KindAddress:
		return appendAddress(text, op), isKnown
	case op.IsImmediate():
		if mark("$"); op.Intel && op.Symbol != "" {
			text = append(text, "offset "...)
		}
		return op.AppendValue(text), isKnown
	case modifier != "V":
		mark("%")
	}
	name, ok := nameFor(first.Reg, modifier, op.Bits)
	return append(text, name...), ok && isKnown
}

// nameFor returns the name of a register under a modifier, or without one in the size of its value.
func nameFor(r mir.Reg, modifier string, bits int) (string, bool) {
	switch {
	case r >= xmm0 && (modifier == "t" || modifier != "x" && bits == 256):
		return "y" + registerNames[r][0][1:], true
	case modifier == "h":
		return registerNames[r][modifierW][:1] + "h", r <= rbx
	case modifier != "" && strings.Contains("bwkq", modifier):
		return registerNames[r][strings.Index("bwkq", modifier)], true
	}
	size := modifierB
	for ; size < modifierQ && bits > 8<<size; size++ {
	}
	return registerNames[r][size], r >= xmm0 || modifier != "x" && modifier != "t"
}

func appendAddress(text []byte, op *asm.Operand) []byte {
	a := &op.Parts[0]
	base, index, scale := registerNames[a.Reg][modifierQ], registerNames[a.Index][modifierQ], strconv.Itoa(1<<a.Shift.Amount())
	if isRelative(a) {
		base = "rip"
	}
	if op.Intel {
		if text = append(text, '['); base != "" {
			text = append(text, base+" + "...)
		}
		if index != "" {
			text = append(text, index+"*"+scale+" + "...)
		}
		return append(op.AppendValue(text), ']')
	}
	if a.Imm != 0 || op.Symbol != "" || base+index == "" {
		text = op.AppendValue(text)
	}
	if base != "" {
		base = "%" + base
	}
	if index != "" {
		base += ",%" + index + "," + scale
	}
	if base != "" {
		text = append(text, "("+base+")"...)
	}
	return text
}
