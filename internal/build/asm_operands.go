package build

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/asm/constraint"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// asmWay is how an operand of inline assembly is passed. An earlier one is preferred.
type asmWay uint8

const (
	asImmediate asmWay = iota
	inRegisters
	onStack // the x87's
	inMemory
	noWay
)

type asmOperand struct {
	constraint.Operand
	constraint.Meaning
	number   int
	argument ir.Value // of an input, or of an indirect output
	typ      ir.Type  // of its value, or Void if that is not known
	unit     dag.Type // the same, if the value is one node; or else 0
	way      asmWay

	tie       *asmOperand // the output of a tied input
	isTied    bool        // an input is tied to it
	immediate mir.Operand
	registers []mir.Reg // if they are settled
	first     int       // of an output: its place among the instruction's operands
	slot      int
}

// count returns how many registers hold the value.
func (o *asmOperand) count() int { return (o.unit.Bits() + o.Register.Bits() - 1) / o.Register.Bits() }

// maxAsmOperands keeps the place of each output in a byte.
const maxAsmOperands = 127

func (a *asmBuilder) readConstraints(source *ir.Asm) {
	args, results, alternatives := a.f.Args(a.in), 0, 1
	used := 0
	for _, c := range constraint.Parse(source.Constraints) {
		o := asmOperand{Operand: c, number: len(a.operands)}
		switch {
		case c.Kind == ir.Label:
			continue
		case c.Kind == ir.Clobber:
			a.clobber(c.Text)
			continue
		case c.IsOutput() && !c.IsIndirect:
			if o.typ, results = a.in.Type, results+1; o.typ.Kind() == ir.KindStruct {
				o.typ = a.f.Types.Elem(o.typ, results-1)
			}
		case c.IsIndirect:
			o.argument, o.typ, used = args[used], source.Elements[used], used+1
		default:
			o.argument, o.typ, used = args[used], a.f.Def(args[used]).Type, used+1
		}
		a.operands, alternatives = append(a.operands, o), max(alternatives, len(c.Alternatives))
	}
	if len(a.operands) > maxAsmOperands {
		a.refuse("inline assembly has more than %d operands", maxAsmOperands)
	}
	var misfit *asmOperand
	for alternative := range alternatives {
		if misfit = a.choose(alternative); misfit == nil {
			return
		}
	}
	a.refuse("the constraint %q does not suit operand %d, of type %s, on this processor", misfit.Text, misfit.number, a.f.Types.String(misfit.typ))
}

func (a *asmBuilder) clobber(text string) {
	name, _ := constraint.Explicit(text[1:])
	if depth := stackDepth(name); depth != 0 {
		a.popped |= 1 << depth
	}
	a.clobbers = append(a.clobbers, a.Constraints.Clobber(name)...)
}

func stackDepth(name string) int {
	if name == "st" {
		return 1
	} else if len(name) == len("st(0)") && strings.HasPrefix(name, "st(") && name[3]-'0' < 8 {
		return int(name[3]-'0') + 1
	}
	return 0
}

// choose settles how each operand is passed under one of the alternatives, or returns one that cannot be.
func (a *asmBuilder) choose(alternative int) *asmOperand {
	codesOf := func(o *asmOperand) []string { return o.Alternatives[min(alternative, len(o.Alternatives)-1)] }
	for i := range a.operands {
		o := &a.operands[i]
		o.tie, o.isTied, o.way = nil, false, noWay
		for _, code := range codesOf(o) {
			if n, err := strconv.Atoi(code); err == nil && n < i && a.operands[n].IsOutput() && !a.operands[n].isTied && !o.IsOutput() {
				o.tie, a.operands[n].isTied = &a.operands[n], true
			}
		}
	}
	for i := range a.operands {
		o := &a.operands[i]
		if o.tie != nil {
			if o.tie.way == inRegisters && o.tie.Register == dag.I32 && a.findUnit(o).Bits() == a.Word.Bits() {
				o.tie.Register = a.Word
			}
			o.Meaning, o.way = o.tie.Meaning, o.tie.way
			if o.way == inRegisters && (a.findUnit(o) == 0 || o.count() > o.tie.count() || o.unit.IsVector() != o.tie.unit.IsVector()) {
				return o
			}
			continue
		}
		for _, code := range codesOf(o) {
			a.consider(o, code)
		}
		if o.way == noWay {
			return o
		}
	}
	return nil
}

func (a *asmBuilder) findUnit(o *asmOperand) dag.Type {
	if o.unit == 0 && o.typ != ir.Void && !o.typ.IsAggregate() {
		if units := a.unitsOf(o.typ); o.typ == ir.Type(ir.KindFP128) {
			o.unit = a.passedFloatType(ir.KindFP128)
		} else if len(units) == 1 {
			o.unit = units[0].typ
		}
	}
	return o.unit
}

// consider takes a code for an operand, if it suits that better than those before.
func (a *asmBuilder) consider(o *asmOperand, code string) {
	trial := *o
	m, ok := a.Constraints.Code(code, dag.I32)
	if ok && m.Register != 0 {
		if ok = a.findUnit(&trial) != 0; ok {
			m, ok = a.Constraints.Code(code, trial.unit)
		}
	}
	switch trial.Meaning = m; {
	case !ok:
		return
	case m.Stack != 0:
		trial.way, ok = onStack, stackSuffixes[o.typ.Kind()] != "" && o.typ.Lanes() == 0
	case m.Register != 0:
		trial.way = inRegisters
		ok = a.Legal&m.Register.Set() != 0 && trial.count() <= 2 && (trial.count() == 1 || m.Register.IsInt() && m.Reserved == mir.NoReg) &&
			(m.Choices == nil || len(m.Choices[0]) >= trial.count()) && (!o.IsIndirect || o.way != inMemory)
	case m.Memory || m.Pointer:
		trial.way, ok = inMemory, !o.isTied && (o.IsIndirect || !o.IsOutput()) && (m.Memory || o.typ == ir.Ptr)
		if ok && o.IsIndirect { // its value is there already
			o.way = noWay
		}
	default:
		trial.way, ok = asImmediate, !o.IsOutput() && !o.IsIndirect && a.findImmediate(&trial)
	}
	if ok && trial.way < o.way {
		*o = trial
	}
}

func (a *asmBuilder) findImmediate(o *asmOperand) (ok bool) {
	if a.findUnit(o) == 0 || o.unit.IsVector() || o.unit.IsWide() {
		return false
	}
	v := a.scalar(o.argument)
	if k, isConst := a.g.ConstOf(v); isConst && o.Number != nil {
		if o.unit == 1 {
			k &= 1
		}
		k, ok = o.Number(k, o.unit.Bits())
		o.immediate = mir.ImmOf(k)
		return ok
	}
	base, offset := a.g.Offset(v)
	n := a.g.At(base)
	o.immediate = mir.Operand{Kind: mir.KindImm, Ref: n.Ref, Imm: offset}
	// Where a register will do, it is better than a symbol that position-independent code cannot use.
	return o.Symbol && (n.Op == dag.Symbol || n.Op == dag.GotSymbol) && (!a.PIC || strings.Trim(o.Text, "isSXW^") == "")
}

func (a *asmBuilder) unitsIn(registers ...mir.Reg) (units mir.Units) {
	for _, r := range registers {
		units |= a.out.Target.Regs[r].Units
	}
	return units
}

// assignRegisters settles those of the operands that the allocator's classes cannot describe, the most restricted first.
func (a *asmBuilder) assignRegisters() {
	var restricted []*asmOperand
	for i := range a.operands {
		o := &a.operands[i]
		if o.way != inRegisters || o.tie != nil {
			continue
		}
		if o.Choices == nil && o.IsOutput() && a.call.Jumps { // they must be found again after the jump
			order := a.out.Target.Classes[a.out.ClassOf(a.selector.NewReg(o.Register))].Order
			for ; len(order) >= o.count(); order = order[1:] {
				o.Choices = append(o.Choices, order)
			}
		}
		if o.Choices != nil {
			restricted = append(restricted, o)
		}
	}
	slices.SortStableFunc(restricted, func(x, y *asmOperand) int { return cmp.Compare(len(x.Choices), len(y.Choices)) })
	var read, written, early mir.Units
	for _, o := range restricted {
		isRead, taken := !o.IsOutput() || o.isTied || o.IsEarly && len(o.Choices) > 1, mir.Units(0)
		if len(o.Choices) > 1 { // an input may name the register of an early output, and is then tied to it
			taken = a.unitsIn(a.clobbers...) | early
		}
		if isRead {
			taken |= read
		}
		if o.IsOutput() {
			taken |= written
		}
		i := slices.IndexFunc(o.Choices, func(run []mir.Reg) bool { return a.unitsIn(run[:o.count()]...)&taken == 0 })
		if i < 0 {
			a.refuse("no register is left for the constraint %q of operand %d", o.Text, o.number)
		}
		o.registers = o.Choices[i][:o.count()]
		if isRead {
			read |= a.unitsIn(o.registers...)
		}
		if o.IsEarly {
			early |= a.unitsIn(o.registers...)
		}
		if o.IsOutput() {
			written |= a.unitsIn(o.registers...)
		}
	}
	for i := range a.operands {
		if o := &a.operands[i]; o.tie != nil {
			o.registers = o.tie.registers
		}
	}
}

// line returns a statement for Before or After, in which "$0" has become an extra operand.
func (a *asmBuilder) line(template string, o mir.AsmOperand) string {
	number := strconv.Itoa(mir.FirstExtra + len(a.asm.Extra))
	a.asm.Extra = append(a.asm.Extra, o)
	return "\t" + strings.NewReplacer("$0", "$"+number, "${0", "${"+number).Replace(template) + "\n"
}

// useReserved copies operands to and from the registers that are never allocated.
func (a *asmBuilder) useReserved() {
	for _, o := range a.operands {
		if o.way != inRegisters || o.Reserved == mir.NoReg {
			continue
		}
		shown := &a.asm.Operands[o.number]
		other := mir.AsmOperand{First: shown.First, Count: 1, Bits: a.Word.Bits()}
		if move := a.line(a.Constraints.NamedRegister(a.out.Target.Regs[o.Reserved].Name, !o.IsOutput()), other); o.IsOutput() {
			a.asm.After += move
		} else {
			a.asm.Before += move
		}
		shown.First, a.call.Operands = len(a.call.Operands), append(a.call.Operands, mir.UseOf(o.Reserved))
	}
}

var stackSuffixes = map[ir.Kind]string{ir.KindFloat: "s", ir.KindDouble: "l", ir.KindFP80: "t"}

// useStack passes operands on the x87's stack, through slots. Inputs that the assembly
// replaces or clobbers lie on top, then its outputs do, and the other inputs are dropped.
func (a *asmBuilder) useStack() {
	var inputs, outputs []*asmOperand
	for i := range a.operands {
		if o := &a.operands[i]; o.way == onStack && o.IsOutput() {
			outputs = append(outputs, o)
		} else if o.way == onStack {
			inputs = append(inputs, o)
		}
	}
	move := func(mnemonic string, o *asmOperand, depth int) string {
		a.asm.Operands[o.number].Text = "%st(" + strconv.Itoa(depth) + ")"
		return a.line(mnemonic+stackSuffixes[o.typ.Kind()]+" $0", a.addAddress(a.inSlot(o), false))
	}
	byDepth := func(x, y *asmOperand) int { return x.Stack - y.Stack }
	slices.SortStableFunc(inputs, byDepth)
	slices.SortStableFunc(outputs, byDepth)
	for depth, o := range outputs {
		a.asm.After += move("fstp", o, depth)
	}
	for depth, o := range inputs {
		if a.asm.Before = move("fld", o, depth) + a.asm.Before; o.tie == nil && (o.Stack == constraint.AnyDepth || a.popped>>o.Stack&1 == 0) {
			a.asm.After += "\tfstp %st(0)\n"
		}
	}
}
