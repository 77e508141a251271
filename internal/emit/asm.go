package emit

import (
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/table"
)

// AsmSite is an OpAsm that is being emitted.
type AsmSite struct {
	Asm      *mir.Asm
	Operands []mir.Operand
	Labels   []int32 // to which it may jump
	Address  func(label int32) int64

	Function, Number int // together they tell it from all others in the module
	AsText           bool
}

// Assembly is inline assembly that has been read. For text it has only Text and Bound.
type Assembly interface {
	Text() []byte
	Bound() int32 // the most bytes that it can take

	// Place lays it out from an address in the function, and returns its size.
	Place(start int64) int32

	// Code returns it as last placed. Offsets count from the start of the function.
	Code() *obj.Code
}

// assemblies is the inline assembly of a function.
type assemblies struct {
	list    []Assembly
	symbols []obj.Symbol
	parts   []obj.Code
	align   uint8
	jumps   bool // some of it goes to blocks
}

func (e *Emitter) addAssembly(id mir.InstID) {
	f, in := e.Func, &e.Func.Insts[id]
	ops := f.Ops(in)
	site := &AsmSite{
		Asm: &f.Asms[ops[len(ops)-1].Imm], Operands: ops, Address: e.addressOf,
		Function: e.number, Number: len(e.asm.list), AsText: e.withText,
	}
	if in.Is(mir.Terminator) {
		for _, edge := range f.Succs(in.Block)[1:] {
			site.Labels, e.asm.jumps = append(site.Labels, int32(edge.To)), true
		}
	}
	a := e.Assemble(site)
	it, bound := item{kind: assembly, label: int32(len(e.asm.list))}, a.Bound()
	e.makeRoom(bound)
	if e.step(id); e.withText {
		it.size, e.Text = bound, append(e.Text, a.Text()...)
	}
	e.asm.list = append(e.asm.list, a)
	e.addItem(it, bound)
}

// paddingAt returns the size of padding. After assembly of a size that is only bounded, it may be the most.
func (e *Emitter) paddingAt(it *item) int32 {
	if e.withText && len(e.asm.list) > 0 {
		return max(int32(1)<<it.align-int32(1)<<e.target.MinAlign, 0)
	}
	return -it.start & (1<<it.align - 1)
}

// placeAssembly reports whether the size of the item changed.
func (e *Emitter) placeAssembly(it *item) bool {
	was := it.size
	if !e.withText {
		it.size = e.asm.list[it.label].Place(it.address())
	}
	return it.size != was
}

func (e *Emitter) writeAssembly(it *item) {
	if e.withText {
		e.Code = append(e.Code, make([]byte, it.size)...)
		return
	}
	code := e.asm.list[it.label].Code()
	for _, r := range code.Relocs {
		if r.To == obj.ToExtern {
			r.Index += int32(len(e.Func.Externs))
		}
		e.relocs = append(e.relocs, r)
	}
	e.Code, e.marks, e.Func.Externs = append(e.Code, code.Bytes...), append(e.marks, code.Marks...), append(e.Func.Externs, code.Externs...)
	e.asm.symbols, e.asm.parts = append(e.asm.symbols, code.Symbols...), append(e.asm.parts, code.Parts...)
	e.asm.align = max(e.asm.align, code.Align)
}

// exportAssembly adds to a function's code what its inline assembly needs.
func (e *Emitter) exportAssembly(code *obj.Code) {
	code.Symbols, code.Parts, code.Align = e.asm.symbols, e.asm.parts, max(code.Align, e.asm.align)
	if e.asm.jumps || e.asm.align > e.target.MinAlign {
		code.Pin(e.target.Object)
	}
}

// LoadSingle readies the last instruction of f for Holds and EncodeSingle, by which an assembler uses the forms.
func (e *Emitter) LoadSingle(f *mir.Func, t *Target, s *table.Setting) {
	if e.target != t {
		e.target, e.encoder = t, t.NewEncoder(e)
		e.machine.Encoder, e.env.Terms, e.env.Machine = e.encoder, t.Table.Terms, &e.machine
	}
	e.Func, e.env.Setting = f, s
	e.load(mir.InstID(len(f.Insts) - 1))
}

// Holds reports whether a guard of that instruction's record does.
func (e *Emitter) Holds(guard table.TermID) bool { return e.env.Holds(guard) }

// EncodeSingle returns that instruction in one of its forms. The results last until the next call.
func (e *Emitter) EncodeSingle(form *table.Form) ([]byte, []obj.Reloc) {
	e.Code, e.relocs = e.Code[:0], e.relocs[:0]
	e.encode(form)
	return e.Code, e.relocs
}
