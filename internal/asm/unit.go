package asm

import (
	"debug/elf"
	"fmt"
	"math/bits"
	"slices"

	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// Limits on one piece of assembly.
const (
	maxStatements = 1 << 20 // with its macros and repetitions written out
	maxBytes      = 1 << 26
	maxRounds     = 200

	// freeRounds is how many rounds an instruction may also shrink in.
	freeRounds = 10
)

// unit is one piece of assembly: a module's, or one statement of inline assembly.
type unit struct {
	*Assembler
	target    *Target
	inherited *Shared
	locate    func(offset int) ir.Pos
	stem      string // of the names of its anonymous labels

	// estimating is set if only a bound on the size is wanted, since another assembler will read the text.
	estimating bool

	sections []*section // the first is where the text starts
	current  sectionPair
	pushed   []sectionPair
	state    State
	states   []State
	macros   map[string]*macro

	names          map[string]*name
	nameList       []*name
	points         map[place]*symbol
	aliased        []*symbol
	externs        []string
	externIndex    map[string]int32
	nextIsFunction bool

	order, expansions, expanded, evaluations, rounds, bytes int
}

// sectionPair is the current section, and the one that .previous goes back to.
type sectionPair struct{ now, previous *section }

type section struct {
	obj.Section
	items      []*item
	start, end int64
	pool       []literal
	code       obj.Code
}

// item is an instruction, or a run of data or padding.
type item struct {
	address int64
	code    []byte
	relocs  []obj.Reloc
	mark    string // the mapping symbol that it needs
	pos     int

	isPadding bool
	remake    func() // or nil if it depends on no address
	growth    int    // how much larger it might yet become
	problem   string // as of the last round
}

func (s *section) addressOf(item int) int64 {
	if item < len(s.items) {
		return s.items[item].address
	}
	return s.end
}

func (a *Assembler) newUnit(t *Target, inherited *Shared, stem string, locate func(int) ir.Pos) *unit {
	u := &unit{
		Assembler: a, target: t, inherited: inherited, stem: stem, locate: locate, state: t.Start,
		names: map[string]*name{}, points: map[place]*symbol{}, externIndex: map[string]int32{}, macros: map[string]*macro{},
	}
	u.current.now = u.sectionFor(obj.Section{Name: ".text"})
	u.current.previous = u.current.now
	return u
}

func (u *unit) fail(pos int, format string, args ...any) {
	panic(&ir.Error{Pos: u.locate(pos), Message: "in assembly: " + fmt.Sprintf(format, args...)})
}

// read turns a text into items.
func (u *unit) read(text string, inFunction bool) {
	u.readLines(splitLines(text, u.target.Comment), 0)
	if u.state.Block != 0 && !u.estimating {
		u.fail(len(text), "an IT block is not complete")
	}
	for i, s := range u.sections {
		if u.current.now = s; len(s.pool) > 0 {
			u.statement(line{pos: len(text)}).flushPool(inFunction && i == 0)
		}
	}
	if home := u.sections[0]; inFunction && len(home.items) > 0 && u.state.Set != u.target.Start.Set && u.target.Sets[u.state.Set].Emit.Thumb != u.target.Sets[u.target.Start.Set].Emit.Thumb {
		u.fail(len(text), "the instruction set is not the function's at the end")
	}
}

func (s *Statement) add(it *item) *item {
	if s.unit.bytes += len(it.code); s.unit.bytes > maxBytes {
		s.unit.fail(s.pos, "the code and data pass the limit of %d MiB", maxBytes>>20)
	}
	it.pos, it.address = s.pos, s.section.end
	s.section.items = append(s.section.items, it)
	s.section.end += int64(len(it.code))
	return it
}

// RequireAlignment makes the section start at a multiple of so many bytes.
func (s *Statement) RequireAlignment(bytes int64) {
	s.section.code.Align = max(s.section.code.Align, uint8(bits.TrailingZeros64(uint64(bytes))))
}

// settle gives the items their addresses, where the first section starts at start, and their contents.
func (u *unit) settle(start int64) {
	u.sections[0].start = start
	for changed := true; changed; {
		for _, s := range u.sections {
			s.end = s.start
			for _, it := range s.items {
				it.address, s.end = s.end, s.end+int64(len(it.code))
			}
		}
		changed = false
		for _, s := range u.sections {
			if it := s.remake(); it != nil {
				if changed = true; u.rounds > maxRounds {
					u.fail(it.pos, "the size of this depends on itself")
				} else if s.end-s.start > maxBytes {
					u.fail(it.pos, "the code and data pass the limit of %d MiB", maxBytes>>20)
				}
			}
		}
		u.rounds += int(truth(changed))
	}
}

// remake makes the items again, and returns one whose size changed. Padding sees the sizes of
// this round, so that one round settles any number of alignments; the rest see those of the last.
func (s *section) remake() (changed *item) {
	var shift int64
	for _, it := range s.items {
		if it.remake == nil {
			continue
		}
		size, was := len(it.code), it.address
		if it.isPadding {
			it.address += shift
		}
		it.problem = ""
		it.remake()
		if it.address = was; len(it.code) != size {
			if changed, shift = it, shift+int64(len(it.code)-size); shift > maxBytes {
				break
			}
		}
	}
	s.end += shift
	return changed
}

// bound returns the most bytes that the first section can have, wherever it lies.
func (u *unit) bound() int {
	size := 0
	for _, it := range u.sections[0].items {
		size += len(it.code) + it.growth
	}
	return size
}

// export returns the first section, with the others as its parts. Its offsets count as its addresses do.
func (u *unit) export() *obj.Code {
	var first *item
	for _, s := range u.sections {
		for _, it := range s.items {
			if it.problem != "" && (first == nil || it.pos < first.pos) {
				first = it
			}
			s.append(it)
		}
	}
	if first != nil {
		u.fail(first.pos, "%s", first.problem)
	}
	u.exportSymbols()
	home := &u.sections[0].code
	for i, s := range u.sections {
		s.code.Global, s.code.Externs, s.code.Section = ir.NoGlobal, u.externs, &s.Section
		if i > 0 && (len(s.items) > 0 || len(s.code.Symbols) > 0) {
			home.Parts = append(home.Parts, s.code)
		}
	}
	return home
}

func (s *section) append(it *item) {
	c := &s.code
	for _, r := range it.relocs {
		if r.Offset += uint32(it.address); r.To == obj.ToCode {
			r.Addend += it.address
		}
		c.Relocs = append(c.Relocs, r)
	}
	if it.mark != "" && len(it.code) > 0 && (len(c.Marks) == 0 || c.Marks[len(c.Marks)-1].Name != it.mark) {
		c.Marks = append(c.Marks, obj.Mark{Offset: uint32(it.address), Name: it.mark})
	}
	c.Bytes = append(c.Bytes, it.code...)
}

func (u *unit) sectionFor(wanted obj.Section) *section {
	i := slices.IndexFunc(u.sections, func(s *section) bool {
		return s.Name == wanted.Name && s.Group == wanted.Group && s.IsLater == wanted.IsLater
	})
	if i < 0 {
		i, u.sections = len(u.sections), append(u.sections, &section{Section: wanted.WithDefaults()})
	}
	return u.sections[i]
}

func (s *section) isCode() bool { return s.Flags&elf.SHF_EXECINSTR != 0 }
