package asm

import (
	"debug/elf"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/obj"
)

// sectionDirective obeys one, and reports whether the statement is one.
func (s *Statement) sectionDirective() bool {
	u := s.unit
	switch s.Mnemonic {
	case ".text", ".data", ".bss", ".rodata":
		u.current = sectionPair{u.sectionFor(obj.Section{Name: s.Mnemonic}), u.current.now}
	case ".pushsection":
		u.pushed = append(u.pushed, u.current)
		fallthrough
	case ".section":
		u.current = sectionPair{u.sectionFor(s.sectionOperands()), u.current.now}
	case ".subsection":
		wanted := obj.Section{Name: u.current.now.Name, Group: u.current.now.Group}
		if s.count() != 0 {
			wanted = u.current.now.Section
			wanted.IsLater = true
		}
		u.current = sectionPair{u.sectionFor(wanted), u.current.now}
	case ".popsection":
		n := len(u.pushed) - 1
		s.expect(n >= 0, "a .pushsection before it")
		u.current, u.pushed = u.pushed[n], u.pushed[:n]
	case ".previous":
		u.current = sectionPair{u.current.previous, u.current.now}
	default:
		return false
	}
	return true
}

// sectionName reads the name of a section or a group.
func (s *Statement) sectionName() string {
	if s.Peek() == '"' {
		return s.symbolName()
	}
	text := s.Rest[:strings.IndexAny(s.Rest+",", ", \t")]
	s.Rest = s.Rest[len(text):]
	return text
}

func (s *Statement) sectionOperands() obj.Section {
	out := obj.Section{Name: s.sectionName(), Pos: s.unit.locate(s.pos)}
	s.expect(out.Name != "" && !strings.Contains(out.Name, "\x00"), "a name")
	if !s.Accept(",") {
		return out
	}
	letters, ok := s.quoted()
	s.expect(ok, "its flags in quotes")
	for _, letter := range letters {
		flag := obj.SectionFlag(string(letter))
		s.expect(flag != 0 || letter == 'G' || letter == '?', `flags among "awxMSTRG?"`)
		out.Flags |= flag
	}
	if out.HasFlags, out.JoinsGroup = true, strings.Contains(letters, "?"); s.Accept(",") {
		out.Type = obj.SectionType(s.typeName())
		s.expect(out.Type != elf.SHT_NULL, "a type such as progbits")
	}
	if out.Flags&elf.SHF_MERGE != 0 {
		s.comma()
		size := s.count()
		s.expect(size > 0 && size <= math.MaxUint8, "the size of an entry")
		out.EntrySize = uint8(size)
	}
	if strings.Contains(letters, "G") {
		s.comma()
		out.Group = s.sectionName()
	}
	for s.Accept(",") {
		if word := s.Word(); !slices.Contains([]string{"comdat", "unique"}, word) {
			_, err := strconv.Atoi(word)
			s.expect(err == nil, "comdat or unique")
		}
	}
	return out
}
