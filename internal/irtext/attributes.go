package irtext

import (
	"bytes"
	"cmp"
	"strconv"

	"github.com/llc-go/llc-go/internal/ir"
)

// funcAttrs is a set of attributes of a function or a call.
type funcAttrs struct {
	flags         ir.FuncAttrs
	framePointer  ir.FramePointer
	align         uint8
	cpu, features string
	bufferSize    int64
	interrupt     string
	stackAlign    uint8

	// The place of an attribute that is not served, or 0. Most matter only in a
	// definition, so a declaration that has them is accepted.
	refused, refusedInCall int
}

func (a *funcAttrs) merge(b *funcAttrs) {
	a.flags |= b.flags
	a.interrupt, a.stackAlign = cmp.Or(b.interrupt, a.interrupt), max(a.stackAlign, b.stackAlign)
	a.align, a.bufferSize = max(a.align, b.align), max(a.bufferSize, b.bufferSize)
	a.refused, a.refusedInCall = max(a.refused, b.refused), max(a.refusedInCall, b.refusedInCall)
	if b.framePointer != ir.FramePointerUnset {
		a.framePointer = b.framePointer
	}
	if b.cpu != "" {
		a.cpu = b.cpu
	}
	if b.features != "" {
		a.features = b.features
	}
}

func (l *lexer) refuseAttribute(pos int) {
	if pos != 0 {
		refuse(pos, "the attribute "+l.spelling(pos))
	}
}

// attributeGroup reads attributes #N = { ... }.
func (r *reader) attributeGroup() {
	if r.next(); r.tok != tGroup {
		r.expected("the number of an attribute group")
	}
	id := r.s.groupNames.add(&r.token)
	if int(id) == len(r.s.groups) {
		r.s.groups = append(r.s.groups, funcAttrs{})
	}
	r.next()
	r.expect('=')
	r.expect('{')
	r.funcAttributes(&r.s.groups[id])
	if !r.accept('}') {
		r.expected("an attribute or '}'")
	}
}

// funcAttributes reads any attributes of a function or a call.
func (p *Parser) funcAttributes(a *funcAttrs) {
	for {
		switch p.tok {
		case tGroup:
			// A group that is not defined is empty: functions are often pasted without theirs.
			if id := p.s.groupNames.findNumber(p.num); id != absent {
				a.merge(&p.s.groups[id])
			}
			p.next()
		case tFuncAttr:
			a.flags |= ir.FuncAttrs(p.num)
			p.skipAttribute()
		case tIdleAttr:
			p.skipAttribute()
		case tRefusedAttr:
			a.refused = p.pos
			p.skipAttribute()
		case tAlignStack:
			a.stackAlign = p.alignmentAttribute()
		case tAlign:
			a.align = p.alignmentAttribute()
		case tString:
			p.stringAttribute(a)
		default:
			return
		}
	}
}

func (l *lexer) skipAttribute() {
	if l.next(); l.tok == '(' {
		l.skipGroup()
	}
}

// alignmentAttribute reads a keyword and then N, =N or (N).
func (l *lexer) alignmentAttribute() uint8 {
	if l.next(); !l.accept('(') {
		l.accept('=')
		return l.alignment()
	}
	align := l.alignment()
	l.expect(')')
	return align
}

func (l *lexer) keyAndValue() (key, value []byte) {
	key = l.stringValue()
	if l.accept('=') {
		value = l.stringValue()
	}
	return key, value
}

var framePointers = map[string]ir.FramePointer{
	"none": ir.FramePointerNone, "non-leaf": ir.FramePointerNonLeaf, "non-leaf-no-reserve": ir.FramePointerNonLeaf,
	"all": ir.FramePointerAll, "reserved": ir.FramePointerAll,
}

func (l *lexer) stringAttribute(a *funcAttrs) {
	pos := l.pos
	key, value := l.keyAndValue()
	switch string(value) {
	case "false", "none", "skip", "0", "xray-never":
		if string(key) != "frame-pointer" {
			return
		}
	}
	switch string(key) {
	case "target-cpu":
		a.cpu = string(value)
	case "target-features":
		a.features = string(value)
	case "frame-pointer":
		if a.framePointer = framePointers[string(value)]; a.framePointer == ir.FramePointerUnset {
			failAt(pos, "unknown frame-pointer %q", value)
		}
	case "no-frame-pointer-elim":
		a.framePointer = ir.FramePointerAll
	case "no-frame-pointer-elim-non-leaf":
		a.framePointer = max(a.framePointer, ir.FramePointerNonLeaf)
	case "no-jump-tables":
		a.flags |= ir.NoJumpTables
	case "disable-tail-calls":
		a.flags |= ir.DisableTailCalls
	case "use-soft-float":
		a.flags |= ir.SoftFloat
	case "denormal-fp-math", "denormal-fp-math-f32":
		// The second, if it is there, comes later and overrules the first.
		if a.flags &^= ir.FlushesSingles; string(value) == "preserve-sign" || string(value) == "preserve-sign,preserve-sign" {
			a.flags |= ir.FlushesSingles
		}
	case "stackrealign":
		a.flags |= ir.StackRealign
	case "stack-protector-buffer-size":
		size, err := strconv.ParseUint(string(value), 10, 32)
		if a.bufferSize = int64(size); err != nil {
			refuse(pos, "a stack-protector-buffer-size that is no number")
		}
	case "stack-probe-size":
		if size, err := strconv.ParseUint(string(value), 0, 64); err != nil || size < ir.GuardSize {
			a.refused = pos
		}
	case "probe-stack":
		a.flags |= ir.ProbeStack
	case "cmse_nonsecure_call", "trap-func-name", "no_callee_saved_registers":
		a.refused, a.refusedInCall = pos, pos
	case "interrupt":
		a.interrupt, a.flags = cmp.Or(string(value), "any"), a.flags|ir.DisableTailCalls
	case "cmse_nonsecure_entry", "no_caller_saved_registers", "split-stack", "zero-call-used-regs",
		"patchable-function", "patchable-function-entry", "patchable-function-prefix", "fentry-call",
		"instrument-function-entry-inlined", "instrument-function-exit-inlined", "function-instrument",
		"xray-instruction-threshold", "sign-return-address", "branch-target-enforcement", "hw-shadow-stack":
		a.refused = pos
	default:
		if bytes.HasSuffix(key, []byte("-section")) || string(key) == "implicit-section-name" {
			a.refused = pos
		}
	}
}

// paramAttributes reads any attributes of a parameter, an argument or a result.
func (p *Parser) paramAttributes() (a ir.ParamAttrs) {
	aligned, copied := false, ir.Void
	for {
		switch p.tok {
		case tIdleAttr:
			p.skipAttribute()
		case tElementType:
			p.next()
			p.expect('(')
			p.pointee = p.anyType()
			p.expect(')')
		case tParamAttr:
			a.Flags |= ir.ParamFlags(p.num)
			if ir.ParamFlags(p.num) == ir.ByVal {
				copied = p.byValType()
			} else {
				p.skipAttribute()
			}
		case tAlign:
			a.Align, aligned = p.alignmentAttribute(), true
		case tAlignStack:
			a.StackAlign = p.alignmentAttribute()
		case tString:
			p.keyAndValue()
		case tRefusedAttr:
			p.refuseAttribute(p.pos)
		default:
			if copied != ir.Void {
				a.Size = p.types.Size(copied)
				if !aligned {
					a.Align = log2(p.types.Align(copied))
				}
			}
			return a
		}
	}
}

// byValType reads byval(T). After a typed pointer, T may be left out.
func (p *Parser) byValType() ir.Type {
	pos := p.pos
	if p.next(); p.accept('(') {
		t := p.sizedType()
		p.expect(')')
		return t
	}
	if p.pointee == ir.Void {
		p.expectedMark('(')
	}
	p.checkSized(p.pointee, pos)
	return p.pointee
}

// parameter reads the type and the attributes of a parameter or an argument.
func (p *Parser) parameter() (ir.Type, ir.ParamAttrs) {
	p.pointee = ir.Void
	return p.anyType(), p.paramAttributes()
}

var numberedConventions = map[int64]ir.CallConv{0: ir.ConvC, 8: ir.ConvFast, 9: ir.ConvCold, 14: ir.ConvPreserveMost, 67: ir.ConvAAPCS, 68: ir.ConvAAPCSVFP}

// convention reads the calling convention, if there is one.
func (l *lexer) convention() ir.CallConv {
	pos := l.pos
	switch l.tok {
	case tConv:
		conv := ir.CallConv(l.num)
		l.next()
		return conv
	case tCC:
		l.next()
		n := l.count()
		conv, served := numberedConventions[n]
		if !served {
			failAt(pos, "the calling convention cc %d is not supported", n)
		}
		return conv
	case tWord:
		// Every convention's name has one of these parts.
		for _, part := range []string{"cc", "_kernel", "_device", "_func", "amdgpu_", "spir_"} {
			if bytes.Contains(l.raw(), []byte(part)) {
				refuse(pos, "the calling convention "+l.spelling(pos))
			}
		}
	}
	return ir.ConvC
}
