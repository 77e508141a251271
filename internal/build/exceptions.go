package build

import (
	"encoding/binary"
	"slices"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// An invoke is a call that ends its block. Each of its two edges leads to a new block, which takes
// the results or the exception out of their registers and jumps on. So both ways have a place
// for moves, and a landingpad is just two more parameters of its block.

// unwinding is the chance of an exception.
const unwinding = 1.0 / (1 << 20)

// invoke builds a call and the ir.Invoke after it.
func (b *Builder) invoke(v ir.Value) {
	in, succs := &b.f.Insts[v], b.f.Successors(b.irBlock)
	if b.sig.Personality == ir.NoGlobal {
		b.refuse("the personality must be a function")
	}
	b.out.Exceptions.HasPads, b.out.Exceptions.Personality = true, int32(b.sig.Personality)
	b.indexInputs()
	c, n := b.prepareCall(in)
	var room dag.SDNode
	if c.demoted {
		room = *b.g.At(c.values[0])
	}
	n.Imm = 1 + b.actionOf(succs[1].To)
	b.makeCall(c, n)
	returned, landed := b.newBlock(), b.newBlock()
	b.addEdge(returned, 1-unwinding)
	b.addEdge(landed, unwinding)
	b.end()

	if b.begin(returned); c.demoted {
		b.define(v, b.loadValue(in.Type, b.g.Make(&room), int64(b.StackAlign), false))
	} else {
		pieces, _ := b.unflatten(in.Type, b.receive(&c.results, dag.EntryState))
		b.define(v, pieces)
	}
	b.jump(mir.BlockID(succs[0].To))

	b.begin(landed)
	b.out.Blocks[landed].Cold = true
	b.edge(mir.BlockID(succs[1].To), 1)
	if pad := &b.values[b.f.IndexAfterPhis(succs[1].To)]; pad.flags&dead == 0 {
		for i, t := range [...]dag.Type{b.Word, dag.I32} {
			value := b.g.Make(&dag.SDNode{Op: dag.Result, Type: t, Args: [3]dag.SDValue{dag.EntryState}, Imm: int64(b.ExceptionRegs[i])})
			b.pass(b.one(value), pad.home+int32(i), false)
		}
	}
	b.end()
}

// resume goes on unwinding.
func (b *Builder) resume(in *ir.Inst) {
	personality := &b.f.Module.Globals[max(b.sig.Personality, 0)]
	if b.EndsCleanups && personality.Name == "__gxx_personality_v0" {
		b.callExtern("__cxa_end_cleanup", 0)
	} else {
		b.callExtern("_Unwind_Resume", 0, b.value(b.f.Args(in)[0])[0])
	}
}

// actionOf returns the action of a landing pad: 1 + the place of its first record, or 0 if it only cleans up.
func (b *Builder) actionOf(block ir.BlockID) int64 {
	pad, state, e := b.f.FirstAfterPhis(block), &b.blocks[block], &b.out.Exceptions
	if pad.Args.Len == 0 || state.action != 0 {
		return int64(state.action)
	}
	// A record is a type's number, a filter's or 0 for a cleanup, and the distance to the next record or 0.
	var records []byte
	for _, clause := range b.f.Args(pad) {
		if def := b.f.Def(clause); def.Type.Kind() != ir.KindArray {
			records = append(appendSigned(records, b.typeNumber(clause)), 1)
		} else {
			records = append(appendSigned(records, b.filterNumber(def)), 1)
		}
	}
	if pad.Imm != 0 {
		records = append(records, 0, 1)
	}
	records[len(records)-1] = 0
	if state.action = b.actions[string(records)]; state.action == 0 {
		if state.action = int32(1 + len(e.Actions)); b.actions == nil {
			b.actions = map[string]int32{}
		}
		b.actions[string(records)], e.Actions = state.action, append(e.Actions, records...)
	}
	return int64(state.action)
}

// appendSigned appends a number as SLEB128.
func appendSigned(dst []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

// typeInfo returns the global that a clause names, or ir.NoGlobal for null, which catches all.
func (b *Builder) typeInfo(v ir.Value) int32 {
	switch in := b.f.Def(v); {
	case in.Op == ir.BitCast, in.Op == ir.GEP && in.Imm == 0 && in.Args.Len == 1:
		if v.IsConst() {
			return b.typeInfo(b.f.Args(in)[0])
		}
	case in.Op == ir.GlobalAddr:
		return int32(in.Imm)
	case in.Op == ir.Zero:
		return int32(ir.NoGlobal)
	}
	b.refuse("the type of an exception must be a global or null")
	return 0
}

// typeNumber returns the selector of a type, which counts from 1.
func (b *Builder) typeNumber(v ir.Value) int64 { return b.numberOf(b.typeInfo(v)) }

func (b *Builder) numberOf(info int32) int64 {
	e := &b.out.Exceptions
	if !slices.Contains(e.Types, info) {
		e.Types = append(e.Types, info)
	}
	return int64(1 + slices.Index(e.Types, info))
}

// filterNumber returns the selector of a list of the types that may pass, which is negative.
func (b *Builder) filterNumber(list *ir.Inst) int64 {
	e := &b.out.Exceptions
	number := -1 - int64(len(e.Filters))
	add := func(info int32) {
		if b.EndsCleanups { // its lists have the types themselves, and count in entries
			e.Filters, e.Listed = append(e.Filters, 1), append(e.Listed, info)
		} else {
			e.Filters = binary.AppendUvarint(e.Filters, uint64(b.numberOf(info)))
		}
	}
	for _, v := range b.f.Args(list) {
		add(b.typeInfo(v))
	}
	if list.Op != ir.Aggregate && b.f.Types.Len(list.Type) > 0 {
		add(int32(ir.NoGlobal))
	}
	e.Filters = append(e.Filters, 0)
	return number
}
