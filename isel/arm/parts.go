package arm

import (
	"slices"

	"github.com/llc-go/llc-go/internal/mir"
)

// partsPass readies the parts of NEON's registers for the allocator, as internal/mir/parts.go describes them.
// It makes one value of each run of registers, reads parts where they lie, and leaves few splits and joins.
type partsPass struct {
	*mir.Func
	values []partValue // by virtual register
	table  mir.InstID  // the join for the last look-up in this block

	hasParts bool
	parts    []mir.InstID // the joins and the lone splits
	readers  []mir.InstID // the instructions that could read one of those splits in place
}

type partValue struct {
	def    mir.InstID // if that is a join, or a split with no other def
	uses   int32
	placed int32 // uses that want it in some register of their own, or pass it on

	// Of a whole:
	splits    int32      // uses that are such splits
	first     mir.InstID // the first of those
	scattered bool       // they are not all in one block
	needed    bool       // some part has a placed use
}

func (p *partsPass) value(r mir.Reg) *partValue { return &p.values[r-mir.FirstVirtual] }

// each visits the instructions, every definition before its uses. visit may remove the one that it is given.
func (p *partsPass) each(visit func(id mir.InstID, in *mir.Inst)) {
	for _, b := range p.Order {
		p.table = 0
		for id, next := p.Blocks[b].First, mir.InstID(0); id != 0; id = next {
			next = p.Insts[id].Next
			visit(id, &p.Insts[id])
		}
	}
}

// eachPart is each for the joins and the lone splits.
func (p *partsPass) eachPart(visit func(id mir.InstID, in *mir.Inst)) {
	for _, id := range p.parts {
		visit(id, &p.Insts[id])
	}
}

// drop removes an instruction, and leaves nothing for eachPart to find in it.
func (p *partsPass) drop(id mir.InstID) {
	p.Remove(id)
	p.Insts[id].Op = mir.OpNone
}

func arrangeParts(f *mir.Func) {
	p := partsPass{Func: f}
	p.each(p.freeRuns)
	if !p.hasParts {
		return
	}
	p.values = make([]partValue, len(f.Classes))
	p.each(p.count)
	for _, b := range f.Order {
		for _, e := range f.Succs(b) {
			for _, arg := range f.RegsIn(e.Args) {
				p.noteUse(arg, true)
			}
		}
	}
	p.eachPart(p.flattenJoin)
	p.eachPart(p.flattenSplit)
	p.eachPart(p.surveySplit)
	for _, id := range p.readers {
		p.readInPlace(&f.Insts[id])
	}
	p.eachPart(p.mergeSplit)
}

func partOperand(r mir.Reg, part mir.Part) mir.Operand {
	return mir.Operand{Kind: mir.KindReg, Reg: r, Imm: int64(part)}
}

func mayHaveRun(op mir.Opcode) bool {
	return op >= opVTBL1 && op <= opVTBX4 || op >= firstPlain6 && op <= opVST4qpost
}

// runIn returns the operands, among the defs or among the uses, that a record fixes to a run.
func runIn(ops []mir.Operand, role mir.Role) (first, end int) {
	isMember := func(op mir.Operand) bool {
		r := mir.Reg(op.With)
		return op.Role == role && (r >= d16 && r < q0 || r >= q8)
	}
	if first = slices.IndexFunc(ops, isMember); first < 0 {
		return 0, 0
	}
	for end = first; end < len(ops) && isMember(ops[end]); {
		end++
	}
	return first, end
}

// freeRuns replaces an instruction's fixed runs by values, with a join before it and a split after it.
func (p *partsPass) freeRuns(id mir.InstID, in *mir.Inst) {
	if !mayHaveRun(in.Op) {
		p.hasParts = p.hasParts || in.Op == mir.OpSplit || in.Op == mir.OpJoin
		return
	}
	block, next, src, ops := in.Block, in.Next, in.Src, p.Ops(in)
	firstDef, endDefs := runIn(ops, mir.DefFixed)
	firstUse, endUses := runIn(ops, mir.UseFixed)
	p.hasParts = p.hasParts || endDefs+endUses > 0
	var room [2][10]mir.Operand
	join, split := append(room[0][:0], mir.Operand{}), room[1][:0]
	if endUses > 0 {
		join = p.gatherRun(join, ops, firstUse, endUses)
		// Both halves of a shuffle may look into one table.
		if last := &p.Insts[p.table]; p.table != 0 && endDefs == 0 && slices.Equal(p.Ops(last)[1:], join[1:]) {
			ops[firstUse].Reg, join = p.Ops(last)[0].Reg, nil
		} else if join[0] = mir.DefOf(ops[firstUse].Reg); endDefs > 0 {
			ops[firstUse].Role, ops[firstUse].With = mir.UseTied, uint8(firstDef)
		}
	}
	if endDefs > 0 {
		split = p.gatherRun(split, ops, firstDef, endDefs)
		ops[firstDef].Role = mir.Def
		split = append(split, mir.UseOf(ops[firstDef].Reg))
		for i := range endDefs - firstDef {
			split[i], split = mir.DefOf(split[i].Reg), append(split, mir.ImmOf(split[i].Imm))
		}
		p.Insert(block, next, p.NewInst(mir.OpSplit, src, split...))
	}
	if len(join) > 1 {
		made := p.NewInst(mir.OpJoin, src, join...)
		if p.Insert(block, id, made); !p.Insts[id].Is(mir.MayLoad | mir.MayStore) {
			p.table = made
		}
	}
}

// gatherRun makes some operands parts of one new value, and appends their old registers, each with its part.
func (p *partsPass) gatherRun(members, ops []mir.Operand, first, end int) []mir.Operand {
	offset := 0
	for i := first; i < end; i++ {
		size := int(p.Target.Classes[p.ClassOf(ops[i].Reg)].Size)
		part := mir.PartAt(offset, size)
		members, offset = append(members, partOperand(ops[i].Reg, part)), offset+size
		ops[i] = mir.Operand{Shift: part, With: uint8(first)}
	}
	class := classVq
	if offset > 32 {
		class = classFourQuads
	} else if offset > 16 {
		class = classTwoQuads
	}
	ops[first] = mir.Operand{Kind: mir.KindReg, Reg: p.NewReg(class), Shift: ops[first].Shift}
	return members
}

// readsInPlace reports whether an operand can be a part of a larger register.
func readsInPlace(in *mir.Inst, op *mir.Operand) bool {
	return in.Op >= mir.FirstTargetOpcode && op.Role == mir.Use && op.Kind == mir.KindReg && op.Shift == 0
}

func (p *partsPass) noteUse(r mir.Reg, isPlaced bool) {
	if r.IsVirtual() {
		p.value(r).uses++
		p.value(r).placed += int32(flag(isPlaced))
	}
}

func (p *partsPass) count(id mir.InstID, in *mir.Inst) {
	ops := p.Ops(in)
	if in.Op == mir.OpJoin || isLoneSplit(in) {
		p.value(ops[0].Reg).def, p.parts = id, append(p.parts, id)
	}
	for i := range ops {
		if op := &ops[i]; !op.Role.IsDef() {
			if p.noteUse(op.Reg, !readsInPlace(in, op) && !isLoneSplit(in)); p.defOf(op.Reg, mir.OpSplit) != nil {
				p.readers = append(p.readers, id)
			}
		}
	}
}

func isLoneSplit(in *mir.Inst) bool { return in.Op == mir.OpSplit && in.NumOps == 3 }

// defOf returns the operands of a value's definition, if that is a join or a lone split as op says.
func (p *partsPass) defOf(r mir.Reg, op mir.Opcode) []mir.Operand {
	if r.IsVirtual() && p.Insts[p.value(r).def].Op == op {
		return p.Ops(&p.Insts[p.value(r).def])
	}
	return nil
}

// flattenJoin takes in the joins that feed only this one. Only a Q register is known to have S registers.
func (p *partsPass) flattenJoin(id mir.InstID, in *mir.Inst) {
	if in.Op != mir.OpJoin {
		return
	}
	var room [1 + 16]mir.Operand
	ops := p.Ops(in)
	flat, isRun, changed := append(room[:0], ops[0]), p.ClassOf(ops[0].Reg) >= classTwoQuads, false
	for _, op := range ops[1:] {
		v, inner := p.value(op.Reg), p.defOf(op.Reg, mir.OpJoin)
		hasSingles := slices.ContainsFunc(inner, func(op mir.Operand) bool { return mir.Part(op.Imm).Size() == 4 })
		if inner == nil || v.uses > 1 || p.Insts[v.def].Block != in.Block || isRun && hasSingles {
			flat = append(flat, op)
			continue
		}
		for _, piece := range inner[1:] {
			flat = append(flat, partOperand(piece.Reg, mir.Part(piece.Imm).Within(mir.Part(op.Imm))))
		}
		p.drop(v.def)
		changed = true
	}
	if changed {
		become(p.Func, id, mir.OpJoin, flat...)
	}
}

// flattenSplit takes a part of a part from the whole.
func (p *partsPass) flattenSplit(_ mir.InstID, in *mir.Inst) {
	if !isLoneSplit(in) {
		return
	}
	ops := p.Ops(in)
	if outer := p.defOf(ops[1].Reg, mir.OpSplit); outer != nil {
		p.value(ops[1].Reg).uses--
		p.value(outer[1].Reg).uses++
		ops[1], ops[2].Imm = outer[1], int64(mir.Part(ops[2].Imm).Within(mir.Part(outer[2].Imm)))
	}
}

func (p *partsPass) surveySplit(id mir.InstID, in *mir.Inst) {
	if !isLoneSplit(in) {
		return
	}
	part, whole := p.value(p.Ops(in)[0].Reg), p.value(p.Ops(in)[1].Reg)
	if part.uses == 0 {
		whole.uses--
		p.drop(id)
		return
	}
	if whole.splits++; whole.first == 0 {
		whole.first = id
	}
	whole.scattered = whole.scattered || p.Insts[whole.first].Block != in.Block
	whole.needed = whole.needed || part.placed > 0
}

// fallsApart reports whether a whole is best split once and for all: some part must be a value of its own, and nothing else wants the whole.
func (v *partValue) fallsApart() bool { return v.needed && !v.scattered && v.splits == v.uses }

func (p *partsPass) readInPlace(in *mir.Inst) {
	ops := p.Ops(in)
	for i := range ops {
		op := &ops[i]
		if split := p.defOf(op.Reg, mir.OpSplit); split != nil && readsInPlace(in, op) && !p.value(split[1].Reg).fallsApart() {
			op.Reg, op.Shift = split[1].Reg, mir.Part(split[2].Imm)
		}
	}
}

// mergeSplit drops a split that nothing reads any more, and moves one of a whole that falls apart into the first.
func (p *partsPass) mergeSplit(id mir.InstID, in *mir.Inst) {
	if !isLoneSplit(in) {
		return
	}
	ops := p.Ops(in)
	switch whole := p.value(ops[1].Reg); {
	case !whole.fallsApart() && p.value(ops[0].Reg).placed == 0:
		p.drop(id)
	case whole.fallsApart() && whole.first != id && p.Insts[whole.first].NumOps < maxSplitOperands:
		var room [maxSplitOperands]mir.Operand
		merged := append(room[:0], p.Ops(&p.Insts[whole.first])...)
		become(p.Func, whole.first, mir.OpSplit, append(slices.Insert(merged, len(merged)/2, ops[0]), ops[2])...)
		p.drop(id)
	}
}

// maxSplitOperands leaves room for the four lanes and the two halves of a Q register.
const maxSplitOperands = 2*6 + 1
