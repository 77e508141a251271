package asm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Statement is an instruction or a directive that is being assembled.
type Statement struct {
	Scanner
	Mnemonic string // in lower case
	Operands string
	State    State
	Next     State // for the statement after this one

	Inst  mir.Inst // a Parser may set its Pred and its Props
	Width int      // if it is not 0, the size that the instruction must have

	Code    []byte
	Relocs  []obj.Reloc
	Problem string // why there is no Code, if more can be said than that nothing matched

	place
	unit      *unit
	depth     int
	least     int  // bytes, so that relaxation ends
	dependent bool // on an address, or on a symbol that is not yet defined
	isKnown   bool // some form has the mnemonic
}

func (u *unit) statement(l line) *Statement {
	u.order += 2
	s := &Statement{unit: u, Scanner: Scanner{l.text}, State: u.state, Next: u.state, place: place{order: u.order, pos: l.pos}}
	s.moveTo(u.current.now)
	return s
}

// moveTo puts the statement at the end of a section.
func (s *Statement) moveTo(to *section) { s.section, s.item = to, len(to.items) }

func (s *Statement) set() *InstructionSet { return s.unit.target.Sets[s.State.Set] }

// Fail refuses a directive.
func (s *Statement) Fail(format string, args ...any) { s.unit.fail(s.pos, format, args...) }

func (s *Statement) expect(ok bool, what string) {
	if !ok {
		s.Fail("%s expects %s", s.Mnemonic, what)
	}
}

func (s *Statement) comma() { s.expect(s.Accept(","), "a comma") }

// Known reads an expression whose value is settled by the text before it.
func (s *Statement) Known() int64 {
	s.dependent = false
	k, ok := s.Constant()
	s.expect(ok && (!s.dependent || s.section.isSettled()), "a constant that is known by then")
	return k
}

// isSettled reports whether the items so far have their final sizes.
func (s *section) isSettled() bool {
	return !slices.ContainsFunc(s.items, func(it *item) bool { return it.growth != 0 })
}

func (s *Statement) count() int64 {
	n := s.Known()
	s.expect(n >= 0 && n <= maxBytes, fmt.Sprintf("a number from 0 to %d", maxBytes))
	return n
}

// labels defines those that start the statement.
func (s *Statement) labels() {
	for {
		start := s.Rest
		text := s.symbolName()
		if text == "" || !s.Accept(":") {
			s.Rest = start
			return
		}
		if d := s.define(text, false); s.unit.nextIsFunction {
			d.Type, d.name.thumb, s.unit.nextIsFunction = symbolTypes["function"], true, false
		}
		s.Peek()
		s.pos += len(start) - len(s.Rest)
	}
}

// run obeys a statement that does not direct the reading of others.
func (s *Statement) run() {
	u := s.unit
	switch {
	case s.Mnemonic == "":
		s.Fail("a label, a directive or an instruction is expected: %s", quote(s.Rest))
	case s.Mnemonic[0] != '.' || s.Mnemonic == ".insn":
		s.instruction()
	case u.target.Directive(s), s.symbolDirective(), s.sectionDirective(), s.dataDirective():
		s.expect(s.Done(), "no more than that, but has "+quote(s.Rest))
	case !isIgnored(s.Mnemonic):
		s.Fail("the directive %s is not supported", s.Mnemonic)
	}
	u.state = s.Next
}

// isIgnored reports whether a directive only describes code to debuggers and unwinders, or says what is true anyway.
func isIgnored(directive string) bool {
	return strings.HasPrefix(directive, ".cfi_") ||
		slices.Contains([]string{".file", ".loc", ".ident", ".extern", ".addrsig", ".addrsig_sym", ".warning", ".print", ".func", ".endfunc"}, directive)
}

func quote(text string) string {
	const most = 60
	return fmt.Sprintf("%.*q", most, strings.Join(strings.Fields(text), " "))
}

// maxGrowth is the most that relaxation adds to an instruction.
const maxGrowth = 32

func (s *Statement) instruction() {
	t, set := s.unit.target, s.set()
	s.RequireAlignment(1 << set.Emit.MinAlign)
	if s.unit.estimating {
		s.add(&item{code: make([]byte, t.Bound(s))})
		return
	}
	original := *s
	t.Instruction(s)
	if s.Code != nil && !s.dependent {
		s.add(&item{code: s.Code, relocs: s.Relocs, mark: set.Emit.CodeMark})
		return
	}
	// It starts at its least, since a branch that starts long may keep itself out of a short one's reach.
	it := s.add(&item{code: make([]byte, 1<<set.Emit.MinAlign), mark: set.Emit.CodeMark})
	it.growth, it.remake = maxGrowth, func() {
		again := original
		if s.unit.rounds > freeRounds {
			again.least = len(it.code)
		}
		if t.Instruction(&again); again.Code == nil && again.least > 0 {
			again = original
			t.Instruction(&again)
		}
		if again.Code != nil {
			it.code, it.relocs = again.Code, again.Relocs
		} else {
			it.problem = again.explain(&original)
		}
	}
}

func (s *Statement) explain(original *Statement) string {
	text := quote(original.Mnemonic + " " + original.Operands)
	switch {
	case s.Problem != "":
		return s.Problem + ": " + text
	case !s.isKnown:
		return "the instruction is not known, or this processor lacks it: " + text
	}
	return "no form of the instruction takes these operands on this processor: " + text
}

// IsDependent reports whether anything that has been read depends on an address, or on a later statement.
func (s *Statement) IsDependent() bool { return s.dependent }

// Evaluate returns the value of a text that is one expression.
func (s *Statement) Evaluate(text string) (Value, bool) {
	s.Rest = text
	v, ok := s.Expression()
	return v, ok && s.Done()
}

// Relocate adds a relocation for an address, at an offset in the statement's Code.
func (s *Statement) Relocate(offset int, typ uint32, v Value) {
	s.Relocs = append(s.Relocs, obj.Reloc{Offset: uint32(offset), Type: typ, To: obj.ToExtern, Index: s.extern(v.plus), Addend: v.Number})
}

// AddCode adds bytes that are instructions, for a directive.
func (s *Statement) AddCode(code []byte) { s.add(&item{code: code, mark: s.set().Emit.CodeMark}) }

// PushState saves the State for PopState.
func (s *Statement) PushState() { s.unit.states = append(s.unit.states, s.State) }

// PopState restores the State that was last saved.
func (s *Statement) PopState() {
	n := len(s.unit.states) - 1
	s.expect(n >= 0, "a push before it")
	s.Next, s.unit.states = s.unit.states[n], s.unit.states[:n]
}

// Aliases has the instructions that stand for others, by their mnemonic, a slash and their number of operands.
// In a replacement, "$0" to "$9" are those operands.
type Aliases map[string]string

// Expand returns what an instruction stands for, if it is an alias.
func (a Aliases) Expand(mnemonic, operands string) (newMnemonic, newOperands string, ok bool) {
	parts := Split(operands)
	text, ok := a[mnemonic+"/"+string(rune('0'+len(parts)))]
	if !ok {
		return mnemonic, operands, false
	}
	var pairs []string
	for i, part := range parts {
		pairs = append(pairs, "$"+string(rune('0'+i)), part)
	}
	newMnemonic, text, _ = strings.Cut(text, " ")
	return newMnemonic, strings.NewReplacer(pairs...).Replace(text), true
}

// Machine returns the registers.
func (s *Statement) Machine() *mir.Target { return s.set().Machine }

// Align pads to a multiple of n bytes, for a directive.
func (s *Statement) Align(n int64) { s.align(n, -1, n) }
