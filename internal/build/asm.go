package build

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/dag"
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// AsmCall is what a node of inline assembly becomes. Its Imm is 1 + its index, in Builder.Asms and in mir.Func.Asms.
// The Imm of each of its Args and Results is an index into Operands.
type AsmCall struct {
	Operands []mir.Operand // that lack the registers of those, and the addresses
	IsEmpty  bool          // it only hides values and orders accesses
	Jumps    bool
}

// asmBuilder builds one statement of inline assembly.
type asmBuilder struct {
	*Builder
	in       *ir.Inst
	asm      mir.Asm
	call     AsmCall
	operands []asmOperand
	clobbers []mir.Reg
	popped   int // the x87's registers that it clobbers, a bit for each
	list     dag.SDValue
}

// asm builds inline assembly that does not jump.
func (b *Builder) asm(in *ir.Inst) []dag.SDValue {
	a := b.newAsm(in, false)
	return a.outputs(a.build())
}

func (b *Builder) newAsm(in *ir.Inst, jumps bool) *asmBuilder {
	source := &b.f.Asms[in.Imm]
	if source.Register != "" {
		if source.Text = b.Constraints.NamedRegister(source.Register, in.Type == ir.Void); source.Text == "" {
			b.refuse("this target has no register called %q", source.Register)
		}
	}
	b.out.Frame.HasCalls = b.out.Frame.HasCalls || source.AlignStack
	a := &asmBuilder{Builder: b, in: in, asm: mir.Asm{Source: source}, call: AsmCall{Jumps: jumps}}
	a.readConstraints(source)
	a.assignRegisters()
	return a
}

// build makes the node.
func (a *asmBuilder) build() dag.SDValue {
	a.asm.Operands = make([]mir.AsmOperand, len(a.operands))
	for i := range a.operands {
		if o := &a.operands[i]; o.IsOutput() && o.way == inRegisters {
			a.defineOutput(o, &a.asm.Operands[i])
		}
	}
	blocked := a.defineClobbers()
	for i := range a.operands {
		if o := &a.operands[i]; !o.IsOutput() || o.way == inMemory {
			a.passInput(o, &a.asm.Operands[i])
		}
	}
	a.useStack()
	a.useReserved()
	for _, r := range blocked {
		if !slices.ContainsFunc(a.operands, func(o asmOperand) bool {
			return (!o.IsOutput() || o.isTied) && a.unitsIn(o.registers...)&a.unitsIn(r) != 0
		}) {
			a.call.Operands = append(a.call.Operands, mir.Operand{Kind: mir.KindReg, Role: mir.UseFixed, With: uint8(r)})
		}
	}
	a.call.Operands = append(a.call.Operands, mir.ImmOf(int64(len(a.Asms))))
	a.call.IsEmpty = strings.TrimSpace(a.asm.Source.Text+a.asm.Before+a.asm.After) == "" && !a.call.Jumps
	a.Asms, a.out.Asms = append(a.Asms, a.call), append(a.out.Asms, a.asm)
	return a.effect(dag.SDNode{Op: dag.Asm, Args: [3]dag.SDValue{a.list}, Imm: int64(len(a.Asms))})
}

func (a *asmBuilder) defineOutput(o *asmOperand, shown *mir.AsmOperand) {
	o.first = len(a.call.Operands)
	*shown = mir.AsmOperand{First: o.first, Count: o.count(), Bits: o.unit.Bits()}
	for i := range o.count() {
		op := mir.DefOf(a.selector.NewReg(o.Register))
		if o.registers != nil {
			op.Role, op.With = mir.DefFixed, uint8(o.registers[i])
		} else if o.IsEarly {
			op.Role = mir.DefEarly
		}
		a.call.Operands = append(a.call.Operands, op)
	}
	if o.Test != "" {
		a.asm.After += a.line(o.Test, *shown)
	}
}

// defineClobbers returns the registers that are written before the inputs are read.
func (a *asmBuilder) defineClobbers() (early []mir.Reg) {
	var written mir.Units
	for _, o := range a.operands {
		if o.IsOutput() {
			written |= a.unitsIn(o.registers...)
		}
		if o.IsOutput() && o.IsEarly {
			early = append(early, o.registers...)
		}
	}
	for _, r := range a.clobbers {
		if written&a.unitsIn(r) == 0 {
			written, early = written|a.unitsIn(r), append(early, r)
			a.call.Operands = append(a.call.Operands, mir.Operand{Kind: mir.KindReg, Role: mir.DefFixed, With: uint8(r)})
		}
	}
	return early
}

// add adds an operand whose register or address is a value.
func (a *asmBuilder) add(op mir.Operand, v dag.SDValue) {
	a.list = a.g.Make(&dag.SDNode{Op: dag.Arg, Type: dag.List, Args: [3]dag.SDValue{v, a.list}, Imm: int64(len(a.call.Operands))})
	a.call.Operands = append(a.call.Operands, op)
}

// addAddress adds a memory operand. Its Imm is 1 until selection, if the address must be a register alone.
func (a *asmBuilder) addAddress(address dag.SDValue, plain bool) mir.AsmOperand {
	op := mir.Operand{Kind: mir.KindAddress}
	if plain {
		op.Imm = 1
	}
	a.add(op, address)
	return mir.AsmOperand{First: len(a.call.Operands) - 1, Count: 1}
}

func (a *asmBuilder) valueOfInput(o *asmOperand) []dag.SDValue {
	if o.IsIndirect {
		return a.loadValue(o.typ, a.scalar(o.argument), 0, false)
	}
	return a.lanes(o.argument)
}

// temporary returns a new slot for a value.
func (b *Builder) temporary(t ir.Type) (slot int, access dag.Access) {
	align := min(uint8(bits.TrailingZeros64(uint64(b.f.Types.Align(t)))), b.StackAlign)
	return b.out.NewSlot(mir.Slot{Size: max(b.f.Types.Size(t), 1), Align: align}), int64(align)
}

func (a *asmBuilder) inSlot(o *asmOperand) dag.SDValue {
	slot, access := a.temporary(o.typ)
	if o.slot = slot; !o.IsOutput() {
		a.storeValue(o.typ, a.valueOfInput(o), a.slotAddress(slot), access)
	}
	return a.slotAddress(slot)
}

func (a *asmBuilder) passInput(o *asmOperand, shown *mir.AsmOperand) {
	switch {
	case o.way == asImmediate:
		*shown = mir.AsmOperand{First: len(a.call.Operands), Count: 1, Bits: o.unit.Bits()}
		a.call.Operands = append(a.call.Operands, o.immediate)
	case o.way == inMemory && (o.IsIndirect || o.Pointer):
		*shown = a.addAddress(a.scalar(o.argument), o.Plain)
	case o.way == inMemory:
		*shown = a.addAddress(a.inSlot(o), o.Plain)
	case o.way == inRegisters:
		*shown = mir.AsmOperand{First: len(a.call.Operands), Count: o.count(), Bits: o.unit.Bits()}
		a.passRegisters(o)
	}
}

func (a *asmBuilder) passRegisters(o *asmOperand) {
	v, extension := a.toUnits(o.typ, a.valueOfInput(o))[0], dag.ZExt
	if o.typ == ir.Type(ir.KindFP128) {
		v = a.toPassed(ir.KindFP128, v)
	}
	if o.unit == dag.I32 && a.AsmExtendsSign {
		extension = dag.SExt
	}
	if o.unit.Bits()%o.Register.Bits() == 0 {
		extension = dag.NoOp
	}
	for i := range o.count() {
		op := mir.Operand{Kind: mir.KindReg}
		if o.registers != nil {
			op.Role, op.With = mir.UseFixed, uint8(o.registers[i])
		} else if o.tie != nil {
			op.Role, op.With = mir.UseTied, uint8(o.tie.first+i)
		}
		a.add(op, a.part(v, o.Register, i, extension))
	}
}

// outputs returns the result, given the node whose Results are the registers.
func (a *asmBuilder) outputs(node dag.SDValue) []dag.SDValue {
	var result []dag.SDValue
	for i := range a.operands {
		o := &a.operands[i]
		if !o.IsOutput() || o.way == inMemory {
			continue
		}
		var pieces []dag.SDValue
		if o.way == onStack {
			pieces = a.loadValue(o.typ, a.slotAddress(o.slot), int64(a.out.Frame.Slots[o.slot].Align), false)
		} else {
			pieces = a.fromRegisters(o, node)
		}
		if o.IsIndirect {
			a.storeValue(o.typ, pieces, a.scalar(o.argument), 0)
		} else {
			result = append(result, pieces...)
		}
	}
	return a.all(result)
}

func (a *asmBuilder) fromRegisters(o *asmOperand, node dag.SDValue) []dag.SDValue {
	parts := make([]dag.SDValue, o.count())
	for i := range parts {
		n := dag.SDNode{Op: dag.Result, Type: o.Register, Args: [3]dag.SDValue{node}, Imm: int64(o.first + i)}
		if node == dag.EntryState {
			n.Imm = int64(o.registers[i])
		}
		if parts[i] = a.g.Make(&n); o.Test != "" {
			parts[i] = a.g.Binary(dag.And, parts[i], a.g.Const(o.Register, 0xff))
		}
	}
	start, v := len(a.pieces), a.join(o.unit, parts)
	if o.typ == ir.Type(ir.KindFP128) {
		v = a.fromPassed(ir.KindFP128, v)
	}
	a.fromUnits(o.typ, []dag.SDValue{v})
	return a.pieces[start:]
}

// asmGoto builds inline assembly and the ir.CallBr after it. As with an invoke, each edge leads to a new block.
// Outputs have one definition, so with any of those the ways meet again, and part by the number of the one taken.
func (b *Builder) asmGoto(v ir.Value) {
	in, succs := &b.f.Insts[v], b.f.Successors(b.irBlock)
	b.indexInputs()
	a := b.newAsm(in, true)
	if slices.ContainsFunc(a.operands, func(o asmOperand) bool {
		return o.way == onStack || o.IsOutput() && (o.Test != "" || o.Reserved != mir.NoReg || o.IsIndirect && o.way != inMemory)
	}) {
		b.refuse("the outputs of asm goto must be plain registers or memory")
	}
	a.build()
	ways := make([]mir.BlockID, len(succs))
	for i := range ways {
		ways[i] = b.newBlock()
		b.addEdge(ways[i], 0)
	}
	b.end()
	if in.Type == ir.Void {
		for i, way := range ways {
			b.begin(way)
			b.jump(mir.BlockID(succs[i].To))
		}
		return
	}
	results, access := b.temporary(in.Type)
	taken, takenAccess := b.temporary(ir.I32)
	meeting := b.newBlock()
	for i, way := range ways {
		b.begin(way)
		b.storeValue(in.Type, a.outputs(dag.EntryState), b.slotAddress(results), access)
		b.store(b.g.Const(dag.I32, int64(i)), b.slotAddress(taken), 0, takenAccess)
		b.addEdge(meeting, 1)
		b.end()
	}
	b.begin(meeting)
	b.define(v, b.loadValue(in.Type, b.slotAddress(results), access, false))
	for i, succ := range succs[:len(succs)-1] {
		next, number := b.newBlock(), b.load(dag.I32, b.slotAddress(taken), 0, takenAccess, false)
		b.branch(b.g.SetCC(number, b.g.Const(dag.I32, int64(i)), cond.EQ), mir.BlockID(succ.To), next, 0)
		b.begin(next)
	}
	b.jump(mir.BlockID(succs[len(succs)-1].To))
}
