package obj

import (
	"debug/elf"
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/ir"
)

// WriteELF returns a relocatable object with the module's variables and the
// functions in code. Input that no object can hold gives an *ir.Error.
func WriteELF(m *ir.Module, names *Names, machine *Machine, o Options, code []Code) ([]byte, error) {
	l, err := newLayout(m, names, machine, o, code, false)
	if err != nil {
		return nil, err
	}
	w := elfWriter{symbolTable: newSymbolTable(l), word: machine.PointerSize}
	w.relocations = gatherRelocations(w.symbolTable)
	if err := l.failure(); err != nil {
		return nil, err
	}
	w.planSections()
	w.planFile()
	w.writeHeaders()
	w.writeSymbols()
	for _, g := range w.groups {
		w.writeGroup(g)
	}
	for _, s := range l.sections {
		w.writeContents(s)
		w.writeRelocations(s)
	}
	copy(w.body(stringsIndex), w.strings)
	copy(w.body(w.attributesIndex), machine.Attributes)
	return w.file, nil
}

// elfWriter first plans the size and place of every section, then fills in a file
// of the right size. Zeros are never written, so they cost no memory.
type elfWriter struct {
	*symbolTable
	word        int            // bytes in an address: 4 for ELF32, 8 for ELF64
	relocations [][]relocation // by index in layout.sections

	headers []sectionHeader
	indexOf []uint32 // in headers, by index in layout.sections; its relocations come next
	groups  []*group

	attributesIndex, longIndicesIndex uint32 // in headers, or 0

	file          []byte
	headersOffset int64
}

// The tables come first, so that their indices are small however many sections follow.
const (
	stringsIndex = 1
	symbolsIndex = 2
)

type sectionHeader struct {
	kind                           elf.SectionType
	flags                          elf.SectionFlag
	name, link, info               uint32
	offset, size, align, entrySize int64
}

type group struct {
	index     uint32 // in headers
	signature symbolRef
	comdat    bool
	members   []uint32
}

var le = binary.LittleEndian

func (w *elfWriter) addHeader(h sectionHeader) uint32 {
	w.headers = append(w.headers, h)
	return uint32(len(w.headers) - 1)
}

func (w *elfWriter) planSections() {
	grouped := 0
	for _, s := range w.sections {
		if s.group != "" {
			grouped++
		}
	}
	w.headers = make([]sectionHeader, symbolsIndex+1, 2*len(w.sections)+grouped+6)
	w.indexOf = make([]uint32, len(w.sections))
	groups := make(map[string]*group, grouped)
	for i, s := range w.sections {
		if s.group == "" {
			w.planSection(s, 0)
			continue
		}
		g := groups[s.group]
		if g == nil {
			// A group comes before its members.
			g = &group{signature: w.signature(s), comdat: w.isComdat(s.group)}
			g.index = w.addHeader(sectionHeader{kind: elf.SHT_GROUP, link: symbolsIndex, align: 4, entrySize: 4})
			groups[s.group], w.groups = g, append(w.groups, g)
		}
		w.planSection(s, elf.SHF_GROUP)
		for member := w.indexOf[i]; int(member) < len(w.headers); member++ {
			g.members = append(g.members, member)
		}
	}
	w.addHeader(sectionHeader{name: w.addString(stackNote), kind: elf.SHT_PROGBITS, align: 1})
	if m := w.machine; len(m.Attributes) > 0 {
		h := sectionHeader{name: w.addString(m.AttributesName), kind: m.AttributesType, size: int64(len(m.Attributes)), align: 1}
		w.attributesIndex = w.addHeader(h)
	}
	w.planTables()
}

// stackNote is the empty section that tells the linker that the stack need not be executable.
const stackNote = ".note.GNU-stack"

func (w *elfWriter) planSection(s *section, inGroup elf.SectionFlag) {
	relocs := sectionHeader{kind: elf.SHT_REL, entrySize: int64(2 * w.word)}
	prefix := ".rel"
	if w.machine.Rela {
		relocs, prefix = sectionHeader{kind: elf.SHT_RELA, entrySize: int64(3 * w.word)}, ".rela"
	}
	count := int64(len(w.relocations[s.index]))
	if count > 0 {
		// The two names share their end.
		relocs.name = uint32(len(w.strings))
		w.strings = append(w.strings, prefix...)
	}
	w.indexOf[s.index] = w.addHeader(sectionHeader{
		name: w.addString(s.name), kind: s.kind, flags: s.flags | inGroup,
		size: s.size, align: 1 << s.align, entrySize: int64(s.entrySize),
	})
	if s.link != nil {
		w.headers[w.indexOf[s.index]].link = w.indexOf[s.link.index]
	}
	if count > 0 {
		relocs.flags, relocs.link, relocs.info = elf.SHF_INFO_LINK|inGroup, symbolsIndex, w.indexOf[s.index]
		relocs.size, relocs.align = count*relocs.entrySize, int64(w.word)
		w.addHeader(relocs)
	}
}

// planTables finishes the headers that depend on the number of symbols or sections.
func (w *elfWriter) planTables() {
	if len(w.groups) > 0 {
		name := w.addString(".group")
		for _, g := range w.groups {
			h := &w.headers[g.index]
			h.name, h.info, h.size = name, w.index(g.signature), 4*int64(1+len(g.members))
		}
	}
	symbols, entrySize := int64(len(w.locals)+len(w.others)), int64(w.byClass(elf.Sym32Size, elf.Sym64Size))
	if len(w.headers) >= int(elf.SHN_LORESERVE) {
		// Section indices no longer fit in 16 bits: the symbols' go in a table, and their count in the first header.
		w.longIndicesIndex = w.addHeader(sectionHeader{
			name: w.addString(".symtab_shndx"), kind: elf.SHT_SYMTAB_SHNDX, link: symbolsIndex,
			size: 4 * symbols, align: 4, entrySize: 4,
		})
		w.headers[0].size = int64(len(w.headers))
	}
	w.headers[symbolsIndex] = sectionHeader{
		name: w.addString(".symtab"), kind: elf.SHT_SYMTAB, link: stringsIndex, info: uint32(len(w.locals)),
		size: symbols * entrySize, align: int64(w.word), entrySize: entrySize,
	}
	name := w.addString(".strtab")
	w.headers[stringsIndex] = sectionHeader{name: name, kind: elf.SHT_STRTAB, size: int64(len(w.strings)), align: 1}
}

func (w *elfWriter) byClass(elf32, elf64 int) int {
	if w.word == 4 {
		return elf32
	}
	return elf64
}

func (w *elfWriter) fileHeaderSize() int    { return w.byClass(52, 64) }
func (w *elfWriter) sectionHeaderSize() int { return w.byClass(40, 64) }

func (w *elfWriter) planFile() {
	// A relocatable file is not mapped as it is, so a larger alignment would only waste space.
	const maxFileAlign = 16
	end := int64(w.fileHeaderSize())
	for i := 1; i < len(w.headers); i++ {
		h := &w.headers[i]
		h.offset = alignUp(end, min(h.align, maxFileAlign))
		if h.kind != elf.SHT_NOBITS {
			end = h.offset + h.size
		}
	}
	w.headersOffset = alignUp(end, maxFileAlign)
	w.file = make([]byte, w.headersOffset+int64(len(w.headers)*w.sectionHeaderSize()))
}

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// body returns the part of the file that holds a section. Appending to body[:0] fills it.
func (w *elfWriter) body(index uint32) []byte {
	h := &w.headers[index]
	if index == 0 {
		return nil
	}
	return w.file[h.offset : h.offset+h.size]
}

func (w *elfWriter) appendWord(dst []byte, value int64) []byte {
	if w.word == 4 {
		return le.AppendUint32(dst, uint32(value))
	}
	return le.AppendUint64(dst, uint64(value))
}

func (w *elfWriter) writeHeaders() {
	abi := elf.ELFOSABI_NONE
	out := w.file[w.headersOffset:w.headersOffset]
	for i := range w.headers {
		h := &w.headers[i]
		out = le.AppendUint32(le.AppendUint32(out, h.name), uint32(h.kind))
		out = w.appendWord(w.appendWord(out, int64(h.flags)), 0)
		out = w.appendWord(w.appendWord(out, h.offset), h.size)
		out = le.AppendUint32(le.AppendUint32(out, h.link), h.info)
		out = w.appendWord(w.appendWord(out, h.align), h.entrySize)
		if h.flags&flagRetain != 0 || w.hasIFuncs {
			abi = elf.ELFOSABI_LINUX // both are GNU extensions
		}
	}
	count := len(w.headers)
	if w.longIndicesIndex != 0 {
		count = 0
	}
	class := w.byClass(int(elf.ELFCLASS32), int(elf.ELFCLASS64))
	out = append(append(w.file[:0], elf.ELFMAG...), byte(class), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT), byte(abi))
	out = le.AppendUint16(le.AppendUint16(out[:elf.EI_NIDENT], uint16(elf.ET_REL)), uint16(w.machine.ELF))
	out = le.AppendUint32(out, uint32(elf.EV_CURRENT))
	out = w.appendWord(w.appendWord(out, 0), 0) // no entry point, no program headers
	out = le.AppendUint32(w.appendWord(out, w.headersOffset), w.machine.Flags)
	for _, half := range [...]int{w.fileHeaderSize(), 0, 0, w.sectionHeaderSize(), count, stringsIndex} {
		out = le.AppendUint16(out, uint16(half))
	}
}

func (w *elfWriter) writeSymbols() {
	out, longIndices := w.body(symbolsIndex)[:0], w.body(w.longIndicesIndex)
	n := 0
	for _, symbols := range [...][]symbol{w.locals, w.others} {
		for i := range symbols {
			s := &symbols[i]
			index := elf.SHN_UNDEF
			switch {
			case s.section == absoluteSection:
				index = elf.SHN_ABS
			case s.section == commonSection:
				index = elf.SHN_COMMON
			case s.section >= 0:
				if index = elf.SectionIndex(w.indexOf[s.section]); index >= elf.SHN_LORESERVE {
					le.PutUint32(longIndices[4*n:], uint32(index))
					index = elf.SHN_XINDEX
				}
			}
			out = le.AppendUint32(out, s.name)
			if w.word == 4 {
				out = w.appendWord(w.appendWord(out, s.value), s.size)
				out = le.AppendUint16(append(out, s.info, s.other), uint16(index))
			} else {
				out = le.AppendUint16(append(out, s.info, s.other), uint16(index))
				out = w.appendWord(w.appendWord(out, s.value), s.size)
			}
			n++
		}
	}
}

func (w *elfWriter) writeGroup(g *group) {
	flags := uint32(0)
	if g.comdat {
		flags = 1 // GRP_COMDAT
	}
	out := le.AppendUint32(w.body(g.index)[:0], flags)
	for _, member := range g.members {
		out = le.AppendUint32(out, member)
	}
}

func (w *elfWriter) writeRelocations(s *section) {
	if len(w.relocations[s.index]) == 0 {
		return
	}
	out := w.body(w.indexOf[s.index] + 1)[:0]
	symbolShift := w.byClass(8, 32)
	for _, r := range w.relocations[s.index] {
		out = w.appendWord(out, int64(r.offset))
		out = w.appendWord(out, int64(w.index(r.symbol))<<symbolShift|int64(r.kind))
		if w.machine.Rela {
			out = w.appendWord(out, r.addend)
		}
	}
}

func (w *elfWriter) writeContents(s *section) {
	if s.kind == elf.SHT_NOBITS {
		return
	}
	body := w.body(w.indexOf[s.index])
	for _, it := range s.items {
		if s.flags&elf.SHF_EXECINSTR != 0 {
			fillEnd(body[it.offset-int64(it.padding):it.offset], w.machine.Nop)
		}
		out, at := body[it.offset:], place{s, it.offset}
		switch it.kind {
		case functionItem:
			copy(out, w.code[it.index].Bytes)
		case tablesItem:
			copy(out, w.code[it.index].Tables)
		case fragmentItem:
			copy(out, w.fragments[it.index].data)
		case debugItem:
			copy(out, w.options.Debug.Sections[it.index].Data)
		case literalItem:
			w.literals[it.index].appendBytes(out[:0])
		case variableItem:
			data := &w.module.Globals[it.index].Init
			for _, chunk := range data.Chunks {
				copy(out[chunk.Offset:], chunk.Bytes)
			}
			w.writeFields(out, data.Relocs, at)
		case structorItem:
			w.writeFields(out, w.structors[it.index:it.index+1], at)
		}
	}
}

// fillEnd fills padding with copies of nop, the last of which ends where it does.
func fillEnd(padding, nop []byte) {
	for end := len(padding); len(nop) > 0 && end >= len(nop); end -= len(nop) {
		copy(padding[end-len(nop):], nop)
	}
}

// writeFields writes the values of an initialiser's fields that no relocation carries.
func (w *elfWriter) writeFields(out []byte, relocs []ir.Reloc, at place) {
	for i := range relocs {
		r := &relocs[i]
		if w.machine.Rela && r.Minus == ir.NoGlobal {
			continue
		}
		if f := w.field(r, at, 0); f.reloc == 0 || !w.machine.Rela {
			var value [8]byte
			le.PutUint64(value[:], uint64(f.value))
			copy(out[r.Offset:], value[:f.size])
		}
	}
}

func (l Literal) appendBytes(dst []byte) []byte {
	var value [32]byte
	for i, word := range [...]uint64{l.Lo, l.Hi, l.Upper[0], l.Upper[1]} {
		le.PutUint64(value[8*i:], word)
	}
	return append(dst, value[:l.Size]...)
}
