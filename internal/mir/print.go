package mir

import (
	"fmt"
	"strings"

	"github.com/llc-go/llc-go/internal/cond"
)

// String lists the function's blocks in order. An operand's role follows it:
// "@r1" is fixed, "=0" tied, "~0" hinted and "!" an early definition.
func (f *Func) String() string {
	var out strings.Builder
	for _, b := range f.Order {
		block := &f.Blocks[b]
		fmt.Fprintf(&out, "b%d%s:  ; freq %.3g", b, f.regList(block.Params, f.typedName), block.Freq)
		if block.LoopDepth > 0 {
			fmt.Fprintf(&out, ", depth %d", block.LoopDepth)
		}
		if block.Cold {
			out.WriteString(", cold")
		}
		out.WriteByte('\n')
		for id := block.First; id != 0; id = f.Insts[id].Next {
			fmt.Fprintf(&out, "\t%s\n", f.InstString(id))
		}
		var succs []string
		for _, e := range f.Succs(b) {
			succs = append(succs, fmt.Sprintf("b%d%s", e.To, f.regList(e.Args, f.RegName)))
		}
		if len(succs) > 0 {
			fmt.Fprintf(&out, "\t-> %s\n", strings.Join(succs, ", "))
		}
	}
	return out.String()
}

// InstString returns one instruction as String lists it.
func (f *Func) InstString(id InstID) string {
	in := &f.Insts[id]
	text := f.Target.Descs[in.Op].Name
	if in.Pred != cond.Always {
		text += "." + in.Pred.String()
	}
	var defs, uses []string
	for _, op := range f.Ops(in) {
		if op.Role.IsDef() {
			defs = append(defs, f.operandString(op))
		} else {
			uses = append(uses, f.operandString(op))
		}
	}
	if len(defs) > 0 {
		text = strings.Join(defs, ", ") + " = " + text
	}
	if len(uses) > 0 {
		text += " " + strings.Join(uses, ", ")
	}
	return text
}

// RegName returns a physical register's name, or "%" and a virtual one's number.
func (f *Func) RegName(r Reg) string {
	switch {
	case r == NoReg:
		return "_"
	case r.IsVirtual():
		return fmt.Sprintf("%%%d", r-FirstVirtual)
	case int(r) >= len(f.Target.Regs):
		return fmt.Sprintf("?%d", r)
	}
	return f.Target.Regs[r].Name
}

func (f *Func) typedName(r Reg) string {
	if !r.IsVirtual() || int(r-FirstVirtual) >= len(f.Classes) {
		return f.RegName(r)
	}
	return f.RegName(r) + ":" + f.Target.Classes[f.ClassOf(r)].Name
}

func (f *Func) regList(s Span, name func(Reg) string) string {
	if s.Len == 0 {
		return ""
	}
	var names []string
	for _, r := range f.RegsIn(s) {
		names = append(names, name(r))
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (f *Func) operandString(op Operand) string {
	reg := f.RegName(op.Reg)
	if op.Role.IsDef() {
		reg = f.typedName(op.Reg)
	}
	switch op.Role {
	case UseFixed, DefFixed:
		if op.Reg != Reg(op.With) {
			reg += "@" + f.RegName(Reg(op.With))
		}
	case UseTied:
		reg += fmt.Sprintf("=%d", op.With)
	case UseHinted:
		reg += fmt.Sprintf("~%d", op.With)
	case DefEarly:
		reg += "!"
	}
	if op.IsPart() && op.Kind == KindNone {
		return fmt.Sprint("=", op.With, partString(op.Shift))
	} else if op.IsPart() {
		return reg + partString(op.Shift)
	}
	switch op.Kind {
	case KindReg:
		return reg
	case KindImm:
		return f.sumString(nil, op)
	case KindAddress:
		var terms []string
		if op.Reg != NoReg {
			terms = append(terms, reg)
		}
		if op.Index != NoReg {
			terms = append(terms, f.indexString(op))
		}
		return "[" + f.sumString(terms, op) + "]"
	case KindShifted:
		if op.Index != NoReg {
			return reg + shiftSigns[op.Shift.Op()/LSR] + f.RegName(op.Index)
		}
		return fmt.Sprintf("%s%s%d", reg, shiftSigns[op.Shift.Op()/LSR], op.Shift.Amount())
	case KindCond:
		return cond.Code(op.Imm).String()
	case KindSucc:
		return fmt.Sprintf("succ%d", op.Imm)
	case KindRegList:
		return fmt.Sprintf("{%#x}", op.Imm)
	}
	return "none"
}

var shiftSigns = [...]string{" lsl ", " lsr ", " asr ", " ror "}

func (f *Func) indexString(op Operand) string {
	text := f.RegName(op.Index)
	if op.Shift&^Negate != LSL {
		text = fmt.Sprintf("%s%s%d", text, shiftSigns[op.Shift.Op()/LSR], op.Shift.Amount())
	}
	if op.Shift&Negate != 0 {
		text = "-" + text
	}
	return text
}

// sumString joins terms with the operand's Ref and Imm.
func (f *Func) sumString(terms []string, op Operand) string {
	kinds := [...]string{RefSlot: "slot", RefGlobal: "global", RefLiteral: "literal", RefTable: "table"}
	switch kind := op.Ref.Kind(); {
	case kind == RefExtern:
		terms = append(terms, f.Externs[op.Ref.Index()])
	case kind != RefNone:
		terms = append(terms, fmt.Sprintf("%s%d", kinds[kind], op.Ref.Index()))
	}
	if op.Imm != 0 || len(terms) == 0 {
		terms = append(terms, fmt.Sprint(op.Imm))
	}
	return strings.Join(terms, " + ")
}
