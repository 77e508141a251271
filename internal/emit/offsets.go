package emit

import "github.com/llc-go/llc-go/internal/mir"

// A table of the style InlineOffsets counts halfwords forwards from its own start. It is one item, with
// its terminator. After it comes a relay for each successor: a jump that has no size until the table
// turns out not to reach that block. Entries only widen and relays only appear, so relaxation still ends.

const (
	tableJumpSize = 4
	maxByteOffset = 2 * 0xff
	maxHalfOffset = 2 * 0xffff

	// MaxOffsetEntries is the longest such table that reaches all its relays, should every entry need its own.
	MaxOffsetEntries = 1 << 14
)

func (e *Emitter) addOffsetTable(id mir.InstID, index int, succs []mir.Edge) {
	n, jump := int32(len(e.casesOf(index))), e.formsOf(e.target.Jump)
	jumpSize := e.sizeOf(&jump[len(jump)-1])
	e.makeRoom(2*n + jumpSize*int32(len(succs)))
	e.step(id)
	e.addItem(item{kind: offsetTable, inst: id, label: int32(index), size: tableJumpSize + n + n&1}, tableJumpSize+2*n)
	e.tables[index].relayLabels = int32(len(e.labels))
	for _, edge := range succs {
		e.bind(e.newLabel(), false)
		e.addItem(item{kind: relay, inst: e.newJump(), label: int32(edge.To)}, jumpSize)
	}
}

// entryTarget returns the label to which the table at e.items[at] leads for a successor.
func (e *Emitter) entryTarget(at int, successor int32) int32 {
	if it := &e.items[at+1+int(successor)]; it.size == 0 {
		return it.label
	}
	return e.tables[e.items[at].label].relayLabels + successor
}

// growTable adds the relays that the table at e.items[at] needs, widens it if it must, and reports whether it changed.
func (e *Emitter) growTable(at int, stretch int64) (changed bool) {
	it := &e.items[at]
	start := it.address() + tableJumpSize
	for i := range e.Func.Blocks[e.Func.Insts[it.inst].Block].Succs.Len {
		offset := e.addressOf(e.entryTarget(at, i)) - start
		switch relay := &e.items[at+1+int(i)]; {
		case relay.size == 0 && (offset < 0 || offset*stretch > maxHalfOffset):
			relay.size, changed = e.sizeOf(&e.formsOf(e.target.Jump)[0]), true
		case it.form == 0 && offset*stretch > maxByteOffset:
			it.form, it.size, changed = 1, tableJumpSize+2*int32(len(e.casesOf(int(it.label)))), true
			e.Func.Insts[it.inst].Op = e.target.WideTable
		}
	}
	return changed
}

func (e *Emitter) writeOffsetTable(at int) {
	it := &e.items[at]
	e.write(e.chooseForm(e.load(it.inst)))
	e.mark(e.target.DataMark)
	own, start, cases := e.tables[it.label].label, it.address()+tableJumpSize, e.casesOf(int(it.label))
	e.showLabel(own)
	for _, c := range cases {
		to := e.entryTarget(at, c)
		if e.AppendCode(uint64(e.addressOf(to)-start)/2, 1<<it.form); e.withText {
			e.AppendText([...]string{"\t.byte\t(", "\t.short\t("}[it.form])
			e.appendLabel(to)
			e.AppendText("-")
			e.appendLabel(own)
			e.AppendText(")/2\n")
		}
	}
	if len(e.Code)&1 != 0 {
		if e.AppendCode(0, 1); e.withText {
			e.AppendText("\t.byte\t0\n")
		}
	}
}

// writeRelay writes the relay at e.items[at], whose table is at e.items[table], if it is needed.
func (e *Emitter) writeRelay(table, at int) {
	if it := &e.items[at]; it.size != 0 {
		e.showLabel(e.entryTarget(table, int32(at-table-1)))
		e.writeItem(it)
	}
}
