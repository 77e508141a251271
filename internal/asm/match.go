package asm

import (
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// Assembler assembles. The zero value is ready, and keeps its storage, so each worker has one.
type Assembler struct {
	emitter emit.Emitter
	scratch mir.Func
}

// attempt is the matching of a statement with one form.
type attempt struct {
	*Statement
	*index
	parser   Parser
	env      table.Env
	opcode   mir.Opcode
	record   *table.Inst
	operands []table.Operand
	ops      [table.MaxOperands]mir.Operand
	forms    []table.Form
	form     *table.Form
	isSolved bool // an operand was worked out from an expression, so other forms may mean something else by it
}

// maxStem is longer than any mnemonic.
const maxStem = 32

// Match finds a form with that text, and reports whether it did. If so it sets Code and Relocs.
func (s *Statement) Match(p Parser, mnemonic, operands string) bool {
	return s.match(p, mnemonic, operands, 0) || s.State.AnyFeature && s.match(p, mnemonic, operands, 1)
}

func (s *Statement) match(p Parser, mnemonic, operands string, setting int) bool {
	wasDependent, indexes := s.dependent, s.set().load()
	text := mnemonic + " " + operands
	a := attempt{Statement: s, parser: p}
	for i := range indexes {
		a.index = &indexes[i]
		a.env.Terms, a.env.Setting = a.Terms, &a.settings[setting]
		for n := min(len(mnemonic), maxStem); n > 0; n-- {
			for _, c := range a.byStem[mnemonic[:n]] {
				if s.Rest, s.dependent, s.Inst = text[n:], wasDependent, (mir.Inst{}); a.try(c) {
					s.Problem = ""
					return true
				}
			}
		}
	}
	s.dependent = wasDependent
	return false
}

func (a *attempt) try(c candidate) bool {
	a.opcode, a.record = c.opcode, a.Table.Inst(c.opcode)
	if !a.record.Needs.MetBy(a.env.Setting.Features) || !a.parser.Begin(a.Table, a.record) {
		return false
	}
	a.operands, a.forms = table.In(a.Table.Operands, a.record.Operands), a.FormsOf(a.record, a.env.Setting.Features)
	a.form, a.isSolved = &a.forms[c.form], false
	clear(a.ops[:])
	inMnemonic := true
	for i, p := range a.piecesOf(a.form)[c.piece:] {
		if i == 0 {
			p.Text = p.Text[c.offset:]
		}
		if !a.literal(p.Text, &inMnemonic) || !a.hole(&p) {
			return false
		}
	}
	if inMnemonic && !a.literal(" ", &inMnemonic) || !a.Done() {
		return false
	}
	choice := a.parser.Choice()
	if a.isSolved {
		choice = FirstIfAlike
	}
	return a.tie() && a.complete(0, choice)
}

// literal reads a form's own text. Past the mnemonic, blanks do not count and "#" may be left out.
func (a *attempt) literal(text string, inMnemonic *bool) bool {
	for i := range len(text) {
		c := text[i]
		if !*inMnemonic {
			if next := a.Peek(); c == ' ' || c == '#' && next != '#' {
				continue
			}
		}
		if a.Rest == "" || !strings.EqualFold(a.Rest[:1], text[i:i+1]) {
			return false
		}
		if a.Rest = a.Rest[1:]; c == ' ' {
			*inMnemonic, a.isKnown = false, true
		}
	}
	return true
}

var anyNumber = table.Kind{Name: "any", Sort: table.Imm}

func (a *attempt) hole(p *table.Piece) bool {
	modifier, term := a.modifierOf(p), &a.Terms[p.Term]
	switch {
	case p.Term == 0:
		if modifier == "" {
			return true
		}
		_, ok := a.parser.Operand(nil, modifier)
		return ok
	case term.Kind == table.Read:
		op, ok := a.operand(a.operands[term.Slot].Kind, modifier)
		return ok && (op.Kind == mir.KindNone || a.bind(term.Slot, op))
	case modifier == "":
		k, ok := a.Constant()
		return ok && a.solve(p.Term, k)
	}
	op, ok := a.parser.Operand(&anyNumber, modifier)
	return ok && op.Kind == mir.KindImm && a.solve(p.Term, op.Imm)
}

func (a *attempt) bind(slot uint8, op mir.Operand) bool {
	was := a.ops[slot]
	a.ops[slot] = op
	return was.Kind == mir.KindNone || was == op
}

func (a *attempt) operand(id table.KindID, modifier string) (op mir.Operand, ok bool) {
	kind, start := &a.Kinds[id], a.Rest
	switch kind.Sort {
	case table.Union, table.Memory:
		for _, part := range kind.Parts {
			a.Rest = start
			if op, ok = a.operand(part, modifier); ok {
				break
			}
		}
		return op, ok
	case table.Label:
		if v, ok := a.Expression(); ok {
			op.Kind = mir.KindSucc
			op.Imm, ok = a.Distance(v, modifier != "")
			return op, ok && op.Imm%(1<<a.emit.MinAlign) == 0
		}
		return op, false
	}
	op, ok = a.parser.Operand(kind, modifier)
	return op, ok && (kind.Sort != table.Imm || op.Kind == mir.KindNone || a.admits(id, op.Imm))
}

// admits reports whether a number is of a kind.
func (a *attempt) admits(id table.KindID, k int64) bool {
	kind := &a.Kinds[id]
	if a.env.Values[0] = k; kind.Sort == table.Union {
		return slices.ContainsFunc(kind.Parts, func(part table.KindID) bool { return a.admits(part, k) })
	}
	return kind.Sort == table.Imm && a.env.Holds(kind.Guard)
}

// soleSlot returns the slot that a term reads, or a negative number if there are none or several, or it is no arithmetic.
func (a *attempt) soleSlot(term *table.Term) int {
	const none, unusable = -1, -2
	switch {
	case term.Kind == table.Read:
		return int(term.Slot)
	case term.Kind == table.Number:
		return none
	case term.Kind != table.Call || table.Func(term.Code) < table.Equal:
		return unusable
	}
	slot := none
	for _, arg := range table.In(a.Terms, term.Args) {
		if other := a.soleSlot(&arg); other == unusable || other != none && slot != none && other != slot {
			return unusable
		} else if other != none {
			slot = other
		}
	}
	return slot
}

// solve finds the immediate for which a term has a value. The terms of forms are simple, so it guesses.
func (a *attempt) solve(id table.TermID, value int64) bool {
	slot := a.soleSlot(&a.Terms[id])
	if slot < 0 {
		return a.Terms[id].Kind == table.Number && a.Terms[id].Value == value
	}
	a.isSolved = true
	const small = 64
	guesses := append(make([]int64, 0, 5+small), value, -value, ^value, value-1, value+1)
	for k := range int64(small) {
		guesses = append(guesses, k)
	}
	for _, k := range guesses {
		if a.env.Values[slot] = k; a.env.Eval(id) == value && a.admits(a.operands[slot].Kind, k) && a.bind(uint8(slot), mir.ImmOf(k)) {
			return true
		}
	}
	return false
}

// tie fills in the registers that the text leaves out since their roles imply them.
func (a *attempt) tie() bool {
	for i, o := range a.operands {
		switch op := &a.ops[i]; {
		case o.Fixed != "" && op.Kind == mir.KindNone:
			*op = mir.UseOf(mir.Reg(slices.IndexFunc(a.set().Machine.Regs, func(r mir.RegInfo) bool { return r.Name == o.Fixed })))
		case o.Role == mir.UseTied:
			output := a.outputAt(o.With)
			if op.Kind == mir.KindNone {
				*op = *output
			} else if output.Kind != mir.KindNone && *output != *op {
				return false
			}
			*output = *op
		}
	}
	return true
}

func (a *attempt) outputAt(place uint8) *mir.Operand {
	return &a.ops[slices.IndexFunc(a.operands, func(o table.Operand) bool { return o.Place == int8(place) })]
}

// impliedNumbers are those that guards single out for a text of their own, as that of "inc".
var impliedNumbers = [...]int64{0, 1, -1}

// complete encodes the instruction, with guesses for the operands from slot on that its text leaves out.
func (a *attempt) complete(slot int, choice Choice) bool {
	for slot < len(a.operands) && (a.ops[slot].Kind != mir.KindNone || a.operands[slot].Place < 0) {
		slot++
	}
	if slot == len(a.operands) {
		return a.encode(choice)
	}
	o, op := &a.operands[slot], &a.ops[slot]
	defer func() { *op = mir.Operand{} }()
	if o.Role.IsDef() {
		return false
	}
	if o.Role == mir.UseHinted {
		if *op = *a.outputAt(o.With); a.complete(slot+1, choice) {
			return true
		}
	} else if *op = a.ops[0]; o.Class != 0 && op.Kind == mir.KindReg && a.complete(slot+1, FirstIfAlike) {
		return true
	}
	for _, k := range impliedNumbers {
		if *op = mir.ImmOf(k); a.admits(o.Kind, k) && a.complete(slot+1, FirstIfAlike) {
			return true
		}
	}
	return false
}

func (a *attempt) encode(choice Choice) bool {
	f, e := &a.unit.scratch, &a.unit.emitter
	f.Reset(a.set().Machine)
	for i, o := range a.operands {
		if op := a.ops[i]; o.Place >= 0 {
			if op.Kind == mir.KindReg && o.Role.IsDef() {
				op.Role = mir.Def
			}
			f.Operands = append(f.Operands, op)
		}
	}
	in := a.Statement.Inst
	in.Op, in.NumOps, in.Props = a.opcode, uint16(len(f.Operands)), in.Props|a.record.Props&mir.Commutes
	f.Insts = append(f.Insts, in)
	e.LoadSingle(f, &a.emit, a.env.Setting)
	if !e.Holds(a.record.Where) || choice != First && !e.Holds(a.form.Guard) {
		return false
	}
	for i := range a.forms {
		form := &a.forms[i]
		isAlike := slices.Equal(a.piecesOf(form), a.piecesOf(a.form))
		if choice == FirstAlike && !isAlike || !e.Holds(form.Guard) {
			continue
		}
		if !isAlike && (choice == FirstIfAlike || !a.isSingle(form) && !HasLabel(a.Table, a.record)) {
			return false
		}
		code, relocs := e.EncodeSingle(form)
		if len(code) >= a.least && (a.Width == 0 || len(code) == a.Width) {
			a.Code, a.Relocs = slices.Clone(code), slices.Clone(relocs)
			return true
		}
	}
	return false
}

// HasLabel reports whether a record is that of a branch.
func HasLabel(t *table.Table, record *table.Inst) bool {
	return slices.ContainsFunc(table.In(t.Operands, record.Operands), func(o table.Operand) bool { return t.Kinds[o.Kind].Sort == table.Label })
}
