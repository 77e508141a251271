package regalloc

import (
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/mir"
)

// value is a virtual register and its plain copies. Values are numbered from 1, in
// the order of their definitions.
type value struct {
	def, end point // where it starts, and where its last use in that block ends
	block    int32
	far      int32 // the list of its uses in other blocks
	uses     int32
	segs     span
	remat    mir.InstID // the definition, if repeating it can replace a reload
	class    mir.ClassID
	fixed    uint8 // the register that its definition writes; def is then the next step
	origin   uint8 // the fixed register that it comes from through ties, if any
	goal     uint8 // likewise the one that it goes to

	cheap      bool    // repeating the definition can replace a copy too
	storeAtDef bool    // a parameter that its incoming moves also write to the slot
	edgeFreq   float32 // of the edges that move something into a parameter

	web, next int32 // its web, and the next member
}

// refKind tells what a reference does, and so whether it needs a register.
type refKind uint8

const (
	refUse      refKind = iota // an operand's Reg
	refIndex                   // an operand's Index
	refDef                     //
	refFoldable                // a use that may read the slot
	refRemat                   // a definition that is dropped if it gets no register
	refFixedDef                // the move out of a fixed definition, at the next step
	refSource                  // the move into a fixed or tied use, at the step before
	refEdge                    // either end of a move on an edge
)

func (k refKind) needsRegister() bool { return k <= refDef }

func (k refKind) defines() bool { return k == refDef || k == refRemat || k == refFixedDef }

type refFlags uint8

const (
	wide     refFlags = 1 << iota // covers both points of its step
	detached                      // in no range: reg is a fixed definition's, or none to repeat the definition
	exempt                        // the registers that its own step reserves are no obstacle
	weakHint                      // the same register as the partner saves no instruction
	twoHints                      // the reference after the partner is a partner too
	isWhole                       // of an OpJoin or an OpSplit; the partner is its first member
)

// ref is a place where a value is read or written. References are numbered from 1.
type ref struct {
	at      point
	value   int32
	operand int32 // in Func.Operands
	partner int32 // the reference whose register it would like, or a negated register
	freq    float32
	kind    refKind
	flags   refFlags
	reg     uint8    // that of its range, or 0
	part    mir.Part // of its partner, if it is a member of that
}

func (r *ref) end() point { return r.at + 1 + point(r.flags&wide) }

// tie is a tied operand. If the instruction commutes, other is the use that could
// take its place, and until one is chosen both count as plain uses.
type tie struct{ def, use, other int32 }

// link is an argument of an edge, with its parameter.
type link struct {
	edge       int32
	arg, param int32 // values
	from, to   int32 // references, or 0 if no move is needed
	freq       float32
}

// keptCopy is a copy in the input that does more than rename a value.
type keptCopy struct {
	inst  mir.InstID
	class mir.ClassID
}

type farUse struct {
	block, next int32
	end         point
}

type scanner struct {
	values    []value
	valueOf   []int32 // by virtual register
	refs      []ref
	farUses   []farUse
	ties      []tie
	links     []link
	calls     []point
	copies    []keptCopy
	remats    []mir.InstID
	commuters []int32 // the defs that have twoHints
	used      mir.Units
}

// Frequencies are kept where sums of them neither vanish nor overflow.
const minFreq, maxFreq = 1e-6, 1e9

// scan numbers the steps, collects values and references, and reserves fixed registers.
func (a *Allocator) scan() {
	f := a.f
	steps := len(f.Insts) + 2*len(f.Order) // at most
	a.steps, a.blocks, a.blockOf = flat.Emptied(a.steps, steps), flat.Resized(a.blocks, len(f.Order)), flat.Resized(a.blockOf, len(f.Blocks))
	a.scanner = scanner{
		values: append(flat.Emptied(a.values, len(f.Classes)+1), value{}), valueOf: flat.Resized(a.valueOf, len(f.Classes)),
		refs:    append(flat.Emptied(a.refs, len(f.Operands)+1), ref{}),
		farUses: append(flat.Emptied(a.farUses, len(f.Insts)), farUse{}), ties: a.ties[:0], links: a.links[:0], calls: a.calls[:0], copies: a.copies[:0],
		remats: a.remats[:0], commuters: a.commuters[:0],
	}
	if f.Trace != nil {
		clear(a.valueOf) // a home may be a register that nothing defines any more
		f.Trace.Selected = mir.InstID(len(f.Insts))
	}
	a.resetOccupancy(2 * steps)
	for i, id := range f.Order {
		a.blockOf[id] = int32(i)
		a.scanBlock(int32(i), id)
	}
	// A parameter's value was not yet known on an edge that leads forward.
	for i := range a.links {
		a.links[i].param = a.valueOf[a.links[i].param]
	}
	a.reserveCalls(a.calls, a.target.CallClobbers)
	a.findPreds()
}

func (a *Allocator) here() point { return point(2 * len(a.steps)) }

func (a *Allocator) scanBlock(index int32, id mir.BlockID) {
	f, b := a.f, &a.blocks[index]
	source := &f.Blocks[id]
	*b = block{id: id, start: a.here(), freq: minFreq, depth: source.LoopDepth}
	if source.Freq > minFreq {
		b.freq = min(source.Freq, maxFreq)
	}
	for i := range source.Params.Len {
		a.newValue(f.Regs[source.Params.Start+i], index, b.start, b.start)
	}
	a.steps = append(a.steps, step{block: index})
	for id := source.First; id != 0; id = f.Insts[id].Next {
		if in := &f.Insts[id]; in.Op != mir.OpCopy || !a.propagateCopy(id) {
			a.scanInst(in, id, index)
			a.steps = append(a.steps, step{inst: id, block: index})
		}
	}
	if f.Terminator(id) == 0 {
		a.steps = append(a.steps, step{block: index})
	}
	b.end, b.links.start = a.here(), int32(len(a.links))
	for edge := source.Succs.Start; edge < source.Succs.Start+source.Succs.Len; edge++ {
		if e := &f.Edges[edge]; e.Args.Len > 0 {
			a.scanEdge(edge, index)
		}
	}
	b.links.end = int32(len(a.links))
}

func (a *Allocator) scanEdge(edge, from int32) {
	f, b := a.f, &a.blocks[from]
	e := &f.Edges[edge]
	params := f.RegsIn(f.Blocks[e.To].Params)
	for j, arg := range f.RegsIn(e.Args) {
		if arg == mir.NoReg {
			continue
		}
		v := a.valueOf[arg-mir.FirstVirtual]
		if !a.values[v].cheap {
			a.noteUse(v, from, b.end)
		}
		a.links = append(a.links, link{edge: edge, arg: v, param: int32(params[j] - mir.FirstVirtual), freq: b.freq * max(e.Prob, minFreq)})
	}
}

func (a *Allocator) newValue(r mir.Reg, block int32, def, end point) int32 {
	v := int32(len(a.values))
	a.valueOf[r-mir.FirstVirtual] = v
	a.values = append(a.values, value{})
	val := &a.values[v]
	val.def, val.end, val.block, val.class, val.web = def, end, block, a.f.ClassOf(r), v
	return v
}

// propagateCopy removes a copy between classes that have the same registers. Any
// other copy of a virtual register to another becomes a tied operand.
func (a *Allocator) propagateCopy(id mir.InstID) bool {
	ops := a.f.Ops(&a.f.Insts[id])
	if ops[0].Reg.IsVirtual() && ops[1].Reg.IsVirtual() {
		v, to := a.valueOf[ops[1].Reg-mir.FirstVirtual], a.f.ClassOf(ops[0].Reg)
		if from := &a.values[v].class; a.classes[*from].units == a.classes[to].units {
			if a.classes[to].size > a.classes[*from].size {
				*from = to
			}
			a.valueOf[ops[0].Reg-mir.FirstVirtual] = v
			a.f.Remove(id)
			return true
		}
		ops[0].Role, ops[1].Role, ops[1].With = mir.Def, mir.UseTied, 0
	}
	kept := keptCopy{inst: id}
	for _, op := range ops[:2] {
		if op.Reg.IsVirtual() {
			kept.class = a.f.ClassOf(op.Reg)
		}
	}
	a.copies = append(a.copies, kept)
	return false
}

func (a *Allocator) noteUse(v, block int32, end point) {
	val := &a.values[v]
	val.uses++
	switch {
	case val.block == block:
		val.end = max(val.end, end)
	case val.far != 0 && a.farUses[val.far].block == block:
		a.farUses[val.far].end = max(a.farUses[val.far].end, end)
	default:
		a.farUses = append(a.farUses, farUse{block, val.far, end})
		val.far = int32(len(a.farUses) - 1)
	}
}

func (a *Allocator) addRef(kind refKind, v int32, at point, operand int32, freq float32) *ref {
	a.refs = append(a.refs, ref{})
	r := &a.refs[len(a.refs)-1]
	r.at, r.value, r.operand, r.freq, r.kind = at, v, operand, freq, kind
	return r
}

// scanInst adds an instruction's references: first its uses, then its defs.
func (a *Allocator) scanInst(in *mir.Inst, id mir.InstID, block int32) {
	ops, at, freq := a.f.Ops(in), a.here(), a.blocks[block].freq
	first, defs, paired := int32(len(a.refs)), 0, false
	for i := range ops {
		op, operand := &ops[i], in.First+int32(i)
		if op.Role.IsDef() {
			defs = i + 1
			continue
		}
		if op.IsPart() {
			a.scanPart(id, op)
		}
		if op.Index.IsVirtual() {
			a.addRef(refIndex, a.valueOf[op.Index-mir.FirstVirtual], at, operand, freq)
		}
		if !op.Reg.IsVirtual() {
			if op.Role == mir.UseFixed && op.Reg == mir.NoReg { // it keeps the other uses out of a register
				a.reserve(a.unitsOf[op.With], at)
			}
			continue
		}
		v := a.valueOf[op.Reg-mir.FirstVirtual]
		if op.Role == mir.Use {
			a.addRef(a.useKind(in, operand, v), v, at, operand, freq)
		} else if fixed := fixedRegister(ops, op); fixed != mir.NoReg {
			a.reserve(a.unitsOf[fixed], at)
			a.used |= a.unitsOf[fixed]
			a.addRef(refSource, v, at-1, operand, freq).partner = -int32(fixed)
		} else {
			a.addRef(refUse, v, at, operand, freq)
			paired = true
		}
	}
	uses := span{first, int32(len(a.refs))}
	for i := range ops[:defs] {
		a.scanDef(in, id, i, block)
	}
	if paired {
		a.pairOperands(in, uses)
	} else if in.Op == mir.OpSplit || in.Op == mir.OpJoin {
		a.scanMembers(in, id, uses)
	}
	for i := uses.start; i < uses.end; i++ {
		r := &a.refs[i]
		if val := &a.values[r.value]; r.kind == refSource && val.cheap {
			r.flags |= detached
		} else if r.flags&wide == 0 {
			a.noteUse(r.value, block, r.at+1)
		}
	}
	if in.Is(mir.IsCall) {
		a.calls = append(a.calls, at+1)
	}
}

// fixedRegister returns the register that a use must be in, if any.
func fixedRegister(ops []mir.Operand, use *mir.Operand) mir.Reg {
	switch {
	case use.Role == mir.UseFixed:
		return mir.Reg(use.With)
	case use.Role != mir.UseTied:
		return mir.NoReg
	case ops[use.With].Role == mir.DefFixed:
		return mir.Reg(ops[use.With].With)
	case ops[use.With].Reg.IsVirtual():
		return mir.NoReg
	}
	return ops[use.With].Reg
}

// useKind tells whether a plain use of v may read its slot.
func (a *Allocator) useKind(in *mir.Inst, operand, v int32) refKind {
	desc, val := &a.target.Descs[in.Op], &a.values[v]
	if desc.MemSize != 0 && in.First+int32(desc.MemOperand) == operand && a.f.Operands[operand].Kind == mir.KindReg &&
		val.remat == 0 && desc.MemSize <= a.classes[val.class].size {
		return refFoldable
	}
	return refUse
}

func (a *Allocator) scanDef(in *mir.Inst, id mir.InstID, i int, block int32) {
	operand, at, freq := in.First+int32(i), a.here(), a.blocks[block].freq
	op := &a.f.Operands[operand]
	if op.Role == mir.DefFixed {
		for p := a.blocks[block].start; p <= at && in.Op == mir.OpEntry; p++ {
			a.reserve(a.unitsOf[op.With], p)
		}
		a.reserve(a.unitsOf[op.With], at+1)
		a.used |= a.unitsOf[op.With]
		if op.Reg.IsVirtual() {
			v := a.newValue(op.Reg, block, at+2, at+2)
			a.values[v].fixed = op.With
			a.addRef(refFixedDef, v, at+2, operand, freq).partner = -int32(op.With)
		}
		op.Reg = mir.Reg(op.With)
		return
	}
	if !op.Reg.IsVirtual() {
		return
	}
	v := a.newValue(op.Reg, block, at+1, at+2)
	r := a.addRef(refDef, v, at+1, operand, freq)
	if in.Is(mir.IsCall) {
		r.flags |= exempt
	}
	if op.Role == mir.DefEarly {
		a.startEarly(r)
	} else if in.Is(mir.Remat) {
		r.kind, a.values[v].remat, a.values[v].cheap = refRemat, id, in.Is(mir.Cheap)
		a.remats = append(a.remats, id)
	}
}

// startEarly makes a definition occupy its register while its step reads.
func (a *Allocator) startEarly(def *ref) {
	def.at &^= 1
	def.flags |= wide
	a.values[def.value].def = def.at
}

// pairOperands connects an instruction's tied and hinted uses with their defs.
func (a *Allocator) pairOperands(in *mir.Inst, uses span) {
	for u := uses.start; u < uses.end; u++ {
		use := &a.refs[u]
		op := &a.f.Operands[use.operand]
		if use.kind != refUse || op.Role == mir.Use {
			continue
		}
		d := uses.end
		for int(d) < len(a.refs) && a.refs[d].operand != in.First+int32(op.With) {
			d++
		}
		if int(d) == len(a.refs) {
			continue // hinted at a reserved register
		}
		def, other := &a.refs[d], a.commutesWith(in, uses, u)
		use.partner = d
		if op.Role == mir.UseTied {
			def.partner = u
			a.ties = append(a.ties, tie{d, u, other})
			if other == 0 {
				a.bindTie(use, def)
				a.readThroughDef(use, def, uses)
			}
			continue
		}
		use.flags |= weakHint
		if def.kind == refDef && def.partner == 0 {
			def.partner, def.flags = u, def.flags|weakHint
			if other == u+1 {
				def.flags |= twoHints
				a.commuters = append(a.commuters, d)
			}
		}
	}
}

// commutesWith returns the use that can change places with u, if the two are all the instruction has.
func (a *Allocator) commutesWith(in *mir.Inst, uses span, u int32) int32 {
	if !in.Is(mir.Commutes) || uses.len() != 2 || !a.optimize {
		return 0
	}
	other, x, y := 2*uses.start+1-u, &a.refs[uses.start], &a.refs[uses.start+1]
	ops := a.f.Operands
	if x.value == y.value || y.operand != x.operand+1 || !ops[x.operand-1].Role.IsDef() ||
		ops[x.operand].Kind != mir.KindReg || ops[y.operand].Kind != mir.KindReg || ops[a.refs[other].operand].Role != mir.Use ||
		a.classes[a.values[x.value].class].units != a.classes[a.values[y.value].class].units {
		return 0
	}
	return other
}

// bindTie makes a tied use a move into the register of its def.
func (a *Allocator) bindTie(use, def *ref) {
	use.kind, use.at = refSource, use.at-1
	a.startEarly(def)
}

// readThroughDef lets plain uses of a tied value read the def's register, so that `x+x` needs no copy.
func (a *Allocator) readThroughDef(tied, def *ref, uses span) {
	if a.f.Operands[def.operand].Role == mir.DefEarly ||
		a.classes[a.values[def.value].class].units&^a.classes[a.values[tied.value].class].units != 0 {
		return
	}
	for i := uses.start; i < uses.end; i++ {
		if r := &a.refs[i]; r.value == tied.value && (r.kind == refIndex || a.f.Operands[r.operand].Role == mir.Use) {
			r.value, r.flags = def.value, wide
			if r.kind == refFoldable {
				r.kind = refUse
			}
		}
	}
}

func (a *Allocator) findPreds() {
	for i := range a.blocks {
		for succs, j := a.f.Blocks[a.blocks[i].id].Succs, int32(0); j < succs.Len; j++ {
			a.blocks[a.blockOf[a.f.Edges[succs.Start+j].To]].preds.end++
		}
	}
	total := int32(0)
	for i := range a.blocks {
		preds := &a.blocks[i].preds
		*preds, total = span{total, total}, total+preds.end
	}
	a.preds = flat.Resized(a.preds, int(total))
	for i := range a.blocks {
		for succs, j := a.f.Blocks[a.blocks[i].id].Succs, int32(0); j < succs.Len; j++ {
			preds := &a.blocks[a.blockOf[a.f.Edges[succs.Start+j].To]].preds
			a.preds[preds.end] = int32(i)
			preds.end++
		}
	}
}

func (a *Allocator) predsOf(b int32) []int32 {
	return a.preds[a.blocks[b].preds.start:a.blocks[b].preds.end]
}
