package emit

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
)

// load puts an instruction's operands in the slots of its record, and returns its forms.
func (e *Emitter) load(id mir.InstID) []table.Form {
	f, t := e.Func, e.target.Table
	e.Inst, e.instID = &f.Insts[id], id
	record, ops := t.Inst(e.Inst.Op), f.Ops(e.Inst)
	for e.Inst.Is(mir.IsCall) && record.NumOutputs == 0 && len(ops) > 0 && ops[0].Role.IsDef() {
		ops = ops[1:] // a call's results are not in its record
	}
	operands := table.In(t.Operands, record.Operands)
	for slot := range operands {
		if place := operands[slot].Place; place >= 0 {
			op := &ops[place]
			e.machine.Operands[slot], e.env.Values[slot] = op, op.Imm
			if op.Kind == mir.KindReg {
				e.env.Values[slot] = int64(f.Target.Regs[op.Reg].Number)
			}
		}
	}
	return t.FormsOf(record, e.env.Setting.Features)
}

func (e *Emitter) formsOf(op mir.Opcode) []table.Form {
	return e.target.Table.FormsOf(e.target.Table.Inst(op), e.env.Setting.Features)
}

func (e *Emitter) chooseForm(forms []table.Form) *table.Form {
	for i := range forms {
		if e.env.Holds(forms[i].Guard) {
			return &forms[i]
		}
	}
	panic(fmt.Sprintf("no form of %s fits its operands", e.target.Table.Inst(e.Inst.Op).Name))
}

func (e *Emitter) encode(form *table.Form) {
	t := e.target.Table
	e.fromEnd = -1
	for i := range form.Words.Len {
		w := &t.Words[form.Words.Start+i]
		bits := w.Bits | e.env.Fill(table.In(t.Fields, w.Fields))
		if w.Size == 4 && e.target.Recode != nil {
			bits = uint64(e.target.Recode(uint32(bits)))
		}
		if w.Size != 0 {
			e.AppendCode(bits, int(w.Size))
		}
	}
	if e.fromEnd >= 0 {
		r := &e.relocs[e.fromEnd]
		r.Addend -= int64(len(e.Code)) - int64(r.Offset)
	}
}

// AppendCode appends the low bytes of a number, lowest first.
func (e *Emitter) AppendCode(bits uint64, size int) {
	n := len(e.Code) + size
	e.Code = binary.LittleEndian.AppendUint64(e.Code, bits)[:n]
}

// print writes an instruction's text, in which "; " starts a new line.
func (e *Emitter) print(form *table.Form) {
	t, start := e.target.Table, len(e.Text)
	e.Text = append(e.Text, '\t')
	inMnemonic := true
	for _, piece := range table.In(t.Pieces, form.Pieces) {
		out := e.Text
		for i, text := 0, t.Text(piece.Text); i < len(text); i++ {
			switch c := text[i]; {
			case c == ';':
				out, inMnemonic = append(out, '\n', '\t'), true
				i++
			case c == ' ' && inMnemonic:
				out, inMnemonic = append(out, '\t'), false
			default:
				out = append(out, c)
			}
		}
		e.Text = out
		e.printHole(piece)
	}
	if e.Text = append(e.Text, '\n'); e.Printed != nil {
		e.Printed(e.instID, start)
	}
}

func (e *Emitter) printHole(piece table.Piece) {
	modifier, term := int(piece.Modifier)-1, &e.env.Terms[piece.Term]
	switch {
	case piece.Term == 0 && modifier == NoModifier:
	case piece.Term == 0:
		e.encoder.Print(nil, modifier)
	case term.Kind == table.Read && e.machine.Operands[term.Slot].Kind == mir.KindSucc:
		e.appendLabel(e.current.label)
	case term.Kind == table.Read:
		e.encoder.Print(e.machine.Operands[term.Slot], modifier)
	case modifier == NoModifier:
		e.AppendNumber(e.env.Eval(piece.Term))
	default:
		e.computed = mir.ImmOf(e.env.Eval(piece.Term))
		e.encoder.Print(&e.computed, modifier)
	}
}

// AppendText appends to the text.
func (e *Emitter) AppendText(s string) { e.Text = append(e.Text, s...) }

// AppendNumber appends a number to the text.
func (e *Emitter) AppendNumber(v int64) { e.Text = strconv.AppendInt(e.Text, v, 10) }

// AppendOffset appends a number with its sign to the text, unless it is 0.
func (e *Emitter) AppendOffset(v int64) {
	if v > 0 {
		e.AppendText("+")
	}
	if v != 0 {
		e.AppendNumber(v)
	}
}

func (e *Emitter) appendLabel(label int32) {
	e.Text = e.names.AppendLabel(e.Text, e.number, int(label))
}

// AppendRef appends the symbol or the label that ref names to the text.
func (e *Emitter) AppendRef(ref mir.Ref) {
	switch ref.Kind() {
	case mir.RefGlobal:
		e.Text = e.names.AppendGlobal(e.Text, ir.GlobalID(ref.Index()))
	case mir.RefExtern:
		e.Text = e.names.AppendExtern(e.Text, e.Func.Externs[ref.Index()])
	case mir.RefLiteral:
		e.Text, e.usesLiterals = e.names.AppendLiteralLabel(e.Text, e.number, ref.Index()), true
	default:
		e.appendLabel(e.tables[ref.Index()].label)
	}
}

// Relocate adds a relocation at the end of the code so far. On a machine
// without Rela, the caller puts the addend in the code, and passes 0.
func (e *Emitter) Relocate(typ uint32, ref mir.Ref, addend int64) {
	r := obj.Reloc{Offset: uint32(len(e.Code)), Type: typ, Index: int32(ref.Index()), Addend: addend}
	switch ref.Kind() {
	case mir.RefNone:
		r.To = obj.ToNothing
	case mir.RefExtern:
		r.To = obj.ToExtern
	case mir.RefLiteral:
		r.To, e.usesLiterals = obj.ToLiteral, true
	case mir.RefTable:
		r.To, r.Index, r.Addend = obj.ToTables, 0, addend+e.tables[ref.Index()].offset
	}
	e.relocs = append(e.relocs, r)
}

// RelocateFromEnd is Relocate for a field that is relative to the end of its instruction. Where a form
// has several instructions with such fields, each but the last must end in its field, of four bytes.
func (e *Emitter) RelocateFromEnd(typ uint32, ref mir.Ref, addend int64) {
	if e.fromEnd >= 0 {
		e.relocs[e.fromEnd].Addend -= 4
	}
	e.fromEnd = len(e.relocs)
	e.Relocate(typ, ref, addend)
}

// RelocateToCode is Relocate for the place so many bytes back, in the same instruction.
func (e *Emitter) RelocateToCode(typ uint32, back int) {
	e.relocs = append(e.relocs, obj.Reloc{Offset: uint32(len(e.Code)), Type: typ, To: obj.ToCode, Addend: int64(len(e.Code) - back)})
}

// RelocateBranch is Relocate for the target of the branch being written, in case the linker
// shortens an instruction on the way there. It adds nothing if none on the way has a relocation.
func (e *Emitter) RelocateBranch(typ uint32) {
	if it := e.current; it.relocs != e.labels[it.label].relocs {
		e.relocs = append(e.relocs, obj.Reloc{Offset: uint32(len(e.Code)), Type: typ, To: obj.ToCode, Addend: e.addressOf(it.label)})
	}
}
