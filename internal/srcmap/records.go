package srcmap

import (
	"cmp"
	dw "debug/dwarf"
	"slices"

	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/dwarf"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
)

// binder sorts the debug records by variable, and works out what each means in machine code.
type binder struct {
	variableNumbers instances
	variables       []variable
	listed, claims  []claim // the second by variable
	claimsOf        []ir.Span
	operands        []operand // for each of Body.Operands
}

// variable is one instance of a variable or a label.
type variable struct {
	node     debuginfo.ID
	scope    int32
	argument uint16
	tag      dw.Tag
}

// claim is what a record says about some bytes of a variable, from an instruction on.
type claim struct {
	variable int32
	before   int32
	dwarf.Fragment
	kind      claimKind
	isLasting bool // if no other contradicts it, it holds ahead of its record too
	operands  ir.Span
	words     ir.Span
	offset    int64 // from the address that the words give to the variable's first byte
}

type claimKind uint8

const (
	isLost claimKind = iota
	isValue
	isInMemory
)

// operand is a record's, as machine code has it.
type operand struct {
	kind   mir.HomeKind // Homeless, Allocated, IsConstant or IsSlot
	align  uint8
	bits   uint8
	number int64
	offset int64 // from a slot
}

// inAlloca returns the alloca that v points into at a constant offset, and that; or else v.
func (l *Locator) inAlloca(v ir.Value) (_ ir.Value, offset int64) {
	const maxDepth = 8
	f, base := l.source, v
	for range maxDepth {
		in := f.Def(base)
		switch {
		case in.Op == ir.Alloca && in.Block == 0 && f.Args(in)[0].IsConst():
			return base, offset
		case in.Op == ir.GEP && in.Args.Len == 1 && in.Type == ir.Ptr:
			offset += in.Imm
		case in.Op != ir.BitCast || in.Type != ir.Ptr:
			return v, 0
		}
		base = f.Args(in)[0]
	}
	return v, 0
}

func (l *Locator) resolve(o debuginfo.Operand) operand {
	if o.Kind == debuginfo.Constant {
		return operand{kind: mir.IsConstant, bits: o.Width, number: int64(o.Bits)}
	}
	if o.Kind == debuginfo.Local {
		v, offset := l.inAlloca(ir.Value(o.Bits))
		home := l.trace.Homes[v]
		resolved := operand{kind: home.Kind, align: home.Align, number: home.Number, offset: offset}
		if home.Kind != mir.Homeless {
			resolved.bits = uint8(l.source.Types.Bits(l.source.Insts[v].Type))
		}
		switch {
		case home.Kind == mir.IsConstant:
			resolved.number &= 1<<resolved.bits - 1
			return resolved
		case home.Kind == mir.Allocated && offset == 0 && home.Number < int64(len(l.values)),
			home.Kind == mir.IsSlot && l.hasRoom(int(home.Number)):
			return resolved
		}
	}
	return operand{kind: mir.Homeless}
}

func (l *Locator) hasRoom(slot int) bool {
	kind := l.f.Frame.Slots[slot].Kind
	return kind == mir.SlotIncoming || kind == mir.SlotLocal && l.plan.IsPlaced(slot)
}

// gatherVariables finds those whose scopes have code: the function's own, in the order of the source, and any that a record names.
func (l *Locator) gatherVariables() {
	body := l.body
	l.variableNumbers.reset(len(body.Records) / 2)
	l.variables, l.listed = l.variables[:0], l.listed[:0]
	if retained := l.subprogram.Ref(debuginfo.Elements); retained != 0 {
		if body.Reader.Read(retained, &l.subprogram); l.subprogram.Kind == debuginfo.Tuple {
			for _, id := range l.subprogram.Parts {
				l.variableOf(instance{node: debuginfo.ID(id)})
			}
		}
	}
	l.operands = flat.Resized(l.operands, len(body.Operands))
	for i, o := range body.Operands {
		l.operands[i] = l.resolve(o)
	}
	slices.SortFunc(body.Links, func(a, b debuginfo.Link) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Inst, b.Inst)) })
	for i := range body.Records {
		r := &body.Records[i]
		number := l.variableOf(instance{r.Variable, r.InlinedAt})
		if number < 0 || int(r.Before) >= len(l.source.Insts) || !l.flow.Reachable(int32(l.source.Insts[r.Before].Block)) {
			continue
		}
		c := l.claimOf(r)
		c.variable, c.before = number, int32(r.Before)
		l.listed = append(l.listed, c)
		for _, o := range in(l.operands, c.operands) {
			if o.kind == mir.Allocated {
				v := &l.values[o.number]
				v.weight = max(v.weight, l.scopes[l.variables[number].scope].size)
			}
		}
	}
	l.claimsOf = flat.Zeroed(l.claimsOf, len(l.variables))
	l.claims = group(l.claims, l.listed, l.claimsOf, func(c *claim) int32 { return c.variable })
}

// variableOf returns the number of a variable, or a negative one if it is none or its scope has no code.
func (l *Locator) variableOf(key instance) int32 {
	const unseen = none - 1
	number := l.variableNumbers.find(key)
	if number != none {
		return number
	}
	facts := l.factsOf(key.node)
	v := variable{node: key.node, scope: l.scopeOf(instance{facts.scope, key.inlinedAt}), argument: facts.argument, tag: dw.TagVariable}
	if facts.kind == debuginfo.SourceLabel {
		v.tag = dw.TagLabel
	} else if v.argument != 0 {
		v.tag = dw.TagFormalParameter
	}
	if number = unseen; l.scopes[v.scope].size > 0 && (facts.kind == debuginfo.LocalVariable || facts.kind == debuginfo.SourceLabel) {
		number, l.variables = int32(len(l.variables)), append(l.variables, v)
	}
	l.variableNumbers.add(key, number)
	return number
}

func (l *Locator) claimOf(r *debuginfo.Record) claim {
	words, fragment, isExact := dwarf.CutFragment(in(l.body.Words, r.Words))
	c := claim{Fragment: fragment, kind: isValue, operands: r.Operands, words: ir.Span{Start: r.Words.Start, Len: int32(len(words))}}
	address := r.Operands.Start + r.Operands.Len
	switch {
	case r.Kind == debuginfo.Declares:
		c.kind, c.isLasting = isInMemory, true
	case r.Kind == debuginfo.Assigns && l.operands[address].kind != mir.Homeless:
		// Other code may write to the variable, so no value lasts; and its memory is stale if the store has gone.
		c.kind, c.isLasting, c.operands, c.words = isInMemory, true, ir.Span{Start: address, Len: 1}, r.AddressWords
		isExact = isExact && l.isStoredNearby(r)
	}
	if !isExact || !l.readWords(&c) {
		return claim{Fragment: fragment}
	}
	return c
}

// isStoredNearby reports whether the instruction that makes an assignment is still in the record's block, or is the variable's alloca.
func (l *Locator) isStoredNearby(r *debuginfo.Record) bool {
	f, links := l.source, l.body.Links
	byInst := func(link debuginfo.Link, inst ir.Value) int {
		return cmp.Or(cmp.Compare(link.ID, r.Link), cmp.Compare(link.Inst, inst))
	}
	block := f.Blocks[f.Insts[r.Before].Block].Insts
	if i, _ := slices.BinarySearchFunc(links, ir.Value(block.Start), byInst); i < len(links) && links[i].ID == r.Link && links[i].Inst < r.Before {
		return true
	}
	i, _ := slices.BinarySearchFunc(links, 0, byInst)
	return i < len(links) && links[i].ID == r.Link && f.Insts[links[i].Inst].Op == ir.Alloca
}

// readWords settles whether a claim's words give a value or an address, and reports whether a debugger would compute what they mean.
func (l *Locator) readWords(c *claim) bool {
	operands, words, width := in(l.operands, c.operands), in(l.body.Words, c.words), 8*l.machine.PointerSize
	isNarrow, isWide := false, false
	for _, o := range operands {
		if o.kind == mir.Homeless {
			return false
		}
		isNarrow, isWide = isNarrow || int(o.bits) < width, isWide || int(o.bits) > width
	}
	var op []uint64
	for left := words; len(left) > 0; {
		if op, left = dwarf.NextOperation(left); op == nil {
			return false
		}
		switch code := op[0]; {
		case code == dwarf.OpFragment, code == dwarf.OpStackValue && len(left) > 0,
			code == dwarf.OpArgument && op[1] >= uint64(len(operands)),
			code == dwarf.OpConvert && op[1]-1 >= uint64(width),
			// LLVM writes these for operations with and without a sign, and for any width.
			code == dwarf.OpMod, code >= dwarf.OpGreaterOrEq && code <= dwarf.OpLess,
			isNarrow && (code == dwarf.OpDiv || code == dwarf.OpShra || code == dwarf.OpShr || code == dwarf.OpEqual || code == dwarf.OpNotEqual):
			return false
		}
	}
	switch {
	case op != nil && op[0] == dwarf.OpStackValue:
		c.kind, c.words.Len = isValue, c.words.Len-1
	case c.kind == isInMemory:
	case op != nil && op[0] == dwarf.OpDeref:
		c.kind, c.words.Len = isInMemory, c.words.Len-1
	case op != nil:
		return false
	}
	if words = in(l.body.Words, c.words); c.kind == isInMemory && len(operands) == 1 {
		// Claims on the parts of one object come out equal.
		if len(words) == 2 && words[0] == dwarf.OpPlusNumber {
			c.offset, c.words.Len = int64(words[1]), 0
		}
		if c.words.Len == 0 {
			c.offset, operands[0].offset = c.offset+operands[0].offset, 0
		}
	}
	if c.kind == isInMemory {
		c.offset -= int64(c.From)
	}
	isPlain := len(words) == 0 && c.kind == isValue
	return (len(operands) == 1 || len(words) > 0 && words[0] == dwarf.OpArgument) && (!isWide || isPlain)
}

// agree reports whether two claims say the same about any byte that both cover.
func (l *Locator) agree(a, b *claim) bool {
	return a == b || a.kind == b.kind && a.offset == b.offset && (a.kind != isValue || a.Fragment == b.Fragment) &&
		slices.Equal(in(l.operands, a.operands), in(l.operands, b.operands)) && slices.Equal(in(l.body.Words, a.words), in(l.body.Words, b.words))
}
