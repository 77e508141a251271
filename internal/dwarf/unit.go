package dwarf

import (
	"bytes"
	dw "debug/dwarf"
	"path"
	"slices"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
)

// unit is the state of writing one compilation unit.
type unit struct {
	stamp     int32 // counts the units
	states    debuginfo.Table[nodeState]
	queue     []debuginfo.ID // nodes that have an entry, which is yet to be written
	directory []byte
	files     debuginfo.Strings
	pieces    map[debuginfo.ID][]piece // of each global variable

	nodes   [maxNesting]debuginfo.Node // the one being written, and those that hold it
	depth   int
	aside   debuginfo.Node // one that is only looked at
	lists   []uint64       // the elements of the tuples being written
	scratch []byte
	scopes  []writtenScope
}

// maxNesting bounds how deep the elements of a type or a template's packs lie within each other.
const maxNesting = 16

// nodeState is what the current unit has made of a node.
type nodeState struct {
	stamp      int32
	entry      entryID
	file       int32 // 1 + the index of a file in unit.files
	isInlined  bool  // a subprogram's entry is abstract
	isReserved bool  // it is that of a function, which is yet to be written
}

func (w *writer) state(id debuginfo.ID) *nodeState {
	s := w.states.At(id)
	if s.stamp != w.stamp {
		*s = nodeState{stamp: w.stamp}
	}
	return s
}

// look reads a node, which lasts until the next look. Its kind is Other if id is 0.
func (w *writer) look(id debuginfo.ID) *debuginfo.Node {
	if w.aside.Reset(debuginfo.Other, 0); id != 0 {
		w.reader.Read(id, &w.aside)
	}
	return &w.aside
}

// each visits the elements of a tuple, which may be 0.
func (w *writer) each(tuple debuginfo.ID, visit func(i int, id debuginfo.ID)) {
	n, start := w.look(tuple), len(w.lists)
	if n.Kind != debuginfo.Tuple {
		return
	}
	w.lists = append(w.lists, n.Parts...)
	for i := range len(n.Parts) {
		visit(i, debuginfo.ID(w.lists[start+i]))
	}
	w.lists = w.lists[:start]
}

// entryOf returns the entry for a node, which may be 0. Writing it waits for drain, so nothing recurses from type to type.
func (w *writer) entryOf(id debuginfo.ID) entryID {
	if id == 0 {
		return 0
	}
	s := w.state(id)
	if s.entry == 0 {
		s.entry, w.queue = w.newEntry(), append(w.queue, id)
	}
	return s.entry
}

// reserveEntry gives a node a new entry, which the caller will write.
func (w *writer) reserveEntry(id debuginfo.ID) entryID {
	e := w.newEntry()
	w.state(id).entry = e
	return e
}

// refer adds a reference to a node's entry.
func (w *writer) refer(name dw.Attr, id debuginfo.ID) { w.link(name, w.entryOf(id)) }

// mention makes sure that a node has an entry.
func (w *writer) mention(_ int, id debuginfo.ID) { w.entryOf(id) }

func (w *writer) drain() {
	const betweenPolls = 1 << 10
	for i := 0; i < len(w.queue); i++ {
		if i%betweenPolls == betweenPolls-1 {
			w.Poll()
		}
		id := w.queue[i]
		n := w.enter(id)
		w.describe(w.state(id).entry, w.contextOf(n), id, n)
		w.depth--
	}
	w.queue = w.queue[:0]
}

// enter reads a node, which lasts until depth is lowered again.
func (w *writer) enter(id debuginfo.ID) *debuginfo.Node {
	if w.depth == maxNesting {
		panic(&ir.Error{Pos: w.nodes[0].Pos, Message: "the elements of this node lie too deep within each other"})
	}
	w.reader.Read(id, &w.nodes[w.depth])
	w.depth++
	return &w.nodes[w.depth-1]
}

// contextOf returns the entry that a node's belongs in. Only a variable or a label brings about an entry for a block.
func (w *writer) contextOf(n *debuginfo.Node) entryID {
	if n.Kind == debuginfo.Subprogram && n.Ref(debuginfo.Declaration) != 0 {
		return root
	}
	needsBlock := n.Kind == debuginfo.LocalVariable || n.Kind == debuginfo.SourceLabel || n.Kind == debuginfo.Block
	id := n.Ref(debuginfo.Scope)
	for range debuginfo.MaxScopeDepth {
		if id == 0 {
			return root
		}
		e := w.state(id).entry
		if e != 0 && n.Kind != debuginfo.Subprogram {
			return e
		}
		switch scope := w.look(id); {
		case scope.Kind == debuginfo.SourceFile, scope.Kind == debuginfo.CompileUnit:
			w.state(id).entry = root
			return root
		case scope.Kind == debuginfo.BlockFile, scope.Kind == debuginfo.Block && !needsBlock:
			id = scope.Ref(debuginfo.Scope)
		default:
			return w.entryOf(id)
		}
	}
	panic(debuginfo.TooDeep(n.Pos))
}

func (w *writer) writeUnit(id debuginfo.ID, functions []int32) {
	var n debuginfo.Node
	if w.reader.Read(id, &n); n.Kind != debuginfo.CompileUnit {
		panic(&ir.Error{Pos: n.Pos, Message: "this node must be a !DICompileUnit"})
	}
	if n.Number(debuginfo.Emission) == debuginfo.EmitsNothing {
		return
	}
	w.stamp++
	w.entries, w.attributes = append(w.entries[:0], entry{}, entry{}), buffer{w.attributes.data[:0], w.attributes.fields[:0]}
	w.state(id).entry = root
	file := w.look(n.Ref(debuginfo.File))
	name := beforeZero(file.Text(debuginfo.Name))
	w.directory, w.files = beforeZero(file.Text(debuginfo.Directory)), debuginfo.Strings{}
	w.files.Add(pathOrUnknown(name))

	w.gatherPieces(n.Ref(debuginfo.Globals))
	w.prepareFunctions(functions)
	for _, i := range functions {
		w.Poll()
		w.writeFunction(i)
	}
	w.each(n.Ref(debuginfo.Globals), func(_ int, id debuginfo.ID) { w.entryOf(w.variableOf(id)) })
	for _, list := range [...]debuginfo.Field{debuginfo.Enums, debuginfo.Retained, debuginfo.Imports} {
		w.each(n.Ref(list), w.mention)
	}
	if w.drain(); w.entries[root].first == 0 {
		return
	}
	w.entries[0] = entry{}
	w.begin(root, 0, dw.TagCompileUnit)
	w.text(dw.AttrProducer, n.Text(debuginfo.Producer))
	if language := n.Number(debuginfo.Language); language != 0 {
		w.attribute(dw.AttrLanguage, formData2).fixed(language, 2)
	}
	w.text(dw.AttrName, name)
	w.text(dw.AttrCompDir, w.directory)
	w.next(dw.AttrStmtList, lineSection)
	w.unitRanges(functions)
	w.end()
	w.writeLines(functions)
	if !w.writeEntries() {
		panic(&ir.Error{Pos: n.Pos, Message: "some scopes of this unit lie within themselves"})
	}
}

func (w *writer) writeEntries() bool {
	const fullUnit = 1
	info := &w.sections[infoSection]
	start := info.beginLength()
	if info.fixed(uint64(w.Version), 2); w.Version >= 5 {
		info.bytes(fullUnit, byte(w.word))
	}
	if info.offset(abbreviationSection, 0); w.Version < 5 {
		info.bytes(byte(w.word))
	}
	defer info.endLength(start)
	return w.layOut(start - 4)
}

// fileNumber returns what the unit's line table calls a file, or its own file if id is 0.
func (w *writer) fileNumber(id debuginfo.ID) uint32 {
	index := int32(0)
	if id != 0 {
		if w.state(id).file == 0 {
			file := w.look(id)
			name, directory := beforeZero(file.Text(debuginfo.Name)), beforeZero(file.Text(debuginfo.Directory))
			if len(directory) > 0 && !path.IsAbs(string(name)) && !bytes.Equal(directory, w.directory) {
				name = slices.Concat(directory, []byte{'/'}, name)
			}
			w.state(id).file = int32(1 + w.files.Add(pathOrUnknown(name)))
		}
		index = w.state(id).file - 1
	}
	return uint32(index) + w.firstFile()
}

func (w *writer) firstFile() uint32 {
	if w.Version >= 5 {
		return 0
	}
	return 1
}

// pathOrUnknown serves line tables, where an empty name ends the list.
func pathOrUnknown(name []byte) []byte {
	if len(name) == 0 {
		return []byte("<unknown>")
	}
	return name
}

// beforeZero returns as much of a string as DWARF can hold.
func beforeZero(text []byte) []byte {
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return text[:i]
	}
	return text
}
