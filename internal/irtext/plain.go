package irtext

import (
	"github.com/llc-go/llc-go/internal/debuginfo"
	"github.com/llc-go/llc-go/internal/ir"
)

// Most instructions are *plain*: a common operation on scalars or addresses, spelled just as LLVM prints it, whose operands
// are names and short integers. Those are read straight from the bytes, without making tokens. That reports no
// fault: whatever it declines takes the usual way, which reads the same from a plain instruction.

// seekLabel is seek where a blank line and a numbered label are likely to come.
func (l *lexer) seekLabel(pos int) {
	if w := l.windowAt(pos); w != nil && w.has(0, "\n\n") {
		if n, end := w.digits(2); end != 0 && w[end] == ':' {
			l.tok, l.numbered, l.num, l.text, l.pos, l.end = tLabel, true, n, w[2:end], pos+2, pos+int(end)+1
			return
		}
	}
	l.seek(pos)
}

// passLabel moves past the current label, and past the comment that LLVM writes after one.
func (l *lexer) passLabel() {
	const column, spaces = 50, eachByte * ' '
	if w := l.windowAt(l.pos); w != nil && w[column] == ';' && l.end-l.pos <= 8 && w.eight(place(l.end-l.pos)) == spaces &&
		w.eight(8) == spaces && w.eight(16) == spaces && w.eight(24) == spaces && w.eight(32) == spaces && w.eight(40) == spaces && w.eight(column-8) == spaces {
		l.end = l.skipComment(l.pos + column)
	}
	l.next()
}

// passEquals moves past the current token and the '=' after it.
func (l *lexer) passEquals() {
	if end := l.end + 2; end <= len(l.src) && string(l.src[l.end:end]) == " =" {
		l.seek(end)
		return
	}
	l.next()
	l.expect('=')
}

// plainRun reads instructions from the current token on for as long as they are plain, and reports whether they ended the block.
func (p *Parser) plainRun(block ir.BlockID) (ended bool) {
	f, start := &p.F, p.pos
	for pos := start; ; {
		w := p.windowAt(pos)
		if p.pos = pos; w == nil {
			break
		}
		operands, consts, succs, forwards := len(f.Operands), len(f.Consts), len(f.Succs), len(p.forwards)
		f.Insts = append(f.Insts, ir.Inst{})
		index := len(f.Insts) - 1
		in := &f.Insts[index]
		in.Pos, in.Block, in.Args.Start = ir.Pos(pos), block, int32(operands)
		name, number, end := p.plainResult(w)
		if end == 0 == (w[0] != '%') {
			end = p.plainOperation(in, w, end)
		}
		var location debuginfo.ID
		if end != 0 && w.has(end, ", !dbg !") {
			location, end = p.plainNode(w, end, ", !dbg !")
		}
		if end != 0 && w.has(end, ", !tbaa ") && w[end:][8] == '!' {
			end = p.plainAliasTag(w, end)
		}
		ended = in.Op.IsTerminator()
		if end == 0 || !w.endsLine(end, ended) || in.Type == ir.Void != (name == absent) {
			f.Insts, f.Operands, f.Consts, f.Succs = f.Insts[:index], f.Operands[:operands], f.Consts[:consts], f.Succs[:succs]
			p.forwards = p.forwards[:forwards]
			break
		}
		if in.Op != ir.Phi {
			in.Args.Len = int32(len(f.Operands) - operands)
		}
		if name != absent {
			p.locals[name], p.nextNumber = local{in.Type, ir.Value(index)}, number
		}
		if location != 0 && p.debug != nil {
			p.debug.Locate(f, p.locationOf(location))
		}
		if pos += int(end); w[end] == ',' {
			p.seek(pos)
			p.instructionAttachments(f.Succs[succs:])
			if pos = p.pos; ended {
				return true
			}
			start = pos
		} else if ended {
			p.seekLabel(pos)
			return true
		} else {
			pos += len("\n  ")
		}
	}
	if p.pos != start {
		p.seek(p.pos)
	}
	return false
}

// endsLine reports whether nothing more can belong to the operands that end there.
func (w *window) endsLine(at place, endsBlock bool) bool {
	switch next := w[at:][3]; {
	case w.has(at, "\n  "):
		return next == '%' || next > 'a' && next <= 'z' || next == '#' || w.has(at, "\n    #") // not addrspace
	case w.has(at, ", !"):
		return next >= 'a' && next <= 'z'
	}
	return endsBlock && (w.has(at, "\n}") || w.has(at, "\n\n") && byteClass[w[at:][2]]&inWord != 0 && w[at:][2] != 'a')
}

// plainResult reads a name that is new and the '=' after it. It returns the name, or absent, and what nextNumber is to be.
func (p *Parser) plainResult(w *window) (name int32, next uint64, end place) {
	if w[0] != '%' {
		return absent, 0, 0
	}
	n, end := w.digits(1)
	if name, next = int32(2*n), n+1; end == 0 || int(name) >= len(p.locals) {
		if name, end = p.plainName(w, 1); !isDigit(w[1]) {
			n, next = p.nextNumber, p.nextNumber
		}
	}
	if end == 0 || !w.has(end, " = ") || n < p.nextNumber || p.locals[name].typ != ir.Void {
		return absent, 0, 0
	}
	return name, next, end + 3
}

func (p *Parser) plainAliasTag(w *window, at place) (end place) {
	if n, end := w.digits(at + place(len(", !tbaa !"))); end > at && p.s.nodeNames.findNumber(n) != absent {
		return end
	}
	return 0
}

// plainOperation reads an instruction from its opcode on.
func (p *Parser) plainOperation(in *ir.Inst, w *window, at place) (end place) {
	switch {
	case w.has(at, "geteleme") && w.has(at+8, "ntptr "):
		return p.plainElement(in, w, at+14)
	case w.has(at, "br"):
		return p.plainBranch(in, w, at)
	case w.has(at, "alloca "):
		return p.plainAlloca(in, w, at+7)
	case w.has(at, "ret void"):
		in.Op = ir.Ret
		return at + 8
	case w.has(at, "unreacha") && w.has(at+8, "ble"):
		in.Op = ir.Unreachable
		return at + 11
	}
	k, at := w.keyword(at)
	op := ir.Op(k.value)
	if k.kind != tOp || op == ir.Call {
		return 0
	}
	for in.Op = op; ; in.Flags |= ir.Flags(k.value) {
		if w[at] != ' ' || at > lastOperandPlace/2 {
			return 0
		}
		if k, at = w.keyword(at + 1); k.kind != tFlag || flagBits(k.value)&^allowedFlags[op] != 0 {
			break
		}
	}
	t := ir.Type(k.value)
	if op == ir.ICmp {
		if in.Imm = int64(k.value & 0xFF); k.kind != tPredicate || in.Imm == noPredicate || w[at] != ' ' {
			return 0
		}
		t, at = w.scalarType(at + 1)
	} else if k.kind != tType || !isScalar(t) {
		return 0
	}
	switch {
	case at == 0:
		return 0
	case op == ir.Load:
		in.Type = t
		return p.plainAccess(in, w, at)
	case op == ir.Phi:
		return p.plainPhi(in, w, at, t)
	case w[at] != ' ':
		return 0
	}
	switch at = p.pushPlain(w, at+1, t); {
	case at == 0:
		return 0
	case op == ir.Store:
		return p.plainAccess(in, w, at)
	case op == ir.Ret:
		return at
	case op >= ir.Trunc && op <= ir.BitCast && w.has(at, " to "):
		in.Type, end = w.scalarType(at + 4)
		return end
	case op == ir.Select:
		if in.Type, at = p.plainNext(w, at); at != 0 {
			_, end = p.plainNext(w, at)
		}
		return end
	case op >= ir.Add && op <= ir.FRem && w.has(at, ", "):
		in.Type = t
	case op == ir.ICmp && w.has(at, ", "):
		in.Type = ir.I1
	default:
		return 0
	}
	return p.pushPlain(w, at+2, t)
}

// plainNext reads a comma, a type and an operand.
func (p *Parser) plainNext(w *window, at place) (t ir.Type, end place) {
	if !w.has(at, ", ") {
		return ir.Void, 0
	}
	if t, at = w.scalarType(at + 2); at == 0 || w[at] != ' ' {
		return ir.Void, 0
	}
	return t, p.pushPlain(w, at+1, t)
}

func (p *Parser) plainBranch(in *ir.Inst, w *window, at place) (end place) {
	if w.has(at, "br label") && w[at+8] == ' ' {
		in.Op = ir.Br
		return p.plainSuccessor(w, at+9)
	} else if !w.has(at, "br i1 ") {
		return 0
	}
	in.Op, at = ir.CondBr, p.pushPlain(w, at+6, ir.I1)
	for range 2 {
		if at == 0 || !w.has(at, ", label ") {
			return 0
		}
		at = p.plainSuccessor(w, at+8)
	}
	return at
}

func (p *Parser) plainSuccessor(w *window, at place) (end place) {
	to, end := p.plainOperand(w, at, labelType)
	p.F.Succs = append(p.F.Succs, ir.Succ{To: ir.BlockID(to)})
	return end
}

// plainAccess reads the address and the alignment of a load or a store.
func (p *Parser) plainAccess(in *ir.Inst, w *window, at place) (end place) {
	if !w.has(at, ", ptr ") {
		return 0
	}
	if at = p.pushPlain(w, at+6, ir.Ptr); at == 0 || !w.has(at, ", align ") {
		return 0
	}
	in.Align, end = w.alignment(at + 8)
	return end
}

func (p *Parser) plainAlloca(in *ir.Inst, w *window, at place) (end place) {
	t, at := p.plainSizedType(w, at)
	if at == 0 || !w.has(at, ", align ") {
		return 0
	}
	p.SetAllocated(in, t)
	p.F.Operands = append(p.F.Operands, p.IntConstant(ir.I32, 1, int(in.Pos)))
	in.Op = ir.Alloca
	in.Align, end = w.alignment(at + 8)
	return end
}

// plainElement reads a getelementptr that steps by one index, and then perhaps into a field.
func (p *Parser) plainElement(in *ir.Inst, w *window, at place) (end place) {
	in.Op, in.Type = ir.GEP, ir.Ptr
	if w.has(at, "inbounds") && w[at+8] == ' ' {
		in.Flags, at = ir.InBounds, at+9
	}
	if w.has(at, "nuw ") {
		in.Flags, at = in.Flags|ir.NUW, at+4
	}
	t, stride := ir.I8, int64(1)
	if w.has(at, "i8") {
		at += 2
	} else if t, at = p.plainSizedType(w, at); at != 0 {
		stride = p.Types.Size(t)
	}
	if at == 0 || !w.has(at, ", ptr ") {
		return 0
	}
	if at = p.pushPlain(w, at+6, ir.Ptr); at == 0 || !w.has(at, ", ") {
		return 0
	}
	if t.Kind() == ir.KindStruct && w.has(at, ", i32 0,") && w.has(at+8, " i32 ") {
		field, end := w.digits(at + 13)
		if field >= uint64(p.Types.Len(t)) {
			return 0
		}
		in.Imm = p.Types.Offset(t, int(field))
		p.EndGEP(in)
		return end
	}
	pos := p.pos + int(at) + 2
	indexType, at := w.scalarType(at + 2)
	if indexType.Kind() != ir.KindInt || w[at] != ' ' {
		return 0
	}
	f := &p.F
	index, end := p.plainOperand(w, at+1, indexType)
	switch {
	case !index.IsConst():
		f.Operands = append(f.Operands, index, p.Stride(stride, pos))
	case indexType == ir.I1:
		return 0
	default:
		in.Imm, f.Consts = stride*f.Consts[^index].Imm, f.Consts[:^index]
		p.EndGEP(in)
	}
	return end
}

func (p *Parser) plainPhi(in *ir.Inst, w *window, at place, t ir.Type) (end place) {
	in.Type, p.incoming = t, p.incoming[:0]
	for more := w.has(at, " [ "); more; more = w.has(end, ", [ ") {
		var from ir.Value
		if at = p.pushPlain(w, at+3, t); at == 0 || !w.has(at, ", ") {
			return 0
		}
		if from, at = p.plainOperand(w, at+2, labelType); at == 0 || !w.has(at, " ]") {
			return 0
		}
		p.incoming, end, at = append(p.incoming, from), at+2, at+3
	}
	p.F.Operands = append(p.F.Operands, p.incoming...)
	in.Args.Len = int32(len(p.incoming))
	return end
}
