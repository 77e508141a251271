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
	parser    Parser
	env       table.Env
	opcode    mir.Opcode
	record    *table.Inst
	operands  []table.Operand
	ops       [table.MaxOperands]mir.Operand
	forms     []table.Form
	form      *table.Form
	equations []equation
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
	a.form, a.equations = &a.forms[c.form], a.equations[:0]
	clear(a.ops[:])
	inMnemonic := true
	for i, p := range a.piecesOf(a.form)[c.piece:] {
		text := a.Text(p.Text)
		if i == 0 {
			text = text[c.offset:]
		}
		if !a.literal(text, &inMnemonic) || !a.hole(&p) {
			return false
		}
	}
	if inMnemonic && !a.literal(" ", &inMnemonic) || !a.Done() {
		return false
	}
	return a.solve(0)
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
		a.equations = append(a.equations, equation{p.Term, k})
		return ok
	}
	op, ok := a.parser.Operand(&anyNumber, modifier)
	a.equations = append(a.equations, equation{p.Term, op.Imm})
	return ok && op.Kind == mir.KindImm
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
	in := a.Inst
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
