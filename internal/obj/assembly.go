package obj

import (
	"debug/elf"
	"strconv"
	"strings"

	"github.com/llc-go/llc-go/internal/ir"
)

// WriteAssembly returns what WriteELF does as text, for GNU as and llvm-mc. Input
// that no object can hold, or that has names no assembler can read, gives an *ir.Error.
func WriteAssembly(m *ir.Module, names *Names, machine *Machine, o Options, code []Code) ([]byte, error) {
	l, err := newLayout(m, names, machine, o, code, true)
	if err != nil {
		return nil, err
	}
	w := assemblyWriter{layout: l, out: make([]byte, 0, estimateText(m, code, o.Debug))}
	w.gatherLiteralLabels()
	w.lines(machine.Preamble)
	if file := sourceName(m); file != "" {
		w.put("\t.file\t")
		w.out = append(appendString(w.out, []byte(file)), '\n')
	}
	if o.Debug != nil {
		w.beginDebug()
	}
	w.moduleAssembly()
	for _, s := range l.sections {
		w.openSection(s)
		for _, it := range s.items {
			w.item(s, it)
		}
	}
	for _, id := range l.commons {
		w.common(id)
	}
	for i := range m.Globals {
		if id := ir.GlobalID(i); !isEmitted(&m.Globals[i]) && names.owner(id) == id {
			w.declaration(id)
		}
	}
	w.put("\n\t.section\t\"" + stackNote + "\",\"\",")
	w.typeName("progbits\n")
	if err := l.failure(); err != nil {
		return nil, err
	}
	return w.out, nil
}

type assemblyWriter struct {
	*layout
	out           []byte
	literalLabels [][]byte // by index in layout.literals
	name, other   []byte   // scratch for the symbol being defined, and for another name of it

	labelled    [][]bool // by function and step: debug information names it
	isStatement bool     // as the last .loc said
}

// estimateText returns a size that the text seldom passes.
func estimateText(m *ir.Module, code []Code, debug *Debug) int {
	size := 1024
	for i := 0; debug != nil && i < len(debug.Sections); i++ {
		size += 4*len(debug.Sections[i].Data) + 24*len(debug.Sections[i].Fields)
	}
	for i := range code {
		c := &code[i]
		size += len(c.Directives) + len(c.Text) + len(c.TablesText) + 64*len(c.Literals) + 16*len(c.Steps) + 24*len(c.Lines)
	}
	for i := range m.Globals {
		g := &m.Globals[i]
		if g.Defined {
			size += 96 + 6*len(g.Name) + 32*len(g.Init.Relocs)
		}
		for _, chunk := range g.Init.Chunks {
			size += 24 + 4*len(chunk.Bytes)
		}
	}
	return size
}

func (w *assemblyWriter) put(text string) { w.out = append(w.out, text...) }

func (w *assemblyWriter) number(n int64) { w.out = strconv.AppendInt(w.out, n, 10) }

func (w *assemblyWriter) typeName(name string) {
	w.out = append(append(w.out, w.machine.TypePrefix), name...)
}

// lines writes text and ends its last line.
func (w *assemblyWriter) lines(text string) {
	w.put(text)
	w.endLine()
}

func (w *assemblyWriter) endLine() {
	if len(w.out) > 0 && w.out[len(w.out)-1] != '\n' {
		w.put("\n")
	}
}

// directive writes a directive whose first operand is a symbol, and what follows that.
func (w *assemblyWriter) directive(directive string, symbol []byte, rest string) {
	w.out = append(append(w.out, '\t'), directive...)
	w.out = append(append(append(w.out, '\t'), symbol...), rest...)
}

func (w *assemblyWriter) gatherLiteralLabels() {
	w.literalLabels = make([][]byte, len(w.literals))
	for function := range w.code {
		if w.functions[function].section == nil {
			continue
		}
		for i, literal := range w.code[function].Literals {
			labels := &w.literalLabels[w.pool[literal]]
			*labels = append(w.names.AppendLiteralLabel(*labels, function, i), ":\n"...)
		}
	}
}

var sectionFlagLetters = []struct {
	flag   elf.SectionFlag
	letter string
}{
	{elf.SHF_ALLOC, "a"}, {elf.SHF_WRITE, "w"}, {elf.SHF_EXECINSTR, "x"},
	{elf.SHF_MERGE, "M"}, {elf.SHF_STRINGS, "S"}, {elf.SHF_TLS, "T"}, {flagRetain, "R"}, {elf.SHF_LINK_ORDER, "o"},
}

var sectionTypeNames = map[elf.SectionType]string{
	elf.SHT_PROGBITS: "progbits", elf.SHT_NOBITS: "nobits", elf.SHT_NOTE: "note",
	elf.SHT_INIT_ARRAY: "init_array", elf.SHT_FINI_ARRAY: "fini_array", elf.SHT_PREINIT_ARRAY: "preinit_array",
}

func (w *assemblyWriter) openSection(s *section) {
	// To an assembler, the name of a section is a symbol at its start.
	if id := w.names.lookUp(s.name); id != ir.NoGlobal {
		w.refuse(&w.module.Globals[id], "assembly cannot have both a symbol and a section called %q; use -filetype=obj", s.name)
	}
	if !s.unique && (s.sectionKey == textSection || s.sectionKey == dataSection) {
		w.put("\n\t" + s.name + "\n")
		return
	}
	w.put("\n\t.section\t")
	w.sectionOperand(s.name, s.pos)
	w.put(",\"")
	for _, f := range sectionFlagLetters {
		if s.flags&f.flag != 0 {
			w.put(f.letter)
		}
	}
	if s.group != "" {
		w.put("G")
	}
	w.put("\",")
	w.typeName(sectionTypeNames[s.kind])
	if s.entrySize != 0 {
		w.put(",")
		w.number(int64(s.entrySize))
	}
	if s.link != nil {
		w.put("," + w.anchor(s.link))
	}
	if s.group != "" {
		w.put(",")
		w.sectionOperand(s.group, s.pos)
		if w.isComdat(s.group) {
			w.put(",comdat")
		}
	}
	if s.unique {
		w.put(",unique,")
		w.number(int64(s.index + 1))
	}
	w.put("\n")
}

// sectionOperand writes the name of a section or of a group.
func (w *assemblyWriter) sectionOperand(name string, pos ir.Pos) {
	switch {
	case isPlain(name):
		w.put(name)
	case canSpellSection(name):
		w.put(`"` + name + `"`)
	default:
		w.refuseAt(pos, "assembly cannot spell the section or comdat name %q; use -filetype=obj", name)
	}
}

func (w *assemblyWriter) item(s *section, it item) {
	if it != s.items[0] && it.kind != structorItem {
		w.put("\n")
	}
	if it.align > 0 {
		w.put("\t.p2align\t")
		w.number(int64(it.align))
		w.put("\n")
	}
	at := place{s, it.offset}
	switch it.kind {
	case functionItem:
		w.function(it.index)
	case fragmentItem:
		w.out = append(w.out, w.fragments[it.index].data...)
	case debugItem:
		w.debugSection(it.index)
	case tablesItem:
		w.out = append(w.out, w.code[it.index].TablesText...)
		w.endLine()
	case variableItem:
		w.variable(ir.GlobalID(it.index), at)
	case literalItem:
		var value [16]byte
		w.out = append(w.out, w.literalLabels[it.index]...)
		w.words(w.literals[it.index].appendBytes(value[:0]))
	case structorItem:
		w.address(&w.structors[it.index], at, s.pos)
	}
}

func (w *assemblyWriter) function(index int32) {
	c := &w.code[index]
	if c.Global == ir.NoGlobal {
		w.name = w.names.AppendExtern(w.name[:0], c.Name)
	} else {
		w.name = w.names.AppendGlobal(w.name[:0], c.Global)
		w.linkage(c.Global, w.name)
	}
	w.symbolType(w.name, c)
	w.lines(c.Directives)
	if c.Thumb {
		w.put("\t.thumb_func\n")
	}
	w.out = append(append(w.out, w.name...), ":\n"...)
	if w.options.StackSizes && c.HasFixedFrame {
		w.put(w.names.start(int(index)) + ":\n")
	}
	w.beginFrame(index)
	if len(c.Steps) > 0 && w.options.Debug != nil {
		w.textWithSteps(index)
	} else {
		w.out = append(w.out, c.Text...)
	}
	w.endLine()
	w.functionSize(w.name)
	w.endFrame(index)
	if c.Global != ir.NoGlobal {
		w.otherNames(c.Global, c)
	}
}

// functionSize gives a symbol the size of the function that has just ended.
func (w *assemblyWriter) functionSize(symbol []byte) {
	w.directive(".size", symbol, ", .-")
	w.out = append(append(w.out, w.name...), '\n')
}

func (w *assemblyWriter) variable(id ir.GlobalID, at place) {
	g := &w.module.Globals[id]
	w.name = w.names.AppendGlobal(w.name[:0], id)
	w.linkage(id, w.name)
	w.symbolType(w.name, nil)
	w.out = append(append(w.out, w.name...), ":\n"...)
	w.initialiser(g, at)
	w.size(w.name, g.Size)
	w.otherNames(id, nil)
}

func (w *assemblyWriter) size(symbol []byte, size int64) {
	w.directive(".size", symbol, ", ")
	w.number(size)
	w.put("\n")
}

// symbolType declares the symbol of the function c, or of a variable if c is nil.
func (w *assemblyWriter) symbolType(symbol []byte, c *Code) {
	w.directive(".type", symbol, ",")
	if c != nil {
		w.typeName("function\n")
	} else {
		w.typeName("object\n")
	}
}

// otherNames follows a definition with its aliases, and with the true name of each
// that instructions know by a stand-in. c is nil for a variable.
func (w *assemblyWriter) otherNames(id ir.GlobalID, c *Code) {
	w.trueName(alias{id: id, base: id}, c)
	for _, a := range w.aliases[id] {
		w.other = w.names.AppendGlobal(w.other[:0], a.id)
		w.linkage(a.id, w.other)
		w.equate(w.other, a, c)
		w.trueName(a, c)
	}
}

func (w *assemblyWriter) trueName(a alias, c *Code) {
	if name := &w.names.globals[a.id]; name.standIn && name.text != locationCounter {
		w.other = appendQuotedSymbol(w.other[:0], name.text)
		w.equate(w.other, a, c)
	}
}

// equate defines symbol as a point in the function or variable that has just ended.
func (w *assemblyWriter) equate(symbol []byte, a alias, c *Code) {
	if w.module.Globals[a.id].IFunc {
		w.directive(".type", symbol, ",")
		w.typeName("gnu_indirect_function\n")
	} else {
		w.symbolType(symbol, c)
	}
	if c != nil && c.Thumb {
		w.directive(".thumb_set", symbol, ", ")
	} else {
		w.directive(".set", symbol, ", ")
	}
	w.out = append(w.out, w.name...)
	w.addend(a.offset)
	w.put("\n")
	switch {
	case c == nil:
		w.size(symbol, w.aliasSize(a))
	case a.offset == 0:
		w.functionSize(symbol)
	default:
		w.size(symbol, 0)
	}
}

func (w *assemblyWriter) common(id ir.GlobalID) {
	g := &w.module.Globals[id]
	w.name = w.names.AppendGlobal(w.name[:0], id)
	w.checkSymbol(id)
	w.visibility(g, w.name)
	w.symbolType(w.name, nil)
	w.directive(".comm", w.name, ",")
	w.number(commonSize(g))
	w.put(",")
	w.number(1 << g.Align)
	w.put("\n")
}

// declaration describes a symbol that another object defines, if it is not the plain kind.
func (w *assemblyWriter) declaration(id ir.GlobalID) {
	g := &w.module.Globals[id]
	w.checkSymbol(id)
	w.name = w.names.AppendGlobal(w.name[:0], id)
	if binding(g) == elf.STB_WEAK {
		w.directive(".weak", w.name, "\n")
	}
	w.visibility(g, w.name)
}

// linkage gives the symbol of a definition its binding and visibility.
func (w *assemblyWriter) linkage(id ir.GlobalID, symbol []byte) {
	g := &w.module.Globals[id]
	w.checkSymbol(id)
	switch binding(g) {
	case elf.STB_GLOBAL:
		w.directive(".globl", symbol, "\n")
	case elf.STB_WEAK:
		w.directive(".weak", symbol, "\n")
	}
	w.visibility(g, symbol)
}

func (w *assemblyWriter) visibility(g *ir.Global, symbol []byte) {
	switch g.Visibility {
	case ir.Hidden:
		w.directive(".hidden", symbol, "\n")
	case ir.Protected:
		w.directive(".protected", symbol, "\n")
	}
}

// locationCounter is no symbol to an assembler, even in quotes.
const locationCounter = "."

// checkSymbol refuses the names that assemblers keep for themselves.
func (w *assemblyWriter) checkSymbol(id ir.GlobalID) {
	g, name := &w.module.Globals[id], &w.names.globals[id]
	if name.temporary || name.text[0] != '.' {
		return
	}
	special, _ := specialSection(name.text)
	if special.name == name.text || !g.Linkage.IsLocal() && (name.text == locationCounter || strings.HasPrefix(name.text, ".L")) {
		w.refuse(g, "assemblers reserve the name %q; use -filetype=obj", name.text)
	}
}
