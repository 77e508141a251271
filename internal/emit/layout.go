package emit

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
)

type itemKind uint8

const (
	branch itemKind = iota
	padding
	poolUser
	poolWord
	offsetTable
	relay
	assembly
)

// item is a thing whose size or content depends on addresses. It belongs at pos in the first pass's code.
type item struct {
	kind         itemKind
	align        uint8
	form         uint8 // of a branch; it only advances
	tried        bool  // that form has been found to reach the distance
	settled      bool  // it has no further form
	distance     int64
	pos, textPos int32
	relocs       int32 // how many of the first pass's come before it
	size         int32
	start        int32 // its address, as of the last round
	shift        int32 // the size of all items up to and with this one
	inst         mir.InstID
	label        int32 // that it refers to; for a pool word, its entry; for a table or assembly, its index
}

func (it *item) address() int64 { return int64(it.start) }

// label is a place in the first pass's code, after so many items and relocations.
type label struct{ pos, items, relocs int32 }

func (e *Emitter) addItem(it item, maxSize int32) {
	it.pos, it.textPos, it.relocs = int32(len(e.Code)), int32(len(e.Text)), int32(len(e.relocs))
	e.items, e.growth = append(e.items, it), e.growth+maxSize
}

func (e *Emitter) newLabel() int32 {
	e.labels = append(e.labels, label{})
	return int32(len(e.labels) - 1)
}

func (e *Emitter) bind(l int32, show bool) {
	e.labels[l] = label{int32(len(e.Code)), int32(len(e.items)), int32(len(e.relocs))}
	if show {
		e.showLabel(l)
	}
}

func (e *Emitter) showLabel(l int32) {
	if e.withText {
		e.appendLabel(l)
		e.AppendText(":\n")
	}
}

func (e *Emitter) addressOf(l int32) int64 {
	at := e.labels[l]
	if at.items == 0 {
		return int64(at.pos)
	}
	return int64(at.pos + e.items[at.items-1].shift)
}

func (e *Emitter) sizeOf(form *table.Form) int32 {
	size := int32(0)
	for _, w := range table.In(e.target.Table.Words, form.Words) {
		size += int32(w.Size)
	}
	return size
}

func (e *Emitter) addBranch(id mir.InstID, to int32) {
	forms := e.formsOf(e.Func.Insts[id].Op)
	e.step(id)
	size := e.sizeOf(&forms[0])
	if len(forms) == 1 {
		e.addItem(item{kind: branch, inst: id, label: to, size: size, settled: true}, size)
	} else {
		e.addItem(item{kind: branch, inst: id, label: to, size: size}, e.sizeOf(&forms[len(forms)-1]))
	}
}

// loadBranch is load for a branch, whose label is the distance from its start.
func (e *Emitter) loadBranch(it *item, stretch int64) []table.Form {
	e.aim(it, stretch)
	return e.load(it.inst)
}

func (e *Emitter) aim(it *item, stretch int64) {
	ops := e.Func.Ops(&e.Func.Insts[it.inst])
	for i := range ops {
		if ops[i].Kind == mir.KindSucc {
			ops[i].Imm = (e.addressOf(it.label) - it.address()) * stretch
		}
	}
}

// exactRounds is how many rounds of relaxation take distances as they are. Later ones double
// them, so that a chain of branches that each push the next out of range ends soon.
const exactRounds = 12

// relax gives each branch the first form that reaches. Forms only advance, so it ends.
func (e *Emitter) relax() {
	for round, changed := 0, true; changed; round++ {
		shift := int32(0)
		for i := range e.items {
			it := &e.items[i]
			if it.start = it.pos + shift; it.kind == padding {
				it.size = e.paddingAt(it)
			}
			shift += it.size
			it.shift = shift
		}
		stretch := int64(1)
		if changed = false; round >= exactRounds {
			stretch = 2
		}
		for i := range e.items {
			switch it := &e.items[i]; {
			case it.settled:
			case it.kind == branch, it.kind == relay && it.size != 0:
				changed = e.grow(it, 1) || stretch > 1 && e.grow(it, stretch) || changed
			case it.kind == assembly:
				changed = e.placeAssembly(it) || changed
			case it.kind == offsetTable:
				changed = e.growTable(i, stretch) || changed
			}
		}
	}
}

func (e *Emitter) grow(it *item, stretch int64) bool {
	distance := (e.addressOf(it.label) - it.address()) * stretch
	if it.tried && distance == it.distance {
		return false
	}
	it.tried, it.distance = true, distance
	forms, was := e.loadBranch(it, stretch), it.form
	for int(it.form) < len(forms)-1 && !e.env.Holds(forms[it.form].Guard) {
		it.form++
	}
	if it.form == was {
		return false
	}
	it.size = e.sizeOf(&forms[it.form])
	return true
}

// merge is the last pass.
func (e *Emitter) merge() {
	if e.target.CodeMark != "" {
		e.marks = append(e.marks, obj.Mark{Name: e.target.CodeMark})
	}
	if len(e.items) == 0 {
		return
	}
	code, text, relocs := e.Code, e.Text, e.relocs
	e.Code, e.Text, e.relocs = e.spare.code[:0], e.spare.text[:0], e.spare.relocs[:0]
	e.spare.code, e.spare.text, e.spare.relocs = code, text, relocs
	done := &item{}
	copyUpTo := func(pos, textPos int32) {
		for ; len(relocs) > 0 && int32(relocs[0].Offset) < pos; relocs = relocs[1:] {
			if relocs[0].Offset += uint32(done.shift); relocs[0].To == obj.ToCode {
				relocs[0].Addend += int64(done.shift)
			}
			e.relocs = append(e.relocs, relocs[0])
		}
		if pos > done.pos {
			e.mark(e.target.CodeMark)
		}
		if e.Code = append(e.Code, code[done.pos:pos]...); e.withText {
			e.Text = append(e.Text, text[done.textPos:textPos]...)
		}
	}
	lastTable := 0
	e.textShifts = e.textShifts[:0]
	for i := range e.items {
		e.current = &e.items[i]
		switch copyUpTo(e.current.pos, e.current.textPos); e.current.kind {
		case offsetTable:
			lastTable = i
			e.writeOffsetTable(i)
		case relay:
			e.writeRelay(lastTable, i)
		default:
			e.writeItem(e.current)
		}
		if done = e.current; e.Func.Trace != nil {
			e.textShifts = append(e.textShifts, int32(len(e.Text))-done.textPos)
		}
	}
	copyUpTo(int32(len(code)), int32(len(text)))
}

// mark notes that code, or data, comes next.
func (e *Emitter) mark(name string) {
	if name != "" && e.marks[len(e.marks)-1].Name != name {
		e.marks = append(e.marks, obj.Mark{Offset: uint32(len(e.Code)), Name: name})
	}
}

func (e *Emitter) writeItem(it *item) {
	switch it.kind {
	case padding:
		if e.Code = e.target.Pad(e.Code, int(it.size)); e.withText {
			e.AppendText("\t.p2align\t")
			e.AppendNumber(int64(it.align))
			e.AppendText("\n")
		}
	case assembly:
		e.writeAssembly(it)
	case poolWord:
		e.mark(e.target.DataMark)
		e.writePoolWord(it)
	case poolUser:
		e.write(e.chooseForm(e.load(it.inst)))
	default:
		e.writeBranch(it)
	}
}

// writeBranch recalls only bytes, since its text names a label. Whether it has a relocation may depend on those that it passes.
func (e *Emitter) writeBranch(it *item) {
	e.aim(it, 1)
	e.mark(e.target.CodeMark)
	passesRelocs := min(uint32(it.relocs-e.labels[it.label].relocs), 1)
	if e.missed.slot = -1; e.withText || !e.recalled(it.inst, uint64(it.form)<<1|uint64(passesRelocs)) {
		forms := e.load(it.inst)[it.form:]
		if len(forms) == 1 || !it.tried || it.distance != e.addressOf(it.label)-it.address() {
			e.chooseForm(forms[:1]) // grow has not seen that it reaches
		}
		e.write(&forms[0])
		e.remember()
	}
}

func (e *Emitter) write(form *table.Form) {
	e.mark(e.target.CodeMark)
	if e.encode(form); e.withText {
		e.print(form)
	}
}

// export copies the results out of the Emitter's storage.
func (e *Emitter) export(code *obj.Code) {
	code.Externs = slices.Clone(e.Func.Externs)
	if e.usesLiterals {
		for _, l := range e.Func.Literals {
			code.Literals = append(code.Literals, obj.Literal{Lo: l.Bits, Hi: l.Rest[0], Upper: [2]uint64(l.Rest[1:]), Size: l.Size})
		}
	}
	if e.usesLiterals = false; e.withText {
		code.Text = e.kept.code.Clone(e.Text)
	} else {
		code.Bytes, code.Relocs, code.Marks = e.kept.code.Clone(e.Code), e.kept.relocs.Clone(e.relocs), e.kept.marks.Clone(e.marks)
	}
	e.writeTables(code)
}
