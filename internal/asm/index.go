package asm

import (
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/emit"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/table"
)

// index finds the forms of a table by the text that they start with.
type index struct {
	*table.Table
	emit     emit.Target
	settings [2]table.Setting // without and with State.AnyFeature
	byStem   map[string][]candidate
}

// candidate is a form whose text is one instruction.
type candidate struct {
	opcode mir.Opcode
	form   int16
	piece  int16 // where its stem ends,
	offset int16 // and at which byte of that piece's text
}

func (set *InstructionSet) load() *[2]index {
	set.once.Do(func() {
		for i, t := range set.Tables() {
			x := &set.indexes[i]
			x.Table, x.emit, x.byStem = t, set.Emit, make(map[string][]candidate, len(t.Insts))
			x.emit.Table, x.settings[0].Features, x.settings[1].Features = t, set.Features(t, false), set.Features(t, true)
			for n := range t.Insts {
				x.addRecord(set, mir.FirstTargetOpcode+mir.Opcode(n))
			}
		}
	})
	return &set.indexes
}

func (x *index) piecesOf(form *table.Form) []table.Piece { return table.In(x.Pieces, form.Pieces) }

func (x *index) isSingle(form *table.Form) bool {
	return !slices.ContainsFunc(x.piecesOf(form), func(p table.Piece) bool { return strings.Contains(x.Text(p.Text), ";") })
}

func (x *index) modifierOf(p *table.Piece) string {
	if p.Modifier == 0 {
		return ""
	}
	return x.Modifiers[p.Modifier-1]
}

func (x *index) addRecord(set *InstructionSet, opcode mir.Opcode) {
	record := x.Inst(opcode)
	if !record.Needs.MetBy(x.settings[0].Features) && !record.Needs.MetBy(x.settings[1].Features) {
		return
	}
	forms := x.FormsOf(record, x.settings[0].Features)
	for i := range forms {
		if !x.isSingle(&forms[i]) {
			continue
		}
		c, stem := candidate{opcode: opcode, form: int16(i)}, ""
		for _, p := range x.piecesOf(&forms[i]) {
			text, _, ends := strings.Cut(x.Text(p.Text), " ")
			stem, c.offset = stem+text, int16(len(text))
			spelling, isFixed := "", p.Term == 0 && p.Modifier == 0
			if !ends && !isFixed && set.Spell != nil {
				spelling, isFixed = set.Spell(record, x.modifierOf(&p))
			}
			if ends || !isFixed {
				break
			}
			stem, c.piece, c.offset = stem+spelling, c.piece+1, 0
		}
		if stem != "" {
			x.byStem[stem] = append(x.byStem[stem], c)
		}
	}
}
