// Package irbitcode reads LLVM's bitcode, and makes of it what package irtext makes of the same module's text.
//
// Read first goes over the module's entries, stepping over its blocks, and then reads types, attributes, constants
// and globals. Bodies are left to Parsers, which only read the Source and so may run side by side. What the records
// mean, once decoded, is in package irread. A place in bitcode is the offset of the byte in which a record starts.
package irbitcode

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

const (
	magic        = "BC\xC0\xDE"
	wrapperMagic = "\xDE\xC0\x17\x0B"
)

// Is reports whether src starts as bitcode does.
func Is(src []byte) bool {
	return bytes.HasPrefix(src, []byte(magic)) || bytes.HasPrefix(src, []byte(wrapperMagic))
}

// Source is a module whose bodies are still bitcode.
type Source struct {
	Module *ir.Module
	Bodies []Body
	Debug  *debuginfo.Module // or nil

	// NameBlocks makes Parsers read the names of blocks, which only dumps need.
	NameBlocks bool

	src       []byte
	ask       func()
	producer  string
	inherited [numBlockIDs][]abbreviation

	types      []typeEntry
	attributes []attributeList
	values     valueTable          // the globals, then the module's constants
	intrinsics []*irread.Intrinsic // for each GlobalID; nil for an ordinary global
	bundleTags []string

	metadata      metadataIndex
	metadataKinds map[uint64]string
	profileKind   uint64
	debug         debugIndex

	blockNumbers irread.Numberings[[]uint64]
}

// Body is the definition of a function.
type Body struct {
	Global ir.GlobalID
	Size   int // bytes of bitcode

	block     block
	signature *typeEntry
}

// Read reads all of src but the bodies of functions. It calls layout once, with the module's triple, and
// returns that call's error as it is. Other errors are *ir.Error, and come with a Source that serves only for
// Owner. The result refers to src, which must not change.
// Read and the Parsers call ask now and then, unless it is nil.
func Read(src []byte, layout func(triple string) (ir.Layout, error), ask func()) (s *Source, err error) {
	defer irread.Catch(&err)
	s = &Source{Module: &ir.Module{Types: &ir.Types{}}, src: src, ask: ask}
	irread.CheckFileSize(src)
	r := reader{Parser: s.newParser(s.Module.Types)}
	r.outline(r.findModule())
	if s.Module.Types.Layout, err = layout(s.Module.Triple); err != nil {
		return s, err
	}
	r.readTypes(r.blocks[typeBlock])
	r.readAttributes(r.blocks[attributeGroupBlock], r.blocks[attributeListBlock])
	r.declareGlobals()
	r.readConstants(&r.cursor, r.blocks[constantBlock], &s.values)
	r.defineGlobals()
	r.readMetadata(r.blocks[metadataKindBlock], r.blocks[metadataBlock])
	for r.open(&r.cursor, r.blocks[bundleTagBlock]); r.exists() && r.nextRecord(); {
		s.bundleTags = append(s.bundleTags, text(r.ops))
	}
	return s, nil
}

// Owner returns the global whose body or record is at pos, or nil.
func (s *Source) Owner(pos ir.Pos) *ir.Global {
	bit := 8 * uint64(pos)
	if i := slices.IndexFunc(s.Bodies, func(b Body) bool { return b.block.start <= bit && bit < b.block.end }); i >= 0 {
		return &s.Module.Globals[s.Bodies[i].Global]
	}
	if i := slices.IndexFunc(s.Module.Globals, func(g ir.Global) bool { return g.Pos == pos }); i >= 0 {
		return &s.Module.Globals[i]
	}
	return nil
}

// reader is the state of Read. Its Parser's Func is scratch space for constants.
type reader struct {
	*Parser
	strings     string             // the names of globals and comdats
	blocks      [numBlockIDs]block // those of which a module has one
	functions   []block
	globals     []savedRecord // in the order of their values
	comdatTable []savedRecord
	savedOps    []uint64

	sections, comdats []string
	data              irread.DataWriter
}

// savedRecord is a record that is understood only once later ones are.
type savedRecord struct {
	code uint64
	pos  int
	ops  []uint64
}

func (r *reader) save() savedRecord {
	if cap(r.savedOps)-len(r.savedOps) < len(r.ops) {
		r.savedOps = make([]uint64, 0, max(len(r.ops), min(2*cap(r.savedOps), 1<<14), 128))
	}
	first := len(r.savedOps)
	r.savedOps = append(r.savedOps, r.ops...)
	return savedRecord{r.code, r.pos, r.savedOps[first:]}
}

// restore makes a saved record the one at hand.
func (c *cursor) restore(saved *savedRecord) { c.code, c.pos, c.ops = saved.code, saved.pos, saved.ops }

// open puts a cursor before the first entry of a block.
func (p *Parser) open(c *cursor, b block) {
	c.block, c.src, c.bit, c.pos, c.inherited, c.own = b, p.s.src, b.start, int(b.start/8), nil, c.own[:0]
	if c.blob = nil; b.id < numBlockIDs {
		c.inherited = p.s.inherited[b.id]
	}
}

// unknown reports a number that means nothing in the releases that are read.
func (p *Parser) unknown(pos int, what string, number uint64) {
	irread.FailAt(pos, "%s %d is unknown: the bitcode is damaged, or not that of LLVM 14 to 22 (its writer is %.60q)",
		what, number, cmp.Or(p.s.producer, "not named"))
}

// unwrap returns the place in bytes of the bitcode itself.
func unwrap(src []byte) (start, end uint64) {
	const headerSize, offsetField, sizeField = 20, 8, 12
	if end = uint64(len(src)); bytes.HasPrefix(src, []byte(wrapperMagic)) {
		if len(src) < headerSize {
			irread.FailAt(len(src), "the bitcode is cut off in the header of its wrapper")
		}
		start = uint64(binary.LittleEndian.Uint32(src[offsetField:]))
		if end = start + uint64(binary.LittleEndian.Uint32(src[sizeField:])); end > uint64(len(src)) {
			irread.FailAt(sizeField, "the bitcode is cut off: its wrapper says that it ends at byte %d", end)
		}
	}
	if start%4 != 0 || !bytes.HasPrefix(src[start:end], []byte(magic)) {
		damaged(offsetField, "its wrapper points to something else")
	}
	return start, end
}

// findModule goes over the outermost blocks, up to the table of strings that follows the module.
func (r *reader) findModule() (module block) {
	start, end := unwrap(r.s.src)
	var file cursor
	r.open(&file, block{id: wholeFile, start: 8 * (start + uint64(len(magic))), end: 8 * end, idWidth: 2})
	for {
		if file.pos = int(file.bit / 8); file.bit >= file.end {
			irread.FailAt(file.pos, "the bitcode is cut off: it ends without a module and its table of strings")
		}
		if file.fixed(file.idWidth) != startOfBlock {
			damaged(file.pos, "a block must start here")
		}
		file.stepOverBlock()
		switch r.open(&r.cursor, file.inner); r.id {
		case identificationBlock:
			r.identify()
		case moduleBlock:
			if module.exists() {
				irread.Refuse(file.pos, "a file of several modules")
			}
			module = file.inner
		case stringTableBlock:
			if !module.exists() || !r.nextRecord() || r.code != stringTableBlob {
				damaged(file.pos, "a table of strings must have a blob, and follow a module")
			}
			r.strings = string(r.blob)
			return module
		}
	}
}

func (r *reader) identify() {
	for r.nextRecord() {
		if r.code == identProducer {
			r.s.producer = text(r.ops)
		} else if epoch := r.optional(); r.code == identEpoch && epoch != 0 {
			r.unknown(r.pos, "epoch", epoch)
		}
	}
}

// outline finds the module's blocks, and reads the records that depend on nothing.
func (r *reader) outline(module block) {
	const version = 2 // values are named by their distance, and names are in the table of strings
	m, versioned := r.s.Module, false
	for r.open(&r.cursor, module); r.next(); {
		if r.inner.exists() {
			r.noteBlock(r.inner)
			continue
		}
		switch r.read(); r.code {
		case moduleVersion:
			if n := r.take(); n != version {
				r.unknown(r.pos, "version", n)
			}
			versioned = true
		case moduleTriple:
			m.Triple = text(r.ops)
		case moduleSourceFile:
			m.SourceFile = text(r.ops)
		case moduleAsm:
			for line := range strings.Lines(text(r.ops)) {
				irread.AddModuleAsm(m, ir.AsmText{Text: strings.TrimSuffix(line, "\n"), Pos: ir.Pos(r.pos)})
			}
		case moduleSection:
			r.sections = append(r.sections, irread.SectionName(text(r.ops), r.pos))
		case moduleComdat:
			r.comdatTable = append(r.comdatTable, r.save())
		case moduleVariable, moduleFunction, moduleAlias, moduleIFunc:
			r.globals = append(r.globals, r.save())
		}
	}
	if !versioned {
		damaged(int(module.start/8), "the module has no version")
	}
}

func (r *reader) noteBlock(b block) {
	switch b.id {
	case infoBlock:
		r.readSharedAbbreviations(b)
	case functionBlock:
		r.functions = append(r.functions, b)
	case typeBlock, attributeGroupBlock, attributeListBlock, constantBlock, metadataBlock, metadataKindBlock, bundleTagBlock:
		if r.blocks[b.id].exists() {
			damaged(r.pos, "the module has a second block of kind %d", b.id)
		}
		r.blocks[b.id] = b
	}
}

// readSharedAbbreviations reads the abbreviations that every block of a kind starts with.
func (r *reader) readSharedAbbreviations(b block) {
	c, target := &r.nested, uint64(numBlockIDs)
	for r.open(c, b); c.nextOrAbbreviation(); {
		switch {
		case c.inner.exists():
		case c.layout == nil || c.code != definition:
			if c.read(); c.code == infoTarget {
				target = c.take()
			}
		case target < numBlockIDs:
			r.s.inherited[target] = append(r.s.inherited[target], c.layout)
		}
	}
}
