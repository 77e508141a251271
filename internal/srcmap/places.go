package srcmap

import (
	"bytes"
	"cmp"
	dw "debug/dwarf"
	"math"
	"slices"

	"github.com/llc-go/llc-go/internal/dwarf"
	"github.com/llc-go/llc-go/internal/flat"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/mir"
	"github.com/llc-go/llc-go/internal/obj"
)

// placer lists where each variable is, step by step through its scope.
type placer struct {
	reacher
	order, sorted []int32 // the variables; the second by scope, with parameters first
	orderOf       []ir.Span
	firstSteps    []int32 // by block of the IR: 1 + the first step that stands for a point in it; empty until a label asks

	holds   [2][maxParts]int32 // the claims of the parts, at the last step and at this one
	until   obj.Spot           // up to which the values in the last expression stay where they are
	open    dwarf.Place
	hasGaps bool
}

func (l *Locator) placeVariables() {
	l.order, l.firstSteps = l.order[:0], l.firstSteps[:0]
	for i := range l.variables {
		l.order = append(l.order, int32(i))
	}
	l.orderOf = flat.Zeroed(l.orderOf, len(l.scopes))
	l.sorted = group(l.sorted, l.order, l.orderOf, func(number *int32) int32 { return l.variables[*number].scope })
	for i, span := range l.orderOf {
		l.scopes[i].Variables = span
		slices.SortStableFunc(in(l.sorted, span), func(a, b int32) int { return cmp.Compare(l.variables[a].argument-1, l.variables[b].argument-1) })
	}
	o := &l.out
	for _, number := range l.sorted {
		v, claims, first := &l.variables[number], in(l.claims, l.claimsOf[number]), len(o.Places)
		placed := dwarf.Variable{Node: v.node, Tag: v.tag}
		switch {
		case len(claims) == 0:
		case v.tag == dw.TagLabel:
			l.placeLabel(claims[0].before)
		case l.beginVariable(claims):
			placed.IsFixed = l.placeVariable(v.scope) && len(o.Places) == first+1
		}
		placed.Places = ir.Span{Start: int32(first), Len: int32(len(o.Places) - first)}
		o.Variables = append(o.Variables, placed)
	}
}

// placeLabel serves one that starts a block.
func (l *Locator) placeLabel(before int32) {
	if len(l.firstSteps) == 0 {
		l.firstSteps = flat.Zeroed(l.firstSteps, len(l.source.Blocks))
		for i, p := range slices.Backward(l.points) {
			if !p.inDoubt {
				l.firstSteps[l.blockOf(p.src)] = int32(i + 1)
			}
		}
	}
	block := l.blockOf(before)
	if step := l.firstSteps[block]; step != 0 && l.source.IndexAfterPhis(ir.BlockID(block)) == ir.Value(before) {
		l.out.Places = append(l.out.Places, dwarf.Place{Range: dwarf.Range{From: spotOf(int(step - 1))}})
	}
}

// placeVariable adds the places of the current variable, and reports whether they leave no gap in its scope.
// A place may reach over code outside the scope, where nothing asks for it.
func (l *Locator) placeVariable(scope int32) bool {
	ranges := in(l.ranges, l.rangesOf[scope])
	holds, next, end := l.holds[0][:len(l.fixed)], l.holds[1][:len(l.fixed)], ranges[len(ranges)-1].To
	l.open, l.hasGaps = dwarf.Place{}, false
	if !slices.Contains(l.fixed, varies) {
		if l.change(l.fixed, ranges[0].From, 0); l.until == math.MaxUint32 {
			l.closePlace(end)
			return !l.hasGaps
		}
	}
	l.until = 0
	from, to, done := int32(0), int32(0), ranges[0].From
	for _, r := range ranges {
		if l.fuel -= int(r.To-r.From) / 2; l.fuel < 0 {
			l.hasGaps = true
			break
		}
		for at := r.From; at < r.To; at, done = at+2, at+2 {
			p, isNew := &l.points[at/2], at >= l.until
			if p.inDoubt {
				l.claimsInDoubt(next)
				from, to = 0, 0
			} else if p.src < from || p.src >= to {
				from, to = l.claimsAt(p.src, next)
			} else if !isNew && l.until != at+1 {
				continue
			}
			if isNew || !slices.Equal(holds, next) {
				copy(holds, next)
				l.change(holds, at, done)
			}
			if l.until == at+1 {
				l.change(holds, at+1, at+1)
			}
		}
	}
	l.closePlace(done)
	return !l.hasGaps
}

// change starts a new place at a spot, unless the open one is the same. That ends at done.
func (l *Locator) change(claims []int32, at, done obj.Spot) {
	o, start := &l.out, len(l.out.Expressions)
	o.Expressions = l.appendParts(o.Expressions, claims, at)
	if bytes.Equal(o.Expressions[start:], in(o.Expressions, l.open.Expression)) {
		o.Expressions, l.hasGaps = o.Expressions[:start], l.hasGaps || l.open.Expression.Len == 0
		return
	}
	l.closePlace(done)
	l.open = dwarf.Place{Range: dwarf.Range{From: at}, Expression: ir.Span{Start: int32(start), Len: int32(len(o.Expressions) - start)}}
	l.hasGaps = l.hasGaps || l.open.Expression.Len == 0
}

func (l *Locator) closePlace(at obj.Spot) {
	if l.open.To = at; l.open.Expression.Len > 0 && at > l.open.From && !l.isEmpty(l.open.Range) {
		l.out.Places = append(l.out.Places, l.open)
	}
}

// appendParts appends the location of the whole variable, or nothing if all its parts are lost. It sets l.until.
func (l *Locator) appendParts(dst []byte, claims []int32, at obj.Spot) []byte {
	l.until = math.MaxUint32
	done := uint32(0) // the bytes that dst describes
	for part, next := 0, 0; part < len(claims); part = next {
		if next++; claims[part] == none {
			continue
		}
		c, from, to := &l.own[claims[part]], l.starts[part], uint32(0)
		for next < len(claims) && claims[next] != none && l.agree(c, &l.own[claims[next]]) {
			next++
		}
		if next < len(claims) {
			to = l.starts[next]
		}
		// The size of the variable is not known, so a last part without an end cannot be a piece.
		if c.kind == isLost || to == 0 && from != 0 || c.kind == isValue && c.Fragment != (dwarf.Fragment{From: from, To: to}) {
			continue
		}
		longer := dst
		if from > done {
			longer = dwarf.AppendPiece(longer, from-done)
		}
		if longer = l.appendLocation(longer, c, int64(from), at); longer == nil {
			continue
		}
		if dst, done = longer, to; to != 0 {
			dst = dwarf.AppendPiece(dst, to-from)
		}
	}
	return dst
}

// appendLocation appends where a claim has the variable's bytes from one on. It returns nil if an operand is nowhere.
func (l *Locator) appendLocation(dst []byte, c *claim, from int64, at obj.Spot) []byte {
	operands, words := in(l.operands, c.operands), in(l.body.Words, c.words)
	switch o := &operands[0]; {
	case len(words) > 0:
	case c.kind == isInMemory:
		return l.appendOperand(dst, o, c.offset+from, at)
	case o.kind == mir.IsConstant && int(o.bits) > 8*l.machine.PointerSize:
		return dwarf.AppendWide(dst, uint64(o.number))
	case o.kind == mir.Allocated && o.bits%8 == 0:
		if h := l.holderOf(o, at); h >= firstSlot {
			return l.appendSlot(dst, int(h-firstSlot), 0)
		} else if h != 0 {
			return dwarf.AppendRegister(dst, l.f.Target.Regs[h].DWARF)
		}
		return nil
	}
	if len(words) == 0 || words[0] != dwarf.OpArgument {
		dst = l.appendOperand(dst, &operands[0], 0, at)
	}
	for op := []uint64(nil); len(words) > 0 && dst != nil; {
		switch op, words = dwarf.NextOperation(words); op[0] {
		case dwarf.OpArgument:
			dst = l.appendOperand(dst, &operands[op[1]], 0, at)
		case dwarf.OpConvert:
			const signed, signedChar = 5, 6
			dst = l.appendExtension(dst, uint8(op[1]), op[2] == signed || op[2] == signedChar)
		default:
			dst = dwarf.AppendOperation(dst, op)
		}
	}
	if dst == nil {
		return nil
	} else if c.kind == isValue {
		return append(dst, dwarf.OpStackValue)
	}
	return dwarf.AppendOffset(dst, c.offset+from)
}

func (l *Locator) holderOf(o *operand, at obj.Spot) holder {
	h, until := l.holderAt(int32(o.number), at)
	l.until = min(l.until, until)
	return h
}

// appendOperand appends what pushes an operand, extended with zeros, plus an offset. It returns nil if that is nowhere.
func (l *Locator) appendOperand(dst []byte, o *operand, offset int64, at obj.Spot) []byte {
	switch offset += o.offset; {
	case o.kind == mir.IsConstant:
		return dwarf.AppendUnsigned(dst, uint64(o.number+offset))
	case o.kind == mir.IsSlot && o.align == 0:
		return l.appendSlot(dst, int(o.number), offset)
	case o.kind == mir.IsSlot:
		dst = append(dwarf.AppendLEB(append(l.appendSlot(dst, int(o.number), 1<<o.align-1), dwarf.OpSigned), -1<<o.align), dwarf.OpAnd)
		return dwarf.AppendOffset(dst, offset)
	}
	t := l.f.Target
	switch h := l.holderOf(o, at); {
	case h >= firstSlot:
		dst = append(l.appendSlot(dst, int(h-firstSlot), 0), dwarf.OpDerefSize, min(l.values[o.number].size, uint8(l.machine.PointerSize)))
	case !slices.Contains(t.Classes[0].Order, mir.Reg(h)):
		return nil
	case int(o.bits) == 8*l.machine.PointerSize:
		return dwarf.AppendBased(dst, t.Regs[h].DWARF, offset)
	default:
		dst = dwarf.AppendBased(dst, t.Regs[h].DWARF, 0)
	}
	return dwarf.AppendOffset(l.appendExtension(dst, o.bits, false), offset)
}

// appendExtension appends what extends the low bits of the top of the stack to its whole width.
func (l *Locator) appendExtension(dst []byte, bits uint8, bySign bool) []byte {
	spare := uint64(8*l.machine.PointerSize) - uint64(bits)
	switch {
	case spare == 0:
		return dst
	case bySign:
		return append(dwarf.AppendUnsigned(append(dwarf.AppendUnsigned(dst, spare), dwarf.OpShl), spare), dwarf.OpShra)
	}
	return append(dwarf.AppendUnsigned(dst, 1<<bits-1), dwarf.OpAnd)
}

// appendSlot appends what pushes the address of a slot, plus an offset. The frame's base is the stack pointer before the call.
func (l *Locator) appendSlot(dst []byte, slot int, offset int64) []byte {
	frame := &l.f.Frame
	s := &frame.Slots[slot]
	switch {
	case s.Kind == mir.SlotIncoming:
	case frame.Realign != 0:
		at := l.plan.PlaceOf(s)
		return dwarf.AppendBased(dst, l.f.Target.Regs[at.Base].DWARF, at.Offset+offset)
	default:
		offset -= frame.Size + l.machine.CallPushes
	}
	return dwarf.AppendLEB(append(dst, dwarf.OpInFrame), s.Offset+offset)
}
