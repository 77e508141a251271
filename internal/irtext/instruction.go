package irtext

import (
	"github.com/llc-go/llc-go/internal/cond"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/irread"
)

// allowedFlags holds the flags that may follow each keyword.
var allowedFlags = [ir.NumOps]flagBits{
	ir.Add: wrapFlags, ir.Sub: wrapFlags, ir.Mul: wrapFlags, ir.Shl: wrapFlags, ir.Trunc: wrapFlags,
	ir.UDiv: flagBits(ir.Exact), ir.SDiv: flagBits(ir.Exact), ir.LShr: flagBits(ir.Exact), ir.AShr: flagBits(ir.Exact),
	ir.Or: flagBits(ir.Disjoint), ir.ZExt: flagBits(ir.NonNeg), ir.UIToFP: flagBits(ir.NonNeg), ir.ICmp: sameSign,
	ir.FAdd: mathFlags, ir.FSub: mathFlags, ir.FMul: mathFlags, ir.FDiv: mathFlags, ir.FRem: mathFlags, ir.FNeg: mathFlags,
	ir.FPTrunc: mathFlags, ir.FPExt: mathFlags, ir.FCmp: mathFlags, ir.Select: mathFlags, ir.Phi: mathFlags, ir.Call: mathFlags,
	ir.Load: flagBits(ir.Volatile), ir.Store: flagBits(ir.Volatile), ir.GEP: flagBits(ir.InBounds|ir.NUW) | noSignedWrap,
	ir.AtomicRMW: flagBits(ir.Volatile), ir.CmpXchg: flagBits(ir.Volatile),
}

// opcode reads the keyword of an operation, its flags and its predicate.
func (p *Parser) opcode(in *ir.Inst) {
	in.Op = ir.Op(p.num)
	for p.next(); p.tok == tFlag; p.next() {
		if flagBits(p.num)&^allowedFlags[in.Op] != 0 {
			failAt(p.pos, "%s does not apply to %s", p.spelling(p.pos), in.Op)
		}
		in.Flags |= ir.Flags(p.num)
	}
	if in.Op == ir.ICmp || in.Op == ir.FCmp {
		in.Imm = p.predicate(in.Op)
	}
}

func (p *Parser) predicate(op ir.Op) int64 {
	code := uint64(noPredicate)
	switch {
	case p.tok == tPredicate && op == ir.ICmp:
		code = p.num & 0xFF
	case p.tok == tPredicate:
		code = p.num >> 8
	case p.tok == tBool && op == ir.FCmp:
		code = p.num * uint64(cond.NumFloats-1)
	}
	if code == noPredicate {
		p.expected("a predicate of " + op.String())
	}
	p.next()
	return int64(code)
}

// instruction reads what follows the name of a result. It leaves in.Op invalid
// for an instruction that is dropped.
func (p *Parser) instruction(in *ir.Inst) {
	tail := ir.NoTail
	if p.tok != tOp {
		tail = p.tailMarker()
	}
	p.opcode(in)
	if p.tok == tAtomic && (in.Op == ir.Load || in.Op == ir.Store) {
		p.next()
		p.atomicAccess(in)
	}
	switch in.Op {
	case ir.AtomicRMW:
		p.atomicUpdate(in)
	case ir.CmpXchg:
		p.compareExchange(in)
	case ir.Fence:
		in.Imm = p.scopeAndOrdering().Imm()
	case ir.Load:
		in.Type = p.sizedType()
		p.pushNext()
		in.Align = p.accessAlignment(in.Type)
	case ir.Store:
		t := p.pushTyped()
		p.pushNext()
		in.Align = p.accessAlignment(t)
	case ir.Call:
		p.call(in, tail)
	case ir.Invoke:
		in.Op = ir.Call
		p.call(in, ir.NoTail)
		p.invoking = true
	case ir.CallBr:
		in.Op = ir.Call
		p.call(in, ir.NoTail)
		p.jumping = true
	case ir.LandingPad:
		p.landingPad(in)
	case ir.Resume:
		p.pushTyped()
	case ir.Br:
		p.branch(in)
	case ir.Phi:
		p.phi(in)
		return
	case ir.Alloca:
		p.alloca(in)
	case ir.Switch:
		p.switchCases()
	case ir.IndirectBr:
		p.indirectBranch(in)
	case ir.Ret:
		pos := p.pos
		if t := p.anyType(); t != ir.Void {
			p.CheckSized(t, pos)
			p.push(t)
		}
	case ir.VAArg:
		p.pushTyped()
		p.expect(',')
		in.Type = p.sizedType()
	case ir.Freeze:
		in.Type = p.pushTyped()
	case ir.Unreachable, ir.AtomicLoad, ir.AtomicStore:
	default:
		p.operation(in)
	}
	if len(p.segments) != 0 {
		p.useSegments(in)
	}
	in.Args = p.PopOperands(0)
}

// tailMarker reads what stands before 'call', the only thing that may precede an opcode.
func (p *Parser) tailMarker() ir.TailKind {
	tail := ir.TailKind(p.num)
	switch p.tok {
	case tTail:
		if p.next(); p.tok != tOp || ir.Op(p.num) != ir.Call {
			p.expected("'call'")
		}
	case tLabel, '}':
		p.expected("a terminator, such as ret or br, to end the block")
	default:
		p.expected("an instruction")
	}
	return tail
}

// operation reads the operands of what may be an instruction or a constant expression.
func (p *Parser) operation(in *ir.Inst) {
	if in.Op == ir.GEP {
		p.elementPointer(in)
		return
	}
	t := p.pushTyped()
	in.Type = t
	switch op := in.Op; {
	case op <= ir.FRem:
		p.secondOperand(t)
	case op == ir.FNeg:
	case op <= ir.BitCast:
		p.expectWord(tTo, "to")
		in.Type = p.sizedType()
	case op == ir.ICmp || op == ir.FCmp:
		p.secondOperand(t)
		in.Type = ir.Vector(ir.I1, t.Lanes())
	case op == ir.Select:
		in.Type = p.pushNext()
		p.pushNext()
	case op == ir.ExtractValue:
		in.Type, in.Imm = p.member(t)
	case op == ir.InsertValue:
		p.insertValue(in)
	default:
		p.vectorOperation(in)
	}
}

// secondOperand reads a comma and a value, whose type is repeated only in a constant expression.
func (p *Parser) secondOperand(t ir.Type) {
	if p.depth > 0 {
		p.pushNext()
		return
	}
	p.expect(',')
	p.push(t)
}

// more moves past a comma, and reports whether there was one with an operand after it.
func (l *lexer) more() bool { return l.accept(',') && l.tok != tMetaName }

// member reads the indices of extractvalue or insertvalue, and returns the type and the first leaf they select.
func (p *Parser) member(t ir.Type) (_ ir.Type, leaf int64) {
	p.expect(',')
	for more := true; more; more = p.more() {
		pos := p.pos
		i := p.count()
		p.CheckIndex(t, i, pos)
		leaf += int64(p.Types.FirstLeaf(t, int(i)))
		t = p.Types.Elem(t, int(i))
	}
	return t, leaf
}

func (p *Parser) insertValue(in *ir.Inst) {
	p.expect(',')
	pos := p.pos
	inserted := p.pushTyped()
	var member ir.Type
	if member, in.Imm = p.member(in.Type); member != inserted {
		failAt(pos, "the member has type %s, not %s", p.Types.String(member), p.Types.String(inserted))
	}
}

func (p *Parser) vectorOperation(in *ir.Inst) {
	vector := in.Type
	p.CheckVector(in, vector)
	p.pushNext()
	switch in.Op {
	case ir.ExtractElement:
		in.Type = vector.Scalar()
	case ir.InsertElement:
		p.pushNext()
	default:
		p.expect(',')
		pos, before := p.pos, p.MarkConstants()
		t := p.sizedType()
		irread.CheckMaskType(t, pos)
		p.SetMask(in, vector, p.constant(t), before, pos)
	}
}

// elementPointer reads a getelementptr, and turns its indices into bytes.
func (p *Parser) elementPointer(in *ir.Inst) {
	typePos := p.pos
	t := p.anyType()
	p.BeginGEP(in, p.pushNext())
	for first := true; p.more(); first = false {
		p.accept(tInRange)
		pos := p.pos
		indexType := p.sizedType()
		p.CheckIndexType(indexType, pos)
		var stride int64
		switch {
		case first:
			t, stride = p.StepIntoElement(t, first, typePos)
		case t.Kind() == ir.KindStruct:
			t = p.field(in, t, indexType)
			continue
		default:
			t, stride = p.StepIntoElement(t, first, pos)
		}
		if p.tok == tInt && indexType.Lanes() == 0 {
			in.Imm += stride * irread.SignExtend(p.num, indexType.IntBits())
			p.next()
		} else {
			p.AddIndex(in, p.value(indexType), indexType, stride, pos)
		}
	}
	p.EndGEP(in)
}

// field reads the index of a field of the struct t, and returns the field's type.
func (p *Parser) field(in *ir.Inst, t, indexType ir.Type) ir.Type {
	pos := p.pos
	if p.tok == tInt && indexType == ir.I32 {
		i := irread.SignExtend(p.num, 32)
		p.next()
		return p.StepIntoField(in, t, i, pos)
	}
	return p.StepByConstant(in, t, p.value(indexType), indexType, pos)
}

// accessAlignment reads the optional alignment of a load or a store of type t.
func (p *Parser) accessAlignment(t ir.Type) uint8 {
	if !p.more() {
		return irread.Log2(p.Types.Align(t))
	}
	p.expectWord(tAlign, "align")
	return p.alignment()
}

func (p *Parser) alloca(in *ir.Inst) {
	p.SetAllocated(in, p.sizedType())
	for p.more() {
		switch {
		case p.accept(tAlign):
			in.Align = p.alignment()
		case p.tok == tAddrSpace:
			p.addressSpace()
		case len(p.Operands) == 0:
			p.pushTyped()
		default:
			p.expected("'align'")
		}
	}
	if len(p.Operands) == 0 {
		p.Operands = append(p.Operands, p.IntConstant(ir.I32, 1, int(in.Pos)))
	}
}

func (p *Parser) blockName() ir.Value {
	if p.tok != tLocal {
		p.expected("the name of a block")
	}
	return p.useLocal(labelType)
}

func (p *Parser) phi(in *ir.Inst) {
	in.Type, p.incoming = p.sizedType(), p.incoming[:0]
	for more := p.tok == '['; more; more = p.more() {
		p.expect('[')
		p.push(in.Type)
		p.expect(',')
		from := p.blockName()
		p.incoming = append(p.incoming, from)
		p.expect(']')
	}
	in.Args = p.PopOperands(0)
	p.F.Operands = append(p.F.Operands, p.incoming...)
}

func (l *lexer) atLabelType() bool { return l.tok == tType && ir.Type(l.num) == labelType }

// successor reads 'label %name'.
func (p *Parser) successor() {
	if !p.atLabelType() {
		p.expected("'label'")
	}
	p.next()
	to := ir.BlockID(p.blockName())
	p.F.Succs = append(p.F.Succs, ir.Succ{To: to})
}

func (p *Parser) branch(in *ir.Inst) {
	if !p.atLabelType() {
		in.Op = ir.CondBr
		p.pushTyped()
		p.expect(',')
		p.successor()
		p.expect(',')
	}
	p.successor()
}

func (p *Parser) switchCases() {
	p.pushTyped()
	p.expect(',')
	p.successor()
	for p.expect('['); !p.accept(']'); {
		v := p.constant(p.sizedType())
		p.Operands = append(p.Operands, v)
		p.expect(',')
		p.successor()
	}
}
